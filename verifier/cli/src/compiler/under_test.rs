//! An outside compiler as the harness sees it: its failures are findings, and it is not waited for without end.

use super::{Compiler, Opt, diagnosis::diagnose, pipeline::short_name};
use crate::{arguments::Reading, interrupt::Interrupt, load::Source, tools};
use anyhow::{Result, bail};
use lockstep_difftest::{
    Compiled, Dialect, Failure, Fault, Identity, MachineCode, Stage, emulated::Driven, report::Kind,
};
use lockstep_ir::Module;
use lockstep_targets::Target;
use std::{
    path::Path,
    process::Command,
    sync::{Arc, OnceLock},
    time::Duration,
};

/// With haste, the time limit is divided by this.
const HASTE: u32 = 10;
/// How many passes are tried for the one that a dump names.
const GUESSES: usize = 3;
/// By itself, `instcombine` aborts if a second round would change more. That is an aid to writing tests and no fault.
const PATIENT_INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

#[derive(Clone)]
pub(super) struct UnderTest {
    compiler: Compiler,
    /// If it makes machine code: the target, and the flags that name it.
    pub target: Option<(Target, Vec<String>)>,
    limit: Duration,
    interrupt: Interrupt,
    version: Arc<OnceLock<String>>,
}

impl UnderTest {
    pub fn new(compiler: Compiler, limit: Duration, interrupt: &Interrupt) -> Self {
        let plain = Self { compiler, target: None, limit, interrupt: interrupt.clone(), version: Arc::default() };
        let Compiler::Opt(opt) = &plain.compiler else { return plain };
        let patient = |part: &str| match part.strip_prefix("instcombine") {
            Some(end @ ("" | "," | ")")) => format!("{PATIENT_INSTCOMBINE}{end}"),
            _ => part.into(),
        };
        let passes: String = opt.passes.split_inclusive(['(', ')', ',']).map(patient).collect();
        let changed = (passes != opt.passes).then(|| plain.with_passes(opt, passes));
        changed.filter(|changed| changed.run("", false).is_ok()).unwrap_or(plain)
    }

    fn with_passes(&self, opt: &Opt, passes: String) -> Self {
        Self { compiler: Compiler::Opt(opt.with_passes(passes)), ..self.clone() }
    }

    /// The newest syntax that it reads. Fails if it cannot compile even the simplest function.
    pub fn dialect(&self) -> Result<Dialect> {
        let [.., (_, simplest)] = Dialect::PROBES;
        let run = |text| {
            if self.target.is_some() { self.output(text, false).map(drop) } else { self.run(text, false).map(drop) }
        };
        if let Err(failure) = run(simplest) {
            bail!("the compiler fails on a function that only returns its argument: {failure}");
        }
        let reads = |&(_, probe): &(_, &'static str)| !matches!(run(probe), Err(Failure::Rejected(_)));
        Ok(Dialect::PROBES.into_iter().find(reads).map_or(Dialect::Base, |(dialect, _)| dialect))
    }

    fn pass(&self) -> &str {
        match &self.compiler {
            Compiler::Opt(opt) if opt.is_one_pass() => short_name(&opt.passes),
            Compiler::Opt(opt) => &opt.passes,
            Compiler::Llc(_) | Compiler::Command(_) => "",
        }
    }

    fn blamed(&self, fault: Fault) -> Failure {
        Fault { pass: self.pass().into(), ..fault }.into()
    }

    fn output(&self, text: &str, haste: bool) -> Result<Vec<u8>, Failure> {
        let stopped = |error: anyhow::Error| Failure::Stopped(format!("{error:#}"));
        let limit = if haste { self.limit / HASTE } else { self.limit };
        let mut invocation = self.compiler.invocation(text).map_err(stopped)?;
        // Looking up the lines of a stack trace takes seconds.
        let command = invocation.command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let Some(output) = tools::output_within(command, text.as_bytes(), limit, &self.interrupt).map_err(stopped)?
        else {
            let actual = format!("no result within {} ms", limit.as_millis());
            return Err(self.blamed(Fault { symptom: String::new(), ..Fault::symptom(Kind::Hang, &actual) }));
        };
        if !output.status.success() {
            return Err(diagnose(&output, self.pass()));
        }
        let result = self.compiler.result(&invocation, output.stdout);
        result.map_err(|error| self.blamed(Fault::symptom(Kind::IllFormed, &error.to_string())))
    }

    fn run(&self, text: &str, haste: bool) -> Result<Module, Failure> {
        let ill_formed =
            |message: &str, output| self.blamed(Fault { output, ..Fault::symptom(Kind::IllFormed, message) });
        let result = Source::decode("the output".into(), &self.output(text, haste)?, &Reading::default());
        let Source { text, .. } = result.map_err(|error| ill_formed(&error.to_string(), String::new()))?;
        match lockstep_ir::read(&text) {
            Ok(module) => Ok(module),
            // `opt` has verified what it printed, so it is our reader that is at fault.
            Err(error) if matches!(self.compiler, Compiler::Opt(_)) => {
                Err(self.blamed(Fault { output: text, ..Fault::symptom(Kind::Validator, &error.message) }))
            }
            Err(error) => Err(ill_formed(&error.message, text)),
        }
    }
}

impl lockstep_difftest::Compiler for UnderTest {
    fn identity(&self) -> Identity {
        let name = |program: &Path| program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (name, version, flags) = match &self.compiler {
            Compiler::Opt(Opt { program, options, passes, .. }) => {
                let is_on_path = which::which(name(program)).is_ok_and(|found| found == *program);
                let opt = if is_on_path { name(program) } else { from_anywhere(&program.to_string_lossy()) };
                let options = options.iter().map(|option| match option.split_once('=') {
                    Some((flag, value)) if value.contains('/') => format!("--opt-arg={flag}={}", from_anywhere(value)),
                    _ => format!("--opt-arg={option}"),
                });
                let flags = [format!("--opt={opt}"), format!("--passes={passes}")].into_iter().chain(options).collect();
                (name(program), self.version.get_or_init(|| version(program)).clone(), flags)
            }
            Compiler::Llc(llc) => {
                (name(&llc.program), self.version.get_or_init(|| version(&llc.program)).clone(), llc.flags())
            }
            Compiler::Command(words) => {
                let is_a_path = |(position, word): (usize, &str)| position > 0 || word.contains('/');
                let words = words.iter().map(String::as_str).enumerate();
                let words: Vec<_> =
                    words.map(|word| if is_a_path(word) { from_anywhere(word.1) } else { word.1.into() }).collect();
                let command = shlex::try_join(words.iter().map(String::as_str)).expect("an argument has no NUL");
                // An interpreter's script says more than the interpreter does.
                let script = words.iter().take(2).rfind(|word| Path::new(word).is_file()).unwrap_or(&words[0]);
                (name(script.as_ref()), String::new(), vec![format!("--transform={command}")])
            }
        };
        let (target, more) =
            self.target.as_ref().map(|(target, flags)| (target.to_string(), &flags[..])).unwrap_or_default();
        Identity { name, version, target, flags: [&flags, more].concat() }
    }

