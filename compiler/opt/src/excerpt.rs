//! Cuts a proposed rewrite out of its function, as two small functions that a validator can compare.
//!
//! What the rewrite does not look into becomes a parameter. A parameter is at worst wholly undef, while the value that
//! it stands for can be any set, so the new code may read such a value only once.

use crate::{
    analysis::Analysis,
    editor::Editor,
    fold::{inputs, is_self_contained},
};
use lockstep_bits::Bits;
use lockstep_ir::{
    Attribute, AttributeValue, Attributes, Block, Body, Constant, ConstantKind, Function, FunctionType, Global,
    GlobalKind, Instruction, Module, Opcode, Operand, Type, Value, semantics::called_global,
};
use lockstep_rules::{Site, splat};
use rustc_hash::FxHashMap;

/// A rewrite of one instruction, the root, that has not been made yet.
pub struct Proposal {
    pub name: &'static str,
    /// The other instructions that it relies on. None is a freeze, and all phis are in the root's block.
    pub context: Vec<Value>,
    /// The new instructions, each with the one before which it goes: in the root's block, or ending a predecessor.
    pub drafts: Vec<(Value, Value)>,
    pub result: Operand,
}

impl Proposal {
    pub fn single(
        editor: &mut Editor<'_>,
        name: &'static str,
        root: Value,
        context: Vec<Value>,
        new: Instruction,
    ) -> Self {
        let draft = editor.draft(new);
        Self { name, context, drafts: vec![(draft, root)], result: Operand::Local(draft) }
    }
}

/// The claim that [`Obligation::AFTER`] refines [`Obligation::BEFORE`], two functions of `module`.
pub struct Obligation {
    pub rewrite: &'static str,
    pub module: Module,
}

impl Obligation {
    pub const BEFORE: &str = "src";
    pub const AFTER: &str = "tgt";

    /// `None` if no proof of the excerpt would carry over to the function.
    pub(crate) fn new(analysis: Analysis<'_>, root: Value, proposal: &Proposal) -> Option<Self> {
        let module = Module { layout: analysis.module().layout.clone(), ..Module::default() };
        let (mut body, (param_attributes, copies, leaves, edges)) = (Body::default(), Default::default());
        let entry = body.blocks.push(Default::default());
        body.order.push(entry);
        let mut excerpt =
            Excerpt { analysis, root, proposal, module, body, param_attributes, copies, leaves, edges, join: entry };
        excerpt.add_edges();
        // Both sides hold all the code, and differ in what they return. New code goes only into the second.
        let old = excerpt.copy(&Operand::Local(root), false)?;
        let old_count = excerpt.body.values.len();
        let new = excerpt.copy(&proposal.result, false)?;
        let is_read_once = |leaf: &Leaf| !leaf.may_be_undef || excerpt.reads(&new, &leaf.copy) <= 1;
        if !excerpt.leaves.iter().all(is_read_once) {
            return None;
        }
        excerpt.define(Self::BEFORE, old, old_count);
        excerpt.define(Self::AFTER, new, usize::MAX);
        Some(Self { rewrite: proposal.name, module: excerpt.module })
    }
}

struct Leaf {
    original: Operand,
    /// Read on the way into the root's block, which defines it: the value of an earlier iteration.
    is_carried: bool,
    may_be_undef: bool,
    copy: Operand,
}

struct Excerpt<'a> {
    analysis: Analysis<'a>,
    root: Value,
    proposal: &'a Proposal,
    module: Module,
    body: Body,
    param_attributes: Vec<Attributes>,
    copies: FxHashMap<Value, Value>,
    leaves: Vec<Leaf>,
    /// The stand-in for each predecessor of the root's block, if there are phis.
    edges: FxHashMap<Block, Block>,
    /// The stand-in for the root's block.
    join: Block,
}

