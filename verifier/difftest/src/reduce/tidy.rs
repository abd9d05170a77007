//! Clearing away what a change has left without a purpose.

use crate::edit;
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{Block, Body, Dominators, Function, Instruction, Module, Opcode, Operand, Type, Value};

pub(super) fn tidy(module: &Module, original: &Function, function: &mut Function) {
    let body = function.body.as_mut().expect("a definition");
    prune_edges(body);
    merge_blocks(body);
    // What had no use before may be what the fault needs, such as a second user of a value.
    let used_before = original.body.as_ref().expect("a definition").use_counts();
    let mut uses = body.use_counts();
    let mut suspects: Vec<_> = body.instructions().map(|(value, _)| value).collect();
    let mut dead = EntitySet::new();
    while let Some(value) = suspects.pop() {
        let instruction = &body.values[value];
        if uses[value] == 0 && used_before[value] > 0 && is_pure(module, instruction) && dead.insert(value) {
            for operand in instruction.locals() {
                uses[operand] -= 1;
                suspects.push(operand);
            }
        }
    }
    remove(body, |value| dead.contains(value));
    function.param_attributes.resize(body.params.len(), Default::default());
    let mut is_used = body.params.iter().map(|&param| uses[param] > 0);
    function.param_attributes.retain(|_| is_used.next().expect("a parameter"));
    body.params.retain(|&param| uses[param] > 0);
    edit::update_signature(function);
    if function.signature.result != original.signature.result {
        function.result_attributes = Default::default();
    }
}

pub(super) fn remove(body: &mut Body, is_removed: impl Fn(Value) -> bool) {
    body.blocks.values_mut().for_each(|block| block.instructions.retain(|&value| !is_removed(value)));
}

fn is_pure(module: &Module, instruction: &Instruction) -> bool {
    match instruction.opcode {
        Opcode::Call(_) => module.called_intrinsic(instruction).is_some(),
        Opcode::Param | Opcode::Invoke(_) | Opcode::Other(_) => false,
        _ => instruction.ty != Type::Void,
    }
}

/// Drops the blocks that cannot be reached, and the operands of phis for edges that are gone.
fn prune_edges(body: &mut Body) {
    let dominators = Dominators::new(body);
    body.order.retain(|&block| dominators.is_reachable(block));
    for &block in &body.order {
        for &value in &body.blocks[block].instructions {
            let phi = &mut body.values[value];
            if phi.opcode != Opcode::Phi {
                break;
            }
            let edges = dominators.predecessors(block).iter().filter(|&&from| dominators.is_reachable(from));
            let incoming =
                |&from: &Block| Some((phi.operands[phi.blocks.iter().position(|&b| b == from)?].clone(), from));
            let (operands, blocks): (Vec<_>, Vec<_>) = edges.filter_map(incoming).unzip();
            (phi.operands, phi.blocks) = (operands, blocks.into());
        }
    }
}

/// Joins each block to its only successor, if that has no other predecessor.
fn merge_blocks(body: &mut Body) {
    let mut predecessors = SecondaryMap::<Block, usize>::new();
    body.order.iter().flat_map(|&block| body.successors(block)).for_each(|&block| predecessors[block] += 1);
    let (mut merged, mut forwarded) = (EntitySet::new(), SecondaryMap::<Value, Option<Operand>>::new());
    for block in body.order.clone() {
        while let (false, &[next]) = (merged.contains(block), body.successors(block)) {
            let jump = *body.blocks[block].instructions.last().expect("a terminator");
            if next == block || predecessors[next] != 1 || body.values[jump].opcode != Opcode::Br {
                break;
            }
            merged.insert(next);
            body.blocks[block].instructions.pop();
            for value in std::mem::take(&mut body.blocks[next].instructions) {
                match &body.values[value] {
                    Instruction { opcode: Opcode::Phi, operands, .. } => forwarded[value] = operands.first().cloned(),
                    _ => body.blocks[block].instructions.push(value),
                }
            }
            for after in body.successors(block).to_vec() {
                for &value in &body.blocks[after].instructions {
                    let phi = &mut body.values[value];
                    phi.blocks
                        .iter_mut()
                        .filter(|from| phi.opcode == Opcode::Phi && **from == next)
                        .for_each(|from| *from = block);
                }
            }
        }
    }
    body.order.retain(|&block| !merged.contains(block));
    let follow = |operand: &Operand| if let Operand::Local(value) = operand { forwarded[*value].clone() } else { None };
    let limit = body.values.len();
    edit::replace_uses(body, |value| std::iter::successors(forwarded[value].clone(), follow).take(limit).last());
}
