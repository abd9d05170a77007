//! Copies of two modules that can be checked function by function.
//!
//! The source's copy refines the source, and the target's means what the target does.

use super::{
    Checkers, Finding, Findings,
    calls::Calls,
    definitions,
    edits::{fresh_name, rename},
    exit_handlers, interfaces, mentions, startup, state, subjects, symbols,
};
use crate::{Checker, Verdict};
use lockstep_ir::{CONSTRUCTORS, Global, Module, Name, display_name};
use lockstep_opt::Origin;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// How many callers up an internal function is followed.
const MAX_LEVELS: usize = 4;

pub(super) struct Related {
    modules: [Module; 2],
    /// On the globals that still differ, other than in their bodies.
    pub findings: Vec<Finding>,
    /// What is so of a global, and kept it from being related.
    obstacles: BTreeSet<(Name, String)>,
}

impl Related {
    pub fn new(originals: [&Module; 2], hints: &[Origin], checker: &mut Checker) -> Self {
        let mut modules = originals.map(Module::clone);
        symbols::respell(&mut modules);
        let mut relation = state::Relation::default();
        relation.obstacles.extend(exit_handlers::drop_empty(&mut modules));
        if modules[0].constructors().len() > modules[1].constructors().len() {
            relation.move_from_heap(&mut modules);
        }
        let startup = startup::evaluate(&mut modules, checker);
        checker.take_scripts();
        symbols::drop_dead(modules.each_mut());
        interfaces::align(&mut modules);
        relation.complete(&mut modules, hints);
        // What a variable held may have been all that kept a function's address or argument from being known.
        interfaces::align(&mut modules);
        definitions::adopt_initializers(&mut modules);
        let finding = |(name, verdict): (Name, Verdict)| {
            let of_startup = startup.clone().err().filter(|_| &*name == CONSTRUCTORS);
            let verdict = of_startup.or_else(|| definitions::refute(originals, &name)).unwrap_or(verdict);
            Finding::new(name, verdict)
        };
        let findings = definitions::differences(modules.each_ref()).into_iter().map(finding).collect();
        Self { modules, findings, obstacles: relation.obstacles }
    }

    pub fn modules(&self) -> [&Module; 2] {
        self.modules.each_ref()
    }

    /// Adds to an `unknown` what stood in the way.
    pub fn explain(&self, source: &Module, finding: &mut Finding) {
        let (Verdict::Unknown(reason), Some(id)) = (&mut finding.verdict, source.global(&finding.name)) else { return };
        let named = if self.obstacles.is_empty() { FxHashSet::default() } else { mentions::reachable(source, [id]) };
        if let Some((name, obstacle)) =
            self.obstacles.iter().find(|(name, _)| source.global(name).is_some_and(|id| named.contains(&id)))
        {
            *reason = format!("@{} {obstacle}; {reason}", display_name(name));
        }
    }

    /// An internal function that fails by itself holds if its callers do, with its bodies in the place of the calls.
    /// Gives the checks of callers that failed.
    pub fn try_in_callers(&self, findings: &mut Findings, checkers: &impl Checkers) -> Vec<Finding> {
        let [source, original] = self.modules();
        let (calls, mut target) = (self.modules().map(Calls::of), None);
        let is_internal = |name: &str| {
            self.modules()
                .into_iter()
                .zip(&calls)
                .all(|(module, calls)| module.global(name).is_some_and(|id| calls.are_all_known(module, id)))
        };
        let callers_of = |names: &[Name]| -> BTreeSet<Name> {
            let on_side = |(module, calls): (&Module, &Calls)| {
                let callers = calls.with_callers(names.iter().filter_map(|name| module.global(name)));
                Vec::from_iter(callers.into_iter().map(|id| module.globals[id].name.clone()))
            };
            self.modules()
                .into_iter()
                .zip(&calls)
                .flat_map(on_side)
                .filter(|name| subjects(self.modules(), name).is_some())
                .collect()
        };
        let (mut dissolved, mut latest) = (Vec::new(), findings.clone());
        for _ in 0..MAX_LEVELS {
            let is_open = |it: &&Finding| {
                matches!(it.verdict, Verdict::Refuted(_) | Verdict::Unknown(_)) && is_internal(&it.name)
            };
            let new: Vec<_> = latest.values().filter(is_open).map(|it| it.name.clone()).collect();
            if new.is_empty() {
                break;
            }
            // With another name, no call of it is taken for the source's.
            let target = target.get_or_insert_with(|| original.clone());
            for name in &new {
                latest.remove(name);
                rename(
                    target,
                    original.global(name).expect("a function of both"),
                    fresh_name([source, target], name.to_string()),
                );
            }
            let (callers, modules) = (callers_of(&new), [source, &*target]);
            dissolved.extend(new);
            let earlier = |name: Name| latest.get(&name).cloned().unwrap_or(Finding::new(name, Verdict::Proved));
            let callers: Vec<_> = callers.into_iter().filter(|name| !dissolved.contains(name)).map(earlier).collect();
            let is_on_one_side = |callee: &Global| {
                callee.linkage.is_local() && modules.iter().any(|it| it.global(&callee.name).is_none())
            };
            let check = |checker: &mut Checker, earlier: &Finding| {
                let sides = subjects(modules, &earlier.name).expect("a function of both");
                earlier.after(checker, |checker| checker.check_expanded(sides, is_on_one_side))
            };
            latest.extend(checkers.each(&callers, check).into_iter().map(|it| (it.name.clone(), it)));
        }
        for name in &dissolved {
            let callers = callers_of(std::slice::from_ref(name));
            let verdicts = callers.iter().filter_map(|caller| latest.get(caller)).map(|it| it.verdict.clone());
            let worst = verdicts.fold(Verdict::Proved, Verdict::worse);
            if worst.holds() {
                findings.entry(name.clone()).or_insert(Finding::new(name.clone(), Verdict::Proved)).verdict = worst;
            }
        }
        let (holding, mut failed): (Vec<_>, Vec<_>) = latest.into_values().partition(|it| it.verdict.holds());
        failed.sort_by(|a, b| a.name.cmp(&b.name));
        findings.extend(holding.into_iter().map(|it| (it.name.clone(), it)));
        failed
    }
}
