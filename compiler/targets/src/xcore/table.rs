//! The instructions. Each row has a syntax, an encoding and a meaning, and nothing else in Lockstep has any of them.
//!
//! The instructions on ports, channels, threads, events and the kernel's state have no rows.

#![expect(clippy::unusual_byte_groupings, reason = "the digits of an opcode are grouped by its fields")]

use super::{
    CP, DP, ID, R11, SP,
    format::{
        BACKWARDS,
        Field::{self, *},
        Format::{self, *},
    },
};
use lockstep_bits::{Bits, Op as Primitive, Word};
use lockstep_codegen::Effect;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// As rules have it.
    pub name: &'static str,
    pub mnemonic: &'static str,
    /// Their syntax, in which a digit stands for the operand at that position. One that it omits is [`Fixed`].
    pub operands: &'static str,
    /// With every operand zero.
    pub bits: u32,
    /// The bits that are in no operand.
    pub mask: u32,
    pub format: Format,
    pub fields: &'static [Field],
    /// So many operands, from the first, are written.
    pub results: usize,
    /// They are read too.
    pub is_tied: bool,
}

/// What an instruction does, given the values of its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Action<W> {
    /// A jump keeps no return address.
    Plain(Effect<W>),
    WriteTwo(W, W),
    Call(W),
    /// Calls the address that is kept at this one.
    CallVia(W),
    /// Unless the length is zero, stores `lr` where `sp` points, and lowers `sp` by so many bytes.
    Enter(W),
    /// Undoes that, and returns.
    Leave(W),
    TrapIf(W),
}

/// The operands' syntax, their fields, how many are results, and whether those are read.
type Form = (&'static str, &'static [Field], usize, bool);

const fn writing(operands: &'static str, fields: &'static [Field]) -> Form {
    (operands, fields, 1, false)
}

const fn reading(operands: &'static str, fields: &'static [Field]) -> Form {
    (operands, fields, 0, false)
}

const fn tied((operands, fields, results, _): Form) -> Form {
    (operands, fields, results, true)
}

const A: Field = Register(0);
const B: Field = Register(1);
const C: Field = Register(2);
const D: Field = Register(3);
const E: Field = Register(4);
const F: Field = Register(5);
const FEW_WORDS: Field = Small { unit: 4 };
const WORDS: Field = Number { unit: 4 };

const REG: Form = writing("0, 1, 2", &[A, B, C]);
const SMALL: Form = writing("0, 1, 2", &[A, B, Small { unit: 1 }]);
const SHIFT: Form = writing("0, 1, 2", &[A, B, Position(2)]);
const UNARY: Form = writing("0, 1", &[A, B]);
const WIDTH: Form = writing("0, 1", &[A, Position(1)]);
const INDEXED: Form = writing("0, 1[2]", &[A, B, C]);
const STORE: Form = reading("0, 1[2]", &[A, B, C]);
const BEFORE: Form = writing("0, 1[-2]", &[A, B, C]);
const NEAR: Form = writing("0, 1[2]", &[A, B, FEW_WORDS]);
const NEAR_BEFORE: Form = writing("0, 1[-2]", &[A, B, FEW_WORDS]);
const STORE_NEAR: Form = reading("0, 1[2]", &[A, B, FEW_WORDS]);
const AT_SP: Form = writing("0, 1[2]", &[AnyRegister, Fixed(SP), WORDS]);
const AT_DP: Form = writing("0, 1[2]", &[AnyRegister, Fixed(DP), WORDS]);
const AT_CP: Form = writing("0, 1[2]", &[AnyRegister, Fixed(CP), WORDS]);
const R11_AT_CP: Form = writing("0, 1[2]", &[Fixed(R11), Fixed(CP), WORDS]);
const STORE_SP: Form = reading(AT_SP.0, AT_SP.1);
const STORE_DP: Form = reading(AT_DP.0, AT_DP.1);
const CONSTANT: Form = writing("0, 1", &[AnyRegister, Number { unit: 1 }]);
const BRANCH: Form = reading("0, 1", &[A, Distance]);
const JUMP: Form = reading("0", &[Distance]);
const SINGLE: Form = reading("0", &[A]);
const FRAME: Form = reading("0", &[WORDS]);
const ACCUMULATE: Form = ("0, 1, 2, 3", &[A, D, B, C], 2, true);
const CARRY: Form = ("0, 1, 2, 3, 4", &[D, A, B, C, E], 2, false);

