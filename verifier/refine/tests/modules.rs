//! What the rest of a module means for one function, and the findings about globals.

use lockstep_refine::{Checker, Options, Subject, check_globals};

/// The verdict on `@f`, and each finding about a global.
fn verdicts(source: &str, target: &str) -> Vec<String> {
    let [source, target] = [source, target].map(|text| lockstep_ir::read(text).unwrap());
    let subjects = [&source, &target].map(|module| Subject::named(module, "f").unwrap());
    let function = Checker::new(Options::reproducible()).check(subjects[0], subjects[1]);
    let globals =
        check_globals(&source, &target).into_iter().map(|(name, verdict)| format!("{name} {}", verdict.name()));
    [function.name().into()].into_iter().chain(globals).collect()
}

#[test]
fn a_changed_constant_is_no_proof_for_a_function_that_hands_it_on() {
    let module = |text: &str| format!("@s = private constant [2 x i8] c\"{text}\"\ndefine ptr @f() {{ ret ptr @s }}");
    assert_eq!(verdicts(&module("ab"), &module("ab")), ["proved"]);
    assert_eq!(verdicts(&module("ab"), &module("ac")), ["unknown", "s unknown"]);
}

#[test]
fn an_exported_variable_must_start_with_the_same_bytes() {
    let module = |value: u32| format!("@v = global i32 {value}\ndefine void @f() {{ ret void }}");
    assert_eq!(verdicts(&module(1), &module(257)), ["proved", "v refuted"]);
}

#[test]
fn only_what_no_other_module_can_name_may_be_dropped() {
    let rest = "define void @f() { ret void }";
    assert_eq!(verdicts(&format!("@v = internal global i8 0\n{rest}"), rest), ["proved"]);
    assert_eq!(verdicts(&format!("define void @g() {{ ret void }}\n{rest}"), rest), ["proved", "g unknown"]);
}

#[test]
fn a_callees_new_promise_is_not_taken_for_granted() {
    let module =
        |attributes: &str| format!("declare void @g() {attributes}\ndefine void @f() {{ call void @g()\nret void }}");
    assert_eq!(verdicts(&module(""), &module("nounwind")), ["refuted"]);
    assert_eq!(verdicts(&module(""), &module("memory(none) nounwind willreturn")), ["refuted"]);
}
