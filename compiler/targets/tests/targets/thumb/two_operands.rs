//! The conversion of three operands to two, against `llvm-mc`.

use super::operands::{disagreements, our_bytes};
use lockstep_targets::thumb::Thumb;

const NAMES: [&str; 13] = ["add", "sub", "and", "eor", "orr", "bic", "adc", "sbc", "lsl", "lsr", "asr", "ror", "mul"];

fn lines(head: impl Fn(&str) -> String) -> Vec<String> {
    let (registers, mut lines) = (["r0", "r1", "r8", "sp", "pc"], Vec::new());
    for (name, to) in NAMES.into_iter().flat_map(|name| registers.map(|to| (head(name), to))) {
        lines.extend(
            registers
                .into_iter()
                .flat_map(|it| [format!("{name} {to}, {to}, {it}"), format!("{name} {to}, {it}, {to}")]),
        );
        lines.extend([1, 4, 7, 8, 31, 255, 256, 508, 510, 512].map(|value| format!("{name} {to}, {to}, #{value}")));
    }
    // The manual does not predict this one, though LLVM takes it.
    lines.retain(|line| !line.ends_with("pc, pc, pc"));
    lines
}

#[test]
fn statements_are_converted_or_rejected_as_by_llvm() {
    let plain = [lines(str::to_string), lines(|name| format!("{name}s"))].concat();
    let conditional = [lines(|name| format!("it eq; {name}eq")), lines(|name| format!("it eq; {name}seq"))].concat();
    assert_eq!(disagreements(Thumb::V6M, &plain), [""; 0]);
    assert_eq!(disagreements(Thumb::V7M, &[plain, conditional].concat()), [""; 0]);
}

#[test]
fn thumb_swap_order_what_does_not_commute_is_rejected_on_thumb_1() {
    for name in ["sbcs", "bics", "lsls", "lsrs", "asrs", "rors"] {
        assert_eq!(our_bytes(Thumb::V6M, &format!("{name} r0, r1, r0")), None);
        assert_eq!(our_bytes(Thumb::V7M, &format!("{name} r0, r1, r0")).unwrap().len(), 4);
        assert_eq!(our_bytes(Thumb::V6M, &format!("{name} r0, r0, r1")).unwrap().len(), 2);
    }
    assert_eq!(our_bytes(Thumb::V6M, "subs r0, r1, r0").unwrap(), 0x1a08u16.to_le_bytes());
}

#[test]
fn thumb_veto_reg_flags_an_add_that_sets_flags_keeps_three_operands() {
    for target in [Thumb::V6M, Thumb::V7M] {
        assert_eq!(our_bytes(target, "adds r0, r0, r1").unwrap(), 0x1840u16.to_le_bytes());
        assert_eq!(our_bytes(target, "add r0, r0, r1").unwrap(), 0x4408u16.to_le_bytes());
    }
    assert_eq!(our_bytes(Thumb::V6M, "adds r8, r8, r1"), None);
}

#[test]
fn thumb_gate_2_range_a_long_step_of_the_stack_keeps_its_long_form() {
    assert_eq!(our_bytes(Thumb::V7M, "add sp, sp, #508").unwrap(), [0x7f, 0xb0]);
    assert_eq!(our_bytes(Thumb::V7M, "add sp, sp, #512").unwrap(), [0x0d, 0xf5, 0x00, 0x7d]);
    assert_eq!(our_bytes(Thumb::V6M, "add sp, sp, #512"), None);
}
