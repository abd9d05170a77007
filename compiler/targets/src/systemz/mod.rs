//! z/Architecture from z196 on, as Linux uses it: big-endian, with addresses of 64 bits.

mod action;
mod backend;
mod condition;
mod encoding;
mod execute;
mod field;
mod forms;
mod print;
mod relocation;
mod syntax;
mod table;

pub use action::Action;
pub use field::{Field, Kind, operands};
pub use table::{Op, ROWS, Row};

use crate::InstructionSet;
use lockstep_bits::Word;
use lockstep_codegen::{
    Control, Effect, Encoded, Fixup, Inst, Isa, Patch, Platform, Processor, Stop, Syntax,
    assembly::{Expr, Relocation, Unit},
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

const LINK: u8 = 14;
const STACK: u8 = 15;
/// The access registers 0 and 1, as one word.
const THREAD: u8 = 16;

#[rustfmt::skip]
const REGISTER_NAMES: [&str; 48] = [
    "%r0", "%r1", "%r2", "%r3", "%r4", "%r5", "%r6", "%r7", "%r8", "%r9", "%r10", "%r11", "%r12", "%r13", "%r14", "%r15",
    "%a0:%a1", "cc0", "cc1", "cc3", "", "", "", "", "", "", "", "", "", "", "", "",
    "%f0", "%f1", "%f2", "%f3", "%f4", "%f5", "%f6", "%f7", "%f8", "%f9", "%f10", "%f11", "%f12", "%f13", "%f14", "%f15",
];

static PLATFORM: Platform = Platform {
    register_bits: |number| condition::FLAGS.contains(&number).then_some(1),
    also_saved: &[40, 41, 42, 43, 44, 45, 46, 47],
    save_area: 160,
    wide_in_memory: true,
    allows_misaligned: true,
    // What is wider than a register is passed in memory, as it is.
    extended_bits: |width, _| (width > 64).then_some(width),
    thread_guard: Some(40),
    ..Platform::PLAIN
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SystemZ {
    pub facilities: Facilities,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Facilities: u8 {
        const MISC = 1;
        const CONDITION_2 = 1 << 1;
        const ZERO_BYTE = 1 << 2;
        const MISC_2 = 1 << 3;
        const MISC_3 = 1 << 4;
    }
}

/// LLVM's names, for what z196 has and for each later facility.
const Z196: [&str; 5] = ["distinct-ops", "high-word", "interlocked-access1", "load-store-on-cond", "population-count"];
const FACILITIES: [(&str, Facilities); 5] = [
    ("miscellaneous-extensions", Facilities::MISC),
    ("load-store-on-cond-2", Facilities::CONDITION_2),
    ("load-and-zero-rightmost-byte", Facilities::ZERO_BYTE),
    ("miscellaneous-extensions-2", Facilities::MISC_2),
    ("miscellaneous-extensions-3", Facilities::MISC_3),
];
/// Features that code may leave unused.
const IGNORED_FEATURES: [&str; 8] = [
    "execution-hint",
    "fast-serialization",
    "fp-extension",
    "load-and-trap",
    "miscellaneous-extensions-4",
    "transactional-execution",
    "unaligned-symbols",
    "vector",
];

impl SystemZ {
    pub const Z196: Self = Self { facilities: Facilities::empty() };
    pub const Z15: Self = Self { facilities: Facilities::all() };
}

impl Facilities {
    fn names(self) -> impl Iterator<Item = &'static str> {
        FACILITIES.into_iter().filter(move |(_, facility)| self.contains(*facility)).map(|(name, _)| name)
    }
}

impl InstructionSet for SystemZ {
    const BASES: &'static [Self] = &[Self::Z196];

    fn names(&self) -> &'static [&'static str] {
        &["s390x", "systemz"]
    }

    fn with(mut self, features: &str) -> Result<Self, String> {
        for feature in features.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            let (name, is_on) = (feature.strip_prefix(['+', '-']).unwrap_or(feature), !feature.starts_with('-'));
            match FACILITIES.iter().find(|(known, _)| *known == name) {
                Some(&(_, facility)) => self.facilities.set(facility, is_on),
                None if IGNORED_FEATURES.contains(&name) || (is_on && Z196.contains(&name)) => {}
                None if Z196.contains(&name) => return Err(format!("`{name}` is needed, since z196 is the oldest")),
                None => {
                    let names: Vec<_> = Facilities::all().names().collect();
                    return Err(format!("there is no feature `{name}`; there are {}", names.join(", ")));
                }
            }
        }
        Ok(self)
    }

    fn with_all_features(self) -> Self {
        Self::Z15
    }

    fn feature_list(&self) -> String {
        format!("+{}", Vec::from_iter(Z196.into_iter().chain(self.facilities.names())).join(",+"))
    }

    fn samples(self) -> Vec<Self> {
        vec![Self::Z196, Self::Z15]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        forms::meaning(op, operands)
    }

    fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        execute::execute(processor, pc, inst, patch)
    }

    fn execute_with_all<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patches: &[Patch<P::Word>],
    ) -> Result<Control<P::Word>, Stop> {
        match patches {
            [] | [Patch { offset: relocation::OFFSET, .. }] => self.execute(processor, pc, inst, patches.first()),
            _ => Err(Stop::Illegal),
        }
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    fn is_linkable<W: Word>(&self, address: &W) -> W {
        relocation::is_within_reach(address)
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], _: u64, value: u64) -> Option<()> {
        relocation::apply(ty, bytes, value)
    }

    fn start_up_code(&self) -> &'static str {
        include_str!("start.s")
    }

    fn qemu_processor(&self) -> String {
        "max".into()
    }
}

impl Isa for SystemZ {
    fn word_bits(&self) -> u32 {
        64
    }

    fn is_big_endian(&self) -> bool {
        true
    }

    fn code_alignment(&self) -> u64 {
        2
    }

    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        (Architecture::S390x, elf::FileFlags(0))
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn register_names(&self) -> &'static [&'static str] {
        &REGISTER_NAMES
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(syntax::Parser::new(*self))
    }

    /// The oldest processor that has each facility.
    fn preamble(&self) -> String {
        let (name, _) = syntax::MACHINES.iter().find(|(_, has)| has.contains(self.facilities)).expect("z15 has all");
        format!("\t.machine {name}\n")
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        print::print(inst, unit)
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, _: usize) -> Result<Encoded, String> {
        encoding::encode(inst, distance)
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        encoding::decode(*self, bytes)
    }

    /// `bcr 0, %r7`.
    fn padding(&self, len: usize) -> Vec<u8> {
        vec![7; len]
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        relocation::of_datum(value, len)
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}
