//! Function attributes that change what floats mean, and the code that is left without a model by them.

use super::{
    Denormals, Unsupported, constrained::constrained_operation, denormal::is_flushable, long_double::is_float_operation,
};
use crate::{Attribute, AttributeValue, Body, Function, Instruction, Module, Opcode, Type};

fn changes_floats(attribute: &Attribute) -> bool {
    match &attribute.value {
        AttributeValue::String(Some(value)) if attribute.name.starts_with("denormal-fp-math") => {
            value.split(',').any(|mode| mode != "ieee")
        }
        AttributeValue::String(Some(value)) => attribute.name.ends_with("-fp-math") && &**value == "true",
        _ => &*attribute.name == "strictfp",
    }
}

/// The attribute, if any, by which floats in this function are not plain IEEE 754.
pub fn float_environment(function: &Function) -> Option<&Attribute> {
    function.attributes.iter().find(|attribute| changes_floats(attribute))
}

/// Moving a float is the same in any environment, and a constrained intrinsic says itself how strict it is.
fn depends_on(attribute: &Attribute, module: &Module, body: &Body, instruction: &Instruction) -> bool {
    let types = instruction.operands.iter().map(|operand| body.type_of(operand));
    let has_floats = types.chain([&instruction.ty]).any(|ty| ty.scalar().is_floating_point());
    let is_strict = &*attribute.name == "strictfp";
    has_floats
        && match (&instruction.opcode, module.called_intrinsic(instruction)) {
            _ if !is_strict && !attribute.name.starts_with("denormal") => true,
            (Opcode::FNeg, _) | (_, Some("fabs" | "copysign" | "is.fpclass")) => false,
            (_, Some(name)) => !is_strict || constrained_operation(name).is_none(),
            (opcode, None) => is_float_operation(opcode),
        }
}

/// How subnormal numbers are flushed, if that matters. An error if some instruction has no model in the environment.
pub(super) fn denormals(module: &Module, function: &Function, body: &Body) -> Result<Option<Denormals>, Unsupported> {
    let mut denormals = None;
    for attribute in function.attributes.iter().filter(|attribute| changes_floats(attribute)) {
        for (_, instruction) in body.instructions().filter(|(_, it)| depends_on(attribute, module, body, it)) {
            let mut types = instruction.operands.iter().map(|operand| body.type_of(operand)).chain([&instruction.ty]);
            let is_ieee = !types.any(|ty| matches!(ty.scalar(), Type::X86Fp80 | Type::PpcFp128));
            if !(attribute.name.starts_with("denormal") && is_ieee && is_flushable(module, instruction)) {
                return Err(Unsupported(format!("attribute {attribute}")));
            }
            denormals = Some(Denormals::of(function)?);
        }
    }
    Ok(denormals)
}
