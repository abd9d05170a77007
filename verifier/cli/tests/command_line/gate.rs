//! `lockstep gate` on LLVM's passes, and `lockstep prove`.

use crate::support::{Folder, SAME_BY_ARITHMETIC, define, llvm_tool};
use std::fs;

/// LLVM 22's InstCombine makes the count poison at zero, which is wrong if `%x` is undef.
const MISCOMPILED: &str = "; RUN: opt < %s -passes=instcombine -S | FileCheck %s
define i32 @count(i32 %x) {
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %any = icmp ne i32 %x, 0
  %r = select i1 %any, i32 %zeros, i32 123
  ret i32 %r
}";

fn tests_folder() -> Folder {
    llvm_tool("opt-22");
    Folder::with(&[("tests/right.ll", &define("f", SAME_BY_ARITHMETIC)), ("tests/wrong.ll", MISCOMPILED)])
}

#[test]
fn each_pass_gets_a_verdict_of_its_own() {
    let folder = tests_folder();
    let gate = "gate --opt=opt-22 --passes=dce,function(instcombine,dce) tests";
    let outcome = folder.run(&format!("{gate} --junit=gate.xml")).exits(1);
    outcome.prints("proved      dce: 2 proved").prints("refuted     function(instcombine,dce): 1 proved, 1 refuted");
    let junit = fs::read_to_string(folder.path("gate.xml")).unwrap();
    assert!(
        junit.contains(r#"tests="4" skipped="0" failures="1""#) && junit.contains("function count in wrong.ll"),
        "{junit}"
    );
    let only = folder.run(&format!("{gate} --pass=dce --csv=-")).exits(0);
    assert_eq!(
        (only.column("pass"), only.column("verdict")),
        (vec!["dce".to_string(); 3], vec!["proved".to_string(); 3])
    );
}

#[test]
fn run_lines_name_the_passes() {
    let outcome = tests_folder().run("gate --opt=opt-22 --lit tests").exits(1);
    outcome.prints("instcombine: 1 refuted").prints("1 of 2 files have no RUN line");
}

#[test]
fn with_a_baseline_only_new_faults_and_lost_proofs_fail() {
    let folder = tests_folder();
    let gate = |more: &str| folder.run(&format!("gate --opt=opt-22 --passes=instcombine tests {more}"));
    gate("--csv=old.csv").exits(1);
    gate("--baseline=old.csv").exits(0).prints("0 worse than the baseline");
    let old = fs::read_to_string(folder.path("old.csv")).unwrap();
    assert!(old.contains(",fail,\"define i32 @count(i32 %x) {\n") && old.contains("%x = undef"), "{old}");
    folder.write("saved.csv", format!("\u{feff}{}", old.replace(',', ";").replace('\n', "\r\n")));
    gate("--baseline=saved.csv").exits(0);
    gate("--baseline=old.csv --csv=old.csv").exits(2).complains("would overwrite");

    let beyond_the_model = format!("call void asm sideeffect \"nop\", \"\"()\n{SAME_BY_ARITHMETIC}");
    folder.write("tests/new.ll", define("f", &beyond_the_model));
    gate("--baseline=old.csv").exits(0);
    folder.write("tests/right.ll", define("f", &beyond_the_model));
    gate("--baseline=old.csv").exits(3).prints("function f in right.ll");
    folder.write("tests/again.ll", MISCOMPILED);
    gate("--baseline=old.csv").exits(1).prints("function count in again.ll");
}

#[test]
fn a_gate_that_checks_nothing_fails() {
    let folder = tests_folder();
    folder.write("empty/notes.txt", "");
    folder.run("gate --opt=opt-22 --passes=dce empty").exits(3);
    folder.run("gate --opt=opt-22 --passes=no-such-pass tests").exits(2);
    folder.run("gate --pass=no-such-pass").exits(2).complains("combine");
}

#[test]
fn prove_gives_a_row_for_each_name() {
    let rules = "for W in 2..8\nzero: op(x, 0) => x for op in add sub\ndouble: x * 2 => x + x\nzero: x ^ 0 => x\n";
    let folder = Folder::with(&[("a.rules", rules), ("bad.rules", "for W in 8\nr: x + 0 => y\n")]);
    let outcome = folder.run("prove a.rules --csv=-").exits(1);
    assert_eq!([outcome.column("rule"), outcome.column("verdict")], [["zero", "double"], ["proved", "refuted"]]);
    folder.run("prove a.rules").prints("double (a.rules:3:1)").prints("at W = i2").prints("repair: freeze x");
    folder.run("prove a.rules --rule=zero").exits(0).prints("zero (at every width)");
    folder.run("prove bad.rules").exits(2).complains("bad.rules:2:13").complains("does not bind `y`");
}
