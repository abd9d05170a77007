//! Formulas without quantifiers: sampling, enumeration, circuits, case splits, sweeping, and at last Z3.

use super::{
    Answer, Effort, Query, Solver, Strategy,
    abstraction::{Precision, Work, decide_bits, decide_skeleton, is_float, is_hard},
    simplify::Simplified,
    sweep::sweep,
    undecided,
};
use crate::{
    Head, Model, Samples, SolverError, Term, cone,
    samples::{Column, ROWS},
};
use lockstep_bits::{Bits, Op, Word};
use rustc_hash::FxHashMap;

const GLANCE: Work = Work { diagram_steps: 5000, conflicts: 0 };
const LIGHT: Work = Work { diagram_steps: 30_000, conflicts: 300 };
const MEDIUM: Work = Work { diagram_steps: 400_000, conflicts: 3000 };
const HEAVY: Work = Work { diagram_steps: 2_000_000, conflicts: 20_000 };
/// Operations evaluated, over all points.
const MAX_ENUMERATION: usize = 1 << 23;
pub(super) const MAX_GLANCE_TERMS: usize = 500;
const MAX_SPLITS: u32 = 5;
const SEARCH_BATCHES: u64 = 32;

/// Makes each attempt whose condition holds, until one decides.
macro_rules! first_answer {
    ($($applies:expr => $attempt:expr),+ $(,)?) => {
        'decided: {
            $(if $applies && let answer @ (Answer::Sat(_) | Answer::Unsat) = $attempt {
                break 'decided answer;
            })+
            undecided()
        }
    };
}

