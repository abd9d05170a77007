//! `lockstep check`: files and functions are checked in parallel, and reported in order.

mod blame;
mod inputs;
mod pairing;
mod report;

use crate::{Status, arguments::Check, compiler::Compiler, output::Evidence, workers::Workers};
use anyhow::{Context, Result};
use inputs::Modules;
pub use inputs::{Input, files_under};
use lockstep_refine::Verdict;
use pairing::FunctionPair;
use rayon::iter::{ParallelBridge, ParallelIterator};
pub use report::COLUMNS;
use report::{Report, Row};
use std::{
    sync::{Mutex, MutexGuard},
    time::Instant,
};

struct Session<'a> {
    arguments: &'a Check,
    compiler: Option<Compiler>,
    workers: Workers,
    report: Mutex<Report<'a>>,
}

pub fn check(arguments: &Check) -> Result<Status> {
    let compiler = Compiler::from_arguments(&arguments.outside)?;
    let inputs = inputs::gather(&arguments.files, compiler.is_some())?;
    if let Some(folder) = &arguments.dump_smt {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let workers = Workers::new(arguments.solving.jobs, &arguments.options())?;
    let session = Session { arguments, compiler, workers, report: Mutex::new(Report::new(arguments, &inputs)?) };
    let check_all =
        || inputs.iter().enumerate().par_bridge().try_for_each(|(index, input)| session.check_input(index, input));
    session.workers.pool.install(check_all)?;
    session.report().finish()
}

impl<'a> Session<'a> {
    fn report(&self) -> MutexGuard<'_, Report<'a>> {
        self.report.lock().expect("reporting does not panic")
    }

    fn check_input(&self, file: usize, input: &Input) -> Result<()> {
        let shard = self.arguments.shard;
        let modules = match input.load(&self.arguments.reading, self.compiler.as_ref()) {
            Ok(modules) => modules,
            Err(error) => return self.report().fail(file, error),
        };
        let pairs = match pairing::pair_functions(&modules, self.arguments) {
            Ok(pairs) => pairs,
            Err(error) => return self.report().fail(file, error),
        };
        self.report().note_found(pairs.iter().flat_map(|pair| pair.names));
        let pairs: Vec<_> =
            pairs.into_iter().enumerate().filter(|(index, _)| shard.has(file + index)).map(|(_, pair)| pair).collect();
        let is_whole_module =
            self.arguments.functions.is_empty() && self.arguments.src_fn.is_none() && self.arguments.tgt_fn.is_none();
        let target = modules.target.as_ref().filter(|_| is_whole_module && shard.has(file));
        let findings = target.map_or_else(Vec::new, |target| lockstep_refine::check_globals(&modules.source, target));

        self.report().expect(file, pairs.len() + findings.len())?;
        for (index, (name, verdict)) in findings.into_iter().enumerate() {
            self.report().add(file, pairs.len() + index, Row::new(name, verdict))?;
        }
        pairs.iter().enumerate().par_bridge().try_for_each(|(index, pair)| {
            let row = self.check_pair(&modules, pair, input, file)?;
            self.report().add(file, index, row)
        })
    }

    fn check_pair(&self, modules: &Modules, pair: &FunctionPair<'_>, input: &Input, file: usize) -> Result<Row> {
        let mut checker = self.workers.checker();
        let start = Instant::now();
        let [source, target] = pair.subjects;
        let verdict = if self.arguments.bidirectional {
            checker.check_both_ways(source, target)
        } else {
            checker.check(source, target)
        };
        let mut row = Row { evidence: Evidence::of(&verdict, pair.subjects), ..Row::new(pair.names[0], verdict) };
        let scripts = checker.take_scripts();
        if let (Verdict::Refuted(_), Some(Compiler::Opt(opt))) = (&row.verdict, &self.compiler) {
            blame::find_pass(opt, &modules.text, source, &mut checker, &mut row);
            checker.take_scripts();
        }
        row.time = start.elapsed();
        for (folder, (query, script)) in self
            .arguments
            .dump_smt
            .iter()
            .flat_map(|folder| scripts.iter().enumerate().map(move |script| (folder, script)))
        {
            let plain = |text: &str| {
                text.chars().take(80).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect::<String>()
            };
            let stem = input.source.file_stem().unwrap_or_default().to_string_lossy();
            let path = folder.join(format!(
                "{}.{}.{}-{}-{query}.smt2",
                plain(&stem),
                plain(&row.function),
                file,
                pair.subjects[0].id.as_u32()
            ));
            std::fs::write(&path, script).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(row)
    }
}
