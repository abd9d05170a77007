//! What is printed means what was read.

use crate::support::{as_llvm_prints, corpus, first_body, read};
use lockstep_ir::{GlobalKind, Opcode, display_name};

#[test]
fn printing_and_reading_is_a_fixed_point() {
    for (path, text) in corpus("").into_iter().chain(corpus("older")) {
        let printed = read(&text).to_string();
        assert_eq!(read(&printed).to_string(), printed, "{}", path.display());
    }
}

#[test]
fn llvm_reads_the_same_module_from_the_text_and_from_its_print() {
    for (path, text) in corpus("") {
        assert_eq!(as_llvm_prints(&read(&text).to_string()), as_llvm_prints(&text), "{}", path.display());
    }
}

#[test]
fn tokens_that_are_kept_as_written_do_not_run_together() {
    for (written, printed) in [
        (r#"atomicrmw add ptr %"p", i8 %"x"seq_cst"#, "atomicrmw add ptr %p, i8 %x seq_cst"),
        ("atomicrmw fadd ptr %p, float+1.0 seq_cst", "atomicrmw fadd ptr %p, float 1.000000e+00 seq_cst"),
        ("atomicrmw add ptr %p, i8-255 seq_cst", "atomicrmw add ptr %p, i8 1 seq_cst"),
        ("call void @llvm.f(metadata i1-1)", "call void @llvm.f(metadata i1 true)"),
        (r#"callbr void asm "", ""() #0to label %b [] b:"#, r#"callbr void asm "", ""() cold to label %b []"#),
        ("call void @llvm.f() allocsize(0 x,1)", "{ allocsize(0 x, 1) }"),
    ] {
        let text = format!("define void @f(ptr %p, i8 %x) {{ {written} ret void }} attributes #0 = {{ cold }}");
        let text = read(&text).to_string();
        assert!(text.contains(printed), "{text}");
        assert_eq!(read(&text).to_string(), text);
    }
}

#[test]
fn a_block_address_inside_a_signed_pointer_is_renumbered_with_its_block() {
    let text = r#"@g = global ptr ptrauth (ptr blockaddress( @"f)", %05), i32 0)
                  define void @"f)"() { br label %5 5: ret void }"#;
    let printed = read(text).to_string();
    assert!(printed.contains(r#"ptrauth (ptr blockaddress(@"f)", %1), i32 0)"#), "{printed}");
    assert_eq!(as_llvm_prints(&printed), as_llvm_prints(text));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for (path, text) in corpus("") {
        let foreign = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        assert_eq!(read(&foreign).to_string(), read(&text).to_string(), "{}", path.display());
    }
}

#[test]
fn an_instruction_is_shown_on_one_line_with_its_own_names() {
    let module = read(
        r#"define i8 @f(i8 %4) {
             %9 = add nsw i8 %4, 255, !note !{}
             %"a b" = call i8 @f(i8 noundef %9) #0
             switch i8 %"a b", label %12 [
               i8 1, label %12
             ]
           12:
             ret i8 poison
           }
           attributes #0 = { cold }"#,
    );
    let body = first_body(&module);
    let lines: Vec<_> =
        body.instructions().map(|(value, _)| module.display_instruction(body, value).to_string()).collect();
    let expected = [
        "%9 = add nsw i8 %4, -1",
        r#"%"a b" = call i8 @f(i8 noundef %9) cold"#,
        r#"switch i8 %"a b", label %12 [ i8 1, label %12 ]"#,
        "ret i8 poison",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn names_are_quoted_only_when_they_must_be() {
    let shown = ["a.b", "7", "7a", "a\"\n", "é"].map(|name| display_name(name).to_string());
    assert_eq!(shown, ["a.b", "7", "\"7a\"", r#""a\22\0A""#, "\"é\""]);
}

#[test]
fn a_module_stays_valid_when_a_pass_edits_it() {
    let mut module = read(
        "@1 = global ptr blockaddress(@f, %3)
         @2 = global ptr @1
         define i8 @f(i8 %0) {
           %2 = add i8 %0, 1
           %x = mul i8 %0, 2
           br label %3
         3:
           ret i8 %x
         }",
    );
    module.order.swap(0, 1);
    let id = module.global("f").unwrap();
    let GlobalKind::Function(function) = &mut module.globals[id].kind else { unreachable!() };
    let body = function.body.as_mut().unwrap();
    let entry = body.entry();
    let instructions = &mut body.blocks[entry].instructions;
    instructions.remove(0);
    let copy = body.values[instructions[0]].clone();
    assert!(matches!(copy.opcode, Opcode::Binary(_)));
    instructions.insert(1, body.values.push(lockstep_ir::Instruction { name: None, ..copy.clone() }));
    instructions.insert(1, body.values.push(copy));
    lockstep_ir::verify(&module).unwrap();
    let printed = as_llvm_prints(&module.to_string());
    assert!(printed.contains("@0 = global ptr @1\n@1 = global ptr blockaddress(@f, %4)"), "{printed}");
}

#[test]
fn the_use_of_a_removed_instruction_is_a_fault() {
    let mut module = read("define i8 @f() { %x = add i8 1, 2 ret i8 %x }");
    let GlobalKind::Function(function) = &mut module.globals[module.order[0]].kind else { unreachable!() };
    function.body.as_mut().unwrap().blocks.values_mut().for_each(|block| block.instructions.drain(..1).for_each(drop));
    assert_eq!(lockstep_ir::verify(&module).unwrap_err().message, "`%x` is used, but is in no block");
}
