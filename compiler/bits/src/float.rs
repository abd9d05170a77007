//! IEEE 754 arithmetic on bit patterns, rounding to nearest even. Every NaN result is [`FloatFormat::nan`].

use crate::{Bits, Word};
use num_bigint::{BigInt, BigUint};
use rustc_apfloat::{
    Float, FloatConvert, Round,
    ieee::{BFloat, Double, Half, IeeeFloat, Quad, Semantics, Single},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
    /// The numbers of the x87, in 79 bits: without their explicit leading bit.
    Extended,
}

struct ExtendedLayout;

impl Semantics for ExtendedLayout {
    const BITS: usize = 79;
    const EXP_BITS: usize = 15;
}

type Extended = IeeeFloat<ExtendedLayout>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add(FloatFormat),
    Mul(FloatFormat),
    Div(FloatFormat),
    /// C's `fmod`: the result has the sign of the dividend.
    Rem(FloatFormat),
    MulAdd(FloatFormat),
    Sqrt(FloatFormat),
    RoundToIntegral(FloatFormat, Rounding),
    Convert {
        from: FloatFormat,
        to: FloatFormat,
    },
    FromInt {
        signed: bool,
        to: FloatFormat,
    },
    /// Rounds toward zero. The result has `width + 1` bits: a one above the integer, or all zeros if it does not fit.
    ToInt {
        signed: bool,
        from: FloatFormat,
        width: u32,
    },
}

/// Runs `$body` with `$float` naming the soft-float type of `$format`.
macro_rules! with_format {
    ($format:expr, $float:ident => $body:expr) => {
        with_format!(@arms $format, $float, $body, Half BFloat Single Double Quad Extended)
    };
    (@arms $format:expr, $float:ident, $body:expr, $($name:ident)*) => {
        match $format {
            $(FloatFormat::$name => {
                type $float = $name;
                $body
            })*
        }
    };
}

impl FloatFormat {
    pub fn width(self) -> u32 {
        with_format!(self, F => F::BITS as u32)
    }

    /// The stored bits of the significand.
    pub fn fraction_width(self) -> u32 {
        with_format!(self, F => F::PRECISION as u32 - 1)
    }

    pub fn exponent_width(self) -> u32 {
        self.width() - self.fraction_width() - 1
    }

    /// Whether every number of the other format is one of this.
    pub fn holds(self, other: Self) -> bool {
        self.fraction_width() >= other.fraction_width() && self.exponent_width() >= other.exponent_width()
    }

    /// The positive quiet NaN without a payload.
    pub fn nan(self) -> Bits {
        with_format!(self, F => pack(F::NAN))
    }

    pub fn infinity(self) -> Bits {
        with_format!(self, F => pack(F::INFINITY))
    }

    pub fn one(self) -> Bits {
        with_format!(self, F => pack(F::from_u128(1).value))
    }

    /// The nearest value to a decimal or C hexadecimal literal.
    pub fn parse(self, literal: &str) -> Option<Bits> {
        with_format!(self, F => literal.parse::<F>().ok().map(pack))
    }

    /// The value in decimal, with enough digits to read back exactly.
    pub fn to_decimal(self, bits: &Bits) -> String {
        with_format!(self, F => unpack::<F>(bits).to_string())
    }
}

fn unpack<F: Float>(bits: &Bits) -> F {
    F::from_bits(bits.low_u128())
}

fn pack<F: Float>(value: F) -> Bits {
    Bits::from_u128(F::BITS as u32, if value.is_nan() { F::NAN } else { value }.to_bits())
}

impl FloatOp {
    /// The format of the operands, or of the result for a conversion from an integer.
    pub fn format(self) -> FloatFormat {
        use FloatOp::*;
        match self {
            Add(format) | Mul(format) | Div(format) | Rem(format) | MulAdd(format) | Sqrt(format) => format,
            RoundToIntegral(format, _) | Convert { from: format, .. } => format,
            FromInt { to: format, .. } | ToInt { from: format, .. } => format,
        }
    }

