//! RV32 and RV64 with I, M, C, Zba, Zbb, Zbs, Zbkb and Zicond.

mod backend;
mod encoding;
mod execute;
mod field;
mod forms;
mod print;
mod relocation;
mod syntax;
mod table;

pub use field::Field;
pub use table::{Op, Row};

use crate::InstructionSet;
use lockstep_bits::Word;
use lockstep_codegen::{
    Arg, Control, Effect, Encoded, Fixup, Inst, Isa, Patch, Processor, Stop, Syntax,
    assembly::{Expr, Relocation, Unit},
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

pub const REGISTER_NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "s2",
    "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
];
const ZERO: Arg = Arg::Reg(0);
const RA: Arg = Arg::Reg(1);
const SP: Arg = Arg::Reg(2);
/// The register that a tail call may change.
const T1: Arg = Arg::Reg(6);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RiscV {
    pub xlen: u32,
    pub extensions: Extensions,
}

bitflags::bitflags! {
    /// In the order of an architecture string. F and D only choose the ABI that an object is marked with.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Extensions: u16 {
        const I = 1;
        const M = 1 << 1;
        const F = 1 << 2;
        const D = 1 << 3;
        const C = 1 << 4;
        const ZICOND = 1 << 5;
        const ZBA = 1 << 6;
        const ZBB = 1 << 7;
        const ZBKB = 1 << 8;
        const ZBS = 1 << 9;
    }
}

/// Features that code may leave unused.
const IGNORED_FEATURES: [&str; 10] =
    ["a", "zaamo", "zalrsc", "zicsr", "zifencei", "zmmul", "zcd", "relax", "32bit", "64bit"];

impl Extensions {
    pub const IN_TABLE: Self = Self::all().difference(Self::F).difference(Self::D);

    fn named(name: &str) -> Option<Self> {
        match name {
            "zca" => Some(Self::C),
            "b" => Some(Self::ZBA | Self::ZBB | Self::ZBS),
            "g" => Some(Self::M | Self::F | Self::D),
            _ if IGNORED_FEATURES.contains(&name) => Some(Self::empty()),
            _ => Self::from_name(&name.to_ascii_uppercase()),
        }
    }

    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }
}

impl RiscV {
    pub const fn base(xlen: u32) -> Self {
        Self { xlen, extensions: Extensions::I }
    }

    fn has(self, extensions: Extensions) -> bool {
        self.extensions.intersects(extensions)
    }
}

impl InstructionSet for RiscV {
    const BASES: &'static [Self] = &[Self::base(32), Self::base(64)];

    fn names(&self) -> &'static [&'static str] {
        if self.xlen == 32 { &["riscv32"] } else { &["riscv64"] }
    }

    fn with(mut self, features: &str) -> Result<Self, String> {
        for feature in features.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            let name = feature.strip_prefix(['+', '-']).unwrap_or(feature);
            let unknown =
                || format!("there is no feature `{name}`; there are {}", Extensions::all().names().join(", "));
            self.extensions.set(Extensions::named(name).ok_or_else(unknown)?, !feature.starts_with('-'));
        }
        self.extensions |= Extensions::I;
        Ok(self)
    }

    /// Floats are not compiled, so the ABIs differ only in how an object is marked.
    fn with_abi(self, abi: &str) -> Result<Self, String> {
        match abi.strip_prefix(if self.xlen == 32 { "ilp32" } else { "lp64" }) {
            Some("") => self.with("-d"),
            Some("d") => self.with("+f,+d"),
            _ => Err(format!("the ABI `{abi}` is not supported by this back end")),
        }
    }

    fn with_all_features(self) -> Self {
        Self { extensions: self.extensions | Extensions::IN_TABLE, ..self }
    }

    fn feature_list(&self) -> String {
        format!("+{}", self.extensions.names().join(",+"))
    }

    fn samples(self) -> Vec<Self> {
        vec![
            self,
            Self { extensions: self.extensions | Extensions::M | Extensions::C, ..self },
            self.with_all_features(),
        ]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        backend::meaning(op, operands)
    }

    fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        Self::run(processor, pc, inst, patch)
    }

    fn has_abi_of(&self, flags: elf::FileFlags) -> bool {
        flags.0 & (elf::EF_RISCV_RVE.0 | elf::EF_RISCV_RV64ILP32.0) == 0
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    fn is_linkable<W: Word>(&self, address: &W) -> W {
        relocation::is_within_reach(address)
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], _: u64, value: u64) -> Option<()> {
        relocation::apply(*self, ty, bytes, value)
    }

    fn start_up_code(&self) -> &'static str {
        include_str!("start.s")
    }

    fn qemu_processor(&self) -> String {
        format!("rv{},zbkb=true", self.xlen)
    }
}

impl Isa for RiscV {
    fn word_bits(&self) -> u32 {
        self.xlen
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn code_alignment(&self) -> u64 {
        if self.has(Extensions::C) { 2 } else { 4 }
    }

    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        let float_abi = if self.has(Extensions::D) { elf::EF_RISCV_FLOAT_ABI_DOUBLE.0 } else { 0 };
        let compressed = if self.has(Extensions::C) { elf::EF_RISCV_RVC.0 } else { 0 };
        (
            if self.xlen == 32 { Architecture::Riscv32 } else { Architecture::Riscv64 },
            elf::FileFlags(float_abi | compressed),
        )
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(syntax::Parser::new(*self))
    }

    fn preamble(&self) -> String {
        // A linker that relaxes would take the offset of a thread-local symbol for its address.
        format!("\t.attribute arch, \"rv{}{}\"\n\t.option norelax\n", self.xlen, self.extensions.names().join("_"))
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        print::print(inst, unit)
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
        encoding::encode(*self, inst, distance, min_len)
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        encoding::decode(*self, bytes)
    }

    fn padding(&self, len: usize) -> Vec<u8> {
        let (short_nop, nop) = ([1, 0], [0x13, 0, 0, 0]);
        let odd = if self.has(Extensions::C) { &short_nop[..len & 2] } else { &[0, 0][..len & 2] };
        [&[0][..len & 1], odd, &nop.repeat(len / 4)].concat()
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        relocation::of_datum(value, len)
    }

    fn register_names(&self) -> &'static [&'static str] {
        &REGISTER_NAMES
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}
