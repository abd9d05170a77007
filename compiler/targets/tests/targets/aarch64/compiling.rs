//! Compiled code: with clang's on the other side of each call, with both linkers, and at the limits of its fields.

use super::TARGET;
use crate::support::{assembly, compile, links_with_clangs_code, run};
use lockstep_codegen::rule_sets::RuleSet;
use lockstep_targets::aarch64::AArch64;

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    let gnu = ["aarch64-linux-gnu-as", "aarch64-linux-gnu-ld"];
    links_with_clangs_code([AArch64 { is_strict: true }, TARGET], "--target=aarch64-linux-gnu", gnu);
}

#[test]
fn byval_gives_the_callee_a_copy_on_the_stack() {
    let text = "
        define i8 @spoil(ptr byval(i8) %first, ptr byval([50 x i8]) align 16 %copy) {
          %last = getelementptr i8, ptr %copy, i32 49  %old = load i8, ptr %last  store i8 7, ptr %last  ret i8 %old }
        define void @f(ptr %buffer) {
          %old = tail call i8 @spoil(ptr byval(i8) %buffer, ptr byval([50 x i8]) align 16 %buffer)
          store i8 %old, ptr %buffer  ret void }";
    let mut buffer: Vec<u8> = (0..50).collect();
    run(TARGET, text, &mut buffer);
    assert_eq!([buffer[0], buffer[49]], [49, 49]);
}

#[test]
fn a_test_of_one_bit_reaches_over_any_distance() {
    let filler = "call void @g()\n".repeat(8200);
    let text = format!(
        "declare void @g()
         define void @f(ptr %buffer) {{
           %x = load i8, ptr %buffer  %bit = and i8 %x, 4  %clear = icmp eq i8 %bit, 0
           br i1 %clear, label %end, label %long
         long: {filler} br label %end
         end: store i8 9, ptr %buffer  ret void }}"
    );
    let mut buffer = [0];
    run(TARGET, &text, &mut buffer);
    assert_eq!(buffer, [9]);
}

#[test]
fn an_offset_is_merged_only_inside_its_object_and_into_an_aligned_access() {
    let code = |align: u32, body: &str| {
        assembly(
            TARGET,
            &format!("@g = global [100 x i8] zeroinitializer, align {align}\ndefine ptr @f() {{ {body} }}"),
        )
    };
    let address = |offset: i32| format!("ptr getelementptr (i8, ptr @g, i32 {offset})");
    assert!(code(1, &format!("ret {}", address(99))).contains(":lo12:g+99"));
    for outside in [-1, 100, 0x20000] {
        assert!(code(1, &format!("ret {}", address(outside))).contains(":lo12:g\n"));
    }
    let load = format!("%r = load ptr, {}, align 1  ret ptr %r", address(16));
    assert!(code(8, &load).contains(":lo12:g+16]") && code(4, &load).contains(":lo12:g\n"));
}

#[test]
fn flags_are_set_again_only_if_something_changed_them() {
    let compares = |between: &str| {
        let text = format!(
            "declare void @g()
             define i64 @f(i64 %x, i64 %y, i64 %z) {{
               %c = icmp ult i64 %x, %y  %a = select i1 %c, i64 %x, i64 %z  {between}
               %b = select i1 %c, i64 %y, i64 %z  %r = mul i64 %a, %b  ret i64 %r }}"
        );
        assembly(TARGET, &text).matches("cmp ").count()
    };
    assert_eq!([compares(""), compares("call void @g()")], [1, 2]);
}

#[test]
fn an_array_that_llvm_would_pack_on_the_stack_is_refused() {
    let error = compile(TARGET, "define void @f([9 x i32] %all) { ret void }").err().unwrap();
    assert!(error.message.starts_with("an array of such integers"), "{error}");
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::of(&TARGET)).misfiled(), None);
}