macro_rules! instructions {
    (|$next:ident, $a:ident, $b:ident, $c:ident, $d:ident| $(
        $op:ident $mnemonic:literal $format:ident $opcode:literal $form:expr => $meaning:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op { $($op),* }

        const ROWS: &[Row] = &[$(Row::new(stringify!($op), $mnemonic, $format, $opcode, $form)),*];

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op),*];

            /// `sources` are the values of the operands that are read. A number has been multiplied by its unit, and a
            /// distance has become an address. `next` is that of the next instruction.
            pub fn meaning<W: Word>(self, $next: &W, sources: &[W]) -> Action<W> {
                let [$a, $b, $c, $d] = [0, 1, 2, 3].map(|position| sources.get(position).unwrap_or($next));
                match self { $(Op::$op => $meaning),* }
            }
        }
    };
}

instructions! { |next, a, b, c, d|
    Add     "add"     Three      0b00010        REG         => write(a.add(b));
    Addi    "add"     Three      0b10010        SMALL       => write(a.add(b));
    Sub     "sub"     Three      0b00011        REG         => write(a.sub(b));
    Subi    "sub"     Three      0b10011        SMALL       => write(a.sub(b));
    Eq      "eq"      Three      0b00110        REG         => write(a.equals(b).resize(32));
    Eqi     "eq"      Three      0b10110        SMALL       => write(a.equals(b).resize(32));
    Lss     "lss"     Three      0b11000        REG         => write(a.slt(b).resize(32));
    Lsu     "lsu"     Three      0b11001        REG         => write(a.ult(b).resize(32));
    And     "and"     Three      0b00111        REG         => write(a.and(b));
    Or      "or"      Three      0b01000        REG         => write(a.or(b));
    Xor     "xor"     LongThree  0b00001_1100   REG         => write(a.xor(b));
    Shl     "shl"     Three      0b00100        REG         => write(a.shl(b));
    Shli    "shl"     Three      0b10100        SHIFT       => write(a.shl(b));
    Shr     "shr"     Three      0b00101        REG         => write(a.lshr(b));
    Shri    "shr"     Three      0b10101        SHIFT       => write(a.lshr(b));
    Ashr    "ashr"    LongThree  0b00010_1100   REG         => write(a.ashr(b));
    Ashri   "ashr"    LongThree  0b10010_1100   SHIFT       => write(a.ashr(&at_most(b, 31)));
    Mul     "mul"     LongThree  0b00111_1100   REG         => write(a.mul(b));
    Divs    "divs"    LongThree  0b01000_1100   REG         => write(a.sdiv(b));
    Divu    "divu"    LongThree  0b01001_1100   REG         => write(a.udiv(b));
    Rems    "rems"    LongThree  0b11000_1100   REG         => write(a.srem(b));
    Remu    "remu"    LongThree  0b11001_1100   REG         => write(a.urem(b));
    Not     "not"     Two        0b10001_0      UNARY       => write(a.not());
    Neg     "neg"     Two        0b10010_0      UNARY       => write(a.neg());
    Andnot  "andnot"  Two        0b00101_0      tied(UNARY) => write(a.and(&b.not()));
    Sext    "sext"    Two        0b00110_0      tied(UNARY) => write(a.shl(&unused(b)).ashr(&unused(b)));
    Sexti   "sext"    Two        0b00110_1      tied(WIDTH) => write(a.shl(&unused(b)).ashr(&unused(b)));
    Zext    "zext"    Two        0b01000_0      tied(UNARY) => write(a.and(&a.number(-1).lshr(&unused(b))));
    Zexti   "zext"    Two        0b01000_1      tied(WIDTH) => write(a.and(&a.number(-1).lshr(&unused(b))));
    Mkmsk   "mkmsk"   Two        0b10100_0      UNARY       => write(a.number(-1).shl(a).not());
    Mkmski  "mkmsk"   Two        0b10100_1      WIDTH       => write(a.number(-1).shl(a).not());
    Bitrev  "bitrev"  LongTwo    0b00000_1100_0 UNARY       => write(reversed(a, 1));
    Byterev "byterev" LongTwo    0b00000_1100_1 UNARY       => write(reversed(a, 8));
    Clz     "clz"     LongTwo    0b00001_1100_0 UNARY       => write(W::apply(Primitive::LeadingZeros, &[a]));
    Crc32   "crc32"   LongThree  0b10101_1100   tied(REG)   => write(crc(a, b, c, 32));
    Ldc     "ldc"     RegisterU6 0b011010       CONSTANT    => write(a.clone());

    // The first result is the upper word, the carry, the borrow, the quotient or the checksum.
    Ladd    "ladd"    Five       0b00000_1      CARRY       => add_with_carry(a, b, &c.resize(1));
    Lsub    "lsub"    Five       0b00001_0      CARRY       => subtract_with_borrow(a, b, &c.resize(1));
    Maccu   "maccu"   Four       0b00000_1      ACCUMULATE  => halves(&product(c, d, false).add(&a.concat(b)));
    Maccs   "maccs"   Four       0b00001_0      ACCUMULATE  => halves(&product(c, d, true).add(&a.concat(b)));
    Lmul    "lmul"    Six        0b00000        ("0, 1, 2, 3, 4, 5", &[A, D, B, C, E, F], 2, false)
        => halves(&product(a, b, false).add(&c.resize(64)).add(&d.resize(64)));
    Ldivu   "ldivu"   Five       0b00000_0      (CARRY.0, &[A, D, E, B, C], 2, false)
        => divide(&a.concat(b), &c.resize(64));
    Crc8    "crc8"    Four       0b00000_0      (ACCUMULATE.0, &[D, A, B, C], 2, true)
        => Action::WriteTwo(crc(a, c, d, 8), c.lshr(&c.number(8)));

    Ldaw    "ldaw"    LongThree  0b00011_1100   INDEXED     => write(a.add(&scaled(b, 4)));
    Ldawi   "ldaw"    LongThree  0b10011_1100   NEAR        => write(a.add(b));
    Ldawb   "ldaw"    LongThree  0b00100_1100   BEFORE      => write(a.sub(&scaled(b, 4)));
    Ldawbi  "ldaw"    LongThree  0b10100_1100   NEAR_BEFORE => write(a.sub(b));
    Lda16   "lda16"   LongThree  0b00101_1100   INDEXED     => write(a.add(&scaled(b, 2)));
    Lda16b  "lda16"   LongThree  0b00110_1100   BEFORE      => write(a.sub(&scaled(b, 2)));
    Ldawsp  "ldaw"    RegisterU6 0b011001       AT_SP       => write(a.add(b));
    Ldawdp  "ldaw"    RegisterU6 0b011000       AT_DP       => write(a.add(b));
    Ldawcp  "ldaw"    U6         0b011111_1101  R11_AT_CP   => write(a.add(b));
    Ldap    "ldap"    U10        0b110110       writing("0, 1", &[Fixed(R11), Distance]) => write(a.clone());

    Ldw     "ldw"     Three      0b01001        INDEXED     => load(a.add(&scaled(b, 4)), 4);
    Ldwi    "ldw"     Three      0b00001        NEAR        => load(a.add(b), 4);
    Ldwsp   "ldw"     RegisterU6 0b010111       AT_SP       => load(a.add(b), 4);
    Ldwdp   "ldw"     RegisterU6 0b010110       AT_DP       => load(a.add(b), 4);
    Ldwcp   "ldw"     RegisterU6 0b011011       AT_CP       => load(a.add(b), 4);
    Ldwcpl  "ldw"     U10        0b111001       R11_AT_CP   => load(a.add(b), 4);
    Ld16s   "ld16s"   Three      0b10000        INDEXED     => load(a.add(&scaled(b, 2)), 2);
    Ld8u    "ld8u"    Three      0b10001        INDEXED     => load(a.add(b), 1);
    Stw     "stw"     LongThree  0b00000_1100   STORE       => store(b.add(&scaled(c, 4)), a.clone());
    Stwi    "stw"     Three      0b00000        STORE_NEAR  => store(b.add(c), a.clone());
    Stwsp   "stw"     RegisterU6 0b010101       STORE_SP    => store(b.add(c), a.clone());
    Stwdp   "stw"     RegisterU6 0b010100       STORE_DP    => store(b.add(c), a.clone());
    St16    "st16"    LongThree  0b10000_1100   STORE       => store(b.add(&scaled(c, 2)), a.resize(16));
    St8     "st8"     LongThree  0b10001_1100   STORE       => store(b.add(c), a.resize(8));

    Bt      "bt"      RegisterU6 0b011100       BRANCH      => branch(a.equals_zero().not(), b);
    Bf      "bf"      RegisterU6 0b011110       BRANCH      => branch(a.equals_zero(), b);
    Bu      "bu"      U6         0b011100_1100  JUMP        => jump(a.clone());
    Bau     "bau"     One        0b00100_1      SINGLE      => jump(a.clone());
    Bru     "bru"     One        0b00101_0      SINGLE      => jump(next.add(&scaled(a, 2)));
    Bl      "bl"      U10        0b110100       JUMP        => Action::Call(a.clone());
    Bla     "bla"     One        0b00100_0      SINGLE      => Action::Call(a.clone());
    Blacp   "bla"     U10        0b111000       reading("0[1]", &[Fixed(CP), WORDS]) => Action::CallVia(a.add(b));
    Blat    "blat"    U6         0b011100_1101  reading("1", &[Fixed(R11), WORDS]) => Action::CallVia(a.add(b));
    Ecallt  "ecallt"  One        0b01001_1      SINGLE      => Action::TrapIf(a.equals_zero().not());
    Ecallf  "ecallf"  One        0b01001_0      SINGLE      => Action::TrapIf(a.equals_zero());

    Entsp   "entsp"   U6         0b011101_1101  FRAME       => Action::Enter(a.clone());
    Retsp   "retsp"   U6         0b011101_1111  FRAME       => Action::Leave(a.clone());
    Extsp   "extsp"   U6         0b011101_1110  tied(writing("1", &[Fixed(SP), WORDS])) => write(a.sub(b));
    Extdp   "extdp"   U6         0b011100_1110  tied(writing("1", &[Fixed(DP), WORDS])) => write(a.sub(b));
    Setsp   "set"     One        0b00101_1      writing("0, 1", &[Fixed(SP), A]) => write(a.clone());
    Setdp   "set"     One        0b00110_0      writing("0, 1", &[Fixed(DP), A]) => write(a.clone());
    Setcp   "set"     One        0b00110_1      writing("0, 1", &[Fixed(CP), A]) => write(a.clone());
    Getid   "get"     Zero       0b00010_01110  writing("0, 1", &[Fixed(R11), Fixed(ID)]) => write(a.clone());

    // Another name for adding zero. The decoder finds that row first.
    Mov     "mov"     Three      0b10010        UNARY       => write(a.clone());
}

