//! Refinement: each way in which the target can do what the source, under its present choices, does not.

use super::{
    Backend, Event, Execution, Header, Outcome, State, World, escapes::Region, history::Moment, memory::Change,
    memory::Footprint,
};
use crate::{
    Side,
    analysis::{Object, ObjectKind, Reach, roots},
    module::Privacy,
};
use lockstep_bits::Word;
use lockstep_ir::{
    AttributeValue, Opcode, Operand, Type,
    semantics::{Byte, Lane, Place, Unsupported, leaf_types},
};
use std::collections::BTreeSet;

pub(crate) struct Mismatch<W> {
    pub condition: W,
    pub observed: Observed<W>,
}

/// Where the sides differ. `calls` are positions in their lists of events; none means at the return.
pub(crate) enum Observed<W> {
    /// A position in the target's list of faults.
    Fault(usize),
    Result {
        lane: usize,
    },
    Memory {
        calls: Option<[usize; 2]>,
        place: Place<W>,
        bytes: [Vec<Byte<W>>; 2],
    },
    /// The object is alive only on one side.
    Lifetime {
        calls: Option<[usize; 2]>,
        object: W,
        alive_in: Side,
    },
    /// The contents of a private object at a loop's header.
    Private {
        calls: [usize; 2],
        number: u64,
    },
    /// Only the target promises this of a call.
    Promise {
        calls: [usize; 2],
        promise: String,
    },
    /// The bytes of a `byval` argument.
    Copy {
        calls: [usize; 2],
        bytes: [Vec<Byte<W>>; 2],
    },
    Callee {
        calls: [usize; 2],
    },
    Argument {
        calls: [usize; 2],
        argument: usize,
        lane: usize,
    },
    /// One side makes a call where the other returns.
    Unmatched {
        side: Side,
        call: usize,
    },
}

pub(crate) fn mismatches<B: Backend>(
    sides: [&Execution<'_, '_, B>; 2],
    outcomes: [Option<&Outcome<B::Word>>; 2],
) -> Result<Vec<Mismatch<B::Word>>, Unsupported> {
    let [source, target] = sides;
    let mut comparison = Comparison { world: source.world, sides, found: Vec::new(), alike: BTreeSet::new() };
    for (index, (happens, ..)) in target.faults.iter().enumerate() {
        comparison.add(happens.clone(), || Observed::Fault(index));
    }
    // Two events that happen together, and after as many others, can meet no third.
    let (mut twins, mut next) = ([vec![None; source.events.len()], vec![None; target.events.len()]], 0);
    for (i, State { path, running, calls, .. }) in source.events.iter().map(|event| &event.state).enumerate() {
        let is_twin = |&j: &usize| {
            let other = &target.events[j].state;
            twins[1][j].is_none() && (&other.calls, &other.path, &other.running) == (calls, path, running)
        };
        if let Some(j) = (next..target.events.len()).chain(0..next).find(is_twin) {
            (twins[0][i], twins[1][j], next) = (Some(j), Some(i), j + 1);
        }
    }
    let single: Vec<_> = (0..target.events.len()).filter(|&j| twins[1][j].is_none()).collect();
    for (i, ours) in source.events.iter().enumerate() {
        for &j in if twins[0][i].is_some() { twins[0][i].as_slice() } else { &single } {
            let theirs = &target.events[j];
            if let Some(together) = meet(&ours.state, &theirs.state) {
                comparison.calls(&together, [i, j], [ours, theirs])?;
            }
        }
    }
    for (side, other) in [(Side::Source, outcomes[1]), (Side::Target, outcomes[0])] {
        for (call, event) in
            sides[side as usize].events.iter().enumerate().filter(|it| twins[side as usize][it.0].is_none())
        {
            if let Some(together) = other.and_then(|outcome| meet(&event.state, &outcome.state)) {
                comparison.add(together, || Observed::Unmatched { side, call });
            }
        }
    }
    if let [Some(ours), Some(theirs)] = outcomes
        && let Some(together) = meet(&ours.state, &theirs.state)
    {
        let ty = &source.plan().function.signature.result;
        comparison.values(&together, ty, [&ours.result, &theirs.result], |lane| Observed::Result { lane })?;
        let (world, mut escapes) = (source.world, ours.state.escapes.clone());
        let returned = ours.result.iter().filter_map(|lane| lane.object.as_ref());
        returned.for_each(|object| escapes.release(world, &world.truth(true), object));
        escapes.look_into(world, &[]);
        comparison.memories(&together, None, [&ours.state, &theirs.state], &escapes.region());
    }
    Ok(comparison.found)
}

