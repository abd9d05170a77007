//! If-then-else.

use super::complemented;
use crate::Term;
use lockstep_bits::{Op, Word};
use smallvec::SmallVec;

/// An operation on constants and one choice between constants is a choice between constants.
pub(super) fn push_into_constants<'g>(op: Op, args: &[Term<'g>]) -> Option<Term<'g>> {
    let position = args.iter().position(|arg| arg.known().is_none())?;
    if op == Op::Ite
        || args[position].constant_leaves == 0
        || args[position + 1..].iter().any(|arg| arg.known().is_none())
    {
        return None;
    }
    let [condition, then, otherwise] = args[position].args_of(Op::Ite)? else { return None };
    let with = |arm: Term<'g>| {
        let mut args: SmallVec<[_; 3]> = args.into();
        args[position] = arm;
        arm.graph().op(op, &args)
    };
    Some(condition.ite(&with(*then), &with(*otherwise)))
}

pub(super) fn ite<'g>(condition: Term<'g>, then: Term<'g>, otherwise: Term<'g>) -> Option<Term<'g>> {
    if let Some(inner) = complemented(condition) {
        return Some(inner.ite(&otherwise, &then));
    }
    if then.width() == 1 {
        if then.is_true() || then == condition {
            return Some(condition.or(&otherwise));
        } else if otherwise.is_false() || otherwise == condition {
            return Some(condition.and(&then));
        } else if then.is_false() {
            return Some(condition.not().and(&otherwise));
        } else if otherwise.is_true() {
            return Some(condition.implies(&then));
        } else if complemented(then) == Some(otherwise) || complemented(otherwise) == Some(then) {
            return Some(condition.xor(&otherwise));
        }
    }
    match (then.args_of(Op::Ite), otherwise.args_of(Op::Ite), condition.args_of(Op::Eq)) {
        (Some([inner, taken, _]), ..) if *inner == condition => Some(condition.ite(taken, &otherwise)),
        (_, Some([inner, _, taken]), _) if *inner == condition => Some(condition.ite(&then, taken)),
        (.., Some(sides)) if sides == [then, otherwise] || sides == [otherwise, then] => Some(otherwise),
        _ => None,
    }
}
