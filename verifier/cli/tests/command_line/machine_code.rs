//! `lockstep check` on machine code, `compile --validate`, and `fuzz` on a back end.

use crate::support::{Folder, Outcome, llvm_tool};
use std::{os::unix::fs::PermissionsExt, process::Command};

const SOURCE: &str = "define signext i32 @f(i32 signext %x) { %r = lshr i32 %x, 5  ret i32 %r }";
const RIGHT: &str = "f: srliw a0, a0, 5\n ret\n";
const WRONG: &str = "f: srli a0, a0, 5\n ret\n";
const PROGRAMS: &str = include_str!("../../../../corpora/machine/validated/programs.ll");

#[test]
fn assembly_and_objects_are_checked() {
    let folder = Folder::with(&[("f.ll", SOURCE), ("right.s", RIGHT), ("wrong.s", WRONG)]);
    folder.expect("f.ll right.s --mtriple=riscv64", 0, &["f proved"]);
    folder.expect("f.ll - --mtriple=riscv64 < right.s", 0, &["f proved"]);
    folder.run("asm wrong.s --mtriple=riscv64 -o wrong").exits(0);
    folder.run("check f.ll wrong").exits(1).prints("\n    a0 = -").prints("0: srli a0, a0, 5");
    let refuted = folder.expect("f.ll wrong", 1, &["f refuted"]);
    assert!(refuted.column("target")[0].contains("4: ret"), "{refuted:?}");
}

#[test]
fn mistakes_are_explained() {
    let files =
        [("f.ll", SOURCE), ("f.s", RIGHT), ("bad.s", "f:\n  frob a0\n"), ("g.s", "g: ret"), ("cut.o", "\x7fELF\x02")];
    let folder = Folder::with(&files);
    folder.run("check f.ll f.s").exits(2).complains("f.s:");
    folder.run("check f.ll --mtriple=riscv64").exits(2).complains("needs machine code");
    folder.run("check f.ll f.s --mtriple=mips").exits(2).complains("there is no target");
    folder.run("check f.ll bad.s --mtriple=riscv64").exits(2).complains("bad.s:2:3");
    folder.run("check f.ll cut.o").exits(2).complains("not a valid ELF file");
    folder.run("check f.ll f.s --mtriple=riscv64 --bidirectional").exits(2).complains("do not apply");
    folder.run("check f.ll --llc=./no-llc --mtriple=riscv64").exits(2).complains("cannot run");
    folder.expect("f.ll g.s --mtriple=riscv64", 3, &["f unknown"]);
    folder.run("asm f.s --mtriple=riscv64 -o f.o").exits(0);
    folder.run("check f.ll f.o --mtriple=riscv32").exits(2).complains("not for the target");
}

#[test]
fn the_code_of_llc_holds_in_each_code_model() {
    let (folder, llc) = (Folder::with(&[("p.ll", PROGRAMS)]), llvm_tool("llc-22"));
    let ways = [
        "riscv32 --mattr=+m,+c",
        "riscv32 --llc-arg=-O0",
        "riscv64 --llc-arg=-code-model=medium",
        "riscv64 --llc-arg=-relocation-model=pic",
        "aarch64 --llc-arg=-relocation-model=pic",
        "aarch64 --llc-arg=-code-model=tiny",
        "x86_64",
        "x86_64 --llc-arg=-relocation-model=pic --mattr=+bmi,+bmi2",
    ];
    let functions = "--func=dispatch --func=escape --func=large_frame --func=globals --func=variadic --func=spill";
    for way in ways {
        folder
            .run(&format!("check p.ll {functions} --llc={} --mtriple={way}", llc.display()))
            .exits(0)
            .prints("6 proved");
    }
    let embedded = format!("check p.ll --llc={} --mtriple=riscv32 --mattr=+e", llc.display());
    folder.run(&embedded).exits(2).complains("an ABI that has no model");
}

