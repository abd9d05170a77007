//! What a row of the table holds: a syntax, an encoding and a meaning.

use super::{field::Field, table};
use lockstep_bits::Op;
use std::sync::LazyLock;

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(table::rows);

#[derive(Clone, Debug)]
pub struct Row {
    pub name: &'static str,
    /// With every field zero.
    pub bits: u32,
    /// The bits that are in no field.
    pub mask: u32,
    /// In the order of the text.
    pub fields: Vec<Field>,
    pub modifier: Option<Modifier>,
    pub meaning: Meaning,
}

/// What is done to the last operand, such as `lsl #3` or `sxtw`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modifier {
    pub change: Change,
    pub amount: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Lsl,
    Lsr,
    Asr,
    Ror,
    /// Extends so many low bits, and then shifts left.
    Extend {
        bits: u32,
        signed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Zero,
    /// It must be written, even if it is zero.
    Exactly(u8),
    /// One more field gives it.
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Compute(Compute),
    Access(Access),
    /// To the last operand, if the others pass this test.
    Branch(Test),
    Jump,
    Call,
    Return,
    Nothing,
    SystemCall,
    Trap,
}

/// The first operand is the result, but for `Compare`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compute {
    Sum {
        subtracts: bool,
        carries: bool,
        sets_flags: bool,
    },
    Logic {
        op: Op,
        inverts: bool,
        sets_flags: bool,
    },
    /// Sets the flags by a sum if a condition holds, and else to a constant.
    Compare {
        subtracts: bool,
    },
    Select {
        inverts: bool,
        increments: bool,
    },
    /// Repeats the operand, cut to a lane or the result, over the result.
    Move {
        inverts: bool,
    },
    /// Replaces 16 bits.
    Keep,
    Bitfield(Rest),
    Extract,
    Shift(Change),
    Divide(Op),
    /// The factors are extended to the result's width.
    MultiplyAdd {
        subtracts: bool,
        signed: bool,
    },
    MultiplyHigh {
        signed: bool,
    },
    /// Reverses the units in each group of so many bits.
    Reverse {
        unit: u32,
        group: u32,
    },
    LeadingZeros,
    LeadingSigns,
    /// From the instruction's address, rounded down to a multiple of this.
    Address {
        align: i64,
    },
    CountInBytes,
    SumOfBytes,
}

/// What a bitfield move leaves around the field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    Sign,
    Old,
    Zeros,
}

/// The operands are `count` registers, a base unless the address is a label, and an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    pub loads: bool,
    /// Of each register's part.
    pub len: u8,
    pub signed: bool,
    pub count: usize,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Offset,
    /// The base takes the offset before the access, or after it.
    Before,
    After,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    Condition,
    /// Whether a register, or one bit of it, is not zero, or is.
    Register {
        is_set: bool,
    },
}

impl Change {
    pub const SHIFTS: [Self; 4] = [Self::Lsl, Self::Lsr, Self::Asr, Self::Ror];

    /// From its three bits.
    pub const fn extension(option: u32) -> Self {
        Self::Extend { bits: 8 << (option & 3), signed: option >= 4 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lsl => "lsl",
            Self::Lsr => "lsr",
            Self::Asr => "asr",
            Self::Ror => "ror",
            Self::Extend { bits, signed } => [["uxtb", "uxth", "uxtw", "uxtx"], ["sxtb", "sxth", "sxtw", "sxtx"]]
                [usize::from(signed)][(bits / 8).ilog2() as usize],
        }
    }
}

impl Row {
    pub(super) fn new(name: &'static str, bits: u32, fields: &[Field], meaning: Meaning) -> Self {
        let mask = fields.iter().fold(u32::MAX, |mask, field| mask & !field.mask());
        Self { name, bits, mask, fields: fields.into(), modifier: None, meaning }
    }

    pub(super) fn with(self, change: Change, amount: Amount) -> Self {
        Self { modifier: Some(Modifier { change, amount }), ..self }
    }

    pub fn at(number: u16) -> &'static Self {
        &ROWS[usize::from(number)]
    }

    pub fn all() -> impl Iterator<Item = (u16, &'static Self)> {
        (0..).zip(ROWS.iter())
    }

    /// Of its first operand.
    pub fn width(&self) -> u32 {
        self.fields.iter().find_map(|field| field.bank()).map_or(64, |bank| bank.bits())
    }

    /// The fields but for the amount of the modifier.
    pub fn operands(&self) -> &[Field] {
        &self.fields[..self.fields.len() - usize::from(self.modifier.is_some_and(|it| it.amount == Amount::Field))]
    }

    /// One with brackets in its text.
    pub fn based_access(&self) -> Option<Access> {
        if let Meaning::Access(access) = self.meaning { Some(access).filter(|it| it.mode != Mode::Label) } else { None }
    }
}
