//! Decoding, encoding and printing, by `iced-x86`.
//!
//! The row of an [`Inst`] is its `iced-x86` code. Its first two arguments hold its bytes, since an instruction has many
//! encodings, and a third may be the symbol that one of its fields refers to.

use super::{
    X86,
    relocation::{Reference, fixup},
    semantics::Step,
    table::Operation,
};
use iced_x86::{
    Code, ConstantOffsets, Decoder, DecoderOptions, Encoder, Formatter, GasFormatter, Instruction, OpKind, Register,
    SymbolResolver, SymbolResult,
};
use lockstep_bits::Word;
use lockstep_codegen::{
    Arg, Control, Encoded, Fixup, Inst, Patch, Processor, Stop,
    assembly::{Expr, Relocation, Unit},
};
use object::elf;

const MAX_LEN: usize = 15;

fn packed(code: Code, bytes: &[u8]) -> Inst {
    let mut all = [0; MAX_LEN + 1];
    all[..bytes.len()].copy_from_slice(bytes);
    all[MAX_LEN] = bytes.len() as u8;
    let all = u128::from_le_bytes(all);
    Inst::new(code as u16, &[Arg::Imm(all as i64), Arg::Imm((all >> 64) as i64)])
}

/// Its bytes, what they are at address zero, and where its fields lie.
fn unpacked(inst: &Inst) -> (Encoded, Instruction, ConstantOffsets) {
    let [Arg::Imm(low), Arg::Imm(high), ..] = inst.args[..] else { unreachable!("it starts with its bytes") };
    let all = (u128::from(high as u64) << 64 | u128::from(low as u64)).to_le_bytes();
    let bytes = &all[..all[MAX_LEN].into()];
    let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
    let instruction = decoder.decode();
    (Encoded::of(bytes), instruction, decoder.get_constant_offsets(&instruction))
}

fn bytes_of(instruction: &Instruction) -> Result<Vec<u8>, String> {
    let mut encoder = Encoder::new(64);
    encoder.encode(instruction, 0).map_err(|error| error.to_string())?;
    Ok(encoder.take_buffer())
}

/// One that the compiler has built, with the symbol that it refers to.
pub(super) fn built(instruction: &Instruction, symbol: Option<Arg>) -> Inst {
    let mut inst = packed(instruction.code(), &bytes_of(instruction).expect("the operands suit the code"));
    inst.args.extend(symbol);
    inst
}

pub(super) fn decode(target: X86, bytes: &[u8]) -> (Option<Inst>, usize) {
    let [intel, amd] = [DecoderOptions::NONE, DecoderOptions::AMD].map(|maker| Decoder::new(64, bytes, maker).decode());
    if intel.is_invalid() {
        return (None, 1);
    }
    // The two makers read some prefixes differently.
    let is_known = Operation::of(&intel).is_some_and(|it| target.features.contains(it.needs())) && intel == amd;
    (is_known.then(|| Inst { may_shrink: false, ..packed(intel.code(), &bytes[..intel.len()]) }), intel.len())
}

pub(super) fn encode(inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
    let (mut encoded, mut instruction, fields) = unpacked(inst);
    let Some(&Arg::Symbol { symbol, mut addend, operator }) = inst.args.get(2) else {
        return if inst.may_shrink { bytes_of(&instruction).map(|bytes| Encoded::of(&bytes)) } else { Ok(encoded) };
    };
    let reference = Reference::numbered(operator);
    if let (Reference::Label, Some(distance)) = (reference, distance) {
        instruction.set_near_branch64(distance as u64);
        let mut short = instruction;
        short.as_short_branch();
        let fitting = bytes_of(&short).ok().filter(|bytes| bytes.len() >= min_len);
        return fitting.map_or_else(|| bytes_of(&instruction), Ok).map(|bytes| Encoded::of(&bytes));
    }
    let offset = if fields.has_displacement() { fields.displacement_offset() } else { fields.immediate_offset() };
    encoded.bytes[offset..offset + 4].fill(0);
    if matches!(fixup(reference.ty()), Some(Fixup::Field { is_relative: true, .. })) {
        addend = addend.wrapping_sub((instruction.len() - offset) as i64);
    }
    encoded.relocations.push(Relocation { offset: offset as u64, ty: reference.ty(), symbol, addend });
    Ok(encoded)
}

