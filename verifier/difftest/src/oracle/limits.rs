//! Which functions running can judge. The interpreter does not check every promise, and it puts objects somewhere.

use crate::{edit, isolate::reachable};
use lockstep_ir::{
    Attributes, Body, CastOp, Constant, ConstantKind, Function, Global, Instruction, Module, Opcode, Operand, Type,
    Value,
    semantics::{called_global, is_modelled_value_attribute},
};
use lockstep_refine::Subject;

/// What a callee that touches no memory keeps.
const KEPT_BY_A_STAND_IN: [&str; 4] = ["captures", "readonly", "writeonly", "nofree"];
/// What a body can break without the interpreter noticing.
const UNCHECKED: [&str; 5] = ["memory", "nofree", "nosync", "norecurse", "speculatable"];
const CHECKED_METADATA: [&str; 5] = ["range", "noundef", "nonnull", "dbg", "llvm.loop"];

fn globals(subject: Subject<'_>) -> impl Iterator<Item = &Global> {
    reachable(subject.module, subject.id).into_iter().map(move |id| &subject.module.globals[id])
}

fn code(subject: Subject<'_>) -> impl Iterator<Item = (&Body, &Instruction)> {
    let bodies = globals(subject).filter_map(|global| global.function()?.body.as_ref());
    bodies.flat_map(|body| body.instructions().map(move |(_, instruction)| (body, instruction)))
}

fn has_only(attributes: &Attributes, others: &[&str]) -> bool {
    attributes.iter().all(|it| is_modelled_value_attribute(&it.name) || others.contains(&&*it.name))
}

/// A variable that only its own module can change.
pub(super) fn is_private_state(global: &Global) -> bool {
    global.linkage.is_local() && global.variable().is_some_and(|variable| !variable.constant)
}

pub(super) fn reaches_private_state(subject: Subject<'_>) -> bool {
    globals(subject).any(is_private_state)
}

/// Whether its pointer arguments must be to different objects for its promises to hold.
pub(super) fn needs_separate_objects(subject: Subject<'_>) -> bool {
    subject.function.param_attributes.iter().any(|attributes| attributes.has("noalias"))
        || edit::body(subject.module, subject.id).instructions().any(|(_, it)| type_tag(it).is_some())
}

fn type_tag(instruction: &Instruction) -> Option<&lockstep_ir::Metadata> {
    instruction.metadata.iter().find(|attached| &*attached.kind == "tbaa").map(|attached| &attached.node)
}

/// Whether a run that the interpreter finds defined keeps every promise that the source makes.
pub(super) fn promises_are_checked(source: Subject<'_>) -> bool {
    let own = edit::body(source.module, source.id);
    let is_checked = |global: &Global, function: &Function| {
        let allowed: &[_] = match &function.body {
            None => &KEPT_BY_A_STAND_IN,
            Some(body) if std::ptr::eq(body, own) => &["byval", "noalias"],
            Some(_) => &["byval"],
        };
        global.name.starts_with("llvm.")
            || (function.param_attributes.iter().all(|attributes| has_only(attributes, allowed))
                && (function.body.is_none() || !UNCHECKED.iter().any(|name| function.attributes.has(name))))
    };
    let is_plain = |(body, instruction): (&Body, &Instruction)| {
        let is_known = |kind: &str| CHECKED_METADATA.contains(&kind) || (kind == "tbaa" && std::ptr::eq(body, own));
        let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else {
            return instruction.metadata.iter().all(|attached| is_known(&attached.kind));
        };
        let callee = called_global(instruction).map(|id| &source.module.globals[id]);
        let is_stand_in = |it: &Global| {
            it.function().is_some_and(|it| it.body.is_none())
                && !lockstep_refine::is_library_function(&it.name)
                && !it.name.starts_with("llvm.")
        };
        let allowed: &[_] = if callee.is_some_and(is_stand_in) { &KEPT_BY_A_STAND_IN } else { &["byval"] };
        instruction.metadata.iter().all(|attached| CHECKED_METADATA.contains(&&*attached.kind))
            && call.argument_attributes.iter().all(|attributes| has_only(attributes, allowed))
            && !call.attributes.has("memory")
    };
    globals(source).all(|global| global.function().is_none_or(|function| is_checked(global, function)))
        && code(source).all(is_plain)
        && each_object_has_one_type(source.module, own)
}

/// Each access with `!tbaa` must go straight through a parameter, and those through one parameter must agree.
fn each_object_has_one_type(module: &Module, body: &Body) -> bool {
    let mut tags = rustc_hash::FxHashMap::default();
    body.instructions().all(|(_, access)| {
        type_tag(access).is_none_or(|tag| {
            let parameter = access.operands.last().and_then(|address| parameter_under(body, address));
            parameter.is_some_and(|it| *tags.entry(it).or_insert(module.resolve(tag)) == module.resolve(tag))
        })
    })
}

fn parameter_under(body: &Body, address: &Operand) -> Option<Value> {
    let local = |operand: &Operand| if let Operand::Local(value) = operand { Some(*value) } else { None };
    let base = |&value: &Value| {
        let step = &body.values[value];
        matches!(step.opcode, Opcode::GetElementPtr(_)).then(|| local(&step.operands[0]))?
    };
    let root = std::iter::successors(local(address), base).take(body.values.len()).last()?;
    (body.values[root].opcode == Opcode::Param).then_some(root)
}

/// Whether a pointer keeps its object when it passes through an integer is not settled.
pub(super) fn may_rebuild_a_pointer(source: Subject<'_>) -> bool {
    code(source).any(|(_, instruction)| match instruction.opcode {
        Opcode::Cast(CastOp::IntToPtr) => true,
        Opcode::Load(_) => matches!(instruction.ty.scalar(), Type::Ptr(_)),
        _ => false,
    })
}

/// A compiler may put a new object anywhere. Its address is not compared where it is passed or returned.
pub(super) fn may_depend_on_a_new_address(source: Subject<'_>) -> bool {
    let allocates = |global: &Global| {
        let parameters = global.function().into_iter().flat_map(|function| &function.param_attributes);
        global.name.ends_with("alloc") || parameters.into_iter().any(|attributes| attributes.has("byval"))
    };
    let shows_an_address = |(body, instruction): (&Body, &Instruction)| {
        let is_pointer = |position: usize| {
            instruction.operands.get(position).is_some_and(|it| matches!(body.type_of(it).scalar(), Type::Ptr(_)))
        };
        match (&instruction.opcode, &instruction.operands[..]) {
            (Opcode::Cast(CastOp::PtrToInt | CastOp::PtrToAddr), _) => true,
            (
                Opcode::ICmp(lockstep_ir::IntPredicate::Eq | lockstep_ir::IntPredicate::Ne),
                [Operand::Local(found), Operand::Constant(Constant { kind: ConstantKind::Zero, .. })],
            ) if called_global(&body.values[*found])
                .is_some_and(|id| source.module.globals[id].function().is_some_and(|it| it.body.is_none())) =>
            {
                false
            }
            (Opcode::ICmp(_) | Opcode::Store(_), _) => is_pointer(0),
            (Opcode::Other(_), _) => is_pointer(1),
            _ => false,
        }
    };
    (globals(source).any(allocates) || code(source).any(|(_, it)| matches!(it.opcode, Opcode::Alloca { .. })))
        && code(source).any(shows_an_address)
}
