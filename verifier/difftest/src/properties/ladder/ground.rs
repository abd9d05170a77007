//! The ladder on queries without quantifiers.

use super::{
    Bench, Case, Checked, PATIENCE, ensure,
    recipe::Pool,
    terms::{call, declare, ground, random_point, terms},
};
use lockstep_bits::{Op, Word};
use lockstep_smt::{Budget, Graph, Model, Strategy, Term, script};

pub fn agrees_with_z3(bench: &mut Bench, case: &Case<'_>) -> Checked {
    let graph = Graph::new(Budget::UNLIMITED, false);
    let goal = random_goal(&graph, case);
    let mut models = bench.solve_both_ways(|graph| ground(random_goal(graph, case)))?.into_iter();
    models.try_for_each(|model| satisfies(&model, goal))
}

/// Sampling seldom hits the planted point, so the rungs that can say "unsatisfiable" get their chance to be wrong.
pub fn never_denies_a_planted_solution(bench: &mut Bench, case: &Case<'_>) -> Checked {
    let (graph, recipe, mut dice) = (Graph::new(Budget::new(PATIENCE), true), &case.recipe, case.dice());
    let (values, _) = random_point(recipe, &mut dice);
    let steps = terms(&graph, recipe).into_iter().zip(values).skip(recipe.input_widths().len());
    let facts = steps.map(|(term, value)| {
        let value = graph.constant(value);
        dice.pick(&[term.equals(&value), term.equals(&value), term.ule(&value), value.sle(&term)])
    });
    let goal = graph.all(&facts.collect::<Vec<_>>());
    match bench.solve(&ground(goal), Strategy::Ladder) {
        Some(Some(model)) => satisfies(&model, goal),
        Some(None) => Err(format!("wrongly unsatisfiable:\n{}", script(&ground(goal)))),
        None => Ok(()),
    }
}

fn satisfies(model: &Model, goal: Term<'_>) -> Checked {
    ensure(model.eval(goal).is_one(), || format!("{model:?} is no model of\n{}", script(&ground(goal))))
}

fn random_goal<'g>(graph: &'g Graph<'g>, case: &Case<'_>) -> Term<'g> {
    let mut pool = case.recipe.build(&declare(graph, &case.recipe), &call);
    pool.dice = case.dice();
    let denial = theorem(&mut pool, case.recipe.width).not();
    let conditions = graph.all(&[(); 3].map(|()| pool.comparison()));
    pool.dice.pick(&[denial, denial.or(&conditions), conditions])
}

/// A statement about earlier values that is always true, for reasons that the normaliser mostly does not know.
fn theorem<'g>(pool: &mut Pool<'_, Term<'g>>, width: u32) -> Term<'g> {
    let [a, b, c] = [(); 3].map(|()| pool.value(width));
    let count = |op, x: Term<'g>| Term::apply(op, &[&x]);
    let wide_product = || a.resize(2 * width).mul(&b.resize(2 * width));
    match pool.dice.below(12) {
        0 => a.add(&b).equals(&a.xor(&b).add(&a.and(&b).mul(&a.number(2)))),
        1 => a.or(&b).sub(&a.and(&b)).mul(&c).equals(&a.xor(&b).mul(&c)),
        2 => b.equals_zero().or(&a.urem(&b).ult(&b)),
        3 => b.equals_zero().or(&a.udiv(&b).ule(&a)),
        4 => a.ule(&b).and(&b.ule(&a)).implies(&call(&a).equals(&call(&b))),
        5 => a.slt(&b).and(&b.slt(&c)).implies(&a.slt(&c)),
        6 => a.and(&b).shl(&c).equals(&a.shl(&c).and(&b.shl(&c))),
        7 => count(Op::LeadingZeros, a.or(&b)).ule(&count(Op::LeadingZeros, a)),
        8 => count(Op::CountOnes, a).add(&count(Op::CountOnes, a.not())).equals(&a.number(width.into())),
        9 => a.umul_overflows(&b).differs(&wide_product().extract(width, width).equals_zero()),
        10 => call(&a.or(&b).add(&a.and(&b))).equals(&call(&a.add(&b))),
        _ => a.ule(&b).and(&b.ule(&a)).implies(&a.sdiv(&c).equals(&b.sdiv(&c))),
    }
}
