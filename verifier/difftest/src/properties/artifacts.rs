//! The files in which libFuzzer keeps an input that ended its process.

use super::Violation;
use crate::report::Kind;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// Each with the time of its last change, since an input that fails again gets the same name.
pub fn list(folder: &Path) -> BTreeSet<(PathBuf, SystemTime)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?))).collect()
}

/// What the file's name says. Nothing tells two such faults apart, so each input counts as a bug of its own.
pub fn violation(artifact: &Path) -> Option<Violation> {
    let name = artifact.file_name()?.to_str()?;
    let (kind, summary) = match name.split_once('-')?.0 {
        "timeout" => (Kind::Hang, "did not end within the time limit"),
        "oom" => (Kind::Crash, "ran out of memory"),
        "leak" => (Kind::Crash, "leaked memory"),
        "crash" => (Kind::Crash, "died without a panic, as from a stack overflow"),
        _ => return None,
    };
    Some(Violation { signature: name.into(), ..Violation::new(kind, summary, "") })
}
