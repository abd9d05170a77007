//! The DAG as the matcher sees it. Known bits come from the optimiser's transfer functions, which are proved.

use super::{Dag, Extension, Kind, as_node, as_number};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{BinaryOp, Flags, Module, Operand, Type, Value};
use lockstep_opt::transfer::{Known, TRANSFERS};
use lockstep_rules::{Gives, Head, NodeOp, Site};
use smallvec::SmallVec;

const MAX_DEPTH: u32 = 8;

impl Dag {
    fn known(&self, operand: &Operand, depth: u32) -> Known<Bits> {
        let Some(value) = as_node(operand) else { return Known::exactly(as_number(operand).expect("a number")) };
        if let Some(known) = self.known.borrow().get(&value) {
            return known.clone();
        }
        let nothing = Known::nothing(&Bits::zero(self[value].width()));
        let Some(depth) = depth.checked_sub(1) else { return nothing };
        let known = self.known_result(value, depth).unwrap_or(nothing);
        self.known.borrow_mut().insert(value, known.clone());
        known
    }

    fn known_result(&self, value: Value, depth: u32) -> Option<Known<Bits>> {
        let (node, width) = (&self[value], self[value].width());
        let transfer = |head: Head, inputs: &[Known<Bits>]| {
            let transfer = TRANSFERS.iter().find(|transfer| transfer.head == head)?;
            let is_proved = transfer.widths.contains(&width) && transfer.widths.contains(&inputs[0].zeros.width());
            is_proved.then(|| transfer.apply(inputs, width))
        };
        let extended = |input: Known<Bits>, kept: u32, signed: bool| {
            let unused = Known::exactly(&Bits::new(width, width.checked_sub(kept)?.into()));
            let raised = transfer(Head::Binary(BinaryOp::Shl), &[input, unused.clone()])?;
            transfer(Head::Binary(if signed { BinaryOp::AShr } else { BinaryOp::LShr }), &[raised, unused])
        };
        let anything = || Known::nothing(&Bits::zero(width));
        match node.kind {
            Kind::Input(Extension::Zero(kept)) | Kind::Result(_, Extension::Zero(kept)) => {
                extended(anything(), kept, false)
            }
            Kind::Input(Extension::Sign(kept)) | Kind::Result(_, Extension::Sign(kept)) => {
                extended(anything(), kept, true)
            }
            Kind::Global { aligned_bits, .. } => transfer(
                Head::Binary(BinaryOp::Shl),
                &[anything(), Known::exactly(&Bits::new(width, aligned_bits.into()))],
            ),
            Kind::Op(Head::Node(NodeOp::Load { len, signed })) => extended(anything(), 8 * u32::from(len), signed),
            Kind::Op(Head::Node(NodeOp::Extend)) => {
                extended(self.known(&node.operands[0], depth), as_number(&node.operands[1])?.low_u64() as u32, true)
            }
            Kind::Op(head) if TRANSFERS.iter().any(|transfer| transfer.head == head) => transfer(
                head,
                &node.operands.iter().map(|input| self.known(input, depth)).collect::<SmallVec<[_; 3]>>(),
            ),
            _ => None,
        }
    }
}

impl Site for Dag {
    fn module(&self) -> &Module {
        &self.module
    }

    fn type_of<'a>(&'a self, operand: &'a Operand) -> &'a Type {
        match operand {
            Operand::Constant(constant) => &constant.ty,
            _ => &self[as_node(operand).expect("a node or a number")].ty,
        }
    }

    fn operation(&self, value: Value) -> Option<(Head, Flags, &[Operand])> {
        let Kind::Op(head) = self[value].kind else { return None };
        Some((head, self[value].flags, &self[value].operands))
    }

    fn has_one_use(&self, value: Value) -> bool {
        self[value].users.len() == 1
    }

    fn in_same_block(&self, a: Value, b: Value) -> bool {
        self[a].place.block == self[b].place.block
    }

    fn has_default_floats(&self) -> bool {
        false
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
        as_node(operand).is_none_or(|value| self[value].kind == Kind::Op(Head::Freeze))
    }

    fn is_not_undef(&self, _: &Operand) -> bool {
        true
    }

    fn poison_implies(&self, cause: &Operand, effect: &Operand) -> bool {
        cause == effect || self.is_not_poison(cause)
    }

    /// The code model puts each object within reach, from its first byte to its last. It says nothing of what lies beyond.
    fn is_linkable(&self, symbol: &Operand, offset: &Bits) -> bool {
        let Some(Kind::Global { size, .. }) = as_node(symbol).map(|value| self[value].kind) else { return false };
        let is_near = (offset.resize_signed(64).low_u64() as i64).unsigned_abs() < self.profile.link_slack;
        self.profile.reaches_everywhere || is_near || offset.low_u64() < size.max(1)
    }

    fn is_stack_slot(&self, value: Value) -> bool {
        matches!(self[value].kind, Kind::Slot(_))
    }

    /// Only a volatile load is a root.
    fn is_movable(&self, load: Value, to: Value) -> bool {
        !self[load].is_root && self[load].place.effects == self[to].place.effects
    }

    fn is_accessed_at_one_offset(&self, base: Value) -> bool {
        let offset = |&user: &Value| match (self[user].kind, &self[user].operands[..]) {
            (Kind::Op(Head::Node(NodeOp::Machine(op))), [data @ .., address, offset])
                if op.accesses_memory || op.gives == Gives::Address =>
            {
                as_number(offset).filter(|_| as_node(address) == Some(base) && !data.contains(address))
            }
            _ => None,
        };
        let first = self[base].users.first().and_then(offset);
        first.is_some() && self[base].users.iter().all(|user| offset(user) == first)
    }
}
