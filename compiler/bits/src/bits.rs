//! A bit vector: one machine word when it fits, else a big integer.

use crate::Word;
use num_bigint::{BigInt, BigUint, Sign};
use std::{fmt, sync::Arc};

/// A value of at least one bit. Bits above the width are always zero.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bits(Repr);

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Repr {
    Word(u32, u64),
    Wide(u32, Arc<BigUint>),
}

pub(crate) fn word_mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

impl Bits {
    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: u64) -> Self {
        debug_assert!(width > 0);
        if width <= 64 {
            Self(Repr::Word(width, value & word_mask(width)))
        } else {
            Self(Repr::Wide(width, Arc::new(value.into())))
        }
    }

    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::from_signed(width, &value.into()) }
    }

    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::from_unsigned(width, value.into()) }
    }

    /// The low `width` bits of `value`.
    pub fn from_unsigned(width: u32, mut value: BigUint) -> Self {
        if width <= 64 {
            return Self::new(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        if value.bits() > u64::from(width) {
            value &= (BigUint::from(1u8) << width) - 1u8;
        }
        Self(Repr::Wide(width, Arc::new(value)))
    }

    /// `value` in two's complement, wrapped to `width` bits.
    pub fn from_signed(width: u32, value: &BigInt) -> Self {
        let magnitude = Self::from_unsigned(width, value.magnitude().clone());
        if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    /// Reads digits with an optional minus sign, wrapping to `width` bits.
    pub fn parse(width: u32, digits: &str, radix: u32) -> Option<Self> {
        match i64::from_str_radix(digits, radix) {
            Ok(small) => Some(Self::from_i64(width, small)),
            Err(_) => BigInt::parse_bytes(digits.as_bytes(), radix).map(|value| Self::from_signed(width, &value)),
        }
    }

    pub fn from_bool(value: bool) -> Self {
        Self::new(1, value.into())
    }

    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub fn ones(width: u32) -> Self {
        Self::zero(width).not()
    }

    /// Only bit `position` set.
    pub fn power_of_two(width: u32, position: u32) -> Self {
        if position < 64 {
            Self::new(width, 1 << position)
        } else {
            Self::from_unsigned(width, BigUint::from(1u8) << position)
        }
    }

    pub fn signed_min(width: u32) -> Self {
        Self::power_of_two(width, width - 1)
    }

    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    pub fn width(&self) -> u32 {
        match self.0 {
            Repr::Word(width, _) | Repr::Wide(width, _) => width,
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        match &self.0 {
            Repr::Word(_, word) => Some(*word),
            Repr::Wide(_, value) => u64::try_from(&**value).ok(),
        }
    }

    /// The low 64 bits.
    pub fn low_u64(&self) -> u64 {
        match &self.0 {
            Repr::Word(_, word) => *word,
            Repr::Wide(_, value) => value.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The low 128 bits.
    pub fn low_u128(&self) -> u128 {
        let high = match &self.0 {
            Repr::Word(..) => 0,
            Repr::Wide(_, value) => value.iter_u64_digits().nth(1).unwrap_or(0),
        };
        u128::from(high) << 64 | u128::from(self.low_u64())
    }

    pub fn to_unsigned(&self) -> BigUint {
        match &self.0 {
            Repr::Word(_, word) => (*word).into(),
            Repr::Wide(_, value) => (**value).clone(),
        }
    }

    pub fn to_signed(&self) -> BigInt {
        if self.is_negative() { -BigInt::from(self.neg().to_unsigned()) } else { self.to_unsigned().into() }
    }

    pub fn bit(&self, position: u32) -> bool {
        match &self.0 {
            Repr::Word(_, word) => position < 64 && word >> position & 1 == 1,
            Repr::Wide(_, value) => value.bit(position.into()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width() - 1)
    }

    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Repr::Word(_, word) => word.count_ones(),
            Repr::Wide(_, value) => value.count_ones() as u32,
        }
    }

    /// The number of bits up to and including the highest one.
    pub fn significant_bits(&self) -> u32 {
        match &self.0 {
            Repr::Word(_, word) => 64 - word.leading_zeros(),
            Repr::Wide(_, value) => value.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Repr::Word(width, word) => word.trailing_zeros().min(*width),
            Repr::Wide(width, value) => value.trailing_zeros().map_or(*width, |zeros| zeros as u32),
        }
    }

    /// The exponent, if this is a power of two.
    pub fn log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }
}

/// The signed decimal value; a single bit is 0 or 1.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Word(1, word) => word.fmt(f),
            Repr::Word(width, word) => crate::op::sign_extend(word, width).fmt(f),
            Repr::Wide(..) => self.to_signed().fmt(f),
        }
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.width())
    }
}

impl fmt::LowerHex for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::LowerHex::fmt(&self.to_unsigned(), f)
    }
}

impl fmt::UpperHex for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::UpperHex::fmt(&self.to_unsigned(), f)
    }
}
