//! Ranking the guesses for each phi of the target, by running a few iterations of both sides on samples.

use super::{
    header::{Values, begin_at, linked},
    pairing::LoopPair,
};
use crate::{Side, merger::Encoder};
use lockstep_bits::Word;
use lockstep_ir::{
    Block,
    semantics::{Activation, Lanes, Unsupported},
};
use lockstep_smt::{Samples, Term};
use std::{cell::RefCell, cmp::Reverse};

/// How many guesses are kept for one phi.
const MAX_CANDIDATES: usize = 3;
const MAX_BLIND_CANDIDATES: usize = 16;

/// One arrival at a header. For each phi of the target: its value, or in the source the value of each guess.
type Arrival<'g> = Vec<Vec<Lanes<Term<'g>>>>;

pub(crate) struct Survey<'l, 'g> {
    loops: &'l [LoopPair],
    /// By loop and side.
    arrivals: RefCell<Vec<[Vec<Arrival<'g>>; 2]>>,
}

impl<'l, 'g> Survey<'l, 'g> {
    pub(super) fn new(loops: &'l [LoopPair]) -> Self {
        Self { loops, arrivals: RefCell::new(vec![Default::default(); loops.len()]) }
    }

    pub fn note(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        phis: &Values<'g>,
    ) -> Result<(), Unsupported> {
        let side = execution.side;
        let index =
            self.loops.iter().position(|pair| pair.headers[side as usize] == header).expect("every loop is paired");
        let (pair, mut arrival) = (&self.loops[index], Vec::new());
        begin_at(execution, header);
        for (position, links) in pair.links.iter().enumerate() {
            let guess = |&link| linked(execution, activation, pair, phis, position, link);
            arrival.push(match side {
                Side::Source => links.iter().map(guess).collect::<Result<_, _>>()?,
                Side::Target => vec![phis[position].clone()],
            });
        }
        self.arrivals.borrow_mut()[index][side as usize].push(arrival);
        Ok(())
    }

    /// For each loop and phi, the positions of its best guesses.
    pub(super) fn ranking(self) -> Vec<Vec<Vec<usize>>> {
        let mut samples = Samples::new(&[], 0, Vec::new());
        let mut rank = |pair: &LoopPair, [ours, theirs]: &[Vec<Arrival<'g>>; 2], phi: usize| {
            let mut agreement = |guess: usize| -> u32 {
                let lanes = ours.iter().zip(theirs).flat_map(|(old, new)| old[phi][guess].iter().zip(&new[phi][0]));
                lanes
                    .map(|(old, new)| samples.rows_equal(old.bits, new.bits.resize(old.bits.width())).count_ones())
                    .sum()
            };
            let mut order: Vec<_> = (0..pair.links[phi].len()).collect();
            order.sort_by_cached_key(|&guess| Reverse(agreement(guess)));
            // A loop after one with many rounds is not reached, and the order of registers says nothing.
            let is_blind = ours.is_empty() && pair.links[phi].front().is_some_and(|link| link.window.is_some());
            order.truncate(if is_blind { MAX_BLIND_CANDIDATES } else { MAX_CANDIDATES });
            order
        };
        let all = self.loops.iter().zip(self.arrivals.into_inner());
        all.map(|(pair, arrivals)| (0..pair.links.len()).map(|phi| rank(pair, &arrivals, phi)).collect()).collect()
    }
}
