//! Verdicts, exit statuses, counterexamples and the CSV.

use crate::support::*;

const COUNT_UP: &str = "br label %loop\nloop:\n%i = phi i8 [0, %0], [%next, %loop]\n%next = add i8 %i, 1
    %done = icmp eq i8 %i, %x\nbr i1 %done, label %end, label %loop\nend:\nret i8 %i";

#[test]
fn the_worst_outcome_decides_the_exit_status() {
    let folder = Folder::with(&[("d/a.ll", &pair("", SAME_BY_LOGIC, SAME))]);
    folder.expect("d", 0, &["src proved"]);
    folder.write("d/b.ll", pair("", UNSUPPORTED, SAME));
    folder.expect("d", 3, &["src proved", "src unsupported"]);
    folder.write("d/c.ll", "?");
    folder.expect("d", 2, &["src proved", "src unsupported", "error"]);
    folder.write("d/d.ll", pair("", SAME, OFF_BY_ONE));
    folder.run("check d").exits(1).prints("1 proved, 1 unsupported, 1 error, 1 refuted");
}

#[test]
fn bounded_is_decided_only_if_a_bound_was_asked_for() {
    let folder = Folder::with(&[("a.ll", &pair("", COUNT_UP, SAME))]);
    folder.expect("a.ll", 3, &["src bounded"]);
    folder.expect("a.ll --src-unroll=3", 0, &["src bounded"]);
}

#[test]
fn bidirectional_also_checks_the_way_back() {
    let folder = Folder::with(&[("a.ll", &(pair("", "ret i8 poison", SAME) + &pair("1", SAME_BY_LOGIC, SAME)))]);
    folder.expect("a.ll", 0, &["src proved", "src1 proved"]);
    folder.expect("a.ll --bidirectional", 1, &["src refuted", "src1 proved"]);
}

#[test]
fn undef_and_poison_arguments_can_be_ruled_out() {
    let twice = pair("_undef", "%r = mul i8 %x, 2\nret i8 %r", "%r = add i8 %x, %x\nret i8 %r");
    let zero = pair("_poison", "ret i8 0", "%r = and i8 %x, 0\nret i8 %r");
    let folder = Folder::with(&[("a.ll", &(twice + &zero).replace("noundef ", ""))]);
    folder.expect("a.ll", 1, &["src_undef refuted", "src_poison refuted"]);
    folder.expect("a.ll --disable-undef-input", 1, &["src_undef proved", "src_poison refuted"]);
    folder.expect("a.ll --disable-poison-input", 1, &["src_undef refuted", "src_poison proved"]);
}

#[test]
fn a_counterexample_has_the_input_and_unless_quiet_both_executions() {
    let folder = Folder::with(&[("a.ll", &pair("", SAME, OFF_BY_ONE))]);
    folder.run("check a.ll").exits(1).prints("%x = 0").prints("%next = add i8 %x, 1");
    assert!(!folder.run("check a.ll --quiet").exits(1).prints("%x = 0").stdout.contains("%next"));
}

#[test]
fn the_csv_has_the_promised_columns() {
    let folder = Folder::with(&[("a.ll", &(pair("", SAME, SAME) + &pair("1", UNSUPPORTED, SAME)))]);
    let outcome = folder.expect("a.ll", 3, &["src proved", "src1 unsupported"]);
    assert!(outcome.stdout.starts_with("file,function,verdict,reason,seconds"), "{outcome:?}");
    assert!(outcome.column("reason")[1].contains("more than 4096 scalars"), "{outcome:?}");
    assert!(outcome.column("seconds").iter().all(|seconds| seconds.parse::<f64>().is_ok()), "{outcome:?}");
    folder.run("check a.ll --csv=out.csv").exits(3).prints("1 proved");
    assert!(std::fs::read_to_string(folder.path("out.csv")).unwrap().contains("\na.ll,src,proved,"));
}

#[test]
fn the_csv_never_holds_a_formula_or_replaces_an_input() {
    let text = define("\"=1+1\"", SAME) + &define("\"a,\\22b\"", SAME);
    let folder = Folder::with(&[("+a.ll", &text)]);
    assert_eq!(folder.expect("+a.ll +a.ll", 0, &["'=1+1 proved", "a,\"b proved"]).column("file"), ["'+a.ll"; 2]);
    folder.run("check +a.ll +a.ll --csv=./+a.ll").exits(2).complains("would overwrite");
    assert_eq!(std::fs::read_to_string(folder.path("+a.ll")).unwrap(), text);
}

#[test]
fn the_output_does_not_depend_on_the_number_of_jobs() {
    let targets = [SAME_BY_LOGIC, OFF_BY_ONE, SAME, UNSUPPORTED, COUNT_UP].iter().cycle().zip(0..20);
    let text: String = targets.map(|(target, number)| pair(&number.to_string(), SAME, target)).collect();
    let folder = Folder::with(&[("a.ll", &text), ("b.ll", "?"), ("c.ll", &text), ("d.ll", "!"), ("e.ll", "%")]);
    assert_eq!(folder.run("check . --jobs=1").exits(1), folder.run("check . --jobs=7"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with(&[("a.ll", &pair("", SAME, SAME))]);
    for line in ["check a.ll", "check a.ll --csv=-", "run a.ll --func=src 1"] {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(Outcome::of(folder.command(line).stdout(writer)).stderr, "", "{line}");
    }
}
