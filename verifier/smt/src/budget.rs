//! Limits on one check. Running out unwinds to [`within_budget`], so no stage needs an error path for it.

use std::{
    panic::{self, AssertUnwindSafe},
    time::{Duration, Instant},
};

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exhausted {
    #[error("out of time")]
    Time,
    #[error("reached the limit on work")]
    Work,
    #[error("too many {0} to hold in memory")]
    Memory(&'static str),
}

impl Exhausted {
    /// Abandons the work inside the nearest [`within_budget`].
    pub fn raise(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }
}

impl Budget {
    pub const UNLIMITED: Self = Self { deadline: None };

    /// A budget that starts now.
    pub fn new(time: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(time) }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Half of what is left.
    pub fn half(&self) -> Self {
        self.time_left().map_or(*self, |left| Self::new(left / 2))
    }

    pub fn is_spent(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }

    /// Abandons the work if the time is up.
    pub fn check(&self) {
        if self.is_spent() {
            Exhausted::Time.raise();
        }
    }
}

/// Runs work that may be abandoned. Any other panic passes through.
pub fn within_budget<T>(work: impl FnOnce() -> T) -> Result<T, Exhausted> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<Exhausted>() {
        Ok(exhausted) => *exhausted,
        Err(other) => panic::resume_unwind(other),
    })
}
