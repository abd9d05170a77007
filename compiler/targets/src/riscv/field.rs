//! Where an operand lies in an instruction, and which values it may have.

use lockstep_bits::Word;
use lockstep_codegen::Arg;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// Five bits, for any register outside the set `excluded`.
    Reg { at: u32, excluded: u32 },
    /// Three bits, for `x8` to `x15`.
    ShortReg { at: u32 },
    /// Written, but not encoded.
    StackPointer,
    /// Each piece is a run of the value's bits: its place in the instruction, its lowest bit, and its length.
    Imm { pieces: &'static [(u32, u32, u32)], kind: Kind, nonzero: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    /// A distance from the instruction.
    Relative,
    /// Less than the width of a register.
    Shift,
    /// Signed, but written as the 20 bits of a `lui`.
    Upper,
    /// A set of `iorw`.
    Accesses,
}

const UPPER_MASK: i64 = 0xfffff;

impl Field {
    pub const fn reg(at: u32) -> Self {
        Self::Reg { at, excluded: 0 }
    }

    pub const fn imm(kind: Kind, pieces: &'static [(u32, u32, u32)]) -> Self {
        Self::Imm { pieces, kind, nonzero: false }
    }

    pub const fn nonzero(kind: Kind, pieces: &'static [(u32, u32, u32)]) -> Self {
        Self::Imm { pieces, kind, nonzero: true }
    }

    pub fn kind(self) -> Option<Kind> {
        if let Self::Imm { kind, .. } = self { Some(kind) } else { None }
    }

    /// The bits of the instruction that it takes.
    pub const fn mask(self) -> u32 {
        match self {
            Self::Reg { at, .. } => 31 << at,
            Self::ShortReg { at } => 7 << at,
            Self::StackPointer | Self::Imm { pieces: [], .. } => 0,
            Self::Imm { pieces: [(at, _, len), rest @ ..], kind, .. } => {
                ((1 << *len) - 1) << *at | Self::imm(kind, rest).mask()
            }
        }
    }

    /// The least and the greatest value, and what each is a multiple of.
    pub fn range(self, xlen: u32) -> (i64, i64, i64) {
        let Self::Imm { pieces, kind, .. } = self else { return (0, 31, 1) };
        let (low, len) = pieces.iter().fold((u32::MAX, 0), |(low, len), piece| (low.min(piece.1), len + piece.2));
        let (step, span) = (1 << low, 1 << (low + len));
        match kind {
            Kind::Signed | Kind::Relative | Kind::Upper => (-span / 2, span / 2 - step, step),
            Kind::Unsigned | Kind::Accesses => (0, span - step, step),
            Kind::Shift => (0, i64::from(xlen) - 1, 1),
        }
    }

    /// Whether a full-size instruction can hold this value of a register's width.
    pub fn holds<W: Word>(self, value: &W) -> W {
        let (least, greatest, step) = self.range(value.width());
        let is_multiple = value.and(&value.number(step - 1)).equals_zero();
        value.number(least).sle(value).and(&value.sle(&value.number(greatest))).and(&is_multiple)
    }

    pub fn encode(self, arg: Arg, xlen: u32) -> Option<u32> {
        match (self, arg) {
            (Self::Reg { at, excluded }, Arg::Reg(number @ 0..32)) if excluded >> number & 1 == 0 => {
                Some(u32::from(number) << at)
            }
            (Self::ShortReg { at }, Arg::Reg(number @ 8..16)) => Some(u32::from(number - 8) << at),
            (Self::StackPointer, super::SP) => Some(0),
            (Self::Imm { pieces, kind, nonzero }, Arg::Imm(written)) => {
                let value = if kind == Kind::Upper { written << 44 >> 44 } else { written };
                let (least, greatest, step) = self.range(xlen);
                let fits = (least..=greatest).contains(&value)
                    && value % step == 0
                    && !(nonzero && value == 0)
                    && (kind != Kind::Upper || written & UPPER_MASK == written);
                fits.then(|| {
                    pieces.iter().map(|&(at, low, len)| ((value >> low) as u32 & ((1 << len) - 1)) << at).sum()
                })
            }
            _ => None,
        }
    }

    /// `None` if the bits are not a value of this field.
    pub fn decode(self, word: u32, xlen: u32) -> Option<Arg> {
        let arg = match self {
            Self::Reg { at, .. } => Arg::Reg((word >> at & 31) as u8),
            Self::ShortReg { at } => Arg::Reg((word >> at & 7) as u8 + 8),
            Self::StackPointer => super::SP,
            Self::Imm { pieces, kind, .. } => {
                let bits: i64 =
                    pieces.iter().map(|&(at, low, len)| i64::from(word >> at & ((1 << len) - 1)) << low).sum();
                let (least, greatest, _) = self.range(xlen);
                let value = if bits > greatest { bits + 2 * least } else { bits };
                Arg::Imm(if kind == Kind::Upper { value & UPPER_MASK } else { value })
            }
        };
        self.encode(arg, xlen).map(|_| arg)
    }

    /// What it takes, for a message.
    pub fn describe(self, xlen: u32) -> String {
        let (least, greatest, step) = self.range(xlen);
        match self {
            Self::Reg { excluded: 0, .. } => "a register".into(),
            Self::Reg { excluded, .. } => {
                format!("a register other than zero{}", if excluded > 1 { " and sp" } else { "" })
            }
            Self::ShortReg { .. } => "one of s0, s1 and a0 to a5".into(),
            Self::StackPointer => "sp".into(),
            Self::Imm { kind: Kind::Upper, .. } => "a number from 1 to 31 or from 0xfffe0 to 0xfffff".into(),
            Self::Imm { kind: Kind::Accesses, .. } => "some of the letters `iorw`".into(),
            Self::Imm { nonzero, .. } => {
                let what = if step == 1 { "a number".into() } else { format!("a multiple of {step}") };
                format!("{what} from {least} to {greatest}{}", if nonzero { " other than 0" } else { "" })
            }
        }
    }
}
