//! Integer instructions, their flags, and the integer intrinsics.

use crate::oracle::{Case, boundaries, compare, each, expect_values, pairs};
use lockstep_bits::Bits;

const WIDTHS: [u32; 7] = [1, 2, 8, 13, 64, 65, 128];
const PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

/// Compares a case for each width and pair of boundary values.
#[track_caller]
fn on_pairs(case: impl Fn(&str, &Bits, &Bits) -> Case) {
    let case = &case;
    compare(each(WIDTHS, |w| pairs(&boundaries(w)).into_iter().map(move |(a, b)| case(&format!("i{w}"), &a, &b))));
}

#[test]
fn binary_operators() {
    for op in ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"] {
        on_pairs(|t, a, b| Case::of(t, format!("{op} {t} {a}, {b}")));
    }
}

#[test]
fn wrap_flags_give_poison_exactly_when_wide_arithmetic_differs() {
    for op in ["add", "sub", "mul", "shl"] {
        for (flag, extend) in [("nsw", "sext"), ("nuw", "zext")] {
            let extend_right = if op == "shl" { "zext" } else { extend };
            on_pairs(|t, a, b| {
                let check = format!(
                    "%a = {extend} {t} {a} to i300 | %b = {extend_right} {t} {b} to i300 | %exact = {op} i300 %a, %b
                     %wrapped = {extend} {t} %v to i300 | %bad = icmp ne i300 %exact, %wrapped"
                );
                Case::of(t, format!("{op} {flag} {t} {a}, {b}")).poison_if(&format!("{op} {t} {a}, {b}"), &check)
            });
        }
    }
}

#[test]
fn exact_gives_poison_exactly_when_the_operation_cannot_be_undone() {
    for (op, inverse) in [("udiv", "mul"), ("sdiv", "mul"), ("lshr", "shl"), ("ashr", "shl")] {
        on_pairs(|t, a, b| {
            let check = format!("%back = {inverse} {t} %v, {b} | %bad = icmp ne {t} %back, {a}");
            Case::of(t, format!("{op} exact {t} {a}, {b}")).poison_if(&format!("{op} {t} {a}, {b}"), &check)
        });
    }
}

#[test]
fn disjoint_gives_poison_exactly_when_or_is_not_xor() {
    on_pairs(|t, a, b| {
        let check = format!("%x = xor {t} {a}, {b} | %bad = icmp ne {t} %x, %v");
        Case::of(t, format!("or disjoint {t} {a}, {b}")).poison_if(&format!("or {t} {a}, {b}"), &check)
    });
}

#[test]
fn comparisons() {
    for predicate in PREDICATES {
        on_pairs(|t, a, b| Case::of("i1", format!("icmp {predicate} {t} {a}, {b}")));
    }
    for predicate in ["eq", "ult", "sge"] {
        on_pairs(|t, a, b| {
            let check = format!("%s = icmp slt {t} {a}, {b} | %u = icmp ult {t} {a}, {b} | %bad = xor i1 %s, %u");
            let operands = format!("{predicate} {t} {a}, {b}");
            Case::of("i1", format!("icmp samesign {operands}")).poison_if(&format!("icmp {operands}"), &check)
        });
    }
}

#[test]
fn casts_and_their_flags() {
    compare(each(pairs(&WIDTHS).into_iter().filter(|(narrow, wide)| narrow < wide), |(narrow, wide)| {
        let (n, w) = (format!("i{narrow}"), format!("i{wide}"));
        let extensions = each(boundaries(narrow), |a| {
            let [zext, sext] = ["zext", "sext"].map(|op| format!("{op} {n} {a} to {w}"));
            let check = format!("%s = {sext} | %bad = icmp ne {w} %s, %v");
            let nneg = Case::of(&w, format!("zext nneg {n} {a} to {w}")).poison_if(&zext, &check);
            [nneg, Case::of(&w, zext), Case::of(&w, sext)]
        });
        let edges = [narrow - 1, narrow].map(|bit| Bits::power_of_two(wide, bit));
        let truncations = each(boundaries(wide).into_iter().chain(edges), |a| {
            let plain = format!("trunc {w} {a} to {n}");
            let [nuw, nsw] = [("nuw", "zext"), ("nsw", "sext")].map(|(flag, extend)| {
                let check = format!("%back = {extend} {n} %v to {w} | %bad = icmp ne {w} %back, {a}");
                Case::of(&n, format!("trunc {flag} {w} {a} to {n}")).poison_if(&plain, &check)
            });
            [nuw, nsw, Case::of(&n, plain)]
        });
        extensions.into_iter().chain(truncations)
    }));
}

