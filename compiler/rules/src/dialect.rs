//! What a back end adds to the language: its nodes and instructions, and the widths at which a file is read.

use crate::{Kind, MachineOp, NodeOp, Operation, Rule, TypeVariable, typing::DEFAULT_TYPE};
use lockstep_ir::{CastOp, Opcode, Type};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Dialect {
    /// What `W` may be.
    pub widths: Vec<u32>,
    /// Names of fixed integer types: `P` for the promoted type, `H` for a half and `Q` for a quarter.
    pub types: Vec<(&'static str, u32)>,
    pub instructions: Vec<MachineOp>,
    /// Those of them that the processor lacks. A rule that names one is left out.
    pub missing: Vec<MachineOp>,
}

/// Casts whose names say their type.
const CASTS: [(&str, Operation, &str); 5] = [
    ("any", Operation::Node(NodeOp::AnyExtend), "P"),
    ("zero", Operation::Instruction(Opcode::Cast(CastOp::ZExt)), "P"),
    ("sign", Operation::Instruction(Opcode::Cast(CastOp::SExt)), "P"),
    ("low", Operation::Instruction(Opcode::Cast(CastOp::Trunc)), "H"),
    ("high", Operation::Node(NodeOp::High), "H"),
];

pub(crate) fn result_type(operation: &str) -> Option<&'static str> {
    CASTS.iter().find(|(name, ..)| *name == operation).map(|(.., ty)| *ty)
}

impl Dialect {
    /// What `has(...)` may name besides [`FEATURES`](crate::FEATURES).
    pub const FEATURES: &[&str] =
        &["addc", "offsets", "multiply", "words", "halves", "quotients", "unsigned", "double", "bswap", "bitreverse"];

    pub(crate) fn operations(&self) -> FxHashMap<String, Operation> {
        let nodes = NodeOp::shared().chain(self.instructions.iter().copied().map(NodeOp::Machine));
        let casts = CASTS.into_iter().map(|(name, operation, _)| (name.into(), operation));
        Operation::all().into_iter().chain(nodes.map(|op| (op.name(), Operation::Node(op)))).chain(casts).collect()
    }

    pub(crate) fn allows(&self, rule: &Rule) -> bool {
        let is_missing = |kind: &Kind| matches!(kind, Kind::Apply(Operation::Node(NodeOp::Machine(op))) if self.missing.contains(op));
        !rule.nodes.iter().any(|node| is_missing(&node.kind))
    }

    /// Keeps the choices of `W` that the dialect has, and says whether any are left.
    pub(crate) fn restrict(&self, types: &mut Vec<TypeVariable>) -> bool {
        let declared =
            types.iter().position(|variable| &*variable.name == DEFAULT_TYPE).map(|index| types.remove(index));
        let all = self.widths.iter().copied().map(Type::Int);
        let choices: Vec<_> =
            all.filter(|ty| declared.as_ref().is_none_or(|declared| declared.choices.contains(ty))).collect();
        types.push(TypeVariable { name: DEFAULT_TYPE.into(), choices: choices.as_slice().into() });
        !choices.is_empty()
    }
}
