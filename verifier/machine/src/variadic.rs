//! Functions that call `va_start`, for targets whose `va_list` is one pointer.
//!
//! Such a function saves the argument registers that it does not name just below the arguments on the stack, so that
//! the pointer walks through both. The source gets those registers as parameters, and saves them in a global that is
//! anchored there and has no known end.

use crate::{
    Program,
    abi::{Argument, Extension, Interface, Scalar},
    placement::Region,
};
use lockstep_bits::Bits;
use lockstep_codegen::{Home, Placement};
use lockstep_ir::{
    Access, ArrayType, ConstantKind, Function, FunctionType, GlobalId, GlobalKind, Instruction, Module, Opcode,
    Operand, Type, Variable,
};
use lockstep_refine::Anchored;

/// Rewrites a function and its interface. Gives where the registers are saved, unless the function never asks.
pub(crate) fn expand(
    program: &Program<'_>,
    module: &mut Module,
    function: &mut Function,
    interface: &mut Interface,
) -> Option<Region> {
    let uses_them =
        function.body.as_ref()?.instructions().any(|(_, it)| module.called_intrinsic(it) == Some("va_start"));
    let saved = interface.registers..program.backend().registers().arguments.len();
    let area =
        (uses_them && function.signature.variadic).then(|| declare_area(module, program.word_bits(), saved.len()));
    let (word, word_len) = (Type::Int(program.word_bits()), i64::from(program.word_bits() / 8));
    let body = function.body.as_mut()?;
    let access = || Access { align: Some(word_len as u64), atomic: None };
    let store =
        |value: Operand, address: Operand| Instruction::new(Opcode::Store(access()), Type::Void, vec![value, address]);
    for block in body.order.clone() {
        let mut code = Vec::new();
        for value in body.blocks[block].instructions.clone() {
            let call = body.values[value].clone();
            match (module.called_intrinsic(&call), &call.operands[..], area) {
                (Some("va_end"), ..) => continue,
                (Some("va_start"), [_, list], Some(area)) => {
                    body.values[value] = store(module.address_of(area), list.clone())
                }
                (Some("va_copy"), [_, to, from], _) => {
                    code.push(body.values.push(Instruction::new(
                        Opcode::Load(access()),
                        Type::Ptr(0),
                        vec![from.clone()],
                    )));
                    body.values[value] = store(code[code.len() - 1].into(), to.clone());
                }
                _ => {}
            }
            code.push(value);
        }
        body.blocks[block].instructions = code;
    }

    let (area, mut params, mut saves) = (area?, function.signature.params.clone(), Vec::new());
    for (index, position) in saved.clone().enumerate() {
        let name = program.backend().register_names()[usize::from(program.argument_register(position))];
        let param = body
            .values
            .push(Instruction { name: Some(name.into()), ..Instruction::new(Opcode::Param, word.clone(), Vec::new()) });
        let index = ConstantKind::Bits(Bits::new(program.word_bits(), index as u64)).of(&word);
        let step = Instruction::new(
            Opcode::GetElementPtr(word.clone()),
            Type::Ptr(0),
            vec![module.address_of(area), index.into()],
        );
        let address = body.values.push(step);
        saves.extend([address, body.values.push(store(param.into(), address.into()))]);
        let scalar = Scalar {
            path: Vec::new(),
            ty: word.clone(),
            offset: 0,
            width: program.word_bits(),
            extension: Extension::Any,
            specified_width: program.word_bits(),
        };
        let placement = Placement::Words([Home::Register(position)].into_iter().collect());
        interface.arguments.push(Argument { position: body.params.len(), scalar, placement });
        body.params.push(param);
        params.push(word.clone());
        function.param_attributes.push(Default::default());
    }
    let entry = body.entry();
    body.blocks[entry].instructions.splice(..0, saves);
    function.signature = FunctionType { params, ..(*function.signature).clone() }.into();
    let end = interface.stack_len as i64;
    Some(Region { bytes: end - saved.len() as i64 * word_len..end, object: Some(Anchored::Global(area)) })
}

fn declare_area(module: &mut Module, word_bits: u32, words: usize) -> GlobalId {
    let ty = Type::Array(ArrayType { element: Type::Int(word_bits), len: words as u64 }.into());
    let variable =
        Variable { ty, constant: false, thread_local: false, externally_initialized: false, initializer: None };
    // No global of a module that was read has a zero byte in its name.
    module.declare("variadic\0arguments", || GlobalKind::Variable(variable))
}
