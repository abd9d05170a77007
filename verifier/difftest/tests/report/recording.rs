//! New bugs, known bugs, and where their files may go.

use super::*;
use lockstep_difftest::report::{Recorded, State};
use std::fs;
use tempfile::tempdir;

#[test]
fn ids_never_change() {
    // printf '10:wrong-code3:opt3:gvn' | sha256sum
    assert_eq!(Bug::new(Kind::WrongCode, &["opt", "gvn"]).id, "b0479b64fafe7");
    assert_ne!(Bug::new(Kind::Hang, &["a", "bc"]).id, Bug::new(Kind::Hang, &["ab", "c"]).id);
    assert_ne!(Bug::new(Kind::Hang, &["a"]).id, Bug::new(Kind::Crash, &["a"]).id);
}

#[test]
fn a_known_bug_keeps_its_row_and_files_and_regresses_once_fixed() {
    let folder = tempdir().unwrap();
    let mut report = report_of(folder.path(), &["a"]);
    let mut again = sighting("a");
    (again.bug.summary, again.bug.seen, again.files[0].1) = ("other".into(), 4, "other".into());
    let recorded = report.record(vec![again, sighting("b"), sighting("b")]).unwrap();
    assert_eq!(recorded, [Recorded::Again, Recorded::New, Recorded::Again]);
    report.mark(&id("a"), State::Fixed).unwrap();
    assert_eq!(report.record(vec![sighting("a"); 2]).unwrap(), [Recorded::Regressed, Recorded::Again]);

    let expected =
        [Bug { seen: 7, status: State::Regressed, ..sighting("a").bug }, Bug { seen: 2, ..sighting("b").bug }];
    assert_eq!(Report::open(folder.path()).unwrap().bugs(), expected);
    assert_eq!(report.read_file(&expected[0].reproducer).unwrap(), b"a");
    assert!(report.mark("b0", State::Fixed).unwrap_err().to_string().contains("there is no bug b0"));
}

#[test]
fn a_path_is_a_folder_unless_it_names_a_csv() {
    let folder = tempdir().unwrap();
    assert!(Report::open(folder.path()).unwrap_err().to_string().contains("bugs.csv"));
    for (given, csv) in [("a/b.1", "a/b.1/bugs.csv"), ("c/found.CSV", "c/found.CSV")] {
        assert_eq!(Report::create(&folder.path().join(given)).unwrap().path(), folder.path().join(csv));
    }
}

#[test]
fn no_path_leads_outside_the_folder() {
    let folder = tempdir().unwrap();
    let (mut report, outside) = (report_of(&folder.path().join("report"), &["a"]), folder.path().join("outside"));
    for path in ["../outside", "bugs/../../outside", outside.to_str().unwrap(), "..\\outside", "bugs.csv"] {
        assert!(
            report.record(vec![Sighting { files: vec![(path.into(), vec![])], ..sighting("b") }]).is_err(),
            "{path}"
        );
    }
    let leaving = Bug { output: "../outside".into(), ..sighting("b").bug };
    assert!(report.record(vec![Sighting { bug: leaving, files: vec![] }]).is_err());
    assert!(!outside.exists());
    assert_eq!(Report::open(report.path()).unwrap().bugs(), [sighting("a").bug]);
}

#[cfg(unix)]
#[test]
fn no_link_leads_outside_the_folder() {
    let [inside, outside] = [(); 2].map(|()| tempdir().unwrap());
    fs::write(outside.path().join("private"), "").unwrap();
    std::os::unix::fs::symlink(outside.path(), inside.path().join("bugs")).unwrap();
    let mut report = Report::create(inside.path()).unwrap();
    assert!(report.read_file("bugs/private").unwrap_err().to_string().contains("outside the report's folder"));
    assert!(report.record(vec![sighting("a")]).is_err());
    assert_eq!(outside.path().read_dir().unwrap().count(), 1);
}

#[test]
fn files_have_ordinary_permissions_and_nothing_else_is_left() {
    let folder = tempdir().unwrap();
    let report = report_of(folder.path(), &["a"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    fs::write(folder.path().join("ordinary"), "").unwrap();
    let permissions = |name: &str| folder.path().join(name).metadata().unwrap().permissions();
    assert_eq!(permissions("bugs.csv"), permissions("ordinary"));
    assert_eq!(permissions(&report.bugs()[0].reproducer), permissions("ordinary"));
}

#[test]
fn the_schema_documents_every_column() {
    let folder = tempdir().unwrap();
    let readme = include_str!("../../../../reports/README.md");
    for title in csv_text(&report_of(folder.path(), &[])).trim().split(',') {
        assert!(readme.contains(&format!("`{title}`")), "{title}");
    }
}
