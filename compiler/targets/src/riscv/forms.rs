//! Compressed instructions and aliases. Each is another way to write a row of the table, and has that row's meaning.

use super::{
    Extensions, RA, RiscV, SP, ZERO,
    field::{Field, Kind::*},
    table::{
        Format, NONE,
        Op::{self, *},
        Row, addressed, reading, writing,
    },
};
use lockstep_codegen::{Arg, Inst};
use smallvec::SmallVec;

/// An instruction of full size, in terms of a form's operands.
#[derive(Clone, Copy, Debug)]
pub struct Expansion(pub Op, pub &'static [Part]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Operand(usize),
    Fixed(Arg),
}

const A: Part = Part::Operand(0);
const B: Part = Part::Operand(1);
const C: Part = Part::Operand(2);
const X0: Part = Part::Fixed(ZERO);
const X1: Part = Part::Fixed(RA);

const fn imm(value: i64) -> Part {
    Part::Fixed(Arg::Imm(value))
}

const RD: Field = Field::Reg { at: 7, excluded: 1 };
const RS2: Field = Field::Reg { at: 2, excluded: 1 };
const HIGH: Field = Field::ShortReg { at: 7 };
const LOW: Field = Field::ShortReg { at: 2 };
const STACK: Field = Field::StackPointer;
const SIX_BITS: &[(u32, u32, u32)] = &[(2, 0, 5), (12, 5, 1)];
const SMALL: Field = Field::imm(Signed, SIX_BITS);
const AMOUNT: Field = Field::nonzero(Shift, SIX_BITS);
const WORD: Field = Field::imm(Unsigned, &[(6, 2, 1), (10, 3, 3), (5, 6, 1)]);
const DOUBLE: Field = Field::imm(Unsigned, &[(10, 3, 3), (5, 6, 2)]);
const LOAD_WORD: Field = Field::imm(Unsigned, &[(4, 2, 3), (12, 5, 1), (2, 6, 2)]);
const LOAD_DOUBLE: Field = Field::imm(Unsigned, &[(5, 3, 2), (12, 5, 1), (2, 6, 3)]);
const STORE_WORD: Field = Field::imm(Unsigned, &[(9, 2, 4), (7, 6, 2)]);
const STORE_DOUBLE: Field = Field::imm(Unsigned, &[(10, 3, 3), (7, 6, 3)]);
const OBJECT: Field = Field::nonzero(Unsigned, &[(6, 2, 1), (5, 3, 1), (11, 4, 2), (7, 6, 4)]);
const FRAME: Field = Field::nonzero(Signed, &[(6, 4, 1), (2, 5, 1), (5, 6, 1), (3, 7, 2), (12, 9, 1)]);
pub(super) const NEAR: Field = Field::imm(Relative, &[(3, 1, 2), (10, 3, 2), (2, 5, 1), (5, 6, 2), (12, 8, 1)]);
pub(super) const FAR: Field =
    Field::imm(Relative, &[(3, 1, 3), (11, 4, 1), (2, 5, 1), (7, 6, 1), (6, 7, 1), (9, 8, 2), (8, 10, 1), (12, 11, 1)]);

const fn short(
    name: &'static str,
    bits: u32,
    xlen: u32,
    format: Format,
    op: Op,
    parts: &'static [Part],
) -> (Row, Expansion) {
    (Row::new(name, bits, format, Extensions::C, xlen), Expansion(op, parts))
}

