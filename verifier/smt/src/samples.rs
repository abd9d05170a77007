//! The batch evaluator: terms on many points at once, a column of values for each term.

use crate::{Bias, Head, Model, Symbol, Term, cone, model};
use lockstep_bits::{Bits, FloatFormat, Op, Word};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::{hash::BuildHasher, rc::Rc};

pub(crate) const ROWS: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Column {
    Words(u32, Rc<[u64; ROWS]>),
    Wide(Rc<[Bits]>),
}

impl Column {
    pub(crate) fn from_fn(width: u32, mut value: impl FnMut(usize) -> Bits) -> Self {
        if width <= 64 {
            Column::Words(width, Rc::new(std::array::from_fn(|row| value(row).low_u64())))
        } else {
            Column::Wide((0..ROWS).map(value).collect())
        }
    }

    pub(crate) fn get(&self, row: usize) -> Bits {
        match self {
            Column::Words(width, words) => Bits::new(*width, words[row]),
            Column::Wide(values) => values[row].clone(),
        }
    }

    /// A bit for each row in which a truth value holds.
    pub(crate) fn rows_true(&self) -> u64 {
        let Column::Words(1, words) = self else { panic!("not a truth value") };
        words.iter().enumerate().fold(0, |rows, (row, word)| rows | word << row)
    }

    fn apply(op: Op, width: u32, args: &[&Column]) -> Self {
        let words =
            args.iter().map(|arg| if let Column::Words(width, words) = arg { Some((*width, &**words)) } else { None });
        let words = words.collect::<Option<SmallVec<[_; 4]>>>().filter(|_| width <= 64 && !matches!(op, Op::Float(_)));
        let Some(words) = words else {
            return Self::from_fn(width, |row| {
                let values: SmallVec<[_; 3]> = args.iter().map(|arg| arg.get(row)).collect();
                model::apply(op, &values.iter().collect::<SmallVec<[_; 3]>>())
            });
        };
        let mut result = *words[0].1;
        if op == Op::Ite {
            update(op, width, &mut result, words[1].1, words[2].1);
        } else {
            words[1.min(words.len() - 1)..]
                .iter()
                .for_each(|(width, next)| update(op, *width, &mut result, next, next));
        }
        Column::Words(width, Rc::new(result))
    }
}

/// Picks the operation outside the loop, so that the common loops vectorise.
fn update(op: Op, width: u32, first: &mut [u64; ROWS], second: &[u64; ROWS], third: &[u64; ROWS]) {
    macro_rules! specialised {
        ($($name:ident)*) => {
            match op {
                $(Op::$name => (0..ROWS).for_each(|row| first[row] = Op::$name.eval_word(width, first[row], second[row], third[row])),)*
                _ => (0..ROWS).for_each(|row| first[row] = op.eval_word(width, first[row], second[row], third[row])),
            }
        };
    }
    specialised!(Not And Or Xor Add Mul Eq Ult Slt Ite Concat);
}

/// A batch of points that favour boundaries, the constants of the formula, and equal inputs.
pub struct Samples<'g> {
    seed: u64,
    /// These take the first rows.
    pinned: Vec<Model>,
    constants: Vec<Bits>,
    /// Those that the formula computes in.
    formats: Vec<FloatFormat>,
    variables: Vec<Term<'g>>,
    columns: FxHashMap<Term<'g>, Column>,
}

impl<'g> Samples<'g> {
    pub const ROWS: usize = ROWS;

