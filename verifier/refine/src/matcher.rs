//! Cutting a large function where both sides are shown equal, so that the cost follows the size of the change.
//!
//! Each value of the target that is shown to refine one of the source's is replaced by that one. What is computed
//! from it is then the same term on both sides. The target so changed is no better defined than the real one, so a
//! proof for it holds for both.

use crate::{Side, decisions::Decisions};
use lockstep_bits::{Op, Word};
use lockstep_ir::{Opcode, semantics::Lane};
use lockstep_smt::{Context, Reach, Samples, Solver, SolverError, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of the source's values are tried for one of the target's.
const MAX_CANDIDATES: usize = 2;
/// A value must be defined at this many sample points to be taken for another.
const MIN_ROWS: u32 = 4;

type Key<'g> = (Term<'g>, Term<'g>, Option<Term<'g>>);

pub(crate) struct Matcher<'s, 'g, 'z> {
    pub solver: &'s mut Solver<'g, 'z>,
    /// The source's values by width, each with the condition under which it is computed.
    offered: FxHashMap<u32, Vec<(Lane<Term<'g>>, Term<'g>)>>,
    known: FxHashSet<Key<'g>>,
    /// What the target has computed too, and is so less likely to be what it is still missing.
    used: FxHashSet<Key<'g>>,
    /// What loads, calls and phis give, whose insides rarely matter to a local change.
    opaque: Vec<Term<'g>>,
    context: Option<(Context<'g>, Samples<'g>)>,
    /// Only if the target is machine code.
    paths: Option<Decisions<'g>>,
}

fn key<'g>(lane: &Lane<Term<'g>>) -> Key<'g> {
    (lane.bits, lane.poison, lane.object)
}

impl<'s, 'g, 'z> Matcher<'s, 'g, 'z> {
    pub fn new(solver: &'s mut Solver<'g, 'z>) -> Self {
        let (offered, known, used, opaque, context, paths) = Default::default();
        Self { solver, offered, known, used, opaque, context, paths }
    }