    fn compile(&self, module: &Module, haste: bool) -> Result<Compiled, Failure> {
        if let Some((target, _)) = self.target {
            let driven = Driven::new(module, target).map_err(Failure::Rejected)?;
            let object = self.output(&driven.module.to_string(), haste)?;
            let code = MachineCode::from_outside(driven, target, object).map_err(Failure::Rejected)?;
            code.program().map_err(|message| self.blamed(Fault::symptom(Kind::IllFormed, &message)))?;
            return Ok(Compiled { code: Some(code), ..Compiled::default() });
        }
        let module = self.run(&module.to_string(), haste)?;
        Ok(Compiled { stages: vec![Stage::new(self.pass(), module)], ..Compiled::default() })
    }

    fn steps<'a>(&'a self, module: &'a Module, function: &'a str) -> Box<dyn Iterator<Item = Stage> + 'a> {
        match &self.compiler {
            Compiler::Opt(opt) if !opt.is_one_pass() => {
                let dumps = opt.dumps(&module.to_string(), &[function.into()]).into_iter().flatten();
                Box::new(dumps.filter_map(|mut dump| {
                    let module = Arc::unwrap_or_clone(dump.module);
                    Some(Stage::new(&dump.titles.pop()?.pass, module))
                }))
            }
            _ => Box::new(std::iter::empty()),
        }
    }

    fn alone(&self, pass: &str) -> Vec<Box<dyn lockstep_difftest::Compiler + '_>> {
        let Compiler::Opt(opt) = &self.compiler else { return Vec::new() };
        opt.passes_like(pass)
            .into_iter()
            .take(GUESSES)
            .map(|passes| Box::new(self.with_passes(opt, passes)) as _)
            .collect()
    }

    fn is_a_process(&self) -> bool {
        true
    }
}

/// A report's commands run in its own folder, so a word that names a file here becomes its whole path.
pub(super) fn from_anywhere(word: &str) -> String {
    let absolute = std::path::absolute(word).ok().filter(|path| path.is_file());
    absolute.map_or_else(|| word.into(), |path| path.to_string_lossy().into())
}

fn version(program: &Path) -> String {
    let printed = tools::output_of(Command::new(program).arg("--version"), &[]).map(|output| output.stdout);
    let printed = String::from_utf8_lossy(&printed.unwrap_or_default()).into_owned();
    printed.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next()).unwrap_or_default().into()
}
