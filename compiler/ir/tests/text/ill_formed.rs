//! Each case in `corpora/syntax/ill-formed` is refused at the right place and for the right cause, and by LLVM too.
//!
//! Blank lines part the cases. The line after the fault is a comment with `^` under its first column, and the cause.

use crate::support::{assemble, corpus, position};

fn cases() -> Vec<String> {
    corpus("ill-formed").iter().flat_map(|(_, text)| text.split("\n\n").skip(1).map(String::from)).collect()
}

#[test]
fn the_error_has_the_place_and_the_cause() {
    let mut wrong = Vec::new();
    for case in cases() {
        let caret = case.find("^ ").unwrap();
        let (line, column) = position(&case, caret);
        // A comment's own `;` takes the first column, so `;^` points there.
        let expected = ((line - 1, if column == 2 { 1 } else { column }), case[caret + 2..].lines().next().unwrap());
        match lockstep_ir::read(&case) {
            Err(error) if (position(&case, error.span.start), &*error.message) == expected => {}
            Err(error) => wrong.push(format!("{case}\ngives at {:?}: {error}", position(&case, error.span.start))),
            Ok(_) => wrong.push(format!("{case}\nis accepted")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn llvm_refuses_each_case_too() {
    let accepted: Vec<_> = cases().into_iter().filter(|case| assemble(case).is_ok()).collect();
    assert!(accepted.is_empty(), "{}", accepted.join("\n\n"));
}
