//! The rows of a file that is checked pass by pass: from the dumps that `opt` is asked for, or from those of a build.

use super::{
    Session,
    context::Sight,
    report::Row,
    steps::{Histories, Pipeline},
};
use crate::{
    compiler::Opt,
    dumps::{Dump, Log, Title},
};
use anyhow::Result;
use lockstep_ir::{Module, Name};
use lockstep_refine::{ModuleCheck, Subject};
use std::{collections::HashMap, sync::Arc};

impl Session<'_> {
    pub(super) fn check_passes(&self, file: usize, opt: &Opt) -> Result<Vec<Row>> {
        let modules = self.inputs[file].load(&self.arguments.reading, self.compiler.as_ref())?;
        // The chain ends in the real output, so no proof depends on the dumps being complete.
        let output = modules.target.map(|module| Dump { titles: vec![Title::of_module(opt.passes())], module });
        let dumps = opt.dumps(&modules.text.text, &self.arguments.functions)?.chain(output);
        let sight = if opt.analyses_globals() { Sight::Variables } else { Sight::Function };
        self.check_module(file, modules.source, sight, dumps.map(Ok))
    }

    pub(super) fn check_dumps(&self, file: usize) -> Result<Vec<Row>> {
        let (mut log, mut rows) = (Log::open(&self.inputs[file].source)?, Vec::new());
        while let Some(first) = log.next_module()? {
            rows.extend(self.check_module(file, first.read()?.module, Sight::Variables, log.rest_of_module(first))?);
        }
        Ok(rows)
    }

    fn check_module(
        &self,
        file: usize,
        start: Arc<Module>,
        sight: Sight,
        dumps: impl Iterator<Item = Result<Dump>> + Send,
    ) -> Result<Vec<Row>> {
        let mut names: Vec<Name> = start.definitions().map(|id| start.globals[id].name.clone()).collect();
        let positions: HashMap<Name, usize> = names.iter().cloned().zip(0..).collect();
        let wants = |name: &str| {
            (self.arguments.functions.is_empty() || self.arguments.functions.iter().any(|wanted| wanted == name))
                && self.arguments.shard.has(file + positions.get(name).unwrap_or(&0))
        };
        self.report().note_found(names.iter().map(|name| &**name));
        let pipeline = Pipeline {
            start: start.clone(),
            sight,
            checks_callers: self.arguments.functions.is_empty(),
            wants: &wants,
        };
        let Histories { end, mut by_function, has_module_steps } = self.follow(file, &pipeline, dumps)?;

        let mut added: Vec<_> = by_function.keys().filter(|name| !positions.contains_key(*name)).cloned().collect();
        added.sort_by_key(|name| (by_function[name].start(), name.clone()));
        self.report().note_found(added.iter().map(|name| &**name));
        // A function that was inlined and deleted keeps its row, since its callers' steps build on its own.
        names.retain(|name| wants(name) && (by_function.contains_key(name) || Subject::named(&end, name).is_some()));
        names.extend(added);
        let histories: Vec<_> = names.iter().map(|name| (name, by_function.remove(name).unwrap_or_default())).collect();
        if self.arguments.each_pass {
            return Ok(histories.into_iter().flat_map(|(_, history)| history.into_rows()).collect());
        }
        // Where state was rewritten on the way, one function's first and last version cannot be compared alone.
        let is_plain = ModuleCheck::new(&start, &end).is_plain();
        let rows = self.workers.map_owned(histories, |(name, history)| {
            history.conclude(name, |sight| {
                let sides = Subject::named(&start, name).zip(Subject::named(&end, name));
                let row = sides.map(|sides| self.check_function(&self.whole(file, sides.into(), sight))).transpose()?;
                Ok(row.filter(|row| row.is_refuted() || (is_plain && !has_module_steps)))
            })
        });
        rows.into_iter().collect()
    }
}

/// The name of the one pass that changed these functions, or the module, and how much it sees.
pub fn pass_of(opt: &Opt, text: &str, functions: &[String]) -> Option<(String, Sight)> {
    let title = opt.dumps(text, functions).ok()?.next()?.titles.pop()?;
    Some((title.pass, if title.function.is_some() { Sight::Function } else { Sight::Module }))
}
