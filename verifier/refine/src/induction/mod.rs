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
    merger::Repeats,
    model::{Inputs, Symbolic},
    tied_proof::{Attempt, TiedProof},
};
use header::{Claim, Crossing};
use lockstep_smt::Solver;

/// How often the functions are encoded in search of a relation.
const MAX_ROUNDS: usize = 24;

pub(crate) struct Induction<'a> {
    pair: &'a Pair<'a>,
    loops: Vec<LoopPair>,
    has_tried_facts: bool,
    /// The last query of a proof, as SMT-LIB.
    pub script: Option<String>,
}

impl<'a> Induction<'a> {
    /// `None` if there are no loops, or they do not correspond.
    pub fn new(pair: &'a Pair<'a>) -> Option<Self> {
        Some(Self { pair, loops: pairing::pair_loops(pair)?, has_tried_facts: false, script: None })
    }

    /// Keeps what it learns of the relation for the next attempt.
    pub fn attempt<'g>(
        &mut self,
        solver: &mut Solver<'g, '_>,
        backend: Symbolic<'a, 'g>,
        inputs: Inputs,
        thorough: bool,
        keeps_script: bool,
    ) -> Result<Attempt, Verdict> {
        for _ in 0..MAX_ROUNDS {
            let cuts = Cuts::new(&self.loops);
            let mut proof = TiedProof::new(solver, backend, self.pair, inputs, [Repeats::Cut(&cuts); 2], thorough)?;
            let crossings = cuts.finish();
            if self.allow_sets(&crossings) {
                continue;
            }
            let mut claims = header::claims(&crossings, &proof.encoding.links);
            // A claim on the way in rests on fewer guesses than one on the way round.
            claims.sort_by_key(|(claim, _)| claim.is_on_back_edge);
            let mut broken: Vec<Claim> = Vec::new();
            for (claim, failure) in claims {
                let waits = broken.iter().any(|earlier| {
                    earlier.subject == claim.subject || earlier.is_on_back_edge != claim.is_on_back_edge
                });
                let holds = waits
                    || match claim.subject {
                        header::Subject::Link { .. } => proof.exclude(failure)? == Attempt::Proved,
                        header::Subject::Fact { .. } => proof.readily_excludes(failure)?,
                    };
                if !holds {
                    broken.push(claim);
                }
            }
            // A link may need a fact, such as that a counter does not wrap.
            if broken.iter().any(|claim| claim.is_on_back_edge) && self.add_facts() {
                continue;
            } else if !broken.is_empty() {
                self.retract(&broken);
                continue;
            }
            match proof.exclude_differences()? {
                Attempt::Failed if self.add_facts() => {}
                Attempt::Proved => {
                    self.script = keeps_script.then(|| proof.script());
                    return Ok(Attempt::Proved);
                }
                outcome => return Ok(outcome),
            }
        }
        Ok(Attempt::Failed)
    }

    /// Facts cost a query each, so they are guessed only once something fails. Gives whether that was now.
    fn add_facts(&mut self) -> bool {
        let is_first = !std::mem::replace(&mut self.has_tried_facts, true);
        self.loops.iter_mut().filter(|_| is_first).for_each(|pair| pair.guess_facts(self.pair));
        is_first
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
