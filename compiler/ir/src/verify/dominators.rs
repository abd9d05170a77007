//! The dominator tree, by the Semi-NCA algorithm.

use crate::{Block, Body};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: SecondaryMap<Block, Node>,
}

#[derive(Clone, Debug, Default)]
struct Node {
    predecessors: SmallVec<[Block; 4]>,
    immediate: Option<Block>,
    /// The numbers of its subtree in a preorder of the dominator tree; empty if it is unreachable.
    subtree: std::ops::Range<usize>,
}

impl Dominators {
    pub fn new(body: &Body) -> Self {
        let mut nodes = SecondaryMap::<Block, Node>::with_capacity(body.blocks.len());
        for &block in &body.order {
            body.successors(block).iter().for_each(|&successor| nodes[successor].predecessors.push(block));
        }
        // Up to the end, a reachable block goes by its index in this depth-first preorder.
        let (mut blocks, mut parents) = (Vec::new(), Vec::new());
        let mut indices = SecondaryMap::<Block, Option<usize>>::with_capacity(body.blocks.len());
        let mut stack = vec![(body.entry(), 0)];
        while let Some((block, parent)) = stack.pop() {
            if indices[block].is_none() {
                indices[block] = Some(blocks.len());
                stack.extend(body.successors(block).iter().map(|&successor| (successor, blocks.len())));
                blocks.push(block);
                parents.push(parent);
            }
        }
        let predecessors = |index: usize| nodes[blocks[index]].predecessors.iter().filter_map(|&block| indices[block]);
        let immediate = immediate_dominators(parents, predecessors);

        let mut sizes = vec![1; blocks.len()];
        for index in (1..blocks.len()).rev() {
            sizes[immediate[index]] += sizes[index];
        }
        let mut next_free = vec![0; blocks.len()];
        for (index, &block) in blocks.iter().enumerate() {
            let start = next_free[immediate[index]];
            next_free[immediate[index]] += sizes[index];
            next_free[index] = start + 1;
            nodes[block].subtree = start..start + sizes[index];
            nodes[block].immediate = (index > 0).then(|| blocks[immediate[index]]);
        }
        Self { nodes }
    }

    /// One for each edge, those from unreachable blocks included.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.nodes[block].predecessors
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        !self.nodes[block].subtree.is_empty()
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.nodes[block].immediate
    }

    /// Whether every path from the entry to `block` passes `dominator`. So it holds for any unreachable `block`.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        !self.is_reachable(block) || self.nodes[dominator].subtree.contains(&self.nodes[block].subtree.start)
    }
}

/// Takes each node's parent in the depth-first tree.
fn immediate_dominators<I: Iterator<Item = usize>>(
    parents: Vec<usize>,
    predecessors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut semi: Vec<_> = (0..parents.len()).collect();
    // The least semidominator on the compressed path from a node up to, but not including, its ancestor.
    let (mut least, mut ancestors, mut path) = (semi.clone(), parents.clone(), Vec::new());
    for node in (1..parents.len()).rev() {
        for predecessor in predecessors(node) {
            let mut top = predecessor;
            while ancestors[top] > node {
                path.push(top);
                top = ancestors[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestors[below] = ancestors[top];
                top = below;
            }
            semi[node] = semi[node].min(least[predecessor]);
        }
        least[node] = semi[node];
    }
    let mut immediate = parents;
    for node in 1..immediate.len() {
        while immediate[node] > semi[node] {
            immediate[node] = immediate[immediate[node]];
        }
    }
    immediate
}
