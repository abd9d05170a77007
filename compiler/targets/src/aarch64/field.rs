//! Where an operand lies in an instruction, and which values it may have.

use super::register::Bank;
use lockstep_bits::Word;
use lockstep_codegen::Arg;

/// By their encodings. The opposite of each differs in the lowest bit, but the last two both always hold.
pub const CONDITIONS: [&str; 16] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Reg {
        at: u32,
        bank: Bank,
    },
    /// Each piece is a place in the instruction and a length, the low bits first.
    Imm {
        pieces: [(u32, u32); 2],
        kind: Kind,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number(Range),
    /// A distance from the instruction, or from its page.
    Relative(Range),
    Condition,
    /// A rotated run of ones, repeated over a register of this width.
    Bitmask(u32),
    /// Eight bytes that are each 0 or 255.
    Bytes,
}

/// A range without negative numbers is encoded from its least value up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub least: i64,
    pub greatest: i64,
    pub step: i64,
}

impl Range {
    pub const fn unsigned(len: u32, step: i64) -> Self {
        Self { least: 0, greatest: ((1 << len) - 1) * step, step }
    }

    pub const fn signed(len: u32, step: i64) -> Self {
        Self { least: -(step << (len - 1)), greatest: (step << (len - 1)) - step, step }
    }
}

/// `value` has `bits` bits. Gives `N:immr:imms`.
fn encode_bitmask(value: u64, bits: u32) -> Option<u32> {
    let whole = if bits == 32 { u64::from(u32::try_from(value).ok()?) * 0x1_0000_0001 } else { value };
    let size = [2, 4, 8, 16, 32, 64].into_iter().find(|&size| whole.rotate_right(size) == whole)?;
    let starts = whole & !whole.rotate_left(1);
    let (ones, rotation) = (whole.count_ones() * size / 64, starts.trailing_zeros().wrapping_neg() % size);
    (starts.count_ones() * size == 64).then(|| (size / 64) << 12 | rotation << 6 | (!(2 * size - 1) & 63) | (ones - 1))
}

fn decode_bitmask(raw: u32, bits: u32) -> Option<u64> {
    let size = 1 << (raw >> 6 & 64 | !raw & 63).checked_ilog2()?;
    let run = u64::MAX >> (63 - (raw & (size - 1)));
    let repeated = (0..64).step_by(size as usize).fold(0, |all, low| all | run << low);
    Some(repeated.rotate_right(raw >> 6 & 63) >> (64 - bits))
}

impl Field {
    pub const fn imm(at: u32, len: u32, kind: Kind) -> Self {
        Self::Imm { pieces: [(at, len), (0, 0)], kind }
    }

    pub const fn unsigned(at: u32, len: u32, step: i64) -> Self {
        Self::imm(at, len, Kind::Number(Range::unsigned(len, step)))
    }

    pub const fn signed(at: u32, len: u32, step: i64) -> Self {
        Self::imm(at, len, Kind::Number(Range::signed(len, step)))
    }

    pub const fn label(at: u32, len: u32) -> Self {
        Self::imm(at, len, Kind::Relative(Range::signed(len, 4)))
    }

    pub fn kind(self) -> Option<Kind> {
        if let Self::Imm { kind, .. } = self { Some(kind) } else { None }
    }

    pub fn bank(self) -> Option<Bank> {
        if let Self::Reg { bank, .. } = self { Some(bank) } else { None }
    }

    fn pieces(self) -> [(u32, u32); 2] {
        match self {
            Self::Reg { bank: Bank::System(_), .. } => [(0, 0); 2],
            Self::Reg { at, .. } => [(at, 5), (0, 0)],
            Self::Imm { pieces, .. } => pieces,
        }
    }

    fn scatter(self, raw: u32) -> u32 {
        let [(at, len), (next_at, next_len)] = self.pieces();
        (raw & ((1 << len) - 1)) << at | (raw >> len & ((1 << next_len) - 1)) << next_at
    }

    /// The bits of the instruction that it takes.
    pub fn mask(self) -> u32 {
        self.scatter(u32::MAX)
    }

