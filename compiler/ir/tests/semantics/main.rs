//! The meaning of each instruction, as the interpreter shows it, against LLVM 22's constant folder and its manual.

mod fixed_point;
mod floats;
mod integers;
mod memory;
mod oracle;
mod programs;
mod undefined;
mod vectors;
#[cfg(target_arch = "x86_64")]
mod x86;
