//! The contents and lifetimes of objects, without quantifiers: a read looks back through the writes before it.

use super::{
    Backend, Part, Unknown, World,
    history::{History, Influence, Moment},
};
use crate::analysis::{OBJECT_WIDTH, Object};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Value,
    semantics::{Byte, Place},
};

/// Addresses of all spaces are compared at this width, which no index type exceeds.
pub(super) const LOCATION_WIDTH: u32 = 64;

/// An object with at most this many places for an access is read place by place.
const MAX_SLOTS: u64 = 32;

/// A change that the other side has to match before anyone else looks.
pub(crate) struct Footprint<W> {
    pub place: Place<W>,
    pub len: u64,
    /// When it happens.
    pub guard: W,
    pub visit: u32,
    pub value: Value,
}

pub(super) enum Change<W> {
    Write(Footprint<W>, Vec<Byte<W>>),
    /// A stack object becomes uninitialised.
    Clear(Footprint<W>),
    Call {
        number: W,
        writes: Writes<W>,
    },
    /// Any number of iterations of a loop, which may write `objects` and, if `shared`, all that callees can reach.
    Iterations {
        index: usize,
        shared: bool,
        objects: Vec<W>,
        has_undef: bool,
    },
}

impl<W> Change<W> {
    fn footprint(&self) -> Option<&Footprint<W>> {
        match self {
            Change::Write(footprint, _) | Change::Clear(footprint) => Some(footprint),
            Change::Call { .. } | Change::Iterations { .. } => None,
        }
    }
}

/// Which shared objects a callee may write.
pub(super) enum Writes<W> {
    Any,
    Only(Vec<W>),
}

pub(super) enum Lifetime<W> {
    Set {
        object: W,
        alive: bool,
    },
    /// The callee may free what the caller owns, except `spared`.
    Call {
        number: W,
        spared: Vec<W>,
    },
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Snapshot {
    pub(super) contents: Moment,
    pub(super) lifetimes: Moment,
}

/// `None` is an undef byte.
type Initializer<W> = Vec<Option<Byte<W>>>;

pub(super) struct Memory<W> {
    pub contents: History<W, Change<W>>,
    pub lifetimes: History<W, Lifetime<W>>,
    pub constants: Vec<(Place<W>, Initializer<W>)>,
}

impl<W: Word> Memory<W> {
    pub fn new() -> Self {
        Self { contents: History::default(), lifetimes: History::default(), constants: Vec::new() }
    }

    pub fn merge(&mut self, condition: &W, then: Snapshot, otherwise: Snapshot) -> Snapshot {
        Snapshot {
            contents: self.contents.merge(condition, then.contents, otherwise.contents),
            lifetimes: self.lifetimes.merge(condition, then.lifetimes, otherwise.lifetimes),
        }
    }

    /// The changes since the last event, or all of them.
    pub fn footprints(&self, at: Snapshot, from_the_start: bool) -> impl Iterator<Item = &Footprint<W>> {
        let is_last = |change: &Change<W>| !from_the_start && change.footprint().is_none();
        self.contents.recent(at.contents, is_last).into_iter().rev().filter_map(Change::footprint)
    }

    pub fn is_alive<B: Backend<Word = W>>(&self, world: &World<'_, B>, at: Snapshot, object: &W) -> W {
        let is_named =
            world.by_object(object, |_, _| world.truth(true), || world.truth(false), |is_it, _, rest| is_it.or(&rest));
        let initial = || is_named.or(&world.unknown(Unknown::Dead, 1, std::slice::from_ref(object)).not());
        let influence = |change: &Lifetime<W>| match change {
            Lifetime::Set { object: changed, alive } if changed == object => Influence::Total(world.truth(*alive)),
            Lifetime::Call { .. } if is_named.is_true() => Influence::None,
            _ => Influence::Partial,
        };
        let apply = |change: &Lifetime<W>, before: &W| match change {
            Lifetime::Set { object: changed, alive } => changed.equals(object).ite(&world.truth(*alive), before),
            Lifetime::Call { number, spared } => {
                let freed = world.unknown(Unknown::Freed, 1, &[number.clone(), object.clone()]);
                before.and(&freed.implies(&is_named.or_any(spared.iter().map(|spared| spared.equals(object)))))
            }
        };
        self.lifetimes.value(at.lifetimes, initial, influence, apply, W::ite)
    }

