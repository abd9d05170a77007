//! Values that the source's state has at a loop's header: its phis, and what the loop computes or loads from them.

use crate::merger::Encoder;
use lockstep_ir::{
    BinaryOp, Block, CastOp, Opcode, Operand, Type, Value,
    semantics::{Activation, Lanes, Plan, Semantics, Unsupported},
};
use lockstep_smt::Term;
use rustc_hash::FxHashSet;

const MAX_DEPTH: usize = 5;

/// The loop of the source. A probe is one of its instructions; a store stands for what its address holds.
pub(crate) struct Probes {
    pub phis: Vec<Value>,
    inside: FxHashSet<Value>,
}

impl Probes {
    pub fn new(plan: &Plan<'_>, blocks: &[Block], phis: Vec<Value>) -> Self {
        Self { phis, inside: blocks.iter().flat_map(|&block| &plan.body.blocks[block].instructions).copied().collect() }
    }

    pub fn is_invariant(&self, operand: &Operand) -> bool {
        !matches!(operand, Operand::Local(value) if self.inside.contains(value))
    }

    pub fn type_of<'a>(plan: &Plan<'a>, probe: Value) -> &'a Type {
        let instruction = &plan.body.values[probe];
        if let Opcode::Store(_) = instruction.opcode {
            plan.body.type_of(&instruction.operands[0])
        } else {
            &instruction.ty
        }
    }

    /// Where a load or a store goes.
    pub fn address<'a>(plan: &Plan<'a>, probe: Value) -> Option<&'a Operand> {
        let instruction = &plan.body.values[probe];
        instruction.operands.last().filter(|_| matches!(instruction.opcode, Opcode::Load(_) | Opcode::Store(_)))
    }

    /// The probes other than phis, without two on one address.
    pub fn others(&self, plan: &Plan<'_>, blocks: &[Block]) -> Vec<Value> {
        let mut places = Vec::new();
        let mut is_new = |&probe: &Value| {
            let place = Self::address(plan, probe).map(|address| (address, Self::type_of(plan, probe)));
            place.is_none_or(|place| {
                !places.contains(&place) && {
                    places.push(place);
                    true
                }
            })
        };
        let code = blocks.iter().flat_map(|&block| &plan.body.blocks[block].instructions).copied();
        let is_scalar = |&probe: &Value| {
            matches!(Self::type_of(plan, probe).scalar(), Type::Int(_) | Type::Float(_) | Type::Ptr(_))
        };
        let usable = code.filter(|probe| {
            !self.phis.contains(probe) && is_scalar(probe) && self.is_computable(plan, *probe, true, 0)
        });
        usable.filter(|probe| is_new(probe)).collect()
    }

    /// Whether its value follows from memory, from what is computed before the loop and, if allowed, from the phis.
    pub fn is_computable(&self, plan: &Plan<'_>, probe: Value, with_phis: bool, depth: usize) -> bool {
        use BinaryOp::*;
        let instruction = &plan.body.values[probe];
        let inputs = match instruction.opcode {
            Opcode::Phi => return with_phis && self.phis.contains(&probe),
            Opcode::Binary(UDiv | SDiv | URem | SRem) => return false,
            Opcode::Store(_) => &instruction.operands[1..],
            Opcode::Load(_) | Opcode::Binary(_) | Opcode::GetElementPtr(_) | Opcode::ICmp(_) => {
                &instruction.operands[..]
            }
            Opcode::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::Bitcast) => &instruction.operands[..],
            _ => return false,
        };
        let is_at_hand = |operand: &Operand| match operand {
            &Operand::Local(value) if self.inside.contains(&value) => {
                self.is_computable(plan, value, with_phis, depth + 1)
            }
            _ => true,
        };
        depth < MAX_DEPTH && !plan.is_opaque(probe) && inputs.iter().all(is_at_hand)
    }

    pub fn evaluate<'g>(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        phis: &[Lanes<Term<'g>>],
        probe: Value,
    ) -> Result<Lanes<Term<'g>>, Unsupported> {
        if let Some(position) = self.phis.iter().position(|&phi| phi == probe) {
            return Ok(phis[position].clone());
        }
        let plan = execution.plan();
        let (instruction, address) = (&plan.body.values[probe], Self::address(plan, probe));
        let inputs = address.map_or(&instruction.operands[..], std::slice::from_ref);
        let input = |operand: &Operand| match operand {
            &Operand::Local(value) if self.inside.contains(&value) => self.evaluate(execution, activation, phis, value),
            _ => activation.read(execution, operand),
        };
        let operands = inputs.iter().map(input).collect::<Result<Vec<_>, _>>()?;
        let types: Vec<_> = inputs.iter().map(|operand| plan.body.type_of(operand)).collect();
        let mut semantics = Semantics { module: plan.module, machine: execution };
        match (address, types[0]) {
            (Some(_), &Type::Ptr(space)) => semantics.peek(Self::type_of(plan, probe), &operands[0][0], space),
            _ => semantics.compute(&instruction.opcode, instruction.flags, &instruction.ty, &types, &operands),
        }
    }
}
