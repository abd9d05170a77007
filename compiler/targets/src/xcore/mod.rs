//! XCore, as the XS1 has it: the instructions that compute, access memory and jump.

mod backend;
mod chores;
mod encoding;
mod execute;
mod format;
pub mod packing;
mod relocation;
mod selected;
mod syntax;
mod table;

pub use format::{Field, Format};
pub use table::{Action, Op, Row};

use crate::{Claim, Fresh, InstructionSet};
use lockstep_bits::Word;
use lockstep_codegen::{
    Control, Effect, Encoded, Fixup, Inst, Isa, Patch, Platform, Processor, Routine, Stop, Syntax,
    assembly::{Expr, Relocation, Unit},
    relocatable::Machine,
};
use lockstep_rules::MachineOp;
use object::{Architecture, elf};

pub const REGISTER_NAMES: [&str; 17] =
    ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "cp", "dp", "sp", "lr", "id"];
const R11: u8 = 11;
const CP: u8 = 12;
const DP: u8 = 13;
const SP: u8 = 14;
const LR: u8 = 15;
/// The number of the thread, which can only be read.
const ID: u8 = 16;

/// `add r0, r0, 0`.
const NOP: [u8; 2] = [0, 0x90];
/// How many bytes after `dp` an operand reaches.
const DATA_REACH: i64 = 4 << 16;

static PLATFORM: Platform = Platform {
    save_area: 4,
    thread_copies: Some(8),
    variable_alignment: 4,
    data_prefix: ".dp",
    callee_copies: true,
    returns_on_stack: true,
    routine: |name| match name {
        "__memcpy_4" => Some(Routine::Move { name: "memcpy", align: 4 }),
        "__misaligned_load" => Some(Routine::LoadWord),
        "__misaligned_store" => Some(Routine::StoreWord),
        _ => None,
    },
    ..Platform::PLAIN
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct XCore;

impl InstructionSet for XCore {
    const BASES: &'static [Self] = &[Self];

    fn names(&self) -> &'static [&'static str] {
        &["xcore"]
    }

    fn with(self, features: &str) -> Result<Self, String> {
        let first = features.split(',').map(|it| it.trim().trim_start_matches(['+', '-'])).find(|it| !it.is_empty());
        first.map_or(Ok(self), |name| Err(format!("there is no feature `{name}`; XCore has none")))
    }

    fn with_all_features(self) -> Self {
        self
    }

    fn feature_list(&self) -> String {
        String::new()
    }

    fn samples(self) -> Vec<Self> {
        vec![self]
    }

    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W) {
        selected::meaning(op, operands)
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

    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        packing::claims(fresh)
    }

    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup> {
        relocation::fixup(ty)
    }

    /// Counted from `dp`.
    fn is_linkable<W: Word>(&self, address: &W) -> W {
        address.ult(&address.number(DATA_REACH))
    }

    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], _: u64, value: u64) -> Option<()> {
        relocation::apply(ty, bytes, value)
    }

    fn has_outside_tools(&self) -> bool {
        false
    }

    fn start_up_code(&self) -> &'static str {
        unreachable!("QEMU has no XCore")
    }

    fn qemu_processor(&self) -> String {
        unreachable!("QEMU has no XCore")
    }
}

impl Isa for XCore {
    fn word_bits(&self) -> u32 {
        32
    }

    fn is_big_endian(&self) -> bool {
        false
    }

    fn code_alignment(&self) -> u64 {
        2
    }

    /// The file is laid out like one for Xtensa: of 32 bits, with addends.
    fn elf_header(&self) -> (Architecture, elf::FileFlags) {
        (Architecture::Xtensa, elf::FileFlags(0))
    }

    fn machine(&self) -> Machine {
        Machine::Numbered(elf::EM_XCORE)
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn register_names(&self) -> &'static [&'static str] {
        &REGISTER_NAMES
    }

    fn syntax(&self) -> Box<dyn Syntax> {
        Box::new(syntax::Parser)
    }

    fn preamble(&self) -> String {
        String::new()
    }

    fn print(&self, inst: &Inst, unit: &Unit) -> String {
        syntax::print(inst, unit)
    }

    fn encode(&self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
        encoding::encode(inst, distance, min_len)
    }

    fn decode(&self, bytes: &[u8]) -> (Option<Inst>, usize) {
        encoding::decode(bytes)
    }

    fn has_synonyms(&self) -> bool {
        true
    }

    fn padding(&self, len: usize) -> Vec<u8> {
        [&[0][..len & 1], &NOP.repeat(len / 2)].concat()
    }

    fn data_relocations(&self, value: Expr, len: usize) -> Option<Vec<Relocation>> {
        let symbol = value.plus.filter(|_| len == 4 && value.minus.is_none())?;
        Some(vec![Relocation { offset: 0, ty: relocation::DATUM, symbol, addend: value.addend }])
    }

    fn relocation_name(&self, ty: elf::RelocationType) -> String {
        relocation::name(ty)
    }
}