impl Row {
    const fn new(name: &'static str, mnemonic: &'static str, format: Format, opcode: u32, form: Form) -> Self {
        let (operands, fields, results, is_tied) = form;
        let direction = if matches!(fields.last(), Some(Distance)) { BACKWARDS } else { 0 };
        let (bits, mask) = (format.place(opcode), format.mask() & !direction);
        Self { name, mnemonic, operands, bits, mask, format, fields, results, is_tied }
    }

    /// The position of the first operand that is read.
    pub fn first_source(&self) -> usize {
        if self.is_tied { 0 } else { self.results }
    }
}

impl From<Op> for u16 {
    fn from(op: Op) -> u16 {
        op as u16
    }
}

impl Op {
    pub fn at(row: u16) -> Self {
        Self::ALL[usize::from(row)]
    }

    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// When it raises an exception in the place of giving a result, and what that is.
    pub fn fault<W: Word>(self, sources: &[W]) -> Option<(W, &'static str)> {
        match (self, sources) {
            (Op::Divu | Op::Remu, [_, divisor]) => Some((divisor.equals_zero(), "a division by zero")),
            (Op::Divs | Op::Rems, [dividend, divisor]) => {
                let is_least = dividend.equals(&dividend.constant(Bits::signed_min(32)));
                let overflows = is_least.and(&divisor.equals(&divisor.number(-1)));
                Some((divisor.equals_zero().or(&overflows), "a division by zero, or one that overflows"))
            }
            (Op::Ldivu, [upper, _, divisor]) => Some((divisor.ule(upper), "a quotient does not fit a word")),
            _ => None,
        }
    }
}