    pub fn result_width(self) -> u32 {
        match self {
            FloatOp::Convert { to, .. } => to.width(),
            FloatOp::ToInt { width, .. } => width + 1,
            _ => self.format().width(),
        }
    }

    pub(crate) fn eval(self, operands: &[&Bits]) -> Bits {
        match self {
            FloatOp::Convert { from, to } => with_format!(from, From => with_format!(to, To => {
                pack::<To>(unpack::<From>(operands[0]).convert(&mut false).value)
            })),
            _ => with_format!(self.format(), F => self.eval_in::<F>(operands)),
        }
    }

    fn eval_in<F: Float>(self, operands: &[&Bits]) -> Bits {
        let operand = |index: usize| unpack::<F>(operands[index]);
        pack(match self {
            FloatOp::Add(_) => (operand(0) + operand(1)).value,
            FloatOp::Mul(_) => (operand(0) * operand(1)).value,
            FloatOp::Div(_) => (operand(0) / operand(1)).value,
            FloatOp::Rem(_) => operand(0).c_fmod(operand(1)).value,
            FloatOp::MulAdd(_) => operand(0).mul_add(operand(1), operand(2)).value,
            FloatOp::Sqrt(_) => square_root(operand(0)),
            FloatOp::RoundToIntegral(_, rounding) => operand(0).round_to_integral(rounding.into()).value,
            FloatOp::FromInt { signed: true, .. } if operands[0].is_negative() => {
                -scaled::<F>(operands[0].neg().to_unsigned(), 0)
            }
            FloatOp::FromInt { .. } => scaled(operands[0].to_unsigned(), 0),
            FloatOp::ToInt { signed, width, .. } => return to_int(operand(0), signed, width),
            FloatOp::Convert { .. } => unreachable!("a conversion has two formats"),
        })
    }
}

impl From<Rounding> for Round {
    fn from(rounding: Rounding) -> Round {
        match rounding {
            Rounding::NearestEven => Round::NearestTiesToEven,
            Rounding::NearestAway => Round::NearestTiesToAway,
            Rounding::Up => Round::TowardPositive,
            Rounding::Down => Round::TowardNegative,
            Rounding::TowardZero => Round::TowardZero,
        }
    }
}

/// `integer * 2^exponent`, rounded once. The result must not be subnormal.
fn scaled<F: Float>(integer: BigUint, exponent: i32) -> F {
    // Three bits beyond the precision, the last of them sticky, round as the whole integer does.
    let dropped = integer.bits().saturating_sub(F::PRECISION as u64 + 3);
    let sticky = integer.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let kept = Bits::from_unsigned(128, integer >> dropped).low_u128() | u128::from(sticky);
    F::from_u128(kept).value.scalbn(exponent + dropped as i32)
}

/// The magnitude of a finite, non-zero value as `integer * 2^exponent`.
fn decompose<F: Float>(value: F) -> (BigUint, i32) {
    let exponent = value.ilogb() + 1 - F::PRECISION as i32;
    (value.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

fn square_root<F: Float>(value: F) -> F {
    if value.is_negative() && !value.is_zero() {
        return F::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let (integer, exponent) = decompose(value);
    let extra = 2 * F::PRECISION as i32 + exponent.rem_euclid(2);
    let square = integer << extra;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    scaled(root << 1u8 | BigUint::from(inexact), (exponent - extra) / 2 - 1)
}

fn to_int<F: Float>(value: F, signed: bool, width: u32) -> Bits {
    let misfit = Bits::zero(width + 1);
    if !value.is_finite() {
        return misfit;
    }
    let (integer, exponent) = if value.is_zero() { (BigUint::ZERO, 0) } else { decompose(value) };
    let magnitude = BigInt::from(if exponent < 0 { integer >> -exponent } else { integer << exponent });
    let exact = if value.is_negative() { -magnitude } else { magnitude };
    let wrapped = Bits::from_signed(width, &exact);
    let read_back = if signed { wrapped.to_signed() } else { wrapped.to_unsigned().into() };
    if read_back == exact { Bits::from_bool(true).concat(&wrapped) } else { misfit }
}
