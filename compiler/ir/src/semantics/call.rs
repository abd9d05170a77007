//! What a call does before and after the callee runs.

use super::{Fault, Lane, Lanes, Machine, Plan, Semantics, Unsupported, attributes::Constraints, intrinsic_name};
use crate::{
    Attribute, Attributes, Call, Constant, ConstantKind, Flags, Function, FunctionType, GlobalId, Instruction,
    Metadata, Module, Opcode, Operand, Type,
};
use lockstep_bits::Word;

/// A call as the machine sees it, after the attributes of its arguments have been applied.
pub struct CallSite<'a, W> {
    pub call: &'a Call,
    pub callee: Lane<W>,
    /// The function that is named, if it has the call's type.
    pub direct: Option<(GlobalId, &'a Function)>,
    pub argument_types: &'a [&'a Type],
    pub arguments: Vec<Lanes<W>>,
    /// The operands of its bundles.
    pub bundled: Vec<(Type, Lanes<W>)>,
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

    /// The functions of a call's `!callees`.
    pub fn listed_callees<'a>(&'a self, call: &'a Instruction) -> Option<impl Iterator<Item = &'a Constant>> {
        let list = call.metadata.iter().find(|attached| &*attached.kind == "callees")?;
        let Metadata::Tuple { items, .. } = self.resolve(&list.node) else { return None };
        Some(items.iter().filter_map(|item| if let Metadata::Constant(callee) = item { Some(callee) } else { None }))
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
        let site =
            CallSite { call: &call, callee, direct: None, argument_types: types, arguments, bundled: Vec::new() };
        self.intrinsic(name, flags, &site)
    }

    pub(super) fn call(
        &mut self,
        plan: &Plan<'_>,
        instruction: &Instruction,
        call: &Call,
        types: &[&Type],
        mut operands: Vec<Lanes<M::Word>>,
        is_opaque: bool,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let intrinsic = self.module.called_intrinsic(instruction);
        let first_bundled = 1 + call.argument_attributes.len();
        let mut next = first_bundled;
        for bundle in &call.bundles {
            let range = next..next + bundle.operand_count;
            next = range.end;
            if intrinsic == Some("assume") {
                self.assume_bundle(&bundle.tag, &types[range.clone()], &mut operands[range])?;
            } else if !M::HAS_EVENTS || (intrinsic.is_some() && !is_opaque) {
                return Err(Unsupported(format!("operand bundle \"{}\"", bundle.tag)));
            }
        }
        let bundled = types[first_bundled..].iter().copied().cloned().zip(operands.split_off(first_bundled)).collect();
        let arguments = operands.split_off(1);
        let mut callee = operands.remove(0);
        self.require_well_defined(&mut callee, Fault::BadCallee);
        let callee = callee.remove(0);
        self.require_listed(instruction, &callee)?;
        let direct = plan.callee(instruction);
        let mut site = CallSite { call, callee, direct, argument_types: call.arguments(types), arguments, bundled };
        if let Some((_, function)) = site.direct {
            self.machine.undefined_if(self.truth(function.convention != call.convention), Fault::BadCallee);
        }
        let constrained = self.module.called_intrinsic(instruction).and_then(super::constrained::constrained_operation);
        for index in 0..site.arguments.len() {
            if constrained.is_some() && *site.argument_types[index] == Type::Metadata {
                continue;
            }
            let mut constraints = Constraints::default();
            site.argument_attributes(index).for_each(|attributes| constraints.add_attributes(self.module, attributes));
            self.constrain(&constraints, site.argument_types[index], &mut site.arguments[index])?;
        }
        let mut constraints = Constraints::default();
        site.result_attributes().for_each(|attributes| constraints.add_attributes(self.module, attributes));
        constraints.add_metadata(self.module, &instruction.metadata);
        let is_returned = |index: &usize| {
            *site.argument_types[*index] == instruction.ty
                && site.argument_attributes(*index).any(|a| a.has("returned"))
        };
        let mut returned = (0..site.arguments.len()).find(is_returned).map(|index| site.arguments[index].clone());
        let never_returns = site.has("noreturn") || matches!(intrinsic, Some("trap" | "ubsantrap"));

        let mut result = match intrinsic.filter(|_| !is_opaque) {
            Some("trap" | "ubsantrap" | "debugtrap" | "invariant.start") | None => {
                let result = self.machine.call(site)?;
                returned.iter_mut().for_each(|lanes| self.machine.reread(lanes));
                self.flagged_value(instruction.flags, &instruction.ty, returned.unwrap_or(result))?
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

    /// `!callees`.
    fn require_listed(&mut self, instruction: &Instruction, callee: &Lane<M::Word>) -> Result<(), Unsupported> {
        let module = self.module;
        let Some(listed) = module.listed_callees(instruction) else { return Ok(()) };
        let mut is_listed = self.truth(false);
        for function in listed.filter(|function| matches!(function.ty, Type::Ptr(_))) {
            is_listed =
                is_listed.or(&self.constant(function)?[0].bits.resize(callee.bits.width()).equals(&callee.bits));
        }
        self.machine.undefined_if(is_listed.not(), Fault::BadCallee);
        Ok(())
    }
}
