//! Each way in which a target can fail ends as a row of the report, with its input.

use crate::repository;
use lockstep_difftest::{
    properties::{Harness, Input, Property, Violation},
    report::{Bug, Kind, Report, Sighting},
};
use std::{fs, path::Path, process::Command};

fn fails_on_purpose(bytes: &[u8]) -> Result<(), Violation> {
    match bytes {
        [b'!', ..] => panic!("{} bytes", bytes.len()),
        [b'?', ..] => Err(Violation::new(Kind::IllFormed, format!("`{}` is wrong", bytes.escape_ascii()), "")),
        _ => Ok(()),
    }
}

fn harness(folder: &Path) -> Harness {
    let property = Property::new("faulty", Input::Ir, fails_on_purpose);
    Harness { property, repository: repository().into(), report: folder.join("report"), receipt: None }
}

/// The kind, the times seen and the reproducer of each.
fn rows(harness: &Harness) -> Vec<(Kind, u64, String)> {
    let report = Report::open(&harness.report).unwrap();
    let text = |file| String::from_utf8(report.read_file(file).unwrap()).unwrap();
    report.bugs().iter().map(|bug| (bug.kind, bug.seen, text(&bug.reproducer))).collect()
}

#[test]
fn violations_and_panics_get_a_row_for_each_cause() {
    let folder = tempfile::tempdir().unwrap();
    let harness = harness(folder.path());
    for bytes in ["fine", "?a", "!", "?b", "!longer"].map(str::as_bytes) {
        if let Err(violation) = harness.property.run(bytes) {
            harness.file(&violation, bytes).unwrap();
        }
    }
    assert_eq!(rows(&harness), [(Kind::IllFormed, 2, "?a".into()), (Kind::Crash, 2, "!".into())]);
    let report = Report::open(&harness.report).unwrap();
    let panic = &report.bugs()[1];
    assert_eq!(panic.command, format!("cargo +nightly fuzz run faulty bugs/{}.ll", panic.id));
    assert!(panic.summary.starts_with("faulty: panic at properties/failures.rs:"), "{}", panic.summary);
    assert!(panic.summary.ends_with(": 1 bytes"), "{}", panic.summary);
}

#[test]
fn a_reduced_fault_is_filed_in_place_of_the_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let (harness, bug) = (harness(folder.path()), Bug::new(Kind::WrongCode, &["a rule"]));
    let (files, reproducer) = (vec![(bug.file("ll"), b"reduced".into())], bug.file("ll"));
    harness.file(&Sighting { bug: Bug { reproducer, ..bug }, files }.into(), b"choices").unwrap();
    assert_eq!(rows(&harness), [(Kind::WrongCode, 1, "reduced".into())]);
}

#[test]
fn the_supervisor_files_what_the_fuzzer_could_not() {
    let folder = tempfile::tempdir().unwrap();
    let harness = harness(folder.path());
    fs::write(folder.path().join("crash-0"), "from an earlier run").unwrap();
    let script = "printf filed | tee crash-1 > \"$LOCKSTEP_FUZZ_RECEIPT\"
        printf deep > crash-2; printf big > oom-3; printf slow > slow-unit-4; printf endless > timeout-5; exit 70";
    let mut fuzzer = Command::new("sh");
    fuzzer.current_dir(&folder).args(["-c", script, &format!("-artifact_prefix={}/", folder.path().display())]);
    let (status, bugs) = harness.supervise(&mut fuzzer).unwrap();
    assert_eq!((status.code(), bugs.len()), (Some(70), 3));
    let expected = [(Kind::Crash, 1, "deep".into()), (Kind::Crash, 1, "big".into()), (Kind::Hang, 1, "endless".into())];
    assert_eq!(rows(&harness), expected);
}
