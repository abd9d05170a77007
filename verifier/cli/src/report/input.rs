//! Reading a CSV, and telling from its columns which command wrote it.

use anyhow::{Result, bail};
use lockstep_difftest::report::{Report, sheet::Sheet};
use lockstep_refine::Verdict;
use std::{collections::HashSet, path::PathBuf};

pub enum Input {
    Bugs(Report),
    Results(Origin, Sheet),
}

/// The command that wrote a CSV of results.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Check,
    Gate,
}

impl Origin {
    pub fn command(self) -> &'static str {
        match self {
            Self::Check => "check",
            Self::Gate => "gate",
        }
    }

    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Check => &crate::check::COLUMNS,
            Self::Gate => &crate::gate::COLUMNS,
        }
    }

    /// The columns that say what a row is about.
    fn key(self) -> &'static [&'static str] {
        match self {
            Self::Check => &["file", "function"],
            Self::Gate => &["pass", "kind", "file", "name"],
        }
    }
}

impl Input {
    /// A file that is listed again, by whatever path, is read once.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut known = HashSet::new();
        let files = paths.iter().map(|path| Report::csv_at(path));
        let distinct = files.filter(|file| file.canonicalize().map_or(true, |real| known.insert(real)));
        distinct.map(|file| Self::classify(Sheet::read(&file)?)).collect()
    }

    pub fn classify(sheet: Sheet) -> Result<Self> {
        let has = |title: &str| sheet.column(title).is_some();
        let origin = match () {
            () if has("schema") || has("reproducer") => return Ok(Self::Bugs(Report::from_sheet(&sheet)?)),
            () if has("function") => Origin::Check,
            () if has("kind") && has("verdict") => Origin::Gate,
            () => bail!("{}: the header is not that of a bug report, or of `check` or `gate`", sheet.path().display()),
        };
        let hint = format!("`{} --csv` writes one", origin.command());
        sheet.require(&[origin.key(), &["verdict"]].concat(), &hint)?;
        sheet.rows().try_for_each(|row| row.one_of("verdict", &Verdict::NAMES).map(drop))?;
        Ok(Self::Results(origin, sheet))
    }

    pub fn path(&self) -> &std::path::Path {
        match self {
            Self::Bugs(report) => report.path(),
            Self::Results(_, sheet) => sheet.path(),
        }
    }

    /// `None` for a bug report.
    pub fn origin(&self) -> Option<Origin> {
        match self {
            Self::Bugs(_) => None,
            Self::Results(origin, _) => Some(*origin),
        }
    }
}
