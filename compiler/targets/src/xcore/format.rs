//! Where an instruction has its opcode and its operands. A long instruction is one word, with its first halfword low.

use super::packing::{LIMIT, pack, unpack};
use lockstep_bits::Word;
use lockstep_codegen::Arg;

/// What a packed number means as a position of a bit. The first is the width of a word.
const POSITIONS: [i64; LIMIT as usize] = [32, 1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32];
/// The first halfword of a long instruction starts so.
pub(super) const LONG: u32 = 0xf800;
/// A halfword that starts so gives the next one's number ten more bits.
pub(super) const PREFIX: u32 = 0xf000;
pub(super) const PREFIX_BITS: u32 = 10;
/// A distance counts backwards if this bit is set.
pub(super) const BACKWARDS: u32 = 1 << 10;
/// Neither three numbers nor two.
const ESCAPE: u32 = 0x07e0;

/// The numbers that an instruction holds. One that a prefix can lengthen is the last.
pub(super) type Slots = [u32; 6];
pub(super) const NUMBER: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Zero,
    One,
    Two,
    Three,
    /// A register, and a number of six bits.
    RegisterU6,
    U6,
    U10,
    LongTwo,
    LongThree,
    Four,
    Five,
    Six,
}

impl Format {
    /// The instruction with all else zero.
    pub(super) const fn place(self, opcode: u32) -> u32 {
        /// The low bits of the opcode go to `at`, and the other five to the top of the halfword.
        const fn split(opcode: u32, low_bits: u32, at: u32) -> u32 {
            (opcode >> low_bits) << 11 | (opcode & ((1 << low_bits) - 1)) << at
        }
        match self {
            Self::Zero => split(opcode, 5, 0) | ESCAPE,
            Self::One => split(opcode, 1, 4) | ESCAPE,
            Self::Two => split(opcode, 1, 4),
            Self::Three => opcode << 11,
            Self::RegisterU6 | Self::U10 => opcode << 10,
            Self::U6 => opcode << 6,
            Self::LongTwo => Self::LongThree.place(opcode >> 1) | (opcode & 1) << 4,
            Self::LongThree => (split(opcode, 4, 0) | ESCAPE) << 16 | LONG,
            Self::Four => Self::One.place(opcode) << 16 | LONG,
            Self::Five => Self::Two.place(opcode) << 16 | LONG,
            Self::Six => Self::Three.place(opcode) << 16 | LONG,
        }
    }

    /// The bits that are in no operand.
    pub(super) const fn mask(self) -> u32 {
        match self {
            Self::Zero => 0xffff,
            Self::One => 0xfff0,
            Self::Two => 0xf810,
            Self::Three => 0xf800,
            Self::RegisterU6 | Self::U10 => 0xfc00,
            Self::U6 => 0xffc0,
            Self::LongTwo => 0xffff_f810,
            Self::LongThree => 0xffff_f800,
            Self::Four => 0xfff0_f800,
            Self::Five => 0xf810_f800,
            Self::Six => 0xf800_f800,
        }
    }

    pub(super) fn is_long(self) -> bool {
        self.mask() > 0xffff
    }

    /// How many bits of its number it has without a prefix, if it can take one.
    pub(super) fn number_bits(self) -> Option<u32> {
        match self {
            Self::RegisterU6 | Self::U6 => Some(6),
            Self::U10 => Some(10),
            _ => None,
        }
    }

    /// `None` if the packed numbers are of another format.
    pub(super) fn unpack(self, word: u32) -> Option<Slots> {
        let (mut slots, second) = (Slots::default(), word >> 16);
        match self {
            Self::Zero | Self::U6 | Self::U10 => {}
            Self::One => slots[0] = word & 15,
            Self::RegisterU6 => slots[0] = word >> 6 & 15,
            Self::Two | Self::LongTwo => slots[..2].copy_from_slice(&unpack::<2>(word)?),
            _ => slots[..3].copy_from_slice(&unpack::<3>(word)?),
        }
        match self {
            Self::Four => slots[3] = second & 15,
            Self::Five => slots[3..5].copy_from_slice(&unpack::<2>(second)?),
            Self::Six => slots[3..].copy_from_slice(&unpack::<3>(second)?),
            _ => self.number_bits().into_iter().for_each(|bits| slots[NUMBER] = word % (1 << bits)),
        }
        Some(slots)
    }

