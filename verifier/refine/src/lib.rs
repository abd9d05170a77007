//! Decides whether a target function refines a source function: whatever the target can do, the source could too.
//!
//! ```
//! use lockstep_refine::{Checker, Options, Subject, Verdict};
//!
//! let module = lockstep_ir::read(
//!     "define i8 @src(i8 %x) {  %r = mul i8 %x, 2     ret i8 %r }
//!      define i8 @tgt(i8 %x) {  %r = shl nsw i8 %x, 1 ret i8 %r }",
//! )?;
//! let [source, target] = ["src", "tgt"].map(|name| Subject::named(&module, name).unwrap());
//! let mut checker = Checker::new(Options::default());
//! assert!(matches!(checker.check(source, target), Verdict::Refuted(_)));
//! assert!(matches!(checker.check(target, source), Verdict::Proved));
//! # Ok::<(), lockstep_ir::ReadError>(())
//! ```
//!
//! A callee that both modules define is taken to be refined too; [`Checker::check_modules`] checks that as well, and the
//! modules' private state. One thread is assumed.

mod analysis;
mod checker;
mod counterexample;
mod decisions;
mod encoding;
mod exceptions;
mod expansion;
mod float_attributes;
mod induction;
mod library;
mod lifted;
mod matcher;
mod merger;
mod model;
mod module;
mod proof;
mod reassociation;
mod rules;
mod scalable;
mod tied_proof;
mod transfer;
mod verdict;

pub use analysis::is_unchanged;
pub use checker::{Checker, INTERNAL_ERROR, MAX_UNROLL, Options, Subject, fenced, panic_message};
pub use counterexample::{Counterexample, Step};
pub use library::is_library_function;
pub use lifted::{Anchor, Anchored, Breach, Lifted};
pub use lockstep_smt::Strategy;
pub use module::{Checkers, Finding, ModuleCheck, WHOLE_MODULE, add_backward};
pub use rules::{RuleProof, claim_names};
pub use transfer::Claim;
pub use verdict::{Difference, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Side {
    Source,
    Target,
}

impl Side {
    const BOTH: [Side; 2] = [Side::Source, Side::Target];
}
