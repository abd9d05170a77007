//! The loops of a function, irreducible ones included, and an order of the blocks that respects them.

use crate::{Block, Body};
use cranelift_entity::SecondaryMap;
use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap};
use std::ops::Range;

/// Every edge goes forward in [`Loops::order`], unless it goes to the first block of a loop around it.
pub struct Loops {
    /// The reachable blocks.
    pub order: Vec<Block>,
    /// Each loop as a range of `order`.
    ranges: Vec<Range<usize>>,
    innermost: SecondaryMap<Block, Option<LoopId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopId(usize);

impl Loops {
    pub fn new(body: &Body) -> Self {
        enum Task {
            Place(Vec<Block>, Option<LoopId>),
            Close(LoopId),
        }
        let preorder = preorder(body);
        let mut rank = SecondaryMap::new();
        preorder.iter().enumerate().for_each(|(position, &block)| rank[block] = position);

        let mut loops = Self { order: Vec::new(), ranges: Vec::new(), innermost: SecondaryMap::new() };
        let mut tasks: Vec<_> =
            components(body, &preorder).into_iter().map(|blocks| Task::Place(blocks, None)).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Close(id) => loops.ranges[id.0].end = loops.order.len(),
                Task::Place(mut blocks, mut around) => {
                    blocks.sort_by_key(|&block| rank[block]);
                    let (head, rest) = (blocks[0], &blocks[1..]);
                    if !rest.is_empty() || body.successors(head).contains(&head) {
                        let id = LoopId(loops.ranges.len());
                        loops.ranges.push(loops.order.len()..loops.order.len());
                        around = Some(id);
                        tasks.push(Task::Close(id));
                        tasks.extend(components(body, rest).into_iter().map(|blocks| Task::Place(blocks, around)));
                    }
                    loops.order.push(head);
                    loops.innermost[head] = around;
                }
            }
        }
        loops
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The number of loops around a block.
    pub fn depth(&self, block: Block) -> usize {
        (0..self.ranges.len()).filter(|&id| self.encloses(Some(LoopId(id)), self.innermost(block))).count()
    }

    /// The positions of the loop that starts at this position of the order.
    pub fn starting_at(&self, position: usize) -> Option<Range<usize>> {
        let range = &self.ranges[self.innermost[self.order[position]]?.0];
        (range.start == position).then(|| range.clone())
    }

    /// Whether `inner` is `outer` or lies inside it. `None` stands for the whole function.
    pub fn encloses(&self, outer: Option<LoopId>, inner: Option<LoopId>) -> bool {
        match (outer, inner) {
            (Some(outer), Some(inner)) => self.ranges[outer.0].contains(&self.ranges[inner.0].start),
            _ => outer.is_none(),
        }
    }
}

fn preorder(body: &Body) -> Vec<Block> {
    let (mut order, mut stack, mut seen) = (Vec::new(), vec![body.entry()], cranelift_entity::EntitySet::new());
    while let Some(block) = stack.pop() {
        if seen.insert(block) {
            order.push(block);
            stack.extend(body.successors(block).iter().rev());
        }
    }
    order
}

/// The strongly connected components among `blocks`, successors first.
fn components(body: &Body, blocks: &[Block]) -> Vec<Vec<Block>> {
    if let [only] = blocks {
        return vec![vec![*only]];
    }
    let mut graph = DiGraphMap::<Block, (), rustc_hash::FxBuildHasher>::with_capacity(blocks.len(), blocks.len());
    for &block in blocks {
        graph.add_node(block);
    }
    for &block in blocks {
        for &successor in body.successors(block) {
            if graph.contains_node(successor) {
                graph.add_edge(block, successor, ());
            }
        }
    }
    kosaraju_scc(&graph)
}