    /// Without what a prefix holds.
    pub(super) fn pack(self, [a, b, c, d, e, f]: Slots) -> u32 {
        match self {
            Self::Zero => 0,
            Self::One => a,
            Self::Two | Self::LongTwo => pack([a, b]),
            Self::Three | Self::LongThree => pack([a, b, c]),
            Self::RegisterU6 => a << 6 | f & 63,
            Self::U6 => f & 63,
            Self::U10 => f & 1023,
            Self::Four => pack([a, b, c]) | d << 16,
            Self::Five => pack([a, b, c]) | pack([d, e]) << 16,
            Self::Six => pack([a, b, c]) | pack([d, e, f]) << 16,
        }
    }
}

/// An operand. Those that name a slot are kept there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// One of `r0` to `r11`.
    Register(usize),
    /// In the first slot. It may also be `cp`, `dp`, `sp` or `lr`.
    AnyRegister,
    /// The opcode implies this register.
    Fixed(u8),
    /// From 0 to 11, in the third slot. It counts units of so many bytes.
    Small {
        unit: u8,
    },
    Position(usize),
    Number {
        unit: u8,
    },
    /// Halfwords from the next instruction, with a sign.
    Distance,
}

impl Field {
    pub fn is_register(self) -> bool {
        matches!(self, Self::Register(_) | Self::AnyRegister | Self::Fixed(_))
    }

    pub(super) fn unit(self) -> i64 {
        match self {
            Self::Small { unit } | Self::Number { unit } => unit.into(),
            Self::Distance => 2,
            _ => 1,
        }
    }

    pub(super) fn slot(self) -> Option<usize> {
        match self {
            Self::Register(slot) | Self::Position(slot) => Some(slot),
            Self::AnyRegister => Some(0),
            Self::Small { .. } => Some(2),
            Self::Number { .. } | Self::Distance => Some(NUMBER),
            Self::Fixed(_) => None,
        }
    }

    /// One more than the greatest number in its slot.
    pub fn limit(self, format: Format) -> u32 {
        match (self, format.number_bits()) {
            (Self::AnyRegister, _) => 16,
            (Self::Number { .. } | Self::Distance, Some(bits)) => 1 << (bits + PREFIX_BITS),
            _ => LIMIT,
        }
    }

    pub(super) fn read(self, format: Format, slots: &Slots, word: u32) -> Option<Arg> {
        let number = Some(self.slot().map_or(0, |slot| slots[slot])).filter(|&it| it < self.limit(format))?;
        Some(match self {
            Self::Fixed(register) => Arg::Reg(register),
            Self::Register(_) | Self::AnyRegister => Arg::Reg(number as u8),
            Self::Position(_) => Arg::Imm(POSITIONS[number as usize]),
            Self::Distance if word & BACKWARDS != 0 => Arg::Imm(-i64::from(number)),
            _ => Arg::Imm(number.into()),
        })
    }

    /// The number for its slot. A distance loses its sign.
    pub(super) fn write(self, format: Format, arg: Arg) -> Option<u32> {
        let number = match (self, arg) {
            (Self::Fixed(register), _) => (arg == Arg::Reg(register)).then_some(0)?,
            (Self::Register(_) | Self::AnyRegister, Arg::Reg(number)) => number.into(),
            (Self::Position(_), Arg::Imm(value)) => POSITIONS.iter().position(|&known| known == value)? as u32,
            (Self::Distance, Arg::Imm(value)) => value.unsigned_abs().try_into().ok()?,
            (Self::Small { .. } | Self::Number { .. }, Arg::Imm(value)) => value.try_into().ok()?,
            _ => return None,
        };
        (number < self.limit(format)).then_some(number)
    }

    /// What it takes, for an error.
    pub(super) fn range(self, format: Format) -> String {
        let last = self.limit(format) - 1;
        match self {
            Self::Position(_) => "a number from 1 to 8, 16, 24 or 32".into(),
            Self::Distance => format!("a distance of at most {last} halfwords"),
            Self::Small { .. } | Self::Number { .. } => format!("a number from 0 to {last}"),
            _ => "another register".into(),
        }
    }

    /// Whether it can stand for this value, which is its number times its unit. A distance is the linker's concern.
    pub(super) fn holds<W: Word>(self, format: Format, value: &W) -> W {
        match self {
            Self::Position(_) => value.truth(false).or_any(POSITIONS.map(|it| value.equals(&value.number(it)))),
            Self::Small { .. } | Self::Number { .. } => {
                let is_whole = value.and(&value.number(self.unit() - 1)).equals_zero();
                is_whole.and(&value.ult(&value.number(i64::from(self.limit(format)) * self.unit())))
            }
            _ => value.truth(true),
        }
    }
}
