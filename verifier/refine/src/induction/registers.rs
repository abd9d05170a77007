//! What a register of machine code may hold at a loop's header: a narrow value with any extension, or a word of a wide one.

use super::{pairing::Link, probe::Probes};
use lockstep_bits::Word;
use lockstep_ir::{
    CastOp, Opcode, Operand, Type, Value,
    semantics::{Lane, Lanes, Plan},
};
use std::collections::VecDeque;

/// Some bits of a value. If they do not fill the register, its other bits are extended by the link's cast or are unknown.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub low: u32,
    pub width: u32,
}

/// The links of a register of this width, the likeliest first.
pub(super) fn candidates(plan: &Plan<'_>, probes: impl Iterator<Item = Value>, register: u32) -> VecDeque<Link> {
    let mut links = VecDeque::new();
    for probe in probes {
        let ty @ (Type::Int(_) | Type::Ptr(_)) = Probes::type_of(plan, probe) else { continue };
        let whole = plan.module.layout.lane_width(ty);
        for low in (0..whole).step_by(register as usize) {
            let width = register.min(whole - low);
            let casts = if width < register { &[Some(CastOp::SExt), Some(CastOp::ZExt), None][..] } else { &[None] };
            links.extend(casts.iter().map(|&cast| Link { probe, cast, window: Some(Window { low, width }) }));
        }
    }
    links
}

/// Where the source's memory is poison, the machine's bytes take its place at a header. So no probe may read memory.
pub(super) fn is_without_memory(plan: &Plan<'_>, probes: &Probes, probe: Value) -> bool {
    let instruction = &plan.body.values[probe];
    let is_fine = |operand: &Operand| match *operand {
        Operand::Local(inner) if !probes.is_invariant(operand) => is_without_memory(plan, probes, inner),
        _ => true,
    };
    instruction.opcode == Opcode::Phi
        || (Probes::address(plan, probe).is_none() && instruction.operands.iter().all(is_fine))
}

/// The source goes on with the bits of a phi that is poison, which a register is then compared with.
pub(super) fn without_poison<W: Word>(phis: &[Lanes<W>]) -> Vec<Lanes<W>> {
    let plain = |lane: &Lane<W>| Lane { poison: lane.poison.truth(false), ..lane.clone() };
    phis.iter().map(|lanes| lanes.iter().map(plain).collect()).collect()
}
