//! Bug reports, as campaigns and people treat them.

#[cfg(unix)]
mod durability;
mod merging;
mod recording;
mod spreadsheets;

use lockstep_difftest::report::{Bug, Kind, Report, Sighting};
use std::path::Path;

/// A bug whose reproducer holds its name.
fn sighting(name: &str) -> Sighting {
    let mut bug = Bug::new(Kind::WrongCode, &[name]);
    (bug.reproducer, bug.summary) = (bug.file("ll"), name.into());
    Sighting { files: vec![(bug.file("ll"), name.into())], bug }
}

fn id(name: &str) -> String {
    sighting(name).bug.id
}

fn report_of(path: &Path, names: &[&str]) -> Report {
    let mut report = Report::create(path).unwrap();
    report.record(names.iter().copied().map(sighting).collect()).unwrap();
    report
}

fn csv_text(report: &Report) -> String {
    std::fs::read_to_string(report.path()).unwrap()
}

/// Adds a column, as a user would. `cells` starts with its title.
fn add_column(report: &Report, cells: &[&str]) -> Report {
    let text: String = csv_text(report).lines().zip(cells).map(|(line, cell)| format!("{line},{cell}\n")).collect();
    std::fs::write(report.path(), text).unwrap();
    Report::open(report.path()).unwrap()
}
