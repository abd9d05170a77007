//! Two modules, checked as wholes.

use crate::support::*;

fn counter(step: u8) -> String {
    format!(
        "@count = internal global i8 0
         define internal i8 @next(i8 %x) {{ %r = add i8 %x, {step}  ret i8 %r }}
         define void @tick() {{ %old = load i8, ptr @count  %new = call i8 @next(i8 %old)  store i8 %new, ptr @count  ret void }}
         define i8 @get() {{ %r = load i8, ptr @count  ret i8 %r }}"
    )
}

#[test]
fn a_fault_in_private_state_is_shown_by_a_sequence_of_calls() {
    let folder = Folder::with(&[("a.ll", &counter(1)), ("b.ll", &counter(2))]);
    let outcome = folder.expect("a.ll b.ll", 1, &["next refuted", "tick proved", "get proved", "(module) refuted"]);
    outcome.prints("after @tick(), in @get() the source returns 1 and the target returns 2");
    folder.expect("a.ll b.ll --func=next", 1, &["next refuted"]);
    folder.expect("a.ll b.ll --shard=1/2", 1, &["next refuted", "get proved", "(module) refuted"]);
    folder.expect("a.ll b.ll --shard=2/2", 0, &["tick proved"]);
}

#[test]
fn functions_that_pass_alone_do_not_prove_changed_state() {
    let changed = counter(1).replace("global i8 0", "global i8 1");
    let rows = ["next proved", "tick proved", "get proved", "count unknown", "(module) refuted"];
    Folder::with(&[("a.ll", &counter(1)), ("b.ll", &changed)]).expect("a.ll b.ll", 1, &rows);
}

#[test]
fn llvms_globalopt_merges_two_allocations() {
    let folder = Folder::with(&[("a.ll", include_str!("../../../../corpora/unsound/glob.malloc!twice.src.ll"))]);
    for passes in ["globalopt", "default<O2>"] {
        let outcome = folder.run(&format!("check a.ll --opt=opt-22 --passes={passes}")).exits(1);
        outcome
            .prints("the module after GlobalOptPass: value: in @run() the source returns 1 and the target returns 2");
    }
}
