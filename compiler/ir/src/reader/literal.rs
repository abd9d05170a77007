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

/// The value of a float token; `None` if `ty` cannot hold it exactly.
pub fn float(text: &str, ty: &Type) -> Option<Bits> {
    let Some(hex) = text.strip_prefix("0x") else {
        return narrow(text.parse::<f64>().ok()?.to_bits(), ty);
    };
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
