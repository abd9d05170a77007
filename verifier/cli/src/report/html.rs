//! `lockstep report html`: the rows go into the page as data, and its script shows a screenful at a time.

use super::{entry::Entry, input::Input};
use crate::{Status, output::counted};
use anyhow::{Context, Result, bail};
use clap::Args;
use indexmap::IndexSet;
use lockstep_difftest::report::sheet::Sheet;
use minijinja::{Environment, context, value::Serde};
use std::{io::Write, path::PathBuf};

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep report html campaign -o bugs.html
  lockstep report html check.csv gate.csv -o results.html")]
pub struct Html {
    /// Bug reports or their folders, and CSVs of check or gate
    #[arg(required = true, value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// The page to write; - is standard output
    #[arg(long, short, value_name = "PATH", default_value = "-")]
    out: PathBuf,
}

pub fn html(arguments: &Html) -> Result<Status> {
    let (inputs, out) = (Input::read_all(&arguments.reports)?, &arguments.out);
    if out.is_file() && Sheet::read(out).is_ok_and(|sheet| Input::classify(sheet).is_ok()) {
        bail!("--out would overwrite the report {}", out.display());
    }
    let mut entries: Vec<_> = inputs.iter().flat_map(Entry::all_of).collect();
    entries.sort_by_key(|entry| entry.tone);
    let page = render(&inputs, &entries).context("cannot make the page")?;
    if out == "-" {
        std::io::stdout().write_all(page.as_bytes())?;
    } else {
        std::fs::write(out, page).with_context(|| format!("cannot write {}", out.display()))?;
        writeln!(anstream::stdout(), "{}: {}", out.display(), counted(entries.len(), "row"))?;
    }
    Ok(Status::Success)
}

fn render(inputs: &[Input], entries: &[Entry<'_>]) -> Result<String, minijinja::Error> {
    // Most cells repeat, so a row holds positions in one list of texts. That keeps the page small and its search quick.
    let mut texts = IndexSet::from([""]);
    let mut rows = Vec::new();
    for entry in entries {
        let mut row = entry.fields().map(|(_, text)| texts.insert_full(text).0).to_vec();
        row.truncate(row.iter().rposition(|&text| text != 0).map_or(0, |last| last + 1));
        rows.push(row);
    }
    let fields = Entry::default().fields().map(|(name, _)| name);
    let reports: Vec<_> = inputs.iter().map(|input| input.path().display().to_string()).collect();
    let mut templates = Environment::new();
    templates.add_template("page.html", include_str!("page/page.html"))?;
    templates.add_template("page.css", include_str!("page/page.css"))?;
    templates.add_template("page.js", include_str!("page/page.js"))?;
    let data = context! { fields, rows, texts => Serde(Vec::from_iter(texts)) };
    templates.get_template("page.html")?.render(context! { reports, data })
}
