//! Products of two words, multiplied out. No solver sees that a product is the sum of those of its halves.

use lockstep_bits::{Bits, Op};
use lockstep_ir::{BinaryOp, Body, CastOp, ConstantKind, Instruction, Opcode, Operand, Type, Value};

/// Whether the code takes the upper half of a product of two words.
pub(crate) fn multiplies_halves(lifted: &Body, word_bits: u32) -> bool {
    let is_extended = |value: Value| match lifted.values[value].opcode {
        Opcode::Primitive(Op::Concat) => matches!(lifted.values[value].operands[0], Operand::Constant(_)),
        _ => false,
    };
    let is_wide = |it: &Instruction| it.opcode == Opcode::Primitive(Op::Mul) && it.ty == Type::Int(2 * word_bits);
    lifted.instructions().any(|(_, it)| is_wide(it) && it.locals().all(is_extended))
}

/// The source keeps its meaning.
pub(crate) fn multiply_out(body: &mut Body, word_bits: u32) {
    for block in body.order.clone() {
        let mut code = Vec::new();
        for value in body.blocks[block].instructions.clone() {
            let product = body.values[value].clone();
            let is_extended = |it: Value| matches!(body.values[it].opcode, Opcode::Cast(CastOp::SExt | CastOp::ZExt));
            let is_wide = product.opcode == Opcode::Binary(BinaryOp::Mul) && product.ty == Type::Int(2 * word_bits);
            // One instruction gives the upper half of a product of extended words.
            if is_wide && !product.locals().all(is_extended) {
                let whole = body.values.push(Instruction { name: None, ..product.clone() });
                code.push(whole);
                let mut push = |op, width, operands: &[Operand]| {
                    code.push(body.values.push(Instruction::new(
                        Opcode::Primitive(op),
                        Type::Int(width),
                        operands.into(),
                    )));
                    Operand::from(code[code.len() - 1])
                };
                let bits = halves(&mut push, &product.operands, word_bits);
                // All that is left of the product as it was written is when it is poison.
                let poison = push(Op::And, 2 * word_bits, &[whole.into(), zero(2 * word_bits)]);
                body.values[value] = Instruction {
                    name: product.name,
                    ..Instruction::new(Opcode::Primitive(Op::Or), product.ty, vec![bits, poison])
                };
            }
            code.push(value);
        }
        body.blocks[block].instructions = code;
    }
}

fn zero(width: u32) -> Operand {
    ConstantKind::Bits(Bits::zero(width)).of(&Type::Int(width)).into()
}

/// The product of the low halves, with the two mixed products added to its upper half.
fn halves(push: &mut dyn FnMut(Op, u32, &[Operand]) -> Operand, factors: &[Operand], width: u32) -> Operand {
    let mut half = |factor: usize, low: u32| push(Op::Extract { low, width }, width, &factors[factor..=factor]);
    let [a_low, a_high, b_low, b_high] = [half(0, 0), half(0, width), half(1, 0), half(1, width)];
    let widened = [&a_low, &b_low].map(|low| push(Op::Concat, 2 * width, &[zero(width), low.clone()]));
    let lows = push(Op::Mul, 2 * width, &widened);
    let mut high = push(Op::Extract { low: width, width }, width, &[lows]);
    for mixed in [[a_low.clone(), b_high], [a_high, b_low.clone()]] {
        let product = push(Op::Mul, width, &mixed);
        high = push(Op::Add, width, &[high, product]);
    }
    let low = push(Op::Mul, width, &[a_low, b_low]);
    push(Op::Concat, 2 * width, &[high, low])
}
