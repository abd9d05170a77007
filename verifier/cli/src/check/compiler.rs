//! The compiler whose output is checked.

use crate::{arguments::Check, load::Source, tools};
use anyhow::{Context, Result, anyhow, bail};
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

pub enum Compiler {
    Opt(Opt),
    /// A program and its arguments, in which `{in}` and `{out}` stand for files.
    Command(Vec<String>),
}

pub struct Opt {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Opt {
    pub fn run(&self, source: &Source, extra: &[&str]) -> Result<Output> {
        let explain = |error: anyhow::Error| {
            // Lockstep has read this text, so a complaint about a place in it points to an old LLVM.
            if error.to_string().contains("<stdin>:") {
                anyhow!("{error}\nthis opt may be older than the IR; name another with --opt")
            } else {
                error
            }
        };
        let mut command = Command::new(&self.program);
        tools::output_of(command.args(&self.arguments).args(extra), source.text.as_bytes()).map_err(explain)
    }
}

impl Compiler {
    pub fn from_arguments(arguments: &Check) -> Result<Option<Self>> {
        if let Some(passes) = &arguments.passes {
            return Ok(Some(Self::opt(
                Self::find_opt(arguments.opt.as_deref())?,
                arguments.opt_arg.iter().cloned(),
                passes,
            )));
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
        Self::Opt(Opt { program, arguments: options.chain([format!("-passes={passes}")]).collect() })
    }

    /// The transformed module, as text or bitcode. A command without `{out}` prints it.
    pub fn run(&self, source: &Source) -> Result<Vec<u8>> {
        let words = match self {
            Self::Opt(opt) => return Ok(opt.run(source, &["-S"]).with_context(|| source.name.clone())?.stdout),
            Self::Command(words) => words,
        };
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (input, output) = (folder.path().join("in.ll"), folder.path().join("out.ll"));
        fs::write(&input, &source.text).context("cannot write a temporary file")?;
        let mut filled = words
            .iter()
            .map(|word| word.replace("{in}", &input.to_string_lossy()).replace("{out}", &output.to_string_lossy()));
        let mut command = Command::new(filled.next().expect("at least one word"));
        let printed =
            tools::output_of(command.args(filled), source.text.as_bytes()).with_context(|| source.name.clone())?.stdout;
        if words.iter().any(|word| word.contains("{out}")) {
            fs::read(&output).with_context(|| format!("{}: {} wrote nothing to {{out}}", source.name, words[0]))
        } else if printed.is_empty() {
            bail!("{}: {} printed nothing; if it writes a file, call that {{out}}", source.name, words[0])
        } else {
            Ok(printed)
        }
    }
}
