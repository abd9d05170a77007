//! What the generator and the mutator make.

use crate::corpus;
use lockstep_difftest::{Batch, Dialect, Dice, Generator, without_debug_info};
use lockstep_ir::{Module, cfg::Loops};
use lockstep_refine::{Subject, is_unchanged};
use std::collections::BTreeSet;

#[track_caller]
fn well_formed(module: &Module) -> String {
    let text = module.to_string();
    if let Err(error) = lockstep_ir::read(&text) {
        let start = text[..error.span.start].rfind("define").unwrap_or(0);
        panic!("{}:\n{}", error.message, &text[start..error.span.end]);
    }
    text
}

#[test]
fn functions_are_well_formed_and_have_every_feature() {
    let batch = Generator::default().batch(1, 0, 6000);
    let text = well_formed(&batch.module);
    let features = [
        "i3 ",
        "i65 ",
        "nsw",
        "exact",
        "disjoint",
        "samesign",
        "nneg",
        "nsz",
        "i32 -2147483648",
        "select",
        "freeze",
        "shufflevector",
        "fadd",
        "bfloat",
        "switch",
        "unreachable",
        "alloca",
        "getelementptr inbounds",
        "store",
        "!range",
        "@table",
        "@variable",
        "@llvm.memcpy",
        "@pure.",
        "@get.",
        "@use.",
        "@llvm.assume",
        "with.overflow",
        "nofpclass",
        " poison",
        " undef",
        "lifetime.end",
        "@malloc",
        "@calloc",
        "@realloc",
        "@free",
        "inttoptr",
        "volatile",
        "load atomic",
        "atomicrmw",
        "cmpxchg",
        "fence",
        "byval",
        "noalias",
        "captures(none)",
        "returned",
        "call void %",
        "@callee",
        "@strlen",
        "@memcmp",
        "@strcpy",
        "\"align\"(",
        "invoke",
        "resume",
        "!tbaa",
    ];
    assert_eq!(Vec::from_iter(features.into_iter().filter(|feature| !text.contains(feature))), [""; 0]);
    let mut bodies = batch.module.globals.values().filter_map(|global| global.function()?.body.as_ref());
    assert!(bodies.any(|body| !Loops::new(body).is_empty()));
    assert!(BTreeSet::from_iter(&batch.planted).len() > 350);
}

/// The validator compares what has no model by its text, so that must be what the reader makes of it.
#[test]
fn a_function_is_what_its_text_reads_as() {
    let batch = Generator::default().suited_to("gvn").batch(3, 0, 1000);
    let read = lockstep_ir::read(&batch.module.to_string()).unwrap();
    for name in &batch.functions {
        let [made, read] = [&batch.module, &read].map(|module| Subject::named(module, name).unwrap());
        assert!(is_unchanged(made, read), "{}", batch.module.display_global(made.id));
    }
}

#[test]
fn any_bytes_make_a_function() {
    let (generator, mut batch) = (Generator::default(), Batch::default());
    for len in [0, 1, 7, 40, 3000] {
        (0..=255).for_each(|byte| generator.add_function(&mut batch, &mut Dice::new(&vec![byte; len])));
    }
    assert_eq!(
        well_formed(&batch.module).matches("define").count()
            - batch.module.by_name.keys().filter(|name| name.starts_with("callee")).count(),
        5 * 256
    );
}

#[test]
fn the_seed_and_the_number_decide_a_batch() {
    let text = |seed, number| Generator::default().batch(seed, number, 20).module.to_string();
    assert_eq!(text(1, 2), text(1, 2));
    assert_eq!(BTreeSet::from([text(1, 2), text(2, 1), text(1, 3), text(2, 2)]).len(), 4);
}

#[test]
fn an_old_dialect_has_none_of_the_newer_syntax() {
    let text = Generator::new(Dialect::Base, false, Vec::new()).batch(2, 0, 3000).module.to_string();
    let newer =
        ["ptr", "disjoint", "nneg", "samesign", "trunc n", "range(", "nofpclass", "memory(", "splat", "scmp", " undef"];
    let words = text.replace("fptrunc", "");
    assert_eq!(Vec::from_iter(newer.into_iter().filter(|word| words.contains(word))), [""; 0]);
}

#[test]
fn mutants_are_well_formed_and_mostly_differ() {
    let (generator, mut bodies, mut count) = (Generator::default(), BTreeSet::new(), 0);
    for (number, (_, text)) in (0..).zip(corpus("passes", "ll").into_iter().chain(corpus("pairs", "ll"))) {
        let batch = generator.mutants(&without_debug_info(&lockstep_ir::read(&text).unwrap()), 3, number, 100);
        let text = well_formed(&batch.module);
        bodies.extend(
            text.split("\ndefine")
                .skip(1)
                .map(|function| function.split_once('(').unwrap().1.split('}').next().unwrap().to_owned()),
        );
        count += batch.functions.len();
    }
    assert!(count >= 1000 && bodies.len() > count * 3 / 4, "{} of {count} differ", bodies.len());
}
