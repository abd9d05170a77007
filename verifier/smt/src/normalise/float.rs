//! Float operations: constant operands that leave nothing to round, and the signs of products.

use crate::Term;
use lockstep_bits::{Bits, FloatFormat, FloatOp, Word};

pub(super) fn simplify<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    with_constant(op, args).or_else(|| without_signs(op, args))
}

/// Rounding to nearest is symmetric, so a product or quotient needs only the magnitudes.
fn without_signs<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    let (FloatOp::Mul(format) | FloatOp::Div(format), [a, b]) = (op, args) else { return None };
    if a.sign().is_false() && b.sign().is_false() {
        return None;
    }
    let positive = |x: &Term<'g>| x.magnitude().resize(x.width());
    let unsigned = Term::float(op, &[&positive(a), &positive(b)]);
    Some(a.sign().xor(&b.sign()).and(&unsigned.is_nan(format).not()).concat(&unsigned.magnitude()))
}

fn with_constant<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    let (FloatOp::Add(format) | FloatOp::Mul(format) | FloatOp::Div(format)) = op else { return None };
    let commutes = !matches!(op, FloatOp::Div(_));
    let (x, constant) =
        if commutes && args[0].known().is_some() { (args[1], args[0].value()?) } else { (args[0], args[1].value()?) };
    let nan = x.constant(format.nan());
    let exact = match op {
        _ if constant.is_nan(format).is_one() => return Some(nan),
        FloatOp::Add(_) if *constant == Bits::signed_min(format.width()) => x,
        FloatOp::Add(_) if constant.is_zero() => x.magnitude().equals_zero().ite(&x.number(0), &x),
        FloatOp::Mul(_) | FloatOp::Div(_) if constant.magnitude() == format.one().magnitude() => {
            x.flip_sign(&x.truth(constant.is_negative()))
        }
        FloatOp::Mul(_) if constant.magnitude().is_zero() => {
            x.is_infinite(format).ite(&nan, &x.constant(constant.clone()).flip_sign(&x.sign()))
        }
        FloatOp::Div(_) => {
            return Some(Term::float(FloatOp::Mul(format), &[&x, &x.constant(exact_inverse(constant, format)?)]));
        }
        _ => return None,
    };
    Some(x.is_nan(format).ite(&nan, &exact))
}

/// `1 / power`, if both are normal powers of two.
fn exact_inverse(power: &Bits, format: FloatFormat) -> Option<Bits> {
    let inverse = Bits::float(FloatOp::Div(format), &[&format.one(), power]);
    let is_normal_power = |x: &Bits| {
        x.resize(format.fraction_width()).is_zero() && !x.magnitude().is_zero() && x.is_infinite(format).is_zero()
    };
    (is_normal_power(power) && is_normal_power(&inverse)).then_some(inverse)
}
