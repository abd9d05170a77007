//! Judging what a compiler made of a function: by the validator, by running both, and by what LLVM makes of the result.
//!
//! An oracle speaks only when it is sure. A run counts only as far as no free choice of the source can change it.

mod execution;
mod fault;
mod inputs;
mod limits;
mod machine;
mod reference;
mod runnable;

pub use fault::Fault;

use crate::{Compiled, Compiler, Failure, Qemu, report::Kind};
use lockstep_ir::{Linkage, Module, Name};
use lockstep_refine::{Checker, Subject, Verdict};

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
    /// `None` if it is compiling the module that fails.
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
        // A pass may assume things of an internal function's callers, which the validator does not know.
        if compiled.is_ok() && module.definitions().any(|id| module.globals[id].linkage != Linkage::External) {
            module
                .definitions()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| module.globals[id].linkage = Linkage::External);
            compiled = self.compile(&module, &names);
        }
        let trial = match compiled {
            Err(Failure::Fault(fault)) => return Ok((Some((Case { module, function: None }, *fault)), verdicts)),
            compiled => compiled?,
        };
        for name in names {
            let Examined { verdict, fault } = self.judge_closely(&module, &trial, &name);
            verdicts.push(verdict);
            if let Some(fault) = fault {
                return Ok((Some((Case { module, function: Some(name) }, fault)), verdicts));
            }
        }
        Ok((None, verdicts))
    }

    /// An error is never [`Failure::Fault`].
    pub(crate) fn examine(&mut self, case: &Case) -> Result<Examined, Failure> {
        match (self.compile(&case.module, case.function.as_slice()), &case.function) {
            (Ok(trial), Some(function)) => Ok(self.judge_closely(&case.module, &trial, function)),
            (Ok(_), None) => Ok(Examined { verdict: Verdict::Proved, fault: None }),
            (Err(Failure::Fault(fault)), _) => {
                Ok(Examined { verdict: Verdict::Error(fault.summary.clone()), fault: Some(*fault) })
            }
            (Err(other), _) => Err(other),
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

    pub(crate) fn judge(&mut self, module: &Module, trial: &Trial, function: &str) -> Examined {
        if let Some(code) = &trial.compiled.code {
            return self.judge_code(code, function);
        }
        let (mut before, mut worst) = (module, Verdict::Proved);
        for stage in &trial.compiled.stages {
            let Examined { verdict, fault } = self.compare(before, &stage.module, function);
            if let Some(fault) = fault {
                return Examined { verdict, fault: Some(Fault { pass: stage.pass.clone(), ..fault }) };
            }
            (before, worst) = (&stage.module, worst.worse(verdict));
        }
        let folded = trial.second_opinion.as_ref().filter(|_| matches!(worst, Verdict::Proved));
        Examined { verdict: worst, fault: folded.and_then(|folded| reference::disagreement(module, folded, function)) }
    }

    /// Goes step by step if the change as a whole is too much for the validator.
    fn judge_closely(&mut self, module: &Module, trial: &Trial, function: &str) -> Examined {
        let whole = self.judge(module, trial, function);
        let is_decided = whole.fault.is_some() || matches!(whole.verdict, Verdict::Proved | Verdict::Bounded { .. });
        let fault =
            if is_decided { whole.fault } else { self.first_wrong_step(module, function).map(|(fault, _)| fault) };
        Examined { fault, ..whole }
    }

    /// The fault of the first step that has one, and the module before that step.
    pub(crate) fn first_wrong_step(&mut self, module: &Module, function: &str) -> Option<(Fault, Module)> {
        let mut before = module.clone();
        for mut step in self.compiler.steps(module, function) {
            step.module.layout = before.layout.clone();
            if let Some(fault) = self.compare(&before, &step.module, function).fault {
                return Some((Fault { pass: step.pass, rule: step.rule, ..fault }, before));
            }
            before = step.module;
        }
        None
    }

    /// The validator and execution, on one function before and after a step.
    fn compare(&mut self, before: &Module, after: &Module, function: &str) -> Examined {
        let (Some(source), Some(target)) = (Subject::named(before, function), Subject::named(after, function)) else {
            return Examined { verdict: Verdict::Unknown("the compiler removed the function".into()), fault: None };
        };
        let verdict = self.checker.check(source, target);
        let run = || execution::first_difference(source, target, self.checker.options.poison_inputs);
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
            Verdict::Bounded { .. } | Verdict::Timeout | Verdict::Unknown(_)
                if !limits::may_rebuild_a_pointer(source) =>
            {
                run()
            }
            _ => None,
        };
        Examined { verdict, fault }
    }
}
