//! The relocation operators, their ELF types, and their arithmetic.

use super::{
    Field, Op, RiscV, Row,
    encoding::aimed,
    forms,
    table::{IMM_B, IMM_I, IMM_J, IMM_S, IMM_U},
};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{
    Arg, Fixup, Isa, Patch, Referent,
    assembly::{Expr, Relocation},
};
use object::elf::*;

/// An operator's number is its position here.
pub(super) const OPERATORS: [&str; 10] = [
    "",
    "hi",
    "lo",
    "tprel_hi",
    "tprel_lo",
    "pcrel_hi",
    "pcrel_lo",
    "got_pcrel_hi",
    "tls_ie_pcrel_hi",
    "tls_gd_pcrel_hi",
];

pub(super) fn operator(name: &str) -> Option<u8> {
    OPERATORS.iter().position(|known| *known == name).map(|position| position as u8)
}

/// The low 12 bits, sign-extended.
pub fn lo<W: Word>(value: &W) -> W {
    value.resize(12).resize_signed(value.width())
}

/// The 20 bits that, with [`lo`], make up the value.
pub fn hi<W: Word>(value: &W) -> W {
    value.add(&value.number(0x800)).extract(12, 20).resize(value.width())
}

/// Whether the linker accepts [`hi`] of the value. On RV32 it always does.
pub fn is_within_reach<W: Word>(value: &W) -> W {
    let rounded = value.add(&value.number(0x800));
    rounded.resize(32).resize_signed(value.width()).equals(&rounded)
}

pub(super) fn of_operand(row: u16, field: Field, operator: u8) -> Option<RelocationType> {
    let is_absolute = row == u16::from(Op::Lui);
    let of_upper = |absolute: bool, ty| (field == IMM_U && absolute == is_absolute).then_some(ty);
    let of_lower =
        |load, store| [(IMM_I, load), (IMM_S, store)].iter().find(|(known, _)| *known == field).map(|(_, ty)| *ty);
    match OPERATORS[usize::from(operator)] {
        "hi" => of_upper(true, R_RISCV_HI20),
        "tprel_hi" => of_upper(true, R_RISCV_TPREL_HI20),
        "pcrel_hi" => of_upper(false, R_RISCV_PCREL_HI20),
        "got_pcrel_hi" => of_upper(false, R_RISCV_GOT_HI20),
        "tls_ie_pcrel_hi" => of_upper(false, R_RISCV_TLS_GOT_HI20),
        "tls_gd_pcrel_hi" => of_upper(false, R_RISCV_TLS_GD_HI20),
        "lo" => of_lower(R_RISCV_LO12_I, R_RISCV_LO12_S),
        "tprel_lo" => of_lower(R_RISCV_TPREL_LO12_I, R_RISCV_TPREL_LO12_S),
        "pcrel_lo" => of_lower(R_RISCV_PCREL_LO12_I, R_RISCV_PCREL_LO12_S),
        _ => [
            (IMM_B, R_RISCV_BRANCH),
            (IMM_J, R_RISCV_JAL),
            (forms::NEAR, R_RISCV_RVC_BRANCH),
            (forms::FAR, R_RISCV_RVC_JUMP),
        ]
        .iter()
        .find(|(known, _)| *known == field)
        .map(|(_, ty)| *ty),
    }
}

pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    let operand = |referent, is_relative| Fixup::Operand { referent, is_relative, also_at: None };
    Some(match ty {
        R_RISCV_RELAX | R_RISCV_ALIGN | R_RISCV_TPREL_ADD => Fixup::Hint,
        R_RISCV_HI20 | R_RISCV_LO12_I | R_RISCV_LO12_S => operand(Referent::Symbol, false),
        R_RISCV_TPREL_HI20 | R_RISCV_TPREL_LO12_I | R_RISCV_TPREL_LO12_S => operand(Referent::ThreadOffset, false),
        R_RISCV_PCREL_HI20 | R_RISCV_BRANCH | R_RISCV_JAL | R_RISCV_RVC_BRANCH | R_RISCV_RVC_JUMP => {
            operand(Referent::Symbol, true)
        }
        R_RISCV_GOT_HI20 => operand(Referent::Slot, true),
        R_RISCV_TLS_GOT_HI20 => operand(Referent::ThreadSlot, true),
        R_RISCV_CALL | R_RISCV_CALL_PLT => {
            Fixup::Operand { referent: Referent::Symbol, is_relative: true, also_at: Some(4) }
        }
        R_RISCV_PCREL_LO12_I | R_RISCV_PCREL_LO12_S => {
            Fixup::Paired(&[R_RISCV_PCREL_HI20, R_RISCV_GOT_HI20, R_RISCV_TLS_GOT_HI20])
        }
        R_RISCV_32 => Fixup::Datum { len: 4 },
        R_RISCV_64 => Fixup::Datum { len: 8 },
        R_RISCV_ADD32 => Fixup::Term { len: 4, is_subtracted: false },
        R_RISCV_SUB32 => Fixup::Term { len: 4, is_subtracted: true },
        _ => return None,
    })
}

