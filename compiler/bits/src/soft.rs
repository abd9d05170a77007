//! Float operations built from integer ones, in any rounding mode.
//!
//! They give what [`FloatOp`] cannot say, and a solver that knows only bits can see into them. A mode is a word made by
//! [`Rounding::word`]. Every NaN result is [`FloatFormat::nan`].

use crate::{Bits, FloatFormat, FloatOp, Op, Rounding, Word};

/// Holds the exponent of any product, quotient or integer.
pub const EXPONENT_WIDTH: u32 = 20;
/// The width of a rounding mode. Numbers without a name round toward zero.
pub const MODE_WIDTH: u32 = 3;

impl Rounding {
    pub fn word<W: Word>(self, like: &W) -> W {
        like.constant(Bits::new(MODE_WIDTH, self as u64))
    }

    pub fn is<W: Word>(self, mode: &W) -> W {
        match self {
            Rounding::TowardZero => self.word(mode).ule(mode),
            _ => self.word(mode).equals(mode),
        }
    }
}

/// A finite number of any range and precision.
#[derive(Clone)]
pub struct Number<W> {
    pub sign: W,
    /// Signed: the top bit of the significand is worth two to this power.
    pub exponent: W,
    pub significand: W,
}

fn bias(format: FloatFormat) -> i64 {
    (1 << (format.exponent_width() - 1)) - 1
}

fn is_zero<W: Word>(float: &W) -> W {
    float.magnitude().equals_zero()
}

fn append_zeros<W: Word>(word: &W, count: u32) -> W {
    if count == 0 { word.clone() } else { word.concat(&word.constant(Bits::zero(count))) }
}

/// Shifts right, and sets the lowest bit if a one fell out.
fn shift_sticky<W: Word>(word: &W, amount: &W) -> W {
    let limit = amount.number(word.width().into());
    let amount = amount.ult(&limit).ite(amount, &limit).resize(word.width());
    let lost = word.and(&word.number(-1).shl(&amount).not());
    word.lshr(&amount).or(&lost.equals_zero().not().resize(word.width()))
}

/// Whether the magnitude grows, given its last bit, the first bit that is dropped, and whether any later one is set.
fn rounds_up<W: Word>(mode: &W, sign: &W, odd: &W, half: &W, rest: &W) -> W {
    let outward = sign.ite(&Rounding::Down.is(mode), &Rounding::Up.is(mode));
    let to_even = Rounding::NearestEven.is(mode).and(&odd.or(rest));
    half.and(&to_even.or(&Rounding::NearestAway.is(mode))).or(&outward.and(&half.or(rest)))
}

impl<W: Word> Number<W> {
    /// Meaningless for an infinity or a NaN.
    pub fn of(float: &W, format: FloatFormat) -> Self {
        let field = float.extract(format.fraction_width(), format.exponent_width());
        let is_normal = field.equals_zero().not();
        let biased = field.or(&is_normal.not().resize(field.width())).resize(EXPONENT_WIDTH);
        Self {
            sign: float.sign(),
            exponent: biased.sub(&biased.number(bias(format))),
            significand: is_normal.concat(&float.resize(format.fraction_width())),
        }
    }

    pub fn of_integer(integer: &W, signed: bool) -> Self {
        let sign = if signed { integer.sign() } else { integer.truth(false) };
        let exponent = integer.constant(Bits::new(EXPONENT_WIDTH, (integer.width() - 1).into()));
        Self { significand: sign.ite(&integer.neg(), integer), sign, exponent }
    }

    /// The same number with the top bit of its significand set, unless it is zero.
    pub fn normalised(&self) -> Self {
        let zeros = W::apply(Op::LeadingZeros, &[&self.significand]);
        Self {
            sign: self.sign.clone(),
            exponent: self.exponent.sub(&zeros.resize(EXPONENT_WIDTH)),
            significand: self.significand.shl(&zeros),
        }
    }

