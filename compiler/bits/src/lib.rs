//! Bit vectors of any width, and the primitive operations that every meaning in Lockstep is built from.
//!
//! The operations are total and deterministic. Poison, undefined behaviour and the freedom of NaN results
//! belong to the languages that are described with them.

mod bits;
mod float;
mod op;
pub mod soft;
mod word;

pub use bits::Bits;
pub use float::{FloatFormat, FloatOp, Rounding};
pub use op::Op;
pub use word::Word;
