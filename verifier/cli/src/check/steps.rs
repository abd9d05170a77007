//! Checking a pipeline pass by pass. A step is the change that one run of a pass makes to one function.

use super::{Job, Session, context::Sight, report::Row};
use crate::{dumps::Dump, workers::Workers};
use anyhow::Result;
use lockstep_difftest::is_dead;
use lockstep_ir::{Module, Name, Opcode};
use lockstep_refine::{Checker, Checkers, Finding, ModuleCheck, Subject, Verdict, is_unchanged};
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// A step gets this part of the time that is left to its function, so that a hard one cannot hide the later ones.
const SHARE: u32 = 3;

struct Step {
    /// `None` where the modules are checked as wholes.
    function: Option<Name>,
    pass: String,
    sight: Sight,
    modules: [Arc<Module>; 2],
}

/// The steps of one function.
#[derive(Default)]
pub struct History {
    /// By their place among the steps of all functions.
    rows: BTreeMap<usize, Row>,
    sight: Option<Sight>,
}

/// What is known of the dumps of one module before they are read.
pub struct Pipeline<'a> {
    pub start: Arc<Module>,
    /// Of a pass on a function.
    pub sight: Sight,
    /// Whether an internal function is judged by what its callers do.
    pub checks_callers: bool,
    pub wants: &'a (dyn Fn(&str) -> bool + Sync),
}

pub struct Histories {
    pub end: Arc<Module>,
    /// Also by any other global that has a finding.
    pub by_function: HashMap<Name, History>,
    /// Whether the verdict on some function rests on those of others, beyond their being refined.
    pub has_module_steps: bool,
}

impl Pipeline<'_> {
    /// Any function is compared, since a pass on one may change the declarations that another relies on.
    fn steps(&self, before: &Arc<Module>, Dump { titles, module: after }: &Dump) -> Vec<Step> {
        let sees_module = titles.last().is_some_and(|title| title.function.is_none());
        let comes_back = |id| {
            let name = &after.globals[id].name;
            Subject::named(before, name).is_none() && Subject::named(&self.start, name).is_some()
        };
        if (sees_module && self.checks_callers) || !ModuleCheck::new(before, after).is_plain() {
            let pass = titles.last().map(|title| title.pass.clone()).unwrap_or_default();
            let modules =
                [if after.definitions().any(comes_back) { &self.start } else { before }, after].map(Arc::clone);
            return vec![Step { function: None, pass, sight: Sight::Module, modules }];
        }
        let step = |id| {
            let function: &Name = &after.globals[id].name;
            let new = Subject::named(after, function).filter(|_| (self.wants)(function))?;
            // A definition that comes back must not escape the comparison.
            let (before, old) =
                [before, &self.start].into_iter().find_map(|it| Some((it, Subject::named(it, function)?)))?;
            if is_unchanged(old, new) || is_being_deleted(new) {
                return None;
            }
            let own = titles.iter().find(|title| title.function.as_deref() == Some(function));
            let title = own.or(titles.last())?;
            let sight = if title.function.is_some() { self.sight } else { Sight::Module };
            Some(Step {
                function: Some(function.clone()),
                pass: title.pass.clone(),
                sight,
                modules: [before, after].map(Arc::clone),
            })
        };
        after.definitions().filter_map(step).collect()
    }
}

/// The inliner empties a function that has lost its last caller, and removes it later.
fn is_being_deleted(Subject { module, id, function }: Subject<'_>) -> bool {
    let mut instructions = function.body.iter().flat_map(|body| body.instructions());
    instructions.all(|(_, instruction)| instruction.opcode == Opcode::Unreachable) && is_dead(module, id)
}

