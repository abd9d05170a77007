//! What the shared compiler needs of this target: the ELF ABI, and the code of frames and jumps.

use super::{
    Facilities, Kind, LINK, Op, PLATFORM, ROWS, Row, STACK, SystemZ, THREAD,
    condition::{ALWAYS, COMPARED},
    forms::{self, CLEARS_OTHERS, Form, GOT, Half, LARL, RISBGZ},
    relocation::{CALLED, PLAIN, SLOT, THREAD_SLOT},
};
use lockstep_codegen::{
    Arg::{self, Imm, Reg},
    Assignment, Backend, Chore, Constraints, Inst, Passed, Placement, Registers, VaField, VaList, rule_file,
    rule_sets::RuleFile,
};
use lockstep_rules::MachineOp;

/// As a base or an index it stands for none, so it is never allocated.
const SCRATCH: Arg = Reg(0);
const NONE: Arg = Reg(0);

static REGISTERS: Registers = Registers {
    arguments: &[2, 3, 4, 5, 6],
    fast_arguments: &[],
    result_address: None,
    results: &[2, 3, 4, 5],
    temporaries: &[1, 2, 3, 4, 5],
    saved: &[6, 7, 8, 9, 10, 11, 12, 13],
    cheap: &[1, 2, 3, 4, 5],
    pushed_together: Registers::ALL_TOGETHER,
    stack: STACK,
    frame: 11,
    link: Some(LINK),
    thread: THREAD,
    fixed: &[THREAD],
    zero: Some(0),
    tail_callee: 1,
};

/// Offsets in a save area: of the first argument register, and of the first floating-point one.
const SAVED_ARGUMENTS: u64 = 16;
const SAVED_FLOATS: u64 = 128;
/// From the end of the argument registers there to the floating-point ones.
const FLOAT_GAP: u64 = SAVED_FLOATS - SAVED_ARGUMENTS - 5 * 8;

/// Rows with a long displacement, each with the shorter one that does the same.
const SHORTER: [(Op, Op); 5] =
    [(Op::Lay, Op::La), (Op::Sty, Op::St), (Op::Sthy, Op::Sth), (Op::Stcy, Op::Stc), (Op::Mviy, Op::Mvi)];

fn based(op: Op, data: Arg, base: Arg, offset: i64) -> Inst {
    Inst::new(op, &[data, base, Imm(offset), NONE])
}

/// A register is saved at eight times its number.
fn transfer(op: Op, registers: &[Arg]) -> Inst {
    let numbers = registers.iter().filter_map(|arg| if let Reg(number) = *arg { Some(number) } else { None });
    let (first, last) = numbers.fold((LINK, 0), |(first, last), number| (first.min(number), last.max(number)));
    Inst::new(op, &[Reg(first), Reg(last), Reg(STACK), Imm(8 * i64::from(first))])
}

fn called(callee: Arg) -> Arg {
    if let Arg::Symbol { symbol, addend, .. } = callee {
        Arg::Symbol { symbol, addend, operator: CALLED }
    } else {
        callee
    }
}

/// A condition stands as its row, its valid codes and its mask. This leaves only the mask, or that of its opposite.
fn settle_mask(inst: &mut Inst, is_opposite: bool) {
    let Some(position) = Row::at(inst.row).format.iter().position(|field| field.is_mask()) else { return };
    let (parts, valid, mask) = match (Row::at(inst.row).format[position].kind, &inst.args[position..]) {
        (Kind::Condition, &[_, Imm(valid), Imm(mask), ..]) => (2, valid, mask),
        (_, &[Imm(mask), ..]) => (0, COMPARED, mask),
        _ => unreachable!("a mask is a number"),
    };
    inst.args.drain(position..position + parts);
    inst.args[position] = Imm(if is_opposite { mask ^ valid } else { mask });
}

/// Takes the shortest displacement that will do. One that is too long is added to the base, in a borrowed register.
fn push(mut inst: Inst, code: &mut Vec<Inst>) {
    let fits = |op: u16, position: usize, arg| Row::at(op).format[position].encode(arg).is_some();
    let mut kinds = Row::at(inst.row).format.iter().map(|field| field.kind);
    let Some(position) = kinds.position(|kind| matches!(kind, Kind::Displacement | Kind::LongDisplacement)) else {
        return code.push(inst);
    };
    let (base, offset) = (inst.args[position - 1], inst.args[position]);
    if fits(inst.row, position, offset) {
        let shorter =
            SHORTER.iter().find(|&&(long, short)| inst.row == long.into() && fits(short.into(), position, offset));
        return code.push(Inst { row: shorter.map_or(inst.row, |&(_, short)| short.into()), ..inst });
    }
    let borrowed = (1..).map(Reg).find(|register| !inst.args.contains(register)).expect("a row names few registers");
    inst.args[position - 1..=position].copy_from_slice(&[borrowed, Imm(0)]);
    code.extend([
        Inst::new(Op::Lgr, &[SCRATCH, borrowed]),
        Inst::new(Op::Lgfi, &[borrowed, offset]),
        Inst::new(Op::La, &[borrowed, base, Imm(0), borrowed]),
        inst,
        Inst::new(Op::Lgr, &[borrowed, SCRATCH]),
    ]);
}

