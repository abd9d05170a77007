//! Divisions that the code does at half the width when both operands fit, since that is faster. No solver sees that the
//! two agree, so the source makes the same choice.

use lockstep_bits::{Bits, Op};
use lockstep_ir::{BinaryOp::*, Body, ConstantKind, Instruction, Opcode, Operand, Type};

/// Whether the code divides at half a word where the source does not.
pub(crate) fn has_short_cuts(source: &Body, lifted: &Body, word_bits: u32) -> bool {
    let divisions = |body: &Body| {
        let divides = |it: &Instruction| {
            matches!(it.opcode, Opcode::Binary(UDiv | URem) | Opcode::Primitive(Op::UDiv | Op::URem))
                && it.ty == Type::Int(word_bits / 2)
        };
        body.instructions().filter(|(_, it)| divides(it)).count()
    };
    divisions(lifted) > divisions(source)
}

/// The source keeps its meaning: numbers that fit half a word have no sign, and neither has their quotient.
pub(crate) fn add_short_cuts(body: &mut Body, word_bits: u32) {
    let (half, zero) =
        (word_bits / 2, |width| Operand::from(ConstantKind::Bits(Bits::zero(width)).of(&Type::Int(width))));
    for block in body.order.clone() {
        let mut code = Vec::new();
        for value in body.blocks[block].instructions.clone() {
            let division = body.values[value].clone();
            if let (Opcode::Binary(op @ (UDiv | SDiv | URem | SRem)), [a, b @ Operand::Local(_)]) =
                (&division.opcode, &division.operands[..])
                && division.ty == Type::Int(word_bits)
            {
                code.push(body.values.push(Instruction { name: None, ..division.clone() }));
                let whole = Operand::from(code[code.len() - 1]);
                let mut push = |op, width, operands: &[Operand]| {
                    code.push(body.values.push(Instruction::new(
                        Opcode::Primitive(op),
                        Type::Int(width),
                        operands.into(),
                    )));
                    Operand::from(code[code.len() - 1])
                };
                let lows = [a, b].map(|it| push(Op::Extract { low: 0, width: half }, half, std::slice::from_ref(it)));
                let short = push(if matches!(op, UDiv | SDiv) { Op::UDiv } else { Op::URem }, half, &lows);
                let short = push(Op::Concat, word_bits, &[zero(half), short]);
                let either = push(Op::Or, word_bits, &[a.clone(), b.clone()]);
                let upper = push(Op::Extract { low: half, width: half }, half, &[either]);
                let fits = push(Op::Eq, 1, &[upper, zero(half)]);
                // It is poison just when the division as it was written is.
                let poison = push(Op::And, word_bits, &[whole.clone(), zero(word_bits)]);
                let bits = push(Op::Ite, word_bits, &[fits, short, whole]);
                let merged = Instruction::new(Opcode::Primitive(Op::Or), division.ty.clone(), vec![bits, poison]);
                body.values[value] = Instruction { name: division.name, ..merged };
            }
            code.push(value);
        }
        body.blocks[block].instructions = code;
    }
}
