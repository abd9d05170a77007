//! AArch64: the base integer set, with the procedure call standard of ELF systems.

mod abi;
mod alias;
mod backend;
mod bitfield;
mod chores;
mod claims;
mod encoding;
mod execute;
mod field;
mod meaning;
mod print;
mod register;
mod relocation;
mod row;
mod selectable;
mod syntax;
mod table;

pub use field::{Field, Kind, Range};
pub use register::{Bank, SP, ZERO};
pub use row::{Amount, Change, Meaning, Mode, Row};

use crate::{Claim, Fresh, InstructionSet};
use lockstep_bits::Word;
use lockstep_codegen::{
    Control, Effect, Encoded, Fixup, Inst, Isa, Patch, Platform, Processor, Stop, Syntax,
    assembly::{Expr, Relocation, Unit},
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AArch64 {
    /// Compiled code makes no misaligned access.
    pub is_strict: bool,
}

const STRICT: &str = "strict-align";
/// Features that code may leave unused, besides the versions such as `v8.2a`.
const IGNORED_FEATURES: [&str; 14] = [
    "aes",
    "crc",
    "crypto",
    "cssc",
    "fmv",
    "fp-armv8",
    "lse",
    "neon",
    "outline-atomics",
    "rcpc",
    "reserve-x18",
    "sha2",
    "sve",
    "sve2",
];

impl InstructionSet for AArch64 {
    const BASES: &'static [Self] = &[Self { is_strict: false }];

    fn names(&self) -> &'static [&'static str] {
        &["aarch64", "arm64"]
    }

    fn with(mut self, features: &str) -> Result<Self, String> {
        for feature in features.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            let name = feature.strip_prefix(['+', '-']).unwrap_or(feature);
            let version = name.strip_prefix('v').and_then(|rest| rest.strip_suffix('a'));
            if name == STRICT {
                self.is_strict = !feature.starts_with('-');
            } else if !IGNORED_FEATURES.contains(&name) && version.is_none_or(|it| it.parse::<f32>().is_err()) {
                return Err(format!(
                    "there is no feature `{name}`; there are {STRICT}, {}",
                    IGNORED_FEATURES.join(", ")
                ));
            }
        }
        Ok(self)
    }

    fn with_abi(self, abi: &str) -> Result<Self, String> {
        (abi == "aapcs").then_some(self).ok_or_else(|| format!("the ABI `{abi}` is not supported by this back end"))
    }

    fn with_all_features(self) -> Self {
        Self::default()
    }

    fn feature_list(&self) -> String {
        if self.is_strict { format!("+{STRICT}") } else { String::new() }
    }

    fn samples(self) -> Vec<Self> {
        vec![self]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        selectable::meaning(op, operands)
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

    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        claims::claims(fresh)
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    fn is_linkable<W: Word>(&self, address: &W) -> W {
        relocation::is_within_reach(address)
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], place: u64, value: u64) -> Option<()> {
        relocation::apply(ty, bytes, place, value)
    }

    fn start_up_code(&self) -> &'static str {
        include_str!("start.s")
    }

    fn qemu_processor(&self) -> String {
        "cortex-a57".into()
    }
}

impl Isa for AArch64 {
    fn word_bits(&self) -> u32 {
        64
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn code_alignment(&self) -> u64 {
        4
    }

    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        (Architecture::Aarch64, elf::FileFlags(0))
    }

    fn platform(&self) -> &'static Platform {
        if self.is_strict { &abi::STRICT_PLATFORM } else { &abi::PLATFORM }
    }

    fn register_names(&self) -> &'static [&'static str] {
        &register::NAMES
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(syntax::Parser)
    }

    fn preamble(&self) -> String {
        String::new()
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        print::print(inst, unit)
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, _: usize) -> Result<Encoded, String> {
        encoding::encode(inst, distance)
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        (bytes.first_chunk().and_then(|&bytes| encoding::decode(u32::from_le_bytes(bytes))), 4)
    }

    fn padding(&self, len: usize) -> Vec<u8> {
        [vec![0; len % 4], [0x1f, 0x20, 0x03, 0xd5].repeat(len / 4)].concat()
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        relocation::of_datum(value, len)
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}
