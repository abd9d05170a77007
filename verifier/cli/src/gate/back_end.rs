//! The gate for the back end: a line for the shared rules, and for each target one for its lowering, its merging
//! and its encoded bytes. Each rule is proved and must fire in the corpus, and compiled code must do what the interpreter does.

use super::{Finding, Session, own::prove_all, validated};
use crate::{load::Source, prove::RuleFile};
use anyhow::Result;
use lockstep_codegen::{Compiler, NO_RULE, rule_sets::Stage};
use lockstep_difftest::{
    Generator,
    emulated::{Trial, try_module},
};
use lockstep_ir::{Module, Name};
use lockstep_refine::{Counterexample, Difference, Verdict, claim_names};
use lockstep_targets::Target;
use std::{collections::BTreeSet, time::Instant};

static CORPUS: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/../../corpora/machine/lowering");
const SHARED: &str = "legalise";
const MACHINE_PASSES: [(&str, Stage); 2] = [("lower", Stage::Lower), ("merge-offsets", Stage::Merge)];
const ENCODED: &str = "code";
const CLAIMS: &str = "claims";
const RANDOM_FUNCTIONS: u64 = 200;
const RUNS: usize = 12;

pub(super) fn lines() -> Vec<String> {
    let kinds = || MACHINE_PASSES.iter().map(|(pass, _)| *pass).chain([ENCODED]);
    let of_targets = Target::all().flat_map(|(triple, _)| kinds().map(move |kind| format!("{triple}-{kind}")));
    let with_claims = Target::all().filter(|(_, target)| !claim_names(target).is_empty());
    let of_claims = with_claims.map(|(triple, _)| format!("{triple}-{CLAIMS}"));
    [SHARED.into()].into_iter().chain(of_targets).chain(of_claims).collect()
}

pub(super) fn gate(session: &mut Session<'_>) -> Result<()> {
    let arguments = session.arguments;
    if arguments.wants(SHARED) {
        let findings = prove_all(session, &RuleFile::of_back_end(None)?);
        session.conclude(SHARED, &findings)?;
    }
    for (triple, target) in Target::all() {
        for (pass, stage) in MACHINE_PASSES {
            let line = format!("{triple}-{pass}");
            if !arguments.wants(&line) {
                continue;
            }
            let mut files = RuleFile::of_back_end(Some(target))?;
            files.retain(|file| file.back_end.is_some_and(|(known, _)| known == stage));
            let mut findings = prove_all(session, &files);
            let fired = emulate(session, target, pass, stage == Stage::Lower, &mut findings)?;
            let mut names: BTreeSet<_> = files.iter().flat_map(|file| &file.rules).map(|rule| &rule.name).collect();
            // A target with an instruction for each operation needs no fallback.
            names.retain(|name| !name.starts_with("fallback.") || fired.contains(*name));
            for name in names {
                let unused =
                    || Verdict::Error(format!("it fires on no function of corpora/machine/lowering/{pass}.ll"));
                findings.push(Finding::timed("fires", "", name, || {
                    if fired.contains(name) { Verdict::Proved } else { unused() }
                }));
            }
            session.conclude(&line, &findings)?;
        }
        let line = format!("{triple}-{CLAIMS}");
        let names = Vec::from_iter(arguments.wants(&line).then(|| claim_names(&target)).into_iter().flatten());
        if !names.is_empty() {
            let findings = session.map(&names, |name| {
                Finding::timed("claim", triple, name, || session.workers.checker().prove_claims(&target, name))
            });
            session.conclude(&line, &findings)?;
        }
        let line = format!("{triple}-{ENCODED}");
        if arguments.wants(&line) {
            let findings = validated::gate(session, target)?;
            session.conclude(&line, &findings)?;
        }
    }
    Ok(())
}

/// Runs the pass's corpus, and perhaps random functions, with each sample of features. Gives the rules that the corpus fired.
fn emulate(
    session: &Session<'_>,
    target: Target,
    pass: &str,
    with_random: bool,
    findings: &mut Vec<Finding>,
) -> Result<BTreeSet<Name>> {
    let mut modules: Vec<(bool, String, Module)> = Vec::new();
    for name in [format!("{pass}.ll"), format!("{}-{pass}.ll", target.name())] {
        let Some(text) = CORPUS.get_file(&name).and_then(|file| file.contents_utf8()) else { continue };
        modules.push((true, name.clone(), Source { name, text: text.into() }.parse()?));
    }
    let generator = Generator::default().for_back_end();
    let seeds = (0..RANDOM_FUNCTIONS).filter(|_| with_random);
    modules.extend(seeds.map(|seed| (false, format!("seed {seed}"), generator.batch(seed, 0, 1).module)));

    let samples: Vec<_> = Target::samples().filter(|sample| sample.with_all_features() == target).collect();
    let run = |&sample: &Target| {
        let (compiler, mut findings, mut fired) = (Compiler::new(sample.backend()), Vec::new(), BTreeSet::new());
        let (start, mut agreed) = (Instant::now(), 0);
        for (is_corpus, file, module) in &modules {
            let functions = match try_module(module, sample, &compiler, RUNS, 0) {
                Ok(trials) => {
                    fired.extend(trials.firings.into_keys().filter(|_| *is_corpus));
                    trials.functions
                }
                Err(error) => vec![("".into(), Trial::NotRun(error))],
            };
            for (function, trial) in functions {
                agreed += usize::from(trial == Trial::Agreed);
                let verdict = match trial {
                    Trial::Wrong(how) => Verdict::Refuted(Counterexample::summarised(Difference::Value, how).into()),
                    // Many a random function is undefined for every input that was tried.
                    Trial::NotRun(reason) if *is_corpus || reason.contains(NO_RULE) => Verdict::Error(reason),
                    Trial::Agreed | Trial::NotRun(_) => continue,
                };
                findings.push(Finding::timed("runs", &format!("{file} ({sample})"), &function, || verdict));
            }
        }
        let summary = Finding::timed("runs", &sample.to_string(), &format!("{agreed} functions"), || match agreed {
            0 => Verdict::Error("no function was run".into()),
            _ => Verdict::Proved,
        });
        findings.push(Finding { time: start.elapsed(), ..summary });
        (findings, fired)
    };
    let (checked, fired): (Vec<_>, Vec<_>) = session.map(&samples, run).into_iter().unzip();
    findings.extend(checked.into_iter().flatten());
    Ok(fired.into_iter().flatten().collect())
}
