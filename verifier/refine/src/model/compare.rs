//! Refinement: each way in which the target can do what the source, under its present choices, does not.

use super::{Backend, Event, Execution, Header, Outcome, State, World};
use crate::{Side, analysis::Reach};
use lockstep_bits::Word;
use lockstep_ir::{
    Type,
    semantics::{Byte, Lane, Place, Unsupported, leaf_types},
};

/// The largest escaping stack object whose lifetime markers are compared.
const MAX_COMPARED: u64 = 4096;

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
    Lifetime {
        calls: [usize; 2],
        object: u64,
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
    let mut comparison = Comparison { world: source.world, sides, found: Vec::new() };
    for (index, (happens, ..)) in target.faults.iter().enumerate() {
        comparison.add(happens.clone(), || Observed::Fault(index));
    }
    for (i, ours) in source.events.iter().enumerate() {
        for (j, theirs) in target.events.iter().enumerate() {
            if let Some(together) = meet(&ours.state, &theirs.state) {
                comparison.calls(&together, [i, j], [ours, theirs])?;
            }
        }
    }
    for (side, other) in [(Side::Source, outcomes[1]), (Side::Target, outcomes[0])] {
        for (call, event) in sides[side as usize].events.iter().enumerate() {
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
        comparison.memories(&together, None, [&ours.state, &theirs.state], &[])?;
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
        let alike = ours.convention == theirs.convention && ours.promises.is_superset(&theirs.promises);
        let other_callee = if alike {
            self.not_refined(&ours.callee, &theirs.callee, false).or(&ours.caught.differs(&theirs.caught))
        } else {
            self.world.truth(true)
        };
        self.add(together.and(&other_callee), || Observed::Callee { calls });
        if !alike || other_callee.is_true() {
            return Ok(());
        }
        for (argument, ((ty, old), (_, new))) in ours.arguments.iter().zip(&theirs.arguments).enumerate() {
            self.values(together, ty, [old, new], |lane| Observed::Argument { calls, argument, lane })?;
        }
        for (object, _) in
            self.world.pair.objects.iter().filter(|(_, object)| object.reach == Reach::Callees && object.on_both_sides)
        {
            let alive = |side: usize, event: &Event<B::Word>| {
                self.sides[side].memory.is_alive(self.world, event.state.memory, &self.world.object(object))
            };
            self.add(together.and(&alive(0, ours)).and(&alive(1, theirs).not()), || Observed::Lifetime {
                calls,
                object,
            });
        }
        if ours.header.is_some_and(|header| header.is_back_edge) {
            self.unchanged_lifetimes(together, calls);
        }
        self.memories(together, Some(calls), [&ours.state, &theirs.state], &ours.written_objects)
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
                self.add(together.and(&then.differs(&now)), || Observed::Lifetime { calls, object });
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
        ours.is_not_refined_by(theirs, null_is_valid).or(&self.forbidden_gain(ours, theirs))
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

    /// Compares what either side has changed since the last call. The rest was compared then, except for
    /// the stack objects in `also`.
    fn memories(
        &mut self,
        together: &B::Word,
        calls: Option<[usize; 2]>,
        states: [&State<B::Word>; 2],
        also: &[u64],
    ) -> Result<(), Unsupported> {
        let (world, sides) = (self.world, self.sides);
        for writer in Side::BOTH {
            let (memory, at) = (&sides[writer as usize].memory, states[writer as usize].memory);
            let is_visible =
                |object: &B::Word| if calls.is_some() { world.is_shared(object) } else { world.is_callers(object) };
            let on_both_sides = also
                .iter()
                .filter(|&&number| world.pair.objects.numbered(number).is_some_and(|object| object.on_both_sides));
            let private: Vec<_> = on_both_sides
                .map(|&number| world.object(number))
                .filter(|object| world.is_shared(object).is_false())
                .collect();
            let is_private =
                |object: &B::Word| world.truth(false).or_any(private.iter().map(|private| private.equals(object)));
            let recent = memory.footprints(at, false).map(|footprint| (footprint, is_visible(&footprint.place.object)));
            let older = memory
                .footprints(at, !private.is_empty())
                .map(|footprint| (footprint, is_private(&footprint.place.object)));
            for (footprint, visible) in recent.chain(older) {
                let matters = together.and(&footprint.guard).and(&visible);
                if matters.is_false() || footprint.len == 0 {
                    continue;
                } else if footprint.len > MAX_COMPARED {
                    return Err(Unsupported(format!(
                        "change to more than {MAX_COMPARED} bytes of shared memory at once"
                    )));
                }
                let bytes = [0, 1].map(|side| sides[side].observe(states[side].memory, writer, footprint));
                let gains = bytes[0]
                    .iter()
                    .zip(&bytes[1])
                    .map(|(old, new)| self.forbidden_gain(&old.to_lane(), &new.to_lane()));
                let differ = bytes_not_refined(&bytes[0], &bytes[1], world.layout().is_big_endian()).or_any(gains);
                self.add(matters.and(&differ), || Observed::Memory { calls, place: footprint.place.clone(), bytes });
            }
        }
        Ok(())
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
