//! The matcher's obligations, each with code that it must accept and code that it must refuse.

use super::{around, assert_matches, winner};

#[test]
fn only_declared_types_match() {
    assert_matches("x + y => x", &["%r = add i8 %x, %y"], &["%r = add i16 %wide, %wide"]);
    assert_matches("zext(x:i1) => 0", &["%r = zext i1 %c to i64"], &["%r = zext i8 %x to i64"]);
    assert_matches("freeze(x) => x", &["%r = freeze i8 %x"], &["%r = freeze ptr %p", "%r = freeze {i8} poison"]);
}

#[test]
fn a_gep_is_one_byte_offset_as_wide_as_the_pointer() {
    let (rule, bytes) = ("gep(p, x) => p", "%r = getelementptr i8, ptr %p, i64 %i");
    let others = [
        "%r = getelementptr i16, ptr %p, i64 %i",
        "%r = getelementptr i8, ptr %p, i8 %x",
        "%r = getelementptr i8, ptr %p",
        "%r = getelementptr i8, ptr addrspace(1) null, i64 %i",
        "%r = getelementptr i8, ptr %p, <2 x i64> %iv",
    ];
    assert_matches(rule, &[bytes], &others);
    for target in ["datalayout = \"p:128:64:64:64\"", "datalayout = \"p:64:64:64:32\"", "triple = \"i686--\""] {
        assert_eq!(winner(&format!("t: {rule}"), &format!("target {target}\n{}", around(bytes))), None, "{target}");
    }
}

#[test]
fn flags_are_at_least_those_of_the_pattern() {
    assert_matches("add.nsw(x, y) => x", &["%r = add nuw nsw i8 %x, %y"], &["%r = add nuw i8 %x, %y"]);
    let [inbounds, nusw] = ["inbounds", "nusw"].map(|flag| format!("%r = getelementptr {flag} i8, ptr %p, i64 %i"));
    assert_matches("gep.nusw(p, x) => p", &[&inbounds, &nusw], &[]);
    assert_matches("gep.inbounds(p, x) => p", &[&inbounds], &[&nusw]);
}

#[test]
fn constants_are_plain_numbers_or_splats() {
    let others = ["undef", "poison", "<i8 1, i8 2>", "<i8 1, i8 undef>", "<i8 1, i8 poison>", "%w"];
    let add = |constant| format!("%r = add <2 x i8> %v, {constant}");
    for constant in ["splat (i8 1)", "<i8 1, i8 1>", "zeroinitializer"] {
        assert_matches("x + C => x", &[&add(constant)], &others.map(add).each_ref().map(String::as_str));
    }
    assert_matches("eq(p:ptr, 0) => false", &["%r = icmp eq ptr %p, null"], &["%r = icmp eq ptr %p, @f"]);
    assert_matches("x + undef => x", &["%r = add i8 %x, undef"], &["%r = add i8 %x, poison", "%r = add i8 %x, 0"]);
    assert_matches("x + poison => x", &["%r = add i8 %x, poison"], &["%r = add i8 %x, undef"]);
    let shifted = |by| format!("%t = add i8 %x, 3  %r = sub i8 %t, {by}");
    assert_matches("(x + C) - (C + 1) => x", &[&shifted(4)], &[&shifted(3)]);
}

#[test]
fn a_constant_without_a_value_stops_the_rule() {
    let (one, zero) = ("%r = add i8 %x, 1", "%r = add i8 %x, 0");
    assert_matches("x + C => x + udiv(1, C)", &[one], &[zero]);
    assert_matches("x + C => x + (0 & log2(C))", &[one], &[zero]);
    assert_matches("x + C && ule(log2(C), -1) => x", &[one], &[zero]);
    assert_matches("x + C && zeros(x, 0 & log2(C)) => x", &[one], &[zero]);
    assert_matches(
        "(x + C) - sub.nuw(C, 1) => x",
        &["%t = add i8 %x, 1  %r = sub i8 %t, 0"],
        &["%t = add i8 %x, 0  %r = sub i8 %t, -1"],
    );
}

#[test]
fn a_repeated_name_is_the_same_value() {
    assert_matches("x - x => 0", &["%r = sub i8 %x, %x"], &["%r = sub i8 %x, %y"]);
    let twins = "%a = freeze i8 %x  %b = freeze i8 %x  %r = sub i8 %a, %b";
    assert_matches("t@freeze(x) - t => 0", &["%a = freeze i8 %x  %r = sub i8 %a, %a"], &[twins]);
    assert_matches("sel(c, C, C) => C", &["%r = select i1 %c, i8 1, i8 1"], &["%r = select i1 %c, i8 1, i8 2"]);
}

