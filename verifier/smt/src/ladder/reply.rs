//! Whether given inputs really satisfy a query, whatever the universal variables reply.

use super::{Answer, Effort, Query, Solver, matching::Witness};
use crate::{Declaration, Level, Model, SolverError, Term};
use lockstep_bits::Word;

/// A set of values that no one reply can cover shows in two probes, or rarely a few more.
const MAX_PROBES: usize = 6;

pub(super) enum Verdict {
    /// With the probes that win when every reply is zero.
    Holds(Model),
    /// Values of universal variables that make the formula false.
    Fails(Model),
    Undecided,
}

/// A new input for each variable.
pub(super) fn fresh_inputs<'g>(variables: &[Term<'g>]) -> Witness<'g> {
    let copy = |variable: Term<'g>| {
        let original = variable.graph().symbols.get(variable.as_variable().expect("a variable")).clone();
        variable.graph().variable(Declaration { level: Level::Input, ..original })
    };
    variables.iter().map(|&variable| (variable, copy(variable))).collect()
}

/// The values of the copies, as values of the originals.
fn values_of(copies: &Witness<'_>, model: &Model) -> Model {
    let mut values = Model::default();
    for (original, &copy) in copies {
        values.set(original.as_variable().expect("a variable"), Vec::new(), model.eval(copy));
    }
    values
}

impl<'g> Solver<'g, '_> {
    /// The model, with probes that fit, if its inputs satisfy the query.
    pub fn confirm(&mut self, query: &Query<'g>, model: &Model) -> Result<Option<Model>, SolverError> {
        if !matches!(self.check_replies(query.assumption, model)?, Verdict::Holds(_)) {
            return Ok(None);
        }
        Ok(match self.check_game(query.goal, model)? {
            Verdict::Holds(model) => Some(model),
            _ => None,
        })
    }

    /// Whether the formula holds for all its universal variables, with inputs and probes from the model.
    pub(super) fn check_replies(&mut self, formula: Term<'g>, model: &Model) -> Result<Verdict, SolverError> {
        let fixed = model.specialise(formula, &[Level::Input, Level::Probe]);
        let copies = fresh_inputs(&fixed.variables(&Level::UNIVERSAL));
        Ok(match self.ground(fixed.with(&Level::UNIVERSAL, &copies).not(), Effort::Thorough)? {
            Answer::Unsat => Verdict::Holds(model.clone()),
            Answer::Sat(found) => Verdict::Fails(values_of(&copies, &found)),
            Answer::Unknown(_) => Verdict::Undecided,
        })
    }

    /// Whether, with inputs from the model, each reply loses to some probe. A failure gives the reply that does not.
    pub(super) fn check_game(&mut self, goal: Term<'g>, model: &Model) -> Result<Verdict, SolverError> {
        let fixed = model.specialise(goal, &[Level::Input]);
        if !fixed.mentions(&[Level::Probe]) {
            return self.check_replies(fixed, model);
        }
        let replies = fresh_inputs(&fixed.variables(&[Level::Reply]));
        let (mut probes, mut survives_all) = (vec![model.clone()], goal.truth(true));
        while probes.len() <= MAX_PROBES {
            let probed = probes[probes.len() - 1].specialise(fixed, &[Level::Probe]);
            let mut copies = fresh_inputs(&probed.variables(&[Level::ProbeReply]));
            copies.extend(&replies);
            survives_all = survives_all.and(&probed.with(&Level::UNIVERSAL, &copies).not());
            let reply = match self.ground(survives_all, Effort::Thorough)? {
                Answer::Unsat => {
                    return Ok(probes
                        .into_iter()
                        .find(|probe| probe.eval(fixed).is_one())
                        .map_or(Verdict::Undecided, Verdict::Holds));
                }
                Answer::Sat(found) => values_of(&replies, &found),
                Answer::Unknown(_) => break,
            };
            let rest = Query { assumption: goal.truth(true), goal: reply.specialise(fixed, &[Level::Reply]) };
            match self.find_probe(&rest)? {
                Answer::Unsat => return Ok(Verdict::Fails(reply)),
                Answer::Sat(found) => {
                    let mut probe = model.clone();
                    for variable in fixed.variables(&[Level::Probe]) {
                        probe.set(variable.as_variable().expect("a variable"), Vec::new(), found.eval(variable));
                    }
                    probes.push(probe);
                }
                Answer::Unknown(_) => break,
            }
        }
        Ok(Verdict::Undecided)
    }

    /// Solves a query without replies. Its probes become inputs, so that this cannot lead back to `check_game`.
    fn find_probe(&mut self, query: &Query<'g>) -> Result<Answer, SolverError> {
        let copies = fresh_inputs(&query.goal.variables(&[Level::Probe]));
        Ok(match self.solve(&Query { goal: query.goal.with(&[Level::Probe], &copies), ..*query })? {
            Answer::Sat(found) => Answer::Sat(values_of(&copies, &found)),
            other => other,
        })
    }
}
