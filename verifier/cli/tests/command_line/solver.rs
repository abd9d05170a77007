//! Z3 as an outside program: it accepts what is dumped, and its failure costs one verdict.

use crate::support::*;
use lockstep_smt::Z3;
use std::{fs, os::unix::fs::PermissionsExt, process::Command};

#[test]
fn z3_accepts_the_dumped_queries_and_agrees() {
    let undef = "%u = or i8 %x, undef\nret i8 %u";
    for (source, target, verdict) in
        [(SAME_BY_LOGIC, SAME, 0), (SAME, OFF_BY_ONE, 1), (undef, SAME, 0), (SAME, undef, 1)]
    {
        let folder = Folder::with(&[("a.ll", &pair("", source, target))]);
        folder.run("check a.ll --dump-smt=new/queries").exits(verdict);
        let ask =
            |file: fs::DirEntry| Outcome::of(Command::new(Z3::default().program()).arg(file.path())).exits(0).stdout;
        let answers: Vec<_> = fs::read_dir(folder.path("new/queries")).unwrap().flatten().map(ask).collect();
        let expected = if verdict == 0 { "unsat\n" } else { "sat\n" };
        assert!(answers.iter().any(|answer| answer == expected), "{source} to {target}: {answers:?}");
    }
}

/// Checks two functions with a Z3 that runs `misbehaviour` the first time it starts, and is the real one afterwards.
fn survives(misbehaviour: &str, status: i32, verdict: &str) {
    let script = format!(
        "#!/bin/sh\necho $$ >> started\n[ -e failed ] && exec '{}' \"$@\"\n: > failed\n{misbehaviour}\n",
        Z3::default().program().display()
    );
    let pairs = pair("1", SAME_BY_LOGIC, SAME) + &pair("2", SAME_BY_LOGIC, SAME);
    let folder = Folder::with(&[("a.ll", &pairs), ("mock/bin/z3", &script)]);
    fs::set_permissions(folder.path("mock/bin/z3"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = folder.command("check a.ll --solver=z3 --jobs=1 --smt-to=3000 --csv=-");
    let outcome = Outcome::of(command.env("LOCKSTEP_Z3_DIR", folder.path("mock")));
    assert_eq!(outcome.verdicts(), [format!("src1 {verdict}"), "src2 proved".into()], "{outcome:?}");
    outcome.exits(status);
    for process in fs::read_to_string(folder.path("started")).unwrap().lines() {
        let probe = Command::new("sh").args(["-c", &format!("kill -0 {process}")]).output().unwrap();
        assert!(!probe.status.success(), "process {process} was left behind");
    }
}

#[test]
fn a_crash_costs_one_verdict() {
    survives("kill -KILL $$", 2, "error");
}

#[test]
fn a_hang_costs_one_verdict() {
    survives("exec sleep 60", 3, "timeout");
}

#[test]
fn rubbish_costs_one_verdict() {
    survives("echo rubbish", 2, "error");
    // This one stays alive and keeps to the protocol, so it must be replaced before the next function.
    let persistent =
        r#"while read -r line; do case $line in *echo*) echo rubbish; echo "$line" | cut -d'"' -f2;; esac; done"#;
    survives(persistent, 2, "error");
    let well_framed =
        r#"while read -r line; do case $line in *echo*) echo rubbish; echo "$line" | cut -d'"' -f2;; esac; done"#;
    survives(well_framed, 2, "error");
}

#[test]
fn without_z3_the_error_names_it() {
    let folder = Folder::with(&[("a.ll", &pair("", SAME_BY_LOGIC, SAME))]);
    let mut command = folder.command("check a.ll --solver=z3");
    Outcome::of(command.env("LOCKSTEP_Z3_DIR", "absent")).exits(2).prints("absent/bin/z3");
}
