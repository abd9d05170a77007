//! The interpreter reports undefined behaviour, with its cause and its place, and nothing else.

use crate::oracle::{read, run};
use lockstep_ir::{
    interpreter::{Interpreter, Limits, Stop},
    semantics::Fault::{self, *},
};

const PRELUDE: &str = r#"
@g = global i32 0, align 4
@constant = constant i32 0
declare ptr @malloc(i64)
declare void @free(ptr)
define void @defined(i8 noundef %x) { ret void }
define void @readable(ptr dereferenceable(4) %p) { ret void }
define void @stays() noreturn { ret void }
define ptr @escapes() {
  %a = alloca i8
  ret ptr %a
}
"#;

fn fault_of(code: &str) -> Option<Fault> {
    match run(&format!("{PRELUDE}define void @f() {{\n{}\nret void\n}}", code.replace('|', "\n"))).0 {
        Ok(_) => None,
        Err(Stop::Undefined(fault)) => Some(fault),
        Err(other) => panic!("{code}: {other}"),
    }
}

/// Each row is a fault, code with a `?` in it, what causes the fault in its place, and what is harmless there.
fn expect_faults(rows: &[(Fault, &str, &str, &str)]) {
    for &(fault, code, bad, good) in rows {
        assert_eq!(fault_of(&code.replace('?', bad)), Some(fault), "{code} with {bad}");
        assert_eq!(fault_of(&code.replace('?', good)), None, "{code} with {good}");
    }
}

#[test]
fn division() {
    expect_faults(&[
        (DivisionByZero, "udiv i8 1, ?", "0", "1"),
        (DivisionByZero, "srem i8 1, ?", "poison", "1"),
        (DivisionByZero, "%d = or i8 undef, ? | urem i8 1, %d", "0", "1"),
        (DivisionByZero, "udiv <2 x i8> zeroinitializer, <i8 1, i8 ?>", "0", "1"),
        (DivisionOverflow, "sdiv i8 ?, -1", "-128", "-127"),
        (DivisionOverflow, "srem i8 poison, ?", "-1", "2"),
    ]);
}

#[test]
fn control_flow_and_promises() {
    expect_faults(&[
        (Branch, "br i1 ?, label %a, label %a | a:", "poison", "true"),
        (Branch, "%c = and i1 undef, ? | br i1 %c, label %a, label %a | a:", "true", "false"),
        (Branch, "switch i8 ?, label %a [] | a:", "undef", "0"),
        (Unreachable, "br i1 ?, label %a, label %b | a: | unreachable | b:", "true", "false"),
        (Assumption, "call void @llvm.assume(i1 ?)", "false", "true"),
        (Assumption, "call void @llvm.assume(i1 ?)", "poison", "true"),
        (NoUndef, "call void @defined(i8 ?)", "poison", "1"),
        (NoUndef, "%x = and i8 undef, ? | call void @defined(i8 %x)", "64", "0"),
        (NoUndef, "%a = alloca i8 | store i8 ?, ptr %a | load i8, ptr %a, !noundef !{}", "undef", "1"),
        (NotDereferenceable, "%a = alloca ? | call void @readable(ptr %a)", "i16", "i32"),
        (NoReturn, "call void ?", "@stays()", "@defined(i8 0)"),
        (BadCallee, "call void ?(i8 0)", "null", "@defined"),
        (BadCallee, "call void ?(i8 0)", "@g", "@defined"),
        (BadCallee, "call ? void @defined(i8 0)", "fastcc", "ccc"),
        (BadCallee, "call void @defined(? 0)", "i16", "i8"),
    ]);
}

/// Undef may be any value, so one bad value is enough.
#[test]
fn undef_that_is_harmful_at_one_value_only() {
    expect_faults(&[
        (Branch, "%c = icmp eq i32 ?, 1000 | br i1 %c, label %a, label %a | a:", "undef", "0"),
        (Branch, "%c = icmp eq i8 ?, ? | br i1 %c, label %a, label %a | a:", "undef", "0"),
        (DivisionByZero, "%d = xor i8 ?, 77 | udiv i8 1, %d", "undef", "0"),
        (
            NoUndef,
            "%x = and i32 undef, ? | %y = lshr i32 %x, 12 | %z = trunc i32 %y to i8 | call void @defined(i8 %z)",
            "4096",
            "1",
        ),
    ]);
}

#[test]
fn memory() {
    let copy =
        "%p = getelementptr i8, ptr @g, i64 ? | call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @g, i64 2, i1 false)";
    expect_faults(&[
        (OutOfBounds, "load i8, ptr ?", "null", "@g"),
        (OutOfBounds, "load ?, ptr @g, align 1", "i64", "i32"),
        (OutOfBounds, "%p = getelementptr i8, ptr @g, i64 ? | store i8 0, ptr %p", "4", "3"),
        (OutOfBounds, "%p = getelementptr i8, ptr @g, i64 ? | load i8, ptr %p", "-1", "0"),
        (OutOfBounds, "call void @llvm.memset.p0.i64(ptr null, i8 0, i64 ?, i1 false)", "1", "0"),
        (IllDefinedAddress, "load i8, ptr ?", "poison", "@g"),
        (Misaligned, "%p = getelementptr i8, ptr @g, i64 1 | load i16, ptr %p, align ?", "2", "1"),
        (ReadOnly, "store i32 0, ptr ?", "@constant", "@g"),
        (Overlap, copy, "1", "2"),
        (Overlap, copy, "1", "0"),
        (Dead, "%p = call ptr @escapes() | load i8, ptr ?", "%p", "@g"),
        (Dead, "%p = call ptr @malloc(i64 1) | call void @free(ptr ?) | load i8, ptr %p", "%p", "null"),
        (Dead, "%p = alloca i8 | call void @llvm.lifetime.?.p0(ptr %p) | store i8 0, ptr %p", "end", "start"),
        (BadFree, "%p = call ptr @malloc(i64 1) | call void @free(ptr %p) | call void @free(ptr ?)", "%p", "null"),
        (BadFree, "%p = call ptr @malloc(i64 1) | call void @free(ptr ?)", "@g", "%p"),
    ]);
}

#[test]
fn the_backtrace_names_each_running_instruction() {
    let text = "define i8 @inner(i8 %x) {\n%q = udiv i8 1, %x\nret i8 %q\n}
                define i8 @f() {\n%a = call i8 @inner(i8 1)\n%b = call i8 @inner(i8 0)\nret i8 %b\n}";
    let (module, mut output) = (read(text), std::io::sink());
    let mut interpreter = Interpreter::new(&module, &mut output, Limits::default());
    assert_eq!(interpreter.run(module.global("f").unwrap(), &[]), Err(Stop::Undefined(DivisionByZero)));
    let places = interpreter.backtrace().iter().map(|frame| {
        let body = module.globals[frame.function].function()?.body.as_ref()?;
        text[body.values[frame.at?].offset as usize..].lines().next()
    });
    assert_eq!(places.collect::<Vec<_>>(), [Some("%b = call i8 @inner(i8 0)"), Some("%q = udiv i8 1, %x")]);
}
