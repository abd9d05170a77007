//! Builds SSA form for stack objects that are only loaded and stored whole, with phis at the dominance frontiers.

use super::debug;
use crate::{
    analysis::{
        effects::MemoryOp,
        order::{Scoped, dominator_preorder},
        stack::StackUses,
    },
    cleanup::{sole_input, unneeded},
    editor::Editor,
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, ConstantKind, Instruction, Opcode, Operand, Type, Value};
use rustc_hash::FxHashSet;

pub struct Variable {
    object: Value,
    ty: Type,
    accesses: Vec<Value>,
}

impl Variable {
    pub fn of(editor: &Editor<'_>, object: Value) -> Option<Self> {
        let Instruction { opcode: Opcode::Alloca { element, .. }, operands, .. } = &editor.body.values[object] else {
            return None;
        };
        let StackUses { pointers, accesses } = StackUses::of(editor, object)?;
        let is_whole = |&access: &Value| match MemoryOp::of(editor, &editor.body.values[access]) {
            Some(MemoryOp::Load { ty, .. }) => ty == element,
            Some(MemoryOp::Store { value, .. }) => editor.body.type_of(value) == element,
            other => matches!(other, Some(MemoryOp::Lifetime { .. })),
        };
        let is_variable = operands.is_empty() && pointers.is_empty() && accesses.iter().all(is_whole);
        is_variable.then(|| Self { object, ty: element.clone(), accesses })
    }

    fn uninitialised(&self) -> Operand {
        ConstantKind::Undef.of(&self.ty).into()
    }
}

/// For each block, its new phis with the index of their variable.
type Phis = SecondaryMap<Block, Vec<(usize, Value)>>;

pub fn promote(editor: &mut Editor<'_>, variables: &[Variable]) {
    variables.iter().for_each(|variable| debug::describe_stores(editor, variable.object, &variable.accesses));
    // A phi goes before the first instruction of its block, which may be a record that just came or went.
    editor.tidy();
    let order = dominator_preorder(editor);
    let phis = place_phis(editor, &order, variables);
    rename(editor, &order, variables, &phis);
    for variable in variables {
        // Those in unreachable blocks are still there.
        variable.accesses.iter().chain([&variable.object]).for_each(|&value| editor.remove(value));
    }
    let mut added: Vec<_> = order.iter().flat_map(|&block| &phis[block]).map(|&(_, phi)| phi).collect();
    unneeded(editor, &added).into_iter().for_each(|phi| editor.remove(phi));
    added.retain(|&phi| editor.home(phi).is_some());
    for phi in added {
        if let Some(input) = sole_input(editor, phi) {
            editor.replace(phi, &input);
        }
    }
    editor.tidy();
}

fn frontiers(editor: &Editor<'_>, order: &[Block]) -> SecondaryMap<Block, Vec<Block>> {
    let (dominators, mut frontiers) = (&editor.dominators, SecondaryMap::<Block, Vec<Block>>::new());
    for &join in order {
        for &from in dominators.predecessors(join).iter().filter(|&&from| dominators.is_reachable(from)) {
            let mut runner = Some(from);
            while let Some(block) = runner
                && runner != dominators.immediate(join)
                && frontiers[block].last() != Some(&join)
            {
                frontiers[block].push(join);
                runner = dominators.immediate(block);
            }
        }
    }
    frontiers
}

fn place_phis(editor: &mut Editor<'_>, order: &[Block], variables: &[Variable]) -> Phis {
    let (frontiers, mut phis) = (frontiers(editor, order), Phis::new());
    for (index, variable) in variables.iter().enumerate() {
        let is_write = |access: &&Value| editor.body.values[**access].ty == Type::Void;
        let mut pending: Vec<_> = variable.accesses.iter().filter(is_write).filter_map(|&it| editor.home(it)).collect();
        pending.dedup();
        let mut joins = FxHashSet::default();
        while let Some(block) = pending.pop() {
            for &join in frontiers[block].iter().filter(|&&join| joins.insert(join)) {
                let edges = editor.dominators.predecessors(join);
                let operands = vec![variable.uninitialised(); edges.len()];
                let phi = Instruction {
                    blocks: edges.into(),
                    ..Instruction::new(Opcode::Phi, variable.ty.clone(), operands)
                };
                let first = editor.body.blocks[join].instructions[0];
                phis[join].push((index, editor.insert(phi, first)));
                pending.push(join);
            }
        }
    }
    phis
}

fn rename(editor: &mut Editor<'_>, order: &[Block], variables: &[Variable], phis: &Phis) {
    let mut owners = SecondaryMap::<Value, Option<usize>>::new();
    for (index, variable) in variables.iter().enumerate() {
        variable.accesses.iter().for_each(|&access| owners[access] = Some(index));
    }
    let mut edges = SecondaryMap::<Block, Vec<(Block, usize)>>::new();
    for &to in order {
        editor.dominators.predecessors(to).iter().enumerate().for_each(|(entry, &from)| edges[from].push((to, entry)));
    }
    let mut contents: Vec<Scoped<Operand>> = variables.iter().map(|_| Scoped::default()).collect();
    for &block in order {
        let current = |contents: &mut [Scoped<Operand>], editor: &Editor<'_>, index: usize| {
            let latest = contents[index].visible(&editor.dominators, block).next().cloned();
            latest.unwrap_or_else(|| variables[index].uninitialised())
        };
        phis[block].iter().for_each(|&(index, phi)| contents[index].push(&editor.dominators, block, phi.into()));
        for access in editor.instructions_of(&[block]) {
            let Some(index) = owners[access] else { continue };
            let instruction = &editor.body.values[access];
            match instruction.opcode {
                Opcode::Load(_) => editor.code.replace(access, &current(&mut contents, editor, index)),
                Opcode::Store(_) => contents[index].push(&editor.dominators, block, instruction.operands[0].clone()),
                _ => contents[index].push(&editor.dominators, block, variables[index].uninitialised()),
            }
        }
        for &(to, entry) in &edges[block] {
            for &(index, phi) in &phis[to] {
                editor.code.set_operand(phi, entry, current(&mut contents, editor, index));
            }
        }
    }
}
