//! Each property holds for its seeds and for mutants of them, which are the same in every run.

use crate::repository;
use lockstep_difftest::{
    draws,
    properties::{self, Input, Seeds},
};

fn hold_briefly(input: Input, mutants: u64) {
    let seeds = Seeds::read(input, repository()).unwrap();
    let mutants = seeds.inputs.iter().cycle().zip(0..mutants).map(|(bytes, seed)| seeds.mutant(bytes, seed));
    let properties: Vec<_> = properties::all().into_iter().filter(|property| property.input == input).collect();
    assert!(!seeds.inputs.is_empty() && !properties.is_empty());
    for bytes in seeds.inputs.iter().cloned().chain([Vec::new()]).chain(mutants) {
        for property in &properties {
            if let Err(violation) = property.run(&bytes) {
                panic!("{}: {violation}\n{}\nfor b\"{}\"", property.name, violation.evidence, bytes.escape_ascii());
            }
        }
    }
}

#[test]
fn the_properties_of_ir_text_hold() {
    hold_briefly(Input::Ir, 30_000);
}

#[test]
fn the_properties_of_rule_text_hold() {
    hold_briefly(Input::Rules, 5000);
}

#[test]
fn generated_modules_print_the_same_again() {
    let reprint = properties::named("reprint").unwrap();
    for (number, bytes) in draws(1, 0).take(2000).enumerate() {
        reprint.run(&bytes).unwrap_or_else(|violation| panic!("case {number}: {violation}\n{}", violation.evidence));
    }
}

#[test]
fn the_properties_of_generated_inputs_hold() {
    hold_briefly(Input::Choices, 40);
}
