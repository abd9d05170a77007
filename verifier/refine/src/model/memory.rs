//! The contents and lifetimes of objects, without quantifiers: a read looks back through the writes before it.

use super::{
    Backend, Part, Unknown, World,
    escapes::{Escaped, Region},
    history::{History, Influence, Moment},
};
use crate::analysis::{Maker, OBJECT_WIDTH, Object, ObjectKind};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Value,
    semantics::{Bulk, Byte, Place},
};
use rustc_hash::FxHashMap;

/// Addresses of all spaces are compared at this width, which no index type exceeds.
pub(super) const LOCATION_WIDTH: u32 = 64;

/// An object with at most this many places for an access is read place by place.
const MAX_SLOTS: u64 = 32;

/// A change that the other side has to match before anyone else looks.
pub(crate) struct Footprint<W> {
    pub place: Place<W>,
    pub len: u64,
    /// If it is a range of this many bytes, at the width of an address. One of them is then compared, and `len` is 1.
    pub range: Option<W>,
    /// When it happens.
    pub guard: W,
    pub visit: u32,
    pub value: Value,
}

pub(super) enum Change<W> {
    Write(Footprint<W>, Vec<Byte<W>>),
    /// With the moment before it, from which a copy reads.
    Many(Footprint<W>, Bulk<W>, Moment),
    /// A local object becomes uninitialised.
    Clear(Footprint<W>),
    Call {
        number: W,
        writes: Region<W>,
        /// The local objects that the pointers it writes may point to.
        escaped: Escaped<W>,
        /// Whether all that had escaped was compared at it.
        is_barrier: bool,
        /// Whether it writes nothing, not even what the module cannot name.
        is_silent: bool,
    },
    /// Any number of iterations of a loop, which may write `objects` and, if `shared`, all that callees can reach.
    Iterations {
        index: usize,
        shared: bool,
        objects: Vec<W>,
        /// Those of `objects` that the two sides need not agree on, with the number of this side.
        own: (Vec<W>, u64),
        /// The local objects that hold no undef, and whether anything else may.
        plain: Vec<W>,
        has_undef: bool,
    },
}

impl<W> Change<W> {
    pub fn footprint(&self) -> Option<&Footprint<W>> {
        match self {
            Change::Write(footprint, _) | Change::Many(footprint, ..) | Change::Clear(footprint) => Some(footprint),
            Change::Call { .. } | Change::Iterations { .. } => None,
        }
    }
}

impl<W: Word> Change<W> {
    /// Whether the two make the same of the same memory.
    pub fn is_like(&self, other: &Self) -> bool {
        let (old, new) = (self.footprint(), other.footprint());
        old.map(|it| (&it.place, it.len, &it.range)) == new.map(|it| (&it.place, it.len, &it.range))
            && match (self, other) {
                (Change::Write(_, old), Change::Write(_, new)) => old == new,
                (Change::Many(_, old, _), Change::Many(_, new, _)) => old == new,
                (Change::Clear(_), Change::Clear(_)) => true,
                (
                    Change::Call { number, writes, escaped, .. },
                    Change::Call { number: n, writes: w, escaped: e, .. },
                ) => (number, writes, escaped) == (n, w, e),
                (
                    Change::Iterations { index, shared, objects, own, plain, has_undef },
                    Change::Iterations { index: i, shared: s, objects: o, own: theirs, plain: p, has_undef: u },
                ) => {
                    (index, shared, objects, plain, has_undef) == (i, s, o, p, u)
                        && own.0.is_empty()
                        && theirs.0.is_empty()
                }
                _ => false,
            }
    }
}

pub(super) enum Lifetime<W> {
    Set {
        object: W,
        alive: W,
    },
    /// The callee may free what it can reach, except `spared`.
    Call {
        number: W,
        reach: Region<W>,
        spared: Vec<W>,
    },
}

/// The changes that a read may pass over, because they are promised not to touch it.
pub(super) type Ignored<'i, W> = &'i dyn Fn(&Change<W>) -> bool;

#[derive(Clone, Copy, Default)]
pub(crate) struct Snapshot {
    pub(super) contents: Moment,
    pub(super) lifetimes: Moment,
}

/// `None` is an undef byte.
type Initializer<W> = Vec<Option<Byte<W>>>;

/// An object, and an address divided by 8.
type Cell = (u64, u64);

