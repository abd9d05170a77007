//! Collects rows as threads finish them, and writes them in the order of the input: as text, as CSV, and as a total.

use super::inputs::Input;
use crate::{
    Status,
    arguments::Check,
    load::display_path,
    output::{Evidence, Output, Tally, render, seconds},
};
use anyhow::{Result, anyhow};
use lockstep_refine::{Counterexample, Verdict};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

pub const COLUMNS: [&str; 9] =
    ["file", "function", "verdict", "reason", "seconds", "pass", "source", "target", "counterexample"];

pub struct Row {
    /// Or another global. Empty if the file could not be checked at all.
    pub function: String,
    pub verdict: Verdict,
    /// The first pass with this verdict.
    pub pass: Option<String>,
    pub time: Duration,
    pub evidence: Evidence,
    /// As [`lockstep_refine::Finding::alone`].
    pub alone: Option<Box<Counterexample>>,
}

impl Row {
    pub fn new(function: &str, verdict: Verdict) -> Self {
        Self {
            function: function.into(),
            verdict,
            pass: None,
            time: Duration::ZERO,
            evidence: Evidence::default(),
            alone: None,
        }
    }

    pub fn is_refuted(&self) -> bool {
        matches!(self.verdict, Verdict::Refuted(_))
    }
}

pub struct Report<'a> {
    arguments: &'a Check,
    inputs: &'a [Input],
    output: Output,
    /// By file, its number of rows; by file and position, the rows that wait for earlier ones.
    expected: BTreeMap<usize, usize>,
    waiting: BTreeMap<(usize, usize), Row>,
    /// By file, why it could not be checked.
    failures: BTreeMap<usize, anyhow::Error>,
    next: (usize, usize),
    tally: Tally,
    /// The functions of `--func` that no file has had so far.
    missing: BTreeSet<&'a str>,
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a Check, inputs: &'a [Input]) -> Result<Self> {
        let paths = inputs.iter().flat_map(|input| [&input.source].into_iter().chain(&input.target));
        let output = Output::new(
            arguments.csv.as_deref(),
            &COLUMNS,
            &paths.map(|path| &**path).collect::<Vec<_>>(),
            "functions",
        )?;
        let (expected, waiting, failures, next, tally) = Default::default();
        let missing = arguments.functions.iter().map(String::as_str).collect();
        Ok(Self { arguments, inputs, output, expected, waiting, failures, next, tally, missing })
    }

    pub fn note_found<'n>(&mut self, functions: impl Iterator<Item = &'n str>) {
        for name in functions {
            self.missing.remove(name);
        }
    }

    pub fn expect(&mut self, file: usize, rows: usize) -> Result<()> {
        self.announce(rows);
        self.close(file, rows)
    }

    /// For the progress bar, while the number of a file's rows may still grow.
    pub fn announce(&self, rows: usize) {
        self.output.expect(rows);
    }

    pub fn close(&mut self, file: usize, rows: usize) -> Result<()> {
        self.expected.insert(file, rows);
        self.drain()
    }

    pub fn add(&mut self, file: usize, position: usize, row: Row) -> Result<()> {
        self.waiting.insert((file, position), row);
        self.output.advance();
        self.drain()
    }

    pub fn add_all(&mut self, file: usize, rows: Vec<Row>) -> Result<()> {
        self.expect(file, rows.len())?;
        rows.into_iter().enumerate().try_for_each(|(position, row)| self.add(file, position, row))
    }

    /// Shows progress towards rows that are not known yet.
    pub fn note_step(&self) {
        self.output.expect(1);
        self.output.advance();
    }

    /// The file as a whole could not be checked.
    pub fn fail(&mut self, file: usize, error: anyhow::Error) -> Result<()> {
        self.missing.clear();
        if !self.arguments.shard.has(file) {
            return self.expect(file, 0);
        }
        let verdict = Verdict::Error(format!("{error:#}"));
        self.failures.insert(file, error);
        self.expect(file, 1)?;
        self.add(file, 0, Row::new("", verdict))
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
        self.tally.add(&row.verdict);
        let (file, pass) = (display_path(&self.inputs[self.next.0].source), row.pass.as_deref());
        let (verdict, reason) = (row.verdict.name(), row.verdict.reason());
        let (time, [source, target, counterexample]) = (seconds(row.time), row.evidence.cells(&row.verdict));
        let blamed = pass.unwrap_or_default();
        self.output.record(&[
            &file,
            &row.function,
            verdict,
            &reason,
            &time,
            blamed,
            &source,
            &target,
            &counterexample,
        ])?;
        if let Some(error) = self.failures.remove(&self.next.0) {
            return self.output.complain(&error);
        }
        let heading = if self.inputs.len() > 1 && self.next.1 == 0 { format!("{file}:\n") } else { String::new() };
        let label = render::global(&row.function) + &pass.map_or(String::new(), |pass| format!(" after {pass}"));
        self.output.print(&(heading + &render::verdict(&label, &row.verdict, self.arguments.quiet)))
    }

    pub fn finish(&mut self) -> Result<Status> {
        self.output.finish(&self.tally.to_string())?;
        for name in &self.missing {
            self.output.complain(&anyhow!("@{name} is not defined on both sides of any input"))?;
        }
        Ok(match self.tally.status(self.arguments.src_unroll.or(self.arguments.tgt_unroll).is_some()) {
            Status::Success | Status::Undecided if !self.missing.is_empty() => Status::Error,
            status => status,
        })
    }
}
