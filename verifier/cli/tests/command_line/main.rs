//! The commands, as people and scripts use them.

mod back_end;
mod compilers;
mod fuzz;
mod gate;
mod inputs;
mod machine_code;
mod merge_and_html;
mod modules;
mod reports;
mod run;
#[cfg(unix)]
mod solver;
mod support;
mod systemz;
mod xcore;
