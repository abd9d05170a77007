//! The trusted parts against outside oracles: Z3, concrete arithmetic and brute force.
//!
//! The cases are the same in every run. `LOCKSTEP_TEST_SCALE=30` runs thirty times as many.

mod recipe;

use lockstep_bits::{Bits, FloatFormat, Op, Word};
use lockstep_smt::{
    Answer, Budget, Declaration, Graph, Head, Level, Model, Query, Samples, Solver, Strategy as Method, Symbol, Term,
    Z3, cone, script, within_budget,
};
use proptest::{
    prelude::*,
    test_runner::{RngSeed, TestCaseResult, TestRunner},
};
use recipe::{Dice, Pool, Recipe, recipes, seeds};
use std::{cell::RefCell, collections::BTreeMap, time::Duration};

const NARROW_FLOATS: &[FloatFormat] = &[FloatFormat::Half, FloatFormat::BFloat, FloatFormat::Single];
const ALL_FLOATS: &[FloatFormat] =
    &[FloatFormat::Half, FloatFormat::BFloat, FloatFormat::Single, FloatFormat::Double, FloatFormat::Quad];
/// A random query can be hard. One that takes longer counts as undecided.
const PATIENCE: Duration = Duration::from_secs(1);

/// What the cases of one test share.
#[derive(Default)]
struct Bench {
    z3: Z3,
    /// How often each outcome occurred, so that a test cannot pass by deciding nothing.
    outcomes: BTreeMap<&'static str, u32>,
}

impl Bench {
    /// `None` if undecided, else the model if there is one.
    fn solve(&mut self, query: &Query<'_>, method: Method) -> Option<Option<Model>> {
        let answer = within_budget(|| Solver::new(&mut self.z3, method).solve(query).expect("Z3 works"));
        let (outcome, answer) = match answer {
            Ok(Answer::Sat(model)) => ("sat", Some(Some(model))),
            Ok(Answer::Unsat) => ("unsat", Some(None)),
            _ => ("undecided", None),
        };
        *self.outcomes.entry(outcome).or_default() += 1;
        answer
    }

    #[track_caller]
    fn expect_at_least(&self, percent: u32, outcome: &str) {
        let count = self.outcomes.get(outcome).copied().unwrap_or(0);
        assert!(count > 0 && count * 100 >= percent * self.outcomes.values().sum::<u32>(), "{:?}", self.outcomes);
    }

    #[track_caller]
    fn expect_both_answers(&self) {
        self.expect_at_least(15, "sat");
        self.expect_at_least(15, "unsat");
    }
}

/// Tries a property on recipes, each with a seed for the property's own choices.
fn for_all(
    cases: u32,
    recipes: impl Strategy<Value = Recipe>,
    property: impl Fn(&mut Bench, &Recipe, u64) -> TestCaseResult,
) -> Bench {
    let scale = std::env::var("LOCKSTEP_TEST_SCALE").map_or(1, |scale| scale.parse().expect("a whole number"));
    let (cases, rng_seed) = (cases * scale, RngSeed::Fixed(1));
    let config = ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() };
    let bench = RefCell::new(Bench::default());
    let result = TestRunner::new(config)
        .run(&(recipes, seeds()), |(recipe, seed)| property(&mut bench.borrow_mut(), &recipe, seed));
    result.unwrap_or_else(|failure| panic!("{failure}"));
    bench.into_inner()
}

fn any_width() -> impl Strategy<Value = u32> {
    prop_oneof![1..=8u32, 1..=130u32, prop::sample::select(&[16, 32, 63, 64, 65, 128][..])]
}

/// A graph's first symbol is the function, and the inputs follow, so one model serves several graphs.
const FUNCTION: Symbol = Symbol(0);

fn declare<'g>(graph: &'g Graph<'g>, recipe: &Recipe) -> Vec<Term<'g>> {
    graph.symbols.declare(Declaration::new("f", recipe.width, Level::Input));
    recipe.input_widths().into_iter().map(|width| graph.variable(Declaration::new("x", width, Level::Input))).collect()
}

