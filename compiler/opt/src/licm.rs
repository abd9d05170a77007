//! The `licm` pass: computes before a loop what is the same in each iteration.

use crate::{
    Pass,
    analysis::{
        alias::{Aliases, Region, is_always_readable},
        effects::{MemoryOp, is_pure, is_speculatable},
        loops::{Loop, NaturalLoops},
    },
    cleanup::{drop_metadata, ends_in_branch, entries, set_entries},
    editor::Editor,
    steps::{EachFunction, Steps},
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, Instruction, Opcode, Value};

pub const PASS: Pass = Pass::of_steps("licm", &[PREHEADER, HOIST, LOAD], |_| Box::new(EachFunction(run)));

const PREHEADER: &str = "licm.preheader";
const HOIST: &str = "licm.hoist";
const LOAD: &str = "licm.load";

/// No load leaves a loop with more writes than this.
const MAX_WRITES: usize = 128;

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    let mut loops = NaturalLoops::new(editor);
    let aliases = Aliases::new(editor);
    if steps.any_in(|steps| add_preheaders(editor, steps, &aliases, &loops)) {
        editor.refresh();
        loops = NaturalLoops::new(editor);
    }
    for around in loops.inner_first(editor) {
        let Some(preheader) = around.preheader(editor) else { continue };
        let mut scan = Scan::new(editor, &aliases, &around);
        for value in editor.instructions_of(around.blocks) {
            if let Some(name) = scan.next(editor, value).filter(|name| steps.take(name)) {
                // What a load promises may have held only where it was.
                if name == LOAD && !scan.is_sure_to_run {
                    drop_metadata(&mut editor.body.values[value]);
                }
                editor.hoist(value, preheader);
            }
        }
        editor.tidy_block(preheader);
    }
}

/// Goes through the instructions of a loop in order.
struct Scan<'a> {
    aliases: &'a Aliases,
    around: &'a Loop<'a>,
    /// `None` if there are too many.
    writes: Option<Vec<Region>>,
    /// Whoever enters the loop gets to the current instruction.
    is_sure_to_run: bool,
}

impl<'a> Scan<'a> {
    fn new(editor: &Editor<'_>, aliases: &'a Aliases, around: &'a Loop<'a>) -> Self {
        let all =
            editor.instructions_of(around.blocks).into_iter().map(|value| aliases.footprint(editor, value).writes);
        let writes: Vec<_> = all.filter(|region| !region.is_nothing()).take(MAX_WRITES + 1).collect();
        Self { aliases, around, writes: (writes.len() <= MAX_WRITES).then_some(writes), is_sure_to_run: true }
    }

    /// The step that can move this instruction out.
    fn next(&mut self, editor: &Editor<'_>, value: Value) -> Option<&'static str> {
        let instruction = &editor.body.values[value];
        self.is_sure_to_run = self.is_sure_to_run
            && !instruction.opcode.is_terminator()
            && !self.aliases.footprint(editor, value).may_leave;
        if !instruction.operands.iter().all(|operand| self.around.is_invariant(editor, operand)) {
            return None;
        }
        if let (Opcode::Load(access), Some(MemoryOp::Load { address, ty })) =
            (&instruction.opcode, MemoryOp::of(editor, instruction))
        {
            let location = self.aliases.locate_value(editor, address, ty);
            let align = access.align.unwrap_or_else(|| editor.module.layout.abi_align(ty));
            let is_safe =
                self.is_sure_to_run || (is_always_readable(editor, &location, align) && !is_sanitized(editor));
            return (is_safe && !self.writes.as_ref()?.iter().any(|write| write.may_overlap(&location)))
                .then_some(LOAD);
        }
        (is_speculatable(editor, instruction) || (self.is_sure_to_run && is_pure(editor, instruction))).then_some(HOIST)
    }
}

/// A sanitizer would report a load that the source does not make.
fn is_sanitized(editor: &Editor<'_>) -> bool {
    editor.function().attributes.iter().any(|attribute| attribute.name.starts_with("sanitize_"))
}

/// Gives one to each loop that lacks it and has something to put there.
fn add_preheaders(editor: &mut Editor<'_>, steps: &mut Steps, aliases: &Aliases, loops: &NaturalLoops) {
    let mut preheaders = SecondaryMap::<Block, Option<Block>>::new();
    let wants_one = |around: &Loop<'_>| {
        let mut scan = Scan::new(editor, aliases, around);
        around.preheader(editor).is_none()
            && around.entries(editor).iter().all(|&from| ends_in_branch(editor, from))
            && editor.instructions_of(around.blocks).into_iter().any(|value| scan.next(editor, value).is_some())
    };
    let wanting: Vec<_> = loops.inner_first(editor).into_iter().filter(wants_one).collect();
    for around in wanting.iter().filter(|_| steps.take(PREHEADER)) {
        preheaders[around.header()] = Some(add_preheader(editor, around));
    }
    editor.body.order =
        editor.body.order.iter().flat_map(|&block| preheaders[block].into_iter().chain([block])).collect();
}

fn add_preheader(editor: &mut Editor<'_>, around: &Loop<'_>) -> Block {
    let header = around.header();
    let preheader = editor.add_block(header);
    let mut entering = around.entries(editor);
    entering.dedup();
    for from in entering {
        let branch = editor.terminator(from);
        editor.body.values[branch].blocks.iter_mut().filter(|to| **to == header).for_each(|to| *to = preheader);
    }
    for phi in editor.phis(header) {
        let (inside, outside): (Vec<_>, Vec<_>) =
            entries(editor, phi).into_iter().partition(|&(_, from)| around.contains(from));
        let mut initial = outside[0].0.clone();
        if outside.iter().any(|(input, _)| *input != initial) {
            let empty = Instruction::new(Opcode::Phi, editor.body.values[phi].ty.clone(), Vec::new());
            let merged = editor.code.insert(empty, editor.terminator(preheader));
            set_entries(editor, merged, outside);
            initial = merged.into();
        }
        set_entries(editor, phi, [(initial, preheader)].into_iter().chain(inside));
    }
    preheader
}
