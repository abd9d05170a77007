//! Deciding at the level of bits, with the operations that bits handle badly left as unknown functions.
//!
//! Leaving a term unknown only adds solutions, so `Unsat` stands. A solution counts only if the real formula holds
//! under it; otherwise the facts that it broke are added and the search goes on.

use super::{
    Answer,
    lemmas::{at_operands, congruences, definition, facts_about, relations},
    undecided,
};
use crate::{
    Head, Model, Term,
    circuit::{Outcome, Problem, decide_by_diagram, decide_by_sat},
    cone,
    model::evaluate,
};
use lockstep_bits::{Bits, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_ROUNDS: usize = 40;
/// Up to this many applications of one function, all pairs are related at once.
const MAX_EAGER: usize = 48;

/// How much work the diagram and the SAT solver may each do.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub diagram_steps: usize,
    pub conflicts: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    /// Multiplications and divisions are unknown, as floats are until a solution gets one wrong.
    Coarse,
    Fine,
}

pub(super) fn is_float(term: Term<'_>) -> bool {
    matches!(term.head, Head::Op(Op::Float(_)))
}

pub(super) fn is_hard(term: Term<'_>) -> bool {
    match term.as_op() {
        Some((Op::Mul, args)) => args[0].known().is_none(),
        Some((Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::UMulOverflows | Op::SMulOverflows | Op::Float(_), _)) => {
            true
        }
        _ => false,
    }
}

pub(super) fn decide_bits<'g>(formula: Term<'g>, precision: Precision, mut work: Work) -> Answer {
    let opaque = match precision {
        Precision::Coarse => is_hard,
        Precision::Fine => is_float,
    };
    let terms = cone(&[formula], |_| true);
    let hard: Vec<_> = terms.iter().copied().filter(|&term| is_hard(term)).collect();
    let mut conjuncts = formula.conjuncts();
    // The newest conjunct is usually the goal.
    let Some(&focus) = conjuncts.iter().max() else { return Answer::Sat(Model::default()) };
    conjuncts.extend(hard.iter().filter(|&&term| opaque(term)).flat_map(|&term| facts_about(term)));
    if hard.len() <= MAX_EAGER {
        conjuncts.extend(relations(&hard));
        conjuncts.extend(congruences(&hard));
    }
    let mut related = FxHashSet::default();
    for round in 0..MAX_ROUNDS {
        let problem = Problem::new(conjuncts.clone(), focus, opaque);
        let outcome = match decide_by_diagram(&problem, work.diagram_steps) {
            Outcome::GaveUp => {
                work.diagram_steps = 0;
                decide_by_sat(&problem, work.conflicts)
            }
            decided => decided,
        };
        let values = match outcome {
            Outcome::Unsat => return Answer::Unsat,
            Outcome::GaveUp => break,
            Outcome::Sat(values) => values,
        };
        let (model, clashes) = to_model(formula, &values);
        if model.eval(formula).is_one() {
            return Answer::Sat(model);
        }
        let known = conjuncts.len();
        for pair in clashes {
            let applications: Vec<_> = terms.iter().copied().filter(|term| term.head == pair[0].head).collect();
            let group = if applications.len() <= 4 || round > 3 && applications.len() <= MAX_EAGER {
                &applications[..]
            } else {
                &pair
            };
            conjuncts.extend(congruences(group).filter(|&lemma| related.insert(lemma)));
        }
        if work.conflicts > 0 && hard.len() <= MAX_EAGER && hard.iter().any(|&term| is_float(term)) {
            let actual = model.eval_all(&hard);
            let is_wrong =
                |term: &&Term<'g>| is_float(**term) && values.get(term).is_some_and(|it| *it != actual[*term]);
            let definitions =
                hard.iter().filter(is_wrong).filter_map(|&term| definition(term, precision == Precision::Fine));
            // Where only a few operands are possible, the results at those are enough.
            let results = hard.iter().filter(is_wrong).filter(|_| round < 2).map(|&term| {
                let operands: Vec<_> = term.args.iter().map(|arg| arg.constant(actual[arg].clone())).collect();
                at_operands(term, &operands)
            });
            conjuncts.extend(results.filter(|&lemma| related.insert(lemma)));
            for lemma in definitions.filter(|&lemma| related.insert(lemma)) {
                conjuncts.push(lemma);
                work.diagram_steps = 0;
            }
        }
        if conjuncts.len() == known {
            break;
        }
    }
    undecided()
}

/// Whether the logic between the conditions on words is contradictory by itself.
pub(super) fn decide_skeleton(formula: Term<'_>, work: Work) -> Answer {
    let problem = Problem::new(vec![formula], formula, |term| term.args.iter().any(|arg| arg.width() > 1));
    if matches!(decide_by_diagram(&problem, work.diagram_steps), Outcome::Unsat) { Answer::Unsat } else { undecided() }
}

/// The model that the leaves' values suggest, and the applications that disagree at the same point.
pub(super) fn to_model<'g>(formula: Term<'g>, leaves: &FxHashMap<Term<'g>, Bits>) -> (Model, Vec<[Term<'g>; 2]>) {
    let (mut model, mut first, mut clashes) = (Model::default(), FxHashMap::default(), Vec::new());
    evaluate(&[formula], |term, args| {
        let Head::Symbol(symbol) = term.head else { return leaves.get(&term).cloned() };
        let point: Vec<_> = args.iter().copied().cloned().collect();
        let value =
            leaves.get(&term).or(model.get(symbol, &point)).cloned().unwrap_or_else(|| Bits::zero(term.width()));
        match model.get(symbol, &point) {
            Some(earlier) if *earlier != value => clashes.push([first[&(symbol, point)], term]),
            Some(_) => {}
            None => {
                first.insert((symbol, point.clone()), term);
                model.set(symbol, point, value.clone());
            }
        }
        Some(value)
    });
    (model, clashes)
}
