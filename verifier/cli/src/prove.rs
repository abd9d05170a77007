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
use lockstep_codegen::rule_sets::{RuleSet, Stage};
use lockstep_refine::{RuleProof, Verdict, claim_names};
use lockstep_rules::Rule;
use lockstep_targets::Target;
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
  lockstep prove lowering.rules --mtriple=riscv64

The time limit is for one rule at one type. The exit status is that of `check`.")]
pub struct Prove {
    /// Rule files, or - for standard input [default: the built-in rules]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Prove only this rule (repeatable)
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,
    /// The files are lowering rules for this target. Without files, prove only the rules of its back end
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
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
    /// For rules of the back end: when they run, and whose instructions they may name.
    pub back_end: Option<(Stage, Option<Target>)>,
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
        Ok(Self { source, rules, back_end: None })
    }

    fn read_in(source: Source, set: &RuleSet, target: Option<Target>) -> Result<Self> {
        let rules = lockstep_rules::read_in(&source.text, &set.dialect);
        let rules = rules.map_err(|error| source.locate(error.span, &error.message))?;
        Ok(Self { source, rules, back_end: Some((set.stage, target)) })
    }

    /// The built-in rules of one target, or those that all targets share.
    pub fn of_back_end(target: Option<Target>) -> Result<Vec<Self>> {
        let sets = target.map_or_else(RuleSet::shared, |target| RuleSet::of(target.backend()));
        let read = |set: &RuleSet| Self::read_in(Source { name: set.name(), text: set.file.text.into() }, set, target);
        sets.iter().map(read).collect()
    }

    fn open_lowering(path: &Path, target: Target) -> Result<Self> {
        let lowering = RuleSet::of(target.backend()).remove(0);
        Self::read_in(Source::open(path, &Default::default())?, &lowering, Some(target))
    }

    fn prove(&self, rule: &Rule, workers: &Workers) -> RuleProof {
        let Some((stage, target)) = self.back_end else { return workers.checker().prove_rule(rule) };
        let verdict = workers.checker().prove_back_end_rule(rule, stage, target);
        RuleProof { verdict, at_every_width: false, repair: None }
    }
}

/// Proves every form of every rule. `done` is called after each form.
pub fn prove_files<'a>(files: &'a [RuleFile], workers: &Workers, done: impl Fn() + Sync) -> Vec<Proved<'a>> {
    let forms: Vec<_> = files.iter().flat_map(|file| file.rules.iter().map(move |rule| (file, rule))).collect();
    let prove = |&(file, rule): &(&'a RuleFile, &'a Rule)| {
        let (start, proof) = (Instant::now(), file.prove(rule, workers));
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
            Verdict::Proved if self.file.back_end.is_some() => format!("{name} in {}", self.file.source.name),
            Verdict::Proved => name.to_string(),
            _ => format!("{name} ({})", self.file.source.position(self.rule.span.start)),
        };
        render::verdict(&label, &verdict, false)
    }
}

/// What the targets claim besides their rules, unless the user gave files.
fn chosen_claims(arguments: &Prove, target: Option<Target>) -> Vec<(Target, &'static str)> {
    let targets = target.map_or_else(|| Target::all().map(|(_, target)| target).collect(), |target| vec![target]);
    let targets = targets.into_iter().filter(|_| arguments.files.is_empty());
    let all = targets.flat_map(|target| claim_names(&target).into_iter().map(move |name| (target, name)));
    all.filter(|(_, name)| arguments.rules.is_empty() || arguments.rules.iter().any(|it| it == name)).collect()
}

fn chosen_files(arguments: &Prove, target: Option<Target>) -> Result<Vec<RuleFile>> {
    if !arguments.files.is_empty() {
        let open = |path: &PathBuf| {
            target.map_or_else(|| RuleFile::open(path), |target| RuleFile::open_lowering(path, target))
        };
        return arguments.files.iter().map(open).collect();
    }
    let (mut files, targets) = match target {
        Some(target) => (Vec::new(), vec![target]),
        None => (RuleFile::builtin()?, Target::all().map(|(_, target)| target).collect()),
    };
    for target in [None].into_iter().chain(targets.into_iter().map(Some)) {
        files.extend(RuleFile::of_back_end(target)?);
    }
    Ok(files)
}

pub fn prove(arguments: &Prove) -> Result<Status> {
    let target =
        arguments.mtriple.as_deref().map(|triple| Target::new(triple, "")).transpose().map_err(anyhow::Error::msg)?;
    let (mut files, claims) = (chosen_files(arguments, target)?, chosen_claims(arguments, target));
    let names = files.iter().flat_map(|file| &file.rules).map(|rule| &*rule.name).chain(claims.iter().map(|it| it.1));
    if let Some(name) = arguments.rules.iter().find(|name| names.clone().all(|known| known != *name)) {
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
    let prove_claim = |&(target, name): &(Target, &str)| {
        let (start, verdict) = (Instant::now(), workers.checker().prove_claims(&target, name));
        (verdict, seconds(start.elapsed()))
    };
    for ((target, name), (verdict, time)) in claims.iter().zip(workers.map(&claims, prove_claim)) {
        output().record(&[name, verdict.name(), &verdict.reason(), &time, target.name(), "", ""])?;
        if !(arguments.quiet && matches!(verdict, Verdict::Proved)) {
            output().print(&render::verdict(&format!("{name} in {}", target.name()), &verdict, false))?;
        }
        tally.add(&verdict);
    }
    output().finish(&tally.to_string())?;
    Ok(tally.status(false))
}
