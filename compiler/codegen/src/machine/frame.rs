//! The stack frame. From the stack pointer up: outgoing arguments, saved registers, spills, objects with the smallest
//! first, and the argument registers of a variadic function. So the parts that are used most have the smallest offsets.
//! Where registers are pushed they come last instead, with the return address if a call pushes that.

use super::{Code, Location, physical};
use crate::{Arg, Backend, Chore, Fallible, Registers, dag::Slot, translate::Outline};
use regalloc2::{Allocation, Edit, Output, PRegSet, SpillSlot};
use smallvec::SmallVec;

/// Keeps each offset, with an instruction's own added, within 32 bits.
const MAX_FRAME_LEN: u64 = 1 << 30;

pub(super) struct Frame {
    registers: &'static Registers,
    word_len: i64,
    /// Stays where the prologue leaves the stack pointer.
    base: Arg,
    /// Up to the stack pointer at the call, and how much of that is pushed.
    len: i64,
    pushed_len: i64,
    pushes: Vec<SmallVec<[Arg; 2]>>,
    /// Where a variadic function saves the vector registers.
    vectors: Option<i64>,
    pub outgoing_len: i64,
    saved: Vec<(Arg, i64)>,
    spills: i64,
    objects: Vec<i64>,
}

impl Frame {
    pub fn new(backend: &dyn Backend, outline: &Outline, code: &Code, allocation: &Output) -> Fallible<Self> {
        let (registers, word_len, align) =
            (backend.registers(), u64::from(backend.word_bits() / 8), backend.stack_alignment());
        let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let mut used: PRegSet = allocation.allocs.iter().chain(moved).filter_map(|place| place.as_reg()).collect();
        outline.assemblies.iter().flat_map(|it| &it.clobbers).for_each(|&number| used.add(physical(number)));
        if outline.moves_stack {
            used.add(physical(registers.frame));
        }
        let save_area = backend.platform().save_area;
        let outgoing_len = outline.outgoing_len.max(if code.has_calls() { save_area } else { 0 });
        let outgoing_len = outgoing_len.next_multiple_of(if outline.moves_stack { align } else { word_len });
        let mut end = outgoing_len;
        let mut take = |size: u64, align: u64| {
            let start = end.next_multiple_of(align);
            end = start.saturating_add(size).min(MAX_FRAME_LEN);
            start as i64
        };
        let saved = registers.saved.iter().copied().filter(|&number| used.contains(physical(number)));
        let saved = registers.link.filter(|_| code.has_calls()).into_iter().chain(saved);
        // The argument registers of a variadic function may need the place that pushes would take.
        let is_pushed = registers.pushed_together > 0 && outline.variadic_len == 0;
        // A save area of one word is for the return address.
        let alone = registers.link.filter(|_| save_area == word_len && outline.variadic_len == 0).map(Arg::Reg);
        let (pushed, stored): (Vec<_>, Vec<_>) = saved.map(Arg::Reg).partition(|&it| is_pushed || Some(it) == alone);
        let together =
            if registers.pushed_together == Registers::ALL_TOGETHER { pushed.len() } else { registers.pushed_together };
        let pushes: Vec<_> = pushed.chunks(together.max(1)).map(SmallVec::from).collect();
        let pushed_words = if save_area > 0 { 0 } else { pushes.len() * together };
        let pushed_len = word_len * (pushed_words + usize::from(registers.link.is_none())) as u64;
        let saved = stored.into_iter().map(|register| (register, take(word_len, word_len))).collect();
        let spills = take(allocation.num_spillslots as u64 * word_len, word_len);
        let (mut objects, mut order): (_, Vec<_>) =
            (vec![0; outline.objects.len()], outline.objects.iter().enumerate().collect());
        order.sort_by_key(|(_, object)| object.size);
        order.into_iter().for_each(|(index, object)| objects[index] = take(object.size.max(1), object.align));
        take(outline.variadic_len, 1);
        let is_empty = take(pushed_len, word_len) == 0 && !code.has_calls() && !outline.moves_stack;
        let len = take(0, if is_empty { 1 } else { align });
        if len >= MAX_FRAME_LEN as i64 {
            return Err(format!("a stack frame of {MAX_FRAME_LEN} bytes or more"));
        }
        let base = Arg::Reg(if outline.moves_stack { registers.frame } else { registers.stack });
        Ok(Self {
            registers,
            word_len: word_len as i64,
            base,
            len,
            pushed_len: pushed_len as i64,
            pushes,
            vectors: outline.saved_vectors.map(|(index, offset)| objects[index] + offset as i64),
            outgoing_len: outgoing_len as i64,
            saved,
            spills,
            objects,
        })
    }

    pub fn stack_pointer(&self) -> Arg {
        Arg::Reg(self.registers.stack)
    }

    /// A base and an offset.
    pub fn slot(&self, slot: Slot) -> (Arg, i64) {
        match slot {
            Slot::Object(index) => (self.base, self.objects[index]),
            Slot::Incoming => (self.base, self.len),
            Slot::Outgoing => (self.stack_pointer(), 0),
        }
    }

    pub fn spill(&self, slot: SpillSlot) -> (Arg, i64) {
        (self.base, self.spills + slot.index() as i64 * self.word_len)
    }

    pub fn location(&self, place: Allocation) -> Location {
        match place.as_stack() {
            Some(slot) => Location::Stack(self.spill(slot).1 - self.len),
            None => Location::Register(place.index() as u8),
        }
    }

    pub fn object_location(&self, index: usize) -> Location {
        Location::Stack(self.objects[index] - self.len)
    }

    pub fn prologue(&self) -> impl Iterator<Item = Chore> {
        let base = self.stack_pointer();
        let saves = self.saved.iter().map(move |&(from, offset)| Chore::Spill { from, base, offset });
        let anchor = Chore::Copy { to: self.base, from: base };
        let reserve = Chore::AddOffset { to: base, base, offset: self.pushed_len - self.len };
        let vectors = self.vectors.map(|offset| Chore::SaveVectors { base, offset });
        self.pushes.iter().cloned().map(Chore::Push).chain([reserve]).chain(saves).chain([anchor]).chain(vectors)
    }

    pub fn epilogue(&self) -> impl Iterator<Item = Chore> {
        let base = self.stack_pointer();
        let restores = self.saved.iter().map(move |&(to, offset)| Chore::Reload { to, base, offset });
        let release = Chore::AddOffset { to: base, base, offset: self.len - self.pushed_len };
        let pops = self.pushes.iter().rev().cloned().map(Chore::Pop);
        [Chore::Copy { to: base, from: self.base }].into_iter().chain(restores).chain([release]).chain(pops)
    }
}
