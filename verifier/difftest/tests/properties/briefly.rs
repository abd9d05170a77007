//! Each property holds for its seeds and for mutants of them, which are the same in every run.

use crate::repository;
use lockstep_difftest::properties::{self, Input};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use std::fs;
use walkdir::WalkDir;

const ODD_WORDS: &[&[u8]] = &[b"0 ", b"-1 ", b"18446744073709551615 ", "é".as_bytes(), b"\0", b"\\", b"\xff"];

fn seeds(input: Input) -> Vec<Vec<u8>> {
    let entries = input.seeds().iter().flat_map(|folder| WalkDir::new(repository().join(folder)).sort_by_file_name());
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|file| fs::read(file.path()).unwrap()).collect()
}

/// Whole words are changed, since most changes to a byte of text end in the lexer.
fn words(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|byte| !byte.is_ascii_alphanumeric() && !b"%@!#".contains(byte)).collect()
}

fn mutant<'a>(mut words: Vec<&'a [u8]>, others: &[&'a [u8]], random: &mut SmallRng) -> Vec<u8> {
    for _ in 0..random.random_range(1..=2) {
        let [here, there] = [(); 2].map(|()| random.random_range(0..words.len()));
        match random.random_range(0..8) {
            0 => words.truncate(here + 1),
            1 => words[here] = b"",
            2 => words.swap(here, there),
            3 => words.insert(here, others.choose(random).unwrap()),
            4 => words[here] = others.choose(random).unwrap(),
            5 => words[here] = ODD_WORDS.choose(random).unwrap(),
            _ => words[here] = words[there],
        }
    }
    words.concat()
}

fn hold_briefly(input: Input, mutants: usize) {
    let seeds = seeds(input);
    let split: Vec<_> = seeds.iter().map(|seed| words(seed)).collect();
    let (all_words, mut random) = (split.concat(), SmallRng::seed_from_u64(1));
    let mutants = split.iter().cycle().take(mutants).map(|words| mutant(words.clone(), &all_words, &mut random));
    let properties: Vec<_> = properties::all().into_iter().filter(|property| property.input == input).collect();
    assert!(!seeds.is_empty() && !properties.is_empty());
    for bytes in seeds.iter().cloned().chain([Vec::new()]).chain(mutants) {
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
fn the_properties_of_generated_inputs_hold() {
    hold_briefly(Input::Choices, 40);
}
