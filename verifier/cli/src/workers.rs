//! The threads of a run, each with a checker of its own.

use anyhow::Result;
use lockstep_refine::{Checker, Checkers, Options};
use rayon::{
    ThreadPool, ThreadPoolBuilder,
    iter::{ParallelBridge, ParallelIterator},
};
use std::{
    num::NonZeroUsize,
    sync::{Mutex, MutexGuard},
};

const MAX_JOBS: usize = 1024;

pub fn job_count(asked: Option<NonZeroUsize>) -> usize {
    asked.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(MAX_JOBS)
}

pub struct Workers {
    pub pool: ThreadPool,
    checkers: Vec<Mutex<Checker>>,
}

impl Workers {
    /// The calling thread is one of them, so a process makes only one of these.
    pub fn new(jobs: Option<NonZeroUsize>, options: &Options) -> Result<Self> {
        let jobs = job_count(jobs);
        let pool = ThreadPoolBuilder::new().num_threads(jobs).use_current_thread().stack_size(8 << 20).build()?;
        Ok(Self { pool, checkers: (0..jobs).map(|_| Mutex::new(Checker::new(options.clone()))).collect() })
    }

    /// This thread's checker. No parallel work may start while it is held.
    pub fn checker(&self) -> MutexGuard<'_, Checker> {
        self.checkers[rayon::current_thread_index().unwrap_or(0)].lock().expect("a check does not panic")
    }

    pub fn map<T: Sync, R: Send>(&self, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
        self.map_owned(items.iter().collect(), work)
    }

    /// Hands out the items one at a time, since their costs differ widely, and gives the results in order.
    pub fn map_owned<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        let mut results: Vec<_> = self
            .pool
            .install(|| items.into_iter().enumerate().par_bridge().map(|(index, item)| (index, work(item))).collect());
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

impl Checkers for Workers {
    fn each<T: Sync, R: Send>(&self, jobs: &[T], work: impl Fn(&mut Checker, &T) -> R + Sync) -> Vec<R> {
        self.map(jobs, |job| work(&mut self.checker(), job))
    }
}
