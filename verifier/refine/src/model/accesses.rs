//! The loads and stores that make claims about aliasing, and whether the source backs the target's.

use super::{Backend, Execution, memory::Change};
use crate::{Side, analysis::Claim};
use lockstep_bits::Word;
use lockstep_ir::semantics::{Fault, Machine, Place};

/// An access is assumed apart from at most this many earlier ones.
const MAX_RIVALS: usize = 24;

pub(crate) struct ClaimedAccess<'a, W> {
    guard: W,
    place: Place<W>,
    len: W,
    is_write: bool,
    claim: &'a Claim,
}

impl<W: Word> ClaimedAccess<'_, W> {
    /// How far after the start of `other` it starts, and whether they are in one object.
    fn distance_from(&self, other: &Self) -> Option<(W, W)> {
        (self.place.space == other.place.space)
            .then(|| (self.place.address.sub(&other.place.address), self.place.object.equals(&other.place.object)))
    }

    fn lies_within(&self, other: &Self) -> Option<W> {
        let (distance, same_object) = self.distance_from(other)?;
        let is_inside = same_object.and(&self.len.ule(&other.len)).and(&distance.ule(&other.len.sub(&self.len)));
        Some(is_inside).filter(|it| !it.is_false())
    }

    fn overlaps(&self, other: &Self) -> Option<W> {
        let (distance, same_object) = self.distance_from(other)?;
        let have_bytes = self.len.equals_zero().or(&other.len.equals_zero()).not();
        Some(same_object.and(&have_bytes).and(&distance.ult(&other.len).or(&distance.neg().ult(&self.len))))
    }
}

impl<'a, B: Backend> Execution<'_, 'a, B> {
    /// The claim of the instruction that is running.
    pub(super) fn claim(&self, is_write: bool) -> Option<&'a Claim> {
        self.world.pair.claims.0[self.side as usize].get(&(self.current()?, is_write))
    }

    pub(super) fn note_claim(&mut self, place: &Place<B::Word>, len: &B::Word, is_write: bool) {
        let forbidden = &self.world.pair.promises.forbidden[self.side as usize];
        if self.current().is_some_and(|value| forbidden.contains(&(value, is_write))) {
            self.undefined_if(len.equals_zero().not(), Fault::Forbidden);
        }
        // Claims cost a step for each pair, so a long run looks at them only once it has found something to show.
        let Some(claim) = self.claim(is_write).filter(|_| !self.world.inputs.is_long || self.trace.is_some()) else {
            return;
        };
        let access = ClaimedAccess { guard: self.guard(), place: place.clone(), len: len.clone(), is_write, claim };
        if self.world.inputs.is_precise && (self.side == Side::Source || !self.world.inputs.is_tied) {
            let rivals = self.accesses.iter().rev().filter(|it| (is_write || it.is_write) && claim.excludes(it.claim));
            let conflicts =
                rivals.filter_map(|it| Some(it.guard.and(&access.overlaps(it)?))).filter(|it| !it.is_false());
            for conflict in conflicts.take(MAX_RIVALS).collect::<Vec<_>>() {
                self.undefined_if(conflict, Fault::Aliasing);
            }
        }
        self.accesses.push(access);
    }

    /// The changes that the running read is promised not to see.
    pub(super) fn cannot_alias(&self) -> impl Fn(&Change<B::Word>) -> bool {
        let (ours, claims) =
            (self.claim(false).filter(|_| self.world.inputs.is_precise), &self.world.pair.claims.0[self.side as usize]);
        move |change| {
            ours.is_some_and(|ours| match change {
                Change::Write(footprint, _) | Change::Many(footprint, ..) => {
                    claims.get(&(footprint.value, true)).is_some_and(|theirs| ours.excludes(theirs))
                }
                Change::Call { .. } => ours.excludes_callees(),
                Change::Clear(_) | Change::Iterations { .. } => false,
            })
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
            ours.guard.and(&ours.len.equals_zero().not()).and(
                &self.world.truth(false).or_any(backing.into_iter().map(|(within, guard)| within.and(guard))).not(),
            )
        };
        self.accesses.iter().map(unbacked).collect()
    }

    /// When a claim may be false, since two that differ meet at a byte that one of them writes.
    pub fn claims_in_doubt(&self) -> B::Word {
        let has_scopes = |claim: &Claim| claim.made.iter().any(|made| made.starts_with("noalias"));
        let mut doubts = Vec::new();
        for (index, a) in self.accesses.iter().enumerate() {
            doubts.extend(a.claim.stands_alone().then(|| a.guard.clone()));
            let rivals = self.accesses[..index]
                .iter()
                .filter(|b| (a.is_write || b.is_write) && (a.claim != b.claim || has_scopes(a.claim)))
                .filter(|b| !(a.claim.is_only_type() && b.claim.is_only_type()) || a.claim.excludes(b.claim));
            doubts.extend(rivals.map(|b| a.guard.and(&b.guard).and(&a.overlaps(b).unwrap_or(self.world.truth(true)))));
        }
        self.world.truth(false).or_any(doubts)
    }
}
