//! The `combine` pass: applies rules and a few other local rewrites until none applies.

mod address;
mod select;

use crate::{
    Outcome, Pass, PassError, Profile, Settings, Transform, Validator,
    analysis::{Analysis, effects::is_plainly_removable},
    editor::Editor,
    excerpt::{Obligation, Proposal},
    fold::{commuted, fold, inputs},
};
use cranelift_entity::EntitySet;
use lockstep_ir::{Instruction, Module, Name, Operand, Value, cfg::Loops};
use lockstep_rules::{Operation, RuleIndex};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub const PASS: Pass = Pass {
    name: "combine",
    rules: lockstep_rules::builtin,
    validated_rewrites: &[
        select::PHI,
        select::EQ_TRUE,
        select::EQ_FALSE,
        select::DEAD_LANES,
        select::SHUFFLE,
        address::CONST_OFFSET,
    ],
    steps: &[],
    reads_profile: true,
    changes_modules: false,
    prepare,
};

/// A function that needs more rewrites than this for each instruction is taken to need endlessly many.
const REWRITES_PER_INSTRUCTION: usize = 32;
/// After that, the rules of this many more rewrites are blamed.
const WATCHED_REWRITES: usize = 500;

/// The rewrites that are not patterns, in the order in which they are tried.
const PROPOSERS: [fn(&mut Editor<'_>, Value) -> Option<Proposal>; 5] =
    [select::through_phi, select::equal_arms, select::dead_lanes, select::shuffle, address::constant_offset];

pub struct Combine {
    pub index: RuleIndex,
    pub profile: Profile,
}

fn prepare(settings: &Settings) -> Box<dyn Transform> {
    let builtin =
        lockstep_rules::builtin_files().into_iter().filter(|_| !settings.user_rules_only).map(|(_, text)| text);
    let index = RuleIndex::new(settings.user_rules.clone()).with_builtin(builtin, None);
    Box::new(Combine { index, profile: settings.profile })
}

impl Transform for Combine {
    fn run_up_to(
        &self,
        rewrites: usize,
        module: &mut Module,
        validator: &mut Validator<'_>,
    ) -> Result<Outcome, PassError> {
        let mut run = Run { pass: self, validator, verdicts: FxHashMap::default(), firings: FxHashMap::default() };
        let mut changed = Vec::new();
        for id in module.definitions().collect::<Vec<_>>() {
            if module.globals[id].function().is_some_and(|function| function.attributes.has("optnone")) {
                continue;
            }
            let mut editor = Editor::new(module, id);
            let result = run.reach_fixed_point(&mut editor, rewrites);
            editor.finish();
            changed.extend(result?.then_some(id));
        }
        Ok(Outcome::new(changed, run.firings))
    }
}

struct Run<'a, 'v> {
    pass: &'a Combine,
    validator: &'a mut Validator<'v>,
    /// By the text of the obligation, since real code asks the same question often.
    verdicts: FxHashMap<String, bool>,
    firings: FxHashMap<&'a str, u64>,
}

impl<'a> Run<'a, '_> {
    /// Whether anything changed. The worklist follows an edit to its neighbours; a further sweep finds what it made
    /// possible farther away, such as through known bits.
    fn reach_fixed_point(&mut self, editor: &mut Editor<'_>, allowed: usize) -> Result<bool, PassError> {
        let order = Loops::new(&editor.body).order;
        let limit = REWRITES_PER_INSTRUCTION * editor.body.values.len() + WATCHED_REWRITES;
        let (mut rewrites, mut suspects, mut queued) = (0, BTreeSet::<Name>::new(), EntitySet::new());
        loop {
            let before = rewrites;
            let all = order.iter().flat_map(|&block| &editor.body.blocks[block].instructions);
            let mut worklist: Vec<_> = all.rev().copied().collect();
            queued.extend(worklist.iter().copied());
            while let Some(value) = worklist.pop().filter(|_| rewrites < allowed) {
                queued.remove(value);
                let Some(name) = self.step(editor, value) else { continue };
                *self.firings.entry(name).or_default() += 1;
                rewrites += 1;
                if rewrites > limit && ![DEAD, FOLD, COMMUTE].contains(&name) {
                    suspects.insert(name.into());
                }
                if rewrites > limit + WATCHED_REWRITES && !suspects.is_empty() {
                    let function = editor.module.globals[editor.id].name.clone();
                    return Err(PassError::Cycle { function, rules: suspects.into_iter().collect() });
                }
                // What has just died goes first, so that it does not count as a user.
                let touched = std::mem::take(&mut editor.touched);
                worklist.extend(touched.iter().rev().filter(|&&value| queued.insert(value)));
                worklist.extend(touched.iter().filter(|&&value| editor.use_count(value) == 0));
            }
            if rewrites == before {
                return Ok(rewrites > 0);
            }
            editor.tidy();
        }
    }

    /// Applies at most one rewrite to an instruction, and gives its name.
    fn step(&mut self, editor: &mut Editor<'_>, value: Value) -> Option<&'a str> {
        let instruction = &editor.body.values[value];
        if !editor.is_reachable(value) || instruction.ty == lockstep_ir::Type::Void {
            None
        } else if editor.use_count(value) == 0 && is_plainly_removable(editor, instruction) {
            editor.remove(value);
            Some(DEAD)
        } else if let Some(constant) = fold(editor, instruction) {
            editor.replace(value, &Operand::Constant(constant));
            Some(FOLD)
        } else if let Some(commuted) = with_constant_on_the_right(editor.module, instruction) {
            let draft = editor.draft(commuted);
            substitute(editor, value, &[(draft, value)], &Operand::Local(draft));
            Some(COMMUTE)
        } else {
            self.apply_rule(editor, value).or_else(|| self.apply_proposal(editor, value))
        }
    }

    fn apply_rule(&self, editor: &mut Editor<'_>, root: Value) -> Option<&'a str> {
        let found = self.pass.index.find(&Analysis { editor, profile: self.pass.profile }, root)?;
        let (name, mut drafts) = (&*found.rule.name, Vec::new());
        let result = found.build(&mut |operation, flags, ty, operands| {
            let instruction = match operation {
                Operation::Instruction(opcode) => Instruction::new(opcode.clone(), ty, operands),
                Operation::Intrinsic(name) => editor.intrinsic_call(name, ty, operands),
                Operation::Helper(_) | Operation::Node(_) => unreachable!("a rule on IR builds only IR"),
            };
            let draft = editor.draft(Instruction { flags, ..instruction });
            drafts.push((draft, root));
            Operand::Local(draft)
        });
        substitute(editor, root, &drafts, &result);
        Some(name)
    }

    fn apply_proposal(&mut self, editor: &mut Editor<'_>, root: Value) -> Option<&'a str> {
        for propose in PROPOSERS {
            let Some(proposal) = propose(editor, root) else { continue };
            let obligation = Obligation::new(Analysis { editor, profile: self.pass.profile }, root, &proposal);
            let is_proved = |obligation: Obligation| {
                *self.verdicts.entry(obligation.module.to_string()).or_insert_with(|| (self.validator)(&obligation))
            };
            if obligation.is_some_and(is_proved) {
                substitute(editor, root, &proposal.drafts, &proposal.result);
                return Some(proposal.name);
            }
            proposal.drafts.iter().for_each(|&(draft, _)| editor.discard(draft));
        }
        None
    }
}

const DEAD: &str = "combine.dead";
const FOLD: &str = "combine.fold";
const COMMUTE: &str = "combine.commute";

/// Places each draft before its anchor, and has `result` stand for `root`. A new result inherits the name.
fn substitute(editor: &mut Editor<'_>, root: Value, drafts: &[(Value, Value)], result: &Operand) {
    for &(draft, anchor) in drafts {
        editor.place(draft, anchor);
        if *result == Operand::Local(draft) {
            editor.body.values[draft].name = editor.body.values[root].name.clone();
        }
    }
    editor.replace(root, result);
}

fn with_constant_on_the_right(module: &Module, instruction: &Instruction) -> Option<Instruction> {
    let [Operand::Constant(_), Operand::Local(_)] = inputs(instruction) else { return None };
    commuted(module, instruction)
}
