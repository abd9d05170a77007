//! Orders of the reachable blocks, and tables that follow the dominator tree.

use crate::editor::Editor;
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{Block, Body, Dominators};

/// Reverse postorder: an edge goes forward unless it closes a cycle.
pub struct Order {
    pub blocks: Vec<Block>,
    ranks: SecondaryMap<Block, usize>,
}

impl Order {
    pub fn new(body: &Body) -> Self {
        let (mut blocks, mut seen) = (Vec::new(), EntitySet::new());
        let mut stack = vec![(body.entry(), body.successors(body.entry()).iter())];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.rfind(|&&successor| seen.insert(successor)) {
                Some(&next) => stack.push((next, body.successors(next).iter())),
                None => {
                    blocks.push(*block);
                    stack.pop();
                }
            }
        }
        blocks.reverse();
        let mut ranks = SecondaryMap::new();
        blocks.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        Self { blocks, ranks }
    }

    pub fn goes_back(&self, from: Block, to: Block) -> bool {
        self.ranks[to] <= self.ranks[from]
    }
}

/// A preorder of the dominator tree, with siblings in reverse postorder.
pub fn dominator_preorder(editor: &Editor<'_>) -> Vec<Block> {
    let mut children = SecondaryMap::<Block, Vec<Block>>::new();
    for block in Order::new(&editor.body).blocks {
        editor.dominators.immediate(block).into_iter().for_each(|parent| children[parent].push(block));
    }
    let (mut order, mut stack) = (Vec::new(), vec![editor.body.entry()]);
    while let Some(block) = stack.pop() {
        order.push(block);
        stack.extend(children[block].iter().rev());
    }
    order
}

/// What was noted in the blocks that dominate the current one, during a walk in [`dominator_preorder`].
pub struct Scoped<T>(Vec<(Block, T)>);

impl<T> Default for Scoped<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Scoped<T> {
    /// The latest first.
    pub fn visible(&mut self, dominators: &Dominators, block: Block) -> impl Iterator<Item = &T> + use<'_, T> {
        self.enter(dominators, block);
        self.0.iter().rev().map(|(_, item)| item)
    }

    pub fn push(&mut self, dominators: &Dominators, block: Block, item: T) {
        self.enter(dominators, block);
        self.0.push((block, item));
    }

    fn enter(&mut self, dominators: &Dominators, block: Block) {
        while self.0.pop_if(|(home, _)| !dominators.dominates(*home, block)).is_some() {}
    }
}
