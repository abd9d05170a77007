//! From what the compiler asks for to rows of the table: copies, frames, jumps, and the instructions of rules.

use super::{
    abi::{SCRATCH, VECTOR_ARGUMENTS_LEN},
    encoding,
    field::Kind,
    register::{LINK, SP, THREAD, VECTORS, ZERO},
    relocation,
    row::{Amount, Change, Meaning, Modifier, Row, Test},
    selectable::{FIRST_CONDITION, NOT, named},
};
use lockstep_codegen::{
    Arg::{self, Imm, Reg},
    Chore, Inst,
};
use lockstep_rules::Gives;

pub(super) struct Writer<'a>(pub &'a mut Vec<Inst>);

/// Gives the operands of a rule's instruction the places of the row's fields.
fn as_row(mut inst: Inst) -> Inst {
    let row = Row::at(inst.row);
    if row.is_tied() {
        inst.args.remove(1);
    } else if row.gives() == Some(Gives::Flags) && row.overwrites_first() {
        inst.args.insert(0, Reg(ZERO));
    }
    // A condition comes last, after any number of negations.
    if let Some(position) = row.fields.iter().position(|field| field.kind() == Some(Kind::Condition)) {
        let code = |arg| match arg {
            Imm(number) if number != NOT.into() => number - i64::from(FIRST_CONDITION),
            _ => 1,
        };
        let condition = inst.args.drain(position..).fold(0, |all, arg| all ^ code(arg));
        inst.args.push(Imm(condition));
    }
    inst
}