    pub fn round(&self, format: FloatFormat, mode: &W) -> W {
        let Self { sign, exponent, significand } = self.normalised();
        let (precision, width) = (format.fraction_width() + 1, format.width() - 1);
        let wide = append_zeros(&significand, (precision + 2).saturating_sub(significand.width()));
        let tail = wide.width() - precision - 1;
        let short = wide.extract(tail, precision + 1).concat(&wide.resize(tail).equals_zero().not());

        let above_subnormal = exponent.add(&exponent.number(bias(format) - 1));
        let is_tiny = above_subnormal.sign();
        let short = is_tiny.ite(&shift_sticky(&short, &above_subnormal.neg()), &short);
        let up = rounds_up(mode, &sign, &short.extract(2, 1), &short.extract(1, 1), &short.extract(0, 1));
        // The leading bit, and a carry out of the fraction, each add one to the exponent.
        let field = is_tiny.ite(&exponent.number(0), &above_subnormal).resize(format.exponent_width());
        let kept = short.extract(2, precision).resize(width);
        let magnitude = append_zeros(&field, precision - 1).add(&kept).add(&up.resize(width));

        let (yes, infinity) = (sign.truth(true), sign.constant(format.infinity()).magnitude());
        let huge = rounds_up(mode, &sign, &yes, &yes, &yes).ite(&infinity, &infinity.sub(&infinity.number(1)));
        let magnitude = exponent.number(bias(format)).slt(&exponent).ite(&huge, &magnitude);
        sign.concat(&self.significand.equals_zero().ite(&magnitude.number(0), &magnitude))
    }
}

/// `finite`, unless the result is NaN or an infinity of this sign.
fn special<W: Word>(format: FloatFormat, is_nan: &W, is_infinite: &W, sign: &W, finite: &W) -> W {
    let infinity = sign.concat(&sign.constant(format.infinity()).magnitude());
    is_nan.ite(&sign.constant(format.nan()), &is_infinite.ite(&infinity, finite))
}

fn add<W: Word>(a: &W, b: &W, format: FloatFormat, mode: &W) -> W {
    let swapped = a.magnitude().ult(&b.magnitude());
    let (larger, opposed) = (swapped.ite(b, a), a.sign().xor(&b.sign()));
    let (large, small) = (Number::of(&larger, format), Number::of(&swapped.ite(a, b), format));
    let with_room = |number: &Number<W>| append_zeros(&number.significand, 3).resize(format.fraction_width() + 5);
    let (x, y) = (with_room(&large), shift_sticky(&with_room(&small), &large.exponent.sub(&small.exponent)));
    let significand = opposed.ite(&x.sub(&y), &x.add(&y));
    let sum = Number { exponent: large.exponent.add(&large.exponent.number(1)), significand, ..large };
    let sum = is_zero(a).or(&is_zero(b)).ite(&larger, &sum.round(format, mode));
    let cancels = opposed.and(&a.magnitude().equals(&b.magnitude()));
    let sum = cancels.ite(&append_zeros(&Rounding::Down.is(mode), format.width() - 1), &sum);
    let is_nan = a.is_nan(format).or(&b.is_nan(format)).or(&cancels.and(&a.is_infinite(format)));
    special(format, &is_nan, &larger.is_infinite(format), &larger.sign(), &sum)
}

fn multiply<W: Word>(a: &W, b: &W, format: FloatFormat, mode: &W) -> W {
    let (x, y, width) = (Number::of(a, format), Number::of(b, format), 2 * format.fraction_width() + 2);
    let product = Number {
        sign: x.sign.xor(&y.sign),
        exponent: x.exponent.add(&y.exponent).add(&x.exponent.number(1)),
        significand: x.significand.resize(width).mul(&y.significand.resize(width)),
    };
    let is_infinite = a.is_infinite(format).or(&b.is_infinite(format));
    let is_nan = a.is_nan(format).or(&b.is_nan(format)).or(&is_infinite.and(&is_zero(a).or(&is_zero(b))));
    special(format, &is_nan, &is_infinite, &product.sign, &product.round(format, mode))
}

fn divide<W: Word>(a: &W, b: &W, format: FloatFormat, mode: &W) -> W {
    let (x, y) = (Number::of(a, format).normalised(), Number::of(b, format).normalised());
    let places = format.fraction_width() + 3;
    let dividend = append_zeros(&x.significand, places);
    let divisor = y.significand.resize(dividend.width());
    let digits = dividend.udiv(&divisor).resize(places + 1).concat(&dividend.urem(&divisor).equals_zero().not());
    let quotient = Number {
        sign: x.sign.xor(&y.sign),
        exponent: x.exponent.sub(&y.exponent),
        significand: b.is_infinite(format).ite(&digits.number(0), &digits),
    };
    let invalid = is_zero(a).and(&is_zero(b)).or(&a.is_infinite(format).and(&b.is_infinite(format)));
    let (is_nan, is_infinite) = (a.is_nan(format).or(&b.is_nan(format)), a.is_infinite(format).or(&is_zero(b)));
    special(format, &is_nan.or(&invalid), &is_infinite, &quotient.sign, &quotient.round(format, mode))
}

