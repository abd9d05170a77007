//! `lockstep fuzz`: threads test numbered batches, whose results are filed in order.
//!
//! So the report does not depend on `--jobs`, and one number says how far a campaign has come.

mod corpus;
mod ledger;
mod summary;

use crate::{
    Status,
    arguments::{Reading, Shard},
    compiler::{Reach, Selected, Selection},
    interrupt::Interrupt,
    workers::job_count,
};
use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use corpus::Corpus;
use ledger::Ledger;
use lockstep_difftest::{Batch, Dialect, Generator, Progress, report::Report};
use lockstep_refine::Checker;
use std::{
    num::NonZeroUsize,
    path::PathBuf,
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

/// Enough that starting an outside compiler is a small part of the work. Campaigns are resumed by batch, so a change
/// to this changes their format.
const FUNCTIONS_PER_BATCH: usize = 250;
/// Each needs a run of the compiler to itself.
const MODULES_PER_BATCH: usize = 25;
/// Where the compiler has passes of both kinds, the last of so many batches is of modules.
const BATCHES_PER_ROUND: u64 = 8;
const STACK_BYTES: usize = 8 << 20;

#[derive(Args)]
#[command(after_help = "\
Examples:
  lockstep fuzz --seconds=60 --out=findings                           Lockstep's own compiler
  lockstep fuzz --seconds=600 --out=findings --opt=opt-22 --passes=instcombine
  lockstep fuzz --seconds=600 --out=findings --opt=opt-22 --passes=globalopt
  lockstep fuzz --out=findings --llc=llc-22 --mtriple=riscv64 --mattr=+m --qemu
  lockstep fuzz --out=findings --transform='mycc {in} -o {out}' --corpus=tests/

The same command goes on where it stopped. The exit status is 1 if this run saw a bug, 3 if it decided nothing.")]
pub struct Fuzz {
    /// The folder for bugs.csv, the reproducers and the campaign's state
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Start nothing new after this long [default: run until interrupted]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    seconds: Option<u64>,
    /// Stop when the campaign has this many functions, rounded up to whole batches
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    functions: Option<u64>,
    /// Stop at the first bug
    #[arg(long)]
    fail_fast: bool,
    /// Decides which functions are tested
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Also mutate the functions of these IR files, or folders of them (repeatable)
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    /// Test whole modules with private state, and not functions [default: for globalopt alone]
    #[arg(long, conflicts_with_all = ["corpus", "mtriple"])]
    modules: bool,
    /// Test part I of N of the campaign, counting from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Write each batch of functions into this folder
    #[arg(long, value_name = "DIR")]
    save_inputs: Option<PathBuf>,
    /// Batches to test at once [default: the number of cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    selection: Selection,
    /// The time limit for one function, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 50, value_parser = value_parser!(u64).range(1..), help_heading = "Proof")]
    smt_to: u64,
}

struct Campaign<'a> {
    arguments: &'a Fuzz,
    selected: &'a Selected,
    generator: &'a Generator,
    corpus: Corpus,
    interrupt: Interrupt,
    deadline: Option<Instant>,
    /// How many batches of this shard have been started.
    started: AtomicU64,
    ledger: Mutex<Ledger>,
}

