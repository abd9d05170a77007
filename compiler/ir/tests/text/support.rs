//! The corpus, LLVM's tools and a source of random numbers.

use lockstep_ir::{Body, Module};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The path and the text of each `.ll` file in a folder under `corpora/syntax`.
pub fn corpus(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/syntax").join(folder);
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll"));
    let mut files: Vec<_> = paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty(), "{} has no IR files", folder.display());
    files.sort();
    files
}

#[track_caller]
pub fn read(text: &str) -> Module {
    lockstep_ir::read(text)
        .unwrap_or_else(|error| panic!("{error} at {:?} of\n{text}", position(text, error.span.start)))
}

/// The line and the column, both from 1.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    (before.matches('\n').count() + 1, offset + 1 - before.rfind('\n').map_or(0, |newline| newline + 1))
}

pub fn first_body(module: &Module) -> &Body {
    module.globals[module.definitions().next().unwrap()].function().unwrap().body.as_ref().unwrap()
}

/// The tool's output, or its complaint.
pub fn run(tool: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.spawn().unwrap_or_else(|error| panic!("this test needs `{tool}` (package llvm-22): {error}"));
    // These tools read all their input before they write, so the pipes cannot block each other.
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    if output.status.success() && complaint.is_empty() { Ok(output.stdout) } else { Err(complaint) }
}

pub fn assemble(text: &str) -> Result<Vec<u8>, String> {
    run("llvm-as-22", &["-o", "-"], text.as_bytes())
}

/// The text as LLVM prints it, less the comments on predecessors, whose order has no meaning.
#[track_caller]
pub fn as_llvm_prints(text: &str) -> String {
    let bitcode = assemble(text).unwrap_or_else(|complaint| panic!("{complaint}\nin\n{text}"));
    let printed = String::from_utf8(run("llvm-dis-22", &[], &bitcode).unwrap()).unwrap();
    printed.lines().flat_map(|line| [line.split("; preds =").next().unwrap(), "\n"]).collect()
}

/// A linear congruential generator, so that every run tests the same cases.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}
