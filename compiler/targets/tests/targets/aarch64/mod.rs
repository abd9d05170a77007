mod aliases;
mod assembler;
mod behaviour;
mod compiling;
mod encodings;

use lockstep_codegen::{Inst, Isa};
use lockstep_targets::aarch64::{AArch64, Row};
use rand::{RngExt, rngs::SmallRng};

const TARGET: AArch64 = AArch64 { is_strict: false };

/// The row with fields that are all zeros, all ones, one bit or anything.
fn instance(row: &Row, random: &mut SmallRng) -> Inst {
    loop {
        let fields = row.fields.iter().map(|field| {
            let choices = [0, u32::MAX, 1 << random.random_range(0..32), random.random(), random.random()];
            field.mask() & choices[random.random_range(0..choices.len())]
        });
        if let (Some(inst), _) = TARGET.decode(&(row.bits | fields.sum::<u32>()).to_le_bytes()) {
            return inst;
        }
    }
}
