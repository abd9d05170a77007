//! What a cargo-fuzz target does around its property: it gives libFuzzer its seeds, and files each failure.
//!
//! libFuzzer takes its seeds only from the command line, and a process cannot file its own stack overflow. So a
//! target starts itself again with more arguments, and waits.

use super::{Input, Property, Violation, artifacts};
use crate::report::{Bug, Report, ReportError, Sighting};
use std::{
    env,
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
};

/// Names the folder of the report.
const REPORT_VARIABLE: &str = "LOCKSTEP_FUZZ_OUT";
const DEFAULT_REPORT: &str = "fuzz/findings";
/// Set for a supervised process. It names the file where that leaves an input that it has filed itself.
const RECEIPT_VARIABLE: &str = "LOCKSTEP_FUZZ_RECEIPT";

pub struct Harness {
    pub property: Property,
    pub repository: PathBuf,
    pub report: PathBuf,
    pub receipt: Option<PathBuf>,
}

impl Harness {
    pub fn from_environment(property: Property, repository: &Path) -> Self {
        let report = env::var_os(REPORT_VARIABLE).map_or_else(|| repository.join(DEFAULT_REPORT), PathBuf::from);
        Self { property, repository: repository.into(), report, receipt: env::var_os(RECEIPT_VARIABLE).map(Into::into) }
    }

    /// Adds the violation to the report, and gives its row.
    pub fn file(&self, violation: &Violation, bytes: &[u8]) -> io::Result<Bug> {
        let sighting = violation.reduced.as_deref().cloned().unwrap_or_else(|| self.sighting(violation, bytes));
        let bug = sighting.bug.clone();
        let record = || -> Result<_, ReportError> { Report::create(&self.report)?.record(vec![sighting]) };
        record().map_err(io::Error::other)?;
        self.receipt.iter().try_for_each(|receipt| fs::write(receipt, bytes))?;
        Ok(bug)
    }

    fn sighting(&self, violation: &Violation, bytes: &[u8]) -> Sighting {
        let Property { name, input, .. } = self.property;
        let bug = Bug::new(violation.kind, &[name, &violation.signature]);
        let reproducer = bug.file(input.extension());
        let bug = Bug {
            compiler: "lockstep".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            summary: format!("{name}: {violation}"),
            command: format!("cargo +nightly fuzz run {name} {reproducer}"),
            reproducer: reproducer.clone(),
            ..bug
        };
        Sighting { bug, files: vec![(reproducer, bytes.into())] }
    }

    /// The arguments with the property's defaults, or `None` if libFuzzer is to do something else than search.
    pub fn search_arguments(&self, given: &[OsString]) -> Option<Vec<OsString>> {
        let (flags, paths): (Vec<_>, Vec<_>) = given.iter().partition(|word| word.to_string_lossy().starts_with('-'));
        // New inputs go to the first folder, which must not be one of the seeds'.
        let has_corpus = !paths.is_empty() && paths.iter().all(|path| Path::new(path).is_dir());
        let merges = flags.iter().any(|flag| flag.to_string_lossy().contains("merge"));
        if self.receipt.is_some() || !has_corpus || merges {
            return None;
        }
        let input = self.property.input;
        let limits: &[_] = match input {
            Input::Ir | Input::Rules => &["-timeout=10", "-malloc_limit_mb=256", "-max_len=4096"],
            Input::Choices => &["-timeout=120", "-max_len=2048"],
        };
        let dictionary = input.dictionary().map(|file| format!("-dict={}", self.repository.join(file).display()));
        let seeds = input.seeds().iter().map(|folder| self.repository.join(folder).into());
        // Of two values for one flag, libFuzzer takes the later.
        let defaults = limits.iter().map(OsString::from).chain(dictionary.map(OsString::from));
        Some(defaults.chain(given.iter().cloned()).chain(seeds).collect())
    }

    /// Runs the fuzzer, then files what ended it if it could not do that itself.
    pub fn supervise(&self, fuzzer: &mut Command) -> io::Result<(ExitStatus, Vec<Bug>)> {
        let prefixes = fuzzer.get_args().filter_map(|word| word.to_str()?.strip_prefix("-artifact_prefix="));
        let folder = PathBuf::from(prefixes.last().unwrap_or("."));
        let (earlier, scratch) = (artifacts::list(&folder), tempfile::tempdir()?);
        let receipt = scratch.path().join("receipt");
        let status = fuzzer.env(RECEIPT_VARIABLE, &receipt).status()?;
        let (filed, mut bugs) = (fs::read(receipt).ok(), Vec::new());
        for (artifact, _) in artifacts::list(&folder).difference(&earlier) {
            let Some(violation) = artifacts::violation(artifact) else { continue };
            let bytes = fs::read(artifact)?;
            if filed.as_ref() != Some(&bytes) {
                bugs.push(self.file(&violation, &bytes)?);
            }
        }
        Ok((status, bugs))
    }
}
