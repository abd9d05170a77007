//! Running two versions of a module through the same calls, and comparing all that the outside sees.
//!
//! This shares nothing with the validator's search, so it can contradict a proof.

use super::{
    Fault,
    execution::{describe, refines},
    inputs::{self, Argument},
    life::{Call, Life, live},
    limits,
};
use crate::{Dice, draws, edit, report::Kind};
use lockstep_ir::{
    CastOp, Constant, ConstantKind, GlobalId, IntPredicate, Module, Opcode, Operand, Type, interpreter::Stop,
};
use lockstep_refine::Subject;

const LIVES: usize = 8;
const MAX_CALLS: u32 = 6;
/// Moves all objects, to show what depends on addresses.
const SHIFT: usize = 0x100;

/// `None` also where running cannot judge.
pub fn first_difference_of_modules(source: &Module, target: &Module) -> Option<Fault> {
    let entries = entries(source, target).filter(|_| can_be_judged(source))?;
    let may_call_back = !source.definitions().any(|id| promises_no_recursion(source, id));
    draws(0, 0).take(LIVES).find_map(|bytes| {
        let mut dice = Dice::new(&bytes);
        let (count, calls_back) = (dice.within(1..=MAX_CALLS), may_call_back && dice.one_in(2));
        let mut call = || {
            let entry = dice.pick_any(entries.iter())?;
            let arguments = inputs::arguments(*entry, dice.below(256) as u64, false)?;
            Some(Call { function: source.globals[entry.id].name.clone(), arguments })
        };
        let callback = call().filter(|_| calls_back);
        compare(source, target, Life { calls: (0..count).filter_map(|_| call()).collect(), callback })
    })
}

/// The functions that another module can call. `None` if the target lacks some.
fn entries<'a>(source: &'a Module, target: &Module) -> Option<Vec<Subject<'a>>> {
    let exported = source.definitions().map(|id| &source.globals[id]).filter(|it| !it.linkage.is_discardable());
    let entry = |name: &str| {
        let (old, new) = (Subject::named(source, name)?, Subject::named(target, name)?);
        (old.function.signature == new.function.signature).then_some(old)
    };
    exported.map(|global| entry(&global.name)).collect()
}

fn promises_no_recursion(module: &Module, id: GlobalId) -> bool {
    module.globals[id].function().is_some_and(|function| function.attributes.has("norecurse"))
}

/// Whether each run that the interpreter finds defined is one that the target must match.
fn can_be_judged(source: &Module) -> bool {
    let mut plain = source.clone();
    for id in source.definitions() {
        let is_declared = |id: GlobalId| source.globals[id].function().is_some_and(|it| it.body.is_none());
        let mut calls = edit::body(source, id).instructions().filter(|(_, it)| matches!(it.opcode, Opcode::Call(_)));
        if calls.all(|(_, call)| lockstep_ir::semantics::called_global(call).is_some_and(is_declared)) {
            let function = plain.globals[id].function_mut().expect("a definition");
            function.attributes = function.attributes.without("norecurse");
        }
    }
    let is_plain = |id: GlobalId| {
        let subject = Subject { module: &plain, id, function: plain.globals[id].function().expect("a definition") };
        let body = edit::body(&plain, id);
        let shows_placement = |instruction: &lockstep_ir::Instruction| match instruction.opcode {
            Opcode::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr) => true,
            Opcode::ICmp(predicate) if matches!(body.type_of(&instruction.operands[0]).scalar(), Type::Ptr(_)) => {
                use IntPredicate::*;
                let is_null = |it: &Operand| matches!(it, Operand::Constant(Constant { kind: ConstantKind::Zero, .. }));
                matches!(predicate, Sgt | Sge | Slt | Sle) || !instruction.operands.iter().any(is_null)
            }
            _ => false,
        };
        limits::promises_are_checked(subject)
            && !limits::needs_separate_objects(subject)
            && !body.instructions().any(|(_, instruction)| shows_placement(instruction))
    };
    let constructors = source.constructors();
    constructors.windows(2).all(|pair| pair[0].priority != pair[1].priority)
        && source.global("llvm.global_dtors").is_none()
        && source.definitions().all(is_plain)
}

fn compare(source: &Module, target: &Module, mut life: Life) -> Option<Fault> {
    let exported = source.order.iter().map(|&id| &source.globals[id]).filter(|global| {
        global.variable().is_some_and(|it| it.initializer.is_some())
            && !global.linkage.is_discardable()
            && !global.name.starts_with("llvm.")
    });
    let exported: Vec<_> = exported.map(|global| &*global.name).collect();
    // A call on which the source is undefined shows nothing, so the life goes on without it.
    let expected = loop {
        match live(source, &life, &exported, true, 0) {
            Ok(expected) => break expected,
            Err((Some(call), _)) => drop(life.calls.remove(call)),
            Err((None, _)) => return None,
        }
    };
    let moved = live(source, &life, &exported, true, SHIFT).ok()?;
    expected.iter().zip(&moved).all(|(old, new)| refines(old, new)).then_some(())?;
    let (expected, actual) = match live(target, &life, &exported, false, 0) {
        Err((_, stop @ Stop::Undefined(_))) => ("is defined".into(), format!("has {stop}")),
        Err(_) => return None,
        Ok(actual) => {
            let (old, new) = expected.iter().zip(&actual).find(|(old, new)| !refines(old, new))?;
            (describe(old), describe(new))
        }
    };
    let show = |call: &Call| {
        let argument = |argument: &Argument| match argument {
            Argument::Constant(value) => format!("{} {}", value.ty, source.display_constant(value)),
            Argument::Object(bytes) => format!("a pointer to {bytes:?}"),
            Argument::Alias(earlier) => format!("argument {}", earlier + 1),
        };
        format!("@{}({})", call.function, call.arguments.iter().map(argument).collect::<Vec<_>>().join(", "))
    };
    let callback = life.callback.iter().map(|call| format!("callees call back {}", show(call)));
    let input = life.calls.iter().map(show).chain(callback).collect::<Vec<_>>().join("; ");
    let summary = format!("when run, the source {expected} and the target {actual}");
    Some(Fault { input, expected, actual, ..Fault::new(Kind::WrongCode, summary) })
}
