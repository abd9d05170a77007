//! The meaning of a node: that of its IR operation. The matcher and the prover both get it here.

use crate::{Kind, Literal, NodeId, Operation, Rule, operation::Helper, typing::width};
use lockstep_bits::{Bits, Op, Word};
use lockstep_ir::{
    BinaryOp, Flags, Module, Type,
    semantics::{Folder, Lane, Lanes, Machine, Semantics},
};
use smallvec::{SmallVec, smallvec};

/// A rule at one of its typings. `module` gives the width of pointers.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub rule: &'a Rule,
    pub typing: &'a [Type],
    pub module: &'a Module,
}

impl<'a> Typed<'a> {
    pub fn type_of(&self, id: NodeId) -> &'a Type {
        self.rule[id].ty.under(self.typing)
    }

    pub fn width_of(&self, id: NodeId) -> u32 {
        self.module.layout.lane_width(self.type_of(id))
    }

    /// The value of a constant node, given those of the pattern's constants. If it is poison or undefined, the rule does not apply.
    pub fn constant(&self, id: NodeId, bound: &impl Fn(NodeId) -> Bits) -> Option<Bits> {
        match &self.rule[id].kind {
            Kind::Constant => Some(bound(id)),
            Kind::Literal(literal) => Some(self.literal(id, literal)),
            _ => {
                let operands = self.rule[id]
                    .operands
                    .iter()
                    .map(|&operand| Some(self.plain(operand, self.constant(operand, bound)?)));
                let mut folder = Folder::default();
                let lane = self.apply(&mut folder, id, &operands.collect::<Option<SmallVec<[_; 3]>>>()?);
                (!folder.is_undefined && lane.poison.is_zero()).then_some(lane.bits)
            }
        }
    }

    /// A lane of the node's type that is not poison. A pointer has no provenance.
    pub fn plain<W: Word>(&self, id: NodeId, bits: W) -> Lane<W> {
        let object = matches!(self.type_of(id), Type::Ptr(_)).then(|| bits.constant(Bits::zero(Folder::OBJECT_WIDTH)));
        Lane { object, ..Lane::plain(bits) }
    }

    pub fn literal(&self, id: NodeId, literal: &Literal) -> Bits {
        let size = self.width_of(id);
        let parsed = match (literal, self.type_of(id)) {
            (Literal::SignedMin, _) => return Bits::signed_min(size),
            (Literal::SignedMax, _) => return Bits::signed_max(size),
            (Literal::Width(variable), _) => return Bits::new(size, width(&self.typing[*variable]).into()),
            (Literal::Number(text), Type::Float(format)) => format.parse(text),
            (Literal::Number(text), _) if text.contains('x') => Bits::parse(size, &text.replace("0x", ""), 16),
            (Literal::Number(text), _) => Bits::parse(size, text, 10),
        };
        parsed.expect("the lexer admits only numbers")
    }

    /// The node's operation, with its flags, on one read of each operand.
    ///
    /// # Panics
    /// If the node is a leaf, or the rule does not admit the typing.
    pub fn apply<M: Machine>(&self, machine: &mut M, id: NodeId, operands: &[Lane<M::Word>]) -> Lane<M::Word> {
        let (node, ty) = (&self.rule[id], self.type_of(id));
        let types: SmallVec<[_; 3]> = node.operands.iter().map(|&operand| self.type_of(operand)).collect();
        let Kind::Apply(operation) = &node.kind else { panic!("a leaf has no operation") };
        operation.apply(Semantics { module: self.module, machine }, node.flags, ty, &types, operands)
    }
}

impl Operation {
    /// Its meaning on one read of each operand. `types` are theirs, and `ty` is the result's.
    ///
    /// # Panics
    /// If the types do not fit, or it is an access or a machine instruction.
    pub fn apply<M: Machine>(
        &self,
        mut semantics: Semantics<'_, M>,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        operands: &[Lane<M::Word>],
    ) -> Lane<M::Word> {
        let lanes: SmallVec<[Lanes<M::Word>; 3]> = operands.iter().map(|lane| smallvec![lane.clone()]).collect();
        let result = match self {
            Operation::Instruction(opcode) => semantics.compute(opcode, flags, ty, types, &lanes),
            Operation::Intrinsic(name) => semantics.pure_intrinsic(name, flags, ty, types, lanes.into_vec()),
            Operation::Helper(helper) => return help(*helper, operands),
            Operation::Node(op) => return op.apply(semantics.machine, width(ty), operands),
        };
        result.expect("a rule names only modelled operations").remove(0)
    }
}

pub(crate) fn help<W: Word>(helper: Helper, operands: &[Lane<W>]) -> Lane<W> {
    let (a, b) = (&operands[0].bits, &operands[operands.len() - 1].bits);
    let poison = operands[0].poison.or(&operands[operands.len() - 1].poison);
    let (bits, undefined) = match helper {
        Helper::IsPowerOfTwo => (W::apply(Op::CountOnes, &[a]).equals(&a.number(1)), a.truth(false)),
        Helper::Log2 => (W::apply(Op::TrailingZeros, &[a]), a.equals_zero()),
        Helper::PowerOfTwo => (a.number(1).shl(a), a.number(a.width().into()).ule(a)),
        Helper::Overflows(BinaryOp::Add, signed) => (a.add_overflows(b, signed), a.truth(false)),
        Helper::Overflows(BinaryOp::Sub, signed) => (a.sub_overflows(b, signed), a.truth(false)),
        Helper::Overflows(_, signed) => {
            (if signed { a.smul_overflows(b) } else { a.umul_overflows(b) }, a.truth(false))
        }
    };
    Lane::new(bits, poison.or(&undefined))
}
