//! `lockstep check` and `lockstep run`, as people and scripts use them.

mod compilers;
mod inputs;
mod reports;
mod run;
#[cfg(unix)]
mod solver;
mod support;