    /// Whether it can hold this word. Only for what a rule can name.
    pub(super) fn holds<W: Word>(self, value: &W) -> W {
        match self.kind() {
            Some(Kind::Number(Range { least, greatest, step })) => {
                let is_multiple = value.and(&value.number(step - 1)).equals_zero();
                value.number(least).sle(value).and(&value.sle(&value.number(greatest))).and(&is_multiple)
            }
            Some(Kind::Bitmask(32)) => {
                let is_narrow = value.extract(32, 32).equals_zero();
                is_narrow.and(&lockstep_rules::is_repeated_run(&value.or(&value.shl(&value.number(32)))))
            }
            Some(Kind::Bitmask(_)) => lockstep_rules::is_repeated_run(value),
            _ => value.truth(true),
        }
    }

    pub fn encode(self, arg: Arg) -> Option<u32> {
        let raw = match (self, arg) {
            (Self::Reg { bank, .. }, Arg::Reg(number)) => bank.raw(number)?.into(),
            (Self::Imm { kind, .. }, Arg::Imm(value)) => match kind {
                Kind::Number(Range { least, greatest, step }) | Kind::Relative(Range { least, greatest, step }) => {
                    ((least..=greatest).contains(&value) && value % step == 0)
                        .then(|| ((value - least.max(0)) / step) as u32)?
                }
                Kind::Condition => u32::try_from(value).ok().filter(|raw| *raw < 16)?,
                Kind::Bitmask(bits) => encode_bitmask(value as u64, bits)?,
                Kind::Bytes => value
                    .to_be_bytes()
                    .iter()
                    .try_fold(0, |raw, &byte| matches!(byte, 0 | 255).then_some(raw << 1 | u32::from(byte & 1)))?,
            },
            _ => return None,
        };
        Some(self.scatter(raw))
    }

    /// `None` unless the bits are those that a value of this field is encoded as.
    pub fn decode(self, word: u32) -> Option<Arg> {
        let [(at, len), (next_at, next_len)] = self.pieces();
        let raw = word >> at & ((1 << len) - 1) | (word >> next_at & ((1 << next_len) - 1)) << len;
        let arg = match self {
            Self::Reg { bank, .. } => Arg::Reg(bank.number(raw as u8)),
            Self::Imm { kind, .. } => Arg::Imm(match kind {
                Kind::Number(Range { least, greatest, step }) | Kind::Relative(Range { least, greatest, step }) => {
                    let value = i64::from(raw) * step + least.max(0);
                    if value > greatest { value + 2 * least.min(0) } else { value }
                }
                Kind::Condition => raw.into(),
                Kind::Bitmask(bits) => decode_bitmask(raw, bits)? as i64,
                Kind::Bytes => i64::from_le_bytes(std::array::from_fn(|byte| (raw >> byte & 1) as u8 * 255)),
            }),
        };
        (self.encode(arg)? == word & self.mask()).then_some(arg)
    }

    /// What it takes, for a message.
    pub fn describe(self) -> String {
        match self {
            Self::Reg { bank, .. } => bank.describe(),
            Self::Imm { kind: Kind::Condition, .. } => "a condition".into(),
            Self::Imm { kind: Kind::Bitmask(bits), .. } => {
                format!("a rotated run of ones that repeats over {bits} bits")
            }
            Self::Imm { kind: Kind::Bytes, .. } => "a number whose bytes are each 0 or 255".into(),
            Self::Imm { kind: Kind::Number(range) | Kind::Relative(range), .. } => {
                let what = if range.step == 1 { "a number".into() } else { format!("a multiple of {}", range.step) };
                format!("{what} from {} to {}", range.least, range.greatest)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lockstep_bits::Bits;

    #[test]
    fn rules_and_the_encoder_agree_on_what_a_bitmask_is() {
        for (bits, len, count) in [(32, 12, 1302), (64, 13, 5334)] {
            let field = Field::imm(0, len, Kind::Bitmask(bits));
            let all: Vec<_> = (0..1 << len).filter_map(|raw| field.decode(raw)).collect();
            assert_eq!(all.len(), count);
            for (index, arg) in all.into_iter().enumerate() {
                let Arg::Imm(value) = arg else { panic!("{arg:?}") };
                for near in [value, value ^ 1 << (index % 64), value.wrapping_add(1), value << 1] {
                    assert_eq!(
                        field.holds(&Bits::from_i64(64, near)).is_true(),
                        field.encode(Arg::Imm(near)).is_some()
                    );
                }
            }
        }
    }
}
