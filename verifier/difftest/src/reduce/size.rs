//! How big a function is, and what it is made of.

use crate::edit;
use lockstep_ir::{
    CONSTRUCTORS, Constant, ConstantKind, Function, Instruction, Module, Opcode, Operand, Type,
    semantics::called_global,
};
use std::collections::BTreeMap;

/// Each step of a reduction makes this smaller, so it ends.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size {
    /// A result counts as one.
    instructions: usize,
    edges: usize,
    lanes: u64,
    /// Flags, attributes and metadata.
    decorations: usize,
    constants: usize,
    uses_of_results: usize,
    bits: u64,
    parameters: usize,
}

pub(super) fn size(function: &Function) -> Size {
    let body = function.body.as_ref().expect("a definition");
    let instructions = || body.instructions().map(|(_, instruction)| instruction);
    let operands = || instructions().flat_map(|instruction| &instruction.operands);
    let types = || operands().map(|operand| body.type_of(operand));
    let attributes = [&function.attributes, &function.result_attributes].into_iter().chain(&function.param_attributes);
    let is_result =
        |operand: &&Operand| matches!(operand, Operand::Local(value) if body.values[*value].opcode != Opcode::Param);
    Size {
        instructions: instructions().count() + usize::from(function.signature.result != Type::Void),
        edges: instructions().map(|instruction| instruction.blocks.len()).sum(),
        lanes: types().filter_map(Type::vector_shape).map(|(len, _)| u64::from(len)).sum(),
        decorations: instructions().map(decorations).chain(attributes.map(|attributes| attributes.0.len())).sum(),
        constants: operands()
            .map(|operand| if let Operand::Constant(constant) = operand { oddness(constant) } else { 0 })
            .sum(),
        uses_of_results: operands().filter(is_result).count(),
        bits: types().filter_map(|ty| ty.scalar().number_width()).map(u64::from).sum(),
        parameters: body.params.len(),
    }
}

fn decorations(instruction: &Instruction) -> usize {
    let on_call = match &instruction.opcode {
        Opcode::Call(call) => [&call.attributes, &call.result_attributes]
            .into_iter()
            .chain(&call.argument_attributes)
            .map(|a| a.0.len())
            .sum(),
        _ => 0,
    };
    on_call + instruction.flags.iter().count() + instruction.metadata.len()
}

fn oddness(constant: &Constant) -> usize {
    match &constant.kind {
        ConstantKind::Zero => 1,
        ConstantKind::Bits(bits) => 1 + usize::from(!bits.is_zero()) + usize::from(bits.significant_bits() > 1),
        ConstantKind::Splat(lane) => oddness(lane),
        ConstantKind::Aggregate(members) => {
            members.iter().map(oddness).max().unwrap_or(0)
                + usize::from(members.windows(2).any(|pair| pair[0] != pair[1]))
        }
        _ => 5,
    }
}

/// The kinds of operation that a fault needs, in a fixed order, without names, types, constants and predicates.
///
/// One that only carries a value to the faulty code or away from it counts just if the output has fewer.
pub(super) fn operations(input: &Module, output: Option<&Module>) -> String {
    const CARRIERS: [&str; 11] = [
        "ret",
        "br",
        "switch",
        "unreachable",
        "phi",
        "call",
        "load",
        "store",
        "alloca",
        "getelementptr",
        "extractvalue",
    ];
    let count = |module: &Module| {
        let mut counts = BTreeMap::<String, usize>::new();
        for (_, instruction) in module.definitions().flat_map(|id| edit::body(module, id).instructions()) {
            *counts
                .entry(module.called_intrinsic(instruction).unwrap_or(instruction.opcode.mnemonic()).into())
                .or_default() += 1;
        }
        counts
    };
    let (before, after) = (count(input), output.map(count).unwrap_or_default());
    let matters =
        |(name, count): &(&String, &usize)| !CARRIERS.contains(&name.as_str()) || after.get(*name) < Some(count);
    let needed: Vec<_> = before.iter().filter(matters).map(|(name, _)| name.as_str()).collect();
    if needed.is_empty() { Vec::from_iter(before.into_keys()).join(" ") } else { needed.join(" ") }
}

/// What a fault of a whole module is told by: the outside functions that the output calls less often, and whether it
/// has fewer constructors. The code around them hardly matters.
pub(super) fn lost(input: &Module, output: &Module) -> String {
    let count = |module: &Module| {
        let mut counts = BTreeMap::from([(CONSTRUCTORS.to_string(), module.constructors().len())]);
        let calls = module.definitions().flat_map(|id| edit::body(module, id).instructions());
        let callees = calls.filter_map(|(_, call)| called_global(call)).map(|id| &module.globals[id]);
        for callee in callees.filter(|callee| callee.function().is_some_and(|function| function.body.is_none())) {
            *counts.entry(callee.name.to_string()).or_default() += 1;
        }
        counts
    };
    let after = count(output);
    let lost = count(input).into_iter().filter(|(name, count)| after.get(name).unwrap_or(&0) < count);
    lost.map(|(name, _)| name).collect::<Vec<_>>().join(" ")
}
