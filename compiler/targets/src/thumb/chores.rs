//! The code of selected instructions, frames and jumps. No register is set aside for it.

use super::{
    IP, LR, PC, SP, Statement, Thumb,
    encoding::{AS_BITS, THREAD_WORD, in_block},
    meaning::{Alu, Op},
    operators::{Sequence, condition_at},
    relocation::{LOWER, THREAD_OFFSET, UPPER},
    row::{Indexing, Row},
};
use lockstep_codegen::{Arg, Chore, Inst};

const STACK: Arg = Arg::Reg(SP);

pub(super) struct Writer<'a>(pub &'a mut Vec<Inst>);

fn list(registers: &[Arg]) -> Arg {
    Arg::Imm(registers.iter().map(|it| if let Arg::Reg(number) = it { 1 << number } else { 0 }).sum())
}

/// The condition is the last operand of its user.
fn condition(inst: &Inst) -> u8 {
    let Some(&Arg::Imm(row)) = inst.args.last() else { unreachable!("it takes a condition") };
    condition_at(row as u16).expect("a condition")
}

/// A `pop` of `lr` and a return, as a `pop` of `pc`.
pub(super) fn popping_return(pop: &Inst, jump: &Inst) -> Option<Inst> {
    let is = |inst: &Inst, name| inst.row != THREAD_WORD && Row::at(inst.row).name == name;
    let popped = match pop.args[..] {
        _ if !is(jump, "bx") || jump.args[0] != Arg::Reg(LR) => return None,
        [Arg::Imm(list)] if is(pop, "pop") && list >> LR == 1 => list,
        [Arg::Reg(LR), STACK, Arg::Imm(4)] if is(pop, "ldr") && Row::at(pop.row).indexing == Indexing::After => 1 << LR,
        _ => return None,
    };
    Statement::new("pop", "L", &[Arg::Imm(popped ^ (1 << LR | 1 << PC))]).chosen(Thumb::V7M)
}

