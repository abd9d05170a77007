//! Running both sides for thousands of iterations in a made-up world, to find what unrolling cannot reach.
//!
//! The source's free choices are left open, so a difference counts only if none of them has a part in it.

use super::{Counterexample, describe::Scene, doubt};
use crate::{
    Side,
    analysis::{OBJECT_WIDTH, ObjectKind, Pair},
    model::{Execution, Inputs, Names, Outcome, Part, Replay, Unknown, World, mismatches},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Constant, ConstantKind, Operand, interpreter::step_through};
use lockstep_smt::{Budget, Model};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

const MAX_BLOCKS: u32 = 30_000;
/// Past the width of a byte, and past most sizes of a buffer.
const USUAL_COUNT: u64 = 1100;
const MAX_COUNT: u64 = 6000;
/// Each object lies alone in this many bytes.
const SPACING: u64 = 1 << 19;
/// The number of the first object that an argument points to, above those with names.
const FIRST_ARGUMENT: u64 = 4200;

/// How the world answers in one run.
#[derive(Clone, Copy)]
struct Weather {
    /// What integer arguments are: all, or every other one, with small numbers between.
    count: u64,
    parity: Option<usize>,
    /// Whether memory holds small 32-bit numbers, and not text.
    holds_numbers: bool,
}

pub(crate) fn search<'a>(
    names: &Names<'_>,
    pair: &'a Pair<'a>,
    inputs: Inputs,
    budget: Budget,
) -> Option<Counterexample> {
    let fits = |(_, object): (u64, &crate::analysis::Object)| object.size < SPACING && object.space == 0;
    if pair.plan(Side::Source).module.layout.index_width(0) < 32 || !pair.objects.iter().all(fits) {
        return None;
    }
    let operands =
        Side::BOTH.into_iter().flat_map(|side| pair.plan(side).body.instructions()).flat_map(|it| &it.1.operands);
    let numbers = operands.filter_map(|operand| match operand {
        Operand::Constant(Constant { kind: ConstantKind::Bits(bits), .. }) => {
            bits.to_u64().filter(|&it| it < MAX_COUNT)
        }
        _ => None,
    });
    let count = numbers.map(|number| number + 50).fold(USUAL_COUNT, u64::max);
    let params = pair.plan(Side::Source).body.params.len();
    let mut weathers = vec![Weather { count, parity: None, holds_numbers: true }];
    weathers.extend((params > 0).then_some(Weather { count: 37, parity: None, holds_numbers: false }));
    weathers.extend((0..2).filter(|_| params > 1).map(|it| Weather {
        count,
        parity: Some(it),
        holds_numbers: it == 0,
    }));
    weathers.into_iter().find_map(|weather| {
        let invention =
            |unknown: &Unknown, point: &[Bits], width| Bits::new(width, weather.answer(pair, unknown, point));
        let attempt = |is_shown| {
            let backend =
                Replay { names, model: &Model::default(), invention: Some(&invention), used: Default::default() };
            run(&World::new(backend, pair, Inputs { is_long: true, ..inputs }), budget, is_shown)
        };
        attempt(false).and_then(|_| attempt(true)).flatten()
    })
}

/// `None` if the sides agree, or the run says nothing. A difference is described only if it `is_shown`.
fn run(world: &World<'_, Replay<'_, '_>>, budget: Budget, is_shown: bool) -> Option<Option<Counterexample>> {
    let run_side = |side: Side| {
        let (mut execution, arguments) = Execution::start(world, side).ok()?;
        execution.trace = is_shown.then(Vec::new);
        let result = step_through(execution.plan(), &mut execution, arguments, |execution, _| {
            budget.check();
            execution.visit += 1;
            execution.visit < MAX_BLOCKS && (side == Side::Target || execution.faults.is_empty())
        });
        let outcome = result.ok()?.map(|result| Outcome { state: execution.state.clone(), result });
        Some((execution, outcome))
    };
    let (source, before) =
        run_side(Side::Source).filter(|(source, outcome)| source.faults.is_empty() && outcome.is_some())?;
    let (target, after) = run_side(Side::Target)?;
    let found = mismatches([&source, &target], [before.as_ref(), after.as_ref()]).ok()?;
    let mismatch = found.iter().find(|it| it.condition.is_true())?;
    let scene = Scene {
        world,
        sides: [&source, &target],
        outcomes: [before.as_ref(), after.as_ref()],
        mentioned: Default::default(),
    };
    let has_locals = world.named().any(|(_, object)| matches!(object.kind, ObjectKind::Stack | ObjectKind::Heap));
    let sees_addresses = has_locals && Side::BOTH.into_iter().any(|side| doubt::compares_addresses(&scene, side));
    if sees_addresses || doubt::any(&scene, &mismatch.observed).is_some() {
        return None;
    }
    Some(is_shown.then(|| scene.describe(&mismatch.observed).ok()).flatten())
}

impl Weather {
    fn answer(self, pair: &Pair<'_>, unknown: &Unknown, point: &[Bits]) -> u64 {
        let start = |number: u64| (number & ((1 << (OBJECT_WIDTH - 2)) - 1)) * SPACING;
        let small = || 1 + FxBuildHasher.hash_one(point) % 97;
        match *unknown {
            Unknown::Argument { param, part: Part::Object, .. } => FIRST_ARGUMENT + param as u64,
            Unknown::Argument { param, part: Part::Bits, is_pointer: true, .. } => {
                start(FIRST_ARGUMENT + param as u64) + SPACING / 4
            }
            Unknown::Argument { param, part: Part::Bits, .. } => match self.parity {
                Some(parity) if param % 2 != parity => 3,
                _ => self.count + param as u64,
            },
            Unknown::Placement(number) => {
                start(number) / pair.objects.numbered(number).map_or(1, |it| it.align.min(SPACING))
            }
            Unknown::Limit(number) => start(number) + SPACING - 1,
            Unknown::Start(_) => start(point[0].low_u64()),
            Unknown::End(_) => start(point[0].low_u64()) + SPACING - 1,
            Unknown::Initial(Part::Bits) | Unknown::AfterCall(Part::Bits) => {
                let address = point[point.len() - 1].low_u64();
                let is_zero = if self.holds_numbers {
                    !address.is_multiple_of(4)
                } else {
                    address % SPACING == SPACING / 4 + USUAL_COUNT
                };
                if is_zero { 0 } else { small() }
            }
            Unknown::Result { part: Part::Bits, .. } | Unknown::Pure { lane: Some((_, Part::Bits)), .. } => small(),
            _ => 0,
        }
    }
}
