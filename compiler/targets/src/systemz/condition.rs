//! The condition code, which is 0 to 3, and the masks that test it.

use super::field::Kind;
use lockstep_bits::Word;
use lockstep_codegen::Processor;

pub const ALWAYS: i64 = 15;
/// The codes that a comparison of integers can give: equal, less and greater.
pub(super) const COMPARED: i64 = 14;
/// The registers of one bit that say whether the code is 0, 1 or 3.
pub const FLAGS: [u8; 3] = [17, 18, 19];

/// What ends the name of an instruction that has each mask from 1 to 14.
const SUFFIXES: [&str; 14] = ["o", "h", "nle", "l", "nhe", "lh", "ne", "e", "nlh", "he", "nl", "le", "nh", "no"];
const OTHER_SUFFIXES: [(&str, i64); 6] = [("p", 2), ("m", 4), ("nz", 7), ("z", 8), ("nm", 11), ("np", 13)];

/// Whether it is each of three codes. It is 2 if it is none of them. So each test after a comparison is one term, where
/// the two bits of the number would give a formula.
#[derive(Clone)]
pub(super) struct Code<W> {
    pub zero: W,
    pub one: W,
    pub three: W,
}

impl<W: Word> Code<W> {
    pub fn read(processor: &mut impl Processor<Word = W>) -> Self {
        let [zero, one, three] = FLAGS.map(|flag| processor.register(flag));
        Self { zero, one, three }
    }

    pub fn write(self, processor: &mut impl Processor<Word = W>) {
        for (flag, value) in FLAGS.into_iter().zip([self.zero, self.one, self.three]) {
            processor.set_register(flag, value);
        }
    }

    pub fn of_comparison(a: &W, b: &W, signed: bool) -> Self {
        Self { zero: a.equals(b), one: a.less(b, signed), three: a.truth(false) }
    }

    /// Zero, negative or positive, unless it overflows.
    pub fn of_signed(result: &W, overflows: &W) -> Self {
        let Self { zero, one, .. } = Self::of_comparison(result, &result.number(0), true);
        Self { zero: zero.and(&overflows.not()), one: one.and(&overflows.not()), three: overflows.clone() }
    }

    /// The low bit says that the result is not zero, and the high bit is the carry.
    pub fn of_logical(result: &W, carry: &W) -> Self {
        let is_zero = result.equals_zero();
        Self { zero: is_zero.and(&carry.not()), one: is_zero.not().and(&carry.not()), three: is_zero.not().and(carry) }
    }

    pub fn of_bits(result: &W) -> Self {
        Self::of_logical(result, &result.truth(false))
    }

    pub fn of_number(number: &W) -> Self {
        let [zero, one, three] = [0, 1, 3].map(|code| number.equals(&number.number(code)));
        Self { zero, one, three }
    }

    /// Of two bits.
    pub fn number(&self) -> W {
        self.carry().concat(&self.one.or(&self.three))
    }

    pub fn carry(&self) -> W {
        self.one.or(&self.zero).not()
    }

    /// A mask accepts the code `cc` if it has the bit `8 >> cc`.
    pub fn is_in(&self, mask: &W) -> W {
        let accepts = |code: u32| mask.extract(3 - code, 1);
        let differs = |code: u32, is_it: &W| is_it.and(&accepts(code).xor(&accepts(2)));
        let is_unlike_two = differs(1, &self.one).or(&differs(0, &self.zero)).or(&differs(3, &self.three));
        is_unlike_two.xor(&accepts(2))
    }
}

/// Each with its mask. The first for a mask is the one that is printed.
pub(super) fn suffixes(kind: Kind) -> impl Iterator<Item = (&'static str, i64)> {
    let all = SUFFIXES.into_iter().zip(1..);
    let of_comparison = all.clone().filter(|(_, mask)| (2..COMPARED).contains(mask));
    let of_comparison = of_comparison.map(|(suffix, mask)| (suffix, mask & COMPARED));
    let of_condition = all.chain(OTHER_SUFFIXES).filter(move |_| kind == Kind::Condition);
    of_condition.chain(of_comparison.filter(move |_| kind == Kind::Comparison))
}
