//! Running IR on concrete values.
//!
//! [`step_through`] drives any machine down one path. [`Interpreter`] is the machine for a whole program: it has
//! real memory, runs the bodies of callees, and stops at the first undefined behaviour.

mod bench;
mod concrete;
mod heap;
mod library;
mod machine;
mod show;
mod startup;
mod stepper;
mod watch;

pub use bench::{Bench, Callee, Pointee};
pub use concrete::Concrete;
pub use machine::{Frame, Interpreter, Limits, Stop};
pub use show::show_value;
pub use startup::{Datum, Effects, Startup};
pub use stepper::step_through;
