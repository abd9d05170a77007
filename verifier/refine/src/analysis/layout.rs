//! Recognising two functions that differ only in how their code is cut into blocks, as after LCSSA or LoopSimplify.
//!
//! Both are walked together from the entry. A block that only jumps on is passed over, and so is a jump to a block that
//! nothing else reaches. A phi that always has one value stands for that value.

use super::{promises::adds_only_kept_promises, unchanged::Comparison};
use crate::Subject;
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{Block, Body, Instruction, Metadata, Opcode, Operand, Value, cfg::Loops};
use rustc_hash::FxHashMap;

/// More blocks than this in a row that only jump on may be an endless loop.
const MAX_HOPS: usize = 16;

/// A way from one instruction to the next block that does something.
struct Edge<'a> {
    to: Block,
    /// What the phis there get.
    arguments: Vec<&'a Operand>,
    /// That of the loop that it goes round.
    loop_id: Option<&'a Metadata>,
}

struct Layout<'a> {
    body: &'a Body,
    position: SecondaryMap<Block, usize>,
    entries: SecondaryMap<Block, usize>,
    copies: FxHashMap<Value, &'a Operand>,
    forwarders: EntitySet<Block>,
}

fn is_jump(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Br && instruction.operands.is_empty()
}

fn incoming(phi: &Instruction, from: Block) -> Option<&Operand> {
    phi.operands.get(phi.blocks.iter().position(|&block| block == from)?)
}

impl<'a> Layout<'a> {
    fn new(body: &'a Body) -> Self {
        let (position, entries, copies, forwarders) = Default::default();
        let (mut layout, order) = (Self { body, position, entries, copies, forwarders }, Loops::new(body).order);
        for (position, &block) in order.iter().enumerate() {
            layout.position[block] = position;
            body.successors(block).iter().for_each(|&next| layout.entries[next] += 1);
            for (value, phi) in layout.all_in(block).filter(|(_, it)| it.opcode == Opcode::Phi) {
                let mut inputs = phi.operands.iter().map(|it| layout.original(it)).filter(|it| **it != value.into());
                let only = inputs.next().filter(|first| inputs.all(|other| other == *first));
                layout.copies.extend(only.filter(|_| phi.flags.is_empty()).map(|only| (value, only)));
            }
        }
        let mut uses = SecondaryMap::<Value, usize>::new();
        for (_, user) in body.instructions().filter(|(value, _)| !layout.copies.contains_key(value)) {
            for operand in user.operands.iter().filter(|_| !user.opcode.is_debug_record()) {
                if let Operand::Local(value) = layout.original(operand) {
                    uses[*value] += 1;
                }
            }
        }
        for &block in order.iter().skip(1) {
            let Some(jump) = layout.code(block).next().map(|(_, it)| it).filter(|it| is_jump(it)) else { continue };
            let passed = layout.phis(jump.blocks[0]).filter_map(|(_, phi)| incoming(phi, block));
            let passed: Vec<_> = passed.map(|operand| layout.original(operand)).collect();
            let is_only_passed = |(value, phi): (Value, &Instruction)| {
                phi.flags.is_empty() && uses[value] == passed.iter().filter(|it| ***it == value.into()).count()
            };
            if layout.phis(block).all(is_only_passed) {
                layout.forwarders.insert(block);
            }
        }
        layout
    }

