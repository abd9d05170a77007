//! Loads and stores. A word of the frame at a known offset is kept like a register, unless it is in a region.
//!
//! No other access can reach such a word: the checker holds each of them to an object, and the frame has none there.

use super::{
    Lifter,
    emitter::{Base, Datum, Located},
    state::Location,
};
use crate::{Fallible, placement::Use, symbols::Origin};
use lockstep_bits::Word;
use lockstep_codegen::{Referent, relocatable::Place};
use lockstep_ir::{Access, CastOp, Flags, Instruction, Opcode, Operand, Type, Value};

/// The variable that LLVM's stack protector reads. It does not change.
const STACK_GUARD: &str = "__stack_chk_guard";

/// Some bits of a word of an area.
#[derive(Clone, Copy)]
struct Slice {
    cell: Location,
    low: u32,
    width: u32,
}

impl<'g> Lifter<'_, 'g> {
    /// Its distance from where the caller had it.
    pub(super) fn stack_offset(&self) -> Fallible<i64> {
        let pointer = self.state.get(&Location::Register(self.job.program.backend().registers().stack));
        pointer
            .and_then(|it| self.frame_offset(*it))
            .ok_or_else(|| "a stack pointer that moves by a variable amount".into())
    }

    pub(super) fn frame_offset(&self, address: Datum<'g>) -> Option<i64> {
        let Located { base: Base::Area(0), offset, index: None } = self.emitter.locate(address.term)? else {
            return None;
        };
        Some(offset)
    }

    /// A signal handler may write whatever is below the red zone.
    pub(super) fn move_stack(&mut self, pointer: Datum<'g>) {
        let (old, red_zone) = (self.stack_offset(), self.platform.red_zone as i64);
        self.state.insert(Location::Register(self.job.program.backend().registers().stack), pointer);
        let (Ok(old), Some(new)) = (old, self.frame_offset(pointer)) else {
            self.obstacle.get_or_insert_with(|| "a stack pointer that moves by a variable amount".into());
            return;
        };
        self.frame.lowest = self.frame.lowest.min(new);
        self.state.retain(|location, _| !matches!(location, Location::Cell(0, offset) if *offset < new - red_zone));
        if self.regions.iter().any(|region| (old - red_zone..new - red_zone).contains(&region.bytes.start)) {
            self.state.insert(Location::Released, pointer.truth(true));
        } else if new < old && !self.state[&Location::Released].is_false() {
            self.obstacle.get_or_insert_with(|| "a frame that is set up again after it was given up".into());
        }
    }

    pub(super) fn thread_pointer(&self) -> Datum<'g> {
        self.on_entry(self.job.program.backend().registers().thread)
    }

    pub(super) fn on_entry(&self, fixed: u8) -> Datum<'g> {
        self.preserved.iter().find(|(number, _)| *number == fixed).expect("it is fixed").1
    }

    fn stack_guard(&mut self) -> Datum<'g> {
        *self.canary.get_or_insert_with(|| self.emitter.junk_in(self.emitter.entry, self.word_bits))
    }

    fn access(&self, len: u64) -> Access {
        Access { align: Some(if self.platform.allows_misaligned { 1 } else { len }), atomic: None }
    }

    pub(super) fn load_from(&mut self, address: Datum<'g>, len: u64) -> Datum<'g> {
        let (width, is_word) = (8 * len as u32, len as i64 == self.word_len());
        let in_thread_block = |offset: Option<i64>| {
            is_word && offset.is_some_and(|it| address.term == self.thread_pointer().term.add(&address.term.number(it)))
        };
        match self.emitter.locate(address.term) {
            _ if in_thread_block(self.platform.thread_self) => return self.thread_pointer(),
            _ if in_thread_block(self.platform.thread_guard) => return self.stack_guard(),
            Some(Located { base: Base::Slot(referent, origin), offset: 0, index: None }) if is_word => {
                let value = self.symbol_value(origin, referent == Referent::ThreadSlot);
                return value.unwrap_or_else(|obstacle| self.give_up(obstacle, width));
            }
            Some(Located { base: Base::Symbol(Origin::Foreign(symbol)), offset: 0, index: None })
                if is_word && self.job.program.object.symbols[symbol].name == STACK_GUARD =>
            {
                return self.stack_guard();
            }
            Some(Located { base: Base::Symbol(Origin::Code(section)), offset, index: None })
                if let Some(value) = self.load_literal(Place { section, offset: offset as u64 }, len) =>
            {
                return value;
            }
            Some(Located { base: Base::Symbol(Origin::Code(section)), index: Some(_), .. })
                if let Some(in_pool) = self.in_table(section, address) =>
            {
                return self.load_from(in_pool, len);
            }
            Some(Located { base: Base::Symbol(Origin::Pool(start)), .. })
                if let Some(value) = self.load_from_pool(start, address, len) =>
            {
                return value;
            }
            _ => {}
        }
        if let Some((pointer, ty)) = self.volatile_place(address, len) {
            let loaded = self.push_volatile(Opcode::Load, ty.clone(), vec![pointer]);
            let cast = || self.emitter.compute(Opcode::Cast(CastOp::PtrToInt), width, vec![loaded.into()]);
            return if ty == Type::Ptr(0) { cast() } else { self.emitter.opaque(loaded) };
        } else if let Some(slices) = self.cells(address, len, Use::Load(len)) {
            let parts = slices.into_iter().map(|Slice { cell, low, width }| self.read(cell).extract(low, width));
            return Datum::join(&parts.collect::<Vec<_>>());
        }
        match self.emitter.locate(address.term) {
            Some(Located { base: Base::Symbol(Origin::Pool(pool)), .. }) => self.look_up(pool, address, len),
            _ => self.load_from_memory(address, len),
        }
    }

    pub(super) fn load_from_memory(&self, address: Datum<'g>, len: u64) -> Datum<'g> {
        self.emitter.compute(Opcode::Load(self.access(len)), 8 * len as u32, vec![self.pointer(address)])
    }

    pub(super) fn store_to(&mut self, address: Datum<'g>, value: Datum<'g>) {
        let len = u64::from(value.width() / 8);
        if let Some((pointer, ty)) = self.volatile_place(address, len) {
            let stored = if ty == Type::Ptr(0) { self.bare_pointer(value) } else { value.operand() };
            self.push_volatile(Opcode::Store, Type::Void, vec![stored, pointer]);
            return;
        }
        let Some(slices) = self.cells(address, len, Use::Store(len)) else {
            let operands = vec![value.operand(), self.pointer(address)];
            self.emitter.push(Instruction::new(Opcode::Store(self.access(len)), Type::Void, operands));
            return;
        };
        let mut start = 0;
        for slice in slices {
            start += slice.width;
            self.store_slice(value.extract(start - slice.width, slice.width), slice);
        }
    }

    fn store_slice(&mut self, value: Datum<'g>, Slice { cell, low, .. }: Slice) {
        let is_saved = self
            .preserved
            .iter()
            .map(|it| it.1)
            .chain(self.canary)
            .chain([self.bases[&Base::Return]])
            .any(|it| it == value);
        if let (true, Location::Cell(0, offset)) = (is_saved && self.frame_offset(value).is_none(), cell) {
            self.frame.saves.insert(offset);
        }
        if let (Some(&(number, _)), Location::Cell(0, offset)) = (self.unnamed.iter().find(|it| it.1 == value), cell) {
            self.frame.unnamed.entry(number).or_insert(offset);
        }
        self.stored.extend(if let Location::Cell(0, offset) = cell { Some(offset) } else { None });
        let (end, mut parts) = (low + value.width(), Vec::new());
        parts.extend((low > 0).then(|| self.read(cell).extract(0, low)));
        parts.push(value);
        parts.extend((end < self.word_bits).then(|| self.read(cell).extract(end, self.word_bits - end)));
        self.state.insert(cell, Datum::join(&parts));
    }

    /// The pointer and the type of the source's volatile accesses of these bytes.
    pub(super) fn volatile_place(&mut self, address: Datum<'g>, len: u64) -> Option<(Operand, Type)> {
        let Located { base: Base::Symbol(origin), offset, index: None } = self.emitter.locate(address.term)? else {
            return None;
        };
        let (Origin::Global(id), offset) = self.job.program.as_global((origin, offset)) else { return None };
        let ty = self.job.volatile.get(&(id, offset)).filter(|ty| self.module.layout.store_size(ty) == Some(len))?;
        let (step, operands) =
            (Opcode::GetElementPtr(Type::Int(8)), vec![self.module.address_of(id), self.number(offset).operand()]);
        Some((self.emitter.push(Instruction::new(step, Type::Ptr(0), operands)).into(), ty.clone()))
    }

    fn push_volatile(&self, opcode: fn(Access) -> Opcode, ty: Type, operands: Vec<Operand>) -> Value {
        let access = Instruction::new(opcode(Access { align: Some(1), atomic: None }), ty, operands);
        self.emitter.push(Instruction { flags: Flags::VOLATILE, ..access })
    }

    /// A pointer that may access whichever object holds the address.
    pub(super) fn pointer(&self, address: Datum<'g>) -> Operand {
        self.emitter
            .push(Instruction::new(Opcode::Cast(CastOp::IntToPtr), Type::Ptr(0), vec![address.operand()]))
            .into()
    }

    pub(super) fn is_cell(&self, address: Datum<'g>) -> bool {
        let Some(Located { base: Base::Area(area), offset, index: None }) = self.emitter.locate(address.term) else {
            return false;
        };
        area != 0 || !self.regions.iter().any(|region| region.bytes.contains(&offset))
    }

    /// The parts of words that hold an access, the least significant first. `None` if it goes to memory.
    fn cells(&mut self, address: Datum<'g>, len: u64, kind: Use) -> Option<Vec<Slice>> {
        let located = self.emitter.locate(address.term);
        if let Some(Located { base: Base::Area(0), offset, index }) = located {
            *self.frame.uses.entry((offset, if index.is_some() { Use::Taken } else { kind })).or_default() += 1;
        }
        let Some(Located { base: Base::Area(area), offset, index: None }) = located else {
            self.avoid_released_objects(address, len);
            return None;
        };
        let (end, word_len) = (offset.saturating_add(len as i64), self.word_len());
        let start = if area == 0 { self.stack_limit(self.red_zone()) } else { self.areas[area].start };
        self.require(address.truth(start <= offset), "an access lies below the stack pointer or a buffer", false);
        self.require(address.truth(end <= self.areas[area].end), "an access reaches into the caller's frame", true);
        let is_aligned = self.platform.allows_misaligned || offset % len as i64 == 0;
        self.require(address.truth(is_aligned), "an access of the stack is misaligned", false);
        if area == 0 && self.regions.iter().any(|region| region.bytes.start < end && offset < region.bytes.end) {
            return None;
        }
        let is_big_endian = self.job.program.backend().is_big_endian();
        let slice = |word: i64| {
            let (from, to) = ((offset - word).max(0), (end - word).min(word_len));
            let low = if is_big_endian { word_len - to } else { from };
            Slice { cell: Location::Cell(area, word), low: 8 * low as u32, width: 8 * (to - from) as u32 }
        };
        let words = (offset - offset.rem_euclid(word_len)..end).step_by(word_len as usize);
        let mut slices: Vec<_> = words.map(slice).collect();
        if is_big_endian {
            slices.reverse();
        }
        Some(slices).filter(|slices| slices.iter().map(|it| u64::from(it.width)).sum::<u64>() == 8 * len)
    }

    /// Once a callee may have overwritten an object in the red zone, that is out of bounds.
    pub(super) fn red_zone(&self) -> u64 {
        if self.state[&Location::Released].is_false() { self.platform.red_zone } else { 0 }
    }

    fn stack_limit(&self, red_zone: u64) -> i64 {
        self.stack_offset().unwrap_or(0) - red_zone as i64
    }

    /// The lowest offset of an object that lies so far below the stack pointer that it is not there.
    pub(super) fn lowest_released(&self, red_zone: u64) -> Option<i64> {
        self.regions.iter().map(|region| region.bytes.start).min().filter(|&start| start < self.stack_limit(red_zone))
    }

    fn avoid_released_objects(&mut self, address: Datum<'g>, len: u64) {
        if let Some(lowest) = self.lowest_released(self.red_zone()) {
            let first = lowest - (len as i64 - 1);
            let distance = address.sub(&self.base(Base::Area(0)).add(&self.number(first)));
            let span = self.number(self.stack_limit(self.red_zone()) - first);
            self.require(span.ule(&distance), "an access may lie below the stack pointer", false);
        }
    }

    /// The pieces in which a value of this width lies at an offset, the least significant first: each offset and length.
    fn pieces(&self, offset: u64, width: u32) -> Vec<(i64, u64)> {
        let len = u64::from(width.div_ceil(8));
        let step = 1 << (len | offset | self.word_len() as u64).trailing_zeros();
        let mut all: Vec<_> = (offset..offset + len).step_by(step as usize).map(|at| (at as i64, step)).collect();
        if self.job.program.backend().is_big_endian() {
            all.reverse();
        }
        all
    }

    pub(super) fn load_wide(&mut self, start: Datum<'g>, offset: u64, width: u32) -> Datum<'g> {
        let pieces = self.pieces(offset, width).into_iter();
        let parts: Vec<_> = pieces.map(|(at, len)| self.load_from(start.add(&start.number(at)), len)).collect();
        Datum::join(&parts).resize(width)
    }

    /// The bits above it, up to a whole byte, are zero.
    pub(super) fn store_wide(&mut self, start: Datum<'g>, offset: u64, value: Datum<'g>) {
        let whole = value.resize(value.width().next_multiple_of(8));
        for (index, (at, len)) in self.pieces(offset, value.width()).into_iter().enumerate() {
            self.store_to(start.add(&start.number(at)), whole.extract(8 * len as u32 * index as u32, 8 * len as u32));
        }
    }
}
