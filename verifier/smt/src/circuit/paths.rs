//! Telling when two lists of branch conditions say the same, by the logic between the conditions alone.

use super::{
    Gates, Wire,
    bdd::{Diagram, MAX_VARIABLES},
};
use crate::{Budget, Term, cone};
use lockstep_bits::{Op, Word};
use rustc_hash::FxHashMap;

const MAX_STEPS: usize = 300_000;

/// Each path that has been seen, under its decision diagram.
pub struct Paths<'g> {
    diagram: Diagram,
    wires: FxHashMap<Term<'g>, Wire>,
    atoms: usize,
    first: FxHashMap<Wire, Vec<Term<'g>>>,
}

impl<'g> Paths<'g> {
    pub fn new(budget: Budget) -> Self {
        let (wires, atoms, first) = Default::default();
        Self { diagram: Diagram::new(MAX_STEPS, 0, budget), wires, atoms, first }
    }

    /// The first conjunction that was seen to be equivalent to this one, or `None` if it never holds.
    pub fn first_spelling(&mut self, conjuncts: Vec<Term<'g>>) -> Option<Vec<Term<'g>>> {
        let mut all = Wire::TRUE;
        for &conjunct in &conjuncts {
            let Some(wire) = self.wire(conjunct) else { return Some(conjuncts) };
            all = self.diagram.and(all, wire);
        }
        if self.diagram.overflowed() {
            return Some(conjuncts);
        }
        (all != Wire::FALSE).then(|| self.first.entry(all).or_insert(conjuncts).clone())
    }

    fn wire(&mut self, root: Term<'g>) -> Option<Wire> {
        let is_logic =
            |term: Term<'g>| matches!(term.as_op(), Some((Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite, _)));
        for term in cone(&[root], |term| is_logic(term) && !self.wires.contains_key(&term)) {
            let args = term.args.iter().map(|&arg| self.leaf(arg)).collect::<Option<Vec<_>>>()?;
            let (diagram, inputs) = (&mut self.diagram, args.iter().copied());
            let wire = match term.as_op()?.0 {
                Op::Not => !args[0],
                Op::And => inputs.fold(Wire::TRUE, |a, b| diagram.and(a, b)),
                Op::Or => inputs.fold(Wire::FALSE, |a, b| diagram.or(a, b)),
                Op::Xor => inputs.fold(Wire::FALSE, |a, b| diagram.xor(a, b)),
                _ => diagram.ite(args[0], args[1], args[2]),
            };
            self.wires.insert(term, wire);
        }
        self.leaf(root)
    }

    /// A newer condition goes above the older, so that paths share the diagram of their common start.
    fn leaf(&mut self, term: Term<'g>) -> Option<Wire> {
        if term.known().is_some() {
            return Some(Wire::FALSE.negated_if(term.is_true()));
        } else if self.diagram.overflowed() {
            return None;
        } else if let Some(&wire) = self.wires.get(&term) {
            return Some(wire);
        }
        self.atoms += 1;
        let wire = self.diagram.node(MAX_VARIABLES.checked_sub(self.atoms)? as u32, Wire::FALSE, Wire::TRUE);
        self.wires.insert(term, wire);
        Some(wire)
    }
}
