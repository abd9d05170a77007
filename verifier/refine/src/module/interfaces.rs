//! Giving an internal function one interface on both sides, so that it can be checked apart from its callers.
//!
//! Only what all of its calls show is used: a parameter or a result that is constant or unused, a range, and the convention.

use super::{
    calls::Calls,
    edits::{Edits, Site, body, body_mut},
    mentions,
    state::Offsets,
};
use lockstep_ir::{
    AttributeValue, Attributes, Call, Constant, ConstantKind, Function, GlobalId, Instruction, Module, Opcode, Operand,
    Type, Value,
    interpreter::{Interpreter, Limits},
    semantics::called_global,
};
use std::sync::Arc;

/// A constant is followed down this many calls.
const MAX_ROUNDS: usize = 8;
const LIMITS: Limits = Limits { steps: 10_000, call_depth: 1 };
/// On a value that is not used, these make nothing undefined.
const IDLE_ATTRIBUTES: [&str; 12] = [
    "signext",
    "zeroext",
    "nonnull",
    "align",
    "range",
    "nofpclass",
    "readonly",
    "readnone",
    "writeonly",
    "captures",
    "nofree",
    "noalias",
];

/// A function with all of its calls.
struct Internal<'a> {
    module: &'a mut Module,
    id: GlobalId,
    sites: &'a [Site],
}

pub(super) fn align([source, target]: &mut [Module; 2]) {
    let calls = [Calls::of(source), Calls::of(target)];
    let pair = |id: GlobalId| {
        let twin = target.global(&source.globals[id].name)?;
        let is_plain = |(module, calls, id): (&Module, &Calls, GlobalId)| {
            let function = module.globals[id].function().filter(|it| it.body.is_some() && !it.signature.variadic);
            let makes_tail_call =
                mentions::code(&module.globals[id]).any(|(_, it)| it.flags.contains(lockstep_ir::Flags::MUSTTAIL));
            calls.are_all_known(module, id)
                && !makes_tail_call
                && function.is_some_and(|it| !it.attributes.has("allocsize") && !it.attributes.has("naked"))
        };
        [(&*source, &calls[0], id), (&*target, &calls[1], twin)].into_iter().all(is_plain).then_some([id, twin])
    };
    let pairs: Vec<_> = source.definitions().filter_map(pair).collect();
    for _ in 0..MAX_ROUNDS {
        let mut has_changed = false;
        for &[id, twin] in &pairs {
            let old = Internal { module: source, id, sites: calls[0].sites(id) };
            has_changed |= align_one(old, Internal { module: target, id: twin, sites: calls[1].sites(twin) });
        }
        if !has_changed {
            break;
        }
    }
}

fn align_one(mut old: Internal<'_>, mut new: Internal<'_>) -> bool {
    old.module.globals[old.id].unnamed_addr = new.module.globals[new.id].unnamed_addr;
    let convention = new.function().convention.clone();
    if old.function().convention != convention {
        old.function_mut().convention = convention.clone();
        old.each_call(|call, _| call.convention = convention.clone());
    }
    let count = |it: &Internal<'_>| it.function().signature.params.len();
    let (has_same_params, mut has_changed) =
        (old.function().signature.params == new.function().signature.params, false);
    for index in (0..count(&old)).rev() {
        if has_same_params {
            has_changed |= old.gain_range(index, &new.function().param_attributes[index]).is_some();
        }
        if has_same_params && new.uses_param(index) {
            continue;
        }
        has_changed |= old.uses_param(index) && old.substitute_constant(index).is_some();
        if !old.uses_param(index) && (!has_same_params || new.may_drop_param(index)) {
            old.drop_param(index);
            has_same_params.then(|| new.drop_param(index));
            has_changed = true;
        }
    }
    for index in (0..count(&new)).rev().filter(|_| !has_same_params) {
        if count(&new) > count(&old) && new.may_drop_param(index) {
            new.drop_param(index);
        }
    }
    if old.function().signature.result != Type::Void && !new.is_result_used() {
        has_changed |= old.is_result_used() && old.substitute_result().is_some();
        if !old.is_result_used() && new.may_drop_result() {
            old.drop_result();
            new.drop_result();
            has_changed = true;
        }
    }
    has_changed
}

fn details(instruction: &Instruction) -> &Call {
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { unreachable!("a call") };
    call
}

