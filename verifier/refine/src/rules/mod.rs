//! Proving a rewrite rule for all constants, all operands and every type that it declares.

mod algebra;
mod back_end;
mod claims;
mod describe;
mod instance;
mod repair;
mod ring;
mod widened;

pub use claims::claim_names;

use crate::{Checker, Counterexample, Verdict, checker::fenced};
use instance::{Instance, Quantifiers};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Module, Type};
use lockstep_rules::{Rule, Typed};
use lockstep_smt::{Answer, Budget, Declaration, Graph, Query, Solver, Strategy, Term};

pub struct RuleProof {
    pub verdict: Verdict,
    /// The proof holds at every width, declared or not.
    pub at_every_width: bool,
    /// For a wrong rule: the least change that makes it right.
    pub repair: Option<String>,
}

impl Checker {
    /// The time limit is for each of the rule's typings.
    pub fn prove_rule(&mut self, rule: &Rule) -> RuleProof {
        let typings = rule.typings();
        let at_every_width = self.options.strategy == Strategy::Ladder && algebra::is_identity(rule);
        let (mut verdict, failed_at) =
            if at_every_width { (Verdict::Proved, None) } else { self.prove_typings(rule, &typings) };
        let repair = failed_at.and_then(|typing| repair::smallest(self, rule, typing, &typings));
        if matches!(verdict, Verdict::Proved) {
            verdict = self.can_apply(rule, &typings);
        }
        RuleProof { verdict, at_every_width, repair }
    }

    /// Stops at the first refutation, and then gives its typing.
    fn prove_typings<'t>(&mut self, rule: &Rule, typings: &'t [Vec<Type>]) -> (Verdict, Option<&'t [Type]>) {
        let mut all = Verdict::Proved;
        for typing in typings {
            match self.prove_rule_at(rule, typing) {
                refuted @ Verdict::Refuted(_) => return (refuted, Some(typing)),
                // Wider types are harder still, and each could take the whole time limit.
                Verdict::Timeout => return (Verdict::Timeout, None),
                verdict => all = all.worse(verdict),
            }
        }
        (all, None)
    }

    /// One typing alone, which the rule must admit.
    pub fn prove_rule_at(&mut self, rule: &Rule, typing: &[Type]) -> Verdict {
        self.at_typing(rule, typing, |prover| {
            if instance::source_chooses_once(rule) && prover.find(Quantifiers::Alternating)?.is_none() {
                return Ok(Verdict::Proved);
            }
            let observations = if instance::source_chooses_once(rule) { 2 } else { 1 };
            match prover.find(Quantifiers::Observing(observations))? {
                Some(values) => prover.replay(observations, values).map(|found| Verdict::Refuted(found.into())),
                None if observations == 1 => Ok(Verdict::Proved),
                None => Err(Verdict::Unknown("the source's choice may depend on how often the result is read".into())),
            }
        })
        .unwrap_or_else(|verdict| verdict)
    }

    /// A rule that can never apply is proved for no good reason.
    fn can_apply(&mut self, rule: &Rule, typings: &[Vec<Type>]) -> Verdict {
        let mut answer = Verdict::Error("its guards can never hold".into());
        // Bytes are wide enough for most guards, and quick.
        let (small, rest) = typings.split_at(typings.len().min(8));
        for typing in small.iter().rev().chain(rest) {
            let holds = self.at_typing(rule, typing, |prover| {
                let (instance, _) = prover.encode(Quantifiers::Observing(1));
                let query = Query { assumption: prover.graph.truth(true), goal: instance.applies };
                match prover.solver.solve(&query)? {
                    Answer::Unknown(reason) => Err(Verdict::Unknown(reason)),
                    decided => Ok(matches!(decided, Answer::Sat(_))),
                }
            });
            match holds {
                Ok(true) => return Verdict::Proved,
                Ok(false) => {}
                Err(undecided) => answer = undecided,
            }
        }
        answer
    }

    fn at_typing<T>(
        &mut self,
        rule: &Rule,
        typing: &[Type],
        work: impl FnOnce(&mut Prover<'_, '_>) -> Result<T, Verdict>,
    ) -> Result<T, Verdict> {
        let mut module = Module::default();
        if let Some(Type::Int(width)) = rule.pointer_variable().map(|index| &typing[index]) {
            module.layout = format!("p:{width}:8").parse().expect("a valid layout");
        }
        fenced(|| {
            let graph = Graph::new(Budget::new(self.options.time_limit), self.options.strategy == Strategy::Ladder);
            let solver = Solver::new(&mut self.z3, self.options.strategy);
            work(&mut Prover { typed: Typed { rule, typing, module: &module }, graph: &graph, solver })
        })
    }
}

struct Prover<'a, 'g> {
    typed: Typed<'a>,
    graph: &'g Graph<'g>,
    solver: Solver<'g, 'a>,
}

impl<'g> Prover<'_, 'g> {
    /// Also gives the variables, in the order in which they were asked for.
    fn encode(&self, quantifiers: Quantifiers) -> (Instance<Term<'g>>, Vec<Term<'g>>) {
        let mut variables = Vec::new();
        let instance = Instance::new(self.typed, quantifiers, self.graph.truth(true), &mut |declaration| {
            variables.push(self.graph.variable(declaration));
            variables[variables.len() - 1]
        });
        (instance, variables)
    }

    /// Values of the variables for which the rule is wrong.
    fn find(&mut self, quantifiers: Quantifiers) -> Result<Option<Vec<Bits>>, Verdict> {
        let (instance, variables) = self.encode(quantifiers);
        let query = match quantifiers {
            Quantifiers::Alternating => {
                Query { assumption: self.graph.truth(true), goal: instance.given.and(&instance.wrong) }
            }
            Quantifiers::Observing(_) => Query { assumption: instance.given, goal: instance.wrong },
        };
        match self.solver.solve(&query)? {
            Answer::Unsat => Ok(None),
            Answer::Unknown(reason) => Err(Verdict::Unknown(reason)),
            Answer::Sat(model) => {
                let model = crate::counterexample::simplest(&mut self.solver, &|_| false, &|_, _| true, query, &model);
                let value =
                    |variable: Term<'g>| variable.as_variable().and_then(|symbol| model.get(symbol, &[]).cloned());
                Ok(Some(
                    variables
                        .into_iter()
                        .map(|variable| value(variable).unwrap_or_else(|| Bits::zero(variable.width())))
                        .collect(),
                ))
            }
        }
    }

    fn replay(&self, observations: usize, values: Vec<Bits>) -> Result<Counterexample, Verdict> {
        let mut values = values.into_iter();
        let mut next = |declaration: Declaration| values.next().unwrap_or_else(|| Bits::zero(declaration.width));
        let instance =
            Instance::new(self.typed, Quantifiers::Observing(observations), Bits::from_bool(true), &mut next);
        if instance.given.and(&instance.wrong).is_zero() {
            return Err(Verdict::Unknown("a difference was found, but it did not replay".into()));
        }
        Ok(describe::describe(self.typed, &instance))
    }
}
