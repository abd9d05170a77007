//! Each row's encoding and syntax against `llvm-mc`.

use super::operands::{FULL, instance};
use crate::support::{Bench, assemble, llvm_flags, section};
use lockstep_codegen::{Isa, assembly::Unit};
use lockstep_targets::riscv::{Extensions, RiscV, Row};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

#[test]
fn each_row_is_encoded_and_compressed_as_llvm_does() {
    let uncompressed = FULL.map(|target| RiscV { extensions: target.extensions - Extensions::C, ..target });
    for target in FULL.into_iter().chain(uncompressed) {
        let random = &mut SmallRng::seed_from_u64(1);
        let rows = Row::all().filter(|(_, row)| row.is_in(target)).flat_map(|(number, _)| [number; 60]);
        let insts: Vec<_> = rows.map(|number| instance(target, number, random)).collect();
        let insts: Vec<_> = insts.iter().cloned().chain(insts.iter().map(RiscV::expand)).collect();
        let lines: Vec<_> = insts.iter().map(|inst| target.print(inst, &Unit::default()) + "\n").collect();
        let theirs = section(&Bench::new().llvm_mc(target, &lines.concat()), ".text");
        let mut rest = &theirs[..];
        for (inst, line) in insts.iter().zip(&lines) {
            let ours = target.encode(inst, None, 0).unwrap().bytes;
            assert_eq!(ours[..], rest[..ours.len()], "{line} on {target:?}");
            rest = &rest[ours.len()..];
        }
        assert!(section(&assemble(target, &lines.concat()).unwrap(), ".text") == theirs);
    }
}

/// What we decode, LLVM decodes, and both texts stand for the same bytes.
#[test]
fn all_short_words_and_random_long_ones_decode_as_in_llvm() {
    for target in FULL {
        let (bench, random) = (Bench::new(), &mut SmallRng::seed_from_u64(2));
        let near_rows = Row::all().filter(|(_, row)| row.size() == 4).flat_map(|(_, row)| [row; 100]);
        let long: Vec<_> = near_rows
            .map(|row| (row.bits | random.random::<u32>() & !row.mask) ^ 1 << random.random_range(2..32))
            .collect();
        let words = (0..=0xffff).filter(|word| word & 3 != 3).chain(long).map(u32::to_le_bytes);
        let (mut known, mut ours) = (Vec::new(), String::new());
        for bytes in words {
            if let (Some(inst), len) = target.decode(&bytes) {
                assert_eq!(target.encode(&inst, None, 0).unwrap().bytes[..], bytes[..len]);
                known.extend(&bytes[..len]);
                ours += &(target.print(&inst, &Unit::default()) + "\n");
            }
        }
        assert!(known.len() > 80_000);
        bench.write("words", known.iter().map(|byte: &u8| format!("{byte:#x}\n")).collect::<String>());
        let flags = llvm_flags(target) + " -M no-aliases";
        let theirs = String::from_utf8(bench.run(&format!("llvm-mc-22 {flags} --disassemble words"))).unwrap();
        assert_eq!(theirs.lines().count(), ours.lines().count());
        assert!(assemble(target, &theirs).unwrap() == assemble(target, &ours).unwrap());
    }
}

#[test]
fn a_row_is_decoded_only_with_its_extension() {
    for target in FULL {
        for (number, row) in Row::all().filter(|(_, row)| row.is_in(target) && row.extensions != Extensions::I) {
            let word = target.word(&instance(target, number, &mut SmallRng::seed_from_u64(3))).unwrap();
            assert_eq!(RiscV::base(target.xlen).decode(&word.to_le_bytes()).0, None, "{}", row.name);
        }
    }
}
