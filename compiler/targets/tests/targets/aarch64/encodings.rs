//! Each row's encoding and syntax against `llvm-mc`.

use super::{TARGET, instance};
use crate::support::{Bench, assemble, section};
use lockstep_codegen::{Inst, Isa, assembly::Unit};
use lockstep_targets::aarch64::Row;
use rand::{RngExt, SeedableRng, rngs::SmallRng};

#[test]
fn no_word_is_of_two_rows() {
    for (number, row) in Row::all() {
        assert_eq!(row.bits & !row.mask, 0, "{row:?}");
        for (_, other) in Row::all().take(number.into()) {
            assert_ne!((row.bits ^ other.bits) & row.mask & other.mask, 0, "{row:?} {other:?}");
        }
    }
}

/// Our text and LLVM's, with the aliases that each prefers, give the same bytes in both assemblers.
#[test]
fn each_row_and_each_word_near_one_is_coded_as_in_llvm() {
    let (bench, random, mut insts) = (Bench::new(), &mut SmallRng::seed_from_u64(1), Vec::<Inst>::new());
    for (number, row) in Row::all().flat_map(|row| [row; 24]) {
        insts.push(instance(row, random));
        assert_eq!(insts[insts.len() - 1].row, number);
        let near = (row.bits | random.random::<u32>() & !row.mask) ^ 1 << random.random_range(0..32);
        insts.extend(TARGET.decode(&near.to_le_bytes()).0);
    }
    let bytes: Vec<_> = insts.iter().flat_map(|inst| TARGET.encode(inst, None, 0).unwrap().bytes).collect();
    let ours: String = insts.iter().map(|inst| TARGET.print(inst, &Unit::default()) + "\n").collect();
    bench.write("words", bytes.iter().map(|byte| format!("{byte:#x}\n")).collect::<String>());
    let theirs = String::from_utf8(bench.run("llvm-mc-22 -triple=aarch64 --disassemble words")).unwrap();
    let by_us = |text: &str| assemble(TARGET, text).unwrap_or_else(|it| panic!("{it}: {:.80}", &text[it.offset..]));
    for (text, object) in [(&ours, bench.llvm_mc(TARGET, &ours)), (&ours, by_us(&ours)), (&theirs, by_us(&theirs))] {
        let code = section(&object, ".text");
        assert_eq!(code.len(), bytes.len());
        for (line, (found, wanted)) in text.lines().zip(code.chunks(4).zip(bytes.chunks(4))) {
            assert_eq!(found, wanted, "{line}");
        }
    }
}
