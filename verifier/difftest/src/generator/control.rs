//! Branches, loops and exceptions, each as an expression.

use super::{Builder, Features, constants::number, memory::POINTER, ordered::unmodelled};
use lockstep_ir::{
    Access, BinaryOp, Block, ConstantKind, Instruction, IntPredicate, Opcode, Operand, StructType, Type, Value,
};

/// A loop goes on while the predicate holds of its counter and the limit.
struct Count {
    start: Operand,
    step: i64,
    predicate: IntPredicate,
    limit: Operand,
    /// The loop's accesses use the counter.
    is_index: bool,
}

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
        let counted = self.integer_type();
        let step = self.dice.pick(&[1, 1, 1, -1, -1, 2, 3]);
        let (mut start, mut limit) = (number(&counted, 0), number(&counted, step * i64::from(self.dice.within(1..=6))));
        match self.dice.below(4) {
            0 => start = self.leaf(&counted),
            1 | 2 => limit = self.leaf(&counted),
            _ => {}
        }
        let predicate = self.dice.pick(&if step > 0 { [Ne, Slt, Ult, Sle, Ule] } else { [Ne, Sgt, Ugt, Sge, Sgt] });
        Some(self.loop_of_phis(ty, Count { start, step, predicate, limit, is_index: false }))
    }

    pub fn array_loop(&mut self, ty: &Type) -> Option<Operand> {
        let count = self.array_count();
        Some(self.loop_of_phis(ty, count))
    }

    fn array_count(&mut self) -> Count {
        let counted = Type::Int(self.dice.pick(&[64, 32, 8]));
        let limit =
            if self.dice.one_in(2) { self.leaf(&counted) } else { number(&counted, self.dice.within(2..=4).into()) };
        let predicate = self.dice.pick(&[IntPredicate::Slt, IntPredicate::Ult, IntPredicate::Ne]);
        Count { start: number(&counted, 0), step: 1, predicate, limit, is_index: true }
    }

    /// A `for` loop as a front end writes it.
    pub fn slot_loop(&mut self, ty: &Type) -> Option<Operand> {
        ty.scalar().number_width().filter(|width| width.is_multiple_of(8))?;
        let count = Count { is_index: self.has(Features::ARRAYS), ..self.array_count() };
        self.start_a_loop();
        let (counted, initial) = (self.type_of(&count.start), self.value_or_constant(ty));
        let access = || Access { align: Some(1), atomic: None };
        let load =
            |builder: &mut Self, slot: Value, ty: &Type| builder.push(Opcode::Load(access()), ty, vec![slot.into()]);
        let store = |builder: &mut Self, slot: Value, value| {
            builder.push(Opcode::Store(access()), &Type::Void, vec![value, slot.into()])
        };
        let [counter, carried] = [&counted, ty].map(|ty| self.stack_slot(ty.clone(), 1));
        store(self, counter, count.start.clone());
        store(self, carried, initial);
        let [header, inside, exit] = [(); 3].map(|()| self.new_block());
        self.terminate(Opcode::Br, Vec::new(), &[header]);
        self.enter(header);
        let now = load(self, counter, &counted);
        self.test(&count, &now, [inside, exit]);
        self.enter(inside);
        self.scoped(|builder| {
            let (now, so_far) = (load(builder, counter, &counted), load(builder, carried, ty));
            let updated = builder.iteration(&count, &now, &so_far);
            store(builder, carried, updated);
            let next = builder.push(Opcode::Binary(BinaryOp::Add), &counted, vec![now, number(&counted, count.step)]);
            store(builder, counter, next)
        });
        self.terminate(Opcode::Br, Vec::new(), &[header]);
        self.enter(exit);
        Some(load(self, carried, ty))
    }

    /// Unrolling multiplies, so a second loop is rare.
    fn start_a_loop(&mut self) {
        if !self.dice.one_in(6) || self.generator.stays_provable {
            self.features -= Features::LOOPS | Features::ARRAYS | Features::SLOTS;
        }
    }

    /// The body of a loop, which gives the next value to carry.
    fn iteration(&mut self, count: &Count, counter: &Operand, carried: &Operand) -> Operand {
        let (ty, outer) = (self.type_of(carried), self.index.clone());
        self.scoped(|builder| {
            builder.unused = vec![counter.clone(), carried.clone()];
            builder.fuel += 1;
            if count.is_index {
                builder.index = Some(counter.clone());
                let element = builder.load(&ty);
                builder.unused.extend(element);
            }
            let updated = builder.expression(&ty);
            if count.is_index && builder.dice.one_in(2) {
                builder.write_memory();
            }
            builder.statements();
            builder.index = outer;
            updated
        })
    }

    fn test(&mut self, count: &Count, counter: &Operand, successors: [Block; 2]) {
        let goes_on = self.push(Opcode::ICmp(count.predicate), &Type::BOOL, vec![counter.clone(), count.limit.clone()]);
        self.terminate(Opcode::Br, vec![goes_on], &successors);
    }

    fn loop_of_phis(&mut self, ty: &Type, count: Count) -> Operand {
        self.start_a_loop();
        let (counted, start, step) = (self.type_of(&count.start), count.start.clone(), count.step);
        let (initial, before, header) = (self.value_or_constant(ty), self.block, self.new_block());
        self.terminate(Opcode::Br, Vec::new(), &[header]);
        self.enter(header);
        let (counter, carried) = (self.phi(&counted, vec![(start, before)]), self.phi(ty, vec![(initial, before)]));
        let (exit, tests_first) = (self.new_block(), self.dice.one_in(2));
        if tests_first {
            let inside = self.new_block();
            self.test(&count, &counter, [inside, exit]);
            self.enter(inside);
        }
        let updated = self.iteration(&count, &counter, &carried);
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
            self.test(&count, &next, [header, exit]);
        }
        self.enter(exit);
        if tests_first { carried } else { updated }
    }

    /// The landing pad cleans up and goes on unwinding, or catches and gives another value.
    pub fn invoke(&mut self, ty: &Type) -> Option<Operand> {
        let call = match self.has(Features::DEFINITIONS) {
            true => self.call_of_a_new_function(ty),
            false => self.batch.module.call(&self.body, &format!("get.{}", ty.suffix()), ty.clone(), Vec::new()),
        };
        let Opcode::Call(details) = call.opcode.clone() else { return None };
        let (before, [normal, pad]) = (self.block, [(); 2].map(|()| self.new_block()));
        let result = self.emit(Instruction { opcode: Opcode::Invoke(details), blocks: [normal, pad].into(), ..call });
        self.scope.pop();
        let mut incoming = vec![(result, before)];
        self.enter(pad);
        let exception = StructType { name: None, fields: vec![POINTER, Type::Int(32)], packed: false, opaque: false };
        let exception = Type::Struct(exception.into());
        self.scoped(|builder| {
            let catches = builder.dice.one_in(2);
            let (clause, operands) = match catches {
                true => ("catch ptr {}", vec![ConstantKind::Zero.of(&POINTER).into()]),
                false => ("cleanup", Vec::new()),
            };
            let thrown =
                builder.emit(unmodelled("landingpad", &format!(" {exception} {clause}"), &exception, operands));
            builder.scope.pop();
            builder.statements();
            if catches {
                incoming.push((builder.value_or_constant(ty), builder.block));
                builder.terminate(Opcode::Br, Vec::new(), &[normal]);
            } else {
                builder.emit(unmodelled("resume", &format!(" {exception} {{}}"), &Type::Void, vec![thrown.clone()]));
            }
            thrown
        });
        self.enter(normal);
        Some(self.phi(ty, incoming))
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
