//! The emulator where validating llc's code says nothing: instructions that llc seldom writes, and operands for which
//! the IR is poison. The expected values are plain arithmetic.

use super::code;
use crate::support::word;
use lockstep_codegen::Stop;
use lockstep_targets::{Emulator, xcore::XCore};
use rand::{SeedableRng, rngs::SmallRng};

/// Starts with these in the first registers, and gives what `r0` and `r1` end with.
fn run(bytes: &[u8], registers: &[u32]) -> Result<[u32; 2], Stop> {
    let mut emulator = Emulator::new(XCore);
    emulator.write(0, bytes);
    emulator.registers.iter_mut().zip(registers).for_each(|(register, &value)| *register = value.into());
    while emulator.pc < bytes.len() as u64 {
        emulator.step()?;
    }
    Ok([0, 1].map(|number| emulator.registers[number] as u32))
}

fn join(upper: u32, lower: u32) -> u64 {
    u64::from(upper) << 32 | u64::from(lower)
}

#[test]
fn long_instructions_give_both_words() {
    type Meaning = fn([u64; 6]) -> Option<u64>;
    let cases: [(&str, Meaning); 6] = [
        ("ladd r0, r1, r2, r3, r4", |[_, _, a, b, c, _]| Some(a + b + c % 2)),
        ("lsub r0, r1, r2, r3, r4", |[_, _, a, b, c, _]| Some(a.wrapping_sub(b + c % 2) % (1 << 33))),
        ("lmul r0, r1, r2, r3, r4, r5", |[_, _, a, b, c, d]| Some(a * b + c + d)),
        ("maccu r0, r1, r2, r3", |[upper, lower, a, b, ..]| Some((upper << 32 | lower).wrapping_add(a * b))),
        ("maccs r0, r1, r2, r3", |[upper, lower, a, b, ..]| {
            Some((upper << 32 | lower).wrapping_add_signed(i64::from(a as i32) * i64::from(b as i32)))
        }),
        ("ldivu r0, r1, r2, r3, r4", |[_, _, upper, lower, divisor, _]| {
            let dividend = upper << 32 | lower;
            Some(join(dividend.checked_div(divisor)?.try_into().ok()?, (dividend % divisor) as u32))
        }),
    ];
    let mut random = SmallRng::seed_from_u64(0);
    for (text, meaning) in cases {
        let bytes = code(text);
        for _ in 0..500 {
            let values: [u32; 6] = std::array::from_fn(|_| word(&mut random) as u32);
            let found = run(&bytes, &values).map(|[upper, lower]| join(upper, lower));
            assert_eq!(found, meaning(values.map(u64::from)).ok_or(Stop::Trap), "{text} on {values:x?}");
        }
    }
}

#[test]
fn amounts_and_widths_are_not_taken_modulo_32() {
    let cases = [
        ("shl r0, r0, r1", [0x8000_0081, 0, 0, 0]),
        ("shr r0, r0, r1", [0x8000_0081, 0, 0, 0]),
        ("ashr r0, r0, r1", [0x8000_0081, !0, !0, !0]),
        ("sext r0, r1", [0x8000_0081; 4]),
        ("zext r0, r1", [0x8000_0081; 4]),
        ("mkmsk r0, r1", [0, !0, !0, !0]),
    ];
    for (text, expected) in cases {
        assert_eq!(
            [0, 32, 40, !0].map(|amount| run(&code(text), &[0x8000_0081, amount]).unwrap()[0]),
            expected,
            "{text}"
        );
    }
}

#[test]
fn the_crc_instructions_give_the_check_value_of_crc_32() {
    // The first word is inverted, and a word of zeros pushes the last one through.
    let text = "not r0, r2; crc32 r0, r3, r5; crc8 r0, r1, r4, r5; crc32 r0, r6, r5; not r0, r0";
    let [first, second, last] = [b"1234", b"5678", b"9abc"].map(|bytes| u32::from_le_bytes(*bytes));
    let expected = [0xcbf4_3926, u32::from_le_bytes(*b"abc\0")];
    assert_eq!(run(&code(text), &[0, 0, first, second, last, 0xedb8_8320, 0]), Ok(expected));
}

#[test]
fn exceptions_stop_the_emulator() {
    let cases = [
        ("divu r0, r0, r1", [1, 0]),
        ("rems r0, r0, r1", [1 << 31, !0]),
        ("ldw r0, r0[0]", [0x102, 0]),
        ("st16 r0, r0[r1]", [0x101, 1]),
        ("bau r0", [0x101, 0]),
        ("ecallt r0", [1, 0]),
        ("ecallf r0", [0, 0]),
    ];
    for (text, registers) in cases {
        assert_eq!(run(&code(text), &registers), Err(Stop::Trap), "{text}");
        assert!(run(&code(text), &[if text == "ecallt r0" { 0 } else { 0x100 }, 1]).is_ok(), "{text}");
    }
    assert_eq!(run(&code("ladd r0, r0, r1, r2, r3"), &[]), Err(Stop::Illegal));
}

#[test]
fn calls_through_tables_and_the_pointer_registers() {
    let text =
        "ldc r2, 256; set cp, r2; set dp, r2; extdp 1; ldap r11, 1f; stw r11, dp[3]; bla cp[2]; mov r11, r2; blat 2
                bu 2f
                1: add r0, r0, 1; ldaw r1, dp[0]; retsp 0
                2:";
    assert_eq!(run(&code(text), &[]), Ok([2, 252]));
}
