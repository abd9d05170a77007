//! Turns a `getelementptr` with constant indices into one byte offset, which is the form that rules match.

use crate::{editor::Editor, excerpt::Proposal, fold::byte_offset};
use lockstep_ir::{Instruction, Opcode, Operand, Type, Value};
use lockstep_rules::splat;

pub const CONST_OFFSET: &str = "gep.const-offset";

/// The flags stay: if no step leaves the object or wraps, neither does their sum.
pub fn constant_offset(editor: &mut Editor<'_>, root: Value) -> Option<Proposal> {
    let instruction = &editor.body.values[root];
    let Instruction { opcode: Opcode::GetElementPtr(source), ty: ty @ Type::Ptr(space), operands, flags, .. } =
        instruction
    else {
        return None;
    };
    let index_type = Type::Int(editor.module.layout.index_width(*space));
    if *source == Type::Int(8) && matches!(&operands[1..], [index] if *editor.body.type_of(index) == index_type) {
        return None;
    }
    let offset = byte_offset(editor.module, instruction)?;
    let operands = vec![operands[0].clone(), Operand::Constant(splat(&index_type, offset))];
    let bytes =
        Instruction { flags: *flags, ..Instruction::new(Opcode::GetElementPtr(Type::Int(8)), ty.clone(), operands) };
    Some(Proposal::single(editor, CONST_OFFSET, root, Vec::new(), bytes))
}
