//! Refinement of whole modules.
//!
//! The outside can call the exported functions in any order, read and write exported memory, and call back from each
//! call out. A proof is a check of each function, on copies of the modules that [`related`] has made to share their
//! private state. A refutation is a [`sequence`] of calls that both modules are run on. One thread is assumed, and
//! that nothing touches a module's variables before its constructors have run.

mod calls;
mod contents;
mod definitions;
mod edits;
mod exit_handlers;
mod interfaces;
mod mentions;
mod refuting;
mod related;
mod sequence;
mod startup;
mod state;
mod symbols;

pub(crate) use state::Privacy;

use crate::{Checker, Counterexample, Subject, Verdict, fenced};
use edits::namesake;
use lockstep_ir::{Global, Module, Name, Opcode};
use lockstep_opt::Origin;
use related::Related;
use rustc_hash::FxHashMap;
use std::{
    cell::RefCell,
    time::{Duration, Instant},
};

/// The name of the finding that is about no one global.
pub const WHOLE_MODULE: &str = "(module)";

/// Runs checks, side by side or not.
pub trait Checkers {
    fn each<T: Sync, R: Send>(&self, jobs: &[T], work: impl Fn(&mut Checker, &T) -> R + Sync) -> Vec<R>;

    fn one<R: Send>(&self, work: impl Fn(&mut Checker) -> R + Sync) -> R {
        self.each(&[()], |checker, ()| work(checker)).remove(0)
    }
}

impl Checkers for RefCell<&mut Checker> {
    fn each<T: Sync, R: Send>(&self, jobs: &[T], work: impl Fn(&mut Checker, &T) -> R + Sync) -> Vec<R> {
        jobs.iter().map(|job| work(&mut self.borrow_mut(), job)).collect()
    }
}

/// The verdict on a function, on another global, or on the [whole module](WHOLE_MODULE).
#[derive(Clone, Debug)]
pub struct Finding {
    pub name: Name,
    pub verdict: Verdict,
    pub time: Duration,
    /// A refutation of the function by itself, which its callers or the module's private state may rule out.
    pub alone: Option<Box<Counterexample>>,
    /// Whether it took more than the function and its callees to prove it.
    pub is_in_context: bool,
    /// As [`Checker::take_scripts`].
    pub scripts: Vec<String>,
}

impl Finding {
    pub fn new(name: Name, verdict: Verdict) -> Self {
        Self { name, verdict, time: Duration::ZERO, alone: None, is_in_context: false, scripts: Vec::new() }
    }

    fn is_proved(&self) -> bool {
        matches!(self.verdict, Verdict::Proved)
    }

    /// One more check, in the time that the earlier ones have left.
    fn after(&self, checker: &mut Checker, check: impl FnOnce(&mut Checker) -> Verdict) -> Self {
        let (start, limit) = (Instant::now(), checker.options.time_limit);
        checker.options.time_limit = if limit == Duration::MAX { limit } else { limit.saturating_sub(self.time) };
        let verdict = check(checker);
        checker.options.time_limit = limit;
        Self { verdict, time: self.time + start.elapsed(), scripts: checker.take_scripts(), ..self.clone() }
    }
}

type Findings = FxHashMap<Name, Finding>;

