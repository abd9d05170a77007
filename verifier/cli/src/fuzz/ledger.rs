//! Filing the outcomes of batches in order: the bugs first, then how far the campaign has come.

use super::summary;
use crate::output::render;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use lockstep_difftest::{
    Outcome, Progress, Totals,
    report::{Recorded, Report},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    io::{IsTerminal, Write},
    time::{Duration, Instant},
};

const TICK: Duration = Duration::from_millis(250);
/// How often the status goes into a log, where a line cannot be redrawn.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Ledger {
    pub report: Report,
    pub progress: Progress,
    /// Of this run alone.
    pub totals: Totals,
    pub seen: BTreeSet<String>,
    pub new: usize,
    pub start: Instant,
    waiting: BTreeMap<u64, Outcome>,
    earlier_seconds: f64,
    pub status_line: ProgressBar,
    last_logged: Instant,
}

impl Ledger {
    pub fn new(report: Report, progress: Progress, start: Instant) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}").expect("a valid template");
        let status_line = ProgressBar::new_spinner().with_style(style);
        status_line.enable_steady_tick(TICK);
        let (totals, seen, new, waiting) = Default::default();
        let earlier_seconds = progress.seconds;
        Self { report, progress, totals, seen, new, start, waiting, earlier_seconds, status_line, last_logged: start }
    }

    pub fn knows(&self, id: &str) -> bool {
        self.report.bugs().iter().any(|bug| bug.id == id)
    }

    pub fn has_seen_a_bug(&self) -> bool {
        !self.seen.is_empty() || self.waiting.values().any(|outcome| !outcome.sightings.is_empty())
    }

    pub fn file(&mut self, position: u64, outcome: Outcome) -> Result<()> {
        self.waiting.insert(position, outcome);
        while let Some(Outcome { totals, sightings }) = self.waiting.remove(&self.progress.batches) {
            let bugs: Vec<_> = sightings.iter().map(|sighting| sighting.bug.clone()).collect();
            for (bug, recorded) in bugs.into_iter().zip(self.report.record(sightings)?) {
                self.new += usize::from(recorded == Recorded::New);
                let age = match recorded {
                    Recorded::New => "new",
                    Recorded::Again => "known",
                    Recorded::Regressed => "regressed",
                };
                if self.seen.insert(bug.id.clone()) {
                    let line =
                        format!("{age:<10}{} {}", bug.id, render::fault(bug.kind, &bug.pass, &bug.rule, &bug.summary));
                    self.status_line.suspend(|| anstream::stdout().write_all(line.as_bytes()))?;
                }
            }
            self.totals.add(totals.clone());
            self.progress.totals.add(totals);
            self.progress.batches += 1;
            self.progress.seconds = self.earlier_seconds + self.start.elapsed().as_secs_f64();
            self.progress.save()?;
        }
        let status = summary::status(self);
        if !std::io::stderr().is_terminal() && self.last_logged.elapsed() >= LOG_INTERVAL {
            self.last_logged = Instant::now();
            writeln!(std::io::stderr(), "{status}")?;
        }
        self.status_line.set_message(status);
        Ok(())
    }
}
