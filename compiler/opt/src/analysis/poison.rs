//! Where poison and undef cannot be, and where poison must spread.

use super::{Analysis, MAX_DEPTH, deeper};
use crate::fold::{all_parts, inputs};
use lockstep_ir::{
    Attributes, BinaryOp, CastOp, ConstantKind, Flags, Instruction, Module, Opcode, Operand, Value,
    semantics::called_global,
};
use lockstep_rules::{Head, Site, number};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hazard {
    Poison,
    /// Two reads may differ.
    Undef,
}

impl Analysis<'_> {
    pub(super) fn never(&self, hazard: Hazard, operand: &Operand, depth: u32) -> bool {
        let Some((value, instruction)) = self.editor.definition(operand) else {
            let is_safe = |kind: &ConstantKind| match kind {
                ConstantKind::Undef => hazard == Hazard::Poison,
                ConstantKind::Poison => hazard == Hazard::Undef,
                // An alias may stand for any expression.
                ConstantKind::Global(id) => {
                    let global = &self.module().globals[*id];
                    global.function().is_some() || global.variable().is_some()
                }
                _ => !matches!(kind, ConstantKind::Expr(_) | ConstantKind::Other(_)),
            };
            return matches!(operand, Operand::Constant(constant) if all_parts(constant, &is_safe));
        };
        let passes_on = || match hazard {
            Hazard::Poison => self.adds_no_poison(instruction),
            Hazard::Undef => self.is_operation(instruction),
        };
        self.is_well_defined(value, instruction)
            || deeper(instruction, depth).is_some_and(|depth| {
                passes_on() && inputs(instruction).iter().all(|input| self.never(hazard, input, depth))
            })
    }

    /// Neither poison nor undef, whatever its operands are.
    fn is_well_defined(&self, value: Value, instruction: &Instruction) -> bool {
        match &instruction.opcode {
            Opcode::Freeze => true,
            Opcode::Alloca { .. } => instruction.operands.is_empty(),
            Opcode::Param => {
                let position = self.body().params.binary_search(&value);
                position.is_ok_and(|position| self.editor.function().param_attributes[position].has("noundef"))
            }
            Opcode::Load(_) => instruction.metadata.iter().any(|attachment| &*attachment.kind == "noundef"),
            Opcode::Call(call) | Opcode::Invoke(call) => {
                let callee = called_global(instruction).and_then(|id| self.module().globals[id].function());
                // LLVM ignores what the declaration of an intrinsic says.
                let callee = callee.filter(|callee| {
                    callee.signature == call.signature && self.module().called_intrinsic(instruction).is_none()
                });
                call.result_attributes.has("noundef") || callee.is_some_and(|f| f.result_attributes.has("noundef"))
            }
            _ => false,
        }
    }

    /// Whether its result depends only on its inputs, and on choices that are made once.
    fn is_operation(&self, instruction: &Instruction) -> bool {
        use Opcode::*;
        match instruction.opcode {
            Cast(CastOp::AddrSpaceCast) => false,
            Phi | GetElementPtr(_) | ExtractElement | InsertElement | ShuffleVector | ExtractValue(_)
            | InsertValue(_) => true,
            _ => Head::of(self.module(), instruction).is_some(),
        }
    }

    /// Whether it is poison only if an input is.
    fn adds_no_poison(&self, instruction: &Instruction) -> bool {
        let module = self.module();
        let second = || number(module, &inputs(instruction)[1]);
        let is_total = || match (Head::of(module, instruction), &instruction.opcode) {
            (Some((Head::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr), _)), _) => {
                second().is_some_and(|amount| amount.to_u64().is_some_and(|count| count < amount.width().into()))
            }
            (Some((Head::Intrinsic("abs" | "ctlz" | "cttz"), _)), _) => second().is_some_and(|flag| flag.is_zero()),
            (_, Opcode::Cast(CastOp::FpToUi | CastOp::FpToSi)) => false,
            (_, Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector) => false,
            _ => self.is_operation(instruction),
        };
        Flags::TAIL_KINDS.contains(instruction.flags) && is_total() && !has_poison_annotations(module, instruction)
    }

    /// The inputs of an instruction whose every lane depends on the same lane of each of them.
    fn lane_inputs<'i>(&self, instruction: &'i Instruction) -> Option<(Head, &'i [Operand])> {
        let shape = instruction.ty.vector_shape();
        Head::of(self.module(), instruction).filter(|(_, inputs)| {
            instruction.ty.scalar().member_count().is_none()
                && inputs.iter().all(|input| self.body().type_of(input).vector_shape() == shape)
        })
    }

    /// Whether `effect` is poison in each lane in which `cause` is.
    pub(super) fn implies(&self, cause: &Operand, effect: &Operand, depth: u32) -> bool {
        if self.spreads(cause, effect, MAX_DEPTH / 2) || self.never(Hazard::Poison, cause, depth) {
            return true;
        }
        let Some((_, instruction)) = self.editor.definition(cause).filter(|_| depth > 0) else { return false };
        self.adds_no_poison(instruction)
            && self
                .lane_inputs(instruction)
                .is_some_and(|(_, inputs)| inputs.iter().all(|input| self.implies(input, effect, depth - 1)))
    }

    fn spreads(&self, cause: &Operand, effect: &Operand, depth: u32) -> bool {
        let definition = self.editor.definition(effect).filter(|_| depth > 0);
        let strict_inputs = match definition.and_then(|(_, instruction)| self.lane_inputs(instruction)) {
            None | Some((Head::Freeze, _)) => &[],
            Some((Head::Select, inputs)) => &inputs[..1],
            Some((_, inputs)) => inputs,
        };
        cause == effect || strict_inputs.iter().any(|input| self.spreads(cause, input, depth - 1))
    }
}

/// Whether attributes or metadata, such as `range`, can make a call poison where its operation would not.
fn has_poison_annotations(module: &Module, instruction: &Instruction) -> bool {
    let Opcode::Call(call) = &instruction.opcode else { return false };
    let callee = called_global(instruction).and_then(|id| module.globals[id].function());
    let declared =
        callee.into_iter().flat_map(|callee| callee.param_attributes.iter().chain([&callee.result_attributes]));
    let mut all = call.argument_attributes.iter().chain([&call.result_attributes]).chain(declared);
    all.any(|attributes: &Attributes| attributes.iter().any(|a| !matches!(&*a.name, "noundef" | "immarg")))
        || instruction.metadata.iter().any(|attachment| &*attachment.kind != "dbg")
}
