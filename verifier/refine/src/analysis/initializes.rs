//! Whether a function is seen to write all that `initializes` names, before it reads any of it or returns.

use super::pointers::{PointerUses, base_and_offset, roots};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, Constant, ConstantKind, Effect, Opcode, Operand, Value, semantics::Plan};
use std::{collections::BTreeSet, ops::Range};

const MAX_BYTES: i64 = 4096;

/// `ranges` is the attribute's text, such as `(0, 4), (8, 12)`.
pub(super) fn is_kept(plan: &Plan<'_>, param: Value, ranges: &str) -> bool {
    let ends: Vec<i64> = ranges.split(['(', ')', ',', ' ']).filter_map(|number| number.parse().ok()).collect();
    if ends.iter().any(|end| end.abs_diff(0) > MAX_BYTES as u64) {
        return false;
    }
    let param = Operand::Local(param);
    // For each block, the bytes that may be unwritten at its start. A way round a loop only writes more.
    let mut unwritten: SecondaryMap<Block, BTreeSet<i64>> = SecondaryMap::new();
    unwritten[plan.body.entry()] = ends.as_chunks().0.iter().flat_map(|&[start, end]| start..end).collect();
    for (position, &block) in plan.loops.order.iter().enumerate() {
        let mut open = unwritten[block].clone();
        if open.is_empty() {
            continue;
        }
        let uses = PointerUses::within(plan, &[block]);
        for &value in &plan.body.blocks[block].instructions {
            let instruction = &plan.body.values[value];
            let is_ours = |pointer: &Operand| roots(plan.body, pointer).contains(&&param);
            let own: Vec<_> = uses.accesses.iter().filter(|access| access.0 == value && is_ours(access.1)).collect();
            let hands_it_on = !matches!(instruction.opcode, Opcode::ICmp(_))
                && super::pointers::carriers(instruction).is_empty()
                && !instruction.opcode.is_debug_record()
                && instruction.operands.iter().filter(|operand| is_ours(operand)).count() > own.len();
            if !open.is_empty() && (hands_it_on || instruction.opcode == Opcode::Ret) {
                return false;
            }
            // A copy reads before it writes.
            for &&(_, pointer, effect) in own.iter().rev() {
                let bytes = bytes_of(plan, value, pointer, &param);
                if effect == Effect::WRITE {
                    open.retain(|byte| bytes.as_ref().is_none_or(|bytes| !bytes.contains(byte)));
                } else if open.iter().any(|byte| bytes.as_ref().is_none_or(|bytes| bytes.contains(byte))) {
                    return false;
                }
            }
        }
        for &successor in plan.body.successors(block) {
            if plan.loops.order[..=position].contains(&successor) && !open.is_subset(&unwritten[successor]) {
                return false;
            }
            unwritten[successor].extend(&open);
        }
    }
    true
}

fn bytes_of<'a>(plan: &Plan<'a>, access: Value, pointer: &'a Operand, param: &Operand) -> Option<Range<i64>> {
    let (instruction, (base, start)) = (&plan.body.values[access], base_and_offset(plan, pointer));
    let len = match (&instruction.opcode, &instruction.operands[..]) {
        (Opcode::Load(_), _) => plan.module.layout.store_size(&instruction.ty),
        (Opcode::Store(_), [stored, _]) => plan.module.layout.store_size(plan.body.type_of(stored)),
        (_, [_, _, _, Operand::Constant(Constant { kind: ConstantKind::Bits(len), .. }), ..]) => len.to_u64(),
        _ => None,
    };
    (base == param).then_some(start..start.checked_add_unsigned(len?)?)
}
