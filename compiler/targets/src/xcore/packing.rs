//! How two or three numbers below 12 share the low 11 bits of a halfword.
//!
//! The low two bits of each stand as they are. The high parts, from 0 to 2, are digits in base 3 of the code in bits 10
//! to 6. Three digits take the codes below 27. Two digits take the other five, and bit 5 to choose among nine.

use crate::{Claim, Fresh};
use lockstep_bits::{Bits, Word};

/// One more than the greatest number that can be packed.
pub const LIMIT: u32 = 12;
const NUMBER_BITS: u32 = 4;
const FIELD_BITS: u32 = 11;
const TRIPLES: i64 = 27;
const SPARE_CODES: i64 = 5;
const PAIRS: i64 = 9;

fn code<W: Word>(field: &W) -> W {
    field.extract(6, 5)
}

/// The first number has the least significant digit, and the highest of the low bits.
fn split<W: Word, const N: usize>(digits: &W, field: &W) -> [W; N] {
    std::array::from_fn(|index| {
        let digit = digits.udiv(&digits.number(3i64.pow(index as u32))).urem(&digits.number(3));
        digit.resize(2).concat(&field.extract(2 * (N - 1 - index) as u32, 2))
    })
}

/// The digits, and the low bits.
fn gather<W: Word>(numbers: &[W]) -> (W, W) {
    let digits = numbers.iter().rev().map(|number| number.extract(2, 2).resize(5));
    let digits = digits.reduce(|digits, digit| digits.mul(&digits.number(3)).add(&digit)).expect("some numbers");
    (digits, W::join(&Vec::from_iter(numbers.iter().rev().map(|number| number.resize(2)))))
}

/// Whether the field holds so many numbers, which are two or three, and what they are if so. With two, bit 4 is the
/// opcode's, and the tenth code leads to other formats.
pub fn numbers_in<W: Word, const N: usize>(field: &W) -> (W, [W; N]) {
    let (code, is_three) = (code(field), code(field).ult(&code(field).number(TRIPLES)));
    if N == 3 {
        return (is_three, split(&code, field));
    }
    let digits = code.sub(&field.extract(5, 1).ite(&code.number(TRIPLES - SPARE_CODES), &code.number(TRIPLES)));
    (is_three.not().and(&digits.ult(&code.number(PAIRS))), split(&digits, field))
}

/// Of two or three numbers.
pub fn field_of<W: Word>(numbers: &[W]) -> W {
    let (digits, low) = gather(numbers);
    if numbers.len() == 3 {
        return digits.concat(&low);
    }
    let spare = digits.number(SPARE_CODES);
    let code = digits.urem(&spare).add(&digits.number(TRIPLES));
    code.concat(&digits.udiv(&spare).resize(1)).concat(&low.resize(5))
}

pub fn unpack<const N: usize>(halfword: u32) -> Option<[u32; N]> {
    let (holds, numbers) = numbers_in(&Bits::new(32, halfword.into()).resize(FIELD_BITS));
    holds.is_one().then(|| numbers.map(|number| number.low_u64() as u32))
}

pub fn pack<const N: usize>(numbers: [u32; N]) -> u32 {
    field_of(&numbers.map(|number| Bits::new(NUMBER_BITS, number.into()))).low_u64() as u32
}

/// That `unpack` and [`field_of`] are each other's inverse, between the fields that unpack and all tuples of registers.
pub fn bijection<W: Word, const N: usize>(
    name: &'static str,
    unpack: impl Fn(&W) -> (W, [W; N]),
    fresh: Fresh<'_, W>,
) -> [Claim<W>; 2] {
    let field = fresh("field", FIELD_BITS);
    let numbers: [W; N] = std::array::from_fn(|index| fresh(["a", "b", "c"][index], NUMBER_BITS));
    let are_registers = |all: &[W]| field.truth(true).and_all(all.iter().map(|it| it.ult(&it.number(LIMIT.into()))));
    let ((is_packed, unpacked), (is_found, found)) = (unpack(&field), unpack(&field_of(&numbers)));
    let is_back = field_of(&unpacked).equals(&field.and(&field.number(if N == 2 { !0b10000 } else { !0 })));
    let are_back = is_found.and_all(found.iter().zip(&numbers).map(|(found, number)| found.equals(number)));
    [
        Claim { name, case: "from a field".into(), given: is_packed, holds: are_registers(&unpacked).and(&is_back) },
        Claim { name, case: "from registers".into(), given: are_registers(&numbers), holds: are_back },
    ]
}

pub(super) fn claims<W: Word>(fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
    let mut all = Vec::from(bijection("xc.three", numbers_in::<W, 3>, fresh));
    all.extend(bijection("xc.two", numbers_in::<W, 2>, fresh));
    let field = fresh("field", FIELD_BITS);
    let (is_three, is_two) = (numbers_in::<W, 3>(&field).0, numbers_in::<W, 2>(&field).0);
    let is_escape = field.extract(5, 6).not().equals_zero();
    let holds = is_escape.ite(&is_three.or(&is_two).not(), &is_three.xor(&is_two));
    all.push(Claim { name: "xc.retry", case: "a field is of one kind".into(), given: field.truth(true), holds });
    all
}
