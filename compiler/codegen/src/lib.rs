//! What all targets share. A function is translated to a selection DAG, which rules combine, legalise and select. Its
//! nodes are then put in order, given registers and a frame, and added to a [`Unit`](assembly::Unit).

pub mod assembly;
mod backend;
mod compiler;
mod conditions;
pub mod dag;
mod data;
mod isa;
mod machine;
mod platform;
mod processor;
pub mod relocatable;
pub mod rule_sets;
mod translate;

pub use assembly::Error;
pub use backend::{
    Assignment, Backend, Chore, Constraints, Home, InlineOperand, InlineSyntax, Need, Passed, Placement, Pseudo,
    Registers, Segments, VaField, VaList,
};
pub use compiler::{Compiled, Compiler, adopt_layout};
pub use conditions::Conditions;
pub use isa::{Arg, Distances, Effect, Encoded, Inst, Isa, Syntax};
pub use machine::{Hints, Location};
pub use platform::{Platform, Routine};
pub use processor::{Control, Fixup, Patch, Processor, Referent, Run, Stop};

/// An error says this if the rules are at fault, since they should cover all that is translated.
pub const NO_RULE: &str = "which no rule selects";

/// What is not supported, such as "floating point".
type Fallible<T> = Result<T, String>;

/// Runs one level of a recursion whose depth the input decides.
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
