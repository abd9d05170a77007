//! The fields of an instruction, and the formats that they make up. As in the manual, bits count from the left.

use Kind::*;
use lockstep_bits::Word;
use lockstep_codegen::Arg;

/// A shorter instruction is the left part of a word of this length.
pub(super) const MAX_BITS: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    General,
    /// An even register, which stands for itself and the next.
    Pair,
    Float,
    /// One of the two access registers that hold the thread pointer.
    Access,
    /// It starts an address. Here and as an index, register 0 stands for none.
    Base,
    Displacement,
    /// Signed, with its low 12 bits first.
    LongDisplacement,
    Index,
    /// Encoded as one less.
    Length,
    /// A mask of condition codes.
    Condition,
    /// A mask of the codes of the instruction's own comparison.
    Comparison,
    Signed,
    Unsigned,
    /// Bytes from the instruction, encoded as halfwords.
    Relative,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub kind: Kind,
    pub start: u32,
    pub bits: u32,
}

/// In the order of the operands. An address is its base, its displacement, and then any index or length.
pub type Format = &'static [Field];

const fn field(kind: Kind, start: u32, bits: u32) -> Field {
    Field { kind, start, bits }
}

const fn nibble(kind: Kind, start: u32) -> Field {
    field(kind, start, 4)
}

const R8: Field = nibble(General, 8);
const R12: Field = nibble(General, 12);
const R16: Field = nibble(General, 16);
const R24: Field = nibble(General, 24);
const R28: Field = nibble(General, 28);
const M8: Field = nibble(Condition, 8);
const M12: Field = nibble(Condition, 12);
const BASE: Field = nibble(Base, 16);
const SHORT: Field = field(Displacement, 20, 12);
const LONG: Field = field(LongDisplacement, 20, 20);
const INDEX: Field = nibble(Index, 12);
const NEAR: Field = field(Relative, 16, 16);
const FAR: Field = field(Relative, 16, 32);
const S16: Field = field(Signed, 16, 16);

pub(super) const I: Format = &[field(Unsigned, 8, 8)];
pub(super) const RR: Format = &[R8, R12];
pub(super) const RR_FLOAT: Format = &[nibble(Float, 8), nibble(Float, 12)];
pub(super) const RR_BRANCH: Format = &[M8, nibble(Base, 12)];
pub(super) const RR_CALL: Format = &[R8, nibble(Base, 12)];
pub(super) const RRE: Format = &[R24, R28];
pub(super) const RRE_ONE: Format = &[R24];
pub(super) const RRE_PAIR: Format = &[nibble(Pair, 24), R28];
pub(super) const RRE_ACCESS: Format = &[R24, field(Access, 31, 1)];
pub(super) const RRE_TO_FLOAT: Format = &[nibble(Float, 24), R28];
pub(super) const RRE_OF_FLOAT: Format = &[R24, nibble(Float, 28)];
pub(super) const RRF: Format = &[R24, R28, R16];
pub(super) const RRF_PAIR: Format = &[nibble(Pair, 24), R28, R16];
pub(super) const RRF_MODE: Format = &[R24, R28, nibble(Unsigned, 16)];
pub(super) const RRF_IF: Format = &[R24, R28, nibble(Condition, 16)];
pub(super) const RRF_SELECT: Format = &[R24, R28, R16, nibble(Condition, 20)];
pub(super) const RX: Format = &[R8, BASE, SHORT, INDEX];
pub(super) const RX_FLOAT: Format = &[nibble(Float, 8), BASE, SHORT, INDEX];
pub(super) const RX_BRANCH: Format = &[M8, BASE, SHORT, INDEX];
pub(super) const RXY: Format = &[R8, BASE, LONG, INDEX];
pub(super) const RXY_PAIR: Format = &[nibble(Pair, 8), BASE, LONG, INDEX];
pub(super) const RXY_FLOAT: Format = &[nibble(Float, 8), BASE, LONG, INDEX];
pub(super) const RXY_BRANCH: Format = &[M8, BASE, LONG, INDEX];
pub(super) const RXY_HINT: Format = &[nibble(Unsigned, 8), BASE, LONG, INDEX];
pub(super) const RS: Format = &[R8, BASE, SHORT];
pub(super) const RSY: Format = &[R8, R12, BASE, LONG];
pub(super) const RSY_IF: Format = &[R8, BASE, LONG, M12];
pub(super) const RI: Format = &[R8, S16];
pub(super) const RI_U: Format = &[R8, field(Unsigned, 16, 16)];
pub(super) const RI_NEAR: Format = &[R8, NEAR];
pub(super) const RI_BRANCH: Format = &[M8, NEAR];
pub(super) const RIL: Format = &[R8, field(Signed, 16, 32)];
pub(super) const RIL_U: Format = &[R8, field(Unsigned, 16, 32)];
pub(super) const RIL_FAR: Format = &[R8, FAR];
pub(super) const RIL_BRANCH: Format = &[M8, FAR];
pub(super) const RIE: Format = &[R8, R12, S16];
pub(super) const RIE_IF: Format = &[R8, S16, M12];
pub(super) const RIE_BITS: Format = &[R8, R12, field(Unsigned, 16, 8), field(Unsigned, 24, 8), field(Unsigned, 32, 8)];
pub(super) const RIE_JUMP: Format = &[R8, R12, nibble(Comparison, 32), NEAR];
pub(super) const RIE_JUMP_S: Format = &[R8, field(Signed, 32, 8), nibble(Comparison, 12), NEAR];
pub(super) const RIE_JUMP_U: Format = &[R8, field(Unsigned, 32, 8), nibble(Comparison, 12), NEAR];
pub(super) const RRF_TRAP: Format = &[R24, R28, nibble(Comparison, 16)];
pub(super) const RIE_TRAP: Format = &[R8, S16, nibble(Comparison, 32)];
pub(super) const RIE_TRAP_U: Format = &[R8, field(Unsigned, 16, 16), nibble(Comparison, 32)];
pub(super) const RRS: Format = &[R8, R12, nibble(Comparison, 32), BASE, SHORT];
pub(super) const RIS: Format = &[R8, field(Signed, 32, 8), nibble(Comparison, 12), BASE, SHORT];
pub(super) const RIS_U: Format = &[R8, field(Unsigned, 32, 8), nibble(Comparison, 12), BASE, SHORT];
pub(super) const SI: Format = &[BASE, SHORT, field(Unsigned, 8, 8)];
pub(super) const SIY: Format = &[BASE, LONG, field(Signed, 8, 8)];
pub(super) const SIY_U: Format = &[BASE, LONG, field(Unsigned, 8, 8)];
pub(super) const SIL: Format = &[BASE, SHORT, field(Signed, 32, 16)];
pub(super) const SIL_U: Format = &[BASE, SHORT, field(Unsigned, 32, 16)];
pub(super) const SS: Format = &[BASE, SHORT, field(Length, 8, 8), nibble(Base, 32), field(Displacement, 36, 12)];

