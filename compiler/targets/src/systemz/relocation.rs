//! The relocation operators, and their ELF types.

use lockstep_bits::Word;
use lockstep_codegen::{
    Fixup, Referent,
    assembly::{Expr, Relocation},
};
use object::elf::*;

/// Where in its instruction each relative field starts.
pub(super) const OFFSET: u64 = 2;

pub(super) const PLAIN: u8 = 0;
pub(super) const CALLED: u8 = 1;
pub(super) const SLOT: u8 = 2;
pub(super) const THREAD_SLOT: u8 = 3;
/// An operator's number is its position here.
pub(super) const OPERATORS: [&str; 5] = ["", "@PLT", "@GOT", "@INDNTPOFF", "@GOTENT"];

/// Whether the operator names the symbol itself, if that is local.
pub(super) fn is_direct(operator: u8) -> bool {
    matches!(operator, PLAIN | CALLED)
}

/// For a relative field of so many bits.
pub(super) fn of_operand(operator: u8, bits: u32) -> Option<RelocationType> {
    match (operator, bits) {
        (PLAIN, 16) => Some(R_390_PC16DBL),
        (CALLED, 16) => Some(R_390_PLT16DBL),
        (_, 16) => None,
        (PLAIN, _) => Some(R_390_PC32DBL),
        (CALLED, _) => Some(R_390_PLT32DBL),
        (THREAD_SLOT, _) => Some(R_390_TLS_IEENT),
        _ => Some(R_390_GOTENT),
    }
}

/// The width of the field that a relocation fills with a number of halfwords.
pub(super) fn field_bits(ty: RelocationType) -> Option<u32> {
    let has_it = |&bits: &u32| (PLAIN..=THREAD_SLOT).any(|operator| of_operand(operator, bits) == Some(ty));
    [16, 32].into_iter().find(has_it)
}

/// A relative field reaches 4 GiB each way, so the code model has a program within 4 GiB. This puts that at zero.
pub(super) fn is_within_reach<W: Word>(address: &W) -> W {
    address.ult(&address.number(1 << 32))
}

pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    let len = field_bits(ty).map_or(0, |bits| bits as u8 / 8);
    let operand = |referent| Fixup::Field { referent, is_relative: true, len, slack: [0, 0] };
    Some(match ty {
        R_390_PC16DBL | R_390_PLT16DBL | R_390_PC32DBL | R_390_PLT32DBL => operand(Referent::Symbol),
        R_390_GOTENT => operand(Referent::Slot),
        R_390_TLS_IEENT => operand(Referent::ThreadSlot),
        R_390_PC32 => Fixup::Field { referent: Referent::Symbol, is_relative: true, len: 4, slack: [0, 0] },
        R_390_32 => Fixup::Datum { len: 4 },
        R_390_64 => Fixup::Datum { len: 8 },
        _ => return None,
    })
}

pub(super) fn apply(ty: RelocationType, bytes: &mut [u8], value: u64) -> Option<()> {
    match ty {
        R_390_PC32 => bytes[..4].copy_from_slice(&value.to_be_bytes()[4..]),
        R_390_TLS_LE64 => bytes[..8].copy_from_slice(&value.to_be_bytes()),
        _ => {
            let (bits, distance) = (field_bits(ty)?, value as i64);
            if distance % 2 != 0 || !(-1 << bits..1 << bits).contains(&distance) {
                return None;
            }
            let len = bits as usize / 8;
            bytes[..len].copy_from_slice(&(distance / 2).to_be_bytes()[8 - len..]);
        }
    }
    Some(())
}

pub(super) fn of_datum(value: Expr, len: usize) -> Option<Vec<Relocation>> {
    let ty = [R_390_8, R_390_16, R_390_32, R_390_64][len.ilog2() as usize];
    value.minus.is_none().then_some(vec![Relocation { offset: 0, ty, symbol: value.plus?, addend: value.addend }])
}

pub(super) fn name(ty: RelocationType) -> String {
    let name = match ty {
        R_390_32 => "32",
        R_390_64 => "64",
        R_390_PC32 => "PC32",
        R_390_PC16DBL => "PC16DBL",
        R_390_PLT16DBL => "PLT16DBL",
        R_390_PC32DBL => "PC32DBL",
        R_390_PLT32DBL => "PLT32DBL",
        R_390_GOTENT => "GOTENT",
        R_390_TLS_IEENT => "TLS_IEENT",
        R_390_TLS_LE64 => "TLS_LE64",
        _ => return format!("relocation {}", ty.0),
    };
    format!("R_390_{name}")
}
