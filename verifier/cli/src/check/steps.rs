//! Checking a pipeline pass by pass. A step is the change that one run of a pass makes to one function.

use super::{Job, Session, context::Sight, report::Row};
use crate::dumps::Dump;
use anyhow::Result;
use lockstep_difftest::is_dead;
use lockstep_ir::{Module, Name, Opcode};
use lockstep_refine::{Subject, Verdict, is_unchanged};
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
    time::Duration,
};

/// A step gets this part of the time that is left to its function, so that a hard one cannot hide the later ones.
const SHARE: u32 = 3;

struct Step {
    function: Name,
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
    pub wants: &'a (dyn Fn(&str) -> bool + Sync),
}

pub struct Histories {
    pub end: Arc<Module>,
    pub by_function: HashMap<Name, History>,
}

impl Pipeline<'_> {
    /// Any function is compared, since a pass on one may change the declarations that another relies on.
    fn steps(&self, before: &Arc<Module>, Dump { titles, module: after }: &Dump) -> Vec<Step> {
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
                function: function.clone(),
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
        steps.enumerate().par_bridge().try_for_each(|(place, step)| {
            let limit = Duration::from_millis(self.arguments.solving.smt_to);
            let time_limit = match lock().get(&step.function).filter(|_| !self.arguments.each_pass) {
                Some(history) if history.rows.range(..place).any(|(_, row)| row.is_refuted()) => return Ok(()),
                Some(history) => limit.saturating_sub(history.time()) / SHARE,
                None if self.arguments.each_pass => limit,
                None => limit / SHARE,
            };
            let subjects = step.modules.each_ref().map(|it| Subject::named(it, &step.function).expect("a definition"));
            let row = self.check_function(&Job { file, step: Some(place), subjects, sight: step.sight, time_limit })?;
            self.report().note_step();
            let mut histories = lock();
            let history = histories.entry(step.function.clone()).or_default();
            history.rows.insert(place, Row { pass: Some(step.pass).filter(|pass| !pass.is_empty()), ..row });
            history.sight = history.sight.max(Some(step.sight));
            anyhow::Ok(())
        })?;
        failure.map_or(Ok(Histories { end, by_function: std::mem::take(&mut lock()) }), Err)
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
