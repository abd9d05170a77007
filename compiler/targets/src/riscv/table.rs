//! The instructions. Each row has a syntax, an encoding and a meaning, and nothing else in Lockstep has any of them.
//!
//! A meaning is generic over [`Word`]: on numbers it is the emulator, and on terms it is what the provers read.

use super::{
    Extensions, RiscV,
    field::{Field, Kind::*},
};
use lockstep_bits::{Op as Primitive, Word};
use lockstep_codegen::Effect::{self, *};

/// The syntax and encoding of an instruction, of full size or compressed.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub name: &'static str,
    /// With every field zero.
    pub bits: u32,
    /// The bits that are in no field.
    pub mask: u32,
    pub format: Format,
    /// It needs any one of these.
    pub extensions: Extensions,
    /// The only width of registers that has it, or zero.
    pub xlen: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub fields: &'static [Field],
    /// The first operand is a result.
    pub writes: bool,
    /// The last two operands are a base and an offset, and are written `offset(base)`.
    pub has_address: bool,
}

pub(super) const fn writing(fields: &'static [Field]) -> Format {
    Format { fields, writes: true, has_address: false }
}

pub(super) const fn reading(fields: &'static [Field]) -> Format {
    Format { fields, writes: false, has_address: false }
}

pub(super) const fn addressed(format: Format) -> Format {
    Format { has_address: true, ..format }
}

const RD: Field = Field::reg(7);
const RS1: Field = Field::reg(15);
const RS2: Field = Field::reg(20);
pub(super) const IMM_I: Field = Field::imm(Signed, &[(20, 0, 12)]);
pub(super) const IMM_S: Field = Field::imm(Signed, &[(7, 0, 5), (25, 5, 7)]);
pub(super) const IMM_U: Field = Field::imm(Unsigned, &[(12, 0, 20)]);
pub(super) const IMM_B: Field = Field::imm(Relative, &[(8, 1, 4), (25, 5, 6), (7, 11, 1), (31, 12, 1)]);
pub(super) const IMM_J: Field = Field::imm(Relative, &[(21, 1, 10), (20, 11, 1), (12, 12, 8), (31, 20, 1)]);

const REG: Format = writing(&[RD, RS1, RS2]);
const UNARY: Format = writing(&[RD, RS1]);
const IMM: Format = writing(&[RD, RS1, IMM_I]);
const SHIFT: Format = writing(&[RD, RS1, Field::imm(Shift, &[(20, 0, 6)])]);
const SHIFT_W: Format = writing(&[RD, RS1, Field::imm(Unsigned, &[(20, 0, 5)])]);
const UPPER: Format = writing(&[RD, IMM_U]);
const LOAD: Format = addressed(IMM);
const STORE: Format = addressed(reading(&[RS2, RS1, IMM_S]));
const BRANCH: Format = reading(&[RS1, RS2, IMM_B]);
const JUMP: Format = writing(&[RD, IMM_J]);
const FENCE: Format = reading(&[Field::imm(Accesses, &[(24, 0, 4)]), Field::imm(Accesses, &[(20, 0, 4)])]);
pub(super) const NONE: Format = reading(&[]);

macro_rules! instructions {
    (|$pc:ident, $a:ident, $b:ident, $c:ident| $(
        $op:ident $name:literal $bits:literal $format:ident [$($extension:ident)|+ $(, $xlen:literal)?] => $meaning:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($op),* }

        const ROWS: &[Row] = &[$(
            Row::new($name, $bits, $format, Extensions::empty()$(.union(Extensions::$extension))+, 0 $(+ $xlen)?)
        ),*];

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];

            /// `sources` are the values of the operands, without the result. All are as wide as a register.
            pub fn meaning<W: Word>(self, $pc: &W, sources: &[W]) -> Effect<W> {
                let [$a, $b, $c] = [0, 1, 2].map(|position| sources.get(position).unwrap_or($pc));
                match self { $(Op::$op => $meaning),* }
            }
        }
    };
}

