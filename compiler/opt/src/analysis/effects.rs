//! What an instruction does besides giving its result.

use crate::{
    editor::Editor,
    fold::{evaluate, inputs},
};
use lockstep_ir::{
    Attributes, BinaryOp, Body, Call, ConstantKind, Effect, Flags, Function, Instruction, Module, Opcode, Operand,
    Type,
    semantics::{Folder, called_global},
};
use lockstep_rules::{Head, number};

/// An access that is neither volatile nor atomic.
pub enum MemoryOp<'a> {
    Load { address: &'a Operand, ty: &'a Type },
    Store { address: &'a Operand, value: &'a Operand },
    Fill { to: &'a Operand, byte: &'a Operand, len: Option<u64> },
    Copy { to: &'a Operand, from: &'a Operand, len: Option<u64> },
    Lifetime { object: &'a Operand, starts: bool },
}

impl<'a> MemoryOp<'a> {
    pub fn of(editor: &Editor<'_>, instruction: &'a Instruction) -> Option<Self> {
        Self::in_body(editor.module, &editor.body, instruction)
    }

    pub fn in_body(module: &Module, body: &Body, instruction: &'a Instruction) -> Option<Self> {
        let Instruction { opcode, operands, ty, flags, .. } = instruction;
        let constant = |operand| number(module, operand)?.to_u64();
        match opcode {
            _ if flags.intersects(Flags::VOLATILE | Flags::MUSTTAIL) => None,
            Opcode::Load(access) if access.atomic.is_none() => Some(Self::Load { address: &operands[0], ty }),
            Opcode::Store(access) if access.atomic.is_none() => {
                Some(Self::Store { address: &operands[1], value: &operands[0] })
            }
            Opcode::Call(call) if call.bundles.is_empty() && *ty == Type::Void => {
                match (module.called_intrinsic(instruction)?, inputs(instruction)) {
                    ("memset", [to, byte, len, volatile]) if constant(volatile) == Some(0) => {
                        (*body.type_of(byte) == Type::Int(8)).then(|| Self::Fill { to, byte, len: constant(len) })
                    }
                    ("memcpy" | "memmove", [to, from, len, volatile]) if constant(volatile) == Some(0) => {
                        Some(Self::Copy { to, from, len: constant(len) })
                    }
                    (name @ ("lifetime.start" | "lifetime.end"), [.., object @ Operand::Local(value)]) => {
                        matches!(body.values[*value].opcode, Opcode::Alloca { .. })
                            .then_some(Self::Lifetime { object, starts: name == "lifetime.start" })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// A call, with the declaration whose attributes also hold for it.
pub struct Callee<'a> {
    call: &'a Call,
    declared: Option<&'a Function>,
}

impl<'a> Callee<'a> {
    /// `None` also where attributes do not tell all: inline assembly, operand bundles and `musttail`.
    pub fn of(module: &'a Module, instruction: &'a Instruction) -> Option<Self> {
        let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { return None };
        let declared = called_global(instruction).and_then(|id| module.globals[id].function());
        let is_plain = call.bundles.is_empty()
            && !instruction.flags.contains(Flags::MUSTTAIL)
            && !matches!(instruction.operands[0], Operand::InlineAsm(_));
        is_plain.then(|| Self { call, declared: declared.filter(|function| function.signature == call.signature) })
    }

    fn attributes(&self) -> impl Iterator<Item = &'a Attributes> {
        [&self.call.attributes].into_iter().chain(self.declared.map(|function| &function.attributes))
    }

    pub fn has(&self, name: &str) -> bool {
        self.attributes().any(|attributes| attributes.has(name))
    }

    /// Whether the result or an argument has one of these attributes.
    fn has_on_a_value(&self, names: &[&str]) -> bool {
        let declared = self.declared.into_iter().flat_map(|f| f.param_attributes.iter().chain([&f.result_attributes]));
        let mut all = self.call.argument_attributes.iter().chain([&self.call.result_attributes]).chain(declared);
        all.any(|attributes| names.iter().any(|name| attributes.has(name)))
    }

    pub fn always_returns(&self) -> bool {
        self.has("nounwind") && self.has("willreturn")
    }

    /// What it may do to any memory, that which the module cannot name included.
    pub fn effect(&self) -> Effect {
        if self.has_on_a_value(&["byval", "inalloca", "preallocated"]) {
            return Effect::all();
        }
        self.attributes().fold(Effect::all(), |effect, attributes| effect & attributes.memory().anywhere())
    }
}

pub fn is_debug_information(module: &Module, instruction: &Instruction) -> bool {
    instruction.opcode.is_debug_record()
        || module.called_intrinsic(instruction).is_some_and(|name| name.starts_with("dbg."))
}

/// Whether the semantics computes its result from its inputs alone. It may still be undefined.
pub fn is_operation(editor: &Editor<'_>, instruction: &Instruction) -> bool {
    use Opcode::*;
    match &instruction.opcode {
        // An intrinsic that the semantics can compute without a machine has no effects.
        Call(_) if editor.module.called_intrinsic(instruction).is_some() => {
            let zeros: Vec<_> =
                inputs(instruction).iter().map(|input| ConstantKind::Zero.of(editor.body.type_of(input))).collect();
            evaluate(editor.module, &mut Folder::default(), instruction, &zeros.iter().collect::<Vec<_>>()).is_some()
        }
        GetElementPtr(_) | ExtractElement | InsertElement | ShuffleVector | ExtractValue(_) | InsertValue(_) => true,
        Binary(_) | FloatBinary(_) | FNeg | ICmp(_) | FCmp(_) | Cast(_) | Select | Freeze => true,
        _ => Head::of(editor.module, instruction).is_some(),
    }
}

/// Whether it has no effect but its result, undefined behaviour aside, whatever any attribute says.
pub fn is_plainly_removable(editor: &Editor<'_>, instruction: &Instruction) -> bool {
    match instruction.opcode {
        Opcode::Load(_) => MemoryOp::of(editor, instruction).is_some(),
        Opcode::Alloca { .. } => instruction.flags.is_empty(),
        Opcode::Phi => true,
        _ => is_operation(editor, instruction),
    }
}

/// A call that always returns and has no effect on memory beyond `allowed`.
fn harmless_call<'a>(module: &'a Module, instruction: &'a Instruction, allowed: Effect) -> Option<Callee<'a>> {
    // An intrinsic without a result, or with a token, is there as a marker.
    let is_marker =
        matches!(instruction.ty, Type::Void | Type::Token) && module.called_intrinsic(instruction).is_some();
    let callee = Callee::of(module, instruction).filter(|_| !is_marker && !instruction.opcode.is_terminator())?;
    (callee.always_returns() && allowed.contains(callee.effect())).then_some(callee)
}

/// As [`is_plainly_removable`], and also a call whose attributes say so.
pub fn is_removable(editor: &Editor<'_>, instruction: &Instruction) -> bool {
    is_plainly_removable(editor, instruction) || harmless_call(editor.module, instruction, Effect::READ).is_some()
}

/// Whether it has no effects, and the result of one run can stand for that of another on the same operands.
pub fn is_pure(editor: &Editor<'_>, instruction: &Instruction) -> bool {
    let is_repeatable = |callee: Callee<'_>| {
        !callee.has("convergent") && !callee.has("strictfp") && !callee.has_on_a_value(&["noalias"])
    };
    !matches!(instruction.ty, Type::Void | Type::Token)
        && (is_operation(editor, instruction)
            || harmless_call(editor.module, instruction, Effect::empty()).is_some_and(is_repeatable))
}

/// Whether it may run where the source would not have run it, on any operands.
pub fn is_speculatable(editor: &Editor<'_>, instruction: &Instruction) -> bool {
    let divisor = || number(editor.module, &instruction.operands[1]).filter(|divisor| !divisor.is_zero());
    let is_total = match &instruction.opcode {
        Opcode::Binary(BinaryOp::UDiv | BinaryOp::URem) => divisor().is_some(),
        Opcode::Binary(BinaryOp::SDiv | BinaryOp::SRem) => divisor().is_some_and(|divisor| !divisor.is_ones()),
        Opcode::Call(call) => Callee::of(editor.module, instruction).is_some_and(|callee| {
            callee.declared.is_some_and(|declared| declared.convention == call.convention)
                && !callee.has("noreturn")
                && !callee.has("strictfp")
                && !editor.module.called_intrinsic(instruction).is_some_and(|name| name.contains(".fix"))
                && !callee.has_on_a_value(&["noundef", "dereferenceable", "dereferenceable_or_null"])
                && instruction.metadata.iter().all(|attachment| &*attachment.kind == "dbg")
        }),
        _ => true,
    };
    is_total && is_operation(editor, instruction)
}
