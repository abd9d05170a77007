//! Fuzzing finds each wrong rule of `corpora/unsound` without proving it.

use crate::corpus;
use lockstep_difftest::{Dialect, Generator, Oracles, Own, instructions};
use lockstep_opt::{PASSES, Settings};
use lockstep_refine::{Checker, Options};
use std::time::Duration;

const BATCHES: u64 = 100;
const FUNCTIONS: usize = 25;

#[test]
fn each_wrong_rule_is_found_and_shrunk() {
    let files = corpus("unsound", "rules");
    assert!(files.len() >= 40);
    for (path, text) in files {
        let user_rules = lockstep_rules::read(&text).unwrap();
        let name = user_rules[0].name.clone();
        let generator = Generator::new(Dialect::default(), true, user_rules.clone());
        let compiler = Own::new(PASSES, &Settings { user_rules, ..Settings::default() }, Vec::new());
        let mut checker = Checker::new(Options { time_limit: Duration::from_millis(200), ..Options::default() });
        let mut oracles = Oracles::new(&compiler, &mut checker);
        let test = |number| {
            oracles.test(&generator.batch(0, number, FUNCTIONS), &|_| false, &|| true).unwrap().sightings.pop()
        };
        let found = (0..BATCHES).find_map(test).unwrap_or_else(|| panic!("{} was not found", path.display()));
        let reproducer = lockstep_ir::read(str::from_utf8(&found.files[0].1).unwrap()).unwrap();
        assert!(found.bug.rule.split(' ').any(|rule| *rule == *name), "{name}: {:?}", found.bug);
        assert!(instructions(&reproducer) <= 6, "{name}:\n{reproducer}");
    }
}
