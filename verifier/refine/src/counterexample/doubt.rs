//! Differences that the model shows but that may not be faults. Each makes the verdict `unknown`.

use super::describe::Scene;
use crate::{
    analysis::ObjectKind,
    encoding::Encoding,
    model::{Observed, Unknown},
};
use lockstep_bits::Word;
use lockstep_ir::{
    CastOp, Flags, Opcode, Type,
    interpreter::Concrete,
    semantics::{Byte, Lane},
};
use lockstep_smt::{Level, Model, cone, substitute};
use rustc_hash::FxHashSet;

pub(super) fn about(scene: &Scene<'_, '_, '_, '_>, observed: &Observed<Concrete>) -> Option<String> {
    let (mut place, objects) = (None, &scene.world.pair.objects);
    let [ours, theirs]: [Vec<Lane<Concrete>>; 2] = match observed {
        Observed::Result { lane } => {
            scene.outcomes.map(|outcome| outcome.iter().map(|outcome| outcome.result[*lane].clone()).collect())
        }
        Observed::Argument { calls, argument, lane } => {
            scene.events(*calls).map(|event| vec![event.arguments[*argument].1[*lane].clone()])
        }
        Observed::Callee { calls } => scene.events(*calls).map(|event| vec![event.callee.clone()]),
        Observed::Memory { place: at, bytes, .. } => {
            place = Some(&at.object);
            bytes.each_ref().map(|bytes| bytes.iter().map(Byte::to_lane).collect())
        }
        _ => Default::default(),
    };
    // It may stand for another object: a copy of a constant, a resized alloca, or a variable that was split.
    let pointed_to = ours.iter().chain(&theirs).filter_map(|lane| lane.object.as_ref()).chain(place);
    let variables = objects.iter().map(|(_, object)| object).filter(|object| object.kind == ObjectKind::Variable);
    let mut involved = pointed_to.filter_map(|object| objects.numbered(object.value.low_u64())).chain(variables);
    if let Some(object) = involved.find(|object| !object.on_both_sides) {
        return Some(format!("only one of them has {}", object.name));
    }

    let mut pairs = ours.iter().zip(&theirs).filter(|(old, _)| old.poison.value.is_zero());
    let same_bits =
        |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| new.poison.value.is_zero() && old.bits.value == new.bits.value;
    let loses_provenance = |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| {
        new.object != old.object && new.object.as_ref().is_some_and(Word::is_false)
    };
    if scene.sides[1].accessed_space.is_some() && pairs.clone().all(same_bits) && pairs.clone().any(loses_provenance) {
        Some("only in provenance, and whether copying an integer keeps that is not settled".into())
    } else if scene.sides[0].has_read_uninitialised
        && pairs.any(|(old, new)| old.bits.known().is_none() && new.poison.value.is_one())
    {
        Some("only if uninitialised memory is undef and not poison, which LLVM does not keep apart".into())
    } else if !theirs.is_empty()
        && theirs.iter().all(|lane| lane.poison.value.is_zero())
        && shares_a_float_choice(scene)
    {
        Some(
            "perhaps only if all uses of a float see the same sign of a zero or bits of a NaN, which is not settled"
                .into(),
        )
    } else {
        None
    }
}

/// Whether the source chose a zero's sign or a NaN's bits, and that value or one computed from it has several uses.
fn shares_a_float_choice(scene: &Scene<'_, '_, '_, '_>) -> bool {
    let (source, mut chosen) = (scene.sides[0], FxHashSet::default());
    let (plan, uses) = (source.plan(), source.plan().body.use_counts());
    for (value, lanes) in source.trace.iter().flatten() {
        let instruction = &plan.body.values[*value];
        let &Type::Float(format) = instruction.ty.scalar() else { continue };
        let computes =
            matches!(instruction.opcode, Opcode::FloatBinary(_) | Opcode::Cast(CastOp::FpTrunc | CastOp::FpExt))
                || plan.module.called_intrinsic(instruction).is_some_and(|name| !matches!(name, "fabs" | "copysign"));
        let is_free = |lane: &Lane<Concrete>| {
            (computes && lane.bits.value.is_nan(format).is_one())
                || (instruction.flags.contains(Flags::NSZ) && lane.bits.value.magnitude().is_zero())
        };
        if lanes.iter().flatten().any(is_free) || instruction.locals().any(|operand| chosen.contains(&operand)) {
            chosen.insert(*value);
        }
    }
    chosen.iter().any(|&value| uses[value] > 1)
}

/// The source may put its stack objects anywhere, but the query fixes their addresses.
pub(super) fn stack_address(encoding: &Encoding<'_, '_>) -> Option<String> {
    let (unknowns, objects) = (encoding.world.backend.names.unknowns(), &encoding.world.pair.objects);
    cone(&encoding.behaviour, |_| true).into_iter().find_map(|term| {
        let Unknown::Placement(number) = unknowns.get(&term.as_variable()?)? else { return None };
        let object = objects.numbered(*number).filter(|object| object.kind == ObjectKind::Stack)?;
        Some(format!("that depends on the address of {}", object.name))
    })
}

/// The replay follows one of the source's choices, but the refutation rests on them all.
pub(super) fn other_choices(encoding: &Encoding<'_, '_>, model: &Model) -> Option<String> {
    let (mut conditions, reasons): (Vec<_>, Vec<_>) =
        encoding.inexact_paths.iter().filter(|(condition, _)| condition.mentions(&Level::UNIVERSAL)).cloned().unzip();
    let values = model.eval_all(&cone(&conditions, |_| true));
    let graph = encoding.world.backend.graph;
    substitute(
        &mut conditions,
        |_| true,
        |term, _| (!term.mentions(&Level::UNIVERSAL)).then(|| graph.constant(values[&term].clone())),
    );
    conditions
        .iter()
        .zip(reasons)
        .find(|(condition, _)| condition.mentions(&Level::UNIVERSAL))
        .map(|(_, reason)| reason)
}
