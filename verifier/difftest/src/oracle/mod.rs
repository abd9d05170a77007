//! Judging what a compiler made of a function: by the validator, by running both, and by what LLVM makes of the result.
//!
//! An oracle speaks only when it is sure. A run counts only as far as no free choice of the source can change it.

mod execution;
mod fault;
mod inputs;
mod life;
mod limits;
mod machine;
mod reference;
mod runnable;
mod sequence;

pub use fault::Fault;
pub use sequence::first_difference_of_modules;

use crate::{Compiled, Compiler, Failure, Qemu, Stage, report::Kind};
use lockstep_ir::{Global, Linkage, Module, Name};
use lockstep_refine::{Checker, ModuleCheck, Subject, Verdict};

pub struct Oracles<'a> {
    pub compiler: &'a dyn Compiler,
    /// LLVM, folding constants: a second opinion on what the compiler's output means.
    pub reference: Option<&'a dyn Compiler>,
    /// A second opinion on what machine code does.
    pub qemu: Option<&'a Qemu>,
    pub checker: &'a mut Checker,
    /// The flags that ask for these oracles on a command line.
    pub flags: &'a [String],
    /// See [`Compiler::compile`].
    pub(crate) haste: bool,
}

#[derive(Clone)]
pub struct Case {
    pub module: Module,
    /// `None` for the module as a whole: compiling it fails, or it does not behave as it did.
    pub function: Option<Name>,
}

/// A fault, and the input that shows it.
type Found = (Case, Fault);

pub(crate) struct Examined {
    /// The worst of the stages.
    pub verdict: Verdict,
    pub fault: Option<Fault>,
}

/// A module that has been compiled.
pub(crate) struct Trial {
    pub compiled: Compiled,
    second_opinion: Option<Module>,
}

impl<'a> Oracles<'a> {
    pub fn new(compiler: &'a dyn Compiler, checker: &'a mut Checker) -> Self {
        Self { compiler, reference: None, qemu: None, checker, flags: &[], haste: false }
    }

    /// The first fault in a module, or in one function of it, and the verdicts until then.
    pub fn first_fault(
        &mut self,
        module: &Module,
        only: Option<&str>,
    ) -> Result<(Option<Found>, Vec<Verdict>), Failure> {
        let names = module.definitions().map(|id| module.globals[id].name.clone());
        let names: Vec<_> = names.filter(|name| only.is_none_or(|only| **name == *only)).collect();
        let (mut module, mut verdicts) = (module.clone(), Vec::new());
        let mut compiled = self.compile(&module, &names);
        if let Some(trial) = compiled.as_ref().ok().filter(|trial| only.is_none() && trial.changes_whole(&module)) {
            let Examined { verdict, fault } = self.judge_closely(&module, trial, None);
            verdicts.push(verdict);
            if let Some(fault) = fault {
                return Ok((Some((Case { module, function: None }, fault)), verdicts));
            }
        }
        if compiled.is_ok() && export_all(&mut module) {
            compiled = self.compile(&module, &names);
        }
        let trial = match compiled {
            Err(Failure::Fault(fault)) => return Ok((Some((Case { module, function: None }, *fault)), verdicts)),
            compiled => compiled?,
        };
        for name in names {
            let Examined { verdict, fault } = self.judge_closely(&module, &trial, Some(&name));
            verdicts.push(verdict);
            if let Some(fault) = fault {
                return Ok((Some((Case { module, function: Some(name) }, fault)), verdicts));
            }
        }
        Ok((None, verdicts))
    }

    /// An error is never [`Failure::Fault`].
    pub(crate) fn examine(&mut self, case: &Case) -> Result<Examined, Failure> {
        match self.compile(&case.module, case.function.as_slice()) {
            Ok(trial) if case.function.is_some() || trial.changes_whole(&case.module) => {
                Ok(self.judge_closely(&case.module, &trial, case.function.as_deref()))
            }
            Ok(_) => Ok(Examined { verdict: Verdict::Proved, fault: None }),
            Err(Failure::Fault(fault)) => {
                Ok(Examined { verdict: Verdict::Error(fault.summary.clone()), fault: Some(*fault) })
            }
            Err(other) => Err(other),
        }
    }

    pub(crate) fn compile(&self, module: &Module, functions: &[Name]) -> Result<Trial, Failure> {
        let mut compiled = self.compiler.compile(module, self.haste)?;
        // LLVM gives a module without a data layout the one of its target triple, and prints that.
        if !module.layout.is_specified() && module.triple.is_some() {
            compiled.stages.iter_mut().for_each(|stage| stage.module.layout = module.layout.clone());
        }
        let asked = self.reference.zip(compiled.stages.last());
        let second_opinion = asked.map(|(llvm, last)| reference::ask(llvm, module, last, functions)).transpose()?;
        Ok(Trial { compiled, second_opinion: second_opinion.flatten() })
    }

