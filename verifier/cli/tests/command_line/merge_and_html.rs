//! `lockstep report merge` and `report html`, and the columns that they rely on.

use crate::support::*;
use lockstep_difftest::report::{Bug, Kind, Report, Sighting};
use std::fs;

const MARKUP: &str = "</script><!--<img src=x onerror=alert(1)>{{ 7 * 7 }}";
const OLD_GATE: &str = "pass,kind,file,name,verdict,reason,seconds,gate\n";

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

fn record(folder: &Folder, report: &str, text: &str) {
    let mut bug = Bug::new(Kind::Crash, &[text]);
    (bug.reproducer, bug.summary, bug.pass) = (bug.file("ll"), text.into(), text.into());
    let files = vec![(bug.file("ll"), format!("; reproducer of {text}").into())];
    Report::create(&folder.path(report)).unwrap().record(vec![Sighting { bug, files }]).unwrap();
}

/// The page's rows, each as its fields by name.
fn rows_of(page: &str) -> Vec<serde_json::Map<String, serde_json::Value>> {
    let json = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: serde_json::Value = serde_json::from_str(json).unwrap();
    let list = |value: &serde_json::Value| value.as_array().unwrap().clone();
    let row = |row: &serde_json::Value| {
        let names = list(&data["fields"]).into_iter().map(|name| name.as_str().unwrap().to_string());
        names.zip(list(row).iter().map(|text| data["texts"][text.as_u64().unwrap() as usize].clone())).collect()
    };
    list(&data["rows"]).iter().map(row).collect()
}

#[test]
fn only_a_refuted_row_has_the_functions_and_the_counterexample() {
    let folder = Folder::with(&[("a.ll", &(pair("", SAME, SAME) + &pair("1", SAME, OFF_BY_ONE)))]);
    let outcome = folder.expect("a.ll --quiet", 1, &["src proved", "src1 refuted"]);
    assert_eq!(outcome.column("source"), ["", "define i8 @src1(i8 noundef %x) {\n  ret i8 %x\n}"]);
    assert!(outcome.column("target")[1].contains("%next = add i8 %x, 1"), "{outcome:?}");
    assert!(outcome.column("counterexample")[1].starts_with("input\ni8 %x = 0\n\nsource"), "{outcome:?}");
}

#[test]
fn a_long_function_is_cut_to_fit_a_cell() {
    let long: String = (0..2000).map(|number| format!("%unused{number} = add i8 %x, 1\n")).collect();
    let folder = Folder::with(&[("a.ll", &pair("", &(long + SAME), OFF_BY_ONE))]);
    let source = folder.expect("a.ll", 1, &["src refuted"]).column("source").remove(0);
    assert!(source.len() < 32_767 && source.ends_with("more bytes"), "{}", source.len());
}

#[test]
fn shards_merge_into_the_rows_of_the_whole_run() {
    let targets = [SAME, OFF_BY_ONE, UNSUPPORTED].iter().cycle().zip(0..7);
    let text: String = targets.map(|(target, number)| pair(&number.to_string(), SAME, target)).collect();
    let folder = Folder::with(&[("=a.ll", &text)]);
    (1..=3).for_each(|shard| drop(folder.run(&format!("check =a.ll --shard={shard}/3 --csv={shard}.csv"))));
    folder.run("report merge 1.csv 2.csv 3.csv --out=all").exits(0).prints("check.csv: 7 rows");
    folder.run("report merge 3.csv all/check.csv 2.csv 1.csv --out=1.csv").exits(0);
    assert_eq!(read(&folder, "1.csv"), read(&folder, "all/check.csv"));
    let (whole, mut merged) = (folder.run("check =a.ll --csv=-"), folder.run("--version"));
    merged.stdout = read(&folder, "1.csv");
    for title in ["file", "function", "verdict", "source", "counterexample"] {
        assert_eq!(merged.column(title), whole.column(title));
    }
}

#[test]
fn a_pass_that_was_gated_in_parts_gets_one_summary() {
    let a = "gvn,pass,,,refuted,1 refuted,1.5,fail\ngvn,function,a.ll,f,refuted,value,1.5,fail\n";
    let b = "gvn,pass,,,proved,1 proved,2,pass\ngvn,function,b.ll,f,proved,,\"2,0\",pass\n";
    let folder = Folder::with(&[("a.csv", &format!("{OLD_GATE}{a}")), ("b.csv", &format!("{OLD_GATE}{b}"))]);
    folder.run("report merge b.csv a.csv --out=.").exits(0).prints("3 rows");
    let summary = "gvn,pass,,,refuted,\"1 proved, 1 refuted\",3.500000,fail,,,";
    assert_eq!(read(&folder, "gate.csv").lines().nth(1), Some(summary));
}

#[test]
fn bug_reports_merge_and_are_never_overwritten() {
    let folder = Folder::with(&[("gate.csv", OLD_GATE), ("notes.csv", "a,b\n")]);
    [("a", "one"), ("b", "one"), ("b", "two")].iter().for_each(|(report, text)| record(&folder, report, text));
    folder.run("report merge a b ./b/bugs.csv --out=a").exits(0).prints("2 bugs");
    let merged = read(&folder, "a/bugs.csv");
    assert!(Report::open(&folder.path("a")).unwrap().bugs().iter().map(|bug| bug.seen).eq([2, 1]));

    folder.run("report merge a gate.csv --out=c").exits(2).complains("one kind at a time");
    folder.run("report merge a absent --out=c").exits(2).complains("cannot read absent");
    folder.run("report merge notes.csv --out=c").exits(2).complains("not that of a bug report");
    folder.run("report merge gate.csv --out=a/bugs.csv").exits(2).complains("would overwrite");
    folder.run("report merge a --out=gate.csv").exits(2).complains("not a bug report");
    folder.run("report html a -o a/bugs.csv").exits(2).complains("would overwrite");
    assert_eq!((read(&folder, "a/bugs.csv"), folder.path("c").exists()), (merged, false));
}

#[test]
fn the_page_holds_every_kind_of_report_with_faults_first() {
    let old = format!("{OLD_GATE}gvn,function,a.ll,'=f,timeout,,1,fail\n");
    let folder = Folder::with(&[("a.ll", &(pair("", SAME, SAME) + &pair("1", SAME, OFF_BY_ONE))), ("old.csv", &old)]);
    folder.run("check a.ll --csv=check.csv").exits(1);
    fs::remove_file(folder.path("a.ll")).unwrap();
    record(&folder, "found", "gvn");
    folder.run("report html check.csv old.csv found -o page.html").exits(0).prints("4 rows");
    let rows = rows_of(&read(&folder, "page.html"));
    assert!(rows.iter().map(|row| &row["verdict"]).eq(["refuted", "crash", "timeout", "proved"].iter()));
    assert_eq!(rows[0]["counterexample"], "input\ni8 %x = 0");
    assert!(rows[0]["trace"].as_str().unwrap().contains("%next = add i8 %x, 1"));
    assert_eq!([&rows[1]["source"], &rows[2]["name"]], ["; reproducer of gvn", "=f"]);
}

#[test]
fn hostile_names_reach_the_page_only_as_data() {
    let folder = Folder::with(&[]);
    record(&folder, "<img>", MARKUP);
    let page = folder.run("report html <img>").exits(0).stdout;
    assert_eq!(rows_of(&page)[0]["pass"], MARKUP);
    assert_eq!(page.matches("</script>").count(), 2);
    for absent in ["<img", "<!--", "innerHTML", "http:", "https:"] {
        assert!(!page.contains(absent), "{absent}");
    }
}
