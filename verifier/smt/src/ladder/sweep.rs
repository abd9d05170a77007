//! Merging terms that agree on every sample and can be proved equal, from the inputs outwards.

use super::{
    Answer,
    abstraction::{Precision, Work, decide_bits},
};
use crate::{Samples, Term, substitute};
use lockstep_bits::Word;
use rustc_hash::FxHashMap;

const WORK: Work = Work { diagram_steps: 20_000, conflicts: 300 };
/// Attempts that prove nothing, after which sweeping is not worth it.
const MAX_FAILURES: usize = 24;

pub(super) fn sweep(formula: Term<'_>) -> Term<'_> {
    let mut samples = Samples::new(&[formula], 2, Vec::new());
    let (mut representatives, mut failures, mut roots) = (FxHashMap::default(), 0, [formula]);
    substitute(
        &mut roots,
        |_| true,
        |term, args| {
            let (term, column) = (term.rebuild(args), samples.column(term).clone());
            // Conditions that are rarely true, or rarely false, all look alike.
            if failures >= MAX_FAILURES || (term.width() == 1 && matches!(column.rows_true(), 0 | u64::MAX)) {
                return Some(term);
            }
            let earlier = *representatives.entry(column).or_insert(term);
            let differ = term.differs(&earlier);
            if differ.is_false()
                || (!differ.is_true() && matches!(decide_bits(differ, Precision::Coarse, WORK), Answer::Unsat))
            {
                return Some(earlier);
            }
            failures += 1;
            Some(term)
        },
    );
    roots[0]
}