fn write<W>(value: W) -> Action<W> {
    Action::Plain(Effect::Write(value))
}

/// Only a halfword is sign-extended.
fn load<W>(address: W, len: u8) -> Action<W> {
    Action::Plain(Effect::Load { address, len, signed: len == 2 })
}

fn store<W>(address: W, value: W) -> Action<W> {
    Action::Plain(Effect::Store { address, value })
}

fn branch<W: Word>(condition: W, target: &W) -> Action<W> {
    Action::Plain(Effect::Branch { condition, target: target.clone() })
}

fn jump<W>(target: W) -> Action<W> {
    Action::Plain(Effect::Jump { target })
}

fn scaled<W: Word>(index: &W, unit: u32) -> W {
    index.shl(&index.number(unit.ilog2().into()))
}

fn at_most<W: Word>(value: &W, limit: i64) -> W {
    value.ult(&value.number(limit)).ite(value, &value.number(limit))
}

/// How many bits an extension from this width replaces. A width of zero is a whole word.
fn unused<W: Word>(width: &W) -> W {
    let rest = width.number(32).sub(width);
    rest.ult(&width.number(32)).ite(&rest, &width.number(0))
}

fn reversed<W: Word>(value: &W, step: u32) -> W {
    W::join(&Vec::from_iter((0..32 / step).rev().map(|index| value.extract(index * step, step))))
}

