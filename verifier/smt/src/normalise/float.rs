//! Float operations with a constant operand that leaves nothing to round.

use crate::Term;
use lockstep_bits::{Bits, FloatOp, Word};

pub(super) fn simplify<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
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
        _ => return None,
    };
    Some(x.is_nan(format).ite(&nan, &exact))
}
