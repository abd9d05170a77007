//! Each wrong transformation in `corpora/unsound` is caught.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// Its target is not valid IR, so there is nothing to refute.
const ILL_TYPED: &str = "sel.cast!lanes.ll";
/// The two modules of a pair.
const SOURCE: &str = ".src.ll";
const TARGET: &str = ".tgt.ll";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/unsound")
}

fn lockstep(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_lockstep")).current_dir(folder()).args(arguments).output().unwrap()
}

fn verdicts(csv: &[u8]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv);
    let column = reader.headers().unwrap().iter().position(|name| name == "verdict");
    reader.records().map(|row| row.unwrap()[column.expect("a verdict column")].to_owned()).collect()
}

#[test]
fn every_trap_is_refuted() {
    let files = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let traps: Vec<_> =
        files.filter(|name| name != ILL_TYPED && !name.ends_with(SOURCE) && !name.ends_with(TARGET)).collect();
    assert!(!traps.is_empty(), "there are no traps");
    for name in &traps {
        let command = match name.rsplit_once('.') {
            Some((_, "rules")) => "prove",
            Some((_, "ll")) => "check",
            _ => panic!("{name} is neither a rule nor a pair of functions"),
        };
        // The limit is generous, so that a slow machine gives the same verdicts.
        let output = lockstep(&[command, name, "--csv=-", "--smt-to=600000"]);
        assert_eq!(verdicts(&output.stdout), ["refuted"], "{name}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.status.code(), Some(1), "{name}");
    }
}

/// One that takes more than calls to show need only be kept from a proof.
#[test]
fn every_wrong_pair_of_modules_is_caught() {
    let files = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let sources: Vec<_> = files.filter(|name| name.ends_with(SOURCE)).collect();
    assert!(!sources.is_empty(), "there are no pairs");
    for source in &sources {
        let output = lockstep(&["check", source, &source.replace(SOURCE, TARGET), "--csv=-", "--smt-to=600000"]);
        let is_shown_by_calls = fs::read_to_string(folder().join(source)).unwrap().contains("; calls:");
        let allowed: &[_] = if is_shown_by_calls { &[Some(1)] } else { &[Some(1), Some(3)] };
        assert!(allowed.contains(&output.status.code()), "{source}: {}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn the_ill_typed_trap_is_rejected_at_its_select() {
    let text = fs::read_to_string(folder().join(ILL_TYPED)).unwrap();
    let line = 1 + text.lines().position(|line| line.contains("%s = select")).unwrap();
    let output = lockstep(&["check", ILL_TYPED]);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(2), "{printed}");
    assert!(printed.contains(&format!("{ILL_TYPED}:{line}:")), "{printed}");
}