fn add_with_carry<W: Word>(a: &W, b: &W, carry: &W) -> Action<W> {
    let partial = a.add(b);
    let sum = partial.add(&carry.resize(32));
    Action::WriteTwo(partial.ult(a).or(&carry.and(&sum.equals_zero())).resize(32), sum)
}

fn subtract_with_borrow<W: Word>(a: &W, b: &W, borrow: &W) -> Action<W> {
    Action::WriteTwo(a.ult(b).or(&borrow.and(&a.equals(b))).resize(32), a.sub(b).sub(&borrow.resize(32)))
}

fn product<W: Word>(a: &W, b: &W, signed: bool) -> W {
    let [a, b] = [a, b].map(|factor| if signed { factor.resize_signed(64) } else { factor.resize(64) });
    a.mul(&b)
}

fn halves<W: Word>(whole: &W) -> Action<W> {
    Action::WriteTwo(whole.extract(32, 32), whole.resize(32))
}

fn divide<W: Word>(dividend: &W, divisor: &W) -> Action<W> {
    Action::WriteTwo(dividend.udiv(divisor).resize(32), dividend.urem(divisor).resize(32))
}

/// Shifts so many low bits of the data into the top of the checksum.
fn crc<W: Word>(checksum: &W, data: &W, polynomial: &W, bits: u32) -> W {
    (0..bits).fold(checksum.clone(), |checksum, bit| {
        let shifted = data.extract(bit, 1).concat(&checksum.extract(1, 31));
        checksum.resize(1).ite(&shifted.xor(polynomial), &shifted)
    })
}
