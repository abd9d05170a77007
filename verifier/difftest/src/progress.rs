//! How far the campaigns in a folder have come, so that they can be resumed.

use crate::report::{ReportError, replace_file};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// The number of functions with each verdict.
    pub verdicts: BTreeMap<String, u64>,
    /// By rule, how often its left side was planted, and how often our compiler applied it.
    pub planted: BTreeMap<String, u64>,
    pub fired: BTreeMap<String, u64>,
    /// Faults that there was no time left to reduce.
    pub unreduced: u64,
    /// Faults that did not show again when their function was compiled alone.
    pub not_repeated: u64,
    /// The first of the compiler's complaints about its input.
    pub rejection: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Progress {
    version: u32,
    /// The flags that decide which functions are tested, and how.
    pub campaign: String,
    /// All batches below this number are done.
    pub batches: u64,
    pub seconds: f64,
    pub totals: Totals,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum ProgressError {
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    #[error("{} is damaged ({}); remove it to start the campaign afresh", .0.display(), .1)]
    Damaged(PathBuf, serde_json::Error),
    #[error("{} has format version {}, and this Lockstep reads up to {VERSION}", .0.display(), .1)]
    Newer(PathBuf, u32),
}

impl Totals {
    pub fn add(&mut self, other: Totals) {
        let pairs =
            [(&mut self.verdicts, other.verdicts), (&mut self.planted, other.planted), (&mut self.fired, other.fired)];
        for (counts, more) in pairs {
            more.into_iter().for_each(|(name, count)| *counts.entry(name).or_default() += count);
        }
        self.rejection = self.rejection.take().or(other.rejection);
        self.unreduced += other.unreduced;
        self.not_repeated += other.not_repeated;
    }

    pub fn functions(&self) -> u64 {
        self.verdicts.values().sum()
    }

    pub fn decided(&self) -> u64 {
        ["proved", "bounded", "refuted"].iter().filter_map(|verdict| self.verdicts.get(*verdict)).sum()
    }
}

impl Progress {
    /// Each campaign has a file of its own, so that several can share a folder at once.
    pub fn open(folder: &Path, campaign: String) -> Result<Self, ProgressError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let path = folder.join("campaigns").join(format!("{}.json", crate::report::digest(&[&campaign])));
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Self {
                    version: VERSION,
                    campaign,
                    batches: 0,
                    seconds: 0.0,
                    totals: Totals::default(),
                    path,
                });
            }
            read => read.map_err(|error| ProgressError::Read(path.clone(), error))?,
        };
        let damaged = |error| ProgressError::Damaged(path.clone(), error);
        match serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.version {
            VERSION => Ok(Self { path: path.clone(), ..serde_json::from_slice(&bytes).map_err(damaged)? }),
            other => Err(ProgressError::Newer(path, other)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn save(&self) -> Result<(), ReportError> {
        replace_file(&self.path, &serde_json::to_vec_pretty(self).expect("plain data"))
    }
}
