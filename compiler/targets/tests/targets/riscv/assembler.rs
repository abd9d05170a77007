//! Directives, pseudo-instructions and relocations, against `llvm-mc` after linking.

use super::operands::FULL;
use crate::support::{Bench, assemble, section, word};
use lockstep_codegen::{Isa, assembly};
use lockstep_targets::{Emulator, riscv::RiscV};
use rand::{SeedableRng, rngs::SmallRng};

const EVERYTHING: &str = include_str!("../../../../../corpora/assembly/riscv.s");

fn linked(bench: &Bench, object: &[u8]) -> [Vec<u8>; 3] {
    bench.write("unit.o", object);
    bench.run("ld.lld-22 --no-relax -Ttext=0x100000 -Tdata=0x200000 -Tbss=0x400000 --section-start=.rodata=0x300000 unit.o -o unit");
    [".text", ".data", ".rodata"].map(|name| section(&bench.read("unit"), name))
}

#[test]
fn a_file_links_to_the_bytes_that_llvm_gives_and_so_does_its_printed_form() {
    for target in FULL.into_iter().chain([RiscV::base(32), RiscV::base(64)]) {
        let bench = Bench::new();
        let theirs = linked(&bench, &bench.llvm_mc(target, EVERYTHING));
        let ours = linked(&bench, &assemble(target, EVERYTHING).unwrap());
        let [our_code, their_code] =
            [&ours, &theirs].map(|sections| assembly::disassemble(&sections[0], &target).unwrap());
        our_code.lines().zip(their_code.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert_eq!(ours[1..], theirs[1..]);
        let printed = assembly::read(EVERYTHING, &target).unwrap().text(&target);
        assert!(linked(&bench, &bench.llvm_mc(target, &printed)) == theirs, "{target:?}");
    }
}

#[test]
fn li_loads_any_number() {
    let random = &mut SmallRng::seed_from_u64(5);
    for target in FULL {
        for _ in 0..1000 {
            let number = word(random).wrapping_sub(word(random) % 4096) & u64::MAX >> (64 - target.xlen);
            let mut emulator = Emulator::new(target);
            emulator.write(0, &section(&assemble(target, &format!("li a0, {number}")).unwrap(), ".text"));
            while emulator.step().is_ok() {}
            assert_eq!(emulator.registers[10], number);
        }
    }
}

#[test]
fn a_mistake_is_explained_at_its_statement() {
    for (line, message) in [
        ("addi a0, a0, 2048", "from -2048 to 2047"),
        ("slli a0, a0, 32", "from 0 to 31"),
        ("mul a0, a0, a0", "+m"),
        ("ld a0, 0(a0)", "only in RV64"),
        ("add a0, a0", "does not take 2 operands"),
        ("lui a0, %lo(x)", "from 0 to 1048575"),
        ("frob a0", "no instruction"),
        ("j .Lmissing", "not defined"),
        ("j 1b", "no label"),
        ("j far; .zero 0x100000; far:", "out of reach"),
        ("start:", "already defined"),
        ("li a0, 1 << 32", "does not fit"),
        (".byte 256", "does not fit"),
        (".zero 1 << 40", "at most"),
        (".p2align 63", "power of two"),
        (".word 1 / 0", "cannot take"),
        (".set a, b; .set b, a", "itself"),
        (".ascii \"open", "does not end"),
        (".option pop", "no `.option push`"),
    ] {
        let error = assemble(RiscV::base(32), &format!("start:\n{line}\n")).unwrap_err();
        assert!(error.message.contains(message) && error.offset == 7, "{line}: {error:?}");
    }
}

#[test]
fn a_listing_shows_labels_relocations_and_unknown_bytes() {
    let object = assemble(FULL[1], "f: lui a0, %hi(g+4)\nmv a1, a0\n.word 0xffffffff").unwrap();
    let listing = assembly::disassemble(&object, &FULL[1]).unwrap();
    for part in ["f:\n", "lui a0, 0  # R_RISCV_HI20 g+4", "c.mv a1, a0", "<unknown>"] {
        assert!(listing.contains(part), "{listing}");
    }
    assert_eq!(FULL[1].decode(&[0x13]), (None, 4));
}
