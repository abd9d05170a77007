//! Removing quantifiers: guess a witness for the universal variables, decide the instance, and learn from its model.
//!
//! An unsatisfiable instance settles the query. A model of one is only a candidate, until no reply defeats it.

use super::{
    Answer, Effort, Query, Solver,
    abstraction::{is_float, is_hard, to_model},
    matching::{Witness, family, match_shapes},
    reply::{Verdict, fresh_inputs},
    undecided,
    witness::Search,
};
use crate::{
    Level, Model, SolverError, Term,
    circuit::{Outcome, Problem, decide_by_diagram},
    cone,
};
use lockstep_bits::Word;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// More cases than this are decided in batches, since each one pays for the assumptions again.
const MAX_GROUND_CASES: usize = 32;
const ALL_LEVELS: [Level; 4] = [Level::Input, Level::Reply, Level::Probe, Level::ProbeReply];

impl Effort {
    fn rounds(self) -> usize {
        if self == Effort::Quick { 12 } else { 40 }
    }

    fn diagram_steps(self) -> usize {
        if self == Effort::Quick { 150_000 } else { 3_000_000 }
    }
}

/// What every case may assume.
struct Assumptions<'g> {
    formula: Term<'g>,
    /// The conjuncts with universal variables.
    universal: Vec<Term<'g>>,
    /// Consequences without any.
    instances: Vec<Term<'g>>,
}

/// A part of the goal that shares no universal variable with the others.
struct Case<'g> {
    goal: Term<'g>,
    /// Consequences of the goal in which no reply comes before a probe.
    rounds: Vec<Term<'g>>,
    instances: Vec<Term<'g>>,
}

enum Step {
    Confirmed(Model),
    Learned,
    Stuck,
}

impl<'g> Solver<'g, '_> {
    pub(super) fn climb(&mut self, query: &Query<'g>, efforts: &[Effort]) -> Result<Answer, SolverError> {
        if query.goal.is_false() {
            return Ok(Answer::Unsat);
        }
        let mut assumptions = Assumptions::new(query);
        let new_case = |goal| Case { goal, rounds: Vec::new(), instances: Vec::new() };
        let mut cases: Vec<_> = independent_cases(query.goal).into_iter().map(new_case).collect();
        let mut answer = Answer::Unsat;
        for &effort in efforts {
            answer = Answer::Unsat;
            for mut case in std::mem::take(&mut cases) {
                match self.decide_case(&mut assumptions, &mut case, effort)? {
                    Answer::Unsat => {}
                    Answer::Sat(model) => return Ok(Answer::Sat(model)),
                    unknown => {
                        answer = unknown;
                        cases.push(case);
                    }
                }
            }
        }
        Ok(answer)
    }

    fn decide_case(
        &mut self,
        assumptions: &mut Assumptions<'g>,
        case: &mut Case<'g>,
        effort: Effort,
    ) -> Result<Answer, SolverError> {
        let (graph, query) = (case.goal.graph(), Query { assumption: assumptions.formula, goal: case.goal });
        if case.instances.is_empty() {
            case.start();
        }
        if assumptions.universal.is_empty() && !case.goal.mentions(&Level::UNIVERSAL) {
            return self.ground(query.assumption.and(&case.goal), effort);
        }
        for round in 0..effort.rounds() {
            if round == 2 || (round == 0 && effort == Effort::Thorough) {
                match self.by_diagram(&query, effort)? {
                    Answer::Unknown(_) => {}
                    decided => return Ok(decided),
                }
            }
            let instance = graph.all(&case.instances).and(&graph.all(&assumptions.instances));
            let candidate = match self.ground(instance, effort)? {
                Answer::Sat(model) => model,
                Answer::Unsat => return Ok(Answer::Unsat),
                Answer::Unknown(_) => break,
            };
            match self.examine(assumptions, case, &candidate)? {
                Step::Confirmed(model) => return Ok(Answer::Sat(model)),
                Step::Learned => {}
                Step::Stuck => break,
            }
        }
        if effort == Effort::Thorough { self.ask_z3(&query) } else { Ok(undecided()) }
    }

    /// Confirms a candidate, or adds instances that rule it out.
    fn examine(
        &mut self,
        assumptions: &mut Assumptions<'g>,
        case: &mut Case<'g>,
        candidate: &Model,
    ) -> Result<Step, SolverError> {
        let mut learned = false;
        for (formulas, instances) in
            [(&assumptions.universal, &mut assumptions.instances), (&case.rounds, &mut case.instances)]
        {
            for &formula in formulas.iter().filter(|formula| formula.mentions(&Level::UNIVERSAL)) {
                match self.check_replies(formula, candidate)? {
                    Verdict::Holds(_) => {}
                    Verdict::Undecided => return Ok(Step::Stuck),
                    Verdict::Fails(reply) => {
                        let search = Search::new(formula, case.goal);
                        let witness =
                            search.improve(&search.lift(candidate, |variable| reply.eval(variable)), Some(candidate));
                        instances.push(formula.with(&Level::UNIVERSAL, &witness));
                        learned = true;
                    }
                }
            }
        }
        if learned {
            return Ok(Step::Learned);
        } else if !alternates(case.goal) {
            return Ok(Step::Confirmed(candidate.clone()));
        }
        Ok(match self.check_game(case.goal, candidate)? {
            Verdict::Holds(model) => Step::Confirmed(model),
            Verdict::Undecided => Step::Stuck,
            Verdict::Fails(reply) => {
                // A new reply gets probes of its own, since probes may depend on it.
                let mut witness = Search::new(case.goal, case.goal).lift(candidate, |variable| reply.eval(variable));
                witness.retain(|variable, _| variable.mentions(&[Level::Reply]));
                witness.extend(fresh_inputs(&case.goal.variables(&[Level::Probe])));
                let round = case.goal.with(&ALL_LEVELS, &witness);
                case.rounds.push(round);
                case.instances.push(round.with(&Level::UNIVERSAL, &first_guess(round)));
                Step::Learned
            }
        })
    }

    /// Eliminates the quantifiers exactly, if the diagram stays small.
    fn by_diagram(&mut self, query: &Query<'g>, effort: Effort) -> Result<Answer, SolverError> {
        // An unknown term stands for one value, so it must not depend on a bound variable.
        let bound = |term: Term<'g>| term.mentions(&ALL_LEVELS[1..]);
        let terms = cone(&[query.assumption, query.goal], bound);
        if terms.iter().any(|&term| term.is_application() || is_float(term)) {
            return Ok(undecided());
        }
        let conjuncts = query.assumption.conjuncts().into_iter().chain([query.goal]).collect();
        let problem = Problem::new(conjuncts, query.goal, |term| is_hard(term) && !bound(term));
        Ok(match decide_by_diagram(&problem, effort.diagram_steps()) {
            Outcome::Unsat => Answer::Unsat,
            Outcome::GaveUp => undecided(),
            Outcome::Sat(mut values) => {
                values.retain(|leaf, _| !leaf.mentions(&Level::UNIVERSAL));
                let (model, _) = to_model(query.assumption.and(&query.goal), &values);
                self.confirm(query, &model)?.map_or_else(undecided, Answer::Sat)
            }
        })
    }
}

