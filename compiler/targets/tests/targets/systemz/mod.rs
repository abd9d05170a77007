mod assembler;
mod behaviour;
mod compiling;
mod encodings;

use lockstep_codegen::{Arg, Inst, Isa, assembly::Unit};
use lockstep_targets::systemz::{Field, Row, SystemZ};
use rand::{RngExt, rngs::SmallRng};

/// With operands that are often at the edge of their fields, or near zero.
fn instance(row: &Row, random: &mut SmallRng) -> Inst {
    let operand = |field: &Field| {
        let (least, greatest, step) = field.range();
        let number = match random.random_range(0..8) {
            _ if field.bits <= 4 => random.random_range(least..=greatest),
            0 => least,
            1 => greatest,
            2 | 3 => random.random_range(-2..=2i64).clamp(least, greatest),
            _ => random.random_range(least..=greatest),
        } / step
            * step;
        if field.is_register() { Arg::Reg(number as u8) } else { Arg::Imm(number) }
    };
    Inst::new(row.op, &row.format.iter().map(operand).collect::<Vec<_>>())
}

fn line(inst: &Inst) -> String {
    SystemZ::Z15.print(inst, &Unit::default()) + "\n"
}
