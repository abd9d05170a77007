//! `lockstep fuzz`, `reduce` and `report replay`, on compilers that are broken on purpose.

use crate::support::{Folder, Outcome, define, llvm_tool};
use lockstep_difftest::report::{Bug, Kind, Report, State};
use std::{fs, process::Command, time::Duration};

const WRONG_RULE: &str = "wrong: x + y => x | y for W in 8";
const RIGHT_RULE: &str = "wrong: x + y && disjoint(x, y) => x | y for W in 8";
const ADDS: &str = "%a = mul i8 %x, %x\n%b = add i8 %a, %x\n%c = xor i8 %b, 9\nret i8 %c";
/// One batch.
const BRIEFLY: &str = "fuzz --functions=1 --out=out";

fn bugs(folder: &Folder, report: &str) -> Vec<Bug> {
    Report::open(&folder.path(report)).unwrap().bugs().to_vec()
}

fn text(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

/// A compiler that does `misdeed` if its input has `word`, and else changes nothing.
fn script(word: &str, misdeed: &str) -> String {
    format!("if grep -q '{word}' \"$1\"; then {misdeed}; else cat \"$1\"; fi")
}

#[test]
fn a_wrong_rule_is_filed_once_with_a_command_that_shows_it() {
    let folder = Folder::with(&[("my rules.rules", WRONG_RULE)]);
    folder
        .run(&format!("{BRIEFLY} --seed=7 --rules='my rules.rules'"))
        .exits(1)
        .prints("wrong-code in combine, rule wrong");
    let [bug] = &bugs(&folder, "out")[..] else { panic!("{}", text(&folder, "out/bugs.csv")) };
    assert_eq!((&*bug.compiler, &*bug.pass, &*bug.rule, &*bug.seed), ("lockstep", "combine", "wrong", "7"));
    assert!(bug.seen > 1 && bug.input.contains("i8 %x0 = ") && bug.expected != bug.actual, "{bug:?}");
    assert!(text(&folder, &format!("out/{}", bug.output)).contains(" or "));
    let mut command = folder.command(bug.command.strip_prefix("lockstep ").unwrap());
    Outcome::of(command.current_dir(folder.path("out"))).exits(1).complains("rule wrong").prints("add i8");
    let coverage = text(&folder, "out/coverage.csv");
    assert!(coverage.lines().any(|row| row.starts_with("wrong,") && !row.contains(",0")), "{coverage}");
}

#[test]
fn our_compiler_agrees_with_llvm() {
    llvm_tool("opt-22");
    let outcome = Folder::with(&[]).run("fuzz --functions=500 --out=out --compare-with=opt-22").exits(0);
    outcome.prints("500 functions").prints("0 bugs");
}

#[test]
fn llvm_reads_all_that_is_generated_or_mutated() {
    llvm_tool("opt-22");
    let corpus = format!("{}/../../corpora/passes", env!("CARGO_MANIFEST_DIR"));
    let outcome =
        Folder::with(&[]).run(&format!("fuzz --functions=4000 --opt=opt-22 --passes=verify --corpus='{corpus}'"));
    let printed = outcome.exits(0).prints("4000 functions").stdout;
    assert!(!printed.contains("not compiled") && !printed.contains("error"), "{printed}");
}

#[test]
fn a_resumed_campaign_and_its_shards_file_what_one_run_does() {
    let folder = Folder::with(&[("wrong.rules", WRONG_RULE)]);
    let fuzz = |flags: &str| {
        folder.run(&format!("fuzz --rules=wrong.rules --smt-to=500 --disable-undef-input {flags}")).exits(1)
    };
    fuzz("--functions=500 --out=whole -j2");
    fuzz("--functions=250 --out=resumed -j1");
    fuzz("--functions=500 --out=resumed -j1").complains("going on after 250 functions").prints("250 functions in");
    assert_eq!(bugs(&folder, "whole"), bugs(&folder, "resumed"));
    for shard in ["1/2", "2/2"] {
        fuzz(&format!("--functions=500 --out=shards --shard={shard}"));
    }
    assert_eq!(bugs(&folder, "whole"), bugs(&folder, "shards"));
}

#[test]
fn a_campaign_of_the_first_format_goes_on() {
    let folder = Folder::with(&[]);
    let fuzz = || folder.run(&format!("{BRIEFLY} --pass=combine"));
    fuzz().exits(0);
    let state = fs::read_dir(folder.path("out/campaigns")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(state.file_name().unwrap(), "76bc85032f7e.json");
    let first = r#"{"version": 1, "campaign": "", "batches": 4, "seconds": 2.5, "totals": {"verdicts": {"proved": 1000},
        "planted": {}, "fired": {}, "unreduced": 0, "not_repeated": 0, "rejection": null}}"#;
    fs::write(&state, first).unwrap();
    fuzz().exits(0).complains("going on after 1000 functions");
    fs::write(&state, r#"{"version": 2}"#).unwrap();
    fuzz().exits(2).complains("format version 2");
    fs::write(&state, "{").unwrap();
    fuzz().exits(2).complains("is damaged");
}

#[test]
fn an_interrupt_ends_a_campaign_with_its_results() {
    let folder = Folder::with(&[("wrong.rules", WRONG_RULE)]);
    let child =
        folder.command("fuzz --rules=wrong.rules --out=out").stdout(std::process::Stdio::piped()).spawn().unwrap();
    while !folder.path("out/campaigns").exists() {
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let filed = bugs(&folder, "out").len();
    assert!(filed > 0 && String::from_utf8_lossy(&output.stdout).contains(&format!("bugs.csv: {filed} bug")));
}

#[test]
fn a_crash_a_hang_and_ill_formed_output_are_findings() {
    for (misdeed, kind) in
        [("kill -SEGV $$", Kind::Crash), ("sleep 600", Kind::Hang), ("sed s/urem/rem/ \"$1\"", Kind::IllFormed)]
    {
        let folder = Folder::with(&[("cc.sh", &script("urem", misdeed))]);
        folder.run(&format!("{BRIEFLY} --fail-fast --compile-to=2000 --transform='sh cc.sh {{in}}'")).exits(1);
        let [bug] = &bugs(&folder, "out")[..] else { panic!("{}", text(&folder, "out/bugs.csv")) };
        let reproducer = text(&folder, &format!("out/{}", bug.reproducer));
        assert_eq!((bug.kind, &*bug.compiler), (kind, "cc.sh"));
        assert!(reproducer.contains("urem") && reproducer.trim().lines().count() == 4, "{reproducer}");
    }
}

#[test]
fn a_compiler_gets_only_the_syntax_that_it_reads() {
    let folder = Folder::with(&[("cc.sh", &script("samesign", "echo 'in.ll:1:1: error: what?' >&2; exit 1"))]);
    let outcome = folder.run(&format!("{BRIEFLY} --transform='sh cc.sh {{in}}'")).exits(0);
    outcome.complains("in the syntax of LLVM 19").prints("250 proved");
}

#[test]
fn a_compiler_that_never_works_is_bad_usage() {
    let folder = Folder::with(&[("empty/notes.txt", "")]);
    folder.run(&format!("{BRIEFLY} --transform=false")).exits(2).complains("only returns its argument");
    folder.run(&format!("{BRIEFLY} --transform=no-such-compiler")).exits(2).complains("cannot run no-such-compiler");
    folder.run(&format!("{BRIEFLY} --corpus=empty")).exits(2).complains("defines no function");
    assert!(!folder.path("out").exists());
}

#[test]
fn reduce_names_the_pass_of_a_pipeline() {
    llvm_tool("opt-22");
    let body = "define i32 @count(i32 %x, i32 %y) {
      %slot = alloca i32
      store i32 %x, ptr %slot
      %v = load i32, ptr %slot
      %zeros = call i32 @llvm.ctlz.i32(i32 %v, i1 false)
      %any = icmp ne i32 %v, 0
      %r = select i1 %any, i32 %zeros, i32 123
      %more = xor i32 %r, %y
      ret i32 %more
    }";
    let folder = Folder::with(&[("big.ll", &(define("right", ADDS) + body))]);
    let outcome = folder.run("reduce big.ll --opt=opt-22 --passes='default<O1>' -o small.ll").exits(1);
    outcome
        .complains("wrong-code in instcombine")
        .complains("12 instructions before, 4 after")
        .complains("--passes='instcombine<");
    folder.expect("small.ll --opt=opt-22 --passes=instcombine", 1, &["f refuted"]);
    folder.run("reduce big.ll --opt=opt-22 --passes=instcombine --func=right").exits(0).complains("no fault to reduce");
}

#[test]
fn replay_follows_a_bug_from_open_to_fixed_to_regressed() {
    let folder = Folder::with(&[("mine.rules", WRONG_RULE)]);
    folder.run("fuzz --functions=1 --rules=mine.rules --out=reports").exits(1);
    let state = || bugs(&folder, "reports")[0].status;
    folder.run("report replay").exits(0).prints("1 open");
    folder.run("gate --pass=reports").exits(0).prints("1 open");
    folder.write("mine.rules", RIGHT_RULE);
    folder.run("report replay reports/bugs.csv").exits(0).prints("1 fixed");
    assert_eq!(state(), State::Fixed);
    folder.run("gate --pass=reports").exits(0);
    folder.write("mine.rules", WRONG_RULE);
    folder.run("gate --pass=reports").exits(1).prints("refuted     reports");
    assert_eq!(state(), State::Fixed);
    for _ in 0..2 {
        folder.run("report replay").exits(1).prints("1 regressed");
    }
    assert_eq!(state(), State::Regressed);
}

#[test]
fn a_report_alone_starts_no_program_of_its_choice() {
    let folder = Folder::with(&[("cc.sh", &format!("touch \"$0.ran\"; {}", script("urem", "exit 9")))]);
    folder.run(&format!("{BRIEFLY} --fail-fast --transform='sh cc.sh {{in}}'")).exits(1);
    fs::remove_file(folder.path("cc.sh.ran")).unwrap();
    folder.run("report replay out").exits(3).prints("allow that with --trust");
    assert!(!folder.path("cc.sh.ran").exists());
    folder.run("report replay out --trust").exits(0).prints("1 open");
    folder.run("report replay out --transform='cat {in}'").exits(0).prints("1 fixed");
}

#[test]
fn the_gate_takes_any_compiler() {
    let folder = Folder::with(&[("tests/a.ll", &define("f", ADDS))]);
    folder.run("gate --transform='cat {in}' tests").exits(0).prints("transform: 1 proved");
    folder.run("gate --transform='sed s/add/sub/ {in}' tests").exits(1).prints("transform: 1 refuted");
}
