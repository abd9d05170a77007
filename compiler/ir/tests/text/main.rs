//! The reader, the verifier, the printer and the data layout, tested against LLVM 22's own tools.

mod data;
mod dominators;
mod ill_formed;
mod layout;
mod limits;
mod newer;
mod printing;
mod support;
