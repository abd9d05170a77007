//! What a callee that only reads can depend on: a summary of each part of memory, built from the changes to it.
//!
//! Equal summaries mean equal contents. Memory with another history has another summary, which can only cost a proof.

use super::{
    Backend, Execution, Unknown,
    escapes::Region,
    history::Influence,
    memory::{Change, Lifetime},
};
use lockstep_bits::Word;
use lockstep_ir::semantics::{Bulk, Byte, Machine};
use std::cell::Cell;

const WIDTH: u32 = 32;

impl<B: Backend> Execution<'_, '_, B> {
    pub(super) fn versions(&mut self, region: &Region<B::Word>) -> Vec<B::Word> {
        let (world, has_writes) = (self.world, Cell::new(false));
        let of_object = |object: &B::Word| {
            [self.version(Some(object), &has_writes), self.memory.is_alive(world, self.state.memory, object)]
        };
        let mut versions: Vec<_> = region.objects.iter().flat_map(of_object).collect();
        if let Some(escaped) = &region.escaped {
            let mut shared = self.version(None, &has_writes);
            for (&number, has_escaped) in world.tracked.iter().zip(&**escaped).filter(|it| !it.1.is_false()) {
                let own = of_object(&world.object(number)).into_iter().chain([shared.clone(), world.object(number)]);
                shared = has_escaped.ite(&self.mix(1, own.collect()), &shared);
            }
            versions.extend([shared, self.version_of_lifetimes()]);
        }
        if has_writes.get() {
            self.inexact("what a callee that only reads makes of this function's writes is not modelled");
        }
        versions
    }

    fn mix(&self, kind: u8, operands: Vec<B::Word>) -> B::Word {
        self.world.unknown(Unknown::Version(kind), WIDTH, &operands)
    }

    /// Of one object, or of all that the caller has and of what the module cannot name.
    fn version(&self, object: Option<&B::Word>, has_writes: &Cell<bool>) -> B::Word {
        let world = self.world;
        let touches = |change: &Change<B::Word>| match (change, change.footprint(), object) {
            (_, Some(footprint), Some(object)) => footprint.place.object.equals(object),
            (_, Some(footprint), None) => world.is_callers(&footprint.place.object),
            (Change::Call { writes, .. }, _, Some(object)) => writes.contains(world, object),
            (Change::Call { is_silent, .. }, ..) => world.truth(!is_silent),
            (Change::Iterations { shared, .. }, ..) => world.truth(*shared),
            _ => unreachable!("any other change has a footprint"),
        };
        // After these, the sides have compared all of it.
        let token = |change: &Change<B::Word>| match change {
            Change::Call { number, writes, .. } if object.is_some() || writes.escaped.is_some() => {
                Some(self.mix(2, vec![number.clone()]))
            }
            Change::Iterations { index, .. } => Some(self.mix(3, vec![world.word(WIDTH, *index as u64)])),
            _ => None,
        };
        let influence = |change: &Change<B::Word>| match touches(change) {
            never if never.is_false() => Influence::None,
            when => token(change).filter(|_| when.is_true()).map_or(Influence::Partial, Influence::Total),
        };
        let apply = |change: &Change<B::Word>, before: &B::Word| {
            let words = |byte: &Byte<B::Word>| [byte.bits(), byte.poison.clone(), byte.object.clone()];
            let mut operands = vec![before.clone()];
            if let Some(footprint) = change.footprint() {
                has_writes.set(true);
                operands.extend(
                    [&footprint.place.object, &footprint.place.address].into_iter().chain(&footprint.range).cloned(),
                );
            }
            let (kind, details) = match change {
                Change::Write(_, bytes) => (4, bytes.iter().flat_map(words).collect()),
                Change::Many(_, Bulk::Fill(byte), _) => (5, words(byte).into()),
                // What it read is not summarised, so it matches nothing on the other side.
                Change::Many(footprint, ..) => {
                    let site = [footprint.visit, footprint.value.as_u32()];
                    (6 + self.side as u8, site.map(|part| world.word(WIDTH, part.into())).into())
                }
                Change::Call { number, .. } => (8, vec![number.clone()]),
                Change::Clear(_) | Change::Iterations { .. } => (9, Vec::new()),
            };
            operands.extend(details);
            touches(change).ite(&token(change).unwrap_or_else(|| self.mix(kind, operands)), before)
        };
        self.memory.contents.value(self.state.memory.contents, || world.word(WIDTH, 0), influence, apply, B::Word::ite)
    }

    fn version_of_lifetimes(&self) -> B::Word {
        let apply = |change: &Lifetime<B::Word>, before: &B::Word| match change {
            Lifetime::Set { object, alive } => self
                .world
                .is_callers(object)
                .ite(&self.mix(10, vec![before.clone(), object.clone(), alive.clone()]), before),
            Lifetime::Call { number, .. } => self.mix(11, vec![before.clone(), number.clone()]),
        };
        let initial = || self.world.word(WIDTH, 0);
        self.memory.lifetimes.value(self.state.memory.lifetimes, initial, |_| Influence::Partial, apply, B::Word::ite)
    }
}
