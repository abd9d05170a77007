//! No text makes the reader panic, overflow its stack or take exponential time.

use crate::support::read;
use lockstep_ir::{MAX_NESTING, Type};
use std::fmt::Write;

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_beyond() {
    for (before, open, inside, close, after) in [
        ("@g = external global ", "[1 x ", "i8", "]", ""),
        ("@g = external global ", "{", "i8", "}", ""),
        ("@g = external global ", "void (", "i8", ")*", ""),
        ("@g = external global ", "target(\"t\", ", "i8", ")", ""),
        ("@g = global ", "i8 add (i8 1, ", "i8 1", ")", ""),
        ("!0 = ", "!{", "", "}", ""),
        ("define void @f() { call void @llvm.f(metadata ", "!{", "", "}", ") ret void }"),
    ] {
        let nest = |depth| format!("{before}{}{inside}{}{after}", open.repeat(depth), close.repeat(depth));
        read(&read(&nest(MAX_NESTING)).to_string());
        for depth in [MAX_NESTING + 1, 100_000] {
            assert!(lockstep_ir::read(&nest(depth)).unwrap_err().message.contains("levels deep"), "{open}");
        }
    }
}

/// `%t0` to `%t{count}`, each made of the one before.
fn chain(count: usize, definition: &str) -> Vec<String> {
    let link = |index| format!("%t{} = type {}\n", index + 1, definition.replace('T', &format!("%t{index}")));
    ["%t0 = type { i8 }\n".into()].into_iter().chain((0..count).map(link)).collect()
}

#[test]
fn long_chains_of_named_types_are_refused() {
    let mut lines = chain(10_000, "{ T }");
    for _ in 0..2 {
        assert!(lockstep_ir::read(&lines.concat()).unwrap_err().message.contains("levels deep"));
        lines.reverse();
    }
    assert!(lockstep_ir::read(&chain(100, "[1 x { T, T }]").concat()).unwrap_err().message.contains("abbreviation"));
}

#[test]
fn types_that_double_with_each_line_take_linear_time() {
    let text = chain(100, "{ T, [1 x T] }").concat() + "@g = global { %t100 } zeroinitializer";
    let (module, twin) = (read(&text), read(&text));
    let ty = |index: usize| &module.named_types[index].1;
    assert!(*ty(100) == twin.named_types[100].1);
    assert_eq!(module.layout.alloc_size(ty(60)), Some(1 << 60));
    assert_eq!(module.layout.alloc_size(ty(100)), None);
    assert_eq!(module.layout.store_size(&Type::Label), None);
}

#[test]
fn runs_of_unfinished_tokens_take_linear_time() {
    for piece in ["-1", "1.", "...", "a.", "/* ", "%\" ", "! ", " "] {
        assert!(lockstep_ir::read(&format!("!{}", piece.repeat(1_000_001))).is_err());
    }
}

#[test]
fn long_chains_of_blocks_and_aliases_need_no_stack() {
    let mut text = String::from("define void @f(i1 %c) {\n");
    (0..50_000).for_each(|index| writeln!(text, "b{index}: br i1 %c, label %b{}, label %b50000", index + 1).unwrap());
    text += "b50000: ret void }\n@a50000 = global i8 0\n";
    (0..50_000).for_each(|index| writeln!(text, "@a{index} = alias i8, ptr @a{}", index + 1).unwrap());
    read(&text);
}
