//! The relocation operators and their ELF types. An addend lies in the bytes that it applies to.

use super::{Thumb, field::Role, meaning::Op, row::Row};
use lockstep_codegen::{Arg, Fixup, Referent};
use object::elf::*;

/// The `operator`s of a symbol: `:lower16:`, `:upper16:` and `(TPOFF)`.
pub(super) const LOWER: u8 = 1;
pub(super) const UPPER: u8 = 2;
pub(super) const THREAD_OFFSET: u8 = 3;

const fn operand(is_relative: bool) -> Fixup {
    Fixup::Operand { referent: Referent::Symbol, is_relative, also_at: None }
}

const fn literal(referent: Referent, is_relative: bool) -> Fixup {
    Fixup::Literal { referent, is_relative }
}

/// With the names that the ABI has now.
const TYPES: [(RelocationType, &str, Fixup); 16] = [
    (R_ARM_NONE, "R_ARM_NONE", Fixup::Hint),
    (R_ARM_ABS32, "R_ARM_ABS32", Fixup::Datum { len: 4 }),
    (R_ARM_REL32, "R_ARM_REL32", literal(Referent::Symbol, true)),
    (R_ARM_GOT_PREL, "R_ARM_GOT_PREL", literal(Referent::Slot, true)),
    (R_ARM_TLS_LE32, "R_ARM_TLS_LE32", literal(Referent::ThreadOffset, false)),
    (R_ARM_TLS_IE32, "R_ARM_TLS_IE32", literal(Referent::ThreadSlot, true)),
    (R_ARM_THM_PC22, "R_ARM_THM_CALL", operand(true)),
    (R_ARM_THM_JUMP24, "R_ARM_THM_JUMP24", operand(true)),
    (R_ARM_THM_JUMP19, "R_ARM_THM_JUMP19", operand(true)),
    (R_ARM_THM_PC11, "R_ARM_THM_JUMP11", operand(true)),
    (R_ARM_THM_PC9, "R_ARM_THM_JUMP8", operand(true)),
    (R_ARM_THM_MOVW_ABS_NC, "R_ARM_THM_MOVW_ABS_NC", operand(false)),
    (R_ARM_THM_MOVT_ABS, "R_ARM_THM_MOVT_ABS", operand(false)),
    (R_ARM_THM_MOVW_PREL_NC, "R_ARM_THM_MOVW_PREL_NC", operand(true)),
    (R_ARM_THM_MOVT_PREL, "R_ARM_THM_MOVT_PREL", operand(true)),
    (R_ARM_V4BX, "R_ARM_V4BX", Fixup::Hint),
];

pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    TYPES.iter().find(|known| known.0 == ty).map(|known| known.2)
}

pub(super) fn name(ty: RelocationType) -> String {
    TYPES.iter().find(|known| known.0 == ty).map_or_else(|| format!("relocation {}", ty.0), |known| known.1.into())
}

/// The type for a symbol with this operator, as the immediate of a row.
pub(super) fn of_operand(row: &Row, operator: u8) -> Option<RelocationType> {
    Some(match (row.op, row.size, operator) {
        (Op::LowerHalf, _, LOWER) => R_ARM_THM_MOVW_ABS_NC,
        (Op::UpperHalf, _, UPPER) => R_ARM_THM_MOVT_ABS,
        (Op::Call, _, 0) => R_ARM_THM_PC22,
        (Op::Branch(None), 4, 0) => R_ARM_THM_JUMP24,
        (Op::Branch(_), 4, 0) => R_ARM_THM_JUMP19,
        (Op::Branch(None), _, 0) => R_ARM_THM_PC11,
        (Op::Branch(_), _, 0) => R_ARM_THM_PC9,
        _ => return None,
    })
}

pub(super) fn suits(ty: RelocationType, row: &Row) -> bool {
    match ty {
        R_ARM_THM_MOVW_PREL_NC => row.op == Op::LowerHalf,
        R_ARM_THM_MOVT_PREL => row.op == Op::UpperHalf,
        _ => [0, LOWER, UPPER].into_iter().any(|operator| of_operand(row, operator) == Some(ty)),
    }
}

/// Zero where the relocation has no model or does not suit its place, since it is then refused.
pub(super) fn take_addend(ty: RelocationType, bytes: &mut [u8]) -> Option<i64> {
    Some(match fixup(ty) {
        Some(Fixup::Datum { .. } | Fixup::Literal { .. }) => {
            i32::from_le_bytes(std::mem::take(bytes.first_chunk_mut()?)).into()
        }
        Some(Fixup::Operand { .. }) => {
            let inst = Thumb::V7M.decode_one(bytes).0.filter(|inst| suits(ty, Row::at(inst.row)));
            let found =
                inst.and_then(|inst| Some((Row::at(inst.row).op, Row::at(inst.row).operand(Role::I, &inst.args)?)));
            found.map_or(
                0,
                |(op, value)| if matches!(op, Op::LowerHalf | Op::UpperHalf) { (value as i16).into() } else { value },
            )
        }
        _ => 0,
    })
}

pub(super) fn apply(ty: RelocationType, bytes: &mut [u8], value: u64) -> Option<()> {
    // Unwind tables have this, and nothing that runs reads those.
    if ty == R_ARM_PREL31 {
        return Some(());
    }
    let mut inst = Thumb::V7M.decode_one(bytes).0.filter(|inst| suits(ty, Row::at(inst.row)))?;
    let row = Row::at(inst.row);
    *inst.args.last_mut()? = Arg::Imm(match row.op {
        Op::LowerHalf => (value as u16).into(),
        Op::UpperHalf => ((value >> 16) as u16).into(),
        _ => (value as i32 & !1).into(),
    });
    bytes[..row.size].copy_from_slice(&row.encode(&inst.args).ok()?.bytes);
    Some(())
}
