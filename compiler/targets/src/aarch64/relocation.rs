//! The relocation operators, their ELF types, and their arithmetic.

use super::{
    encoding,
    field::{Field, Kind},
    row::{Amount, Compute, Meaning, Mode, Row, Test},
};
use lockstep_bits::Word;
use lockstep_codegen::{
    Arg, Fixup, Inst, Patch, Referent,
    assembly::{Expr, Relocation},
};
use object::elf::{self, RelocationType};

const PAGE_LEN: i64 = 4096;

/// The kind of instruction that a relocation is meant for, which says what part of the value that takes.
#[derive(Clone, Copy, PartialEq)]
enum Site {
    Page,
    /// Bits 12 to 23, in an `add`.
    High,
    /// The offset in the page, in an `add`, or in an access of this length.
    Low,
    Access(u8),
    /// Sixteen bits from this one on.
    Wide(i64),
    /// A distance, in a field of so many bits.
    Label(u32),
    Call,
    Literal,
    Nearby,
}

struct Type {
    ty: RelocationType,
    name: &'static str,
    operator: &'static str,
    site: Site,
    referent: Referent,
}

macro_rules! types {
    ($($name:ident $operator:literal $site:expr, $referent:ident;)*) => {{
        use Site::*;
        &[$(Type { ty: elf::$name, name: stringify!($name), operator: $operator, site: $site, referent: Referent::$referent }),*]
    }};
}

const TYPES: &[Type] = types! {
    R_AARCH64_ADR_PREL_PG_HI21 "" Page, Symbol;
    R_AARCH64_ADR_PREL_LO21 "" Nearby, Symbol;
    R_AARCH64_LD_PREL_LO19 "" Literal, Symbol;
    R_AARCH64_TSTBR14 "" Label(14), Symbol;
    R_AARCH64_CONDBR19 "" Label(19), Symbol;
    R_AARCH64_JUMP26 "" Label(26), Symbol;
    R_AARCH64_CALL26 "" Call, Symbol;
    R_AARCH64_ADD_ABS_LO12_NC "lo12" Low, Symbol;
    R_AARCH64_LDST8_ABS_LO12_NC "lo12" Access(1), Symbol;
    R_AARCH64_LDST16_ABS_LO12_NC "lo12" Access(2), Symbol;
    R_AARCH64_LDST32_ABS_LO12_NC "lo12" Access(4), Symbol;
    R_AARCH64_LDST64_ABS_LO12_NC "lo12" Access(8), Symbol;
    R_AARCH64_LDST128_ABS_LO12_NC "lo12" Access(16), Symbol;
    R_AARCH64_MOVW_UABS_G0_NC "abs_g0_nc" Wide(0), Symbol;
    R_AARCH64_MOVW_UABS_G1_NC "abs_g1_nc" Wide(16), Symbol;
    R_AARCH64_MOVW_UABS_G2_NC "abs_g2_nc" Wide(32), Symbol;
    R_AARCH64_MOVW_UABS_G3 "abs_g3" Wide(48), Symbol;
    R_AARCH64_ADR_GOT_PAGE "got" Page, Slot;
    R_AARCH64_GOT_LD_PREL19 "got" Literal, Slot;
    R_AARCH64_LD64_GOT_LO12_NC "got_lo12" Access(8), Slot;
    R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 "gottprel" Page, ThreadSlot;
    R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC "gottprel_lo12" Access(8), ThreadSlot;
    R_AARCH64_TLSLE_ADD_TPREL_HI12 "tprel_hi12" High, ThreadOffset;
    R_AARCH64_TLSLE_ADD_TPREL_LO12_NC "tprel_lo12_nc" Low, ThreadOffset;
};

/// An operator's number is the position of its first type.
pub(super) fn operator(name: &str) -> Option<u8> {
    TYPES.iter().position(|known| known.operator == name).map(|position| position as u8)
}

pub(super) fn operator_name(operator: u8) -> &'static str {
    TYPES[usize::from(operator)].operator
}

pub(super) fn is_thread_local(operator: u8) -> bool {
    matches!(TYPES[usize::from(operator)].referent, Referent::ThreadOffset | Referent::ThreadSlot)
}

/// The shift that the operator implies for `movz` and `movk`.
pub(super) fn implied_shift(operator: u8) -> i64 {
    if let Site::Wide(low) = TYPES[usize::from(operator)].site { low } else { 0 }
}

/// The last operand is the one that can be relocated.
fn site(inst: &Inst) -> Option<Site> {
    let row = Row::at(inst.row);
    let Field::Imm { pieces: [(_, len), _], kind } = *row.operands().last()? else { return None };
    Some(match (row.meaning, kind) {
        (Meaning::Compute(Compute::Address { align: 1 }), _) => Site::Nearby,
        (Meaning::Compute(Compute::Address { .. }), _) => Site::Page,
        _ if row.name == "add" && row.width() == 64 => {
            if row.modifier?.amount == Amount::Zero {
                Site::Low
            } else {
                Site::High
            }
        }
        _ if let ("movz" | "movk", 64, Some(&Arg::Imm(low))) = (row.name, row.width(), inst.args.get(2)) => {
            Site::Wide(low)
        }
        (Meaning::Access(access), _) if access.mode == Mode::Label => Site::Literal,
        (Meaning::Access(access), Kind::Number(range)) if range.least == 0 => Site::Access(access.len),
        (Meaning::Call, _) => Site::Call,
        (Meaning::Jump | Meaning::Branch(Test::Condition | Test::Register { .. }), _) => Site::Label(len),
        _ => return None,
    })
}

