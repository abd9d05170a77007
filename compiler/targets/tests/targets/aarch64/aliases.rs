//! The aliases of the bitfield moves against `llvm-mc`, and their errors.

use super::TARGET;
use crate::support::{Bench, assemble, section};
use std::{collections::BTreeMap, process::Command};

const FIELDS: [&str; 7] =
    ["bfi R0, R1,", "bfc R0,", "sbfiz R0, R1,", "ubfiz R0, R1,", "bfxil R0, R1,", "sbfx R0, R1,", "ubfx R0, R1,"];

/// Each statement with these positions and widths, and whether they are in range.
fn statements(numbers: impl Fn(i64) -> Vec<i64>) -> Vec<(String, bool)> {
    let mut all = Vec::new();
    for (prefix, size) in [("w", 32), ("x", 64)] {
        for lowest in numbers(size) {
            let fits = (0..size).contains(&lowest);
            all.extend(["lsl", "lsr", "asr"].map(|name| (format!("{name} {prefix}0, {prefix}1, #{lowest}"), fits)));
            for (start, width) in FIELDS.iter().flat_map(|start| numbers(size).into_iter().map(move |it| (start, it))) {
                let line = format!("{} #{lowest}, #{width}", start.replace('R', prefix));
                all.push((line, fits && (1..=size - lowest).contains(&width)));
            }
        }
    }
    all
}

#[test]
fn each_position_and_width_is_encoded_as_llvm_does() {
    let all = statements(|size| (0..=size).collect());
    let text: String = all.iter().filter(|(_, fits)| *fits).map(|(line, _)| format!("{line}\n")).collect();
    let [ours, theirs] =
        [assemble(TARGET, &text).unwrap(), Bench::new().llvm_mc(TARGET, &text)].map(|it| section(&it, ".text"));
    assert_eq!((ours.len(), theirs.len()), (4 * 18_544, 4 * 18_544));
    text.lines()
        .zip(ours.chunks(4).zip(theirs.chunks(4)))
        .for_each(|(line, (ours, theirs))| assert_eq!(ours, theirs, "{line}"));
}

#[test]
fn what_llvm_rejects_is_rejected_at_the_same_operand() {
    let all = statements(|size| vec![-1, 0, 1, 2, 31, 32, 33, size - 1, size, size + 1]);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, all.iter().map(|(line, _)| format!("{line}\n")).collect::<String>()).unwrap();
    let output =
        Command::new("llvm-mc-22").args(["-triple=aarch64", "-filetype=null"]).arg(file.path()).output().unwrap();
    let place = |line: &str| {
        let mut numbers = line.split_once(": error")?.0.rsplit(':').map(|number| number.parse::<usize>().unwrap() - 1);
        numbers.next().zip(numbers.next()).map(|(column, line)| (line, column))
    };
    let theirs: BTreeMap<_, _> = String::from_utf8(output.stderr).unwrap().lines().filter_map(place).collect();
    for (number, (line, fits)) in all.iter().enumerate() {
        let ours = assemble(TARGET, line).err().map(|error| error.offset);
        assert_eq!((ours.is_none(), ours), (*fits, theirs.get(&number).copied()), "{line}");
    }
}

#[test]
fn an_error_quotes_the_limits_of_its_register() {
    for (line, operand, message) in [
        // a64.error!range
        ("ubfx x0, x1, #64, #1", "#64", "the lowest bit must be from 0 to 63"),
        ("ubfx w0, w1, #32, #0", "#32", "the lowest bit must be from 0 to 31"),
        ("sbfiz x0, x1, #0, #65", "#65", "the width must be from 1 to 64"),
        ("bfc w0, #1, #33", "#33", "the width must be from 1 to 32"),
        ("lsl x0, x1, #64", "#64", "the shift must be from 0 to 63"),
        // a64.insert!overflow
        (
            "bfi w0, w1, #31, #2",
            "#2",
            "to insert overflows the register: from bit 31 of 32, the width must be from 1 to 1",
        ),
        (
            "bfxil x0, x1, #60, #5",
            "#5",
            "to extract overflows the register: from bit 60 of 64, the width must be from 1 to 4",
        ),
    ] {
        let error = assemble(TARGET, line).unwrap_err();
        assert!(error.message.ends_with(message) && Some(error.offset) == line.find(operand), "{line}: {error:?}");
    }
}
