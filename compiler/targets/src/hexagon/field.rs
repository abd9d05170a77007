//! Where an operand lies in an instruction, and which values it may have.

use super::{
    register::{C0, M0, P0, TRANSFERRED},
    template::{Extension, Hole},
};
use lockstep_bits::Word;
use lockstep_codegen::Arg;

/// The bits of an extended operand that its instruction holds. The extender has the rest.
pub(super) const LOW_BITS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// Its bits, which need not be adjacent.
    pub mask: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Fixed(Arg),
    /// Counted from this one.
    Register(u8),
    Pair,
    Control,
    /// Twice the distance back to the instruction that gives the value.
    New,
    Number {
        signed: bool,
        shift: u32,
        extension: Extension,
        is_label: bool,
    },
}

/// Each run of ones, from the lowest: where it starts, where it starts among the ones, and a mask of its length.
fn runs(mut mask: u32) -> impl Iterator<Item = (u32, u32, u32)> {
    let mut taken = 0;
    std::iter::from_fn(move || {
        let start = mask.trailing_zeros();
        let len = mask.checked_shr(start)?.trailing_ones();
        let ones = u32::MAX >> (32 - len);
        mask ^= ones << start;
        taken += len;
        Some((start, taken - len, ones))
    })
}

pub(super) fn gather(word: u32, mask: u32) -> u32 {
    runs(mask).map(|(start, low, ones)| (word >> start & ones) << low).sum()
}

pub(super) fn scatter(value: u32, mask: u32) -> u32 {
    runs(mask).map(|(start, low, ones)| (value >> low & ones) << start).sum()
}

impl Field {
    /// `bits_of` gives the mask of a letter.
    pub(super) fn new(hole: Hole, bits_of: impl Fn(u8) -> u32) -> Self {
        let (letter, kind) = match hole {
            Hole::Fixed(arg) => return Self { mask: 0, kind: Kind::Fixed(arg) },
            Hole::Register(b'N', letter) => (letter, Kind::New),
            Hole::Register(b'C', letter) => (letter, Kind::Control),
            Hole::Register(b'P', letter) => (letter, Kind::Register(P0)),
            Hole::Register(b'M', letter) => (letter, Kind::Register(M0)),
            Hole::Register(_, letter) => (letter, Kind::Register(0)),
            Hole::Pair(letter) => (letter, Kind::Pair),
            Hole::Number { name, shift, extension } => (
                if name.is_ascii_uppercase() { b'j' } else { b'i' },
                Kind::Number { signed: !name.eq_ignore_ascii_case(&b'u'), shift, extension, is_label: name == b'r' },
            ),
        };
        Self { mask: bits_of(letter), kind }
    }

    pub fn width(self) -> u32 {
        self.mask.count_ones()
    }

    pub fn extension(self) -> Extension {
        if let Kind::Number { extension, .. } = self.kind { extension } else { Extension::Never }
    }

    pub fn is_label(self) -> bool {
        matches!(self.kind, Kind::Number { is_label: true, .. })
    }

    /// Of a number without an extender: the least and the greatest value, and what each is a multiple of.
    pub fn range(self) -> Option<(i64, i64, i64)> {
        match self.kind {
            Kind::Fixed(Arg::Imm(value)) => Some((value, value, 1)),
            Kind::Number { signed, shift, .. } => {
                let (step, span) = (1 << shift, 1 << (shift + self.width()));
                let least = if signed { -span / 2 } else { 0 };
                Some((least, least + span - step, step))
            }
            _ => None,
        }
    }

    /// Whether it can hold this number without an extender.
    pub(super) fn holds<W: Word>(self, value: &W) -> W {
        self.range().map_or(value.truth(true), |range| is_in_range(value, range))
    }

    /// `None` if the bits are no value of this field. `extender` has the upper bits of the operand that may be extended.
    pub fn decode(self, word: u32, extender: Option<u32>) -> Option<Arg> {
        let bits = gather(word, self.mask);
        let short = |number: u32| (number + (number & 8)) as u8;
        Some(match self.kind {
            Kind::Fixed(arg) => arg,
            Kind::Register(_) if self.width() == 4 => Arg::Reg(short(bits)),
            Kind::Register(first) => Arg::Reg(first + bits as u8),
            Kind::Pair if self.width() == 3 => Arg::Reg(short(2 * bits)),
            Kind::Pair => bits.is_multiple_of(2).then_some(Arg::Reg(bits as u8))?,
            Kind::Control => Arg::Reg(Some(C0 + bits as u8).filter(|number| TRANSFERRED.contains(number))?),
            Kind::New => (bits > 0 && bits.is_multiple_of(2)).then_some(Arg::Imm((bits / 2).into()))?,
            Kind::Number { extension, is_label, .. }
                if let Some(upper) = extender.filter(|_| extension != Extension::Never) =>
            {
                let value = upper | (bits % (1 << LOW_BITS));
                (!is_label || value.is_multiple_of(4)).then_some(Arg::Imm(value.cast_signed().into()))?
            }
            Kind::Number { extension: Extension::Always, .. } => return None,
            Kind::Number { shift, .. } => {
                let ((least, greatest, _), value) = (self.range()?, i64::from(bits) << shift);
                Arg::Imm(if value > greatest { value + 2 * least } else { value })
            }
        })
    }

    /// The bits for an operand. They are right only if [`Field::decode`] gives it back.
    pub(super) fn encode(self, arg: Arg, is_extended: bool) -> u32 {
        let short = |number: u8| u32::from(number & 7 | number >> 1 & 8);
        let bits = match (self.kind, arg) {
            (Kind::Register(_), Arg::Reg(number)) if self.width() == 4 => short(number),
            (Kind::Register(first), Arg::Reg(number)) => number.wrapping_sub(first).into(),
            (Kind::Pair, Arg::Reg(number)) if self.width() == 3 => short(number) / 2,
            (Kind::Pair, Arg::Reg(number)) => number.into(),
            (Kind::Control, Arg::Reg(number)) => number.wrapping_sub(C0).into(),
            (Kind::New, Arg::Imm(distance)) => 2 * distance as u32,
            (Kind::Number { extension, .. }, Arg::Imm(value)) if is_extended && extension != Extension::Never => {
                value as u32 % (1 << LOW_BITS)
            }
            (Kind::Number { shift, .. }, Arg::Imm(value)) => (value >> shift) as u32,
            _ => 0,
        };
        scatter(bits, self.mask)
    }
}

pub(super) fn is_in_range<W: Word>(value: &W, (least, greatest, step): (i64, i64, i64)) -> W {
    let is_multiple = value.and(&value.number(step - 1)).equals_zero();
    value.number(least).sle(value).and(&value.sle(&value.number(greatest))).and(&is_multiple)
}
