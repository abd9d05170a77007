//! The `dce` pass: removes code that cannot run, and code whose result nothing needs.

use crate::{
    Pass,
    analysis::{effects::is_removable, order::Order},
    cleanup::{remove_unreachable_blocks, unneeded},
    editor::Editor,
    steps::{EachFunction, Steps},
};

pub const PASS: Pass = Pass::of_steps("dce", &[UNREACHABLE, UNUSED, CYCLE], |_| Box::new(EachFunction(run)));

const UNREACHABLE: &str = "dce.unreachable";
const UNUSED: &str = "dce.unused";
const CYCLE: &str = "dce.cycle";

fn run(editor: &mut Editor<'_>, steps: &mut Steps) {
    remove_unreachable_blocks(editor, steps, UNREACHABLE);
    let mut removable = editor.instructions_of(&Order::new(&editor.body).blocks);
    removable.retain(|&value| is_removable(editor, &editor.body.values[value]));
    let mut dead = unneeded(editor, &removable);
    for &value in dead.iter().rev() {
        if editor.use_count(value) == 0 && steps.take(UNUSED) {
            editor.remove(value);
        }
    }
    dead.retain(|&value| editor.home(value).is_some());
    if !dead.is_empty() && steps.take(CYCLE) {
        dead.into_iter().for_each(|value| editor.remove(value));
    }
}
