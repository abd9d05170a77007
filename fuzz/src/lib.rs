//! Joins a property of `lockstep_difftest::properties` to libFuzzer.

use lockstep_difftest::{
    properties::{self, Harness},
    report::{Bug, Report},
};
use std::{env, panic, path::Path, process};

/// The target for the property that has the name of the file.
#[macro_export]
macro_rules! target {
    () => {
        static HARNESS: std::sync::OnceLock<lockstep_difftest::properties::Harness> = std::sync::OnceLock::new();

        libfuzzer_sys::fuzz_target!(
            init: HARNESS.get_or_init(|| $crate::start(env!("CARGO_BIN_NAME"))),
            |bytes| $crate::run(HARNESS.wait(), bytes)
        );
    };
}

/// Returns only in the process that is to run the inputs.
pub fn start(name: &str) -> Harness {
    // libfuzzer-sys aborts at any panic, even one that the code under test is about to catch.
    drop(panic::take_hook());
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("a folder of the repository");
    let harness = Harness::from_environment(properties::named(name).expect("a property of this name"), repository);
    let Some(arguments) = harness.search_arguments(&env::args_os().skip(1).collect::<Vec<_>>()) else { return harness };
    match env::current_exe().and_then(|program| harness.supervise(process::Command::new(program).args(arguments))) {
        Ok((status, bugs)) => {
            bugs.iter().for_each(|bug| announce(&harness, bug));
            process::exit(status.code().unwrap_or(1))
        }
        Err(error) => {
            eprintln!("error: {error}");
            process::exit(2)
        }
    }
}

pub fn run(harness: &Harness, bytes: &[u8]) {
    let Err(violation) = harness.property.run(bytes) else { return };
    eprintln!("{violation}\n{}", violation.evidence);
    match harness.file(&violation, bytes) {
        Ok(bug) => announce(harness, &bug),
        Err(error) => eprintln!("error: cannot file this failure: {error}"),
    }
    process::abort()
}

fn announce(harness: &Harness, bug: &Bug) {
    eprintln!("bug {} in {}: {}", bug.id, Report::csv_at(&harness.report).display(), bug.summary);
}
