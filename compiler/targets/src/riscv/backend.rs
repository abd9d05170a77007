//! What the shared compiler needs of RISC-V: the table as rules see it, the integer psABI, and the code of frames and jumps.

use super::{
    Extensions, Op, RA, RiscV, Row, T1, ZERO,
    encoding::FAR_JUMP,
    field::Kind,
    relocation::{self, hi, is_within_reach, lo},
};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{
    Arg, Assignment, Backend, Chore, Effect, Inst, Passed, Placement, Registers, rule_file, rule_sets::RuleFile,
};
use lockstep_rules::{Gives, MachineOp, Takes};

/// Never allocated, so that a chore can build a large offset or a far jump in it.
const SCRATCH: Arg = Arg::Reg(31);

static REGISTERS: Registers = Registers {
    arguments: &[10, 11, 12, 13, 14, 15, 16, 17],
    fast_arguments: &[28, 29, 30, 31],
    result_address: None,
    results: &[10, 11],
    temporaries: &[5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30],
    saved: &[8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27],
    cheap: &[10, 11, 12, 13, 14, 15],
    pushed_together: 0,
    stack: 2,
    frame: 8,
    link: Some(1),
    thread: 4,
    fixed: &[3, 4],
    zero: Some(0),
    tail_callee: 6,
};

const fn operator(mnemonic: &'static str, row: u16) -> MachineOp {
    MachineOp::new(mnemonic, row, Gives::Relocation, &[Takes::Immediate; 2])
}

const HI: MachineOp = operator("hi", FAR_JUMP - 1);
const LO: MachineOp = operator("lo", FAR_JUMP - 2);

impl Row {
    /// The operands that a rule writes: neither the result nor a label.
    fn sources(&self) -> impl Iterator<Item = super::Field> {
        let fields = self.format.fields[usize::from(self.format.writes)..].iter().copied();
        fields.filter(|field| field.kind() != Some(Kind::Relative))
    }
}

pub(super) fn meaning<W: Word>(op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
    let (first, truth) = (&operands[0], operands[0].truth(true));
    let Some(row) = Op::at(op.row) else {
        let address = first.add(&operands[1]);
        return if op == HI {
            (Effect::Write(hi(&address)), is_within_reach(&address))
        } else {
            (Effect::Write(lo(&address)), truth)
        };
    };
    let immediates = Row::at(op.row).sources().zip(operands).filter(|(field, _)| field.kind().is_some());
    (row.meaning(&first.number(0), operands), truth.and_all(immediates.map(|(field, value)| field.holds(value))))
}

impl RiscV {
    fn word_access(self, narrow: Op, wide: Op) -> Op {
        if self.xlen == 64 { wide } else { narrow }
    }
}

