//! Outside tools, and operands to try.

use lockstep_codegen::{
    Arg, Inst,
    assembly::{self, Image},
};
use lockstep_targets::riscv::{Extensions, Field, RiscV, Row};
use object::{Object, ObjectSection};
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};
use std::process::Command;

pub const FULL: [RiscV; 2] =
    [RiscV { xlen: 32, extensions: Extensions::IN_TABLE }, RiscV { xlen: 64, extensions: Extensions::IN_TABLE }];

/// A folder in which tools run.
pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// Gives the standard output of a command that must succeed.
    pub fn run(&self, line: &str) -> Vec<u8> {
        let words: Vec<_> = line.split_whitespace().collect();
        let output = Command::new(words[0]).args(&words[1..]).current_dir(self.0.path()).output();
        let output =
            output.unwrap_or_else(|error| panic!("cannot run {}: {error}; scripts/test installs it", words[0]));
        let complaints = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{line}: {}\n{}", output.status, &complaints[..complaints.len().min(2000)]);
        output.stdout
    }

    pub fn llvm_mc(&self, target: RiscV, text: &str) -> Vec<u8> {
        self.write("mc.s", text);
        self.run(&format!(
            "llvm-mc-22 -triple=riscv{} -mattr={} -filetype=obj mc.s -o -",
            target.xlen,
            features(target)
        ))
    }
}

pub fn features(target: RiscV) -> String {
    format!("+{}", target.extensions.names().join(",+"))
}

pub fn assemble(target: RiscV, text: &str) -> Result<Vec<u8>, assembly::Error> {
    let unit = assembly::read(text, &target)?;
    let target = target.with(&unit.features).unwrap();
    Image::new(&unit, &target)?.elf(&target)
}

pub fn section(elf: &[u8], name: &str) -> Vec<u8> {
    object::File::parse(elf).unwrap().section_by_name(name).unwrap().data().unwrap().into()
}

/// A value near a power of two, or any.
pub fn word(random: &mut SmallRng) -> u64 {
    let edge = *[0u64, 0, 32, 64, 1 << 7, 1 << 15, 1 << 31, 1 << 32, 1 << 63].choose(random).unwrap();
    match random.random_range(0..6) {
        0 | 1 => random.random(),
        2 => edge.wrapping_neg(),
        _ => edge.wrapping_add_signed(random.random_range(-1..=1)),
    }
}

/// A row with operands that it can encode: the ends of their ranges, single bits, or any.
pub fn instance(target: RiscV, number: u16, random: &mut SmallRng) -> Inst {
    let mut operand = |field: &Field| loop {
        let (least, greatest, step) = field.range(target.xlen);
        let choices = [
            least,
            greatest,
            0,
            step << random.random_range(0..20),
            random.random_range(least..=greatest) / step * step,
        ];
        let value = *choices.choose(random).unwrap();
        let args = [Arg::Imm(value), Arg::Imm(value & 0xfffff), Arg::Reg(random.random_range(0..32))];
        if let Some(arg) = args.into_iter().find(|&arg| field.encode(arg, target.xlen).is_some()) {
            return arg;
        }
    };
    Inst::new(number, &Row::at(number).format.fields.iter().map(&mut operand).collect::<Vec<_>>())
}

pub fn qemu(target: RiscV) -> String {
    format!("qemu-riscv{0} -cpu rv{0},zbkb=true", target.xlen)
}
