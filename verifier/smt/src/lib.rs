//! Bit-vector terms and the procedures that decide them. This crate knows nothing of LLVM.
//!
//! Build a [`Query`] from the terms of a [`Graph`] and hand it to [`Solver::solve`], all inside [`within_budget`].

mod budget;
mod circuit;
mod ladder;
mod model;
mod normalise;
mod samples;
mod symbol;
mod term;
mod traverse;
mod z3;

pub use budget::{Budget, Exhausted, within_budget};
pub use circuit::Paths;
pub use ladder::{Answer, Context, Query, Reach, Solver, Strategy};
pub use model::Model;
pub use samples::Samples;
pub use symbol::{Bias, Declaration, Level, Symbol, Symbols};
pub use term::{Graph, Head, Term};
pub use traverse::{cone, substitute};
pub use z3::{SolverError, Z3, script};
