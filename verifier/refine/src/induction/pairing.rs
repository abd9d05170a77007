//! Which loops, and which of their phis, are likely to correspond.

use super::{
    facts::{self, Fact},
    probe::Probes,
    registers::{self, Window},
};
use crate::{
    Side,
    analysis::{ObjectKind, Pair, Reach, loop_writes},
};
use lockstep_ir::{
    Block, CastOp, Instruction, Metadata, Opcode, Operand, Type, Value,
    semantics::{Plan, called_global},
};
use std::collections::{BTreeSet, VecDeque};

/// The largest stack object that is watched for undef.
const MAX_PLAIN_BYTES: u64 = 64;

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
    /// Those of them that the two sides were not shown to agree on.
    pub unshared_objects: Vec<u64>,
    /// The stack objects that are taken to hold no undef at the header.
    pub plain_objects: Vec<u64>,
    /// If the source tests before each iteration and the target after it: the block that the test leads to.
    pub rotated_to: Option<Block>,
    pub(super) probes: Probes,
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
    pub probe: Value,
    pub cast: Option<CastOp>,
    /// Only if the target is machine code.
    pub window: Option<Window>,
}

pub(super) fn pair_loops(pair: &Pair<'_>, rotate: bool) -> Option<Vec<LoopPair>> {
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
    ours.into_iter().zip(theirs).map(|(ours, theirs)| LoopPair::new(pair, [ours, theirs], rotate)).collect()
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
    fn new(pair: &Pair<'_>, blocks: [&[Block]; 2], rotate: bool) -> Option<Self> {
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
        let probes = Probes::new(plans[0], blocks[0], phis[0].iter().map(|phi| phi.value).collect());
        let others = probes.others(plans[0], blocks[0]);
        let links_of = |position: usize| match plans[1].body.values[phis[1][position].value].ty {
            Type::Int(width) if pair.lifted.is_some() => {
                let computed = others.iter().filter(|&&probe| registers::is_without_memory(plans[0], &probes, probe));
                let computed = computed.filter(|&&probe| *Probes::type_of(plans[0], probe) != Type::BOOL);
                registers::candidates(plans[0], probes.phis.iter().chain(computed).copied(), width)
            }
            _ => candidates(plans, &phis, &others, position),
        };
        let links = (0..phis[1].len()).map(links_of).collect();
        let writes = Side::BOTH.map(|side| loop_writes(pair, side, blocks[side as usize]));
        let mut written_objects = [&writes[0].objects[..], &writes[1].objects].concat();
        written_objects.sort_unstable();
        written_objects.dedup();
        let writes_shared_memory = writes.iter().any(|writes| writes.has_calls || writes.elsewhere);
        let may_be_plain = pair.objects.iter().filter(|(number, object)| {
            let is_written =
                written_objects.contains(number) || (writes_shared_memory && object.reach == Reach::Callees);
            is_written
                && object.kind == ObjectKind::Stack
                && !object.may_be_larger
                && (1..=MAX_PLAIN_BYTES).contains(&object.size)
        });
        Some(Self {
            plain_objects: may_be_plain.map(|(number, _)| number).collect(),
            rotated_to: if rotate { rotation(plans, blocks) } else { None },
            probes,
            headers: blocks.map(|blocks| blocks[0]),
            phis,
            links,
            facts: Vec::new(),
            has_calls: writes.iter().any(|writes| writes.has_calls),
            writes_shared_memory,
            written_objects,
            unshared_objects: Vec::new(),
            memory_has_undef: false,
            blocks: blocks[0].to_vec(),
        })
    }

    pub(super) fn guess_facts(&mut self, pair: &Pair<'_>) {
        self.facts = facts::guess(pair.plan(Side::Source), self);
        self.facts.retain(|fact| pair.lifted.is_none() || self.probes.phis.contains(&fact.probe));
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

/// The block after the source's header, if that only tests whether to go on, and the target tests at the end instead.
fn rotation(plans: [&Plan<'_>; 2], blocks: [&[Block]; 2]) -> Option<Block> {
    let tests_last = |side: usize| {
        let mut ends = blocks[side].iter().map(|&block| plans[side].body.successors(block));
        ends.any(|next| next.contains(&blocks[side][0]) && next.iter().any(|block| !blocks[side].contains(block)))
    };
    let (body, header) = (plans[0].body, blocks[0][0]);
    let is_pure = |&value: &Value| {
        let instruction = &body.values[value];
        let chooses = instruction.opcode == Opcode::Freeze || instruction.ty.scalar().is_floating_point();
        let acts = matches!(instruction.opcode, Opcode::Store(_) | Opcode::Call(_) | Opcode::Invoke(_));
        instruction.opcode == Opcode::Phi || !(chooses || acts || plans[0].is_opaque(value))
    };
    let inner: Vec<_> = body.successors(header).iter().filter(|block| blocks[0].contains(block)).collect();
    let [&next] = inner[..] else { return None };
    let is_only_way = blocks[0][1..].iter().all(|&block| !body.successors(block).contains(&next));
    let fits = next != header && is_only_way && body.blocks[header].instructions.iter().all(is_pure);
    (fits && body.successors(header).len() > 1 && tests_last(1) && !tests_last(0)).then_some(next)
}

/// A phi of the same name, then phis of the same type by nearness, then other widths and other probes.
fn candidates(
    plans: [&Plan<'_>; 2],
    [ours, theirs]: &[Vec<Phi>; 2],
    others: &[Value],
    position: usize,
) -> VecDeque<Link> {
    let wanted = &plans[1].body.values[theirs[position].value];
    let rank = |side: usize, phis: &[Phi]| {
        phis.iter().filter(|phi| plans[side].body.values[phi.value].ty == wanted.ty).count()
    };
    let (mut links, wanted_uses) = (Vec::new(), uses(plans[1], |value| value == theirs[position].value));
    for (index, probe) in ours.iter().map(|phi| phi.value).chain(others.iter().copied()).enumerate() {
        let casts: &[_] = match (Probes::type_of(plans[0], probe), &wanted.ty) {
            (from, to) if from == to => &[None],
            (Type::Int(from), Type::Int(to)) if from < to && index < ours.len() => {
                &[Some(CastOp::SExt), Some(CastOp::ZExt)]
            }
            (Type::Int(_), Type::Int(_)) if index < ours.len() => &[Some(CastOp::Trunc)],
            _ => continue,
        };
        let has_its_name =
            plans[0].body.values[probe].name == wanted.name && wanted.name.as_deref().is_some_and(is_telling);
        let distance = ours.get(..=index).map(|up_to| rank(0, up_to).abs_diff(rank(1, &theirs[..=position])));
        // A phi that took the place of a variable in memory is used as the loads of that were.
        let unused = Probes::address(plans[0], probe).map_or(usize::MAX, |address| {
            let is_load = |it: &Instruction| matches!(it.opcode, Opcode::Load(_)) && it.operands[0] == *address;
            let of_loads = uses(plans[0], |value| is_load(&plans[0].body.values[value]));
            2 * wanted_uses.difference(&of_loads).count() + usize::from(!of_loads.is_subset(&wanted_uses))
        });
        let unlikeness = |cast: Option<_>| (!has_its_name, distance.is_none(), cast.is_some(), distance, unused);
        links.extend(casts.iter().map(|&cast| (unlikeness(cast), Link { probe, cast, window: None })));
    }
    links.sort_by_key(|(unlikeness, _)| *unlikeness);
    links.into_iter().map(|(_, link)| link).collect()
}

/// How some values are used: by what kind of instruction, as which operand, and beside how many.
fn uses<'a>(plan: &Plan<'a>, is_meant: impl Fn(Value) -> bool) -> BTreeSet<(&'a str, usize, usize)> {
    let mut found = BTreeSet::new();
    for (_, user) in plan.body.instructions().filter(|(_, it)| it.opcode != Opcode::Phi) {
        let kind = called_global(user).map_or(user.opcode.mnemonic(), |id| &plan.module.globals[id].name);
        let is_meant = |&position: &usize| matches!(user.operands[position], Operand::Local(value) if is_meant(value));
        found.extend((0..user.operands.len()).filter(is_meant).map(|position| (kind, position, user.operands.len())));
    }
    found
}
