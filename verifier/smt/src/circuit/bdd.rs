//! Reduced, ordered binary decision diagrams with negated edges.

use super::{Gates, Outcome, Problem, Wire, assemble, blast::Buses, order::variable_order, standardise};
use crate::{Budget, Level, Term, model::evaluate};
use hashbrown::{HashTable, hash_table::Entry};
use lockstep_bits::Word;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The operations recurse once for each variable, so this bounds the stack.
pub(super) const MAX_VARIABLES: usize = 3000;

#[derive(Clone, Copy, PartialEq)]
struct Node {
    variable: u32,
    /// Never negated.
    low: Wire,
    high: Wire,
}

impl Node {
    fn hash(self) -> u64 {
        hash([Wire(self.variable), self.low, self.high])
    }
}

fn hash([a, b, c]: [Wire; 3]) -> u64 {
    FxBuildHasher.hash_one((u64::from(a.0) << 32 | u64::from(b.0), c.0))
}

pub(super) struct Diagram {
    nodes: Vec<Node>,
    unique: HashTable<Wire>,
    /// Recent results of `ite`; a new one overwrites whatever shares its slot.
    cache: Vec<([Wire; 3], Wire)>,
    steps_left: usize,
    budget: Budget,
}

/// Decides the problem with its quantifiers in at most `steps` steps. Only variables may be universal leaves.
/// The values of a satisfiable problem are meaningful for the inputs, and for the rest if nothing is universal.
pub(crate) fn decide_by_diagram<'g>(problem: &Problem<'g>, steps: usize) -> Outcome<'g> {
    if steps == 0 || problem.leaves().map(|leaf| leaf.width() as usize).sum::<usize>() > MAX_VARIABLES {
        return Outcome::GaveUp;
    }
    let order = variable_order(problem);
    let mut diagram = Diagram::new(steps, order.len(), problem.conjuncts[0].graph().budget());
    let mut inputs: FxHashMap<_, _> =
        problem.leaves().map(|leaf| (leaf, vec![Wire::FALSE; leaf.width() as usize])).collect();
    for (variable, (leaf, bit)) in order.iter().enumerate() {
        inputs.get_mut(leaf).expect("a leaf")[*bit as usize] = diagram.node(variable as u32, Wire::FALSE, Wire::TRUE);
    }
    let (mut buses, mut pending, mut all) = (Buses::new(inputs.clone()), problem.conjuncts.clone(), Wire::TRUE);

    // Most conjuncts play no part in a contradiction, so each is built only once a solution of the others breaks it.
    let mut next = pending.iter().position(|&conjunct| conjunct == problem.focus);
    while let Some(conjunct) = next.map(|index| pending.swap_remove(index)) {
        let Some(mut wire) = buses.wire(&mut diagram, conjunct) else { return Outcome::GaveUp };
        if conjunct.mentions(&Level::UNIVERSAL) {
            wire = diagram.eliminate(wire, &order, Level::ProbeReply);
        }
        if conjunct.mentions(&[Level::Reply]) {
            wire = diagram.eliminate(wire, &order, Level::Probe);
            wire = diagram.eliminate(wire, &order, Level::Reply);
        }
        all = diagram.and(all, wire);
        if diagram.overflowed() {
            return Outcome::GaveUp;
        } else if all == Wire::FALSE {
            return Outcome::Unsat;
        }
        let ones = diagram.path_to_true(all, order.len());
        let value = |bus: &[Wire]| assemble(bus.iter().map(|wire| ones[diagram.nodes[wire.node()].variable as usize]));
        let solution: FxHashMap<_, _> = inputs.iter().map(|(&leaf, bus)| (leaf, value(bus))).collect();
        let values = evaluate(&pending, |term, _| solution.get(&term).cloned());
        let broken = pending
            .iter()
            .enumerate()
            .filter(|(_, conjunct)| values[conjunct].is_zero() || conjunct.mentions(&Level::UNIVERSAL));
        next = broken
            .min_by_key(|(_, conjunct)| (values[conjunct].is_one(), buses.missing(**conjunct).len()))
            .map(|(index, _)| index);
        if next.is_none() {
            return Outcome::Sat(solution);
        }
    }
    unreachable!("the focus is a conjunct")
}

