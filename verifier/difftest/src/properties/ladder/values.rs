//! The normaliser and the evaluators against concrete arithmetic and Z3.

use super::{
    Bench, Case, Checked, PATIENCE, ensure,
    terms::{ground, random_point, terms},
};
use lockstep_bits::Word;
use lockstep_smt::{Budget, Graph, Head, Samples, Strategy, Term, cone, script};
use std::collections::BTreeMap;

pub fn normalising_keeps_values(_: &mut Bench, case: &Case<'_>) -> Checked {
    let graphs = [false, true].map(|normalises| Graph::new(Budget::UNLIMITED, normalises));
    let [plain, normal] = graphs.each_ref().map(|graph| terms(graph, &case.recipe));
    let mut dice = case.dice();
    for _ in 0..12 {
        let (expected, model) = random_point(&case.recipe, &mut dice);
        for built in [&plain, &normal] {
            let values = model.eval_all(built);
            for ((term, expected), source) in built.iter().zip(&expected).zip(&plain) {
                let (actual, source) = (&values[term], ground(source.equals_zero()));
                ensure(actual == expected, || {
                    format!("{actual:?} for {expected:?} at {model:?}\n{}", script(&source))
                })?;
            }
        }
    }
    Ok(())
}

pub fn z3_finds_no_input_that_normalising_changes(bench: &mut Bench, Case { recipe, .. }: &Case<'_>) -> Checked {
    let (plain, normal) = (Graph::new(Budget::new(PATIENCE), false), Graph::new(Budget::UNLIMITED, true));
    let query = ground(any_differs(&terms(&plain, recipe), &copy_into(&plain, &terms(&normal, recipe))));
    let model = bench.solve(&query, Strategy::Z3).flatten();
    ensure(model.is_none(), || format!("{model:?}\n{}", script(&query)))
}

pub fn batches_agree_with_models(_: &mut Bench, case: &Case<'_>) -> Checked {
    let graph = Graph::new(Budget::UNLIMITED, case.seed.is_multiple_of(2));
    let (roots, (expected, pinned)) = (terms(&graph, &case.recipe), random_point(&case.recipe, &mut case.dice()));
    let mut samples = Samples::new(&roots, case.seed, vec![pinned]);
    let actual: Vec<_> = roots.iter().map(|&root| samples.value(root, 0)).collect();
    ensure(actual == expected, || format!("{actual:?} for {expected:?}"))?;
    for row in 0..Samples::ROWS {
        for (term, expected) in samples.model(&roots, row).eval_all(&roots) {
            let actual = samples.value(term, row);
            ensure(actual == expected, || format!("{actual:?} for {expected:?} of {:?} in row {row}", term.head))?;
        }
    }
    Ok(())
}

/// The same terms in another graph that has the same symbols.
fn copy_into<'g>(graph: &'g Graph<'g>, roots: &[Term<'_>]) -> Vec<Term<'g>> {
    let mut copies = BTreeMap::new();
    for term in cone(roots, |_| true) {
        let args: Vec<_> = term.args.iter().map(|arg| copies[&arg.id()]).collect();
        let copy = match &term.head {
            Head::Constant(bits) => graph.constant(bits.clone()),
            Head::Symbol(symbol) => graph.symbol(*symbol, &args),
            Head::Op(op) => graph.op(*op, &args),
        };
        copies.insert(term.id(), copy);
    }
    roots.iter().map(|root| copies[&root.id()]).collect()
}

fn any_differs<'g>(left: &[Term<'g>], right: &[Term<'g>]) -> Term<'g> {
    left[0].graph().any(&left.iter().zip(right).map(|(a, b)| a.differs(b)).collect::<Vec<_>>())
}
