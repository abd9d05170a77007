//! What makes a rule wrong beyond its values, and what the prover then offers.

use lockstep_refine::{Checker, Options, RuleProof, Verdict};

fn prove(rule: &str) -> RuleProof {
    let rules = lockstep_rules::read(&format!("for W in 2..8 64\ntest: {rule}")).unwrap();
    Checker::new(Options::reproducible()).prove_rule(&rules[0])
}

/// The reason and the repair.
fn refuted(rule: &str) -> (String, String) {
    let proof = prove(rule);
    assert!(matches!(proof.verdict, Verdict::Refuted(_)), "{rule}: {:?}", proof.verdict);
    (proof.verdict.reason(), proof.repair.unwrap_or_default())
}

fn proved(rule: &str) -> bool {
    let proof = prove(rule);
    assert!(matches!(proof.verdict, Verdict::Proved), "{rule}: {:?}", proof.verdict);
    proof.at_every_width
}

#[test]
fn a_variable_may_be_partly_undef() {
    let (reason, repair) = refuted("x * 3 => shl(x, 1) + x");
    assert!(reason.contains("at W = i2") && repair.starts_with("freeze x"), "{reason}; {repair}");
    proved("x * 3 && notundef(x) => shl(x, 1) + x");
    proved("shl(x, 1) + x => x * 3");
}

#[test]
fn a_matched_freeze_may_have_other_users() {
    assert!(refuted("freeze(shl(y, 1)) & 1 => 0").1.starts_with("add the guard soleuse"));
    proved("t@freeze(shl(y, 1)) & 1 && soleuse(t) => 0");
    refuted("u@(t@freeze(shl(y, 1)) | 2) & 1 && soleuse(t) => 0");
}

#[test]
fn a_matched_instruction_may_have_more_flags() {
    refuted("freeze(x + 1) - 1 && notpoison(x) && notundef(x) => x");
    refuted("sel(eq(x, SMAX), SMIN, t@(x + 1)) && notundef(x) => t");
    proved("sel(eq(x, SMAX), SMIN, x + 1) => x + 1");
}

#[test]
fn a_frozen_value_is_chosen_before_it_is_read() {
    refuted("freeze(x) && notpoison(x) => x");
    proved("freeze(x) && notpoison(x) && notundef(x) => x");
    let leaves_one_out = prove("f@freeze(poison) + umax(undef, 1) && soleuse(f) => undef for W in 2");
    assert!(!matches!(leaves_one_out.verdict, Verdict::Proved));
}

#[test]
fn a_fact_does_not_cross_a_freeze() {
    refuted("freeze(x) & 1 && zeros(x, 1) => 0");
    proved("freeze(x) & 1 && zeros(x, 1) && notpoison(x) => 0");
}

#[test]
fn the_bits_of_a_shared_nan_are_not_the_rules_to_choose() {
    let rule = |guard: &str| format!("fneg(t@fmul(x, y)){guard} => fmul(fneg(x), y) for W in half");
    refuted(&rule(""));
    proved(&rule(" && soleuse(t)"));
}

#[test]
fn only_identities_over_the_integers_hold_at_every_width() {
    assert!(proved("(x + y) * C - y * C => x * C"));
    assert!(proved("(x | y) - (x & y) => x ^ y"));
    assert!(!proved("x * 256 => 0 for W in 1..8"));
    assert!(refuted("x * 256 => 0 for W in 1..16").0.contains("at W = i9"));
    refuted("x * 2 => x + x");
    refuted("x - (0 - y) => add.nsw(x, y)");
}

#[test]
fn the_smallest_repair_may_take_two_edits() {
    let repair = refuted("x - (0 - y) => add.nuw.nsw(x, y)").1;
    assert_eq!(repair, "drop nuw from the result and drop nsw from the result, as in `x - (0 - y) => x + y`");
}

#[test]
fn a_rule_that_cannot_apply_is_rejected() {
    for rule in ["x + C && ult(C, 0) => x", "x + 1 && zeros(x, 1) && ones(x, 1) => x", "x + 1 => udiv(1, 0)"] {
        assert_eq!(prove(rule).verdict.reason(), "its guards can never hold", "{rule}");
    }
}
