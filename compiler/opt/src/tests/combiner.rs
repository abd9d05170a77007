//! The worklist, the edits and what they leave alone.

use super::{index, module};
use crate::{Obligation, Outcome, PassError, Profile, Transform, combine::Combine};

/// The text afterwards, which is well formed. `verdict` is the validator's answer to everything.
fn combine(rules: &str, text: &str, verdict: bool) -> (String, Result<Outcome, PassError>) {
    let mut module = module(text);
    let mut validator = |obligation: &Obligation| lockstep_ir::verify(&obligation.module).map(|()| verdict).unwrap();
    let outcome = Combine { index: index(rules), profile: Profile::default() }.run(&mut module, &mut validator);
    lockstep_ir::verify(&module).expect("well-formed output");
    (module.to_string(), outcome)
}

#[track_caller]
fn assert_becomes(rules: &str, before: &str, after: &str) {
    let (text, outcome) = combine(rules, before, true);
    assert_eq!(text, module(after).to_string());
    assert_eq!(outcome.unwrap().changed.is_empty(), before == after);
}

fn function(code: &str) -> String {
    format!("define i8 @f(i8 %x, i8 %y, ptr %p) {{ {code} }}")
}

#[test]
fn the_result_has_only_its_written_flags() {
    let before = function("%r = add nuw nsw i8 %x, %y, !note !{}  ret i8 %r");
    assert_becomes("t: x + y => sub.nsw(x, y)", &before, &function("%r = sub nsw i8 %x, %y  ret i8 %r"));
}

#[test]
fn a_named_result_is_built_once() {
    let after = function("%1 = freeze i8 %x  %r = add i8 %1, %1  ret i8 %r");
    assert_becomes("t: x * 2 => f@freeze(x) + f", &function("%r = mul i8 2, %x  ret i8 %r"), &after);
}

#[test]
fn a_new_intrinsic_is_declared_once() {
    let before = "define <2 x i8> @f(<2 x i8> %v) { %a = or <2 x i8> %v, splat (i8 1)  %r = or <2 x i8> %a, splat (i8 1)  ret <2 x i8> %r }";
    let (text, _) = combine("t: x | 1 => abs(x, true)", before, true);
    assert_eq!(text.matches("declare <2 x i8> @llvm.abs.v2i8(<2 x i8>, i1)").count(), 1, "{text}");
}

#[test]
fn a_use_that_goes_away_gives_a_rule_its_chance() {
    let rules = "far: t@(x - y) * 3 => x cost oneuse(t)\nzero: x & 0 => 0";
    let before = function("%t = sub i8 %x, %y  %r = mul i8 %t, 3  %z = and i8 %t, 0  store i8 %z, ptr %p  ret i8 %r");
    assert_becomes(rules, &before, &function("store i8 0, ptr %p  ret i8 %x"));
}

#[test]
fn a_long_chain_is_not_taken_for_a_cycle() {
    let chain: String = (0..20_000).map(|n| format!("%v{} = add i8 %v{n}, 1\n", n + 1)).collect();
    let before = format!("define i8 @f(i8 %v0) {{ {chain} ret i8 %v20000 }}");
    let after = "define i8 @f(i8 %v0) { %v20000 = add i8 %v0, 32  ret i8 %v20000 }";
    assert_becomes("t: (x + C) + D => x + (C + D)", &before, after);
}

#[test]
fn rules_that_undo_each_other_are_named() {
    let rules = "there: x + C => x - (0 - C)\nback: x - C => x + (0 - C)\nonce: x * 1 => x";
    let (_, outcome) = combine(rules, &function("%t = mul i8 %x, 1  %r = add i8 %t, 1  ret i8 %r"), true);
    assert_eq!(
        outcome.unwrap_err(),
        PassError::Cycle { function: "f".into(), rules: vec!["back".into(), "there".into()] }
    );
}

#[test]
fn a_rule_that_grows_the_code_without_end_is_named() {
    let (_, outcome) = combine("grow: x + y => (x + y) | (y + x)", &function("%r = add i8 %x, %y  ret i8 %r"), true);
    assert!(outcome.unwrap_err().to_string().ends_with("keep firing: grow"));
}

