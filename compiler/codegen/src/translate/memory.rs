//! Loads, stores and stack objects. Each access is split into pieces of at most a register, which
//! are aligned if the target needs that.

use super::{Leaves, Object, Translator};
use crate::{
    Fallible,
    dag::{Extension, Kind, Slot, as_number, number},
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Access, BinaryOp::*, Body, CastOp, Flags, Instruction, IntPredicate, Opcode, Operand, Type, Value};
use lockstep_rules::NodeOp;

/// Where an access goes, and what is known of the address.
#[derive(Clone)]
pub(super) struct Pointer {
    pub address: Operand,
    pub align: u64,
    pub is_volatile: bool,
    /// The register whose base is added.
    pub segment: Option<u8>,
}

/// For each value, whether some user extends it with zeros, and whether some user needs its sign.
pub(super) fn extensions(body: &Body) -> SecondaryMap<Value, [bool; 2]> {
    use IntPredicate::*;
    let mut extended = SecondaryMap::<_, [bool; 2]>::new();
    for (_, user) in body.instructions() {
        let signed = match user.opcode {
            Opcode::Cast(CastOp::ZExt) => false,
            Opcode::Cast(CastOp::SExt) | Opcode::Binary(AShr | SDiv | SRem) | Opcode::ICmp(Sgt | Sge | Slt | Sle) => {
                true
            }
            _ => continue,
        };
        user.locals().for_each(|value| extended[value][usize::from(signed)] = true);
    }
    extended
}

fn alignment_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

impl Pointer {
    pub fn plain(address: Operand, align: u64) -> Self {
        Self { address, align, is_volatile: false, segment: None }
    }
}