pub(super) struct Memory<W> {
    pub contents: History<W, Change<W>>,
    pub lifetimes: History<W, Lifetime<W>>,
    /// For one concrete path: the writes to each 8 bytes of each object, and under `None` all other changes.
    cells: Option<FxHashMap<Option<Cell>, Vec<Moment>>>,
    pub constants: Vec<(Place<W>, Initializer<W>)>,
    /// Whether a new stack object holds unknown bytes, and not undef.
    pub is_stack_stale: bool,
}

impl<W: Word> Memory<W> {
    pub fn new(is_one_path: bool) -> Self {
        let (contents, lifetimes, constants) = Default::default();
        Self { contents, lifetimes, cells: is_one_path.then(FxHashMap::default), constants, is_stack_stale: false }
    }

    pub fn record(&mut self, at: Moment, change: Change<W>) -> Moment {
        let touched = match &change {
            Change::Write(footprint, _) if self.cells.is_some() => cells_at(&footprint.place, footprint.len),
            _ => None,
        };
        let moment = self.contents.after(at, change);
        if let Some(cells) = &mut self.cells {
            touched.unwrap_or(vec![None]).into_iter().for_each(|cell| cells.entry(cell).or_default().push(moment));
        }
        moment
    }

    /// With `joins_writes`, the last writes of both paths to one place become one, as if a pass had sunk them.
    pub fn merge(&mut self, condition: &W, then: Snapshot, otherwise: Snapshot, joins_writes: bool) -> Snapshot {
        let (mut ends, mut joined) = ([then.contents, otherwise.contents], Vec::new());
        while let [Some((before, Change::Write(ours, old))), Some((other, Change::Write(theirs, new)))] =
            ends.map(|end| self.contents.last(end).filter(|_| joins_writes && ends[0] != ends[1]))
            && (&ours.place.object, &ours.place.address, ours.len)
                == (&theirs.place.object, &theirs.place.address, theirs.len)
        {
            let place = Place { align: ours.place.align.min(theirs.place.align), ..ours.place.clone() };
            let footprint = Footprint { place, range: None, guard: condition.ite(&ours.guard, &theirs.guard), ..*ours };
            joined.push(Change::Write(footprint, select(condition, old, new)));
            ends = [before, other];
        }
        let common = self.contents.merge(condition, ends[0], ends[1]);
        Snapshot {
            contents: joined.into_iter().rev().fold(common, |at, write| self.record(at, write)),
            lifetimes: self.lifetimes.merge(condition, then.lifetimes, otherwise.lifetimes),
        }
    }

    /// The changes since all that has escaped was last compared. With `tracked`, since that object was among it.
    pub fn uncompared(&self, at: Snapshot, tracked: Option<usize>) -> impl Iterator<Item = &Footprint<W>> {
        self.footprints(at, move |change| match change {
            Change::Call { is_barrier, escaped, .. } => {
                *is_barrier && tracked.is_none_or(|index| escaped[index].is_true())
            }
            Change::Iterations { shared, .. } => *shared,
            _ => false,
        })
    }

    pub fn footprints(
        &self,
        at: Snapshot,
        is_last: impl Fn(&Change<W>) -> bool,
    ) -> impl Iterator<Item = &Footprint<W>> {
        self.contents.recent(at.contents, is_last).into_iter().rev().filter_map(Change::footprint)
    }

