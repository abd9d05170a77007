//! Turns a `getelementptr` with constant indices into one byte offset, which is the form that rules match.

use crate::{editor::Editor, excerpt::Proposal, fold::evaluate};
use lockstep_bits::Word;
use lockstep_ir::{Constant, ConstantKind, Instruction, Opcode, Operand, Type, Value, semantics::Folder};
use lockstep_rules::{has_known_layout, splat};

pub const CONST_OFFSET: &str = "gep.const-offset";

/// The flags stay: if no step leaves the object or wraps, neither does their sum.
pub fn constant_offset(editor: &mut Editor<'_>, root: Value) -> Option<Proposal> {
    let Instruction {
        opcode: opcode @ Opcode::GetElementPtr(source), ty: ty @ Type::Ptr(space), operands, flags, ..
    } = &editor.body.values[root]
    else {
        return None;
    };
    let width = editor.module.layout.index_width(*space);
    let null = Constant { ty: ty.clone(), kind: ConstantKind::Zero };
    let indices = operands[1..].iter().map(|index| match index {
        Operand::Constant(index @ Constant { kind: ConstantKind::Bits(_) | ConstantKind::Zero, .. }) => Some(index),
        _ => None,
    });
    let inputs = [Some(&null)].into_iter().chain(indices).collect::<Option<Vec<_>>>()?;
    let is_done = *source == Type::Int(8) && matches!(inputs[1..], [index] if index.ty == Type::Int(width));
    if is_done || !has_known_layout(editor.module) {
        return None;
    }
    let unflagged = Instruction::new(opcode.clone(), ty.clone(), Vec::new());
    let offset = evaluate(editor.module, &mut Folder::default(), &unflagged, &inputs)?[0].bits.resize(width);
    let operands = vec![operands[0].clone(), Operand::Constant(splat(&Type::Int(width), offset))];
    let bytes =
        Instruction { flags: *flags, ..Instruction::new(Opcode::GetElementPtr(Type::Int(8)), ty.clone(), operands) };
    Some(Proposal::single(editor, CONST_OFFSET, root, Vec::new(), bytes))
}