impl Session<'_> {
    /// Only the modules of the steps under way are in memory.
    pub(super) fn follow(
        &self,
        file: usize,
        pipeline: &Pipeline<'_>,
        dumps: impl Iterator<Item = Result<Dump>> + Send,
    ) -> Result<Histories> {
        let (mut end, mut failure) = (pipeline.start.clone(), None);
        let steps = dumps.map_while(|dump| dump.map_err(|error| failure = Some(error)).ok()).fuse().flat_map(|dump| {
            let steps = pipeline.steps(&end, &dump);
            end = dump.module;
            steps
        });
        let histories = Mutex::new(HashMap::<Name, History>::new());
        let lock = || histories.lock().expect("recording does not panic");
        let has_module_steps = AtomicBool::new(false);
        steps.enumerate().par_bridge().try_for_each(|(place, step)| {
            let rows = match &step.function {
                Some(function) => {
                    let Some(time_limit) = self.time_for(lock().get(function), place) else { return Ok(()) };
                    let subjects =
                        step.modules.each_ref().map(|it| Subject::named(it, function).expect("a definition"));
                    vec![self.check_function(&Job {
                        file,
                        step: Some(place),
                        subjects,
                        sight: step.sight,
                        time_limit,
                    })?]
                }
                None => self.check_module_step((file, place), &step, pipeline, &has_module_steps)?,
            };
            self.report().note_step();
            let mut histories = lock();
            for row in rows {
                let history = histories.entry(row.function.as_str().into()).or_default();
                history
                    .rows
                    .insert(place, Row { pass: Some(step.pass.clone()).filter(|pass| !pass.is_empty()), ..row });
                history.sight = history.sight.max(Some(step.sight));
            }
            anyhow::Ok(())
        })?;
        let (by_function, has_module_steps) = (std::mem::take(&mut *lock()), has_module_steps.into_inner());
        failure.map_or(Ok(Histories { end, by_function, has_module_steps }), Err)
    }

    /// `None` if an earlier step has settled the function.
    fn time_for(&self, history: Option<&History>, place: usize) -> Option<Duration> {
        let limit = Duration::from_millis(self.arguments.solving.smt_to);
        match history {
            _ if self.arguments.each_pass => Some(limit),
            Some(history) if history.rows.range(..place).any(|(_, row)| row.is_refuted()) => None,
            Some(history) => Some(limit.saturating_sub(history.time()) / SHARE),
            None => Some(limit / SHARE),
        }
    }

    /// A row for each function that changed or is not proved, and for each other finding.
    fn check_module_step(
        &self,
        (file, place): (usize, usize),
        step: &Step,
        pipeline: &Pipeline<'_>,
        relates: &AtomicBool,
    ) -> Result<Vec<Row>> {
        let modules @ [before, after] = step.modules.each_ref().map(|it| &**it);
        let wants = |name: &str| (pipeline.wants)(name) && !Subject::named(after, name).is_some_and(is_being_deleted);
        let check = self.module_check(file, modules, &wants);
        let workers = OneThread(&self.workers, self.time_for(None, place));
        let mut findings = check.run(&workers, Vec::new());
        relates.fetch_or(!check.is_plain() || findings.iter().any(|it| it.is_in_context), Ordering::Relaxed);
        findings.retain(|it| {
            let sides = Subject::named(before, &it.name).zip(Subject::named(after, &it.name));
            !matches!(it.verdict, Verdict::Proved) || !sides.is_some_and(|(old, new)| is_unchanged(old, new))
        });
        let row = |mut finding: Finding| {
            let sides = Subject::named(before, &finding.name).zip(Subject::named(after, &finding.name));
            if let Some(sides) = sides.filter(|_| !pipeline.checks_callers) {
                finding.verdict = step.sight.temper(finding.verdict, sides.into());
            }
            self.row_of((file, Some(place)), modules, finding)
        };
        findings.into_iter().map(row).collect()
    }
}

/// The steps are run side by side already. Each function gets this time.
struct OneThread<'w>(&'w Workers, Option<Duration>);

impl Checkers for OneThread<'_> {
    fn each<T: Sync, R: Send>(&self, jobs: &[T], work: impl Fn(&mut Checker, &T) -> R + Sync) -> Vec<R> {
        let mut checker = self.0.checker();
        checker.options.time_limit = self.1.unwrap_or_default();
        jobs.iter().map(|job| work(&mut checker, job)).collect()
    }
}

impl History {
    pub fn start(&self) -> Option<usize> {
        self.rows.keys().next().copied()
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows.into_values().collect()
    }

    fn time(&self) -> Duration {
        self.rows.values().map(|row| row.time).sum()
    }

    /// The row for all steps. `whole` checks the first version against the last, if there are both.
    pub fn conclude(self, function: &str, whole: impl FnOnce(Sight) -> Result<Option<Row>>) -> Result<Row> {
        let (mut time, sight) = (self.time(), self.sight.unwrap_or(Sight::Function));
        let worse = |worst: Row, row: Row| if row.verdict.is_worse_than(&worst.verdict) { row } else { worst };
        let mut row = self.rows.into_values().fold(Row::new(function, Verdict::Proved), worse);
        if !matches!(row.verdict, Verdict::Proved | Verdict::Refuted(_))
            && let Some(whole) = whole(sight)?
        {
            time += whole.time;
            if matches!(whole.verdict, Verdict::Proved | Verdict::Bounded { .. } | Verdict::Refuted(_)) {
                row = whole;
            }
        }
        Ok(Row { time, ..row })
    }
}
