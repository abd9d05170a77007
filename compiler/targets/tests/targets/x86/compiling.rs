//! Compiled code: with clang's on the other side of each call, and the addresses that are selected.

use super::instances::FULL;
use crate::support::{assembly, compile, links_with_clangs_code, run};
use lockstep_codegen::rule_sets::RuleSet;
use lockstep_targets::x86::{Features, X86};

#[test]
fn our_code_calls_and_is_called_by_clangs() {
    let (targets, gnu) = ([X86 { features: Features::empty() }, FULL], ["x86_64-linux-gnu-as", "x86_64-linux-gnu-ld"]);
    links_with_clangs_code(targets, "--target=x86_64-linux-gnu", gnu);
}

/// Each line of the corpus that starts with `;>` is an instruction of the function above it.
#[test]
fn each_step_of_address_selection_gives_its_operand() {
    let text = include_str!("../../../../../corpora/machine/addresses.ll");
    let (code, mut count) = (assembly(FULL, text), 0);
    for case in text.split("\ndefine ").skip(1) {
        let name = case.split(['@', '(']).nth(1).unwrap();
        let body = code.split_once(&format!("\n{name}:")).unwrap().1.split(".size").next().unwrap();
        let body = body.split("%function").next().unwrap();
        for expected in case.lines().filter_map(|line| line.strip_prefix(";> ")) {
            assert!(body.contains(expected), "@{name} has no `{expected}`:{body}");
            count += 1;
        }
    }
    assert!(count > 25, "{count}");
}

#[test]
fn branches_reach_over_any_distance() {
    // Each call takes five bytes, so these lie on both sides of the reach of a short jump.
    for calls in [24, 25, 26, 1000] {
        let filler = "call void @g()\n".repeat(calls);
        let text = format!(
            "declare void @g()
             define void @f(ptr %buffer) {{
               %x = load i8, ptr %buffer  %zero = icmp eq i8 %x, 0
               br i1 %zero, label %end, label %long
             long: {filler} br label %end
             end: store i8 9, ptr %buffer  ret void }}"
        );
        let mut buffer = [0];
        run(FULL, &text, &mut buffer);
        assert_eq!(buffer, [9]);
    }
}

#[test]
fn inline_assembly_gets_registers_and_numbers_or_an_error() {
    let function = |call: &str| format!("define i32 @f(i32 %x, ptr %p) {{ %r = call i32 asm {call}  ret i32 %r }}");
    let code = assembly(FULL, &function(r#""add $2, $0; ror $$8, ${0:w}", "=r,0,i,~{rbx},~{cc}"(i32 %x, i32 5)"#));
    assert!(code.contains("push %rbx") && code.contains("add $5, %e") && code.contains("ror $8, %"), "{code}");
    for (call, complaint) in [
        (r#""", "={ax}"()"#, "the constraint `={ax}`"),
        (r#""", "=r,m"(i32 %x)"#, "the constraint `m`"),
        (r#""", "=r,~{rsp}"()"#, "the constraint `~{rsp}`"),
        (r#""inc $1", "=r"()"#, "`$1` in inline assembly"),
        (r#"inteldialect "", "=r"()"#, "with `inteldialect`"),
    ] {
        let error = compile(FULL, &function(call)).err().unwrap();
        assert!(error.message.contains(complaint), "{error}");
    }
}

#[test]
fn each_rule_reads_and_is_filed_under_its_root() {
    assert_eq!(RuleSet::index(RuleSet::of(&FULL)).misfiled(), None);
}
