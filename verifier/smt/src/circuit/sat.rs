//! A circuit with shared gates, handed to a SAT solver as clauses.

use super::{
    Gates, Outcome, Problem, Wire, assemble,
    blast::{Bus, Buses},
    standardise,
};
use crate::Budget;
use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};
use lockstep_bits::Word;
use rustc_hash::FxHashMap;

const MAX_GATES: usize = 1_000_000;

/// Node zero is false; a node without operands is an input.
struct Circuit {
    nodes: Vec<Option<[Wire; 3]>>,
    shared: FxHashMap<[Wire; 3], Wire>,
}

impl Circuit {
    fn push(&mut self, operands: Option<[Wire; 3]>) -> Wire {
        self.nodes.push(operands);
        Wire::new(self.nodes.len() - 1)
    }
}

impl Gates for Circuit {
    fn ite(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        match standardise(condition, then, otherwise) {
            Err(wire) => wire,
            Ok(_) if self.overflowed() => Wire::FALSE,
            Ok((key, negated)) => {
                let wire = self.shared.get(&key).copied().unwrap_or_else(|| self.push(Some(key)));
                self.shared.insert(key, wire);
                wire.negated_if(negated)
            }
        }
    }

    fn overflowed(&self) -> bool {
        self.nodes.len() >= MAX_GATES
    }
}

struct Limits {
    conflicts_left: usize,
    budget: Budget,
}

impl Callbacks for Limits {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.conflicts_left = self.conflicts_left.saturating_sub(1);
            if self.conflicts_left.is_multiple_of(16) {
                self.budget.check();
            }
        }
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0
    }
}

/// Decides a problem without universal variables in at most `conflicts` conflicts.
pub(crate) fn decide_by_sat<'g>(problem: &Problem<'g>, conflicts: usize) -> Outcome<'g> {
    if conflicts == 0 {
        return Outcome::GaveUp;
    }
    let mut circuit = Circuit { nodes: vec![None], shared: FxHashMap::default() };
    let inputs: FxHashMap<_, Bus> =
        problem.leaves().map(|leaf| (leaf, (0..leaf.width()).map(|_| circuit.push(None)).collect())).collect();
    let mut buses = Buses::new(inputs.clone());
    let roots = problem.conjuncts.iter().map(|&conjunct| buses.wire(&mut circuit, conjunct));
    let Some(roots) = roots.collect::<Option<Vec<_>>>() else { return Outcome::GaveUp };
    if roots.contains(&Wire::FALSE) {
        return Outcome::Unsat;
    }

    let mut needed = vec![false; circuit.nodes.len()];
    roots.iter().chain([&Wire::FALSE]).for_each(|root| needed[root.node()] = true);
    for node in (0..needed.len()).rev() {
        if let (true, Some(operands)) = (needed[node], circuit.nodes[node]) {
            operands.iter().for_each(|operand| needed[operand.node()] = true);
        }
    }
    let budget = problem.conjuncts[0].graph().budget();
    let mut solver = batsat::Solver::new(SolverOpts::default(), Limits { conflicts_left: conflicts, budget });
    let variables: Vec<_> = needed.iter().map(|&needed| needed.then(|| solver.new_var_default())).collect();
    let mut buffer = Vec::new();
    let mut clause = |wires: &[Wire]| {
        buffer.clear();
        buffer.extend(
            wires.iter().map(|wire| Lit::new(variables[wire.node()].expect("a needed node"), !wire.is_negated())),
        );
        solver.add_clause_reuse(&mut buffer);
    };
    clause(&[Wire::TRUE]);
    for (node, operands) in circuit.nodes.iter().enumerate().filter(|(node, _)| needed[*node]) {
        let Some([condition, then, otherwise]) = *operands else { continue };
        for negated in [false, true] {
            let [result, then, otherwise] = [Wire::new(node), then, otherwise].map(|wire| wire.negated_if(negated));
            // An arm that forces the result does so whichever way the condition goes, if the other arm is constant.
            clause(&[if otherwise == Wire::TRUE { Wire::FALSE } else { !condition }, !then, result]);
            clause(&[if then == Wire::TRUE { Wire::FALSE } else { condition }, !otherwise, result]);
        }
    }
    roots.iter().for_each(|&root| clause(&[root]));

    match solver.solve_limited(&[]) {
        answer if answer == lbool::FALSE => Outcome::Unsat,
        answer if answer == lbool::TRUE => {
            let is_set =
                |wire: &Wire| variables[wire.node()].is_some_and(|variable| solver.value_var(variable) == lbool::TRUE);
            Outcome::Sat(inputs.iter().map(|(&leaf, bus)| (leaf, assemble(bus.iter().map(is_set)))).collect())
        }
        _ => Outcome::GaveUp,
    }
}
