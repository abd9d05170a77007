//! Compiled code: with clang's on the other side of each call, and the addresses that are selected.

use super::instances::FULL;
use crate::support::{Bench, assembly, compile, run};
use lockstep_codegen::{assembly::Image, rule_sets::RuleSet};
use lockstep_targets::x86::{Features, X86};

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    let (bench, sides) = (Bench::new(), ["-DCALLER", "-DCALLEES"]);
    bench.write("abi.c", include_str!("../../../../../corpora/programs/abi.c"));
    bench.write("runtime.c", include_str!("../../../../../corpora/programs/runtime.c"));
    let clang = "clang-22 --target=x86_64-linux-gnu -ffreestanding -fno-pic -ftls-model=local-exec -w";
    bench.run(&format!("{clang} -O1 -c runtime.c"));
    for (ours, theirs) in [(sides[0], sides[1]), (sides[1], sides[0])] {
        bench.run(&format!("{clang} -O1 -c abi.c {theirs} -o theirs.o"));
        for (target, level) in
            [(X86 { features: Features::empty() }, "-O0"), (FULL, "-O2 -fno-vectorize -fno-slp-vectorize")]
        {
            let ir = String::from_utf8(bench.run(&format!("{clang} {level} -S -emit-llvm abi.c {ours} -o -"))).unwrap();
            let unit = compile(target, &ir).unwrap().unit;
            bench.write("ours.o", Image::new(&unit, &target).unwrap().elf(&target).unwrap());
            bench.write("llvm.o", bench.llvm_mc(target, &unit.text(&target)));
            bench.write("ours.s", unit.text(&target));
            bench.run("x86_64-linux-gnu-as ours.s -o gnu.o");
            let gnu = "x86_64-linux-gnu-ld";
            for (linker, object) in [("ld.lld-22", "ours.o"), (gnu, "ours.o"), ("ld.lld-22", "llvm.o"), (gnu, "gnu.o")]
            {
                bench.run(&format!("{linker} {object} theirs.o runtime.o -o program"));
                bench.run(&format!("{} program", crate::support::qemu(target)));
            }
        }
    }
}

/// Each line of the corpus that starts with `;>` is an instruction of the function above it.
#[test]
fn each_step_of_address_selection_gives_its_operand() {
    let text = include_str!("../../../../../corpora/machine/addresses.ll");
    let (code, mut count) = (assembly(FULL, text), 0);
    for case in text.split("\ndefine ").skip(1) {
        let name = case.split(['@', '(']).nth(1).unwrap();
        let body = code.split_once(&format!("\n{name}:")).unwrap().1.split(".size").next().unwrap();
        let body = body.split("%function").next().unwrap();
        for expected in case.lines().filter_map(|line| line.strip_prefix(";> ")) {
            assert!(body.contains(expected), "@{name} has no `{expected}`:{body}");
            count += 1;
        }
    }
    assert!(count > 25, "{count}");
}

#[test]
fn branches_reach_over_any_distance() {
    // Each call takes five bytes, so these lie on both sides of the reach of a short jump.
    for calls in [24, 25, 26, 1000] {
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
        run(FULL, &text, &mut buffer);
        assert_eq!(buffer, [9]);
    }
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::of(&FULL)).misfiled(), None);
}
