//! Expressions that move lanes.

use super::{Builder, Features, builder::Production, constants::number};
use lockstep_bits::Bits;
use lockstep_ir::{CastOp, ConstantKind, Opcode, Operand, Type};

const INDEX: Type = Type::Int(32);
const REDUCTIONS: &[&str] = &["add", "and", "or", "xor", "mul", "smin", "smax", "umin", "umax"];

impl<'a, 'd> Builder<'a, 'd> {
    pub fn vector_productions(&self, ty: &Type) -> Vec<(usize, Production<'a, 'd>)> {
        match ty {
            _ if !self.has(Features::VECTORS | Features::SHUFFLES) => Vec::new(),
            Type::Vector(_) => vec![(10, Self::shuffle), (6, Self::insert), (3, Self::regroup)],
            _ => vec![(8, Self::extract), (3, Self::reduction), (3, Self::regroup)],
        }
    }

    fn shuffle(&mut self, ty: &Type) -> Option<Operand> {
        let (len, _) = ty.vector_shape()?;
        let from = if self.dice.one_in(3) { self.dice.pick(&self.lanes) } else { len };
        let (source, is_unary) = (Type::vector(ty.scalar().clone(), from), self.dice.one_in(2));
        let mut operands = match is_unary {
            true => vec![self.value(&source), ConstantKind::Poison.of(&source).into()],
            false => self.pair(&source),
        };
        let (pattern, choices) = (self.dice.below(6), if is_unary { from } else { 2 * from });
        let lane = |position: u32| {
            let index = match pattern {
                // Until LLVM 17, such a lane was undef and not poison.
                _ if self.has(Features::POISON) && self.speaks(crate::Dialect::FloatClasses) && self.dice.one_in(4) => {
                    return ConstantKind::Poison.of(&INDEX);
                }
                0 => 0,
                1 => len - 1 - position,
                2 | 3 => position + from * self.dice.within(0..=1),
                _ => self.dice.within(0..=choices - 1),
            };
            ConstantKind::Bits(Bits::new(32, (index % choices).into())).of(&INDEX)
        };
        operands.push(ConstantKind::Aggregate((0..len).map(lane).collect()).of(&Type::vector(INDEX, len)).into());
        Some(self.push(Opcode::ShuffleVector, ty, operands))
    }

    fn insert(&mut self, ty: &Type) -> Option<Operand> {
        let vector = if self.dice.one_in(4) { ConstantKind::Poison.of(ty).into() } else { self.value_or_constant(ty) };
        let operands = vec![vector, self.value_or_constant(ty.scalar()), self.lane_index(ty.vector_shape()?.0)];
        Some(self.push(Opcode::InsertElement, ty, operands))
    }

    fn extract(&mut self, ty: &Type) -> Option<Operand> {
        let operands = vec![self.value(&Type::vector(ty.clone(), self.lanes[0])), self.lane_index(self.lanes[0])];
        Some(self.push(Opcode::ExtractElement, ty, operands))
    }

    fn lane_index(&mut self, len: u32) -> Operand {
        if self.dice.one_in(6) {
            let ty = self.integer_type();
            return self.value(&ty);
        }
        number(&INDEX, self.dice.within(0..=len - 1).into())
    }

    fn reduction(&mut self, ty: &Type) -> Option<Operand> {
        let Type::Int(_) = ty else { return None };
        let vector = Type::vector(ty.clone(), self.lanes[0]);
        let (name, operand) = (format!("vector.reduce.{}", self.dice.pick(REDUCTIONS)), self.value(&vector));
        let call = self.intrinsic(&name, &[&vector], ty, vec![operand]);
        Some(self.emit(call))
    }

    /// The same bits in another number of lanes.
    fn regroup(&mut self, ty: &Type) -> Option<Operand> {
        let len = ty.vector_shape().map_or(1, |(len, _)| len);
        let total = len * ty.scalar().number_width()?;
        let fits = |other: &u32| *other != len && total.is_multiple_of(*other) && total / other <= 128;
        let other = self.dice.pick_any([1, self.lanes[0], self.lanes[1]].into_iter().filter(fits))?;
        let from = if other == 1 { Type::Int(total) } else { Type::vector(Type::Int(total / other), other) };
        let operand = self.value(&from);
        Some(self.push(Opcode::Cast(CastOp::Bitcast), ty, vec![operand]))
    }
}
