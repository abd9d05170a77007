//! A rule after reading: families and optional flags expanded, names resolved, and every node typed.

use crate::Operation;
use lockstep_ir::{Flags, Name, Type};
use std::{
    ops::{Index, Range},
    sync::Arc,
};

/// Lines, and the forms of one line, may share a name.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Name,
    /// Its line in the file, in bytes.
    pub span: Range<usize>,
    /// Operands come before their users. A name stands for one node wherever it is written.
    pub nodes: Vec<Node>,
    pub pattern: NodeId,
    pub result: NodeId,
    /// Needed for correctness.
    pub guards: Vec<Guard>,
    /// Only about profit, and never part of a proof. Each list needs one member that holds.
    pub costs: Vec<Vec<Cost>>,
    /// The type variables that the nodes use.
    pub types: Vec<TypeVariable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub usize);

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: Vec<NodeId>,
    /// In a pattern, the flags that the instruction must have at least.
    pub flags: Flags,
    pub ty: TypeRef,
    pub name: Option<Name>,
    /// It has no variable, `undef` or `poison` in it, and is not the pattern's root. It is computed, not matched or built.
    pub is_constant: bool,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Any operand.
    Variable,
    /// Any number, or a splat of one.
    Constant,
    Literal(Literal),
    Undef,
    Poison,
    Apply(Operation),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// As written. An integer wraps to its type.
    Number(Name),
    SignedMin,
    SignedMax,
    /// The width of a type variable.
    Width(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeRef {
    Fixed(Type),
    Variable(usize),
}

#[derive(Clone, Debug)]
pub struct TypeVariable {
    pub name: Name,
    pub choices: Arc<[Type]>,
}

/// A fact about a variable means: it is poison, or this is true of every read.
#[derive(Clone, Debug, PartialEq)]
pub enum Guard {
    /// A constant of type `i1`.
    Holds(NodeId),
    /// The variable's bits under the constant mask are all zero, or all one.
    Zeros(NodeId, NodeId),
    Ones(NodeId, NodeId),
    /// The two variables have no one bit in common.
    Disjoint(NodeId, NodeId),
    /// The variable starts with at least this many copies of its sign.
    SignBits(NodeId, NodeId),
    NotPoison(NodeId),
    NotUndef(NodeId),
    /// If the first variable is poison, so is the second.
    PoisonImplies(NodeId, NodeId),
    /// Only its parent in the pattern uses the instruction, so that its choices are the rule's to make.
    SoleUse(NodeId),
    /// A relocation can hold the address of this symbol plus this constant.
    Linkable(NodeId, NodeId),
    /// The root may make this load instead: it is not volatile, nothing else uses it, and no effect lies between the two.
    Movable(NodeId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cost {
    pub wanted: bool,
    pub condition: CostCondition,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CostCondition {
    Holds(NodeId),
    OneUse(NodeId),
    IsConstant(NodeId),
    IsLoaded(NodeId),
    /// Each use is the base of an access, and all have one offset.
    SameOffset(NodeId),
    /// It is the address of a place in the frame.
    IsSlot(NodeId),
    /// The values are not vectors.
    Scalar,
    /// The target's profile has this feature.
    Has(Name),
}

/// What `has(...)` may name.
pub const FEATURES: &[&str] = &["abs", "andnot", "rotate", "usubsat", "minmax", "increment", "mask_true"];

impl Index<NodeId> for Rule {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl TypeRef {
    /// `typing` has a type for each of the rule's type variables.
    pub fn under<'a>(&'a self, typing: &'a [Type]) -> &'a Type {
        match self {
            TypeRef::Fixed(ty) => ty,
            TypeRef::Variable(index) => &typing[*index],
        }
    }
}

impl Rule {
    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// Whether the node was written in the pattern. A result that names one reuses the matched value.
    pub fn is_matched(&self, id: NodeId) -> bool {
        id <= self.pattern
    }

    /// Each read of a node when `root` is read, as often as it is read.
    pub fn reads(&self, root: NodeId) -> Vec<NodeId> {
        let (mut reads, mut stack) = (Vec::new(), vec![root]);
        while let Some(id) = stack.pop() {
            reads.push(id);
            stack.extend(self[id].operands.iter().rev());
        }
        reads
    }

    /// The type variable that gives `ptr` its width, if the rule has pointers.
    pub fn pointer_variable(&self) -> Option<usize> {
        let has_pointers = self.nodes.iter().any(|node| node.ty == TypeRef::Fixed(Type::Ptr(0)));
        self.types.iter().position(|variable| has_pointers && &*variable.name == crate::typing::DEFAULT_TYPE)
    }

    /// Whether the rule is declared, and so proved, for these types. It must fire at no others.
    pub fn admits(&self, typing: &[Type]) -> bool {
        self.types.iter().zip(typing).all(|(variable, ty)| variable.choices.contains(ty))
            && self.ill_typed(typing).is_none()
    }

    /// Every typing that the rule admits, the narrowest first.
    pub fn typings(&self) -> Vec<Vec<Type>> {
        let mut all: Vec<_> = self.combinations().filter(|typing| self.ill_typed(typing).is_none()).collect();
        all.sort_by_key(|typing| typing.iter().map(crate::typing::width).sum::<u32>());
        all
    }

    pub(crate) fn combination_count(&self) -> usize {
        self.types.iter().fold(1, |count, variable| count.saturating_mul(variable.choices.len()))
    }

    /// The declared choices in every combination, the widest first.
    pub(crate) fn combinations(&self) -> impl Iterator<Item = Vec<Type>> {
        (0..self.combination_count()).rev().map(|mut number| {
            let mut digit = |variable: &TypeVariable| {
                let choice = variable.choices[number % variable.choices.len()].clone();
                number /= variable.choices.len();
                choice
            };
            self.types.iter().map(&mut digit).collect()
        })
    }
}
