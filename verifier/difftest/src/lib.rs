//! Random IR for testing compilers.

mod generator;
pub mod properties;
pub mod report;

pub use generator::random_module;
