//! Proofs for any number of iterations, for two functions whose loops go round together.
//!
//! Each loop's body is encoded once. Reaching its header is an event, like a call: both sides must get there together,
//! with related phis and equal memory. The header then continues from an unknown state that is so related, and a path
//! ends when it comes back. Since each iteration of one side is one of the other, neither can diverge alone.
//!
//! The relation is guessed, and a wrong guess can only fail to be inductive. A failure refutes nothing, because the
//! unknown state may be one that never occurs.

mod facts;
mod header;
mod pairing;

pub(crate) use header::Cuts;
pub(crate) use pairing::LoopPair;

use crate::{
    Verdict,
    analysis::Pair,
    encoding::Encoding,
    merger::Repeats,
    model::{Inputs, Symbolic},
};
use header::{Claim, Crossing};
use lockstep_bits::Word;
use lockstep_smt::{Answer, Query, Solver, Term};

/// How often the functions are encoded in search of a relation.
const MAX_ROUNDS: usize = 24;

pub(crate) struct Induction<'a> {
    pair: &'a Pair<'a>,
    loops: Vec<LoopPair>,
    has_tried_facts: bool,
}

/// What became of one attempt.
pub(crate) enum Attempt {
    Proved,
    /// More effort might prove it.
    TooHard,
    Failed,
}

impl<'a> Induction<'a> {
    /// `None` if there are no loops, or they do not correspond.
    pub fn new(pair: &'a Pair<'a>) -> Option<Self> {
        Some(Self { pair, loops: pairing::pair_loops(pair)?, has_tried_facts: false })
    }

    /// Keeps what it learns of the relation for the next attempt.
    pub fn attempt<'g>(
        &mut self,
        solver: &mut Solver<'g, '_>,
        backend: Symbolic<'a, 'g>,
        inputs: Inputs,
        thorough: bool,
    ) -> Result<Attempt, Verdict> {
        for _ in 0..MAX_ROUNDS {
            let cuts = Cuts::new(&self.loops);
            let encoding = Encoding::new(backend, self.pair, inputs, [Repeats::Cut(&cuts); 2])?;
            let (crossings, assumption) = (cuts.finish(), encoding.defined);
            if self.allow_sets(&crossings) {
                continue;
            }
            let mut excludes = |goal: Term<'g>, assumption| -> Result<Answer, Verdict> {
                let query = Query { assumption, goal };
                Ok(if thorough { solver.solve(&query) } else { solver.solve_quickly(&query) }?)
            };
            let mut claims = header::claims(&crossings, &encoding.links);
            // A claim on the way in rests on fewer guesses than one on the way round.
            claims.sort_by_key(|(claim, _)| claim.is_on_back_edge);
            let mut broken: Vec<Claim> = Vec::new();
            for (claim, failure) in claims {
                let waits = broken.iter().any(|earlier| {
                    earlier.subject == claim.subject || earlier.is_on_back_edge != claim.is_on_back_edge
                });
                if !waits && !matches!(excludes(failure, assumption)?, Answer::Unsat) {
                    broken.push(claim);
                }
            }
            if !broken.is_empty() {
                self.retract(&broken);
                continue;
            }
            let goal = encoding.mismatch.or(&encoding.unbacked);
            let mut answer = excludes(goal, assumption)?;
            if matches!(answer, Answer::Sat(_)) {
                answer = excludes(goal, assumption.and(&encoding.separation().certain))?;
            }
            match answer {
                Answer::Unsat => return Ok(Attempt::Proved),
                _ if !std::mem::replace(&mut self.has_tried_facts, true) => {
                    self.loops.iter_mut().for_each(|pair| pair.guess_facts(self.pair));
                }
                Answer::Sat(_) => return Ok(Attempt::Failed),
                Answer::Unknown(_) => return Ok(Attempt::TooHard),
            }
        }
        Ok(Attempt::Failed)
    }

    /// Has each phi and memory that may bring undef into a header stand for a set there. Gives whether any is new.
    fn allow_sets(&mut self, crossings: &[Crossing<'_>]) -> bool {
        let mut has_changed = false;
        let mut raise = |flag: &mut bool| has_changed |= !std::mem::replace(flag, true);
        for crossing in crossings {
            let pair = &mut self.loops[crossing.index];
            crossing.undef_phis.iter().for_each(|&phi| raise(&mut pair.phis[crossing.side as usize][phi].is_set));
            if crossing.has_stored_undef {
                raise(&mut pair.memory_has_undef);
            }
        }
        has_changed
    }

    fn retract(&mut self, broken: &[Claim]) {
        for claim in broken {
            match claim.subject {
                header::Subject::Link { index, phi } => drop(self.loops[index].links[phi].pop_front()),
                header::Subject::Fact { index, fact } => self.loops[index].facts[fact].is_refuted = true,
            }
        }
    }
}
