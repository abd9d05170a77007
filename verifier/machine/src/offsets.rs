//! Pointers of the source that are a constant distance from another.

use lockstep_ir::{Body, Constant, ConstantKind, Flags, Module, Operand, Type, semantics::constant_step};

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
        let Some(step) = constant_step(module, body, opcode, &operands) else { break };
        let is_in_bounds = found.is_in_bounds && (step == 0 || flags.contains(Flags::INBOUNDS));
        found = Offset { root: operands[0].clone(), offset: found.offset.wrapping_add(step), is_in_bounds };
    }
    (*body.type_of(pointer) == Type::Ptr(0)).then_some(found)
}