/// When both sides get to these states after the same number of calls.
fn meet<W: Word>(a: &State<W>, b: &State<W>) -> Option<W> {
    if a.call_range.1 < b.call_range.0 || b.call_range.1 < a.call_range.0 {
        return None;
    }
    let together = a.path.and(&a.running).and(&b.path).and(&b.running).and(&a.calls.equals(&b.calls));
    (!together.is_false()).then_some(together)
}

struct Comparison<'e, 'w, 'a, B: Backend> {
    world: &'w World<'a, B>,
    sides: [&'e Execution<'w, 'a, B>; 2],
    found: Vec<Mismatch<B::Word>>,
    /// Moments at which the two memories have the same history.
    alike: BTreeSet<[Moment; 2]>,
}

impl<B: Backend> Comparison<'_, '_, '_, B> {
    fn add(&mut self, condition: B::Word, observed: impl FnOnce() -> Observed<B::Word>) {
        if !condition.is_false() {
            self.found.push(Mismatch { condition, observed: observed() });
        }
    }

    fn calls(
        &mut self,
        together: &B::Word,
        calls: [usize; 2],
        [ours, theirs]: [&Event<B::Word>; 2],
    ) -> Result<(), Unsupported> {
        let (world, alike) = (self.world, ours.convention == theirs.convention);
        let other_callee = ours.callee.bits.resize(theirs.callee.bits.width()).differs(&theirs.callee.bits);
        let other_callee = world.truth(!alike).or(&other_callee).or(&ours.caught.differs(&theirs.caught));
        self.add(together.and(&other_callee), || Observed::Callee { calls });
        // Two functions that the module names are two callees, whatever their addresses.
        let named = [ours, theirs]
            .map(|event| event.callee.object.as_ref().and_then(Word::known).filter(|_| !event.is_indirect));
        if let [Some(old), Some(new)] = named
            && old != new
        {
            self.add(together.clone(), || Observed::Callee { calls });
            return Ok(());
        } else if other_callee.is_true() {
            return Ok(());
        }
        for (promise, new) in theirs.promises.iter().filter(|(promise, _)| !ours.promises.contains_key(*promise)) {
            if !(new.is_declared && ours.is_indirect) {
                self.add(together.and(&new.matters), || Observed::Promise { calls, promise: promise.clone() });
            }
        }
        for (old, new) in ours.copies.iter().zip(&theirs.copies).filter(|(old, _)| !old.is_empty()) {
            let differ = if old.len() == new.len() { self.bytes_differ(old, new) } else { world.truth(true) };
            self.add(together.and(&differ), || Observed::Copy { calls, bytes: [old.clone(), new.clone()] });
        }
        for (argument, ((ty, old), (_, new))) in ours.arguments.iter().zip(&theirs.arguments).enumerate() {
            self.values(together, ty, [old, new], |lane| Observed::Argument { calls, argument, lane })?;
        }
        for (number, _) in
            world.named().filter(|(_, it)| it.reach == Reach::Callees && it.on_both_sides && !it.can_be_freed())
        {
            let object = world.object(number);
            let [old, new] = self.alive([&ours.state, &theirs.state], &object);
            let is_lost = old.and(&new.not());
            if !is_lost.is_false() {
                let observed =
                    || Observed::Lifetime { calls: Some(calls), object: object.clone(), alive_in: Side::Source };
                self.add(together.and(&is_lost).and(&ours.sees.contains(world, &object)), observed);
            }
        }
        if ours.header.is_some_and(|header| header.is_back_edge) {
            self.unchanged_lifetimes(together, calls);
        }
        // What only the target's callee is taken to see is not compared later either.
        let mut sees = ours.sees.clone();
        if let Some(new) = &theirs.sees.escaped {
            let old = sees.escaped.unwrap_or_else(|| ours.state.escapes.escaped.clone());
            sees.escaped = Some(old.iter().zip(&**new).map(|(old, new)| old.or(new)).collect());
        }
        self.memories(together, Some(calls), [&ours.state, &theirs.state], &sees);
        for &number in &ours.written_objects {
            self.private_object(together, calls, number);
        }
        Ok(())
    }

    fn alive(&self, states: [&State<B::Word>; 2], object: &B::Word) -> [B::Word; 2] {
        [0, 1].map(|side| self.sides[side].memory.is_alive(self.world, states[side].memory, object))
    }

    /// A loop is entered with the stack objects' lifetimes as they are, so each iteration must leave them so.
    fn unchanged_lifetimes(&mut self, together: &B::Word, calls: [usize; 2]) {
        for (execution, call) in self.sides.into_iter().zip(calls) {
            let back = &execution.events[call];
            let entered = back.header.map(|header| Header { is_back_edge: false, ..header });
            let entry = execution.events.iter().find(|event| event.header == entered).expect("a loop is entered first");
            for &object in &back.written_objects {
                let [then, now] = [entry, back]
                    .map(|event| execution.memory.is_alive(self.world, event.state.memory, &self.world.object(object)));
                // The header allows for callees having freed what they can reach.
                let may_end =
                    self.world.numbered(object).is_some_and(|it| it.can_be_freed() && it.reach == Reach::Callees);
                let has_changed = if may_end { now.and(&then.not()) } else { then.differs(&now) };
                self.add(together.and(&has_changed), || Observed::Lifetime {
                    calls: Some(calls),
                    object: execution.world.object(object),
                    alive_in: Side::Source,
                });
            }
        }
    }

    fn values(
        &mut self,
        together: &B::Word,
        ty: &Type,
        [ours, theirs]: [&[Lane<B::Word>]; 2],
        observed: impl Fn(usize) -> Observed<B::Word>,
    ) -> Result<(), Unsupported> {
        for (lane, scalar) in leaf_types(ty)?.into_iter().enumerate() {
            let null_is_valid = matches!(scalar, Type::Ptr(space) if self.world.null_is_valid(*space));
            self.add(together.and(&self.not_refined(&ours[lane], &theirs[lane], null_is_valid)), || observed(lane));
        }
        Ok(())
    }

    fn not_refined(&self, ours: &Lane<B::Word>, theirs: &Lane<B::Word>, null_is_valid: bool) -> B::Word {
        let address_only = self.world.pair.lifted.map(|_| Lane { object: ours.object.clone(), ..theirs.clone() });
        let theirs = address_only.as_ref().unwrap_or(theirs);
        let mut differ = ours.is_not_refined_by(theirs, null_is_valid);
        if self.world.inputs.is_tied && !differ.is_false() {
            differ = differ.and(&self.sides[0].steered(ours, &theirs.bits).is_not_refined_by(theirs, null_is_valid));
        }
        differ.or(&self.forbidden_gain(ours, theirs))
    }

    /// The target hands out a pointer that the source does not, which could break one of its attributes.
    fn forbidden_gain(&self, ours: &Lane<B::Word>, theirs: &Lane<B::Word>) -> B::Word {
        match (&ours.object, &theirs.object) {
            (Some(old), Some(new)) if self.world.pair.promises.need_same_pointers => {
                theirs.poison.or(&new.equals_zero()).not().and(&ours.poison.or(&old.differs(new)))
            }
            _ => self.world.truth(false),
        }
    }

    /// Compares what either side has changed in the region, and has not been compared yet.
    fn memories(
        &mut self,
        together: &B::Word,
        calls: Option<[usize; 2]>,
        states: [&State<B::Word>; 2],
        seen: &Region<B::Word>,
    ) {
        let (world, sides) = (self.world, self.sides);
        if seen.escaped.is_none() && seen.objects.is_empty() {
            return;
        }
        let is_visible = |object: &B::Word| {
            let is_gone = if calls.is_some() { world.truth(false) } else { world.is_on_stack(object) };
            // If a pointer to what only the source has got out, that is a difference already.
            let is_unseen = |it: &Object| it.is_only_in_source() || it.privacy == Some(Privacy::Unrelated);
            seen.contains(world, object).and(&is_gone.or(&world.is_named(object, is_unseen)).not())
        };
        let mut freed: Vec<&B::Word> = Vec::new();
        for object in sides.iter().flat_map(|side| &side.freed) {
            if !freed.contains(&object) {
                freed.push(object);
                let [old, new] = self.alive(states, object);
                for (alive_in, only) in [(Side::Source, old.and(&new.not())), (Side::Target, new.and(&old.not()))] {
                    let observed = || Observed::Lifetime { calls, object: object.clone(), alive_in };
                    self.add(together.and(&only).and(&is_visible(object)), observed);
                }
            }
        }
        if self.have_same_contents(states) {
            return;
        }
        for writer in Side::BOTH {
            let (memory, at) = (&sides[writer as usize].memory, states[writer as usize].memory);
            let recent: Vec<_> = memory.uncompared(at, None).collect();
            let mut older: Vec<&Footprint<B::Word>> = Vec::new();
            for (index, object) in world.tracked.iter().map(|&number| world.object(number)).enumerate() {
                let is_new = |it: &&Footprint<B::Word>| {
                    !it.place.object.equals(&object).is_false()
                        && !recent.iter().chain(&older).any(|other| std::ptr::eq(*it, *other))
                };
                if !is_visible(&object).is_false() {
                    let found: Vec<_> = memory.uncompared(at, Some(index)).filter(is_new).collect();
                    older.extend(found);
                }
            }
            for footprint in recent.into_iter().chain(older) {
                if calls.is_some() || writer == Side::Target || !self.is_dead_on_return(footprint) {
                    self.change(&together.and(&is_visible(&footprint.place.object)), calls, states, writer, footprint);
                }
            }
        }
    }

    /// Reading each change back costs the square of their number, and a pass mostly leaves them all alone.
    fn have_same_contents(&mut self, states: [&State<B::Word>; 2]) -> bool {
        let [ours, theirs] = self.sides.map(|side| &side.memory);
        let moments = states.map(|state| state.memory.contents);
        self.world.inputs.is_tied && ours.contents.is_alike(&theirs.contents, moments, &mut self.alike, Change::is_like)
    }

    /// Whether the source wrote it through a `dead_on_return` parameter.
    fn is_dead_on_return(&self, footprint: &Footprint<B::Word>) -> bool {
        let plan = self.sides[0].plan();
        let is_dead = |root: &Operand| {
            let mut params = plan.body.params.iter().zip(&plan.function.param_attributes);
            // With a number of bytes, it says nothing of the rest.
            params.any(|(&param, it)| {
                it.get("dead_on_return") == Some(&AttributeValue::None) && *root == Operand::Local(param)
            })
        };
        let instruction = &plan.body.values[footprint.value];
        let is_write = matches!(instruction.opcode, Opcode::Store(_))
            || plan.module.called_intrinsic(instruction).is_some_and(|name| name.starts_with("mem"));
        is_write
            && plan.function.param_attributes.iter().any(|attributes| attributes.has("dead_on_return"))
            && roots(plan.body, &instruction.operands[1]).into_iter().all(is_dead)
    }

    /// At a loop's header, the sides must agree on a private object that the loop writes.
    fn private_object(&mut self, together: &B::Word, calls: [usize; 2], number: u64) {
        let (world, sides) = (self.world, self.sides);
        let states = [0, 1].map(|side| &sides[side].events[calls[side]].state);
        if world
            .numbered(number)
            .is_some_and(|it| it.on_both_sides && it.reach == Reach::Nobody && it.kind != ObjectKind::ReadOnly)
            && !self.have_same_contents(states)
        {
            for writer in Side::BOTH {
                for footprint in sides[writer as usize].memory.footprints(states[writer as usize].memory, |_| false) {
                    let matters = together.and(&footprint.place.object.equals(&world.object(number)));
                    let known = self.found.len();
                    self.change(&matters, Some(calls), states, writer, footprint);
                    self.found[known..].iter_mut().for_each(|it| it.observed = Observed::Private { calls, number });
                }
            }
        }
    }

    fn change(
        &mut self,
        matters: &B::Word,
        calls: Option<[usize; 2]>,
        states: [&State<B::Word>; 2],
        writer: Side,
        footprint: &Footprint<B::Word>,
    ) {
        let (matters, sides) = (matters.and(&footprint.guard), self.sides);
        if matters.is_false() || footprint.len == 0 {
            return;
        }
        let (place, is_inside) = sides[0].position_in(writer, footprint);
        let bytes = [0, 1].map(|side| sides[side].observe(states[side].memory, writer, footprint, &place));
        let mut differ = self.bytes_differ(&bytes[0], &bytes[1]);
        let may_be_dead =
            || !sides[0].freed.is_empty() || self.world.named().any(|(_, it)| it.kind == ObjectKind::Heap);
        if !differ.is_false() && may_be_dead() {
            differ = differ.and(&sides[0].memory.is_alive(self.world, states[0].memory, &place.object));
        }
        self.add(matters.and(&is_inside).and(&differ), || Observed::Memory { calls, place, bytes });
    }

    fn bytes_differ(&self, ours: &[Byte<B::Word>], theirs: &[Byte<B::Word>]) -> B::Word {
        if ours == theirs {
            return self.world.truth(false);
        }
        let bits_only = self.world.pair.lifted.map(|_| {
            let mut bytes = theirs.to_vec();
            bytes.iter_mut().zip(ours).for_each(|(new, old)| new.object = old.object.clone());
            bytes
        });
        let theirs = bits_only.as_deref().unwrap_or(theirs);
        let gains = ours.iter().zip(theirs).map(|(old, new)| self.forbidden_gain(&old.to_lane(), &new.to_lane()));
        bytes_not_refined(ours, theirs, self.world.layout().is_big_endian()).or_any(gains)
    }
}

