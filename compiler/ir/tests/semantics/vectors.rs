//! Vectors, aggregates and bitcasts.

use crate::oracle::{Case, boundaries, compare, compare_with, each, expect_values, pairs};

const LEFT: &str = "<3 x i8> <i8 1, i8 poison, i8 -128>";
const RIGHT: &str = "<3 x i8> <i8 4, i8 9, i8 -1>";

#[test]
fn operations_work_lane_by_lane() {
    let binary = ["add", "mul", "shl", "ashr", "xor"].map(|op| format!("{op} {LEFT}, <i8 4, i8 1, i8 8>"));
    let calls = ["smax", "uadd.sat"].map(|name| format!("call <3 x i8> @llvm.{name}.v3i8({LEFT}, {RIGHT})"));
    let others = [
        format!("call <3 x i8> @llvm.abs.v3i8({LEFT}, i1 true)"),
        format!("call <3 x i8> @llvm.fshl.v3i8({RIGHT}, {RIGHT}, <3 x i8> splat (i8 11))"),
        format!("select <3 x i1> <i1 true, i1 false, i1 poison>, {LEFT}, {RIGHT}"),
        format!("select i1 true, {LEFT}, {RIGHT}"),
        "trunc <3 x i16> <i16 257, i16 poison, i16 -1> to <3 x i8>".into(),
        "fptosi <3 x float> <float 1.5, float 128.0, float -128.0> to <3 x i8>".into(),
    ];
    compare(binary.into_iter().chain(calls).chain(others).map(|instruction| Case::of("<3 x i8>", instruction)));
    let pair = "{ <3 x i8>, <3 x i1> }";
    let product = format!("%r = call {pair} @llvm.umul.with.overflow.v3i8({RIGHT}, {RIGHT})");
    expect_values(
        "",
        &[
            ("<3 x i1>", &format!("%r = icmp slt {LEFT}, zeroinitializer"), "<false, poison, true>"),
            (pair, &product, "{ <16, 81, 1>, <false, false, true> }"),
        ],
    );
}

#[test]
fn elements_at_any_index() {
    let indices = ["i1 1", "i2 2", "i2 3", "i32 0", "i32 2", "i32 3", "i32 65536", "i64 -1", "i32 poison"];
    compare(each(indices, |index| {
        [
            Case::of("i8", format!("extractelement {RIGHT}, {index}")),
            Case::of("<3 x i8>", format!("insertelement {LEFT}, i8 7, {index}")),
        ]
    }));
}

#[test]
fn shuffles() {
    compare(
        pairs(&["0", "1", "2", "3", "5"])
            .into_iter()
            .map(|(a, b)| Case::of("<2 x i8>", format!("shufflevector {LEFT}, {RIGHT}, <2 x i32> <i32 {a}, i32 {b}>"))),
    );
    let shuffle = |mask| format!("%r = shufflevector {LEFT}, {RIGHT}, <4 x i32> {mask}");
    expect_values(
        "",
        &[
            ("<4 x i8>", &shuffle("zeroinitializer"), "<1, 1, 1, 1>"),
            ("<4 x i8>", &shuffle("<i32 5, i32 poison, i32 undef, i32 0>"), "<-1, poison, poison, 1>"),
        ],
    );
}

#[test]
fn reductions() {
    for name in ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"] {
        let vectors = pairs(&boundaries(8)).into_iter().map(|(a, b)| format!("<3 x i8> <i8 {a}, i8 3, i8 {b}>"));
        let reduce = |vector| Case::of("i8", format!("call i8 @llvm.vector.reduce.{name}.v3i8({vector})"));
        compare(vectors.chain([LEFT.into()]).map(reduce));
    }
}

#[test]
fn members_of_aggregates() {
    let ty = "{ i8, {}, [2 x { i1, <2 x i16> }], float }";
    let value = format!(
        "{ty} {{ i8 1, {{}} zeroinitializer, [2 x {{ i1, <2 x i16> }}] [{{ i1, <2 x i16> }} poison, \
         {{ i1, <2 x i16> }} {{ i1 true, <2 x i16> <i16 2, i16 3> }}], float 4.0 }}"
    );
    let members =
        [("0", "i8"), ("2, 0, 1", "<2 x i16>"), ("2, 1", "{ i1, <2 x i16> }"), ("2, 1, 0", "i1"), ("3", "float")];
    compare(each(members, |(path, member)| {
        [
            Case::of(member, format!("extractvalue {value}, {path}")),
            Case::of(ty, format!("insertvalue {value}, {member} zeroinitializer, {path}")),
        ]
    }));
}

