//! Divisions that the code does at another width than the source. No solver sees that the two agree, so the source is
//! given the code's width. It keeps its meaning.

use lockstep_bits::{Bits, Op};
use lockstep_ir::{BinaryOp::*, Body, ConstantKind, Instruction, Opcode, Operand, Type};

type Push<'a> = &'a mut dyn FnMut(Op, u32, &[Operand]) -> Operand;

/// The operation and the width, if it divides.
fn division(instruction: &Instruction) -> Option<(Op, u32)> {
    let op = match instruction.opcode {
        Opcode::Binary(UDiv) => Op::UDiv,
        Opcode::Binary(URem) => Op::URem,
        Opcode::Binary(SDiv) => Op::SDiv,
        Opcode::Binary(SRem) => Op::SRem,
        Opcode::Primitive(op @ (Op::UDiv | Op::URem | Op::SDiv | Op::SRem)) => op,
        _ => return None,
    };
    if let Type::Int(width) = instruction.ty { Some((op, width)) } else { None }
}

fn count(body: &Body, op: Op, width: u32) -> usize {
    body.instructions().filter(|(_, it)| division(it) == Some((op, width))).count()
}

fn unsigned(op: Op) -> Op {
    if matches!(op, Op::UDiv | Op::SDiv) { Op::UDiv } else { Op::URem }
}

fn zero(width: u32) -> Operand {
    ConstantKind::Bits(Bits::zero(width)).of(&Type::Int(width)).into()
}

pub(crate) fn follow_widths(body: &mut Body, lifted: &Body, word_bits: u32) {
    if body.instructions().all(|(_, it)| division(it).is_none()) {
        return;
    }
    let original = body.clone();
    let has_more = |op, width| count(lifted, op, width) > count(&original, op, width);
    for &block in &original.order {
        let mut code = Vec::new();
        for &value in &original.blocks[block].instructions {
            let written = &original.values[value];
            let by_variable = matches!(written.operands.get(1), Some(Operand::Local(_)));
            let is_respelt = |&(op, width): &(Op, u32)| match width == word_bits {
                true => by_variable && has_more(unsigned(op), width / 2),
                false => width < word_bits && has_more(op, word_bits) && count(lifted, op, width) == 0,
            };
            if let Some((op, width)) = division(written).filter(is_respelt) {
                code.push(body.values.push(Instruction { name: None, ..written.clone() }));
                let whole = Operand::from(code[code.len() - 1]);
                let mut push = |op, width, operands: &[Operand]| {
                    code.push(body.values.push(Instruction::new(
                        Opcode::Primitive(op),
                        Type::Int(width),
                        operands.into(),
                    )));
                    Operand::from(code[code.len() - 1])
                };
                // All that may be left of the division as it was written is when it is poison or undefined.
                let poison = push(Op::And, width, &[whole.clone(), zero(width)]);
                let bits = match width == word_bits {
                    true => with_short_cut(&mut push, op, &written.operands, whole, width),
                    false => widened(&mut push, op, &written.operands, [width, word_bits]),
                };
                let merged = Instruction::new(Opcode::Primitive(Op::Or), written.ty.clone(), vec![bits, poison]);
                body.values[value] = Instruction { name: written.name.clone(), ..merged };
            }
            code.push(value);
        }
        body.blocks[block].instructions = code;
    }
}

/// Half the width is faster. Numbers that fit it have no sign, and neither has their quotient.
fn with_short_cut(push: Push<'_>, op: Op, operands: &[Operand], whole: Operand, width: u32) -> Operand {
    let half = width / 2;
    let lows = [0, 1].map(|at| push(Op::Extract { low: 0, width: half }, half, &operands[at..=at]));
    let short = push(unsigned(op), half, &lows);
    let (short, either) = (push(Op::Concat, width, &[zero(half), short]), push(Op::Or, width, operands));
    let upper = push(Op::Extract { low: half, width: half }, half, &[either]);
    let fits = push(Op::Eq, 1, &[upper, zero(half)]);
    push(Op::Ite, width, &[fits, short, whole])
}

fn widened(push: Push<'_>, op: Op, operands: &[Operand], [narrow, width]: [u32; 2]) -> Operand {
    let extended = [0, 1].map(|at| match op == unsigned(op) {
        true => push(Op::Concat, width, &[zero(width - narrow), operands[at].clone()]),
        false => push(Op::SignExtend { width }, width, &operands[at..=at]),
    });
    let wide = push(op, width, &extended);
    push(Op::Extract { low: 0, width: narrow }, narrow, &[wide])
}
