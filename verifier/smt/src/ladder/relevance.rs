//! Ruling out a case of a large query with the few assumptions that lie near it.
//!
//! Leaving out a conjunct, or treating a term as a variable, only adds models. So this can show that a case is
//! impossible, and says nothing otherwise.

use super::{Answer, Effort, Solver};
use crate::{Declaration, Level, SolverError, Term, cone};
use lockstep_bits::Word;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_ROUNDS: usize = 8;
/// Of the conjuncts that a model breaks, this many are added at a time.
const ADDED_PER_ROUND: usize = 4;

/// What may be assumed in many small questions. No variable in it, or in them, is universal.
pub struct Context<'g> {
    /// The conjuncts of each thing that is assumed not to happen.
    excluded: Vec<Vec<Term<'g>>>,
    in_assumptions: FxHashSet<Term<'g>>,
    /// Each term with a variable in the place of any opaque one.
    abstracted: FxHashMap<Term<'g>, Term<'g>>,
}

impl<'g> Context<'g> {
    /// A first attempt does not look into the `opaque` terms.
    pub fn new(assumption: Term<'g>, opaque: impl IntoIterator<Item = Term<'g>>) -> Self {
        let excluded: Vec<_> = assumption.conjuncts().into_iter().map(|conjunct| conjunct.not().conjuncts()).collect();
        let stand_in =
            |term: Term<'g>| (term, term.graph().variable(Declaration::new("opaque", term.width(), Level::Input)));
        let abstracted = opaque.into_iter().filter(|term| !term.args.is_empty()).map(stand_in).collect();
        Self { in_assumptions: excluded.iter().flatten().copied().collect(), excluded, abstracted }
    }

    fn abstracted(&mut self, root: Term<'g>) -> Term<'g> {
        for term in cone(&[root], |term| !self.abstracted.contains_key(&term)) {
            let args: Vec<_> = term.args.iter().map(|arg| self.abstracted[arg]).collect();
            self.abstracted.insert(term, term.rebuild(&args));
        }
        self.abstracted[&root]
    }
}

impl<'g> Solver<'g, '_> {
    /// Whether the case is shown to contradict the context. With `thorough`, opaque terms are looked into too.
    pub fn excludes(&mut self, context: &mut Context<'g>, case: Term<'g>, thorough: bool) -> Result<bool, SolverError> {
        let (graph, conjuncts) = (case.graph(), case.conjuncts());
        let given: FxHashSet<_> = conjuncts.iter().copied().collect();
        if case.is_false() || context.excluded.iter().any(|parts| parts.iter().all(|part| given.contains(part))) {
            return Ok(true);
        }
        // The conditions on the path are mostly the source's too, and mostly beside the point.
        let (mut reserve, mut core): (Vec<_>, Vec<_>) =
            conjuncts.iter().partition(|part| context.in_assumptions.contains(part));
        core.extend(conjuncts.iter().max().filter(|_| core.is_empty()));
        for parts in context.excluded.iter().filter(|parts| parts.iter().all(|part| !given.contains(&part.not()))) {
            reserve.push(graph.all(&Vec::from_iter(parts.iter().copied().filter(|part| !given.contains(part)))).not());
        }
        let core = graph.all(&core);
        let (coarse_core, coarse) =
            (context.abstracted(core), Vec::from_iter(reserve.iter().map(|&part| context.abstracted(part))));
        Ok(self.excludes_with_some(coarse_core, &coarse)? || (thorough && self.excludes_with_some(core, &reserve)?))
    }

    fn excludes_with_some(&mut self, mut formula: Term<'g>, reserve: &[Term<'g>]) -> Result<bool, SolverError> {
        for _ in 0..MAX_ROUNDS {
            let model = match self.ground(formula, Effort::Quick)? {
                Answer::Sat(model) => model,
                decided => return Ok(matches!(decided, Answer::Unsat)),
            };
            let known: FxHashSet<_> = cone(&[formula], |term| term.known().is_none()).into_iter().collect();
            // How many new terms each one brings, counted as in a tree, and whether it has a known one at all.
            let mut novelty = FxHashMap::<Term<'g>, (u32, bool)>::default();
            for term in cone(reserve, |term| term.known().is_none()) {
                let below = term.args.iter().filter_map(|arg| novelty.get(arg));
                let own = below.fold((1_u32, false), |sum, part| (sum.0.saturating_add(part.0), sum.1 || part.1));
                novelty.insert(term, if known.contains(&term) { (0, true) } else { own });
            }
            let mut related: Vec<_> =
                reserve.iter().copied().filter(|part| novelty.get(part).is_none_or(|part| part.1)).collect();
            let values = model.eval_all(&related);
            related.retain(|part| values[part].is_zero());
            related.sort_by_key(|part| novelty.get(part).copied());
            related.dedup();
            if related.is_empty() {
                break;
            }
            formula = formula.and_all(related.into_iter().take(ADDED_PER_ROUND));
        }
        Ok(false)
    }
}
