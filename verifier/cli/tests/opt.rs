//! `lockstep opt`, as a user runs it.

use std::{
    fs,
    iter::repeat,
    path::{Path, PathBuf},
    process::Command,
};

struct Run {
    status: Option<i32>,
    ir: String,
    messages: String,
}

fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora").join(path)
}

/// Runs in a folder of its own, where the files are `in.ll` and `my.rules`.
fn opt(ir: &str, rules: &str, flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.ll"), ir).unwrap();
    fs::write(folder.path().join("my.rules"), format!("for W in 8\n{rules}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lockstep"));
    command.current_dir(&folder).args(["opt", "in.ll", "--rules=my.rules"]).args(flags);
    let output = command.output().unwrap();
    let [printed, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let ir = fs::read_to_string(folder.path().join("out.ll")).unwrap_or(printed);
    Run { status: output.status.code(), ir, messages }
}

fn combine(ir: &str, rules: &str, flags: &[&str]) -> Run {
    opt(ir, rules, &[&["--passes=combine"], flags].concat())
}

const SUB_ZERO: &str = "define i8 @f(i8 %x) { %r = sub i8 %x, 0  ret i8 %r }";

#[test]
fn writes_the_result_with_verdicts_and_statistics() {
    let run = combine(SUB_ZERO, "", &["--validate", "--stats", "-o", "out.ll"]);
    assert_eq!((run.status, run.ir.trim()), (Some(0), "define i8 @f(i8 %x) {\n  ret i8 %x\n}"));
    for part in ["proved      @f after combine", "1 sub.zero", "2 instructions before, 1 after"] {
        assert!(run.messages.contains(part), "{}", run.messages);
    }
}

#[test]
fn an_undecided_function_gives_the_status_of_check() {
    let unsupported = "define i8 @f(i8 %x, ptr %p) {
                         %r = sub i8 %x, 0  store <5000 x i8> poison, ptr %p  ret i8 %r }";
    assert_eq!(combine(unsupported, "", &["--validate"]).status, Some(3));
    assert_eq!(combine("define void @f() { ret void }", "", &["--validate"]).status, Some(0));
}

#[test]
fn a_user_s_rule_comes_first_where_the_profile_allows_it() {
    let fires = |profile| {
        combine(SUB_ZERO, "mine: x - 0 => x cost has(andnot)", &["--stats", profile]).messages.contains("1 mine")
    };
    assert!(fires("--profile=simd") && !fires("--profile=scalar"));
}

#[test]
fn a_wrong_or_ill_formed_rule_is_refused() {
    for (rule, status, message) in [("bad: x - y => x", 1, "refuted"), ("bad: x - => x", 2, "my.rules:2")] {
        let run = combine(SUB_ZERO, rule, &[]);
        assert_eq!((run.status, &*run.ir), (Some(status), ""));
        assert!(run.messages.contains(message), "{}", run.messages);
    }
}

#[test]
fn rules_that_undo_each_other_are_an_error() {
    let run = combine(SUB_ZERO, "there: x - 0 => x ^ 0\nback: x ^ 0 => x - 0", &[]);
    assert_eq!((run.status, &*run.ir), (Some(2), ""));
    assert!(run.messages.contains("keep firing: back, there"), "{}", run.messages);
}

#[test]
fn each_rewrite_that_is_not_a_rule_fires_and_is_proved() {
    let run = combine(&fs::read_to_string(corpus("passes/combine/native.ll")).unwrap(), "", &["--validate", "--stats"]);
    assert_eq!(run.status, Some(0), "{}", run.messages);
    for name in lockstep_opt::Pass::named("combine").unwrap().validated_rewrites {
        assert!(run.messages.contains(&format!(" {name}\n")), "{name} in {}", run.messages);
    }
}

#[test]
fn the_validator_turns_down_a_proposal_that_adds_poison() {
    let absorbs = "define i8 @f(i8 %x, i8 %y) {
                     %c = icmp eq i8 %x, 0  %f = mul i8 %x, %y  %r = select i1 %c, i8 0, i8 %f  ret i8 %r }";
    let run = combine(absorbs, "", &["--validate", "--stats"]);
    assert!(run.status == Some(0) && !run.messages.contains("sel.eq-false"), "{}", run.messages);
}

#[test]
fn llvm_accepts_the_output_for_every_kind_of_syntax() {
    let files = fs::read_dir(corpus("syntax")).unwrap().map(|entry| entry.unwrap().path());
    let passes = lockstep_opt::PASSES.iter().map(|pass| format!("--passes={}", pass.name));
    for (path, pass) in files.filter(|path| path.is_file()).flat_map(|path| repeat(path).zip(passes.clone())) {
        let run = opt(&fs::read_to_string(&path).unwrap(), "", &[&pass]);
        assert_eq!(run.status, Some(0), "{}: {}", path.display(), run.messages);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, run.ir).unwrap();
        let verified = Command::new("opt-22").args(["-passes=verify", "-disable-output"]).arg(file.path()).output();
        let verified = verified.expect("this test needs opt-22 on PATH");
        assert!(verified.status.success(), "{}: {}", path.display(), String::from_utf8_lossy(&verified.stderr));
    }
}

#[test]
fn each_level_runs_more_passes_and_each_is_proved() {
    let ir = "define i8 @f(i8 %x, ptr %p) {
                %slot = alloca i8  store i8 %x, ptr %slot  %a = load i8, ptr %slot
                store i8 0, ptr %p  store i8 %a, ptr %p  %r = load i8, ptr %p  ret i8 %r }";
    for (level, size) in [("-O0", 7), ("-O1", 4), ("-O2", 2)] {
        let run = opt(ir, "", &[level, "--validate", "--stats"]);
        assert_eq!(run.status, Some(0), "{}", run.messages);
        assert!(run.messages.contains(&format!("7 instructions before, {size} after")), "{}", run.messages);
    }
    for flags in [&[][..], &["-O3"], &["-O1", "--passes=dce"]] {
        assert_eq!(opt(ir, "", flags).status, Some(2));
    }
}
