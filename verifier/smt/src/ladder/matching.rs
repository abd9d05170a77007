//! The first guess at a witness: where the two sides compute alike, tie each universal variable to its counterpart.

use crate::{Level, Term, cone, substitute};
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
///
/// It works from the root down. A term's counterpart is looked for below that of its parent, so that each of many
/// reads of one value finds the read in the same place.
pub(super) fn match_shapes<'g>(formula: Term<'g>, other: Term<'g>) -> Witness<'g> {
    let terms = cone(&[formula, other], |_| true);
    let keys = keys(&terms);
    let mut counterparts: FxHashMap<u64, Vec<Term<'g>>> = FxHashMap::default();
    for &term in terms.iter().filter(|term| !term.mentions(&Level::UNIVERSAL)) {
        counterparts.entry(keys[&term]).or_default().push(term);
    }
    let (mut witness, mut matched) = (Witness::default(), FxHashSet::default());
    // Each entry is the operands of one term, and the nearest counterpart above them.
    let mut stack = vec![(vec![formula], None)];
    while let Some((operands, scope)) = stack.pop() {
        let mut taken_by_siblings = Vec::new();
        for (position, ours) in operands.into_iter().enumerate().filter(|(_, ours)| ours.mentions(&Level::UNIVERSAL)) {
            if !matched.insert(ours) {
                continue;
            }
            let alike = counterparts.get(&keys[&ours]).map_or(&[][..], Vec::as_slice);
            let oldest = alike.first().filter(|_| alike.len() > 1);
            let nearby =
                scope.zip(oldest).map(|(scope, &oldest)| cone(&[scope], |term| term >= oldest)).unwrap_or_default();
            let usable = alike.iter().filter(|&&theirs| ours.as_variable().is_none() || may_answer(ours, theirs));
            let fit = |theirs: &&Term<'g>| {
                let same_kind = if ours.as_variable().is_some() {
                    family(**theirs) == family(ours)
                } else {
                    theirs.head == ours.head
                };
                let is_operand = scope.is_some_and(|scope: Term<'g>| scope.args.contains(theirs));
                (
                    nearby.binary_search(theirs).is_ok(),
                    same_kind,
                    is_operand,
                    !taken_by_siblings.contains(*theirs),
                    scope.is_some_and(|scope| scope.args.get(position) == Some(*theirs)),
                    !matched.contains(*theirs),
                )
            };
            let theirs = usable.max_by_key(fit).copied();
            matched.extend(theirs);
            taken_by_siblings.extend(theirs);
            witness.extend(theirs.filter(|_| ours.as_variable().is_some()).map(|theirs| (ours, theirs)));
            stack.push((ours.args.to_vec(), theirs.or(scope)));
        }
    }
    witness
}

/// Two terms have the same key if they are equal once each family is one variable. Where that leaves only a constant,
/// as in a test of whether two reads differ, they must be built alike instead.
fn keys<'g>(terms: &[Term<'g>]) -> FxHashMap<Term<'g>, u64> {
    let (mut eldest, mut plain) = (FxHashMap::default(), terms.to_vec());
    substitute(&mut plain, |_| true, |term, _| Some(*eldest.entry((family(term)?, term.width())).or_insert(term)));
    let mut keys = FxHashMap::default();
    for (&term, plain) in terms.iter().zip(plain) {
        let mut operands: Vec<u64> =
            term.args.iter().filter(|_| plain.known().is_some()).map(|arg| keys[arg]).collect();
        operands.sort_unstable();
        keys.insert(term, FxBuildHasher.hash_one((plain, plain.known().map(|_| &term.head), operands)));
    }
    keys
}
