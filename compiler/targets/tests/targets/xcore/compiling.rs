//! The back end where XCore differs from the other targets.

use crate::support::{assemble, assembly, compile, run, section};
use lockstep_codegen::assembly::Image;
use lockstep_targets::{
    Emulator,
    xcore::{REGISTER_NAMES, XCore},
};

fn mnemonics(text: &str) -> Vec<String> {
    let text = assembly(XCore, text);
    let words = text.lines().filter_map(|line| line.strip_prefix('\t')?.split(' ').next());
    words.filter(|word| !word.starts_with('.') && *word != "mov").map(String::from).collect()
}

fn word_after(text: &str, input: u32) -> u32 {
    let mut buffer = input.to_le_bytes();
    run(XCore, text, &mut buffer);
    u32::from_le_bytes(buffer)
}

#[test]
fn wide_arithmetic_uses_the_long_instructions() {
    let of = |op: &str| mnemonics(&format!("define i64 @f(i64 %x, i64 %y) {{ %r = {op} i64 %x, %y  ret i64 %r }}"));
    for (op, long, most) in [("add", "ladd", 4), ("sub", "lsub", 4), ("mul", "lmul", 7)] {
        let arithmetic: Vec<_> =
            of(op).into_iter().filter(|it| !["extsp", "ldaw", "stw", "ldw"].contains(&&**it)).collect();
        assert!(arithmetic.contains(&long.into()) && arithmetic.len() <= most, "{op}: {arithmetic:?}");
    }
}

#[test]
fn far_places_in_the_frame_are_reached() {
    // With a variable count the frame is reached from `r10`, whose offsets are shorter still.
    for (len, count) in [(100, "1"), (70_000, "1"), (600_000, "1"), (100, "%x"), (600_000, "%x")] {
        let text = format!(
            "define void @f(ptr %p) {{
               %x = load i32, ptr %p
               %near = alloca [{len} x i8]  %far = alloca [{len} x i16], align 4  %other = alloca i32, i32 {count}
               %byte = getelementptr i8, ptr %far, i32 5
               store volatile i8 1, ptr %near  store volatile i32 %x, ptr %far  store volatile i8 30, ptr %byte
               store volatile i32 500, ptr %other
               %a = load volatile i32, ptr %far  %b = load volatile i8, ptr %byte  %c = load volatile i32, ptr %other
               %wide = zext i8 %b to i32  %s = add i32 %a, %wide  %r = add i32 %s, %c
               store i32 %r, ptr %p  ret void
             }}"
        );
        assert_eq!(word_after(&text, 7), 537, "{len} {count}");
    }
}

#[test]
fn words_of_a_result_follow_the_arguments_on_the_stack() {
    let text = "define [6 x i32] @g(i128 %unused, i32 %x) {
                  %a = insertvalue [6 x i32] zeroinitializer, i32 %x, 4  %b = insertvalue [6 x i32] %a, i32 9, 5
                  ret [6 x i32] %b
                }
                define void @f(ptr %p) {
                  %x = load i32, ptr %p  %all = call [6 x i32] @g(i128 0, i32 %x)
                  %a = extractvalue [6 x i32] %all, 4  %b = extractvalue [6 x i32] %all, 5
                  %r = sub i32 %a, %b  store i32 %r, ptr %p  ret void
                }";
    assert_eq!(word_after(text, 20), 11);
    let listing = assembly(XCore, text);
    let callee = listing.split("retsp").next().unwrap();
    let slots =
        |mnemonic| callee.lines().filter(|it| it.contains(mnemonic)).map(|it| &it[it.len() - 5..]).collect::<Vec<_>>();
    assert_eq!((slots("ldw"), slots("stw")), (vec!["sp[1]"], vec!["sp[3]", "sp[2]"]));
}

#[test]
fn a_callee_copies_what_it_gets_by_value() {
    // Like llc's callers, this one passes the original.
    let text = "define void @g(ptr byval(i32) %p) { store volatile i32 1, ptr %p  ret void }
                define void @f(ptr %p) { %g = freeze ptr @g  call void %g(ptr %p)  ret void }";
    assert_eq!(word_after(text, 7), 7);
}

#[test]
fn variadic_arguments_run_from_the_registers_into_the_stack() {
    let text = "define i32 @nth(i32 %n, ...) {
                  %list = alloca ptr  call void @llvm.va_start(ptr %list)
                  %first = load ptr, ptr %list  %at = getelementptr i32, ptr %first, i32 %n
                  %r = load i32, ptr %at  ret i32 %r
                }
                define void @f(ptr %p) {
                  %n = load i32, ptr %p
                  %r = call i32 (i32, ...) @nth(i32 %n, i32 10, i32 11, i64 55834574860, i32 14)
                  store i32 %r, ptr %p  ret void
                }";
    assert_eq!([0, 1, 2, 3, 4].map(|index| word_after(text, index)), [10, 11, 12, 13, 14]);
}

#[test]
fn variables_start_words_near_dp_and_the_text_assembles_to_the_same_bytes() {
    let text = "@a = global i8 1  @b = global [3 x i8] c\"xyz\"  @c = global i32 0  @d = constant ptr @f
                define void @f(ptr %p) {
                  %x = load i8, ptr getelementptr (i8, ptr @b, i32 2)  %y = zext i8 %x to i32
                  store volatile i32 %y, ptr @c  %z = load volatile i32, ptr @c  store i32 %z, ptr %p  ret void
                }";
    assert_eq!(word_after(text, 0), u32::from(b'z'));
    let (unit, listing) = (compile(XCore, text).unwrap().unit, assembly(XCore, text));
    let object = Image::new(&unit, &XCore).unwrap().elf(&XCore).unwrap();
    assert_eq!(section(&object, ".dp.data"), b"\x01\0\0\0xyz");
    assert!(listing.contains("dp[c]") && listing.contains(".dp.bss,\"aw\",%nobits"), "{listing}");
    assert_eq!(section(&assemble(XCore, &listing).unwrap(), ".text"), section(&object, ".text"));
}

#[test]
fn a_thread_local_variable_has_a_copy_for_each_of_eight_threads() {
    let text = "@t = thread_local global [3 x i8] c\"abc\"  define ptr @f() { ret ptr @t }";
    let unit = compile(XCore, text).unwrap().unit;
    let object = Image::new(&unit, &XCore).unwrap().elf(&XCore).unwrap();
    assert_eq!(section(&object, ".dp.data"), b"abc".repeat(8));

    // Without its relocation the variable lies at `dp`.
    let mut emulator = Emulator::new(XCore);
    emulator.write(0, &section(&object, ".text"));
    let number = |name| REGISTER_NAMES.iter().position(|known| *known == name).unwrap();
    for (name, value) in [("dp", 0x1000), ("sp", 0x2000), ("lr", 0x3000), ("id", 5)] {
        emulator.registers[number(name)] = value;
    }
    while emulator.pc != 0x3000 {
        emulator.step().unwrap();
    }
    assert_eq!(emulator.registers[0], 0x1000 + 5 * 3);
    assert!(compile(XCore, "@t = thread_local global i8 0, align 4").is_err());
}

#[test]
fn a_caller_takes_and_gives_up_its_frame_in_one_instruction_each() {
    let text = "declare void @g()  define void @f() { call void @g()  ret void }";
    assert_eq!(mnemonics(text), ["entsp", "bl", "retsp"]);
}
