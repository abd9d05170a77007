//! The code of frames, spills, calls and jumps. No register is kept for it: an offset that needs one borrows it.

use super::{ID, LR, Op, R11, SP, format::Field, selected};
use lockstep_codegen::{Arg, Chore, Inst};

const STACK: Arg = Arg::Reg(SP);
/// The most that one instruction moves the stack pointer by.
const MAX_STEP: i64 = 4 * 0xffff;

struct Writer<'c>(&'c mut Vec<Inst>);

pub(super) fn expand(chore: Chore, code: &mut Vec<Inst>) {
    let mut writer = Writer(code);
    match chore {
        Chore::Copy { to: STACK, from } => writer.push(Op::Setsp, &[STACK, from]),
        Chore::Copy { to, from: Arg::Reg(ID) } => writer.thread_number(to),
        Chore::Push(saved) => writer.store(saved[0], STACK, 0),
        Chore::Pop(saved) => writer.load(saved[0], STACK, 0),
        Chore::Copy { to, from } => writer.add(to, from, 0),
        Chore::AddOffset { to, base, offset } => writer.add(to, base, offset),
        Chore::Reload { to, base, offset } => writer.load(to, base, offset),
        Chore::Spill { from, base, offset } => writer.store(from, base, offset),
        Chore::Selected(inst) => match inst.args[..] {
            [to, base, Arg::Imm(offset)] if is_based(inst.row) => match Op::at(inst.row) {
                Op::Ldwi => writer.load(to, base, offset),
                Op::Stwi => writer.store(to, base, offset),
                _ => writer.add(to, base, offset),
            },
            _ => selected::expand(&inst, code),
        },
        Chore::Branch { inst, is_opposite, label } => {
            let is_on_true = (Op::at(inst.row) == Op::Bt) != is_opposite;
            writer.push(if is_on_true { Op::Bt } else { Op::Bf }, &[inst.args[0], label]);
        }
        Chore::Call(callee @ Arg::Reg(_)) => writer.push(Op::Bla, &[callee]),
        Chore::Call(callee) => writer.push(Op::Bl, &[callee]),
        Chore::TailCall(target @ Arg::Reg(_)) | Chore::Jump(target @ Arg::Reg(_)) => writer.push(Op::Bau, &[target]),
        Chore::TailCall(label) | Chore::Jump(label) | Chore::FarJump(label) => writer.push(Op::Bu, &[label]),
        Chore::Return => writer.push(Op::Retsp, &[Arg::Imm(0)]),
        Chore::Trap => {
            writer.push(Op::Ldc, &[Arg::Reg(R11), Arg::Imm(0)]);
            writer.push(Op::Ecallf, &[Arg::Reg(R11)]);
        }
        _ => unreachable!("this ABI asks for no other"),
    }
}

/// One instruction saves the return address and takes the frame, and one undoes that and returns.
pub(super) fn shorten(code: &mut Vec<Inst>) {
    let on_link = |op| Inst::new(op, &[Arg::Reg(LR), STACK, Arg::Imm(0)]);
    if let [save, take, ..] = &code[..]
        && (save, Op::at(take.row)) == (&on_link(Op::Stwsp), Op::Extsp)
    {
        let both = Inst::new(Op::Entsp, &take.args[1..]);
        code.splice(..2, [both]);
    } else if let [rest @ .., release, restore, _] = &code[..]
        && (restore, Op::at(release.row), release.args[0]) == (&on_link(Op::Ldwsp), Op::Ldawsp, STACK)
    {
        *code = [rest, &[Inst::new(Op::Retsp, &release.args[2..])]].concat();
    }
}

/// Whether its second operand is a base, and its third an offset.
pub(super) fn is_based(row: u16) -> bool {
    [Op::Ldwi, Op::Stwi, Op::Addi, Op::Ldawi].map(u16::from).contains(&row)
}