#[test]
fn bitcasts_in_both_byte_orders() {
    // Each lane width divides the next, since LLVM's folder crashes otherwise.
    let types = ["i48", "<1 x i48>", "<3 x i16>", "<3 x half>", "<6 x i8>", "<12 x i4>", "<48 x i1>"];
    for order in ["e", "E"] {
        // There and back would hide a mistake that is made twice, so the lanes themselves are compared.
        let cases = pairs(&types).into_iter().map(|(from, to)| {
            Case::new(to, format!("%v = bitcast i48 20015998343868 to {from} | %r = bitcast {from} %v to {to}"))
        });
        compare_with(&format!("target datalayout = \"{order}\""), cases);
    }
}

#[test]
fn a_bitcast_spreads_poison_to_the_lanes_that_overlap() {
    expect_values(
        "",
        &[
            ("<2 x i8>", "%r = bitcast <4 x i4> <i4 1, i4 0, i4 poison, i4 0> to <2 x i8>", "<1, poison>"),
            ("<4 x i4>", "%r = bitcast <2 x i8> <i8 poison, i8 33> to <4 x i4>", "<poison, poison, 1, 2>"),
            ("<3 x i4>", "%r = bitcast <2 x i6> <i6 1, i6 poison> to <3 x i4>", "<1, poison, poison>"),
        ],
    );
}

#[test]
fn intrinsics_that_move_lanes() {
    let (four, two) = ("<4 x i8> <i8 1, i8 2, i8 poison, i8 4>", "<2 x i8> <i8 7, i8 8>");
    let halves = "{ <2 x i8>, <2 x i8> }";
    let rows = [
        ("<4 x i8>", format!("vector.reverse.v4i8({four})"), "<4, poison, 2, 1>"),
        ("<2 x i8>", format!("vector.extract.v2i8.v4i8({four}, i64 2)"), "<poison, 4>"),
        ("<4 x i8>", format!("vector.insert.v4i8.v2i8({four}, {two}, i64 2)"), "<1, 2, 7, 8>"),
        ("<3 x i8>", format!("vector.splice.left.v3i8({LEFT}, {RIGHT}, i32 1)"), "<poison, -128, 4>"),
        ("<3 x i8>", format!("vector.splice.right.v3i8({LEFT}, {RIGHT}, i32 1)"), "<-128, 4, 9>"),
        ("<3 x i8>", format!("vector.splice.v3i8({LEFT}, {RIGHT}, i32 -1)"), "<-128, 4, 9>"),
        ("<6 x i8>", format!("vector.interleave2.v6i8({LEFT}, {RIGHT})"), "<1, 4, poison, 9, -128, -1>"),
        (halves, format!("vector.deinterleave2.v4i8({four})"), "{ <1, poison>, <2, 4> }"),
        ("<3 x i8>", "stepvector.v3i8()".into(), "<0, 1, 2>"),
    ];
    for (ty, call, value) in rows {
        expect_values("", &[(ty, &format!("%r = call {ty} @llvm.{call}"), value)]);
    }
}

#[test]
fn lanes_that_are_not_whole_bytes_lie_in_memory_as_their_bitcast() {
    for order in ["e", "E"] {
        let cases = ["<24 x i1>", "<6 x i4>", "<2 x i12>"].into_iter().flat_map(|ty| {
            let vector = format!("bitcast i24 1193046 to {ty}");
            let stored =
                format!("%p = alloca i32 | %v = {vector} | store {ty} %v, ptr %p, align 1 | %r = load i24, ptr %p");
            let loaded = format!("%p = alloca i32 | store i24 1193046, ptr %p | %r = load {ty}, ptr %p, align 1");
            [Case::new("i24", stored), Case::new(ty, loaded)]
        });
        compare_with(&format!("target datalayout = \"{order}\""), cases);
    }
}
