//! Branches and loops, each as an expression whose result is a phi.

use super::{Builder, Features, constants::number};
use lockstep_ir::{BinaryOp, Block, ConstantKind, Instruction, IntPredicate, Opcode, Operand, Type};

impl Builder<'_, '_> {
    pub fn branches(&mut self, ty: &Type) -> Option<Operand> {
        self.fuel = self.fuel.saturating_sub(1);
        let (opcode, operands) = if self.dice.one_in(4) {
            let tested = self.integer_type();
            let mut cases: Vec<_> = (0..self.dice.within(1..=3)).map(|_| self.bits(&tested)).collect();
            cases.sort();
            cases.dedup();
            let cases = cases.into_iter().map(|case| ConstantKind::Bits(case).of(&tested).into());
            (Opcode::Switch, [self.value(&tested)].into_iter().chain(cases).collect())
        } else {
            (Opcode::Br, vec![self.condition(&Type::BOOL)])
        };
        let arms: Vec<_> = (0..operands.len().max(2)).map(|_| self.new_block()).collect();
        let join = self.new_block();
        self.terminate(opcode, operands, &arms);
        let mut incoming = Vec::new();
        for arm in arms {
            self.enter(arm);
            if !incoming.is_empty() && self.dice.one_in(12) {
                self.terminate(Opcode::Unreachable, Vec::new(), &[]);
                continue;
            }
            let value = self.scoped(|builder| {
                if builder.dice.one_in(2) {
                    builder.statements();
                }
                if builder.dice.one_in(3) { builder.constant(ty).into() } else { builder.expression(ty) }
            });
            incoming.push((value, self.block));
            self.terminate(Opcode::Br, Vec::new(), &[join]);
        }
        self.enter(join);
        Some(self.phi(ty, incoming))
    }

    /// Carries a value through a loop whose counter nearly always reaches its limit.
    pub fn counted_loop(&mut self, ty: &Type) -> Option<Operand> {
        use IntPredicate::*;
        // Unrolling multiplies, so a second loop is rare.
        if !self.dice.one_in(6) {
            self.features -= Features::LOOPS;
        }
        let counted = self.integer_type();
        let step = self.dice.pick(&[1, 1, 1, -1, -1, 2, 3]);
        let (mut start, mut limit) = (number(&counted, 0), number(&counted, step * i64::from(self.dice.within(1..=6))));
        match self.dice.below(4) {
            0 => start = self.leaf(&counted),
            1 | 2 => limit = self.leaf(&counted),
            _ => {}
        }
        let predicate = self.dice.pick(&if step > 0 { [Ne, Slt, Ult, Sle, Ule] } else { [Ne, Sgt, Ugt, Sge, Sgt] });
        let (initial, before, header) = (self.value_or_constant(ty), self.block, self.new_block());
        self.terminate(Opcode::Br, Vec::new(), &[header]);
        self.enter(header);
        let (counter, carried) = (self.phi(&counted, vec![(start, before)]), self.phi(ty, vec![(initial, before)]));
        let (exit, tests_first) = (self.new_block(), self.dice.one_in(2));
        let test = |builder: &mut Self, counter: &Operand, next: Block| {
            let goes_on = builder.push(Opcode::ICmp(predicate), &Type::BOOL, vec![counter.clone(), limit.clone()]);
            builder.terminate(Opcode::Br, vec![goes_on], &[next, exit]);
        };
        if tests_first {
            let inside = self.new_block();
            test(self, &counter, inside);
            self.enter(inside);
        }
        let updated = self.scoped(|builder| {
            builder.unused = vec![counter.clone(), carried.clone()];
            builder.fuel += 1;
            let updated = builder.expression(ty);
            builder.statements();
            updated
        });
        let next = self.push(Opcode::Binary(BinaryOp::Add), &counted, vec![counter.clone(), number(&counted, step)]);
        for (phi, value) in [(&counter, &next), (&carried, &updated)] {
            let &Operand::Local(phi) = phi else { unreachable!("a phi is an instruction") };
            let phi = &mut self.body.values[phi];
            phi.operands.push(value.clone());
            phi.blocks = [before, self.block].into();
        }
        if tests_first {
            self.scope.pop();
            self.terminate(Opcode::Br, Vec::new(), &[header]);
        } else {
            test(self, &next, header);
        }
        self.enter(exit);
        Some(if tests_first { carried } else { updated })
    }

    /// What is made inside cannot be used afterwards.
    fn scoped(&mut self, make: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let (visible, unused) = (self.scope.len(), std::mem::take(&mut self.unused));
        let result = make(self);
        self.scope.truncate(visible);
        self.unused = unused;
        result
    }

    fn new_block(&mut self) -> Block {
        self.body.blocks.push(Default::default())
    }

    fn enter(&mut self, block: Block) {
        self.body.order.push(block);
        (self.block, self.position) = (block, 0);
    }

    fn terminate(&mut self, opcode: Opcode, operands: Vec<Operand>, successors: &[Block]) {
        self.emit(Instruction { blocks: successors.into(), ..Instruction::new(opcode, Type::Void, operands) });
        self.scope.pop();
    }

    fn phi(&mut self, ty: &Type, incoming: Vec<(Operand, Block)>) -> Operand {
        let (operands, blocks): (Vec<_>, Vec<_>) = incoming.into_iter().unzip();
        self.emit_with_flags(Instruction {
            blocks: blocks.into(),
            ..Instruction::new(Opcode::Phi, ty.clone(), operands)
        })
    }
}
