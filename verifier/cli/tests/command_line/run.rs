//! `lockstep run`.

use crate::support::*;

const PROGRAM: &str = r#"define i32 @divide(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}
define i32 @main(i32 %argc, ptr %argv) {
  %q = call i32 @divide(i32 42, i32 %argc)
  call i32 (ptr, ...) @printf(ptr @template, i32 %q)
  ret i32 0
}
@template = constant [8 x i8] c"q = %d\0A\00"
declare i32 @printf(ptr, ...)
"#;

#[test]
fn prints_the_output_and_the_result() {
    let folder = Folder::with(&[("a.ll", PROGRAM)]);
    assert_eq!(folder.run("run a.ll").exits(0).stdout, "q = 42\n@main returned i32 0\n");
    folder.run("run - --func=divide -7 2 < a.ll").exits(0).prints("@divide returned i32 -3");
    folder.run("run a.ll --func=divide poison 2").exits(0).prints("returned i32 poison");
}

#[test]
fn arguments_are_constants_of_any_type() {
    for (ty, argument, shown) in [
        ("<2 x i8>", "<i8 1, i8 poison>", "<1, poison>"),
        ("double", "-1.5", "-1.5"),
        ("double", "2", "2"),
        ("float", "0.1", "0.100000001"),
        ("i1", "true", "true"),
        ("ptr", "@g", "@g"),
    ] {
        let folder = Folder::with(&[("a.ll", &format!("@g = global i8 0\ndefine {ty} @f({ty} %x) {{ ret {ty} %x }}"))]);
        folder.run(&format!("run a.ll '{argument}'")).exits(0).prints(&format!("returned {ty} {shown}\n"));
    }
}

#[test]
fn undefined_behaviour_comes_with_its_place_and_its_callers() {
    let outcome = Folder::with(&[("a.ll", PROGRAM)]).run("run a.ll 0 null").exits(1).complains("division by zero");
    outcome.complains("%q = sdiv i32 %a, %b").complains("in @divide at a.ll:2:3").complains("in @main at a.ll:6:3");
}

#[test]
fn limits_and_unsupported_constructs_are_undecided() {
    let folder = Folder::with(&[("a.ll", PROGRAM), ("b.ll", &define("f", UNSUPPORTED))]);
    folder.run("run a.ll --max-steps=2").exits(3).complains("limit on steps");
    folder.run("run b.ll 1").exits(3).complains("unsupported");
}

#[test]
fn bad_arguments_are_explained() {
    let folder = Folder::with(&[("a.ll", PROGRAM)]);
    folder.run("run a.ll --func=divide 1").exits(2).complains("takes 2 arguments (i32, i32)");
    folder.run("run a.ll --func=divide 1 x").exits(2).complains("argument 2 is not a constant of type i32");
    folder.run("run a.ll --func=divide 4294967296 1").exits(2).complains("4294967296 does not fit i32");
    folder.run("run a.ll --func=typo").exits(2).complains("does not define @typo");
}
