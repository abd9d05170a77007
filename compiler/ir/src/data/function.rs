//! Functions and their bodies.

use crate::{Attributes, FunctionType, Instruction, Name, Operand, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use std::sync::Arc;

/// A parameter or an instruction, whether or not it has a result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "value");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub signature: Arc<FunctionType>,
    /// `None` for the C convention.
    pub convention: Option<Name>,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    /// One for each parameter.
    pub param_attributes: Vec<Attributes>,
    /// `None` for a declaration.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub params: Vec<Value>,
    pub values: PrimaryMap<Value, Instruction>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks in the order of the text, the entry first.
    pub order: Vec<Block>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockData {
    pub name: Option<Name>,
    /// Phis first and the terminator last.
    pub instructions: Vec<Value>,
}

impl Body {
    pub fn entry(&self) -> Block {
        self.order[0]
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        self.blocks[block].instructions.last().map_or(&[], |&terminator| &self.values[terminator].blocks)
    }

    /// Every instruction, in the order of the text.
    pub fn instructions(&self) -> impl Iterator<Item = (Value, &Instruction)> {
        self.order.iter().flat_map(|&block| &self.blocks[block].instructions).map(|&value| (value, &self.values[value]))
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, usize> {
        let mut counts = SecondaryMap::new();
        self.instructions().flat_map(|(_, instruction)| instruction.locals()).for_each(|value| counts[value] += 1);
        counts
    }

    pub fn type_of<'a>(&'a self, operand: &'a Operand) -> &'a Type {
        match operand {
            Operand::Local(value) => &self.values[*value].ty,
            Operand::Constant(constant) => &constant.ty,
            Operand::Metadata(_) => &Type::Metadata,
            Operand::InlineAsm(_) => &Type::Ptr(0),
        }
    }
}
