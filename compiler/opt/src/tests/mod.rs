//! Tests that need the matcher or the combiner without the built-in rules.

mod combiner;
mod corpora;
mod facts;
mod globalopt;
mod matcher;

use crate::{Profile, analysis::Analysis, editor::Editor};
use lockstep_ir::Module;
use lockstep_rules::RuleIndex;

fn index(rules: &str) -> RuleIndex {
    RuleIndex::new(lockstep_rules::read(&format!("for W in 8 64\n{rules}")).expect("well-formed rules"))
}

fn module(text: &str) -> Module {
    lockstep_ir::read(text).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

/// A function around some code. `%n` and `%nv` are neither undef nor poison.
fn around(code: &str) -> String {
    format!(
        "define void @f(i8 %x, i8 %y, i8 noundef %n, i1 %c, i16 %wide, float %f, ptr %p, i64 %i,
                        <2 x i8> %v, <2 x i8> %w, <2 x i8> noundef %nv, <2 x i1> %cv, <2 x i64> %iv) {{
           {code}
           ret void
         }}
         declare i8 @get()"
    )
}

/// The name of the rule that matches `%r` in `@f`.
fn winner(rules: &str, text: &str) -> Option<String> {
    let (index, mut module) = (index(rules), module(text));
    let id = module.global("f").expect("@f");
    let editor = Editor::new(&mut module, id);
    let (root, _) = editor.body.instructions().find(|(_, it)| it.name.as_deref() == Some("r")).expect("%r");
    index
        .find(&Analysis { editor: &editor, profile: Profile::default() }, root)
        .map(|found| found.rule.name.to_string())
}

/// The rule, which need not be true, must match the first pieces of code and not the others.
#[track_caller]
fn assert_matches(rule: &str, matching: &[&str], others: &[&str]) {
    for (pieces, expected) in [(matching, true), (others, false)] {
        for code in pieces {
            assert_eq!(winner(&format!("t: {rule}"), &around(code)).is_some(), expected, "`{rule}` on `{code}`");
        }
    }
}
