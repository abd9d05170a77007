//! One row of a report.

use sha2::{Digest, Sha256};
use strum::{Display, EnumString, VariantNames};

/// The folder, beside the CSV, that holds the files of the bugs.
pub(super) const FILES: &str = "bugs";
const ID_BYTES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Kind {
    WrongCode,
    Crash,
    Hang,
    IllFormed,
    /// Our validator contradicts execution or Z3, or fails.
    Validator,
    /// Our compiler and LLVM differ.
    Disagreement,
}

impl Kind {
    /// Whether it takes a verdict to tell that such a bug is gone.
    pub fn is_about_meaning(self) -> bool {
        matches!(self, Self::WrongCode | Self::Disagreement)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum State {
    Open,
    Fixed,
    Regressed,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bug {
    pub id: String,
    pub kind: Kind,
    pub status: State,
    pub compiler: String,
    pub version: String,
    pub pass: String,
    pub rule: String,
    pub target: String,
    pub seed: String,
    /// A file, relative to the CSV's folder.
    pub reproducer: String,
    /// The file with what the compiler made of the reproducer, or empty.
    pub output: String,
    pub summary: String,
    pub input: String,
    pub expected: String,
    pub actual: String,
    pub seen: u64,
    /// To be run from the CSV's folder.
    pub command: String,
}

impl Bug {
    /// An open bug, seen once. Two with the same kind and signature are the same bug.
    pub fn new(kind: Kind, signature: &[&str]) -> Self {
        Self {
            id: format!("b{}", digest(&[&[&*kind.to_string()], signature].concat())),
            kind,
            status: State::Open,
            compiler: String::new(),
            version: String::new(),
            pass: String::new(),
            rule: String::new(),
            target: String::new(),
            seed: String::new(),
            reproducer: String::new(),
            output: String::new(),
            summary: String::new(),
            input: String::new(),
            expected: String::new(),
            actual: String::new(),
            seen: 1,
            command: String::new(),
        }
    }

    /// Where a file of this bug belongs, relative to the CSV's folder.
    pub fn file(&self, extension: &str) -> String {
        format!("{FILES}/{}.{extension}", self.id)
    }
}

/// Reports that are checked in depend on this never changing. An id has a letter before it, so that it is no number.
pub(crate) fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(format!("{}:{part}", part.len()));
    }
    hasher.finalize()[..ID_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}
