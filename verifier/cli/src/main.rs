//! The `lockstep` command: arguments in, text out. This is the only crate that prints.

mod arguments;
mod assemble;
mod check;
mod compile;
mod compiler;
mod dumps;
mod fuzz;
mod gate;
mod interrupt;
mod load;
mod opt;
mod output;
mod prove;
mod reduce;
mod report;
mod run;
mod tools;
mod validation;
mod workers;

use arguments::{Arguments, Command};
use clap::Parser;
use std::{io, process::ExitCode};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit statuses, which scripts rely on.
#[derive(Clone, Copy)]
enum Status {
    Success = 0,
    /// Something is refuted, or a program has undefined behaviour.
    Fault = 1,
    Error = 2,
    Undecided = 3,
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Check(arguments) => check::check(&arguments),
        Command::Asm(arguments) => assemble::asm(&arguments),
        Command::Compile(arguments) => compile::compile(&arguments),
        Command::Disasm(arguments) => assemble::disasm(&arguments),
        Command::Fuzz(arguments) => fuzz::fuzz(&arguments),
        Command::Gate(arguments) => gate::gate(&arguments),
        Command::Opt(arguments) => opt::opt(&arguments),
        Command::Prove(arguments) => prove::prove(&arguments),
        Command::Reduce(arguments) => reduce::reduce(&arguments),
        Command::Report(action) => report::report(&action),
        Command::Run(arguments) => run::run(&arguments),
    };
    let status = outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            anstream::eprintln!("{}", load::explain(&error));
        }
        Status::Error
    });
    ExitCode::from(status as u8)
}
