//! The `dse` pass: removes writes that nothing can read.

use crate::{
    Pass,
    analysis::{
        alias::{Aliases, Location, Region},
        effects::MemoryOp,
        order::Order,
        stack::StackUses,
    },
    editor::Editor,
    steps::{EachFunction, Steps},
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, Opcode, Value};
use rustc_hash::FxHashSet;

pub const PASS: Pass = Pass::of_steps("dse", &[NEVER_READ, DEAD], |_| Box::new(EachFunction(run)));

const NEVER_READ: &str = "dse.never-read";
const DEAD: &str = "dse.dead";

/// How many effects and edges one write looks ahead over.
const REACH: usize = 128;

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    let (aliases, order) = (Aliases::new(editor), Order::new(&editor.body));
    for object in editor.instructions_of(&order.blocks) {
        for write in writes_if_never_read(editor, &aliases, object) {
            if steps.take(NEVER_READ) {
                editor.remove(write);
            }
        }
    }
    let effects = aliases.select(editor, |it| it.may_leave || !it.reads.is_nothing() || !it.writes.is_nothing());
    let future = Future { aliases, order, effects };
    // Later writes first, since a dead copy does not keep its source's writes alive.
    for &block in future.order.blocks.iter().rev() {
        for (position, &write) in future.effects[block].iter().enumerate().rev() {
            if is_plain_write(editor, write)
                && let Region::At(location) = future.aliases.footprint(editor, write).writes
                && future.never_reads(editor, &location, block, position + 1)
                && steps.take(DEAD)
            {
                editor.remove(write);
            }
        }
    }
}

fn is_plain_write(editor: &Editor<'_>, value: Value) -> bool {
    let operation = MemoryOp::of(editor, &editor.body.values[value]);
    matches!(operation, Some(MemoryOp::Store { .. } | MemoryOp::Fill { .. } | MemoryOp::Copy { .. }))
}

/// This takes no search, so it works at any distance.
fn writes_if_never_read(editor: &Editor<'_>, aliases: &Aliases, object: Value) -> Vec<Value> {
    let mut accesses = StackUses::of(editor, object).unwrap_or_default().accesses;
    let whole = aliases.locate(editor, &object.into(), None);
    if accesses.iter().any(|&access| aliases.footprint(editor, access).reads.may_overlap(&whole)) {
        return Vec::new();
    }
    accesses.retain(|&access| is_plain_write(editor, access));
    accesses
}

struct Future {
    aliases: Aliases,
    order: Order,
    effects: SecondaryMap<Block, Vec<Value>>,
}

impl Future {
    /// Whether on each path from this effect of a block on, the location is overwritten or freed before it is seen.
    fn never_reads(&self, editor: &Editor<'_>, location: &Location, block: Block, position: usize) -> bool {
        let local = location.object.on_stack();
        // Around a loop the base may change, and others may look at shared memory while the loop goes on for ever.
        let may_loop =
            local.is_some_and(|it| location.base == it.into() && editor.home(it) == Some(editor.body.entry()));
        let (mut pending, mut seen, mut work) = (vec![(block, position)], FxHashSet::default(), 0);
        'paths: while let Some((block, position)) = pending.pop() {
            for &effect in &self.effects[block][position..] {
                work += 1;
                let footprint = self.aliases.footprint(editor, effect);
                if work > REACH || footprint.reads.may_overlap(location) || (footprint.may_leave && local.is_none()) {
                    return false;
                }
                let is_erased = match MemoryOp::of(editor, &editor.body.values[effect]) {
                    Some(MemoryOp::Lifetime { object, .. }) => local.is_some_and(|local| *object == local.into()),
                    _ => matches!(footprint.writes, Region::At(written) if written.covers(location)),
                };
                if is_erased {
                    continue 'paths;
                }
            }
            let successors = editor.body.successors(block);
            work += successors.len();
            let returns = editor.body.values[editor.terminator(block)].opcode == Opcode::Ret;
            let loops = || successors.iter().any(|&to| self.order.goes_back(block, to));
            if work > REACH || (returns && local.is_none()) || (!may_loop && loops()) {
                return false;
            }
            pending.extend(successors.iter().filter(|&&to| seen.insert(to)).map(|&to| (to, 0)));
        }
        true
    }
}
