//! Integer instructions and intrinsics, on one lane.

use super::{Fault, Lane, Machine, Semantics};
use crate::{BinaryOp, Flags, IntPredicate};
use lockstep_bits::{Bits, Op, Word};

impl<M: Machine> Semantics<'_, M> {
    pub fn binary(&mut self, op: BinaryOp, flags: Flags, left: &Lane<M::Word>, right: &Lane<M::Word>) -> Lane<M::Word> {
        use BinaryOp::*;
        let (a, b) = (&left.bits, &right.bits);
        if matches!(op, UDiv | URem | SDiv | SRem) {
            self.machine.undefined_if(right.poison.or(&b.equals_zero()), Fault::DivisionByZero);
        }
        if matches!(op, SDiv | SRem) {
            let smallest = left.poison.or(&a.equals(&a.constant(Bits::signed_min(a.width()))));
            self.machine.undefined_if(smallest.and(&b.equals(&b.number(-1))), Fault::DivisionOverflow);
        }
        let mut result = Lane::new(M::Word::apply(primitive(op), &[a, b]), left.poison.or(&right.poison));
        if matches!(op, Shl | LShr | AShr) {
            result.poison_if(&shifts_too_far(b));
        }
        for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            if flags.contains(flag) {
                result.poison_if(&overflows(op, signed, a, b));
            }
        }
        if flags.contains(Flags::EXACT) {
            let lost = match op {
                UDiv => a.urem(b),
                SDiv => a.srem(b),
                _ => a.and(&a.number(-1).shl(b).not()),
            };
            result.poison_if(&lost.equals_zero().not());
        }
        if flags.contains(Flags::DISJOINT) {
            result.poison_if(&a.and(b).equals_zero().not());
        }
        result
    }
}

fn primitive(op: BinaryOp) -> Op {
    match op {
        BinaryOp::Add => Op::Add,
        BinaryOp::Sub => Op::Sub,
        BinaryOp::Mul => Op::Mul,
        BinaryOp::UDiv => Op::UDiv,
        BinaryOp::SDiv => Op::SDiv,
        BinaryOp::URem => Op::URem,
        BinaryOp::SRem => Op::SRem,
        BinaryOp::Shl => Op::Shl,
        BinaryOp::LShr => Op::LShr,
        BinaryOp::AShr => Op::AShr,
        BinaryOp::And => Op::And,
        BinaryOp::Or => Op::Or,
        BinaryOp::Xor => Op::Xor,
    }
}

fn shifts_too_far<W: Word>(amount: &W) -> W {
    amount.number(amount.width().into()).ule(amount)
}

/// For `add`, `sub`, `mul` and `shl`.
pub(super) fn overflows<W: Word>(op: BinaryOp, signed: bool, a: &W, b: &W) -> W {
    match (op, signed) {
        (BinaryOp::Add, _) => a.add_overflows(b, signed),
        (BinaryOp::Sub, _) => a.sub_overflows(b, signed),
        (BinaryOp::Mul, false) => a.umul_overflows(b),
        (BinaryOp::Mul, true) => a.smul_overflows(b),
        (_, false) => a.shl(b).lshr(b).differs(a),
        (_, true) => a.shl(b).ashr(b).differs(a),
    }
}

pub(super) fn compare<W: Word>(predicate: IntPredicate, flags: Flags, left: &Lane<W>, right: &Lane<W>) -> Lane<W> {
    let (a, b) = (&left.bits, &right.bits);
    let holds = match predicate {
        IntPredicate::Eq => a.equals(b),
        IntPredicate::Ne => a.differs(b),
        IntPredicate::Ugt => b.ult(a),
        IntPredicate::Uge => b.ule(a),
        IntPredicate::Ult => a.ult(b),
        IntPredicate::Ule => a.ule(b),
        IntPredicate::Sgt => b.slt(a),
        IntPredicate::Sge => b.sle(a),
        IntPredicate::Slt => a.slt(b),
        IntPredicate::Sle => a.sle(b),
    };
    let mut result = Lane::new(holds, left.poison.or(&right.poison));
    if flags.contains(Flags::SAMESIGN) {
        result.poison_if(&a.sign().xor(&b.sign()));
    }
    result
}