impl<'g> Solver<'g, '_> {
    /// The formula has no universal variables.
    pub(super) fn ground(&mut self, formula: Term<'g>, effort: Effort) -> Result<Answer, SolverError> {
        if let Some(known) = formula.known() {
            return Ok(if known.is_one() { Answer::Sat(Model::default()) } else { Answer::Unsat });
        } else if self.strategy == Strategy::Z3 {
            return self.z3.decide(&Query { assumption: formula.truth(true), goal: formula });
        }
        self.by_components(formula, |solver, component| {
            let quick = solver.quick(component, MAX_SPLITS);
            if matches!(quick, Answer::Unknown(_)) && effort == Effort::Thorough {
                solver.thorough(component)
            } else {
                Ok(quick)
            }
        })
    }

    /// As `ground`, for a question that is worth only a moment.
    pub(super) fn glance(&mut self, formula: Term<'g>) -> Answer {
        let Ok(answer) = self.by_components::<std::convert::Infallible>(formula, |_, part| {
            Ok(first_answer! {
                true => sample(part, 0),
                true => decide_skeleton(part, GLANCE),
                cone(&[part], |_| true).len() <= MAX_GLANCE_TERMS => decide_bits(part, Precision::Coarse, LIGHT),
            })
        });
        answer
    }

    /// Whether the formula is false once each conjunct is taken for granted in the others.
    pub(super) fn is_plainly_false(&mut self, formula: Term<'g>) -> bool {
        let Ok(answer) =
            self.by_components::<std::convert::Infallible>(formula, |_, part| Ok(decide_skeleton(part, GLANCE)));
        matches!(answer, Answer::Unsat)
    }

    /// Simplifies, and hands `decide` each part that shares no symbol with the others.
    fn by_components<E>(
        &mut self,
        formula: Term<'g>,
        mut decide: impl FnMut(&mut Self, Term<'g>) -> Result<Answer, E>,
    ) -> Result<Answer, E> {
        if self.unsatisfiable.contains(&formula) {
            return Ok(Answer::Unsat);
        }
        let simplified = Simplified::new(formula);
        let components = components(simplified.formula);
        if components.iter().any(|component| component.is_false() || self.unsatisfiable.contains(component)) {
            return Ok(Answer::Unsat);
        }
        let (mut model, mut open) = (Model::default(), None);
        for component in components {
            let answer = decide(self, component)?;
            match answer {
                Answer::Sat(part) => model.extend(&part),
                Answer::Unknown(_) => open = Some(answer),
                Answer::Unsat => {
                    self.unsatisfiable.extend([formula, component]);
                    return Ok(Answer::Unsat);
                }
            }
        }
        Ok(open.unwrap_or_else(|| Answer::Sat(simplified.restore(model))))
    }

    fn quick(&mut self, formula: Term<'g>, splits: u32) -> Answer {
        if self.hard.contains(&formula) {
            return undecided();
        }
        let at_top = splits == MAX_SPLITS;
        if let found @ Answer::Sat(_) = first_answer!(at_top || formula.is_true() => sample(formula, 0)) {
            return found;
        }
        let terms = cone(&[formula], |_| true);
        let branch = split_condition(&terms).filter(|_| splits > 0);
        let power = formula
            .conjuncts()
            .into_iter()
            .find_map(power_of_two)
            .filter(|_| splits > 0 && (at_top || branch.is_none()));
        let amount = terms.iter().find_map(|&term| shift_amount(term)).filter(|_| at_top);
        let has_arithmetic = terms.iter().any(|&term| is_hard(term) && !is_float(term));
        let answer = first_answer! {
            true => decide_skeleton(formula, GLANCE),
            true => enumerate(formula, &terms, MAX_ENUMERATION >> 10),
            true => self.split(formula, power.map(powers), splits),
            at_top && branch.is_some() => decide_bits(formula, Precision::Coarse, GLANCE),
            true => self.split(formula, branch.map(|c| [c, c.not()]), splits),
            at_top || branch.is_none() => decide_bits(formula, Precision::Coarse, LIGHT),
            at_top || branch.is_none() => (1..4).map(|seed| sample(formula, seed)).find(is_sat).unwrap_or_else(undecided),
            branch.is_none() => enumerate(formula, &terms, MAX_ENUMERATION),
            // A fixed shift amount lets the normaliser cancel arithmetic. Without any, the bits are usually quicker.
            has_arithmetic => self.split(formula, amount.map(amounts), splits),
            has_arithmetic && (at_top || branch.is_none()) => decide_bits(formula, Precision::Fine, LIGHT),
            at_top || branch.is_none() => decide_bits(formula, Precision::Coarse, MEDIUM),
            !has_arithmetic => self.split(formula, amount.map(amounts), splits),
        };
        if at_top && matches!(answer, Answer::Unknown(_)) {
            self.hard.insert(formula);
        }
        answer
    }

    /// Decides the formula under each of the cases, if there are any. One of them must hold wherever it does.
    fn split(&mut self, formula: Term<'g>, cases: Option<impl IntoIterator<Item = Term<'g>>>, splits: u32) -> Answer {
        let Some(cases) = cases else { return undecided() };
        self.each_case(cases.into_iter().map(|case| formula.and(&case)), splits - 1)
    }

    fn each_case(&mut self, cases: impl IntoIterator<Item = Term<'g>>, splits: u32) -> Answer {
        for case in cases {
            let Ok(answer) =
                self.by_components::<std::convert::Infallible>(case, |solver, part| Ok(solver.quick(part, splits)));
            if !matches!(answer, Answer::Unsat) {
                return answer;
            }
        }
        Answer::Unsat
    }

    fn thorough(&mut self, formula: Term<'g>) -> Result<Answer, SolverError> {
        if let Some(found) = (4..SEARCH_BATCHES).map(|seed| sample(formula, seed)).find(is_sat) {
            return Ok(found);
        }
        let swept = sweep(formula);
        let cases = swept
            .conjuncts()
            .into_iter()
            .map(Term::disjuncts)
            .filter(|cases| cases.len() > 1)
            .max_by_key(|cases| cases.iter().max().copied());
        let answer = first_answer! {
            swept != formula => self.each_case([swept], MAX_SPLITS),
            cases.is_some() => self.each_case(cases.iter().flatten().map(|case| swept.and(case)), MAX_SPLITS),
            true => decide_bits(swept, Precision::Fine, HEAVY),
        };
        let answer = match answer {
            Answer::Unknown(_) => self.z3.decide(&Query { assumption: swept.truth(true), goal: swept })?,
            decided => decided,
        };
        Ok(match answer {
            Answer::Sat(model) if !model.eval(formula).is_one() => {
                Answer::Unknown("a model could not be confirmed".into())
            }
            other => other,
        })
    }
}

