//! What a call does before and after the callee runs.

use super::{Fault, Lane, Lanes, Machine, Semantics, Unsupported, attributes::Constraints, intrinsic_name};
use crate::{
    Attribute, Attributes, Call, Constant, ConstantKind, Flags, Function, FunctionType, GlobalId, Instruction, Module,
    Opcode, Operand, Type,
};

/// A call as the machine sees it, after the attributes of its arguments have been applied.
pub struct CallSite<'a, W> {
    pub call: &'a Call,
    pub callee: Lane<W>,
    /// The function that is named, if it has the call's type.
    pub direct: Option<(GlobalId, &'a Function)>,
    pub argument_types: &'a [&'a Type],
    pub arguments: Vec<Lanes<W>>,
}

impl<'a, W> CallSite<'a, W> {
    /// The function attributes of the call and of the callee's declaration.
    pub fn attributes(&self) -> impl Iterator<Item = &'a Attributes> + use<'a, W> {
        [&self.call.attributes].into_iter().chain(self.direct.map(|(_, function)| &function.attributes))
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes().any(|attributes| attributes.has(name))
    }

    pub fn argument_attributes(&self, index: usize) -> impl Iterator<Item = &'a Attributes> + use<'a, W> {
        let declared = self.direct.and_then(|(_, function)| function.param_attributes.get(index));
        [&self.call.argument_attributes[index]].into_iter().chain(declared)
    }

    pub fn result_attributes(&self) -> impl Iterator<Item = &'a Attributes> + use<'a, W> {
        [&self.call.result_attributes].into_iter().chain(self.direct.map(|(_, function)| &function.result_attributes))
    }

    /// Every attribute of the result (position 0) and of the arguments (from 1).
    pub fn value_attributes(&self) -> impl Iterator<Item = (usize, &'a Attribute)> {
        let result = self.result_attributes().map(|attributes| (0, attributes));
        let arguments =
            (0..self.arguments.len()).flat_map(|index| self.argument_attributes(index).map(move |a| (index + 1, a)));
        result.chain(arguments).flat_map(|(position, attributes)| attributes.iter().map(move |a| (position, a)))
    }
}

/// The global that a call instruction names, looking through the casts of typed pointers.
pub fn called_global(instruction: &Instruction) -> Option<GlobalId> {
    let (Opcode::Call(_) | Opcode::Invoke(_)) = instruction.opcode else { return None };
    let Operand::Constant(callee) = &instruction.operands[0] else { return None };
    let mut callee: &Constant = callee;
    loop {
        match &callee.kind {
            ConstantKind::Global(id) => return Some(*id),
            ConstantKind::Expr(expr) if expr.opcode == Opcode::Cast(crate::CastOp::Bitcast) => {
                callee = &expr.operands[0]
            }
            _ => return None,
        }
    }
}

impl Module {
    /// The intrinsic that an instruction calls, without `llvm.` and the suffixes that name types.
    pub fn called_intrinsic(&self, instruction: &Instruction) -> Option<&str> {
        intrinsic_name(&self.globals[called_global(instruction)?].name)
    }
}

impl<M: Machine> Semantics<'_, M> {
    /// An intrinsic that computes a value, named as [`intrinsic_name`] does, outside any call instruction.
    pub fn pure_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        arguments: Vec<Lanes<M::Word>>,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let signature =
            FunctionType { result: ty.clone(), params: types.iter().copied().cloned().collect(), variadic: false };
        let (attributes, result_attributes, bundles) = Default::default();
        let argument_attributes = vec![Attributes::default(); types.len()];
        let call = Call {
            signature: signature.into(),
            convention: None,
            attributes,
            result_attributes,
            argument_attributes,
            bundles,
        };
        let callee = Lane::plain(self.truth(false));
        self.intrinsic(name, flags, &CallSite { call: &call, callee, direct: None, argument_types: types, arguments })
    }

    pub(super) fn call(
        &mut self,
        instruction: &Instruction,
        call: &Call,
        types: &[&Type],
        mut operands: Vec<Lanes<M::Word>>,
        is_opaque: bool,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let mut bundled = 1 + call.argument_attributes.len();
        for bundle in &call.bundles {
            if self.module.called_intrinsic(instruction) != Some("assume") {
                return Err(Unsupported(format!("operand bundle \"{}\"", bundle.tag)));
            }
            let range = bundled..bundled + bundle.operand_count;
            bundled = range.end;
            self.assume_bundle(&bundle.tag, &types[range.clone()], &mut operands[range])?;
        }
        operands.truncate(1 + call.argument_attributes.len());
        let named = called_global(instruction).and_then(|id| Some((id, self.module.globals[id].function()?)));
        let arguments = operands.split_off(1);
        let mut callee = operands.remove(0);
        self.require_well_defined(&mut callee, Fault::BadCallee);
        let mut site = CallSite {
            call,
            callee: callee.remove(0),
            direct: named.filter(|(_, function)| function.signature == call.signature),
            argument_types: call.arguments(types),
            arguments,
        };
        if let Some((_, function)) = site.direct {
            self.machine.undefined_if(self.truth(function.convention != call.convention), Fault::BadCallee);
        }
        let constrained = self.module.called_intrinsic(instruction).and_then(super::constrained::constrained_operation);
        for index in 0..site.arguments.len() {
            if constrained.is_some() && *site.argument_types[index] == Type::Metadata {
                continue;
            }
            let mut constraints = Constraints::default();
            site.argument_attributes(index).for_each(|attributes| constraints.add_attributes(attributes));
            self.constrain(&constraints, site.argument_types[index], &mut site.arguments[index])?;
        }
        let mut constraints = Constraints::default();
        site.result_attributes().for_each(|attributes| constraints.add_attributes(attributes));
        constraints.add_metadata(self.module, &instruction.metadata);
        let intrinsic = self.module.called_intrinsic(instruction);
        let never_returns = site.has("noreturn") || matches!(intrinsic, Some("trap" | "ubsantrap"));

        let mut result = match intrinsic.filter(|_| !is_opaque) {
            Some("trap" | "ubsantrap" | "debugtrap") | None => {
                let result = self.machine.call(site)?;
                self.flagged_value(instruction.flags, &instruction.ty, result)?
            }
            Some(_) if let Some(operation) = constrained => {
                self.constrained(operation, instruction, site.argument_types, &site.arguments)?
            }
            Some(name) if name.starts_with("is.constant") => self.is_constant(instruction)?,
            Some(name) => {
                if name.starts_with("mem") && instruction.flags.intersects(Flags::TAIL | Flags::MUSTTAIL) {
                    for object in site.arguments.iter().flatten().filter_map(|lane| lane.object.as_ref()) {
                        let local = self.machine.in_own_frame(object);
                        self.machine.undefined_if(local, Fault::TailCall);
                    }
                }
                self.intrinsic(name, instruction.flags, &site)?
            }
        };
        self.machine.undefined_if(self.truth(never_returns), Fault::NoReturn);
        self.constrain(&constraints, &instruction.ty, &mut result)?;
        Ok(result)
    }
}