/// The encodings that the manual calls hints are left out.
#[rustfmt::skip]
pub(super) const COMPRESSED: &[(Row, Expansion)] = &[
    short("c.unimp",    0x0000,  0, NONE,                                   Unimp,  &[]),
    short("c.addi4spn", 0x0000,  0, writing(&[LOW, STACK, OBJECT]),         Addi,   &[A, B, C]),
    short("c.lw",       0x4000,  0, addressed(writing(&[LOW, HIGH, WORD])),   Lw,   &[A, B, C]),
    short("c.ld",       0x6000, 64, addressed(writing(&[LOW, HIGH, DOUBLE])), Ld,   &[A, B, C]),
    short("c.sw",       0xc000,  0, addressed(reading(&[LOW, HIGH, WORD])),   Sw,   &[A, B, C]),
    short("c.sd",       0xe000, 64, addressed(reading(&[LOW, HIGH, DOUBLE])), Sd,   &[A, B, C]),
    short("c.nop",      0x0001,  0, NONE,                                   Addi,   &[X0, X0, imm(0)]),
    short("c.addi",     0x0001,  0, writing(&[RD, Field::nonzero(Signed, SIX_BITS)]), Addi, &[A, A, B]),
    short("c.jal",      0x2001, 32, reading(&[FAR]),                        Jal,    &[X1, A]),
    short("c.addiw",    0x2001, 64, writing(&[RD, SMALL]),                  Addiw,  &[A, A, B]),
    short("c.li",       0x4001,  0, writing(&[RD, SMALL]),                  Addi,   &[A, X0, B]),
    short("c.addi16sp", 0x6101,  0, writing(&[STACK, FRAME]),               Addi,   &[A, Part::Fixed(SP), B]),
    short("c.lui",      0x6001,  0, writing(&[Field::Reg { at: 7, excluded: 0b101 }, Field::nonzero(Upper, SIX_BITS)]), Lui, &[A, B]),
    short("c.srli",     0x8001,  0, writing(&[HIGH, AMOUNT]),               Srli,   &[A, A, B]),
    short("c.srai",     0x8401,  0, writing(&[HIGH, AMOUNT]),               Srai,   &[A, A, B]),
    short("c.andi",     0x8801,  0, writing(&[HIGH, SMALL]),                Andi,   &[A, A, B]),
    short("c.sub",      0x8c01,  0, writing(&[HIGH, LOW]),                  Sub,    &[A, A, B]),
    short("c.xor",      0x8c21,  0, writing(&[HIGH, LOW]),                  Xor,    &[A, A, B]),
    short("c.or",       0x8c41,  0, writing(&[HIGH, LOW]),                  Or,     &[A, A, B]),
    short("c.and",      0x8c61,  0, writing(&[HIGH, LOW]),                  And,    &[A, A, B]),
    short("c.subw",     0x9c01, 64, writing(&[HIGH, LOW]),                  Subw,   &[A, A, B]),
    short("c.addw",     0x9c21, 64, writing(&[HIGH, LOW]),                  Addw,   &[A, A, B]),
    short("c.j",        0xa001,  0, reading(&[FAR]),                        Jal,    &[X0, A]),
    short("c.beqz",     0xc001,  0, reading(&[HIGH, NEAR]),                 Beq,    &[A, X0, B]),
    short("c.bnez",     0xe001,  0, reading(&[HIGH, NEAR]),                 Bne,    &[A, X0, B]),
    short("c.slli",     0x0002,  0, writing(&[RD, AMOUNT]),                 Slli,   &[A, A, B]),
    short("c.lwsp",     0x4002,  0, addressed(writing(&[RD, STACK, LOAD_WORD])),   Lw, &[A, B, C]),
    short("c.ldsp",     0x6002, 64, addressed(writing(&[RD, STACK, LOAD_DOUBLE])), Ld, &[A, B, C]),
    short("c.jr",       0x8002,  0, reading(&[RD]),                         Jalr,   &[X0, A, imm(0)]),
    short("c.mv",       0x8002,  0, writing(&[RD, RS2]),                    Add,    &[A, X0, B]),
    short("c.ebreak",   0x9002,  0, NONE,                                   Ebreak, &[]),
    short("c.jalr",     0x9002,  0, reading(&[RD]),                         Jalr,   &[X1, A, imm(0)]),
    short("c.add",      0x9002,  0, writing(&[RD, RS2]),                    Add,    &[A, A, B]),
    short("c.swsp",     0xc002,  0, addressed(reading(&[Field::reg(2), STACK, STORE_WORD])),   Sw, &[A, B, C]),
    short("c.sdsp",     0xe002, 64, addressed(reading(&[Field::reg(2), STACK, STORE_DOUBLE])), Sd, &[A, B, C]),
];

