//! The memory accesses of machine code, whose addresses have no provenance.
//!
//! Live objects do not overlap, so an access may be made through any live object that holds its bytes. Which one is
//! guessed from the source's accesses. A wrong guess is an access out of bounds, and so can only cost a proof. A replay
//! does not guess: it tries each object.

use super::{Backend, Execution};
use crate::{
    Side,
    analysis::{Object, ObjectKind},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Opcode,
    semantics::{Fault, Machine, Place},
};

/// The most bytes that one instruction is taken to load.
const MAX_LOAD: i64 = 16;

pub(crate) struct SourceAccess<W> {
    place: Place<W>,
    len: W,
    is_write: bool,
    /// An instruction makes it, and is undefined unless it may. The checker also reads memory for itself.
    is_checked: bool,
    guard: W,
    /// The number of events before it, and its least and greatest value.
    calls: W,
    call_range: (u32, u32),
}

impl<W: Word> SourceAccess<W> {
    fn holds(&self, address: &W) -> W {
        address.sub(&self.place.address).ult(&self.len)
    }

    fn is_seen_to_hold(&self, address: &W) -> bool {
        *address == self.place.address || self.holds(address).is_true()
    }
}

/// Whether it is neither a function nor empty.
fn holds_data(object: &Object) -> bool {
    let is_function = object.kind == ObjectKind::ReadOnly && object.initialized_by == [None; 2];
    object.may_be_larger || (object.size > 0 && !is_function)
}

impl<B: Backend> Execution<'_, '_, B> {
    pub(super) fn is_machine_code(&self) -> bool {
        self.side == Side::Target && self.world.pair.lifted.is_some()
    }

    /// Notes an access of the source, or holds one of machine code against those.
    pub(super) fn note_lifted_access(&mut self, place: &Place<B::Word>, len: &B::Word, is_write: bool) {
        if self.world.pair.lifted.is_none() {
            return;
        } else if self.side == Side::Source {
            let (guard, calls, call_range) = (self.guard(), self.state.calls.clone(), self.state.call_range);
            let is_checked = self.current().is_some_and(|it| !self.plan().body.values[it].opcode.is_terminator());
            let access =
                SourceAccess { place: place.clone(), len: len.clone(), is_write, is_checked, guard, calls, call_range };
            return self.world.source_accesses.borrow_mut().push(access);
        }
        if self.world.inputs.is_tied {
            self.spare_checks(place, len, is_write);
        }
        if is_write {
            let is_unwritten = self.world.is_on_stack(&place.object).or(&self.is_written_by_source(place, len)).not();
            self.undefined_if(is_unwritten, Fault::Unwritten);
        } else if self.is_replay() && B::holds(&len.ule(&len.number(MAX_LOAD))) && self.is_widened(place, len) {
            self.inexact("a load is wider than the source's object, which need not fault");
        }
    }

    /// A load or a store that is part of one of the source's, on the same path, needs no check of its own but alignment.
    fn spare_checks(&mut self, place: &Place<B::Word>, len: &B::Word, is_write: bool) {
        let (guard, last) = (self.guard(), place.address.add(len).sub(&len.number(1)));
        let covers = |it: &SourceAccess<B::Word>| {
            (it.guard == guard
                && it.calls == self.state.calls
                && it.place.object == place.object
                && it.is_write >= is_write)
                && it.is_checked
                && it.holds(&place.address).and(&it.holds(&last)).is_true()
        };
        if self.is_plain_access() && self.world.source_accesses.borrow().iter().any(covers) {
            let own = self.faults.split_off(self.faults_before);
            self.faults.extend(own.into_iter().filter(|(_, fault, _)| *fault == Fault::Misaligned));
        }
    }

    fn is_plain_access(&self) -> bool {
        self.current()
            .is_some_and(|it| matches!(self.plan().body.values[it].opcode, Opcode::Load(_) | Opcode::Store(_)))
    }

    /// With the alignment that the source's access promises, so that the two read alike.
    pub(super) fn as_aligned_by_source(&self, place: &Place<B::Word>) -> Place<B::Word> {
        if !self.is_machine_code() {
            return place.clone();
        }
        let (accesses, guard) = (self.world.source_accesses.borrow(), self.guard());
        let is_twin = |it: &&SourceAccess<B::Word>| {
            it.place.address == place.address && it.guard == guard && it.len.known().is_some_and(|len| !len.is_zero())
        };
        let twin = accesses.iter().find(is_twin);
        Place { align: twin.map_or(place.align, |it| it.place.align), ..place.clone() }
    }

    fn is_replay(&self) -> bool {
        B::holds(&self.world.truth(true))
    }

    fn is_widened(&self, place: &Place<B::Word>, len: &B::Word) -> bool {
        // A widened load may then be split, so that a part starts inside the source's or only in the same aligned unit.
        let overlaps = |it: &SourceAccess<B::Word>| {
            let is_beside =
                it.place.address.xor(&place.address).ult(&len.number((it.place.align as i64).min(MAX_LOAD)));
            B::holds(&it.place.address.sub(&place.address).ult(len).or(&it.holds(&place.address)).or(&is_beside))
        };
        !B::holds(&self.world.extent(&place.object, 0).contains_range(&place.address, len))
            && self.world.source_accesses.borrow().iter().any(overlaps)
    }

