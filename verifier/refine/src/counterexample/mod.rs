//! From a model to something a person can read: made simple, replayed on concrete values, and described.

mod describe;
mod doubt;
pub(crate) mod long_run;
mod simplify;

pub(crate) use simplify::simplest;

use crate::{
    Difference, Side, Verdict,
    encoding::Encoding,
    model::{Execution, Outcome, Replay, World, mismatches},
};
use lockstep_ir::interpreter::step_through;
use lockstep_smt::{Level, Model, Solver, Term};

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub difference: Difference,
    /// One line on what the two sides do.
    pub summary: String,
    /// What each of two functions does where they differ. Empty for a rule or a variable.
    pub behaviours: [String; 2],
    /// Each parameter, with its type, and its value.
    pub inputs: Vec<(String, String)>,
    /// The bits of the arguments.
    pub numbers: Vec<lockstep_bits::Bits>,
    /// The objects, their contents, and what callees do.
    pub environment: Vec<String>,
    pub source: Vec<Step>,
    pub target: Vec<Step>,
    pub notes: Vec<String>,
}

impl Counterexample {
    /// One that its summary describes in full.
    pub fn summarised(difference: Difference, summary: String) -> Self {
        let (behaviours, inputs, numbers, environment, source, target, notes) = Default::default();
        Self { difference, summary, behaviours, inputs, numbers, environment, source, target, notes }
    }
}

/// An instruction that ran, and what came of it.
#[derive(Clone, Debug)]
pub struct Step {
    pub instruction: String,
    pub result: Option<String>,
}

/// Runs both sides on the model's inputs, the source with each choice zero. The solver has shown that no other helps.
pub(crate) fn replay<'g>(
    solver: &mut Solver<'g, '_>,
    encoding: &Encoding<'_, 'g>,
    model: &Model,
) -> Result<Counterexample, Verdict> {
    let (symbolic, failed) =
        (&encoding.world, || Verdict::Unknown("a difference was found, but it did not replay".into()));
    let backend = Replay { names: symbolic.backend.names, model, invention: None, used: Default::default() };
    let world = World::new(backend, symbolic.pair, symbolic.inputs);
    let run = |side: Side| {
        let visits = &encoding.visits[side as usize];
        let taken = model.eval_all(&visits.iter().map(|visit| visit.1).collect::<Vec<_>>());
        let mut path = visits.iter().zip(1..).filter(|((_, condition), _)| taken[condition].is_one());
        let (mut execution, arguments) = Execution::start(&world, side)?;
        execution.trace = Some(Vec::new());
        let mut strayed = false;
        let result = step_through(execution.plan(), &mut execution, arguments, |execution, block| {
            match path.next() {
                Some(((expected, _), visit)) if *expected == block => execution.visit = visit,
                _ => strayed = true,
            }
            !strayed
        })?;
        let outcome = result.map(|result| Outcome { state: execution.state.clone(), result });
        // After undefined behaviour that depends on undef, the run goes on to nowhere in particular.
        if strayed && execution.faults.iter().all(|fault| fault.0.value.is_zero()) {
            Err(failed())
        } else {
            Ok((execution, outcome))
        }
    };
    let ((source, before), (target, after)) = (run(Side::Source)?, run(Side::Target)?);
    let found = mismatches([&source, &target], [before.as_ref(), after.as_ref()])?;
    let source_is_defined = source.faults.iter().all(|fault| fault.0.value.is_zero());
    let mut shown = found.iter().filter(|mismatch| source_is_defined && mismatch.condition.value.is_one());
    let mismatch = shown.next().ok_or_else(failed)?;
    let depends_on_choice = |case: Term<'_>| case.mentions(&Level::UNIVERSAL) && model.eval(case).is_one();
    let has_choice = encoding.mismatch.disjuncts().into_iter().any(depends_on_choice);

    let scene = describe::Scene {
        world: &world,
        sides: [&source, &target],
        outcomes: [before.as_ref(), after.as_ref()],
        mentioned: Default::default(),
    };
    let holds_anywhere = || matches!(solver.confirm(&encoding.for_any_placement(), model), Ok(Some(_)));
    // Another choice may remove the first difference, and leave only a later one.
    let mut decisive = [mismatch].into_iter().chain(shown.filter(|_| has_choice));
    let doubt = decisive
        .find_map(|it| doubt::any(&scene, &it.observed))
        .or_else(|| doubt::stack_address(encoding, &scene, holds_anywhere));
    if let Some(doubt) = doubt.or_else(|| doubt::other_choices(encoding, model)) {
        return Err(Verdict::Unknown(format!("the sides may differ, but {doubt}")));
    }
    let mut counterexample = scene.describe(&mismatch.observed)?;
    if has_choice {
        counterexample
            .notes
            .push("The source is shown with one of its choices; no other matches the target either.".into());
    }
    Ok(counterexample)
}
