//! Joins a property of `lockstep_difftest::properties` to libFuzzer.

use lockstep_difftest::{
    properties::{self, Harness, Input, Seeds},
    report::{Bug, Report},
};
use std::{env, io, panic, path::Path, process};

/// The target for the property that has the name of the binary.
#[macro_export]
macro_rules! target {
    () => {
        static TARGET: std::sync::OnceLock<$crate::Target> = std::sync::OnceLock::new();

        libfuzzer_sys::fuzz_target!(
            init: TARGET.get_or_init(|| $crate::Target::start(env!("CARGO_BIN_NAME")).expect("the target starts")),
            |bytes| TARGET.wait().run(bytes)
        );

        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], len: usize, max_len: usize, seed: u32| {
            TARGET.wait().mutate(buffer, len, max_len, seed)
        });
    };
}

pub struct Target {
    harness: Harness,
    seeds: Seeds,
}

impl Target {
    /// Returns only in the process that is to run the inputs.
    pub fn start(name: &str) -> io::Result<Self> {
        // libfuzzer-sys aborts at any panic, even one that the code under test is about to catch.
        drop(panic::take_hook());
        let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("a folder of the repository");
        let property = properties::named(name).expect("a property of this name");
        let seeds = Seeds::read(property.input, repository)?;
        let harness = Harness::from_environment(property, repository);
        if let Some(arguments) = harness.search_arguments(&env::args_os().skip(1).collect::<Vec<_>>()) {
            let (status, bugs) = harness.supervise(process::Command::new(env::current_exe()?).args(arguments))?;
            bugs.iter().for_each(|bug| announce(&harness, bug));
            process::exit(status.code().unwrap_or(1));
        }
        Ok(Self { harness, seeds })
    }

    pub fn run(&self, bytes: &[u8]) {
        let Err(violation) = self.harness.property.run(bytes) else { return };
        eprintln!("{violation}\n{}", violation.evidence);
        match self.harness.file(&violation, bytes) {
            Ok(bug) => announce(&self.harness, &bug),
            Err(error) => eprintln!("error: cannot file this failure: {error}"),
        }
        process::abort()
    }

    /// Half of the changes to a text are to whole words.
    pub fn mutate(&self, buffer: &mut [u8], len: usize, max_len: usize, seed: u32) -> usize {
        if self.harness.property.input == Input::Choices || seed.is_multiple_of(2) {
            return libfuzzer_sys::fuzzer_mutate(buffer, len, max_len);
        }
        let mutant = self.seeds.mutant(&buffer[..len], seed.into());
        let len = mutant.len().min(max_len);
        buffer[..len].copy_from_slice(&mutant[..len]);
        len
    }
}

fn announce(harness: &Harness, bug: &Bug) {
    eprintln!("bug {} in {}: {}", bug.id, Report::csv_at(&harness.report).display(), bug.summary);
}
