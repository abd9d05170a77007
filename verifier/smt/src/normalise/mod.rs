//! Rewrites applied as terms are built, so that equal values tend to become the same term.
//!
//! This is trusted code: each rewrite holds for all values of its operands. The `ladder` property fuzzes it.

mod arithmetic;
mod bitwise;
mod compare;
mod float;
mod polynomial;
mod select;
mod slice;

use crate::{Head, Term};
use lockstep_bits::{Op, Word};
use smallvec::SmallVec;

/// The folds that hold even without normalising, because walking a program depends on them.
pub(crate) fn short_circuit<'g>(op: Op, args: &[Term<'g>]) -> Option<Term<'g>> {
    match (op, args) {
        (Op::Ite, [condition, then, otherwise]) if condition.known().is_some() || then == otherwise => {
            Some(if condition.is_true() { *then } else { *otherwise })
        }
        (Op::And | Op::Or, [a, b]) if a.width() == 1 => {
            let (constant, other) = if a.known().is_some() { (a, b) } else { (b, a) };
            Some(if constant.known()?.is_one() == (op == Op::And) { *other } else { *constant })
        }
        (Op::Extract { width, .. }, [whole]) if width == whole.width() => Some(*whole),
        _ => None,
    }
}

/// The normal form of `op` on operands that are not all constant.
pub(crate) fn rewrite<'g>(op: Op, args: &[Term<'g>]) -> Term<'g> {
    let rewritten = select::push_into_constants(op, args).or_else(|| match op {
        Op::Not => bitwise::not(args[0]),
        Op::And | Op::Or => Some(bitwise::and_or(op, args)),
        Op::Xor => Some(bitwise::xor(args)),
        Op::Add | Op::Sub | Op::Mul => Some(arithmetic::ring(op, args)),
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => arithmetic::divide(op, args[0], args[1]),
        Op::Shl | Op::LShr | Op::AShr => slice::shift(op, args[0], args[1]),
        Op::Eq => Some(compare::equal(args[0], args[1])),
        Op::Ult => compare::unsigned_less(args[0], args[1]),
        Op::Slt => compare::signed_less(args[0], args[1]),
        Op::UMulOverflows | Op::SMulOverflows => arithmetic::overflows(op, args),
        Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => None,
        Op::Ite => select::ite(args[0], args[1], args[2]),
        Op::Concat => Some(slice::concat(args)),
        Op::Extract { low, width } => slice::extract(args[0], low, width),
        Op::SignExtend { width } => slice::sign_extend(args[0], width),
        Op::Float(op) => float::simplify(op, args),
    });
    rewritten.unwrap_or_else(|| {
        let mut args: SmallVec<[_; 3]> = args.into();
        if op.commutes() {
            args[..2].sort_unstable_by_key(|&arg| rank(arg));
        }
        node(op, &args)
    })
}

/// The order of commuting operands: a constant first, then the older term.
fn rank(term: Term<'_>) -> (bool, u32) {
    (term.known().is_none(), term.id())
}

/// A term that is already in normal form.
fn node<'g>(op: Op, args: &[Term<'g>]) -> Term<'g> {
    args[0].graph().intern(Head::Op(op), args)
}

/// As [`node`], for an associative operation on one or more operands.
fn chain<'g>(op: Op, args: &[Term<'g>]) -> Term<'g> {
    if let [only] = args { *only } else { node(op, args) }
}

/// `x` if the term is `~x`.
fn complemented(term: Term<'_>) -> Option<Term<'_>> {
    term.args_of(Op::Not).map(|args| args[0])
}
