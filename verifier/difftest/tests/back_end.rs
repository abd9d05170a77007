//! Each operation at each kind of width, compiled for each target and run against the interpreter.

use lockstep_codegen::Compiler;
use lockstep_difftest::emulated::{Trial, try_module};
use lockstep_targets::Target;

const WIDTHS: [u32; 12] = [1, 7, 8, 16, 24, 32, 33, 64, 65, 128, 136, 256];
const RUNS: usize = 6;

/// Bodies that compute `%r` from `%x`, `%y` and `%z`, with their result types. `T` is the type under test.
fn bodies(width: u32) -> Vec<(String, String)> {
    let mut all = Vec::new();
    let mut add = |result: &str, body: String| all.push((result.to_string(), body));
    let words = |list: &'static str| list.split(' ');
    let amounts = [0, 1, width / 2, width - 1].map(|amount| (amount % width).to_string());
    for op in words("add sub mul and or xor") {
        ["%y", "-1", "0", "1"].iter().for_each(|other| add("T", format!("%r = {op} T %x, {other}")));
    }
    for op in words("udiv sdiv urem srem") {
        add("T", format!("%a = and T %x, -2  %b = or T %y, 1  %r = {op} T %a, %b"));
    }
    for op in words("shl lshr ashr") {
        add("T", format!("%n = urem T %y, {width}  %r = {op} T %x, %n"));
        amounts.iter().for_each(|amount| add("T", format!("%r = {op} T %x, {amount}")));
    }
    for predicate in words("eq ne ult ule ugt uge slt sle sgt sge") {
        add("T", format!("%c = icmp {predicate} T %x, %y  %f = freeze T %z  %r = select i1 %c, T %f, T %y"));
        ["0", "-1"].iter().for_each(|bound| add("i1", format!("%r = icmp {predicate} T %x, {bound}")));
    }
    for name in words("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat") {
        add("T", format!("%r = call T @llvm.{name}.T(T %x, T %y)"));
    }
    for name in words("sshl.sat ushl.sat") {
        add("T", format!("%r = call T @llvm.{name}.T(T %x, T {})", amounts[2]));
    }
    for name in words("sadd uadd ssub usub smul umul") {
        add("{ T, i1 }", format!("%r = call {{ T, i1 }} @llvm.{name}.with.overflow.T(T %x, T %y)"));
    }
    for (name, other) in words("fshl fshr").flat_map(|name| [(name, "%x"), (name, "%y")]) {
        ["%z", &amounts[1], "-1"]
            .iter()
            .for_each(|amount| add("T", format!("%r = call T @llvm.{name}.T(T %x, T {other}, T {amount})")));
    }
    for (name, flag) in words("abs ctlz cttz").flat_map(|name| [(name, true), (name, false)]) {
        add("T", format!("%r = call T @llvm.{name}.T(T %x, i1 {flag})"));
    }
    for name in words("ctpop bitreverse").chain(width.is_multiple_of(16).then_some("bswap")) {
        add("T", format!("%r = call T @llvm.{name}.T(T %x)"));
    }
    words("scmp ucmp").for_each(|name| add("i8", format!("%r = call i8 @llvm.{name}.i8.T(T %x, T %y)")));
    for to in WIDTHS.into_iter().filter(|&to| to != width) {
        for cast in words(if to < width { "trunc" } else { "zext sext" }) {
            add(&format!("i{to}"), format!("%r = {cast} T %x to i{to}"));
        }
    }
    for align in [1, 2, 16] {
        add("T", format!("%p = alloca T, align 16  store T %x, ptr %p  %r = load T, ptr %p, align {align}"));
        add("T", format!("%p = alloca T, align 16  store T %x, ptr %p, align {align}  %r = load T, ptr %p"));
    }
    add("T", "switch T %x, label %end [ T 0, label %zero  T -1, label %end ]  zero: br label %end  end: %r = phi T [ %y, %0 ], [ %y, %0 ], [ %z, %zero ]".into());
    // Wider integers have only what bit-fields need.
    all.retain(|(_, body)| width <= 128 || !["call", "div", "rem"].iter().any(|word| body.contains(word)));
    all
}

#[test]
fn each_operation_at_each_width_does_what_the_interpreter_does() {
    let mut targets: Vec<_> =
        Target::all().flat_map(|(triple, full)| [Target::new(triple, "").unwrap(), full]).collect();
    targets.dedup();
    let compilers: Vec<_> = targets.iter().map(|target| Compiler::new(target.backend())).collect();
    let cases = WIDTHS.into_iter().flat_map(|width| bodies(width).into_iter().map(move |body| (width, body)));
    for ((width, (result, body)), seed) in cases.zip(0..) {
        let text = format!("define {result} @f(T %x, T %y, T %z) {{ {body}  ret {result} %r }}")
            .replace('T', &format!("i{width}"));
        let module = lockstep_ir::read(&text).unwrap();
        for (&target, compiler) in targets.iter().zip(&compilers) {
            let trial =
                try_module(&module, target, compiler, RUNS, seed).map(|mut trials| trials.functions.remove(0).1);
            assert_eq!(trial, Ok(Trial::Agreed), "{target}: {text}");
        }
    }
}
