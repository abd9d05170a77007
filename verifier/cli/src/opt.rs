//! `lockstep opt`.

use crate::{
    Status,
    arguments::{Reading, Solving},
    load::Source,
    output::{Tally, render},
    prove::{RuleFile, prove_files},
    workers::Workers,
};
use anyhow::{Context, Result, anyhow};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use lockstep_difftest::validator;
use lockstep_ir::{Module, Name};
use lockstep_opt::{Outcome, PASSES, PIPELINES, PROFILES, Pass, Profile, Settings};
use lockstep_refine::{Finding, ModuleCheck, Verdict, WHOLE_MODULE};
use lockstep_rules::Rule;
use std::{
    collections::{BTreeMap, HashSet},
    io::Write,
    path::{Path, PathBuf},
};

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep opt a.ll -O2 -o b.ll
  lockstep opt a.ll --passes=combine --rules=mine.rules --validate --stats

Verdicts and statistics go to standard error. With --validate, the exit status is that of `check`.")]
pub struct Opt {
    /// An IR or bitcode file, or - for standard input
    file: PathBuf,
    /// The passes to run, in order
    #[arg(long, required_unless_present = "level", value_delimiter = ',', value_name = "PASS", value_parser = pass_parser())]
    passes: Vec<&'static Pass>,
    /// Run the pipeline of this level instead: 0, 1 or 2
    #[arg(short = 'O', conflicts_with = "passes", value_parser = value_parser!(u8).range(..PIPELINES.len() as i64))]
    level: Option<u8>,
    /// Where the IR goes [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Prove these rules, then try them before the built-in ones (repeatable)
    #[arg(long = "rules", value_name = "FILE")]
    rule_files: Vec<PathBuf>,
    /// The kind of target, which decides between rules that undo each other
    #[arg(long, default_value = Profile::default().name, value_parser = profile_parser())]
    profile: Profile,
    /// After each pass, check each function that it changed
    #[arg(long)]
    validate: bool,
    /// Print how often each rule fired
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    solving: Solving,
}

pub fn pass_parser() -> impl TypedValueParser<Value = &'static Pass> {
    PossibleValuesParser::new(PASSES.iter().map(|pass| pass.name))
        .map(|name| Pass::named(&name).expect("a listed pass"))
}

pub fn profile_parser() -> impl TypedValueParser<Value = Profile> {
    let names = PROFILES.iter().map(|profile| profile.name);
    PossibleValuesParser::new(names).map(|name| Profile::named(&name).expect("a listed profile"))
}

pub fn opt(arguments: &Opt) -> Result<Status> {
    let mut module = Source::open(&arguments.file, &arguments.reading)?.parse()?;
    let workers = Workers::new(arguments.solving.jobs, &arguments.solving.options())?;
    let files = arguments.rule_files.iter().map(|path| RuleFile::open(path)).collect::<Result<Vec<_>>>()?;
    let user_rules = match proved_rules(files, &workers)? {
        Ok(rules) => rules,
        Err(status) => return Ok(status),
    };
    let settings = Settings { user_rules, profile: arguments.profile, ..Settings::default() };
    let (mut tally, mut checked_any) = (Tally::default(), false);
    let (mut firings, size_before) = (BTreeMap::<Name, u64>::new(), instruction_count(&module));
    let mut validator = validator();
    let pipeline = arguments.level.into_iter().flat_map(|level| PIPELINES[usize::from(level)]);
    for pass in pipeline.chain(arguments.passes.iter().copied()) {
        let before = arguments.validate.then(|| module.clone());
        let outcome = pass
            .prepare(&settings)
            .run(&mut module, &mut validator)
            .map_err(|error| anyhow!("{}: {error}", pass.name))?;
        outcome.firings.iter().for_each(|(name, count)| *firings.entry(name.clone()).or_default() += count);
        let Some(before) = before else { continue };
        for Finding { name, verdict, .. } in check_outcome([&before, &module], &outcome, &workers) {
            let label = format!("{} after {}", render::global(&name), pass.name);
            write!(anstream::stderr(), "{}", render::verdict(&label, &verdict, false))?;
            tally.add(&verdict);
            checked_any = true;
        }
    }
    write_module(&module, arguments.output.as_deref())?;
    if arguments.stats {
        let lines: String = firings.iter().map(|(name, count)| format!("{count:>8} {name}\n")).collect();
        let size_after = instruction_count(&module);
        writeln!(anstream::stderr(), "{lines}{size_before} instructions before, {size_after} after")?;
    }
    if checked_any {
        writeln!(anstream::stderr(), "{tally}")?;
        return Ok(tally.status(false));
    } else if arguments.validate {
        writeln!(anstream::stderr(), "no function changed")?;
    }
    Ok(Status::Success)
}

/// A verdict for each function that one of our passes changed, and on the rest of the module if it changed that.
pub fn check_outcome([before, after]: [&Module; 2], outcome: &Outcome, workers: &Workers) -> Vec<Finding> {
    let changed: HashSet<_> = outcome.changed.iter().map(|&id| &*before.globals[id].name).collect();
    let wants = |name: &str| outcome.changed_module || changed.contains(name);
    let mut check = ModuleCheck::new(before, after);
    check.wants = (&wants, true);
    (check.hints, check.ignores_callers) = (&outcome.origins, !outcome.changed_module);
    let mut findings = check.run(workers, Vec::new());
    let are_proved = findings.iter().all(|it| matches!(it.verdict, Verdict::Proved));
    findings.retain(|it| changed.contains(&*it.name) || !matches!(it.verdict, Verdict::Proved));
    findings.extend((outcome.changed_module && are_proved).then(|| Finding::new(WHOLE_MODULE.into(), Verdict::Proved)));
    findings
}

/// The rules of the files if all are proved. Otherwise the others are reported, with the status that they call for.
fn proved_rules(files: Vec<RuleFile>, workers: &Workers) -> Result<Result<Vec<Rule>, Status>> {
    let mut faults = prove_files(&files, workers, || ());
    faults.retain(|proved| !matches!(proved.proof.verdict, Verdict::Proved));
    if faults.is_empty() {
        return Ok(Ok(files.into_iter().flat_map(|file| file.rules).collect()));
    }
    let mut tally = Tally::default();
    for fault in faults {
        write!(anstream::stderr(), "{}", fault.render())?;
        tally.add(&fault.proof.verdict);
    }
    writeln!(anstream::stderr(), "{tally}; nothing is optimised with rules that are not proved")?;
    Ok(Err(tally.status(false)))
}

fn instruction_count(module: &Module) -> usize {
    let bodies = module.globals.values().filter_map(|global| global.function()?.body.as_ref());
    bodies.flat_map(|body| body.instructions()).filter(|(_, instruction)| !instruction.opcode.is_debug_record()).count()
}

pub fn write_module(module: &Module, path: Option<&Path>) -> Result<()> {
    let text = module.to_string();
    match path.filter(|path| *path != "-") {
        Some(path) => std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display())),
        None => Ok(std::io::stdout().write_all(text.as_bytes())?),
    }
}
