//! The gate for this compiler. Each registered pass has its rules proved, is validated on its corpus and on random
//! functions, and must fire each of its rewrites somewhere in the corpus.

use super::{Finding, Session};
use crate::{
    load::Source,
    opt::check_outcome,
    prove::{RuleFile, prove_files},
};
use anyhow::{Result, anyhow, bail};
use lockstep_difftest::{Generator, validator};
use lockstep_ir::{Module, Name};
use lockstep_opt::{
    Outcome, PASSES, PROFILES, Pass, Settings, Transform,
    transfer::{TRANSFERS, Transfer},
};
use lockstep_refine::Verdict;
use std::collections::BTreeSet;

/// A folder for each pass. It is compiled in, so that the gate runs from anywhere.
static CORPORA: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../corpora/passes");
/// The analyses that guards rely on have a line of their own.
const ANALYSES: &str = "known-bits";
const RANDOM_SEEDS: std::ops::Range<u64> = 0..20;
const FUNCTIONS_PER_SEED: usize = 100;
const MODULES_PER_SEED: usize = 5;

pub(super) fn gate(session: &mut Session<'_>) -> Result<()> {
    let (arguments, back_end) = (session.arguments, super::back_end::lines());
    let names: Vec<_> = [ANALYSES]
        .into_iter()
        .chain(PASSES.iter().map(|pass| pass.name))
        .chain(back_end.iter().map(String::as_str))
        .chain([super::reports::LINE])
        .collect();
    if let Some(name) = arguments.only.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no pass {name}; the passes are {}", names.join(", "));
    }
    if arguments.wants(ANALYSES) {
        let prove = |transfer: &Transfer| {
            Finding::timed("transfer", "", &transfer.name(), || session.workers.checker().prove_transfer(transfer))
        };
        let findings = session.map(TRANSFERS, prove);
        session.conclude(ANALYSES, &findings)?;
    }
    for pass in PASSES.iter().filter(|pass| arguments.wants(pass.name)) {
        let rules: BTreeSet<Name> = (pass.rules)().into_iter().map(|rule| rule.name).collect();
        let mut findings = prove_rules(session, &rules)?;

        let corpus = CORPORA.get_dir(pass.name).into_iter().flat_map(include_dir::Dir::files);
        let corpus = corpus.map(|file| Source {
            name: file.path().display().to_string(),
            text: String::from_utf8_lossy(file.contents()).into(),
        });
        let fired = validate(session, pass, "corpus", corpus.collect(), &mut findings);
        validate(session, pass, "random", random_inputs(pass), &mut findings);

        for name in rules.iter().map(|name| &**name).chain(pass.validated_rewrites.iter().chain(pass.steps).copied()) {
            let unused = || Verdict::Error(format!("it fires on no function of corpora/passes/{}", pass.name));
            findings.push(Finding::timed("fires", "", name, || {
                if fired.contains(name) { Verdict::Proved } else { unused() }
            }));
        }
        session.conclude(pass.name, &findings)?;
    }
    super::back_end::gate(session)
}

fn random_inputs(pass: &Pass) -> Vec<Source> {
    let generator = Generator::default().provable().suited_to(pass.name);
    let of_seed = |seed| match pass.changes_modules {
        true => generator.modules(seed, 0, MODULES_PER_SEED).wholes,
        false => vec![generator.batch(seed, 0, FUNCTIONS_PER_SEED).module],
    };
    let named = |seed| {
        of_seed(seed).into_iter().enumerate().map(move |(position, module)| Source {
            name: if position == 0 { format!("seed {seed}") } else { format!("seed {seed}.{position}") },
            text: module.to_string(),
        })
    };
    RANDOM_SEEDS.flat_map(named).collect()
}

fn prove_rules(session: &Session<'_>, names: &BTreeSet<Name>) -> Result<Vec<Finding>> {
    let mut files = RuleFile::builtin()?;
    files.iter_mut().for_each(|file| file.rules.retain(|rule| names.contains(&rule.name)));
    Ok(prove_all(session, &files))
}

pub(super) fn prove_all(session: &Session<'_>, files: &[RuleFile]) -> Vec<Finding> {
    session.output().expect(files.iter().map(|file| file.rules.len()).sum());
    let proofs = prove_files(files, &session.workers, || session.output().advance());
    let finding = |proved: crate::prove::Proved<'_>| Finding {
        kind: "rule",
        file: proved.file.source.name.clone(),
        name: proved.rule.name.to_string(),
        verdict: proved.explained(),
        time: proved.time,
        evidence: Default::default(),
    };
    proofs.into_iter().map(finding).collect()
}

/// Runs the pass on each file under each profile that it can tell apart, and checks what it changed. Gives the rewrites that fired.
fn validate(
    session: &Session<'_>,
    pass: &Pass,
    kind: &'static str,
    files: Vec<Source>,
    findings: &mut Vec<Finding>,
) -> BTreeSet<Name> {
    let mut fired = BTreeSet::new();
    for &profile in if pass.reads_profile { PROFILES } else { &PROFILES[..1] } {
        let transform = pass.prepare(&Settings { profile, ..Settings::default() });
        let run = |file: &Source| {
            let label = format!("{} ({})", file.name, profile.name);
            let (before, after, outcome) = match run_pass(&*transform, file) {
                Ok(result) => result,
                Err(error) => {
                    return (
                        vec![Finding::timed(kind, &label, "", || Verdict::Error(format!("{error:#}")))],
                        Vec::new(),
                    );
                }
            };
            let modules = [&before, &after];
            let findings = check_outcome(modules, &outcome, &session.workers).into_iter();
            (findings.map(|it| Finding::of(kind, &label, modules, it)).collect(), outcome.firings.into_keys().collect())
        };
        for (checked, names) in session.workers.map(&files, run) {
            findings.extend(checked);
            fired.extend(names);
        }
    }
    fired
}

/// The output is printed and read again, so that what is checked is what a user would get, and is well formed.
fn run_pass(transform: &dyn Transform, file: &Source) -> Result<(Module, Module, Outcome)> {
    let (before, mut after) = file.parse().map(|module| (module.clone(), module))?;
    let outcome = transform.run(&mut after, &mut validator()).map_err(|error| anyhow!(error))?;
    let printed = Source { name: format!("<output for {}>", file.name), text: after.to_string() };
    Ok((before, printed.parse()?, outcome))
}
