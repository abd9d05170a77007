//! Instructions to bytes and back.

use super::{Kind, ROWS, Row, SystemZ, field::MAX_BITS, relocation};
use lockstep_codegen::{Arg, Encoded, Inst, assembly::Relocation};
use std::sync::LazyLock;

/// The rows by their first byte.
static BY_FIRST_BYTE: LazyLock<Vec<Vec<&Row>>> =
    LazyLock::new(|| (0..256).map(|first| ROWS.iter().filter(|row| row.bits >> 40 == first).collect()).collect());

/// The first two bits of an instruction say how many bytes it has.
pub(super) fn length(first: u8) -> usize {
    [2, 4, 4, 6][usize::from(first >> 6)]
}

pub(super) fn encode(inst: &Inst, distance: Option<i64>) -> Result<Encoded, String> {
    let (row, mut encoded) = (Row::at(inst.row), Encoded::default());
    let mut word = row.bits;
    for (field, &arg) in row.format.iter().zip(&inst.args) {
        let misfit = || format!("`{}` needs {} here", row.name, field.describe());
        word |= match arg {
            Arg::Symbol { symbol, addend, operator } if field.kind == Kind::Relative => {
                if let Some(distance) = distance.filter(|_| relocation::is_direct(operator)) {
                    field
                        .encode(Arg::Imm(distance))
                        .ok_or_else(|| format!("the label is out of reach: {}", misfit()))?
                } else {
                    // A relocation counts from its own place, and the processor from the instruction.
                    let ty = relocation::of_operand(operator, field.bits).ok_or_else(misfit)?;
                    let (offset, addend) = (relocation::OFFSET, addend.wrapping_add_unsigned(relocation::OFFSET));
                    encoded.relocations.push(Relocation { offset, ty, symbol, addend });
                    0
                }
            }
            _ => field.encode(arg).ok_or_else(misfit)?,
        };
    }
    encoded.bytes.extend_from_slice(&(word << (64 - MAX_BITS)).to_be_bytes()[..row.size()]);
    Ok(encoded)
}

/// A field that a row does not use must be zero.
pub(super) fn decode(target: SystemZ, bytes: &[u8]) -> (Option<Inst>, usize) {
    let len = length(bytes[0]);
    let Some(bytes) = bytes.get(..len) else { return (None, len) };
    let word = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)) << (MAX_BITS - 8 * len as u32);
    let rows = BY_FIRST_BYTE[usize::from(bytes[0])].iter();
    let inst = rows.filter(|row| word & row.mask == row.bits && row.is_in(target)).find_map(|row| {
        let args = row.format.iter().map(|field| field.decode(word)).collect::<Option<_>>()?;
        Some(Inst { row: row.op.into(), args, may_shrink: false })
    });
    (inst, len)
}
