//! Proving what a target claims besides its rules.

use crate::{Checker, Counterexample, Difference, Verdict, checker::fenced};
use lockstep_bits::{Bits, Word};
use lockstep_smt::{Answer, Budget, Declaration, Graph, Level, Query, Solver, Strategy};
use lockstep_targets::Claims;
use std::collections::BTreeSet;

impl Checker {
    /// The verdict on all the cases that have this name, within one time limit.
    pub fn prove_claims(&mut self, source: &impl Claims, name: &str) -> Verdict {
        fenced(|| self.prove_cases(source, name)).err().unwrap_or(Verdict::Proved)
    }

    fn prove_cases(&mut self, source: &impl Claims, name: &str) -> Result<(), Verdict> {
        let graph = Graph::new(Budget::new(self.options.time_limit), self.options.strategy == Strategy::Ladder);
        let (mut solver, mut variables) = (Solver::new(&mut self.z3, self.options.strategy), Vec::new());
        let claims = source.claims(&mut |name, width| {
            variables.push(graph.variable(Declaration::new(name, width, Level::Input)));
            variables[variables.len() - 1]
        });
        let mut solve = |assumption, goal| match solver.solve(&Query { assumption, goal })? {
            Answer::Unsat => Ok(None),
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unknown(reason) => Err(Verdict::Unknown(reason)),
        };
        let mut can_apply = false;
        for (position, claim) in claims.iter().enumerate().filter(|(_, claim)| claim.name == name) {
            can_apply = can_apply || solve(graph.truth(true), claim.given)?.is_some();
            let Some(model) = solve(claim.given, claim.holds.not())? else { continue };
            let (mut values, mut inputs) =
                (variables.iter().map(|variable| model.get(variable.as_variable()?, &[])), Vec::new());
            let replayed = source.claims(&mut |name, width| {
                let value = values.next().flatten();
                inputs.extend(value.map(|value| (format!("i{width} {name}"), format!("0x{value:x}"))));
                value.cloned().unwrap_or_else(|| Bits::zero(width))
            });
            if replayed[position].given.implies(&replayed[position].holds).is_one() {
                return Err(Verdict::Unknown("a difference was found, but it did not replay".into()));
            }
            let summary = Counterexample::summarised(Difference::Value, format!("it fails for `{}`", claim.case));
            return Err(Verdict::Refuted(Counterexample { inputs, ..summary }.into()));
        }
        if can_apply { Ok(()) } else { Err(Verdict::Error("it has no case that can apply".into())) }
    }
}

/// Each name once.
pub fn claim_names(source: &impl Claims) -> BTreeSet<&'static str> {
    source.claims(&mut |_, width| Bits::zero(width)).iter().map(|claim| claim.name).collect()
}
