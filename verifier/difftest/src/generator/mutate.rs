//! Functions that differ a little from the user's own.

use super::{Batch, Builder, Features, Generator, vary::is_plain};
use crate::{Dice, draws, edit, isolate::isolate};
use lockstep_ir::{Block, Dominators, GlobalId, Module, Opcode, Operand, Type, Value};

/// The functions of a file that one batch draws on. The rest are left out, so that the compiler spends no time on them.
const ORIGINALS: usize = 40;

impl Generator {
    /// Mutants of some functions of `module`, which must define one.
    pub fn mutants(&self, module: &Module, seed: u64, number: u64, functions: usize) -> Batch {
        let mut draws = draws(seed, number);
        let (mut all, bytes): (Vec<_>, _) = (module.definitions().collect(), draws.next().expect("endless draws"));
        let mut dice = Dice::new(&bytes);
        let originals: Vec<_> = (0..ORIGINALS.min(all.len())).map(|_| all.swap_remove(dice.below(all.len()))).collect();
        let mut batch = Batch { module: module.clone(), ..Batch::default() };
        for bytes in draws.take(functions) {
            let mut dice = Dice::new(&bytes);
            self.add_mutant(&mut batch, dice.pick(&originals), &mut dice);
        }
        batch.module = isolate(&batch.module, &batch.functions).unwrap_or(batch.module);
        batch
    }

    fn add_mutant(&self, batch: &mut Batch, original: GlobalId, dice: &mut Dice<'_>) {
        let function = batch.module.globals[original].function().expect("a definition").clone();
        let in_place = Features::random(dice, self)
            - Features::BRANCHES
            - Features::LOOPS
            - Features::MEMORY
            - Features::EXCEPTIONS;
        let mut builder = Builder::new(self, batch, dice, in_place, function);
        builder.adopt_types();
        for _ in 0..builder.dice.within(1..=3) {
            builder.mutate();
        }
        let mutant = builder.finish();
        batch.functions.push(edit::add_variant(&mut batch.module, original, mutant));
    }
}

impl Builder<'_, '_> {
    /// Has new code use the types and numbers that the function has.
    fn adopt_types(&mut self) {
        let operands = self.body.instructions().flat_map(|(_, instruction)| &instruction.operands);
        let operands: Vec<_> = operands.filter(|operand| is_plain(self.body.type_of(operand))).collect();
        self.numbers.extend(operands.iter().filter_map(|operand| lockstep_rules::number(&self.batch.module, operand)));
        for slot in [0, 1] {
            let Some(ty) = self.dice.pick_any(operands.iter()).map(|operand| self.body.type_of(operand)) else {
                return;
            };
            match *ty.scalar() {
                Type::Int(width @ 2..) => self.widths[slot] = width,
                Type::Float(format) => self.formats[slot] = format,
                _ => {}
            }
            self.lanes[slot] = ty.vector_shape().map_or(self.lanes[slot], |(len, _)| len);
        }
    }

    fn mutate(&mut self) {
        let places = self.body.order.iter().flat_map(|&block| {
            self.body.blocks[block]
                .instructions
                .iter()
                .enumerate()
                .map(move |(position, &value)| (block, position, value))
        });
        let is_modelled =
            |&(_, _, value): &(Block, usize, Value)| !matches!(self.body.values[value].opcode, Opcode::Other(_));
        let Some((block, position, value)) = self.dice.pick_any(places.filter(is_modelled)) else { return };
        self.move_to(block, position);
        self.fuel = self.dice.within(0..=2);
        let mut instruction = self.body.values[value].clone();
        let is_phi = instruction.opcode == Opcode::Phi;
        if !is_phi && self.has(Features::RULES) {
            let root = self.plant();
            self.unused.extend(root);
        }
        match self.dice.below(8) {
            0 if !is_phi && self.has(Features::CALLS) => self.effectful_call(),
            1 if !is_phi && self.has(Features::PROMISES) => self.assume(),
            2 | 3 if !is_phi => self.wrap_operand(&mut instruction),
            _ => instruction = self.varied(instruction),
        }
        for leftover in std::mem::take(&mut self.unused) {
            self.observe(leftover);
        }
        self.body.values[value] = instruction;
    }

    /// Puts an operation between an instruction and one of its operands.
    fn wrap_operand(&mut self, instruction: &mut lockstep_ir::Instruction) {
        let free = edit::free_operands(&self.batch.module, instruction).into_iter();
        let plain = free.filter(|&at| is_plain(self.body.type_of(&instruction.operands[at])));
        let Some(position) = self.dice.pick_any(plain) else { return };
        let operand: &mut Operand = &mut instruction.operands[position];
        self.unused.push(operand.clone());
        self.fuel += 1;
        *operand = self.expression(&self.type_of(operand));
    }

    fn move_to(&mut self, block: Block, position: usize) {
        (self.block, self.position) = (block, position);
        let dominators = Dominators::new(&self.body);
        let above = std::iter::successors(dominators.immediate(block), |&block| dominators.immediate(block));
        let earlier =
            above.flat_map(|block| self.body.blocks[block].instructions.split_last().map_or(&[][..], |s| s.1));
        self.scope = earlier.chain(&self.body.blocks[block].instructions[..position]).copied().collect();
    }
}
