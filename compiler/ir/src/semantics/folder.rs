//! The machine for folding constants: no memory, and every free choice is zero.

use super::{Domain, Fault, Lane, Machine, Semantics, Unsupported};
use crate::{Body, ConstantKind, Flags, Module, Opcode, Operand};
use lockstep_bits::{Bits, Word};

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

/// The bytes by which a `getelementptr` with constant indices moves its pointer.
pub fn constant_step(module: &Module, body: &Body, opcode: &Opcode, operands: &[Operand]) -> Option<i64> {
    let Opcode::GetElementPtr(_) = opcode else { return None };
    let mut semantics = Semantics { module, machine: &mut Folder::default() };
    let types: Vec<_> = operands.iter().map(|operand| body.type_of(operand)).collect();
    let mut values = vec![semantics.constant(&ConstantKind::Zero.of(types[0])).ok()?];
    for index in &operands[1..] {
        let Operand::Constant(index) = index else { return None };
        values.push(semantics.constant(index).ok()?);
    }
    let moved = semantics.compute(opcode, Flags::empty(), types[0], &types, &values).ok()?;
    Some(moved.first()?.bits.resize_signed(64).low_u64() as i64)
}