instructions! { |pc, a, b, c|
    Lui      "lui"       0x00000037 UPPER   [I]     => Write(upper(a));
    Auipc    "auipc"     0x00000017 UPPER   [I]     => Write(pc.add(&upper(a)));
    Jal      "jal"       0x0000006f JUMP    [I]     => Jump { target: pc.add(a) };
    Jalr     "jalr"      0x00000067 LOAD    [I]     => Jump { target: a.add(b).and(&a.number(-2)) };
    Beq      "beq"       0x00000063 BRANCH  [I]     => Branch { condition: a.equals(b), target: pc.add(c) };
    Bne      "bne"       0x00001063 BRANCH  [I]     => Branch { condition: a.differs(b), target: pc.add(c) };
    Blt      "blt"       0x00004063 BRANCH  [I]     => Branch { condition: a.slt(b), target: pc.add(c) };
    Bge      "bge"       0x00005063 BRANCH  [I]     => Branch { condition: b.sle(a), target: pc.add(c) };
    Bltu     "bltu"      0x00006063 BRANCH  [I]     => Branch { condition: a.ult(b), target: pc.add(c) };
    Bgeu     "bgeu"      0x00007063 BRANCH  [I]     => Branch { condition: b.ule(a), target: pc.add(c) };
    Lb       "lb"        0x00000003 LOAD    [I]     => Load { address: a.add(b), len: 1, signed: true };
    Lh       "lh"        0x00001003 LOAD    [I]     => Load { address: a.add(b), len: 2, signed: true };
    Lw       "lw"        0x00002003 LOAD    [I]     => Load { address: a.add(b), len: 4, signed: true };
    Ld       "ld"        0x00003003 LOAD    [I, 64] => Load { address: a.add(b), len: 8, signed: true };
    Lbu      "lbu"       0x00004003 LOAD    [I]     => Load { address: a.add(b), len: 1, signed: false };
    Lhu      "lhu"       0x00005003 LOAD    [I]     => Load { address: a.add(b), len: 2, signed: false };
    Lwu      "lwu"       0x00006003 LOAD    [I, 64] => Load { address: a.add(b), len: 4, signed: false };
    Sb       "sb"        0x00000023 STORE   [I]     => Store { address: b.add(c), value: a.resize(8) };
    Sh       "sh"        0x00001023 STORE   [I]     => Store { address: b.add(c), value: a.resize(16) };
    Sw       "sw"        0x00002023 STORE   [I]     => Store { address: b.add(c), value: a.resize(32) };
    Sd       "sd"        0x00003023 STORE   [I, 64] => Store { address: b.add(c), value: a.clone() };
    Addi     "addi"      0x00000013 IMM     [I]     => Write(a.add(b));
    Slti     "slti"      0x00002013 IMM     [I]     => Write(a.slt(b).resize(a.width()));
    Sltiu    "sltiu"     0x00003013 IMM     [I]     => Write(a.ult(b).resize(a.width()));
    Xori     "xori"      0x00004013 IMM     [I]     => Write(a.xor(b));
    Ori      "ori"       0x00006013 IMM     [I]     => Write(a.or(b));
    Andi     "andi"      0x00007013 IMM     [I]     => Write(a.and(b));
    Slli     "slli"      0x00001013 SHIFT   [I]     => Write(a.shl(b));
    Srli     "srli"      0x00005013 SHIFT   [I]     => Write(a.lshr(b));
    Srai     "srai"      0x40005013 SHIFT   [I]     => Write(a.ashr(b));
    Add      "add"       0x00000033 REG     [I]     => Write(a.add(b));
    Sub      "sub"       0x40000033 REG     [I]     => Write(a.sub(b));
    Sll      "sll"       0x00001033 REG     [I]     => Write(a.shl(&amount(b)));
    Slt      "slt"       0x00002033 REG     [I]     => Write(a.slt(b).resize(a.width()));
    Sltu     "sltu"      0x00003033 REG     [I]     => Write(a.ult(b).resize(a.width()));
    Xor      "xor"       0x00004033 REG     [I]     => Write(a.xor(b));
    Srl      "srl"       0x00005033 REG     [I]     => Write(a.lshr(&amount(b)));
    Sra      "sra"       0x40005033 REG     [I]     => Write(a.ashr(&amount(b)));
    Or       "or"        0x00006033 REG     [I]     => Write(a.or(b));
    And      "and"       0x00007033 REG     [I]     => Write(a.and(b));
    Addiw    "addiw"     0x0000001b IMM     [I, 64] => on_words(a, b, W::add);
    Slliw    "slliw"     0x0000101b SHIFT_W [I, 64] => on_words(a, b, W::shl);
    Srliw    "srliw"     0x0000501b SHIFT_W [I, 64] => on_words(a, b, W::lshr);
    Sraiw    "sraiw"     0x4000501b SHIFT_W [I, 64] => on_words(a, b, W::ashr);
    Addw     "addw"      0x0000003b REG     [I, 64] => on_words(a, b, W::add);
    Subw     "subw"      0x4000003b REG     [I, 64] => on_words(a, b, W::sub);
    Sllw     "sllw"      0x0000103b REG     [I, 64] => on_words(a, b, |a, b| a.shl(&amount(b)));
    Srlw     "srlw"      0x0000503b REG     [I, 64] => on_words(a, b, |a, b| a.lshr(&amount(b)));
    Sraw     "sraw"      0x4000503b REG     [I, 64] => on_words(a, b, |a, b| a.ashr(&amount(b)));
    Fence    "fence"     0x0000000f FENCE   [I]     => Nothing;
    FenceTso "fence.tso" 0x8330000f NONE    [I]     => Nothing;
    Ecall    "ecall"     0x00000073 NONE    [I]     => SystemCall;
    Ebreak   "ebreak"    0x00100073 NONE    [I]     => Trap;
    Unimp    "unimp"     0xc0001073 NONE    [I]     => Trap;

    Mul      "mul"       0x02000033 REG     [M]     => Write(a.mul(b));
    Mulh     "mulh"      0x02001033 REG     [M]     => high_product(a, b, W::resize_signed, W::resize_signed);
    Mulhsu   "mulhsu"    0x02002033 REG     [M]     => high_product(a, b, W::resize_signed, W::resize);
    Mulhu    "mulhu"     0x02003033 REG     [M]     => high_product(a, b, W::resize, W::resize);
    Div      "div"       0x02004033 REG     [M]     => Write(signed_quotient(a, b));
    Divu     "divu"      0x02005033 REG     [M]     => Write(a.udiv(b));
    Rem      "rem"       0x02006033 REG     [M]     => Write(a.srem(b));
    Remu     "remu"      0x02007033 REG     [M]     => Write(a.urem(b));
    Mulw     "mulw"      0x0200003b REG     [M, 64] => on_words(a, b, W::mul);
    Divw     "divw"      0x0200403b REG     [M, 64] => on_words(a, b, signed_quotient);
    Divuw    "divuw"     0x0200503b REG     [M, 64] => on_words(a, b, W::udiv);
    Remw     "remw"      0x0200603b REG     [M, 64] => on_words(a, b, W::srem);
    Remuw    "remuw"     0x0200703b REG     [M, 64] => on_words(a, b, W::urem);

    Sh1add   "sh1add"    0x20002033 REG     [ZBA]     => scaled_sum(a, 1, b);
    Sh2add   "sh2add"    0x20004033 REG     [ZBA]     => scaled_sum(a, 2, b);
    Sh3add   "sh3add"    0x20006033 REG     [ZBA]     => scaled_sum(a, 3, b);
    AddUw    "add.uw"    0x0800003b REG     [ZBA, 64] => scaled_sum(&low_word(a), 0, b);
    Sh1addUw "sh1add.uw" 0x2000203b REG     [ZBA, 64] => scaled_sum(&low_word(a), 1, b);
    Sh2addUw "sh2add.uw" 0x2000403b REG     [ZBA, 64] => scaled_sum(&low_word(a), 2, b);
    Sh3addUw "sh3add.uw" 0x2000603b REG     [ZBA, 64] => scaled_sum(&low_word(a), 3, b);
    SlliUw   "slli.uw"   0x0800101b SHIFT   [ZBA, 64] => Write(low_word(a).shl(b));

    Andn     "andn"      0x40007033 REG     [ZBB | ZBKB]     => Write(a.and(&b.not()));
    Orn      "orn"       0x40006033 REG     [ZBB | ZBKB]     => Write(a.or(&b.not()));
    Xnor     "xnor"      0x40004033 REG     [ZBB | ZBKB]     => Write(a.xor(b).not());
    Rol      "rol"       0x60001033 REG     [ZBB | ZBKB]     => Write(rotate_right(a, &b.neg()));
    Ror      "ror"       0x60005033 REG     [ZBB | ZBKB]     => Write(rotate_right(a, b));
    Rori     "rori"      0x60005013 SHIFT   [ZBB | ZBKB]     => Write(rotate_right(a, b));
    Rolw     "rolw"      0x6000103b REG     [ZBB | ZBKB, 64] => on_words(a, &b.neg(), rotate_right);
    Rorw     "rorw"      0x6000503b REG     [ZBB | ZBKB, 64] => on_words(a, b, rotate_right);
    Roriw    "roriw"     0x6000501b SHIFT_W [ZBB | ZBKB, 64] => on_words(a, b, rotate_right);
    Rev8Rv32 "rev8"      0x69805013 UNARY   [ZBB | ZBKB, 32] => permute(a, |bit| bit ^ 24);
    Rev8Rv64 "rev8"      0x6b805013 UNARY   [ZBB | ZBKB, 64] => permute(a, |bit| bit ^ 56);
    ZextHRv32 "zext.h"   0x08004033 UNARY   [ZBB | ZBKB, 32] => Write(a.resize(16).resize(32));
    ZextHRv64 "zext.h"   0x0800403b UNARY   [ZBB | ZBKB, 64] => Write(a.resize(16).resize(64));
    Clz      "clz"       0x60001013 UNARY   [ZBB]     => Write(W::apply(Primitive::LeadingZeros, &[a]));
    Ctz      "ctz"       0x60101013 UNARY   [ZBB]     => Write(W::apply(Primitive::TrailingZeros, &[a]));
    Cpop     "cpop"      0x60201013 UNARY   [ZBB]     => Write(W::apply(Primitive::CountOnes, &[a]));
    Clzw     "clzw"      0x6000101b UNARY   [ZBB, 64] => on_words(a, a, |a, _| W::apply(Primitive::LeadingZeros, &[a]));
    Ctzw     "ctzw"      0x6010101b UNARY   [ZBB, 64] => on_words(a, a, |a, _| W::apply(Primitive::TrailingZeros, &[a]));
    Cpopw    "cpopw"     0x6020101b UNARY   [ZBB, 64] => on_words(a, a, |a, _| W::apply(Primitive::CountOnes, &[a]));
    Max      "max"       0x0a006033 REG     [ZBB]     => Write(a.slt(b).ite(b, a));
    Maxu     "maxu"      0x0a007033 REG     [ZBB]     => Write(a.ult(b).ite(b, a));
    Min      "min"       0x0a004033 REG     [ZBB]     => Write(a.slt(b).ite(a, b));
    Minu     "minu"      0x0a005033 REG     [ZBB]     => Write(a.ult(b).ite(a, b));
    SextB    "sext.b"    0x60401013 UNARY   [ZBB]     => Write(a.resize(8).resize_signed(a.width()));
    SextH    "sext.h"    0x60501013 UNARY   [ZBB]     => Write(a.resize(16).resize_signed(a.width()));
    OrcB     "orc.b"     0x28705013 UNARY   [ZBB]     => Write(fill_nonzero_bytes(a));

    Pack     "pack"      0x08004033 REG     [ZBKB]     => Write(pack(a, b));
    Packh    "packh"     0x08007033 REG     [ZBKB]     => Write(b.resize(8).concat(&a.resize(8)).resize(a.width()));
    Packw    "packw"     0x0800403b REG     [ZBKB, 64] => on_words(a, b, pack);
    Brev8    "brev8"     0x68705013 UNARY   [ZBKB]     => permute(a, |bit| bit ^ 7);
    Zip      "zip"       0x08f01013 UNARY   [ZBKB, 32] => permute(a, |bit| bit / 2 + bit % 2 * 16);
    Unzip    "unzip"     0x08f05013 UNARY   [ZBKB, 32] => permute(a, |bit| bit % 16 * 2 + bit / 16);

    Bclr     "bclr"      0x48001033 REG     [ZBS] => Write(a.and(&single_bit(b).not()));
    Bclri    "bclri"     0x48001013 SHIFT   [ZBS] => Write(a.and(&single_bit(b).not()));
    Bext     "bext"      0x48005033 REG     [ZBS] => Write(a.lshr(&amount(b)).and(&a.number(1)));
    Bexti    "bexti"     0x48005013 SHIFT   [ZBS] => Write(a.lshr(b).and(&a.number(1)));
    Binv     "binv"      0x68001033 REG     [ZBS] => Write(a.xor(&single_bit(b)));
    Binvi    "binvi"     0x68001013 SHIFT   [ZBS] => Write(a.xor(&single_bit(b)));
    Bset     "bset"      0x28001033 REG     [ZBS] => Write(a.or(&single_bit(b)));
    Bseti    "bseti"     0x28001013 SHIFT   [ZBS] => Write(a.or(&single_bit(b)));

    CzeroEqz "czero.eqz" 0x0e005033 REG     [ZICOND] => Write(b.equals_zero().ite(&a.number(0), a));
    CzeroNez "czero.nez" 0x0e007033 REG     [ZICOND] => Write(b.equals_zero().ite(a, &a.number(0)));
}

