//! Instructions to bytes and back.

use super::{
    register::ZERO,
    relocation,
    row::{Mode, Row},
};
use lockstep_codegen::{Arg, Encoded, Inst, assembly::Relocation};

/// The position of an operand that makes an access unpredictable: one register gets two values, or is stored while it changes.
pub(super) fn clash(inst: &Inst) -> Option<usize> {
    let access = Row::at(inst.row).based_access()?;
    let (data, base) = (&inst.args[..access.count], inst.args[access.count]);
    if access.loads && matches!(data, [a, b] if a == b) {
        return Some(1);
    }
    (access.mode != Mode::Offset && base != Arg::Reg(ZERO) && data.contains(&base)).then_some(access.count)
}

/// The bits of an instruction without symbols, or the position of an operand that does not fit.
pub fn word(inst: &Inst) -> Result<u32, usize> {
    let row = Row::at(inst.row);
    let mut fields = row.fields.iter().zip(&inst.args).enumerate();
    fields
        .try_fold(row.bits, |word, (position, (field, &arg))| field.encode(arg).map(|bits| word | bits).ok_or(position))
}

pub(super) fn encode(inst: &Inst, distance: Option<i64>) -> Result<Encoded, String> {
    let (row, mut plain, mut encoded) = (Row::at(inst.row), inst.clone(), Encoded::default());
    let mut context = "";
    if let Some(position) = row.operands().len().checked_sub(1)
        && let Arg::Symbol { symbol, addend, operator } = inst.args[position]
        && let Some(ty) = relocation::of_operand(inst, operator)
    {
        let distance = distance.filter(|_| operator == 0 && relocation::takes_distance(inst));
        encoded.relocations.extend(distance.is_none().then_some(Relocation { offset: 0, ty, symbol, addend }));
        (plain.args[position], context) = (Arg::Imm(distance.unwrap_or(0)), "the label is out of reach: ");
    }
    let misfit = |position: usize| format!("{context}`{}` needs {} here", row.name, row.fields[position].describe());
    encoded.bytes.extend(word(&plain).map_err(misfit)?.to_le_bytes());
    Ok(encoded)
}

pub(super) fn decode(word: u32) -> Option<Inst> {
    let (number, row) = Row::all().find(|(_, row)| word & row.mask == row.bits)?;
    let args = row.fields.iter().map(|field| field.decode(word)).collect::<Option<_>>()?;
    Some(Inst { row: number, args, may_shrink: false }).filter(|inst| clash(inst).is_none())
}
