//! Searching for terms that answer the universal variables of a formula, by trying them on samples.
//!
//! Any terms give a sound instance. Good ones make it false everywhere.

use super::matching::{Witness, family, may_answer};
use crate::{Level, Model, Samples, Term, cone};
use lockstep_bits::{Bits, Op, Word};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

/// Terms evaluated on a batch in one search.
const MAX_WORK: usize = 40_000;
const MAX_RESTARTS: usize = 6;
const MAX_RELATIVES: usize = 8;
const MAX_STRANGERS: usize = 12;

pub(super) struct Search<'g> {
    formula: Term<'g>,
    variables: Vec<Term<'g>>,
    /// For each variable, the likeliest first.
    candidates: Vec<Vec<Term<'g>>>,
}

impl<'g> Search<'g> {
    /// Candidates come from `formula` and `other`.
    pub fn new(formula: Term<'g>, other: Term<'g>) -> Self {
        let variables = formula.variables(&Level::UNIVERSAL);
        let terms = cone(&[formula, other], |_| true);
        let candidates = variables.iter().map(|&variable| candidates(variable, &terms)).collect();
        Self { formula, variables, candidates }
    }

    /// Gives the variables that `witness` leaves open their likeliest candidate.
    pub fn complete(&self, mut witness: Witness<'g>) -> Witness<'g> {
        for (variable, candidates) in self.variables.iter().zip(&self.candidates) {
            witness.entry(*variable).or_insert(candidates[0]);
        }
        witness
    }

    /// Terms with the values that `wanted` gives at `point`.
    pub fn lift(&self, point: &Model, wanted: impl Fn(Term<'g>) -> Bits) -> Witness<'g> {
        let values = point.eval_all(&self.candidates.concat());
        let lifted = |(&variable, candidates): (&Term<'g>, &Vec<Term<'g>>)| {
            let value = wanted(variable);
            let alike = candidates.iter().find(|candidate| values[*candidate] == value);
            (variable, alike.copied().unwrap_or_else(|| variable.constant(value)))
        };
        self.variables.iter().zip(&self.candidates).map(lifted).collect()
    }

    /// Climbs from `start` to a witness that fails on fewer samples. It never loses a `point` that `start` answers.
    pub fn improve(&self, start: &Witness<'g>, point: Option<&Model>) -> Witness<'g> {
        let mut climb = Climb {
            samples: Samples::new(&[self.formula], 1, point.into_iter().cloned().collect()),
            dependents: cone(&[self.formula], |term| term.mentions(&Level::UNIVERSAL) && !term.args.is_empty()),
            search: self,
            pinned: point.is_some(),
            work: 0,
        };
        let mut random = SmallRng::seed_from_u64(0);
        let mut best = climb.descend(self.variables.iter().map(|variable| start[variable]).collect());
        for restart in 0..MAX_RESTARTS {
            if best.0 == 0 || climb.work > MAX_WORK {
                break;
            }
            let mut pick = |candidates: &Vec<Term<'g>>| {
                candidates[if restart == 0 { 0 } else { random.random_range(0..candidates.len().min(4)) }]
            };
            let next = climb.descend(self.candidates.iter().map(&mut pick).collect());
            best = if next.0 < best.0 { next } else { best };
        }
        self.variables.iter().copied().zip(best.1).collect()
    }
}

struct Climb<'a, 'g> {
    search: &'a Search<'g>,
    samples: Samples<'g>,
    dependents: Vec<Term<'g>>,
    pinned: bool,
    work: usize,
}

impl<'g> Climb<'_, 'g> {
    /// The samples on which the formula still holds; the pinned one outweighs the rest.
    fn failures(&mut self, answers: &[Term<'g>]) -> u32 {
        for (&variable, &answer) in self.search.variables.iter().zip(answers) {
            let column = self.samples.column(answer).clone();
            self.samples.set(variable, column);
        }
        self.dependents.iter().for_each(|&term| self.samples.compute(term));
        self.work += self.dependents.len() + answers.len();
        let rows = self.samples.column(self.search.formula).rows_true();
        rows.count_ones() + if self.pinned && rows & 1 == 1 { u64::BITS } else { 0 }
    }

    /// Changes one answer at a time, for as long as that helps.
    fn descend(&mut self, mut answers: Vec<Term<'g>>) -> (u32, Vec<Term<'g>>) {
        let (mut fewest, mut improved) = (self.failures(&answers), true);
        while std::mem::take(&mut improved) {
            for (index, candidates) in self.search.candidates.iter().enumerate() {
                for &candidate in candidates {
                    if fewest == 0 || self.work > MAX_WORK {
                        return (fewest, answers);
                    }
                    let previous = std::mem::replace(&mut answers[index], candidate);
                    match self.failures(&answers) {
                        failures if failures < fewest => (fewest, improved) = (failures, true),
                        _ => answers[index] = previous,
                    }
                }
            }
        }
        (fewest, answers)
    }
}

fn candidates<'g>(variable: Term<'g>, terms: &[Term<'g>]) -> Vec<Term<'g>> {
    let usable = || terms.iter().rev().copied().filter(|&term| may_answer(variable, term));
    let own_family = family(variable);
    let relatives: Vec<_> = usable().filter(|&term| own_family.is_some() && family(term) == own_family).collect();
    let mut candidates: Vec<_> =
        relatives.iter().copied().take(MAX_RELATIVES).chain(relatives.last().copied()).collect();
    candidates.extend([
        variable.number(0),
        variable.number(-1),
        variable.number(1),
        variable.constant(Bits::signed_min(variable.width())),
    ]);
    candidates.extend(relatives.last().map(Word::not));
    candidates
        .extend(terms.iter().filter_map(|&term| solution(variable, term)).filter(|&term| may_answer(variable, term)));
    if variable.width() > 1 {
        candidates.extend(usable().take(MAX_STRANGERS));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    candidates.retain(|&candidate| seen.insert(candidate));
    candidates
}

/// The value of `variable` that makes an equation hold, if it is a plain operand of a sum or xor on one side.
fn solution<'g>(variable: Term<'g>, equation: Term<'g>) -> Option<Term<'g>> {
    let &[left, right] = equation.args_of(Op::Eq)? else { return None };
    [(left, right), (right, left)].into_iter().find_map(|(side, other)| match side.as_op() {
        _ if side == variable => Some(other),
        Some((Op::Add, args)) if args.contains(&variable) => Some(other.sub(&side.sub(&variable))),
        Some((Op::Xor, args)) if args.contains(&variable) => Some(other.xor(&side.xor(&variable))),
        _ => None,
    })
}