pub(super) fn apply(target: RiscV, ty: RelocationType, bytes: &mut [u8], value: u64) -> Option<()> {
    let mut patch = |offset: usize, part: fn(&Bits) -> Bits| {
        let inst = target.decode(&bytes[offset..]).0?;
        let word = target.word(&aimed(&inst, Arg::Imm(part(&Bits::new(64, value)).low_u64() as i64))).ok()?;
        let len = Row::at(inst.row).size();
        bytes[offset..][..len].copy_from_slice(&word.to_le_bytes()[..len]);
        Some(())
    };
    match ty {
        R_RISCV_HI20 | R_RISCV_TPREL_HI20 | R_RISCV_PCREL_HI20 | R_RISCV_GOT_HI20 | R_RISCV_TLS_GOT_HI20 => {
            patch(0, hi)
        }
        R_RISCV_LO12_I | R_RISCV_LO12_S | R_RISCV_TPREL_LO12_I | R_RISCV_TPREL_LO12_S => patch(0, lo),
        R_RISCV_PCREL_LO12_I | R_RISCV_PCREL_LO12_S => patch(0, lo),
        R_RISCV_BRANCH | R_RISCV_JAL | R_RISCV_RVC_BRANCH | R_RISCV_RVC_JUMP => patch(0, Bits::clone),
        R_RISCV_CALL | R_RISCV_CALL_PLT => patch(0, hi).and(patch(4, lo)),
        // Unwind tables have these, and nothing that runs reads those.
        R_RISCV_32_PCREL | R_RISCV_SET6 | R_RISCV_SUB6 | R_RISCV_SET8 | R_RISCV_SUB8 | R_RISCV_SET16
        | R_RISCV_SUB16 => Some(()),
        _ => None,
    }
}

/// What a relocation makes of an instruction.
pub(super) struct Patched<W> {
    pub immediate: W,
    /// What `lui` or `auipc` adds to its result for an immediate of zero.
    pub upper: W,
}

/// `None` if the relocation is not meant for this row.
///
/// A value that is within reach is its [`lo`] plus what `lui` makes of its [`hi`]. So the latter is written as a
/// difference, which lets the two parts cancel without a solver.
pub(super) fn patched<W: Word>(row: u16, patch: &Patch<W>) -> Option<Patched<W>> {
    let field = *Row::at(row).format.fields.last()?;
    let is_meant = match patch.ty {
        R_RISCV_CALL | R_RISCV_CALL_PLT => row == u16::from(if patch.is_continued { Op::Jalr } else { Op::Auipc }),
        ty => (0..OPERATORS.len() as u8).any(|operator| of_operand(row, field, operator) == Some(ty)),
    };
    // Bits below the base's alignment cannot carry into `hi`.
    let within = patch.addend.rem_euclid(patch.align.min(0x800) as i64);
    let (aligned, zero) = (patch.base.add(&patch.base.number(patch.addend.wrapping_sub(within))), patch.base.number(0));
    let (immediate, upper) = match field {
        IMM_U => (zero, aligned.sub(&lo(&aligned))),
        IMM_I | IMM_S => (lo(&aligned).add(&aligned.number(within)), zero),
        _ => (aligned.add(&aligned.number(within)), zero),
    };
    is_meant.then_some(Patched { immediate, upper })
}

pub(super) fn of_datum(value: Expr, len: usize) -> Option<Vec<Relocation>> {
    let (symbol, addend) = (value.plus?, value.addend);
    let (whole, add, subtract) = match len {
        1 => (None, R_RISCV_ADD8, R_RISCV_SUB8),
        2 => (None, R_RISCV_ADD16, R_RISCV_SUB16),
        4 => (Some(R_RISCV_32), R_RISCV_ADD32, R_RISCV_SUB32),
        _ => (Some(R_RISCV_64), R_RISCV_ADD64, R_RISCV_SUB64),
    };
    let relocation = |ty, symbol, addend| Relocation { offset: 0, ty, symbol, addend };
    Some(match value.minus {
        None => vec![relocation(whole?, symbol, addend)],
        Some(minus) => vec![relocation(add, symbol, addend), relocation(subtract, minus, 0)],
    })
}

pub(super) fn name(ty: RelocationType) -> String {
    macro_rules! names {
        ($($known:ident)*) => { [$(($known, stringify!($known))),*] };
    }
    let names = names!(
        R_RISCV_32 R_RISCV_64 R_RISCV_BRANCH R_RISCV_JAL R_RISCV_CALL R_RISCV_CALL_PLT R_RISCV_GOT_HI20 R_RISCV_TLS_GOT_HI20
        R_RISCV_TLS_GD_HI20 R_RISCV_PCREL_HI20 R_RISCV_PCREL_LO12_I R_RISCV_PCREL_LO12_S R_RISCV_HI20 R_RISCV_LO12_I
        R_RISCV_LO12_S R_RISCV_TPREL_HI20 R_RISCV_TPREL_LO12_I R_RISCV_TPREL_LO12_S R_RISCV_TPREL_ADD R_RISCV_RVC_BRANCH
        R_RISCV_RVC_JUMP
    );
    names
        .iter()
        .find(|(known, _)| *known == ty)
        .map_or_else(|| format!("relocation {}", ty.0), |(_, name)| (*name).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use lockstep_codegen::Effect;

    #[test]
    fn a_patch_gives_what_the_linker_does() {
        let bases = [0, 0x7f0, 0x800, 0xfff0, 0x7fff_f000, -0x8000_0000, -0x10];
        let cases = bases
            .iter()
            .flat_map(|&base| (-40..40).flat_map(move |addend| [32, 64].map(|width| (base, addend, width))));
        for (base, addend, width) in cases {
            let (base, value) = (Bits::from_i64(width, base), Bits::from_i64(width, base + addend));
            let part = |op: Op, ty| {
                patched(op.into(), &Patch { ty, offset: 0, is_continued: false, base: base.clone(), align: 16, addend })
            };
            assert_eq!(
                Effect::Write(part(Op::Lui, R_RISCV_HI20).unwrap().upper),
                Op::Lui.meaning(&base, &[hi(&value)])
            );
            assert_eq!(part(Op::Addi, R_RISCV_LO12_I).unwrap().immediate, lo(&value));
            assert!(part(Op::Auipc, R_RISCV_HI20).is_none() && part(Op::Sw, R_RISCV_LO12_I).is_none());
        }
    }
}
