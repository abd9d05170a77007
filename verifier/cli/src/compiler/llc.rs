//! LLVM's `llc`, and the flags that name a target.

use super::under_test::from_anywhere;
use crate::arguments::Machine;
use anyhow::{Context, Error, Result};
use lockstep_targets::Target;
use std::{path::PathBuf, process::Command};

#[derive(Clone)]
pub struct Llc {
    pub(super) program: PathBuf,
    pub(super) arguments: Machine,
}

impl Llc {
    pub fn from_arguments(arguments: &Machine) -> Result<Option<Self>> {
        let Some(named) = &arguments.llc else { return Ok(None) };
        let program = which::which(named).with_context(|| format!("cannot run {}", named.display()))?;
        Ok(Some(Self { program, arguments: arguments.clone() }))
    }

    /// It reads the IR on standard input, and prints an object, or assembly for a target that it cannot encode.
    pub(super) fn command(&self, ir: &str) -> Command {
        let stated = || ir.lines().find_map(|line| line.strip_prefix("target triple")?.split('"').nth(1));
        let target = self.arguments.mtriple.as_deref().or_else(stated).and_then(|triple| Target::new(triple, "").ok());
        let kind = if target.is_none_or(|it| it.has_outside_tools()) { "-filetype=obj" } else { "-filetype=asm" };
        let mut command = Command::new(&self.program);
        command.args(self.arguments.target_flags()).args(&self.arguments.llc_arg).args([kind, "-o", "-"]);
        // Otherwise private variables and jump tables have no symbols.
        command.arg("-save-temp-labels");
        command
    }

    /// Those that select it on a command line, apart from the target's.
    pub(super) fn flags(&self) -> Vec<String> {
        let named = self.arguments.llc.iter().map(|path| format!("--llc={}", from_anywhere(&path.to_string_lossy())));
        named.chain(self.arguments.llc_arg.iter().map(|option| format!("--llc-arg={option}"))).collect()
    }
}

impl Machine {
    /// As both `llc` and Lockstep read them.
    pub fn target_flags(&self) -> Vec<String> {
        let triple = self.mtriple.iter().map(|triple| format!("--mtriple={triple}"));
        triple.chain(self.mattr.iter().map(|features| format!("--mattr={features}"))).collect()
    }

    pub fn target(&self) -> Result<Option<Target>> {
        self.mtriple.as_ref().map(|triple| Target::new(triple, &self.mattr.join(",")).map_err(Error::msg)).transpose()
    }
}
