//! Each pair in `corpora/pairs` gets the verdict that its `; expect:` line names, and Z3 alone never contradicts it.

use lockstep_refine::{Checker, Options, Strategy, Subject, Verdict};
use std::{fs, path::Path, time::Duration};

/// Calls `judge` with each pair's expected verdict, expected words and actual verdict.
fn check_all(options: Options, mut judge: impl FnMut(&str, &str, Verdict) -> bool) {
    let (mut checker, mut wrong, mut count) = (Checker::new(options), Vec::new(), 0);
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/pairs")).unwrap() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        let module = lockstep_ir::read(&text).unwrap();
        assert_eq!(text.matches("; expect: ").count(), text.matches("@src_").count(), "each pair says what to expect");
        for case in text.split("; expect: ").skip(1) {
            let expectation = case.lines().next().unwrap();
            let (expected, words) = expectation.split_once(' ').unwrap_or((expectation, ""));
            let name = case.split_once("@src_").unwrap().1.split_once('(').unwrap().0;
            let [source, target] =
                ["src", "tgt"].map(|side| Subject::named(&module, &format!("{side}_{name}")).unwrap());
            let verdict = checker.check(source, target);
            let found = format!("{name}: expected {expectation}, found {} {}", verdict.name(), verdict.reason());
            wrong.extend((!judge(expected, words, verdict)).then_some(found));
            count += 1;
        }
    }
    assert!(count > 50 && wrong.is_empty(), "of {count} pairs:\n{}", wrong.join("\n"));
}

#[test]
fn the_ladder_gives_each_verdict() {
    check_all(Options::reproducible(), |expected, words, verdict| {
        verdict.name() == expected && verdict.reason().contains(words)
    });
}

#[test]
fn z3_alone_does_not_contradict() {
    let (options, mut agreed) =
        (Options { strategy: Strategy::Z3, time_limit: Duration::from_millis(400), ..Options::default() }, 0);
    check_all(options, |expected, _, verdict| {
        agreed += usize::from(verdict.name() == expected);
        verdict.name() == expected || matches!(verdict, Verdict::Timeout | Verdict::Unknown(_))
    });
    assert!(agreed > 30, "Z3 decided too few pairs for this to be a check");
}
