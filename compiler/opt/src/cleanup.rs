//! Edits that several passes make. One that changes edges leaves the editor refreshed.

use crate::{editor::Editor, steps::Steps};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{Block, Constant, ConstantKind, Instruction, Module, Opcode, Operand, Value};
use lockstep_rules::number;

/// Where a block goes, if it ends in an unconditional branch.
pub fn jump_target(editor: &Editor<'_>, block: Block) -> Option<Block> {
    let terminator = &editor.body.values[editor.terminator(block)];
    (terminator.opcode == Opcode::Br && terminator.operands.is_empty()).then(|| terminator.blocks[0])
}

/// Whether the block's edges can be led elsewhere.
pub fn ends_in_branch(editor: &Editor<'_>, block: Block) -> bool {
    matches!(editor.body.values[editor.terminator(block)].opcode, Opcode::Br | Opcode::Switch)
}

/// Where a conditional branch or a switch goes if its condition is this number.
pub fn chosen_successor(module: &Module, terminator: &Instruction, condition: &Operand) -> Option<Block> {
    let condition = number(module, condition)?;
    let position = match terminator.opcode {
        Opcode::Br => usize::from(condition.is_zero()),
        Opcode::Switch => {
            let mut cases = terminator.operands[1..].iter();
            cases.position(|case| number(module, case).as_ref() == Some(&condition)).map_or(0, |case| case + 1)
        }
        _ => return None,
    };
    Some(terminator.blocks[position])
}

/// Keeps only what says where an instruction came from.
pub fn drop_metadata(instruction: &mut Instruction) {
    instruction.metadata = instruction.metadata.iter().filter(|it| &*it.kind == "dbg").cloned().collect();
}

/// Ends a block in a jump, or in `unreachable`. The phis of its successors are left to the caller.
pub fn end_block(editor: &mut Editor<'_>, block: Block, target: Option<Block>) {
    let terminator = editor.terminator(block);
    editor.rewire(terminator, Vec::new(), Vec::from_iter(target));
    let terminator = &mut editor.body.values[terminator];
    terminator.opcode = if target.is_some() { Opcode::Br } else { Opcode::Unreachable };
    drop_metadata(terminator);
}

pub fn entries(editor: &Editor<'_>, phi: Value) -> Vec<(Operand, Block)> {
    let phi = &editor.body.values[phi];
    phi.operands.iter().cloned().zip(phi.blocks.iter().copied()).collect()
}

pub fn set_entries(editor: &mut Editor<'_>, phi: Value, entries: impl IntoIterator<Item = (Operand, Block)>) {
    let (operands, blocks) = entries.into_iter().unzip();
    editor.rewire(phi, operands, blocks);
}

/// Drops the entries of phis whose edges are gone, in all blocks at once.
pub fn forget_lost_edges(editor: &mut Editor<'_>) {
    editor.refresh();
    let mut edges = SecondaryMap::<Block, usize>::new();
    for block in editor.body.order.clone() {
        for phi in editor.phis(block) {
            let predecessors = editor.dominators.predecessors(block);
            if predecessors.is_empty() {
                editor.remove(phi);
            } else if predecessors.len() < editor.body.values[phi].blocks.len() {
                predecessors.iter().for_each(|&from| edges[from] += 1);
                let mut kept = entries(editor, phi);
                kept.retain(|&(_, from)| edges[from].checked_sub(1).map(|left| edges[from] = left).is_some());
                set_entries(editor, phi, kept);
            }
        }
    }
}

/// Replaces each branch that can go only one way, or that is undefined.
pub fn fold_branches(editor: &mut Editor<'_>, steps: &mut Steps, name: &'static str) {
    let fold_each = |steps: &mut Steps| {
        for block in editor.body.order.clone() {
            let terminator = &editor.body.values[editor.terminator(block)];
            let Some(condition) = terminator.operands.first().filter(|_| ends_in_branch(editor, block)) else {
                continue;
            };
            let is_undefined = matches!(
                condition,
                Operand::Constant(Constant { kind: ConstantKind::Undef | ConstantKind::Poison, .. })
            );
            let first = terminator.blocks[0];
            let target = chosen_successor(editor.module, terminator, condition)
                .or_else(|| terminator.blocks.iter().all(|&other| other == first).then_some(first));
            if (target.is_some() || is_undefined) && steps.take(name) {
                end_block(editor, block, target);
            }
        }
    };
    if steps.any_in(fold_each) {
        forget_lost_edges(editor);
    }
}

pub fn remove_unreachable_blocks(editor: &mut Editor<'_>, steps: &mut Steps, name: &'static str) {
    let blocks = editor.body.order.iter().copied();
    let unreachable: Vec<_> = blocks.filter(|&block| !editor.dominators.is_reachable(block)).collect();
    if !unreachable.is_empty() && steps.take(name) {
        unreachable.into_iter().for_each(|block| editor.remove_block(block));
        forget_lost_edges(editor);
    }
}

/// The one value that a reachable phi can have.
pub fn sole_input(editor: &Editor<'_>, phi: Value) -> Option<Operand> {
    let instruction = &editor.body.values[phi];
    let mut inputs = instruction.operands.iter().filter(|&input| *input != Operand::Local(phi));
    let first = inputs.next().filter(|_| instruction.opcode == Opcode::Phi && editor.is_reachable(phi))?;
    inputs.all(|input| input == first).then(|| first.clone())
}

/// Those of the candidates that only other such ones use. They must be removed together.
pub fn unneeded(editor: &Editor<'_>, candidates: &[Value]) -> Vec<Value> {
    let mut dead = EntitySet::new();
    dead.extend(candidates.iter().copied());
    let is_used_outside = |value: &Value| editor.uses(*value).any(|(user, _)| !dead.contains(user));
    let mut needed: Vec<_> = candidates.iter().copied().filter(is_used_outside).collect();
    while let Some(value) = needed.pop() {
        if dead.remove(value) {
            needed.extend(editor.body.values[value].locals());
        }
    }
    candidates.iter().copied().filter(|&value| dead.contains(value)).collect()
}
