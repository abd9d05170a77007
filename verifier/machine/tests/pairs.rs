//! Each case in `corpora/machine/pairs` gets the verdict that its `; expect:` line names. Its code is on the `;|` lines.

use lockstep_codegen::adopt_layout;
use lockstep_machine::Program;
use lockstep_refine::{Checker, Options, Verdict};
use lockstep_targets::Target;
use std::{fs, path::Path};

struct Case<'a> {
    name: &'a str,
    verdict: &'a str,
    words: &'a str,
    assembly: String,
}

fn case(text: &str) -> Case<'_> {
    let (expectation, rest) = text.split_once('\n').unwrap();
    let (verdict, words) = expectation.split_once(' ').unwrap_or((expectation, ""));
    let name = rest.split_once('@').unwrap().1.split(['(', ' ']).next().unwrap();
    let label = if rest.starts_with("define") { format!(".text\n{name}:") } else { String::new() };
    let lines = rest.lines().filter_map(|line| line.strip_prefix(";|"));
    Case { name, verdict, words, assembly: lines.fold(label, |all, line| all + line + "\n") }
}

/// What is wrong, for each case of a file.
fn check_file(text: &str, checker: &mut Checker) -> Vec<Option<String>> {
    let triple = text.lines().next().and_then(|line| line.strip_prefix("; target: ")).expect("a target");
    let target = Target::new(triple, "").unwrap().with_all_features();
    let mut module = lockstep_ir::read(text).unwrap();
    adopt_layout(target.backend(), &mut module).unwrap();
    let cases: Vec<_> = text.split("; expect: ").skip(1).map(case).collect();
    let object = target.assemble(&cases.iter().map(|case| &*case.assembly).collect::<String>()).unwrap();
    let program = Program::new(&module, &object, target).unwrap();
    let judge = |Case { name, verdict, words, .. }: &Case<'_>| {
        let id = module.global(name).unwrap();
        let finding = program.variable_findings().iter().find(|(variable, _)| *variable == id);
        let found = match module.globals[id].function() {
            Some(_) => program.check(checker, id),
            None => finding.map_or(Verdict::Proved, |(_, verdict)| verdict.clone()),
        };
        let is_right = found.name() == *verdict && found.reason().contains(words);
        (!is_right).then(|| format!("{name}: expected {verdict} {words}, found {} {}", found.name(), found.reason()))
    };
    cases.iter().map(judge).collect()
}

#[test]
fn each_case_gets_its_verdict() {
    let mut checker = Checker::new(Options::reproducible());
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpora/machine/pairs")).unwrap();
    let texts = files.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let outcomes: Vec<_> = texts.flat_map(|text| check_file(&text, &mut checker)).collect();
    let wrong: Vec<_> = outcomes.iter().flatten().cloned().collect();
    assert!(outcomes.len() > 90 && wrong.is_empty(), "of {} cases:\n{}", outcomes.len(), wrong.join("\n"));
}
