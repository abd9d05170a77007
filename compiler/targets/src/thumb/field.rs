//! Operands, and the bits of an instruction that hold them.

use super::REGISTER_NAMES;
use lockstep_bits::Word;

/// What an instruction's meaning asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The result, or the register that is loaded or stored.
    D,
    /// The first source or the base, and the second source or the index.
    N,
    M,
    /// An addend, or the second of a pair with `D`.
    A,
    /// Immediates.
    I,
    J,
    /// The carry flag, which is in no field.
    Carry,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// One of this set.
    Register(u16),
    /// Any of this set, a bit for each.
    List(u16),
    /// Multiples of this step: from zero up, without zero, below zero, and with a top bit that is clear for a minus.
    Scaled(i64),
    Positive(i64),
    Negative(i64),
    Signed(i64),
    /// Zero stands for 32.
    Amount,
    PlusOne,
    /// A byte that is shifted or repeated.
    Modified,
    /// The 16 bits of `movw` and `movt`.
    Half,
    /// Distances in halfwords, as a short branch, a long conditional one and the other long ones have them.
    Near,
    Conditional,
    Far,
    /// The condition and the mask of `it`.
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub role: Role,
    pub kind: Kind,
    pub mask: u32,
}

/// The multipliers that repeat a byte, by the number that stands for each.
const REPEATS: [u32; 4] = [1, 0x0001_0001, 0x0100_0100, 0x0101_0101];

fn ones(mask: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(u32::trailing_zeros)
}

fn gather(word: u32, mask: u32) -> u32 {
    ones(mask).zip(0..).map(|(from, to)| (word >> from & 1) << to).sum()
}

fn scatter(raw: u32, mask: u32) -> u32 {
    ones(mask).zip(0..).map(|(to, from)| (raw >> from & 1) << to).sum()
}

/// The registers of a set, in rising order.
pub fn members(set: i64) -> impl Iterator<Item = u8> {
    ones(set as u32).map(|number| number as u8)
}

/// Whether a modified immediate is a byte that is repeated or stands alone. Only the others change the carry.
pub(super) fn is_repeated<W: Word>(value: &W) -> W {
    let (low, next, zero) = (value.extract(0, 8), value.extract(8, 8), value.number(0).resize(8));
    let forms = [[&low, &zero, &zero, &zero], [&low, &zero, &low, &zero], [&zero, &next, &zero, &next], [&low; 4]];
    value.truth(false).or_any(forms.map(|bytes| W::join(&bytes.map(W::clone)).equals(value)))
}

impl Field {
    fn len(self) -> u32 {
        self.mask.count_ones()
    }

    pub fn is_register(self) -> bool {
        matches!(self.kind, Kind::Register(_))
    }