fn bytes_not_refined<W: Word>(ours: &[Byte<W>], theirs: &[Byte<W>], big_endian: bool) -> W {
    let (mut any, mut theirs) = (ours[0].poison.truth(false), theirs);
    // Bytes that are poison together are compared as one word, which the normaliser can see through.
    for run in ours.chunk_by(|a, b| a.poison == b.poison).flat_map(|run| run.chunks(8)) {
        let others = theirs.split_off(..run.len()).expect("as many bytes on both sides");
        let spoiled = run.iter().zip(others).map(|(old, new)| {
            new.poison.or(&old.object.differs(&new.object).and(&old.object.equals_zero().or(&old.of_zero).not()))
        });
        let differ = Byte::join(run, big_endian).differs(&Byte::join(others, big_endian)).or_any(spoiled);
        any = any.or(&run[0].poison.not().and(&differ));
    }
    any
}

impl<W> Observed<W> {
    /// The event of each side at which it shows.
    pub fn events(&self) -> [Option<usize>; 2] {
        match *self {
            Observed::Fault(_) | Observed::Result { .. } => [None; 2],
            Observed::Memory { calls, .. } | Observed::Lifetime { calls, .. } => {
                calls.map_or([None; 2], |it| it.map(Some))
            }
            Observed::Callee { calls }
            | Observed::Argument { calls, .. }
            | Observed::Private { calls, .. }
            | Observed::Promise { calls, .. }
            | Observed::Copy { calls, .. } => calls.map(Some),
            Observed::Unmatched { side, call } => Side::BOTH.map(|it| (it == side).then_some(call)),
        }
    }
}
