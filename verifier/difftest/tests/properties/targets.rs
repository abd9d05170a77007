//! `fuzz/` has a target for each property, and starts libFuzzer with what that needs.

use crate::repository;
use lockstep_difftest::properties::{self, Harness};
use lockstep_opt::PASSES;
use std::{ffi::OsString, fs, path::Path};

#[test]
fn each_property_and_pass_has_a_target_and_each_target_a_property() {
    let manifest = fs::read_to_string(repository().join("fuzz/Cargo.toml")).unwrap();
    for name in properties::all().iter().map(|property| property.name).chain(PASSES.iter().map(|pass| pass.name)) {
        let entry = format!("[[bin]]\nname = \"{name}\"\npath = \"fuzz_targets/{name}.rs\"\n");
        assert!(manifest.contains(&entry), "fuzz/Cargo.toml needs\n{entry}");
        assert!(repository().join(format!("fuzz/fuzz_targets/{name}.rs")).is_file(), "{name} has no file");
    }
    assert_eq!(manifest.matches("[[bin]]").count(), properties::all().len());
}

fn arguments(given: &[&str]) -> Option<Vec<String>> {
    let harness = Harness::from_environment(properties::named("read_ir").unwrap(), repository());
    let arguments = harness.search_arguments(&given.iter().map(OsString::from).collect::<Vec<_>>())?;
    Some(arguments.into_iter().map(|word| word.into_string().unwrap()).collect())
}

#[test]
fn a_search_gets_the_seeds_and_the_dictionary_and_the_user_has_the_last_word() {
    let arguments = arguments(&["-timeout=1", "."]).unwrap();
    let (flags, folders): (Vec<_>, Vec<_>) = arguments.iter().partition(|word| word.starts_with('-'));
    assert_eq!(flags.last().unwrap().as_str(), "-timeout=1");
    assert!(flags.iter().filter_map(|flag| flag.strip_prefix("-dict=")).any(|file| Path::new(file).is_file()));
    assert!(folders[0] == "." && folders[1].ends_with("corpora/syntax"), "{folders:?}");
}

#[test]
fn what_is_no_search_keeps_its_arguments() {
    for given in [&["Cargo.toml"][..], &["-merge=1", ".", "src"], &["-runs=1"]] {
        assert_eq!(arguments(given), None, "{given:?}");
    }
}