impl Excerpt<'_> {
    fn append(&mut self, block: Block, instruction: Instruction) -> Value {
        let is_phi = instruction.opcode == Opcode::Phi;
        let (value, list) = (self.body.values.push(instruction), &mut self.body.blocks[block].instructions);
        let is_closed = list.last().is_some_and(|&last| self.body.values[last].opcode.is_terminator());
        list.insert(if is_phi { 0 } else { list.len() - usize::from(is_closed) }, value);
        value
    }

    fn parameter(&mut self, ty: Type, is_well_defined: bool) -> Operand {
        let noundef = Attribute { name: "noundef".into(), value: AttributeValue::None };
        self.param_attributes.push(Attributes(is_well_defined.then_some(noundef).into_iter().collect()));
        let value = self.body.values.push(Instruction::new(Opcode::Param, ty, Vec::new()));
        self.body.params.push(value);
        Operand::Local(value)
    }

    /// Lets a parameter choose the edge by which the root's block is entered.
    fn add_edges(&mut self) {
        let mut context = self.proposal.context.iter().map(|&value| &self.analysis.editor.body.values[value]);
        let Some(phi) = context.find(|instruction| instruction.opcode == Opcode::Phi) else { return };
        self.join = self.body.blocks.push(Default::default());
        for &from in &phi.blocks {
            if !self.edges.contains_key(&from) {
                let block = self.body.blocks.push(Default::default());
                self.edges.insert(from, block);
                self.body.order.push(block);
                let jump = Instruction::new(Opcode::Br, Type::Void, Vec::new());
                self.append(block, Instruction { blocks: [self.join].into(), ..jump });
            }
        }
        let cases =
            (1..self.edges.len() as u64).map(|case| Operand::Constant(splat(&Type::Int(8), Bits::new(8, case))));
        let operands = [self.parameter(Type::Int(8), true)].into_iter().chain(cases).collect();
        let switch = Instruction::new(Opcode::Switch, Type::Void, operands);
        self.append(self.body.entry(), Instruction { blocks: self.body.order[1..].into(), ..switch });
        self.body.order.push(self.join);
    }

    /// `on_edge` says that the operand is read before the root's block is entered.
    fn copy(&mut self, operand: &Operand, on_edge: bool) -> Option<Operand> {
        let editor = self.analysis.editor;
        let value = match operand {
            Operand::Constant(constant) if is_self_contained(constant) => return Some(operand.clone()),
            Operand::Local(value) => *value,
            _ => return Some(self.leaf(operand, false)),
        };
        let anchor = self.proposal.drafts.iter().find(|(draft, _)| *draft == value).map(|&(_, anchor)| anchor);
        let home = editor.home(anchor.unwrap_or(value));
        let is_carried = on_edge && home == editor.home(self.root);
        if is_carried || !(anchor.is_some() || value == self.root || self.proposal.context.contains(&value)) {
            return Some(self.leaf(operand, is_carried));
        } else if let Some(&copy) = self.copies.get(&value) {
            return Some(Operand::Local(copy));
        }
        let original = &editor.body.values[value];
        let edge = self.edges.get(&home?).copied().filter(|_| home != editor.home(self.root));
        let mut copy = Instruction { name: None, metadata: Box::default(), operands: Vec::new(), ..original.clone() };
        if let Some(callee) = called_global(original) {
            copy.operands.push(self.declare(&editor.module.globals[callee]));
        }
        // A predecessor with several edges to the block has one here.
        let mut blocks = Vec::new();
        for (position, input) in inputs(original).iter().enumerate() {
            if let Some(from) = original.blocks.get(position) {
                let block = *self.edges.get(from)?;
                if blocks.contains(&block) {
                    continue;
                }
                blocks.push(block);
            }
            copy.operands.push(self.copy(input, edge.is_some() || original.opcode == Opcode::Phi)?);
        }
        // Poison that metadata adds is lost in the copy, and the new code may reuse the instruction.
        if called_global(original).is_some() && original.metadata.iter().any(|a| &*a.kind != "dbg") {
            return None;
        }
        let copy = self.append(edge.unwrap_or(self.join), Instruction { blocks: blocks.into(), ..copy });
        self.copies.insert(value, copy);
        Some(Operand::Local(copy))
    }

    fn leaf(&mut self, original: &Operand, is_carried: bool) -> Operand {
        if let Some(leaf) = self.leaves.iter().find(|leaf| leaf.original == *original && leaf.is_carried == is_carried)
        {
            return leaf.copy.clone();
        }
        let (ty, may_be_undef) =
            (self.analysis.body().type_of(original).clone(), !self.analysis.is_not_undef(original));
        let is_exact = !may_be_undef && ty.scalar().member_count().is_none();
        let mut copy = self.parameter(ty.clone(), is_exact);
        // No attribute says "poison but not undef", so a second parameter says which lanes are poison.
        if is_exact && !self.analysis.is_not_poison(original) {
            let condition = self.parameter(ty.with_scalar(Type::BOOL), true);
            let poison = Operand::Constant(Constant { ty: ty.clone(), kind: ConstantKind::Poison });
            let select = Instruction::new(Opcode::Select, ty, vec![condition, poison, copy]);
            copy = Operand::Local(self.append(self.body.entry(), select));
        }
        self.leaves.push(Leaf { original: original.clone(), is_carried, may_be_undef, copy: copy.clone() });
        copy
    }

    /// How often one read of `operand` reads `leaf`, on the worst path.
    fn reads(&self, operand: &Operand, leaf: &Operand) -> usize {
        let &Operand::Local(value) = operand else { return 0 };
        let instruction = &self.body.values[value];
        let counts = instruction.operands.iter().map(|input| self.reads(input, leaf));
        // A shuffle reads each lane by itself, which is harmless only if the lanes are independent, as an argument's are.
        let is_argument = || {
            let original = self.leaves.iter().find(|known| known.copy == *leaf).map(|known| &known.original);
            original
                .and_then(|original| self.analysis.editor.definition(original))
                .is_some_and(|(_, d)| d.opcode == Opcode::Param)
        };
        match instruction.opcode {
            _ if operand == leaf => 1,
            Opcode::Phi => counts.max().unwrap_or(0),
            Opcode::ShuffleVector if !is_argument() => 2 * counts.sum::<usize>(),
            _ => counts.sum(),
        }
    }

    fn declare(&mut self, global: &Global) -> Operand {
        let id = self.module.declare(&global.name, || global.kind.clone());
        self.module.address_of(id)
    }

    /// Adds a function that runs the first `count` instructions and returns `result`.
    fn define(&mut self, name: &str, result: Operand, count: usize) {
        let mut body = self.body.clone();
        for block in body.blocks.values_mut() {
            block.instructions.retain(|value| (value.as_u32() as usize) < count);
        }
        let params = body.params.iter().map(|&param| body.values[param].ty.clone()).collect();
        let signature = FunctionType { result: body.type_of(&result).clone(), params, variadic: false }.into();
        let ret = body.values.push(Instruction::new(Opcode::Ret, Type::Void, vec![result]));
        body.blocks[self.join].instructions.push(ret);
        let is_kept = |attribute: &&Attribute| &*attribute.name == "null_pointer_is_valid";
        let attributes =
            Attributes(self.analysis.editor.function().attributes.iter().filter(is_kept).cloned().collect());
        let (convention, result_attributes) = Default::default();
        let (param_attributes, body) = (self.param_attributes.clone(), Some(body));
        let function = Function { signature, convention, attributes, result_attributes, param_attributes, body };
        self.declare(&Global::new(name.into(), GlobalKind::Function(function)));
    }
}
