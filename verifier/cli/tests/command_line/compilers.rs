//! `--passes` and `--transform`.

use crate::support::*;

/// LLVM 22's InstCombine makes `ctlz` poison at zero here, although an undef `%x` may be zero in one read only.
const GUARDED_COUNT: &str = "define i32 @count(i32 %x) {
  %unused = add i32 %x, 1
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %nonzero = icmp ne i32 %x, 0
  %r = select i1 %nonzero, i32 %zeros, i32 123
  ret i32 %r
}
";

fn folder() -> Folder {
    llvm_tool("opt-22");
    Folder::with(&[("a.ll", &define("f", SAME_BY_ARITHMETIC)), ("count.ll", GUARDED_COUNT)])
}

#[test]
fn the_first_pass_at_fault_is_named() {
    let (folder, arguments) = (folder(), "a.ll count.ll --opt=opt-22 --passes=dce,instcombine,simplifycfg");
    assert_eq!(folder.expect(arguments, 1, &["f proved", "count refuted"]).column("pass"), ["", "InstCombinePass"]);
    folder.run(&format!("check {arguments}")).prints("@count after InstCombinePass").prints("%x = undef");
    folder.expect(&format!("{arguments} --disable-undef-input"), 0, &["f proved", "count proved"]);
}

#[test]
fn the_csv_has_the_function_around_the_pass_at_fault() {
    let outcome = folder().expect("count.ll --opt=opt-22 --passes=dce,instcombine,gvn", 1, &["count refuted"]);
    let [source, target] = ["source", "target"].map(|side| outcome.column(side).remove(0));
    assert!(source.contains("i1 false") && !source.contains("%unused"), "{source}");
    assert!(target.contains("(i32 %x, i1 true)"), "{target}");
}

#[test]
fn arguments_reach_opt() {
    let (folder, arguments) = (folder(), "count.ll --opt=opt-22 --passes=instcombine --opt-arg");
    folder.expect(&format!("{arguments} -opt-bisect-limit=0"), 0, &["count proved"]);
    folder.expect(&format!("{arguments}=-no-such-flag"), 2, &["error"]).complains("no-such-flag");
}

#[test]
fn a_failing_opt_is_an_error() {
    folder().expect("a.ll --opt=opt-22 --passes=nonsense", 2, &["error"]).complains("nonsense");
    let old_opt = "--opt=sh --opt-arg=-c --opt-arg=\"echo '<stdin>:1:1: error' >&2; exit 1\"";
    folder().expect(&format!("a.ll {old_opt} --passes=dce"), 2, &["error"]).complains("older than the IR");
    folder().run("check a.ll --opt=./absent --passes=dce").exits(2).complains("cannot run ./absent");
}

#[test]
fn a_transform_uses_files_or_standard_streams() {
    let folder = folder();
    folder.expect("a.ll --transform='opt-22 -passes=instcombine {in} -o {out}'", 0, &["f proved"]);
    folder.expect("a.ll --transform='sed s/sub/add/ {in}'", 1, &["f refuted"]);
    folder.expect("- --transform='sed s/sub/add/' < a.ll", 1, &["f refuted"]);
}

#[test]
fn a_failing_transform_is_an_error() {
    for (command, complaint) in [
        ("false", "false failed"),
        ("true {out}", "wrote nothing"),
        ("true {in}", "printed nothing"),
        ("echo rubbish", "<output for a.ll>:1:1"),
    ] {
        folder().expect(&format!("a.ll --transform='{command}'"), 2, &["error"]).complains(complaint);
    }
}
