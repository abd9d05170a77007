//! `lockstep gate`: a verdict for each pass, of this compiler or of LLVM. Its limits count work and not time.

mod back_end;
mod baseline;
mod junit;
mod lit;
mod llvm;
mod own;
mod reports;
mod validated;

use crate::{
    Status,
    arguments::Reading,
    output::{Evidence, Output, Tally, render, seconds},
    workers::Workers,
};
use anyhow::Result;
use baseline::Baseline;
use clap::Args;
use lockstep_ir::Module;
use lockstep_refine::{Options, Verdict};
use std::{
    num::NonZeroUsize,
    path::PathBuf,
    sync::Mutex,
    time::{Duration, Instant},
};

pub const COLUMNS: [&str; 11] =
    ["pass", "kind", "file", "name", "verdict", "reason", "seconds", "gate", "source", "target", "counterexample"];
/// Of a pass's failures, the terminal shows this many; the CSV has all.
const MAX_SHOWN: usize = 20;

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep gate                                                 Lockstep's own passes
  lockstep gate --opt=build/bin/opt --passes=instcombine,gvn tests/ --csv=new.csv --baseline=old.csv
  lockstep gate --opt=build/bin/opt --lit llvm/test/Transforms/InstCombine
  lockstep gate --llc=build/bin/llc --mtriple=x86_64 tests/

Anything short of proved fails; with a baseline, only new faults and lost proofs do. The exit status is that of `check`
over the failures.")]
pub struct Gate {
    /// IR files, or folders of them, for an outside compiler
    #[arg(value_name = "DIR", requires = "llvm")]
    files: Vec<PathBuf>,
    /// Gate only this pass (repeatable)
    #[arg(long = "pass", value_name = "NAME")]
    only: Vec<String>,
    /// Gate each of these passes of LLVM's opt by itself
    #[arg(long, value_name = "A,B", group = "llvm", requires = "files")]
    passes: Option<String>,
    /// Take each file's passes from its RUN lines
    #[arg(long, group = "llvm", requires = "files")]
    lit: bool,
    /// Gate this command instead; {in} and {out} stand for the two files
    #[arg(long, value_name = "CMD", group = "llvm", requires = "files", conflicts_with_all = ["opt", "opt_arg"])]
    transform: Option<String>,
    /// Gate the machine code of this llc instead
    #[arg(long, value_name = "PATH", group = "llvm", requires = "files", conflicts_with_all = ["opt", "opt_arg"])]
    llc: Option<PathBuf>,
    /// Pass an argument on to llc (repeatable)
    #[arg(long, value_name = "ARG", requires = "llc", allow_hyphen_values = true)]
    llc_arg: Vec<String>,
    /// The target of llc, or of a command that gives machine code [default: the module's]
    #[arg(long, value_name = "TRIPLE", requires = "llvm", conflicts_with_all = ["passes", "lit"])]
    mtriple: Option<String>,
    /// Features for llc and the assembler, such as +m,+c
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, requires = "llvm", conflicts_with_all = ["passes", "lit"])]
    mattr: Vec<String>,
    /// The opt program [default: opt, else the newest opt-N on PATH]
    #[arg(long, value_name = "PATH", requires = "llvm")]
    opt: Option<PathBuf>,
    /// Pass an argument on to opt (repeatable)
    #[arg(long, value_name = "ARG", requires = "llvm", allow_hyphen_values = true)]
    opt_arg: Vec<String>,
    #[command(flatten)]
    reading: Reading,
    /// Assume that no argument is undef
    #[arg(long, requires = "llvm")]
    disable_undef_input: bool,
    /// The bug report to replay [default: reports/bugs.csv, if there is one]
    #[arg(long, value_name = "PATH")]
    reports: Option<PathBuf>,
    /// The CSV of an earlier run
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Checks to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write a row for each pass and each of its checks; with -, only the CSV goes to standard output
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
    /// Write the checks as JUnit XML, a suite for each pass
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
}

impl Gate {
    fn wants(&self, pass: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|wanted| wanted == pass)
    }
}

/// One thing that was checked about a pass.
struct Finding {
    kind: &'static str,
    file: String,
    name: String,
    verdict: Verdict,
    time: Duration,
    evidence: Evidence,
}

impl Finding {
    fn timed(kind: &'static str, file: &str, name: &str, check: impl FnOnce() -> Verdict) -> Self {
        let (start, verdict) = (Instant::now(), check());
        Self {
            kind,
            file: file.into(),
            name: name.into(),
            verdict,
            time: start.elapsed(),
            evidence: Evidence::default(),
        }
    }

