//! Deciding a query: the cheapest procedure that can answer it does, and Z3 comes last.
//!
//! `quantified` removes quantifiers by guessing witnesses; `ground` decides what is left. A satisfiable answer is
//! always checked against the query itself, so a poor guess or abstraction can cost time but not truth.

mod abstraction;
mod context;
mod ground;
mod lemmas;
mod matching;
mod quantified;
mod relevance;
mod reply;
mod simplify;
mod sweep;
mod witness;

pub use context::Context;
pub use relevance::Reach;

use crate::{Level, Model, SolverError, Term, Z3};
use rustc_hash::{FxHashMap, FxHashSet};

/// Is there a value of the inputs for which both formulas hold, quantified as [`Level`] says?
#[derive(Clone, Copy)]
pub struct Query<'g> {
    /// Has no probes.
    pub assumption: Term<'g>,
    /// Best given as a disjunction of small cases, which are decided one by one.
    pub goal: Term<'g>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Unsat,
    /// The inputs, and the probes that win when every reply is zero.
    Sat(Model),
    Unknown(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Ladder,
    /// Only Z3, which serves as a check on the ladder.
    Z3,
}

/// All cases get a quick attempt before any gets a thorough one, so that a hard proof cannot hide an easy refutation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Quick,
    Thorough,
}

/// Decides queries over the terms of one graph.
pub struct Solver<'g, 'z> {
    z3: &'z mut Z3,
    strategy: Strategy,
    /// Formulas without quantifiers that are known to be false, and those that a quick attempt did not decide.
    unsatisfiable: FxHashSet<Term<'g>>,
    hard: FxHashSet<Term<'g>>,
    glanced: FxHashMap<Term<'g>, Answer>,
    /// The variable that takes the place of each term, and the n-th variable of each width in a formula's shape.
    stand_ins: FxHashMap<Term<'g>, Term<'g>>,
    numbered: FxHashMap<(usize, u32), Term<'g>>,
}

impl<'g, 'z> Solver<'g, 'z> {
    pub fn new(z3: &'z mut Z3, strategy: Strategy) -> Self {
        let (unsatisfiable, hard, glanced, stand_ins, numbered) = Default::default();
        Self { z3, strategy, unsatisfiable, hard, glanced, stand_ins, numbered }
    }

    pub fn solve(&mut self, query: &Query<'g>) -> Result<Answer, SolverError> {
        assert!(!query.assumption.mentions(&[Level::Probe]), "an assumption has no probes");
        match self.strategy {
            Strategy::Ladder => self.climb(query, &[Effort::Quick, Effort::Thorough]),
            Strategy::Z3 => self.ask_z3(query),
        }
    }

    /// As [`Solver::solve`], but gives up early. For questions whose answer is nice to have.
    pub fn solve_quickly(&mut self, query: &Query<'g>) -> Result<Answer, SolverError> {
        self.climb(query, &[Effort::Quick])
    }

    fn ask_z3(&mut self, query: &Query<'g>) -> Result<Answer, SolverError> {
        Ok(match self.z3.decide(query)? {
            Answer::Sat(model) => match self.confirm(query, &model)? {
                Some(model) => Answer::Sat(model),
                None => Answer::Unknown("Z3's model could not be confirmed".into()),
            },
            other => other,
        })
    }
}

fn undecided() -> Answer {
    Answer::Unknown("too hard for a quick attempt".into())
}
