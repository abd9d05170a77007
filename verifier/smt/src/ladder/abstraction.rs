//! Deciding at the level of bits, with the operations that bits handle badly left as unknown functions.
//!
//! Leaving a term unknown only adds solutions, so `Unsat` stands. A solution counts only if the real formula holds
//! under it; otherwise the facts that it broke are added and the search goes on.

use super::{Answer, undecided};
use crate::{
    Head, Model, Term,
    circuit::{Outcome, Problem, decide_by_diagram, decide_by_sat},
    cone,
    model::evaluate,
};
use lockstep_bits::{Bits, FloatOp, Op, Word};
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
    /// Multiplications and divisions are unknown, as floats always are.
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

pub(super) fn decide_bits(formula: Term<'_>, precision: Precision, mut work: Work) -> Answer {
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
        conjuncts.extend(
            hard.iter()
                .flat_map(|&signed| hard.iter().filter_map(move |&unsigned| same_without_signs(signed, unsigned))),
        );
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
        let (model, clashes) = match outcome {
            Outcome::Unsat => return Answer::Unsat,
            Outcome::GaveUp => break,
            Outcome::Sat(values) => to_model(formula, &values),
        };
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

/// Equal operands give equal results, for each two applications of the same operation.
fn congruences<'a, 'g>(terms: &'a [Term<'g>]) -> impl Iterator<Item = Term<'g>> + 'a {
    let pairs = terms.iter().enumerate().flat_map(|(index, &a)| terms[..index].iter().map(move |&b| (a, b)));
    let alike =
        pairs.filter(|(a, b)| a.head == b.head && a.args.iter().map(Word::width).eq(b.args.iter().map(Word::width)));
    let lemma = |(a, b): (Term<'g>, Term<'g>)| {
        let same = |others: &[Term<'g>]| {
            a.graph().all(&a.args.iter().zip(others).map(|(x, y)| x.equals(y)).collect::<Vec<_>>())
        };
        let mut operands_equal = same(&b.args);
        if a.as_op().is_some_and(|(op, _)| op.commutes()) {
            let mut swapped = b.args.to_vec();
            swapped.swap(0, 1);
            operands_equal = operands_equal.or(&same(&swapped));
        }
        operands_equal.implies(&a.equals(&b))
    };
    alike.map(lemma).filter(|lemma| !lemma.is_true())
}

/// A signed division of numbers that are not negative is the unsigned one.
fn same_without_signs<'g>(signed: Term<'g>, unsigned: Term<'g>) -> Option<Term<'g>> {
    let (((Op::SDiv, [a, b]), (Op::UDiv, [x, y])) | ((Op::SRem, [a, b]), (Op::URem, [x, y]))) =
        (signed.as_op()?, unsigned.as_op()?)
    else {
        return None;
    };
    let applies = || a.equals(x).and(&b.equals(y)).and(&a.sign().or(&b.sign()).not());
    (a.width() == x.width()).then(|| applies().implies(&signed.equals(&unsigned)))
}

