//! What a call, or another instruction that is an event, may do by its attributes.

use crate::library;
use lockstep_ir::{Attributes, Effect, Flags, Instruction, MemoryEffects, Opcode, semantics::Plan};

/// A longer `byval` argument is compared as a pointer.
pub(crate) const MAX_BY_VALUE: u64 = 512;

#[derive(Clone, Copy)]
pub(crate) struct OperandUse {
    /// What happens through it, if it is a pointer.
    pub effect: Effect,
    /// Whether it can be used afterwards by anyone else.
    pub is_captured: bool,
    /// The size of what is passed in its place.
    pub by_value: Option<u64>,
}

pub(crate) struct Effects {
    /// On all that has escaped.
    pub shared: Effect,
    /// On what the module cannot name.
    pub hidden: Effect,
    /// For each operand, the callee included.
    pub operands: Vec<OperandUse>,
    pub may_free: bool,
    pub may_unwind: bool,
    pub may_diverge: bool,
}

/// The attributes of a call and of its callee: of the function for operand 0, else of that argument.
pub(crate) fn attributes_at<'p>(
    plan: &'p Plan<'_>,
    instruction: &'p Instruction,
    operand: usize,
) -> impl Iterator<Item = &'p Attributes> + Clone {
    let call = if let Opcode::Call(call) | Opcode::Invoke(call) = &instruction.opcode { Some(call) } else { None };
    let callee = plan.callee(instruction).map(|(_, function)| function);
    let both = match operand.checked_sub(1) {
        None => [call.map(|call| &call.attributes), callee.map(|callee| &callee.attributes)],
        Some(index) => [
            call.and_then(|call| call.argument_attributes.get(index)),
            callee.and_then(|callee| callee.param_attributes.get(index)),
        ],
    };
    both.into_iter().flatten()
}

impl Effects {
    pub fn of(plan: &Plan<'_>, instruction: &Instruction) -> Self {
        let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else {
            return Self::of_access(instruction);
        };
        let has = |operand: usize, name: &str| attributes_at(plan, instruction, operand).any(|found| found.has(name));
        // A bundle overrides what the callee says of itself.
        let stated = attributes_at(plan, instruction, 0).take(if call.bundles.is_empty() { 2 } else { 1 });
        let memory = stated.fold(MemoryEffects::uniform(Effect::all()), |all, next| all.within(next.memory()));
        let operand = |position: usize| {
            let pointee = attributes_at(plan, instruction, position).find_map(|found| match found.get("byval") {
                Some(lockstep_ir::AttributeValue::Type(pointee)) => plan.module.layout.alloc_size(pointee),
                _ => None,
            });
            let mut effect = if position == 0 { Effect::empty() } else { memory.argument };
            for (name, left) in
                [("readnone", Effect::empty()), ("readonly", Effect::READ), ("writeonly", Effect::WRITE)]
            {
                effect &= if has(position, name) { left } else { Effect::all() };
            }
            let is_kept = attributes_at(plan, instruction, position)
                .any(|found| found.text("captures").is_some_and(|components| !components.contains("provenance")));
            OperandUse {
                effect: if pointee.is_some() { Effect::READ } else { effect },
                is_captured: position > 0 && !is_kept && pointee.is_none(),
                by_value: pointee.filter(|&size| size <= MAX_BY_VALUE),
            }
        };
        Self {
            shared: memory.other | memory.errno,
            hidden: memory.inaccessible | memory.target[0] | memory.target[1],
            operands: (0..instruction.operands.len()).map(operand).collect(),
            may_free: memory.anywhere().contains(Effect::WRITE) && !has(0, "nofree"),
            may_unwind: !has(0, "nounwind") && !has(0, "speculatable"),
            may_diverge: !has(0, "willreturn") && !has(0, "speculatable"),
        }
    }

    /// A volatile access touches only its own address. At anything else another thread may act.
    fn of_access(instruction: &Instruction) -> Self {
        let address = match &instruction.opcode {
            Opcode::Load(access) if access.atomic.is_none() => Some(0),
            Opcode::Store(access) if access.atomic.is_none() => Some(1),
            _ => None,
        };
        let operand = |position| OperandUse {
            effect: if address.is_none_or(|address| address == position) { Effect::all() } else { Effect::empty() },
            is_captured: true,
            by_value: None,
        };
        Self {
            shared: if address.is_some() { Effect::empty() } else { Effect::all() },
            hidden: Effect::all(),
            operands: (0..instruction.operands.len()).map(operand).collect(),
            may_free: address.is_none(),
            may_unwind: address.is_none(),
            may_diverge: instruction.flags.contains(Flags::VOLATILE),
        }
    }

    pub fn anywhere(&self) -> Effect {
        self.operands.iter().fold(self.shared | self.hidden, |all, operand| all | operand.effect)
    }
}

/// A call that allocates or frees. Positions are among its operands.
pub(crate) struct Allocator<'p> {
    pub family: &'p str,
    /// What it frees.
    pub old: Option<usize>,
    /// The factors of the size that it allocates. None if it does not.
    pub factors: Vec<usize>,
    pub align: Option<usize>,
    pub is_zeroed: bool,
}

impl<'p> Allocator<'p> {
    pub fn of(plan: &'p Plan<'_>, instruction: &'p Instruction) -> Option<Self> {
        let text = |name: &'static str| attributes_at(plan, instruction, 0).find_map(|found| found.text(name));
        let kinds: Vec<_> = text("allockind")?.trim_matches('"').split(',').map(str::trim).collect();
        let marked = |name: &str| {
            (1..instruction.operands.len())
                .find(|&at| attributes_at(plan, instruction, at).any(|found| found.has(name)))
        };
        let is = |kind: &str| kinds.contains(&kind);
        let is_plain = matches!(&instruction.opcode, Opcode::Call(call) if call.bundles.is_empty());
        let old = if is("alloc") { None } else { Some(marked("allocptr")?) };
        let factors = if is("free") { Vec::new() } else { size_factors(plan, instruction)? };
        let is_pointer = |ty: &lockstep_ir::Type| *ty == lockstep_ir::Type::Ptr(0);
        let is_known = is_plain
            && (old.is_some() || is("zeroed") || is("uninitialized"))
            && old.is_none_or(|old| is_pointer(plan.body.type_of(&instruction.operands[old])))
            && (factors.is_empty() || is_pointer(&instruction.ty))
            && !plan.null_is_valid()
            && Effects::of(plan, instruction).anywhere().contains(Effect::WRITE)
            && library::called(plan, instruction).is_some();
        let (family, align) = (text("alloc-family").unwrap_or_default(), marked("allocalign"));
        is_known.then(|| Self { family, old, factors, align, is_zeroed: is("zeroed") })
    }
}

/// The operands that `allocsize` names.
pub(crate) fn size_factors(plan: &Plan<'_>, instruction: &Instruction) -> Option<Vec<usize>> {
    let text = attributes_at(plan, instruction, 0).find_map(|found| found.text("allocsize"))?;
    let is_number = |at: &usize| {
        instruction.operands.get(*at).is_some_and(|it| matches!(plan.body.type_of(it), lockstep_ir::Type::Int(_)))
    };
    text.split(',').map(|index| index.trim().parse::<usize>().ok()?.checked_add(1).filter(is_number)).collect()
}

/// Whether the result of a call is `noalias`.
pub(crate) fn returns_fresh_memory(plan: &Plan<'_>, instruction: &Instruction) -> bool {
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else { return false };
    call.result_attributes.has("noalias")
        || plan.callee(instruction).is_some_and(|it| it.1.result_attributes.has("noalias"))
}