#[test]
fn constants_fold_unless_undefined_or_undef() {
    assert_becomes("", &function("%t = mul i8 3, 5  %r = add nuw i8 %t, -1  ret i8 %r"), &function("ret i8 poison"));
    assert_becomes("", &function("%r = call i8 @llvm.ctpop.i8(i8 7)  ret i8 %r"), &function("ret i8 3"));
    for code in ["%r = udiv i8 1, 0  ret i8 %r", "%r = or i8 undef, 1  ret i8 %r"] {
        assert_becomes("", &function(code), &function(code));
    }
}

#[test]
fn effects_and_unmodelled_code_stay() {
    let text = function(
        "%a = load volatile i8, ptr %p
         %b = load atomic i8, ptr %p acquire, align 1
         %c = atomicrmw add ptr %p, i8 1 seq_cst
         %d = call i8 asm sideeffect \"nop\", \"=r\"()
         %e = call i64 @llvm.readcyclecounter()
         %g = fadd ppc_fp128 0xM3FF00000000000000000000000000000, 0xM3FF00000000000000000000000000000
         store ppc_fp128 %g, ptr %p
         ret i8 %x",
    );
    assert_becomes("", &text, &text);
}

#[test]
fn unreachable_and_optnone_code_stays() {
    let unreachable = function("ret i8 0  dead: %a = add i8 %a, 0  %b = add i8 1, 2  br label %dead");
    let optnone = "define i8 @f(i8 %x) noinline optnone { %r = add i8 %x, 0  ret i8 %r }";
    for text in [&unreachable, optnone] {
        assert_becomes("t: x + 0 => x", text, text);
    }
}

#[test]
fn debug_information_follows_a_value_and_is_no_use_of_it() {
    let records = |first, second| {
        format!(
            "#dbg_value(i8 {first}, !{{}}, !DIExpression(), !{{}})
             #dbg_value(!DIArgList(i8 {first}, i8 {second}), !{{}}, !DIExpression(), !{{}})
             call void @llvm.dbg.value(metadata i8 {second}, metadata !{{}}, metadata !DIExpression())"
        )
    };
    let before = function(&format!("%t = add i8 %x, %y  %r = sub i8 %t, %y  {}  ret i8 %r", records("%t", "%r")));
    let after = function(&format!("{}  ret i8 %x", records("poison", "%x")));
    assert_becomes("t: t@(x + y) - y => x cost oneuse(t)", &before, &after);
}

#[test]
fn a_rewrite_that_is_not_a_rule_needs_the_validator() {
    let corpus = include_str!("../../../../corpora/passes/combine/native.ll");
    for verdict in [true, false] {
        let firings = combine("", corpus, verdict).1.unwrap().firings;
        for name in crate::combine::PASS.validated_rewrites {
            assert_eq!(firings.contains_key(*name), verdict, "{name}");
        }
    }
}

#[test]
fn a_rewrite_that_is_not_a_rule_reads_what_may_be_undef_only_once() {
    let fires = |name: &str, code: String| combine("", &code, true).1.unwrap().firings.contains_key(name);
    let twice = |attribute| {
        format!(
            "define i8 @f(i8 {attribute} %x) {{
                   %c = icmp eq i8 %x, 3  %f = add i8 %x, %x  %r = select i1 %c, i8 6, i8 %f  ret i8 %r }}"
        )
    };
    assert!(fires("sel.eq-false", twice("noundef")) && !fires("sel.eq-false", twice("")));
    let lane_by_lane = |attribute| {
        format!(
            "define <2 x i8> @f(i16 {attribute} %x, <2 x i8> %w) {{
                   %v = bitcast i16 %x to <2 x i8>
                   %r = select <2 x i1> <i1 true, i1 false>, <2 x i8> %v, <2 x i8> %w  ret <2 x i8> %r }}"
        )
    };
    assert!(fires("sel.shuffle", lane_by_lane("noundef")) && !fires("sel.shuffle", lane_by_lane("")));
}

#[test]
fn offsets_stay_symbolic_where_the_layout_is_the_triple_s() {
    let text = "target triple = \"i686--\"
                define ptr @f(ptr %p) { %r = getelementptr ptr, ptr %p, i32 1  ret ptr %r }";
    assert_becomes("", text, text);
}
