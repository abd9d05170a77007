//! The aliases of the bitfield moves, which take the lowest bit and the width of a field.

use super::row::Rest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Alias {
    pub name: &'static str,
    /// What its proof is called.
    pub claim: &'static str,
    pub rest: Rest,
    /// The low bits of the source go to the field. Otherwise the field of the source goes to the low bits.
    pub inserts: bool,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Field,
    /// The source is zero, and is not written.
    Clear,
    /// The width is not written: the field reaches the top.
    Shift,
    /// Neither is written: the field is so many low bits, and the source is a W register.
    Extend(i64),
}

/// In the order that the printer prefers.
pub(super) const ALIASES: [Alias; 16] = {
    macro_rules! alias {
        ($name:literal, $rest:expr, $inserts:literal, Form::Extend($bits:literal)) => {
            Alias { name: $name, claim: "a64.extend", rest: $rest, inserts: $inserts, form: Form::Extend($bits) }
        };
        ($name:literal, $rest:expr, $inserts:literal, $form:expr) => {
            Alias { name: $name, claim: concat!("a64.", $name), rest: $rest, inserts: $inserts, form: $form }
        };
    }
    [
        alias!("lsr", Rest::Zeros, false, Form::Shift),
        alias!("asr", Rest::Sign, false, Form::Shift),
        alias!("lsl", Rest::Zeros, true, Form::Shift),
        alias!("sxtb", Rest::Sign, false, Form::Extend(8)),
        alias!("sxth", Rest::Sign, false, Form::Extend(16)),
        alias!("sxtw", Rest::Sign, false, Form::Extend(32)),
        alias!("ubfx", Rest::Zeros, false, Form::Field),
        alias!("sbfx", Rest::Sign, false, Form::Field),
        alias!("bfxil", Rest::Old, false, Form::Field),
        alias!("ubfiz", Rest::Zeros, true, Form::Field),
        alias!("sbfiz", Rest::Sign, true, Form::Field),
        alias!("bfi", Rest::Old, true, Form::Field),
        alias!("bfc", Rest::Old, true, Form::Clear),
        alias!("uxtb", Rest::Zeros, false, Form::Extend(8)),
        alias!("uxth", Rest::Zeros, false, Form::Extend(16)),
        alias!("uxtw", Rest::Zeros, false, Form::Extend(32)),
    ]
};

/// Which of the two numbers is wrong, and how.
pub(super) enum Mistake {
    Lowest(String),
    Width(String),
}

impl Rest {
    pub(super) fn mnemonic(self) -> &'static str {
        match self {
            Self::Sign => "sbfm",
            Self::Old => "bfm",
            Self::Zeros => "ubfm",
        }
    }
}

impl Alias {
    /// The rotation and the top bit for the instruction, in a register of `size` bits.
    pub fn lower(self, lowest: i64, width: i64, size: i64) -> Result<[i64; 2], Mistake> {
        if !(0..size).contains(&lowest) {
            let what = if self.form == Form::Shift { "the shift" } else { "the lowest bit" };
            return Err(Mistake::Lowest(format!("{what} must be from 0 to {}", size - 1)));
        } else if !(1..=size).contains(&width) {
            return Err(Mistake::Width(format!("the width must be from 1 to {size}")));
        } else if lowest + width > size {
            let (what, most) = (if self.inserts { "insert" } else { "extract" }, size - lowest);
            let limit = format!("from bit {lowest} of {size}, the width must be from 1 to {most}");
            return Err(Mistake::Width(format!("the field to {what} overflows the register: {limit}")));
        }
        Ok(if self.inserts { [(size - lowest) % size, width - 1] } else { [lowest, lowest + width - 1] })
    }

    /// The alias that an instruction is printed as, with the lowest bit and the width.
    pub fn of(rest: Rest, [rotation, top]: [i64; 2], size: i64) -> (Self, i64, i64) {
        let inserts = top < rotation;
        let (lowest, width) = if inserts { (size - rotation, top + 1) } else { (rotation, top - rotation + 1) };
        let suits = |alias: &&Alias| match alias.form {
            Form::Shift => lowest + width == size,
            Form::Extend(bits) => (lowest, width) == (0, bits),
            Form::Field | Form::Clear => true,
        };
        let mut candidates = ALIASES.iter().filter(|alias| (alias.rest, alias.inserts) == (rest, inserts));
        (*candidates.find(suits).expect("each move has a general alias"), lowest, width)
    }
}
