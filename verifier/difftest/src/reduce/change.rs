//! The ways in which a function can be made smaller. A change may leave it ill formed; the caller checks.

use super::{retype::retype, tidy};
use crate::{edit, generator::uniform};
use lockstep_bits::{Bits, FloatFormat};
use lockstep_ir::{
    Attributes, Body, Constant, ConstantKind, Flags, Function, Instruction, Module, Name, Opcode, Operand, Type, Value,
};
use std::sync::Arc;

const NARROW: [Type; 5] =
    [Type::Int(8), Type::Int(16), Type::Int(32), Type::Float(FloatFormat::Half), Type::Float(FloatFormat::Single)];

pub(super) enum Change {
    /// End the function here, with this result.
    Return(Value),
    ReturnNothing,
    /// Remove these, with new parameters for their results.
    Remove(Vec<Value>),
    /// Take only this successor.
    Jump(Value, usize),
    /// Use one of an instruction's operands in its place.
    Bypass(Value, usize),
    /// Use zero, or one, in its place.
    Fold(Value, u64),
    DropCase(Value, usize),
    DropFlag(Value, Flags),
    DropMetadata(Value, usize),
    DropCallAttributes(Value),
    DropAllAttributes,
    /// From the function (0), its result (1) or a parameter.
    DropAttribute(usize, Name),
    /// A new parameter, if there is no constant.
    SetOperand(Value, usize, Option<Constant>),
    Scalarise,
    Narrow(Type, Type),
    /// Only what follows every change.
    Tidy,
}

/// Those that remove most come first.
pub(super) fn changes(module: &Module, function: &Function) -> Vec<Change> {
    let body = function.body.as_ref().expect("a definition");
    let inner: Vec<_> = body.instructions().filter(|(_, instruction)| !instruction.opcode.is_terminator()).collect();
    let results = || inner.iter().filter(|(_, instruction)| instruction.ty != Type::Void);
    let mut changes = vec![Change::DropAllAttributes];
    let mut run = inner.len() / 2;
    while run > 2 {
        changes.extend(inner.chunks(run).map(|chunk| Change::Remove(chunk.iter().map(|(value, _)| *value).collect())));
        run /= 2;
    }
    changes.push(Change::ReturnNothing);
    changes.extend(results().map(|&(value, _)| Change::Return(value)));
    for (value, branch) in
        body.instructions().filter(|(_, instruction)| matches!(instruction.opcode, Opcode::Br | Opcode::Switch))
    {
        changes.extend((0..branch.blocks.len()).map(|successor| Change::Jump(value, successor)));
        changes.extend((1..branch.operands.len()).map(|case| Change::DropCase(value, case)));
    }
    changes.extend(inner.iter().rev().map(|&(value, _)| Change::Remove(vec![value])));
    for &(value, instruction) in results() {
        let fitting =
            (0..instruction.operands.len()).filter(|&at| *body.type_of(&instruction.operands[at]) == instruction.ty);
        changes.extend(fitting.map(|position| Change::Bypass(value, position)));
        if instruction.ty.scalar().number_width().is_some() {
            changes.extend([0, 1].map(|number| Change::Fold(value, number)));
        }
    }
    changes.extend([Change::Tidy, Change::Scalarise]);
    for (value, instruction) in body.instructions() {
        changes.extend(instruction.flags.iter().map(|flag| Change::DropFlag(value, flag)));
        changes.extend((0..instruction.metadata.len()).map(|position| Change::DropMetadata(value, position)));
        changes.extend(matches!(instruction.opcode, Opcode::Call(_)).then_some(Change::DropCallAttributes(value)));
        for position in edit::free_operands(module, instruction) {
            let simpler = simpler_constants(&instruction.operands[position]).into_iter().map(Some);
            changes.extend([None].into_iter().chain(simpler).map(|new| Change::SetOperand(value, position, new)));
        }
    }
    let lists = [&function.attributes, &function.result_attributes].into_iter().chain(&function.param_attributes);
    for (list, attributes) in lists.enumerate() {
        changes.extend(attributes.iter().map(|attribute| Change::DropAttribute(list, attribute.name.clone())));
    }
    let operands = body.instructions().flat_map(|(_, instruction)| &instruction.operands);
    let mut types: Vec<_> =
        operands.map(|operand| body.type_of(operand).scalar()).filter(|ty| ty.number_width().is_some()).collect();
    types.sort_by_key(|ty| ty.number_width());
    types.dedup();
    for from in types {
        let narrower = NARROW
            .iter()
            .filter(|to| to.is_floating_point() == from.is_floating_point() && to.number_width() < from.number_width());
        changes.extend(narrower.map(|to| Change::Narrow(from.clone(), to.clone())));
    }
    changes
}

fn simpler_constants(operand: &Operand) -> Vec<Constant> {
    let Operand::Constant(Constant { ty, kind }) = operand else { return Vec::new() };
    let Some(width) = ty.scalar().number_width() else { return Vec::new() };
    let lanes = if let ConstantKind::Aggregate(lanes) = kind { &lanes[..] } else { &[] };
    let in_lanes = lanes
        .iter()
        .filter_map(|lane| if let ConstantKind::Bits(bits) = &lane.kind { Some(bits.clone()) } else { None });
    [Bits::zero(width), one(ty)].into_iter().chain(in_lanes.take(4)).map(|bits| uniform(ty, bits)).collect()
}

