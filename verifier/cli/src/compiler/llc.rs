//! LLVM's `llc`.

use crate::{arguments::Machine, load::Source, tools};
use anyhow::{Context, Result};
use std::{path::PathBuf, process::Command};

#[derive(Clone)]
pub struct Llc {
    program: PathBuf,
    options: Vec<String>,
}

impl Llc {
    pub fn from_arguments(arguments: &Machine) -> Result<Option<Self>> {
        let Some(named) = &arguments.llc else { return Ok(None) };
        let program = which::which(named).with_context(|| format!("cannot run {}", named.display()))?;
        let triple = arguments.mtriple.iter().map(|triple| format!("-mtriple={triple}"));
        let features = arguments.mattr.iter().map(|features| format!("-mattr={features}"));
        Ok(Some(Self { program, options: triple.chain(features).chain(arguments.llc_arg.iter().cloned()).collect() }))
    }

    /// It reads IR on standard input, and prints an object.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.options).args(["-filetype=obj", "-o", "-"]);
        command
    }

    pub fn run(&self, source: &Source) -> Result<Vec<u8>> {
        let output = tools::output_of(&mut self.command(), source.text.as_bytes());
        Ok(output.with_context(|| source.name.clone())?.stdout)
    }
}