#[test]
fn x86_assembly_is_read_through_llvm_mc() {
    let as_by_gcc =
        "\t.file\t\"f.c\"\n\t.text\n\t.p2align 4\n\t.globl\tf\n\t.type\tf, @function\nf:\n.LFB0:\n\t.cfi_startproc
        endbr64\n\tleal\t(%rdi,%rsi), %eax\n\tsall\t%eax\n\trep ret\n\t.cfi_endproc\n.LFE0:\n\t.size\tf, .-f\n";
    let source = "define i32 @f(i32 %x, i32 %y) { %s = add i32 %x, %y  %r = shl i32 %s, 1  ret i32 %r }";
    let assembly = "define void @f(ptr %p) { call void asm \"incl $0\", \"=*m\"(ptr elementtype(i32) %p)  ret void }";
    let folder =
        Folder::with(&[("f.ll", source), ("f.s", as_by_gcc), ("bad.s", "f:\n  frob %eax\n"), ("asm.ll", assembly)]);
    folder.expect("f.ll f.s --mtriple=x86_64", 0, &["f proved"]);
    folder.run("check f.ll bad.s --mtriple=x86_64").exits(2).complains("bad.s:2:3").complains("frob");
    folder.run("compile asm.ll --mtriple=x86_64 -o asm.o").exits(0);
    folder.run("disasm asm.o").exits(0).prints("incl (%rdi)");
}

#[test]
fn the_code_of_gcc_refines_the_ir_of_clang() {
    let folder = Folder::with(&[("idioms.c", include_str!("../../../../corpora/programs/idioms.c"))]);
    let clang = ("clang-22", &["--target=aarch64-linux-gnu", "-O1", "-emit-llvm"][..]);
    for (compiler, flags) in [clang, ("aarch64-linux-gnu-gcc", &["-O2"])] {
        let mut command = Command::new(compiler);
        Outcome::of(command.current_dir(folder.path("")).args(flags).args(["-ffreestanding", "-S", "idioms.c"]))
            .exits(0);
    }
    folder.run("check idioms.ll idioms.s").exits(0).prints("4 proved");
}

#[test]
fn the_gate_takes_an_llc() {
    // LLVM 22 folds this offset into a relocation that cannot hold it.
    let far = "@g = dso_local global i8 0\ndefine ptr @far() { ret ptr getelementptr (i8, ptr @g, i64 -2147483648) }";
    let (folder, llc) = (Folder::with(&[("f.ll", SOURCE), ("far.ll", far)]), llvm_tool("llc-22"));
    let gate = format!("gate --llc={} --mtriple=x86_64", llc.display());
    folder.run(&format!("{gate} f.ll")).exits(0).prints("llc: 1 proved");
    folder.run(&format!("{gate} f.ll far.ll")).exits(1).prints("link-range");
}

#[test]
fn compiling_validates_the_passes_and_the_bytes() {
    let volatile = "define void @f(ptr %p) { store volatile i8 0, ptr %p  ret void }";
    let folder = Folder::with(&[("f.ll", SOURCE), ("volatile.ll", volatile)]);
    folder.run("compile f.ll --mtriple=riscv64 --validate -S").exits(0).prints("srliw").complains("1 proved");
    folder.run("compile volatile.ll --mtriple=riscv32 --validate -o v.o").exits(3).complains("1 unsupported");
}

#[test]
fn a_campaign_finds_the_fault_of_an_llc() {
    let script = format!("#!/bin/sh\nsed 's/= xor /= or /' | {} \"$@\"\n", llvm_tool("llc-22").display());
    let folder = Folder::with(&[
        ("broken-llc", &script),
        ("f.ll", "define i32 @f(i32 %x, i32 %y) {\n%r = xor i32 %x, %y\nret i32 %r\n}"),
    ]);
    std::fs::set_permissions(folder.path("broken-llc"), PermissionsExt::from_mode(0o755)).unwrap();
    let flags = "--llc=./broken-llc --mtriple=riscv64 --mattr=+m";
    folder.run(&format!("fuzz {flags} --functions=1 --fail-fast --jobs=1 --out=found")).exits(1).prints("wrong");
    // A report alone starts no program but LLVM's own.
    folder.run("report replay found").exits(3).prints("--trust");
    folder.run("report replay found --trust").exits(0).prints("open");
}

#[test]
fn our_code_runs_under_qemu_as_in_the_interpreter() {
    Outcome::of(Command::new("qemu-riscv32").arg("--version")).exits(0);
    let folder = Folder::with(&[("f.ll", SOURCE)]);
    folder.run("reduce f.ll --mtriple=riscv32 --qemu").exits(0);
}