impl Translator<'_> {
    pub(super) fn word_len(&self) -> u64 {
        u64::from(self.word_bits / 8)
    }

    pub(super) fn advanced(&mut self, pointer: &Pointer, offset: u64) -> Pointer {
        let (address, align) = (self.offset(&pointer.address, offset as i64), alignment_at(pointer.align, offset));
        Pointer { address, align, ..*pointer }
    }

    /// The offset and length of each access that these bytes take.
    pub(super) fn pieces(&self, len: u64, align: u64) -> impl Iterator<Item = (u64, u8)> + use<> {
        let limit = if self.context.backend.platform().allows_misaligned { u64::MAX } else { align };
        let (longest, mut offset) = (limit.min(self.word_len()), 0);
        std::iter::from_fn(move || {
            let piece = longest.min(1 << (len - offset).checked_ilog2()?);
            offset += piece;
            Some((offset - piece, piece as u8))
        })
    }

    /// The pieces of an integer, each with how many less significant bytes there are. None lies in two registers.
    fn integer_pieces(&self, len: u64, align: u64) -> Vec<((u64, u8), u64)> {
        if !self.context.backend.is_big_endian() {
            return self.pieces(len, align).map(|piece| (piece, piece.0)).collect();
        }
        let pieces = self.pieces(len, alignment_at(align, len));
        pieces.map(|(below, piece_len)| ((len - below - u64::from(piece_len), piece_len), below)).collect()
    }

    /// A node that runs after all earlier ones with effects.
    pub(super) fn effect(&mut self, kind: Kind, operands: impl IntoIterator<Item = Operand>) -> Value {
        self.dag.place.position += 1;
        let value = self.dag.word(kind, operands);
        self.dag.place.position += 1;
        self.dag.place.effects += 1;
        self.dag.keep(value)
    }

    pub(super) fn load_piece(&mut self, pointer: &Pointer, (offset, len): (u64, u8), signed: bool) -> Operand {
        let kind = Kind::node(NodeOp::Load { len, signed: signed || u64::from(len) == self.word_len() });
        let address = self.offset(&pointer.address, offset as i64);
        if !pointer.is_volatile
            && u64::from(len) == self.word_len()
            && self.holds_thread_pointer(&address, pointer.segment)
        {
            return self.thread_pointer();
        }
        let address = [self.in_segment(address, pointer.segment)];
        if pointer.is_volatile { self.effect(kind, address) } else { self.dag.word(kind, address) }.into()
    }

    pub(super) fn store_piece(&mut self, pointer: &Pointer, (offset, len): (u64, u8), word: Operand) {
        let address = self.offset(&pointer.address, offset as i64);
        let address = self.in_segment(address, pointer.segment);
        self.effect(Kind::node(NodeOp::Store { len }), [word, address]);
    }

    /// `signed` only says which extension of the last piece is likely to be of use.
    pub(super) fn load(&mut self, pointer: &Pointer, width: u32, signed: bool) -> Operand {
        let (len, word_len) = (u64::from(width.div_ceil(8)), self.word_len());
        let mut words = vec![number(self.word_bits, 0); self.word_count(width)];
        for (piece @ (_, piece_len), below) in self.integer_pieces(len, pointer.align) {
            let loaded = self.load_piece(pointer, piece, signed && below + u64::from(piece_len) == len);
            let word = &mut words[(below / word_len) as usize];
            *word = match below % word_len {
                0 => loaded,
                within => {
                    let shifted = self.with_number(Shl, &loaded, 8 * within as i64);
                    self.binary(Or, word, &shifted)
                }
            };
        }
        self.join(&words, width)
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: &Operand) {
        let (width, word_len) = (self.dag.width(value), self.word_len());
        let words = self.split(value, if width.is_multiple_of(8) { Extension::Any } else { Extension::Zero(width) });
        for (piece, below) in self.integer_pieces(width.div_ceil(8).into(), pointer.align) {
            let word = self.with_number(LShr, &words[(below / word_len) as usize], 8 * (below % word_len) as i64);
            self.store_piece(pointer, piece, word);
        }
    }

    pub(super) fn load_all(&mut self, pointer: &Pointer, ty: &Type, signed: impl Fn(u32) -> bool) -> Fallible<Leaves> {
        let scalars = self.scalars(ty)?;
        let load = |scalar: &super::value::Scalar| {
            let pointer = self.advanced(pointer, scalar.offset);
            self.load(&pointer, scalar.width, signed(scalar.width))
        };
        Ok(scalars.iter().map(load).collect())
    }

    pub(super) fn store_all(&mut self, pointer: &Pointer, value: &Operand) -> Fallible<()> {
        for (scalar, leaf) in self.scalars(self.body.type_of(value))?.iter().zip(self.leaves(value)?) {
            let pointer = self.advanced(pointer, scalar.offset);
            self.store(&pointer, &leaf);
        }
        Ok(())
    }

    fn pointer(&mut self, address: &Operand, access: &Access, ty: &Type, flags: Flags) -> Fallible<Pointer> {
        if access.atomic.is_some() {
            return Err("an atomic access".into());
        }
        let align = access.align.unwrap_or_else(|| self.context.module.layout.abi_align(ty));
        let segment = self.segment_of(self.body.type_of(address));
        Ok(Pointer { address: self.scalar(address)?, align, is_volatile: flags.contains(Flags::VOLATILE), segment })
    }

    pub(super) fn load_instruction(&mut self, value: Value, access: &Access) -> Fallible<Leaves> {
        let (Instruction { operands, ty, flags, .. }, [zeros, sign]) = (&self.body.values[value], self.extended[value]);
        let (pointer, has_words) = (self.pointer(&operands[0], access, ty, *flags)?, self.has_words());
        self.load_all(&pointer, ty, |width| sign || (!zeros && width == 32 && has_words))
    }

    pub(super) fn store_instruction(&mut self, store: &Instruction, access: &Access) -> Fallible<()> {
        let pointer = self.pointer(&store.operands[1], access, self.body.type_of(&store.operands[0]), store.flags)?;
        self.store_all(&pointer, &store.operands[0])
    }

    /// Whether 32-bit values are best kept sign-extended.
    pub(super) fn has_words(&self) -> bool {
        self.dag.profile.features.contains(&"words")
    }

    pub(super) fn slot(&mut self, slot: Slot) -> Operand {
        self.dag.word(Kind::Slot(slot), []).into()
    }

    /// An object that is aligned more strictly than the stack gets room to round its address up.
    pub(super) fn new_object(&mut self, size: u64, align: u64, source: Option<Value>) -> Pointer {
        let slack = align.saturating_sub(self.context.backend.stack_alignment());
        let source = source.filter(|_| slack == 0);
        self.outline.objects.push(Object { size: size.saturating_add(slack), align: align - slack, source });
        let start = self.slot(Slot::Object(self.outline.objects.len() - 1));
        Pointer::plain(if slack == 0 { start } else { self.round_up(&start, align) }, align)
    }

    fn round_up(&mut self, value: &Operand, align: u64) -> Operand {
        let raised = self.offset(value, align as i64 - 1);
        self.with_number(And, &raised, -(align as i64))
    }

    pub(super) fn alloca(&mut self, value: Value, element: &Type, align: Option<u64>) -> Fallible<Operand> {
        let layout = &self.context.module.layout;
        let (size, align) =
            (crate::data::size_of(layout, element)?, align.unwrap_or_else(|| layout.preferred_align(element)));
        let count = self.body.values[value]
            .operands
            .first()
            .map_or(Ok(number(self.word_bits, 1)), |count| self.scalar(count))?;
        let count = self.resize(&count, self.word_bits, Extension::Zero(0));
        if let Some(count) = as_number(&count).filter(|_| self.current.0 == self.body.entry()) {
            return Ok(self.new_object(size.saturating_mul(count.low_u64()), align, Some(value)).address);
        }
        let (stack_align, size) = (self.context.backend.stack_alignment(), self.with_number(Mul, &count, size as i64));
        let size = self.offset(&size, align.saturating_sub(stack_align) as i64);
        let (size, old) = (self.round_up(&size, stack_align), self.read_stack_pointer());
        let new = self.binary(Sub, &old, &size);
        self.write_stack_pointer(new);
        let start = self.effect(Kind::StackTop, []).into();
        Ok(if align > stack_align { self.round_up(&start, align) } else { start })
    }

    pub(super) fn read_stack_pointer(&mut self) -> Operand {
        self.effect(Kind::ReadRegister(self.context.backend.registers().stack), []).into()
    }

    pub(super) fn write_stack_pointer(&mut self, value: Operand) {
        self.outline.moves_stack = true;
        self.effect(Kind::WriteRegister(self.context.backend.registers().stack), [value]);
    }
}
