//! Instructions whose effect has no model, but which can be compared: both sides must do the same, in the same order.

use super::{Folder, Lanes, Semantics};
use crate::{Body, ConstantKind, Flags, Instruction, Module, Opcode, Operand, Piece};

const INSTRUCTIONS: [&str; 6] = ["fence", "atomicrmw", "cmpxchg", "va_arg", "landingpad", "resume"];
/// Intrinsics that mean more than a call can: they depend on their place, or move control.
const NOT_LIKE_CALLS: [&str; 7] = ["coro.", "eh.", "experimental.", "local", "seh.", "call.", "stack"];

pub(super) fn is_opaque(module: &Module, body: &Body, instruction: &Instruction) -> bool {
    match &instruction.opcode {
        Opcode::Load(access) | Opcode::Store(access) => {
            access.atomic.is_some() || instruction.flags.contains(Flags::VOLATILE)
        }
        // Its text must not name anything that is not among its operands.
        Opcode::Other(other) => {
            INSTRUCTIONS.contains(&&*other.mnemonic)
                && !other
                    .pieces
                    .iter()
                    .any(|piece| matches!(piece, Piece::Text(text) if text.contains(['@', '%', '!'])))
        }
        Opcode::Call(call) => {
            let arguments = call.arguments(&instruction.operands);
            let number = |position: usize| match arguments.get(position) {
                Some(Operand::Constant(crate::Constant { kind: ConstantKind::Bits(bits), .. })) => bits.to_u64(),
                _ => None,
            };
            match module.called_intrinsic(instruction).map(|name| name.trim_end_matches(".inline")) {
                None => matches!(instruction.operands[0], Operand::InlineAsm(_)),
                Some("memset" | "memcpy" | "memmove") => number(arguments.len().wrapping_sub(1)) != Some(0),
                Some("eh.typeid.for" | "experimental.guard" | "experimental.deoptimize") => true,
                Some(name)
                    if name.starts_with("lifetime.") || NOT_LIKE_CALLS.iter().any(|start| name.starts_with(start)) =>
                {
                    false
                }
                Some(name) if name.starts_with("is.constant") => false,
                Some(name) => !is_modelled(module, body, name, instruction, arguments),
            }
        }
        _ => false,
    }
}

/// Whether the semantics can run the intrinsic, found by running it on zeros.
fn is_modelled(module: &Module, body: &Body, name: &str, call: &Instruction, arguments: &[Operand]) -> bool {
    let mut semantics = Semantics { module, machine: &mut Folder { is_probe: true, ..Folder::default() } };
    let types: Vec<_> = arguments.iter().map(|argument| body.type_of(argument)).collect();
    let zeros: Result<Vec<Lanes<_>>, _> =
        types.iter().map(|ty| semantics.constant(&ConstantKind::Zero.of(ty))).collect();
    zeros.and_then(|zeros| semantics.pure_intrinsic(name, call.flags, &call.ty, &types, zeros)).is_ok()
}

/// All that an opaque instruction other than a call says, apart from its operands.
pub(super) fn description(instruction: &Instruction) -> String {
    format!("{:?} {:?}", instruction.opcode, instruction.flags)
}
