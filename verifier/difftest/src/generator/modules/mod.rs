//! Random modules with private state, for passes that work across functions.
//!
//! A module is a few plots. Each adds a variable, and spreads its uses over the module's entry points in a way that
//! some rewrite looks for. Often one detail is off, so that the rewrite would be wrong.

mod pointers;
mod startup;
mod variables;
mod writer;

use super::{Batch, Generator};
use crate::{Dice, draws};
use lockstep_ir::Module;
use writer::Writer;

type Plot = fn(&mut Writer<'_, '_>);

const PLOTS: [(usize, Plot); 8] = [
    (4, variables::scalar),
    (2, variables::scratch),
    (3, variables::aggregate),
    (2, pointers::stored_once),
    (1, pointers::root),
    (4, pointers::allocated),
    (3, startup::constructors),
    (1, startup::exit_handler),
];

impl Generator {
    /// The same seed and number give the same batch on any machine.
    pub fn modules(&self, seed: u64, number: u64, count: usize) -> Batch {
        let wholes = draws(seed, number).take(count).map(|bytes| self.module(&mut Dice::new(&bytes))).collect();
        Batch { wholes, ..Batch::default() }
    }

    pub fn module(&self, dice: &mut Dice<'_>) -> Module {
        let plots = dice.pick(&[1, 1, 2, 3]);
        let mut writer = Writer::new(dice, self.stays_provable);
        (0..plots).for_each(|_| writer.dice.weighted(&PLOTS).expect("weights")(&mut writer));
        let text = writer.finish();
        lockstep_ir::read(&text).unwrap_or_else(|error| panic!("{} in a generated module:\n{text}", error.message))
    }
}
