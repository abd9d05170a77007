//! What may be assumed in many small questions, indexed by the terms that each assumption is about.

use crate::{Term, cone};
use lockstep_bits::Word;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

const MAX_WHOLE_TERMS: usize = 6000;

/// A condition that is false wherever its guard holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Excluded<'g> {
    pub guard: Term<'g>,
    pub condition: Term<'g>,
}

/// No variable in it, or in the questions, is universal.
pub struct Context<'g> {
    /// All that is assumed, if that is little enough to go through for each question.
    pub(super) whole: Option<Term<'g>>,
    by_condition: FxHashMap<Term<'g>, Vec<Excluded<'g>>>,
    by_leaf: FxHashMap<Term<'g>, Vec<Excluded<'g>>>,
    /// The terms whose insides rarely matter, apart from applications.
    opaque: FxHashSet<Term<'g>>,
    familiar: FxHashSet<Term<'g>>,
    /// Guards, and their conjuncts.
    on_paths: FxHashSet<Term<'g>>,
    /// Each excluded case as a whole.
    cases: FxHashSet<Term<'g>>,
    leaves: FxHashMap<Term<'g>, Rc<[Term<'g>]>>,
    conjuncts: FxHashMap<Term<'g>, Rc<[Term<'g>]>>,
}

impl<'g> Context<'g> {
    /// Each of `excluded` is a guard and a condition that do not hold together. A question starts from what it has
    /// that neither they nor `values` have.
    pub fn new(excluded: &[[Term<'g>; 2]], values: &[Term<'g>], opaque: impl IntoIterator<Item = Term<'g>>) -> Self {
        let familiar: FxHashSet<_> = cone(&[excluded.as_flattened(), values].concat(), |_| true).into_iter().collect();
        let opaque = opaque.into_iter().filter(|term| !term.args.is_empty()).collect();
        let (by_condition, by_leaf, leaves, conjuncts, on_paths, cases) = Default::default();
        let assumed = excluded.iter().map(|[guard, condition]| guard.and(condition).not());
        let whole = excluded
            .first()
            .filter(|_| familiar.len() <= MAX_WHOLE_TERMS)
            .map(|[any, _]| any.graph().all(&Vec::from_iter(assumed)));
        let mut context = Self { whole, by_condition, by_leaf, opaque, familiar, on_paths, cases, leaves, conjuncts };
        for &[guard, whole] in excluded {
            context.note_path(guard);
            context.cases.insert(guard.and(&whole));
            let given = context.conjuncts_of(guard);
            let alternatives = whole.disjuncts();
            if whole.is_true() {
                context.note_end(guard);
            }
            for condition in alternatives.into_iter().filter(|it| !it.is_true()) {
                let earlier = context.by_condition.get(&condition).and_then(|all| all.last()).map(|it| it.guard);
                if earlier.is_some_and(|earlier| {
                    context.conjuncts_of(earlier).iter().all(|it| given.binary_search(it).is_ok())
                }) {
                    continue;
                }
                context.by_condition.entry(condition).or_default().push(Excluded { guard, condition });
                for &leaf in &*context.leaves_of(condition) {
                    context.by_leaf.entry(leaf).or_default().push(Excluded { guard, condition });
                }
            }
        }
        context
    }

    /// A path that is excluded whatever happens on it is filed under its last branch.
    fn note_end(&mut self, path: Term<'g>) {
        let parts = self.conjuncts_of(path);
        let Some((&condition, earlier)) = parts.split_last() else { return };
        let excluded = Excluded { guard: path.graph().all(earlier), condition };
        self.by_condition.entry(condition).or_default().push(excluded);
        self.leaves_of(condition).iter().for_each(|&leaf| self.by_leaf.entry(leaf).or_default().push(excluded));
    }

    /// Says that a condition only tells where a run is, so that no question is taken to be about it.
    pub fn note_path(&mut self, guard: Term<'g>) {
        if self.on_paths.insert(guard) {
            let parts = self.conjuncts_of(guard);
            self.on_paths.extend(parts.iter());
        }
    }

    pub fn is_small(&self) -> bool {
        self.whole.is_some()
    }

    pub(super) fn is_on_path(&self, term: Term<'g>) -> bool {
        self.on_paths.contains(&term)
    }

    pub(super) fn is_excluded_somewhere(&self, condition: Term<'g>) -> bool {
        self.by_condition.contains_key(&condition)
    }

    pub(super) fn has_case(&self, case: Term<'g>) -> bool {
        self.cases.contains(&case)
    }

    pub(super) fn is_opaque(&self, term: Term<'g>) -> bool {
        term.is_application() || self.opaque.contains(&term)
    }

    pub(super) fn is_familiar(&self, term: Term<'g>) -> bool {
        self.familiar.contains(&term) || self.familiar.contains(&term.not())
    }

    /// Sorted.
    pub(super) fn conjuncts_of(&mut self, term: Term<'g>) -> Rc<[Term<'g>]> {
        let split = || {
            let mut parts = term.conjuncts();
            parts.sort_unstable();
            parts.into()
        };
        self.conjuncts.entry(term).or_insert_with(split).clone()
    }

    /// The variables and opaque terms that it is computed from.
    pub(super) fn leaves_of(&mut self, root: Term<'g>) -> Rc<[Term<'g>]> {
        if !self.leaves.contains_key(&root) {
            let is_leaf = |term: Term<'g>| self.is_opaque(term) || term.as_variable().is_some();
            let inner = cone(&[root], |term| !is_leaf(term));
            let mut found: Vec<_> =
                inner.iter().flat_map(|it| &it.args).copied().chain([root]).filter(|&it| is_leaf(it)).collect();
            found.sort_unstable();
            found.dedup();
            self.leaves.insert(root, found.into());
        }
        self.leaves[&root].clone()
    }

    pub(super) fn about(&self, leaf: Term<'g>) -> &[Excluded<'g>] {
        self.by_leaf.get(&leaf).map_or(&[], Vec::as_slice)
    }

    /// Whether the condition is excluded as it stands, where all of the sorted `given` hold.
    pub(super) fn rules_out(&mut self, condition: Term<'g>, given: &[Term<'g>]) -> bool {
        let guards: Vec<_> = self.by_condition.get(&condition).into_iter().flatten().map(|it| it.guard).collect();
        let holds = |part: &Term<'g>| given.binary_search(part).is_ok();
        holds(&condition.not()) || guards.into_iter().any(|guard| self.conjuncts_of(guard).iter().rev().all(holds))
    }
}