impl Writer<'_> {
    /// Gives whether there is such an instruction.
    fn attempt(&mut self, statement: Statement) -> bool {
        statement.chosen(Thumb::V7M).map(|inst| self.0.push(inst)).is_some()
    }

    fn put(&mut self, name: &'static str, shape: &str, args: &[Arg]) {
        assert!(self.attempt(Statement::new(name, shape, args)), "there is no `{name} {shape}` of {args:?}");
    }

    /// In the short form that sets the flags, if there is one.
    fn attempt_freely(&mut self, statement: Statement) -> bool {
        let short = Statement { has_suffix: true, ..statement.clone() }.chosen(Thumb::V7M);
        short.filter(|inst| Row::at(inst.row).size == 2).map(|inst| self.0.push(inst)).is_some()
            || self.attempt(statement)
    }

    pub fn chore(&mut self, chore: Chore) {
        match chore {
            Chore::Copy { to, from } => self.put("mov", "R, R", &[to, from]),
            Chore::Reload { to, base, offset } => self.access("ldr", to, base, offset),
            Chore::Spill { from, base, offset } => self.access("str", from, base, offset),
            Chore::AddOffset { to, base, offset } => self.add_offset(to, base, offset as i32),
            Chore::Selected(inst) => match Sequence::at(inst.row) {
                Some(sequence) => self.sequence(sequence, &inst),
                None => self.selected(inst),
            },
            Chore::Branch { inst, is_opposite, label } => {
                self.put(Row::branch_name(condition(&inst) ^ u8::from(is_opposite)), "#", &[label])
            }
            Chore::Push(registers) => self.put("push", "L", &[list(&registers)]),
            Chore::Pop(registers) => self.put("pop", "L", &[list(&registers)]),
            Chore::SaveVectors { .. } => unreachable!("this ABI asks for none"),
            Chore::Call(callee @ Arg::Reg(_)) => self.put("blx", "R", &[callee]),
            Chore::Call(callee) => self.put("bl", "#", &[callee]),
            Chore::TailCall(callee @ Arg::Reg(_)) => self.put("bx", "R", &[callee]),
            Chore::Jump(target @ Arg::Reg(_)) => self.put("mov", "R, R", &[Arg::Reg(PC), target]),
            Chore::TailCall(label) | Chore::Jump(label) | Chore::FarJump(label) => self.put("b", "#", &[label]),
            Chore::Return => self.put("bx", "R", &[Arg::Reg(LR)]),
            Chore::Trap => self.put("udf", "#", &[Arg::Imm(254)]),
        }
    }

    /// A byte of the offset at a time, from the top. It keeps the flags.
    fn add_offset(&mut self, to: Arg, base: Arg, offset: i32) {
        let (name, size) = (if offset < 0 { "sub" } else { "add" }, offset.unsigned_abs());
        let step = |size: u32| Statement::new(name, "R, R, #", &[to, base, Arg::Imm((size as i32).into())]);
        if offset == 0 {
            self.put("mov", "R, R", &[to, base]);
        } else if !self.attempt(step(size)) {
            let rest = size & (u32::MAX >> (size.leading_zeros() + 8));
            assert!(self.attempt(step(size - rest)), "a shifted byte is an immediate");
            self.add_offset(to, to, offset.signum() * rest as i32);
        }
    }

    /// A far load builds its address in its own register. A far store borrows one.
    fn access(&mut self, name: &'static str, data: Arg, base: Arg, offset: i64) {
        if self.attempt(Statement::new(name, "R, [R, #]", &[data, base, Arg::Imm(offset)])) {
            return;
        }
        let spare = (0..3).map(Arg::Reg).find(|it| ![data, base].contains(it)).filter(|_| name.starts_with("str"));
        spare.into_iter().for_each(|spare| self.put("push", "L", &[list(&[spare])]));
        let (address, offset) = (spare.unwrap_or(data), offset + if spare.is_some() && base == STACK { 4 } else { 0 });
        self.add_offset(address, base, (offset & !0xfff) as i32);
        self.put(name, "R, [R, #]", &[data, address, Arg::Imm(offset & 0xfff)]);
        spare.into_iter().for_each(|spare| self.put("pop", "L", &[list(&[spare])]));
    }

    fn selected(&mut self, mut inst: Inst) {
        let row = Row::at(inst.row);
        if row.reads_result() {
            inst.args.remove(0);
        }
        let statement = Statement::of(&inst, false);
        match (row.op, &inst.args[..]) {
            (Op::Load { .. } | Op::Store { .. }, &[data, base, Arg::Imm(offset)]) => {
                self.access(&row.name, data, base, offset)
            }
            (op, args) if !self.attempt_freely(statement) => {
                let (Op::Data(Alu::Add), &[to, base, Arg::Imm(offset)]) = (op, args) else {
                    unreachable!("the rules' proofs show that `{}` has these operands", row.name)
                };
                self.add_offset(to, base, offset as i32);
            }
            _ => {}
        }
    }

    /// Moves to `to`: the first value if the condition holds, and the second, if there is one, if not.
    fn conditional_moves(&mut self, condition: u8, to: Arg, values: &[Arg]) {
        let mask = if values.len() == 1 { 0b1000 } else { (!condition & 1) << 3 | 0b100 };
        self.put("it", "#", &[Arg::Imm((condition << 4 | mask).into())]);
        for (&value, condition) in values.iter().zip([condition, condition ^ 1]) {
            let shape = if let Arg::Reg(_) = value { "R, R" } else { "R, #" };
            let statement = Statement { is_in_block: true, ..Statement::new("mov", shape, &[to, value]) };
            self.0
                .push(in_block(statement.chosen(Thumb::V7M).expect("the rules' proofs show that it fits"), condition));
        }
    }

    fn sequence(&mut self, sequence: Sequence, inst: &Inst) {
        match (sequence, &inst.args[..]) {
            // No instruction has a relocation for this, so it lies in the code, where `pc` points.
            (Sequence::Address, &[to, offset @ Arg::Symbol { operator: THREAD_OFFSET, .. }]) => {
                self.put("mov", "R, R", &[to, Arg::Reg(PC)]);
                let skip = Statement::new("b", "#", &[Arg::Imm(2)]).chosen(Thumb::V7M).expect("it is near");
                self.0.push(Inst { row: skip.row | AS_BITS, ..skip });
                self.0.push(Inst::new(THREAD_WORD, &[offset]));
                self.put("ldr", "R, [R]", &[to, to]);
            }
            (Sequence::Address, &[to, Arg::Symbol { symbol, addend, .. }]) => {
                self.put("movw", "R, #", &[to, Arg::Symbol { symbol, addend, operator: LOWER }]);
                self.put("movt", "R, #", &[to, Arg::Symbol { symbol, addend, operator: UPPER }]);
            }
            (Sequence::Set, &[to, _]) => self.conditional_moves(condition(inst), to, &[Arg::Imm(1), Arg::Imm(0)]),
            (Sequence::Select | Sequence::SelectImmediate, &[to, _, value, _]) => {
                self.conditional_moves(condition(inst), to, &[value])
            }
            (Sequence::SignedHigh, &[to, a, b]) => self.put("smull", "R, R, R, R", &[Arg::Reg(IP), to, a, b]),
            (Sequence::UnsignedHigh, &[to, a, b]) => self.put("umull", "R, R, R, R", &[Arg::Reg(IP), to, a, b]),
            _ => unreachable!("it is a part of another instruction"),
        }
    }
}
