//! Outside programs: LLVM's tools and the user's compiler. None is run through a shell.

use anyhow::{Context, Result, bail};
use std::{
    ops::RangeInclusive,
    path::PathBuf,
    process::{Command, Output, Stdio},
};

const LLVM_VERSIONS: RangeInclusive<u32> = 14..=22;
/// How many lines of a failed program's complaint are passed on.
const COMPLAINT_LINES: usize = 6;

/// Distributions install LLVM's tools under names such as `opt-22`.
pub fn newest_versioned(tool: &str) -> Option<PathBuf> {
    LLVM_VERSIONS.rev().find_map(|version| which::which(format!("{tool}-{version}")).ok())
}

/// Runs a program to its end with `input` as its standard input, and fails unless it succeeds.
pub fn output_of(command: &mut Command, input: &[u8]) -> Result<Output> {
    let program = command.get_program().display().to_string();
    let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
    std::io::Write::write_all(&mut file, input)
        .and_then(|()| std::io::Seek::rewind(&mut file))
        .context("cannot write a temporary file")?;
    let output = command.stdin(Stdio::from(file)).output().with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<_> = complaint.lines().take(COMPLAINT_LINES).collect();
        bail!("{program} failed ({}): {}", output.status, lines.join("\n"));
    }
    Ok(output)
}