pub fn fuzz(arguments: &Fuzz) -> Result<Status> {
    let (start, interrupt) = (Instant::now(), Interrupt::watch()?);
    let selected = arguments.selection.select(&interrupt)?;
    let dialect = selected.dialect()?;
    let wants_modules = arguments.modules || selected.reach == Reach::Modules;
    ensure!(
        !wants_modules || dialect >= Dialect::OpaquePointers,
        "whole modules need opaque pointers; the compiler reads {dialect}"
    );
    let generator = Generator::new(dialect, !arguments.selection.disable_undef_input, selected.user_rules.clone());
    let generator = if selected.is_back_end { generator.for_back_end() } else { generator };
    let corpus = Corpus::read(&arguments.corpus, &arguments.reading)?;
    for folder in [&arguments.out].into_iter().chain(&arguments.save_inputs) {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let report = Report::create(&arguments.out)?;
    let progress = Progress::open(&arguments.out, arguments.description(&selected))?;
    summary::announce(&selected.compiler().identity(), dialect, &progress)?;
    let campaign = Campaign {
        arguments,
        selected: &selected,
        generator: &generator,
        corpus,
        interrupt,
        deadline: arguments.seconds.and_then(|seconds| start.checked_add(Duration::from_secs(seconds))),
        started: progress.batches.into(),
        ledger: Ledger::new(report, progress, start).into(),
    };
    let outcome = std::thread::scope(|scope| {
        let work = || campaign.work().inspect_err(|_| campaign.interrupt.raise());
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let threads: Vec<_> = (0..job_count(arguments.jobs)).map(spawn).collect::<Result<_, _>>()?;
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let status =
        summary::conclude(&campaign.ledger(), &generator, !selected.compiler().is_a_process() && !selected.is_back_end);
    outcome.and(status)
}

impl Fuzz {
    /// Two runs with the same description are one campaign.
    fn description(&self, selected: &Selected) -> String {
        let corpus = self
            .corpus
            .iter()
            .map(|path| format!("--corpus={}", std::path::absolute(path).unwrap_or_default().display()));
        let undef = self.selection.disable_undef_input.then(|| "--disable-undef-input".into());
        let modules = self.modules.then(|| "--modules".into());
        let own = [format!("--seed={}", self.seed), format!("--shard={}", self.shard)]
            .into_iter()
            .chain(corpus)
            .chain(undef)
            .chain(modules);
        own.chain(selected.compiler().identity().flags).chain(selected.flags.clone()).collect::<Vec<_>>().join(" ")
    }
}

impl Campaign<'_> {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().expect("filing does not panic")
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn work(&self) -> Result<()> {
        let arguments = self.arguments;
        let mut checker = Checker::new(arguments.selection.options(arguments.smt_to));
        let batches = arguments.functions.map_or(u64::MAX, |functions| functions.div_ceil(FUNCTIONS_PER_BATCH as u64));
        let has_failed = || arguments.fail_fast && self.ledger().has_seen_a_bug();
        while !(self.is_late() || self.interrupt.is_raised() || has_failed()) {
            let position = self.started.fetch_add(1, Ordering::Relaxed);
            let number = arguments.shard.nth(position);
            if number >= batches {
                break;
            }
            let batch = self.batch(number)?;
            let is_late = || arguments.fail_fast || self.is_late();
            let outcome = self.selected.oracles(&mut checker).test(&batch, &|id| self.ledger().knows(id), &is_late);
            // The signal may have reached the solver too, so the verdicts of this batch cannot be trusted.
            if self.interrupt.is_raised() {
                break;
            }
            let mut outcome = outcome?;
            outcome.sightings.iter_mut().for_each(|sighting| sighting.bug.seed = arguments.seed.to_string());
            self.ledger().file(position, outcome)?;
        }
        Ok(())
    }

    fn batch(&self, number: u64) -> Result<Batch> {
        let seed = self.arguments.seed;
        let is_of_modules = match self.selected.reach {
            _ if self.arguments.modules => true,
            Reach::Functions => false,
            Reach::Modules => true,
            Reach::Both => number % BATCHES_PER_ROUND == BATCHES_PER_ROUND - 1,
        };
        let batch = match self.corpus.module_for(number) {
            None if is_of_modules => self.generator.modules(seed, number, MODULES_PER_BATCH),
            Some(module) => self.generator.mutants(module, seed, number, FUNCTIONS_PER_BATCH),
            None => self.generator.batch(seed, number, FUNCTIONS_PER_BATCH),
        };
        if let Some(folder) = &self.arguments.save_inputs {
            let functions = (!batch.functions.is_empty()).then(|| (String::new(), &batch.module));
            let wholes = batch.wholes.iter().enumerate().map(|(position, module)| (format!("-{position:02}"), module));
            for (suffix, module) in functions.into_iter().chain(wholes) {
                crate::opt::write_module(module, Some(&folder.join(format!("{seed}-{number:06}{suffix}.ll"))))?;
            }
        }
        Ok(batch)
    }
}
