//! RV32 and RV64 with I, M, C, Zba, Zbb, Zbs, Zbkb and Zicond.

mod backend;
mod emulator;
mod encoding;
mod field;
mod forms;
mod loader;
mod print;
mod relocation;
mod syntax;
mod table;

pub use emulator::Emulator;
pub use field::Field;
pub(crate) use relocation::fixup;
pub use relocation::is_within_reach;
pub use table::{Op, Row};

use lockstep_codegen::{
    Arg, Encoded, Inst, Isa, Syntax,
    assembly::{Expr, Relocation, Unit},
};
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

    /// `features` is a list such as `+m,+c,-zba`.
    pub fn with(mut self, features: &str) -> Result<Self, String> {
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
    pub fn with_abi(self, abi: &str) -> Result<Self, String> {
        match abi.strip_prefix(if self.xlen == 32 { "ilp32" } else { "lp64" }) {
            Some("") => self.with("-d"),
            Some("d") => self.with("+f,+d"),
            _ => Err(format!("the ABI `{abi}` is not supported by this back end")),
        }
    }

    fn has(self, extensions: Extensions) -> bool {
        self.extensions.intersects(extensions)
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
