//! The user's own IR, as material for the mutator.

use crate::{arguments::Reading, check::files_under, load::Source};
use anyhow::{Result, ensure};
use lockstep_difftest::without_debug_info;
use lockstep_ir::Module;
use std::{io::Write, path::PathBuf};

/// With a corpus, one batch in this many still comes from the generator.
const PERIOD: u64 = 4;

pub(super) struct Corpus(Vec<Module>);

impl Corpus {
    /// A file that cannot be read is named and left out, since folders of tests hold ill-formed ones on purpose.
    pub fn read(paths: &[PathBuf], reading: &Reading) -> Result<Self> {
        let mut modules = Vec::new();
        for root in paths {
            let before = modules.len();
            ensure!(root.exists(), "there is no corpus {}", root.display());
            for path in files_under(root)? {
                match Source::open(&path, reading).and_then(|source| source.parse()) {
                    Ok(module) => modules.extend(module.definitions().next().map(|_| without_debug_info(&module))),
                    Err(error) => writeln!(anstream::stderr(), "left out of the corpus: {error:#}")?,
                }
            }
            ensure!(modules.len() > before, "the corpus {} defines no function", root.display());
        }
        Ok(Self(modules))
    }

    /// The files take turns.
    pub fn module_for(&self, batch: u64) -> Option<&Module> {
        let turn = (batch - batch / PERIOD).checked_rem(self.0.len() as u64)?;
        (batch % PERIOD != PERIOD - 1).then(|| &self.0[turn as usize])
    }
}
