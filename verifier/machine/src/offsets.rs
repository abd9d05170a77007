//! Pointers of the source that are a constant distance from another.

use lockstep_bits::Word;
use lockstep_ir::{
    Body, Constant, ConstantKind, Flags, Module, Opcode, Operand, Type,
    semantics::{Folder, Semantics},
};

/// Unreachable code may define a value by itself.
const MAX_STEPS: usize = 32;

pub(crate) struct Offset {
    pub root: Operand,
    pub offset: i64,
    /// Each step is `inbounds`.
    pub is_in_bounds: bool,
}

/// `None` unless the operand is a pointer.
pub(crate) fn constant_offset(module: &Module, body: &Body, pointer: &Operand) -> Option<Offset> {
    let mut found = Offset { root: pointer.clone(), offset: 0, is_in_bounds: true };
    for _ in 0..MAX_STEPS {
        let (opcode, flags, operands) = match &found.root {
            &Operand::Local(value) => {
                (&body.values[value].opcode, body.values[value].flags, body.values[value].operands.clone())
            }
            Operand::Constant(Constant { kind: ConstantKind::Expr(expr), .. }) => {
                (&expr.opcode, expr.flags, expr.operands.iter().cloned().map(Operand::Constant).collect())
            }
            _ => break,
        };
        let Some(step) = step(module, body, opcode, &operands) else { break };
        let is_in_bounds = found.is_in_bounds && (step == 0 || flags.contains(Flags::INBOUNDS));
        found = Offset { root: operands[0].clone(), offset: found.offset.wrapping_add(step), is_in_bounds };
    }
    (*body.type_of(pointer) == Type::Ptr(0)).then_some(found)
}

fn step(module: &Module, body: &Body, opcode: &Opcode, operands: &[Operand]) -> Option<i64> {
    let Opcode::GetElementPtr(_) = opcode else { return None };
    let mut semantics = Semantics { module, machine: &mut Folder::default() };
    let types: Vec<_> = operands.iter().map(|operand| body.type_of(operand)).collect();
    let mut values = vec![semantics.constant(&ConstantKind::Zero.of(types[0])).ok()?];
    for index in &operands[1..] {
        let Operand::Constant(index) = index else { return None };
        values.push(semantics.constant(index).ok()?);
    }
    let moved = semantics.compute(opcode, Flags::empty(), types[0], &types, &values).ok()?;
    Some(moved.first()?.bits.resize_signed(64).low_u64() as i64)
}
