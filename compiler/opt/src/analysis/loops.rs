//! The loops that can be entered only through their first block.

use crate::editor::Editor;
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, Operand, cfg::Loops};
use std::ops::Range;

pub struct NaturalLoops {
    loops: Loops,
    positions: SecondaryMap<Block, Option<usize>>,
}

pub struct Loop<'a> {
    /// The header first, and each block before those that it dominates.
    pub blocks: &'a [Block],
    range: Range<usize>,
    positions: &'a SecondaryMap<Block, Option<usize>>,
}

impl NaturalLoops {
    pub fn new(editor: &Editor<'_>) -> Self {
        let (loops, mut positions) = (Loops::new(&editor.body), SecondaryMap::new());
        loops.order.iter().enumerate().for_each(|(position, &block)| positions[block] = Some(position));
        Self { loops, positions }
    }

    pub fn inner_first<'a>(&'a self, editor: &Editor<'_>) -> Vec<Loop<'a>> {
        let ranges = (0..self.loops.order.len()).rev().filter_map(|position| self.loops.starting_at(position));
        ranges
            .map(|range| Loop { blocks: &self.loops.order[range.clone()], range, positions: &self.positions })
            .filter(|found| found.blocks.iter().all(|&block| editor.dominators.dominates(found.header(), block)))
            .collect()
    }
}

impl Loop<'_> {
    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.positions[block].is_some_and(|position| self.range.contains(&position))
    }

    pub fn is_invariant(&self, editor: &Editor<'_>, operand: &Operand) -> bool {
        !matches!(operand, Operand::Local(value) if editor.home(*value).is_some_and(|home| self.contains(home)))
    }

    /// A block for each edge into the loop.
    pub fn entries(&self, editor: &Editor<'_>) -> Vec<Block> {
        editor.dominators.predecessors(self.header()).iter().copied().filter(|&from| !self.contains(from)).collect()
    }

    /// The only block that enters the loop, if it does nothing else.
    pub fn preheader(&self, editor: &Editor<'_>) -> Option<Block> {
        let [only] = self.entries(editor)[..] else { return None };
        crate::cleanup::jump_target(editor, only).map(|_| only)
    }
}
