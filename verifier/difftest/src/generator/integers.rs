//! Expressions whose lanes are integers.

use super::{Builder, Features, builder::Production, constants::number};
use crate::Dialect;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    BinaryOp::{self, *},
    CastOp, IntPredicate, Opcode, Operand, StructType, Type,
};

/// Intrinsics that take the same operands.
pub(super) const EXTREMA: &[&str] = &["smin", "smax", "umin", "umax"];
pub(super) const SATURATING: &[&str] = &["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "ushl.sat", "sshl.sat"];
pub(super) const WITH_POISON_FLAG: &[&str] = &["abs", "ctlz", "cttz"];
pub(super) const FUNNELS: &[&str] = &["fshl", "fshr"];
/// Products and quotients of two wider variables mostly end in a timeout, which finds nothing.
const MAX_NONLINEAR_WIDTH: u32 = 16;

fn width(ty: &Type) -> u32 {
    ty.scalar().number_width().expect("an integer")
}

impl<'a, 'd> Builder<'a, 'd> {
    pub fn integer_productions(&self, ty: &Type) -> Vec<(usize, Production<'a, 'd>)> {
        let mut productions: Vec<(usize, Production<'a, 'd>)> = vec![
            (self.weight(Features::SUMS, 8) + 1, |builder, ty| builder.binary(&[Add, Sub], ty)),
            (self.weight(Features::BITWISE, 11) + 1, |builder, ty| builder.binary(&[And, Or, Xor], ty)),
            (self.weight(Features::SUMS, 1) + self.weight(Features::BITWISE, 2), Self::complement),
            (self.weight(Features::SHIFTS, 10), Self::shift),
            (self.weight(Features::PRODUCTS, 7), |builder, ty| builder.nonlinear(&[Mul], ty)),
            (self.weight(Features::QUOTIENTS, 8), |builder, ty| builder.nonlinear(&[UDiv, SDiv, URem, SRem], ty)),
            (self.weight(Features::CASTS, 10), Self::integer_cast),
            (self.weight(Features::EXTREMA, 8), Self::extremum),
            (self.weight(Features::BIT_COUNTS, 8), Self::bit_intrinsic),
            (self.weight(Features::OVERFLOWS, 8), Self::overflowing),
            (self.weight(Features::FLOATS, 8), Self::float_to_integer),
            (self.weight(Features::MEMORY | Features::ADDRESSES, 1), Self::address_as_integer),
        ];
        if *ty.scalar() == Type::BOOL && self.widths[0] > 1 {
            productions.iter_mut().for_each(|(weight, _)| *weight /= 6);
            productions.push((24, |builder, ty| Some(builder.comparison(ty))));
            productions.push((9, Self::logic));
        }
        productions
    }

    /// Mostly a comparison, even when the fuel has run out.
    pub fn condition(&mut self, ty: &Type) -> Operand {
        if self.dice.one_in(3) { self.value(ty) } else { self.comparison(ty) }
    }

    fn comparison(&mut self, ty: &Type) -> Operand {
        if self.has(Features::FLOATS) && !self.dice.one_in(4) {
            return self.float_comparison(ty);
        }
        let operands = if self.has(Features::MEMORY | Features::ADDRESSES) && *ty == Type::BOOL && self.dice.one_in(4) {
            self.addresses_to_compare()
        } else {
            let compared = ty.with_scalar(self.integer_type());
            self.pair(&compared)
        };
        let predicate = self.integer_predicate();
        self.push(Opcode::ICmp(predicate), ty, operands)
    }

    pub fn integer_predicate(&mut self) -> IntPredicate {
        let equality = self.dice.one_in(3);
        self.dice.pick(if equality { &[IntPredicate::Eq, IntPredicate::Ne] } else { IntPredicate::ALL })
    }

    /// Two conditions, joined bitwise or by a select, which can hide the second's poison.
    fn logic(&mut self, ty: &Type) -> Option<Operand> {
        let first = self.condition(ty);
        let second = if self.dice.one_in(2) { self.twin(ty) } else { None }.unwrap_or_else(|| self.condition(ty));
        Some(match self.dice.below(5) {
            0 => self.push(Opcode::Select, ty, vec![first, second, number(ty, 0)]),
            1 => self.push(Opcode::Select, ty, vec![first, number(ty, 1), second]),
            other => self.push(Opcode::Binary([And, Or, Xor][other - 2]), ty, vec![first, second]),
        })
    }

    fn binary(&mut self, choices: &[BinaryOp], ty: &Type) -> Option<Operand> {
        let (op, operands) = (self.dice.pick(choices), self.pair(ty));
        Some(self.push(Opcode::Binary(op), ty, operands))
    }

    fn complement(&mut self, ty: &Type) -> Option<Operand> {
        let value = self.value(ty);
        Some(match self.dice.one_in(2) {
            true => self.push(Opcode::Binary(Sub), ty, vec![number(ty, 0), value]),
            false => self.push(Opcode::Binary(Xor), ty, vec![value, number(ty, -1)]),
        })
    }

    fn nonlinear(&mut self, choices: &[BinaryOp], ty: &Type) -> Option<Operand> {
        if width(ty) <= MAX_NONLINEAR_WIDTH && self.dice.one_in(2) {
            return self.binary(choices, ty);
        }
        let nonzero = |builder: &mut Self| {
            let bits = builder.bits(ty.scalar());
            if bits.is_zero() { bits.number(3) } else { bits }
        };
        let (op, operands) = (self.dice.pick(choices), vec![self.value(ty), self.constant_from(ty, nonzero).into()]);
        Some(self.push(Opcode::Binary(op), ty, operands))
    }

    fn shift(&mut self, ty: &Type) -> Option<Operand> {
        let operands = match self.dice.below(4) {
            0 => vec![self.constant(ty).into(), self.value(ty)],
            _ => vec![self.value(ty), self.shift_amount(ty)],
        };
        let op = self.dice.pick(&[Shl, LShr, AShr]);
        Some(self.push(Opcode::Binary(op), ty, operands))
    }

    fn shift_amount(&mut self, ty: &Type) -> Operand {
        if self.dice.one_in(3) {
            return self.value(ty);
        }
        let in_range = |builder: &mut Self| {
            let amount = Bits::new(width(ty), builder.bits(ty.scalar()).low_u64() % u64::from(width(ty)));
            let amount =
                if amount.is_zero() { amount.number(builder.dice.below(width(ty) as usize) as i64) } else { amount };
            builder.numbers.push(amount.clone());
            amount
        };
        self.constant_from(ty, in_range).into()
    }

    fn integer_cast(&mut self, ty: &Type) -> Option<Operand> {
        let others = [self.widths[0], self.widths[1], self.widths[0], self.widths[1], 1];
        let from = self.dice.pick_any(others.into_iter().filter(|&other| other != width(ty)))?;
        let op = if from > width(ty) { CastOp::Trunc } else { self.dice.pick(&[CastOp::ZExt, CastOp::SExt]) };
        let operand = self.value(&ty.with_scalar(Type::Int(from)));
        Some(self.push(Opcode::Cast(op), ty, vec![operand]))
    }

    fn extremum(&mut self, ty: &Type) -> Option<Operand> {
        let operands = self.pair(ty);
        if self.dice.one_in(8) && self.speaks(Dialect::Ranges) && width(ty) > 1 {
            let name = self.dice.pick(&["scmp", "ucmp"]);
            let call = self.intrinsic(name, &[ty, ty], ty, operands);
            return Some(self.emit(call));
        }
        let name = self.dice.pick(EXTREMA);
        Some(self.push_intrinsic(name, ty, operands))
    }

    fn bit_intrinsic(&mut self, ty: &Type) -> Option<Operand> {
        let value = self.value(ty);
        let (name, operands) = match self.dice.below(8) {
            0..4 => (self.dice.pick(WITH_POISON_FLAG), vec![value, number(&Type::BOOL, self.dice.below(2) as i64)]),
            4 => ("ctpop", vec![value]),
            5 => {
                (if width(ty).is_multiple_of(16) && self.dice.one_in(2) { "bswap" } else { "bitreverse" }, vec![value])
            }
            _ => {
                let low = if self.dice.one_in(2) { value.clone() } else { self.value_or_constant(ty) };
                (self.dice.pick(FUNNELS), vec![value, low, self.shift_amount(ty)])
            }
        };
        Some(self.push_intrinsic(name, ty, operands))
    }

    /// A saturating operation, or both results of one that reports its overflow.
    fn overflowing(&mut self, ty: &Type) -> Option<Operand> {
        let (flag, wants_flag) = (ty.with_scalar(Type::BOOL), *ty.scalar() == Type::BOOL);
        let word = if wants_flag { ty.with_scalar(self.integer_type()) } else { ty.clone() };
        let operands = self.pair(&word);
        if !wants_flag && self.dice.one_in(2) {
            let name = self.dice.pick(SATURATING);
            return Some(self.push_intrinsic(name, ty, operands));
        }
        let names = ["uadd", "sadd", "usub", "ssub", "umul", "smul"];
        let name = self.dice.pick(&names[..if width(&word) <= MAX_NONLINEAR_WIDTH { 6 } else { 4 }]);
        let fields = vec![word.clone(), flag];
        let pair = Type::Struct(StructType { name: None, fields: fields.clone(), packed: false, opaque: false }.into());
        let call = self.intrinsic(&format!("{name}.with.overflow"), &[&word], &pair, operands);
        let call = self.emit(call);
        let member = |builder: &mut Self, index: bool| {
            builder.push(Opcode::ExtractValue([index.into()].into()), &fields[usize::from(index)], vec![call.clone()])
        };
        if self.dice.one_in(2) {
            let other = member(self, !wants_flag);
            self.unused.push(other);
        }
        Some(member(self, wants_flag))
    }
}
