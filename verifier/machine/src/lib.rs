//! Decides whether the machine code in an ELF object refines the IR that it was compiled from.
//!
//! A function's bytes are decoded and run on words that emit IR. The result is compared with the source by the engine
//! that compares two IR functions. Nothing here knows an instruction set: that is all behind [`Target`].
//!
//! ```
//! use lockstep_codegen::assembly::{Image, read};
//! use lockstep_machine::Program;
//! use lockstep_refine::{Checker, Options, Verdict};
//! use lockstep_targets::Target;
//!
//! let target = Target::new("riscv64", "")?;
//! let mut module = lockstep_ir::read("define i8 @twice(i8 %x) { %r = mul i8 %x, 2  ret i8 %r }")?;
//! module.layout = target.backend().data_layout().parse().unwrap();
//! let unit = read("twice: slli a0, a0, 1\n ret", target.backend())?;
//! let object = Image::new(&unit, target.backend())?.elf(target.backend())?;
//!
//! let program = Program::new(&module, &object, target)?;
//! let verdict = program.check(&mut Checker::new(Options::default()), module.global("twice").unwrap());
//! assert!(matches!(verdict, Verdict::Proved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Target`]: lockstep_targets::Target

mod abi;
mod callees;
mod counters;
mod data;
mod function;
mod lift;
mod link_range;
mod loops;
mod neighbours;
mod offsets;
mod placement;
mod products;
mod program;
mod pseudo;
mod quotients;
mod source;
mod symbols;
mod variadic;
mod volatile;

pub use program::Program;

/// What is not modelled, such as "floating point".
type Fallible<T> = Result<T, String>;
