//! Turns a branch over a little harmless code into selects.

use crate::{
    analysis::{
        effects::{is_debug_information, is_speculatable},
        order::Order,
    },
    cleanup::{end_block, entries, jump_target, set_entries},
    editor::Editor,
    steps::Steps,
};
use lockstep_ir::{Block, Instruction, Opcode, Value};

pub const SELECT: &str = "simplifycfg.select";

/// The most instructions that one arm, and the selects, may each add to the other path.
const MAX_COST: usize = 4;
/// Each conversion reads all entries of the join's phis.
const MAX_JOINED_EDGES: usize = 64;

/// One way from a branch to where both ways meet.
struct Arm {
    /// Where the edge into the join starts: the arm's own block, or that of the branch.
    last: Block,
    code: Vec<Value>,
    join: Block,
}

pub fn form_selects(editor: &mut Editor<'_>, steps: &mut Steps) {
    // Earlier blocks first: a block that becomes an arm by this sweep is not seen as one until the lists are tidy.
    for block in Order::new(&editor.body).blocks {
        if let Some(arms) = arms(editor, block).filter(|_| steps.take(SELECT)) {
            convert(editor, block, arms);
        }
    }
}

fn arms(editor: &Editor<'_>, block: Block) -> Option<[Arm; 2]> {
    let branch = &editor.body.values[editor.instructions(block).next_back()?];
    let (Opcode::Br, &[then, otherwise]) = (&branch.opcode, &*branch.blocks) else { return None };
    let direct = |join| Arm { last: block, code: Vec::new(), join };
    let arms = match (through(editor, then), through(editor, otherwise)) {
        (Some(first), Some(second)) if first.join == second.join => [first, second],
        (Some(first), _) if first.join == otherwise => [first, direct(otherwise)],
        (_, Some(second)) if second.join == then => [direct(then), second],
        _ => return None,
    };
    let join = arms[0].join;
    let differs = |&phi: &Value| {
        let [first, second] = positions(editor, phi, &arms).map(|at| &editor.body.values[phi].operands[at]);
        first != second
    };
    let is_cheap = editor.dominators.predecessors(join).len() <= MAX_JOINED_EDGES
        && editor.phis(join).into_iter().filter(differs).count() <= MAX_COST;
    is_cheap.then_some(arms)
}

fn through(editor: &Editor<'_>, block: Block) -> Option<Arm> {
    let join = jump_target(editor, block).filter(|_| editor.dominators.predecessors(block).len() == 1)?;
    let mut code = editor.instructions_of(&[block]);
    code.pop();
    code.retain(|&value| !is_debug_information(editor.module, &editor.body.values[value]));
    let is_harmless =
        code.len() <= MAX_COST && code.iter().all(|&value| is_speculatable(editor, &editor.body.values[value]));
    is_harmless.then_some(Arm { last: block, code, join })
}

fn positions(editor: &Editor<'_>, phi: Value, arms: &[Arm; 2]) -> [usize; 2] {
    let blocks = &editor.body.values[phi].blocks;
    arms.each_ref().map(|arm| blocks.iter().position(|&from| from == arm.last).expect("an entry for each edge"))
}

fn convert(editor: &mut Editor<'_>, block: Block, arms: [Arm; 2]) {
    let branch = editor.terminator(block);
    arms.iter().flat_map(|arm| &arm.code).for_each(|&value| editor.hoist(value, block));
    for phi in editor.phis(arms[0].join) {
        let (mut entries, [first, second]) = (entries(editor, phi), positions(editor, phi, &arms));
        let (mut merged, other) = (entries[first].0.clone(), entries[second].0.clone());
        if merged != other {
            let operands = vec![editor.body.values[branch].operands[0].clone(), merged, other];
            let select = Instruction::new(Opcode::Select, editor.body.values[phi].ty.clone(), operands);
            merged = editor.insert(select, branch).into();
        }
        entries[first] = (merged, block);
        entries.remove(second);
        set_entries(editor, phi, entries);
    }
    end_block(editor, block, Some(arms[0].join));
    arms.iter().filter(|arm| arm.last != block).for_each(|arm| editor.remove_block(arm.last));
}
