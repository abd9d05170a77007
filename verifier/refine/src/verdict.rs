//! The answer for one function.

use crate::Counterexample;
use std::fmt;

#[derive(Clone, Debug)]
pub enum Verdict {
    /// For every input and any number of loop iterations.
    Proved,
    /// For executions within the stated bounds, and there is such an execution.
    Bounded(String),
    Refuted(Box<Counterexample>),
    Timeout,
    Unknown(String),
    Unsupported(String),
    Error(String),
}

/// What the target does that the source cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    UndefinedBehaviour,
    Poison,
    Value,
    Memory,
    Call,
    /// A relocation can overflow.
    LinkRange,
}

impl Verdict {
    /// From the best to the worst.
    pub const NAMES: [&'static str; 7] = ["proved", "bounded", "unknown", "timeout", "unsupported", "error", "refuted"];

    /// For executions in which no loop of the source, and of the target, repeats more often than this.
    pub(crate) fn within([source, target]: [u32; 2]) -> Self {
        Verdict::Bounded(match source == target {
            true => format!("each loop repeats at most {source} times"),
            false => format!("each loop repeats at most {source} times in the source and {target} in the target"),
        })
    }

    pub fn name(&self) -> &'static str {
        Self::NAMES[self.severity()]
    }

    /// One line; empty for a proof.
    pub fn reason(&self) -> String {
        match self {
            Verdict::Proved => String::new(),
            Verdict::Refuted(counterexample) => format!("{}: {}", counterexample.difference, counterexample.summary),
            Verdict::Timeout => "no answer within the time limit".into(),
            Verdict::Bounded(reason)
            | Verdict::Unknown(reason)
            | Verdict::Unsupported(reason)
            | Verdict::Error(reason) => reason.clone(),
        }
    }

    /// Of two verdicts on parts of one claim, the one that stands for the whole.
    pub fn worse(self, other: Self) -> Self {
        if other.is_worse_than(&self) { other } else { self }
    }

    /// Says that it is of a check of the source against the target.
    pub(crate) fn swapped(mut self) -> Self {
        if let Verdict::Refuted(counterexample) = &mut self {
            counterexample.summary.insert_str(0, "with source and target swapped, ");
        }
        self
    }

    /// Whether it is `proved` or `bounded`.
    pub fn holds(&self) -> bool {
        matches!(self, Verdict::Proved | Verdict::Bounded { .. })
    }

    pub fn is_worse_than(&self, other: &Self) -> bool {
        self.severity() > other.severity()
    }

    fn severity(&self) -> usize {
        match self {
            Verdict::Proved => 0,
            Verdict::Bounded { .. } => 1,
            Verdict::Unknown(_) => 2,
            Verdict::Timeout => 3,
            Verdict::Unsupported(_) => 4,
            Verdict::Error(_) => 5,
            Verdict::Refuted(_) => 6,
        }
    }
}

impl From<lockstep_ir::semantics::Unsupported> for Verdict {
    fn from(construct: lockstep_ir::semantics::Unsupported) -> Self {
        Verdict::Unsupported(construct.0)
    }
}

impl From<lockstep_smt::SolverError> for Verdict {
    fn from(error: lockstep_smt::SolverError) -> Self {
        Verdict::Error(error.to_string())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Difference::UndefinedBehaviour => "undefined behaviour",
            Difference::Poison => "poison",
            Difference::Value => "value",
            Difference::Memory => "memory",
            Difference::Call => "call",
            Difference::LinkRange => "link-range",
        })
    }
}
