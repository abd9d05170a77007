//! Which loops, and which of their phis, are likely to correspond.

use super::facts::{self, Fact};
use crate::{
    Side,
    analysis::{Pair, loop_writes},
};
use lockstep_ir::{Block, CastOp, Instruction, Metadata, Opcode, Type, Value, semantics::Plan};
use std::collections::VecDeque;

/// How many of the source's phis are tried for one of the target's.
const MAX_CANDIDATES: usize = 4;

pub(crate) struct LoopPair {
    pub headers: [Block; 2],
    pub phis: [Vec<Phi>; 2],
    /// For each phi of the target, what it may equal. The first is the present guess.
    pub links: Vec<VecDeque<Link>>,
    pub facts: Vec<Fact>,
    pub has_calls: bool,
    pub writes_shared_memory: bool,
    /// The stack objects that either loop may write, other than through a callee.
    pub written_objects: Vec<u64>,
    /// Whether memory outside the stack may hold undef.
    pub memory_has_undef: bool,
    /// The blocks of the source's loop.
    pub(super) blocks: Vec<Block>,
}

pub(crate) struct Phi {
    pub value: Value,
    /// It may depend on undef, and then stands for a set of values.
    pub is_set: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// A position among the source's phis.
    pub phi: usize,
    pub cast: Option<CastOp>,
}

pub(super) fn pair_loops(pair: &Pair<'_>) -> Option<Vec<LoopPair>> {
    let plans = Side::BOTH.map(|side| pair.plan(side));
    let [ours, mut theirs] = [natural_loops(plans[0])?, natural_loops(plans[1])?];
    if ours.is_empty() || ours.len() != theirs.len() {
        return None;
    }
    let name = |side: usize, blocks: &[Block]| {
        plans[side].body.blocks[blocks[0]].name.as_deref().filter(|name| is_telling(name))
    };
    let position =
        |blocks: &[Block]| ours.iter().position(|other| name(0, other).is_some() && name(0, other) == name(1, blocks));
    if theirs.iter().all(|blocks| position(blocks).is_some()) {
        theirs.sort_by_key(|blocks| position(blocks));
    }
    ours.into_iter().zip(theirs).map(|(ours, theirs)| LoopPair::new(pair, [ours, theirs])).collect()
}

/// A number says nothing, since each removed value changes those after it.
fn is_telling(name: &str) -> bool {
    !name.bytes().all(|byte| byte.is_ascii_digit())
}

/// The blocks of each loop, its header first, in the order of the text. `None` if one can be entered elsewhere.
fn natural_loops<'a>(plan: &'a Plan<'_>) -> Option<Vec<&'a [Block]>> {
    let (body, loops) = (plan.body, &plan.loops);
    let mut all: Vec<_> =
        (0..loops.order.len()).filter_map(|position| Some(&loops.order[loops.starting_at(position)?])).collect();
    let mut edges = loops.order.iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
    let is_proper = |(from, to): (Block, Block)| {
        let is_entered = |blocks: &&&[Block]| {
            let whole = loops.innermost(blocks[0]);
            loops.encloses(whole, loops.innermost(to)) && !loops.encloses(whole, loops.innermost(from))
        };
        all.iter().filter(is_entered).all(|blocks| blocks[0] == to)
    };
    edges.all(is_proper).then_some(())?;
    all.sort_by_cached_key(|blocks| body.order.iter().position(|&block| block == blocks[0]));
    Some(all)
}

