//! An instruction that differs from a given one in one respect.

use super::{Builder, floats, integers};
use crate::edit::free_operands;
use lockstep_ir::{BinaryOp, CastOp, Flags, FloatBinaryOp, FloatPredicate, Instruction, Opcode, Operand, Type};

const FAMILIES: [&[&str]; 6] = [
    integers::EXTREMA,
    integers::SATURATING,
    integers::WITH_POISON_FLAG,
    integers::FUNNELS,
    floats::ONE_FLOAT,
    floats::TWO_FLOATS,
];

/// Whether the generator can make values of this type.
pub(super) fn is_plain(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Int(..=256) | Type::Float(_))
        && matches!(ty.vector_shape(), None | Some((..=64, false)))
}

impl Builder<'_, '_> {
    /// A variant of a recent instruction, since many rewrites factor out what two have in common.
    pub fn twin(&mut self, ty: &Type) -> Option<Operand> {
        let originals = self.scope.iter().rev().map(|&value| &self.body.values[value]);
        let originals = originals.filter(|original| original.ty == *ty && original.opcode != Opcode::Phi).take(2);
        let original = Instruction { name: None, ..self.dice.pick_any(originals)?.clone() };
        let twin = self.varied(original);
        Some(self.emit(twin))
    }

    /// Any new operand is made at the current position.
    pub fn varied(&mut self, mut instruction: Instruction) -> Instruction {
        let free = free_operands(&self.batch.module, &instruction);
        let free: Vec<_> =
            free.into_iter().filter(|&at| is_plain(self.body.type_of(&instruction.operands[at]))).collect();
        match (self.dice.below(8), &free[..]) {
            (0 | 1, _) | (_, []) => return self.with_other_operation(instruction),
            (2, _) => {
                let possible = self.generator.dialect.flags(&instruction.opcode, &instruction.ty);
                instruction.flags ^= self.dice.pick_any(possible.iter()).unwrap_or_default();
            }
            (3, &[.., left, right]) if instruction.opcode != Opcode::Phi => {
                if self.type_of(&instruction.operands[left]) == self.type_of(&instruction.operands[right]) {
                    instruction.operands.swap(left, right);
                }
            }
            _ => {
                let position = self.dice.pick(&free);
                let (old, is_phi) = (instruction.operands[position].clone(), instruction.opcode == Opcode::Phi);
                let ty = self.type_of(&old);
                self.numbers.extend(lockstep_rules::number(&self.batch.module, &old));
                let stays_constant = matches!(old, Operand::Constant(_)) && !self.dice.one_in(4);
                let new = match is_phi || stays_constant || self.dice.one_in(6) {
                    true => self.constant(&ty).into(),
                    false => self.value(&ty),
                };
                // A phi has one value for all edges from a block.
                let from = instruction.blocks.get(position).filter(|_| is_phi);
                for (at, operand) in instruction.operands.iter_mut().enumerate() {
                    if at == position || (from.is_some() && instruction.blocks.get(at) == from) {
                        *operand = new.clone();
                    }
                }
            }
        }
        instruction
    }

    fn with_other_operation(&mut self, mut instruction: Instruction) -> Instruction {
        use CastOp::*;
        if let Some(name) = self.batch.module.called_intrinsic(&instruction)
            && let Some(family) = FAMILIES.iter().find(|family| family.contains(&name))
            && is_plain(&instruction.ty)
        {
            let (name, ty) = (self.dice.pick(family), &instruction.ty);
            let call = self.intrinsic(name, &[ty], ty, instruction.operands[1..].to_vec());
            return Instruction { flags: instruction.flags - Flags::TAIL_KINDS, name: instruction.name, ..call };
        }
        instruction.opcode = match instruction.opcode {
            Opcode::Binary(_) => Opcode::Binary(self.dice.pick(BinaryOp::ALL)),
            Opcode::FloatBinary(_) => Opcode::FloatBinary(self.dice.pick(&FloatBinaryOp::ALL[..4])),
            Opcode::ICmp(_) => Opcode::ICmp(self.integer_predicate()),
            Opcode::FCmp(_) => Opcode::FCmp(self.dice.pick(FloatPredicate::ALL)),
            Opcode::Cast(op) => {
                let twins = [[ZExt, SExt], [SiToFp, UiToFp], [FpToSi, FpToUi]];
                Opcode::Cast(twins.iter().find(|twins| twins.contains(&op)).map_or(op, |twins| self.dice.pick(twins)))
            }
            _ => return instruction,
        };
        instruction.flags &= self.generator.dialect.flags(&instruction.opcode, &instruction.ty);
        instruction
    }
}
