//! Runs a pass that works on one function at a time, in named steps that can be counted and cut short.

use crate::{Outcome, PassError, Transform, Validator, editor::Editor};
use lockstep_ir::{Global, Module};
use std::collections::BTreeMap;

pub struct Steps {
    left: usize,
    firings: BTreeMap<&'static str, u64>,
}

impl Steps {
    /// Whether one more step may be made. The caller must then make it, and the function must be right after it.
    pub fn take(&mut self, name: &'static str) -> bool {
        let Some(left) = self.left.checked_sub(1) else { return false };
        self.left = left;
        *self.firings.entry(name).or_default() += 1;
        true
    }

    /// Whether `work` made a step.
    pub fn any_in(&mut self, work: impl FnOnce(&mut Self)) -> bool {
        let before = self.left;
        work(self);
        self.left < before
    }
}

pub struct EachFunction(pub fn(&mut Editor<'_>, &mut Steps));

impl Transform for EachFunction {
    fn run_up_to(&self, rewrites: usize, module: &mut Module, _: &mut Validator<'_>) -> Result<Outcome, PassError> {
        let (mut steps, mut changed) = (Steps { left: 0, firings: BTreeMap::new() }, Vec::new());
        for id in module.definitions().filter(|&id| may_change(&module.globals[id])).collect::<Vec<_>>() {
            let mut editor = Editor::new(module, id);
            steps.left = rewrites;
            changed.extend(steps.any_in(|steps| self.0(&mut editor, steps)).then_some(id));
            editor.finish();
        }
        Ok(Outcome { changed, firings: steps.firings.into_iter().map(|(name, count)| (name.into(), count)).collect() })
    }
}

/// Funclets, `callbr` and `blockaddress` restrict edits in ways that the IR keeps only as text. A coroutine may change
/// threads at a call.
fn may_change(global: &Global) -> bool {
    let Some(function) = global.function() else { return false };
    let mut instructions = function.body.iter().flat_map(|body| body.instructions());
    !global.details.block_address_taken
        && !["optnone", "naked", "presplitcoroutine"].iter().any(|name| function.attributes.has(name))
        && !instructions.any(|(_, it)| matches!(it.opcode.mnemonic(), "catchswitch" | "cleanuppad" | "callbr"))
}