fn alternates(goal: Term<'_>) -> bool {
    goal.mentions(&[Level::Reply]) && goal.mentions(&[Level::Probe])
}

fn first_guess(formula: Term<'_>) -> Witness<'_> {
    if !formula.mentions(&Level::UNIVERSAL) {
        return Witness::default();
    }
    let search = Search::new(formula, formula);
    let matched = search.complete(match_shapes(formula, formula));
    if formula.with(&Level::UNIVERSAL, &matched).is_false() { matched } else { search.improve(&matched, None) }
}

impl Case<'_> {
    fn start(&mut self) {
        let mut witness = first_guess(self.goal);
        self.instances.push(self.goal.with(&Level::UNIVERSAL, &witness));
        witness.retain(|variable, _| alternates(self.goal) && variable.mentions(&[Level::Reply]));
        self.rounds.push(self.goal.with(&[Level::Reply], &witness));
    }
}

impl<'g> Assumptions<'g> {
    fn new(query: &Query<'g>) -> Self {
        let formula = query.assumption;
        let (universal, mut instances): (Vec<_>, Vec<_>) =
            formula.conjuncts().into_iter().partition(|part| part.mentions(&Level::UNIVERSAL));
        if !universal.is_empty() {
            let mut eldest = FxHashMap::default();
            for input in formula.variables(&[Level::Input]) {
                eldest.entry((family(input), input.width())).or_insert(input);
            }
            let plain = |variable: Term<'g>| {
                let relative = family(variable).and_then(|family| eldest.get(&(Some(family), variable.width())));
                relative.copied().unwrap_or_else(|| variable.number(0))
            };
            let matched = match_shapes(formula, query.goal);
            for part in &universal {
                // Three guesses: the goal's counterparts, all reads alike, and the last read unlike the others.
                let variables = part.variables(&Level::UNIVERSAL);
                let alike: Witness = variables.iter().map(|&variable| (variable, plain(variable))).collect();
                let tied = variables
                    .iter()
                    .map(|variable| (*variable, *matched.get(variable).unwrap_or(&alike[variable])))
                    .collect();
                let mut unlike = alike.clone();
                unlike.extend(variables.last().map(|&last| (last, alike[&last].not())));
                instances.extend([tied, alike, unlike].iter().map(|witness| part.with(&Level::UNIVERSAL, witness)));
            }
        }
        Self { formula, universal, instances }
    }
}

/// A universal quantifier distributes over disjuncts that do not share its variable.
fn independent_cases(goal: Term<'_>) -> Vec<Term<'_>> {
    let (universal, ground): (Vec<_>, Vec<_>) =
        goal.disjuncts().into_iter().partition(|case| case.mentions(&Level::UNIVERSAL));
    let (mut sets, mut owners) = (UnionFind::new(universal.len()), FxHashMap::default());
    for (index, case) in universal.iter().enumerate() {
        for variable in case.variables(&Level::UNIVERSAL) {
            sets.union(index, *owners.entry(variable).or_insert(index));
        }
    }
    let batches = ground.chunks(ground.len().div_ceil(MAX_GROUND_CASES).max(1)).map(<[_]>::to_vec);
    batches.chain(group_by_set(&universal, sets)).map(|cases| goal.graph().any(&cases)).collect()
}

pub(super) fn group_by_set<'g>(terms: &[Term<'g>], sets: UnionFind<usize>) -> Vec<Vec<Term<'g>>> {
    let mut groups: BTreeMap<usize, Vec<Term<'g>>> = BTreeMap::new();
    for (&term, set) in terms.iter().zip(sets.into_labeling()) {
        groups.entry(set).or_default().push(term);
    }
    groups.into_values().collect()
}
