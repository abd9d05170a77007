//! Compiled code: with clang's on the other side of each call, with both linkers, and at the limits of its fields.

use crate::support::{assembly, compile, links_with_clangs_code, run};
use lockstep_codegen::rule_sets::RuleSet;
use lockstep_targets::thumb::Thumb;

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    let targets = [Thumb { is_strict: true, ..Thumb::V7M }, Thumb::V7M];
    links_with_clangs_code(targets, "--target=thumbv7m-none-eabi", ["arm-none-eabi-as", "arm-none-eabi-ld"]);
}

#[test]
fn byval_may_lie_in_registers_on_the_stack_or_in_both() {
    let text = "
        define i8 @spoil(ptr byval([3 x i8]) %a, ptr byval([21 x i8]) align 8 %b, ptr byval([5 x i8]) %c, i8 %d) {
          %at.a = getelementptr i8, ptr %a, i32 2  %at.b = getelementptr i8, ptr %b, i32 20
          %at.c = getelementptr i8, ptr %c, i32 4  %in.b = getelementptr i8, ptr %b, i32 7
          %w = load i8, ptr %at.a  %x = load i8, ptr %at.b  %y = load i8, ptr %at.c  %z = load i8, ptr %in.b
          store i8 0, ptr %at.a  store i8 0, ptr %at.b  store i8 0, ptr %at.c
          %s = add i8 %w, %x  %t = add i8 %s, %y  %u = add i8 %t, %z  %r = add i8 %u, %d  ret i8 %r }
        define void @f(ptr %p) {
          %sum = call i8 @spoil(ptr byval([3 x i8]) %p, ptr byval([21 x i8]) align 8 %p, ptr byval([5 x i8]) %p, i8 100)
          store i8 %sum, ptr %p  ret void }";
    let mut buffer: Vec<u8> = (0..21).collect();
    run(Thumb::V7M, text, &mut buffer);
    assert_eq!(buffer, Vec::from_iter([133].into_iter().chain(1..21)));
}

#[test]
fn the_compiler_takes_short_forms_and_returns_by_popping() {
    let text = "declare i32 @g(i32)
        define i32 @f(i32 %x, i32 %y) { %a = and i32 %y, %x  %r = call i32 @g(i32 %a)  %s = add i32 %r, 200  ret i32 %s }";
    let code = assembly(Thumb::V7M, text);
    assert!(["ands r", "adds r0, #200", "pop {pc}"].iter().all(|part| code.contains(part)), "{code}");
}

#[test]
fn an_offset_is_merged_only_if_an_addend_can_hold_it() {
    let code = |offset| {
        assembly(
            Thumb::V7M,
            &format!("@g = global i8 0\ndefine ptr @f() {{ ret ptr getelementptr (i8, ptr @g, i32 {offset}) }}"),
        )
    };
    assert!(code(0x7f00).contains(":upper16:(g+32512)") && code(-0x8000).contains(":upper16:(g-32768)"));
    assert!(code(0x8000).contains(":upper16:(g)"));
}

#[test]
fn armv6_m_is_refused() {
    let error = compile(Thumb::V6M, "define void @f() { ret void }").err().unwrap();
    assert_eq!(error.message, "ARMv6-M, except in `asm` and `disasm`, is not supported by this back end");
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::of(&Thumb::V7M)).misfiled(), None);
}
