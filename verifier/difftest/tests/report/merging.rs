//! Joining reports.

use super::*;
use lockstep_difftest::report::State;
use std::fs;
use tempfile::tempdir;

fn merge(out: &Path, inputs: &[&Report]) -> Report {
    let inputs: Vec<_> = inputs.iter().map(|input| Report::open(input.path()).unwrap()).collect();
    let mut merged = Report::create(out).unwrap();
    assert!(merged.merge(&inputs).unwrap().is_empty());
    merged
}

fn bug<'a>(report: &'a Report, name: &str) -> &'a Bug {
    report.bugs().iter().find(|bug| bug.id == id(name)).unwrap()
}

#[test]
fn bugs_join_by_id_in_any_order() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let (mut a, mut b) = (report_of(&at("a"), &["both", "done", "a"]), report_of(&at("b"), &["b", "done", "both"]));
    a.mark(&id("both"), State::Fixed).unwrap();
    a.mark(&id("done"), State::Fixed).unwrap();
    b.mark(&id("done"), State::Fixed).unwrap();
    let [reproducer, rules] = ["ll", "rules"].map(|extension| sighting("both").bug.file(extension));
    fs::write(at("b").join(&reproducer), "s").unwrap();
    fs::write(at("b").join(&rules), "named by no column").unwrap();
    let (a, b) = (add_column(&a, &["Owner", "Ann", "Cy", ""]), add_column(&b, &["owner", "", "Cy", "Bo"]));

    let merged = merge(&at("ab"), &[&a, &b]);
    assert_eq!(csv_text(&merged), csv_text(&merge(&at("ba"), &[&b, &a])));
    let facts = ["a", "b", "both", "done"].map(|name| (bug(&merged, name).seen, bug(&merged, name).status));
    assert_eq!(facts, [(1, State::Open), (1, State::Open), (2, State::Regressed), (2, State::Fixed)]);
    assert_eq!(merged.read_file(&reproducer).unwrap(), b"s");
    assert!(merged.read_file(&rules).is_ok());
    assert!(merged.added_cells(&id("both")).eq([("Owner", "Ann\nBo")]));
    assert!(merged.added_cells(&id("done")).eq([("Owner", "Cy")]));
}

#[test]
fn a_report_counts_once_and_the_output_only_as_an_input() {
    let folder = tempdir().unwrap();
    let (a, out) = (report_of(&folder.path().join("a"), &["a", "a"]), report_of(&folder.path().join("out"), &["old"]));
    let once = csv_text(&merge(out.path(), &[&a, &a]));
    let again = merge(out.path(), &[&a]);
    assert_eq!((csv_text(&again), bug(&again, "a").seen), (once, 2));
    let added = merge(out.path(), &[&out, &a]);
    assert_eq!([bug(&added, "a").seen, bug(&added, "old").seen], [4, 1]);
}

#[test]
fn a_missing_file_is_reported_and_another_bugs_file_is_not_replaced() {
    let folder = tempdir().unwrap();
    let [a, b] = ["a", "b"].map(|name| {
        let bug = Bug { reproducer: "case.ll".into(), output: "gone.ll".into(), ..sighting(name).bug };
        let mut report = Report::create(&folder.path().join(name)).unwrap();
        report.record(vec![Sighting { bug, files: vec![("case.ll".into(), name.into())] }]).unwrap();
        report
    });
    let mut merged = Report::create(&folder.path().join("out")).unwrap();
    assert_eq!(merged.merge(&[a]).unwrap(), [folder.path().join("a/gone.ll")]);
    assert!(merged.merge(&[b]).unwrap_err().to_string().contains("has the file case.ll"));
    assert_eq!((merged.bugs().len(), merged.read_file("case.ll").unwrap()), (1, b"a".into()));
}