impl Writer<'_> {
    fn emit(&mut self, name: &str, args: &[Arg]) {
        self.0.push(Inst::new(named(name), args));
    }

    pub fn chore(&mut self, chore: Chore) {
        match chore {
            Chore::Copy { to, from: from @ Reg(THREAD) } => self.emit("mrs", &[to, from]),
            Chore::Copy { to, from } if [to, from].contains(&Reg(SP)) => self.emit("addi", &[to, from, Imm(0)]),
            Chore::Copy { to, from } => self.emit("orr", &[to, Reg(ZERO), from, Imm(0)]),
            Chore::Reload { to, base, offset } => self.access(named("ldr"), to, base, offset),
            Chore::Spill { from, base, offset } => self.access(named("str"), from, base, offset),
            Chore::AddOffset { to, base, offset } => self.add_offset(to, base, offset),
            Chore::Selected(inst) => self.selected(as_row(inst)),
            Chore::Branch { inst, is_opposite, label } => self.branch(as_row(inst), is_opposite, label),
            Chore::Push(registers) => self.push_or_pop(["str_before", "stp_before"], &registers, -16),
            Chore::Pop(registers) => self.push_or_pop(["ldr_after", "ldp_after"], &registers, 16),
            Chore::SaveVectors { base, offset } => {
                self.add_offset(Reg(SCRATCH), base, offset);
                for first in (0..(VECTOR_ARGUMENTS_LEN / 16) as u8).step_by(2) {
                    let [a, b] = [first, first + 1].map(|index| Reg(VECTORS + index));
                    self.emit("stpq", &[a, b, Reg(SCRATCH), Imm(16 * i64::from(first))]);
                }
            }
            Chore::Call(callee @ Reg(_)) => self.emit("blr", &[callee]),
            Chore::Call(callee) => self.emit("bl", &[callee]),
            Chore::TailCall(target) | Chore::Jump(target) | Chore::FarJump(target) => {
                self.emit(if matches!(target, Reg(_)) { "br" } else { "b" }, &[target])
            }
            Chore::Return => self.emit("ret", &[Reg(LINK)]),
            Chore::Trap => self.emit("brk", &[Imm(1)]),
        }
    }

    fn push_or_pop(&mut self, names: [&str; 2], registers: &[Arg], offset: i64) {
        self.emit(names[registers.len() - 1], &[registers, &[Reg(SP), Imm(offset)]].concat());
    }

    fn selected(&mut self, inst: Inst) {
        match inst.args[..] {
            [to, base, Imm(offset)] if inst.row == named("addi") => self.add_offset(to, base, offset),
            [data, base, Imm(offset)] if Row::at(inst.row).based_access().is_some() => {
                self.access(inst.row, data, base, offset)
            }
            // The address of a weak symbol is loaded from the global offset table.
            [data, base, slot @ Arg::Symbol { operator, .. }] if relocation::operator_name(operator) == "got_lo12" => {
                let is_access = Row::at(inst.row).based_access().is_some();
                self.emit("ldr", &[if is_access { Reg(SCRATCH) } else { data }, base, slot]);
                self.0.extend(is_access.then(|| Inst::new(inst.row, &[data, Reg(SCRATCH), Imm(0)])));
            }
            // A thread-local symbol stands for its offset, whose upper part no `adrp` can give.
            [to, symbol @ Arg::Symbol { operator, .. }] if relocation::is_thread_local(operator) => {
                self.emit("movz", &[to, Imm(0), Imm(0)]);
                self.emit("addi_lsl12", &[to, to, symbol]);
            }
            _ => self.0.push(inst),
        }
    }

    fn branch(&mut self, mut inst: Inst, is_opposite: bool, label: Arg) {
        let row = Row::at(inst.row);
        match (row.meaning, &mut inst.args[..]) {
            _ if !is_opposite => {}
            (Meaning::Branch(Test::Register { is_set }), _) => {
                let opposite = Meaning::Branch(Test::Register { is_set: !is_set });
                inst.row =
                    Row::all().find(|(_, it)| it.meaning == opposite && it.fields == row.fields).expect("a twin").0;
            }
            (_, [Imm(condition)]) => *condition ^= 1,
            _ => unreachable!("a branch tests a register or the flags"),
        }
        inst.args.push(label);
        self.0.push(inst);
    }

    /// The offset has 32 bits.
    fn offset_in_scratch(&mut self, offset: i64) {
        let low = if offset < 0 { !offset } else { offset } & 0xffff;
        self.emit(if offset < 0 { "movn" } else { "movz" }, &[Reg(SCRATCH), Imm(low), Imm(0)]);
        if !(-0x10000..0x10000).contains(&offset) {
            self.emit("movk", &[Reg(SCRATCH), Imm(offset >> 16 & 0xffff), Imm(16)]);
        }
    }

    fn add_offset(&mut self, to: Arg, mut base: Arg, offset: i64) {
        let ([high, low], size) =
            (if offset < 0 { ["subi_lsl12", "subi"] } else { ["addi_lsl12", "addi"] }, offset.abs());
        if size >> 24 != 0 {
            self.offset_in_scratch(offset);
            return self.emit("add_uxtx", &[to, base, Reg(SCRATCH), Imm(0)]);
        } else if size >> 12 != 0 {
            self.emit(high, &[to, base, Imm(size >> 12)]);
            base = to;
        }
        if size & 0xfff != 0 || to != base {
            self.emit(low, &[to, base, Imm(size & 0xfff)]);
        }
    }

    /// The access of this row, in whichever form reaches the offset.
    fn access(&mut self, number: u16, data: Arg, base: Arg, offset: i64) {
        let like = Row::at(number);
        let forms = || Row::all().filter(|(_, row)| row.meaning == like.meaning && row.fields[0] == like.fields[0]);
        let direct = [number].into_iter().chain(forms().map(|(number, _)| number));
        if let Some(inst) =
            direct.map(|number| Inst::new(number, &[data, base, Imm(offset)])).find(|it| encoding::word(it).is_ok())
        {
            return self.0.push(inst);
        }
        self.offset_in_scratch(offset);
        let indexed =
            forms().find(|(_, row)| row.modifier == Some(Modifier { change: Change::Lsl, amount: Amount::Zero }));
        self.0.push(Inst::new(indexed.expect("each access has an indexed form").0, &[data, base, Reg(SCRATCH)]));
    }
}