fn upper<W: Word>(immediate: &W) -> W {
    immediate.resize(20).concat(&immediate.number(0).resize(12)).resize_signed(immediate.width())
}

fn amount<W: Word>(register: &W) -> W {
    register.and(&register.number(i64::from(register.width()) - 1))
}

fn on_words<W: Word>(a: &W, b: &W, operation: impl Fn(&W, &W) -> W) -> Effect<W> {
    Write(operation(&a.resize(32), &b.resize(32)).resize_signed(a.width()))
}

fn low_word<W: Word>(a: &W) -> W {
    a.resize(32).resize(a.width())
}

fn high_product<W: Word>(a: &W, b: &W, extend_a: fn(&W, u32) -> W, extend_b: fn(&W, u32) -> W) -> Effect<W> {
    Write(extend_a(a, 2 * a.width()).mul(&extend_b(b, 2 * a.width())).extract(a.width(), a.width()))
}

fn signed_quotient<W: Word>(a: &W, b: &W) -> W {
    b.equals_zero().ite(&a.number(-1), &a.sdiv(b))
}

fn scaled_sum<W: Word>(a: &W, shift: i64, b: &W) -> Effect<W> {
    Write(a.shl(&a.number(shift)).add(b))
}

fn rotate_right<W: Word>(a: &W, b: &W) -> W {
    a.lshr(&amount(b)).or(&a.shl(&amount(&b.neg())))
}

