//! The data layout.

use crate::{StructType, Type};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DataLayout {}

impl DataLayout {
    pub fn is_big_endian(&self) -> bool {
        false
    }
    /// In bits.
    pub fn pointer_width(&self, _space: u32) -> u32 {
        64
    }
    /// In bits.
    pub fn index_width(&self, _space: u32) -> u32 {
        64
    }
    /// False for a space that is non-integral, unstable or has external state.
    pub fn is_integral(&self, _space: u32) -> bool {
        true
    }
    /// The bytes that a store writes; `None` for a type without a fixed size, or one that overflows.
    pub fn store_size(&self, _ty: &Type) -> Option<u64> {
        None
    }
    /// The distance between array elements; `None` as for `store_size`.
    pub fn alloc_size(&self, _ty: &Type) -> Option<u64> {
        None
    }
    /// In bytes.
    pub fn abi_align(&self, _ty: &Type) -> u64 {
        1
    }
    /// In bytes.
    pub fn preferred_align(&self, _ty: &Type) -> u64 {
        1
    }
    pub fn field_offset(&self, _structure: &StructType, _index: usize) -> Option<u64> {
        None
    }
}
