//! Testing compilers on random IR: making it, judging the output, shrinking what fails, and filing it.
//!
//! ```
//! use lockstep_difftest::{Generator, Oracles, Own};
//! use lockstep_opt::{PASSES, Settings};
//! use lockstep_refine::{Checker, Options};
//!
//! let user_rules = lockstep_rules::read("wrong: x + y => x | y for W in 8").unwrap();
//! let compiler = Own::new(PASSES, &Settings { user_rules, ..Settings::default() }, Vec::new());
//! let mut checker = Checker::new(Options::default());
//! let mut oracles = Oracles::new(&compiler, &mut checker);
//! let batch = Generator::default().batch(0, 0, 200);
//! let outcome = oracles.test(&batch, &|_| false, &|| false).unwrap();
//! assert_eq!(outcome.sightings[0].bug.rule, "wrong");
//! ```

mod campaign;
mod compiler;
mod dialect;
mod dice;
mod edit;
pub mod emulated;
mod generator;
mod isolate;
mod machine_code;
mod oracle;
mod own;
mod own_back_end;
mod progress;
pub mod properties;
mod qemu;
mod reduce;
pub mod report;

pub use campaign::{Exercise, Outcome};
pub use compiler::{Compiled, Compiler, Failure, Identity, Stage};
pub use dialect::Dialect;
pub use dice::{Dice, draws};
pub use generator::{Batch, Generator};
pub use isolate::{is_dead, reachable, without_debug_info};
pub use machine_code::MachineCode;
pub use oracle::{Case, Fault, Oracles, first_difference_of_modules};
pub use own::{Own, validator};
pub use own_back_end::OwnBackEnd;
pub use progress::{Progress, ProgressError, Totals};
pub use qemu::Qemu;
pub use reduce::{Reduced, instructions};
