//! `lockstep report merge`.

use super::{
    input::{Input, Origin},
    shards,
};
use crate::{Status, output::counted};
use anyhow::{Result, bail};
use clap::Args;
use lockstep_difftest::report::{Report, replace_file, sheet::Sheet};
use std::{
    io::Write,
    path::{Path, PathBuf},
};

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep report merge monday tuesday --out=week     two campaigns into week/bugs.csv
  lockstep report merge reports tonight --out=reports add a campaign to a report
  lockstep report merge shard*.csv --out=all.csv      the parts of one run of check or gate")]
pub struct Merge {
    /// CSV files of one kind, or folders with a bugs.csv
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// A folder, or a file that ends in .csv; it may be one of the inputs
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

pub fn merge(arguments: &Merge) -> Result<Status> {
    let inputs = Input::read_all(&arguments.reports)?;
    let origin = inputs[0].origin();
    if let Some(other) = inputs.iter().find(|input| input.origin() != origin) {
        bail!("{}, but {}; merge one kind at a time", describe(&inputs[0]), describe(other));
    }
    let (mut reports, mut sheets) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Input::Bugs(report) => reports.push(report),
            Input::Results(_, sheet) => sheets.push(sheet),
        }
    }
    let summary = match origin {
        None => merge_bugs(&reports, &arguments.out)?,
        Some(origin) => merge_results(origin, &sheets, &arguments.out)?,
    };
    writeln!(anstream::stdout(), "{summary}")?;
    Ok(Status::Success)
}

fn describe(input: &Input) -> String {
    let kind = input.origin().map_or("a bug report".into(), |origin| format!("a CSV of `{}`", origin.command()));
    format!("{} is {kind}", input.path().display())
}

fn merge_bugs(reports: &[Report], out: &Path) -> Result<String> {
    let mut merged = Report::create(out)?;
    for missing in merged.merge(reports)? {
        writeln!(anstream::stderr(), "warning: {} is missing; its bug is merged without it", missing.display())?;
    }
    Ok(format!("{}: {}", merged.path().display(), counted(merged.bugs().len(), "bug")))
}

fn merge_results(origin: Origin, sheets: &[Sheet], out: &Path) -> Result<String> {
    let file = if Report::csv_at(out) == out { out.into() } else { out.join(format!("{}.csv", origin.command())) };
    let is_in_use = file.metadata().is_ok_and(|existing| !existing.is_file() || existing.len() > 0);
    if is_in_use && !Input::read_all(std::slice::from_ref(&file)).is_ok_and(|old| old[0].origin() == Some(origin)) {
        bail!("--out would overwrite {}, which is not a CSV of `{}`", file.display(), origin.command());
    }
    let joined = shards::join(origin, sheets);
    replace_file(&file, &joined.to_csv()?)?;
    Ok(format!("{}: {}", file.display(), counted(joined.rows.len(), "row")))
}
