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
mod probe;
mod registers;
mod survey;

pub(crate) use header::Cuts;
pub(crate) use pairing::LoopPair;
pub(crate) use survey::Survey;

use crate::{
    Side, Verdict,
    analysis::Pair,
    merger::{Repeats, run_all_paths},
    model::{Execution, Inputs, Symbolic, World},
    tied_proof::{Attempt, TiedProof},
};
use header::{Claim, Crossing};
use lockstep_smt::{Solver, cone};

/// How often the functions are encoded in search of a relation.
const MAX_ROUNDS: usize = 24;
/// A claim of so few terms holds for a nearby reason, if at all.
const MAX_PLAIN_CLAIM: usize = 80;

pub(crate) struct Induction<'a> {
    pair: &'a Pair<'a>,
    loops: Vec<LoopPair>,
    is_precise: bool,
    has_surveyed: bool,
    has_tried_facts: bool,
    /// The last query of a proof, as SMT-LIB.
    pub script: Option<String>,
}

impl<'a> Induction<'a> {
    /// The ways to try, the likeliest first. None if there are no loops, or they do not correspond.
    pub fn variants(pair: &'a Pair<'a>) -> impl Iterator<Item = Self> {
        let variant = move |(is_precise, rotate): (bool, bool)| {
            let loops = pairing::pair_loops(pair, rotate).filter(|_| !is_precise || pair.rewards_precision())?;
            let is_useful = !rotate || loops.iter().any(|it| it.rotated_to.is_some());
            is_useful.then_some(Self {
                pair,
                loops,
                is_precise,
                has_surveyed: false,
                has_tried_facts: false,
                script: None,
            })
        };
        [(false, true), (false, false), (true, false)].into_iter().filter_map(variant)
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
        let inputs = Inputs { is_precise: self.is_precise, is_tied: true, ..inputs };
        // Nothing in their text says which register holds which value.
        if self.pair.lifted.is_some() {
            self.survey(backend, inputs)?;
        }
        for _ in 0..MAX_ROUNDS {
            let cuts = Cuts::new(&self.loops);
            let mut proof = TiedProof::new(solver, backend, self.pair, inputs, [Repeats::Cut(&cuts); 2], thorough)?;
            let crossings = cuts.finish();
            if self.allow_sets(&crossings) {
                continue;
            }
            let mut claims = header::claims(&self.loops, &crossings, &proof.encoding);
            // A claim on the way in rests on fewer guesses than one on the way round.
            claims.sort_by_key(|(claim, _)| claim.is_on_back_edge);
            let failures = claims.iter().map(|(_, failure)| *failure).collect();
            let mut broken: Vec<Claim> = Vec::new();
            for (claim, failure) in claims {
                let waits = broken.iter().any(|earlier| {
                    earlier.subject == claim.subject || earlier.is_on_back_edge != claim.is_on_back_edge
                });
                let holds = waits
                    || match claim.subject {
                        header::Subject::Fact { .. } => proof.readily_excludes(failure)?,
                        // Showing that a wrong guess can fail takes a whole execution, which is slow to find.
                        _ if !thorough && cone(&[failure], |_| true).len() <= MAX_PLAIN_CLAIM => {
                            proof.readily_excludes(failure)?
                        }
                        _ => proof.exclude(failure)? == Attempt::Proved,
                    };
                if !holds {
                    broken.push(claim);
                }
            }
            if broken.iter().any(|claim| matches!(claim.subject, header::Subject::Link { .. }))
                && self.survey(backend, inputs)?
            {
                continue;
            }
            // A link may need a fact, such as that a counter does not wrap.
            if broken.iter().any(|claim| claim.is_on_back_edge) && self.add_facts() {
                continue;
            } else if !broken.is_empty() {
                self.retract(&broken);
                continue;
            }
            if proof.is_hopeless()? {
                return Ok(Attempt::Failed);
            }
            match proof.exclude_differences()? {
                Attempt::Failed if self.add_facts() => {}
                Attempt::Proved => {
                    self.script = keeps_script.then(|| proof.script(failures));
                    return Ok(Attempt::Proved);
                }
                outcome => return Ok(outcome),
            }
        }
        Ok(Attempt::Failed)
    }

    /// Reorders the guesses, once one has failed. Gives whether that changed any of the first.
    fn survey(&mut self, backend: Symbolic<'a, '_>, inputs: Inputs) -> Result<bool, Verdict> {
        if std::mem::replace(&mut self.has_surveyed, true) {
            return Ok(false);
        }
        let (survey, world) = (Survey::new(&self.loops), World::new(backend, self.pair, inputs));
        for side in Side::BOTH {
            let (mut execution, arguments) = Execution::start(&world, side)?;
            run_all_paths(&mut execution, arguments, Repeats::Surveyed(&survey), None)?;
        }
        let (ranking, mut has_changed) = (survey.ranking(), false);
        for (links, order) in self.loops.iter_mut().flat_map(|pair| &mut pair.links).zip(ranking.concat()) {
            has_changed |= order.first().is_some_and(|&best| best != 0);
            *links = order.into_iter().map(|guess| links[guess]).collect();
        }
        Ok(has_changed)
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
            if !crossing.undef_objects.is_empty() {
                pair.plain_objects.retain(|number| !crossing.undef_objects.contains(number));
                raise(&mut false);
            }
        }
        has_changed
    }

    fn retract(&mut self, broken: &[Claim]) {
        for claim in broken {
            match claim.subject {
                header::Subject::Link { index, phi } => drop(self.loops[index].links[phi].pop_front()),
                header::Subject::Object { index, number } => self.loops[index].unshared_objects.push(number),
                header::Subject::Fact { index, fact } => self.loops[index].facts[fact].is_refuted = true,
            }
        }
    }
}
