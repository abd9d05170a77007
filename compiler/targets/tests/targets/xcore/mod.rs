mod assembler;
mod behaviour;
mod compiling;
mod encodings;
mod packing;

use crate::support::{assemble, section};
use lockstep_codegen::{Isa, assembly::Unit};
use lockstep_targets::xcore::XCore;

fn code(text: &str) -> Vec<u8> {
    section(&assemble(XCore, text).unwrap(), ".text")
}

/// Of the first instruction.
fn text(bytes: &[u8]) -> Option<String> {
    XCore.decode(bytes).0.map(|inst| XCore.print(&inst, &Unit::default()))
}