/// True statements about an operation that need no circuit for it.
fn facts_about(term: Term<'_>) -> Vec<Term<'_>> {
    let Some((op, args)) = term.as_op() else { return Vec::new() };
    let (a, b) = (args[0], args[args.len() - 1]);
    let mut facts = Vec::new();
    let specials = match op {
        Op::Float(op @ (FloatOp::Add(_) | FloatOp::Mul(_) | FloatOp::Div(_))) => {
            let (zero, one) = (Bits::zero(a.width()), op.format().one());
            vec![zero.flip_sign(&Bits::from_bool(true)), zero, one]
        }
        Op::Float(_) => Vec::new(),
        _ => [0, 1, -1].map(|value| Bits::from_i64(a.width(), value)).into(),
    };
    for (position, special) in
        (0..args.len()).flat_map(|position| specials.iter().map(move |special| (position, special)))
    {
        let mut operands = args.to_vec();
        operands[position] = a.constant(special.clone());
        let value = term.rebuild(&operands);
        if cone(&[value], |inner| inner > term || inner == value)
            .into_iter()
            .all(|inner| !is_hard(inner) || args.contains(&inner))
        {
            facts.push(args[position].equals(&operands[position]).implies(&term.equals(&value)));
        }
    }
    let absolute =
        |x: Term<'_>| -> Bits { x.known().map_or_else(|| Bits::zero(x.width()), |x| x.sign().ite(&x.neg(), x)) };
    match op {
        Op::UDiv => {
            let once = b.ule(&a).and(&a.sub(&b).ult(&b));
            facts.extend([
                b.equals_zero().or(&term.ule(&a)),
                a.ult(&b).equals(&term.equals_zero()),
                once.implies(&term.equals(&a.number(1))),
            ]);
        }
        Op::URem => {
            facts.extend([b.equals_zero().or(&term.ult(&b)), term.ule(&a), a.ult(&b).implies(&term.equals(&a))])
        }
        Op::SRem => facts.push(term.equals_zero().or(&term.sign().equals(&a.sign()))),
        Op::Float(op) => {
            facts.extend(nan_facts(term, op, args));
            if let FloatOp::Add(format) = op {
                let cancels = a.equals(&b.flip_sign(&a.truth(true))).and(&term.is_nan(format).not());
                facts.push(cancels.implies(&term.equals_zero()));
            }
        }
        _ => {}
    }
    // A constant divisor bounds the result.
    let bound = absolute(b);
    match (op, b.known()) {
        (Op::UDiv, Some(_)) => facts.push(term.ule(&a.number(-1).udiv(&b)).or(&b.equals_zero())),
        (Op::SRem, Some(_)) if !bound.is_zero() && !bound.is_negative() => {
            facts.extend([term.slt(&a.constant(bound.clone())), a.constant(bound.neg()).slt(&term)]);
        }
        (Op::SDiv, Some(_)) if bound.significant_bits() > 1 => {
            let largest = Bits::signed_min(a.width()).udiv(&bound);
            facts.extend([term.sle(&a.constant(largest.clone())), a.constant(largest.neg()).sle(&term)]);
        }
        _ => {}
    }
    facts
}

/// When the result of a float operation is NaN, and which NaN it then is.
fn nan_facts<'g>(term: Term<'g>, op: FloatOp, args: &[Term<'g>]) -> Vec<Term<'g>> {
    let format = op.format();
    let result_format = if let FloatOp::Convert { to, .. } = op { to } else { format };
    let (a, b) = (args[0], args[args.len() - 1]);
    let infinite = |x: Term<'g>| x.is_infinite(format);
    let zero = |x: Term<'g>| x.magnitude().equals_zero();
    let invalid = match op {
        FloatOp::ToInt { .. } => return vec![a.is_nan(format).or(&infinite(a)).implies(&term.equals_zero())],
        FloatOp::FromInt { .. } => return vec![term.is_nan(format).not()],
        FloatOp::Add(_) => Some(infinite(a).and(&infinite(b)).and(&a.sign().xor(&b.sign()))),
        FloatOp::Mul(_) => Some(infinite(a).and(&zero(b)).or(&zero(a).and(&infinite(b)))),
        FloatOp::Div(_) => Some(infinite(a).and(&infinite(b)).or(&zero(a).and(&zero(b)))),
        FloatOp::Rem(_) => Some(infinite(a).or(&zero(b))),
        FloatOp::Sqrt(_) => Some(a.sign().and(&zero(a).not())),
        FloatOp::RoundToIntegral(..) | FloatOp::Convert { .. } => Some(a.truth(false)),
        FloatOp::MulAdd(_) => None,
    };
    let (is_nan, nan_operand) =
        (term.is_nan(result_format), a.truth(false).or_any(args.iter().map(|x| x.is_nan(format))));
    vec![
        is_nan.implies(&term.equals(&a.constant(result_format.nan()))),
        invalid.map_or(nan_operand.implies(&is_nan), |invalid| nan_operand.or(&invalid).equals(&is_nan)),
    ]
}
