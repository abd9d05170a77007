//! How many of each verdict there were, and the exit status that follows.

use crate::Status;
use lockstep_refine::Verdict;
use std::fmt;

#[derive(Default)]
pub struct Tally([usize; Verdict::NAMES.len()]);

impl Tally {
    pub fn add(&mut self, verdict: &Verdict) {
        self.add_named(verdict.name());
    }

    /// `verdict` is one of [`Verdict::NAMES`].
    pub fn add_named(&mut self, verdict: &str) {
        self.0[Verdict::NAMES.iter().position(|name| *name == verdict).expect("a listed verdict")] += 1;
    }

    fn count(&self, verdict: &str) -> usize {
        Verdict::NAMES.iter().zip(self.0).filter(|(name, _)| **name == verdict).map(|(_, count)| count).sum()
    }

    /// `bounded` counts as decided only if the user asked for a bound.
    pub fn status(&self, asked_for_bound: bool) -> Status {
        let decided = self.count("proved") + if asked_for_bound { self.count("bounded") } else { 0 };
        if self.count("refuted") > 0 {
            Status::Fault
        } else if self.count("error") > 0 {
            Status::Error
        } else if decided == 0 || decided < self.0.iter().sum() {
            Status::Undecided
        } else {
            Status::Success
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let present = Verdict::NAMES.iter().zip(self.0).filter(|(_, count)| *count > 0);
        let parts: Vec<_> = present.map(|(name, count)| format!("{count} {name}")).collect();
        f.write_str(&if parts.is_empty() { "nothing was checked".into() } else { parts.join(", ") })
    }
}
