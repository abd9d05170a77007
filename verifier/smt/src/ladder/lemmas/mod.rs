//! True statements about the operations that the bit-level solvers leave unknown. This is trusted code.

use super::abstraction::is_hard;
use crate::{Term, cone};
use lockstep_bits::{Bits, FloatOp, Op, Word};

mod float;
#[cfg(test)]
mod tests;

pub(super) use float::definition;

/// Equal operands give equal results, for each two applications of the same operation.
pub(super) fn congruences<'a, 'g>(terms: &'a [Term<'g>]) -> impl Iterator<Item = Term<'g>> + 'a {
    let pairs = terms.iter().enumerate().flat_map(|(index, &a)| terms[..index].iter().map(move |&b| (a, b)));
    let alike =
        pairs.filter(|(a, b)| a.head == b.head && a.args.iter().map(Word::width).eq(b.args.iter().map(Word::width)));
    alike.map(|(a, b)| same_operands(a, &b.args).implies(&a.equals(&b))).filter(|lemma| !lemma.is_true())
}

/// What the operation gives if it has these operands.
pub(super) fn at_operands<'g>(term: Term<'g>, operands: &[Term<'g>]) -> Term<'g> {
    same_operands(term, operands).implies(&term.equals(&term.rebuild(operands)))
}

/// That these are the operands of the term, in an order that gives the same result.
fn same_operands<'g>(term: Term<'g>, operands: &[Term<'g>]) -> Term<'g> {
    let same = |others: &[Term<'g>]| {
        term.graph().all(&term.args.iter().zip(others).map(|(x, y)| x.equals(y)).collect::<Vec<_>>())
    };
    if !term.as_op().is_some_and(|(op, _)| op.commutes()) {
        return same(operands);
    }
    let mut swapped = operands.to_vec();
    swapped.swap(0, 1);
    same(operands).or(&same(&swapped))
}

/// What holds between two different operations.
pub(super) fn relations<'a, 'g>(terms: &'a [Term<'g>]) -> impl Iterator<Item = Term<'g>> + 'a {
    let pairs = terms.iter().flat_map(|&a| terms.iter().map(move |&b| (a, b)));
    pairs
        .flat_map(|(a, b)| {
            [
                same_without_signs(a, b),
                nonzero_product(a, b),
                divided_product(a, b),
                whole_product(a, b),
                float::relation(a, b),
            ]
        })
        .flatten()
        .chain(float::double_roundings(terms))
}

/// A product that does not overflow is zero only if a factor is.
fn nonzero_product<'g>(overflows: Term<'g>, product: Term<'g>) -> Option<Term<'g>> {
    let ((Op::UMulOverflows | Op::SMulOverflows, [a, b]), (Op::Mul, [x, y])) = (overflows.as_op()?, product.as_op()?)
    else {
        return None;
    };
    let lemma = || {
        let vanishes = same_operands(overflows, &[*x, *y]).and(&overflows.not()).and(&product.equals_zero());
        vanishes.implies(&a.equals_zero().or(&b.equals_zero()))
    };
    (a.width() == x.width()).then(lemma)
}

/// A product of twice the width says whether the narrow one overflows, and has that as its low half.
fn whole_product<'g>(overflows: Term<'g>, product: Term<'g>) -> Option<Term<'g>> {
    let ((op @ (Op::UMulOverflows | Op::SMulOverflows), [a, b]), (Op::Mul, [_, _])) =
        (overflows.as_op()?, product.as_op()?)
    else {
        return None;
    };
    let (width, is_signed) = (a.width(), op == Op::SMulOverflows);
    let lemma = || {
        let extend = |x: &Term<'g>| if is_signed { x.resize_signed(2 * width) } else { x.resize(2 * width) };
        let (high, low) = (product.extract(width, width), a.mul(b));
        // As a slice, the low half would be rewritten to the narrow product.
        let has_halves = product.sub(&low.resize(2 * width)).equals(&high.concat(&a.number(0)));
        let fits = high.equals(&if is_signed { low.sign().resize_signed(width) } else { a.number(0) });
        same_operands(product, &[extend(a), extend(b)]).implies(&has_halves.and(&overflows.differs(&fits)))
    };
    (product.width() == 2 * width).then(lemma)
}

/// A product overflows just if dividing by one factor does not give the other, or the largest number gives less.
fn divided_product<'g>(overflows: Term<'g>, division: Term<'g>) -> Option<Term<'g>> {
    let (((Op::UMulOverflows, [a, b]), (op @ (Op::UDiv | Op::URem), [x, y]))
    | ((Op::SMulOverflows, [a, b]), (op @ (Op::SDiv | Op::SRem), [x, y]))) = (overflows.as_op()?, division.as_op()?)
    else {
        return None;
    };
    let by = |factor: &Term<'g>, other: &Term<'g>| {
        let (is_product, fits) = (x.equals(&a.mul(b)), overflows.not());
        let undoes = division.equals(other);
        let lemma = match op {
            Op::UDiv => {
                let is_limit = x.equals(&x.number(-1)).implies(&overflows.equals(&division.ult(other)));
                is_product.implies(&undoes.equals(&fits)).and(&is_limit)
            }
            // The least number times -1 overflows, and so does the division that gives it back.
            Op::SDiv => is_product.implies(&fits.ite(&undoes, &undoes.implies(&y.equals(&y.number(-1))))),
            _ => is_product.and(&fits).implies(&division.equals_zero()),
        };
        y.equals(factor).implies(&lemma)
    };
    (a.width() == x.width()).then(|| y.equals_zero().or(&by(a, b).and(&by(b, a))))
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
pub(super) fn facts_about<'g>(term: Term<'g>) -> Vec<Term<'g>> {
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
        Op::SRem => {
            let size = |x: Term<'g>| x.sign().ite(&x.neg(), &x);
            facts.extend([
                term.equals_zero().or(&term.sign().equals(&a.sign())),
                b.equals_zero().or(&size(term).ult(&size(b))),
                size(a).ult(&size(b)).implies(&term.equals(&a)),
            ]);
        }
        Op::Float(op) => {
            facts.extend(float::facts_about(term, op, args));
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
