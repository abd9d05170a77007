//! The source's names for the paths of machine code.
//!
//! A compiler turns a `switch` into a tree of comparisons, whose sameness takes more than logic to see. A path through
//! those is given the source's equivalent conditions, so that what is merged after it is the same term on both sides.

use lockstep_bits::Word;
use lockstep_smt::{Samples, Solver, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most branches of the target, and of the source, that are compared at once.
const MAX_OURS: usize = 16;
const MAX_THEIRS: usize = 3;

/// A path is a list of conditions, the oldest first.
#[derive(Default)]
pub(crate) struct Decisions<'g> {
    /// For each start of a path of the source, the ways in which it goes on.
    continuations: FxHashMap<Vec<Term<'g>>, Vec<Vec<Term<'g>>>>,
    known: FxHashSet<Vec<Term<'g>>>,
}

impl<'g> Decisions<'g> {
    pub fn offer(&mut self, path: &[Term<'g>]) {
        for end in (1..=path.len()).rev().take_while(|&end| self.known.insert(path[..end].into())) {
            for start in end.saturating_sub(MAX_THEIRS)..end {
                self.continuations.entry(path[..start].into()).or_default().push(path[start..end].into());
            }
        }
    }

    pub fn adopt(&self, path: &mut Vec<Term<'g>>, solver: &mut Solver<'g, '_>, samples: &mut Samples<'g>) {
        let mut starts = (path.len().saturating_sub(MAX_OURS)..=path.len()).rev();
        let Some(start) = starts.find(|&start| start == 0 || self.known.contains(&path[..start])) else { return };
        let Some(graph) = path.get(start).map(|condition| condition.graph()) else { return };
        let new = graph.all(&path[start..]);
        let mut ways: Vec<_> = self.continuations.get(&path[..start]).into_iter().flatten().collect();
        ways.sort_by_key(|way| way.len());
        let is_equivalent = |way: &&Vec<Term<'g>>| {
            let old = graph.all(way);
            old == new
                || (samples.rows_where(old) == samples.rows_where(new)
                    && solver.excludes_by_difference(old.xor(&new), &[old], &[new]))
        };
        if let Some(way) = ways.into_iter().find(is_equivalent) {
            path.splice(start.., way.iter().copied());
        }
    }
}
