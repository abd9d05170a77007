//! Each check on many cases, which are the same in every run. `LOCKSTEP_TEST_SCALE=30` runs thirty times as many.

use super::{
    terms::{ground, terms},
    *,
};
use lockstep_bits::{Bits, Op, Word};
use lockstep_smt::{Declaration, Level, Samples, cone};

const ALL_FLOATS: &[FloatFormat] = &[
    FloatFormat::Half,
    FloatFormat::BFloat,
    FloatFormat::Single,
    FloatFormat::Double,
    FloatFormat::Quad,
    FloatFormat::Extended,
];

impl Bench {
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

#[track_caller]
fn for_all(cases: u64, check: &Check) -> Bench {
    let scale = std::env::var("LOCKSTEP_TEST_SCALE").map_or(1, |scale| scale.parse().expect("a whole number"));
    let mut bench = Bench::default();
    for seed in 0..cases * scale {
        if let Err(evidence) = check.run(&mut bench, Dice::new(&noise(seed))) {
            panic!("case {seed}: {evidence}");
        }
    }
    bench
}

#[test]
fn normalising_keeps_integer_values() {
    for_all(6000, &INTEGER_VALUES);
}

#[test]
fn normalising_keeps_float_values() {
    for_all(1500, &FLOAT_VALUES);
}

#[test]
fn z3_finds_no_input_that_normalising_changes() {
    for_all(150, &NORMALISER_AND_Z3).expect_at_least(80, "unsat");
}

#[test]
fn the_batch_evaluator_agrees_with_models() {
    for_all(300, &BATCHES);
}

#[test]
fn the_ladder_and_z3_agree_without_quantifiers() {
    for_all(100, &GROUND_AND_Z3).expect_both_answers();
}

#[test]
fn the_ladder_never_denies_a_planted_solution() {
    for_all(300, &PLANTED).expect_at_least(80, "sat");
}

#[test]
fn the_ladder_and_z3_agree_on_quantifiers() {
    for_all(40, &QUANTIFIED_AND_Z3).expect_both_answers();
}

#[test]
fn the_ladder_agrees_with_brute_force_on_quantifiers() {
    for_all(3000, &BRUTE_FORCE).expect_both_answers();
}

#[test]
fn z3_agrees_with_brute_force_on_quantifiers() {
    let holds: Claim = |bench, case| quantified::agrees_with_brute_force(Strategy::Z3, bench, case);
    for_all(100, &Check { holds, ..BRUTE_FORCE }).expect_both_answers();
}

#[test]
fn z3_computes_what_the_evaluators_do() {
    let shape =
        |dice: &mut Dice<'_>| Shape { widths: any_widths(dice), steps: 8..=23, formats: dice.pick(&[&[], ALL_FLOATS]) };
    let check = Check { claim: "Z3 computes what the evaluators do", shape, holds: z3_confirms_each_operation };
    for_all(150, &check).expect_at_least(100, "unsat");
}

#[test]
fn a_failure_is_shown_with_the_fewest_steps() {
    let holds: Claim = |_, case| ensure(case.recipe.steps < 3, || format!("{} steps", case.recipe.steps));
    let outcome = Check { holds, ..NORMALISER_AND_Z3 }.run(&mut Bench::default(), Dice::new(&noise(0)));
    assert_eq!(outcome, Err("3 steps".into()));
}

/// Each operation is asked about alone, on its operands' values, so Z3 has nothing to search for.
fn z3_confirms_each_operation(bench: &mut Bench, case: &Case<'_>) -> Checked {
    let graph = Graph::new(Budget::UNLIMITED, case.seed.is_multiple_of(2));
    let roots = terms(&graph, &case.recipe);
    let mut samples = Samples::new(&roots, case.seed, Vec::new());
    let model = samples.model(&roots, 0);
    let mut text = String::new();
    for term in cone(&roots, |_| true) {
        let Some((op, args)) = term.as_op() else { continue };
        ensure(samples.value(term, 0) == model.eval(term), || format!("the evaluators differ on {op:?}"))?;
        text += &disagreement(op, &args.iter().map(|&arg| model.eval(arg)).collect::<Vec<_>>(), &model.eval(term));
    }
    let replies = run_z3(&bench.z3, &text);
    for (question, reply) in text.split_inclusive("(pop)\n").zip(replies.lines()) {
        ensure(reply == "unsat", || format!("{reply} to {question}"))?;
        *bench.outcomes.entry("unsat").or_default() += 1;
    }
    Ok(())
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