impl Diagram {
    pub fn new(steps: usize, variables: usize, budget: Budget) -> Self {
        Self {
            nodes: vec![Node { variable: u32::MAX, low: Wire::FALSE, high: Wire::FALSE }],
            unique: HashTable::with_capacity(4 * variables),
            cache: vec![Default::default(); 256],
            steps_left: steps,
            budget,
        }
    }

    pub fn node(&mut self, variable: u32, low: Wire, high: Wire) -> Wire {
        if low == high {
            return low;
        }
        let negated = low.is_negated();
        let node = Node { variable, low: low.negated_if(negated), high: high.negated_if(negated) };
        let nodes = &mut self.nodes;
        let wire =
            match self.unique.entry(node.hash(), |wire| nodes[wire.node()] == node, |wire| nodes[wire.node()].hash()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(slot) => {
                    nodes.push(node);
                    *slot.insert(Wire::new(nodes.len() - 1)).get()
                }
            };
        if nodes.len() > self.cache.len() {
            self.cache = self.cache.repeat(4);
        }
        wire.negated_if(negated)
    }

    /// The wire with `variable`, which is not below its root, set to zero and to one.
    fn cofactors(&self, wire: Wire, variable: u32) -> (Wire, Wire) {
        let node = self.nodes[wire.node()];
        if node.variable == variable {
            (node.low.negated_if(wire.is_negated()), node.high.negated_if(wire.is_negated()))
        } else {
            (wire, wire)
        }
    }

    fn eliminate(&mut self, wire: Wire, order: &[(Term<'_>, u32)], level: Level) -> Wire {
        let bound: Vec<_> =
            order.iter().map(|(leaf, _)| leaf.as_variable().is_some() && leaf.mentions(&[level])).collect();
        let universal = Level::UNIVERSAL.contains(&level);
        self.exists(wire.negated_if(universal), &bound, &mut FxHashMap::default()).negated_if(universal)
    }

    fn exists(&mut self, wire: Wire, bound: &[bool], done: &mut FxHashMap<Wire, Wire>) -> Wire {
        if wire.node() == 0 || self.overflowed() {
            return wire;
        } else if let Some(&known) = done.get(&wire) {
            return known;
        }
        let variable = self.nodes[wire.node()].variable;
        let (low, high) = self.cofactors(wire, variable);
        let (low, high) = (self.exists(low, bound, done), self.exists(high, bound, done));
        let result = if bound[variable as usize] { self.or(low, high) } else { self.node(variable, low, high) };
        done.insert(wire, result);
        result
    }

    /// A satisfying assignment that prefers zeros.
    fn path_to_true(&self, mut wire: Wire, variables: usize) -> Vec<bool> {
        let mut ones = vec![false; variables];
        while wire != Wire::TRUE {
            let variable = self.nodes[wire.node()].variable;
            let (low, high) = self.cofactors(wire, variable);
            ones[variable as usize] = low == Wire::FALSE;
            wire = if low == Wire::FALSE { high } else { low };
        }
        ones
    }
}

impl Gates for Diagram {
    fn ite(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        let (key, negated) = match standardise(condition, then, otherwise) {
            Ok(standard) => standard,
            Err(wire) => return wire,
        };
        let slot = hash(key) as usize;
        let (cached_key, cached) = self.cache[slot & (self.cache.len() - 1)];
        if cached_key == key {
            return cached.negated_if(negated);
        } else if self.overflowed() {
            return Wire::FALSE;
        }
        self.steps_left -= 1;
        if self.steps_left.is_multiple_of(1 << 14) {
            self.budget.check();
        }
        let variable = key.iter().fold(u32::MAX, |top, wire| top.min(self.nodes[wire.node()].variable));
        let (c, t, e) =
            (self.cofactors(key[0], variable), self.cofactors(key[1], variable), self.cofactors(key[2], variable));
        let (low, high) = (self.ite(c.0, t.0, e.0), self.ite(c.1, t.1, e.1));
        let result = self.node(variable, low, high);
        let slot = slot & (self.cache.len() - 1);
        self.cache[slot] = (key, result);
        result.negated_if(negated)
    }

    fn overflowed(&self) -> bool {
        self.steps_left == 0
    }
}
