//! The optimiser: passes over IR, registered by name. It has no solver; a caller lends one as a [`Validator`].
//!
//! ```
//! use lockstep_opt::{Pass, Settings};
//!
//! let mut module = lockstep_ir::read("define i8 @f(i8 %x) { %r = sub i8 %x, 0  ret i8 %r }").unwrap();
//! let combine = Pass::named("combine").unwrap().prepare(&Settings::default());
//! let outcome = combine.run(&mut module, &mut |_| false).unwrap();
//! assert_eq!(outcome.changed.len(), 1);
//! assert!(module.to_string().contains("ret i8 %x"));
//! ```

mod analysis;
mod cleanup;
mod combine;
mod dce;
mod dse;
mod editor;
mod excerpt;
mod fold;
mod globalopt;
mod gvn;
mod inline;
mod licm;
mod mem2reg;
mod origin;
mod pass;
mod sccp;
mod simplifycfg;
mod steps;
#[cfg(test)]
mod tests;

pub use analysis::transfer;
pub use excerpt::Obligation;
pub use origin::{Form, Origin};
pub use pass::{Outcome, PASSES, PIPELINES, PROFILES, Pass, PassError, Profile, Settings, Transform, Validator};
