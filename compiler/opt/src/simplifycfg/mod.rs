//! The `simplifycfg` pass: fewer blocks and fewer branches.

mod forward;
mod select;

use crate::{
    Pass,
    analysis::order::Order,
    cleanup::{fold_branches, jump_target, remove_unreachable_blocks, sole_input},
    editor::Editor,
    steps::{EachFunction, Steps},
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::Block;

pub const PASS: Pass =
    Pass::of_steps("simplifycfg", &[BRANCH, UNREACHABLE, PHI, MERGE, select::SELECT, forward::FORWARD], |_| {
        Box::new(EachFunction(run))
    });

const BRANCH: &str = "simplifycfg.branch";
const UNREACHABLE: &str = "simplifycfg.unreachable";
const PHI: &str = "simplifycfg.phi";
const MERGE: &str = "simplifycfg.merge";

/// Each round takes linear time, and undoes one level of nesting.
const MAX_ROUNDS: usize = 8;

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    for _ in 0..MAX_ROUNDS {
        let round = |steps: &mut Steps| {
            fold_branches(editor, steps, BRANCH);
            remove_unreachable_blocks(editor, steps, UNREACHABLE);
            for sweep in [remove_trivial_phis, merge_chains, select::form_selects, forward::skip_empty_blocks] {
                if steps.any_in(|steps| sweep(editor, steps)) {
                    editor.refresh();
                }
            }
        };
        if !steps.any_in(round) {
            break;
        }
    }
}

fn remove_trivial_phis(editor: &mut Editor<'_>, steps: &mut Steps) {
    for value in editor.instructions_of(&Order::new(&editor.body).blocks) {
        if let Some(input) = sole_input(editor, value).filter(|_| steps.take(PHI)) {
            editor.replace(value, &input);
        }
    }
}

/// Joins each block to its only predecessor, if that has no other successor.
fn merge_chains(editor: &mut Editor<'_>, steps: &mut Steps) {
    let mut heads = SecondaryMap::<Block, Option<Block>>::new();
    let order = Order::new(&editor.body).blocks;
    for &head in &order {
        while heads[head].is_none()
            && let Some(tail) = jump_target(editor, head)
            && editor.dominators.predecessors(tail).len() == 1
            && editor.phis(tail).is_empty()
            && steps.take(MERGE)
        {
            editor.append_block(head, tail);
            heads[tail] = Some(head);
        }
    }
    for block in order {
        for phi in editor.phis(block) {
            editor.body.values[phi].blocks.iter_mut().for_each(|from| *from = heads[*from].unwrap_or(*from));
        }
    }
}