    pub fn is_alive<B: Backend<Word = W>>(&self, world: &World<'_, B>, at: Snapshot, object: &W) -> W {
        let stays = world.is_named(object, |named| !named.can_be_freed());
        let is_named = stays.or(&world.is_named(object, Object::can_be_freed));
        let initial = || is_named.or(&world.unknown(Unknown::Dead, 1, std::slice::from_ref(object)).not());
        let influence = |change: &Lifetime<W>| match change {
            Lifetime::Set { object: changed, alive } if changed == object => Influence::Total(alive.clone()),
            Lifetime::Set { object: changed, .. } if changed.equals(object).is_false() => Influence::None,
            Lifetime::Call { .. } if stays.is_true() => Influence::None,
            _ => Influence::Partial,
        };
        let apply = |change: &Lifetime<W>, before: &W| match change {
            Lifetime::Set { object: changed, alive } => changed.equals(object).ite(alive, before),
            Lifetime::Call { number, reach, spared } => {
                let freed = world.unknown(Unknown::Freed, 1, &[number.clone(), object.clone()]);
                let is_spared = stays.or_any(spared.iter().map(|spared| spared.equals(object)));
                before.and(&freed.and(&reach.contains(world, object)).implies(&is_spared))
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
        ignored: Ignored<'_, W>,
    ) -> Vec<Byte<W>> {
        let named = place
            .object
            .known()
            .map(Bits::low_u64)
            .and_then(|number| Some((number, world.pair.objects.numbered(number)?)));
        let is_small = |object: &Object| {
            object.space == place.space
                && !object.may_be_larger
                && !object.can_be_freed()
                && object.size <= MAX_SLOTS * place.align.min(object.align)
        };
        let Some((number, object)) = named.filter(|(_, object)| is_small(object)) else {
            return self.read_back(world, at.contents, place, uninitialised, ignored);
        };
        let start = world.named_extent(number, object).start;
        let (offset, align) = (place.address.sub(&start), place.align.min(object.align));
        let Some(last) = object.size.checked_sub(uninitialised.len() as u64).filter(|_| offset.known().is_none())
        else {
            return self.read_back(world, at.contents, place, uninitialised, ignored);
        };
        // The read is in bounds, so it is at one of a few offsets. Each finds its own write, with no undef left over.
        let slots = (0..=last).step_by(align as usize).map(|slot| {
            let slot = offset.number(slot as i64);
            (
                offset.equals(&slot),
                self.read_back(
                    world,
                    at.contents,
                    &Place { address: start.add(&slot), align, ..place.clone() },
                    uninitialised,
                    ignored,
                ),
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
        at: Moment,
        place: &Place<W>,
        uninitialised: &[Byte<W>],
        ignored: Ignored<'_, W>,
    ) -> Vec<Byte<W>> {
        let len = uninitialised.len();
        let unknown_bytes = |name, call: Option<&W>, escaped: Option<&[W]>| {
            let start = location(world, place);
            let byte = |offset: usize| {
                let operands =
                    call.into_iter().cloned().chain([place.object.clone(), start.add(&start.number(offset as i64))]);
                world.unknown_byte(name, escaped, &operands.collect::<Vec<_>>())
            };
            let mut bytes: Vec<_> = (0..len).map(byte).collect();
            Byte::group(&mut bytes, world.layout().is_big_endian());
            bytes
        };
        let initial = || {
            let starts_undef = |it: &Object| it.kind == ObjectKind::Stack && it.maker == Maker::Other;
            let is_new = world.is_named(&place.object, |it| starts_undef(it) && !self.is_stack_stale);
            let mut bytes = match is_new.is_true() {
                true => uninitialised.to_vec(),
                false => select(&is_new, uninitialised, &unknown_bytes(Unknown::Initial, None, None)),
            };
            let candidates: Vec<_> = match place.object.known() {
                Some(_) => vec![place.object.clone()],
                None => world.candidates(&place.object).map(|(number, _)| world.object(number)).collect(),
            };
            for (start, contents) in self.constants.iter().filter(|(start, _)| candidates.contains(&start.object)) {
                overlay(world, &mut bytes, place, start, contents.len(), |at, to| {
                    contents[at].as_ref().unwrap_or(&uninitialised[to])
                });
            }
            bytes
        };
        let written_in_loop = |shared: bool, objects: &[W]| {
            world
                .is_shared(&place.object)
                .and(&world.truth(shared))
                .or_any(objects.iter().map(|object| object.equals(&place.object)))
        };
        let apply = |change: &Change<W>, before: &Vec<Byte<W>>| match change {
            Change::Iterations { index, shared, objects, own, plain, has_undef } => {
                let is_local =
                    world.is_named(&place.object, |it| matches!(it.kind, ObjectKind::Stack | ObjectKind::Heap));
                let is_own = world.any(own.0.iter().map(|object| object.equals(&place.object)));
                let key =
                    is_own.ite(&world.word(32, 3 * *index as u64 + 1 + own.1), &world.word(32, 3 * *index as u64));
                let is_plain = world.any(plain.iter().map(|object| object.equals(&place.object)));
                // The source may take over the bytes of machine code, which are never undef.
                let is_plain = is_plain.or(&world.truth(world.pair.lifted.is_some()));
                let may_be_undef = is_local.or(&world.truth(*has_undef)).and(&is_plain.not());
                let bytes = at_header(world, key, place, uninitialised, &may_be_undef);
                select(&written_in_loop(*shared, objects), &bytes, before)
            }
            Change::Write(footprint, written) => {
                let mut bytes = before.clone();
                overlay(world, &mut bytes, place, &footprint.place, written.len(), |at, _| &written[at]);
                bytes
            }
            Change::Clear(footprint) => select(&footprint.place.object.equals(&place.object), uninitialised, before),
            Change::Call { number, writes, escaped, .. } => {
                let bytes = unknown_bytes(Unknown::AfterCall, Some(number), Some(escaped));
                select(&writes.contains(world, &place.object), &bytes, before)
            }
            Change::Many(footprint, contents, earlier) => {
                let offset = distance(world, place, &footprint.place).resize(footprint.place.address.width());
                let written = match contents {
                    Bulk::Fill(byte) => vec![byte.clone(); len],
                    Bulk::Copy { source, is_expired } => {
                        let from = Place { address: source.address.add(&offset), align: 1, ..source.clone() };
                        let read = || self.read_back(world, *earlier, &from, uninitialised, &|_| false);
                        let mut bytes = stacker::maybe_grow(1 << 17, 1 << 21, read);
                        bytes.iter_mut().for_each(|byte| byte.poison = byte.poison.or(is_expired));
                        bytes
                    }
                };
                let same_object = footprint.place.object.equals(&place.object);
                let covered = covered(&same_object, &offset, footprint, len);
                covered
                    .zip(written.iter().zip(before))
                    .map(|(here, (new, old))| Byte::select(&here, new, old))
                    .collect()
            }
        };
        let influence = |change: &Change<W>| {
            let (touches, covers) = match change {
                _ if ignored(change) => return Influence::None,
                Change::Many(footprint, ..) => {
                    let same_object = footprint.place.object.equals(&place.object);
                    if same_object.is_false() {
                        return Influence::None;
                    }
                    let offset = distance(world, place, &footprint.place).resize(footprint.place.address.width());
                    let covered: Vec<_> = covered(&same_object, &offset, footprint, len).collect();
                    (world.any(covered.iter().cloned()), covered.iter().all(W::is_true))
                }
                Change::Write(footprint, _) if footprint.place.object.equals(&place.object).is_false() => {
                    return Influence::None;
                }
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
                Change::Call { writes, .. } => (writes.contains(world, &place.object), true),
                Change::Iterations { shared, objects, .. } => (written_in_loop(*shared, objects), true),
            };
            match touches.known() {
                Some(never) if never.is_zero() => Influence::None,
                Some(_) if covers => Influence::Total(apply(change, &uninitialised.to_vec())),
                _ => Influence::Partial,
            }
        };
        if let Some((cells, touched)) =
            self.cells.as_ref().and_then(|cells| Some((cells, cells_at(place, len as u64)?)))
        {
            let lists = touched.iter().chain([&None]).filter_map(|cell| cells.get(cell)).map(Vec::as_slice);
            return self.contents.value_among(at, lists.collect(), initial, influence, apply);
        }
        self.contents.value(at, initial, influence, apply, |condition, a, b| select(condition, a, b))
    }
}

fn cells_at<W: Word>(place: &Place<W>, len: u64) -> Option<Vec<Option<Cell>>> {
    let (object, start) =
        (place.object.known()?.low_u64(), place.address.known().filter(|_| place.space == 0)?.low_u64());
    Some((start / 8..start.checked_add(len)?.div_ceil(8)).map(|cell| Some((object, cell))).collect())
}

/// For each of `len` bytes from `offset` in a range on, whether it lies in the range.
fn covered<W: Word>(same_object: &W, offset: &W, range: &Footprint<W>, len: usize) -> impl Iterator<Item = W> {
    let size = range.range.as_ref().expect("a range has a length");
    (0..len as i64).map(move |position| same_object.and(&offset.add(&offset.number(position)).ult(size)))
}

/// The bytes at a loop's header. One that may be undef is an unknown function of the choice that this read makes.
fn at_header<B: Backend>(
    world: &World<'_, B>,
    key: B::Word,
    place: &Place<B::Word>,
    uninitialised: &[Byte<B::Word>],
    may_be_undef: &B::Word,
) -> Vec<Byte<B::Word>> {
    let start = location(world, place);
    let byte = |(offset, undef): (usize, &Byte<B::Word>)| {
        let at = [key.clone(), place.object.clone(), start.add(&start.number(offset as i64))];
        let read = [&at[..], &[may_be_undef.ite(&undef.bits(), &world.word(8, 0))]].concat();
        let part = |part, width, operands: &[B::Word]| world.unknown(Unknown::AtHeader(part), width, operands);
        // To store a pointer is to let it escape.
        let object = world.not_private(part(Part::Object, OBJECT_WIDTH, &read));
        Byte::new(part(Part::Bits, 8, &read), part(Part::Poison, 1, &at), object)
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
