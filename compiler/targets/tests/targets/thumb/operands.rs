//! Random instructions of a row, and what `llvm-mc` makes of lines.

use crate::support::{Bench, assemble, llvm_flags, section};
use lockstep_codegen::{Inst, Isa, assembly::Unit};
use lockstep_targets::thumb::{Row, Thumb};
use rand::{RngExt, rngs::SmallRng};

/// Each field is often all zeros or all ones.
pub fn instance(number: u16, random: &mut SmallRng) -> Inst {
    let row = Row::at(number);
    let draw = || {
        let field = |it: &lockstep_targets::thumb::Field| {
            it.mask & [0, !0, random.random(), random.random(), random.random()][random.random_range(0..5)]
        };
        row.operands(row.fields.iter().map(field).fold(row.bits, |word, bits| word | bits))
    };
    Inst { row: number, args: std::iter::repeat_with(draw).flatten().next().unwrap(), may_shrink: false }
}

pub fn text(inst: &Inst) -> String {
    Thumb::V7M.print(inst, &Unit::default())
}

pub fn our_bytes(target: Thumb, line: &str) -> Option<Vec<u8>> {
    assemble(target, line).ok().map(|object| section(&object, ".text"))
}

/// For each line, its bytes unless it is rejected.
pub fn llvm_bytes(target: Thumb, lines: &[String]) -> Vec<Option<Vec<u8>>> {
    let bench = Bench::new();
    // The `yield` uses up what a rejected instruction leaves of an IT block.
    bench.write("lines.s", lines.iter().map(|line| format!("{line}; yieldeq\n.byte 0\n")).collect::<String>());
    let output = bench.output(&format!("llvm-mc-22 {} -show-encoding lines.s", llvm_flags(target)));
    let listing = String::from_utf8(output.stdout).unwrap();
    let bytes = |(part, line): (&str, &String)| {
        let encodings = part
            .lines()
            .filter(|it| !it.contains("yieldeq"))
            .filter_map(|it| it.split_once("encoding: [")?.1.strip_suffix(']'));
        let encodings: Vec<_> = encodings.collect();
        let bytes = encodings.iter().flat_map(|it| it.split(',')).map(|it| u8::from_str_radix(&it[2..], 16).unwrap());
        (encodings.len() == line.split(';').count()).then(|| bytes.collect())
    };
    assert_eq!(listing.matches(".byte").count(), lines.len());
    listing.split(".byte").zip(lines).map(bytes).collect()
}

/// The lines on which the two assemblers differ.
pub fn disagreements(target: Thumb, lines: &[String]) -> Vec<String> {
    let all = lines.iter().zip(llvm_bytes(target, lines)).map(|(line, theirs)| (line, our_bytes(target, line), theirs));
    let wrong = all.filter(|(_, ours, theirs)| ours != theirs);
    wrong.map(|(line, ours, theirs)| format!("{line}: {ours:02x?}, but LLVM has {theirs:02x?}")).collect()
}
