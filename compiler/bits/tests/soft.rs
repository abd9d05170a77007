//! The floats that are built from integer operations, against `rustc_apfloat`.

use lockstep_bits::{Bits, FloatFormat, FloatOp, Rounding, Word, soft};
use rustc_apfloat::{
    Float, FloatConvert, Round,
    ieee::{BFloat, Double, Half, Quad, Single},
};

const MODES: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::NearestAway, Rounding::Up, Rounding::Down, Rounding::TowardZero];
const FORMATS: [FloatFormat; 6] = {
    use FloatFormat::*;
    [Half, BFloat, Single, Double, Quad, Extended]
};

/// Both signs of fractions that make ties and carries, at the exponents around each limit and around one.
fn floats(format: FloatFormat) -> Vec<Bits> {
    let (width, top) = (format.fraction_width(), (1u64 << format.exponent_width()) - 1);
    let whole = top / 2 + u64::from(width);
    let exponents = [0, 1, top / 2 - 2, top / 2 - 1, top / 2, top / 2 + 7, whole - 1, whole + 1, top - 1, top];
    let irregular = Bits::from_u128(width, 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    let fractions = [Bits::zero(width), Bits::new(width, 1), Bits::ones(width), Bits::signed_min(width), irregular];
    let magnitudes = exponents
        .iter()
        .flat_map(|&exponent| fractions.iter().map(move |f| Bits::new(format.exponent_width(), exponent).concat(f)));
    magnitudes.flat_map(|magnitude| [false, true].map(|sign| Bits::from_bool(sign).concat(&magnitude))).collect()
}

fn bits<F: Float>(value: F) -> Bits {
    Bits::from_u128(F::BITS as u32, if value.is_nan() { F::NAN } else { value }.to_bits())
}

fn in_each_mode<F: Float + FloatConvert<Half>>(format: FloatFormat) {
    let values = floats(format);
    for mode in MODES {
        let (round, word) = (Round::from(mode), mode.word(&values[0]));
        let check = |op, operands: &[Bits], expected| {
            assert_eq!(soft::apply(op, operands, &word), Some(expected), "{op:?} {operands:?} {mode:?}");
        };
        for (index, a) in values.iter().enumerate() {
            let x = F::from_bits(a.low_u128());
            for b in values.iter().skip(index % 11).step_by(11) {
                let (y, pair) = (F::from_bits(b.low_u128()), [a.clone(), b.clone()]);
                check(FloatOp::Add(format), &pair, bits(x.add_r(y, round).value));
                check(FloatOp::Mul(format), &pair, bits(x.mul_r(y, round).value));
                check(FloatOp::Div(format), &pair, bits(x.div_r(y, round).value));
            }
            let only = std::slice::from_ref(a);
            let narrow: Half = x.convert_r(round, &mut false).value;
            check(FloatOp::Convert { from: format, to: FloatFormat::Half }, only, bits(narrow));
            check(
                FloatOp::FromInt { signed: false, to: format },
                only,
                bits(F::from_u128_r(a.low_u128(), round).value),
            );
            for power in [0, 1, -1, -11, 31, -1074, 16400, i32::MIN / 2, i32::MAX / 2] {
                let scaled = soft::scale(a, &Bits::from_i64(32, power.into()), format, &word);
                assert_eq!(scaled, bits(x.scalbn_r(power, round)), "{a:?} {power} {mode:?}");
            }
        }
    }
}

#[test]
fn arithmetic_rounds_by_the_mode() {
    in_each_mode::<Half>(FloatFormat::Half);
    in_each_mode::<BFloat>(FloatFormat::BFloat);
    in_each_mode::<Single>(FloatFormat::Single);
    in_each_mode::<Double>(FloatFormat::Double);
    in_each_mode::<Quad>(FloatFormat::Quad);
}

#[track_caller]
fn agrees_with_the_primitive(op: FloatOp, operands: &[Bits]) {
    let expected = Bits::float(op, &operands.iter().collect::<Vec<_>>());
    assert_eq!(
        soft::apply(op, operands, &Rounding::NearestEven.word(&expected)),
        Some(expected),
        "{op:?} {operands:?}"
    );
}

#[test]
fn conversions_are_the_primitive_ones() {
    let halves = (0..1 << 16).step_by(29).map(|pattern| (FloatFormat::Half, Bits::new(16, pattern)));
    let others = FORMATS.into_iter().flat_map(|format| floats(format).into_iter().map(move |float| (format, float)));
    for (from, float) in halves.chain(others) {
        let only = std::slice::from_ref(&float);
        MODES.iter().for_each(|&mode| agrees_with_the_primitive(FloatOp::RoundToIntegral(from, mode), only));
        FORMATS.iter().for_each(|&to| agrees_with_the_primitive(FloatOp::Convert { from, to }, only));
        for (signed, width) in [1, 2, 8, 11, 54, 129].into_iter().flat_map(|width| [(false, width), (true, width)]) {
            agrees_with_the_primitive(FloatOp::ToInt { signed, from, width }, only);
            agrees_with_the_primitive(FloatOp::FromInt { signed, to: from }, &[float.resize_signed(width)]);
        }
    }
}

#[test]
fn sums_of_close_numbers_are_the_primitive_ones() {
    for a in (0..1u64 << 16).step_by(61) {
        for distance in [1, 2, 0x3ff, 0x400, 0x7ff, 0x801, 0x2c01, 0x3000] {
            for sign in [0, 0x8000] {
                let pair = [a, (a + distance) ^ sign].map(|pattern| Bits::new(16, pattern));
                agrees_with_the_primitive(FloatOp::Add(FloatFormat::Half), &pair);
            }
        }
    }
}
