//! `lockstep compile --validate`: each pass, and then the encoded bytes. A function gets the worst of its verdicts.

use crate::{
    Status,
    arguments::Solving,
    opt::check_changed,
    output::{Tally, render},
    workers::Workers,
};
use anyhow::Result;
use lockstep_ir::{GlobalId, Module, display_name};
use lockstep_machine::Program;
use lockstep_refine::Verdict;
use std::{collections::BTreeMap, io::Write};

pub struct Validation {
    workers: Workers,
    /// For each function, the first of the passes that fared worst.
    passes: BTreeMap<GlobalId, (&'static str, Verdict)>,
}

impl Validation {
    pub fn new(solving: &Solving) -> Result<Self> {
        Ok(Self { workers: Workers::new(solving.jobs, &solving.options())?, passes: BTreeMap::new() })
    }

    pub fn check_pass(&mut self, pass: &'static str, before: &Module, after: &Module, changed: &[GlobalId]) {
        for (&id, verdict) in changed.iter().zip(check_changed(before, after, changed, &self.workers)) {
            if verdict.is_worse_than(self.passes.get(&id).map_or(&Verdict::Proved, |(_, worst)| worst)) {
                self.passes.insert(id, (pass, verdict));
            }
        }
    }

    /// Checks the code, and prints all verdicts.
    pub fn finish(mut self, program: &Program<'_>, module: &Module) -> Result<Status> {
        let functions: Vec<_> = program.functions().collect();
        let verdicts = self.workers.map(&functions, |&id| program.check(&mut self.workers.checker(), id));
        let mut rows: Vec<_> =
            functions.into_iter().zip(verdicts).map(|(id, it)| (id, Some(it), self.passes.remove(&id))).collect();
        // A function that has no code any more may have been inlined.
        rows.extend(self.passes.into_iter().map(|(id, pass)| (id, None, Some(pass))));
        rows.extend(program.variable_findings().iter().map(|(id, verdict)| (*id, Some(verdict.clone()), None)));
        let mut tally = Tally::default();
        for (id, of_code, of_pass) in rows {
            let name = format!("@{}", display_name(&module.globals[id].name));
            let of_pass = of_pass.map(|(pass, verdict)| (format!("{name} after {pass}"), verdict));
            // That the code is proved says little where a pass is not.
            let label = if of_pass.is_some() { format!("{name} from its optimised IR") } else { name };
            let mut worst = Verdict::Proved;
            for (label, verdict) in of_pass.into_iter().chain(of_code.map(|verdict| (label, verdict))) {
                write!(anstream::stderr(), "{}", render::verdict(&label, &verdict, false))?;
                worst = worst.worse(verdict);
            }
            tally.add(&worst);
        }
        writeln!(anstream::stderr(), "{tally}")?;
        Ok(tally.status(false))
    }
}
