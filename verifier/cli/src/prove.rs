//! `lockstep prove`.

use crate::{
    Status,
    arguments::Solving,
    load::Source,
    output::{Output, Tally, render, seconds},
    workers::Workers,
};
use anyhow::{Result, bail};
use clap::Args;
use lockstep_refine::{RuleProof, Verdict};
use lockstep_rules::Rule;
use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

const COLUMNS: [&str; 7] = ["rule", "verdict", "reason", "seconds", "file", "line", "repair"];

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep prove                      the built-in rules
  lockstep prove mine.rules --csv=-

The time limit is for one rule at one type. The exit status is that of `check`.")]
pub struct Prove {
    /// Rule files, or - for standard input [default: the built-in rules]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Prove only this rule (repeatable)
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,
    #[command(flatten)]
    solving: Solving,
    /// Leave out the rules that are proved
    #[arg(long, short)]
    quiet: bool,
    /// Write a row for each rule; with -, only the CSV goes to standard output
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
}

pub struct RuleFile {
    pub source: Source,
    pub rules: Vec<Rule>,
}

/// All the forms of a file that share a name.
pub struct Proved<'a> {
    pub file: &'a RuleFile,
    /// The form that decided the verdict.
    pub rule: &'a Rule,
    pub proof: RuleProof,
    pub time: Duration,
}

impl RuleFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(Source::open(path, &Default::default())?)
    }

    pub fn builtin() -> Result<Vec<Self>> {
        lockstep_rules::builtin_files()
            .into_iter()
            .map(|(name, text)| Self::read(Source { name: name.into(), text: text.into() }))
            .collect()
    }

    fn read(source: Source) -> Result<Self> {
        let rules = lockstep_rules::read(&source.text).map_err(|error| source.locate(error.span, &error.message))?;
        Ok(Self { source, rules })
    }
}

/// Proves every form of every rule. `done` is called after each form.
pub fn prove_files<'a>(files: &'a [RuleFile], workers: &Workers, done: impl Fn() + Sync) -> Vec<Proved<'a>> {
    let forms: Vec<_> = files.iter().flat_map(|file| file.rules.iter().map(move |rule| (file, rule))).collect();
    let prove = |&(file, rule): &(&'a RuleFile, &'a Rule)| {
        let (start, proof) = (Instant::now(), workers.checker().prove_rule(rule));
        done();
        Proved { file, rule, proof, time: start.elapsed() }
    };
    let mut named: Vec<Proved<'a>> = Vec::new();
    for form in workers.map(&forms, prove) {
        let same_file = named.iter_mut().rev().take_while(|known| std::ptr::eq(known.file, form.file));
        let Some(known) = same_file.into_iter().find(|known| known.rule.name == form.rule.name) else {
            named.push(form);
            continue;
        };
        known.time += form.time;
        known.proof.at_every_width &= form.proof.at_every_width;
        if form.proof.verdict.is_worse_than(&known.proof.verdict) {
            (known.rule, known.proof) = (form.rule, form.proof);
        }
    }
    named
}

impl Proved<'_> {
    /// The verdict, with the form and its repair added to a counterexample.
    pub fn explained(&self) -> Verdict {
        let mut verdict = self.proof.verdict.clone();
        if let Verdict::Refuted(counterexample) = &mut verdict {
            counterexample.notes.push(format!("rule: {}", self.rule));
            counterexample.notes.extend(self.proof.repair.iter().map(|repair| format!("repair: {repair}")));
        }
        verdict
    }

    pub fn render(&self) -> String {
        let (name, verdict) = (&self.rule.name, self.explained());
        let label = match verdict {
            Verdict::Proved if self.proof.at_every_width => format!("{name} (at every width)"),
            Verdict::Proved => name.to_string(),
            _ => format!("{name} ({})", self.file.source.position(self.rule.span.start)),
        };
        render::verdict(&label, &verdict, false)
    }
}

pub fn prove(arguments: &Prove) -> Result<Status> {
    let mut files = if arguments.files.is_empty() {
        RuleFile::builtin()?
    } else {
        arguments.files.iter().map(|path| RuleFile::open(path)).collect::<Result<_>>()?
    };
    if let Some(name) =
        arguments.rules.iter().find(|name| files.iter().flat_map(|file| &file.rules).all(|rule| *rule.name != ***name))
    {
        bail!("there is no rule named {name}");
    }
    for file in files.iter_mut().filter(|_| !arguments.rules.is_empty()) {
        file.rules.retain(|rule| arguments.rules.iter().any(|name| *rule.name == **name));
    }
    let inputs: Vec<_> = arguments.files.iter().map(PathBuf::as_path).collect();
    let output = std::sync::Mutex::new(Output::new(arguments.csv.as_deref(), &COLUMNS, &inputs, "forms")?);
    let output = || output.lock().expect("reporting does not panic");
    output().expect(files.iter().map(|file| file.rules.len()).sum());
    let workers = Workers::new(arguments.solving.jobs, &arguments.solving.options())?;

    let mut tally = Tally::default();
    for proved in prove_files(&files, &workers, || output().advance()) {
        let (source, RuleProof { verdict, repair, .. }) = (&proved.file.source, &proved.proof);
        let line = source.text[..proved.rule.span.start].matches('\n').count() + 1;
        let (reason, time, line) = (verdict.reason(), seconds(proved.time), line.to_string());
        output().record(&[
            &proved.rule.name,
            verdict.name(),
            &reason,
            &time,
            &source.name,
            &line,
            repair.as_deref().unwrap_or_default(),
        ])?;
        if !(arguments.quiet && matches!(verdict, Verdict::Proved)) {
            output().print(&proved.render())?;
        }
        tally.add(verdict);
    }
    output().finish(&tally.to_string())?;
    Ok(tally.status(false))
}
