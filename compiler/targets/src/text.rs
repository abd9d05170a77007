//! From assembly text to an ELF object, by Lockstep's assembler or by LLVM's.

use crate::Target;
use lockstep_codegen::{
    Error,
    assembly::{Image, read},
};
use std::{
    io::Write,
    ops::RangeInclusive,
    path::PathBuf,
    process::{Command, Stdio},
};

const LLVM_VERSIONS: RangeInclusive<u32> = 14..=22;

/// Distributions install LLVM's tools under names such as `opt-22`.
pub fn newest_versioned(tool: &str) -> Option<PathBuf> {
    LLVM_VERSIONS.rev().find_map(|version| which::which(format!("{tool}-{version}")).ok())
}

/// Private labels keep their symbols, so that the validator finds private variables.
pub fn llvm_mc(triple: &str, features: &str, text: &str) -> Result<Vec<u8>, Error> {
    let fail = |message: String| Error { offset: 0, message };
    let mut command = Command::new(newest_versioned("llvm-mc").unwrap_or("llvm-mc".into()));
    command.args([format!("-triple={triple}"), format!("-mattr={features}")]);
    command.args(["-filetype=obj", "-save-temp-labels", "-o", "-"]);
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = started.and_then(|mut child| {
        // It reads all of its input before it writes. If it stops early, its complaint says why.
        child.stdin.take().expect("a pipe").write_all(text.as_bytes()).ok();
        child.wait_with_output()
    });
    let output = output.map_err(|error| fail(format!("cannot run llvm-mc, which reads this assembly: {error}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaints = String::from_utf8_lossy(&output.stderr);
    let located = complaints.lines().find_map(|line| {
        let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
        let (line, column) = place.split_once(':')?;
        let start: usize =
            text.split_inclusive('\n').take(line.parse::<usize>().ok()?.checked_sub(1)?).map(str::len).sum();
        let offset = text.floor_char_boundary(start + column.parse::<usize>().ok()?.checked_sub(1)?);
        Some(Error { offset, message: message.into() })
    });
    Err(located.unwrap_or_else(|| fail(format!("llvm-mc failed: {}", complaints.trim()))))
}

impl Target {
    /// Directives in the text may change the features.
    pub fn assemble(&self, text: &str) -> Result<Vec<u8>, Error> {
        if !self.backend().has_assembler() {
            return llvm_mc(self.name(), "", text);
        }
        let unit = read(text, self.backend())?;
        let target = Self::new(self.name(), &unit.features).map_err(|message| Error { offset: 0, message })?;
        Image::new(&unit, target.backend())?.elf(target.backend())
    }
}
