//! Float exceptions are compared as events, which can only prove. Copies of the functions without them go further.

use crate::{Subject, Verdict};
use lockstep_ir::{Function, Operand, Piece, Template, semantics::UNOBSERVED_EXCEPTIONS};
use std::sync::Arc;

/// `None` if no operation has one of these behaviours.
fn without_exceptions(subject: Subject<'_>, behaviours: &[&str]) -> Option<Function> {
    let position = |instruction: &_| {
        subject.module.exception_behaviour(instruction).filter(|(_, text)| behaviours.contains(text)).map(|(at, _)| at)
    };
    subject.function.body.as_ref()?.values.values().find_map(position)?;
    let pieces = vec![Piece::Text(format!("!\"{UNOBSERVED_EXCEPTIONS}\"").into())];
    let (mut copy, unobserved) = (subject.function.clone(), Arc::new(Template { pieces, operands: Vec::new() }));
    for instruction in copy.body.as_mut()?.values.values_mut() {
        if let Some(at) = position(instruction) {
            instruction.operands[at] = Operand::Metadata(unobserved.clone());
        }
    }
    Some(copy)
}

/// A verdict on functions that were `unknown`, if their exceptions were the only obstacle.
pub(crate) fn check_without_exceptions(
    [source, target]: [Subject<'_>; 2],
    check: &mut dyn FnMut([Subject<'_>; 2]) -> Verdict,
) -> Option<Verdict> {
    let silent = [source, target].map(|side| without_exceptions(side, &["fpexcept.strict", "fpexcept.maytrap"]));
    if silent.iter().all(Option::is_none) {
        return None;
    }
    // Values that differ do so whatever is raised.
    if let refuted @ Verdict::Refuted(_) = check([source.or_copy(&silent[0]), target.or_copy(&silent[1])]) {
        return Some(refuted);
    }
    // The source need not raise what it only may.
    let quieter = Some(without_exceptions(source, &["fpexcept.maytrap"])?);
    Some(check([source.or_copy(&quieter), target])).filter(Verdict::holds)
}
