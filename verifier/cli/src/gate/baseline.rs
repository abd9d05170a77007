//! The verdicts of an earlier run, so that only what got worse fails.

use super::Finding;
use crate::load::Source;
use anyhow::Result;
use lockstep_difftest::report::{cell, sheet::Sheet};
use lockstep_refine::Verdict;
use std::{collections::HashMap, path::Path};

const KEY: [&str; 4] = ["pass", "kind", "file", "name"];

pub struct Baseline(HashMap<[String; 4], &'static str>);

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let sheet = if path == "-" {
            Sheet::parse(Path::new("<stdin>"), Source::open(path, &Default::default())?.text.as_bytes())?
        } else {
            Sheet::read(path)?
        };
        sheet.require(&[&KEY[..], &["verdict"]].concat(), "a baseline is the file that `gate --csv` writes")?;
        let mut verdicts = HashMap::new();
        for row in sheet.rows() {
            verdicts.insert(key(KEY.map(|title| row.raw(title))), row.one_of("verdict", &Verdict::NAMES)?);
        }
        Ok(Self(verdicts))
    }

    /// A fault or an error that was not there before, or a proof that was.
    pub fn is_regression(&self, pass: &str, finding: &Finding) -> bool {
        let before = self.0.get(&key([pass, finding.kind, &finding.file, &finding.name])).copied();
        match (&finding.verdict, before) {
            (Verdict::Proved, _) => false,
            (now, Some(before)) if now.name() == before => false,
            (Verdict::Refuted(_) | Verdict::Error(_), _) | (_, Some("proved" | "bounded")) => true,
            _ => false,
        }
    }
}

/// A spreadsheet may or may not have kept the mark that makes a cell text.
fn key(cells: [&str; 4]) -> [String; 4] {
    cells.map(|text| cell::defuse(text.trim()).into())
}