    pub fn offer(&mut self, guard: Term<'g>, opcode: &Opcode, lanes: &[Lane<Term<'g>>]) {
        for lane in lanes.iter().filter(|lane| self.known.insert(key(lane))) {
            self.offered.entry(lane.bits.width()).or_default().push((lane.clone(), guard));
            if matches!(opcode, Opcode::Load(_) | Opcode::Phi) {
                self.opaque.extend(lane.defined_words().chain([&lane.poison]).filter(|it| !is_reshaped(**it)));
            }
        }
    }

    /// Offers the bits alone, and also extended or split as registers of this width hold them.
    pub fn offer_as_registers(&mut self, guard: Term<'g>, opcode: &Opcode, lanes: &[Lane<Term<'g>>], width: u32) {
        for bits in lanes.iter().map(|lane| lane.bits) {
            self.offer(guard, opcode, &[Lane::plain(bits)]);
            // A test that is only turned round must stay so, though another may equal it on this path.
            self.known.extend((bits.width() == 1).then(|| key(&Lane::plain(bits.not()))));
            let words = [bits.resize(width), bits.resize_signed(width)].into_iter();
            let upper = (1..bits.width() / width).map(|word| bits.extract(word * width, width));
            self.offer(guard, &Opcode::Br, &words.chain(upper).map(Lane::plain).collect::<Vec<_>>());
        }
    }

    pub fn see_path(&mut self, side: Side, path: &mut Vec<Term<'g>>) {
        let paths = self.paths.get_or_insert_default();
        match side {
            Side::Source => paths.offer(path),
            Side::Target => paths.adopt(path, self.solver, &mut self.context.as_mut().expect("the source has run").1),
        }
    }

    /// Ends the source's run. The query will assume that none of `excluded`, each a guard and a condition, happens.
    pub fn assume(&mut self, excluded: &[[Term<'g>; 2]]) {
        let values: Vec<_> = self.offered.values().flatten().map(|(lane, _)| lane.bits).collect();
        let words = self.known.iter().flat_map(|&(bits, poison, object)| [bits, poison].into_iter().chain(object));
        let context = Context::new(excluded, &words.collect::<Vec<_>>(), std::mem::take(&mut self.opaque));
        self.context = Some((context, Samples::new(&values, 0, Vec::new())));
    }

    /// Whether a case of the goal is shown impossible without the whole query.
    pub fn excludes(&mut self, case: Term<'g>, reach: Reach) -> Result<bool, SolverError> {
        self.solver.excludes(&mut self.context.as_mut().expect("the source has run").0, case, reach)
    }

    pub fn is_small(&self) -> bool {
        self.context.as_ref().is_some_and(|(context, _)| context.is_small())
    }

    pub fn note_path(&mut self, guard: Term<'g>) {
        self.context.as_mut().expect("the source has run").0.note_path(guard);
    }

    pub fn adopt(&mut self, guard: Term<'g>, lanes: &mut [Lane<Term<'g>>]) {
        self.note_path(guard);
        for lane in lanes {
            let is_constant = lane.bits.known().is_some() && lane.poison.known().is_some();
            if !is_constant && !self.known.contains(&key(lane)) {
                let mut candidates = self.candidates(guard, lane).into_iter();
                let words = |lane: &Lane<Term<'g>>| [lane.bits, lane.poison];
                // If the solver fails, the query itself will say so.
                if let Some(found) = candidates.find(|old| {
                    // A new flag is nearly always right, and what follows from the value is all new without it.
                    let (case, reach) =
                        (differs(old, lane), if old.bits == lane.bits { Reach::Far } else { Reach::Near });
                    self.solver.excludes_by_difference(case, &words(old), &words(lane))
                        || self.excludes(guard.and(&case), reach).unwrap_or(false)
                }) {
                    *lane = found;
                }
            }
            self.used.insert(key(lane));
        }
    }

    fn candidates(&mut self, guard: Term<'g>, new: &Lane<Term<'g>>) -> Vec<Lane<Term<'g>>> {
        let (_, samples) = self.context.as_mut().expect("the source has run");
        let (new_poison, mut ranked) = (samples.rows_where(new.poison), Vec::new());
        // Machine code has many tests that no sample passes, which all look alike. Those are matched as paths.
        if self.paths.is_some() && new.bits.width() == 1 && [0, u64::MAX].contains(&samples.rows_where(new.bits)) {
            return Vec::new();
        }
        for (old, old_guard) in
            self.offered.get(&new.bits.width()).into_iter().flatten().filter(|(old, _)| old.object == new.object)
        {
            let old_poison = samples.rows_where(old.poison);
            // A branch is often turned round.
            for bits in [old.bits].into_iter().chain((old.bits.width() == 1).then(|| old.bits.not())) {
                let defined = !(old_poison | new_poison);
                let looks_equal =
                    defined.count_ones() >= MIN_ROWS && defined & !samples.rows_equal(bits, new.bits) == 0;
                // Where the target is better defined, later code may rely on that.
                let poison = if old_poison & !new_poison == 0 { old.poison } else { new.poison };
                let candidate = Lane { bits, poison, object: old.object };
                if (bits == new.bits || looks_equal) && candidate != *new {
                    ranked.push((
                        (bits != new.bits, poison != old.poison, self.used.contains(&key(old)), *old_guard != guard),
                        candidate,
                    ));
                }
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, candidate)| candidate).take(MAX_CANDIDATES).collect()
    }
}

/// When `new` does not refine `old`, given that they have the same provenance.
fn differs<'g>(old: &Lane<Term<'g>>, new: &Lane<Term<'g>>) -> Term<'g> {
    old.poison.not().and(&new.poison.or(&old.bits.differs(&new.bits)))
}

/// The normaliser takes such a term apart wherever it is used, so a variable in its place would match nothing.
fn is_reshaped(term: Term<'_>) -> bool {
    matches!(term.as_op(), Some((Op::Add | Op::Not | Op::Or | Op::And | Op::SignExtend { .. }, _)))
}