/// The operation and signedness of names such as `sadd` and `ushl`.
pub(super) fn signed_operation(name: &str) -> Option<(BinaryOp, bool)> {
    let (sign, operation) = name.split_at_checked(1)?;
    let op = match operation {
        "add" => BinaryOp::Add,
        "sub" => BinaryOp::Sub,
        "mul" => BinaryOp::Mul,
        "shl" => BinaryOp::Shl,
        _ => return None,
    };
    matches!(sign, "s" | "u").then_some((op, sign == "s"))
}

pub(super) fn wrapping<W: Word>(op: BinaryOp, a: &W, b: &W) -> W {
    W::apply(primitive(op), &[a, b])
}

/// `llvm.*.sat`.
pub(super) fn saturating<W: Word>(op: BinaryOp, signed: bool, a: &W, b: &W) -> Lane<W> {
    let limit = match (op, signed) {
        (BinaryOp::Sub, false) => a.number(0),
        (_, false) => a.number(-1),
        (_, true) => a.sign().ite(&a.constant(Bits::signed_min(a.width())), &a.constant(Bits::signed_max(a.width()))),
    };
    let poison = if op == BinaryOp::Shl { shifts_too_far(b) } else { a.truth(false) };
    Lane::new(overflows(op, signed, a, b).ite(&limit, &wrapping(op, a, b)), poison)
}

/// The nearest number of a narrower type to a signed one.
pub(super) fn clamp<W: Word>(wide: &W, width: u32, signed: bool) -> W {
    let (low, high) = if signed {
        (Bits::signed_min(width), Bits::signed_max(width))
    } else {
        (Bits::zero(width), Bits::ones(width))
    };
    let (too_low, too_high) = (low.resize_signed(wide.width()), high.resize(wide.width()));
    let not_too_low = wide.constant(too_high).slt(wide).ite(&wide.constant(high), &wide.resize(width));
    wide.slt(&wide.constant(too_low)).ite(&wide.constant(low), &not_too_low)
}

/// The operations that `llvm.vector.reduce.*` can fold with, by name.
pub(super) fn associative<W: Word>(name: &str, a: &W, b: &W) -> Option<W> {
    Some(match name {
        "add" => a.add(b),
        "mul" => a.mul(b),
        "and" => a.and(b),
        "or" => a.or(b),
        "xor" => a.xor(b),
        "smin" | "umin" => a.less(b, name == "smin").ite(a, b),
        "smax" | "umax" => a.less(b, name == "smax").ite(b, a),
        _ => return None,
    })
}

/// `llvm.abs`, `llvm.ctlz` and `llvm.cttz`, whose `flag` makes one input poison.
pub(super) fn with_poison_flag<W: Word>(name: &str, a: &W, flag: &W) -> Lane<W> {
    let (result, special) = match name {
        "abs" => (a.sign().ite(&a.neg(), a), a.constant(Bits::signed_min(a.width()))),
        "ctlz" => (W::apply(Op::LeadingZeros, &[a]), a.number(0)),
        _ => (W::apply(Op::TrailingZeros, &[a]), a.number(0)),
    };
    Lane::new(result, flag.and(&a.equals(&special)))
}

/// Reverses the order of the `unit`-bit groups.
pub(super) fn reverse<W: Word>(a: &W, unit: u32) -> W {
    W::join(&(0..a.width() / unit).rev().map(|group| a.extract(group * unit, unit)).collect::<Vec<_>>())
}

pub(super) fn funnel_shift<W: Word>(left: bool, high: &W, low: &W, amount: &W) -> W {
    let width = amount.number(amount.width().into());
    let amount = amount.urem(&width);
    let rest = width.sub(&amount);
    let (up, down) = if left { (amount, rest) } else { (rest, amount) };
    high.shl(&up).or(&low.lshr(&down))
}

/// `llvm.scmp` and `llvm.ucmp`.
pub(super) fn three_way<W: Word>(signed: bool, a: &W, b: &W, width: u32) -> W {
    let number = |value| a.constant(Bits::from_i64(width, value));
    a.less(b, signed).ite(&number(-1), &b.less(a, signed).ite(&number(1), &number(0)))
}

pub(super) fn carryless_multiply<W: Word>(a: &W, b: &W) -> W {
    let partial = |bit: u32| b.extract(bit, 1).ite(&a.shl(&a.number(bit.into())), &a.number(0));
    (0..a.width()).map(partial).fold(a.number(0), |sum, next| sum.xor(&next))
}