impl Backend for RiscV {
    fn data_layout(&self) -> &'static str {
        if self.xlen == 64 { "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128" } else { "e-m:e-p:32:32-i64:64-n32-S128" }
    }

    fn features(&self) -> Vec<&'static str> {
        let bit_tricks = self.has(Extensions::ZBB | Extensions::ZBKB);
        let features = [
            ("increment", true),
            ("abs", true),
            ("words", self.xlen == 64),
            ("multiply", self.has(Extensions::M)),
            ("minmax", self.has(Extensions::ZBB)),
            ("andnot", bit_tricks),
            ("rotate", bit_tricks),
            ("bswap", bit_tricks),
            ("bitreverse", self.has(Extensions::ZBKB)),
        ];
        features.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name).collect()
    }

    fn instructions(&self) -> Vec<MachineOp> {
        let everything = RiscV { extensions: Extensions::all(), ..*self };
        // These depend on where they are, which a rule does not know.
        let ops = Op::ALL.iter().filter(|op| !matches!(op, Op::Auipc | Op::Jal | Op::Jalr | Op::Fence));
        let rows = ops
            .map(|&op| (op.into(), Row::at(op.into())))
            .filter(|(_, row)| row.is_in(everything) && row.sources().count() > 0);
        let describe = |(number, row): (u16, &Row)| {
            let takes = |field: super::Field| field.kind().map_or(Takes::RegisterOrZero, |_| Takes::Immediate);
            let op = |gives| MachineOp::new(row.name, number, gives, &Vec::from_iter(row.sources().map(takes)));
            match (row.format.writes, row.format.has_address) {
                (true, true) => op(Gives::Register).loading(),
                (true, false) => op(Gives::Register),
                (false, true) => op(Gives::Nothing),
                (false, false) => op(Gives::Branch),
            }
        };
        rows.map(describe).chain([HI, LO]).collect()
    }

    fn has_instruction(&self, op: MachineOp) -> bool {
        Op::at(op.row).is_none() || Row::at(op.row).is_in(*self)
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "riscv/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "riscv/merge.rules")
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn stack_alignment(&self) -> u64 {
        16
    }

    fn assign(&self, arguments: &[Passed]) -> Assignment {
        let (mut all, word_len, count) = (Assignment::default(), u64::from(self.xlen / 8), REGISTERS.arguments.len());
        let next = |all: &mut Assignment| all.take_word(count, word_len);
        for argument in arguments {
            if argument.words == 2 && argument.is_variadic {
                all.registers = all.registers.next_multiple_of(2);
            }
            if argument.words == 2 && all.registers == count {
                all.stack_len = all.stack_len.next_multiple_of(2 * word_len);
            }
            let placement = match argument.words {
                1 | 2 => Placement::Words((0..argument.words).map(|_| next(&mut all)).collect()),
                _ => Placement::Reference(next(&mut all)),
            };
            all.placements.push(placement);
        }
        all
    }

    fn operator(&self, op: MachineOp, is_thread_local: bool) -> u8 {
        let prefix = if is_thread_local { "tprel_" } else { "" };
        relocation::operator(&format!("{prefix}{}", op.mnemonic)).expect("`hi` or `lo`")
    }

    fn reaches_everywhere(&self) -> bool {
        self.xlen == 32
    }

    fn jump_table_entry_len(&self) -> u8 {
        4
    }

    fn jump_reach(&self) -> usize {
        (1 << 20) / 4
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        position == 1 && Op::at(row).is_some_and(|op| op == Op::Addi || Row::at(row).format.has_address)
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        let based = |op: Op, data, base, offset| Inst::new(op, &[data, base, Arg::Imm(offset)]);
        let mut inst = match chore {
            Chore::Copy { to, from } => based(Op::Addi, to, from, 0),
            Chore::Reload { to, base, offset } => based(self.word_access(Op::Lw, Op::Ld), to, base, offset),
            Chore::Spill { from, base, offset } => based(self.word_access(Op::Sw, Op::Sd), from, base, offset),
            Chore::AddOffset { to, base, offset } => based(Op::Addi, to, base, offset),
            Chore::Selected(inst) => inst,
            Chore::Branch { mut inst, is_opposite, label } => {
                if is_opposite {
                    inst.row = Op::at(inst.row).and_then(Op::opposite).expect("a branch").into();
                }
                inst.args.push(label);
                inst
            }
            Chore::Push(_) | Chore::Pop(_) | Chore::SaveVectors { .. } => unreachable!("this ABI asks for none"),
            Chore::Call(callee @ Arg::Reg(_)) => based(Op::Jalr, RA, callee, 0),
            Chore::Call(callee) => Inst::new(FAR_JUMP, &[RA, RA, callee]),
            Chore::TailCall(target @ Arg::Reg(_)) | Chore::Jump(target @ Arg::Reg(_)) => {
                based(Op::Jalr, ZERO, target, 0)
            }
            Chore::TailCall(callee) => Inst::new(FAR_JUMP, &[ZERO, T1, callee]),
            Chore::Jump(label) => Inst::new(Op::Jal, &[ZERO, label]),
            Chore::FarJump(label) => Inst::new(FAR_JUMP, &[ZERO, SCRATCH, label]),
            Chore::Return => based(Op::Jalr, ZERO, RA, 0),
            Chore::Trap => Inst::new(Op::Unimp, &[]),
        };
        if let [_, base, Arg::Imm(offset)] = &mut inst.args[..]
            && !(-2048..2048).contains(offset)
        {
            let [upper, lower] = [hi, lo].map(|part| part(&Bits::from_i64(64, *offset)).low_u64() as i64);
            code.extend([
                Inst::new(Op::Lui, &[SCRATCH, Arg::Imm(upper)]),
                Inst::new(Op::Add, &[SCRATCH, SCRATCH, *base]),
            ]);
            (*base, *offset) = (SCRATCH, lower);
        }
        code.push(inst);
    }
}
