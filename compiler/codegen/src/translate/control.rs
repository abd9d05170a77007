//! Phis, branches and switches.

use super::{Leaves, Translator, memory::Pointer};
use crate::{
    Fallible,
    dag::{Exit, Extension, Kind, Operands, constant},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{BinaryOp::*, Block, Instruction, IntPredicate, Opcode, Operand, Value};
use lockstep_rules::NodeOp;

const MAX_CHAIN: usize = 3;
const MIN_TABLE_CASES: usize = 6;
/// A table has at most this many entries for each case.
const MAX_SPARSENESS: u64 = 3;

type Case = (Bits, Block);

impl Translator<'_> {
    /// How a value is kept between blocks.
    fn kept(&self, width: u32) -> Extension {
        match width {
            1 => Extension::Zero(1),
            32 if self.has_words() => Extension::Sign(32),
            _ => Extension::Any,
        }
    }

    pub(super) fn phi(&mut self, phi: Value, widths: &[u32]) -> Leaves {
        let leaf = |&width: &u32| {
            let inputs: Vec<_> =
                (0..self.word_count(width)).map(|_| self.dag.word(Kind::Input(self.kept(width)), [])).collect();
            self.outline.blocks[self.dag.place.block].params.extend(inputs.iter().map(|&input| (input, phi)));
            self.join(&inputs.into_iter().map(Operand::from).collect::<Operands>(), width)
        };
        widths.iter().map(leaf).collect()
    }

    pub(super) fn exit(&mut self, exit: Exit, operands: impl IntoIterator<Item = Operand>, successors: &[usize]) {
        self.effect(Kind::Exit(exit), operands);
        self.outline.blocks[self.dag.place.block].successors = successors.into();
    }

    pub(super) fn terminator(&mut self, instruction: &Instruction) -> Fallible<()> {
        match (&instruction.opcode, &instruction.operands[..], &instruction.blocks[..]) {
            (Opcode::Ret, result, _) => self.ret(result.first()),
            (Opcode::Br, [], &[target]) => self.jump(target),
            (Opcode::Br, [condition], &[then, otherwise]) => {
                let condition = self.scalar(condition)?;
                let mut edges: Vec<_> = self.fork(condition).into_iter().zip([then, otherwise]).collect();
                // The edge to the next block comes last, where it needs no jump.
                edges.sort_by_key(|&(_, target)| Some(target) == self.current.1);
                edges.into_iter().try_for_each(|(edge, target)| self.edge(edge, target))
            }
            (Opcode::Switch, [value, cases @ ..], [default, targets @ ..]) => {
                let value = self.scalar(value)?;
                let width = self.dag.promoted(self.dag.width(&value));
                let number = |case| lockstep_rules::number(self.context.module, case).expect("a case is a number");
                let mut cases: Vec<_> =
                    cases.iter().map(|case| number(case).resize_signed(width)).zip(targets.iter().copied()).collect();
                cases.sort_by_key(|(case, _)| case.xor(&Bits::signed_min(width)));
                let value = self.resize(&value, width, Extension::Sign(0));
                self.switch(&value, &cases, *default)
            }
            _ => {
                self.exit(Exit::Unreachable, [], &[]);
                Ok(())
            }
        }
    }

    /// Ends the block, and gives new ones for true and for false.
    fn fork(&mut self, condition: Operand) -> [usize; 2] {
        let (edges, branch) =
            ([self.new_block(), self.new_block()], self.dag.word(Kind::node(NodeOp::Branch), [condition]));
        self.exit(Exit::Branch, [branch.into()], &edges);
        edges
    }

    fn edge(&mut self, edge: usize, target: Block) -> Fallible<()> {
        self.enter(edge);
        self.jump(target)
    }

    fn jump(&mut self, target: Block) -> Fallible<()> {
        let (body, mut words) = (self.body, Operands::new());
        let instructions = body.blocks[target].instructions.iter().map(|&value| &body.values[value]);
        for phi in instructions.filter(|instruction| instruction.opcode == Opcode::Phi) {
            let position =
                phi.blocks.iter().position(|&from| from == self.current.0).expect("a phi lists each predecessor");
            for leaf in self.leaves(&phi.operands[position])? {
                words.extend(self.split(&leaf, self.kept(self.dag.width(&leaf))));
            }
        }
        self.exit(Exit::Jump, words, &[self.blocks[target]]);
        Ok(())
    }

    /// `cases` are in signed order.
    fn switch(&mut self, value: &Operand, cases: &[Case], default: Block) -> Fallible<()> {
        let (Some((first, target)), Some((last, _))) = (cases.first(), cases.last()) else { return self.jump(default) };
        let is_dense = last.sub(first).to_u64().is_some_and(|span| span < MAX_SPARSENESS * cases.len() as u64);
        if cases.len() >= MIN_TABLE_CASES && is_dense {
            return self.jump_table(value, cases, default);
        }
        let (lower, upper) = cases.split_at(if cases.len() <= MAX_CHAIN { 1 } else { cases.len() / 2 });
        let condition = match lower {
            [_] => self.compare(IntPredicate::Eq, value, &constant(first.clone())),
            _ => self.compare(IntPredicate::Slt, value, &constant(upper[0].0.clone())),
        };
        let [then, otherwise] = self.fork(condition);
        self.enter(then);
        if lower.len() == 1 { self.jump(*target) } else { self.switch(value, lower, default) }?;
        self.enter(otherwise);
        self.switch(value, upper, default)
    }

    fn jump_table(&mut self, value: &Operand, cases: &[Case], default: Block) -> Fallible<()> {
        let (first, span) = (&cases[0].0, cases[cases.len() - 1].0.sub(&cases[0].0));
        let mut targets = vec![default; span.low_u64() as usize + 1];
        cases.iter().for_each(|(case, target)| targets[case.sub(first).low_u64() as usize] = *target);
        let index = self.binary(Sub, value, &constant(first.clone()));
        let is_outside = self.compare(IntPredicate::Ugt, &index, &constant(span));
        let [outside, inside] = self.fork(is_outside);
        self.edge(outside, default)?;
        self.enter(inside);

        let mut distinct = targets.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let edges: Vec<_> = distinct.iter().map(|_| self.new_block()).collect();
        let entries = targets.iter().map(|target| edges[distinct.partition_point(|known| known < target)]);
        let (symbol, len) = (self.context.unit.fresh_label(), self.context.backend.jump_table_entry_len());
        self.outline.tables.push((symbol, entries.collect()));
        let (table, index) = (
            self.symbol(Kind::Global { symbol, size: 0, aligned_bits: len.ilog2() as u8, is_thread_local: false }),
            self.resize(&index, self.word_bits, Extension::Any),
        );
        let offset = self.with_number(Mul, &index, len.into());
        let entry = Pointer::plain(self.binary(Add, &table, &offset), len.into());
        let address = self.load_piece(&entry, (0, len), true);
        self.exit(Exit::Indirect, [address], &edges);
        edges.into_iter().zip(distinct).try_for_each(|(edge, target)| self.edge(edge, target))
    }
}