    pub(crate) fn judge(&mut self, module: &Module, trial: &Trial, function: Option<&str>) -> Examined {
        if let Some((code, function)) = trial.compiled.code.as_ref().zip(function) {
            return self.judge_code(code, function);
        }
        let (mut before, mut worst) = (module, Verdict::Proved);
        for stage in &trial.compiled.stages {
            let Examined { verdict, fault } = self.compare(before, stage, function);
            if let Some(fault) = fault {
                return Examined { verdict, fault: Some(Fault { pass: stage.pass.clone(), ..fault }) };
            }
            (before, worst) = (&stage.module, worst.worse(verdict));
        }
        let folded = trial.second_opinion.as_ref().filter(|_| matches!(worst, Verdict::Proved));
        Examined { verdict: worst, fault: folded.and_then(|folded| reference::disagreement(module, folded, function?)) }
    }

    /// Goes step by step if the change as a whole is too much for the validator.
    fn judge_closely(&mut self, module: &Module, trial: &Trial, function: Option<&str>) -> Examined {
        let whole = self.judge(module, trial, function);
        let is_decided = whole.fault.is_some() || matches!(whole.verdict, Verdict::Proved | Verdict::Bounded { .. });
        let fault =
            if is_decided { whole.fault } else { self.first_wrong_step(module, function).map(|(fault, _)| fault) };
        Examined { fault, ..whole }
    }

    /// The fault of the first step that has one, and the module before that step.
    pub(crate) fn first_wrong_step(&mut self, module: &Module, function: Option<&str>) -> Option<(Fault, Module)> {
        let mut before = module.clone();
        let compiler = self.compiler;
        for mut step in function.map_or_else(|| compiler.module_steps(module), |name| compiler.steps(module, name)) {
            step.module.layout = before.layout.clone();
            if let Some(fault) = self.compare(&before, &step, function).fault {
                return Some((Fault { pass: step.pass, rule: step.rule, ..fault }, before));
            }
            before = step.module;
        }
        None
    }

    /// The validator and execution, on one function or on the whole module, before and after a step.
    fn compare(&mut self, before: &Module, step: &Stage, function: Option<&str>) -> Examined {
        let after = &step.module;
        let Some(function) = function else {
            let findings = self.checker.check_modules(before, after, &step.origins);
            let verdict = findings.into_iter().map(|finding| finding.verdict).fold(Verdict::Proved, Verdict::worse);
            return Examined::of(verdict, true, || first_difference_of_modules(before, after));
        };
        let (Some(source), Some(target)) = (Subject::named(before, function), Subject::named(after, function)) else {
            return Examined { verdict: Verdict::Unknown("the compiler removed the function".into()), fault: None };
        };
        let (verdict, poison) = (self.checker.check(source, target), self.checker.options.poison_inputs);
        let may_run_alone = !matches!(verdict, Verdict::Proved) && !limits::may_rebuild_a_pointer(source);
        match Examined::of(verdict, may_run_alone, || execution::first_difference(source, target, poison)) {
            Examined { fault: Some(_), .. }
                if limits::reaches_private_state(source) && !ModuleCheck::new(before, after).is_plain() =>
            {
                Examined { verdict: Verdict::Unknown("private state may rule the difference out".into()), fault: None }
            }
            examined => examined,
        }
    }
}

impl Trial {
    /// Whether some stage made a change that checking each function alone cannot judge.
    fn changes_whole(&self, module: &Module) -> bool {
        self.compiled.stages.iter().any(|stage| needs_module_check(module, &stage.module))
    }
}

impl Examined {
    /// Running always checks a proof. `may_run_alone` says whether it counts where the validator has none.
    fn of(verdict: Verdict, may_run_alone: bool, run: impl FnOnce() -> Option<Fault>) -> Self {
        let fault = match &verdict {
            Verdict::Refuted(found) => Some(Fault::refuted(found.clone())),
            Verdict::Error(reason) if reason.starts_with(lockstep_refine::INTERNAL_ERROR) => {
                Some(Fault { expected: "a verdict".into(), ..Fault::symptom(Kind::Validator, reason) })
            }
            Verdict::Proved => run().map(|fault| Fault {
                kind: Kind::Validator,
                summary: format!("proved, but {}", fault.summary),
                ..fault
            }),
            Verdict::Bounded { .. } | Verdict::Timeout | Verdict::Unknown(_) if may_run_alone => run(),
            _ => None,
        };
        Self { verdict, fault }
    }
}

/// A pass may assume things of what only its module can name, which the check of one function does not know. Says
/// whether there was any.
pub(crate) fn export_all(module: &mut Module) -> bool {
    let is_hidden = |global: &&mut Global| {
        let is_definition = global.function().is_some_and(|function| function.body.is_some());
        limits::is_private_state(global) || (is_definition && global.linkage != Linkage::External)
    };
    module.globals.values_mut().filter(is_hidden).map(|global| global.linkage = Linkage::External).count() > 0
}

/// Even variables that look alike may hold other values than before.
fn needs_module_check(before: &Module, after: &Module) -> bool {
    before.globals.values().any(limits::is_private_state) || !ModuleCheck::new(before, after).is_plain()
}
