//! Outside tools, and what the tests of all targets do.

use lockstep_codegen::{
    Compiled, Compiler, Error,
    assembly::{self, Image},
};
use lockstep_targets::{InstructionSet, Target};
use object::{Object, ObjectSection};
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};
use std::process::Command;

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

    pub fn llvm_mc(&self, target: impl InstructionSet, text: &str) -> Vec<u8> {
        self.write("mc.s", text);
        self.run(&format!("llvm-mc-22 {} -filetype=obj mc.s -o -", llvm_flags(target)))
    }
}

pub fn llvm_flags(target: impl InstructionSet) -> String {
    format!("-triple={} -mattr={}", target.names()[0], target.feature_list())
}

pub fn qemu(target: impl InstructionSet) -> String {
    format!("qemu-{} -cpu {}", target.names()[0], target.qemu_processor())
}

pub fn compile(target: impl InstructionSet, text: &str) -> Result<Compiled, Error> {
    let (mut module, compiler) = (lockstep_ir::read(text).unwrap(), Compiler::new(&target));
    compiler.adopt(&mut module).and_then(|()| compiler.compile(&module))
}

pub fn assembly(target: impl InstructionSet, text: &str) -> String {
    compile(target, text).unwrap().unit.text(&target)
}

pub fn run(target: impl InstructionSet + Into<Target>, text: &str, buffer: &mut [u8]) {
    let unit = compile(target, text).unwrap().unit;
    let object = Image::new(&unit, &target).unwrap().elf(&target).unwrap();
    target.into().run(&lockstep_codegen::relocatable::Object::read(&object).unwrap(), "f", buffer, 1_000_000).unwrap();
}

pub fn assemble(target: impl InstructionSet, text: &str) -> Result<Vec<u8>, Error> {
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