    /// `uninitialised` has an undef byte for each byte to read.
    pub fn read<B: Backend<Word = W>>(
        &self,
        world: &World<'_, B>,
        at: Snapshot,
        place: &Place<W>,
        uninitialised: &[Byte<W>],
    ) -> Vec<Byte<W>> {
        let named = place
            .object
            .known()
            .map(Bits::low_u64)
            .and_then(|number| Some((number, world.pair.objects.numbered(number)?)));
        let is_small = |object: &Object| {
            object.space == place.space
                && !object.may_be_larger
                && object.size <= MAX_SLOTS * place.align.min(object.align)
        };
        let Some((number, object)) = named.filter(|(_, object)| is_small(object)) else {
            return self.read_back(world, at, place, uninitialised);
        };
        let start = world.named_extent(number, object).start;
        let (offset, align) = (place.address.sub(&start), place.align.min(object.align));
        let Some(last) = object.size.checked_sub(uninitialised.len() as u64).filter(|_| offset.known().is_none())
        else {
            return self.read_back(world, at, place, uninitialised);
        };
        // The read is in bounds, so it is at one of a few offsets. Each finds its own write, with no undef left over.
        let slots = (0..=last).step_by(align as usize).map(|slot| {
            let slot = offset.number(slot as i64);
            (
                offset.equals(&slot),
                self.read_back(world, at, &Place { address: start.add(&slot), align, ..place.clone() }, uninitialised),
            )
        });
        slots
            .reduce(|(_, rest), (here, bytes)| (here.clone(), select(&here, &bytes, &rest)))
            .expect("at least one offset")
            .1
    }

