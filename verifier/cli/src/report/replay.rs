//! `lockstep report replay`: trying each bug of a report again.
//!
//! A row's command is read for its flags and never given to a shell. Reports travel, so a row alone can start no
//! program but an `opt` or an `llc` that is on `PATH`.

use crate::{
    Status,
    arguments::{Arguments, Command, Reading},
    compiler::Selection,
    interrupt::Interrupt,
    load::Source,
    output::render,
    tools,
};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser};
use lockstep_difftest::{
    Fault, properties,
    report::{Bug, Report, State},
};
use lockstep_refine::{Checker, Verdict};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use std::{
    collections::BTreeMap,
    io::{Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

const CHECK_MILLISECONDS: u64 = 60_000;
const PROPERTY_LIMIT: Duration = Duration::from_secs(120);
/// The only argument for `opt` that a row may bring. Others load code or write files.
const HARMLESS_OPTION: &str = "-opaque-pointers";

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep report replay findings
  lockstep report replay findings --opt=build/bin/opt

The exit status is 1 if a bug has regressed; else 3 if one could not be tried; else 0.")]
pub struct Replay {
    /// A bugs.csv, or its folder
    #[arg(default_value = "reports")]
    report: PathBuf,
    /// Replay only this bug (repeatable)
    #[arg(long = "id", value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    choices: Choices,
}

/// What the user says about the compilers that the rows name.
#[derive(Args, Default)]
pub struct Choices {
    /// Use this opt for the bugs of any opt
    #[arg(long, value_name = "PATH")]
    pub opt: Option<PathBuf>,
    /// Use this command for the bugs that were found with --transform
    #[arg(long, value_name = "CMD")]
    pub transform: Option<String>,
    /// Run whatever programs and plug-ins the report names
    #[arg(long)]
    pub trust: bool,
}

#[derive(Args)]
pub struct Property {
    name: String,
}

pub enum Replayed {
    Shows(Box<Fault>),
    Gone,
    /// With the reason.
    NotTried(String),
}

impl Replayed {
    /// `None` leaves the row as it is.
    pub fn state(&self, before: State) -> Option<State> {
        match self {
            Self::Shows(_) if before == State::Open => Some(State::Open),
            Self::Shows(_) => Some(State::Regressed),
            Self::Gone => Some(State::Fixed),
            Self::NotTried(_) => None,
        }
    }

    pub fn line(&self, bug: &Bug) -> String {
        match (self, self.state(bug.status)) {
            (Self::NotTried(reason), _) => format!("not tried {} {reason}\n", bug.id),
            (_, state) => {
                let state = state.unwrap_or(bug.status).to_string();
                format!("{state:<10}{} {}", bug.id, render::fault(bug.kind, &bug.pass, &bug.rule, &bug.summary))
            }
        }
    }
}

pub fn replay(arguments: &Replay) -> Result<Status> {
    let (mut report, interrupt) = (Report::open(&arguments.report)?, Interrupt::watch()?);
    if let Some(id) = arguments.ids.iter().find(|id| report.bugs().iter().all(|bug| bug.id != **id)) {
        bail!("{} has no bug {id}", report.path().display());
    }
    let mut bugs = report.bugs().to_vec();
    bugs.retain(|bug| arguments.ids.is_empty() || arguments.ids.contains(&bug.id));
    let replayed: Vec<_> = bugs.par_iter().map(|bug| try_again(&report, bug, &arguments.choices, &interrupt)).collect();
    ensure!(!interrupt.is_raised(), "interrupted; the report is unchanged");
    for (bug, replayed) in bugs.iter().zip(&replayed) {
        if let Some(state) = replayed.state(bug.status).filter(|&state| state != bug.status) {
            report.mark(&bug.id, state)?;
        }
        write!(anstream::stdout(), "{}", replayed.line(bug))?;
    }
    let states: Vec<_> = bugs.iter().zip(&replayed).map(|(bug, replayed)| replayed.state(bug.status)).collect();
    writeln!(anstream::stdout(), "{}", tally(&states))?;
    Ok(match (states.contains(&Some(State::Regressed)), states.contains(&None)) {
        (true, _) => Status::Fault,
        (false, true) => Status::Undecided,
        (false, false) => Status::Success,
    })
}

pub fn tally(states: &[Option<State>]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    states.iter().for_each(|state| *counts.entry(state).or_default() += 1);
    let name = |state: &Option<State>| state.map_or("not tried".into(), |state| state.to_string());
    let parts: Vec<_> = counts.into_iter().rev().map(|(state, count)| format!("{count} {}", name(state))).collect();
    if parts.is_empty() { "no bugs".into() } else { parts.join(", ") }
}

pub fn try_again(report: &Report, bug: &Bug, choices: &Choices, interrupt: &Interrupt) -> Replayed {
    let attempt = || {
        let words = shlex::split(&bug.command).context("its command has an unclosed quote")?;
        let bytes = report.read_file(&bug.reproducer)?;
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["cargo", _, "fuzz", "run", target, ..] => run_property(bug, target, &bytes, interrupt),
            _ => match Arguments::try_parse_from(&words).map(|arguments| arguments.command) {
                Ok(Command::Reduce(mut command)) => {
                    choices.apply(&mut command.selection, report.folder())?;
                    let module = Source::decode(bug.reproducer.clone(), &bytes, &Reading::default())?.parse()?;
                    let selected = command.selection.select(interrupt)?;
                    selected.dialect()?;
                    let mut checker = Checker::new(command.selection.options(CHECK_MILLISECONDS));
                    let (found, verdicts) =
                        selected.oracles(&mut checker).first_fault(&module, command.function.as_deref())?;
                    let undecided =
                        verdicts.iter().find(|verdict| !matches!(verdict, Verdict::Proved | Verdict::Bounded { .. }));
                    match (found, undecided) {
                        (Some((_, fault)), _) => Ok(Replayed::Shows(fault.into())),
                        (None, Some(verdict)) if bug.kind.is_about_meaning() => {
                            bail!("{}: {}", verdict.name(), verdict.reason())
                        }
                        (None, _) => Ok(Replayed::Gone),
                    }
                }
                _ => bail!("its command is neither `lockstep reduce` nor `cargo +nightly fuzz run`"),
            },
        }
    };
    attempt().unwrap_or_else(|error| Replayed::NotTried(format!("{error:#}")))
}

impl Choices {
    fn apply(&self, selection: &mut Selection, folder: &Path) -> Result<()> {
        let outside = &mut selection.outside;
        let is_plain = |tool: &str, program: &Path| {
            let version = program.to_str().and_then(|name| name.strip_prefix(tool));
            version.is_some_and(|version| version.trim_start_matches('-').chars().all(|c| c.is_ascii_digit()))
        };
        if !self.trust {
            let opt = outside.opt.iter().filter(|_| self.opt.is_none());
            if let Some(program) = opt.chain(&selection.compare_with).find(|program| !is_plain("opt", program)) {
                bail!("it runs {}; allow that with --trust, or name an opt with --opt", program.display());
            } else if let Some(option) = outside.opt_arg.iter().find(|option| *option != HARMLESS_OPTION) {
                bail!("it gives opt the argument {option}; allow that with --trust");
            } else if let Some(program) = outside.machine.llc.as_ref().filter(|program| !is_plain("llc", program)) {
                bail!("it runs {}; allow that with --trust", program.display());
            } else if let Some(option) = outside.machine.llc_arg.first() {
                bail!("it gives llc the argument {option}; allow that with --trust");
            } else if let (Some(command), None) = (&outside.transform, &self.transform) {
                bail!("it runs `{command}`; allow that with --trust, or name a command with --transform");
            }
        }
        outside.opt = self.opt.clone().or(outside.opt.take());
        outside.transform = outside.transform.take().map(|recorded| self.transform.clone().unwrap_or(recorded));
        selection.rule_files.iter_mut().for_each(|path| *path = folder.join(&path));
        Ok(())
    }
}

/// In a process of its own, since the fault may be a hang or a stack overflow.
fn run_property(bug: &Bug, target: &str, bytes: &[u8], interrupt: &Interrupt) -> Result<Replayed> {
    ensure!(properties::named(target).is_some(), "there is no fuzz target {target}");
    let mut command = std::process::Command::new(std::env::current_exe()?);
    let output = tools::output_within(command.args(["report", "property", target]), bytes, PROPERTY_LIMIT, interrupt)?;
    let holds = output.is_some_and(|output| output.status.success());
    Ok(if holds { Replayed::Gone } else { Replayed::Shows(Fault::new(bug.kind, bug.summary.clone()).into()) })
}

pub fn property(Property { name }: &Property) -> Result<Status> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    properties::named(name).with_context(|| format!("there is no fuzz target {name}"))?.run(&bytes)?;
    Ok(Status::Success)
}