    fn original(&self, mut operand: &'a Operand) -> &'a Operand {
        while let Operand::Local(value) = operand
            && let Some(copied) = self.copies.get(value)
        {
            operand = copied;
        }
        operand
    }

    fn all_in(&self, block: Block) -> impl Iterator<Item = (Value, &'a Instruction)> + use<'a> {
        let body = self.body;
        body.blocks[block].instructions.iter().map(move |&value| (value, &body.values[value]))
    }

    fn phis(&self, block: Block) -> impl Iterator<Item = (Value, &'a Instruction)> {
        self.all_in(block).filter(|(value, it)| it.opcode == Opcode::Phi && !self.copies.contains_key(value))
    }

    fn code(&self, block: Block) -> impl Iterator<Item = (Value, &'a Instruction)> + use<'a> {
        self.all_in(block).filter(|(_, it)| it.opcode != Opcode::Phi && !it.opcode.is_debug_record())
    }

    /// The instructions from the start of a block to the first choice or join, and the block of the last.
    fn run(&self, mut block: Block) -> (Vec<(Value, &'a Instruction)>, Block) {
        let mut code: Vec<_> = self.code(block).collect();
        let goes_on = |(_, last): &mut (Value, &Instruction)| {
            is_jump(last) && self.entries[last.blocks[0]] == 1 && self.phis(last.blocks[0]).next().is_none()
        };
        while let Some((_, jump)) = code.pop_if(goes_on) {
            block = jump.blocks[0];
            code.extend(self.code(block));
        }
        (code, block)
    }

    fn edge(&self, mut from: Block, mut to: Block) -> Option<Edge<'a>> {
        let (mut given, mut loop_id) = (Vec::<(Value, &'a Operand)>::new(), None);
        for _ in 0..MAX_HOPS {
            let argument = |(value, phi)| {
                let operand = self.original(incoming(phi, from)?);
                Some((value, given.iter().find(|it| *operand == it.0.into()).map_or(operand, |it| it.1)))
            };
            given = self.phis(to).map(argument).collect::<Option<_>>()?;
            if self.position[to] <= self.position[from] {
                let attached = self.all_in(from).last()?.1.metadata.iter().find(|it| &*it.kind == "llvm.loop");
                // An edge that goes round two loops has no one id.
                if loop_id.replace(attached.map(|it| &it.node)).is_some() {
                    return None;
                }
            }
            if !self.forwarders.contains(to) {
                return Some(Edge { to, arguments: given.iter().map(|it| it.1).collect(), loop_id: loop_id.flatten() });
            }
            (from, to) = (to, self.body.successors(to)[0]);
        }
        None
    }

    /// With what the copies stand for, and without what the edges say.
    fn plain(&self, instruction: &'a Instruction) -> Instruction {
        let is_phi = instruction.opcode == Opcode::Phi;
        Instruction {
            operands: instruction.operands.iter().filter(|_| !is_phi).map(|it| self.original(it).clone()).collect(),
            blocks: Default::default(),
            metadata: instruction.metadata.iter().filter(|it| &*it.kind != "llvm.loop").cloned().collect(),
            ..instruction.clone()
        }
    }
}

/// The target may also have promises that its text keeps.
pub(crate) fn differ_only_in_layout(source: Subject<'_>, target: Subject<'_>) -> bool {
    Comparison::functions(source, target, |comparison, old, new| {
        walk(comparison, [old, new].map(Layout::new)).is_some()
    }) && adds_only_kept_promises(source, target)
}

fn walk(comparison: &mut Comparison<'_>, [old, new]: [Layout<'_>; 2]) -> Option<()> {
    let require = |holds: bool| holds.then_some(());
    let params = [&old, &new].map(|it| it.body.params.iter().map(|&value| (value, &it.body.values[value])).collect());
    let same = |comparison: &mut Comparison<'_>, [ours, theirs]: [Vec<(Value, &Instruction)>; 2]| {
        require(comparison.all(&ours, &theirs, |comparison, (a, ours), (b, theirs)| {
            comparison.pair_values(*a, *b);
            comparison.instructions(&old.plain(ours), &new.plain(theirs))
        }))
    };
    same(comparison, params)?;
    let mut pending = vec![[old.body.entry(), new.body.entry()]];
    let mut paired = [FxHashMap::default(), FxHashMap::default()];
    while let Some([a, b]) = pending.pop() {
        same(comparison, [old.phis(a).collect(), new.phis(b).collect()])?;
        let ((ours, a), (theirs, b)) = (old.run(a), new.run(b));
        same(comparison, [ours, theirs])?;
        require(old.body.successors(a).len() == new.body.successors(b).len())?;
        for (&x, &y) in old.body.successors(a).iter().zip(new.body.successors(b)) {
            let (ours, theirs) = (old.edge(a, x)?, new.edge(b, y)?);
            require(comparison.all(&ours.arguments, &theirs.arguments, |it, a, b| it.operands(a, b)))?;
            require(comparison.all(ours.loop_id.as_slice(), theirs.loop_id.as_slice(), |it, a, b| it.metadata(a, b)))?;
            match (paired[0].insert(ours.to, theirs.to), paired[1].insert(theirs.to, ours.to)) {
                (None, None) => pending.push([ours.to, theirs.to]),
                known => require(known == (Some(theirs.to), Some(ours.to)))?,
            }
        }
    }
    Some(())
}
