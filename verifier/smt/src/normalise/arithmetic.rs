//! Addition, multiplication, division and overflow.

use super::{polynomial::Polynomial, slice::zero_extended};
use crate::Term;
use lockstep_bits::{Bits, Op, Word};

pub(super) fn ring<'g>(op: Op, args: &[Term<'g>]) -> Term<'g> {
    let first = args[0];
    match op {
        _ if first.width() == 1 => first.graph().op(if op == Op::Mul { Op::And } else { Op::Xor }, args),
        Op::Add => {
            args[1..].iter().fold(Polynomial::of(first), |sum, &arg| sum.plus(&Polynomial::of(arg))).to_term(first)
        }
        Op::Sub if let Some(remainder) = as_remainder(first, args[1]) => remainder,
        Op::Sub => Polynomial::of(first).minus(Polynomial::of(args[1])).to_term(first),
        _ => args[1..].iter().fold(first, |product, &arg| {
            Polynomial::product(unless_zero(product, arg), unless_zero(arg, product)).to_term(first)
        }),
    }
}

/// What a factor is while the other is not zero. Some processors define a quotient apart for a divisor of zero.
fn unless_zero<'g>(factor: Term<'g>, other: Term<'g>) -> Term<'g> {
    let Some((Op::Ite, &[condition, then, otherwise])) = factor.as_op() else { return factor };
    let is_quotient = |term: Term<'_>| matches!(term.as_op(), Some((Op::UDiv | Op::SDiv, _)));
    if is_quotient(otherwise) && condition == other.equals_zero() {
        otherwise
    } else if is_quotient(then) && condition == other.equals_zero().not() {
        then
    } else {
        factor
    }
}

/// `x - x / y * y`, which holds even for a divisor of zero.
fn as_remainder<'g>(dividend: Term<'g>, product: Term<'g>) -> Option<Term<'g>> {
    let factors = |term: Term<'g>| term.args_of(Op::Mul).into_iter().flatten().copied();
    let last = product.args_of(Op::Add).and_then(<[_]>::last).map_or(product, |&part| part);
    factors(last).flat_map(|factor| factors(factor).chain([factor])).find_map(|quotient| {
        let (op @ (Op::UDiv | Op::SDiv), &[x, y]) = quotient.as_op()? else { return None };
        let remainder = || if op == Op::UDiv { x.urem(&y) } else { x.srem(&y) };
        (x == dividend && quotient.mul(&y) == product).then(remainder)
    })
}

pub(super) fn divide<'g>(op: Op, dividend: Term<'g>, divisor: Term<'g>) -> Option<Term<'g>> {
    let (by, width) = (divisor.value()?, divisor.width());
    // (x / a) / b is x / (a * b) while the product fits.
    match (op, as_quotient(op, dividend)) {
        (Op::UDiv, Some((x, a))) if !a.is_zero() && !by.is_zero() && a.umul_overflows(by).is_zero() => {
            return Some(x.udiv(&x.constant(a.mul(by))));
        }
        (Op::SDiv, Some((x, a))) if is_positive(&a) && is_positive(by) && a.smul_overflows(by).is_zero() => {
            return Some(x.sdiv(&x.constant(a.mul(by))));
        }
        _ => {}
    }
    match (op, by.log2()) {
        (Op::SDiv, _) if by.is_ones() => Some(dividend.neg()),
        (Op::SRem, _) if by.is_ones() => Some(dividend.number(0)),
        (Op::SDiv, Some(0)) => Some(dividend),
        (Op::URem | Op::SRem, Some(0)) => Some(dividend.number(0)),
        (Op::UDiv, Some(shift)) => Some(dividend.lshr(&dividend.number(shift.into()))),
        (Op::URem, Some(low_bits)) => Some(dividend.resize(low_bits).resize(width)),
        _ => None,
    }
}

fn is_positive(bits: &Bits) -> bool {
    !bits.is_zero() && !bits.is_negative()
}

/// The dividend and the constant divisor. A logical shift right is an unsigned division.
fn as_quotient(op: Op, term: Term<'_>) -> Option<(Term<'_>, Bits)> {
    if let Some([dividend, divisor]) = term.args_of(op) {
        return Some((*dividend, divisor.known()?.clone()));
    }
    match zero_extended(term)?.as_op()? {
        (Op::Extract { low, width }, [x])
            if op == Op::UDiv && x.width() == term.width() && low + width == x.width() =>
        {
            Some((*x, Bits::power_of_two(x.width(), low)))
        }
        _ => None,
    }
}

/// Multiplying by a constant overflows outside a range.
pub(super) fn overflows<'g>(op: Op, args: &[Term<'g>]) -> Option<Term<'g>> {
    let (factor, x) = args[0].value().map(|factor| (factor, args[1])).or_else(|| Some((args[1].value()?, args[0])))?;
    let (smallest, largest) = (Bits::signed_min(x.width()), Bits::signed_max(x.width()));
    Some(match op {
        _ if factor.is_zero() => x.truth(false),
        Op::UMulOverflows => x.constant(Bits::ones(x.width()).udiv(factor)).ult(&x),
        _ if factor.is_ones() => x.equals(&x.constant(smallest)),
        _ => {
            let (low, high) = if factor.is_negative() { (largest, smallest) } else { (smallest, largest) };
            x.slt(&x.constant(low.sdiv(factor))).or(&x.constant(high.sdiv(factor)).slt(&x))
        }
    })
}
