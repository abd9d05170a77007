//! LLVM IR: its data, its text, and what it means.

mod data;
mod printer;
mod reader;
mod verify;

pub use data::*;
pub use printer::display_name;
pub use reader::{MAX_INT_WIDTH, MAX_NESTING, MAX_TEXT_LEN, ReadError, read};
pub use verify::{Dominators, MAX_ALIGN, VerifyError, verify};
