//! Moving lanes between vectors and aggregates.

use super::{Lane, Lanes, Machine, Semantics, Unsupported, lanes::lane_count};
use crate::Type;
use lockstep_bits::{Bits, Word};
use std::ops::Range;

/// For each lane of a vector, whether `index` names it.
fn positions<W: Word>(index: &W, len: usize) -> Vec<W> {
    let index = index.resize(index.width().max(16));
    (0..len).map(|position| index.equals(&index.number(position as i64))).collect()
}

fn invalid<W: Word>(index: &Lane<W>, len: usize) -> W {
    let wide = index.bits.resize(index.bits.width().max(16));
    index.poison.or(&wide.number(len as i64).ule(&wide))
}

pub(super) fn extract_element<W: Word>(vector: &[Lane<W>], index: &Lane<W>) -> Lane<W> {
    let choices = positions(&index.bits, vector.len()).into_iter().zip(vector).skip(1);
    let mut result = choices.fold(vector[0].clone(), |rest, (here, lane)| Lane::select(&here, lane, &rest));
    result.poison_if(&invalid(index, vector.len()));
    result
}

pub(super) fn insert_element<W: Word>(vector: &[Lane<W>], element: &Lane<W>, index: &Lane<W>) -> Lanes<W> {
    let invalid = invalid(index, vector.len());
    let replace = |(here, old)| {
        let mut lane = Lane::select(&here, element, old);
        lane.poison_if(&invalid);
        lane
    };
    positions(&index.bits, vector.len()).into_iter().zip(vector).map(replace).collect()
}

/// The lanes of the member that `path` leads to.
pub(super) fn member_lanes(mut ty: &Type, path: &[u32]) -> Result<Range<usize>, Unsupported> {
    let mut start = 0;
    for &index in path {
        for earlier in (0..index).filter_map(|earlier| ty.member(earlier.into())) {
            start += lane_count(earlier)?;
        }
        ty = ty.member(index.into()).expect("a checked index");
    }
    Ok(start..start + lane_count(ty)?)
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn shuffle(
        &mut self,
        first: &[Lane<M::Word>],
        second: &[Lane<M::Word>],
        mask: &[Lane<M::Word>],
    ) -> Lanes<M::Word> {
        let pick = |selector: &Lane<M::Word>| {
            // The choices of an undef selector are unknown here, and it counts as poison.
            let index = selector.bits.known().and_then(Bits::to_u64).filter(|_| selector.poison.is_false());
            let lane = index.and_then(|index| first.iter().chain(second).nth(index as usize));
            lane.cloned().unwrap_or_else(|| self.poison_like(&first[0]))
        };
        self.read_each(mask.iter().map(pick).collect())
    }

    /// Each lane of the result is a read of its own, so copies of an undef lane are independent.
    pub(super) fn read_each(&mut self, mut lanes: Vec<Lane<M::Word>>) -> Lanes<M::Word> {
        lanes.chunks_mut(1).for_each(|lane| self.machine.reread(lane));
        lanes.into()
    }

    pub(super) fn poison_like(&self, lane: &Lane<M::Word>) -> Lane<M::Word> {
        Lane { bits: lane.bits.number(0), poison: self.truth(true), object: lane.object.as_ref().map(|o| o.number(0)) }
    }
}
