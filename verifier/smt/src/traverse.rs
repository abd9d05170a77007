//! Walks over terms. None recurses, since a term can be as deep as a function is long.

use crate::{Head, Level, Term};
use lockstep_bits::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The terms under `roots`, operands first, leaving out those that `enter` refuses and what only they lead to.
pub fn cone<'g>(roots: &[Term<'g>], enter: impl Fn(Term<'g>) -> bool) -> Vec<Term<'g>> {
    let (mut seen, mut terms, mut stack) = (FxHashSet::default(), Vec::new(), roots.to_vec());
    while let Some(term) = stack.pop() {
        if enter(term) && seen.insert(term) {
            term.graph().tick();
            terms.push(term);
            stack.extend(&term.args);
        }
    }
    terms.sort_unstable();
    terms
}

/// Rebuilds the terms that `enter` admits, from the leaves up. `replace` is given each old term and its new
/// operands, and may name another term to stand in its place.
pub fn substitute<'g>(
    roots: &mut [Term<'g>],
    enter: impl Fn(Term<'g>) -> bool,
    mut replace: impl FnMut(Term<'g>, &[Term<'g>]) -> Option<Term<'g>>,
) {
    let mut new = FxHashMap::default();
    for term in cone(roots, enter) {
        let args: SmallVec<[_; 4]> = term.args.iter().map(|arg| *new.get(arg).unwrap_or(arg)).collect();
        let rebuilt = replace(term, &args).unwrap_or_else(|| term.rebuild(&args));
        if rebuilt != term {
            new.insert(term, rebuilt);
        }
    }
    for root in roots {
        *root = *new.get(root).unwrap_or(root);
    }
}

impl<'g> Term<'g> {
    /// Replaces terms that mention `levels`.
    pub(crate) fn with(self, levels: &[Level], map: &FxHashMap<Term<'g>, Term<'g>>) -> Self {
        let mut roots = [self];
        substitute(&mut roots, |term| term.mentions(levels), |term, _| map.get(&term).copied());
        roots[0]
    }

    /// Its variables of these levels, oldest first.
    pub fn variables(self, levels: &[Level]) -> Vec<Self> {
        let mut terms = cone(&[self], |term| term.mentions(levels));
        terms.retain(|term| term.as_variable().is_some());
        terms
    }

    pub(crate) fn is_application(self) -> bool {
        matches!(self.head, Head::Symbol(_)) && !self.args.is_empty()
    }

    /// Terms that all hold exactly when this one does.
    pub(crate) fn conjuncts(self) -> Vec<Self> {
        self.split(Op::And, Op::Or, true)
    }

    /// Terms of which one holds exactly when this one does.
    pub fn disjuncts(self) -> Vec<Self> {
        self.split(Op::Or, Op::And, false)
    }

    fn split(self, connective: Op, dual: Op, neutral: bool) -> Vec<Self> {
        let (mut parts, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![self]);
        while let Some(term) = stack.pop() {
            if !seen.insert(term) || term == self.truth(neutral) {
                continue;
            }
            match (term.args_of(connective), term.args_of(Op::Not).and_then(|inner| inner[0].args_of(dual))) {
                (Some(args), _) => stack.extend(args.iter().rev()),
                (_, Some(args)) => stack.extend(args.iter().rev().map(Word::not)),
                _ => parts.push(term),
            }
        }
        parts
    }
}
