//! The gate for an outside compiler: each pass is run by itself on each file, and every function is validated.

use super::{Finding, Session, lit};
use crate::{
    arguments::{Machine, Outside},
    check::{Input, Loaded, Sight, files_under, pass_of},
    compiler::{Compiler, pipeline},
    load::{Source, display_path},
    output::Evidence,
};
use anyhow::{Result, bail};
use lockstep_refine::{ModuleCheck, Subject, Verdict};
use std::path::{Path, PathBuf};

/// The line of a compiler that is a command.
const TRANSFORM: &str = "transform";
const LLC: &str = "llc";

/// One run of `opt`.
struct Job<'a> {
    path: &'a Path,
    /// How reports name the file: relative to its folder on the command line, so that a baseline travels.
    label: String,
    options: Vec<String>,
}

impl Job<'_> {
    fn failure(&self, error: &anyhow::Error) -> Vec<Finding> {
        vec![Finding::timed("file", &self.label, "", || Verdict::Error(format!("{error:#}")))]
    }
}

pub(super) fn gate(session: &mut Session<'_>) -> Result<()> {
    let arguments = session.arguments;
    let mut files = Vec::new();
    for root in &arguments.files {
        let base = if arguments.files.len() == 1 && root.is_dir() { root } else { Path::new("") };
        files.extend(
            files_under(root)?.into_iter().map(|path| (display_path(path.strip_prefix(base).unwrap_or(&path)), path)),
        );
    }
    let mut passes: Vec<(String, Vec<Job<'_>>)> = pipeline::parts(
        arguments
            .transform
            .as_ref()
            .map(|_| TRANSFORM)
            .or(arguments.llc.as_ref().map(|_| LLC))
            .or(arguments.passes.as_deref())
            .unwrap_or_default(),
    )
    .map(|pass| (pass.into(), Vec::new()))
    .collect();
    let mut without_runs = 0;
    for (label, path) in &files {
        if !arguments.lit {
            passes.iter_mut().for_each(|(_, jobs)| jobs.push(Job { path, label: label.clone(), options: Vec::new() }));
            continue;
        }
        let invocations = lit::invocations(&Source::open(path, &arguments.reading)?.text);
        without_runs += usize::from(invocations.is_empty());
        for lit::Invocation { passes: pass, options } in invocations {
            let label = [label.clone()].iter().chain(&options).map(String::as_str).collect::<Vec<_>>().join(" ");
            let known = passes
                .iter()
                .position(|(known, _)| *known == pass)
                .unwrap_or_else(|| (passes.len(), passes.push((pass, Vec::new()))).0);
            passes[known].1.push(Job { path, label, options });
        }
    }
    if let Some(name) =
        arguments.only.iter().find(|name| *name != super::reports::LINE && passes.iter().all(|(pass, _)| pass != *name))
    {
        bail!("--pass={name} is none of the passes to gate");
    }
    let machine = Machine {
        llc: arguments.llc.clone(),
        llc_arg: arguments.llc_arg.clone(),
        mtriple: arguments.mtriple.clone(),
        mattr: arguments.mattr.clone(),
    };
    let outside = Outside { transform: arguments.transform.clone(), machine, ..Outside::default() };
    let (command, machine) = (Compiler::from_arguments(&outside)?, &outside.machine);
    let program = if command.is_some() { PathBuf::new() } else { Compiler::find_opt(arguments.opt.as_deref())? };
    for (pass, jobs) in passes.iter().filter(|(pass, _)| arguments.wants(pass)) {
        let run = |job: &Job<'_>| {
            if machine.llc.is_some() || machine.mtriple.is_some() {
                return validate_code(session, job, machine, command.as_ref())
                    .unwrap_or_else(|error| job.failure(&error));
            }
            let options = arguments.opt_arg.iter().chain(&job.options).cloned();
            validate(session, job, &command.clone().unwrap_or_else(|| Compiler::opt(program.clone(), options, pass)))
        };
        let findings: Vec<_> = session.map(jobs, run).into_iter().flatten().collect();
        session.conclude(pass, &findings)?;
    }
    if without_runs > 0 {
        session.output().print(&format!(
            "{without_runs} of {} files have no RUN line that runs passes of opt on the file\n",
            files.len()
        ))?;
    }
    Ok(())
}

fn validate(session: &Session<'_>, job: &Job<'_>, compiler: &Compiler) -> Vec<Finding> {
    let modules =
        match (Input { source: job.path.into(), target: None }).load(&session.arguments.reading, Some(compiler)) {
            Ok(modules) => modules,
            Err(error) => return job.failure(&error),
        };
    let (source, target) = (&modules.source, modules.target.as_ref().expect("the compiler's output"));
    let finding = |mut found: lockstep_refine::Finding| {
        let is_function = Subject::named(source, &found.name).and(Subject::named(target, &found.name)).is_some();
        if let (Some(alone), Compiler::Opt(opt)) = (found.alone.take(), compiler)
            && pass_of(opt, &modules.text.text, &[found.name.to_string()])
                .is_some_and(|(_, sight)| sight == Sight::Function)
        {
            found.verdict = Verdict::Refuted(alone);
        }
        Finding::of(if is_function { "function" } else { "global" }, &job.label, [source, target], found)
    };
    ModuleCheck::new(source, target).run(&session.workers, Vec::new()).into_iter().map(finding).collect()
}

fn validate_code(
    session: &Session<'_>,
    job: &Job<'_>,
    flags: &Machine,
    compiler: Option<&Compiler>,
) -> Result<Vec<Finding>> {
    let input = Input { source: job.path.into(), target: None };
    let loaded = Loaded::new(&input, &session.arguments.reading, flags, compiler)?;
    let (program, module) = (loaded.program()?, &loaded.module);
    let mut findings = session.map(&Vec::from_iter(program.functions()), |&id| {
        let check = || program.check(&mut session.workers.checker(), id);
        let finding = Finding::timed("function", &job.label, &module.globals[id].name, check);
        let texts = || [module.display_global(id).to_string(), program.listing(id)];
        Finding { evidence: Evidence::of_texts(&finding.verdict, texts), ..finding }
    });
    let variables = program.variable_findings().iter();
    findings.extend(
        variables.map(|(id, it)| Finding::timed("global", &job.label, &module.globals[*id].name, || it.clone())),
    );
    Ok(findings)
}