/// `source` says which bit of the operand each bit of the result is.
fn permute<W: Word>(a: &W, source: fn(u32) -> u32) -> Effect<W> {
    Write(W::join(&(0..a.width()).map(|bit| a.extract(source(bit), 1)).collect::<Vec<_>>()))
}

fn fill_nonzero_bytes<W: Word>(a: &W) -> W {
    W::join(
        &(0..a.width() / 8).map(|byte| a.extract(8 * byte, 8).equals_zero().not().resize_signed(8)).collect::<Vec<_>>(),
    )
}

fn pack<W: Word>(a: &W, b: &W) -> W {
    b.resize(a.width() / 2).concat(&a.resize(a.width() / 2))
}

fn single_bit<W: Word>(position: &W) -> W {
    position.number(1).shl(&amount(position))
}

impl Row {
    pub(super) const fn new(name: &'static str, bits: u32, format: Format, extensions: Extensions, xlen: u32) -> Self {
        let (mut mask, mut position) = (u32::MAX, 0);
        while position < format.fields.len() {
            mask &= !format.fields[position].mask();
            position += 1;
        }
        Self { name, bits, mask, format, extensions, xlen }
    }

    /// Each row with its number, the compressed ones last.
    pub fn all() -> impl Iterator<Item = (u16, &'static Row)> {
        (0..).zip(ROWS.iter().chain(super::forms::COMPRESSED.iter().map(|(row, _)| row)))
    }

    pub fn at(number: u16) -> &'static Row {
        ROWS.get(usize::from(number)).unwrap_or_else(|| &super::forms::COMPRESSED[usize::from(number) - ROWS.len()].0)
    }

    pub fn is_in(&self, target: RiscV) -> bool {
        target.has(self.extensions) && (self.xlen == 0 || self.xlen == target.xlen)
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        if self.bits & 3 == 3 { 4 } else { 2 }
    }
}

impl Op {
    /// `None` for a compressed row.
    pub fn at(number: u16) -> Option<Op> {
        Op::ALL.get(usize::from(number)).copied()
    }

    /// The branch that is taken just when this one is not.
    pub fn opposite(self) -> Option<Op> {
        let pairs = [[Op::Beq, Op::Bne], [Op::Blt, Op::Bge], [Op::Bltu, Op::Bgeu]];
        pairs.iter().find(|pair| pair.contains(&self)).map(|pair| pair[usize::from(pair[0] == self)])
    }
}

impl From<Op> for u16 {
    fn from(op: Op) -> u16 {
        op as u16
    }
}
