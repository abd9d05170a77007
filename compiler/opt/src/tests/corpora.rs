//! The passes that work in steps, on their corpora. The gate proves what they make of them.

use super::module;
use crate::{Outcome, PASSES, Pass, Settings};
use lockstep_ir::Module;
use std::{fs, path::Path};

fn each_file(test: impl Fn(&Pass, &Module)) {
    for pass in PASSES.iter().filter(|pass| !pass.steps.is_empty()) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/passes").join(pass.name);
        for file in fs::read_dir(folder).unwrap() {
            test(pass, &module(&fs::read_to_string(file.unwrap().path()).unwrap()));
        }
    }
}

fn run(pass: &Pass, input: &Module, steps: usize) -> (Module, Outcome) {
    let mut output = input.clone();
    let outcome = pass.prepare(&Settings::default()).run_up_to(steps, &mut output, &mut |_| false).unwrap();
    (output, outcome)
}

#[test]
fn a_pass_changes_every_function_but_its_traps() {
    each_file(|pass, input| {
        let (output, outcome) = run(pass, input, usize::MAX);
        for id in input.definitions().filter(|_| !outcome.changed_module) {
            let name = &input.globals[id].name;
            let expected = !name.starts_with("keep_");
            let found = (outcome.changed.contains(&id), input.globals[id] != output.globals[id]);
            assert_eq!(found, (expected, expected), "{} on @{name}", pass.name);
        }
    });
}

#[test]
fn a_pass_can_stop_after_any_step() {
    each_file(|pass, input| {
        let whole = run(pass, input, usize::MAX).1.firings;
        for steps in 0.. {
            let (output, outcome) = run(pass, input, steps);
            module(&output.to_string());
            let places = if outcome.changed_module { 1 } else { outcome.changed.len() };
            assert!(outcome.firings.values().sum::<u64>() <= (steps * places) as u64, "{}", pass.name);
            if outcome.firings == whole {
                break;
            }
        }
    });
}

#[test]
fn a_promoted_variable_keeps_its_debug_information() {
    let input = module(
        "define i8 @f(i8 %x) {
           %slot = alloca i8
             #dbg_declare(ptr %slot, !0, !DIExpression(), !1)
           store i8 %x, ptr %slot
           %r = load i8, ptr %slot
           ret i8 %r
         }
         !0 = !{}
         !1 = !{}",
    );
    let output = run(Pass::named("mem2reg").unwrap(), &input, usize::MAX).0.to_string();
    assert!(output.contains("#dbg_value(i8 %x, !0, !DIExpression(), !1)\n  ret i8 %x"), "{output}");
    assert!(!output.contains("#dbg_declare"), "{output}");
}

fn inlined(text: &str, caller: &str) -> String {
    let output = module(&run(Pass::named("inline").unwrap(), &module(text), usize::MAX).0.to_string());
    output.display_global(output.global(caller).unwrap()).to_string()
}

#[test]
fn inlined_code_loses_what_held_only_in_its_own_function() {
    let text = include_str!("../../../../corpora/passes/inline/calls.ll");
    assert!(inlined(text, "loses_tail").contains("  call void @touch"));
    assert!(!inlined(text, "loses_scopes").contains('!'));
}

#[test]
fn inlined_code_has_the_location_of_the_call() {
    let text = "define i8 @callee(i8 %x) !dbg !0 {
           #dbg_value(i8 %x, !0, !DIExpression(), !1)
           %r = add i8 %x, 1, !dbg !1
           ret i8 %r, !dbg !1
         }
         define i8 @f(i8 %x) !dbg !2 {
           %r = call i8 @callee(i8 %x), !dbg !3
           ret i8 %r, !dbg !3
         }
         !0 = !{}  !1 = !{}  !2 = !{}  !3 = !{}";
    let output = inlined(text, "f");
    assert!(output.contains("add i8 %x, 1, !dbg !3") && !output.contains("!1") && !output.contains("#dbg"), "{output}");
}

#[test]
fn inlining_functions_that_call_each_other_ends() {
    let text = "define void @f() { call void @g()  ret void }  define void @g() { call void @f()  ret void }";
    assert_eq!(inlined(text, "f").matches("call void @f()").count(), 1);
}