    /// Whether the source writes each of these bytes between the same two events. Another thread may own any other byte.
    fn is_written_by_source(&self, place: &Place<B::Word>, len: &B::Word) -> B::Word {
        let (world, state, guard) = (self.world, &self.state, self.guard());
        let accesses = world.source_accesses.borrow();
        let may_meet = |range: (u32, u32)| range.0 <= state.call_range.1 && state.call_range.0 <= range.1;
        let writes: Vec<_> = accesses.iter().filter(|it| it.is_write && may_meet(it.call_range)).collect();
        let happens = |write: &SourceAccess<B::Word>| {
            let is_on_path = if write.guard == guard { world.truth(true) } else { write.guard.clone() };
            is_on_path.and(&write.calls.equals(&state.calls))
        };
        let Some(len) = len.known().and_then(Bits::to_u64).filter(|&len| len <= Self::MAX_ACCESS) else {
            let covers = |write: &&SourceAccess<B::Word>| {
                let is_inside = place.address.sub(&write.place.address).ule(&write.len.sub(len));
                happens(write).and(&len.ule(&write.len)).and(&is_inside)
            };
            return len.equals_zero().or_any(writes.iter().map(covers));
        };
        let is_written = |offset: u64| {
            let address = place.address.add(&place.address.number(offset as i64));
            let near: Vec<_> = writes.iter().copied().filter(|it| it.holds(&address).is_true()).collect();
            let tried = if world.inputs.is_tied && !near.is_empty() { &near } else { &writes };
            world.any(tried.iter().map(|write| happens(write).and(&write.holds(&address))))
        };
        world.truth(true).and_all((0..len).map(is_written))
    }

    pub(super) fn borrowed_object(&self, address: &B::Word) -> B::Word {
        if self.is_replay() {
            return self.any_object_at(address);
        }
        self.guessed_object(address).unwrap_or_else(|| self.object_accessed_at(address))
    }

    /// That of an access which the source does make there, since the objects of other paths may seem to lie anywhere.
    fn object_accessed_at(&self, address: &B::Word) -> B::Word {
        let (otherwise, accesses) = (self.any_object_at(address), self.world.source_accesses.borrow());
        accesses.iter().filter(|it| self.may_follow(it)).fold(otherwise, |rest, it| {
            it.guard.and(&self.follows(it)).and(&it.holds(address)).ite(&it.place.object, &rest)
        })
    }

    fn guessed_object(&self, address: &B::Word) -> Option<B::Word> {
        let (world, guard) = (self.world, self.guard());
        let accesses = world.source_accesses.borrow();
        let alongside = || accesses.iter().filter(|it| it.calls == self.state.calls);
        if let Some(twin) = alongside().find(|it| it.guard == guard && it.is_seen_to_hold(address)) {
            return Some(twin.place.object.clone());
        }
        let is_inside = |&(number, object): &(u64, &Object)| {
            address.sub(&world.start_of(number, object)).known().is_some_and(|offset| offset.low_u64() < object.size)
        };
        if let Some((number, _)) = world.named().find(is_inside) {
            return Some(world.object(number));
        }
        let mut alike = accesses.iter().filter(|it| self.may_follow(it) && it.is_seen_to_hold(address));
        let first = self.if_known_by_now(alike.next()?);
        Some(alike.fold(first, |rest, it| it.guard.and(&self.follows(it)).ite(&it.place.object, &rest)))
    }

    fn may_follow(&self, access: &SourceAccess<B::Word>) -> bool {
        access.call_range.0 <= self.state.call_range.1
    }

    /// An object that the source gets to only after more events may not exist yet.
    fn follows(&self, access: &SourceAccess<B::Word>) -> B::Word {
        let is_sure = access.call_range.1 <= self.state.call_range.0;
        if is_sure { self.world.truth(true) } else { access.calls.ule(&self.state.calls) }
    }

    fn if_known_by_now(&self, access: &SourceAccess<B::Word>) -> B::Word {
        self.follows(access).ite(&access.place.object, &self.world.object(0))
    }

    fn any_object_at(&self, address: &B::Word) -> B::Word {
        let world = self.world;
        let mut objects: Vec<_> =
            world.named().filter(|(_, it)| holds_data(it)).map(|(it, _)| world.object(it)).collect();
        let arguments = world.arguments(Side::Source).into_iter().flatten().flatten().filter_map(|lane| lane.object);
        let accesses = world.source_accesses.borrow();
        let accessed = accesses.iter().filter(|it| self.may_follow(it)).map(|it| self.if_known_by_now(it));
        for object in arguments.chain(accessed) {
            if !objects.contains(&object) {
                objects.push(object);
            }
        }
        objects.iter().rev().fold(world.object(0), |rest, object| {
            let is_alive = self.memory.is_alive(world, self.state.memory, object);
            world.extent(object, 0).contains(address, 1).and(&is_alive).ite(object, &rest)
        })
    }
}
