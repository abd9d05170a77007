//! What passes know about a function. [`Analysis`] tells about a value from the instructions that compute it, and each
//! of its questions looks only a few levels deep.

pub mod alias;
mod bits;
pub mod effects;
pub mod loops;
pub mod order;
mod poison;
pub mod stack;
pub mod transfer;

use crate::{Profile, editor::Editor};
use lockstep_bits::Bits;
use lockstep_ir::{Body, Flags, Instruction, Module, Opcode, Operand, Type, Value};
use lockstep_rules::{Head, Site};

const MAX_DEPTH: u32 = 6;
const MAX_PHI_OPERANDS: usize = 4;

#[derive(Clone, Copy)]
pub struct Analysis<'a> {
    pub editor: &'a Editor<'a>,
    pub profile: Profile,
}

/// The depth that is left for an instruction's operands. A phi takes more, since it branches widely and may loop.
fn deeper(instruction: &Instruction, depth: u32) -> Option<u32> {
    match instruction.opcode {
        Opcode::Phi if instruction.operands.len() > MAX_PHI_OPERANDS => None,
        Opcode::Phi => depth.checked_sub(1).map(|depth| depth / 2),
        _ => depth.checked_sub(1),
    }
}

impl Analysis<'_> {
    pub fn body(&self) -> &Body {
        &self.editor.body
    }
}

impl Site for Analysis<'_> {
    fn module(&self) -> &Module {
        self.editor.module
    }

    fn type_of<'a>(&'a self, operand: &'a Operand) -> &'a Type {
        self.body().type_of(operand)
    }

    fn operation(&self, value: Value) -> Option<(Head, Flags, &[Operand])> {
        let instruction = &self.body().values[value];
        Head::of(self.module(), instruction).map(|(head, operands)| (head, instruction.flags, operands))
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.editor.use_count(value) == 1
    }

    fn in_same_block(&self, a: Value, b: Value) -> bool {
        self.editor.home(a) == self.editor.home(b)
    }

    fn has_default_floats(&self) -> bool {
        self.editor.has_default_floats
    }

    fn has_feature(&self, feature: &str) -> bool {
        self.profile.features.contains(&feature)
    }

    fn known_zeros(&self, integer: &Operand) -> Bits {
        self.known(integer, MAX_DEPTH).zeros
    }

    fn known_ones(&self, integer: &Operand) -> Bits {
        self.known(integer, MAX_DEPTH).ones
    }

    fn sign_bits(&self, integer: &Operand) -> u32 {
        self.known(integer, MAX_DEPTH).sign_bits()
    }

    fn is_not_poison(&self, operand: &Operand) -> bool {
        self.never(poison::Hazard::Poison, operand, MAX_DEPTH)
    }

    fn is_not_undef(&self, operand: &Operand) -> bool {
        self.never(poison::Hazard::Undef, operand, MAX_DEPTH)
    }

    fn poison_implies(&self, cause: &Operand, effect: &Operand) -> bool {
        // Two reads of a vector that depends on undef can be poison in different lanes.
        let is_steady = || self.body().type_of(effect).vector_shape().is_none() || self.is_not_undef(effect);
        self.is_not_poison(cause) || (self.implies(cause, effect, MAX_DEPTH / 2) && is_steady())
    }
}