fn one(ty: &Type) -> Bits {
    match ty.scalar() {
        Type::Float(format) => format.one(),
        number => Bits::new(number.number_width().expect("a number"), 1),
    }
}

impl Change {
    /// `module` gets the declarations that the result needs.
    pub fn apply(&self, module: &mut Module, original: &Function) -> Option<Function> {
        let mut function = original.clone();
        let body = function.body.as_mut().expect("a definition");
        match *self {
            Change::Return(value) => return_early(body, value),
            Change::ReturnNothing => {
                body.values.values_mut().filter(|ret| ret.opcode == Opcode::Ret).for_each(|ret| ret.operands.clear());
            }
            Change::Remove(ref values) => {
                let results = values.iter().filter(|&&value| body.values[value].ty != Type::Void).copied();
                let parameter =
                    |body: &mut Body, value: Value| edit::add_parameter(body, &body.values[value].ty.clone());
                let parameters: rustc_hash::FxHashMap<_, _> =
                    Vec::from_iter(results).into_iter().map(|value| (value, parameter(body, value))).collect();
                edit::replace_uses(body, |value| parameters.get(&value).map(|&parameter| parameter.into()));
                tidy::remove(body, |value| values.contains(&value));
            }
            Change::Jump(value, successor) => {
                let blocks = [body.values[value].blocks[successor]].into();
                body.values[value] = Instruction { blocks, ..Instruction::new(Opcode::Br, Type::Void, Vec::new()) };
            }
            Change::Bypass(value, position) => replace(body, value, body.values[value].operands[position].clone()),
            Change::Fold(value, number) => {
                let ty = &body.values[value].ty;
                let bits = if number == 0 { Bits::zero(one(ty).width()) } else { one(ty) };
                replace(body, value, uniform(ty, bits).into());
            }
            Change::DropCase(value, case) => {
                let switch = &mut body.values[value];
                switch.operands.remove(case);
                switch.blocks = [&switch.blocks[..case], &switch.blocks[case + 1..]].concat().into();
            }
            Change::DropFlag(value, flag) => body.values[value].flags -= flag,
            Change::DropMetadata(value, position) => {
                let metadata = &mut body.values[value].metadata;
                *metadata = [&metadata[..position], &metadata[position + 1..]].concat().into();
            }
            Change::DropCallAttributes(value) => {
                let Opcode::Call(call) = &mut body.values[value].opcode else { return None };
                let call = Arc::make_mut(call);
                (call.attributes, call.result_attributes) = Default::default();
                call.argument_attributes.fill(Attributes::default());
            }
            Change::DropAllAttributes => {
                (function.attributes, function.result_attributes) = Default::default();
                function.param_attributes.fill(Attributes::default());
            }
            Change::DropAttribute(list, ref name) => {
                let lists = [&mut function.attributes, &mut function.result_attributes].into_iter();
                let attributes = lists.chain(&mut function.param_attributes).nth(list)?;
                *attributes = attributes.without(name);
            }
            Change::SetOperand(value, position, ref constant) => {
                let ty = body.type_of(&body.values[value].operands[position]).clone();
                body.values[value].operands[position] =
                    constant.clone().map_or_else(|| edit::add_parameter(body, &ty).into(), Operand::from);
            }
            Change::Scalarise => retype(module, &mut function, &|ty| ty.scalar().clone())?,
            Change::Narrow(ref from, ref to) => retype(module, &mut function, &|ty| {
                if ty.scalar() == from { ty.with_scalar(to.clone()) } else { ty.clone() }
            })?,
            Change::Tidy => {}
        }
        tidy::tidy(module, original, &mut function);
        Some(function)
    }
}

/// Removes what uses one of some addresses, or a pointer that comes from one. Zero stands for the results.
pub(super) fn sever(body: &mut Body, is_address: impl Fn(&Constant) -> bool) {
    let mut doomed = rustc_hash::FxHashMap::<Value, Type>::default();
    for (value, instruction) in body.instructions().filter(|(_, it)| !it.opcode.is_terminator()) {
        let is_tainted = |operand: &Operand| match operand {
            Operand::Constant(constant) => is_address(constant),
            Operand::Local(pointer) => matches!(doomed.get(pointer), Some(Type::Ptr(_))),
            _ => false,
        };
        if instruction.operands.iter().any(is_tainted) {
            doomed.insert(value, instruction.ty.clone());
        }
    }
    edit::replace_uses(body, |value| doomed.get(&value).map(|ty| ConstantKind::Zero.of(ty).into()));
    tidy::remove(body, |value| doomed.contains_key(&value));
}

fn replace(body: &mut Body, old: Value, new: Operand) {
    edit::replace_uses(body, |value| (value == old).then(|| new.clone()));
    tidy::remove(body, |value| value == old);
}

/// Any other return gives zero, since the type changes.
fn return_early(body: &mut Body, value: Value) {
    let ty = body.values[value].ty.clone();
    for ret in body.values.values_mut().filter(|instruction| instruction.opcode == Opcode::Ret) {
        ret.operands = vec![ConstantKind::Zero.of(&ty).into()];
    }
    let ret = body.values.push(Instruction::new(Opcode::Ret, Type::Void, vec![value.into()]));
    for block in body.blocks.values_mut() {
        if let Some(position) = block.instructions.iter().position(|&other| other == value) {
            block.instructions.truncate(position + 1);
            block.instructions.push(ret);
        }
    }
}
