//! Differences that the model shows but that may not be faults. Each makes the verdict `unknown`.

use super::describe::Scene;
use crate::{
    Lifted,
    analysis::ObjectKind,
    encoding::Encoding,
    model::{Event, Observed, Unknown},
};
use lockstep_bits::Word;
use lockstep_ir::{
    CastOp, ConstantKind, Flags, IntPredicate, Opcode, Operand, Type,
    interpreter::Concrete,
    semantics::{Byte, FIRST_OBJECT, Fault, Lane},
};
use lockstep_smt::{Level, Model, cone, substitute};
use rustc_hash::FxHashSet;

pub(super) fn any(scene: &Scene<'_, '_, '_, '_>, observed: &Observed<Concrete>) -> Option<String> {
    let [source, target] = scene.sides;
    let stated =
        [&scene.world.pair.promises.doubt, &source.inexact, &target.inexact].into_iter().find_map(Clone::clone);
    let on_claims = || "only on an input that may contradict the source's alias metadata".into();
    stated.or_else(|| source.claims_in_doubt().value.is_one().then(on_claims)).or_else(|| about(scene, observed))
}

fn about(scene: &Scene<'_, '_, '_, '_>, observed: &Observed<Concrete>) -> Option<String> {
    if let Some(doubt) = about_calls(scene, observed).or_else(|| about_the_library(scene, observed)) {
        return Some(doubt);
    } else if let Some(lifted) = scene.world.pair.lifted {
        return about_machine_code(scene, lifted, observed);
    }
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
        Observed::Copy { bytes, .. } => bytes.each_ref().map(|bytes| bytes.iter().map(Byte::to_lane).collect()),
        Observed::Lifetime { object, .. } => {
            place = Some(object);
            Default::default()
        }
        _ => Default::default(),
    };
    // It may stand for another object: a copy of a constant, a resized alloca, or a variable that was split.
    let pointed_to = ours.iter().chain(&theirs).filter_map(|lane| lane.object.as_ref()).chain(place);
    let variables = objects.iter().map(|(_, object)| object).filter(|object| object.kind == ObjectKind::Variable);
    let mut involved = pointed_to.filter_map(|object| objects.numbered(object.value.low_u64())).chain(variables);
    let is_lost =
        place.is_none() && matches!(&theirs[..], [only] if only.poison.value.is_one() || only.bits.value.is_zero());
    if let Some(object) = involved.find(|object| !(object.on_both_sides || (is_lost && object.is_only_in_source()))) {
        return Some(format!("only one of them has {}", object.name));
    }

    let may_be_refined = |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| {
        old.is_not_refined_by(new, false).value.is_zero() || (old.bits.known().is_none() && new.poison.value.is_zero())
    };
    if scene.world.pair.promises.need_same_pointers && !ours.is_empty() && ours.iter().zip(&theirs).all(may_be_refined)
    {
        return Some("only if handing out a better defined pointer breaks one of the function's attributes".into());
    }

    let mut pairs = ours.iter().zip(&theirs).filter(|(old, _)| old.poison.value.is_zero());
    let same_bits =
        |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| new.poison.value.is_zero() && old.bits.value == new.bits.value;
    let target_loads = || scene.sides[1].plan().body.instructions().any(|(_, it)| matches!(it.opcode, Opcode::Load(_)));
    let source_marks = || {
        let body = scene.sides[0].plan().body;
        let mut stores = body.instructions().filter(|(_, it)| matches!(it.opcode, Opcode::Store(_)));
        stores.any(|(_, it)| matches!(body.type_of(&it.operands[0]).scalar(), Type::Int(width) if width % 8 != 0))
    };
    let loses_provenance = |(old, new): (&Lane<Concrete>, &Lane<Concrete>)| {
        // The mark of an odd-sized integer that the source stores is lost in the same way, but only by a copy.
        let is_mark = old.object.as_ref().is_some_and(|object| object.value.low_u64() < FIRST_OBJECT);
        new.object != old.object
            && new.object.as_ref().is_some_and(Word::is_false)
            && (!is_mark || target_loads() || !source_marks())
    };
    let is_named_null =
        |lane: &Lane<Concrete>| lane.bits.value.is_zero() && lane.object.as_ref().is_some_and(|it| !it.value.is_zero());
    let computed = scene.sides[0].trace.iter().flatten().filter_map(|(_, lanes)| lanes.clone());
    if computed
        .chain(scene.world.arguments(crate::Side::Source).into_iter().flatten())
        .flatten()
        .any(|it| is_named_null(&it))
        && pairs.clone().all(same_bits)
        && pairs.clone().any(loses_provenance)
    {
        Some("only if a pointer that equals null keeps its provenance, which LLVM does not".into())
    } else if scene.sides[1].accessed_space.is_some()
        && pairs.clone().all(same_bits)
        && pairs.clone().any(loses_provenance)
    {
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

fn about_machine_code(
    scene: &Scene<'_, '_, '_, '_>,
    lifted: &Lifted<'_>,
    observed: &Observed<Concrete>,
) -> Option<String> {
    let &Observed::Fault(index) = observed else { return None };
    match &scene.sides[1].faults[index] {
        (_, Fault::Misaligned, _) => Some("an access is misaligned, which only some processors allow".into()),
        (.., at) => lifted.breaches.get(at.as_ref()?).filter(|it| !it.is_fault).map(|it| it.what.clone()),
    }
}

/// The bodies of library functions fix how far they read and what they make of poison, which C does not.
fn about_the_library(scene: &Scene<'_, '_, '_, '_>, observed: &Observed<Concrete>) -> Option<String> {
    let [old, new] = [0, 1].map(|side| {
        let (execution, blocks) = (scene.sides[side], &scene.world.pair.library_blocks[side]);
        let body = execution.plan().body;
        let code: FxHashSet<_> = blocks.iter().flat_map(|block| &body.blocks[block].instructions).collect();
        Vec::from_iter(execution.trace.iter().flatten().filter(|(value, _)| code.contains(value)))
    });
    let meets_poison = new.iter().flat_map(|(_, lanes)| lanes.iter().flatten()).any(|lane| lane.poison.value.is_one());
    let reads_further = matches!(observed, Observed::Fault(_)) && !old.is_empty() && !new.is_empty();
    (meets_poison || reads_further).then(|| "only by which bytes a library function reads".into())
}

fn about_calls(scene: &Scene<'_, '_, '_, '_>, observed: &Observed<Concrete>) -> Option<String> {
    let (world, [source, target]) = (scene.world, scene.sides);
    let involved = scene.sides.iter().zip(observed.events()).filter_map(|(side, call)| Some(&side.events[call?]));
    let (unknowns, used) = (world.backend.names.unknowns().clone(), world.backend.used.borrow().clone());
    let callees_act = used.entries().any(|(symbol, _, value)| match unknowns.get(&symbol) {
        Some(Unknown::Freed) => value.is_one(),
        other => matches!(other, Some(Unknown::AfterCall(_))),
    });
    let escape_alike = |(old, new): (&Event<Concrete>, &Event<Concrete>)| {
        old.state.escapes.escaped.iter().zip(&*new.state.escapes.escaped).all(|(a, b)| a.value == b.value)
    };
    let name = |call: &String| call.split(' ').next().map(String::from);
    let is_called_otherwise =
        |call: &String| !source.asked.contains(call) && source.asked.iter().any(|it| name(it) == name(call));
    match observed {
        _ if target.asked.iter().any(is_called_otherwise) => {
            Some("the attributes of a call that writes nothing changed".into())
        }
        _ if let Some(doubt) = involved.clone().find_map(|event| event.doubt.clone()) => Some(doubt),
        Observed::Promise { calls, promise } => {
            let [old, new] = scene.events(*calls);
            let is_on_access = ["readnone", "readonly", "writeonly"].iter().any(|name| promise.starts_with(name));
            let objects = new.arguments.iter().flat_map(|(_, lanes)| lanes).filter_map(|lane| lane.object.as_ref());
            let can_be_written = objects.clone().all(|object| world.is_shared(object).value.is_one());
            (!is_on_access || !old.promises.is_empty() || !can_be_written || world.pair.promises.need_same_pointers)
                .then(|| format!("only if the callee breaks the target's {promise}"))
        }
        _ if !callees_act => None,
        _ if !source.events.iter().zip(&target.events).all(escape_alike) => {
            Some("a local object escapes earlier on one side, which need not matter".into())
        }
        _ => world.pair.promises.limit_on_callees.clone(),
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
/// One whose address a callee was given is then where the target has it.
pub(super) fn stack_address(
    encoding: &Encoding<'_, '_>,
    scene: &Scene<'_, '_, '_, '_>,
    mut holds_anywhere: impl FnMut() -> bool,
) -> Option<String> {
    // Of machine code, its lifter says when the places of objects are in doubt.
    if scene.world.pair.lifted.is_some() {
        return None;
    }
    let passed = scene.sides[0].events.iter().flat_map(|event| &event.arguments).flat_map(|(_, lanes)| lanes);
    let shown: FxHashSet<_> = passed.filter_map(|lane| Some(lane.object.as_ref()?.value.low_u64())).collect();
    let (unknowns, objects) = (encoding.world.backend.names.unknowns().clone(), &encoding.world.pair.objects);
    cone(&encoding.behaviour, |_| true).into_iter().find_map(|term| {
        let Unknown::Placement(number) = unknowns.get(&term.as_variable()?)? else { return None };
        let object =
            objects.numbered(*number).filter(|object| matches!(object.kind, ObjectKind::Stack | ObjectKind::Heap))?;
        let is_worlds = object.on_both_sides && (object.kind == ObjectKind::Heap || shown.contains(number));
        let matters = !is_worlds && (object.kind == ObjectKind::Stack || compares_addresses(scene, object.side));
        let matters = matters && !(object.is_only_in_source() && holds_anywhere());
        matters.then(|| format!("that depends on the address of {}", object.name))
    })
}

/// Whether a side can tell more of an address than that it is not null.
pub(super) fn compares_addresses(scene: &Scene<'_, '_, '_, '_>, side: crate::Side) -> bool {
    let body = scene.sides[side as usize].plan().body;
    body.instructions().any(|(_, instruction)| {
        let is_pointer = |operand| matches!(body.type_of(operand).scalar(), Type::Ptr(_));
        let is_constant = |operand: &Operand| matches!(operand, Operand::Constant(it) if it.kind == ConstantKind::Zero);
        match instruction.opcode {
            Opcode::ICmp(IntPredicate::Eq | IntPredicate::Ne) if instruction.operands.iter().any(is_constant) => false,
            Opcode::Load(_) | Opcode::GetElementPtr(_) | Opcode::Select | Opcode::Phi | Opcode::Ret => false,
            Opcode::Store(_) => is_pointer(&instruction.operands[0]),
            Opcode::Call(_) => instruction.ty != Type::Void && instruction.operands[1..].iter().any(is_pointer),
            _ => instruction.operands.iter().any(is_pointer),
        }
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
