//! LLVM IR: its data, its text, and what it means.

mod data;

pub use data::*;