/// Spells one operand's number.
struct Spelling {
    position: u32,
    text: String,
}

impl SymbolResolver for Spelling {
    fn symbol(&mut self, _: &Instruction, _: u32, at: Option<u32>, number: u64, _: u32) -> Option<SymbolResult<'_>> {
        (at == Some(self.position)).then(|| SymbolResult::with_str(number, &self.text))
    }
}

/// In AT&T's syntax. A jump without a symbol shows its distance.
pub(super) fn print(inst: &Inst, unit: &Unit) -> String {
    let (_, mut instruction, _) = unpacked(inst);
    // A scale without an index means nothing, and has no spelling.
    if instruction.memory_index() == Register::None {
        instruction.set_memory_index_scale(1);
    }
    let spelling = match inst.args.get(2) {
        Some(&Arg::Symbol { symbol, addend, operator }) => {
            let reference = Reference::numbered(operator);
            let memory = instruction.op_kinds().position(|kind| kind == OpKind::Memory);
            let position = memory.map_or(instruction.op_count() - 1, |it| it as u32);
            let (name, suffix) = (unit.show(Expr::symbol(symbol)).to_string(), reference == Reference::ThreadOffset);
            let [suffix, addend] = [(suffix, "@tpoff".into()), (addend != 0, format!("{addend:+}"))]
                .map(|(is_needed, text)| if is_needed { text } else { String::new() });
            // A dollar sign would start an immediate.
            let name = if name.starts_with('$') { format!("({name})") } else { name };
            Some(Spelling { position, text: format!("{name}{suffix}{addend}") })
        }
        _ => (instruction.op0_kind() == OpKind::NearBranch64)
            .then(|| Spelling { position: 0, text: format!(".{:+}", instruction.near_branch64() as i64) }),
    };
    let mut formatter = GasFormatter::with_options(spelling.map(|it| Box::new(it) as _), None);
    let options = formatter.options_mut();
    options.set_rip_relative_addresses(true);
    options.set_space_after_operand_separator(true);
    options.set_signed_immediate_operands(true);
    options.set_uppercase_hex(false);
    let mut text = String::new();
    formatter.format(&instruction, &mut text);
    text
}

/// The only operand of an instruction.
pub(super) fn print_operand(inst: &Inst, unit: &Unit) -> String {
    print(inst, unit).split_once(' ').expect("it has an operand").1.into()
}

pub(super) fn execute<P: Processor>(
    processor: &mut P,
    pc: &P::Word,
    inst: &Inst,
    patches: &[Patch<P::Word>],
) -> Result<Control<P::Word>, Stop> {
    let (_, instruction, fields) = unpacked(inst);
    let next = pc.add(&pc.number(instruction.len() as i64));
    let mut step = Step { processor, instruction, next, displacement: None, immediate: None };
    for patch in patches {
        let Some(Fixup::Field { len, .. } | Fixup::Datum { len }) = fixup(patch.ty) else { return Err(Stop::Illegal) };
        let (field, is_unsigned) = match (patch.offset as usize, len.into()) {
            at if at == (fields.displacement_offset(), fields.displacement_size()) => (&mut step.displacement, false),
            at if at == (fields.immediate_offset(), fields.immediate_size()) => {
                (&mut step.immediate, instruction.code() == Code::Mov_r32_imm32)
            }
            _ => return Err(Stop::Illegal),
        };
        // The linker sees to it that the field holds the whole value, if it is extended as the relocation says.
        let value = patch.base.add(&pc.number(patch.addend));
        let extended = match is_unsigned {
            _ if is_unsigned == (patch.ty == elf::R_X86_64_32) => value,
            true => value.resize(32).resize(64),
            false => value.resize(32).resize_signed(64),
        };
        // An entry of the procedure linkage table does what its function does, but need not be at its address.
        let is_misused = patch.ty == elf::R_X86_64_PLT32 && instruction.op0_kind() != OpKind::NearBranch64;
        if field.replace(extended).is_some() || is_misused {
            return Err(Stop::Illegal);
        }
    }
    step.run()
}
