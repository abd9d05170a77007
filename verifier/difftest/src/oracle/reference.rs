//! Our compiler against LLVM.
//!
//! The optimiser, the validator and the interpreter share one semantics, so a mistake in it escapes all three. Here
//! LLVM reads our output, with arguments put in for the parameters, and folds it by its own idea of each instruction.

use super::{
    Fault,
    execution::Experiment,
    inputs::{self, Argument},
    limits::may_rebuild_a_pointer,
};
use crate::{Compiler, Failure, Stage, edit, report::Kind};
use lockstep_ir::{Module, Name, Operand};
use lockstep_refine::Subject;

/// How many sets of arguments are tried for one on which the source is defined.
const ATTEMPTS: u64 = 4;

/// What LLVM makes of our output. `None` if it fails through no fault of ours.
pub(super) fn ask(
    llvm: &dyn Compiler,
    source: &Module,
    ours: &Stage,
    functions: &[Name],
) -> Result<Option<Module>, Failure> {
    let mut specialised = ours.module.clone();
    for name in functions {
        let (Some(arguments), Some(id)) = (chosen_arguments(source, name), specialised.global(name)) else { continue };
        let Some(body) = specialised.globals[id].function_mut().and_then(|function| function.body.as_mut()) else {
            continue;
        };
        let params = body.params.clone();
        edit::replace_uses(body, |value| match arguments.get(params.iter().position(|&param| param == value)?)? {
            Argument::Constant(constant) => Some(Operand::Constant(constant.clone())),
            _ => None,
        });
    }
    match llvm.compile(&specialised, false) {
        Ok(mut folded) => Ok(folded.stages.pop().map(|stage| stage.module)),
        Err(Failure::Rejected(complaint)) if llvm.compile(source, false).is_ok() => {
            let fault = Fault::symptom(Kind::IllFormed, &format!("LLVM rejects the output: {complaint}"));
            Err(Fault { pass: ours.pass.clone(), output: ours.module.to_string(), ..fault }.into())
        }
        Err(stopped @ Failure::Stopped(_)) => Err(stopped),
        Err(_) => Ok(None),
    }
}

pub(super) fn disagreement(source: &Module, folded: &Module, function: &str) -> Option<Fault> {
    let experiment = Experiment::new(Subject::named(source, function)?, Subject::named(folded, function)?)?;
    let fault = experiment.run(&chosen_arguments(source, function)?).ok()??;
    let summary =
        format!("by Lockstep's semantics the function {}; folded by LLVM it {}", fault.expected, fault.actual);
    Some(Fault { kind: Kind::Disagreement, summary, ..fault })
}

/// A function that calls a definition gets none, since the callee may have been specialised too.
fn chosen_arguments(module: &Module, function: &str) -> Option<Vec<Argument>> {
    let subject = Subject::named(module, function).filter(|&subject| !may_rebuild_a_pointer(subject))?;
    let body = edit::body(module, subject.id);
    let calls_a_definition = |(_, instruction)| {
        let callee = lockstep_ir::semantics::called_global(instruction).and_then(|id| module.globals[id].function());
        callee.is_some_and(|callee| callee.body.is_some())
    };
    let experiment = Experiment::new(subject, subject).filter(|_| !body.instructions().any(calls_a_definition))?;
    (0..ATTEMPTS)
        .filter_map(|run| inputs::arguments(subject, run, false))
        .find(|given| experiment.source_is_defined(given))
}