    fn of(kind: &'static str, file: &str, modules: [&Module; 2], found: lockstep_refine::Finding) -> Self {
        let lockstep_refine::Finding { name, verdict, time, .. } = found;
        let evidence = Evidence::of_global(&verdict, modules, &name);
        Self { kind, file: file.into(), name: name.to_string(), verdict, time, evidence }
    }

    fn label(&self) -> String {
        let place = if self.file.is_empty() { String::new() } else { format!(" in {}", self.file) };
        format!("{} {}", self.kind, self.name).trim_end().to_string() + &place
    }
}

/// What the two kinds of gate share.
struct Session<'a> {
    arguments: &'a Gate,
    workers: Workers,
    output: Mutex<Output>,
    baseline: Option<Baseline>,
    /// For each pass so far, the worst verdict that fails the gate, or `proved`.
    passes: Tally,
    suites: Vec<junit::Suite>,
}

pub fn gate(arguments: &Gate) -> Result<Status> {
    let baseline = arguments.baseline.as_deref().map(Baseline::read).transpose()?;
    let inputs: Vec<_> = arguments.files.iter().chain(&arguments.baseline).map(PathBuf::as_path).collect();
    let output = Mutex::new(Output::new(arguments.csv.as_deref(), &COLUMNS, &inputs, "checks")?);
    let workers = Workers::new(
        arguments.jobs,
        &Options { undef_inputs: !arguments.disable_undef_input, ..Options::reproducible() },
    )?;
    let mut session = Session { arguments, workers, output, baseline, passes: Tally::default(), suites: Vec::new() };
    if arguments.files.is_empty() { own::gate(&mut session) } else { llvm::gate(&mut session) }?;
    reports::gate(&mut session)?;
    if let Some(path) = &arguments.junit {
        junit::write(path, session.suites.drain(..))?;
    }
    let status = session.passes.status(false);
    session.output().finish(if matches!(status, Status::Success) { "the gate passes" } else { "the gate fails" })?;
    Ok(status)
}

impl Session<'_> {
    fn output(&self) -> std::sync::MutexGuard<'_, Output> {
        self.output.lock().expect("reporting does not panic")
    }

    /// As [`Workers::map`], moving the progress bar.
    fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        self.output().expect(items.len());
        self.workers.map(items, |item| (work(item), self.output().advance()).0)
    }

    fn conclude(&mut self, pass: &str, findings: &[Finding]) -> Result<()> {
        let fails = |finding: &Finding| match &self.baseline {
            Some(baseline) => baseline.is_regression(pass, finding),
            None => !matches!(finding.verdict, Verdict::Proved),
        };
        let (failures, mut all): (Vec<_>, _) =
            (findings.iter().filter(|finding| fails(finding)).collect(), Tally::default());
        findings.iter().for_each(|finding| all.add(&finding.verdict));
        // A pass that was not checked at all has not passed.
        let start = if findings.is_empty() { Verdict::Unknown(String::new()) } else { Verdict::Proved };
        let (verdict, failure) = (worst(&start, findings.iter()), worst(&start, failures.iter().copied()));
        let summary = if self.baseline.is_some() {
            format!("{all}; {} worse than the baseline", failures.len())
        } else {
            all.to_string()
        };

        let (mut output, gate) = (self.output(), |fails: bool| if fails { "fail" } else { "pass" });
        let time = seconds(findings.iter().map(|finding| finding.time).sum());
        output.record(&[
            pass,
            "pass",
            "",
            "",
            verdict.name(),
            &summary,
            &time,
            gate(!matches!(failure, Verdict::Proved)),
            "",
            "",
            "",
        ])?;
        for finding @ Finding { kind, file, name, verdict, time, evidence } in findings {
            let [source, target, counterexample] = evidence.cells(verdict);
            output.record(&[
                pass,
                kind,
                file,
                name,
                verdict.name(),
                &verdict.reason(),
                &seconds(*time),
                gate(fails(finding)),
                &source,
                &target,
                &counterexample,
            ])?;
        }
        output.print(&format!("{}{pass}: {summary}\n", render::badge(verdict)))?;
        for failure in failures.iter().take(MAX_SHOWN) {
            output.print(&format!("  {}", render::verdict(&failure.label(), &failure.verdict, false)))?;
        }
        if failures.len() > MAX_SHOWN {
            output.print(&format!("  and {} more; --csv lists them all\n", failures.len() - MAX_SHOWN))?;
        }
        drop(output);
        let suite = junit::suite(pass, findings, fails);
        self.passes.add(failure);
        self.suites.push(suite);
        Ok(())
    }
}

fn worst<'a>(start: &'a Verdict, findings: impl Iterator<Item = &'a Finding>) -> &'a Verdict {
    findings.fold(start, |worst, finding| if finding.verdict.is_worse_than(worst) { &finding.verdict } else { worst })
}
