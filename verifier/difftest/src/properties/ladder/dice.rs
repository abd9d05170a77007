//! Choices read from bytes. When the bytes run out, each choice is the first of its options.

use arbitrary::Unstructured;
use lockstep_bits::{Bits, FloatFormat, Word};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::ops::RangeInclusive;

/// Enough random bytes for all the choices of any one case.
pub fn noise(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 8192];
    SmallRng::seed_from_u64(seed).fill(&mut bytes[..]);
    bytes
}

pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    /// The bytes that no choice has used.
    pub fn rest(self) -> &'a [u8] {
        self.0.take_rest()
    }

    pub fn seed(&mut self) -> u64 {
        self.0.arbitrary().unwrap_or_default()
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0.int_in_range(range).expect("a range that is not empty")
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.within(0..=limit - 1)
    }

    pub fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        self.0.choose(choices).expect("something to choose").clone()
    }

    pub fn uniform(&mut self, width: u32) -> Bits {
        Bits::join(&(0..width.div_ceil(64)).map(|_| Bits::new(64, self.seed())).collect::<Vec<_>>()).resize(width)
    }

    /// Mostly a boundary.
    pub fn bits(&mut self, width: u32) -> Bits {
        let nudge = Bits::from_i64(width, self.one_of(&[0, 0, 1, -1]));
        match self.below(9) {
            0 | 1 => nudge,
            2 => Bits::signed_min(width).add(&nudge),
            3 | 4 => Bits::power_of_two(width, self.below(width)).add(&nudge),
            5 => Bits::new(width, self.below(width + 2).into()),
            6 => Bits::from_i64(width, i64::from(self.below(15)) - 7),
            _ => self.uniform(width),
        }
    }

    /// Mostly a special value.
    pub fn float(&mut self, format: FloatFormat) -> Bits {
        let (zero, one) = (Bits::zero(format.width()), format.one());
        let literal = self.one_of(&["0.5", "1.5", "2.5", "3.0", "128.0", "256.0", "0.1", "32768.0"]);
        let number = format.parse(literal).expect("a float");
        let any = self.uniform(format.width());
        let value = self.one_of(&[zero.clone(), zero, one.clone(), one, format.infinity(), format.nan(), number, any]);
        value.add(&value.number(self.one_of(&[0, 0, 0, 0, 1, -1]))).flip_sign(&self.uniform(1))
    }
}
