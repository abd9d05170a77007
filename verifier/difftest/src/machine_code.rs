//! A compiled module, and the ways to judge one of its functions: by proof, under emulation and under QEMU.

use crate::{
    Dice, Qemu,
    emulated::{Driven, MAX_INSTRUCTIONS, Trial},
};
use lockstep_codegen::{
    Compiler, Hints,
    assembly::{self, Image},
    relocatable::Object,
};
use lockstep_ir::{Module, Name};
use lockstep_machine::Program;
use lockstep_refine::{Checker, Verdict};
use lockstep_targets::{Failure, Target};
use std::{collections::BTreeMap, sync::Arc};

/// How many changes of one instruction are tried for one that is still an instruction.
const MAX_MUTATIONS: usize = 16;

#[derive(Clone)]
pub struct MachineCode {
    pub driven: Arc<Driven>,
    pub target: Target,
    /// An ELF object with the code of the driven module.
    pub object: Vec<u8>,
    hints: BTreeMap<Name, Hints>,
    /// How often each rule was applied, if the compiler says.
    pub firings: BTreeMap<Name, u64>,
}

impl MachineCode {
    pub fn new(driven: Driven, target: Target, object: Vec<u8>) -> Self {
        Self { driven: driven.into(), target, object, hints: BTreeMap::new(), firings: BTreeMap::new() }
    }

    /// From what another compiler printed: an object, or assembly for a target that has no other assembler.
    pub fn from_outside(driven: Driven, target: Target, mut code: Vec<u8>) -> Result<Self, String> {
        if !target.has_outside_tools() && assembly::elf_architecture(&code).is_none() {
            code = target.assemble(&String::from_utf8_lossy(&code)).map_err(|error| error.message)?;
        }
        Ok(Self::new(driven, target, code))
    }

    /// By Lockstep's own back end. An error is why the module was not compiled.
    pub fn compile(module: &Module, target: Target, compiler: &Compiler<'_>) -> Result<Self, String> {
        let driven = Driven::new(module, target)?;
        let compiled = compiler.compile(&driven.module).map_err(|error| error.message)?;
        let object = Image::new(&compiled.unit, target.backend()).and_then(|image| image.elf(target.backend()));
        let code = Self::new(driven, target, object.map_err(|error| error.message)?);
        Ok(Self { hints: compiled.hints, firings: compiled.firings, ..code })
    }

    /// An error says what is wrong with the object.
    pub fn program(&self) -> Result<Program<'_>, String> {
        Ok(Program::new(&self.driven.module, &self.object, self.target.with_all_features())?
            .with_hints(self.hints.clone()))
    }

    pub fn validate(&self, checker: &mut Checker, function: &str) -> Verdict {
        match (self.program(), self.driven.module.global(function)) {
            (Ok(program), Some(id)) => program.check(checker, id),
            (Err(message), _) => Verdict::Error(message),
            (_, None) => Verdict::Error(format!("there is no @{function}")),
        }
    }

    /// Runs a function on `runs` inputs, which `seed` decides.
    pub fn emulate(&self, function: &str, runs: usize, seed: u64) -> Trial {
        let object = match Object::read(&self.object) {
            Ok(object) => object,
            Err(message) => return Trial::NotRun(message),
        };
        let mut run = |driver: &str, buffer: &mut [u8]| match self.target.run(&object, driver, buffer, MAX_INSTRUCTIONS)
        {
            // Another compiler may use what the table lacks, such as floating point.
            Err(Failure::Unlisted(_)) if self.hints.is_empty() => {
                Err(Failure::Unresolved("an instruction without a model".into()))
            }
            outcome => outcome,
        };
        self.driven.try_function(function, runs, seed, &mut run)
    }

    /// As [`Self::emulate`], on the same inputs.
    pub fn run_under(&self, qemu: &Qemu, function: &str, runs: usize, seed: u64) -> Trial {
        let mut executable = None;
        let mut run = |driver: &str, buffer: &mut [u8]| {
            let linked = executable.get_or_insert_with(|| qemu.link(self.target, &self.object, driver));
            linked.as_ref().map_err(Failure::clone)?.run(buffer)
        };
        self.driven.try_function(function, runs, seed, &mut run)
    }

    /// With one bit of one of the function's instructions flipped, so that it is another instruction.
    pub fn mutant(&self, function: &str, dice: &mut Dice<'_>) -> Option<Self> {
        let (isa, object) = (self.target.backend(), Object::read(&self.object).ok()?);
        let symbol = object.symbols.iter().find(|symbol| symbol.name == function)?;
        let place = symbol.place()?;
        let start = (object.sections[place.section].file_offset + place.offset) as usize;
        let (mut instructions, mut at) = (Vec::new(), start);
        while at < start + symbol.size as usize {
            instructions.push(at..at + isa.decode(&self.object[at..]).1);
            at = instructions.last()?.end;
        }
        let bytes = instructions.get(dice.below(instructions.len().max(1)))?.clone();
        (0..MAX_MUTATIONS).find_map(|_| {
            let mut mutant = self.clone();
            mutant.object[bytes.start + dice.below(bytes.len())] ^= 1 << dice.below(8);
            matches!(isa.decode(&mutant.object[bytes.clone()]), (Some(_), len) if len == bytes.len()).then_some(mutant)
        })
    }
}