fn selected(mut inst: Inst, code: &mut Vec<Inst>) {
    match inst.args[..] {
        [.., last] if let Some(half) = Half::at(inst.row) => code.extend(half.code(last)),
        [to, symbol @ Arg::Symbol { operator: PLAIN, .. }] if inst.row == LARL.row => {
            code.push(Inst::new(Op::Larl, &[to, symbol]));
        }
        // The table also has the offset of each thread-local symbol.
        [to, Arg::Symbol { symbol, addend, operator }] if [LARL.row, GOT.row].contains(&inst.row) => {
            let operator = if operator == PLAIN { SLOT } else { operator };
            code.push(Inst::new(Op::Lgrl, &[to, Arg::Symbol { symbol, addend: 0, operator }]));
            if addend != 0 {
                push(based(Op::Lay, to, to, addend), code);
            }
        }
        [to, from, start, Imm(end), amount] if inst.row == RISBGZ.row => {
            code.push(Inst::new(Op::Risbg, &[to, from, start, Imm(end + CLEARS_OTHERS), amount]));
        }
        _ => {
            if Form::of(Row::at(inst.row)).is_some_and(|form| form.is_tied) {
                inst.args.remove(0);
            }
            settle_mask(&mut inst, false);
            push(inst, code);
        }
    }
}

impl Backend for SystemZ {
    fn data_layout(&self) -> &'static str {
        "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
    }

    fn features(&self) -> Vec<&'static str> {
        let has = |facility| self.facilities.contains(facility);
        let others = [has(Facilities::MISC_3).then_some("andnot"), (!has(Facilities::MISC_2)).then_some("unsigned")];
        ["increment", "abs", "multiply", "rotate", "bswap"].into_iter().chain(others.into_iter().flatten()).collect()
    }

    fn instructions(&self) -> Vec<MachineOp> {
        forms::instructions()
    }

    fn has_instruction(&self, op: MachineOp) -> bool {
        forms::row_of(op.row).is_none_or(|row| row.is_in(*self))
    }

    fn constraints(&self, op: MachineOp) -> Constraints {
        forms::constraints(op)
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "systemz/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "systemz/merge.rules")
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn stack_alignment(&self) -> u64 {
        8
    }

    fn assign(&self, arguments: &[Passed]) -> Assignment {
        let mut all = Assignment { stack_len: PLATFORM.save_area, ..Assignment::default() };
        for argument in arguments {
            let home = all.take_word(REGISTERS.arguments.len(), 8);
            all.placements.push(match argument.words {
                1 => Placement::Words([home].into_iter().collect()),
                _ => Placement::Reference(home),
            });
        }
        all
    }

    /// It has two counts of 64 bits, of the general and the floating-point registers that are used up.
    fn va_list(&self, named: &Assignment) -> Option<VaList> {
        let counts = [0, named.registers as i32, 0, 0].map(VaField::Number);
        let addresses = [(16, VaField::Stack), (24, VaField::Saved(SAVED_ARGUMENTS.wrapping_neg()))];
        let fields = (0..).step_by(4).zip(counts).chain(addresses).collect();
        Some(VaList { len: 32, vector_len: FLOAT_GAP + 4 * 8, fields })
    }

    fn operator(&self, _: MachineOp, is_thread_local: bool) -> u8 {
        if is_thread_local { THREAD_SLOT } else { PLAIN }
    }

    fn reaches_everywhere(&self) -> bool {
        false
    }

    fn jump_table_entry_len(&self) -> u8 {
        8
    }

    fn jump_reach(&self) -> usize {
        (1 << 16) / 6
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        let Some(row) = ROWS.get(usize::from(row)) else { return false };
        let repeated = usize::from(Form::of(row).is_some_and(|form| form.is_tied));
        position.checked_sub(repeated).and_then(|at| row.format.get(at)).is_some_and(|field| field.kind == Kind::Base)
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        let inst = match chore {
            Chore::Copy { to, from: Reg(THREAD) } => {
                code.extend([Inst::new(Op::Ear, &[to, Reg(0)]), Inst::new(Op::Sllg, &[to, to, NONE, Imm(32)])]);
                Inst::new(Op::Ear, &[to, Reg(1)])
            }
            Chore::Copy { to, from } => Inst::new(Op::Lgr, &[to, from]),
            Chore::Reload { to, base, offset } => based(Op::Lg, to, base, offset),
            Chore::Spill { from, base, offset } => based(Op::Stg, from, base, offset),
            Chore::AddOffset { to, base, offset } => based(Op::Lay, to, base, offset),
            Chore::Selected(inst) => return selected(inst, code),
            Chore::Branch { mut inst, is_opposite, label } => {
                settle_mask(&mut inst, is_opposite);
                inst.args.push(label);
                inst
            }
            Chore::Push(registers) => transfer(Op::Stmg, &registers),
            Chore::Pop(registers) => transfer(Op::Lmg, &registers),
            Chore::SaveVectors { base, offset } => {
                let save =
                    |index: u8| based(Op::Stdy, Reg(2 * index), base, offset + FLOAT_GAP as i64 + 8 * i64::from(index));
                return (0..4).map(save).for_each(|inst| push(inst, code));
            }
            Chore::Call(callee @ Reg(_)) => Inst::new(Op::Basr, &[Reg(LINK), callee]),
            Chore::Call(callee) => Inst::new(Op::Brasl, &[Reg(LINK), called(callee)]),
            Chore::TailCall(target @ Reg(_)) | Chore::Jump(target @ Reg(_)) => {
                Inst::new(Op::Bcr, &[Imm(ALWAYS), target])
            }
            Chore::TailCall(callee) => Inst::new(Op::Brcl, &[Imm(ALWAYS), called(callee)]),
            Chore::Jump(label) => Inst::new(Op::Brc, &[Imm(ALWAYS), label]),
            Chore::FarJump(label) => Inst::new(Op::Brcl, &[Imm(ALWAYS), label]),
            Chore::Return => Inst::new(Op::Bcr, &[Imm(ALWAYS), Reg(LINK)]),
            Chore::Trap => Inst::new(Op::Brc, &[Imm(ALWAYS), Imm(2)]),
        };
        push(inst, code);
    }
}
