//! The meaning of each instruction, as the interpreter shows it, against LLVM 22's constant folder and its manual.

mod floats;
mod integers;
mod memory;
mod oracle;
mod programs;
mod undefined;
mod vectors;
