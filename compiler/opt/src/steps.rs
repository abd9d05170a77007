//! Runs a pass that works on one function at a time, in named steps that can be counted and cut short.

use crate::{Outcome, PassError, Transform, Validator, editor::Editor};
use lockstep_ir::{Global, GlobalId, Module};
use std::collections::BTreeMap;

pub struct Steps {
    left: usize,
    firings: BTreeMap<&'static str, u64>,
}

impl Steps {
    pub fn new(left: usize) -> Self {
        Self { left, firings: BTreeMap::new() }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    pub fn into_outcome(self, changed: Vec<GlobalId>) -> Outcome {
        Outcome::new(changed, self.firings)
    }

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
        Ok(each_function(rewrites, module, |module, id, steps| {
            let mut editor = Editor::new(module, id);
            self.0(&mut editor, steps);
            editor.finish();
        }))
    }
}

/// Gives each function that may be changed to `work`, with at most `rewrites` steps.
pub fn each_function(
    rewrites: usize,
    module: &mut Module,
    work: impl Fn(&mut Module, GlobalId, &mut Steps),
) -> Outcome {
    let (mut steps, mut changed) = (Steps::new(0), Vec::new());
    for id in module.definitions().filter(|&id| may_change(&module.globals[id])).collect::<Vec<_>>() {
        steps.left = rewrites;
        changed.extend(steps.any_in(|steps| work(module, id, steps)).then_some(id));
    }
    steps.into_outcome(changed)
}

pub fn may_change(global: &Global) -> bool {
    is_plain(global) && global.function().is_some_and(|it| !it.attributes.has("optnone"))
}

/// Funclets, `callbr` and `blockaddress` restrict edits in ways that the IR keeps only as text. A coroutine may change
/// threads at a call.
pub fn is_plain(global: &Global) -> bool {
    let Some(function) = global.function() else { return false };
    let mut instructions = function.body.iter().flat_map(|body| body.instructions());
    !global.details.block_address_taken
        && !["naked", "presplitcoroutine"].iter().any(|name| function.attributes.has(name))
        && !instructions.any(|(_, it)| matches!(it.opcode.mnemonic(), "catchswitch" | "cleanuppad" | "callbr"))
}
