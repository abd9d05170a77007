//! Each lemma holds at every point of a small domain, and rules out some wrong value of its operation.

use super::*;
use crate::{Budget, Declaration, Graph, Level, Model, model::evaluate};
use lockstep_bits::FloatFormat::{Half, Single};

fn variables<'g, const N: usize>(graph: &'g Graph<'g>, width: u32) -> [Term<'g>; N] {
    [(); N].map(|()| graph.variable(Declaration::new("x", width, Level::Input)))
}

/// Every way of giving each variable one of the values.
fn points(variables: &[Term<'_>], values: &[Bits]) -> Vec<Model> {
    let point = |mut number: usize| {
        let mut model = Model::default();
        for variable in variables {
            model.set(variable.as_variable().unwrap(), Vec::new(), values[number % values.len()].clone());
            number /= values.len();
        }
        model
    };
    (0..values.len().pow(variables.len() as u32)).map(point).collect()
}

#[track_caller]
fn check(lemmas: &[Term<'_>], subject: Term<'_>, points: &[Model]) {
    assert!(!lemmas.is_empty());
    let mut has_force = false;
    for point in points {
        let values = point.eval_all(&[lemmas, &[subject]].concat());
        assert!(lemmas.iter().all(|lemma| values[lemma].is_one()), "{:?} at {point:?}", subject.head);
        for wrong in [values[&subject].not(), values[&subject].number(0)] {
            let leaf = |term: Term<'_>, _: &[&Bits]| match term.id() == subject.id() {
                true => Some(wrong.clone()),
                false => term.as_variable().map(|_| point.eval(term)),
            };
            has_force = has_force || {
                let values = evaluate(lemmas, leaf);
                lemmas.iter().any(|lemma| values[lemma].is_zero())
            };
        }
    }
    assert!(has_force, "nothing is said about {:?}", subject.head);
}

#[test]
fn integer_facts() {
    let graph = Graph::new(Budget::UNLIMITED, true);
    let [a, b] = variables(&graph, 4);
    let values: Vec<_> = (0..16).map(|value| Bits::new(4, value)).collect();
    let points = points(&[a, b], &values);
    for op in [Op::Mul, Op::UDiv, Op::URem, Op::SDiv, Op::SRem, Op::UMulOverflows, Op::SMulOverflows] {
        let terms =
            [b].into_iter().chain(values.iter().map(|value| a.constant(value.clone()))).map(|b| graph.op(op, &[a, b]));
        terms.filter(|&term| is_hard(term)).for_each(|term| check(&facts_about(term), term, &points));
    }
}

#[test]
fn integer_relations() {
    let graph = Graph::new(Budget::UNLIMITED, true);
    let [a, b, x, y] = variables(&graph, 3);
    let points = points(&[a, b, x, y], &(0..8).map(|value| Bits::new(3, value)).collect::<Vec<_>>());
    let related = [
        (Op::UMulOverflows, [Op::Mul, Op::UDiv, Op::URem].as_slice()),
        (Op::SMulOverflows, &[Op::Mul, Op::SDiv, Op::SRem]),
        (Op::SDiv, &[Op::UDiv]),
        (Op::SRem, &[Op::URem]),
    ];
    for (first, others) in related {
        for &second in others {
            let terms = [graph.op(first, &[a, b]), graph.op(second, &[x, y])];
            check(&relations(&terms).collect::<Vec<_>>(), terms[1], &points);
        }
    }
}

#[test]
fn float_lemmas() {
    let graph = Graph::new(Budget::UNLIMITED, false);
    let [a, b] = variables(&graph, 16);
    let magnitudes =
        [0, 1, 0x3ff, 0x400, 0x3800, 0x3c00, 0x3c01, 0x4000, 0x4100, 0x57f8, 0x7bff, 0x7c00, 0x7c01, 0x7e00];
    let values: Vec<_> =
        magnitudes.iter().flat_map(|bits| [*bits, bits | 0x8000]).map(|bits| Bits::new(16, bits)).collect();
    let points = points(&[a, b], &values);
    let binary = [FloatOp::Add(Half), FloatOp::Mul(Half), FloatOp::Div(Half), FloatOp::Rem(Half)];
    for term in binary.map(|op| Term::float(op, &[&a, &b])) {
        check(&facts_about(term), term, &points);
    }
    let unary = [
        FloatOp::Convert { from: Half, to: Single },
        FloatOp::RoundToIntegral(Half, Rounding::Up),
        FloatOp::ToInt { signed: true, from: Half, width: 8 },
        FloatOp::FromInt { signed: true, to: Half },
    ];
    for term in unary.map(|op| Term::float(op, &[&a])).into_iter().chain([Term::float(binary[0], &[&a, &b])]) {
        check(&facts_about(term), term, &points);
        check(&[definition(term, true).unwrap()], term, &points);
    }
    let quotient = Term::float(FloatOp::Div(Half), &[&a, &b]);
    check(&values.iter().filter_map(|divisor| quotient_by(quotient, divisor)).collect::<Vec<_>>(), quotient, &points);
}
