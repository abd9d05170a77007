//! Terms as circuits of single bits, decided in this process: by binary decision diagrams, or by a SAT solver.
//!
//! Diagrams settle adders, comparisons and bit operations at any width, quantifiers included. SAT takes over where
//! they grow too large. Both give up at a fixed amount of work, so their answers do not depend on the clock.

mod bdd;
mod blast;
mod order;
mod paths;
mod sat;

pub(crate) use bdd::decide_by_diagram;
pub use paths::Paths;
pub(crate) use sat::decide_by_sat;

use crate::{Head, Term, cone};
use lockstep_bits::{Bits, Word};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Not;

/// A node of a circuit, possibly negated: the lowest bit says so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Wire(u32);

impl Wire {
    const FALSE: Wire = Wire(0);
    const TRUE: Wire = Wire(1);

    fn new(node: usize) -> Self {
        Wire((node as u32) << 1)
    }

    fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, condition: bool) -> Self {
        Wire(self.0 ^ u32::from(condition))
    }
}

impl Not for Wire {
    type Output = Wire;

    fn not(self) -> Wire {
        self.negated_if(true)
    }
}

trait Gates {
    fn ite(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire;

    /// Once true, the wires mean nothing.
    fn overflowed(&self) -> bool;

    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.ite(a, b, Wire::FALSE)
    }

    fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        self.ite(a, !b, b)
    }
}

/// The standard form of an if-then-else, or its value if that is one of the wires.
///
/// In the standard form neither of the first two wires is negated; the flag says that the result is.
fn standardise(mut condition: Wire, mut then: Wire, mut otherwise: Wire) -> Result<([Wire; 3], bool), Wire> {
    if condition.node() == 0 {
        return Err(if condition == Wire::TRUE { then } else { otherwise });
    }
    if then.node() == condition.node() {
        then = Wire::FALSE.negated_if(then == condition);
    }
    if otherwise.node() == condition.node() {
        otherwise = Wire::FALSE.negated_if(otherwise != condition);
    }
    if then == otherwise {
        return Err(then);
    } else if then.node() == 0 && otherwise.node() == 0 {
        return Err(condition.negated_if(then == Wire::FALSE));
    }
    // And, or and xor are symmetric: the older node becomes the condition.
    if then.node() == 0 {
        (condition, then, otherwise) = (!condition, otherwise, then);
    }
    if then.node() < condition.node() {
        match otherwise {
            Wire::FALSE => (condition, then) = (then, condition),
            Wire::TRUE => (condition, then) = (!then, !condition),
            _ if otherwise == !then => (condition, then, otherwise) = (then, condition, !condition),
            _ => {}
        }
    }
    if condition.is_negated() {
        (condition, then, otherwise) = (!condition, otherwise, then);
    }
    let negated = then.is_negated();
    Ok(([condition, then.negated_if(negated), otherwise.negated_if(negated)], negated))
}

/// A conjunction, in which symbols and the terms in `opaque` stand for any value.
pub(crate) struct Problem<'g> {
    conjuncts: Vec<Term<'g>>,
    /// The conjunct to start from.
    focus: Term<'g>,
    /// Operands first, without what lies only below a leaf.
    terms: Vec<Term<'g>>,
    leaves: FxHashSet<Term<'g>>,
}

impl<'g> Problem<'g> {
    pub(crate) fn new(conjuncts: Vec<Term<'g>>, focus: Term<'g>, opaque: impl Fn(Term<'g>) -> bool) -> Self {
        let is_leaf = |term: Term<'g>| matches!(term.head, Head::Symbol(_)) || opaque(term);
        let mut terms = cone(&conjuncts, |term| !is_leaf(term));
        let leaves: FxHashSet<_> =
            terms.iter().flat_map(|term| &term.args).chain(&conjuncts).copied().filter(|&term| is_leaf(term)).collect();
        terms.extend(&leaves);
        terms.sort_unstable();
        Self { conjuncts, focus, terms, leaves }
    }

    fn leaves(&self) -> impl Iterator<Item = Term<'g>> {
        self.terms.iter().copied().filter(|term| self.leaves.contains(term))
    }
}

pub(crate) enum Outcome<'g> {
    Unsat,
    /// A value for each leaf.
    Sat(FxHashMap<Term<'g>, Bits>),
    GaveUp,
}

/// The least significant bit comes first.
fn assemble(bits: impl Iterator<Item = bool>) -> Bits {
    let bits: Vec<_> = bits.collect();
    let word = |chunk: &[bool]| {
        Bits::new(chunk.len() as u32, chunk.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(bit)))
    };
    Bits::join(&bits.chunks(64).map(word).collect::<Vec<_>>())
}
