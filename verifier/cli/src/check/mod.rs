//! `lockstep check`: files and functions are checked in parallel, and reported in order.

mod context;
mod inputs;
mod machine;
mod pairing;
mod passes;
mod report;
mod steps;
mod whole;

use crate::{Status, arguments::Check, compiler::Compiler, output::Evidence, workers::Workers};
use anyhow::{Context, Result};
pub use context::Sight;
pub use inputs::{Input, files_under};
use lockstep_ir::GlobalId;
use lockstep_refine::Subject;
pub use machine::Loaded;
pub use passes::pass_of;
use rayon::iter::{ParallelBridge, ParallelIterator};
pub use report::COLUMNS;
use report::{Report, Row};
use std::{
    sync::{Mutex, MutexGuard},
    time::{Duration, Instant},
};

struct Session<'a> {
    arguments: &'a Check,
    inputs: &'a [Input],
    compiler: Option<Compiler>,
    workers: Workers,
    report: Mutex<Report<'a>>,
}

/// One function to check against another.
struct Job<'a> {
    file: usize,
    /// Its place among the steps of a pipeline.
    step: Option<usize>,
    subjects: [Subject<'a>; 2],
    sight: Sight,
    time_limit: Duration,
}

pub fn check(arguments: &Check) -> Result<Status> {
    let compiler = Compiler::from_arguments(&arguments.outside)?;
    let mut inputs = inputs::gather(&arguments.files, compiler.is_some())?;
    inputs.extend(arguments.dumps.iter().map(|path| Input { source: path.clone(), target: None }));
    if let Some(folder) = &arguments.dump_smt {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let workers = Workers::new(arguments.solving.jobs, &arguments.options())?;
    let report = Mutex::new(Report::new(arguments, &inputs)?);
    let session = Session { arguments, inputs: &inputs, compiler, workers, report };
    let check_all = || (0..inputs.len()).par_bridge().try_for_each(|file| session.check_input(file));
    session.workers.pool.install(check_all)?;
    session.report().finish()
}

impl<'a> Session<'a> {
    fn report(&self) -> MutexGuard<'_, Report<'a>> {
        self.report.lock().expect("reporting does not panic")
    }

    fn check_input(&self, file: usize) -> Result<()> {
        let rows = match &self.compiler {
            _ if !self.arguments.dumps.is_empty() => self.check_dumps(file),
            _ if self.has_machine_code(&self.inputs[file]) => return self.check_machine_code(file),
            Some(Compiler::Opt(opt)) if self.arguments.each_pass || !opt.is_one_pass() => self.check_passes(file, opt),
            _ => return self.check_at_once(file),
        };
        match rows {
            Ok(rows) => self.report().add_all(file, rows),
            Err(error) => self.report().fail(file, error),
        }
    }

    fn check_at_once(&self, file: usize) -> Result<()> {
        let shard = self.arguments.shard;
        let modules = match self.inputs[file].load(&self.arguments.reading, self.compiler.as_ref()) {
            Ok(modules) => modules,
            Err(error) => return self.report().fail(file, error),
        };
        let (pairs, mut lone) = match pairing::pair_functions(&modules, self.arguments) {
            Ok(pairs) => pairs,
            Err(error) => return self.report().fail(file, error),
        };
        self.report().note_found(pairs.iter().flat_map(|pair| pair.names));
        let pairs: Vec<_> =
            pairs.into_iter().enumerate().filter(|(index, _)| shard.has(file + index)).map(|(_, pair)| pair).collect();
        lone.retain(|_| shard.has(file));
        self.check_pairs(file, &modules, &pairs, lone)
    }

    fn whole<'s>(&self, file: usize, subjects: [Subject<'s>; 2], sight: Sight) -> Job<'s> {
        Job { file, step: None, subjects, sight, time_limit: Duration::from_millis(self.arguments.solving.smt_to) }
    }

    fn check_function(&self, job: &Job<'_>) -> Result<Row> {
        let (mut checker, start, [source, target]) = (self.workers.checker(), Instant::now(), job.subjects);
        checker.options.time_limit = job.time_limit;
        let verdict = if self.arguments.bidirectional {
            checker.check_both_ways(source, target)
        } else {
            checker.check(source, target)
        };
        let (verdict, name) = (job.sight.temper(verdict, job.subjects), &source.module.globals[source.id].name);
        let row =
            Row { evidence: Evidence::of(&verdict, job.subjects), time: start.elapsed(), ..Row::new(name, verdict) };
        self.write_scripts((job.file, job.step), (source.id, name), checker.take_scripts()).map(|()| row)
    }

    fn write_scripts(
        &self,
        (file, step): (usize, Option<usize>),
        (id, function): (GlobalId, &str),
        scripts: Vec<String>,
    ) -> Result<()> {
        let Some(folder) = &self.arguments.dump_smt else { return Ok(()) };
        let plain = |text: &str| {
            text.chars().take(80).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect::<String>()
        };
        let stem = plain(&self.inputs[file].source.file_stem().unwrap_or_default().to_string_lossy());
        let step = step.map_or(String::new(), |step| format!("-step{step}"));
        let prefix = format!("{stem}.{}.{file}-{}{step}", plain(function), id.as_u32());
        scripts.iter().enumerate().try_for_each(|(query, script)| {
            let path = folder.join(format!("{prefix}-{query}.smt2"));
            std::fs::write(&path, script).with_context(|| format!("cannot write {}", path.display()))
        })
    }
}
