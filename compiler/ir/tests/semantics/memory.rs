//! Pointer arithmetic, and how values lie in memory.

use crate::oracle::{Case, boundaries, compare_with, each, expect_values, pairs};

const LAYOUTS: [&str; 3] = ["e-i64:64", "E-i64:64", "e-p:32:32-i64:32-f64:32"];

fn layout(specification: &str) -> String {
    format!("target datalayout = \"{specification}\"\n")
}

#[test]
fn getelementptr_offsets() {
    let paths = [
        ("i8", ""),
        ("i17", ""),
        ("<3 x i16>", ""),
        ("{ i8, i64, i16 }", ", i32 2"),
        ("<{ i8, i64, i16 }>", ", i32 2"),
        ("[3 x { i8, ptr, [2 x double] }]", ", i8 -1, i32 2, i64 5"),
    ];
    for specification in LAYOUTS {
        let cases = each(paths, |(ty, rest)| {
            [1, 8, 64, 65].into_iter().flat_map(boundaries).map(move |index| {
                let pointer = format!("getelementptr {ty}, ptr null, i{} {index}{rest}", index.width());
                Case::new("i64", format!("%p = {pointer} | %r = ptrtoint ptr %p to i64"))
            })
        });
        compare_with(&layout(specification), cases);
    }
}

#[test]
fn getelementptr_wrap_flags_give_poison_exactly_when_wide_arithmetic_differs() {
    for (flag, extend) in [("nusw", "sext"), ("nuw", "zext")] {
        let cases = each([("i8", 1), ("i32", 4)], |(ty, size)| {
            pairs(&boundaries(64)).into_iter().map(move |(base, index)| {
                let code = format!(
                    "%b = getelementptr i8, ptr null, i64 {base} | %p = getelementptr {flag} {ty}, ptr %b, i64 {index}
                     %r = ptrtoint ptr %p to i64"
                );
                let check = format!(
                    "%i = {extend} i64 {index} to i200 | %exact = mul i200 %i, {size} | %o = {extend} i64 %v to i200
                     %scaling = icmp ne i200 %exact, %o | %b = zext i64 {base} to i200 | %sum = add i200 %b, %o
                     %adding = icmp ugt i200 %sum, {} | %bad = or i1 %scaling, %adding
                     %address = trunc i200 %sum to i64 | %r = select i1 %bad, i64 poison, i64 %address",
                    u64::MAX
                );
                Case::new("i64", code).equal_to(format!("%v = mul i64 {index}, {size} | {check}"))
            })
        });
        compare_with("", cases);
    }
}

#[test]
fn inbounds_allows_the_object_and_its_end() {
    expect_values(
        "@g = global [4 x i16] zeroinitializer",
        &[
            ("ptr", "%r = getelementptr inbounds i16, ptr @g, i64 4", "@g+8"),
            ("ptr", "%r = getelementptr inbounds i8, ptr @g, i64 9", "poison"),
            ("ptr", "%r = getelementptr inbounds i8, ptr @g, i64 -1", "poison"),
            ("ptr", "%r = getelementptr i8, ptr @g, i64 -1", "@g-1"),
            ("ptr", "%r = getelementptr inbounds [4 x i16], ptr @g, i64 2, i64 -8", "poison"),
            ("ptr", "%p = getelementptr i8, ptr @g, i64 9 | %r = getelementptr inbounds i8, ptr %p, i64 0", "@g+9"),
            ("ptr", "%p = getelementptr i8, ptr @g, i64 9 | %r = getelementptr inbounds i8, ptr %p, i64 -2", "poison"),
            (
                "ptr",
                "%p = getelementptr i8, ptr @g, i64 2 | %r = getelementptr inbounds nuw i8, ptr %p, i64 -1",
                "poison",
            ),
            ("ptr", "%r = getelementptr inbounds i8, ptr null, i64 0", "null"),
            ("ptr", "%r = getelementptr inbounds i8, ptr null, i64 1", "poison"),
            ("<2 x ptr>", "%r = getelementptr inbounds i16, ptr @g, <2 x i8> <i8 1, i8 5>", "<@g+2, poison>"),
            (
                "ptr",
                "%p = getelementptr i8, ptr @g, i64 3 | %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -2)",
                "@g+2",
            ),
        ],
    );
}

#[test]
fn loads_of_stored_values_and_of_initialisers() {
    let values = [
        "i64 81985529216486895",
        "double 0.1",
        "<4 x i16> <i16 1, i16 -2, i16 772, i16 5>",
        "{ i32, [2 x i16] } { i32 16909060, [2 x i16] [i16 1286, i16 -1] }",
        "<{ i8, i32, i16, i8 }> <{ i8 1, i32 33752069, i16 1543, i8 8 }>",
        "[8 x i8] c\"lockstep\"",
    ];
    let reads = [("i8", 0), ("i8", 7), ("i16", 3), ("i32", 4), ("float", 0), ("<2 x i16>", 2), ("i64", 0)];
    let globals: String = values.iter().enumerate().map(|(n, value)| format!("@g{n} = constant {value}\n")).collect();
    for specification in LAYOUTS {
        let cases = each(values.iter().enumerate(), |(n, value)| {
            each(reads, |(ty, offset)| {
                let load =
                    |base| format!("%q = getelementptr i8, ptr {base}, i32 {offset} | %r = load {ty}, ptr %q, align 1");
                let stored = format!("%p = alloca i64 | store {value}, ptr %p, align 1 | {}", load("%p".into()));
                [Case::new(ty, stored), Case::new(ty, load(format!("@g{n}")))]
            })
        });
        compare_with(&(layout(specification) + &globals), cases);
    }
}

#[test]
fn bytes_carry_poison_undef_and_provenance() {
    expect_values(
        "@g = global i32 67305985\n@p = global ptr @g",
        &[
            ("i32", "store i8 poison, ptr @g | %r = load i32, ptr @g", "poison"),
            ("<2 x i8>", "store i8 poison, ptr @g | %r = load <2 x i8>, ptr @g", "<poison, 2>"),
            ("i8", "%a = alloca i8 | %r = load i8, ptr %a", "0 (from undef)"),
            ("i3", "store i3 -3, ptr @g | %r = load i3, ptr @g", "-3"),
            ("i8", "%q = load ptr, ptr @p | %r = load i8, ptr %q", "1"),
            ("i8", "%r = load i8, ptr @g, !range !{i8 2, i8 5}", "poison"),
            ("i16", "call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 1, i1 false) | %r = load i16, ptr @g", "512"),
            (
                "<4 x i8>",
                "%q = getelementptr i8, ptr @g, i64 1 | call void @llvm.memmove.p0.p0.i64(ptr %q, ptr @g, i64 3, i1 false)
                 %r = load <4 x i8>, ptr @g",
                "<1, 1, 2, 3>",
            ),
            (
                "ptr",
                "%a = alloca ptr | call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @p, i64 8, i1 false) | %r = load ptr, ptr %a",
                "@g",
            ),
        ],
    );
}
