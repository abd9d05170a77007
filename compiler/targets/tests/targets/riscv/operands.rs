//! Operands to try.

use lockstep_codegen::{Arg, Inst};
use lockstep_targets::riscv::{Extensions, Field, RiscV, Row};
use rand::{RngExt, rngs::SmallRng, seq::IndexedRandom};

pub const FULL: [RiscV; 2] =
    [RiscV { xlen: 32, extensions: Extensions::IN_TABLE }, RiscV { xlen: 64, extensions: Extensions::IN_TABLE }];

/// A row with operands that it can encode: the ends of their ranges, single bits, or any.
pub fn instance(target: RiscV, number: u16, random: &mut SmallRng) -> Inst {
    let mut operand = |field: &Field| loop {
        let (least, greatest, step) = field.range(target.xlen);
        let choices = [
            least,
            greatest,
            0,
            step << random.random_range(0..20),
            random.random_range(least..=greatest) / step * step,
        ];
        let value = *choices.choose(random).unwrap();
        let args = [Arg::Imm(value), Arg::Imm(value & 0xfffff), Arg::Reg(random.random_range(0..32))];
        if let Some(arg) = args.into_iter().find(|&arg| field.encode(arg, target.xlen).is_some()) {
            return arg;
        }
    };
    Inst::new(number, &Row::at(number).format.fields.iter().map(&mut operand).collect::<Vec<_>>())
}
