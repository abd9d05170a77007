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

const TWO_STEPS: &str = "define i8 @f(i8 noundef %x) {
  %slot = alloca i8
  store i8 %x, ptr %slot
  %v = load i8, ptr %slot
  %r = mul i8 %v, 2
  ret i8 %r
}
define i8 @same(i8 %x) {
  ret i8 %x
}
";

#[test]
fn each_change_to_a_function_is_a_step() {
    let folder = folder();
    folder.write("b.ll", format!("{TWO_STEPS}{}", define("g", SAME_BY_ARITHMETIC)));
    let arguments = "b.ll --opt=opt-22 --passes=sroa,dce,instcombine";
    folder.expect(arguments, 0, &["f proved", "same proved", "g proved"]);
    let steps = folder.expect(&format!("{arguments} --each-pass"), 0, &["f proved", "f proved", "g proved"]);
    assert_eq!(steps.column("pass"), ["SROAPass", "InstCombinePass", "InstCombinePass"]);
    folder.expect(&format!("{arguments} --each-pass --func=g"), 0, &["g proved"]);
    folder.expect(&format!("{arguments} --shard=2/2"), 0, &["same proved"]);
    folder.write("old-opt", r#"case "$*" in *pass-number*) exit 1;; esac; exec opt-22 "$@""#);
    let without_numbers = "b.ll --opt=sh --opt-arg=old-opt --passes=sroa,dce,instcombine --each-pass --func=f";
    assert_eq!(folder.expect(without_numbers, 0, &["f proved"; 2]).column("pass"), ["SROAPass", "InstCombinePass"]);
    folder.run("check b.ll --each-pass").exits(2).complains("--passes");
}

#[test]
fn a_pass_that_knows_the_callers_is_proved() {
    let folder = folder();
    let program = "@hidden = internal global i8 7
        define internal i8 @callee(i8 %x, i8 %unused) noinline { %r = mul i8 %x, %x  ret i8 %r }
        define i8 @reader() { %r = load i8, ptr @hidden  ret i8 %r }
        define i8 @caller(i8 %y) { %r = call i8 @callee(i8 3, i8 %y)  ret i8 %r }";
    folder.write("ipo.ll", program);
    for passes in ["ipsccp", "deadargelim", "globalopt", "ipsccp,deadargelim,globalopt", "default<O2>"] {
        folder.run(&format!("check ipo.ll --opt=opt-22 --passes={passes}")).exits(0);
    }
}

fn dump(banner: &str, body: &str) -> String {
    format!("{banner}\n; ModuleID = 'm'\n{}{}", define("f", body), define("g", SAME))
}

#[test]
fn a_fault_that_a_later_pass_hides_is_found() {
    let log = dump("*** IR Dump At Start ***", SAME)
        + &dump("*** IR Dump After Right on f ***", SAME_BY_ARITHMETIC)
        + &dump("*** IR Dump After Wrong on f ***", OFF_BY_ONE)
        + &dump("*** IR Dump After Undo on f ***", SAME)
        + "1 warning generated.\n";
    let outcome = Folder::with(&[("log", &log)]).expect("--dumps=log", 1, &["f refuted", "g proved"]);
    assert_eq!(outcome.column("pass"), ["Wrong", ""]);
}

#[test]
fn the_whole_change_can_make_up_for_a_step() {
    let log = dump("*** IR Dump At Start ***", SAME) + &dump("*** IR Dump After Odd on f ***", UNSUPPORTED);
    let longer = log.clone() + &dump("*** IR Dump After Undo on f ***", SAME_BY_ARITHMETIC);
    let folder = Folder::with(&[("log", &log), ("longer", &longer)]);
    folder.expect("--dumps=log", 3, &["f unsupported", "g proved"]);
    folder.expect("--dumps=- < longer", 0, &["f proved", "g proved"]);
}

#[test]
fn dumps_are_read_in_each_form_that_llvm_writes() {
    let folder = folder();
    folder.write("b.ll", TWO_STEPS);
    let write_log = |flags: &str| {
        let mut opt = std::process::Command::new("opt-22");
        opt.current_dir(folder.path("")).args([
            "b.ll",
            "-disable-output",
            "-passes=no-op-module,function(sroa,instcombine)",
        ]);
        folder.write("log", opt.args(flags.split(' ')).output().unwrap().stderr);
    };
    for (flags, path) in
        [("-print-changed", "log"), ("-print-after-all", "log"), ("-print-after-all -ir-dump-directory=d", "d")]
    {
        write_log(&format!("{flags} -print-module-scope"));
        let steps = folder.expect(&format!("--dumps={path} --each-pass"), 0, &["f proved", "f proved"]);
        assert_eq!(steps.column("pass"), ["SROAPass", "InstCombinePass"]);
    }
    for (flags, missing) in [("-print-changed", "-print-module-scope"), ("-print-module-scope", "-print-changed")] {
        write_log(flags);
        folder.expect("--dumps=log", 2, &["error"]).complains(missing);
    }
}

#[test]
fn damaged_dumps_are_errors() {
    let start = dump("*** IR Dump At Start ***", SAME);
    let mixed = start.clone() + &start.replace("'m'", "'other'") + &start;
    let broken = start + &dump("*** IR Dump After P on f ***", "ret i8 %nowhere");
    let folder = Folder::with(&[("mixed", &mixed), ("broken", &broken)]);
    folder.expect("--dumps=mixed", 2, &["error"]).complains("codegen-units=1");
    folder.expect("--dumps=broken", 2, &["error"]).complains("<dump at broken:9>:3");
    folder.expect("--dumps=absent", 2, &["error"]).complains("cannot read absent");
}

#[test]
fn emptying_a_function_that_was_inlined_is_no_fault() {
    let folder = folder();
    let program = "define linkonce_odr i8 @callee(i8 %x) { ret i8 %x }
        define i8 @caller(i8 %y) { %r = call i8 @callee(i8 %y)  ret i8 %r }";
    folder.write("inline.ll", program);
    let outcome = folder.run("check --csv=- inline.ll --opt=opt-22 --passes=inline --each-pass");
    assert_eq!(outcome.column("function"), ["caller"], "{outcome:?}");
}