    pub fn new(roots: &[Term<'g>], seed: u64, pinned: Vec<Model>) -> Self {
        let terms = cone(roots, |_| true);
        let constants = terms.iter().filter_map(Word::known).filter(|bits| bits.width() > 1).cloned().collect();
        let formats = terms
            .iter()
            .filter_map(|term| if let Head::Op(Op::Float(op)) = term.head { Some(op.format()) } else { None });
        let mut formats: Vec<_> = formats.collect();
        formats.sort_unstable_by_key(|format| (format.width(), format.exponent_width()));
        formats.dedup();
        let mut samples =
            Self { seed, pinned, constants, formats, variables: Vec::new(), columns: FxHashMap::default() };
        terms.into_iter().for_each(|term| samples.compute_once(term));
        samples
    }

    /// The value of a term at one point.
    pub fn value(&mut self, term: Term<'g>, row: usize) -> Bits {
        self.column(term).get(row)
    }

    /// A bit for each point at which a condition holds.
    pub fn rows_where(&mut self, condition: Term<'g>) -> u64 {
        self.column(condition).rows_true()
    }

    pub fn rows_equal(&mut self, a: Term<'g>, b: Term<'g>) -> u64 {
        let first = self.column(a).clone();
        Column::apply(Op::Eq, 1, &[&first, self.column(b)]).rows_true()
    }

    pub(crate) fn column(&mut self, term: Term<'g>) -> &Column {
        if !self.columns.contains_key(&term) {
            cone(&[term], |term| !self.columns.contains_key(&term))
                .into_iter()
                .for_each(|term| self.compute_once(term));
        }
        &self.columns[&term]
    }

    /// The terms above it keep their old columns until they are computed again.
    pub(crate) fn set(&mut self, variable: Term<'g>, column: Column) {
        self.columns.insert(variable, column);
    }

    fn compute_once(&mut self, term: Term<'g>) {
        if !self.columns.contains_key(&term) {
            self.compute(term);
        }
    }

    pub(crate) fn compute(&mut self, term: Term<'g>) {
        term.graph().tick();
        let bias = term.as_variable().map(|symbol| term.graph().symbols.get(symbol).bias);
        if let (Some(Bias::Like(other)), true) = (bias, self.pinned.is_empty()) {
            let column = self.column(term.graph().symbol(other, &[])).clone();
            return self.set(term, column);
        }
        let args: SmallVec<[_; 4]> = term.args.iter().map(|arg| &self.columns[arg]).collect();
        let column = match &term.head {
            Head::Constant(bits) => Column::from_fn(bits.width(), |_| bits.clone()),
            Head::Op(op) => Column::apply(*op, term.width(), &args),
            Head::Symbol(symbol) => self.draw(*symbol, term, &args),
        };
        drop(args);
        if term.as_variable().is_some() && term.width() > 1 {
            self.variables.push(term);
        }
        self.columns.insert(term, column);
    }

    /// One point as a model for the symbols under `roots`.
    pub fn model(&mut self, roots: &[Term<'g>], row: usize) -> Model {
        let mut model = Model::default();
        for term in cone(roots, |_| true) {
            if let Head::Symbol(symbol) = term.head {
                let args = term.args.iter().map(|&arg| self.value(arg, row)).collect();
                model.set(symbol, args, self.value(term, row));
            }
        }
        model
    }

    fn draw(&self, symbol: Symbol, term: Term<'g>, args: &[&Column]) -> Column {
        let (width, bias) = (term.width(), term.graph().symbols.get(symbol).bias);
        // Only a variable may copy a peer: a function's value must depend on nothing but its operands.
        let peers = self.variables.iter().rev().filter(|peer| args.is_empty() && peer.width() == width);
        let peers: SmallVec<[_; 4]> = peers.take(4).map(|peer| &self.columns[peer]).collect();
        Column::from_fn(width, |row| {
            let point: Vec<_> = args.iter().map(|arg| arg.get(row)).collect();
            if let Some(model) = self.pinned.get(row) {
                return model.get(symbol, &point).cloned().unwrap_or_else(|| Bits::zero(width));
            }
            let mut random = SmallRng::seed_from_u64(FxBuildHasher.hash_one((self.seed, symbol, row, &point)));
            match (bias, random.random_range(0..16)) {
                (Bias::MostlyZero, chance) if row % 4 != 3 || chance > 3 => Bits::zero(width),
                (Bias::Near(centre), _) if row % 8 != 7 => Bits::new(width, centre + 16 * random.random_range(0..4)),
                (Bias::None, 0..2) if !peers.is_empty() => peers[random.random_range(0..peers.len())].get(row),
                _ => self.interesting(width, &mut random),
            }
        })
    }

    fn interesting(&self, width: u32, random: &mut SmallRng) -> Bits {
        if let Some(&format) = self.formats.iter().find(|format| format.width() == width)
            && random.random_range(0..5) < 2
        {
            return special_float(format, random);
        }
        let nudge = Bits::from_i64(width, [0, 0, 1, -1][random.random_range(0..4)]);
        match (random.random_range(0..12), self.constants.choose(random)) {
            _ if width == 1 => Bits::from_bool(random.random()),
            (0..2, _) => nudge,
            (2, _) => Bits::signed_min(width).add(&nudge),
            (3, _) => Bits::power_of_two(width, random.random_range(0..width)).add(&nudge),
            (4..6, _) => Bits::new(width, random.random_range(0..=width.into())),
            (6..8, Some(constant)) => constant.resize_signed(width).add(&nudge),
            (8, Some(constant)) => constant.resize_signed(width).neg().add(&nudge),
            _ => Bits::join(
                &(0..width.div_ceil(64)).map(|_| Bits::new(64, random.random())).collect::<SmallVec<[_; 2]>>(),
            )
            .resize(width),
        }
    }
}

/// Most often a NaN: a wrong guess at which NaN an operation gives shows only where several differ.
fn special_float(format: FloatFormat, random: &mut SmallRng) -> Bits {
    let magnitude = match random.random_range(0..8) {
        0 => Bits::zero(format.width()),
        1 => format.infinity(),
        2 => format.one(),
        _ => format.infinity().or(&Bits::from_u128(format.fraction_width(), random.random()).resize(format.width())),
    };
    magnitude.flip_sign(&Bits::from_bool(random.random()))
}
