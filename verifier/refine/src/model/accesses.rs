//! The loads and stores that make claims about aliasing, and whether the source backs the target's.

use super::{Backend, Execution};
use crate::analysis::Claim;
use lockstep_bits::{Bits, Word};
use lockstep_ir::semantics::Place;

pub(crate) struct ClaimedAccess<'a, W> {
    guard: W,
    place: Place<W>,
    len: u64,
    is_write: bool,
    claim: &'a Claim,
}

impl<W: Word> ClaimedAccess<'_, W> {
    /// How far after the start of `other` it starts, and whether they are in one object.
    fn position_in(&self, other: &Self) -> Option<(W, W)> {
        (self.place.space == other.place.space)
            .then(|| (self.place.address.sub(&other.place.address), self.place.object.equals(&other.place.object)))
    }

    fn lies_within(&self, other: &Self) -> Option<W> {
        let ((distance, same_object), slack) = (self.position_in(other)?, other.len.checked_sub(self.len)?);
        Some(same_object.and(&distance.ule(&distance.constant(Bits::new(distance.width(), slack)))))
    }
}

impl<'a, B: Backend> Execution<'_, 'a, B> {
    /// The claim of the instruction that is running.
    pub(super) fn claim(&self, is_write: bool) -> Option<&'a Claim> {
        self.world.pair.claims.0[self.side as usize].get(&(self.current()?, is_write))
    }

    pub(super) fn note_claim(&mut self, place: &Place<B::Word>, len: u64, is_write: bool) {
        if let Some(claim) = self.claim(is_write) {
            self.accesses.push(ClaimedAccess { guard: self.guard(), place: place.clone(), len, is_write, claim });
        }
    }

    /// For each access of this target, when it happens and the source makes none that backs it.
    pub fn unbacked_accesses(&self, source: &Self) -> Vec<B::Word> {
        let unbacked = |ours: &ClaimedAccess<'a, B::Word>| {
            let candidates = source
                .accesses
                .iter()
                .filter(|theirs| theirs.is_write >= ours.is_write && ours.claim.follows_from(theirs.claim));
            let mut backing: Vec<_> =
                candidates.filter_map(|theirs| Some((ours.lies_within(theirs)?, &theirs.guard))).collect();
            if backing.iter().any(|(within, guard)| within.is_true() && **guard == ours.guard) {
                backing = vec![(self.world.truth(true), &ours.guard)];
            }
            ours.guard.and(
                &self.world.truth(false).or_any(backing.into_iter().map(|(within, guard)| within.and(guard))).not(),
            )
        };
        self.accesses.iter().map(unbacked).collect()
    }

    /// When a claim may be false, since two that differ meet at a byte that one of them writes.
    pub fn claims_in_doubt(&self) -> B::Word {
        let overlap = |a: &ClaimedAccess<'a, B::Word>, b: &ClaimedAccess<'a, B::Word>| {
            a.position_in(b).map_or(self.world.truth(true), |(distance, same_object)| {
                let length = |len| distance.constant(Bits::new(distance.width(), len));
                same_object.and(&distance.ult(&length(b.len)).or(&distance.neg().ult(&length(a.len))))
            })
        };
        let has_scopes = |claim: &Claim| claim.made.iter().any(|made| made.starts_with("noalias"));
        let mut doubts = Vec::new();
        for (index, a) in self.accesses.iter().enumerate() {
            doubts.extend(a.claim.stands_alone().then(|| a.guard.clone()));
            let rivals = self.accesses[..index]
                .iter()
                .filter(|b| (a.is_write || b.is_write) && (a.claim != b.claim || has_scopes(a.claim)));
            doubts.extend(rivals.map(|b| a.guard.and(&b.guard).and(&overlap(a, b))));
        }
        self.world.truth(false).or_any(doubts)
    }
}
