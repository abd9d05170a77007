//! The readers and printers of IR and of rules.

use super::Violation;
use crate::{Batch, Dice, Generator, report::Kind};
use lockstep_ir::Module;
use lockstep_rules::{Rule, RuleIndex};
use std::ops::Range;

pub fn read_ir(bytes: &[u8]) -> Result<(), Violation> {
    let text = String::from_utf8_lossy(bytes);
    lockstep_ir::read(&text).map(drop).or_else(|error| lies_in(&text, &error.span, &error.message))
}

pub fn read_rules(bytes: &[u8]) -> Result<(), Violation> {
    let text = String::from_utf8_lossy(bytes);
    let rules = match lockstep_rules::read(&text) {
        Ok(rules) => rules,
        Err(error) => return lies_in(&text, &error.span, &error.message),
    };
    rules.iter().try_for_each(|rule| can_be_shown(&text, rule))?;
    RuleIndex::new(rules);
    Ok(())
}

/// Bytes that are no text drive the generator.
pub fn reprint(bytes: &[u8], generator: &Generator) -> Result<(), Violation> {
    let Ok(text) = str::from_utf8(bytes) else {
        let mut batch = Batch::default();
        generator.add_function(&mut batch, &mut Dice::new(bytes));
        return prints_the_same_again(&batch.module);
    };
    lockstep_ir::read(text).map_or(Ok(()), |module| prints_the_same_again(&module))
}

fn can_be_shown(text: &str, rule: &Rule) -> Result<(), Violation> {
    lies_in(text, &rule.span, &format!("the rule `{rule}`"))?;
    rule.ids().try_for_each(|id| lies_in(text, &rule[id].span, &format!("the part `{}`", rule.show(id))))
}

/// A diagnostic quotes its span, so that must also start and end between characters.
fn lies_in(text: &str, span: &Range<usize>, what: &str) -> Result<(), Violation> {
    let violation = || Violation::new(Kind::Crash, format!("the span {span:?} is not in the text: {what}"), "");
    text.get(span.clone()).map(drop).ok_or_else(violation)
}

fn prints_the_same_again(module: &Module) -> Result<(), Violation> {
    let first = module.to_string();
    let second = match lockstep_ir::read(&first) {
        Ok(module) => module.to_string(),
        Err(error) => {
            return Err(Violation::new(Kind::IllFormed, format!("the printed text does not read: {error}"), first));
        }
    };
    if first == second {
        return Ok(());
    }
    let evidence = format!("; first\n{first}\n; second\n{second}");
    Err(Violation::new(Kind::IllFormed, "the printed text prints differently when it is read again", evidence))
}
