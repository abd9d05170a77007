//! The compiler whose output is checked.

use crate::{arguments::Check, load::Source, tools};
use anyhow::{Context, Result};
use std::{
    fs,
    path::PathBuf,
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
        tools::output_of(Command::new(&self.program).args(&self.arguments).args(extra), source.text.as_bytes())
    }
}

impl Compiler {
    pub fn from_arguments(arguments: &Check) -> Result<Option<Self>> {
        if let Some(passes) = &arguments.passes {
            let program =
                arguments.opt.clone().or_else(|| which::which("opt").ok()).or_else(|| tools::newest_versioned("opt"));
            let program = program.context("there is no opt on PATH; install LLVM, or name it with --opt")?;
            let arguments = arguments.opt_arg.iter().cloned().chain([format!("-passes={passes}")]).collect();
            return Ok(Some(Self::Opt(Opt { program, arguments })));
        }
        let words = |command: &String| {
            shlex::split(command)
                .filter(|words| !words.is_empty())
                .context("--transform is empty, or has an unclosed quote")
        };
        Ok(arguments.transform.as_ref().map(words).transpose()?.map(Self::Command))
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
        } else {
            Ok(printed)
        }
    }
}
