//! Stack objects, and whether their addresses go anywhere but into plain accesses.

use super::effects::MemoryOp;
use crate::editor::Editor;
use lockstep_ir::{CastOp, Instruction, Opcode, Type, Value};
use lockstep_rules::{has_known_layout, number};

/// All that is done with a stack object whose address does not escape.
#[derive(Default)]
pub struct StackUses {
    /// The pointers that are computed from it.
    pub pointers: Vec<Value>,
    /// Each is a [`MemoryOp`].
    pub accesses: Vec<Value>,
}

impl StackUses {
    pub fn of(editor: &Editor<'_>, object: Value) -> Option<Self> {
        let alloca = &editor.body.values[object];
        if !matches!(alloca.opcode, Opcode::Alloca { .. }) || !alloca.flags.is_empty() {
            return None;
        }
        let (mut uses, mut stack) = (Self::default(), vec![object]);
        while let Some(pointer) = stack.pop() {
            for (user, position) in editor.uses(pointer) {
                let instruction = &editor.body.values[user];
                match MemoryOp::of(editor, instruction) {
                    Some(MemoryOp::Store { .. }) if position == 0 => return None,
                    Some(_) => uses.accesses.push(user),
                    None if moves_pointer(instruction) => {
                        uses.pointers.push(user);
                        stack.push(user);
                    }
                    None => return None,
                }
            }
        }
        uses.accesses.sort_unstable();
        uses.accesses.dedup();
        Some(uses)
    }
}

/// Whether it gives one pointer into the object of its first operand.
pub fn moves_pointer(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::GetElementPtr(_) | Opcode::Cast(CastOp::Bitcast))
        && matches!(instruction.ty, Type::Ptr(_))
}

/// The bytes that an `alloca` reserves, if that is known.
pub fn allocated_size(editor: &Editor<'_>, alloca: &Instruction) -> Option<u64> {
    let Opcode::Alloca { element, .. } = &alloca.opcode else { return None };
    let count = alloca.operands.first().map_or(Some(1), |count| number(editor.module, count)?.to_u64())?;
    editor.module.layout.alloc_size(element).filter(|_| has_known_layout(editor.module))?.checked_mul(count)
}
