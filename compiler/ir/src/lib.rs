//! LLVM IR: its data, its text, and what it means.

pub mod cfg;
mod data;
pub mod interpreter;
mod printer;
mod reader;
pub mod semantics;
mod verify;

pub use data::*;
pub use printer::display_name;
pub use reader::{MAX_INT_WIDTH, MAX_NESTING, MAX_TEXT_LEN, ReadError, read, unescape};
pub use verify::{Dominators, MAX_ALIGN, VerifyError, verify};

/// Runs one level of a recursion whose depth the input decides.
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
