//! XCore, whose only outside witness is the text that llc prints.

use crate::support::{Folder, llvm_tool};

const PROGRAMS: &str = include_str!("../../../../corpora/machine/validated/programs.ll");
const OPERATIONS: &str = include_str!("../../../../corpora/machine/lowering/xcore-lower.ll");
const SUM: &str = "target triple = \"xcore\"\ndefine i64 @f(i64 %x, i64 %y) { %r = add i64 %x, %y  ret i64 %r }";

#[test]
fn the_text_of_llc_is_proved() {
    // For XCore, llc aborts on this intrinsic.
    let programs = PROGRAMS.replace("llvm.threadlocal.address.p0", "address");
    let (folder, llc) =
        (Folder::with(&[("p.ll", &programs), ("o.ll", OPERATIONS), ("sum.ll", SUM)]), llvm_tool("llc-22"));
    let check = |what: &str| folder.run(&format!("check {what} --llc={}", llc.display())).exits(0);
    check("sum.ll").prints("1 proved");
    check("o.ll --mtriple=xcore --func=constants --func=sums --func=masks --func=signs --func=indexed")
        .prints("5 proved");
    for level in ["-O0", "-O2"] {
        let functions = "--func=dispatch --func=escape --func=large_frame --func=variadic";
        check(&format!("p.ll --mtriple=xcore --llc-arg={level} {functions}")).prints("4 proved");
    }
}

#[test]
fn an_object_names_its_target() {
    let folder = Folder::with(&[("f.ll", SUM), ("wrong.s", "f: add r0, r0, r2; add r1, r1, r3; retsp 0")]);
    folder.run("compile f.ll --validate -o f.o").exits(0).complains("1 proved");
    folder.run("disasm f.o").exits(0).prints("ladd r11, r1, ");
    folder.expect("f.ll f.o", 0, &["f proved"]);
    folder.expect("f.ll wrong.s", 1, &["f refuted"]);
    folder.run("check f.ll f.o --mtriple=riscv32").exits(2).complains("not for the target");
    folder.run("compile f.ll --mattr=+m -S").exits(2).complains("XCore has none");
}

#[test]
fn each_wrong_rule_is_refuted() {
    let traps = include_str!("../../../../corpora/machine/traps/xcore.rules");
    let outcome = Folder::with(&[("traps.rules", traps)]).run("prove traps.rules --mtriple=xcore --csv=-").exits(1);
    assert_eq!(outcome.column("verdict"), vec!["refuted"; traps.matches("=>").count()], "{:?}", outcome.column("rule"));
}
