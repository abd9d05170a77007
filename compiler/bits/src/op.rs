//! The primitive operations. Integer ones mean what they mean in SMT-LIB; a truth value is one bit.

use crate::{Bits, FloatOp, Word, bits::word_mask};
use num_bigint::{BigInt, BigUint};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    /// Division by zero gives all ones.
    UDiv,
    /// The remainder of a division by zero is the dividend.
    URem,
    SDiv,
    SRem,
    /// Shifting by the width or more shifts everything out.
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    UMulOverflows,
    SMulOverflows,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    /// Condition, then, else.
    Ite,
    /// High part, low part.
    Concat,
    Extract {
        low: u32,
        width: u32,
    },
    SignExtend {
        width: u32,
    },
    Float(FloatOp),
}

pub(crate) fn sign_extend(word: u64, width: u32) -> i64 {
    (word << (64 - width)) as i64 >> (64 - width)
}

impl Op {
    /// The width of the result, given the widths of the first and the last operand.
    pub fn result_width(self, first: u32, last: u32) -> u32 {
        match self {
            Op::Eq | Op::Ult | Op::Slt | Op::UMulOverflows | Op::SMulOverflows => 1,
            Op::Concat => first + last,
            Op::Extract { width, .. } | Op::SignExtend { width } => width,
            Op::Float(op) => op.result_width(),
            _ => last,
        }
    }

    /// Whether the first two operands may change places.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(
            self,
            And | Or
                | Xor
                | Add
                | Mul
                | Eq
                | UMulOverflows
                | SMulOverflows
                | Float(FloatOp::Add(_) | FloatOp::Mul(_) | FloatOp::MulAdd(_))
        )
    }

    pub fn eval(self, operands: &[&Bits]) -> Bits {
        let (first, last) = (operands[0].width(), operands[operands.len() - 1].width());
        let width = self.result_width(first, last);
        match self {
            Op::Float(op) => op.eval(operands),
            _ if first.max(last).max(width) <= 64 => {
                let word = |index: usize| operands.get(index).map_or(0, |operand| operand.low_u64());
                Bits::new(width, self.eval_word(last, word(0), word(1), word(2)))
            }
            _ => self.eval_wide(width, operands),
        }
    }

    /// [`Op::eval`] where the operands and the result fit a word; `width` is that of the last operand.
    ///
    /// # Panics
    /// On a float operation, which needs the width of each operand.
    #[inline(always)]
    pub fn eval_word(self, width: u32, a: u64, b: u64, c: u64) -> u64 {
        let mask = word_mask(width);
        let signed = |word| sign_extend(word, width);
        match self {
            Op::Not => !a & mask,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Add => a.wrapping_add(b) & mask,
            Op::Sub => a.wrapping_sub(b) & mask,
            Op::Mul => a.wrapping_mul(b) & mask,
            Op::UDiv => a.checked_div(b).unwrap_or(mask),
            Op::URem => a.checked_rem(b).unwrap_or(a),
            Op::SDiv if b == 0 && signed(a) < 0 => 1,
            Op::SDiv if b == 0 => mask,
            Op::SDiv => signed(a).wrapping_div(signed(b)) as u64 & mask,
            Op::SRem if b == 0 => a,
            Op::SRem => signed(a).wrapping_rem(signed(b)) as u64 & mask,
            Op::Shl | Op::LShr if b >= width.into() => 0,
            Op::Shl => a << b & mask,
            Op::LShr => a >> b,
            Op::AShr => (signed(a) >> b.min(63)) as u64 & mask,
            Op::Eq => (a == b).into(),
            Op::Ult => (a < b).into(),
            Op::Slt => (signed(a) < signed(b)).into(),
            Op::UMulOverflows => a.checked_mul(b).is_none_or(|product| product > mask).into(),
            Op::SMulOverflows => {
                signed(a).checked_mul(signed(b)).is_none_or(|product| signed(product as u64) != product).into()
            }
            Op::CountOnes => a.count_ones().into(),
            Op::LeadingZeros => (a.leading_zeros() - (64 - width)).into(),
            Op::TrailingZeros => a.trailing_zeros().min(width).into(),
            Op::Ite if a != 0 => b,
            Op::Ite => c,
            Op::Concat => a << width | b,
            Op::Extract { low, width } => a >> low & word_mask(width),
            Op::SignExtend { width } => signed(a) as u64 & word_mask(width),
            Op::Float(_) => panic!("a float operation has no word form"),
        }
    }

    fn eval_wide(self, width: u32, operands: &[&Bits]) -> Bits {
        let (a, b) = (operands[0], operands[operands.len().min(2) - 1]);
        let unsigned = |value: BigUint| Bits::from_unsigned(width, value);
        let signed = |value: BigInt| Bits::from_signed(width, &value);
        let modulus = || BigUint::from(1u8) << width;
        let amount = || b.to_u64().unwrap_or(u64::MAX).min(width.into());
        match self {
            Op::Not => unsigned(modulus() - 1u8 - a.to_unsigned()),
            Op::And => unsigned(a.to_unsigned() & b.to_unsigned()),
            Op::Or => unsigned(a.to_unsigned() | b.to_unsigned()),
            Op::Xor => unsigned(a.to_unsigned() ^ b.to_unsigned()),
            Op::Add => unsigned(a.to_unsigned() + b.to_unsigned()),
            Op::Sub => unsigned(a.to_unsigned() + modulus() - b.to_unsigned()),
            Op::Mul => unsigned(a.to_unsigned() * b.to_unsigned()),
            Op::SDiv if b.is_zero() && a.is_negative() => Bits::new(width, 1),
            Op::UDiv | Op::SDiv if b.is_zero() => Bits::ones(width),
            Op::URem | Op::SRem if b.is_zero() => a.clone(),
            Op::UDiv => unsigned(a.to_unsigned() / b.to_unsigned()),
            Op::URem => unsigned(a.to_unsigned() % b.to_unsigned()),
            Op::SDiv => signed(a.to_signed() / b.to_signed()),
            Op::SRem => signed(a.to_signed() % b.to_signed()),
            Op::Shl => unsigned(a.to_unsigned() << amount()),
            Op::LShr => unsigned(a.to_unsigned() >> amount()),
            Op::AShr => signed(a.to_signed() >> amount()),
            Op::Eq => Bits::from_bool(a == b),
            Op::Ult => Bits::from_bool(a < b),
            Op::Slt => Bits::from_bool(a.to_signed() < b.to_signed()),
            Op::UMulOverflows => Bits::from_bool((a.to_unsigned() * b.to_unsigned()).bits() > a.width().into()),
            Op::SMulOverflows => Bits::from_bool(a.to_signed() * b.to_signed() != a.mul(b).to_signed()),
            Op::CountOnes => Bits::new(width, a.count_ones().into()),
            Op::LeadingZeros => Bits::new(width, (width - a.significant_bits()).into()),
            Op::TrailingZeros => Bits::new(width, a.trailing_zeros().into()),
            Op::Ite => operands[if a.is_zero() { 2 } else { 1 }].clone(),
            Op::Concat => unsigned(a.to_unsigned() << b.width() | b.to_unsigned()),
            Op::Extract { low, .. } => unsigned(a.to_unsigned() >> low),
            Op::SignExtend { .. } => signed(a.to_signed()),
            Op::Float(op) => op.eval(operands),
        }
    }
}
