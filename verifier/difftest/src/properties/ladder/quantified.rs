//! The ladder on queries with all four levels of quantifiers.

use super::{
    Bench, Case, Checked, PATIENCE, ensure, noise,
    terms::{FUNCTION, call},
};
use crate::Dice;
use lockstep_bits::{Bits, Word};
use lockstep_smt::{Budget, Declaration, Graph, Head, Level, Model, Query, Strategy, Term, cone, script};

const LEVELS: [Level; 4] = [Level::Input, Level::Reply, Level::Probe, Level::ProbeReply];

pub fn agrees_with_z3(bench: &mut Bench, case: &Case<'_>) -> Checked {
    bench.solve_both_ways(|graph| Game::new(graph, case).query).map(drop)
}

pub fn agrees_with_brute_force(strategy: Strategy, bench: &mut Bench, case: &Case<'_>) -> Checked {
    let graph = Graph::new(Budget::new(PATIENCE), strategy == Strategy::Ladder);
    let plain = Graph::new(Budget::UNLIMITED, false);
    let (query, game) = (Game::new(&graph, case).query, Game::new(&plain, case));
    match bench.solve(&query, strategy) {
        Some(Some(model)) => ensure(game.is_won_by(&model), || format!("{model:?} loses\n{}", script(&query))),
        Some(None) => ensure(!game.can_be_won(), || format!("wrongly unsatisfiable:\n{}", script(&query))),
        None => Ok(()),
    }
}

/// A query as a game. With few enough bits, every move of both players can be tried.
struct Game<'g> {
    query: Query<'g>,
    variables: Vec<Term<'g>>,
}

impl<'g> Game<'g> {
    fn new(graph: &'g Graph<'g>, case: &Case<'_>) -> Self {
        let (mut dice, recipe, width) = (case.dice(), &case.recipe, case.recipe.width);
        graph.symbols.declare(Declaration::new("f", 1, Level::Input));
        let (extra, has_function) = (dice.pick(&LEVELS), dice.below(4) == 0);
        let levels = [(Level::Input, 1), (extra, 1)].into_iter().chain(LEVELS.map(|level| (level, width)));
        let variable = |(level, width)| {
            let family = dice.pick(&[None, Some(0), Some(0), Some(1)]);
            graph.variable(Declaration { family, ..Declaration::new(format!("{level:?}"), width, level) })
        };
        let variables: Vec<_> = levels.map(variable).collect();
        let function = |operand: &Term<'g>| if has_function { call(&operand.sign()).resize(width) } else { *operand };
        let mut formula = |inputs: &[Term<'g>]| {
            let choices = noise(dice.uniform(64).low_u64());
            let mut pool = recipe.build(inputs, &function);
            pool.dice = Dice::new(&choices);
            let [a, b, c] = [(); 3].map(|()| pool.comparison());
            pool.dice.pick(&[a, a.or(&b), a.and(&b), a.or(&b.and(&c)), a.or(&b).or(&c), a.xor(&b), a.ite(&b, &c)])
        };
        let unprobed: Vec<_> = variables.iter().copied().filter(|term| !term.mentions(&LEVELS[2..])).collect();
        let (goal, assumption) = (formula(&variables), formula(&unprobed));
        let assumption = dice.pick(&[assumption, graph.truth(true), graph.truth(true)]);
        Self { query: Query { assumption, goal }, variables }
    }

    /// Whether the formula holds when `levels` are still to move.
    fn holds(&self, formula: Term<'g>, levels: &[Level], model: &Model) -> bool {
        let Some((&level, later)) = levels.split_first() else { return model.eval(formula).is_one() };
        let mut moves = self.moves(formula, level, model).into_iter();
        let outcome = |model: Model| self.holds(formula, later, &model);
        if Level::UNIVERSAL.contains(&level) { moves.all(outcome) } else { moves.any(outcome) }
    }

    /// The model with each assignment to the formula's symbols of one level.
    fn moves(&self, formula: Term<'g>, level: Level, model: &Model) -> Vec<Model> {
        let used = cone(&[formula], |_| true);
        let variables = self.variables.iter().filter(|term| term.mentions(&[level]) && used.contains(term));
        let mut slots: Vec<_> =
            variables.filter_map(|term| Some((term.as_variable()?, vec![], term.width()))).collect();
        if level == Level::Input && used.iter().any(|term| term.head == Head::Symbol(FUNCTION)) {
            slots.extend([false, true].map(|operand| (FUNCTION, vec![Bits::from_bool(operand)], 1)));
        }
        slots.into_iter().fold(vec![model.clone()], |models, (symbol, args, width)| {
            let with = |model: &Model, value| {
                let mut model = model.clone();
                model.set(symbol, args.clone(), Bits::new(width, value));
                model
            };
            models.iter().flat_map(|model| (0..1 << width).map(move |value| with(model, value))).collect()
        })
    }

    fn is_won_by(&self, inputs: &Model) -> bool {
        [self.query.assumption, self.query.goal].iter().all(|&formula| self.holds(formula, &LEVELS[1..], inputs))
    }

    fn can_be_won(&self) -> bool {
        let both = self.query.assumption.concat(&self.query.goal);
        self.moves(both, Level::Input, &Model::default()).iter().any(|inputs| self.is_won_by(inputs))
    }
}
