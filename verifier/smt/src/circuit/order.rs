//! The order of a diagram's variables, which decides its size.
//!
//! Words that meet in an operation form an island. Within one, bits of equal weight sit together, the most
//! significant first. Islands follow each other: single bits, then shift amounts, then the rest as they appear.

use super::Problem;
use crate::Term;
use lockstep_bits::{Op, Word};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Each bit of each leaf, from the root of the diagram down.
pub(super) fn variable_order<'g>(problem: &Problem<'g>) -> Vec<(Term<'g>, u32)> {
    // For each word, its neighbours and where their bit zero lies relative to its own.
    let mut links: FxHashMap<Term<'g>, Vec<(Term<'g>, i64)>> = FxHashMap::default();
    let mut link = |a: Term<'g>, b: Term<'g>, offset: i64| {
        if [a, b].iter().all(|word| word.width() > 1 && word.known().is_none()) {
            links.entry(a).or_default().push((b, offset));
            links.entry(b).or_default().push((a, -offset));
        }
    };
    let mut amounts = Vec::new();
    for &term in problem.terms.iter().filter(|term| !problem.leaves.contains(term)) {
        match term.as_op() {
            Some((Op::Eq | Op::Ult | Op::Slt | Op::UMulOverflows | Op::SMulOverflows, [a, b])) => link(*a, *b, 0),
            Some((Op::Extract { low, .. }, [whole])) => link(*whole, term, low.into()),
            Some((Op::Mul, [factor, x])) if let Some(factor) = factor.known() => {
                link(term, *x, factor.trailing_zeros().into())
            }
            Some((Op::Shl | Op::LShr | Op::AShr, [value, amount])) => {
                link(term, *value, 0);
                amounts.push(*amount);
            }
            Some((Op::Concat, parts)) => {
                let mut offset = 0;
                for &part in parts.iter().rev() {
                    link(term, part, offset);
                    offset += i64::from(part.width());
                }
            }
            Some((_, args)) => args.iter().for_each(|&arg| link(term, arg, 0)),
            None => {}
        }
    }

    let mut places: FxHashMap<Term<'g>, (usize, i64)> = FxHashMap::default();
    let flags = problem.leaves().filter(|leaf| leaf.width() == 1);
    for (island, start) in flags.chain(amounts).chain(problem.terms.iter().copied()).enumerate() {
        let mut queue = std::collections::VecDeque::from([(start, 0)]);
        while let Some((word, weight)) = queue.pop_front() {
            if let std::collections::hash_map::Entry::Vacant(place) = places.entry(word) {
                place.insert((island, weight));
                queue.extend(links.get(&word).into_iter().flatten().map(|&(next, offset)| (next, weight + offset)));
            }
        }
    }
    let mut order: Vec<_> = problem.leaves().flat_map(|leaf| (0..leaf.width()).map(move |bit| (leaf, bit))).collect();
    order.sort_by_cached_key(|(leaf, bit)| {
        let (island, weight) = places[leaf];
        (island, Reverse(weight + i64::from(*bit)))
    });
    order
}