fn are_idle(attributes: &Attributes) -> bool {
    attributes.iter().all(|attribute| IDLE_ATTRIBUTES.contains(&&*attribute.name))
}

fn the_same<'a>(mut operands: impl Iterator<Item = &'a Operand>) -> Option<Constant> {
    let first @ Operand::Constant(constant) = operands.next()? else { return None };
    operands.all(|other| other == first).then(|| constant.clone())
}

impl Internal<'_> {
    fn function(&self) -> &Function {
        self.module.globals[self.id].function().expect("a function")
    }

    fn function_mut(&mut self) -> &mut Function {
        self.module.globals[self.id].function_mut().expect("a function")
    }

    fn each_call(&mut self, change: impl Fn(&mut Call, &mut Vec<Operand>)) {
        for site in self.sites {
            let Instruction { opcode, operands, .. } = site.of_mut(self.module);
            let (Opcode::Call(call) | Opcode::Invoke(call)) = opcode else { unreachable!("a call") };
            change(Arc::make_mut(call), operands);
        }
    }

    fn param(&self, index: usize) -> Value {
        body(self.module, self.id).params[index]
    }

    /// Handing it on to the same parameter is no use.
    fn uses_param(&self, index: usize) -> bool {
        let param = Operand::Local(self.param(index));
        mentions::code(&self.module.globals[self.id]).any(|(_, instruction)| {
            let handed_on = (called_global(instruction) == Some(self.id)).then_some(1 + index);
            instruction.operands.iter().enumerate().any(|(at, operand)| *operand == param && Some(at) != handed_on)
        })
    }

    fn attributes_of(&self, index: usize) -> impl Iterator<Item = &Attributes> {
        let stated = self.sites.iter().map(move |site| &details(site.of(self.module)).argument_attributes[index]);
        stated.chain([&self.function().param_attributes[index]])
    }

    fn may_drop_param(&self, index: usize) -> bool {
        self.attributes_of(index).all(are_idle) && !self.uses_param(index)
    }

    fn substitute_constant(&mut self, index: usize) -> Option<()> {
        let param = Operand::Local(self.param(index));
        let passed = self.sites.iter().map(|site| (site.function, &site.of(self.module).operands[1 + index]));
        let constant = the_same(passed.filter(|&passed| passed != (self.id, &param)).map(|(_, operand)| operand))?;
        let is_as_passed = |it: &lockstep_ir::Attribute| {
            IDLE_ATTRIBUTES.contains(&&*it.name) || matches!(&*it.name, "noundef" | "dereferenceable" | "returned")
        };
        self.attributes_of(index).flat_map(Attributes::iter).all(is_as_passed).then_some(())?;
        // What the function promises of its arguments' memory would not hold of a global that it names.
        let is_promised = self.attributes_of(index).any(|it| it.has("noalias"))
            || self.function().attributes.has("memory")
            || self.sites.iter().any(|site| details(site.of(self.module)).attributes.has("memory"));
        (!is_promised || self.module.globals_in(&constant).is_empty()).then_some(())?;
        let operands = body_mut(self.module, self.id).values.values_mut().flat_map(|it| &mut it.operands);
        operands.filter(|operand| **operand == param).for_each(|operand| *operand = constant.clone().into());
        Some(())
    }

    fn drop_param(&mut self, index: usize) {
        body_mut(self.module, self.id).params.remove(index);
        let function = self.function_mut();
        function.param_attributes.remove(index);
        let signature = Arc::make_mut(&mut function.signature);
        signature.params = [&signature.params[..index], &signature.params[index + 1..]].concat();
        let signature = function.signature.clone();
        self.each_call(|call, operands| {
            operands.remove(1 + index);
            call.argument_attributes.remove(index);
            call.signature = signature.clone();
        });
    }

    /// To return it from the same function is no use.
    fn is_result_used(&self) -> bool {
        self.sites.chunk_by(|a, b| a.function == b.function).any(|sites| {
            let code = mentions::code(&self.module.globals[sites[0].function]);
            let mut users = code.filter(|(_, it)| it.opcode != Opcode::Ret || sites[0].function != self.id);
            users.any(|(_, user)| user.locals().any(|value| sites.iter().any(|site| site.value == value)))
        })
    }

    fn may_drop_result(&self) -> bool {
        let is_idle = |site: &Site| {
            let call = site.of(self.module);
            are_idle(&details(call).result_attributes) && call.metadata.iter().all(|it| &*it.kind == "dbg")
        };
        let is_returned = |index| self.attributes_of(index).any(|attributes| attributes.has("returned"));
        are_idle(&self.function().result_attributes)
            && self.sites.iter().all(is_idle)
            && !(0..self.function().param_attributes.len()).any(is_returned)
    }

    /// Takes over the target's `range`, if each argument is seen to lie in it.
    fn gain_range(&mut self, index: usize, wanted: &Attributes) -> Option<()> {
        let range @ AttributeValue::Range(low, high) = wanted.get("range")? else { return None };
        let is_inside = |site: &Site| {
            Offsets::new(self.module, site.function).is_in_range(&site.of(self.module).operands[1 + index], low, high)
        };
        let is_new = self.function().param_attributes[index].get("range") != Some(range);
        (is_new && self.sites.iter().all(is_inside)).then_some(())?;
        let attributes = &mut self.function_mut().param_attributes[index];
        *attributes = attributes.with("range", range.clone());
        Some(())
    }

    /// A result that it can give, if it uses neither a parameter nor a pointer.
    fn evaluate(&self) -> Option<Constant> {
        let (module, signature) = (&*self.module, &self.function().signature);
        let is_arithmetic = |(_, instruction): (_, &Instruction)| {
            let operands = &instruction.operands[usize::from(module.called_intrinsic(instruction).is_some())..];
            let mut types = operands.iter().map(|it| body(module, self.id).type_of(it)).chain([&instruction.ty]);
            let is_plain =
                |operand: &Operand| !matches!(operand, Operand::Constant(it) if !module.globals_in(it).is_empty());
            types.all(|ty| matches!(ty, Type::Int(_) | Type::Void)) && operands.iter().all(is_plain)
        };
        let is_closed = (0..signature.params.len()).all(|index| !self.uses_param(index));
        (is_closed && mentions::code(&module.globals[self.id]).all(is_arithmetic)).then_some(())?;
        let argument = |(ty, attributes): (&Type, &Attributes)| match attributes.get("range") {
            Some(AttributeValue::Range(low, _)) => ConstantKind::Bits(low.clone()).of(ty),
            _ => ConstantKind::Zero.of(ty),
        };
        let arguments: Vec<_> = signature.params.iter().zip(&self.function().param_attributes).map(argument).collect();
        let result = Interpreter::new(module, &mut std::io::sink(), LIMITS).run(self.id, &arguments).ok()?.remove(0);
        Some(ConstantKind::Bits(result.bits.value).of(&signature.result))
    }

    fn substitute_result(&mut self) -> Option<()> {
        let returns = mentions::code(&self.module.globals[self.id]).filter(|(_, it)| it.opcode == Opcode::Ret);
        let is_own_result =
            |operand: &&Operand| self.sites.iter().any(|it| it.function == self.id && **operand == it.value.into());
        let returned = returns.map(|(_, ret)| &ret.operands[0]).filter(|it| !is_own_result(it));
        let constant = the_same(returned).or_else(|| self.evaluate())?;
        let mut edits = Edits::default();
        self.module.globals_in(&constant).is_empty().then_some(())?;
        self.sites.iter().for_each(|&site| edits.forward(site, constant.clone().into()));
        edits.apply(self.module);
        Some(())
    }

    fn drop_result(&mut self) {
        let without_returned = |attributes: &mut Attributes| *attributes = attributes.without("returned");
        let code = body_mut(self.module, self.id).values.values_mut();
        code.filter(|it| it.opcode == Opcode::Ret).for_each(|ret| ret.operands.clear());
        let function = self.function_mut();
        (Arc::make_mut(&mut function.signature).result, function.result_attributes) =
            (Type::Void, Attributes::default());
        function.param_attributes.iter_mut().for_each(without_returned);
        let signature = function.signature.clone();
        self.each_call(|call, _| {
            (call.signature, call.result_attributes) = (signature.clone(), Attributes::default());
            call.argument_attributes.iter_mut().for_each(without_returned);
        });
        for site in self.sites {
            let call = site.of_mut(self.module);
            (call.ty, call.name, call.metadata) = (Type::Void, None, Box::default());
            call.flags -= lockstep_ir::Flags::FAST;
        }
    }
}
