//! Which loop of the machine code is which of the source's. A wrong guess can only cost a proof.

use lockstep_ir::{Block, Body, Module, Opcode, cfg::Loops, semantics::called_global};
use std::collections::{BTreeMap, BTreeSet};

struct Shape {
    header: Block,
    depth: usize,
    /// How many loops it holds, and how many can run before it.
    inner: usize,
    earlier: usize,
    callees: BTreeSet<u32>,
    /// Of loads and of stores.
    accesses: [usize; 2],
}

impl Shape {
    fn distance(&self, other: &Self) -> usize {
        let nesting = self.depth.abs_diff(other.depth) + self.inner.abs_diff(other.inner);
        let accesses: usize = self.accesses.iter().zip(other.accesses).map(|(a, b)| a.abs_diff(b)).sum();
        let callees = self.callees.symmetric_difference(&other.callees).count();
        16 * nesting + 8 * (callees + self.earlier.abs_diff(other.earlier)) + accesses
    }
}

/// In the order of the text.
fn shapes(module: &Module, body: &Body) -> Vec<Shape> {
    let loops = Loops::new(body);
    let ranges: Vec<_> = (0..loops.order.len()).filter_map(|position| loops.starting_at(position)).collect();
    let mut earlier = BTreeMap::<Block, BTreeSet<Block>>::new();
    for (position, &block) in loops.order.iter().enumerate() {
        let mut passed = earlier.get(&block).cloned().unwrap_or_default();
        passed.extend(loops.starting_at(position).map(|_| block));
        let onward = body.successors(block).iter().filter(|next| !passed.contains(next));
        onward.for_each(|&next| earlier.entry(next).or_default().extend(&passed));
    }
    let shape = |range: &std::ops::Range<usize>| {
        let (header, blocks) = (loops.order[range.start], &loops.order[range.clone()]);
        let code = || blocks.iter().flat_map(|&block| &body.blocks[block].instructions).map(|&it| &body.values[it]);
        let calls = code().filter(|it| module.called_intrinsic(it).is_none());
        Shape {
            header,
            depth: loops.depth(header),
            inner: ranges.iter().filter(|other| range.contains(&other.start)).count(),
            earlier: earlier.get(&header).map_or(0, BTreeSet::len),
            callees: calls.filter_map(called_global).map(|id| id.as_u32()).collect(),
            accesses: [
                code().filter(|it| matches!(it.opcode, Opcode::Load(_))).count(),
                code().filter(|it| matches!(it.opcode, Opcode::Store(_))).count(),
            ],
        }
    };
    let mut all: Vec<_> = ranges.iter().map(shape).collect();
    all.sort_by_cached_key(|it| body.order.iter().position(|&block| block == it.header));
    all
}

/// The checker pairs loops in the order of the text, so this puts the target's headers in that of the source's.
pub(crate) fn align(module: &Module, source: &Body, target: &mut Body) {
    let (ours, theirs) = (shapes(module, source), shapes(module, target));
    let mut pairs: Vec<_> = (0..ours.len()).flat_map(|old| (0..theirs.len()).map(move |new| (old, new))).collect();
    pairs.sort_by_cached_key(|&(old, new)| (ours[old].distance(&theirs[new]), old.abs_diff(new)));
    let (mut ranks, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (old, new) in pairs {
        if !ranks.contains_key(&theirs[new].header) && taken.insert(old) {
            ranks.insert(theirs[new].header, old);
        }
    }
    target.order.sort_by_key(|block| ranks.get(block));
}
