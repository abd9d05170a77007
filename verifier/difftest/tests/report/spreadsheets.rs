//! What a spreadsheet makes of a report, and what the reader makes of that.

use super::*;
use lockstep_difftest::report::{ReportError, cell, sheet::Sheet};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use tempfile::tempdir;

#[rustfmt::skip]
const AT_RISK: [&str; 17] = [
    "=1+1", "+a", "-1", "@f", "\t=a", "\r=a", " =a", "'", "'=a", "18446744073709551615", "007", "1e5", "14.0.6", "1/2",
    "mar1", "%5", "true",
];

fn parse(bytes: &[u8]) -> Result<Vec<Bug>, ReportError> {
    Ok(Report::from_sheet(&Sheet::parse(Path::new("bugs.csv"), bytes)?)?.bugs().to_vec())
}

fn sample() -> String {
    let folder = tempdir().unwrap();
    csv_text(&report_of(folder.path(), &["=café", "b"]))
}

#[test]
fn only_cells_at_risk_are_marked() {
    for text in AT_RISK {
        assert_eq!(cell::protect(text), format!("'{text}"));
    }
    for text in ["", "0", "42", "i8 -1", "%x = 1", "opt-22", "b123456789e12"] {
        assert_eq!(cell::protect(text), text);
    }
}

#[test]
fn any_text_comes_back_exactly() {
    let pieces =
        [&AT_RISK[..], &["", "\"", ",", ";", "\n", "\r\n", "\0", "é", "\u{feff}", "end of the sheet"]].concat();
    let (folder, mut random) = (tempdir().unwrap(), SmallRng::seed_from_u64(1));
    let mut text = || (0..random.random_range(0..4)).map(|_| *pieces.choose(&mut random).unwrap()).collect::<String>();
    let bug = |number: u32| Bug { pass: text(), seed: text(), command: text(), ..sighting(&number.to_string()).bug };
    let bugs: Vec<_> = (0..500).map(bug).collect();
    let sightings = bugs.iter().map(|bug| Sighting { bug: bug.clone(), files: Vec::new() });
    Report::create(folder.path()).unwrap().record(sightings.collect()).unwrap();
    let report = Report::open(folder.path()).unwrap();
    assert_eq!(report.bugs(), bugs);
    for record in csv::Reader::from_path(report.path()).unwrap().records() {
        assert!(!record.unwrap().iter().any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@'])));
    }
}

#[test]
fn a_report_that_was_saved_again_reads_the_same() {
    let text = sample();
    let each_line =
        |edit: fn(&str) -> String| text.lines().map(|line| edit(line) + "\n").collect::<String>().into_bytes();
    let utf16 = format!("\u{feff}{}", text.replace(',', "\t"));
    let (header, rows) = text.split_once('\n').unwrap();
    let saved: [Vec<u8>; _] = [
        format!("\u{feff}{}", text.replace(',', ";").replace('\n', "\r\n")).into(),
        format!("sep=;\r\n{}", text.replace(',', ";")).into(),
        text.replace('\n', "\r").into(),
        text.replace(',', ", ").into(),
        text.replace(",1,,1", ",1E+00,,1.0").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        format!("{}\n{}", header.to_uppercase(), rows.replace("open", " Open ")).into(),
        format!("{text},,,\n\n,,,").into(),
        text.replace('\'', "").trim_end().into(),
        each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        each_line(|line| format!("{line},,")),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
    ];
    for (number, bytes) in saved.iter().enumerate() {
        assert_eq!(parse(bytes).unwrap(), [sighting("=café").bug, sighting("b").bug], "{number}");
    }
}

#[test]
fn what_cannot_be_read_is_named_by_row_column_and_cause() {
    let (text, [first, second]) = (sample(), [id("=café"), id("b")]);
    for (old, new, complaint) in [
        (",1\n", ",2\n", "row 2, column `schema`: version 2 needs a newer lockstep"),
        (",1,,1\n", ",1E+20,,1\n", "row 2, column `seen`: `1E+20` is not a count"),
        (",1,,1\n", ",1.000,,1\n", "row 2, column `seen`: `1.000` is not a count"),
        ("open", "closed", "row 2, column `status`: `closed` is not a status; expected one of open, fixed, regressed"),
        (",b,", ",\"b,", "row 3, column `summary`: a quote is never closed"),
        (",1\n", ",1,note\n", "row 2, column 19: there is a value, but the first row has no title for it"),
        ("bugs/", "../", "row 2, column `reproducer`: `../b"),
        (&second, &first, "row 3, column `id`: row 2 has the same id"),
        (&second, "../a", "row 3, column `id`: `../a` is not an id"),
        ("rule", "Pass", "row 1, column `Pass`: an earlier column has the same title"),
        ("rule", "ruler", "row 1: there is no column `rule`"),
        (&text, "", "the file is empty"),
        (&text, "PK\x03\x04", "save it as CSV"),
    ] {
        let error = parse(text.replace(old, new).as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("bugs.csv: ") && error.contains(complaint), "{error}");
    }
}

#[test]
fn the_users_columns_outlast_a_rewrite() {
    let folder = tempdir().unwrap();
    let mut stale = report_of(folder.path(), &["a", "b"]);
    add_column(&stale, &["Owner", "=A1", "\"Ann, Bo\""]);
    stale.record(vec![sighting("a"), sighting("c")]).unwrap();
    let text = csv_text(&stale);
    let endings = [",schema,Owner", ",2,,1,=A1", ",1,\"Ann, Bo\"", ",1,"];
    assert_eq!(text.lines().zip(endings).filter(|(line, ending)| line.ends_with(ending)).count(), 4, "{text}");
}
