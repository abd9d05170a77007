//! Random IR for testing compilers.

mod generator;

pub use generator::random_module;
