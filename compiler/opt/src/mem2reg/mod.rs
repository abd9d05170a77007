//! The `mem2reg` pass: keeps in values what the function kept in stack objects whose addresses do not escape.

mod debug;
mod promote;
mod slices;
mod split;

use crate::{
    Pass,
    analysis::{alias::Aliases, stack::StackUses},
    editor::Editor,
    steps::{EachFunction, Steps},
};
use promote::Variable;
use slices::Slices;

pub const PASS: Pass = Pass::of_steps("mem2reg", &[SPLIT, PROMOTE], |_| Box::new(EachFunction(run)));

const SPLIT: &str = "mem2reg.split";
const PROMOTE: &str = "mem2reg.promote";

/// An object may become private when one that held its address is gone, or splittable when a copy of it is.
const MAX_ROUNDS: usize = 4;

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    for _ in 0..MAX_ROUNDS {
        let round = |steps: &mut Steps| {
            split_objects(editor, steps);
            let objects = editor.instructions(editor.body.entry()).filter_map(|value| Variable::of(editor, value));
            let variables: Vec<_> = objects.filter(|_| steps.take(PROMOTE)).collect();
            if !variables.is_empty() {
                promote::promote(editor, &variables);
            }
        };
        if !steps.any_in(round) {
            break;
        }
    }
}

fn split_objects(editor: &mut Editor<'_>, steps: &mut Steps) {
    let aliases = Aliases::new(editor);
    for object in editor.instructions_of(&[editor.body.entry()]) {
        if Variable::of(editor, object).is_none()
            && let Some(uses) = StackUses::of(editor, object)
            && let Some(slices) = Slices::of(editor, &aliases, object, &uses)
            && steps.take(SPLIT)
        {
            split::split(editor, object, &slices);
            uses.pointers.into_iter().chain([object]).for_each(|pointer| editor.remove(pointer));
        }
    }
    editor.tidy();
}
