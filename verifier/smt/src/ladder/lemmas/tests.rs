//! Each lemma holds at every point of a small domain, and rules out some wrong value of its operation.

use super::*;
use crate::{Budget, Declaration, Graph, Level, Model, model::evaluate};
use lockstep_bits::{
    FloatFormat::{self, Double, Half, Single},
    Rounding,
};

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
fn check<'g>(lemmas: &[Term<'g>], subject: Term<'g>, points: &[Model]) {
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
    let widened = [
        (Op::UMulOverflows, x.resize(6).mul(&y.resize(6))),
        (Op::SMulOverflows, x.resize_signed(6).mul(&y.resize_signed(6))),
    ];
    for (op, product) in widened {
        check(&relations(&[graph.op(op, &[a, b]), product]).collect::<Vec<_>>(), product, &points);
    }
}

/// Both signs of the limits, of a tie, and of numbers around one.
fn floats(format: FloatFormat) -> Vec<Bits> {
    let (infinity, one, step) = (format.infinity(), format.one(), Bits::new(format.width(), 1));
    let least_normal = Bits::power_of_two(format.width(), format.fraction_width());
    let around = [least_normal, one, infinity].into_iter().flat_map(|x| [x.sub(&step), x.add(&step), x]);
    let numbers = ["0.0", "0.5", "2.0", "2.5", "127.5"].map(|text| format.parse(text).unwrap());
    around.chain(numbers).chain([step.clone()]).flat_map(|x| [x.flip_sign(&x.truth(true)), x]).collect()
}

#[test]
fn float_facts() {
    let graph = Graph::new(Budget::UNLIMITED, false);
    let [a, b] = variables(&graph, 32);
    let points = points(&[a, b], &floats(Single));
    let binary = [FloatOp::Add, FloatOp::Mul, FloatOp::Div, FloatOp::Rem].map(|op| Term::float(op(Single), &[&a, &b]));
    for term in binary {
        check(&facts_about(term), term, &points);
    }
    let unary = [
        FloatOp::Convert { from: Single, to: Double },
        FloatOp::Convert { from: Single, to: Half },
        FloatOp::RoundToIntegral(Single, Rounding::Up),
        FloatOp::ToInt { signed: true, from: Single, width: 8 },
        FloatOp::FromInt { signed: true, to: Half },
    ];
    for term in unary.map(|op| Term::float(op, &[&a])).into_iter().chain([binary[0]]) {
        check(&facts_about(term), term, &points);
        check(&[definition(term, true).unwrap()], term, &points);
    }
}

#[test]
fn float_relations() {
    let graph = Graph::new(Budget::UNLIMITED, false);
    let [a, b] = variables(&graph, 16);
    let points = points(&[a, b], &floats(Half));
    let negated = |x| Term::flip_sign(&x, &a.truth(true));
    let widened = |x| Term::float(FloatOp::Convert { from: Half, to: Single }, &[&x]);
    let binary = |op: fn(FloatFormat) -> FloatOp, x, y| Term::float(op(Half), &[&x, &y]);
    let related = [
        [binary(FloatOp::Add, a, b), binary(FloatOp::Add, negated(b), negated(a))],
        [binary(FloatOp::Add, a, b), binary(FloatOp::Add, b, a.constant(Half.one()))],
        [binary(FloatOp::Mul, a.constant(Half.parse("0.5").unwrap()), a), binary(FloatOp::Div, a, b)],
        [widened(a), widened(b)],
        [widened(a), Term::float(FloatOp::Convert { from: Single, to: Half }, &[&widened(b)])],
    ];
    for terms in related {
        check(&relations(&terms).collect::<Vec<_>>(), terms[1], &points);
    }
}

#[test]
fn rounding_twice() {
    for (narrow, wide) in [(Half, Single), (Single, Double)] {
        let graph = Graph::new(Budget::UNLIMITED, false);
        let operands: [_; 2] = variables(&graph, narrow.width());
        let spread = (1..40u64).map(|n| Bits::new(narrow.width(), n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20));
        let points = points(&operands, &floats(narrow).into_iter().chain(spread).collect::<Vec<_>>());
        let widened = operands.map(|x| Term::float(FloatOp::Convert { from: narrow, to: wide }, &[&x]));
        for op in [FloatOp::Add, FloatOp::Mul, FloatOp::Div, FloatOp::Sqrt] {
            let count = if op(wide) == FloatOp::Sqrt(wide) { 1 } else { 2 };
            let [once, first] =
                [(narrow, operands), (wide, widened)].map(|(format, xs)| graph.op(Op::Float(op(format)), &xs[..count]));
            let twice = Term::float(FloatOp::Convert { from: wide, to: narrow }, &[&first]);
            check(&float::double_roundings(&[once, first, twice]), twice, &points);
        }
    }
}
