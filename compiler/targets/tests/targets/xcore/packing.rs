//! The packed fields. They have 11 bits, so trying each value is a proof.

use super::{code, text};
use lockstep_targets::xcore::packing::{LIMIT, pack, unpack};

const FIELD_VALUES: u32 = 1 << 11;
const OPCODE_BIT: u32 = 1 << 4;

/// Whether each is the other's inverse, between the `fields` that unpack and all tuples of registers.
fn is_bijection<const N: usize>(
    fields: impl Iterator<Item = u32>,
    unpack: impl Fn(u32) -> Option<[u32; N]>,
    pack: impl Fn([u32; N]) -> u32,
) -> bool {
    let tuple = |index: u32| std::array::from_fn(|position| index / LIMIT.pow(position as u32) % LIMIT);
    let mut unpacked = fields.filter_map(|field| Some((field, unpack(field)?)));
    (0..LIMIT.pow(N as u32))
        .map(tuple)
        .all(|numbers| pack(numbers) < FIELD_VALUES && unpack(pack(numbers)) == Some(numbers))
        && unpacked.all(|(field, numbers)| numbers.iter().all(|&number| number < LIMIT) && pack(numbers) == field)
}

fn fields_of_two() -> impl Iterator<Item = u32> {
    (0..FIELD_VALUES).filter(|field| field & OPCODE_BIT == 0)
}

#[test]
fn xc_three_is_a_bijection_onto_all_triples() {
    assert!(is_bijection(0..FIELD_VALUES, unpack::<3>, pack));
    assert_eq!((0..FIELD_VALUES).filter_map(unpack::<3>).count(), 1728);
}

#[test]
fn xc_two_is_a_bijection_onto_all_pairs() {
    assert!(is_bijection(fields_of_two(), unpack::<2>, pack));
    assert_eq!(fields_of_two().filter_map(unpack::<2>).count(), 144);
}

#[test]
fn no_field_is_of_both_kinds_or_depends_on_the_opcode() {
    for halfword in 0..=0xffff {
        let field = halfword % FIELD_VALUES;
        assert_eq!(unpack::<3>(halfword), unpack::<3>(field));
        assert_eq!(unpack::<2>(halfword), unpack::<2>(field & !OPCODE_BIT));
        let kinds = usize::from(unpack::<3>(field).is_some()) + usize::from(unpack::<2>(field).is_some());
        assert_eq!(kinds, usize::from(field >> 5 != 63));
    }
}

#[test]
fn xc_imm_is_a_number_or_a_position() {
    for (index, position) in (0..).zip([32, 1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32]) {
        let with = |opcode: u32| text(&(opcode << 11 | pack([1, 2, index])).to_le_bytes()).unwrap();
        assert_eq!(with(0b10010), format!("add r1, r2, {index}"));
        assert_eq!(with(0b10100), format!("shl r1, r2, {position}"));
    }
}

#[test]
fn xc_retry_finds_the_instruction_of_three_fields() {
    let short = |field: u32| text(&(0b10001 << 11 | field).to_le_bytes()).unwrap();
    assert_eq!(short(pack([5, 11])), "not r5, r11");
    assert_eq!(short(pack([4, 5, 11])), "ld8u r4, r5[r11]");
    let long = |field: u32| text(&(0x0fec_f800 | field).to_le_bytes()).unwrap();
    assert_eq!(long(pack([5, 11])), "clz r5, r11");
    assert_eq!(long(pack([4, 5, 11])), "xor r4, r5, r11");
}

fn long(second: u32) -> Option<String> {
    text(&(second << 16 | 0xf800 | pack([1, 6, 11])).to_le_bytes())
}

#[test]
fn xc_long4_long5_and_long6_have_their_orders() {
    let (four, five) = (0x07e0 | 9, pack([9, 4]));
    let cases = [
        (four, "crc8 r9, r1, r6, r11"),
        (four | OPCODE_BIT, "maccu r1, r9, r6, r11"),
        (four | 1 << 11, "maccs r1, r9, r6, r11"),
        (five, "ldivu r1, r9, r4, r6, r11"),
        (five | OPCODE_BIT, "ladd r9, r1, r6, r11, r4"),
        (five | 1 << 11, "lsub r9, r1, r6, r11, r4"),
        (pack([9, 4, 2]), "lmul r1, r9, r6, r11, r4, r2"),
    ];
    cases.iter().for_each(|&(second, expected)| assert_eq!(long(second).unwrap(), expected));
    assert_eq!(long(pack([9, 4, 2]) | 1 << 11), None);
    assert_eq!(text(&[0xf9, 0xfa, 0x02, 0x06]).unwrap(), "lmul r11, r0, r2, r5, r8, r10");
    assert_eq!(code("lmul r11, r0, r2, r5, r8, r10"), [0xf9, 0xfa, 0x02, 0x06]);
}

#[test]
fn the_trap_xc_two_escape_is_refuted() {
    let with_tenth_code =
        |field: u32| unpack::<2>(field).or((field >> 5 == 63).then_some([field >> 2 & 3, 12 + field % 4]));
    assert!(!is_bijection(fields_of_two(), with_tenth_code, pack));
    // These would be `andnot r0, cp` and `not r0, cp`.
    assert_eq!(text(&[0xe0, 0x2f]).unwrap(), "bru r0");
    assert_eq!(text(&[0xe0, 0x8f]), None);
}

#[test]
fn the_trap_xc_long4_range_is_rejected() {
    let with = |opcode: u32, fourth: u32| long(opcode | 0x07e0 | fourth);
    assert_eq!(with(0, 12).unwrap(), "stw r1, r6[r11]");
    assert_eq!(with(1 << 11, 12).unwrap(), "xor r1, r6, r11");
    assert_eq!(with(OPCODE_BIT, 12), None);
    assert!([0, OPCODE_BIT, 1 << 11].iter().all(|&opcode| (13..16).all(|fourth| with(opcode, fourth).is_none())));
    assert!(crate::support::assemble(super::XCore, "maccu r1, cp, r6, r11").is_err());
}

#[test]
fn the_trap_xc_imm_roundtrip_is_refuted() {
    let [first, last] = [0, 11].map(|index| ((0b10100 << 11 | pack([1, 2, index])) as u16).to_le_bytes());
    assert_eq!(text(&first), text(&last));
    assert_eq!(code(&text(&last).unwrap()), first);
    assert_ne!(first, last);
}
