//! Where a function's pointers come from and where they go, from its text alone.

use super::{
    captures::Capture,
    effects::{Allocator, Effects, attributes_at},
};
use lockstep_ir::{
    Block, Body, CastOp, Constant, ConstantKind, Effect, Instruction, Opcode, Operand, Type, Value,
    semantics::{Plan, constant_step},
};
use rustc_hash::FxHashSet;

/// The operands whose provenance the result has.
pub(super) fn carriers(instruction: &Instruction) -> &[Operand] {
    match instruction.opcode {
        Opcode::GetElementPtr(_) | Opcode::Cast(CastOp::Bitcast) | Opcode::Freeze => &instruction.operands[..1],
        Opcode::Select => &instruction.operands[1..],
        Opcode::Phi => &instruction.operands,
        _ => &[],
    }
}

/// The parameters, constants and other instructions that a pointer may be computed from.
pub(crate) fn roots<'a>(body: &'a Body, pointer: &'a Operand) -> Vec<&'a Operand> {
    let (mut roots, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![pointer]);
    while let Some(operand) = stack.pop() {
        match operand {
            Operand::Local(value) if !seen.insert(*value) => {}
            Operand::Local(value) if let inner @ [_, ..] = carriers(&body.values[*value]) => stack.extend(inner),
            _ => roots.push(operand),
        }
    }
    roots
}

pub(crate) struct PointerUses<'a> {
    /// What each of the function's own instructions does through a pointer.
    pub accesses: Vec<(Value, &'a Operand, Effect)>,
    /// What callees do through the pointers that they are given.
    pub passed: Vec<(Value, &'a Operand, Effect)>,
    /// What they do otherwise: to memory that has escaped, and to what the module cannot name.
    pub shared: Effect,
    pub hidden: Effect,
    /// The calls, and the other instructions that are events.
    pub events: Vec<Value>,
    /// Roots that a callee may see, or that go where they cannot be followed.
    pub escaping: FxHashSet<Value>,
    /// Roots of which the address or provenance may outlive the function.
    pub captured: FxHashSet<Value>,
    /// Each use that makes it so.
    pub(super) captures: Vec<(&'a Operand, Capture)>,
}

impl<'a> PointerUses<'a> {
    pub fn new(plan: &Plan<'a>) -> Self {
        Self::within(plan, &plan.body.order)
    }

    pub fn within(plan: &Plan<'a>, blocks: &[Block]) -> Self {
        let (accesses, passed, events, escaping, captured, captures) = Default::default();
        let mut uses = Self {
            accesses,
            passed,
            shared: Effect::empty(),
            hidden: Effect::empty(),
            events,
            escaping,
            captured,
            captures,
        };
        for &value in blocks.iter().flat_map(|&block| &plan.body.blocks[block].instructions) {
            let instruction = &plan.body.values[value];
            let intrinsic = plan.module.called_intrinsic(instruction).map(|name| name.trim_end_matches(".inline"));
            let is_call = matches!(instruction.opcode, Opcode::Call(_) | Opcode::Invoke(_));
            let addresses: &[(usize, Effect)] = match (&instruction.opcode, intrinsic) {
                // A constrained float operation reads the rounding mode, and may raise an exception.
                _ if plan.is_opaque(value)
                    || (is_call && intrinsic.is_none_or(|name| name.contains(".constrained."))) =>
                {
                    uses.add_event(plan, value);
                    continue;
                }
                (Opcode::Load(_), _) => &[(0, Effect::READ)],
                (Opcode::Store(_), _) | (_, Some("memset")) => &[(1, Effect::WRITE)],
                (_, Some("memcpy" | "memmove")) => &[(1, Effect::WRITE), (2, Effect::READ)],
                (_, Some(name)) if name == "assume" || name.starts_with("lifetime.") || name.starts_with("dbg.") => {
                    continue;
                }
                (opcode, _) if opcode.is_debug_record() || !carriers(instruction).is_empty() => continue,
                _ => &[],
            };
            for (index, operand) in instruction.operands.iter().enumerate() {
                match addresses.iter().find(|(position, _)| *position == index) {
                    Some(&(_, effect)) => uses.accesses.push((value, operand, effect)),
                    None => uses.hand_on(
                        plan.body,
                        operand,
                        !matches!(instruction.opcode, Opcode::ICmp(_)),
                        Some(Capture::by(instruction)),
                    ),
                }
            }
        }
        uses
    }

    fn add_event(&mut self, plan: &Plan<'a>, value: Value) {
        let instruction = &plan.body.values[value];
        let effects = Effects::of(plan, instruction);
        let freed = Allocator::of(plan, instruction).filter(|it| it.factors.is_empty()).and_then(|it| it.old);
        (self.shared, self.hidden) = (self.shared | effects.shared, self.hidden | effects.hidden);
        self.events.push(value);
        for (position, (operand, usage)) in instruction.operands.iter().zip(effects.operands).enumerate() {
            if matches!(plan.body.type_of(operand).scalar(), Type::Int(_) | Type::Float(_)) {
                continue;
            }
            let stated = attributes_at(plan, instruction, position).filter_map(|found| found.text("captures"));
            let (is_hidden, capture) = stated.fold((false, Capture::ALL), |(is_hidden, _), text| {
                (is_hidden || text == "none", Capture::stated(text).of_argument())
            });
            self.passed.push((value, operand, usage.effect));
            let escapes = usage.by_value.is_none() && freed != Some(position);
            self.hand_on(
                plan.body,
                operand,
                escapes,
                (position > 0 && usage.by_value.is_none() && !is_hidden).then_some(capture),
            );
        }
    }

    fn hand_on(&mut self, body: &Body, operand: &'a Operand, escapes: bool, capture: Option<Capture>) {
        self.captures.extend(capture.map(|capture| (operand, capture)));
        for (set, _) in
            [(&mut self.escaping, escapes), (&mut self.captured, capture.is_some())].into_iter().filter(|it| it.1)
        {
            let mut stack = vec![operand];
            while let Some(operand) = stack.pop() {
                if let Operand::Local(value) = operand
                    && set.insert(*value)
                {
                    stack.extend(carriers(&body.values[*value]));
                }
            }
        }
    }
}

/// The root of a pointer that is a constant number of bytes from it.
pub(super) fn base_and_offset<'a>(plan: &Plan<'a>, mut pointer: &'a Operand) -> (&'a Operand, i64) {
    let mut offset = 0_i64;
    // Unreachable code may define a value by itself.
    for _ in 0..16 {
        let Operand::Local(value) = pointer else { break };
        let instruction = &plan.body.values[*value];
        let step = match &instruction.opcode {
            Opcode::Cast(CastOp::Bitcast) => Some(0),
            opcode @ Opcode::GetElementPtr(_) if instruction.operands[1..].iter().all(is_number) => {
                constant_step(plan.module, plan.body, opcode, &instruction.operands)
            }
            _ => None,
        };
        let Some(step) = step else { break };
        (pointer, offset) = (&instruction.operands[0], offset.wrapping_add(step));
    }
    (pointer, offset)
}

fn is_number(operand: &Operand) -> bool {
    matches!(operand, Operand::Constant(Constant { kind: ConstantKind::Bits(_), .. }))
}
