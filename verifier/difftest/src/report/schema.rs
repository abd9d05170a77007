//! The columns of a bug report: from a sheet to bugs, and back.

use super::{
    Bug, Kind, ReportError, State, cell, folder,
    sheet::{Row, Sheet, excerpt},
};
use std::{collections::HashMap, str::FromStr};
use strum::VariantNames;

const VERSION: u64 = 1;
#[rustfmt::skip]
const COLUMNS: [&str; 18] = [
    "id", "kind", "status", "compiler", "version", "pass", "rule", "target", "seed", "reproducer", "output", "summary",
    "input", "expected", "actual", "seen", "command", "schema",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Rows {
    pub bugs: Vec<Bug>,
    /// The columns that the user added.
    pub added: Vec<AddedColumn>,
    positions: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct AddedColumn {
    pub title: String,
    /// By id, exactly as the user wrote them.
    pub cells: HashMap<String, String>,
}

impl Rows {
    pub fn parse(sheet: &Sheet) -> Result<Self, ReportError> {
        // A later version may have other columns, so it must be recognised first.
        if sheet.column("schema").is_some() {
            sheet.rows().try_for_each(check_version)?;
        }
        sheet.require(&COLUMNS, "this is not a bug report")?;
        let is_ours = |title: &str| COLUMNS.iter().any(|ours| ours.eq_ignore_ascii_case(title));
        let added = sheet.titles().filter(|(_, title)| !is_ours(title));
        let added = added.map(|(_, title)| AddedColumn { title: title.into(), cells: HashMap::new() });
        let mut rows = Self { added: added.collect(), ..Self::default() };
        for row in sheet.rows() {
            let bug = parse_bug(row)?;
            if let Some(first) = rows.positions.get(&bug.id).and_then(|&position| sheet.rows().nth(position)) {
                return Err(row.error("id", format!("row {} has the same id", first.number)));
            }
            for column in rows.added.iter_mut().filter(|column| !row.raw(&column.title).is_empty()) {
                column.cells.insert(bug.id.clone(), row.raw(&column.title).into());
            }
            rows.push(bug);
        }
        Ok(rows)
    }

    pub fn find(&mut self, id: &str) -> Option<&mut Bug> {
        self.positions.get(id).map(|&position| &mut self.bugs[position])
    }

    pub fn push(&mut self, bug: Bug) {
        self.positions.insert(bug.id.clone(), self.bugs.len());
        self.bugs.push(bug);
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let write = || -> csv::Result<Vec<u8>> {
            let mut writer = csv::Writer::from_writer(Vec::new());
            writer.write_record(COLUMNS.into_iter().chain(self.added.iter().map(|column| &*column.title)))?;
            for bug in &self.bugs {
                let added = self.added.iter().map(|column| column.cells.get(&bug.id).cloned().unwrap_or_default());
                writer.write_record(cells(bug).into_iter().chain(added))?;
            }
            Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
        };
        write().expect("rows of one length can be written to memory")
    }
}

/// The column, and the cause, if the bug cannot be in a report.
pub(super) fn flaw(bug: &Bug) -> Option<(&'static str, String)> {
    // Files are named after the id.
    if bug.id.is_empty() || !bug.id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Some(("id", format!("`{}` is not an id of letters, digits, - and _", excerpt(&bug.id))));
    }
    let paths = [("reproducer", &bug.reproducer), ("output", &bug.output)];
    let (column, path) = paths.into_iter().find(|(_, path)| !path.is_empty() && !folder::stays_inside(path))?;
    Some((column, format!("`{}` is not a path inside the report's folder", excerpt(path))))
}

fn check_version(row: Row<'_>) -> Result<(), ReportError> {
    match row.count("schema") {
        Some(VERSION) => Ok(()),
        Some(later) if later > VERSION => {
            Err(row
                .error("schema", format!("version {later} needs a newer lockstep; this one reads version {VERSION}")))
        }
        _ => Err(row.is_not("schema", &format!("a version of the schema, such as {VERSION}"))),
    }
}

fn parse_bug(row: Row<'_>) -> Result<Bug, ReportError> {
    let text = |title: &str| row.text(title).to_string();
    let bug = Bug {
        id: row.text("id").trim().into(),
        kind: parse_word::<Kind>(row, "kind")?,
        status: parse_word::<State>(row, "status")?,
        compiler: text("compiler"),
        version: text("version"),
        pass: text("pass"),
        rule: text("rule"),
        target: text("target"),
        seed: text("seed"),
        reproducer: text("reproducer"),
        output: text("output"),
        summary: text("summary"),
        input: text("input"),
        expected: text("expected"),
        actual: text("actual"),
        seen: row.count("seen").ok_or_else(|| row.is_not("seen", "a count"))?,
        command: text("command"),
    };
    flaw(&bug).map_or(Ok(bug), |(column, cause)| Err(row.error(column, cause)))
}

fn parse_word<T: FromStr + VariantNames>(row: Row<'_>, title: &str) -> Result<T, ReportError> {
    row.one_of(title, T::VARIANTS)?.parse().map_err(|_| row.is_not(title, "known"))
}

#[rustfmt::skip]
fn cells(bug: &Bug) -> [String; COLUMNS.len()] {
    [
        &bug.id, &bug.kind.to_string(), &bug.status.to_string(), &bug.compiler, &bug.version, &bug.pass, &bug.rule,
        &bug.target, &bug.seed, &bug.reproducer, &bug.output, &bug.summary, &bug.input, &bug.expected, &bug.actual,
        &bug.seen.to_string(), &bug.command, &VERSION.to_string(),
    ]
    .map(|text| cell::protect(text).into_owned())
}
