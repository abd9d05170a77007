//! Compiled code: with clang's on the other side of each call, with both linkers, and at the limits of its jumps.

use super::operands::FULL;
use crate::support::{assembly, compile, links_with_clangs_code, run};
use lockstep_codegen::{Error, Location, rule_sets::RuleSet};
use lockstep_targets::riscv::{Extensions, RiscV};

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    // QEMU 7 has no Zicond.
    let full = FULL.map(|target| RiscV { extensions: target.extensions - Extensions::ZICOND, ..target });
    for (targets, emulation) in
        [([RiscV::base(32), full[0]], "elf32lriscv"), ([RiscV::base(64), full[1]], "elf64lriscv")]
    {
        let xlen = targets[0].xlen;
        let gnu = [format!("riscv64-linux-gnu-as -march=rv{xlen}i"), format!("riscv64-linux-gnu-ld -m {emulation}")];
        links_with_clangs_code(targets, &format!("--target=riscv{xlen} -march=rv{xlen}i"), [&gnu[0], &gnu[1]]);
    }
}

#[test]
fn byval_gives_the_callee_a_copy() {
    let text = "
        define void @spoil(ptr byval([3 x i32]) %copy) { store i32 7, ptr %copy  ret void }
        define void @f(ptr %buffer) { tail call void @spoil(ptr byval([3 x i32]) %buffer)  ret void }";
    let mut buffer = [1; 12];
    run(FULL[0], text, &mut buffer);
    assert_eq!(buffer, [1; 12]);
}

#[test]
fn branches_reach_over_any_distance() {
    // Each call takes eight bytes, so these pass the reach of `c.beqz`, of `beq` and of `jal`.
    for calls in [50, 1000, 132_000] {
        let filler = "call void @g()\n".repeat(calls);
        let text = format!(
            "declare void @g()
             define void @f(ptr %buffer) {{
               %x = load i8, ptr %buffer  %zero = icmp eq i8 %x, 0
               br i1 %zero, label %end, label %long
             long: {filler} br label %end
             end: store i8 9, ptr %buffer  ret void }}"
        );
        let mut buffer = [0];
        run(FULL[1], &text, &mut buffer);
        assert_eq!(buffer, [9]);
    }
}

#[test]
fn on_rv64_an_offset_is_merged_only_inside_its_object() {
    let address = |offset| {
        format!(
            "@g = global [100 x i8] zeroinitializer\ndefine ptr @f() {{ ret ptr getelementptr (i8, ptr @g, i32 {offset}) }}"
        )
    };
    assert!(assembly(FULL[1], &address(99)).contains("%hi(g+99)"));
    for outside in [-1, 100, 0x20000] {
        assert!(assembly(FULL[1], &address(outside)).contains("%hi(g)"));
        assert!(assembly(FULL[0], &address(outside)).contains(&format!("%hi(g{outside:+})")));
    }
}

#[test]
fn accesses_take_the_lower_part_only_if_nothing_else_needs_the_address() {
    let code = |stored: &str, second: &str| {
        let body = format!(
            "%p = getelementptr i8, ptr @g, i32 4  store volatile ptr {stored}, ptr %p  store volatile ptr null, ptr {second}"
        );
        assembly(FULL[0], &format!("@g = global [2 x ptr] zeroinitializer\ndefine void @f() {{ {body}  ret void }}"))
    };
    assert_eq!(code("null", "%p").matches("sw zero, %lo(g+4)(").count(), 2);
    for kept in [code("null", "@g"), code("@g", "%p")] {
        assert!(kept.contains("%lo(g)\n") && !kept.contains("g+4"), "{kept}");
    }
}

#[test]
fn hints_say_where_blocks_phis_and_objects_are() {
    let text = "define void @f(i32 %n) {
        entry: %object = alloca i32  br label %loop
        loop: %i = phi i32 [ %n, %entry ], [ %next, %loop ]
          store volatile i32 %i, ptr %object  %next = add i32 %i, -1  %done = icmp eq i32 %next, 0
          br i1 %done, label %end, label %loop
        end: ret void }";
    let compiled = compile(FULL[0], text).unwrap();
    let hints = &compiled.hints["f"];
    let ([(_, Some(Location::Register(counter)))], [(_, Location::Stack(-16))]) = (&hints.phis[..], &hints.objects[..])
    else {
        panic!("{hints:?}")
    };
    let (header, register) = (
        &compiled.unit.symbols[hints.blocks[1].1].name,
        lockstep_targets::riscv::REGISTER_NAMES[usize::from(*counter)],
    );
    assert!(compiled.unit.text(&FULL[0]).contains(&format!("{header}:\n\tsw {register}, 0(sp)")));
}

#[test]
fn what_is_not_supported_is_named_where_it_stands() {
    for (instruction, what) in [
        ("%r = fadd float 1.0, 2.0", "the floating-point type `float`"),
        ("%r = load <2 x i32>, ptr %p", "the vector type `<2 x i32>`"),
        ("%r = load i257, ptr %p", "the type `i257`"),
        ("%r = load atomic i32, ptr %p seq_cst, align 4", "an atomic access"),
        ("call void asm \"nop\", \"\"()", "inline assembly"),
        ("%r = call i64 @llvm.readcyclecounter()", "the intrinsic `llvm.readcyclecounter`"),
    ] {
        let text = format!("define void @f(ptr %p) {{\n{instruction}\nret void }}");
        let expected = Error {
            offset: text.find(instruction).unwrap(),
            message: format!("{what} is not supported by this back end"),
        };
        assert_eq!(compile(FULL[1], &text).err(), Some(expected));
    }
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    FULL.iter().for_each(|target| assert_eq!(RuleSet::index(RuleSet::of(target)).misfiled(), None));
}
