//! `lockstep compile`, `asm` and `disasm`, and `prove` on the rules of a target.

use crate::support::Folder;

#[test]
fn assembly_assembles_to_what_is_compiled_directly() {
    let source = "target triple = \"riscv64\"\ndefine i32 @f(i32 %x, i32 %y) { %r = mul i32 %x, %y  ret i32 %r }";
    let folder = Folder::with(&[("f.ll", source)]);
    folder.run("compile f.ll -S").exits(0).prints("call __muldi3");
    folder.run("compile f.ll --mattr=+m,+c -O2 -o direct.o").exits(0);
    folder.run("compile f.ll --mattr=+m,+c -S -o f.s").exits(0);
    folder.run("asm f.s --mtriple=riscv64 -o assembled.o").exits(0);
    for object in ["direct.o", "assembled.o"] {
        folder.run(&format!("disasm {object}")).exits(0).prints("mulw a0, a0, a1").prints("c.jr ra");
    }
}

#[test]
fn mistakes_are_explained() {
    let float = "define float @f(float %x) { ret float %x }";
    let folder = Folder::with(&[("float.ll", float), ("bad.s", "nop\nslli a0, a0, 32\n"), ("cut.o", "\x7fELF\x02")]);
    folder.run("compile float.ll -S").exits(2).complains("not supported by this back end");
    folder.run("compile float.ll -S --mtriple=mips").exits(2).complains("riscv32, riscv64");
    folder.run("compile float.ll -S --mtriple=riscv32 --mattr=+v").exits(2).complains("no feature `v`");
    folder.run("compile float.ll -S --mtriple=riscv32").exits(2).complains("not supported by this back end");
    folder.run("asm bad.s --mtriple=riscv32 -o bad.o").exits(2).complains("bad.s:2:1").complains("from 0 to 31");
    folder.run("disasm cut.o").exits(2).complains("not a valid ELF file");
    folder.run("disasm bad.s").exits(2).complains("give --mtriple");
}

#[test]
fn each_trap_of_lowering_and_merging_is_refuted() {
    for (triple, traps) in [
        ("riscv64", include_str!("../../../../corpora/machine/traps/riscv64.rules")),
        ("aarch64", include_str!("../../../../corpora/machine/traps/aarch64.rules")),
        ("x86_64", include_str!("../../../../corpora/machine/traps/x86_64.rules")),
        ("hexagon", include_str!("../../../../corpora/machine/traps/hexagon.rules")),
        ("thumbv7m", include_str!("../../../../corpora/machine/traps/thumbv7m.rules")),
    ] {
        let folder = Folder::with(&[("traps.rules", traps)]);
        let outcome = folder.run(&format!("prove traps.rules --mtriple={triple} --csv=-")).exits(1);
        let refuted = vec!["refuted"; traps.matches("=>").count()];
        assert_eq!(outcome.column("verdict"), refuted, "{:?}", outcome.column("rule"));
    }
}

#[test]
fn a_rule_that_can_never_apply_or_be_encoded_is_an_error() {
    let rules = "never: x + C && ult(C, 0) => ADDI(x, C)\nvariable: x + y => ADDI(x, y & 1)\nbranch: zext(eq(x, y)) => BEQ(x, y)";
    let outcome = Folder::with(&[("odd.rules", rules)]).run("prove odd.rules --mtriple=riscv32 --csv=-").exits(2);
    assert_eq!(outcome.column("verdict"), ["error"; 3]);
}

#[test]
fn flags_stand_only_where_an_instruction_takes_them() {
    let rules = "value: x - y => ADD(CMP(x, y, 0), 0, 0)\nplain: sel(c, x, y) => CSEL(x, y, zext(c))\nbare: test(eq(x, y)) => EQ(x)";
    let outcome = Folder::with(&[("odd.rules", rules)]).run("prove odd.rules --mtriple=aarch64 --csv=-").exits(2);
    assert_eq!(outcome.column("verdict"), ["error"; 3]);
}
