//! The `sccp` pass: finds the values that are constant if only the edges that can be taken are counted.

use crate::{
    Pass,
    analysis::order::Order,
    cleanup::{chosen_successor, fold_branches, remove_unreachable_blocks},
    editor::Editor,
    fold::{fold, inputs},
    steps::{EachFunction, Steps},
};
use cranelift_entity::{EntitySet, SecondaryMap};
use lockstep_ir::{Block, Constant, Instruction, Opcode, Operand, Value};
use lockstep_rules::number;
use rustc_hash::{FxHashMap, FxHashSet};

pub const PASS: Pass = Pass::of_steps("sccp", &[CONSTANT, BRANCH, UNREACHABLE], |_| Box::new(EachFunction(run)));

const CONSTANT: &str = "sccp.constant";
const BRANCH: &str = "sccp.branch";
const UNREACHABLE: &str = "sccp.unreachable";

/// `undef` and `poison` are constants like any other, so nothing is assumed of them that a later read could belie.
#[derive(Clone, Default, PartialEq)]
enum Fact {
    #[default]
    NotReached,
    Always(Constant),
    Varies,
}

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    let facts = Propagation::solve(editor);
    for value in editor.instructions_of(&Order::new(&editor.body).blocks) {
        if let Fact::Always(constant) = &facts[value]
            && steps.take(CONSTANT)
        {
            editor.replace(value, &constant.clone().into());
        }
    }
    fold_branches(editor, steps, BRANCH);
    remove_unreachable_blocks(editor, steps, UNREACHABLE);
}

struct Propagation<'a> {
    editor: &'a Editor<'a>,
    facts: SecondaryMap<Value, Fact>,
    reached: EntitySet<Block>,
    taken: FxHashSet<(Block, Block)>,
    /// For each edge, the phis that it feeds and the position of its entry.
    entries: FxHashMap<(Block, Block), Vec<(Value, usize)>>,
    /// Instructions to look at again, each with the operand that changed.
    pending: Vec<(Value, usize)>,
}

impl<'a> Propagation<'a> {
    fn solve(editor: &'a Editor<'a>) -> SecondaryMap<Value, Fact> {
        let (facts, reached, taken, entries, pending) = Default::default();
        let mut state = Self { editor, facts, reached, taken, entries, pending };
        editor.body.params.iter().for_each(|&param| state.facts[param] = Fact::Varies);
        for &block in &editor.body.order {
            for phi in editor.phis(block) {
                for (position, &from) in editor.body.values[phi].blocks.iter().enumerate() {
                    state.entries.entry((from, block)).or_default().push((phi, position));
                }
            }
        }
        state.reach(editor.body.entry());
        while let Some((value, position)) = state.pending.pop() {
            state.visit(value, position);
        }
        state.facts
    }

    fn reach(&mut self, block: Block) {
        if self.reached.insert(block) {
            self.pending.extend(self.editor.instructions(block).rev().map(|value| (value, 0)));
        }
    }

    fn fact(&self, operand: &Operand) -> Fact {
        match operand {
            Operand::Local(value) => self.facts[*value].clone(),
            Operand::Constant(constant) => Fact::Always(constant.clone()),
            _ => Fact::Varies,
        }
    }

    fn visit(&mut self, value: Value, position: usize) {
        let editor = self.editor;
        let Some(block) = editor.home(value).filter(|&block| self.reached.contains(block)) else { return };
        let instruction = &editor.body.values[value];
        if instruction.opcode.is_terminator() {
            self.follow(block, instruction);
        }
        let found = match instruction.opcode {
            _ if self.facts[value] == Fact::Varies => return,
            Opcode::Phi if !self.taken.contains(&(instruction.blocks[position], block)) => return,
            Opcode::Phi => self.fact(&instruction.operands[position]),
            _ => self.compute(instruction),
        };
        let known = &mut self.facts[value];
        if found != Fact::NotReached && found != *known {
            *known = if *known == Fact::NotReached { found } else { Fact::Varies };
            self.pending.extend(editor.uses(value));
        }
    }

    fn follow(&mut self, block: Block, terminator: &Instruction) {
        let is_branch = matches!(terminator.opcode, Opcode::Br | Opcode::Switch);
        let chosen = match terminator.operands.first().filter(|_| is_branch).map(|condition| self.fact(condition)) {
            Some(Fact::NotReached) => return,
            Some(Fact::Always(condition)) => chosen_successor(self.editor.module, terminator, &condition.into()),
            _ => None,
        };
        for &successor in terminator.blocks.iter().filter(|&&other| chosen.is_none_or(|chosen| chosen == other)) {
            if self.taken.insert((block, successor)) {
                self.reach(successor);
                self.pending.extend(self.entries.remove(&(block, successor)).unwrap_or_default());
            }
        }
    }

    fn compute(&self, instruction: &Instruction) -> Fact {
        use Opcode::*;
        if instruction.opcode.is_terminator()
            || matches!(instruction.opcode, Load(_) | Store(_) | Alloca { .. } | Other(_))
        {
            return Fact::Varies;
        }
        if instruction.opcode == Select {
            match self.fact(&instruction.operands[0]) {
                Fact::NotReached => return Fact::NotReached,
                Fact::Always(condition) => {
                    if let Some(condition) = number(self.editor.module, &condition.into()) {
                        return self.fact(&instruction.operands[if condition.is_one() { 1 } else { 2 }]);
                    }
                }
                Fact::Varies => {}
            }
        }
        let facts: Vec<_> = inputs(instruction).iter().map(|input| self.fact(input)).collect();
        if facts.contains(&Fact::Varies) {
            return Fact::Varies;
        }
        let mut on_constants = instruction.clone();
        let first = usize::from(matches!(instruction.opcode, Call(_)));
        for (operand, fact) in on_constants.operands[first..].iter_mut().zip(facts) {
            let Fact::Always(constant) = fact else { return Fact::NotReached };
            *operand = constant.into();
        }
        fold(self.editor, &on_constants).map_or(Fact::Varies, Fact::Always)
    }
}
