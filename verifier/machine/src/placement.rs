//! Where in its frame the machine code keeps each `alloca`.
//!
//! This is a guess. The source may put its objects anywhere, so any aligned places that do not overlap will do for a
//! proof, and a wrong guess can only cost one.

use crate::{Program, callees::Callees, offsets::constant_offset, variadic::Variadic};
use lockstep_codegen::{Hints, Home, Location, Placement};
use lockstep_ir::{Body, Constant, ConstantKind, GlobalId, Opcode, Operand, Value};
use lockstep_refine::Anchored;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// What is done at an offset: of the frame, or of an `alloca`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    Load(u64),
    Store(u64),
    /// The address is passed to this callee.
    Passed(Option<GlobalId>, Home),
    /// The address is needed as a value.
    Taken,
}

/// How often each use is made of each offset.
pub(crate) type Uses = BTreeMap<(i64, Use), i64>;

/// What the machine code does with its frame. Offsets are from the stack pointer before the call.
#[derive(Default)]
pub(crate) struct FrameUse {
    pub uses: Uses,
    /// The words in which it saves registers.
    pub saves: BTreeSet<i64>,
    /// Where it first stores each register that it got for a variadic argument.
    pub unnamed: BTreeMap<u8, i64>,
    pub lowest: i64,
    pub has_calls: bool,
}

/// Bytes of the frame that are modelled as memory. The rest are modelled like registers.
#[derive(Clone)]
pub(crate) struct Region {
    pub bytes: Range<i64>,
    /// `None` for the machine code's own.
    pub object: Option<Anchored>,
}

struct Local {
    value: Value,
    size: i64,
    align: i64,
    uses: Uses,
}

pub(crate) fn place(
    program: &Program<'_>,
    body: &Body,
    callees: &Callees,
    frame: &FrameUse,
    hints: Option<&Hints>,
    variadic: Variadic,
) -> Vec<Region> {
    let (locals, mut regions) = (locals(program, body, callees), Vec::from_iter(variadic.region));
    let found = variadic.areas.iter().filter_map(|area| {
        let (size, (register, within)) = ((area.bytes.end - area.bytes.start) as i64, area.witness);
        let local = Local { value: area.value, size, align: area.align as i64, uses: Uses::new() };
        Some((local, frame.unnamed.get(&register)? - within as i64))
    });
    let found: Vec<_> = found.collect();
    let lowest = frame.lowest - if frame.has_calls { 0 } else { program.backend().platform().red_zone as i64 };
    let fits = |local: &Local, start: i64| start % local.align == 0 && (lowest..=-local.size).contains(&start);
    let mut choices: Vec<_> = found.iter().filter(|it| fits(&it.0, it.1)).map(|it| (i64::MAX, &it.0, it.1)).collect();
    for local in &locals {
        let hinted = hints.iter().flat_map(|it| &it.objects).find_map(|&(value, location)| match location {
            Location::Stack(offset) if value == local.value => Some(offset),
            _ => None,
        });
        let starts =
            frame.uses.keys().flat_map(|&(at, _)| local.uses.keys().map(move |&(inner, _)| at.wrapping_sub(inner)));
        let starts: BTreeSet<_> = if hints.is_some() { hinted.into_iter().collect() } else { starts.collect() };
        choices.extend(
            starts
                .into_iter()
                .filter(|&start| fits(local, start))
                .map(|start| (likeness(local, frame, start), local, start)),
        );
    }
    // LLVM gives the earlier object the higher address.
    choices.sort_by_key(|&(likeness, local, start)| (Reverse(likeness), local.value, Reverse(start)));
    for (_, local, start) in choices.into_iter().filter(|choice| choice.0 > 0 || hints.is_some()) {
        let (bytes, object) = (start..start + local.size, Some(Anchored::SourceAlloca(local.value)));
        let is_apart = |it: &Region| it.object != object && (it.bytes.end <= start || bytes.end <= it.bytes.start);
        if regions.iter().all(is_apart) && frame.saves.range(bytes.clone()).next().is_none() {
            regions.push(Region { bytes, object });
        }
    }
    let save_area = if frame.has_calls { program.backend().platform().save_area as i64 } else { 0 };
    let own = lowest + save_area..frame.saves.first().map_or(0, |&first| first.min(0));
    if regions.is_empty() && !own.is_empty() && frame.uses.keys().any(|(_, it)| *it == Use::Taken) {
        regions.push(Region { bytes: own, object: None });
    }
    regions
}

fn likeness(local: &Local, frame: &FrameUse, start: i64) -> i64 {
    let score = |(&(inner, kind), &wanted): (&(i64, Use), &i64)| {
        let found = frame.uses.get(&(start.wrapping_add(inner), kind)).copied().unwrap_or(0);
        match kind {
            _ if found == 0 => 0,
            Use::Passed(..) => 16 * found.min(wanted),
            Use::Taken => 8,
            Use::Load(_) | Use::Store(_) => 2 + 2 * i64::from(found == wanted),
        }
    };
    local.uses.iter().map(score).sum()
}

/// The allocas of a fixed size that are used, and are aligned no better than the stack.
fn locals(program: &Program<'_>, body: &Body, callees: &Callees) -> Vec<Local> {
    let (module, mut uses) = (program.module, BTreeMap::<Value, Uses>::new());
    let mut note = |pointer: &Operand, kind: Use| {
        if let Some(found) = constant_offset(module, body, pointer)
            && let Operand::Local(root) = found.root
        {
            *uses.entry(root).or_default().entry((found.offset, kind)).or_default() += 1;
        }
    };
    let len = |ty| module.layout.store_size(ty).unwrap_or(0);
    for (value, instruction) in body.instructions() {
        let is_step = |found: crate::offsets::Offset| found.root != value.into();
        match (&instruction.opcode, &instruction.operands[..]) {
            (Opcode::Load(_), [address]) => note(address, Use::Load(len(&instruction.ty))),
            (Opcode::Store(_), [stored, address]) => {
                note(address, Use::Store(len(body.type_of(stored))));
                note(stored, Use::Taken);
            }
            _ if constant_offset(module, body, &value.into()).is_some_and(is_step) => {}
            _ if module.called_intrinsic(instruction).is_some_and(|name| name.starts_with("lifetime.")) => {}
            (_, operands) => operands.iter().for_each(|operand| note(operand, Use::Taken)),
        }
    }
    for (&key, callee) in callees {
        for (call, argument) in
            callee.sites.iter().flat_map(|(call, it)| it.arguments.iter().map(move |it| (*call, it)))
        {
            if let Placement::Words(homes) = &argument.placement {
                note(&body.values[call].operands[1 + argument.position], Use::Passed(key, homes[0]));
            }
        }
    }
    let local = |(value, uses): (Value, Uses)| {
        let Opcode::Alloca { element, align } = &body.values[value].opcode else { return None };
        let count = match &body.values[value].operands[..] {
            [] => 1,
            [Operand::Constant(Constant { kind: ConstantKind::Bits(count), .. })] => count.to_u64()?,
            _ => return None,
        };
        let size = module.layout.alloc_size(element)?.checked_mul(count)?.try_into().ok()?;
        let align = align.unwrap_or_else(|| module.layout.preferred_align(element));
        (align <= program.backend().stack_alignment()).then_some(Local { value, size, align: align as i64, uses })
    };
    uses.into_iter().filter_map(local).collect()
}
