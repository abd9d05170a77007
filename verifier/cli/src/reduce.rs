//! `lockstep reduce`.

use crate::{
    Status,
    arguments::{Reading, function_name},
    compiler::Selection,
    interrupt::Interrupt,
    load::Source,
    opt::write_module,
    output::{Tally, counted, render},
};
use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use lockstep_difftest::{Reduced, instructions};
use lockstep_refine::{Checker, Subject};
use std::{io::Write, path::PathBuf};

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep reduce big.ll --opt=opt-19 --passes='default<O2>' -o small.ll
  lockstep reduce big.ll --rules=mine.rules
  lockstep reduce big.ll --transform='mycc {in} -o {out}'

The fault is described on standard error. The exit status is 1 if there is one; else that of `check`.")]
pub struct Reduce {
    /// An IR or bitcode file, or - for standard input
    pub file: PathBuf,
    /// Look only at this function [default: the first that has a fault]
    #[arg(long = "func", value_name = "NAME", value_parser = function_name)]
    pub function: Option<String>,
    /// Where the reduced IR goes [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    pub selection: Selection,
    /// The time limit for one check, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 2000, value_parser = value_parser!(u64).range(1..), help_heading = "Proof")]
    smt_to: u64,
}

pub fn reduce(arguments: &Reduce) -> Result<Status> {
    let source = Source::open(&arguments.file, &arguments.reading)?;
    let (module, wanted) = (source.parse()?, arguments.function.as_deref());
    if let Some(name) = wanted {
        ensure!(Subject::named(&module, name).is_some(), "{}: there is no definition of @{name}", source.name);
    }
    let selected = arguments.selection.select(&Interrupt::watch()?)?;
    selected.dialect()?;
    let mut checker = Checker::new(arguments.selection.options(arguments.smt_to));
    let mut oracles = selected.oracles(&mut checker);
    let (found, verdicts) = oracles.first_fault(&module, wanted)?;
    let has_fault = found.is_some();
    let Some(reduced) = found.map(|(case, _)| oracles.reduce(case, &|_| false)).transpose()?.flatten() else {
        ensure!(!has_fault, "the fault did not show again; does the compiler give the same output each time?");
        let mut tally = Tally::default();
        verdicts.iter().for_each(|verdict| tally.add(verdict));
        writeln!(anstream::stderr(), "there is no fault to reduce: {tally}")?;
        return Ok(tally.status(false));
    };
    write_module(&reduced.case.module, arguments.output.as_deref())?;
    let file = arguments.output.as_ref().map_or("FILE".into(), |path| path.to_string_lossy());
    let sizes = format!(
        "{} before, {} after",
        counted(instructions(&module), "instruction"),
        instructions(&reduced.case.module)
    );
    writeln!(anstream::stderr(), "{}{sizes}\nto repeat: {}", describe(&reduced), reduced.command(&file))?;
    Ok(Status::Fault)
}

fn describe(Reduced { fault, .. }: &Reduced) -> String {
    let heading = render::fault(fault.kind, &fault.pass, &fault.rule, &fault.summary);
    match &fault.counterexample {
        Some(found) => heading + &render::counterexample(found, false),
        None if fault.input.is_empty() => heading,
        None => format!("{heading}\n    input\n    {}\n\n", fault.input),
    }
}
