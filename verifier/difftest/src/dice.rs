//! Random decisions, drawn from bytes. libFuzzer's input and a seed's stream drive the same code.
//!
//! When the bytes run out, every decision is the first or the simplest one, so generation ends.

use arbitrary::Unstructured;
use lockstep_bits::{Bits, FloatFormat, Word};
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::ops::RangeInclusive;

/// More than one function needs.
const BYTES_PER_DRAW: usize = 1024;

pub struct Dice<'a>(Unstructured<'a>);

/// Endless inputs for [`Dice`]. The same seed and stream give the same ones on any machine.
pub fn draws(seed: u64, stream: u64) -> impl Iterator<Item = Vec<u8>> {
    let first = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(first.wrapping_add(stream));
    std::iter::repeat_with(move || {
        let mut bytes = vec![0; BYTES_PER_DRAW];
        random.fill_bytes(&mut bytes);
        bytes
    })
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    /// The bytes that no decision has used.
    pub fn rest(self) -> &'a [u8] {
        self.0.take_rest()
    }

    pub fn within(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.0.int_in_range(range).expect("a range that is not empty")
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.choose_index(limit).unwrap_or(0)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn pick_any<T>(&mut self, choices: impl Iterator<Item = T>) -> Option<T> {
        let mut all: Vec<_> = choices.collect();
        (!all.is_empty()).then(|| all.swap_remove(self.below(all.len())))
    }

    /// A choice, as often as its weight says. `None` if all weights are zero.
    pub fn weighted<T: Copy>(&mut self, choices: &[(usize, T)]) -> Option<T> {
        let mut rest = self.below(choices.iter().map(|choice| choice.0).sum());
        choices.iter().find(|(weight, _)| rest.checked_sub(*weight).map(|less| rest = less).is_none()).map(|c| c.1)
    }

    pub fn uniform(&mut self, width: u32) -> Bits {
        let bytes: Vec<_> = (0..width.div_ceil(8)).map(|_| Bits::new(8, self.below(256) as u64)).collect();
        Bits::join(&bytes).resize(width)
    }

    /// Mostly a number at which some operation changes its behaviour.
    pub fn integer(&mut self, width: u32) -> Bits {
        let (power, one) = (Bits::power_of_two(width, self.within(0..=width - 1)), Bits::new(width, 1));
        match self.below(16) {
            0 | 1 => Bits::zero(width),
            2 | 3 => one,
            4 => Bits::ones(width),
            5 => Bits::signed_min(width),
            6 => Bits::signed_max(width),
            7 | 8 => power,
            9 => power.sub(&one),
            10 => power.neg(),
            11 => Bits::new(width, (width - self.within(0..=1)).into()),
            12 => Bits::from_i64(width, i64::from(self.within(0..=20)) - 8),
            13 => self.pick(&[power, Bits::signed_min(width), Bits::signed_max(width)]).add(&self.step(width)),
            _ => self.uniform(width),
        }
    }

    /// A number that a rewrite might compute from `known`, or just misses.
    pub fn related(&mut self, known: &Bits, width: u32) -> Bits {
        let number = if self.one_in(2) { known.resize_signed(width) } else { known.resize(width) };
        let (one, size) = (number.number(1), number.number(width.into()));
        match self.below(12) {
            0..3 => number,
            3 | 4 => number.add(&self.step(width)),
            5 => number.not(),
            6 => number.neg(),
            7 => size.sub(&number),
            8 if number.ult(&size).is_one() => {
                let power = one.shl(&number);
                self.pick(&[power.sub(&one), power.neg(), Bits::ones(width).lshr(&number), power])
            }
            8 | 9 => number.number(number.trailing_zeros().into()),
            10 => number.xor(&Bits::power_of_two(width, self.pick(&[width - 1, 0]))),
            _ => self.pick(&[number.shl(&one), number.lshr(&one)]),
        }
    }

    /// Mostly a zero, an infinity, a NaN or a small number, of either sign.
    pub fn float(&mut self, format: FloatFormat) -> Bits {
        let magnitude = match self.below(12) {
            0..3 => Bits::zero(format.width()),
            3 | 4 => format.one(),
            5 => format.infinity(),
            6 => format.nan(),
            7 => {
                let smallest_normal = Bits::power_of_two(format.width(), format.fraction_width());
                self.pick(&[
                    format.infinity().sub(&smallest_normal.number(1)),
                    smallest_normal.number(1),
                    smallest_normal,
                ])
            }
            8..11 => {
                let literal = self.pick(&["2.0", "0.5", "3.0", "1.5", "4.0", "127.0", "128.0", "255.0", "256.0"]);
                format.parse(literal).expect("a float")
            }
            _ => self.uniform(format.width()),
        };
        magnitude.flip_sign(&Bits::from_bool(self.one_in(3)))
    }

    fn step(&mut self, width: u32) -> Bits {
        Bits::from_i64(width, self.pick(&[1, -1]))
    }
}
