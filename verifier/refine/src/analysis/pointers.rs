//! Where a function's pointers come from and where they go, from its text alone.

use lockstep_ir::{Block, Body, CastOp, Effect, Instruction, Opcode, Operand, Value, semantics::Plan};
use rustc_hash::FxHashSet;

/// The operands whose provenance the result has.
fn carriers(instruction: &Instruction) -> &[Operand] {
    match instruction.opcode {
        Opcode::GetElementPtr(_) | Opcode::Cast(CastOp::Bitcast) | Opcode::Freeze => &instruction.operands[..1],
        Opcode::Select => &instruction.operands[1..],
        Opcode::Phi => &instruction.operands,
        _ => &[],
    }
}

/// The parameters, constants and other instructions that a pointer may be computed from.
pub(super) fn roots<'a>(body: &'a Body, pointer: &'a Operand) -> Vec<&'a Operand> {
    let (mut roots, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![pointer]);
    while let Some(operand) = stack.pop() {
        match operand {
            Operand::Local(value) if !seen.insert(*value) => {}
            Operand::Local(value) if let inner @ [_, ..] = carriers(&body.values[*value]) => stack.extend(inner),
            _ => roots.push(operand),
        }
    }
    roots
}

pub(super) struct PointerUses<'a> {
    /// What the function's own instructions do through each pointer.
    pub accesses: Vec<(&'a Operand, Effect)>,
    /// Roots that are used as more than an address.
    pub escaping: FxHashSet<Value>,
    pub has_calls: bool,
}

impl<'a> PointerUses<'a> {
    pub fn new(plan: &Plan<'a>) -> Self {
        Self::within(plan, &plan.body.order)
    }

    pub fn within(plan: &Plan<'a>, blocks: &[Block]) -> Self {
        let mut uses = Self { accesses: Vec::new(), escaping: FxHashSet::default(), has_calls: false };
        let mut stack = Vec::new();
        for &value in blocks.iter().flat_map(|&block| &plan.body.blocks[block].instructions) {
            let instruction = &plan.body.values[value];
            let intrinsic = plan.module.called_intrinsic(instruction).map(|name| name.trim_end_matches(".inline"));
            let addresses: &[(usize, Effect)] = match (&instruction.opcode, intrinsic) {
                (opcode, _) if plan.is_opaque(value) || matches!(opcode, Opcode::Invoke(_)) => {
                    uses.has_calls = true;
                    &[]
                }
                (Opcode::Load(_), _) => &[(0, Effect::READ)],
                (Opcode::Store(_), _) | (_, Some("memset")) => &[(1, Effect::WRITE)],
                (_, Some("memcpy" | "memmove")) => &[(1, Effect::WRITE), (2, Effect::READ)],
                (_, Some(name)) if name.starts_with("lifetime.") || name.starts_with("dbg.") => continue,
                (opcode, _) if opcode.is_debug_record() || !carriers(instruction).is_empty() => continue,
                (Opcode::Call(_), None) => {
                    uses.has_calls = true;
                    &[]
                }
                _ => &[],
            };
            for (index, operand) in instruction.operands.iter().enumerate() {
                match addresses.iter().find(|(position, _)| *position == index) {
                    Some(&(_, effect)) => uses.accesses.push((operand, effect)),
                    None => stack.push(operand),
                }
            }
        }
        while let Some(operand) = stack.pop() {
            if let Operand::Local(value) = operand
                && uses.escaping.insert(*value)
            {
                stack.extend(carriers(&plan.body.values[*value]));
            }
        }
        uses
    }
}