    /// For an immediate that does not lie in order: where each run of its bits goes, and how long that is, from bit 0 up.
    fn runs(self) -> &'static [(u32, u32)] {
        match self.kind {
            Kind::Half => &[(0, 11), (12, 4), (11, 1)],
            Kind::Conditional => &[(0, 11), (18, 1), (17, 1), (11, 6), (19, 1)],
            Kind::Far => &[(0, 11), (21, 2), (11, 10), (23, 1)],
            _ => &[(0, 31)],
        }
    }

    /// From the order in the instruction to that of the number, or back.
    fn reordered(self, bits: u32, is_back: bool) -> u32 {
        let (mut start, mut moved) = (0, 0);
        for &(place, len) in self.runs() {
            let (from, to) = if is_back { (place, start) } else { (start, place) };
            moved |= (bits >> from & ((1 << len) - 1)) << to;
            start += len;
        }
        moved
    }

    /// A long branch that leads forward has the two bits below its sign inverted.
    fn flipped(self, raw: u32) -> u32 {
        if self.kind == Kind::Far && raw >> 23 == 0 { raw ^ 3 << 21 } else { raw }
    }

    /// `None` if the bits stand for no operand, or for one whose effect the manual does not predict.
    pub(super) fn decode(self, word: u32) -> Option<i64> {
        let raw = self.flipped(self.reordered(gather(word, self.mask), false));
        let (number, len) = (i64::from(raw), self.len());
        match self.kind {
            Kind::Register(set) if len == 0 => Some(set.trailing_zeros().into()),
            // Some instructions have their operand twice.
            Kind::Register(set) => {
                (set >> (raw & 15) & 1 == 1 && (len < 8 || raw.is_multiple_of(17))).then_some(number & 15)
            }
            Kind::List(set) => (raw != 0).then(|| scatter(raw, set.into()).into()),
            Kind::Scaled(step) => Some(number * step),
            Kind::Positive(step) => (raw != 0).then_some(number * step),
            Kind::Negative(step) => (raw != 0).then_some(-number * step),
            Kind::Signed(step) if raw >> (len - 1) == 1 => Some((number - (1 << (len - 1))) * step),
            Kind::Signed(step) => (raw != 0).then_some(-number * step),
            Kind::Amount => Some(if raw == 0 { 32 } else { number }),
            Kind::PlusOne => Some(number + 1),
            Kind::Modified if raw >> 10 != 0 => Some(((raw & 0x7f | 0x80).rotate_right(raw >> 7) as i32).into()),
            Kind::Modified => {
                (raw == 0 || raw & 0xff != 0).then(|| (((raw & 0xff) * REPEATS[raw as usize >> 8]) as i32).into())
            }
            Kind::Half => Some(number),
            Kind::Near | Kind::Conditional | Kind::Far => Some(number << (64 - len) >> (63 - len)),
            Kind::Block => (raw & 15 != 0 && raw >> 4 < 14).then_some(number),
        }
    }

    pub(super) fn encode(self, value: i64) -> Option<u32> {
        let (len, word) = (self.len(), value as u32);
        let raw = match self.kind {
            Kind::Register(_) if len == 8 => word.wrapping_mul(17),
            Kind::List(set) => gather(word, set.into()),
            Kind::Scaled(step) | Kind::Positive(step) | Kind::Negative(step) => (value / step).unsigned_abs() as u32,
            Kind::Signed(step) => (value / step).unsigned_abs() as u32 | u32::from(value >= 0) << (len - 1),
            Kind::PlusOne => word.wrapping_sub(1),
            Kind::Modified => match (0..).zip(REPEATS).find(|(_, repeat)| word % repeat == 0 && word / repeat < 256) {
                Some((number, repeat)) => (number << 8) | (word / repeat),
                None => (word.leading_zeros() + 8) << 7 | word.rotate_left(word.leading_zeros() + 8) & 0x7f,
            },
            Kind::Near | Kind::Conditional | Kind::Far => word >> 1 & ((1 << len) - 1),
            Kind::Register(_) | Kind::Amount | Kind::Half | Kind::Block => word,
        };
        let bits = scatter(self.reordered(self.flipped(raw), true), self.mask);
        (self.decode(bits) == Some(value)).then_some(bits)
    }

    /// The least and the greatest value, and the step between, if all of those can be encoded.
    pub fn range(self) -> Option<(i64, i64, i64)> {
        let most = (1 << self.len()) - 1;
        Some(match self.kind {
            Kind::Scaled(step) => (0, most * step, step),
            Kind::Positive(step) => (step, most * step, step),
            Kind::Negative(step) => (-most * step, -step, step),
            Kind::Signed(step) => (-(most / 2) * step, most / 2 * step, step),
            Kind::Amount | Kind::PlusOne => (1, most + 1, 1),
            Kind::Half => (0, most, 1),
            Kind::Near | Kind::Conditional | Kind::Far => (-most - 1, most - 1, 2),
            Kind::Register(_) | Kind::List(_) | Kind::Modified | Kind::Block => return None,
        })
    }

    /// Whether a number can be encoded.
    pub fn holds<W: Word>(self, value: &W) -> W {
        if let Some((least, most, step)) = self.range() {
            let is_multiple = value.and(&value.number(step - 1)).equals_zero();
            return value.sub(&value.number(least)).ule(&value.number(most - least)).and(&is_multiple);
        }
        let is_byte_at = |shift: u32| value.and(&value.number(!(0xff << shift))).equals_zero();
        is_repeated(value).or_any((1..=24).map(is_byte_at)).and(&value.truth(self.kind == Kind::Modified))
    }

    /// What it takes, for an error.
    pub(super) fn expectation(self) -> String {
        let names = |set: i64| Vec::from_iter(members(set).map(|it| REGISTER_NAMES[usize::from(it)])).join(" ");
        match (self.kind, self.range()) {
            (Kind::Register(set), _) if self.len() == 3 => format!("one of {}", names((set & 0xff).into())),
            (Kind::Register(set), _) => format!("one of {}", names(set.into())),
            (Kind::List(set), _) => format!("a list of some of {}", names(set.into())),
            (_, Some((least, most, 1))) => format!("a number from {least} to {most}"),
            (_, Some((least, most, step))) => format!("a multiple of {step} from {least} to {most}"),
            _ => "a byte that is shifted left or repeated".into(),
        }
    }
}
