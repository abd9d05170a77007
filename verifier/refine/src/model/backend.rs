//! The two ways to give symbols a value: as terms, or from a model.

use super::{Names, Unknown};
use lockstep_bits::{Bits, Op, Word};
use lockstep_ir::{interpreter::Concrete, semantics::Lane};
use lockstep_smt::{Exhausted, Graph, Level, Model, Symbol, Term, cone, substitute};
use std::cell::RefCell;

const PER_READ: [Level; 2] = [Level::Probe, Level::ProbeReply];
/// Each use of an undef value copies its whole computation, which can double at every step.
const MAX_REREAD: usize = 20_000;

pub(crate) trait Backend {
    type Word: Word;

    fn names(&self) -> &Names<'_>;

    fn constant(&self, bits: Bits) -> Self::Word;

    fn symbol(&self, symbol: Symbol, operands: &[Self::Word]) -> Self::Word;

    /// Whether a condition is true in the one execution that this backend follows, if it follows one.
    fn holds(condition: &Self::Word) -> bool;

    /// Puts the choice `rename(choice)` in the place of each choice that is made per read.
    fn reread(&self, lanes: &mut [Lane<Self::Word>], rename: impl Fn(Symbol) -> Symbol);

    /// The choices in `lanes` that are made per read. Only tied runs ask, and they are never replayed.
    fn reads(_lanes: &[Lane<Self::Word>]) -> Vec<Symbol> {
        Vec::new()
    }

    /// Puts `replacement(choice)`, if any, in the place of each choice that is made per read. For tied runs too.
    fn replace_reads(&self, _lane: &mut Lane<Self::Word>, _replacement: impl Fn(Symbol) -> Option<Self::Word>) {}

    /// The constants that a word chooses between, among other things.
    fn alternatives(_word: &Self::Word) -> Vec<u64> {
        Vec::new()
    }

    /// Whether the word may depend on a choice that the source makes once and the query leaves open.
    fn is_open(_word: &Self::Word) -> bool {
        false
    }

    /// A number that only equal words share, for the same purpose.
    fn identity(_word: &Self::Word) -> u32 {
        0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Symbolic<'n, 'g> {
    pub names: &'n Names<'g>,
    pub graph: &'g Graph<'g>,
}

impl<'g> Backend for Symbolic<'_, 'g> {
    type Word = Term<'g>;

    fn names(&self) -> &Names<'_> {
        self.names
    }

    fn constant(&self, bits: Bits) -> Term<'g> {
        self.graph.constant(bits)
    }

    fn symbol(&self, symbol: Symbol, operands: &[Term<'g>]) -> Term<'g> {
        self.graph.symbol(symbol, operands)
    }

    fn holds(_: &Term<'g>) -> bool {
        false
    }

    fn reads(lanes: &[Lane<Term<'g>>]) -> Vec<Symbol> {
        let words: Vec<_> = lanes.iter().flat_map(|lane| lane.defined_words().chain([&lane.poison])).copied().collect();
        cone(&words, |term| term.mentions(&PER_READ)).into_iter().filter_map(Term::as_variable).collect()
    }

    fn replace_reads(&self, lane: &mut Lane<Term<'g>>, replacement: impl Fn(Symbol) -> Option<Term<'g>>) {
        let mut terms: Vec<_> = lane.words_mut().map(|word| *word).collect();
        substitute(&mut terms, |term| term.mentions(&PER_READ), |term, _| replacement(term.as_variable()?));
        lane.words_mut().zip(terms).for_each(|(word, term)| *word = term);
    }

    fn alternatives(word: &Term<'g>) -> Vec<u64> {
        let (mut found, mut seen, mut stack) = (Vec::new(), rustc_hash::FxHashSet::default(), vec![*word]);
        while let Some(term) = stack.pop() {
            match term.args_of(Op::Ite) {
                _ if !seen.insert(term) => {}
                Some(parts) => stack.extend(&parts[1..]),
                None => found.extend(term.known().map(Bits::low_u64)),
            }
        }
        found
    }

    fn is_open(word: &Term<'g>) -> bool {
        word.mentions(&[Level::Reply])
    }

    fn identity(word: &Term<'g>) -> u32 {
        word.id()
    }

    fn reread(&self, lanes: &mut [Lane<Term<'g>>], rename: impl Fn(Symbol) -> Symbol) {
        let words: Vec<_> =
            lanes.iter_mut().flat_map(Lane::words_mut).filter(|word| word.mentions(&PER_READ)).collect();
        let (mut terms, mut work): (Vec<_>, _) = (words.iter().map(|word| **word).collect(), 0);
        substitute(
            &mut terms,
            |term| term.mentions(&PER_READ),
            |term, _| {
                work += 1;
                if work > MAX_REREAD {
                    Exhausted::Memory("reads of undef").raise();
                }
                Some(self.symbol(rename(term.as_variable()?), &[]))
            },
        );
        words.into_iter().zip(terms).for_each(|(word, term)| *word = term);
    }
}

/// The value of an unknown at a point, and of what width.
pub(crate) type Invention<'n> = &'n dyn Fn(&Unknown, &[Bits], u32) -> Bits;

pub(crate) struct Replay<'n, 'g> {
    pub names: &'n Names<'g>,
    pub model: &'n Model,
    /// Makes up the world. No solver has then tried the source's other choices, so they are all left open.
    pub invention: Option<Invention<'n>>,
    /// The part of the model that the run asked for.
    pub used: RefCell<Model>,
}

impl Backend for Replay<'_, '_> {
    type Word = Concrete;

    fn names(&self) -> &Names<'_> {
        self.names
    }

    fn constant(&self, bits: Bits) -> Concrete {
        bits.into()
    }

    fn symbol(&self, symbol: Symbol, operands: &[Concrete]) -> Concrete {
        let declaration = self.names.symbols.get(symbol);
        let point: Vec<_> = operands.iter().map(|operand| operand.value.clone()).collect();
        let invented = self
            .invention
            .and_then(|invent| Some(invent(self.names.unknowns().get(&symbol)?, &point, declaration.width)));
        let value = invented
            .or_else(|| self.model.get(symbol, &point).cloned())
            .unwrap_or_else(|| Bits::zero(declaration.width));
        self.used.borrow_mut().set(symbol, point, value.clone());
        let is_open =
            PER_READ.contains(&declaration.level) || (self.invention.is_some() && declaration.level == Level::Reply);
        if is_open { Concrete::undef(symbol.0, value) } else { value.into() }
    }

    fn holds(condition: &Concrete) -> bool {
        condition.value.is_one()
    }

    fn reread(&self, lanes: &mut [Lane<Concrete>], rename: impl Fn(Symbol) -> Symbol) {
        Concrete::reread(lanes.iter_mut().flat_map(Lane::words_mut), |choice, _| {
            self.symbol(rename(Symbol(choice)), &[])
        });
    }
}
