//! Deciding the cases of a tied encoding one by one, each with as little of the rest as will do.

use crate::{
    Verdict,
    analysis::Pair,
    encoding::Encoding,
    matcher::Matcher,
    merger::Repeats,
    model::{Inputs, Symbolic},
};
use lockstep_bits::Word;
use lockstep_smt::{Answer, Query, Reach, Solver, Term, script};
use std::cell::RefCell;

/// What became of an attempt that cannot refute.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attempt {
    Proved,
    /// More effort might prove it.
    TooHard,
    Failed,
}

pub(crate) struct TiedProof<'a, 's, 'g, 'z> {
    pub encoding: Encoding<'a, 'g>,
    matcher: Matcher<'s, 'g, 'z>,
    thorough: bool,
}

impl<'a, 's, 'g, 'z> TiedProof<'a, 's, 'g, 'z> {
    pub fn new(
        solver: &'s mut Solver<'g, 'z>,
        backend: Symbolic<'a, 'g>,
        pair: &'a Pair<'a>,
        inputs: Inputs,
        repeats: [Repeats<'_, 'g>; 2],
        thorough: bool,
    ) -> Result<Self, Verdict> {
        let matcher = RefCell::new(Matcher::new(solver));
        let encoding = Encoding::new(backend, pair, Inputs { is_tied: true, ..inputs }, repeats, Some(&matcher))?;
        Ok(Self { encoding, matcher: matcher.into_inner(), thorough })
    }

    /// Whether a guess is seen to hold with little effort.
    pub fn readily_excludes(&mut self, failure: Term<'g>) -> Result<bool, Verdict> {
        for case in failure.disjuncts() {
            if !self.matcher.excludes(case, Reach::Far)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn exclude(&mut self, failure: Term<'g>) -> Result<Attempt, Verdict> {
        for case in failure.disjuncts() {
            // A small function is sooner solved whole than searched for the part that matters.
            let is_small = self.matcher.is_small();
            if self.matcher.excludes(case, if is_small { Reach::Surface } else { Reach::Far })? {
                continue;
            }
            let mut goal = case.and(&self.encoding.query().assumption);
            let mut answer = self.solve(goal)?;
            if matches!(answer, Answer::Sat(_)) {
                let separated = goal.and(&self.encoding.separation().certain);
                if std::mem::replace(&mut goal, separated) != separated {
                    answer = self.solve(goal)?;
                }
            }
            match answer {
                Answer::Unsat => {}
                Answer::Sat(_) => return Ok(Attempt::Failed),
                Answer::Unknown(_) if is_small && self.matcher.excludes(case, Reach::Far)? => {}
                Answer::Unknown(_) => return Ok(Attempt::TooHard),
            }
        }
        Ok(Attempt::Proved)
    }

    /// A new promise holds for a plain reason or not at all, so no search or guess is worth making for it.
    pub fn is_hopeless(&mut self) -> Result<bool, Verdict> {
        Ok(!self.readily_excludes(self.encoding.overpromises)?)
    }

    pub fn exclude_differences(&mut self) -> Result<Attempt, Verdict> {
        self.exclude(self.encoding.mismatch.or(&self.encoding.unbacked))
    }

    /// `claims` are when each part of a loop's relation fails.
    pub fn script(&self, claims: Vec<Term<'g>>) -> String {
        let failure = self.encoding.mismatch.or(&self.encoding.unbacked).or_any(claims);
        let goal = failure.and(&self.encoding.query().assumption).and(&self.encoding.separation().certain);
        script(&Query { assumption: goal.truth(true), goal })
    }

    /// No variable is universal, so the assumptions can be part of the goal.
    fn solve(&mut self, goal: Term<'g>) -> Result<Answer, Verdict> {
        let (query, solver) = (Query { assumption: goal.truth(true), goal }, &mut *self.matcher.solver);
        Ok(if self.thorough { solver.solve(&query) } else { solver.solve_quickly(&query) }?)
    }
}
