//! What the analyses tell guards.

use super::assert_matches;

/// The guard, on `x`, must hold of `%t` after the first pieces of code and not after the others.
#[track_caller]
fn assert_known(guard: &str, holding: &[&str], others: &[&str]) {
    for (pieces, holds) in [(holding, true), (others, false)] {
        for code in pieces {
            let code = format!("{code}  %r = sub i8 %t, %y");
            let (rule, code) = (format!("x - y && {guard} => x"), [&*code]);
            if holds { assert_matches(&rule, &code, &[]) } else { assert_matches(&rule, &[], &code) }
        }
    }
}

#[test]
fn known_bits() {
    let holding = ["%t = shl i8 %x, 2", "%t = mul i8 %x, 12", "%a = and i8 %x, -4  %t = add i8 %a, 8"];
    assert_known("zeros(x, 3)", &holding, &["%t = shl i8 %x, 1", "%t = shl i8 %x, %n", "%t = add i8 undef, 0"]);
    assert_known("ones(x, 1)", &["%t = select i1 %c, i8 1, i8 3"], &["%t = select i1 %c, i8 1, i8 undef"]);
    assert_known("signbits(x, 4)", &["%t = ashr i8 %x, 3", "%t = sext i1 %c to i8"], &["%t = ashr i8 %x, 2"]);
}

#[test]
fn nothing_is_known_at_widths_without_a_proof() {
    let through = |ty| format!("%a = zext i1 %c to {ty}  %t = trunc {ty} %a to i8");
    assert_known("zeros(x, 2)", &[&through("i16")], &[&through("i17")]);
}

#[test]
fn a_fact_crosses_a_freeze_only_without_poison() {
    let frozen = |value| format!("%a = shl i8 {value}, 1  %t = freeze i8 %a");
    assert_known("zeros(x, 1)", &[&frozen("%n")], &[&frozen("%x")]);
}

#[test]
fn a_fact_about_a_vector_holds_in_every_lane() {
    let masked = |lane| format!("%t = and <2 x i8> %v, <i8 2, i8 {lane}>  %r = sub <2 x i8> %t, %w");
    assert_matches("x - y && zeros(x, 1) => x", &[&masked("4")], &[&masked("1"), &masked("undef")]);
}

#[test]
fn poison_and_undef() {
    let neither = [
        "%t = freeze i8 %x",
        "%t = shl i8 %n, 7",
        "%t = load i8, ptr %p, !noundef !{}",
        "%t = call noundef i8 @get()",
        "%t = call i8 @llvm.abs.i8(i8 %n, i1 false)",
    ];
    let either = ["%t = add i8 %x, 1", "%t = load i8, ptr %p", "%t = call i8 @get()"];
    let only_poison = [
        "%t = add nsw i8 %n, 1",
        "%t = shl i8 %n, 8",
        "%t = lshr i8 1, %n",
        "%t = call i8 @llvm.abs.i8(i8 %n, i1 true)",
        "%t = call range(i8 0, 2) i8 @llvm.ctpop.i8(i8 %n)",
        "%t = extractelement <2 x i8> %nv, i8 %n",
        "%t = fptoui float 1.0e3 to i8",
    ];
    let only_undef = ["%t = and i8 %n, undef"];
    assert_known("notpoison(x)", &[&neither[..], &only_undef].concat(), &[&either[..], &only_poison].concat());
    assert_known("notundef(x)", &[&neither[..], &only_poison].concat(), &[&either[..], &only_undef].concat());
}

#[test]
fn poison_spreads_through_strict_operands() {
    assert_known("poisonimplies(x, y)", &["%t = add i8 %y, %n"], &["%t = add nsw i8 %y, %n", "%t = add i8 %y, %x"]);
    let others = ["%t = freeze i8 %y", "%t = select i1 %c, i8 %y, i8 0"];
    assert_known("poisonimplies(y, x)", &["%t = add nsw i8 %y, %x"], &others);
}
