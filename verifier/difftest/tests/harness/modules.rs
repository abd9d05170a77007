//! Whole modules: the generator reaches each row of `globalopt`, and the oracles and the reducer find what is wrong.

use crate::{corpus, oracles::Edit};
use lockstep_difftest::{Batch, Generator, Oracles, Own, first_difference_of_modules, instructions, report::Kind};
use lockstep_ir::{Module, Name, read};
use lockstep_opt::{Pass, Settings};
use lockstep_refine::{Checker, Options};
use std::collections::{BTreeMap, BTreeSet};

fn globalopt() -> &'static Pass {
    Pass::named("globalopt").unwrap()
}

/// The output, and how often each row fired.
fn run_up_to(steps: usize, input: &Module) -> (Module, BTreeMap<Name, u64>) {
    let mut output = input.clone();
    let outcome = globalopt().prepare(&Settings::default()).run_up_to(steps, &mut output, &mut |_| false).unwrap();
    (read(&output.to_string()).unwrap(), outcome.firings)
}

#[test]
fn each_row_fires_on_generated_modules() {
    let modules = Generator::default().modules(0, 0, 300).wholes;
    let fired: BTreeSet<_> = modules.iter().flat_map(|module| run_up_to(usize::MAX, module).1.into_keys()).collect();
    assert_eq!(fired, globalopt().steps.iter().map(|&row| row.into()).collect());
}

#[test]
fn no_step_changes_what_a_module_does() {
    for input in Generator::default().modules(0, 0, 40).wholes {
        let mut before = input.clone();
        for steps in 1..=run_up_to(usize::MAX, &input).1.values().sum::<u64>() {
            let (after, _) = run_up_to(steps as usize, &input);
            let fault = first_difference_of_modules(&before, &after);
            assert!(fault.is_none(), "{fault:?} from\n{before}\nto\n{after}");
            before = after;
        }
    }
}

#[test]
fn running_shows_the_traps_that_calls_can_show() {
    let traps = corpus("unsound", "ll");
    let sources =
        traps.iter().filter(|(path, text)| path.to_string_lossy().contains(".src.") && text.contains("; calls:"));
    let missed = sources.filter(|(path, source)| {
        let target = std::fs::read_to_string(path.to_string_lossy().replace(".src.", ".tgt.")).unwrap();
        let [source, target] =
            [source, &target].map(|text| read(&text.replace("call i32 @putchar(i32 10)", "add i32 0, 0")).unwrap());
        assert!(first_difference_of_modules(&source, &source).is_none());
        first_difference_of_modules(&source, &target).is_none()
    });
    // It takes one index that the function does not mention.
    assert_eq!(missed.map(|(path, _)| path.file_name().unwrap()).collect::<Vec<_>>(), ["glob.sra!overrun.src.ll"]);
}

#[test]
fn running_sees_private_state_from_a_callback() {
    let text = |first: &str, second: &str| {
        format!(
            "@g = internal global i8 0
             declare void @notify()
             define i8 @f() {{ %old = load i8, ptr @g  {first}  {second}  store i8 0, ptr @g  ret i8 %old }}"
        )
    };
    let (store, call) = ("store i8 1, ptr @g", "call void @notify()");
    let [source, target] = [text(store, call), text(call, store)].map(|text| read(&text).unwrap());
    assert!(first_difference_of_modules(&source, &target).unwrap().input.contains("call back @f()"));
}

#[test]
fn a_fault_of_the_whole_module_is_found_and_shrunk() {
    let text = "@state = internal global i32 77
        @other = global i32 0
        define i32 @swap(i32 %x) {
          %old = load i32, ptr @state
          %sum = add i32 %x, %old
          store i32 %sum, ptr @state
          store i32 %x, ptr @other
          ret i32 %old
        }
        define i32 @bystander(i32 %x) { ret i32 %x }";
    let (compiler, mut checker) = (Edit(|text| Ok(text.replace("77", "78"))), Checker::new(Options::reproducible()));
    let batch = Batch { wholes: vec![read(text).unwrap()], ..Batch::default() };
    let found = Oracles::new(&compiler, &mut checker).test(&batch, &|_| false, &|| false).unwrap().sightings.remove(0);
    let reproducer = read(str::from_utf8(&found.files[0].1).unwrap()).unwrap();
    assert_eq!(
        (found.bug.kind, instructions(&reproducer), reproducer.order.len()),
        (Kind::WrongCode, 2, 2),
        "{reproducer}"
    );
    let (again, _) = Oracles::new(&compiler, &mut checker).first_fault(&reproducer, None).unwrap();
    assert!(again.is_some_and(|(case, _)| case.function.is_none()));
}

#[test]
fn our_pass_raises_no_alarm() {
    let (compiler, mut checker) =
        (Own::new([globalopt()], &Settings::default(), Vec::new()), Checker::new(Options::reproducible()));
    let batch = Generator::default().modules(1, 0, 25);
    let outcome = Oracles::new(&compiler, &mut checker).test(&batch, &|_| false, &|| false).unwrap();
    assert!(outcome.sightings.is_empty(), "{:?}", outcome.sightings[0].bug);
    assert!(outcome.totals.verdicts["proved"] >= 15, "{:?}", outcome.totals.verdicts);
}
