//! Known bits and sign bits: the walk that applies the transfer functions.

use super::{
    Analysis, deeper,
    poison::Hazard,
    transfer::{Known, TRANSFERS},
};
use lockstep_bits::Bits;
use lockstep_ir::{Constant, ConstantKind, Instruction, Opcode, Operand, Type};
use lockstep_rules::{Head, Site, number};
use smallvec::SmallVec;

impl Analysis<'_> {
    /// # Panics
    /// If the operand is not an integer or a vector of them.
    pub(super) fn known(&self, operand: &Operand, depth: u32) -> Known<Bits> {
        let width = self.width(operand).expect("an integer");
        let found = match operand {
            Operand::Local(value) => self.known_result(&self.body().values[*value], width, depth),
            Operand::Constant(Constant { ty: Type::Vector(_), kind: ConstantKind::Aggregate(lanes) }) => {
                let lanes = lanes.iter().map(|lane| self.known(&Operand::Constant(lane.clone()), depth));
                lanes.reduce(|a, b| a.either(&b))
            }
            _ => number(self.module(), operand).map(|bits| Known::exactly(&bits)),
        };
        found.unwrap_or_else(|| Known::nothing(&Bits::zero(width)))
    }

    fn width(&self, operand: &Operand) -> Option<u32> {
        if let Type::Int(width) = self.body().type_of(operand).scalar() { Some(*width) } else { None }
    }

    /// Flags are ignored, since on integers they only add poison.
    fn known_result(&self, instruction: &Instruction, width: u32, depth: u32) -> Option<Known<Bits>> {
        let depth = deeper(instruction, depth)?;
        if instruction.opcode == Opcode::Phi {
            return instruction.operands.iter().map(|input| self.known(input, depth)).reduce(|a, b| a.either(&b));
        }
        let (head, inputs) = Head::of(self.module(), instruction)?;
        if head == Head::Freeze {
            return self.never(Hazard::Poison, &inputs[0], depth).then(|| self.known(&inputs[0], depth));
        }
        let transfer = TRANSFERS.iter().find(|transfer| transfer.head == head)?;
        if !transfer.widths.contains(&width) || !inputs.iter().all(|input| self.width(input).is_some()) {
            return None;
        }
        if matches!(head, Head::Cast(_)) && !transfer.widths.contains(&self.width(&inputs[0])?) {
            return None;
        }
        let inputs: SmallVec<[_; 3]> = inputs.iter().map(|input| self.known(input, depth)).collect();
        Some(transfer.apply(&inputs, width))
    }
}
