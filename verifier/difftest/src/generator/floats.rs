//! Expressions that take or give floats.

use super::{Builder, Features, builder::Production, constants::number};
use crate::Dialect;
use lockstep_ir::{CastOp, FloatBinaryOp::*, FloatPredicate, Opcode, Operand, Type};

/// Intrinsics that take the same operands.
pub(super) const TWO_FLOATS: &[&str] = &["copysign", "copysign", "minnum", "maxnum", "minimum", "maximum"];
pub(super) const ONE_FLOAT: &[&str] = &["fabs", "floor", "ceil", "trunc", "round", "roundeven", "sqrt"];

impl<'a, 'd> Builder<'a, 'd> {
    pub fn float_productions(&self) -> Vec<(usize, Production<'a, 'd>)> {
        vec![
            (self.weight(Features::FLOAT_ARITHMETIC, 10), |builder, ty| {
                let (op, operands) = (builder.dice.pick(&[FAdd, FSub, FMul, FDiv]), builder.pair(ty));
                Some(builder.push(Opcode::FloatBinary(op), ty, operands))
            }),
            (self.weight(Features::FLOAT_ARITHMETIC, 2), |builder, ty| {
                let (name, operands) = (builder.dice.pick(ONE_FLOAT), vec![builder.value(ty)]);
                Some(builder.push_intrinsic(name, ty, operands))
            }),
            (self.weight(Features::FLOAT_ARITHMETIC, 1), |builder, ty| {
                let operands = [builder.pair(ty), vec![builder.value_or_constant(ty)]].concat();
                Some(builder.push_intrinsic("fma", ty, operands))
            }),
            (4, |builder, ty| {
                let operands = vec![builder.value(ty)];
                Some(builder.push(Opcode::FNeg, ty, operands))
            }),
            (3, |builder, ty| {
                let operands = vec![builder.value(ty)];
                Some(builder.push_intrinsic("fabs", ty, operands))
            }),
            (self.weight(Features::EXTREMA, 5) + 1, |builder, ty| {
                let (name, operands) = (builder.dice.pick(TWO_FLOATS), builder.pair(ty));
                Some(builder.push_intrinsic(name, ty, operands))
            }),
            (self.weight(Features::CASTS, 9) + 1, Self::cast_to_float),
        ]
    }

    fn cast_to_float(&mut self, ty: &Type) -> Option<Operand> {
        let width = ty.scalar().number_width()?;
        let other = self.formats.into_iter().find(|format| format.width() != width);
        let (op, from) = match (self.dice.below(5), other) {
            (0 | 1, Some(format)) => {
                (if format.width() > width { CastOp::FpTrunc } else { CastOp::FpExt }, Type::Float(format))
            }
            (2, _) => (CastOp::Bitcast, Type::Int(width)),
            _ => (self.dice.pick(&[CastOp::SiToFp, CastOp::UiToFp]), self.integer_type()),
        };
        let operand = self.value(&ty.with_scalar(from));
        Some(self.push(Opcode::Cast(op), ty, vec![operand]))
    }

    pub fn float_to_integer(&mut self, ty: &Type) -> Option<Operand> {
        let from = ty.with_scalar(self.float_type());
        let can_bitcast = from.scalar().number_width() == ty.scalar().number_width() && !self.dice.one_in(3);
        let op = if can_bitcast { CastOp::Bitcast } else { self.dice.pick(&[CastOp::FpToSi, CastOp::FpToUi]) };
        let operand = self.value(&from);
        Some(self.push(Opcode::Cast(op), ty, vec![operand]))
    }

    pub fn float_comparison(&mut self, ty: &Type) -> Operand {
        let compared = ty.with_scalar(self.float_type());
        if self.speaks(Dialect::FloatClasses) && self.dice.one_in(6) {
            let operands = vec![self.value(&compared), number(&Type::Int(32), self.float_class() as i64)];
            let call = self.intrinsic("is.fpclass", &[&compared], ty, operands);
            return self.emit(call);
        }
        let (predicate, operands) = (self.dice.pick(FloatPredicate::ALL), self.pair(&compared));
        self.push(Opcode::FCmp(predicate), ty, operands)
    }
}
