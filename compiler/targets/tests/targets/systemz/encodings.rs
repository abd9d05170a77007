//! Each row's encoding and syntax against `llvm-mc`.

use super::{instance, line};
use crate::support::{Bench, assemble, llvm_flags, section};
use lockstep_codegen::Isa;
use lockstep_targets::systemz::{Kind, ROWS, Row, SystemZ};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

/// With z196 alone, LLVM would reject a row whose facility is not stated.
#[test]
fn each_row_is_encoded_as_llvm_does() {
    for target in [SystemZ::Z196, SystemZ::Z15] {
        let random = &mut SmallRng::seed_from_u64(1);
        let rows = ROWS.iter().filter(|row| row.is_in(target)).flat_map(|row| [row; 20]);
        let insts: Vec<_> = rows.map(|row| instance(row, random)).collect();
        let text: String = insts.iter().map(line).collect();
        let theirs = section(&Bench::new().llvm_mc(target, &text), ".text");
        let mut rest = &theirs[..];
        for inst in &insts {
            let ours = target.encode(inst, None, 0).unwrap().bytes;
            assert_eq!(Some(&ours[..]), rest.split_off(..ours.len()), "{}", line(inst));
        }
        assert!(section(&assemble(target, &text).unwrap(), ".text") == theirs);
    }
}

/// What we decode, LLVM decodes, and its text stands for the same bytes.
#[test]
fn words_near_each_row_decode_as_in_llvm() {
    let (bench, target, random) = (Bench::new(), SystemZ::Z15, &mut SmallRng::seed_from_u64(2));
    let mut known = Vec::new();
    for row in ROWS.iter().flat_map(|row| [row; 30]) {
        let word = (row.bits | random.random::<u64>() >> 16 & !row.mask) ^ 1 << random.random_range(0..48);
        let bytes = (word << 16).to_be_bytes();
        let (Some(inst), len) = target.decode(&bytes) else { continue };
        assert_eq!(target.encode(&inst, None, 0).unwrap().bytes[..], bytes[..len]);
        // LLVM prints a distance as an address.
        if Row::at(inst.row).format.iter().all(|field| field.kind != Kind::Relative) {
            known.extend(&bytes[..len]);
        }
    }
    assert!(known.len() > 30_000);
    bench.write("words", known.iter().map(|byte: &u8| format!("{byte:#x}\n")).collect::<String>());
    let theirs = String::from_utf8(bench.run(&format!("llvm-mc-22 {} --disassemble words", llvm_flags(target))));
    assert!(section(&assemble(target, &theirs.unwrap()).unwrap(), ".text") == known);
}

#[test]
fn a_row_is_decoded_only_with_its_facility() {
    for row in ROWS.iter().filter(|row| !row.is_in(SystemZ::Z196)) {
        let bytes = ((row.bits | 0xc000_c000 & !row.mask) << 16).to_be_bytes();
        assert_eq!(SystemZ::Z15.decode(&bytes).0.map(|inst| inst.row), Some(row.op.into()));
        assert_eq!(SystemZ::Z196.decode(&bytes).0, None, "{}", row.name);
    }
}
