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
        Op::Sub => Polynomial::of(first).minus(Polynomial::of(args[1])).to_term(first),
        _ => args[1..].iter().fold(first, |product, &arg| Polynomial::product(product, arg).to_term(first)),
    }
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
