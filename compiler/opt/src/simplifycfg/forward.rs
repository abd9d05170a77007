//! Leads edges past blocks that only jump on.

use crate::{
    analysis::{effects::is_debug_information, order::Order},
    cleanup::{ends_in_branch, entries, jump_target, set_entries},
    editor::Editor,
    steps::Steps,
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, Operand};
use rustc_hash::FxHashMap;

pub const FORWARD: &str = "simplifycfg.forward";

pub fn skip_empty_blocks(editor: &mut Editor<'_>, steps: &mut Steps) {
    let order = Order::new(&editor.body);
    let mut destinations = SecondaryMap::<Block, Option<Block>>::new();
    // Later blocks first, so that an edge into a chain of empty blocks moves once.
    for &target in order.blocks.iter().rev() {
        if !is_header(editor, &order, target) && destinations[target].is_none() {
            for skipped in skip_before(editor, steps, &order, target) {
                destinations[skipped] = Some(target);
            }
        }
    }
    for block in order.blocks {
        if destinations[block].is_some() {
            editor.remove_block(block);
        } else {
            let terminator = editor.terminator(block);
            editor.body.values[terminator].blocks.iter_mut().for_each(|to| *to = destinations[*to].unwrap_or(*to));
        }
    }
}

/// Chooses the empty blocks before `target` that can go, and has its phis take their predecessors.
fn skip_before(editor: &mut Editor<'_>, steps: &mut Steps, order: &Order, target: Block) -> Vec<Block> {
    let phis = editor.phis(target);
    let mut edges = editor.dominators.predecessors(target).to_vec();
    let mut inputs: FxHashMap<Block, Vec<Operand>> = edges.iter().map(|&from| (from, Vec::new())).collect();
    for &phi in &phis {
        let distinct: FxHashMap<_, _> = entries(editor, phi).into_iter().map(|(input, from)| (from, input)).collect();
        distinct.into_iter().for_each(|(from, input)| inputs.entry(from).or_default().push(input));
    }
    let (mut skipped, mut kept, mut next) = (Vec::new(), Vec::new(), 0);
    while let Some(&block) = edges.get(next) {
        next += 1;
        let earlier = editor.dominators.predecessors(block);
        // All edges from one block must bring the same values.
        let agrees = |from: &Block| inputs.get(from).is_none_or(|others| *others == inputs[&block]);
        let can_go = is_empty(editor, block)
            && !earlier.is_empty()
            && !is_header(editor, order, block)
            && earlier.iter().all(|from| ends_in_branch(editor, *from) && agrees(from));
        if can_go && steps.take(FORWARD) {
            let brought = inputs[&block].clone();
            inputs.extend(earlier.iter().map(|&from| (from, brought.clone())));
            edges.extend(earlier);
            skipped.push(block);
        } else {
            kept.push(block);
        }
    }
    for (index, &phi) in phis.iter().enumerate().filter(|_| !skipped.is_empty()) {
        set_entries(editor, phi, kept.iter().map(|from| (inputs[from][index].clone(), *from)));
    }
    skipped
}

fn is_empty(editor: &Editor<'_>, block: Block) -> bool {
    let mut others = editor.instructions(block).rev().skip(1);
    jump_target(editor, block).is_some()
        && others.all(|value| is_debug_information(editor.module, &editor.body.values[value]))
}

/// A loop keeps its header, its preheader and its latches, whose branches carry its metadata.
fn is_header(editor: &Editor<'_>, order: &Order, block: Block) -> bool {
    editor.dominators.predecessors(block).iter().any(|&from| order.goes_back(from, block))
}
