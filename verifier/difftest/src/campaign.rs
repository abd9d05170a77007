//! Testing one batch: compiling it, judging each function, and turning each fault into a bug.

use crate::{
    Batch, Case, Dice, Failure, Generator, Oracles, Own, Totals,
    isolate::isolate,
    report::{Kind, Sighting},
};
use lockstep_ir::{Module, Name};
use lockstep_opt::{PROFILES, Pass, Settings};
use lockstep_refine::{Checker, Options};
use std::time::Duration;

#[derive(Default)]
pub struct Outcome {
    pub totals: Totals,
    pub sightings: Vec<Sighting>,
}

struct Test<'t, 'a> {
    oracles: &'t mut Oracles<'a>,
    is_known: &'t dyn Fn(&str) -> bool,
    is_late: &'t dyn Fn() -> bool,
    outcome: Outcome,
}

impl Oracles<'_> {
    /// `is_known` says whether a bug's id is in the report. Once `is_late`, one bug is enough for this batch.
    ///
    /// Fails only with [`Failure::Stopped`].
    pub fn test(
        &mut self,
        batch: &Batch,
        is_known: &dyn Fn(&str) -> bool,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Outcome, Failure> {
        let mut test = Test { oracles: self, is_known, is_late, outcome: Outcome::default() };
        batch.planted.iter().for_each(|rule| *test.outcome.totals.planted.entry(rule.to_string()).or_default() += 1);
        test.functions(&batch.module, &batch.functions)?;
        Ok(test.outcome)
    }
}

impl Test<'_, '_> {
    fn count(&mut self, verdict: &str) {
        *self.outcome.totals.verdicts.entry(verdict.into()).or_default() += 1;
    }

    fn has_found_enough(&self) -> bool {
        !self.outcome.sightings.is_empty() && (self.is_late)()
    }

    /// Gives whether the compiler failed on the module. Its halves are then tested, to find out on which function.
    fn functions(&mut self, module: &Module, names: &[Name]) -> Result<bool, Failure> {
        let failure = match self.oracles.compile(module, names) {
            Ok(trial) => {
                let firings = trial.compiled.firings.iter();
                firings
                    .for_each(|(rule, count)| *self.outcome.totals.fired.entry(rule.to_string()).or_default() += count);
                for name in names {
                    let examined = self.oracles.judge(module, &trial, name);
                    self.count(examined.verdict.name());
                    if examined.fault.is_some() {
                        let alone = isolate(module, std::slice::from_ref(name)).unwrap_or_else(|| module.clone());
                        self.file(Case { module: alone, function: Some(name.clone()) })?;
                    }
                }
                return Ok(false);
            }
            Err(stopped @ Failure::Stopped(_)) => return Err(stopped),
            Err(failure) => failure,
        };
        let (mut is_explained, hangs) = (false, matches!(&failure, Failure::Fault(fault) if fault.kind == Kind::Hang));
        if names.len() == 1 {
            self.count("not compiled");
            if let Failure::Rejected(complaint) = &failure {
                self.outcome.totals.rejection.get_or_insert_with(|| complaint.clone());
            }
        } else {
            for half in names.chunks(names.len().div_ceil(2)) {
                let Some(part) = isolate(module, half).filter(|_| !self.has_found_enough()) else { continue };
                self.oracles.haste = hangs;
                is_explained |= self.functions(&part, half)?;
            }
            self.oracles.haste = false;
        }
        // A batch may be slow just by being big.
        if !is_explained && matches!(failure, Failure::Fault(_)) && (names.len() == 1 || !hangs) {
            self.file(Case { module: module.clone(), function: None })?;
        }
        Ok(true)
    }

    fn file(&mut self, case: Case) -> Result<(), Failure> {
        if self.has_found_enough() {
            self.outcome.totals.unreduced += 1;
            return Ok(());
        }
        self.oracles.haste = false;
        let is_known = |id: &str| self.outcome.sightings.iter().any(|seen| seen.bug.id == id) || (self.is_known)(id);
        match self.oracles.reduce(case, &is_known) {
            Ok(Some(reduced)) => self.outcome.sightings.push(reduced.sighting()),
            Err(stopped @ Failure::Stopped(_)) => return Err(stopped),
            Ok(None) | Err(_) => self.outcome.totals.not_repeated += 1,
        }
        Ok(())
    }
}

/// For fuzz targets: runs our passes and the oracles on the function that the bytes spell, under each profile.
pub struct Exercise {
    generator: Generator,
    compilers: Vec<Own>,
}

/// A fuzzer needs many runs more than it needs a hard proof.
const TIME_LIMIT: Duration = Duration::from_millis(100);

impl Exercise {
    pub fn new(passes: &[&'static Pass]) -> Self {
        let compiler =
            |&profile| Own::new(passes.iter().copied(), &Settings { profile, ..Settings::default() }, Vec::new());
        let generator =
            if let [only] = passes { Generator::default().suited_to(only.name) } else { Generator::default() };
        Self { generator, compilers: PROFILES.iter().map(compiler).collect() }
    }

    /// The fault, if there is one, reduced and ready to record.
    pub fn run(&self, bytes: &[u8]) -> Option<Sighting> {
        let (mut batch, mut dice) = (Batch::default(), Dice::new(bytes));
        let compiler = &self.compilers[dice.below(self.compilers.len())];
        self.generator.add_function(&mut batch, &mut dice);
        let mut checker = Checker::new(Options { time_limit: TIME_LIMIT, ..Options::default() });
        let outcome = Oracles::new(compiler, &mut checker).test(&batch, &|_| false, &|| false);
        outcome.expect("our own compiler is never stopped").sightings.pop()
    }
}
