//! Collects rows as threads finish them, and writes them in the order of the input: as text, as CSV, and as a total.

use super::{inputs::Input, render};
use crate::{
    Status,
    arguments::Check,
    load::{display_path, explain},
};
use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lockstep_refine::Verdict;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, Write},
    time::{Duration, Instant},
};

const COLUMNS: [&str; 6] = ["file", "function", "verdict", "reason", "seconds", "pass"];
const VERDICTS: [&str; 7] = ["proved", "bounded", "refuted", "timeout", "unknown", "unsupported", "error"];
/// A run that is over sooner shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

pub struct Row {
    /// Or another global. Empty if the file could not be checked at all.
    pub function: String,
    pub verdict: Verdict,
    /// The first pass at fault.
    pub pass: Option<String>,
    pub time: Duration,
}

pub struct Report<'a> {
    arguments: &'a Check,
    inputs: &'a [Input],
    csv: Option<csv::Writer<Box<dyn Write + Send>>>,
    /// By file, its number of rows; by file and position, the rows that wait for earlier ones.
    expected: BTreeMap<usize, usize>,
    waiting: BTreeMap<(usize, usize), Row>,
    next: (usize, usize),
    counts: BTreeMap<&'static str, usize>,
    /// The functions of `--func` that no file has had so far.
    missing: BTreeSet<&'a str>,
    progress: ProgressBar,
    start: Instant,
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a Check, inputs: &'a [Input]) -> Result<Self> {
        let mut csv = None;
        if let Some(path) = &arguments.csv {
            let is_same = |input: &std::path::PathBuf| {
                path.canonicalize().is_ok_and(|path| input.canonicalize().is_ok_and(|input| input == path))
            };
            if path.exists()
                && inputs.iter().flat_map(|input| [&input.source].into_iter().chain(&input.target)).any(is_same)
            {
                bail!("--csv would overwrite the input {}", path.display());
            }
            let file = || File::create(path).with_context(|| format!("cannot write {}", path.display()));
            let sink: Box<dyn Write + Send> = if path == "-" { Box::new(io::stdout()) } else { Box::new(file()?) };
            csv = Some(csv::Writer::from_writer(sink));
        }
        let (expected, waiting, next, counts) = Default::default();
        let missing = arguments.functions.iter().map(String::as_str).collect();
        let mut report = Self {
            arguments,
            inputs,
            csv,
            expected,
            waiting,
            next,
            counts,
            missing,
            progress: ProgressBar::hidden(),
            start: Instant::now(),
        };
        report.write_record(COLUMNS)?;
        Ok(report)
    }

    pub fn note_found<'n>(&mut self, functions: impl Iterator<Item = &'n str>) {
        for name in functions {
            self.missing.remove(name);
        }
    }

    pub fn expect(&mut self, file: usize, rows: usize) -> Result<()> {
        self.expected.insert(file, rows);
        self.progress.set_length(self.progress.length().unwrap_or(0) + rows as u64);
        self.drain()
    }

    pub fn add(&mut self, file: usize, position: usize, row: Row) -> Result<()> {
        self.waiting.insert((file, position), row);
        self.progress.inc(1);
        if self.progress.message().is_empty() && self.start.elapsed() > PROGRESS_DELAY {
            self.progress.set_style(ProgressStyle::with_template("{spinner} {bar:30} {pos}/{len} {msg}, {elapsed}")?);
            self.progress.set_message("functions");
            self.progress.set_draw_target(ProgressDrawTarget::stderr());
            self.progress.enable_steady_tick(PROGRESS_DELAY / 4);
        }
        self.drain()
    }

    /// The file as a whole could not be checked.
    pub fn fail(&mut self, file: usize, error: &anyhow::Error) -> Result<()> {
        self.missing.clear();
        if !self.arguments.shard.has(file) {
            return self.expect(file, 0);
        }
        self.progress.suspend(|| writeln!(anstream::stderr(), "{}", explain(error)))?;
        self.expect(file, 1)?;
        self.add(
            file,
            0,
            Row {
                function: String::new(),
                verdict: Verdict::Error(format!("{error:#}")),
                pass: None,
                time: Duration::ZERO,
            },
        )
    }

    fn drain(&mut self) -> Result<()> {
        loop {
            if self.expected.get(&self.next.0) == Some(&self.next.1) {
                self.next = (self.next.0 + 1, 0);
            } else if let Some(row) = self.waiting.remove(&self.next) {
                self.write(&row)?;
                self.next.1 += 1;
            } else {
                return Ok(());
            }
        }
    }

    fn write(&mut self, row: &Row) -> Result<()> {
        *self.counts.entry(row.verdict.name()).or_default() += 1;
        let file = display_path(&self.inputs[self.next.0].source);
        let seconds = format!("{:.6}", row.time.as_secs_f64());
        self.write_record([
            &file,
            &row.function,
            row.verdict.name(),
            &row.verdict.reason(),
            &seconds,
            row.pass.as_deref().unwrap_or_default(),
        ])?;
        if row.function.is_empty() {
            return Ok(());
        }
        let heading = if self.inputs.len() > 1 && self.next.1 == 0 { format!("{file}:\n") } else { String::new() };
        self.print(&(heading + &render::row(row, self.arguments.quiet)))
    }

    /// Flushes each record, so that a run that is cut short keeps what it found.
    fn write_record(&mut self, cells: [&str; 6]) -> Result<()> {
        let Some(csv) = &mut self.csv else { return Ok(()) };
        // A spreadsheet would run such a cell as a formula.
        let as_text = |cell: &str| {
            if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.into() }
        };
        csv.write_record(cells.map(as_text)).context("cannot write the CSV")?;
        self.progress.suspend(|| csv.flush()).context("cannot write the CSV")
    }

    fn print(&self, text: &str) -> Result<()> {
        if self.arguments.csv.as_ref().is_none_or(|path| path != "-") {
            self.progress.suspend(|| anstream::stdout().write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<Status> {
        self.progress.finish_and_clear();
        let count = |verdict: &str| self.counts.get(verdict).copied().unwrap_or(0);
        let parts: Vec<_> = VERDICTS
            .iter()
            .filter(|verdict| count(verdict) > 0)
            .map(|verdict| format!("{} {verdict}", count(verdict)))
            .collect();
        self.print(&if parts.is_empty() { "nothing was checked\n".into() } else { parts.join(", ") + "\n" })?;
        for name in &self.missing {
            anstream::eprintln!("{}", explain(&anyhow::anyhow!("@{name} is not defined on both sides of any input")));
        }
        let asked_for_bound = self.arguments.src_unroll.or(self.arguments.tgt_unroll).is_some();
        let decided = count("proved") + if asked_for_bound { count("bounded") } else { 0 };
        Ok(if count("refuted") > 0 {
            Status::Fault
        } else if count("error") > 0 || !self.missing.is_empty() {
            Status::Error
        } else if decided == 0 || decided < self.counts.values().sum() {
            Status::Undecided
        } else {
            Status::Success
        })
    }
}
