//! What the harness needs of a compiler under test.

use crate::{Fault, MachineCode};
use lockstep_ir::{Module, Name};
use lockstep_opt::Origin;
use std::collections::BTreeMap;

pub trait Compiler: Sync {
    fn identity(&self) -> Identity;

    /// With `haste`, a hang is assumed much sooner. That serves the search for a smaller input that hangs.
    fn compile(&self, module: &Module, haste: bool) -> Result<Compiled, Failure>;

    /// The module after each of the smallest steps that can be told apart, to find the one that breaks `function`.
    /// None, if the stages of [`Compiler::compile`] are already that small.
    fn steps<'a>(&'a self, module: &'a Module, function: &'a str) -> Box<dyn Iterator<Item = Stage> + 'a>;

    /// As [`Compiler::steps`], for a fault of the module as a whole.
    fn module_steps<'a>(&'a self, _module: &'a Module) -> Box<dyn Iterator<Item = Stage> + 'a> {
        Box::new(std::iter::empty())
    }

    /// Compilers that may be just the pass that a step names, the likeliest first.
    fn alone(&self, _pass: &str) -> Vec<Box<dyn Compiler + '_>> {
        Vec::new()
    }

    /// Whether a run costs so much that many functions should share it.
    fn is_a_process(&self) -> bool;
}

pub struct Identity {
    /// Part of a bug's id, so it stays the same from build to build.
    pub name: String,
    pub version: String,
    pub target: String,
    /// The flags that select this compiler on the command line.
    pub flags: Vec<String>,
}

#[derive(Default)]
pub struct Compiled {
    /// One for each pass, if the compiler shows them, and else one for all.
    pub stages: Vec<Stage>,
    /// A back end gives this, and no stages.
    pub code: Option<MachineCode>,
    /// How often each rule was applied, if the compiler says.
    pub firings: BTreeMap<Name, u64>,
}

pub struct Stage {
    pub pass: String,
    /// Empty if the stage is not a single rewrite.
    pub rule: String,
    pub module: Module,
    /// Where the state of its globals came from, if the compiler says.
    pub origins: Vec<Origin>,
}

impl Stage {
    pub fn new(pass: &str, module: Module) -> Self {
        Self { pass: pass.into(), rule: String::new(), module, origins: Vec::new() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A crash, a hang or ill-formed output.
    #[error("{}", .0.summary)]
    Fault(Box<Fault>),
    /// The compiler does not read this input, which is no fault of its own.
    #[error("{0}")]
    Rejected(String),
    /// It could not be run, or the run was interrupted.
    #[error("{0}")]
    Stopped(String),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault.into())
    }
}