/// The check of one module against another.
pub struct ModuleCheck<'a> {
    modules: [&'a Module; 2],
    is_plain: bool,
    /// Where the target's variables come from. A wrong hint can only cost a proof.
    pub hints: &'a [Origin],
    /// The functions to report on, and whether to report on the other globals.
    pub wants: (&'a (dyn Fn(&str) -> bool + Sync), bool),
    /// Takes the wanted functions for all that there is to check, each called with any arguments.
    pub ignores_callers: bool,
}

impl Checker {
    /// A finding for each function that both modules define and that can run, then those about the rest.
    pub fn check_modules(&mut self, source: &Module, target: &Module, hints: &[Origin]) -> Vec<Finding> {
        ModuleCheck { hints, ..ModuleCheck::new(source, target) }.run(&RefCell::new(self), Vec::new())
    }
}

/// Joins in the findings of a check with source and target swapped.
pub fn add_backward(findings: &mut Vec<Finding>, backward: Vec<Finding>) {
    for mut finding in backward {
        finding.verdict = finding.verdict.swapped();
        match findings.iter_mut().find(|it| it.name == finding.name) {
            Some(forward) if finding.verdict.is_worse_than(&forward.verdict) => *forward = finding,
            Some(_) => {}
            None => findings.push(finding),
        }
    }
}

fn is_private_state(global: &Global) -> bool {
    !symbols::is_exported(global) && global.variable().is_some_and(|variable| !variable.constant)
}

fn globals(module: &Module) -> impl Iterator<Item = &Global> {
    module.order.iter().map(|&id| &module.globals[id])
}

impl<'a> ModuleCheck<'a> {
    pub fn new(source: &'a Module, target: &'a Module) -> Self {
        let is_kept = |global: &Global, other| match (global.function(), namesake(global, other)) {
            (Some(old), Some(new)) if global.linkage.is_local() => {
                new.function().is_some_and(|new| (&old.signature, &old.convention) == (&new.signature, &new.convention))
            }
            (_, found) => found.is_some() || !is_private_state(global),
        };
        let is_plain = globals(source).all(|it| is_kept(it, target))
            && globals(target).all(|it| is_kept(it, source))
            && definitions::differences([source, target]).is_empty();
        Self { modules: [source, target], is_plain, hints: &[], wants: (&|_| true, true), ignores_callers: false }
    }

    /// Whether the modules have the same variables and interfaces, so that a proof of each function is one of the whole.
    pub fn is_plain(&self) -> bool {
        self.is_plain || self.modules[0].layout != self.modules[1].layout
    }

    /// For [plain](Self::is_plain) modules: whether this verdict on a function by itself is also the last word.
    pub fn is_final(&self, function: &str, verdict: &Verdict) -> bool {
        let source = self.modules[0];
        let is_private = |global: &Global| {
            is_private_state(global)
                || (global.linkage.is_local() && global.function().is_some())
                || exit_handlers::is_registration(&global.name)
        };
        let id = source.global(function).expect("a function of the source");
        match verdict {
            _ if self.ignores_callers => true,
            Verdict::Refuted(found) => symbols::is_exported(&source.globals[id]) && !self.rests_on_private_state(found),
            Verdict::Unknown(_) => !mentions::reachable(source, [id]).iter().any(|&id| is_private(&source.globals[id])),
            _ => true,
        }
    }

    /// `known` are verdicts on functions by themselves, if the modules are plain. Functions come first, in their order.
    pub fn run(&self, checkers: &impl Checkers, known: Vec<Finding>) -> Vec<Finding> {
        let (wants, wants_globals) = self.wants;
        let wanted = |functions: &[Name]| Vec::from_iter(functions.iter().filter(|name| wants(name)).cloned());
        let mut findings: Findings = known.into_iter().map(|it| (it.name.clone(), it)).collect();
        let (mut functions, mut others, mut doubtful) = (shared_functions(self.modules), Vec::new(), Vec::new());
        if self.is_plain() {
            let wanted = wanted(&functions);
            check_each(self.modules, &wanted, &mut findings, checkers);
            if wanted.iter().all(|name| self.is_final(name, &findings[name].verdict)) {
                return wanted.iter().filter_map(|name| findings.remove(name)).collect();
            }
            check_each(self.modules, &functions, &mut findings, checkers);
        }
        let mut in_caller = None;
        match checkers.one(|checker| fenced(|| Ok(Related::new(self.modules, self.hints, checker)))) {
            Ok(related) if self.is_plain() => {
                doubtful = self.reconsider(&related, &mut findings, checkers);
                in_caller = self.confirm(&mut findings, &doubtful, checkers);
                findings.values_mut().for_each(|it| related.explain(self.modules[0], it));
            }
            Ok(related) => {
                functions = shared_functions(related.modules());
                check_each(related.modules(), &wanted(&functions), &mut findings, checkers);
                if !self.ignores_callers && findings.values().chain(&related.findings).any(|it| !it.is_proved()) {
                    check_each(related.modules(), &functions, &mut findings, checkers);
                    doubtful = related.try_in_callers(&mut findings, checkers);
                }
                let is_new = |it: &&Finding| !it.verdict.holds() && doubtful.iter().all(|other| other.name != it.name);
                doubtful.extend(findings.values().filter(is_new).cloned().collect::<Vec<_>>());
                in_caller = self.confirm(&mut findings, &doubtful, checkers);
                others = related.findings.clone();
                others.extend(
                    (functions.is_empty() && others.is_empty())
                        .then(|| Finding::new(WHOLE_MODULE.into(), Verdict::Proved)),
                );
                findings.values_mut().chain(&mut others).for_each(|it| related.explain(self.modules[0], it));
            }
            Err(verdict) => {
                findings.retain(|name, it| self.is_final(name, &it.verdict));
                others.push(Finding::new(WHOLE_MODULE.into(), verdict));
            }
        }
        let mut all: Vec<_> = functions.iter().filter_map(|name| findings.remove(name)).collect();
        let (first_open, count) = (all.iter().find(|it| !it.is_proved()).map(|it| it.name.clone()), all.len());
        all.extend(others);
        let sequence = in_caller.or_else(|| self.look_for_sequence(&all, &doubtful, checkers));
        // The fault can only lie in the one function that is not proved.
        if let ([only], Some(Verdict::Refuted(_))) =
            (&mut *Vec::from_iter(all.iter_mut().filter(|it| !it.is_proved())), sequence.as_ref().map(|it| &it.verdict))
            && let Some(alone) = only.alone.take()
        {
            only.verdict = Verdict::Refuted(alone);
        }
        let is_wanted =
            |(index, finding): &(usize, Finding)| if *index < count { wants(&finding.name) } else { wants_globals };
        let kept = all.into_iter().enumerate().filter(is_wanted).map(|(_, finding)| finding);
        kept.chain(sequence.filter(|_| first_open.map_or(wants_globals, |name| wants(&name)))).collect()
    }

    /// Tries the functions that are open again, knowing the rest of the module. Gives the checks that failed.
    fn reconsider(&self, related: &Related, findings: &mut Findings, checkers: &impl Checkers) -> Vec<Finding> {
        let live = shared_functions(related.modules());
        let mut dead: Vec<_> =
            findings.values_mut().filter(|it| subjects(related.modules(), &it.name).is_none()).collect();
        // Nothing can show a fault in a function that never runs. It keeps one that no knowledge of the module explains.
        dead.retain(|it| match &it.verdict {
            Verdict::Refuted(found) => self.rests_on_private_state(found) || is_emptied(self.modules[1], &it.name),
            _ => false,
        });
        dead.into_iter().for_each(|it| (it.verdict, it.is_in_context) = (Verdict::Proved, true));
        let open: Vec<_> = live.iter().filter(|&name| !self.is_final(name, &findings[name].verdict)).cloned().collect();
        let recheck = |names: &[Name]| {
            let earlier: Vec<_> = names.iter().map(|name| &findings[name]).collect();
            checkers.each(&earlier, |checker, earlier| check_after(related.modules(), earlier, checker))
        };
        let mut again: Findings = recheck(&open).into_iter().map(|it| (it.name.clone(), it)).collect();
        let mut doubtful = related.try_in_callers(&mut again, checkers);
        let improved: Vec<_> = again.values().filter(|it| it.verdict.holds() && open.contains(&it.name)).collect();
        // The relation counts only if every function keeps it.
        let is_kept = || {
            let rest: Vec<_> = live
                .iter()
                .filter(|&name| findings[name].verdict.holds() && !again.contains_key(name))
                .cloned()
                .collect();
            let is_no_worse = |new: &Finding| {
                !new.verdict.is_worse_than(&findings[&new.name].verdict) || !findings[&new.name].verdict.holds()
            };
            related.findings.is_empty() && again.values().all(is_no_worse) && recheck(&rest).iter().all(is_no_worse)
        };
        let improved: Vec<_> =
            if !improved.is_empty() && is_kept() { improved.into_iter().cloned().collect() } else { Vec::new() };
        doubtful.extend(open.iter().map(|name| findings[name].clone()));
        for name in &open {
            let finding = findings.get_mut(name).expect("it was checked");
            finding.alone = if let Verdict::Refuted(found) = &finding.verdict { Some(found.clone()) } else { None };
            if let Some(better) = improved.iter().find(|it| it.name == *name) {
                *finding = Finding { alone: finding.alone.take(), is_in_context: true, ..better.clone() };
            }
        }
        doubtful.retain(|it| !improved.iter().any(|better| better.name == it.name));
        doubtful
    }
}

fn subjects<'m>([source, target]: [&'m Module; 2], name: &str) -> Option<[Subject<'m>; 2]> {
    Some([Subject::named(source, name)?, Subject::named(target, name)?])
}

fn is_emptied(module: &Module, function: &str) -> bool {
    let id = module.global(function).expect("a function of both");
    mentions::code(&module.globals[id]).all(|(_, instruction)| instruction.opcode == Opcode::Unreachable)
}

fn shared_functions(modules @ [source, _]: [&Module; 2]) -> Vec<Name> {
    source
        .definitions()
        .map(|id| source.globals[id].name.clone())
        .filter(|name| subjects(modules, name).is_some())
        .collect()
}

fn check_after(modules: [&Module; 2], earlier: &Finding, checker: &mut Checker) -> Finding {
    let [source, target] = subjects(modules, &earlier.name).expect("a function of both");
    earlier.after(checker, |checker| checker.check(source, target))
}

/// Checks those of the functions that have no finding yet.
fn check_each(modules: [&Module; 2], functions: &[Name], findings: &mut Findings, checkers: &impl Checkers) {
    let new: Vec<_> = functions.iter().filter(|&name| !findings.contains_key(name)).collect();
    let check = |checker: &mut Checker, &name: &&Name| {
        check_after(modules, &Finding::new(name.clone(), Verdict::Proved), checker)
    };
    findings.extend(checkers.each(&new, check).into_iter().map(|it| (it.name.clone(), it)));
}
