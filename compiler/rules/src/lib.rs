//! Rewrite rules. The same [`Rule`] drives the combiner and the prover, so what is proved is what runs.
//!
//! `docs/rules.md` has the grammar. This crate reads and matches rules; it proves nothing.

mod constant;
mod dialect;
mod expand;
mod index;
mod lexer;
mod machine_op;
mod matcher;
mod matcher_view;
mod node_op;
mod operation;
mod parser;
mod print;
mod rule;
mod typing;

pub use constant::Typed;
pub use dialect::Dialect;
pub use expand::{RuleError, read, read_in};
pub use index::RuleIndex;
pub use machine_op::{Gives, MachineOp, Takes};
pub use matcher::{Match, Site};
pub use matcher_view::{Head, has_known_layout, number, splat};
pub use node_op::{NodeOp, is_repeated_run};
pub use operation::{Helper, Operation};
pub use print::flag_suffix;
pub use rule::*;

/// The name and text of each built-in rule file, in the order in which their rules are tried.
pub fn builtin_files() -> Vec<(&'static str, &'static str)> {
    static FILES: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules");
    let mut files: Vec<_> = FILES.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect();
    files.sort_unstable();
    files
}

/// # Panics
/// If a built-in file has a mistake, which the tests rule out.
pub fn builtin() -> Vec<Rule> {
    let rules = |(name, text)| {
        read(text).unwrap_or_else(|error: RuleError| panic!("{name}, byte {}: {error}", error.span.start))
    };
    builtin_files().into_iter().flat_map(rules).collect()
}
