//! Reading rules: the forms of a line, and mistakes with their places.

use lockstep_ir::Type;
use lockstep_rules::read;

fn forms(line: &str) -> Vec<String> {
    read(&format!("for W in 1..8\nr: {line}")).unwrap().iter().map(ToString::to_string).collect()
}

#[test]
fn families_and_optional_flags_expand() {
    assert_eq!(
        forms("op.nsw?(x, ID) => x for op/ID in add/0 and/-1"),
        ["add.nsw(x, 0) => x", "x + 0 => x", "x & -1 => x"]
    );
    assert_eq!(forms("~x + y * 2 & z => z # why"), ["(~x + (y * 2)) & z => z"]);
}

#[test]
fn a_rule_admits_only_declared_types_that_fit() {
    let rule = &read("r: trunc(zext(n:N)):N => n for N in 8 16; W in 8 16 32").unwrap()[0];
    let typing = |n, w| vec![Type::Int(n), Type::Int(w)];
    assert_eq!(rule.typings(), [typing(8, 16), typing(8, 32), typing(16, 32)]);
    assert!(!rule.admits(&typing(16, 16)) && !rule.admits(&typing(8, 64)));
}

#[test]
fn the_limit_on_combinations_of_types_counts_every_form() {
    let rule = |members| read(&format!("r: op(x, zext(n:N)) => x for N in 1..250; W in 1..250; op in {members}"));
    assert_eq!(rule("add ".repeat(16)).unwrap().len(), 16);
    assert!(rule("add ".repeat(17)).unwrap_err().message.contains("1000000 combinations of types in all"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let rules = read("\u{feff}for W in 8\r\r\n\tr : x-0=>x  \r\n  # note").unwrap();
    assert_eq!((rules.len(), &*rules[0].name, rules[0].to_string()), (1, "r", "x - 0 => x".into()));
}

#[test]
fn mistakes_name_their_place_and_cause() {
    let cases = [
        ("r: x + 0 => y", "y", "the pattern does not bind `y`"),
        ("r: x => x", "x", "a pattern must be an instruction"),
        ("r: and.nsw(x, y) => x", "and.nsw", "`and` cannot have the flag `nsw`"),
        ("r: frob(x) => x", "frob", "there is no operation `frob`"),
        ("r: sel(c, x) => x", "sel(c, x)", "`sel` takes 3 operands, not 2"),
        ("r: x + y && oneuse(x) => x", "oneuse", "a condition on profit goes after `cost`"),
        ("r: x + y && eq(x, 0) => y", "eq(x, 0)", "expected a condition on constants"),
        ("r: x & pow2(I) => x", "I", "must also stand alone"),
        ("r: eq(x:i8, y) => x", "x", "has type i8, but must have type i1"),
        ("r: fadd(x, y) => x", "fadd(x, y)", "ill-typed at every declared type"),
        ("r: x:M + 0 => x", "M", "`M` is not a type"),
        ("r: x + 0 => x for W in 0", "0", "expected a width from 1 to 256"),
        ("r: x + 0 => x for W in ,", "W in ,", "`W` needs at least one type"),
        ("r: x $ 0 => x", "$", "unexpected `$`"),
        ("x + 0 => x", "x + 0 => x", "starts with its name"),
    ];
    for (line, place, cause) in cases {
        let text = format!("for W in 1..8\n{line}");
        let error = read(&text).unwrap_err();
        assert!(
            text[error.span.clone()] == *place && error.message.contains(cause),
            "{line}: `{}`: {error}",
            &text[error.span.clone()]
        );
    }
}

#[test]
fn no_truncated_line_panics() {
    let lines = lockstep_rules::builtin_files()
        .into_iter()
        .flat_map(|(_, text)| text.lines())
        .filter(|line| line.contains("=>"))
        .step_by(7);
    let prefixes = lines.flat_map(|line| line.char_indices().map(|(end, _)| &line[..end]));
    let errors = prefixes
        .filter_map(|prefix| read(&format!("for W in 8\n{prefix}")).err().map(|error| (error, prefix.len() + 11)));
    assert!(
        errors.inspect(|(error, len)| assert!(error.span.start <= error.span.end && error.span.end <= *len)).count()
            > 100
    );
}
