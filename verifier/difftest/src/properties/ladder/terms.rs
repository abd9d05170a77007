//! A recipe as the terms of a graph, and as the values that those terms must have.

use super::recipe::Recipe;
use crate::Dice;
use lockstep_bits::{Bits, Word};
use lockstep_smt::{Declaration, Graph, Level, Model, Query, Symbol, Term};
use std::cell::RefCell;

/// A graph's first symbol is the function, and the inputs follow, so one model serves several graphs.
pub const FUNCTION: Symbol = Symbol(0);

pub fn declare<'g>(graph: &'g Graph<'g>, recipe: &Recipe<'_>) -> Vec<Term<'g>> {
    graph.symbols.declare(Declaration::new("f", recipe.width, Level::Input));
    recipe.input_widths().into_iter().map(|width| graph.variable(Declaration::new("x", width, Level::Input))).collect()
}

pub fn call<'g>(operand: &Term<'g>) -> Term<'g> {
    operand.graph().symbol(FUNCTION, &[*operand])
}

pub fn terms<'g>(graph: &'g Graph<'g>, recipe: &Recipe<'_>) -> Vec<Term<'g>> {
    recipe.build(&declare(graph, recipe), &call).values
}

/// The recipe's values at a random point, computed without any term, and that point as a model.
pub fn random_point(recipe: &Recipe<'_>, dice: &mut Dice<'_>) -> (Vec<Bits>, Model) {
    let (model, mut inputs) = (RefCell::new(Model::default()), Vec::<Bits>::new());
    for (width, symbol) in recipe.input_widths().into_iter().zip(1..) {
        let peer = inputs.last().filter(|peer| peer.width() == width && dice.below(6) == 0).cloned();
        inputs.push(peer.unwrap_or_else(|| dice.integer(width)));
        model.borrow_mut().set(Symbol(symbol), Vec::new(), inputs[inputs.len() - 1].clone());
    }
    let (factor, mask) = (dice.uniform(recipe.width), dice.uniform(recipe.width));
    let function = |operand: &Bits| {
        let result = operand.mul(&factor).xor(&mask);
        model.borrow_mut().set(FUNCTION, vec![operand.clone()], result.clone());
        result
    };
    (recipe.build(&inputs, &function).values, model.take())
}

pub fn ground(goal: Term<'_>) -> Query<'_> {
    Query { assumption: goal.truth(true), goal }
}
