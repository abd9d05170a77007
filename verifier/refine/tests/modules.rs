//! Whole modules: the cases of `corpora/modules`, and the findings about single globals.

use lockstep_refine::{Checker, Options, Verdict};

/// The verdict on `@f`, and each other finding.
fn verdicts(source: &str, target: &str) -> Vec<String> {
    let [source, target] = [source, target].map(|text| lockstep_ir::read(text).unwrap());
    let findings = Checker::new(Options::reproducible()).check_modules(&source, &target, &[]);
    let show =
        |it: &lockstep_refine::Finding| format!("{} {}", it.name, it.verdict.name()).trim_start_matches("f ").into();
    findings.iter().map(show).collect()
}

/// A case is `; expect VERDICT: why`, a module, `; becomes`, and another module.
#[test]
fn each_case_has_its_verdict() {
    let (mut checker, mut wrong, mut count) = (Checker::new(Options::reproducible()), Vec::new(), 0);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpora/modules")).unwrap() {
        for case in std::fs::read_to_string(file.unwrap().path()).unwrap().split("; expect ").skip(1) {
            let (title, modules) = case.split_once('\n').unwrap();
            let modules: [_; 2] = modules.split_once("; becomes\n").unwrap().into();
            let [source, target] = modules.map(|text| lockstep_ir::read(text).expect(title));
            let findings = checker.check_modules(&source, &target, &[]);
            let worst = findings.into_iter().map(|it| it.verdict).fold(Verdict::Proved, Verdict::worse);
            wrong.extend(
                (!title.starts_with(worst.name())).then(|| format!("{title}\n    {} {}", worst.name(), worst.reason())),
            );
            count += 1;
        }
    }
    assert!(wrong.is_empty() && count > 0, "{}", wrong.join("\n"));
}

#[test]
fn a_changed_constant_is_no_proof_for_a_function_that_hands_it_on() {
    let module = |text: &str| format!("@s = private constant [2 x i8] c\"{text}\"\ndefine ptr @f() {{ ret ptr @s }}");
    assert_eq!(verdicts(&module("ab"), &module("ab")), ["proved"]);
    assert_eq!(verdicts(&module("ab"), &module("ac")), ["unknown", "s unknown", "(module) refuted"]);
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
