//! Compiled code: with clang's on the other side of each call, at the limits of its jumps, and its selects.

use crate::support::{assembly, links_with_clangs_code, run};
use lockstep_codegen::rule_sets::RuleSet;
use lockstep_targets::systemz::SystemZ;

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    let gnu = ["s390x-linux-gnu-as", "s390x-linux-gnu-ld"];
    links_with_clangs_code([SystemZ::Z196, SystemZ::Z15], "--target=s390x-linux-gnu -march=z196", gnu);
}

#[test]
fn the_most_significant_byte_comes_first() {
    let text = "
        @wide = global i72 u0x010203040506070809
        define void @f(ptr %buffer) {
          %odd = load i24, ptr %buffer, align 1  %sum = add i24 %odd, 1  store i24 %sum, ptr %buffer, align 1
          %rest = getelementptr i8, ptr %buffer, i64 3
          %wide = load i72, ptr @wide  %half = lshr i72 %wide, 8  store i72 %half, ptr %rest, align 1
          ret void }";
    let mut buffer = [1, 2, 255, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9];
    run(SystemZ::Z196, text, &mut buffer);
    assert_eq!(buffer, [1, 3, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
}

#[test]
fn branches_and_displacements_reach_over_any_distance() {
    // Each call takes six bytes, and a long displacement reaches 512 KiB.
    let filler = "call void @g()\n".repeat(11_000);
    let text = format!(
        "declare void @g()
         define void @f(ptr %buffer) {{
           %first = alloca [600000 x i8]  %second = alloca [700000 x i8]
           store volatile i32 9, ptr %second  store volatile i32 8, ptr %first
           %x = load i8, ptr %buffer  %zero = icmp eq i8 %x, 0
           br i1 %zero, label %end, label %long
         long: {filler} br label %end
         end: %kept = load volatile i32, ptr %second  store i32 %kept, ptr %buffer  ret void }}"
    );
    let mut buffer = [0; 4];
    run(SystemZ::Z196, &text, &mut buffer);
    assert_eq!(buffer, [0, 0, 0, 9]);
}

/// The mnemonics of a function that selects between `%x` and `%loaded`.
fn selecting(ty: &str, load: &str, arms: &str) -> String {
    let text = format!(
        "define signext {ty} @f({ty} %x, i64 %a, ptr %p, ptr %q) {{
           {load}  %c = icmp slt i64 %a, 5  %r = select i1 %c, {}  ret {ty} %r }}",
        arms.replace('%', &format!("{ty} %"))
    );
    let code = assembly(SystemZ::Z196, &text);
    let lines = code.lines().filter_map(|line| line.strip_prefix('\t')?.split(' ').next());
    lines.filter(|word| !word.starts_with('.')).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_load_becomes_conditional_on_either_side_of_a_select() {
    assert_eq!(selecting("i64", "%loaded = load i64, ptr %p", "%loaded, %x"), "cghi locgl br");
    assert_eq!(selecting("i64", "%loaded = load i64, ptr %p", "%x, %loaded"), "cghi locghe br");
    assert_eq!(selecting("i32", "%loaded = load i32, ptr %p", "%x, %loaded"), "cghi loche lgfr br");
}

#[test]
fn a_load_stays_if_it_is_volatile_shared_indexed_or_before_a_store() {
    for load in [
        "%loaded = load volatile i64, ptr %p",
        "%loaded = load i64, ptr %p  store i64 %loaded, ptr %q",
        "%loaded = load i64, ptr %p  store i64 0, ptr %q",
        "%at = getelementptr i8, ptr %p, i64 %a  %loaded = load i64, ptr %at",
    ] {
        let code = selecting("i64", load, "%loaded, %x");
        assert!(code.contains("lg ") && code.contains("locgrl "), "{load}: {code}");
    }
}

/// The second select, once it is swapped, is the first. Only if its users move to that does the load have one use.
#[test]
fn a_swap_that_finds_an_existing_select_moves_its_users() {
    let text = "define void @f(ptr %p) {
        %at = getelementptr i64, ptr %p, i64 1  %x = load i64, ptr %at  %y = add i64 %x, 7  %loaded = load i64, ptr %p
        %less = icmp slt i64 %x, 5  %first = select i1 %less, i64 %loaded, i64 %y
        %other = icmp sge i64 %x, 5  %second = select i1 %other, i64 %y, i64 %loaded
        store i64 %first, ptr %p  store i64 %second, ptr %at  ret void }";
    let code = assembly(SystemZ::Z196, text);
    assert!(code.matches("\tloc").count() == 1 && code.contains("\tlocgl "), "{code}");
    for (x, chosen) in [(4u64, 100u64), (5, 12)] {
        let mut buffer = [100, x].map(u64::to_be_bytes).concat();
        run(SystemZ::Z196, text, &mut buffer);
        assert_eq!(buffer, [chosen.to_be_bytes(); 2].concat());
    }
}

#[test]
fn an_address_that_may_be_odd_comes_from_the_global_offset_table() {
    let address = |align| format!("@g = external global i8, align {align}\ndefine ptr @f() {{ ret ptr @g }}");
    assert!(assembly(SystemZ::Z196, &address(1)).contains("lgrl %r2, g@GOT\n"));
    assert!(assembly(SystemZ::Z196, &address(2)).contains("larl %r2, g\n"));
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::of(&SystemZ::Z15)).misfiled(), None);
}