/// The condition that chooses between the most words. With it fixed, the normaliser sees through those choices.
fn split_condition<'g>(terms: &[Term<'g>]) -> Option<Term<'g>> {
    let mut conditions: Vec<_> =
        terms.iter().filter(|term| term.width() > 1).filter_map(|term| Some(term.args_of(Op::Ite)?[0])).collect();
    conditions.sort_unstable();
    conditions.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map(|run| run[0])
}

/// `x`, if the condition says that it has exactly one bit set.
fn power_of_two(condition: Term<'_>) -> Option<Term<'_>> {
    let &[count, ones] = condition.args_of(Op::Eq)? else { return None };
    ones.args_of(Op::CountOnes).filter(|_| count.is_true()).map(|args| args[0])
}

/// That the word is 1, that it is 2, that it is 4, and so on.
fn powers(word: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    (0..word.width()).map(move |position| word.equals(&word.constant(Bits::power_of_two(word.width(), position))))
}

fn shift_amount(term: Term<'_>) -> Option<Term<'_>> {
    let (Op::Shl | Op::LShr | Op::AShr, [_, amount]) = term.as_op()? else { return None };
    Some(*amount)
}

/// That the word is too large a shift, that it is 0, that it is 1, and so on.
fn amounts(word: Term<'_>) -> impl Iterator<Item = Term<'_>> {
    let width = i64::from(word.width());
    [word.number(width).ule(&word)].into_iter().chain((0..width).map(move |amount| word.equals(&word.number(amount))))
}

fn is_sat(answer: &Answer) -> bool {
    matches!(answer, Answer::Sat(_))
}

fn sample(formula: Term<'_>, seed: u64) -> Answer {
    model_in(&mut Samples::new(&[formula], seed, Vec::new()), formula).map_or_else(undecided, Answer::Sat)
}

fn model_in<'g>(samples: &mut Samples<'g>, formula: Term<'g>) -> Option<Model> {
    let rows = samples.column(formula).rows_true();
    (rows != 0).then(|| samples.model(&[formula], rows.trailing_zeros() as usize))
}

/// Tries every point, if that takes at most `limit` operations.
fn enumerate<'g>(formula: Term<'g>, terms: &[Term<'g>], limit: usize) -> Answer {
    let variables: Vec<_> = terms.iter().filter(|term| term.as_variable().is_some()).collect();
    let bits: u32 = variables.iter().map(|variable| variable.width()).sum();
    let cost: usize = terms.iter().map(|&term| if is_float(term) || term.width() > 64 { 32 } else { 1 }).sum();
    if bits > limit.ilog2() || cost << bits > limit || terms.iter().any(|term| term.is_application()) {
        return undecided();
    }
    let mut samples = Samples::new(&[formula], 0, Vec::new());
    for first in (0..1usize << bits).step_by(ROWS) {
        let mut low = 0;
        for &&variable in &variables {
            samples.set(
                variable,
                Column::from_fn(variable.width(), |row| Bits::new(variable.width(), ((first + row) >> low) as u64)),
            );
            low += variable.width();
        }
        terms.iter().filter(|term| !term.args.is_empty()).for_each(|&term| samples.compute(term));
        if let Some(model) = model_in(&mut samples, formula) {
            return Answer::Sat(model);
        }
    }
    Answer::Unsat
}

/// The conjunctions that share no symbol with each other.
fn components(formula: Term<'_>) -> Vec<Term<'_>> {
    let conjuncts = formula.conjuncts();
    if conjuncts.len() < 2 {
        return vec![formula];
    }
    let (mut owners, mut symbols) = (FxHashMap::default(), FxHashMap::default());
    let mut sets = petgraph::unionfind::UnionFind::new(conjuncts.len());
    for (index, &conjunct) in conjuncts.iter().enumerate() {
        let mut stack = vec![conjunct];
        while let Some(term) = stack.pop() {
            if let Head::Symbol(symbol) = term.head {
                sets.union(index, *symbols.entry(symbol).or_insert(index));
            }
            match owners.insert(term, index) {
                _ if term.known().is_some() => {}
                Some(owner) => drop(sets.union(index, owner)),
                None => stack.extend(&term.args),
            }
        }
    }
    super::quantified::group_by_set(&conjuncts, sets).iter().map(|group| formula.graph().all(group)).collect()
}
