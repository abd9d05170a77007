//! `lockstep compile --validate`: each pass, and then the encoded bytes. A function gets the worst of its verdicts.

use crate::{
    Status,
    arguments::Solving,
    opt::check_outcome,
    output::{Tally, render},
    workers::Workers,
};
use anyhow::Result;
use lockstep_ir::{GlobalId, Module, Name};
use lockstep_machine::Program;
use lockstep_opt::Outcome;
use lockstep_refine::{Finding, Verdict};
use std::{collections::BTreeMap, io::Write};

pub struct Validation {
    workers: Workers,
    /// For each function, the first of the passes that fared worst.
    passes: BTreeMap<Name, (&'static str, Verdict)>,
}

impl Validation {
    pub fn new(solving: &Solving) -> Result<Self> {
        Ok(Self { workers: Workers::new(solving.jobs, &solving.options())?, passes: BTreeMap::new() })
    }

    pub fn check_pass(&mut self, pass: &'static str, modules: [&Module; 2], outcome: &Outcome) {
        for Finding { name, verdict, .. } in check_outcome(modules, outcome, &self.workers) {
            if verdict.is_worse_than(self.passes.get(&name).map_or(&Verdict::Proved, |(_, worst)| worst)) {
                self.passes.insert(name, (pass, verdict));
            }
        }
    }

    /// Checks the code, and prints all verdicts.
    pub fn finish(mut self, program: &Program<'_>, module: &Module) -> Result<Status> {
        let functions: Vec<_> = program.functions().collect();
        let verdicts = self.workers.map(&functions, |&id| program.check(&mut self.workers.checker(), id));
        let name = |id: GlobalId| module.globals[id].name.clone();
        let mut rows: Vec<_> = functions
            .into_iter()
            .zip(verdicts)
            .map(|(id, it)| (name(id), Some(it), self.passes.remove(&name(id))))
            .collect();
        // A function that has no code any more may have been inlined.
        rows.extend(self.passes.into_iter().map(|(name, pass)| (name, None, Some(pass))));
        rows.extend(program.variable_findings().iter().map(|(id, verdict)| (name(*id), Some(verdict.clone()), None)));
        let mut tally = Tally::default();
        for (name, of_code, of_pass) in rows {
            let name = render::global(&name);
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