/// The printer uses the first of these that fits.
pub(super) const PRINTED_ALIASES: &[(&str, Expansion)] = &[
    ("nop", Expansion(Addi, &[X0, X0, imm(0)])),
    ("li", Expansion(Addi, &[A, X0, B])),
    ("mv", Expansion(Addi, &[A, B, imm(0)])),
    ("not", Expansion(Xori, &[A, B, imm(-1)])),
    ("neg", Expansion(Sub, &[A, X0, B])),
    ("negw", Expansion(Subw, &[A, X0, B])),
    ("sext.w", Expansion(Addiw, &[A, B, imm(0)])),
    ("zext.w", Expansion(AddUw, &[A, B, X0])),
    ("seqz", Expansion(Sltiu, &[A, B, imm(1)])),
    ("snez", Expansion(Sltu, &[A, X0, B])),
    ("sltz", Expansion(Slt, &[A, B, X0])),
    ("sgtz", Expansion(Slt, &[A, X0, B])),
    ("beqz", Expansion(Beq, &[A, X0, B])),
    ("bnez", Expansion(Bne, &[A, X0, B])),
    ("blez", Expansion(Bge, &[X0, A, B])),
    ("bgez", Expansion(Bge, &[A, X0, B])),
    ("bltz", Expansion(Blt, &[A, X0, B])),
    ("bgtz", Expansion(Blt, &[X0, A, B])),
    ("j", Expansion(Jal, &[X0, A])),
    ("ret", Expansion(Jalr, &[X0, X1, imm(0)])),
    ("jr", Expansion(Jalr, &[X0, A, imm(0)])),
    ("jalr", Expansion(Jalr, &[X1, A, imm(0)])),
];

pub(super) const OTHER_ALIASES: &[(&str, Expansion)] = &[
    ("zext.b", Expansion(Andi, &[A, B, imm(255)])),
    ("sgt", Expansion(Slt, &[A, C, B])),
    ("sgtu", Expansion(Sltu, &[A, C, B])),
    ("bgt", Expansion(Blt, &[B, A, C])),
    ("ble", Expansion(Bge, &[B, A, C])),
    ("bgtu", Expansion(Bltu, &[B, A, C])),
    ("bleu", Expansion(Bgeu, &[B, A, C])),
    ("jal", Expansion(Jal, &[X1, A])),
    ("jr", Expansion(Jalr, &[X0, A, B])),
    ("jalr", Expansion(Jalr, &[A, B, imm(0)])),
    ("jalr", Expansion(Jalr, &[X1, A, B])),
    ("fence", Expansion(Fence, &[imm(15), imm(15)])),
];

impl Expansion {
    /// `None` if the form takes another number of operands.
    pub fn apply(self, operands: &[Arg]) -> Option<Inst> {
        let count = (0..3).filter(|&position| self.1.contains(&Part::Operand(position))).count();
        let value = |part: &Part| match *part {
            Part::Operand(position) => operands[position],
            Part::Fixed(arg) => arg,
        };
        (count == operands.len()).then(|| Inst { args: self.1.iter().map(value).collect(), ..Inst::new(self.0, &[]) })
    }

    /// The operands with which the form stands for this instruction.
    pub fn operands_for(self, inst: &Inst) -> Option<SmallVec<[Arg; 3]>> {
        if inst.row != u16::from(self.0) {
            return None;
        }
        let find = |position| self.1.iter().position(|part| *part == Part::Operand(position)).map(|at| inst.args[at]);
        let operands: SmallVec<_> = (0..3).map_while(find).collect();
        (self.apply(&operands)?.args == inst.args).then_some(operands)
    }
}

impl RiscV {
    /// The instruction of full size that this one is or stands for.
    pub fn expand(inst: &Inst) -> Inst {
        let Some(index) = usize::from(inst.row).checked_sub(Op::ALL.len()) else { return inst.clone() };
        COMPRESSED[index].1.apply(&inst.args).expect("an instruction has its row's operands")
    }

    /// A compressed instruction with the same effect.
    pub fn compress(self, inst: &Inst) -> Option<Inst> {
        let same = match (Op::at(inst.row)?, &inst.args[..]) {
            (Addi, &[to, from, Arg::Imm(0)]) => Some(Inst::new(Add, &[to, ZERO, from])),
            (Addiw, &[_, ZERO, _]) => Some(Inst::new(Addi, &inst.args)),
            (Add | And | Or | Xor | Addw, &[to, a, b]) => Some(Inst::new(inst.row, &[to, b, a])),
            (Beq | Bne, &[a, b, target]) => Some(Inst::new(inst.row, &[b, a, target])),
            _ => None,
        };
        [inst].into_iter().chain(&same).find_map(|inst| {
            (Op::ALL.len() as u16..).zip(COMPRESSED).find_map(|(number, (row, expansion))| {
                let short = Inst::new(number, &expansion.operands_for(inst)?);
                (row.is_in(self) && self.word(&short).is_ok()).then_some(short)
            })
        })
    }
}
