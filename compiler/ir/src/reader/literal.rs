//! The bits of integer and float literals.

use crate::{FLOAT_PREFIXES, Type, look_up};
use lockstep_bits::{Bits, FloatFormat, FloatOp, Op, Word};

/// The value of an integer token, wrapped to `width` bits as LLVM does.
pub fn integer(text: &str, width: u32) -> Bits {
    let parse = |width, digits, radix| Bits::parse(width, digits, radix).unwrap_or_else(|| Bits::zero(width));
    match text.split_once("0x") {
        None => parse(width, text, 10),
        Some(("u", digits)) => parse(width, digits, 16),
        Some((_, digits)) => {
            // The highest one is the sign, whatever zeros stand before it.
            let value = parse(width.max(4 * digits.len().min(1 << 24) as u32), digits, 16);
            match value.significant_bits() {
                0 => Bits::zero(width),
                bits => Bits::from_signed(width, &value.resize(bits).to_signed()),
            }
        }
    }
}

/// The value of a float token; `None` if `ty` cannot hold it.
pub fn float(text: &str, ty: &Type) -> Option<Bits> {
    if let Some(digits) = text.strip_prefix("f0x") {
        let width = ty.number_width().filter(|width| *width as usize == 4 * digits.len())?;
        return Bits::parse(width, digits, 16);
    }
    match (text.strip_prefix("0x").filter(|hex| !hex.contains('.')), ty) {
        (Some(hex), _) => bit_pattern(hex, ty),
        (None, &Type::Float(format)) => number(text, format),
        (None, Type::X86Fp80) => {
            let bits = number(text, FloatFormat::Extended)?.low_u128();
            let (sign_and_exponent, fraction) = (bits >> 63, bits % (1 << 63));
            let leading_bit = u128::from(sign_and_exponent & 0x7fff != 0);
            Some(Bits::from_u128(80, sign_and_exponent << 64 | leading_bit << 63 | fraction))
        }
        // A pair of doubles, of which the second is zero.
        (None, _) => {
            let (first, exact) = (number(text, FloatFormat::Double)?, number(text, FloatFormat::Quad)?);
            let widen = Op::Float(FloatOp::Convert { from: FloatFormat::Double, to: FloatFormat::Quad });
            (text.contains('n') || widen.eval(&[&first]) == exact).then(|| first.resize(128))
        }
    }
}

/// A decimal or C hexadecimal number, rounded to the nearest; an infinity; or a NaN.
fn number(text: &str, format: FloatFormat) -> Option<Bits> {
    let (quiet, infinity) = (1 << (format.fraction_width() - 1), format.infinity().low_u128());
    let payload = |digits: &str| u128::from_str_radix(digits.trim_end_matches(')'), 16).ok().filter(|it| *it < quiet);
    let unsigned = text.trim_start_matches(['+', '-']);
    let magnitude = match (unsigned, unsigned.split_once("(0x")) {
        ("inf", _) => infinity,
        ("qnan", _) => infinity | quiet,
        (_, Some(("nan", digits))) => infinity | quiet | payload(digits)?,
        (_, Some((_, digits))) => infinity | payload(digits).filter(|it| *it != 0)?,
        // Up to LLVM 22, a double may overflow.
        _ => Some(format.parse(unsigned)?.low_u128()).filter(|it| *it != infinity || format == FloatFormat::Double)?,
    };
    Some(Bits::from_u128(format.width(), u128::from(text.starts_with('-')) << (format.width() - 1) | magnitude))
}

/// What follows `0x`: the bits of a double, or a letter for another type and its bits.
fn bit_pattern(hex: &str, ty: &Type) -> Option<Bits> {
    let word = |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() };
    let (prefix, digits) = hex.split_at(1);
    let Some(format) = look_up(FLOAT_PREFIXES, prefix) else { return narrow(word(hex)?, ty) };
    let width = ty.number_width().filter(|_| *ty == format)?;
    let (high, low) = match width {
        80 => digits.split_at(digits.len().min(4)),
        // These are written with the low word first.
        128 => digits.split_at_checked(16).map_or((digits, ""), |(low, high)| (high, low)),
        _ => ("", digits),
    };
    Some(Bits::from_u128(width, u128::from(word(high)?) << 64 | u128::from(word(low)?)))
}

/// A double in a format no wider. A NaN keeps its sign and the top of its payload, signalling or not.
fn narrow(double: u64, ty: &Type) -> Option<Bits> {
    let (&Type::Float(format), wide) = (ty, Bits::new(64, double)) else { return None };
    let dropped = FloatFormat::Double.fraction_width().checked_sub(format.fraction_width())?;
    if dropped == 0 {
        return Some(wide);
    }
    if f64::from_bits(double).is_nan() {
        let payload = wide.extract(dropped, format.fraction_width()).low_u64();
        let bits = (double >> 63) << (format.width() - 1) | format.infinity().low_u64() | payload;
        return (double.trailing_zeros() >= dropped).then(|| Bits::new(format.width(), bits));
    }
    let convert = |from, to, bits| Op::Float(FloatOp::Convert { from, to }).eval(&[bits]);
    let narrowed = convert(FloatFormat::Double, format, &wide);
    (convert(format, FloatFormat::Double, &narrowed) == wide).then(|| narrowed.clone())
}