pub(super) fn of_operand(inst: &Inst, operator: u8) -> Option<RelocationType> {
    let site = site(inst)?;
    TYPES.iter().find(|known| known.site == site && known.operator == operator_name(operator)).map(|known| known.ty)
}

impl Site {
    fn is_relative(self) -> bool {
        matches!(self, Self::Label(_) | Self::Call | Self::Literal | Self::Nearby)
    }
}

/// Whether the assembler can fill in a distance that it knows.
pub(super) fn takes_distance(inst: &Inst) -> bool {
    site(inst).is_some_and(Site::is_relative)
}

pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    Some(match ty {
        elf::R_AARCH64_ABS32 => Fixup::Datum { len: 4 },
        elf::R_AARCH64_ABS64 => Fixup::Datum { len: 8 },
        _ => {
            let known = TYPES.iter().find(|known| known.ty == ty)?;
            Fixup::Operand { referent: known.referent, is_relative: known.site.is_relative(), also_at: None }
        }
    })
}

pub(super) fn offset_in_page<W: Word>(address: &W) -> W {
    address.resize(PAGE_LEN.ilog2()).resize(64)
}

/// A difference, so that it cancels against the offset without a solver.
pub(super) fn page<W: Word>(address: &W) -> W {
    address.sub(&offset_in_page(address))
}

/// `adrp` reaches 4 GiB. Where the program lies does not matter, so it is taken to start at zero.
pub(super) fn is_within_reach<W: Word>(address: &W) -> W {
    address.extract(32, 32).equals_zero()
}

/// The value of a relocated operand: a page for `adrp`, and what is added for `add`, whatever its shift. `None` if the
/// relocation is not meant for this instruction, or if linkers differ on it because the field is not blank.
pub(super) fn patched<W: Word>(inst: &Inst, patch: &Patch<W>) -> Option<W> {
    let known = TYPES.iter().find(|known| known.ty == patch.ty && Some(known.site) == site(inst))?;
    let is_blank = inst.args[Row::at(inst.row).operands().len() - 1] == Arg::Imm(0);
    let align = if matches!(known.referent, Referent::Slot | Referent::ThreadSlot) { 8 } else { patch.align };
    // Bits below the base's alignment cannot carry into the page.
    let within = patch.addend.rem_euclid(align.min(PAGE_LEN as u64) as i64);
    let aligned = patch.base.add(&patch.base.number(patch.addend.wrapping_sub(within)));
    let plus_rest = |start: W| start.add(&start.number(within));
    is_blank.then(|| match known.site {
        Site::Page | Site::High => page(&aligned),
        // The field has no room for the bits below the length.
        Site::Access(len) if align < len.into() || within % i64::from(len) != 0 => {
            plus_rest(offset_in_page(&aligned)).and(&aligned.number(-i64::from(len)))
        }
        Site::Low | Site::Access(_) => plus_rest(offset_in_page(&aligned)),
        Site::Wide(low) => plus_rest(aligned).extract(low as u32, 16).resize(64),
        Site::Label(_) | Site::Call | Site::Literal | Site::Nearby => plus_rest(aligned),
    })
}

pub(super) fn apply(ty: RelocationType, bytes: &mut [u8], place: u64, value: u64) -> Option<()> {
    let (value, bytes) = (value as i64, bytes.first_chunk_mut()?);
    if ty == elf::R_AARCH64_PREL32 {
        *bytes = (value.wrapping_sub(place as i64) as i32).to_le_bytes();
        return Some(());
    }
    let mut inst = encoding::decode(u32::from_le_bytes(*bytes))?;
    let part = match TYPES.iter().find(|known| known.ty == ty && Some(known.site) == site(&inst))?.site {
        Site::Page => (value & -PAGE_LEN).wrapping_sub(place as i64 & -PAGE_LEN),
        Site::High => value >> 12 & 0xfff,
        Site::Low | Site::Access(_) => value & (PAGE_LEN - 1),
        Site::Wide(low) => value >> low & 0xffff,
        Site::Label(_) | Site::Call | Site::Literal | Site::Nearby => value,
    };
    inst.args[Row::at(inst.row).operands().len() - 1] = Arg::Imm(part);
    *bytes = encoding::word(&inst).ok()?.to_le_bytes();
    Some(())
}

pub(super) fn of_datum(value: Expr, len: usize) -> Option<Vec<Relocation>> {
    let types = [(2, elf::R_AARCH64_ABS16), (4, elf::R_AARCH64_ABS32), (8, elf::R_AARCH64_ABS64)];
    let (_, ty) = types.into_iter().find(|&(known, _)| known == len && value.minus.is_none())?;
    Some(vec![Relocation { offset: 0, ty, symbol: value.plus?, addend: value.addend }])
}

pub(super) fn name(ty: RelocationType) -> String {
    let data = [(elf::R_AARCH64_ABS32, "R_AARCH64_ABS32"), (elf::R_AARCH64_ABS64, "R_AARCH64_ABS64")];
    let known = TYPES.iter().map(|known| (known.ty, known.name)).chain(data).find(|(known, _)| *known == ty);
    known.map_or_else(|| format!("relocation {}", ty.0), |(_, name)| name.into())
}
