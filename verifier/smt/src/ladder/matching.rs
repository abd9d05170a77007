//! The first guess at a witness: where the two sides compute alike, tie each universal variable to its counterpart.

use crate::{Head, Level, Term, cone};
use lockstep_bits::Word;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

pub(super) type Witness<'g> = FxHashMap<Term<'g>, Term<'g>>;

pub(super) fn family(term: Term<'_>) -> Option<u32> {
    term.graph().symbols.get(term.as_variable()?).family
}

/// A reply is made before the probes, so it cannot depend on them.
pub(super) fn may_answer(variable: Term<'_>, answer: Term<'_>) -> bool {
    variable.width() == answer.width()
        && !answer.mentions(&Level::UNIVERSAL)
        && !(variable.mentions(&[Level::Reply]) && answer.mentions(&[Level::Probe]))
}

/// Ties the universal variables of `formula` that have a counterpart in `formula` or in `other`.
pub(super) fn match_shapes<'g>(formula: Term<'g>, other: Term<'g>) -> Witness<'g> {
    let terms = cone(&[formula, other], |_| true);
    // Two terms have the same shape if they differ only in variables of the same family.
    let mut shapes: FxHashMap<Term<'g>, u64> = FxHashMap::default();
    let mut counterparts: FxHashMap<u64, Vec<Term<'g>>> = FxHashMap::default();
    for &term in &terms {
        let operands: Vec<_> = ordered(term, &shapes).iter().map(|arg| shapes[arg]).collect();
        let shape = family(term)
            .map_or_else(|| FxBuildHasher.hash_one((&term.head, operands)), |family| FxBuildHasher.hash_one(family));
        shapes.insert(term, shape);
        if !term.mentions(&Level::UNIVERSAL) {
            counterparts.entry(shape).or_default().push(term);
        }
    }
    let (mut witness, mut matched) = (Witness::default(), FxHashSet::default());
    for &term in cone(&[formula], |term| term.mentions(&Level::UNIVERSAL)).iter().rev() {
        let Some(candidates) = counterparts.get(&shapes[&term]) else { continue };
        let unused = candidates.iter().rposition(|candidate| !matched.contains(candidate));
        let mut stack = vec![(term, candidates[unused.unwrap_or(candidates.len() - 1)])];
        while let Some((ours, theirs)) = stack.pop() {
            if !ours.mentions(&Level::UNIVERSAL) || !matched.insert(ours) {
                continue;
            }
            matched.insert(theirs);
            if ours.as_variable().is_some() && may_answer(ours, theirs) {
                witness.insert(ours, theirs);
            }
            stack.extend(ordered(ours, &shapes).into_iter().zip(ordered(theirs, &shapes)));
        }
    }
    witness
}

/// The operands, in an order that does not depend on the age of the terms.
fn ordered<'g>(term: Term<'g>, shapes: &FxHashMap<Term<'g>, u64>) -> Vec<Term<'g>> {
    let mut args = term.args.to_vec();
    if matches!(term.head, Head::Op(op) if op.commutes()) {
        args.sort_by_key(|arg| shapes[arg]);
    }
    args
}
