//! x86-64 with the System V ABI: the integer instructions, BMI1, BMI2, LZCNT, POPCNT, and SSE2 as it moves bytes.

mod backend;
mod coding;
mod expand;
mod inline_assembly;
mod meaning;
pub mod registers;
mod relocation;
mod selected;
mod semantics;
mod table;

pub use table::Operation;

use crate::InstructionSet;
use lockstep_bits::Word;
use lockstep_codegen::{
    Control, Effect, Encoded, Fixup, Inst, Isa, Patch, Platform, Processor, Stop, Syntax,
    assembly::{Expr, Reader, Relocation, Unit},
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct X86 {
    pub features: Features,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Features: u8 {
        const BMI = 1;
        const BMI2 = 1 << 1;
        const LZCNT = 1 << 2;
        const MOVBE = 1 << 3;
        const POPCNT = 1 << 4;
    }
}

/// Features that code may leave unused.
const IGNORED_FEATURES: [&str; 17] = [
    "64bit", "adx", "avx", "avx2", "cmov", "cx16", "cx8", "fma", "fxsr", "mmx", "sse", "sse2", "sse3", "sse4.1",
    "sse4.2", "ssse3", "x87",
];

static PLATFORM: Platform = Platform {
    register_bits: |number| registers::FLAGS.contains(&number).then_some(1),
    red_zone: 128,
    counts_from_next: true,
    allows_misaligned: true,
    // LLVM extends an argument to 32 bits, as C compilers do, and a result only as far as the psABI says.
    extended_bits: |width, is_result| match width {
        1 | 8 | 16 if is_result => Some(width.max(8)),
        _ => (width <= 32).then_some(32),
    },
    returns_result_address: true,
    // Both halves of `xmm0` to `xmm7`.
    saved_vectors: &[24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39],
    variadic_bound: Some((registers::RAX, 8)),
    thread_self: Some(0),
    thread_guard: Some(0x28),
    ..Platform::PLAIN
};

impl Features {
    fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }
}

impl InstructionSet for X86 {
    const BASES: &'static [Self] = &[Self { features: Features::empty() }];

    fn names(&self) -> &'static [&'static str] {
        &["x86_64", "amd64"]
    }

    fn with(mut self, features: &str) -> Result<Self, String> {
        for feature in features.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            let name = feature.strip_prefix(['+', '-']).unwrap_or(feature);
            let ignored = IGNORED_FEATURES.contains(&name).then_some(Features::empty());
            let unknown = || format!("there is no feature `{name}`; there are {}", Features::all().names().join(", "));
            let named = Features::from_name(&name.to_ascii_uppercase()).or(ignored).ok_or_else(unknown)?;
            self.features.set(named, !feature.starts_with('-'));
        }
        Ok(self)
    }

    fn with_all_features(self) -> Self {
        Self { features: Features::all() }
    }

    fn feature_list(&self) -> String {
        Vec::from_iter(self.features.names().iter().map(|name| format!("+{name}"))).join(",")
    }

    fn samples(self) -> Vec<Self> {
        vec![self, self.with_all_features()]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        meaning::meaning(op, operands)
    }

    fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        coding::execute(processor, pc, inst, patch.map_or(&[], std::slice::from_ref))
    }

    fn execute_with_all<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patches: &[Patch<P::Word>],
    ) -> Result<Control<P::Word>, Stop> {
        coding::execute(processor, pc, inst, patches)
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    fn is_linkable<W: Word>(&self, address: &W) -> W {
        relocation::fits(address)
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], _: u64, value: u64) -> Option<()> {
        let Fixup::Field { len, .. } = relocation::fixup(ty)? else { return None };
        bytes[..len.into()].copy_from_slice(&value.to_le_bytes()[..len.into()]);
        Some(())
    }

    fn start_up_code(&self) -> &'static str {
        include_str!("start.s")
    }

    fn qemu_processor(&self) -> String {
        "max".into()
    }
}

impl Isa for X86 {
    fn word_bits(&self) -> u32 {
        64
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn code_alignment(&self) -> u64 {
        1
    }

    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        (Architecture::X86_64, elf::FileFlags(0))
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn register_names(&self) -> &'static [&'static str] {
        &registers::NAMES
    }

    fn has_assembler(&self) -> bool {
        false
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(*self)
    }

    fn preamble(&self) -> String {
        String::new()
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        coding::print(inst, unit)
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
        coding::encode(inst, distance, min_len)
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        coding::decode(*self, bytes)
    }

    fn padding(&self, len: usize) -> Vec<u8> {
        vec![0x90; len]
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        let (_, ty) = [(4, elf::R_X86_64_32), (8, elf::R_X86_64_64)].into_iter().find(|(known, _)| *known == len)?;
        let symbol = value.plus.filter(|_| value.minus.is_none())?;
        Some(vec![Relocation { offset: 0, ty, symbol, addend: value.addend }])
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}

/// Only labels and data.
impl Syntax for X86 {
    fn comment(&self) -> &'static str {
        "#"
    }

    fn features(&self) -> String {
        self.feature_list()
    }

    fn instruction(&mut self, _: &str, _: &[&str], _: &mut Reader) -> Result<(), String> {
        Err("x86 instructions are read by llvm-mc".into())
    }

    fn directive(&mut self, _: &str, _: &[&str], _: &mut Reader) -> Option<Result<(), String>> {
        None
    }
}
