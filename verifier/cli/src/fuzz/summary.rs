//! What a campaign says of itself: before, during and after a run.

use super::ledger::Ledger;
use crate::{
    Status,
    output::{Table, counted},
};
use anyhow::Result;
use lockstep_difftest::{Dialect, Generator, Identity, Progress};
use lockstep_opt::PASSES;
use std::{collections::BTreeSet, io::Write};

pub(super) fn announce(compiler: &Identity, dialect: Dialect, progress: &Progress) -> Result<()> {
    let mut line = format!("testing {} {}", compiler.name, compiler.version).trim_end().to_string();
    if dialect != Dialect::default() {
        line += &format!(" in the syntax of {dialect}");
    }
    if progress.batches > 0 {
        line += &format!(", going on after {} functions", progress.totals.functions());
    }
    Ok(writeln!(anstream::stderr(), "{line}")?)
}

pub(super) fn status(ledger: &Ledger) -> String {
    let (totals, seconds) = (&ledger.totals, ledger.start.elapsed().as_secs_f64());
    format!(
        "{} functions in {seconds:.1} s, {} decided ({:.0} a second); {}, {} new",
        totals.functions(),
        totals.decided(),
        totals.decided() as f64 / seconds,
        counted(ledger.seen.len(), "bug"),
        ledger.new
    )
}

/// `counts_firings` says whether the compiler tells which rules it applied.
pub(super) fn conclude(ledger: &Ledger, generator: &Generator, counts_firings: bool) -> Result<Status> {
    ledger.status_line.finish_and_clear();
    let totals = &ledger.totals;
    let verdicts = totals.verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
    let mut lines = vec![status(ledger), verdicts.collect::<Vec<_>>().join(", ")];
    for (count, fate) in
        [(totals.unreduced, "not reduced for lack of time"), (totals.not_repeated, "did not show again alone")]
    {
        lines.extend((count > 0).then(|| format!("{} {fate}", counted(count as usize, "fault"))));
    }
    lines.extend(
        totals.rejection.as_ref().map(|complaint| format!("the compiler rejected some functions: {complaint}")),
    );
    lines.push(coverage(ledger, generator, counts_firings)?);
    lines.push(format!("{}: {}", ledger.report.path().display(), counted(ledger.report.bugs().len(), "bug")));
    lines.retain(|line| !line.is_empty());
    writeln!(anstream::stdout(), "{}", lines.join("\n"))?;
    Ok(if ledger.has_seen_a_bug() {
        Status::Fault
    } else if ledger.progress.totals.decided() == 0 {
        Status::Undecided
    } else {
        Status::Success
    })
}

/// Writes a row for each rule, over the whole campaign, and gives the sum.
fn coverage(ledger: &Ledger, generator: &Generator, counts_firings: bool) -> Result<String> {
    let totals = &ledger.progress.totals;
    let rules: BTreeSet<_> = generator.rules().map(|rule| &*rule.name).collect();
    let path = ledger.report.folder().join("coverage.csv");
    let mut table = Table::create(&path, &["rule", "planted", "fired"], &[])?;
    let mut covered = [0, 0];
    for &rule in &rules {
        let counts = [&totals.planted, &totals.fired].map(|counts| counts.get(rule).copied().unwrap_or(0));
        covered = [0, 1].map(|column| covered[column] + usize::from(counts[column] > 0));
        table.write(&[
            rule,
            &counts[0].to_string(),
            &if counts_firings { counts[1].to_string() } else { String::new() },
        ])?;
    }
    let steps: Vec<_> = PASSES.iter().filter(|pass| pass.changes_modules).flat_map(|pass| pass.steps).collect();
    let made: Vec<_> = steps.iter().filter_map(|&&step| Some((step, totals.fired.get(step)?))).collect();
    made.iter().try_for_each(|&(step, count)| table.write(&[step, "", &count.to_string()]))?;
    let on_modules = if made.is_empty() {
        String::new()
    } else {
        format!("; of {} steps on modules, {} made", steps.len(), made.len())
    };
    let fired = if counts_firings { format!(", {} fired", covered[1]) } else { String::new() };
    Ok(format!("{}: of {} rules, {} planted{fired}{on_modules}", path.display(), rules.len(), covered[0]))
}
