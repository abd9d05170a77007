//! Where the state of a global came from. It is a hint for a verifier, which need not trust it.

use lockstep_ir::Name;

#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// In the pass's output.
    pub global: Name,
    /// In its input.
    pub source: Name,
    pub offset: u64,
    /// For a form on the heap, where in `source` the pointer to the block lies.
    pub pointer_offset: u64,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// It holds the source's bytes from the offset on.
    Bytes,
    /// An `i1` that says which of two values the source holds at the offset.
    Flag,
    /// It holds the bytes, from the offset on, of the block that the source points to.
    HeapBytes,
    /// An `i1` for the value at the offset in that block.
    HeapFlag,
    /// It points to an array of the field at the offset of each element of that block.
    HeapField { stride: u64 },
}
