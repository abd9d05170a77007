//! What memory a loop may change, from its text alone.

use super::{
    Pair, Reach,
    pointers::{PointerUses, roots},
};
use crate::Side;
use lockstep_ir::{Block, Effect, Operand};

#[derive(Default)]
pub(crate) struct LoopWrites {
    /// The stack objects that it writes through pointers that are seen to come from them, or whose lifetime it marks.
    pub objects: Vec<u64>,
    /// Whether it writes through any other pointer. That can reach only what a callee could.
    pub elsewhere: bool,
    /// Whether a callee may write or free anything.
    pub has_calls: bool,
}

pub(crate) fn loop_writes(pair: &Pair<'_>, side: Side, blocks: &[Block]) -> LoopWrites {
    let plan = pair.plan(side);
    let uses = PointerUses::within(plan, blocks);
    let instructions =
        blocks.iter().flat_map(|&block| &plan.body.blocks[block].instructions).map(|&value| &plan.body.values[value]);
    let markers = instructions
        .filter(|call| plan.module.called_intrinsic(call).is_some_and(|name| name.starts_with("lifetime.")));
    let written = |access: &&(_, _, Effect)| access.2.contains(Effect::WRITE);
    let stored_to = uses.accesses.iter().chain(&uses.passed).filter(written).map(|access| access.1);
    let has_calls = (uses.shared | uses.hidden).contains(Effect::WRITE) || uses.passed.iter().any(|it| written(&it));
    let mut writes = LoopWrites { has_calls, ..LoopWrites::default() };
    for root in stored_to
        .chain(markers.filter_map(|marker| marker.operands.last()))
        .flat_map(|pointer| roots(plan.body, pointer))
    {
        match if let Operand::Local(value) = root { pair.objects.local(side, *value) } else { None } {
            Some((number, object)) => {
                writes.objects.push(number);
                writes.elsewhere |= object.reach != Reach::Nobody;
            }
            None => writes.elsewhere = true,
        }
    }
    // Machine code reaches its own stack objects through addresses that do not show where they come from.
    if pair.lifted.is_some() && side == Side::Target && writes.elsewhere {
        writes.objects.extend(pair.objects.iter().filter(|(_, object)| object.side == side).map(|(number, _)| number));
    }
    writes
}
