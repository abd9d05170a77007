//! Anything that computes like a bit vector: a concrete value, or a term that stands for one.

use crate::{Bits, FloatFormat, FloatOp, Op};

macro_rules! binary {
    ($($name:ident => $op:ident),* $(,)?) => {$(
        fn $name(&self, other: &Self) -> Self {
            Self::apply(Op::$op, &[self, other])
        }
    )*};
}

/// Code written against this trait is both an evaluator and an encoder.
///
/// `==` may say that two equal values differ, but never that two different ones are equal.
pub trait Word: Clone + PartialEq {
    fn width(&self) -> u32;

    /// A constant of the same domain as `self`.
    fn constant(&self, bits: Bits) -> Self;

    fn apply(op: Op, operands: &[&Self]) -> Self;

    /// The value, if it is certain.
    fn known(&self) -> Option<&Bits>;

    binary! {
        and => And, or => Or, xor => Xor, add => Add, sub => Sub, mul => Mul,
        udiv => UDiv, urem => URem, sdiv => SDiv, srem => SRem, shl => Shl, lshr => LShr, ashr => AShr,
        equals => Eq, ult => Ult, slt => Slt, umul_overflows => UMulOverflows, smul_overflows => SMulOverflows,
        concat => Concat,
    }

    /// A constant of the same width.
    fn number(&self, value: i64) -> Self {
        self.constant(Bits::from_i64(self.width(), value))
    }

    fn truth(&self, value: bool) -> Self {
        self.constant(Bits::from_bool(value))
    }

    fn is_true(&self) -> bool {
        self.known().is_some_and(Bits::is_one)
    }

    fn is_false(&self) -> bool {
        self.known().is_some_and(Bits::is_zero)
    }

    fn not(&self) -> Self {
        Self::apply(Op::Not, &[self])
    }

    fn neg(&self) -> Self {
        self.number(0).sub(self)
    }

    fn implies(&self, other: &Self) -> Self {
        self.not().or(other)
    }

    fn ite(&self, then: &Self, otherwise: &Self) -> Self {
        Self::apply(Op::Ite, &[self, then, otherwise])
    }

    fn differs(&self, other: &Self) -> Self {
        self.equals(other).not()
    }

    fn equals_zero(&self) -> Self {
        self.equals(&self.number(0))
    }

    fn ule(&self, other: &Self) -> Self {
        other.ult(self).not()
    }

    fn sle(&self, other: &Self) -> Self {
        other.slt(self).not()
    }

    fn less(&self, other: &Self, signed: bool) -> Self {
        if signed { self.slt(other) } else { self.ult(other) }
    }

    fn extract(&self, low: u32, width: u32) -> Self {
        Self::apply(Op::Extract { low, width }, &[self])
    }

    fn sign(&self) -> Self {
        self.extract(self.width() - 1, 1)
    }

    /// Truncates, or extends with zeros.
    fn resize(&self, width: u32) -> Self {
        match width.checked_sub(self.width()) {
            Some(0) => self.clone(),
            Some(extra) => self.constant(Bits::zero(extra)).concat(self),
            None => self.extract(0, width),
        }
    }

    /// Truncates, or extends with the sign.
    fn resize_signed(&self, width: u32) -> Self {
        if width > self.width() { Self::apply(Op::SignExtend { width }, &[self]) } else { self.resize(width) }
    }

    fn add_overflows(&self, other: &Self, signed: bool) -> Self {
        if !signed {
            return self.not().ult(other);
        }
        let sign = self.add(other).sign();
        self.sign().xor(&sign).and(&other.sign().xor(&sign))
    }

    fn sub_overflows(&self, other: &Self, signed: bool) -> Self {
        if !signed {
            return self.ult(other);
        }
        self.sign().xor(&other.sign()).and(&self.sign().xor(&self.sub(other).sign()))
    }

    fn float(op: FloatOp, operands: &[&Self]) -> Self {
        Self::apply(Op::Float(op), operands)
    }

    /// A float without its sign bit. Magnitudes order as unsigned integers.
    fn magnitude(&self) -> Self {
        self.extract(0, self.width() - 1)
    }

    fn is_nan(&self, format: FloatFormat) -> Self {
        self.constant(format.infinity()).magnitude().ult(&self.magnitude())
    }

    fn is_infinite(&self, format: FloatFormat) -> Self {
        self.constant(format.infinity()).magnitude().equals(&self.magnitude())
    }

    /// Flips the top bit where `condition` holds.
    fn flip_sign(&self, condition: &Self) -> Self {
        self.sign().xor(condition).concat(&self.magnitude())
    }

    /// The conjunction of `self` and all of `others`.
    fn and_all(&self, others: impl IntoIterator<Item = Self>) -> Self {
        others.into_iter().fold(self.clone(), |all, next| all.and(&next))
    }

    /// The disjunction of `self` and all of `others`.
    fn or_any(&self, others: impl IntoIterator<Item = Self>) -> Self {
        others.into_iter().fold(self.clone(), |any, next| any.or(&next))
    }

    /// Joins parts, of which there is at least one, the least significant first.
    fn join(parts: &[Self]) -> Self {
        match parts {
            [only] => only.clone(),
            _ => {
                let (low, high) = parts.split_at(parts.len() / 2);
                Self::join(high).concat(&Self::join(low))
            }
        }
    }
}

impl Word for Bits {
    fn width(&self) -> u32 {
        self.width()
    }

    fn constant(&self, bits: Bits) -> Self {
        bits
    }

    fn apply(op: Op, operands: &[&Self]) -> Self {
        op.eval(operands)
    }

    fn known(&self) -> Option<&Bits> {
        Some(self)
    }
}
