//! Induction variables in closed form.
//!
//! Strength reduction leaves the two sides with different variables, such as an index and a pointer. When each is
//! written as its start plus a multiple of the number of rounds, that number is all that they need to share.
//!
//! The bits stay the same, but a step that overflows no longer makes the next round's value poison. So the result is
//! good for a proof, and not for a counterexample.

use crate::offsets::constant_offset;
use lockstep_bits::{Bits, Op, Word};
use lockstep_ir::{
    BinaryOp, Block, Body, CastOp, Constant, ConstantKind, Instruction, Module, Opcode, Operand, Type, Value,
    cfg::Loops,
};

/// The most additions in one step.
const MAX_ADDITIONS: usize = 8;

struct Variable {
    phi: Value,
    start: Operand,
    step: i64,
}

/// `None` if no loop has such a variable.
pub(crate) fn with_counters(module: &Module, body: &Body) -> Option<Body> {
    let (loops, mut counted, mut has_any) = (Loops::new(body), body.clone(), false);
    for blocks in (0..loops.order.len()).filter_map(|position| Some(&loops.order[loops.starting_at(position)?])) {
        let mut edges = loops.order.iter().flat_map(|&from| body.successors(from).iter().map(move |&to| (from, to)));
        // A loop that can be entered elsewhere has no number of rounds.
        edges.all(|(from, to)| !blocks[1..].contains(&to) || blocks.contains(&from)).then_some(())?;
        let phis =
            body.blocks[blocks[0]].instructions.iter().filter(|&&value| body.values[value].opcode == Opcode::Phi);
        let variables: Vec<_> = phis.filter_map(|&phi| variable(module, body, blocks, phi)).collect();
        has_any |= !variables.is_empty();
        count_rounds(module, &mut counted, blocks, &variables);
    }
    has_any.then_some(counted)
}

fn variable(module: &Module, body: &Body, blocks: &[Block], phi: Value) -> Option<Variable> {
    let Instruction { ty, operands, blocks: sources, .. } = &body.values[phi];
    let fits =
        matches!(ty, Type::Int(_) | Type::Ptr(0)) && module.layout.lane_width(ty) <= module.layout.pointer_width(0);
    let (back, entering): (Vec<_>, Vec<_>) = operands.iter().zip(sources).partition(|(_, from)| blocks.contains(from));
    let (start, step) = (entering.first().filter(|_| fits)?.0, step_to(module, body, phi, back.first()?.0)?);
    let is_uniform = entering.iter().all(|(other, _)| *other == start)
        && back.iter().all(|(next, _)| step_to(module, body, phi, next) == Some(step));
    is_uniform.then(|| Variable { phi, start: start.clone(), step })
}

/// The constant that `next` adds to a phi.
fn step_to<'a>(module: &Module, body: &'a Body, phi: Value, mut next: &'a Operand) -> Option<i64> {
    if let Some(found) = constant_offset(module, body, next) {
        return (found.root == phi.into()).then_some(found.offset);
    }
    let mut step = 0_i64;
    for _ in 0..MAX_ADDITIONS {
        let &Operand::Local(value) = next else { return None };
        match (&body.values[value].opcode, &body.values[value].operands[..]) {
            _ if value == phi => return Some(step),
            (
                Opcode::Binary(BinaryOp::Add) | Opcode::Primitive(Op::Add),
                [earlier, Operand::Constant(Constant { kind: ConstantKind::Bits(added), .. })],
            ) => (next, step) = (earlier, step.wrapping_add(added.resize_signed(64).low_u64() as i64)),
            _ => return None,
        }
    }
    None
}

fn count_rounds(module: &Module, body: &mut Body, blocks: &[Block], variables: &[Variable]) {
    let (header, word_bits) = (blocks[0], module.layout.pointer_width(0));
    let number =
        |width: u32, value: i64| Operand::from(ConstantKind::Bits(Bits::from_i64(width, value)).of(&Type::Int(width)));
    let binary =
        |op, width, operands: [Operand; 2]| Instruction::new(Opcode::Binary(op), Type::Int(width), operands.into());
    let rounds = body.values.push(Instruction::new(Opcode::Phi, Type::Int(word_bits), Vec::new()));
    let mut code = vec![body.values.push(binary(BinaryOp::Add, word_bits, [rounds.into(), number(word_bits, 1)]))];
    let sources: Box<_> = body.order.iter().copied().filter(|&from| body.successors(from).contains(&header)).collect();
    let incoming = |from: &Block| if blocks.contains(from) { code[0].into() } else { number(word_bits, 0) };
    (body.values[rounds].operands, body.values[rounds].blocks) = (sources.iter().map(incoming).collect(), sources);
    for Variable { phi, start, step } in variables {
        let (ty, mut count) = (body.values[*phi].ty.clone(), rounds);
        let width = module.layout.lane_width(&ty);
        if width < word_bits {
            count =
                body.values.push(Instruction::new(Opcode::Cast(CastOp::Trunc), Type::Int(width), vec![rounds.into()]));
            code.push(count);
        }
        let distance = body.values.push(binary(BinaryOp::Mul, width, [count.into(), number(width, *step)]));
        let sum = if ty == Type::Ptr(0) { Opcode::GetElementPtr(Type::Int(8)) } else { Opcode::Binary(BinaryOp::Add) };
        body.values[*phi] = Instruction::new(sum, ty, vec![start.clone(), distance.into()]);
        code.extend([distance, *phi]);
    }
    let kept = body.blocks[header].instructions.iter().filter(|value| !code.contains(value));
    let (phis, rest): (Vec<_>, Vec<_>) = kept.partition(|&&value| body.values[value].opcode == Opcode::Phi);
    body.blocks[header].instructions = [vec![rounds], phis, code, rest].concat();
}
