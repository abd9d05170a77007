//! The machine for folding constants: no memory, and every free choice is zero.

use super::{Domain, Fault, Lane, Machine, Unsupported};
use lockstep_bits::Bits;

#[derive(Default)]
pub struct Folder {
    pub is_undefined: bool,
    /// The result stands for a set of values, of which it is only one.
    pub has_read_undef: bool,
    /// Only whether an operation has a model is asked, so an unknown function may give zero.
    pub(super) is_probe: bool,
}

impl Domain for Folder {
    type Word = Bits;

    fn constant(&self, bits: Bits) -> Bits {
        bits
    }

    fn choice(&mut self, width: u32) -> Bits {
        Bits::zero(width)
    }

    fn undef(&mut self, width: u32) -> Bits {
        self.has_read_undef = true;
        Bits::zero(width)
    }

    fn reread(&mut self, _: &mut [Lane<Bits>]) {}

    fn settle(&mut self, _: &mut [Lane<Bits>]) {}
}

impl Machine for Folder {
    fn undefined_if(&mut self, condition: Bits, _: Fault) {
        self.is_undefined |= condition.is_one();
    }

    fn uninterpreted(&mut self, name: &str, width: u32, _: &[Bits]) -> Result<Bits, Unsupported> {
        self.is_probe.then(|| Bits::zero(width)).ok_or_else(|| Unsupported::new(name))
    }
}
