//! Thumb, as ARMv7-M has it. The assembler and the disassembler also know the subset of ARMv6-M.

mod backend;
mod chores;
mod encoding;
mod execute;
mod field;
mod meaning;
mod operators;
mod print;
mod relocation;
mod row;
mod statement;
mod syntax;
mod table;
mod two_operands;

pub use field::{Field, Kind, Role, members};
pub use meaning::{CONDITIONS, Op};
pub use row::{Indexing, Row};
pub use statement::Statement;
pub use two_operands::conversion_claims;

use crate::{Claim, Fresh, InstructionSet};
use lockstep_bits::Word;
use lockstep_codegen::{
    Control, Effect, Encoded, Fixup, Inst, Isa, Patch, Platform, Processor, Stop, Syntax,
    assembly::{Expr, Relocation, Unit},
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

/// After the sixteen come the flags, the state of an IT block, and what `__aeabi_read_tp` returns.
pub const REGISTER_NAMES: [&str; 22] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc", "N", "Z", "C",
    "V", "IT", "tp",
];
const IP: u8 = 12;
const SP: u8 = 13;
const LR: u8 = 14;
const PC: u8 = 15;
const FLAGS: u8 = 16;
const CARRY: u8 = FLAGS + 2;
const BLOCK: u8 = 20;
const THREAD: u8 = 21;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thumb {
    pub has_thumb_2: bool,
    /// Each access is aligned to its size.
    pub is_strict: bool,
}

impl Thumb {
    pub const V6M: Self = Self { has_thumb_2: false, is_strict: false };
    pub const V7M: Self = Self { has_thumb_2: true, is_strict: false };
}

impl InstructionSet for Thumb {
    const BASES: &'static [Self] = &[Self::V7M];

    fn names(&self) -> &'static [&'static str] {
        if self.has_thumb_2 { &["thumbv7m", "armv7m", "thumbv6m", "armv6m"] } else { &["thumbv6m"] }
    }

    fn named(self, name: &str) -> Self {
        if name.ends_with("v6m") { Self::V6M } else { self }
    }

    fn with(mut self, features: &str) -> Result<Self, String> {
        for feature in features.split(',').map(str::trim).filter(|feature| !feature.is_empty()) {
            match feature.strip_prefix(['+', '-']).unwrap_or(feature) {
                "thumb2" => self.has_thumb_2 = !feature.starts_with('-'),
                "strict-align" => self.is_strict = !feature.starts_with('-'),
                name => return Err(format!("there is no feature `{name}`; there are thumb2, strict-align")),
            }
        }
        Ok(self)
    }

    fn with_abi(self, abi: &str) -> Result<Self, String> {
        let is_known = ["aapcs", "aapcs-linux"].contains(&abi);
        is_known.then_some(self).ok_or_else(|| format!("the ABI `{abi}` is not supported by this back end"))
    }

    /// ARMv6-M stays as it is, since it would fault where ARMv7-M does not.
    fn with_all_features(self) -> Self {
        self
    }

    fn feature_list(&self) -> String {
        format!(
            "{}thumb2{}",
            if self.has_thumb_2 { '+' } else { '-' },
            if self.is_strict { ",+strict-align" } else { "" }
        )
    }

    fn samples(self) -> Vec<Self> {
        vec![self]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        operators::meaning(op, operands)
    }

    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        conversion_claims(&Statement::converted, fresh)
    }

    fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop> {
        execute::run(processor, pc, inst, patch)
    }

    fn has_abi_of(&self, flags: elf::FileFlags) -> bool {
        flags.0 & elf::EF_ARM_EABIMASK == elf::EF_ARM_EABI_VER5.0
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    fn is_linkable<W: Word>(&self, address: &W) -> W {
        address.truth(true)
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], _: u64, value: u64) -> Option<()> {
        relocation::apply(ty, bytes, value)
    }

    fn start_up_code(&self) -> &'static str {
        include_str!("start.s")
    }

    fn qemu_architecture(&self) -> &'static str {
        "arm"
    }

    /// QEMU 7 cannot start a Linux program on a processor of the M profile. This one has each row of the table.
    fn qemu_processor(&self) -> String {
        "cortex-a15".into()
    }
}

impl Isa for Thumb {
    fn word_bits(&self) -> u32 {
        32
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn code_alignment(&self) -> u64 {
        2
    }

    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        (Architecture::Arm, elf::EF_ARM_EABI_VER5)
    }

    fn platform(&self) -> &'static Platform {
        if self.is_strict { &backend::STRICT_PLATFORM } else { &backend::PLATFORM }
    }

    fn register_names(&self) -> &'static [&'static str] {
        &REGISTER_NAMES
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(syntax::Parser::new(*self))
    }

    fn preamble(&self) -> String {
        format!("\t.syntax unified\n\t.arch armv{}-m\n\t.thumb\n", if self.has_thumb_2 { 7 } else { 6 })
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        print::print(inst, unit)
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
        self.encode_one(inst, distance, min_len)
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        self.decode_one(bytes)
    }

    fn decode_in(&self, code: &[u8], offset: usize) -> (Option<Inst>, usize) {
        self.decode_in_block(code, offset)
    }

    fn distance_alignment(&self, inst: &Inst) -> u64 {
        if inst.row != encoding::THREAD_WORD && Row::at(inst.row).is_literal() { 4 } else { 1 }
    }

    fn mapping_symbols(&self) -> Option<[&'static str; 2]> {
        Some(["$t", "$d"])
    }

    fn padding(&self, len: usize) -> Vec<u8> {
        let nop = if self.has_thumb_2 { [0, 0xbf] } else { [0xc0, 0x46] };
        [&[0][..len % 2], &nop.repeat(len / 2)].concat()
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        let symbol = value.plus.filter(|_| value.minus.is_none() && len == 4)?;
        Some(vec![Relocation { offset: 0, ty: elf::R_ARM_ABS32, symbol, addend: value.addend }])
    }

    fn take_addend(&self, ty: elf::RelocationType, bytes: &mut [u8]) -> Option<i64> {
        relocation::take_addend(ty, bytes)
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}
