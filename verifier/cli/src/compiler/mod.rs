//! A compiler that is another program: LLVM's `opt` or `llc`, or any command.

mod diagnosis;
mod dumps;
mod llc;
pub mod pipeline;
mod selection;
mod under_test;

pub use selection::{Reach, Selected, Selection};

use crate::{arguments::Outside, load::Source, tools};
use anyhow::{Context, Result, anyhow, bail};
use llc::Llc;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};
use tempfile::TempDir;

#[derive(Clone)]
pub enum Compiler {
    Opt(Opt),
    Llc(Llc),
    /// A program and its arguments, in which `{in}` and `{out}` stand for files.
    Command(Vec<String>),
}

#[derive(Clone)]
pub struct Opt {
    program: PathBuf,
    options: Vec<String>,
    passes: String,
    learnt: Learnt,
}

/// What is asked of `opt` once for all files.
#[derive(Clone, Default)]
struct Learnt {
    prints_after_numbers: OnceLock<bool>,
    pass_by_pass: OnceLock<String>,
}

/// One run, which gets the module on standard input.
struct Invocation {
    command: Command,
    /// Holds `{in}` and `{out}`.
    folder: Option<TempDir>,
}

const OUTPUT_FILE: &str = "out.ll";

impl Opt {
    pub fn passes(&self) -> &str {
        &self.passes
    }

    fn with_passes(&self, passes: String) -> Self {
        Self { passes, learnt: Learnt::default(), ..self.clone() }
    }

    fn command(&self, extra: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.options).arg(format!("-passes={}", self.passes)).args(extra);
        command
    }
}

impl Compiler {
    pub fn from_arguments(arguments: &Outside) -> Result<Option<Self>> {
        if let Some(passes) = &arguments.passes {
            let program = Self::find_opt(arguments.opt.as_deref())?;
            return Ok(Some(Self::opt(program, arguments.opt_arg.iter().cloned(), passes)));
        } else if let Some(llc) = Llc::from_arguments(&arguments.machine)? {
            return Ok(Some(Self::Llc(llc)));
        }
        let words = |command: &String| {
            shlex::split(command)
                .filter(|words| !words.is_empty())
                .context("--transform is empty, or has an unclosed quote")
        };
        Ok(arguments.transform.as_ref().map(words).transpose()?.map(Self::Command))
    }

    pub fn find_opt(named: Option<&Path>) -> Result<PathBuf> {
        let Some(named) = named else {
            let found = which::which("opt").ok().or_else(|| tools::newest_versioned("opt"));
            return found.context("there is no opt on PATH; install LLVM, or name it with --opt");
        };
        which::which(named).with_context(|| format!("cannot run {}", named.display()))
    }

    pub fn opt(program: PathBuf, options: impl Iterator<Item = String>, passes: &str) -> Self {
        Self::Opt(Opt { program, options: options.collect(), passes: passes.into(), learnt: Learnt::default() })
    }

    /// The transformed module, as text or bitcode, or its machine code.
    pub fn run(&self, source: &Source) -> Result<Vec<u8>> {
        let explain = |error: anyhow::Error| {
            // Lockstep has read this text, so a complaint about a place in it points to an old LLVM.
            if matches!(self, Self::Opt(_)) && error.to_string().contains("<stdin>:") {
                anyhow!("{error}\nthis opt may be older than the IR; name another with --opt")
            } else {
                error
            }
        };
        let mut invocation = self.invocation(&source.text)?;
        let output = tools::output_of(&mut invocation.command, source.text.as_bytes()).map_err(explain);
        output.and_then(|output| self.result(&invocation, output.stdout)).with_context(|| source.name.clone())
    }

    fn invocation(&self, text: &str) -> Result<Invocation> {
        let words = match self {
            Self::Opt(opt) => return Ok(Invocation { command: opt.command(&["-S"]), folder: None }),
            Self::Llc(llc) => return Ok(Invocation { command: llc.command(text), folder: None }),
            Self::Command(words) => words,
        };
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (input, output) = (folder.path().join("in.ll"), folder.path().join(OUTPUT_FILE));
        fs::write(&input, text).context("cannot write a temporary file")?;
        let mut filled = words
            .iter()
            .map(|word| word.replace("{in}", &input.to_string_lossy()).replace("{out}", &output.to_string_lossy()));
        let mut command = Command::new(filled.next().expect("at least one word"));
        command.args(filled);
        Ok(Invocation { command, folder: Some(folder) })
    }

    /// What a run that succeeded has made. A command without `{out}` prints it.
    fn result(&self, invocation: &Invocation, printed: Vec<u8>) -> Result<Vec<u8>> {
        let (Self::Command(words), Some(folder)) = (self, &invocation.folder) else { return Ok(printed) };
        if words.iter().any(|word| word.contains("{out}")) {
            fs::read(folder.path().join(OUTPUT_FILE)).with_context(|| format!("{} wrote nothing to {{out}}", words[0]))
        } else if printed.is_empty() {
            bail!("{} printed nothing; if it writes a file, call that {{out}}", words[0])
        } else {
            Ok(printed)
        }
    }
}