impl Writer<'_> {
    fn push(&mut self, op: Op, args: &[Arg]) {
        self.0.push(Inst::new(op, args));
    }

    /// Writes the first of these instructions that can take the operands and so many bytes, if any can.
    fn first_of(&mut self, choices: &[(Op, i64)], registers: &[Arg]) -> bool {
        let fitting = choices.iter().find_map(|&(op, bytes)| {
            let (row, unit) = (op.row(), op.row().fields[registers.len()].unit());
            let args = [registers, &[Arg::Imm(bytes / unit)]].concat();
            let suits = |(field, &arg): (&Field, &Arg)| field.write(row.format, arg).is_some();
            (bytes % unit == 0 && row.fields.iter().zip(&args).all(suits)).then(|| Inst::new(op, &args))
        });
        fitting.map(|inst| self.0.push(inst)).is_some()
    }

    /// Lends a register that is none of `busy`. Meanwhile the stack pointer is a word lower.
    fn borrow(&mut self, busy: &[Arg], work: impl FnOnce(&mut Self, Arg)) {
        let lent = (0..=R11).rev().map(Arg::Reg).find(|register| !busy.contains(register)).expect("few are busy");
        self.add(STACK, STACK, -4);
        self.store(lent, STACK, 0);
        work(self, lent);
        self.load(lent, STACK, 0);
        self.add(STACK, STACK, 4);
    }

    /// Only `r11` can take it, which is the first to be lent.
    fn thread_number(&mut self, to: Arg) {
        let get = |writer: &mut Self, from| {
            writer.push(Op::Getid, &[from, Arg::Reg(ID)]);
            writer.add(to, from, 0);
        };
        if to == Arg::Reg(R11) { get(self, to) } else { self.borrow(&[to], get) }
    }

    fn constant(&mut self, to: Arg, value: u32) {
        let [upper, lower] = [value >> 16, value & 0xffff].map(|half| Arg::Imm(half.into()));
        if upper == Arg::Imm(0) {
            return self.push(Op::Ldc, &[to, lower]);
        }
        self.push(Op::Ldc, &[to, upper]);
        self.push(Op::Shli, &[to, to, Arg::Imm(16)]);
        self.borrow(&[to], |writer, part| {
            writer.push(Op::Ldc, &[part, lower]);
            writer.push(Op::Or, &[to, to, part]);
        });
    }

    fn add(&mut self, to: Arg, base: Arg, offset: i64) {
        let near = [(Op::Addi, offset), (Op::Subi, -offset), (Op::Ldawi, offset), (Op::Ldawbi, -offset)];
        match (to, base, offset) {
            (.., 0) if to == base => {}
            (STACK, ..) => {
                for done in (0..offset.abs()).step_by(MAX_STEP as usize) {
                    let words = Arg::Imm((offset.abs() - done).min(MAX_STEP) / 4);
                    if offset < 0 {
                        self.push(Op::Extsp, &[to, words])
                    } else {
                        self.push(Op::Ldawsp, &[to, to, words])
                    }
                }
            }
            (_, STACK, _) => {
                let words = offset.clamp(0, MAX_STEP) / 4;
                self.push(Op::Ldawsp, &[to, base, Arg::Imm(words)]);
                self.add(to, to, offset - 4 * words);
            }
            (.., 0) => self.push(Op::Mov, &[to, base]),
            _ if self.first_of(&near, &[to, base]) => {}
            _ if to == base => self.borrow(&[to], |writer, distance| {
                writer.constant(distance, offset as u32);
                writer.push(Op::Add, &[to, base, distance]);
            }),
            _ => {
                self.constant(to, offset as u32);
                self.push(Op::Add, &[to, base, to]);
            }
        }
    }

    fn load(&mut self, to: Arg, base: Arg, offset: i64) {
        if !self.first_of(&[(Op::Ldwsp, offset), (Op::Ldwi, offset)], &[to, base]) {
            self.add(to, base, offset);
            self.load(to, to, 0);
        }
    }

    fn store(&mut self, from: Arg, base: Arg, offset: i64) {
        if !self.first_of(&[(Op::Stwsp, offset), (Op::Stwi, offset)], &[from, base]) {
            self.borrow(&[from, base], |writer, address| {
                writer.add(address, base, offset + if base == STACK { 4 } else { 0 });
                writer.store(from, address, 0);
            });
        }
    }
}
