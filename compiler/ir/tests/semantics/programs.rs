//! Whole programs: loops, calls, the C library and the limits.

use crate::oracle::{expect_values, function, run};
use lockstep_ir::interpreter::Stop;

#[test]
fn the_phis_of_a_block_change_together() {
    let fibonacci = "entry: | br label %loop | loop:
        %r = phi i32 [0, %entry], [%b, %loop] | %b = phi i32 [1, %entry], [%sum, %loop]
        %n = phi i32 [0, %entry], [%next, %loop] | %sum = add i32 %r, %b | %next = add i32 %n, 1
        switch i32 %n, label %loop [i32 10, label %done] | done:";
    expect_values("", &[("i32", fibonacci, "55")]);
}

#[test]
fn calls_and_constructors() {
    let prelude = "@g = global i8 1
        @text = constant [3 x i8] c\"hi\\00\"
        declare i64 @strlen(ptr)
        @alias = alias i8, ptr @g
        @table = constant [1 x ptr] [ptr @clobber]
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @setup, ptr null }]
        define void @setup() { store i8 2, ptr @g \n ret void }
        define void @clobber(ptr %p) { store i8 3, ptr %p \n ret void }
        define void @by_value(ptr byval(i8) %p) { store i8 4, ptr %p \n ret void }";
    expect_values(
        prelude,
        &[
            ("i8", "%r = load i8, ptr @alias", "2"),
            ("i64", "%r = call i64 @strlen(ptr @text)", "2"),
            ("i8", "%c = load ptr, ptr @table | call void %c(ptr @g) | %r = load i8, ptr @g", "3"),
            ("i8", "call void @by_value(ptr byval(i8) @g) | %r = load i8, ptr @g", "2"),
        ],
    );
}

#[test]
fn a_program_that_does_not_return_says_why() {
    let prelude = "declare void @exit(i32)\ndeclare void @abort()\n";
    for (code, stop) in [
        ("call void @exit(i32 3)", Stop::Exit(3)),
        ("call void @abort()", Stop::Abort),
        ("call void @llvm.trap()", Stop::Abort),
        ("call void @f()", Stop::Limit("call depth")),
        ("br label %a\na:\nbr label %a\nb:", Stop::Limit("steps")),
    ] {
        assert_eq!(run(&format!("{prelude}define void @f() {{\n{code}\nret void\n}}")).0, Err(stop));
    }
}

#[test]
fn printf_formats_as_c_does() {
    for (template, arguments, expected) in [
        ("%d %i %u", "i32 -1, i32 7, i32 -1", "-1 7 4294967295"),
        ("%ld %llx %zX", "i64 -5, i64 -1, i64 255", "-5 ffffffffffffffff FF"),
        ("[%4d][%-4d][%04d]", "i32 -7, i32 -7, i32 -7", "[  -7][-7  ][-007]"),
        ("[%-04d][%0-4d]", "i32 7, i32 7", "[7   ][7   ]"),
        ("%hhd %hu %hhx", "i32 255, i32 -1, i32 511", "-1 65535 ff"),
        ("%+d % d %#x %.3d", "i32 1, i32 2, i32 255, i32 4", "+1  2 0xff 004"),
        ("%c%3s%.1s%%", "i32 65, ptr @text, ptr @text", "A hih%"),
        (
            "%f %.2f %6.1f %lf",
            "double 0.5, double 2.675, double -1.25, double 0x7FF0000000000000",
            "0.500000 2.67   -1.2 inf",
        ),
        ("%g %g %e", "double 0.1, double 1.0e+20, double 1234.5", "0.1 1e+20 1.234500e+03"),
    ] {
        let globals = format!(
            "@text = constant [3 x i8] c\"hi\\00\"\n@template = constant [{} x i8] c\"{template}\\00\"
             declare i32 @printf(ptr, ...)\n",
            template.len() + 1
        );
        let call = format!("%r = call i32 (ptr, ...) @printf(ptr @template, {arguments})");
        assert_eq!(run(&(globals + &function("f", "i32", &call))), (Ok(expected.len().to_string()), expected.into()));
    }
}
