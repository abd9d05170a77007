//! The trusted parts of the solver on random terms, against outside oracles: Z3, concrete arithmetic and brute force.

mod ground;
mod quantified;
mod recipe;
mod terms;
#[cfg(test)]
mod tests;
mod values;

use super::Violation;
use crate::{Dice, draws, report::Kind};
use lockstep_bits::FloatFormat;
use lockstep_smt::{Answer, Budget, Graph, Model, Query, Solver, Strategy, Z3, script, within_budget};
use recipe::{Recipe, Shape};
use std::{collections::BTreeMap, ops::RangeInclusive, time::Duration};

const NARROW_FLOATS: &[FloatFormat] = &[FloatFormat::Half, FloatFormat::BFloat, FloatFormat::Single];
/// A random query can be hard. One that takes longer counts as undecided.
const PATIENCE: Duration = Duration::from_secs(1);

/// The first byte picks one of these, and the rest make its case.
const CHECKS: &[Check] =
    &[GROUND_AND_Z3, QUANTIFIED_AND_Z3, PLANTED, BRUTE_FORCE, NORMALISER_AND_Z3, INTEGER_VALUES, FLOAT_VALUES, BATCHES];

pub fn agrees_with_oracles(bytes: &[u8]) -> Result<(), Violation> {
    let mut dice = Dice::new(bytes);
    let check = dice.pick(CHECKS);
    let violation =
        |evidence| Violation::new(Kind::Validator, format!("it is not true that {}", check.claim), evidence);
    check.run(&mut Bench::default(), dice).map_err(violation)
}

const GROUND_AND_Z3: Check = Check {
    claim: "the ladder and Z3 agree without quantifiers",
    shape: |dice| integers(if dice.below(5) < 4 { 6..=10 } else { 11..=33 }, 0..=7),
    holds: ground::agrees_with_z3,
};

const QUANTIFIED_AND_Z3: Check = Check {
    claim: "the ladder and Z3 agree on quantifiers",
    shape: |_| integers(4..=8, 0..=6),
    holds: quantified::agrees_with_z3,
};

const PLANTED: Check = Check {
    claim: "the ladder never denies a planted solution",
    shape: |dice| match dice.below(8) {
        0..6 => integers(6..=16, 3..=11),
        6 => integers(17..=70, 3..=7),
        _ => Shape { widths: 16..=16, steps: 2..=4, formats: &NARROW_FLOATS[..2] },
    },
    holds: ground::never_denies_a_planted_solution,
};

const BRUTE_FORCE: Check = Check {
    claim: "the ladder agrees with brute force on quantifiers",
    shape: |_| integers(1..=3, 0..=6),
    holds: |bench, case| quantified::agrees_with_brute_force(Strategy::Ladder, bench, case),
};

const NORMALISER_AND_Z3: Check = Check {
    claim: "Z3 finds no input that normalising changes",
    shape: |_| integers(1..=5, 4..=19),
    holds: values::z3_finds_no_input_that_normalising_changes,
};

const INTEGER_VALUES: Check = Check {
    claim: "normalising keeps integer values",
    shape: |dice| integers(any_widths(dice), 1..=15),
    holds: values::normalising_keeps_values,
};

const FLOAT_VALUES: Check = Check {
    claim: "normalising keeps float values",
    shape: |dice| Shape { widths: dice.pick(&[16..=16, 32..=32]), steps: 1..=7, formats: NARROW_FLOATS },
    holds: values::normalising_keeps_values,
};

const BATCHES: Check = Check {
    claim: "the batch evaluator agrees with models",
    shape: |dice| Shape { widths: any_widths(dice), steps: 1..=11, formats: NARROW_FLOATS },
    holds: values::batches_agree_with_models,
};

fn integers(widths: RangeInclusive<u32>, steps: RangeInclusive<u32>) -> Shape {
    Shape { widths, steps, formats: &[] }
}

fn any_widths(dice: &mut Dice<'_>) -> RangeInclusive<u32> {
    let boundary = dice.pick(&[16, 32, 63, 64, 65, 128]);
    dice.pick(&[1..=8, 1..=130, boundary..=boundary])
}

/// Enough random bytes for all the choices of any one case.
fn noise(seed: u64) -> Vec<u8> {
    draws(seed, 0).take(8).collect::<Vec<_>>().concat()
}

/// The error is the evidence.
type Checked = Result<(), String>;
type Claim = fn(&mut Bench, &Case<'_>) -> Checked;

fn ensure(holds: bool, evidence: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(evidence()) }
}

#[derive(Clone)]
struct Check {
    claim: &'static str,
    shape: fn(&mut Dice<'_>) -> Shape,
    holds: Claim,
}

impl Check {
    /// The evidence comes from the fewest of the recipe's steps that still fail.
    fn run(&self, bench: &mut Bench, mut dice: Dice<'_>) -> Checked {
        let (seed, shape) = (dice.uniform(64).low_u64(), (self.shape)(&mut dice));
        let mut case = Case { recipe: Recipe::new(shape, dice), seed, noise: noise(seed) };
        let mut attempt = |case: &Case<'_>| within_budget(|| (self.holds)(bench, case)).unwrap_or(Ok(()));
        let Err(evidence) = attempt(&case) else { return Ok(()) };
        for steps in 0..case.recipe.steps {
            case.recipe.steps = steps;
            attempt(&case)?;
        }
        Err(evidence)
    }
}

/// A recipe, and a seed for the check's own choices, which therefore stay the same when the recipe changes.
struct Case<'a> {
    recipe: Recipe<'a>,
    seed: u64,
    noise: Vec<u8>,
}

impl Case<'_> {
    fn dice(&self) -> Dice<'_> {
        Dice::new(&self.noise)
    }
}

/// What the cases of one test share.
#[derive(Default)]
struct Bench {
    z3: Z3,
    /// How often each outcome occurred, so that a test cannot pass by deciding nothing.
    outcomes: BTreeMap<&'static str, u32>,
}

impl Bench {
    /// `None` if undecided, else the model if there is one.
    fn solve(&mut self, query: &Query<'_>, strategy: Strategy) -> Option<Option<Model>> {
        let answer = within_budget(|| Solver::new(&mut self.z3, strategy).solve(query).expect("Z3 works"));
        let (outcome, answer) = match answer {
            Ok(Answer::Sat(model)) => ("sat", Some(Some(model))),
            Ok(Answer::Unsat) => ("unsat", Some(None)),
            _ => ("undecided", None),
        };
        *self.outcomes.entry(outcome).or_default() += 1;
        answer
    }

    /// Asks the ladder, and Z3 on terms that were not normalised. Gives their models unless they contradict each other.
    fn solve_both_ways(&mut self, query: impl for<'g> Fn(&'g Graph<'g>) -> Query<'g>) -> Result<Vec<Model>, String> {
        let answers = [Strategy::Ladder, Strategy::Z3].map(|strategy| {
            let graph = Graph::new(Budget::new(PATIENCE), strategy == Strategy::Ladder);
            self.solve(&query(&graph), strategy)
        });
        if let [Some(ladder), Some(z3)] = &answers {
            let plain = Graph::new(Budget::UNLIMITED, false);
            let evidence = || format!("the ladder finds {ladder:?}, and Z3 {z3:?}, for\n{}", script(&query(&plain)));
            ensure(ladder.is_some() == z3.is_some(), evidence)?;
        }
        Ok(answers.into_iter().flatten().flatten().collect())
    }
}