impl LoopPair {
    fn new(pair: &Pair<'_>, blocks: [&[Block]; 2]) -> Option<Self> {
        let plans = Side::BOTH.map(|side| pair.plan(side));
        // Going round for ever is undefined only in a loop that must make progress.
        let [ours, theirs] = [0, 1].map(|side| must_progress(plans[side], blocks[side]));
        let promises = |side: usize, name| plans[side].function.attributes.has(name);
        let keeps_progress = promises(0, "willreturn")
            || (!promises(1, "willreturn") && (!theirs.contains(&true) || !ours.contains(&false)));
        keeps_progress.then_some(())?;

        let phis = [0, 1].map(|side| {
            let values = plans[side].body.blocks[blocks[side][0]].instructions.iter().copied();
            let phis = values.take_while(|&value| plans[side].body.values[value].opcode == Opcode::Phi);
            phis.map(|value| Phi { value, is_set: false }).collect::<Vec<_>>()
        });
        let instructions =
            [0, 1].map(|side| phis[side].iter().map(|phi| &plans[side].body.values[phi.value]).collect::<Vec<_>>());
        let links =
            (0..phis[1].len()).map(|position| candidates(&instructions[0], &instructions[1], position)).collect();
        let writes = Side::BOTH.map(|side| loop_writes(pair, side, blocks[side as usize]));
        let mut written_objects = [&writes[0].objects[..], &writes[1].objects].concat();
        written_objects.sort_unstable();
        written_objects.dedup();
        Some(Self {
            headers: blocks.map(|blocks| blocks[0]),
            phis,
            links,
            facts: Vec::new(),
            has_calls: writes.iter().any(|writes| writes.has_calls),
            writes_shared_memory: writes.iter().any(|writes| writes.has_calls || writes.elsewhere),
            written_objects,
            memory_has_undef: false,
            blocks: blocks[0].to_vec(),
        })
    }

    pub(super) fn guess_facts(&mut self, pair: &Pair<'_>) {
        self.facts = facts::guess(pair.plan(Side::Source), self);
    }
}

/// For each edge back to the header, whether it or the function says `mustprogress`.
fn must_progress(plan: &Plan<'_>, blocks: &[Block]) -> Vec<bool> {
    let items = |node: &Metadata| match plan.module.resolve(node) {
        Metadata::Tuple { items, .. } => items.to_vec(),
        _ => Vec::new(),
    };
    let says_so = |&latch: &Block| {
        let branch = &plan.body.values[*plan.body.blocks[latch].instructions.last().expect("a terminator")];
        let properties = branch
            .metadata
            .iter()
            .filter(|attached| &*attached.kind == "llvm.loop")
            .flat_map(|attached| items(&attached.node));
        plan.function.attributes.has("mustprogress")
            || properties
                .flat_map(|property| items(&property))
                .any(|item| item == Metadata::String("llvm.loop.mustprogress".into()))
    };
    blocks.iter().filter(|&&block| plan.body.successors(block).contains(&blocks[0])).map(says_so).collect()
}

/// Of the same name, then of the same type and nearest in position, then of another width.
fn candidates(ours: &[&Instruction], theirs: &[&Instruction], position: usize) -> VecDeque<Link> {
    let wanted = theirs[position];
    let rank = |phis: &[&Instruction], position: usize| {
        phis[..position].iter().filter(|phi| phi.ty == phis[position].ty).count()
    };
    let mut links = Vec::new();
    for (phi, offered) in ours.iter().enumerate() {
        let casts: &[_] = match (&offered.ty, &wanted.ty) {
            (from, to) if from == to => &[None],
            (Type::Int(from), Type::Int(to)) if from < to => &[Some(CastOp::SExt), Some(CastOp::ZExt)],
            (Type::Int(_), Type::Int(_)) => &[Some(CastOp::Trunc)],
            _ => &[],
        };
        let has_its_name = offered.name == wanted.name && wanted.name.as_deref().is_some_and(is_telling);
        let distance = rank(ours, phi).abs_diff(rank(theirs, position));
        links.extend(casts.iter().map(|&cast| ((!has_its_name, cast.is_some(), distance), Link { phi, cast })));
    }
    links.sort_by_key(|(unlikeness, _)| *unlikeness);
    links.into_iter().map(|(_, link)| link).take(MAX_CANDIDATES).collect()
}