#[test]
fn operands_commute_with_backtracking() {
    assert_matches(
        "(x + y) - y => x",
        &["%t = add i8 %y, %x  %r = sub i8 %t, %y", "%t = add i8 %x, %y  %r = sub i8 %t, %y"],
        &[],
    );
    assert_matches(
        "x + y && notpoison(x) => x",
        &["%r = add i8 %n, %x", "%r = add i8 %x, %n"],
        &["%r = add i8 %x, %y"],
    );
    assert_matches("x + y => x cost const(x)", &["%r = add i8 %x, 1"], &["%r = add i8 %x, %y"]);
    assert_matches("x - C => x", &[], &["%r = sub i8 1, %x"]);
    assert_matches(
        "ult(x, C) => false",
        &["%r = icmp ugt i8 5, %x"],
        &["%r = icmp ugt i8 %x, 5", "%r = icmp ult i8 5, %x"],
    );
    assert_matches("zext(slt(x, C)) => 0", &["%t = icmp sgt i8 5, %x  %r = zext i1 %t to i8"], &[]);
    assert_matches(
        "fule(x, 1.0) => false for W in float",
        &["%r = fcmp uge float 1.0, %f"],
        &["%r = fcmp oge float 1.0, %f"],
    );
}

#[test]
fn the_earliest_rule_wins() {
    let code = around("%r = add i8 %x, 0");
    assert_eq!(winner("a: x + y => x\nb: x + 0 => x", &code).as_deref(), Some("a"));
    assert_eq!(winner("b: x + 0 => x\na: x + y => x", &code).as_deref(), Some("b"));
}

#[test]
fn an_intrinsic_must_be_an_ordinary_call() {
    let ordinary = ["%r = tail call noundef range(i8 0, 5) i8 @llvm.smax.i8(i8 %x, i8 %y)"];
    let others = [
        "%r = call i8 @llvm.smax.i8(i8 %x, i8 %y) [\"deopt\"()]",
        "%r = call i8 @llvm.smax.i8(i8 %x, i8 %y, i8 %y)",
        "%r = call i8 @llvm.smax.i8(i8 %x, i8 %y) strictfp",
        "%r = call i8 @llvm.smin.i8(i8 %x, i8 %y)",
    ];
    assert_matches("smax(x, y) => x", &ordinary, &others);
}

#[test]
fn all_values_have_the_same_lanes() {
    let select = |condition| format!("%r = select {condition}, <2 x i8> %v, <2 x i8> %w");
    assert_matches("sel(c, x, y) => x", &[&select("<2 x i1> %cv")], &[&select("i1 %c")]);
    assert_matches(
        "bitcast(x) => x",
        &["%r = bitcast i8 %x to i8"],
        &["%r = bitcast i8 %x to <1 x i8>", "%r = bitcast <1 x i8> poison to i8"],
    );
    assert_matches("abs(x, false) => x", &["%r = call <2 x i8> @llvm.abs.v2i8(<2 x i8> %v, i1 false)"], &[]);
    assert_matches("x + y => x", &[], &["%r = add <vscale x 2 x i8> poison, poison"]);
}

#[test]
fn a_vector_that_is_read_twice_must_not_be_undef() {
    let matching = ["%r = mul i8 %x, 2", "%r = mul <2 x i8> %nv, splat (i8 2)"];
    assert_matches("x * 2 => x + x", &matching, &["%r = mul <2 x i8> %v, splat (i8 2)"]);
}

#[test]
fn a_loosened_float_instruction_must_be_private() {
    let code =
        |flags, extra| format!("%s = fadd {flags} float %f, 1.0  %t = fneg float %s  %r = fneg float %t  {extra}");
    let (inner, middle) = ("store float %s, ptr %p", "store float %t, ptr %p");
    let rule = "fneg(fneg(fadd(x, y))) => x for W in float";
    assert_matches(rule, &[&code("nsz", ""), &code("nnan", inner)], &[&code("nsz", inner), &code("reassoc", middle)]);
    assert_matches("fneg(fneg(t@fadd(x, y))) => t for W in float", &[&code("nnan", "")], &[&code("nsz", "")]);
}

#[test]
fn a_sole_use_is_the_only_one_and_in_the_same_block() {
    let others = [
        "%t = freeze i8 %x  %r = and i8 %t, %y  store i8 %t, ptr %p",
        "%t = freeze i8 %x  %r = and i8 %t, %t",
        "%t = freeze i8 %x  br label %next  next: %r = and i8 %t, %y",
    ];
    assert_matches("t@freeze(x) & y && soleuse(t) => y", &["%t = freeze i8 %x  %r = and i8 %t, %y"], &others);
}

#[test]
fn float_rules_need_the_default_environment() {
    let fires = |attribute| {
        let text = format!("define float @f(float %x) {attribute} {{ %r = fmul float %x, 1.0  ret float %r }}");
        winner("t: fmul(x, 1.0) => x for W in float", &text).is_some()
    };
    assert!(fires("") && fires("\"denormal-fp-math\"=\"ieee,ieee\""));
    assert!(!fires("strictfp") && !fires("\"denormal-fp-math\"=\"preserve-sign,preserve-sign\""));
}

#[test]
fn costs_see_uses_and_the_profile() {
    let code = |extra| format!("%t = add i8 %x, %y  %r = sub i8 %t, 1  {extra}");
    assert_matches("t@(x + y) - 1 => x cost oneuse(t)", &[&code("")], &[&code("store i8 %t, ptr %p")]);
    assert_matches("x - 1 => x cost has(rotate) && !has(andnot)", &[&code("")], &[]);
    assert_matches("x - 1 => x cost has(andnot) || !scalar", &[], &[&code("")]);
}