/// A wider exponent makes every subnormal number of these formats normal.
fn widen<W: Word>(float: &W, from: FloatFormat, to: FloatFormat) -> W {
    let extra = to.fraction_width() - from.fraction_width();
    let finite = if from.exponent_width() == to.exponent_width() {
        append_zeros(float, extra)
    } else {
        let Number { sign, exponent, significand } = Number::of(float, from).normalised();
        let field = exponent.add(&exponent.number(bias(to))).resize(to.exponent_width());
        let magnitude = append_zeros(&field.concat(&significand.resize(from.fraction_width())), extra);
        sign.concat(&is_zero(float).ite(&magnitude.number(0), &magnitude))
    };
    special(to, &float.is_nan(from), &float.is_infinite(from), &float.sign(), &finite)
}

/// `float * 2^power`, for a signed power of any width.
pub fn scale<W: Word>(float: &W, power: &W, format: FloatFormat, mode: &W) -> W {
    let power = power.resize_signed(power.width().max(EXPONENT_WIDTH));
    let (low, high) = (power.number(-4 * bias(format)), power.number(4 * bias(format)));
    let power = power.slt(&low).ite(&low, &high.slt(&power).ite(&high, &power)).resize(EXPONENT_WIDTH);
    let number = Number::of(float, format);
    let scaled = Number { exponent: number.exponent.add(&power), ..number }.round(format, mode);
    special(format, &float.is_nan(format), &float.is_infinite(format), &float.sign(), &scaled)
}

pub fn round_to_integral<W: Word>(float: &W, format: FloatFormat, mode: &W) -> W {
    let (Number { sign, exponent, .. }, magnitude) = (Number::of(float, format), float.magnitude());
    let (zero, one) = (magnitude.number(0), float.constant(format.one()).magnitude());
    let half = one.sub(&one.constant(Bits::power_of_two(one.width(), format.fraction_width())));
    let beyond_half = magnitude.differs(&half).and(&magnitude.differs(&zero));
    let small = rounds_up(mode, &sign, &sign.truth(false), &half.ule(&magnitude), &beyond_half).ite(&one, &zero);

    let places = exponent.number(format.fraction_width().into()).sub(&exponent);
    let unit = magnitude.number(1).shl(&places.resize(magnitude.width()));
    let below = unit.sub(&unit.number(1));
    let later = below.lshr(&unit.number(1));
    let any = |mask: &W| magnitude.and(mask).differs(&zero);
    let up = rounds_up(mode, &sign, &any(&unit), &any(&below.xor(&later)), &any(&later));
    let rounded = magnitude.and(&below.not()).add(&up.ite(&unit, &zero));
    let result = sign.concat(&magnitude.ult(&one).ite(&small, &places.sign().ite(&magnitude, &rounded)));
    float.is_nan(format).ite(&float.constant(format.nan()), &result)
}

fn to_integer<W: Word>(float: &W, format: FloatFormat, signed: bool, width: u32) -> W {
    let Number { sign, exponent, significand } = Number::of(float, format);
    let wide = significand.resize(significand.width() + width);
    let shifted = wide.shl(&exponent.resize(wide.width())).extract(format.fraction_width(), width);
    let magnitude = exponent.sign().ite(&shifted.number(0), &shifted);
    let value = sign.ite(&magnitude.neg(), &magnitude);
    let has_its_sign = magnitude.equals_zero().or(&if signed { value.sign().equals(&sign) } else { sign.not() });
    let is_finite = float.is_nan(format).or(&float.is_infinite(format)).not();
    let fits = is_finite.and(&exponent.slt(&exponent.number(width.into()))).and(&has_its_sign);
    fits.concat(&fits.ite(&value, &value.number(0)))
}

/// The operation, rounding by `mode` where it would round to nearest even. `None` for those that are not built here.
pub fn apply<W: Word>(op: FloatOp, operands: &[W], mode: &W) -> Option<W> {
    let (a, b) = (&operands[0], &operands[operands.len() - 1]);
    Some(match op {
        FloatOp::Add(format) => add(a, b, format, mode),
        FloatOp::Mul(format) => multiply(a, b, format, mode),
        FloatOp::Div(format) => divide(a, b, format, mode),
        FloatOp::RoundToIntegral(format, rounding) => round_to_integral(a, format, &rounding.word(a)),
        FloatOp::Convert { from, to } if to.holds(from) => widen(a, from, to),
        FloatOp::Convert { from, to } => {
            special(to, &a.is_nan(from), &a.is_infinite(from), &a.sign(), &Number::of(a, from).round(to, mode))
        }
        FloatOp::FromInt { signed, to } => Number::of_integer(a, signed).round(to, mode),
        FloatOp::ToInt { signed, from, width } => to_integer(a, from, signed, width),
        FloatOp::Rem(_) | FloatOp::MulAdd(_) | FloatOp::Sqrt(_) => return None,
    })
}