fn call<'g>(operand: &Term<'g>) -> Term<'g> {
    operand.graph().symbol(FUNCTION, &[*operand])
}

fn terms<'g>(graph: &'g Graph<'g>, recipe: &Recipe) -> Vec<Term<'g>> {
    recipe.build(&declare(graph, recipe), &call).values
}

/// The recipe's values at a random point, computed without any term, and that point as a model.
fn random_point(recipe: &Recipe, dice: &mut Dice) -> (Vec<Bits>, Model) {
    let (model, mut inputs) = (RefCell::new(Model::default()), Vec::<Bits>::new());
    for (width, symbol) in recipe.input_widths().into_iter().zip(1..) {
        let peer = inputs.last().filter(|peer| peer.width() == width && dice.below(6) == 0).cloned();
        inputs.push(peer.unwrap_or_else(|| dice.bits(width)));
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

fn ground(goal: Term<'_>) -> Query<'_> {
    Query { assumption: goal.truth(true), goal }
}

fn any_differs<'g>(left: &[Term<'g>], right: &[Term<'g>]) -> Term<'g> {
    left[0].graph().any(&left.iter().zip(right).map(|(a, b)| a.differs(b)).collect::<Vec<_>>())
}

fn keeps_values(_: &mut Bench, recipe: &Recipe, seed: u64) -> TestCaseResult {
    let graphs = [false, true].map(|normalises| Graph::new(Budget::UNLIMITED, normalises));
    let [plain, normal] = graphs.each_ref().map(|graph| terms(graph, recipe));
    let mut dice = Dice::new(seed);
    for _ in 0..12 {
        let (expected, model) = random_point(recipe, &mut dice);
        for built in [&plain, &normal] {
            let values = model.eval_all(built);
            for (step, term) in built.iter().enumerate() {
                let source = || script(&ground(plain[step].equals_zero()));
                prop_assert_eq!(&values[term], &expected[step], "{:?}\n{}", model, source());
            }
        }
    }
    Ok(())
}

#[test]
fn normalising_keeps_integer_values() {
    for_all(6000, recipes(any_width(), 1..16, &[]), keeps_values);
}

#[test]
fn normalising_keeps_float_values() {
    for_all(1500, recipes(prop_oneof![Just(16), Just(32)], 1..8, NARROW_FLOATS), keeps_values);
}

#[test]
fn z3_finds_no_input_that_normalising_changes() {
    let bench = for_all(150, recipes(1..=5u32, 4..20, &[]), |bench, recipe, _| {
        let (plain, normal) = (Graph::new(Budget::new(PATIENCE), false), Graph::new(Budget::UNLIMITED, true));
        let query = ground(any_differs(&terms(&plain, recipe), &copy_into(&plain, &terms(&normal, recipe))));
        let model = bench.solve(&query, Method::Z3).flatten();
        prop_assert!(model.is_none(), "{:?}\n{}", model, script(&query));
        Ok(())
    });
    bench.expect_at_least(80, "unsat");
}

#[test]
fn the_batch_evaluator_agrees_with_models() {
    for_all(300, recipes(any_width(), 1..12, NARROW_FLOATS), |_, recipe, seed| {
        let graph = Graph::new(Budget::UNLIMITED, seed % 2 == 0);
        let (roots, (expected, pinned)) = (terms(&graph, recipe), random_point(recipe, &mut Dice::new(seed)));
        let mut samples = Samples::new(&roots, seed, vec![pinned]);
        prop_assert_eq!(roots.iter().map(|&root| samples.value(root, 0)).collect::<Vec<_>>(), expected);
        for row in 0..Samples::ROWS {
            for (term, value) in samples.model(&roots, row).eval_all(&roots) {
                prop_assert_eq!(samples.value(term, row), value, "{:?} in row {}", &term.head, row);
            }
        }
        Ok(())
    });
}

#[test]
fn z3_computes_what_the_evaluators_do() {
    let recipes = prop_oneof![recipes(any_width(), 8..24, &[]), recipes(any_width(), 8..24, ALL_FLOATS)];
    let bench = for_all(150, recipes, |bench, recipe, seed| {
        let graph = Graph::new(Budget::new(PATIENCE), seed % 2 == 0);
        let roots = terms(&graph, recipe);
        let mut samples = Samples::new(&roots, seed, Vec::new());
        let model = samples.model(&roots, 0);
        // Each operation is asked about alone, on its operands' values, so Z3 has nothing to search for.
        let mut text = String::new();
        for term in cone(&roots, |_| true) {
            let Some((op, args)) = term.as_op() else { continue };
            prop_assert_eq!(samples.value(term, 0), model.eval(term));
            text += &disagreement(op, &args.iter().map(|&arg| model.eval(arg)).collect::<Vec<_>>(), &model.eval(term));
        }
        let replies = run_z3(&bench.z3, &text);
        for (question, reply) in text.split_inclusive("(pop)\n").zip(replies.lines()) {
            prop_assert_eq!(reply, "unsat", "{}", question);
            *bench.outcomes.entry("unsat").or_default() += 1;
        }
        Ok(())
    });
    bench.expect_at_least(100, "unsat");
}

/// A script that is satisfiable if Z3 computes anything else than `result`.
fn disagreement(op: Op, operands: &[Bits], result: &Bits) -> String {
    let graph = Graph::new(Budget::UNLIMITED, false);
    let variables: Vec<_> =
        operands.iter().map(|value| graph.variable(Declaration::new("x", value.width(), Level::Input))).collect();
    let mut text = script(&ground(graph.op(op, &variables).differs(&graph.constant(result.clone()))));
    for (index, value) in operands.iter().enumerate() {
        let (sort, literal) = match value.width() {
            1 => ("Bool".into(), value.is_one().to_string()),
            width => (format!("(_ BitVec {width})"), format!("(_ bv{} {width})", value.to_unsigned())),
        };
        let signature = format!("s{index}_x () {sort}");
        text = text.replace(&format!("declare-fun {signature}"), &format!("define-fun {signature} {literal}"));
    }
    format!("(push)\n{text}(pop)\n")
}

fn run_z3(z3: &Z3, text: &str) -> String {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, text).expect("a temporary file");
    let output = std::process::Command::new(z3.program()).arg("-smt2").arg(file.path()).output().expect("Z3 starts");
    let replies = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{replies}\n{text}");
    replies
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

fn ground_goal<'g>(graph: &'g Graph<'g>, recipe: &Recipe, seed: u64) -> Term<'g> {
    let mut pool = recipe.build(&declare(graph, recipe), &call);
    pool.dice = Dice::new(seed);
    let denial = theorem(&mut pool, recipe.width).not();
    let conditions = graph.all(&[(); 3].map(|()| pool.comparison()));
    pool.dice.one_of(&[denial, denial.or(&conditions), conditions])
}

#[test]
fn the_ladder_and_z3_agree_without_quantifiers() {
    let bench =
        for_all(100, recipes(prop_oneof![4 => 6..=10u32, 1 => 11..=33u32], 0..8, &[]), |bench, recipe, seed| {
            let answers = [Method::Ladder, Method::Z3].map(|method| {
                let graph = Graph::new(Budget::new(PATIENCE), method == Method::Ladder);
                bench.solve(&ground(ground_goal(&graph, recipe, seed)), method)
            });
            let graph = Graph::new(Budget::UNLIMITED, false);
            let goal = ground_goal(&graph, recipe, seed);
            for model in answers.iter().flatten().flatten() {
                prop_assert!(model.eval(goal).is_one(), "{:?}\n{}", model, script(&ground(goal)));
            }
            if let [Some(ladder), Some(z3)] = &answers {
                prop_assert_eq!(ladder.is_some(), z3.is_some(), "{}", script(&ground(goal)));
            }
            Ok(())
        });
    bench.expect_both_answers();
}

/// Sampling seldom hits the planted point, so the rungs that can say "unsatisfiable" get their chance to be wrong.
#[test]
fn the_ladder_never_denies_a_planted_solution() {
    let recipes = prop_oneof![
        6 => recipes(6..=16u32, 3..12, &[]),
        1 => recipes(17..=70u32, 3..8, &[]),
        1 => recipes(Just(16), 2..5, &NARROW_FLOATS[..2]),
    ];
    let bench = for_all(300, recipes, |bench, recipe, seed| {
        let (graph, mut dice) = (Graph::new(Budget::new(PATIENCE), true), Dice::new(seed));
        let (values, _) = random_point(recipe, &mut dice);
        let steps = terms(&graph, recipe).into_iter().zip(values).skip(recipe.input_widths().len());
        let facts = steps.map(|(term, value)| {
            let value = graph.constant(value);
            dice.one_of(&[term.equals(&value), term.equals(&value), term.ule(&value), value.sle(&term)])
        });
        let goal = graph.all(&facts.collect::<Vec<_>>());
        if let Some(answer) = bench.solve(&ground(goal), Method::Ladder) {
            let model = answer.ok_or_else(|| TestCaseError::fail(script(&ground(goal))))?;
            prop_assert!(model.eval(goal).is_one(), "{:?}\n{}", model, script(&ground(goal)));
        }
        Ok(())
    });
    bench.expect_at_least(80, "sat");
}

const LEVELS: [Level; 4] = [Level::Input, Level::Reply, Level::Probe, Level::ProbeReply];

/// A query with few enough bits to try every move of both players.
struct Game<'g> {
    query: Query<'g>,
    variables: Vec<Term<'g>>,
}

impl<'g> Game<'g> {
    fn new(graph: &'g Graph<'g>, recipe: &Recipe, seed: u64) -> Self {
        let (mut dice, width) = (Dice::new(seed), recipe.width);
        graph.symbols.declare(Declaration::new("f", 1, Level::Input));
        let (extra, has_function) = (dice.one_of(&LEVELS), dice.below(4) == 0);
        let levels = [(Level::Input, 1), (extra, 1)].into_iter().chain(LEVELS.map(|level| (level, width)));
        let variable = |(level, width)| {
            let family = dice.one_of(&[None, Some(0), Some(0), Some(1)]);
            graph.variable(Declaration { family, ..Declaration::new(format!("{level:?}"), width, level) })
        };
        let variables: Vec<_> = levels.map(variable).collect();
        let function = |operand: &Term<'g>| if has_function { call(&operand.sign()).resize(width) } else { *operand };
        let mut formula = |inputs: &[Term<'g>]| {
            let mut pool = recipe.build(inputs, &function);
            pool.dice = Dice::new(dice.below(u32::MAX).into());
            let [a, b, c] = [(); 3].map(|()| pool.comparison());
            pool.dice.one_of(&[a, a.or(&b), a.and(&b), a.or(&b.and(&c)), a.or(&b).or(&c), a.xor(&b), a.ite(&b, &c)])
        };
        let unprobed: Vec<_> = variables.iter().copied().filter(|term| !term.mentions(&LEVELS[2..])).collect();
        let (goal, assumption) = (formula(&variables), formula(&unprobed));
        let assumption = dice.one_of(&[assumption, graph.truth(true), graph.truth(true)]);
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

fn agrees_with_brute_force(method: Method, cases: u32) {
    let bench = for_all(cases, recipes(1..=3u32, 0..7, &[]), |bench, recipe, seed| {
        let (graph, plain) =
            (Graph::new(Budget::new(PATIENCE), method == Method::Ladder), Graph::new(Budget::UNLIMITED, false));
        let (query, game) = (Game::new(&graph, recipe, seed).query, Game::new(&plain, recipe, seed));
        match bench.solve(&query, method) {
            Some(Some(model)) => prop_assert!(game.is_won_by(&model), "{:?}\n{}", model, script(&query)),
            Some(None) => prop_assert!(!game.can_be_won(), "wrongly unsatisfiable:\n{}", script(&query)),
            None => {}
        }
        Ok(())
    });
    bench.expect_both_answers();
}

#[test]
fn the_ladder_agrees_with_brute_force_on_quantifiers() {
    agrees_with_brute_force(Method::Ladder, 3000);
}

#[test]
fn z3_agrees_with_brute_force_on_quantifiers() {
    agrees_with_brute_force(Method::Z3, 100);
}
