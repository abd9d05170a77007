//! Small changes to functions, shared by the generator, the mutator and the reducer.

use lockstep_ir::{
    Body, Function, FunctionType, Global, GlobalId, GlobalKind, Instruction, Module, Name, Opcode, Operand, Type, Value,
};

pub fn body(module: &Module, id: GlobalId) -> &Body {
    module.globals[id].function().and_then(|function| function.body.as_ref()).expect("a definition")
}

/// The function's attributes and signature are the caller's to update.
pub fn add_parameter(body: &mut Body, ty: &Type) -> Value {
    let parameter = body.values.push(Instruction::new(Opcode::Param, ty.clone(), Vec::new()));
    body.params.push(parameter);
    parameter
}

/// Makes the signature agree with the parameters and the returns of the body.
pub fn update_signature(function: &mut Function) {
    let body = function.body.as_ref().expect("a definition");
    let returned = body.instructions().find(|(_, instruction)| instruction.opcode == Opcode::Ret);
    let result = match returned {
        Some((_, ret)) => ret.operands.first().map_or(&Type::Void, |operand| body.type_of(operand)),
        None => &function.signature.result,
    };
    let params = body.params.iter().map(|&param| body.values[param].ty.clone()).collect();
    function.signature = FunctionType { result: result.clone(), params, variadic: function.signature.variadic }.into();
    function.param_attributes.resize(body.params.len(), Default::default());
}

pub fn replace_uses(body: &mut Body, replacement: impl Fn(Value) -> Option<Operand>) {
    for operand in body.values.values_mut().flat_map(|instruction| &mut instruction.operands) {
        if let Some(new) = if let Operand::Local(value) = operand { replacement(*value) } else { None } {
            *operand = new;
        }
    }
}

/// Adds a variant of a function as an external one with a new name.
pub fn add_variant(module: &mut Module, original: GlobalId, function: Function) -> Name {
    let names = (module.globals.len()..).map(|number| format!("{}.v{number}", module.globals[original].name));
    let name: Name = names.into_iter().find(|name| module.global(name).is_none()).expect("endless names").into();
    let Global { address_space, details, .. } = &module.globals[original];
    let mut variant =
        Global { address_space: *address_space, ..Global::new(name.clone(), GlobalKind::Function(function)) };
    (variant.details.constants, variant.details.gc) = (details.constants.clone(), details.gc.clone());
    module.add(variant);
    name
}

/// The positions of the operands that may be any value of their type.
pub fn free_operands(module: &Module, instruction: &Instruction) -> Vec<usize> {
    let intrinsic = module.called_intrinsic(instruction);
    let is_free = |&(position, operand): &(usize, &Operand)| match (&instruction.opcode, operand) {
        (_, Operand::Metadata(_) | Operand::InlineAsm(_)) | (Opcode::Other(_) | Opcode::Alloca { .. }, _) => false,
        (Opcode::Call(call) | Opcode::Invoke(call), _) if !(1..=call.argument_attributes.len()).contains(&position) => {
            false
        }
        (Opcode::Call(_), _) if intrinsic.is_some_and(|name| name.starts_with("lifetime.")) => false,
        // Any other constant may be an immediate.
        (Opcode::Call(_), Operand::Constant(constant)) if intrinsic.is_some() => {
            constant.ty == instruction.ty
                && constant.ty != Type::BOOL
                && !intrinsic.is_some_and(has_immediate_of_its_type)
        }
        (Opcode::ShuffleVector, _) | (Opcode::GetElementPtr(_), Operand::Constant(_)) => position < 2,
        (Opcode::Switch, _) => position == 0,
        _ => true,
    };
    instruction.operands.iter().enumerate().filter(is_free).map(|(position, _)| position).collect()
}

fn has_immediate_of_its_type(intrinsic: &str) -> bool {
    intrinsic.contains(".fix")
}
