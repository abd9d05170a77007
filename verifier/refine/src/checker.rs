//! The entry point: one check, fenced in so that whatever happens to it costs one verdict.

use crate::{
    Verdict,
    analysis::{Pair, differ_only_in_layout, is_unchanged},
    exceptions::check_without_exceptions,
    expansion::{Expanded, call_counts, expand},
    float_attributes::check_with_flags,
    proof::Proof,
    reassociation::reassociated,
    scalable::check_instances,
};
use lockstep_ir::{Effect, Function, Global, GlobalId, Module};
use lockstep_smt::{Budget, Exhausted, Graph, Strategy, Z3, within_budget};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

/// The most repeats of a loop that can be asked for.
pub const MAX_UNROLL: u32 = 10_000;
/// How the reason of an `error` starts if the checker itself is at fault.
pub const INTERNAL_ERROR: &str = "internal error";
/// What a check may need: its recursions are bounded by the limits on nesting and on a diagram's variables.
const STACK_BYTES: usize = 1536 << 10;

#[derive(Clone, Debug)]
pub struct Options {
    /// For everything that is done for one function.
    pub time_limit: Duration,
    /// How often a loop may repeat. `None` picks a bound that lets some execution finish.
    pub source_unroll: Option<u32>,
    pub target_unroll: Option<u32>,
    pub undef_inputs: bool,
    pub poison_inputs: bool,
    pub strategy: Strategy,
    /// A function with more instructions than this is first tried piece by piece. `None` turns that off, and induction.
    pub piecewise_from: Option<usize>,
    /// Keep each query for [`Checker::take_scripts`].
    pub keep_scripts: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            time_limit: Duration::from_secs(10),
            source_unroll: None,
            target_unroll: None,
            undef_inputs: true,
            poison_inputs: true,
            strategy: Strategy::default(),
            piecewise_from: Some(12),
            keep_scripts: false,
        }
    }
}

impl Options {
    /// Limits that count work and not time, so that a slow machine gives the same verdicts.
    pub fn reproducible() -> Self {
        Self { time_limit: Duration::MAX, ..Self::default() }
    }
}

/// A function with a body, in its module.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub module: &'a Module,
    pub id: GlobalId,
    pub function: &'a Function,
}

impl<'a> Subject<'a> {
    pub fn named(module: &'a Module, name: &str) -> Option<Self> {
        let id = module.global(name)?;
        let function = module.globals[id].function().filter(|function| function.body.is_some())?;
        Some(Self { module, id, function })
    }

    /// With a changed copy of the function, if there is one.
    pub(crate) fn or_copy(self, copy: &'a Option<Function>) -> Self {
        Self { function: copy.as_ref().unwrap_or(self.function), ..self }
    }
}

/// Checks functions one after another. Each thread needs its own, which keeps a Z3 process once one was needed.
pub struct Checker {
    pub options: Options,
    pub(crate) z3: Z3,
    pub(crate) scripts: Vec<String>,
}

impl Checker {
    pub fn new(options: Options) -> Self {
        Self { options, z3: Z3::default(), scripts: Vec::new() }
    }

    pub fn check(&mut self, source: Subject<'_>, target: Subject<'_>) -> Verdict {
        self.check_within(source, target, Budget::new(self.options.time_limit))
    }

    /// Whether each refines the other, within one time limit.
    pub fn check_both_ways(&mut self, source: Subject<'_>, target: Subject<'_>) -> Verdict {
        let budget = Budget::new(self.options.time_limit);
        let forward = self.check_within(source, target, budget);
        if matches!(forward, Verdict::Refuted(_)) {
            return forward;
        }
        let swap_bounds =
            |options: &mut Options| std::mem::swap(&mut options.source_unroll, &mut options.target_unroll);
        swap_bounds(&mut self.options);
        let backward = self.check_within(target, source, budget);
        swap_bounds(&mut self.options);
        forward.worse(backward.swapped())
    }

