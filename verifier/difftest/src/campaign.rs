//! Testing one batch: compiling it, judging each function, and turning each fault into a bug.

use crate::{
    Batch, Case, Dice, Failure, Generator, Oracles, Own, Totals,
    isolate::isolate,
    oracle::{Trial, export_all},
    report::{Kind, Sighting},
};
use lockstep_ir::{Module, Name};
use lockstep_opt::{PROFILES, Pass, Settings};
use lockstep_refine::{Checker, Options};
use std::time::Duration;

const NOT_COMPILED: &str = "not compiled";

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
        if !batch.functions.is_empty() {
            test.functions(&batch.module, &batch.functions)?;
        }
        batch.wholes.iter().try_for_each(|module| test.whole(module))?;
        Ok(test.outcome)
    }
}

impl Test<'_, '_> {
    fn count(&mut self, verdict: &str) {
        *self.outcome.totals.verdicts.entry(verdict.into()).or_default() += 1;
    }

    fn count_firings(&mut self, trial: &Trial) {
        for (rule, count) in &trial.compiled.firings {
            *self.outcome.totals.fired.entry(rule.to_string()).or_default() += count;
        }
    }

    fn whole(&mut self, module: &Module) -> Result<(), Failure> {
        let (verdict, has_fault) = match self.oracles.compile(module, &[]) {
            Ok(trial) => {
                self.count_firings(&trial);
                let examined = self.oracles.judge(module, &trial, None);
                (examined.verdict.name(), examined.fault.is_some())
            }
            Err(Failure::Fault(_)) => (NOT_COMPILED, true),
            Err(Failure::Rejected(complaint)) => {
                self.outcome.totals.rejection.get_or_insert(complaint);
                (NOT_COMPILED, false)
            }
            Err(stopped) => return Err(stopped),
        };
        self.count(verdict);
        if has_fault { self.file(Case { module: module.clone(), function: None }) } else { Ok(()) }
    }

    fn has_found_enough(&self) -> bool {
        !self.outcome.sightings.is_empty() && (self.is_late)()
    }

    /// Gives whether the compiler failed on the module. Its halves are then tested, to find out on which function.
    fn functions(&mut self, module: &Module, names: &[Name]) -> Result<bool, Failure> {
        let failure = match self.oracles.compile(module, names) {
            Ok(trial) => {
                self.count_firings(&trial);
                for name in names {
                    let examined = self.oracles.judge(module, &trial, Some(name));
                    self.count(examined.verdict.name());
                    if examined.fault.is_some() {
                        let mut alone = isolate(module, std::slice::from_ref(name)).unwrap_or_else(|| module.clone());
                        export_all(&mut alone);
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
            self.count(NOT_COMPILED);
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
    /// The bytes spell a module, for a pass that works on one as a whole.
    takes_modules: bool,
}

/// A fuzzer needs many runs more than it needs a hard proof.
const TIME_LIMIT: Duration = Duration::from_millis(100);

impl Exercise {
    pub fn new(passes: &[&'static Pass]) -> Self {
        let compiler =
            |&profile| Own::new(passes.iter().copied(), &Settings { profile, ..Settings::default() }, Vec::new());
        let generator =
            if let [only] = passes { Generator::default().suited_to(only.name) } else { Generator::default() };
        Self {
            generator,
            compilers: PROFILES.iter().map(compiler).collect(),
            takes_modules: passes.iter().all(|pass| pass.changes_modules),
        }
    }

    /// The fault, if there is one, reduced and ready to record.
    pub fn run(&self, bytes: &[u8]) -> Option<Sighting> {
        let (mut batch, mut dice) = (Batch::default(), Dice::new(bytes));
        let compiler = &self.compilers[dice.below(self.compilers.len())];
        match self.takes_modules {
            true => batch.wholes.push(self.generator.module(&mut dice)),
            false => self.generator.add_function(&mut batch, &mut dice),
        }
        let mut checker = Checker::new(Options { time_limit: TIME_LIMIT, ..Options::default() });
        let outcome = Oracles::new(compiler, &mut checker).test(&batch, &|_| false, &|| false);
        outcome.expect("our own compiler is never stopped").sightings.pop()
    }
}
