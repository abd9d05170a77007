//! From a failing input to a bug: the step at fault, the smallest input that shows it, and a signature.

mod change;
mod retype;
mod shrink;
mod size;
mod tidy;

use crate::{
    Case, Compiler, Failure, Fault, Identity, Oracles,
    isolate::{isolate, reread},
    report::{Bug, Kind, Sighting},
};
use lockstep_ir::{Global, GlobalKind, Module, Name};
use std::time::Duration;

/// A campaign gives up on a function sooner, but a fault that it has found must not be lost to the clock.
const MIN_TIME_LIMIT: Duration = Duration::from_millis(300);

pub struct Reduced {
    pub case: Case,
    pub fault: Fault,
    /// Perhaps only the pass at fault.
    pub compiler: Identity,
    /// Whether the fault was shown only with an undef argument.
    pub needs_undef: bool,
}

impl Oracles<'_> {
    /// `None` if the case shows no fault. `is_known` is asked of a bug's id if that is clear early, to save the shrinking.
    pub fn reduce(&mut self, case: Case, is_known: &dyn Fn(&str) -> bool) -> Result<Option<Reduced>, Failure> {
        let options = self.checker.options.clone();
        self.checker.options.time_limit = options.time_limit.max(MIN_TIME_LIMIT);
        let reduced = self.reduce_with_fewest_inputs(case, is_known);
        (self.checker.options, self.haste) = (options, false);
        reduced
    }

    fn reduce_with_fewest_inputs(
        &mut self,
        case: Case,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Reduced>, Failure> {
        // An instruction that becomes a parameter must not bring in some other fault that needs undef.
        let allows_undef = std::mem::take(&mut self.checker.options.undef_inputs);
        let mut fault = self.examine(&case)?.fault;
        if fault.is_none() && allows_undef {
            self.checker.options.undef_inputs = true;
            fault = self.examine(&case)?.fault;
        }
        let Some(mut fault) = fault else { return Ok(None) };
        let Some(before) = self.blame(&case, &mut fault) else { return self.conclude(case, fault, is_known) };
        let nearer =
            isolate(&before, &roots(&before, case.function.as_ref())).map(|module| Case { module, ..case.clone() });
        let compiler = self.compiler;
        let alone = compiler.alone(&fault.pass);
        let compilers = alone.iter().map(|alone| &**alone as &dyn Compiler).chain([compiler]);
        for (compiler, nearer) in compilers.zip(nearer.iter().cycle()) {
            let mut oracles = Oracles { compiler, checker: self.checker, ..*self };
            let Some(mut again) = oracles.fault_of(nearer)?.filter(|again| fault.is_kept_by(again)) else { continue };
            oracles.blame(nearer, &mut again);
            if again.rule == fault.rule {
                return oracles.conclude(nearer.clone(), again, is_known);
            }
        }
        self.conclude(case, fault, is_known)
    }

    fn conclude(
        &mut self,
        case: Case,
        fault: Fault,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Reduced>, Failure> {
        let (mut compiler, needs_undef) = (self.compiler.identity(), self.checker.options.undef_inputs);
        compiler.flags.extend_from_slice(self.flags);
        let mut reduced = Reduced { case, fault, compiler, needs_undef };
        if reduced.case.function.is_none() && reduced.is_about_meaning() && !reduced.has_a_named_cause() {
            reduced.case = shrink::sever_variables(self, reduced.case, &reduced.fault)?;
            reduced.fault.output = self.output_for(&reduced.case);
        }
        if (reduced.has_a_named_cause() || !reduced.lost().is_empty()) && is_known(&reduced.bug().id) {
            return Ok(Some(reduced));
        }
        self.haste = reduced.fault.kind == Kind::Hang;
        let smallest = shrink::shrink(self, reduced.case.clone(), &reduced.fault)?;
        self.haste = false;
        let Some(smallest) = reread(&smallest.module).map(|module| Case { module, ..smallest }) else {
            return Ok(Some(reduced));
        };
        if let Some(mut fault) = self.fault_of(&smallest)?.filter(|fault| reduced.fault.is_kept_by(fault)) {
            self.blame(&smallest, &mut fault);
            (reduced.case, reduced.fault) = (smallest, fault);
        }
        if reduced.fault.output.is_empty() && reduced.is_about_meaning() {
            reduced.fault.output = self.output_for(&reduced.case);
        }
        Ok(Some(reduced))
    }

    fn output_for(&self, case: &Case) -> String {
        let stages = self.compiler.compile(&case.module, false).map(|compiled| compiled.stages);
        stages.ok().and_then(|stages| Some(stages.last()?.module.to_string())).unwrap_or_default()
    }

    /// An input that the compiler rejects shows no fault.
    fn fault_of(&mut self, case: &Case) -> Result<Option<Fault>, Failure> {
        match self.examine(case) {
            Err(Failure::Rejected(_)) => Ok(None),
            examined => examined.map(|examined| examined.fault),
        }
    }

    /// Names in `fault` the first step that shows it, and gives the module before that step.
    fn blame(&mut self, case: &Case, fault: &mut Fault) -> Option<Module> {
        let has_output = case.function.is_some() || !matches!(fault.kind, Kind::Crash | Kind::Hang | Kind::IllFormed);
        let (found, before) = has_output.then(|| self.first_wrong_step(&case.module, case.function.as_deref()))??;
        (fault.pass, fault.rule) = (found.pass, found.rule);
        Some(before)
    }
}

/// In all functions, terminators included.
pub fn instructions(module: &Module) -> usize {
    module.definitions().map(|id| crate::edit::body(module, id).instructions().count()).sum()
}

/// What a case must keep: its function, or else all that the module defines and might be wanted for.
fn roots(module: &Module, function: Option<&Name>) -> Vec<Name> {
    let is_root = |global: &&Global| match &global.kind {
        GlobalKind::Function(function) => function.body.is_some(),
        GlobalKind::Variable(variable) => variable.initializer.is_some() && !global.linkage.is_discardable(),
        _ => !global.linkage.is_discardable(),
    };
    let all = || module.order.iter().map(|&id| &module.globals[id]).filter(is_root).map(|it| it.name.clone()).collect();
    function.map_or_else(all, |function| vec![function.clone()])
}

impl Reduced {
    fn is_about_meaning(&self) -> bool {
        self.case.function.is_some() || self.fault.kind.is_about_meaning()
    }

    fn has_a_named_cause(&self) -> bool {
        !self.fault.rule.is_empty() || !self.fault.symptom.is_empty()
    }

    /// Empty unless the fault is one of a whole module.
    fn lost(&self) -> String {
        let is_whole = self.case.function.is_none() && self.is_about_meaning();
        let output = is_whole.then(|| lockstep_ir::read(&self.fault.output).ok()).flatten();
        output.map(|output| size::lost(&self.case.module, &output)).unwrap_or_default()
    }

    /// Without a rule or a message to go by, bugs are told apart by the operations that they need.
    fn bug(&self) -> Bug {
        let Fault { kind, pass, rule, symptom, output, .. } = &self.fault;
        let operations = match self.lost() {
            _ if self.has_a_named_cause() => String::new(),
            lost if !lost.is_empty() => lost,
            _ => size::operations(&self.case.module, lockstep_ir::read(output).ok().as_ref()),
        };
        Bug::new(*kind, &[&self.compiler.name, pass, rule, symptom, &operations])
    }

    /// The command that shows the fault of a file with this case.
    pub fn command(&self, file: &str) -> String {
        let undef = (!self.needs_undef && self.is_about_meaning()).then_some("--disable-undef-input");
        let words =
            ["lockstep", "reduce", file].into_iter().chain(self.compiler.flags.iter().map(String::as_str)).chain(undef);
        words.map(quoted).collect::<Vec<_>>().join(" ")
    }

    pub fn sighting(self) -> Sighting {
        let bug = self.bug();
        let (reproducer, output) = (bug.file("ll"), bug.file("out.ll"));
        let command = self.command(&reproducer);
        let Fault { pass, rule, summary, input, expected, actual, output: text, .. } = self.fault;
        let mut files = vec![(reproducer.clone(), self.case.module.to_string().into_bytes())];
        let output = if text.is_empty() { String::new() } else { output };
        files.extend((!text.is_empty()).then(|| (output.clone(), text.into_bytes())));
        let Identity { name: compiler, version, target, .. } = self.compiler;
        let target = self.case.module.triple.as_deref().map_or(target, String::from);
        let bug = Bug {
            compiler,
            version,
            pass,
            rule,
            target,
            reproducer,
            output,
            summary,
            input,
            expected,
            actual,
            command,
            ..bug
        };
        Sighting { bug, files }
    }
}

/// For a POSIX shell. A flag's name stays outside the quotes, where it is easier to read.
fn quoted(word: &str) -> String {
    let quote = |text: &str| shlex::try_quote(text).expect("an argument has no NUL").into_owned();
    match word.split_once('=').filter(|(name, _)| name.starts_with("--")) {
        Some((name, value)) => format!("{name}={}", quote(value)),
        None => quote(word),
    }
}
