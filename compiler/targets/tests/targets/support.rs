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

    pub fn output(&self, line: &str) -> std::process::Output {
        let words: Vec<_> = line.split_whitespace().collect();
        let output = Command::new(words[0]).args(&words[1..]).current_dir(self.0.path()).output();
        output.unwrap_or_else(|error| panic!("cannot run {}: {error}; scripts/test installs it", words[0]))
    }

    /// Gives the standard output of a command that must succeed.
    pub fn run(&self, line: &str) -> Vec<u8> {
        let output = self.output(line);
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
    format!("qemu-{} -cpu {}", target.qemu_architecture(), target.qemu_processor())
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

/// Runs `corpora/programs/abi.c` with our code on one side of each call and clang's on the other, through each assembler
/// and linker. The first target, which has no features, gets unoptimised IR. `gnu` are the commands of `as` and `ld`.
pub fn links_with_clangs_code<T: InstructionSet>(targets: [T; 2], flags: &str, [gnu_as, gnu_ld]: [&str; 2]) {
    let (bench, clang) = (Bench::new(), format!("clang-22 {flags} -ffreestanding -fno-pic -ftls-model=local-exec -w"));
    bench.write("abi.c", include_str!("../../../../corpora/programs/abi.c"));
    bench.write("runtime.c", include_str!("../../../../corpora/programs/runtime.c"));
    bench.run(&format!("{clang} -O1 -c runtime.c"));
    for (ours, theirs) in [("-DCALLER", "-DCALLEES"), ("-DCALLEES", "-DCALLER")] {
        bench.run(&format!("{clang} -O1 -c abi.c {theirs} -o theirs.o"));
        for (target, level) in targets.into_iter().zip(["-O0", "-O2 -fno-vectorize -fno-slp-vectorize"]) {
            let ir = bench.run(&format!("{clang} {level} -S -emit-llvm abi.c {ours} -o -"));
            let unit = compile(target, str::from_utf8(&ir).unwrap()).unwrap().unit;
            let (object, text) = (Image::new(&unit, &target).unwrap().elf(&target).unwrap(), unit.text(&target));
            let is_same = || section(&assemble(targets[0], &text).unwrap(), ".text") == section(&object, ".text");
            assert!(!target.has_assembler() || is_same());
            bench.write("ours.o", object);
            bench.write("llvm.o", bench.llvm_mc(target, &text));
            bench.write("ours.s", text);
            bench.run(&format!("{gnu_as} ours.s -o gnu.o"));
            for (linker, object) in [("ld.lld-22", "ours"), (gnu_ld, "ours"), ("ld.lld-22", "llvm"), (gnu_ld, "gnu")] {
                bench.run(&format!("{linker} {object}.o theirs.o runtime.o -o program"));
                bench.run(&format!("{} program", qemu(target)));
            }
        }
    }
}
