//! The verdicts of an earlier run, so that only what got worse fails.

use super::Finding;
use crate::{load::Source, output::Table};
use anyhow::{Context, Result, bail};
use lockstep_refine::Verdict;
use std::{collections::HashMap, path::Path};

const KEY: [&str; 4] = ["pass", "kind", "file", "name"];

pub struct Baseline(HashMap<[String; 4], &'static str>);

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let Source { name, text } = Source::open(path, &Default::default())?;
        // A spreadsheet saves with the separator of its locale.
        let separator = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let header = reader.headers().with_context(|| name.clone())?.clone();
        let column = |wanted: &str| {
            let found = header.iter().position(|title| title.eq_ignore_ascii_case(wanted));
            found.with_context(|| {
                format!("{name}:1: there is no column `{wanted}`; a baseline is the file that `gate --csv` writes")
            })
        };
        let (key, verdict) = (KEY.into_iter().map(column).collect::<Result<Vec<_>>>()?, column("verdict")?);
        let mut verdicts = HashMap::new();
        for record in reader.records() {
            let record = record.with_context(|| name.clone())?;
            let cell = |index: usize| record.get(index).unwrap_or_default();
            match Verdict::NAMES.iter().find(|known| known.eq_ignore_ascii_case(cell(verdict))) {
                // A spreadsheet may or may not have kept the quote that marks a cell as text.
                Some(known) => {
                    verdicts.insert(std::array::from_fn(|part| Table::as_text(cell(key[part])).into()), *known);
                }
                None if record.iter().all(str::is_empty) => {}
                None => bail!(
                    "{name}:{}: `{}` is not a verdict",
                    record.position().map_or(0, csv::Position::line),
                    cell(verdict)
                ),
            }
        }
        Ok(Self(verdicts))
    }

    /// A fault or an error that was not there before, or a proof that was.
    pub fn is_regression(&self, pass: &str, finding: &Finding) -> bool {
        let before = self
            .0
            .get(&[pass, finding.kind, &finding.file, &finding.name].map(|cell| Table::as_text(cell.trim()).into()))
            .copied();
        match (&finding.verdict, before) {
            (Verdict::Proved, _) => false,
            (now, Some(before)) if now.name() == before => false,
            (Verdict::Refuted(_) | Verdict::Error(_), _) | (_, Some("proved" | "bounded")) => true,
            _ => false,
        }
    }
}