/// The fields of each operand.
pub fn operands(format: Format) -> impl Iterator<Item = Format> {
    format.chunk_by(|_, next| matches!(next.kind, Displacement | LongDisplacement | Index | Length))
}

impl Field {
    pub const fn mask(self) -> u64 {
        ((1 << self.bits) - 1) << self.shift()
    }

    const fn shift(self) -> u32 {
        MAX_BITS - self.start - self.bits
    }

    pub fn is_register(self) -> bool {
        matches!(self.kind, General | Pair | Float | Access | Base | Index)
    }

    pub(super) fn is_mask(self) -> bool {
        matches!(self.kind, Condition | Comparison)
    }

    /// The least and the greatest number that it holds, and the step between two.
    pub fn range(self) -> (i64, i64, i64) {
        let count = 1 << self.bits;
        match self.kind {
            Pair => (0, count - 2, 2),
            Length => (1, count, 1),
            Signed | LongDisplacement => (-count / 2, count / 2 - 1, 1),
            Relative => (-count, count - 2, 2),
            _ => (0, count - 1, 1),
        }
    }

    /// For an immediate of a rule, which is never a distance.
    pub(super) fn holds<W: Word>(self, value: &W) -> W {
        let (least, greatest, _) = self.range();
        value.number(least).sle(value).and(&value.sle(&value.number(greatest)))
    }

    pub fn encode(self, arg: Arg) -> Option<u64> {
        let value = match arg {
            Arg::Reg(number) if self.is_register() => number.into(),
            Arg::Imm(value) if !self.is_register() => value,
            _ => return None,
        };
        let (least, greatest, step) = self.range();
        let value = Some(value).filter(|value| (least..=greatest).contains(value) && value % step == 0)?;
        let bits = match self.kind {
            Length => value - 1,
            Relative => value / 2,
            LongDisplacement => (value & 0xfff) << 8 | value >> 12 & 0xff,
            _ => value,
        };
        Some((bits as u64) << self.shift() & self.mask())
    }

    pub fn decode(self, word: u64) -> Option<Arg> {
        let bits = ((word & self.mask()) >> self.shift()) as i64;
        let signed = |bits: i64| bits << (64 - self.bits) >> (64 - self.bits);
        Some(match self.kind {
            Pair if bits % 2 == 1 => return None,
            _ if self.is_register() => Arg::Reg(bits as u8),
            Length => Arg::Imm(bits + 1),
            Signed => Arg::Imm(signed(bits)),
            Relative => Arg::Imm(2 * signed(bits)),
            LongDisplacement => Arg::Imm(signed((bits & 0xff) << 12 | bits >> 8)),
            _ => Arg::Imm(bits),
        })
    }

    pub(super) fn describe(self) -> String {
        let (least, greatest, _) = self.range();
        match self.kind {
            Pair => "an even register".into(),
            Access => "`%a0` or `%a1`".into(),
            _ if self.is_register() => "a register".into(),
            Relative => format!("an even distance from {least} to {greatest}"),
            Displacement | LongDisplacement => format!("a displacement from {least} to {greatest}"),
            Length => format!("a length from {least} to {greatest}"),
            _ => format!("a number from {least} to {greatest}"),
        }
    }
}
