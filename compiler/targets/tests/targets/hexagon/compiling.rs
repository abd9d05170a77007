//! Compiled code: with clang's on the other side of each call, and with its pseudo-instructions expanded.

use super::operands::HEXAGON;
use crate::support::{Bench, assemble, assembly, compile, qemu, run, section};
use lockstep_codegen::{assembly::Image, rule_sets::RuleSet};
use lockstep_targets::{InstructionSet, hexagon::Hexagon};

/// Links our code for `ours` with clang's for `theirs`, and gives what the program prints.
fn run_with_clang(bench: &Bench, triple: &str, ours: &str, theirs: &str) -> Vec<u8> {
    let (clang, target) = (
        format!("clang-22 --target={triple} -mv67 -G0 -ffreestanding -fno-pic -ftls-model=local-exec -w"),
        HEXAGON.on_system(triple),
    );
    bench.write("runtime.c", include_str!("../../../../../corpora/programs/runtime.c"));
    bench.run(&format!("{clang} -O1 -fforce-enable-int128 -c runtime.c {theirs}"));
    let ir = bench.run(&format!("{clang} -fno-vectorize -fno-slp-vectorize -S -emit-llvm {ours} -o -"));
    let unit = compile(target, str::from_utf8(&ir).unwrap()).unwrap().unit;
    let (object, text) = (Image::new(&unit, &target).unwrap().elf(&target).unwrap(), unit.text(&target));
    assert!(section(&assemble(target, &text).unwrap(), ".text") == section(&object, ".text"));
    bench.write("ours.o", object);
    bench.write("ours.s", text);
    bench.run("llvm-mc-22 -triple=hexagon -mcpu=hexagonv67 -filetype=obj ours.s -o llvm.o");
    let [direct, assembled] = ["ours", "llvm"].map(|name| {
        bench.run(&format!("ld.lld-22 {name}.o runtime.o {} -o program", if theirs.is_empty() { "" } else { "abi.o" }));
        bench.run(&format!("{} program", qemu(target)))
    });
    assert_eq!(direct, assembled);
    direct
}

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    let bench = Bench::new();
    bench.write("abi.c", include_str!("../../../../../corpora/programs/abi.c"));
    for (triple, level) in [("hexagon", "-O0"), ("hexagon-unknown-linux-musl", "-O2")] {
        for (ours, theirs) in [("CALLER", "CALLEES"), ("CALLEES", "CALLER")] {
            run_with_clang(&bench, triple, &format!("{level} -D{ours} abi.c"), &format!("-D{theirs} abi.c"));
        }
    }
}

#[test]
fn each_intrinsic_does_what_clangs_code_for_it_does() {
    let bench = Bench::new();
    bench.write("buffers.c", include_str!("../../../../../corpora/programs/hexagon_buffers.c"));
    let ours = run_with_clang(&bench, "hexagon", "-O1 buffers.c", "");
    bench.run("clang-22 --target=hexagon -mv67 -G0 -ffreestanding -O1 -c buffers.c");
    bench.run("ld.lld-22 buffers.o runtime.o -o theirs");
    assert_eq!(str::from_utf8(&ours).unwrap().lines().count(), 44);
    assert_eq!(str::from_utf8(&ours), str::from_utf8(&bench.run(&format!("{} theirs", qemu(HEXAGON)))));
}

#[test]
fn a_circular_step_must_fit_its_instruction() {
    let text = "define ptr @f(ptr %p, i32 %m) { %r = call ptr @llvm.hexagon.circ.stw(ptr %p, i32 0, i32 %m, i32 32)  ret ptr %r }";
    let message = compile(HEXAGON, text).err().unwrap().message;
    assert!(message.contains("with a step other than a multiple of 4 from -32 to 28"), "{message}");
}

/// Seven predicates are live at once. Outgoing arguments lie below the spills, and so choose the form of their address.
#[test]
fn predicates_are_spilled_at_any_offset() {
    for (outgoing, form) in [(8, "memw(r29+#"), (8000, "r10 = add(r29,#"), (40_000, "r10 = add(r29,r10)")] {
        let mut body = String::from("%v0 = load i32, ptr %p\n");
        for step in 0..14 {
            let test = step % 7;
            if step < 7 {
                body += &format!(
                    "%at{test} = getelementptr i8, ptr %p, i32 {}  %x{test} = load i8, ptr %at{test}\n",
                    4 + test
                );
                body += &format!("%c{test} = icmp eq i8 %x{test}, 1\n");
            }
            body += &format!(
                "%d{step} = add i32 %v{step}, {}  %v{} = select i1 %c{test}, i32 %d{step}, i32 %v{step}\n",
                1 << step,
                step + 1
            );
        }
        let text = format!(
            "define void @g(ptr byval([{outgoing} x i8]) %copy) {{ ret void }}
             define void @f(ptr %p) {{ {body}  store i32 %v14, ptr %p  call void @g(ptr byval([{outgoing} x i8]) %p)  ret void }}"
        );
        let code = assembly(HEXAGON, &text);
        assert!(code.contains("r11 = p") && code.contains(" = r11") && code.contains(form), "{code}");
        let mut buffer = [0, 0, 0, 0, 1, 0, 1, 1, 0, 0, 1];
        run(HEXAGON, &text, &mut buffer);
        assert_eq!(buffer[..4], (0b100_1101_u32 * 0x81).to_le_bytes());
    }
}

#[test]
fn independent_instructions_share_a_packet() {
    let text = "define i32 @f(ptr %p, i32 %x) { %y = add i32 %x, 100  store i32 %y, ptr %p  ret i32 0 }";
    let code = assembly(HEXAGON, text);
    assert!(code.matches('{').count() == 1 && code.contains(".new"), "{code}");
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::of(&Hexagon::default())).misfiled(), None);
}
