//! The decoder and the encoder against LLVM's disassembler, which is all that LLVM has.

use super::text;
use crate::support::Bench;
use lockstep_codegen::{Arg, Inst, Isa, assembly};
use lockstep_targets::xcore::{Field, Op, XCore};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::collections::BTreeSet;

/// It follows each case, since LLVM prints nothing for one that it cannot read.
const SEPARATOR: (&str, &str) = ("0xff 0xf3 0xff 0x77", "retsp 65535");

/// What LLVM makes of each, by itself.
fn by_llvm(cases: &[Vec<u8>]) -> Vec<Option<String>> {
    let line = |bytes: &Vec<u8>| {
        format!("[{}][{}]\n", String::from_iter(bytes.iter().map(|it| format!("{it} "))), SEPARATOR.0)
    };
    let bench = Bench::new();
    bench.write("bytes", String::from_iter(cases.iter().map(line)));
    // It fails if it cannot read them all.
    bench.write("disassemble", "llvm-mc-22 -triple=xcore -disassemble bytes 2>/dev/null; command -v llvm-mc-22 >&2");
    let printed = String::from_utf8(bench.run("sh disassemble")).unwrap();
    let lines: Vec<_> = printed.lines().map(str::trim).filter(|line| *line != ".text").collect();
    let mut all: Vec<_> =
        lines.split(|line| *line == SEPARATOR.1).map(|it| Some(it.join("; ")).filter(|it| !it.is_empty())).collect();
    assert_eq!((all.pop(), all.len()), (Some(None), cases.len()));
    all
}

/// Gives the rows that were met. What is not decoded must be nothing that the assembler knows.
fn compare(mut cases: Vec<Vec<u8>>) -> BTreeSet<u16> {
    cases.retain(|bytes| text(bytes).as_deref() != Some(SEPARATOR.1));
    let mut rows = BTreeSet::new();
    for (bytes, expected) in cases.iter().zip(by_llvm(&cases)) {
        let (inst, len) = XCore.decode(bytes);
        let Some(inst) = inst else {
            let is_known = expected.as_ref().is_some_and(|it| assembly::read(it, &XCore).is_ok());
            assert!(!is_known, "{bytes:02x?} is {expected:?}");
            continue;
        };
        assert_eq!((text(bytes), len), (expected, bytes.len()), "{bytes:02x?}");
        assert_eq!(XCore.decode(&XCore.encode(&inst, None, 0).unwrap().bytes), (Some(inst.clone()), len));
        rows.insert(inst.row);
    }
    rows
}

fn rows_that(wanted: impl Fn(u32) -> bool) -> BTreeSet<u16> {
    Op::ALL.iter().filter(|&&op| op != Op::Mov && wanted(op.row().mask)).map(|&op| op.into()).collect()
}

#[test]
fn each_short_word_is_read_as_by_llvm_or_is_unknown() {
    let rows = compare((0..=u16::MAX).map(|word| word.to_le_bytes().into()).collect());
    assert_eq!(rows, rows_that(|mask| mask <= 0xffff));
}

/// Each second halfword follows one long start and one prefix, and each long start has the second halfword of each row.
#[test]
fn long_words_are_read_as_by_llvm_or_are_unknown() {
    let mut random = SmallRng::seed_from_u64(0);
    let mut words: Vec<u32> = Vec::new();
    for second in 0..=0xffff {
        words.extend([0xf800..=0xffff, 0xf000..=0xf3ff].map(|first| second << 16 | random.random_range(first)));
    }
    for row in Op::ALL.iter().map(|op| op.row()).filter(|row| row.mask > 0xffff) {
        words.extend((0..0x800).map(|low| (row.bits | random.random::<u32>() & !row.mask) & !0x7ff | low));
    }
    let rows = compare(words.iter().map(|word| word.to_le_bytes().into()).collect());
    assert!(rows.is_superset(&rows_that(|mask| mask > 0xffff)));
}

#[test]
fn llvm_reads_what_each_row_assembles_to() {
    let (mut random, mut lines) = (SmallRng::seed_from_u64(0), Vec::new());
    for (&op, round) in Op::ALL.iter().filter(|&&op| op != Op::Mov).flat_map(|op| (0..24).map(move |round| (op, round)))
    {
        let arg = |&field: &Field| {
            let last = i64::from(field.limit(op.row().format)) - 1;
            let edges = [0, 1, 63, 64, 1023, 1024, last - 1, last];
            let number = edges.get(round).map_or_else(|| random.random_range(0..=last), |&edge| edge.min(last));
            match field {
                Field::Fixed(register) => Arg::Reg(register),
                Field::Register(_) | Field::AnyRegister => Arg::Reg(number as u8),
                Field::Position(_) => Arg::Imm([1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32][number as usize % 11]),
                Field::Distance if random.random() => Arg::Imm(-number),
                _ => Arg::Imm(number),
            }
        };
        let args: Vec<_> = op.row().fields.iter().map(arg).collect();
        lines.push(XCore.print(&Inst::new(op, &args), &Default::default()));
    }
    lines.retain(|line| line != SEPARATOR.1);
    let found = by_llvm(&Vec::from_iter(lines.iter().map(|line| super::code(line))));
    lines.into_iter().zip(found).for_each(|(line, found)| assert_eq!(Some(line), found));
}
