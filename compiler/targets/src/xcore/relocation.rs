//! The relocations. Their numbers are Lockstep's own, so those of another assembler have no model.

use super::{
    CP, DP, Op, Row, encoding,
    format::{Field, Format},
};
use lockstep_codegen::{Arg, Fixup, Inst, Patch, Referent};
use object::elf::RelocationType;

const FIRST: u32 = 0xe0;
pub(super) const DATUM: RelocationType = RelocationType(FIRST);

/// Each with its name, the register that it counts words from, and whether it has 20 bits. One without a register counts
/// halfwords from the next instruction. All are for an instruction with a prefix.
const OF_OPERANDS: [(&str, Option<u8>, bool); 5] = [
    ("DP_REL16", Some(DP), false),
    ("CP_REL16", Some(CP), false),
    ("CP_REL20", Some(CP), true),
    ("REL16", None, false),
    ("REL20", None, true),
];

fn of_operand(ty: RelocationType) -> Option<(&'static str, Option<u8>, bool)> {
    OF_OPERANDS.get(ty.0.checked_sub(FIRST + 1)? as usize).copied()
}

/// For its last operand.
pub(super) fn of_row(row: &Row) -> Option<RelocationType> {
    let base = match *row.fields {
        [.., Field::Distance] => None,
        [.., Field::Fixed(base), Field::Number { .. }] if !row.is_tied => Some(base),
        _ => return None,
    };
    let position = OF_OPERANDS.iter().position(|it| (it.1, it.2) == (base, row.format == Format::U10))?;
    Some(RelocationType(FIRST + 1 + position as u32))
}

/// Whether it is meant for this instruction, and gives a whole number of its units.
pub(super) fn suits<W>(inst: &Inst, patch: &Patch<W>) -> bool {
    let row = Op::at(inst.row).row();
    let is_whole = match row.fields[row.fields.len() - 1] {
        Field::Distance => patch.addend % 2 == 0,
        _ => patch.addend % 4 == 0 && patch.align >= 4,
    };
    !inst.may_shrink && of_row(row) == Some(patch.ty) && is_whole
}

pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    if ty == DATUM {
        return Some(Fixup::Datum { len: 4 });
    }
    let (_, base, _) = of_operand(ty)?;
    let referent = base.map_or(Referent::Symbol, Referent::OffsetFrom);
    Some(Fixup::Operand { referent, is_relative: base.is_none(), also_at: None })
}

/// `None` also if the value is out of reach, or is no multiple of the unit.
pub(super) fn apply(ty: RelocationType, bytes: &mut [u8], value: u64) -> Option<()> {
    let mut inst = encoding::decode(bytes).0.filter(|inst| !inst.may_shrink)?;
    let field = *Some(Op::at(inst.row).row()).filter(|row| of_row(row) == Some(ty))?.fields.last()?;
    let distance = i64::from(value as i32) - if field == Field::Distance { 4 } else { 0 };
    *inst.args.last_mut()? = Arg::Imm((distance % field.unit() == 0).then(|| distance / field.unit())?);
    bytes[..4].copy_from_slice(&encoding::encode(&inst, None, 4).ok()?.bytes);
    Some(())
}

pub(super) fn name(ty: RelocationType) -> String {
    let name = if ty == DATUM { Some("DATA32") } else { of_operand(ty).map(|it| it.0) };
    name.map_or_else(|| format!("relocation {}", ty.0), |name| format!("R_XCORE_{name}"))
}