#[test]
fn intrinsics_of_two_operands() {
    for name in ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
        on_pairs(|t, a, b| Case::of(t, format!("call {t} @llvm.{name}.{t}({t} {a}, {t} {b})")));
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        on_pairs(|t, a, b| {
            let pair = format!("{{ {t}, i1 }}");
            Case::of(&pair, format!("call {pair} @llvm.{name}.with.overflow.{t}({t} {a}, {t} {b})"))
        });
    }
    for (name, result) in [("scmp", "i2"), ("ucmp", "i8")] {
        on_pairs(|t, a, b| Case::of(result, format!("call {result} @llvm.{name}.{result}.{t}({t} {a}, {t} {b})")));
    }
}

#[test]
fn saturating_shifts_clamp_the_wide_result() {
    for (sign, extend) in [("s", "sext"), ("u", "zext")] {
        on_pairs(|t, a, b| {
            let width = a.width();
            let (low, high) = match sign {
                "s" => (Bits::signed_min(width).to_signed(), Bits::signed_max(width).to_unsigned()),
                _ => (0.into(), Bits::ones(width).to_unsigned()),
            };
            let clamped = format!(
                "%a = {extend} {t} {a} to i300 | %b = zext {t} {b} to i300 | %wide = shl i300 %a, %b
                 %above = call i300 @llvm.smax.i300(i300 %wide, i300 {low})
                 %inside = call i300 @llvm.smin.i300(i300 %above, i300 {high})
                 %v = trunc i300 %inside to {t} | %bad = icmp uge i300 %b, {width}
                 %r = select i1 %bad, {t} poison, {t} %v"
            );
            Case::of(t, format!("call {t} @llvm.{sign}shl.sat.{t}({t} {a}, {t} {b})")).equal_to(clamped)
        });
    }
}

#[test]
fn intrinsics_of_one_operand() {
    let flagged = ["abs", "ctlz", "cttz"].into_iter().flat_map(|name| [(name, ", i1 false"), (name, ", i1 true")]);
    for (name, flag) in flagged.chain([("ctpop", ""), ("bitreverse", ""), ("bswap", "")]) {
        let widths = if name == "bswap" { &[16, 48, 64, 128][..] } else { &WIDTHS };
        compare(each(widths, |w| {
            let call = move |a| Case::of(format!("i{w}"), format!("call i{w} @llvm.{name}.i{w}(i{w} {a}{flag})"));
            boundaries(*w).into_iter().map(call)
        }));
    }
}

#[test]
fn funnel_shifts() {
    for name in ["fshl", "fshr"] {
        on_pairs(|t, a, b| Case::of(t, format!("call {t} @llvm.{name}.{t}({t} {a}, {t} -2, {t} {b})")));
    }
}

#[test]
fn carryless_multiplication_follows_the_manual() {
    expect_values(
        "",
        &[
            ("i4", "%r = call i4 @llvm.clmul.i4(i4 1, i4 2)", "2"),
            ("i4", "%r = call i4 @llvm.clmul.i4(i4 5, i4 6)", "-2"),
            ("i4", "%r = call i4 @llvm.clmul.i4(i4 -4, i4 2)", "-8"),
            ("i4", "%r = call i4 @llvm.clmul.i4(i4 -4, i4 -5)", "4"),
        ],
    );
}

#[test]
fn poison_spreads_except_through_select_and_freeze() {
    expect_values(
        "",
        &[
            ("i8", "%r = and i8 poison, 0", "poison"),
            ("i8", "%r = mul i8 0, poison", "poison"),
            ("i8", "%r = udiv i8 poison, 3", "poison"),
            ("i8", "%r = sext i1 poison to i8", "poison"),
            ("i1", "%r = icmp uge i8 poison, 0", "poison"),
            ("i8", "%r = call i8 @llvm.umin.i8(i8 0, i8 poison)", "poison"),
            ("i8", "%r = call i8 @llvm.fshl.i8(i8 1, i8 poison, i8 0)", "poison"),
            ("{i8, i1}", "%r = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 0, i8 poison)", "{ poison, poison }"),
            ("i8", "%r = call i8 @llvm.expect.i8(i8 3, i8 4)", "3"),
            ("i8", "%r = select i1 poison, i8 1, i8 1", "poison"),
            ("i8", "%r = select i1 true, i8 1, i8 poison", "1"),
            ("i8", "%r = select i1 false, i8 1, i8 poison", "poison"),
            ("i8", "%f = freeze i8 poison | %r = sub i8 %f, %f", "0"),
            ("i8", "%f = freeze i8 undef | %r = sub i8 %f, %f", "0"),
            ("i8", "%r = call range(i8 1, 3) i8 @llvm.ctpop.i8(i8 3)", "2"),
            ("i8", "%r = call range(i8 1, 3) i8 @llvm.ctpop.i8(i8 7)", "poison"),
        ],
    );
}
