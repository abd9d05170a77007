//! The gate's line for a bug report: what was fixed must stay fixed. The report itself is not changed.

use super::{Finding, Session};
use crate::{
    interrupt::Interrupt,
    report::replay::{Choices, Replayed, tally, try_again},
};
use anyhow::Result;
use lockstep_difftest::report::{Bug, Report, State};
use lockstep_refine::Verdict;
use std::path::Path;

pub(super) const LINE: &str = "reports";
const DEFAULT_REPORT: &str = "reports/bugs.csv";

pub(super) fn gate(session: &mut Session<'_>) -> Result<()> {
    let arguments = session.arguments;
    let path = arguments.reports.as_deref().or(Some(Path::new(DEFAULT_REPORT)).filter(|path| path.exists()));
    let Some(path) = path.filter(|_| arguments.wants(LINE)) else { return Ok(()) };
    let report = Report::open(path)?;
    let replay = |bug: &Bug| {
        // The opt under the gate stands in for the one of its name.
        let opt = arguments.opt.clone().filter(|opt| opt.file_name().is_some_and(|name| name == &*bug.compiler));
        try_again(&report, bug, &Choices { opt, ..Choices::default() }, &Interrupt::default())
    };
    let (replayed, mut findings, mut states) = (session.map(report.bugs(), replay), Vec::new(), Vec::new());
    for (bug, replayed) in report.bugs().iter().zip(replayed) {
        let state = replayed.state(bug.status);
        if state.is_none() || (bug.status, state) == (State::Open, Some(State::Fixed)) {
            session.output().print(&format!("  {}", replayed.line(bug)))?;
        }
        let verdict = match replayed {
            Replayed::Shows(fault) if state == Some(State::Regressed) => Some(
                fault
                    .counterexample
                    .map_or(Verdict::Error(format!("{}: {}", fault.kind, fault.summary)), Verdict::Refuted),
            ),
            Replayed::Gone => Some(Verdict::Proved),
            _ => None,
        };
        findings.extend(verdict.map(|verdict| Finding::timed("bug", &bug.reproducer, &bug.id, || verdict)));
        states.push(state);
    }
    session.output().print(&format!("{:12}{}: {}\n", "replayed", report.path().display(), tally(&states)))?;
    // Asked for by itself, a report of open bugs has been checked although it gives no line.
    if arguments.only == [LINE] && states.iter().any(Option::is_some) {
        session.passes.add(&Verdict::Proved);
    }
    if findings.is_empty() { Ok(()) } else { session.conclude(LINE, &findings) }
}
