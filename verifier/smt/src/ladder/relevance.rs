//! Large queries, piece by piece. A case of the goal is mostly ruled out by a few assumptions that lie near it.
//!
//! Leaving out assumptions, or treating a term as a variable, only adds models. So each step here may show that a case
//! is unsatisfiable, and says nothing otherwise.

use super::{Answer, Effort, Solver, Strategy};
use crate::{SolverError, Term, cone};
use lockstep_bits::Word;

/// A smaller query is solved whole.
const MIN_TERMS: usize = 300;
const MAX_ROUNDS: usize = 8;
/// Of the assumptions that a model breaks, this many are added at a time.
const ADDED_PER_ROUND: usize = 3;

impl<'g> Solver<'g, '_> {
    /// Decides `assumption ∧ goal`, in which no variable is universal.
    pub(super) fn ground_assuming(
        &mut self,
        assumption: Term<'g>,
        goal: Term<'g>,
        effort: Effort,
    ) -> Result<Answer, SolverError> {
        if self.strategy == Strategy::Z3 || cone(&[assumption, goal], |_| true).len() < MIN_TERMS {
            return self.ground(assumption.and(&goal), effort);
        }
        let mut open = Vec::new();
        for case in goal.disjuncts() {
            if !self.is_excluded_locally(assumption, case)? {
                match self.ground(assumption.and(&case), Effort::Quick)? {
                    Answer::Unsat => {}
                    Answer::Unknown(_) => open.push(case),
                    found => return Ok(found),
                }
            }
        }
        if open.is_empty() {
            Ok(Answer::Unsat)
        } else if effort == Effort::Quick {
            Ok(super::undecided())
        } else {
            self.ground(assumption.and(&goal.graph().any(&open)), effort)
        }
    }

    fn is_excluded_locally(&mut self, assumption: Term<'g>, case: Term<'g>) -> Result<bool, SolverError> {
        let (conjuncts, mut formula) = (assumption.conjuncts(), case);
        for _ in 0..MAX_ROUNDS {
            let model = match self.ground(formula, Effort::Quick)? {
                Answer::Unsat => return Ok(true),
                Answer::Unknown(_) => return Ok(false),
                Answer::Sat(model) => model,
            };
            let known: rustc_hash::FxHashSet<_> = cone(&[formula], |_| true).into_iter().collect();
            let values = model.eval_all(&conjuncts);
            let mut broken: Vec<_> = conjuncts.iter().copied().filter(|conjunct| values[conjunct].is_zero()).collect();
            broken.sort_by_cached_key(|&conjunct| cone(&[conjunct], |term| !known.contains(&term)).len());
            if broken.is_empty() {
                break;
            }
            formula = formula.and_all(broken.into_iter().take(ADDED_PER_ROUND));
        }
        Ok(false)
    }
}