    /// With the bodies of the wanted callees in the place of their calls.
    pub(crate) fn check_expanded(&mut self, sides: [Subject<'_>; 2], is_wanted: impl Fn(&Global) -> bool) -> Verdict {
        let expanded = sides.map(|subject| expand(subject, &is_wanted));
        let [source, target] = with_copies(sides, &expanded);
        match (self.check(source, target), losses(&expanded)) {
            (Verdict::Refuted(_), [Some(loss), _]) | (Verdict::Proved | Verdict::Bounded(_), [_, Some(loss)]) => {
                Verdict::Unknown(loss)
            }
            (verdict, _) => verdict,
        }
    }

    /// The SMT-LIB scripts of the checks since the last call. Each is unsatisfiable if refinement holds.
    pub fn take_scripts(&mut self) -> Vec<String> {
        std::mem::take(&mut self.scripts)
    }

    fn check_within(&mut self, source: Subject<'_>, target: Subject<'_>, budget: Budget) -> Verdict {
        let sides = [source, target];
        let check = || {
            let mut check =
                |sides: [Subject<'_>; 2]| check_with_flags(sides, &mut |sides| self.check_variants(sides, budget));
            let verdict = check(sides);
            // What holds with `llvm.vscale` as an unknown function holds for every value of it.
            let is_open = matches!(verdict, Verdict::Unknown(_) | Verdict::Unsupported(_));
            let instances = || check_instances(sides, &mut check);
            Ok(is_open.then(instances).flatten().unwrap_or(verdict))
        };
        fenced(check).unwrap_or_else(|verdict| verdict)
    }

    /// Checks the functions, and the copies of them that can settle what they cannot.
    fn check_variants(&mut self, sides: [Subject<'_>; 2], budget: Budget) -> Verdict {
        let mut check = |[source, target]: [Subject<'_>; 2]| {
            fenced(|| self.decide(source, target, budget)).unwrap_or_else(|verdict| verdict)
        };
        let rewritten =
            reassociated(sides).map(|function| check([Subject { function: &function, ..sides[0] }, sides[1]]));
        match rewritten.filter(Verdict::holds).unwrap_or_else(|| check(sides)) {
            open @ Verdict::Unknown(_) => check_without_exceptions(sides, &mut check).unwrap_or(open),
            verdict => verdict,
        }
    }

    fn decide(&mut self, source: Subject<'_>, target: Subject<'_>, budget: Budget) -> Result<Verdict, Verdict> {
        if source.module.layout != target.module.layout {
            return Err(Verdict::Error("the two modules have different data layouts".into()));
        }
        if is_unchanged(source, target)
            || (self.options.piecewise_from.is_some() && differ_only_in_layout(source, target))
        {
            return Ok(Verdict::Proved);
        }
        let [before, after] = [source, target].map(call_counts);
        let lost_calls = |callee: &Global| before.get(&*callee.name) > after.get(&*callee.name);
        let has_effects = |callee: &Function| {
            callee.attributes.memory().anywhere().contains(Effect::WRITE) || !callee.attributes.has("willreturn")
        };
        // A call that has effects can only have gone by inlining, and so can those that its copy would bring.
        let was_inlined = |callee: &Global| {
            callee.function().is_some_and(|it| it.body.is_some() && has_effects(it))
                && (lost_calls(callee) || !(before.contains_key(&*callee.name) || after.contains_key(&*callee.name)))
        };
        let inlined = [source, target].map(|subject| expand(subject, was_inlined));
        let first = fenced(|| self.prove([source, target], inlined, budget)).unwrap_or_else(|verdict| verdict);
        if !matches!(first, Verdict::Unknown(_) | Verdict::Unsupported(_)) {
            return Ok(first);
        }
        let expanded = [source, target].map(|subject| expand(subject, |_| true));
        if expanded.iter().all(Option::is_none) {
            return Ok(first);
        }
        Ok(match fenced(|| self.prove([source, target], expanded, budget)).unwrap_or_else(|verdict| verdict) {
            Verdict::Unknown(_) | Verdict::Unsupported(_) | Verdict::Timeout => first,
            decided => decided,
        })
    }

    fn prove(
        &mut self,
        sides: [Subject<'_>; 2],
        expanded: [Option<Expanded>; 2],
        budget: Budget,
    ) -> Result<Verdict, Verdict> {
        let [source, target] = with_copies(sides, &expanded);
        let mut pair = Pair::new(source, target)?;
        pair.library_blocks =
            expanded.each_ref().map(|it| it.as_ref().map(|it| it.library_blocks.clone()).unwrap_or_default());
        let [old_loss, new_loss] = losses(&expanded);
        pair.promises.doubt = pair.promises.doubt.take().or(old_loss);
        let graph = Graph::new(budget, self.options.strategy == Strategy::Ladder);
        let verdict = Proof::new(&graph, &pair, &self.options, &mut self.z3, &mut self.scripts).run()?;
        let obstacle = new_loss.or_else(|| Some(format!("the contents of {} changed", pair.changed_constant()?)));
        Ok(obstacle.filter(|_| !matches!(verdict, Verdict::Refuted(_))).map_or(verdict, Verdict::Unknown))
    }
}

fn with_copies<'a>(sides: [Subject<'a>; 2], expanded: &'a [Option<Expanded>; 2]) -> [Subject<'a>; 2] {
    [0, 1]
        .map(|side| expanded[side].as_ref().map_or(sides[side], |it| Subject { function: &it.function, ..sides[side] }))
}

fn losses(expanded: &[Option<Expanded>; 2]) -> [Option<String>; 2] {
    let loss = |it: &Option<Expanded>| {
        Some(format!("some attributes of @{} are not modelled in its body", it.as_ref()?.loosened.as_ref()?))
    };
    expanded.each_ref().map(loss)
}

/// Runs a check so that whatever stops it becomes its verdict.
pub fn fenced<T>(check: impl FnOnce() -> Result<T, Verdict>) -> Result<T, Verdict> {
    match stacker::maybe_grow(STACK_BYTES, 4 * STACK_BYTES, || catch_unwind(AssertUnwindSafe(|| within_budget(check))))
    {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(Exhausted::Time)) => Err(Verdict::Timeout),
        Ok(Err(limit)) => Err(Verdict::Unknown(limit.to_string())),
        Err(panic) => Err(Verdict::Error(format!("{INTERNAL_ERROR}: {}", panic_message(&*panic)))),
    }
}

pub fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied()).unwrap_or("no message")
}
