//! The operands, result and flags of one instruction.

use super::operation::{Input, check_flags, check_type, uniform_value, wrong_count};
use super::{Checked, Verifier, check_align, require};
use crate::{Access, Body, Call, ConstantKind, Function, Instruction, Opcode, Operand, Type};
use lockstep_bits::Bits;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

impl Verifier<'_> {
    pub(super) fn instruction(&mut self, function: &Function, body: &Body, instruction: &Instruction) -> Checked {
        let Instruction { opcode, ty, operands, blocks, .. } = instruction;
        let mut inputs = SmallVec::<[Input; 8]>::new();
        for operand in operands {
            let constant = if let Operand::Constant(constant) = operand { Some(constant) } else { None };
            constant.map(|constant| self.constant(constant)).transpose()?;
            let may_be_metadata = matches!(opcode, Opcode::Call(_) | Opcode::Invoke(_) | Opcode::Other(_));
            require!(may_be_metadata || !matches!(operand, Operand::Metadata(_)), "only a call can take metadata");
            inputs.push(Input { ty: body.type_of(operand), constant });
        }
        let has_result = match (opcode, inputs.as_slice(), blocks.len()) {
            (Opcode::Other(_), ..) => true,
            (Opcode::Phi, incoming, count) if incoming.len() == count => {
                require!(!matches!(ty, Type::Token | Type::Label | Type::Metadata), "a `phi` cannot have type `{ty}`");
                incoming.iter().try_for_each(|input| check_type("an incoming value", input.ty, ty)).map(|()| true)?
            }
            (Opcode::Alloca { element, align }, count @ ([] | [_]), 0) => {
                let is_integer = |input: &Input| matches!(input.ty, Type::Int(_));
                require!(count.iter().all(is_integer), "the number of elements must be an integer");
                require!(matches!(ty, Type::Ptr(_)), "`alloca` gives a pointer, not `{ty}`");
                self.check_sized(element, "`alloca`")?;
                check_align(*align).map(|()| true)?
            }
            (Opcode::Load(access), [address], 0) => {
                self.access(access, ty, address, "`load`", "release").map(|()| true)?
            }
            (Opcode::Store(access), [value, address], 0) => {
                self.access(access, value.ty, address, "`store`", "acquire").map(|()| false)?
            }
            (Opcode::Call(call), .., 0) | (Opcode::Invoke(call), .., 2) => {
                let bundled: usize = call.bundles.iter().map(|bundle| bundle.operand_count).sum();
                if inputs.len() != 1 + call.argument_attributes.len() + bundled {
                    return wrong_count(opcode);
                }
                self.call(call, &inputs, ty).map(|()| true)?
            }
            (Opcode::Ret, result @ ([] | [_]), 0) => {
                let (found, expected) =
                    (result.first().map_or(&Type::Void, |input| input.ty), &function.signature.result);
                require!(found == expected, "this returns `{found}`, but the function returns `{expected}`");
                false
            }
            (Opcode::Br, [], 1) | (Opcode::Unreachable, [], 0) => false,
            (Opcode::Br, [condition], 2) => check_type("the condition", condition.ty, &Type::BOOL).map(|()| false)?,
            (Opcode::Switch, [value, cases @ ..], count) if count == inputs.len() => {
                check_cases(value, cases).map(|()| false)?
            }
            (_, _, 0) => self.operation(opcode, &inputs, ty).map(|()| true)?,
            _ => return wrong_count(opcode),
        };
        require!(has_result || *ty == Type::Void, "`{}` has no result", opcode.mnemonic());
        check_flags(opcode, instruction.flags, ty)?;
        instruction.metadata.iter().try_for_each(|attachment| self.attachment(attachment, instruction))
    }

    fn access(&mut self, access: &Access, ty: &Type, address: &Input, user: &str, wrong_ordering: &str) -> Checked {
        require!(matches!(address.ty, Type::Ptr(_)), "the address of a {user} must be a pointer, not `{}`", address.ty);
        self.check_sized(ty, user)?;
        if let Some(atomic) = &access.atomic {
            require!(access.align.is_some(), "an atomic {user} must state its alignment");
            for ordering in [wrong_ordering, "acq_rel"] {
                require!(!atomic.ends_with(ordering), "a {user} cannot have the ordering `{ordering}`");
            }
        }
        check_align(access.align)
    }

    fn call(&mut self, call: &Call, inputs: &[Input], result: &Type) -> Checked {
        let (signature, arguments) = (&call.signature, call.arguments(inputs));
        require!(matches!(inputs[0].ty, Type::Ptr(_)), "the callee must be a pointer, not `{}`", inputs[0].ty);
        let (given, wanted) = (arguments.len(), signature.params.len());
        require!(
            given == wanted || given > wanted && signature.variadic,
            "the type `{signature}` takes {wanted} argument{}, but this call passes {given}",
            if wanted == 1 { "" } else { "s" }
        );
        for (argument, param) in arguments.iter().zip(&signature.params) {
            check_type("an argument", argument.ty, param)?;
        }
        check_type("the result", result, &signature.result)?;
        require!(!call.attributes.has("align"), "`align` does not apply to a call");
        let types = arguments.iter().map(|argument| argument.ty);
        self.signature_attributes((result, &call.result_attributes), types.zip(&call.argument_attributes))
    }
}

fn check_cases(value: &Input, cases: &[Input]) -> Checked {
    let Type::Int(width) = *value.ty else { return Err(format!("`switch` takes an integer, not `{}`", value.ty)) };
    let mut seen = FxHashSet::default();
    for case in cases {
        check_type("a case", case.ty, value.ty)?;
        let bits = case.constant.and_then(|constant| match &constant.kind {
            ConstantKind::Bits(bits) => Some(bits.clone()),
            _ => uniform_value(constant).map(|value| Bits::new(width, value)),
        });
        if let Some(repeated) = seen.replace(bits.ok_or("a case of a `switch` must be a number")?) {
            return Err(format!("this `switch` has the case {repeated} twice"));
        }
    }
    Ok(())
}