    fn read_back<B: Backend<Word = W>>(
        &self,
        world: &World<'_, B>,
        at: Snapshot,
        place: &Place<W>,
        uninitialised: &[Byte<W>],
    ) -> Vec<Byte<W>> {
        let len = uninitialised.len();
        let unknown_bytes = |name, call: Option<&W>| {
            let start = location(world, place);
            let byte = |offset: usize| {
                let operands =
                    call.into_iter().cloned().chain([place.object.clone(), start.add(&start.number(offset as i64))]);
                world.unknown_byte(name, &operands.collect::<Vec<_>>())
            };
            let mut bytes: Vec<_> = (0..len).map(byte).collect();
            Byte::group(&mut bytes, world.layout().is_big_endian());
            bytes
        };
        let initial = || {
            let on_stack = world.is_on_stack(&place.object);
            let mut bytes = select(&on_stack, uninitialised, &unknown_bytes(Unknown::Initial, None));
            for (start, contents) in &self.constants {
                overlay(world, &mut bytes, place, start, contents.len(), |at, to| {
                    contents[at].as_ref().unwrap_or(&uninitialised[to])
                });
            }
            bytes
        };
        let written_by = |writes: &Writes<W>| match writes {
            Writes::Any => world.is_shared(&place.object),
            Writes::Only(objects) => world
                .is_shared(&place.object)
                .and(&world.truth(false).or_any(objects.iter().map(|object| object.equals(&place.object)))),
        };
        let written_in_loop = |shared: bool, objects: &[W]| {
            world
                .is_shared(&place.object)
                .and(&world.truth(shared))
                .or_any(objects.iter().map(|object| object.equals(&place.object)))
        };
        let apply = |change: &Change<W>, before: &Vec<Byte<W>>| match change {
            Change::Iterations { index, shared, objects, has_undef } => {
                let may_be_undef = world.is_on_stack(&place.object).or(&world.truth(*has_undef));
                let bytes = at_header(world, *index, place, uninitialised, &may_be_undef);
                select(&written_in_loop(*shared, objects), &bytes, before)
            }
            Change::Write(footprint, written) => {
                let mut bytes = before.clone();
                overlay(world, &mut bytes, place, &footprint.place, written.len(), |at, _| &written[at]);
                bytes
            }
            Change::Clear(footprint) => select(&footprint.place.object.equals(&place.object), uninitialised, before),
            Change::Call { number, writes } => {
                select(&written_by(writes), &unknown_bytes(Unknown::AfterCall, Some(number)), before)
            }
        };
        let influence = |change: &Change<W>| {
            let (touches, covers) = match change {
                Change::Write(footprint, _) => {
                    let offset = distance(world, place, &footprint.place)
                        .known()
                        .map(|offset| offset.resize_signed(LOCATION_WIDTH).low_u64() as i64);
                    let (len, written) = (len as i64, footprint.len as i64);
                    let apart = offset.is_some_and(|offset| offset <= -len || offset >= written);
                    let covers = offset.is_some_and(|offset| offset >= 0 && offset <= written - len);
                    (footprint.place.object.equals(&place.object).and(&world.truth(!apart)), covers)
                }
                Change::Clear(footprint) => (footprint.place.object.equals(&place.object), true),
                Change::Call { writes, .. } => (written_by(writes), true),
                Change::Iterations { shared, objects, .. } => (written_in_loop(*shared, objects), true),
            };
            match touches.known() {
                Some(never) if never.is_zero() => Influence::None,
                Some(_) if covers => Influence::Total(apply(change, &uninitialised.to_vec())),
                _ => Influence::Partial,
            }
        };
        self.contents.value(at.contents, initial, influence, apply, |condition, a, b| select(condition, a, b))
    }
}

/// The bytes at a loop's header. One that may be undef is an unknown function of the choice that this read makes.
fn at_header<B: Backend>(
    world: &World<'_, B>,
    index: usize,
    place: &Place<B::Word>,
    uninitialised: &[Byte<B::Word>],
    may_be_undef: &B::Word,
) -> Vec<Byte<B::Word>> {
    let start = location(world, place);
    let byte = |(offset, undef): (usize, &Byte<B::Word>)| {
        let at = [world.word(32, index as u64), place.object.clone(), start.add(&start.number(offset as i64))];
        let read = [&at[..], &[may_be_undef.ite(&undef.bits(), &world.word(8, 0))]].concat();
        let part = |part, width, operands: &[B::Word]| world.unknown(Unknown::AtHeader(part), width, operands);
        Byte::new(part(Part::Bits, 8, &read), part(Part::Poison, 1, &at), part(Part::Object, OBJECT_WIDTH, &read))
    };
    let mut bytes: Vec<_> = uninitialised.iter().enumerate().map(byte).collect();
    Byte::group(&mut bytes, world.layout().is_big_endian());
    bytes
}

fn select<W: Word>(condition: &W, then: &[Byte<W>], otherwise: &[Byte<W>]) -> Vec<Byte<W>> {
    then.iter().zip(otherwise).map(|(a, b)| Byte::select(condition, a, b)).collect()
}

/// The address that a place has in the default address space, where objects of all spaces are taken to lie.
fn location<B: Backend>(world: &World<'_, B>, place: &Place<B::Word>) -> B::Word {
    if place.space == 0 {
        return place.address.resize(LOCATION_WIDTH);
    }
    let offset = place.address.sub(&world.extent(&place.object, place.space).start);
    world.extent(&place.object, 0).start.resize(LOCATION_WIDTH).add(&offset.resize(LOCATION_WIDTH))
}

/// How far `place` lies after `start`, if they are in one object.
fn distance<B: Backend>(world: &World<'_, B>, place: &Place<B::Word>, start: &Place<B::Word>) -> B::Word {
    if place.space == start.space {
        place.address.sub(&start.address)
    } else {
        location(world, place).sub(&location(world, start))
    }
}

/// Replaces those of `bytes`, read at `place`, that fall among the `len` bytes at `start`.
/// `byte_at` is given a position among the latter and one among the former.
fn overlay<'b, B: Backend<Word: 'b>>(
    world: &World<'_, B>,
    bytes: &mut [Byte<B::Word>],
    place: &Place<B::Word>,
    start: &Place<B::Word>,
    len: usize,
    byte_at: impl Fn(usize, usize) -> &'b Byte<B::Word>,
) {
    let same_object = place.object.equals(&start.object);
    if same_object.is_false() {
        return;
    }
    let distance = distance(world, place, start);
    // Both places are aligned, or the behaviour is undefined already, so few distances are possible.
    let step = if place.space == start.space { place.align.min(start.align) } else { 1 };
    let offsets: Vec<i64> = match distance.known() {
        Some(known) => vec![known.resize_signed(LOCATION_WIDTH).low_u64() as i64],
        None => (1 - bytes.len() as i64..len as i64).filter(|offset| offset.unsigned_abs() % step == 0).collect(),
    };
    for offset in offsets {
        let here = same_object.and(&distance.equals(&distance.constant(Bits::from_i64(distance.width(), offset))));
        for (position, byte) in bytes.iter_mut().enumerate() {
            if let Some(at) = usize::try_from(offset.saturating_add(position as i64)).ok().filter(|&at| at < len) {
                *byte = Byte::select(&here, byte_at(at, position), byte);
            }
        }
    }
}
