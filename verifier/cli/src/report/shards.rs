//! Joining the CSVs of several runs of `check`, or of `gate`, whatever their order.

use super::input::Origin;
use crate::output::{Tally, seconds};
use anyhow::Result;
use lockstep_difftest::report::{
    cell,
    sheet::{Row, Sheet},
};
use lockstep_refine::Verdict;
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

pub struct Joined {
    titles: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

pub fn join(origin: Origin, sheets: &[Sheet]) -> Joined {
    let own = origin.columns();
    let mut titles: Vec<_> = own.iter().map(|title| title.to_string()).collect();
    for title in sheets.iter().flat_map(Sheet::titles).map(|(_, title)| title).collect::<BTreeSet<_>>() {
        if !titles.iter().any(|known| known.eq_ignore_ascii_case(title)) {
            titles.push(title.into());
        }
    }
    let cells = |row: Row<'_>| -> Vec<String> {
        // A spreadsheet may have dropped the mark from one of our cells. The user's own stay as they are.
        let (ours, added) = titles.split_at(own.len());
        let ours = ours.iter().map(|title| match &**title {
            "seconds" => cell::defuse(&time_of(row)).into_owned(),
            _ => cell::defuse(row.raw(title)).into_owned(),
        });
        ours.chain(added.iter().map(|title| row.raw(title).into())).collect()
    };
    // Rows that agree even in their time are one row, which was copied.
    let mut distinct = BTreeMap::new();
    for row in sheets.iter().flat_map(Sheet::rows) {
        let place = if origin == Origin::Gate { (row.text("pass"), !is_summary(row)) } else { ("", true) };
        distinct.insert((place, cells(row)), row);
    }
    let distinct: Vec<_> = distinct.into_iter().collect();
    let mut rows = Vec::new();
    for pass in distinct.chunk_by(|((one, _), _), ((other, _), _)| one.0 == other.0) {
        let (summaries, checks) = pass.split_at(pass.partition_point(|(((_, is_check), _), _)| !is_check));
        if let Some(((_, first), _)) = summaries.first() {
            let mut summary = first.clone();
            if summaries.len() > 1 {
                let [summaries, checks] = [summaries, checks].map(|part| part.iter().map(|(_, row)| *row).collect());
                for (title, text) in sum_up(summaries, checks) {
                    summary[own.iter().position(|known| *known == title).expect("a column of the gate")] = text;
                }
            }
            rows.push(summary);
        }
        rows.extend(checks.iter().map(|((_, cells), _)| cells.clone()));
    }
    Joined { titles, rows }
}

/// Whether a row of the gate is about a whole pass.
pub fn is_summary(row: Row<'_>) -> bool {
    row.text("kind").trim().eq_ignore_ascii_case("pass")
}

/// A spreadsheet may have saved it with a decimal comma.
fn time_of(row: Row<'_>) -> String {
    row.text("seconds").replace(',', ".")
}

/// The cells for a pass that several runs have each gated a part of.
fn sum_up(summaries: Vec<Row<'_>>, checks: Vec<Row<'_>>) -> [(&'static str, String); 4] {
    let verdict = |row: &Row<'_>| row.one_of("verdict", &Verdict::NAMES).ok();
    let mut tally = Tally::default();
    checks.iter().filter_map(verdict).for_each(|name| tally.add_named(name));
    let worst = Verdict::NAMES.into_iter().rfind(|name| summaries.iter().any(|row| verdict(row) == Some(name)));
    let time = |row: &Row<'_>| Duration::try_from_secs_f64(time_of(*row).parse().ok()?).ok();
    let fails = summaries.iter().any(|row| row.text("gate").trim().eq_ignore_ascii_case("fail"));
    [
        ("verdict", worst.unwrap_or_default().into()),
        ("reason", tally.to_string()),
        ("seconds", seconds(checks.iter().filter_map(time).fold(Duration::ZERO, Duration::saturating_add))),
        ("gate", if fails { "fail" } else { "pass" }.into()),
    ]
}

impl Joined {
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        [&self.titles].into_iter().chain(&self.rows).try_for_each(|row| writer.write_record(row))?;
        Ok(writer.into_inner()?)
    }
}
