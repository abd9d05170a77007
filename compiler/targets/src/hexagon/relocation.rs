//! The relocations. An operand with an extender has two, which give the upper 26 bits of a value and the lower 6.

use super::{
    decode::{DUPLEX, DUPLEX_CLASS_BITS, EXTENDER_BITS, HALF_BITS, Placed},
    field::{LOW_BITS, gather, scatter},
    shape::Mode,
    table::{DUPLEXES, PARSE_BITS, Row, TABLE},
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Fixup, Patch, Referent, Stop};
use object::elf::{R_HEX_32, RelocationType};

/// An operator's number is its position here.
pub(super) const OPERATORS: [&str; 4] = ["", "@TPREL", "@PCREL", "@PLT"];
pub(super) const THREAD_LOCAL: u8 = 1;
const PC_RELATIVE: u8 = 2;
const PROCEDURE: u8 = 3;

macro_rules! relocations {
    ($($name:ident = $number:literal,)*) => {
        $(const $name: RelocationType = RelocationType($number);)*
        const NAMES: &[(RelocationType, &str)] = &[(R_HEX_32, "R_HEX_32"), $(($name, stringify!($name))),*];
    };
}

relocations! {
    R_HEX_B22_PCREL = 1, R_HEX_B15_PCREL = 2, R_HEX_B7_PCREL = 3, R_HEX_B9_PCREL = 15, R_HEX_PLT_B22_PCREL = 36,
    R_HEX_GPREL16_0 = 9, R_HEX_GPREL16_1 = 10, R_HEX_GPREL16_2 = 11, R_HEX_GPREL16_3 = 12,
    R_HEX_B32_PCREL_X = 16, R_HEX_B22_PCREL_X = 18, R_HEX_B15_PCREL_X = 19, R_HEX_B9_PCREL_X = 21,
    R_HEX_B7_PCREL_X = 22, R_HEX_6_PCREL_X = 65,
    R_HEX_32_6_X = 17, R_HEX_16_X = 23, R_HEX_12_X = 24, R_HEX_11_X = 25, R_HEX_10_X = 26, R_HEX_9_X = 27,
    R_HEX_8_X = 28, R_HEX_6_X = 30,
    R_HEX_TPREL_32_6_X = 83, R_HEX_TPREL_16_X = 84, R_HEX_TPREL_11_X = 85,
}

const EXTENDERS: [RelocationType; 3] = [R_HEX_32_6_X, R_HEX_B32_PCREL_X, R_HEX_TPREL_32_6_X];
/// By the size of the access.
const SMALL_DATA: [RelocationType; 4] = [R_HEX_GPREL16_0, R_HEX_GPREL16_1, R_HEX_GPREL16_2, R_HEX_GPREL16_3];

pub(super) fn name(ty: RelocationType) -> String {
    NAMES
        .iter()
        .find(|(known, _)| *known == ty)
        .map_or_else(|| format!("relocation {}", ty.0), |(_, name)| (*name).into())
}

pub(super) fn is_relative(ty: RelocationType) -> bool {
    NAMES.iter().any(|(known, name)| *known == ty && name.contains("PCREL"))
}

/// Whether it can do without an extender, for a symbol at any distance that a program is likely to have.
pub(super) fn is_long_enough(ty: RelocationType) -> bool {
    matches!(ty, R_HEX_B22_PCREL | R_HEX_PLT_B22_PCREL) || SMALL_DATA.contains(&ty)
}

/// The types for the extender and for the instruction.
pub(super) fn of_operand(
    row: &Row,
    position: usize,
    operator: u8,
    is_extended: bool,
) -> Option<(Option<RelocationType>, RelocationType)> {
    let (field, shape) = (row.fields[position], &TABLE.shapes[usize::from(row.shapes[0])]);
    let by_width =
        |types: &[(u32, RelocationType)]| types.iter().find(|(width, _)| *width == field.width()).map(|it| it.1);
    if !is_extended {
        let access = shape.load().or(shape.store()).filter(|it| it.mode == Mode::Global && it.first == position);
        let lower = match operator {
            0 if field.is_label() => {
                by_width(&[(22, R_HEX_B22_PCREL), (15, R_HEX_B15_PCREL), (9, R_HEX_B9_PCREL), (7, R_HEX_B7_PCREL)])
            }
            PROCEDURE if field.is_label() => by_width(&[(22, R_HEX_PLT_B22_PCREL)]),
            0 => access.map(|access| SMALL_DATA[access.len.ilog2() as usize]),
            _ => None,
        };
        return Some((None, lower?));
    }
    let (upper, lower): (_, &[_]) = match operator {
        _ if row.extendable() != Some(position) => return None,
        0 if field.is_label() => (
            R_HEX_B32_PCREL_X,
            &[(22, R_HEX_B22_PCREL_X), (15, R_HEX_B15_PCREL_X), (9, R_HEX_B9_PCREL_X), (7, R_HEX_B7_PCREL_X)],
        ),
        _ if field.is_label() => return None,
        PC_RELATIVE if shape.text.contains("pc") => (R_HEX_B32_PCREL_X, &[(6, R_HEX_6_PCREL_X)]),
        _ if shape.text.contains("pc") => return None,
        THREAD_LOCAL => (R_HEX_TPREL_32_6_X, &[(16, R_HEX_TPREL_16_X), (11, R_HEX_TPREL_11_X)]),
        0 => (
            R_HEX_32_6_X,
            &[
                (16, R_HEX_16_X),
                (12, R_HEX_12_X),
                (11, R_HEX_11_X),
                (10, R_HEX_10_X),
                (9, R_HEX_9_X),
                (8, R_HEX_8_X),
                (7, R_HEX_8_X),
                (6, R_HEX_6_X),
            ],
        ),
        _ => return None,
    };
    Some((Some(upper), by_width(lower)?))
}

/// An operand relative to `gp` is taken to be the symbol's address, and `gp` to be where the linker expects it.
pub(super) fn fixup(ty: RelocationType) -> Option<Fixup> {
    let (_, name) = NAMES.iter().find(|(known, _)| *known == ty)?;
    let referent = if name.contains("TPREL") { Referent::ThreadOffset } else { Referent::Symbol };
    Some(if ty == R_HEX_32 {
        Fixup::Datum { len: 4 }
    } else {
        Fixup::Operand { referent, is_relative: is_relative(ty), also_at: None }
    })
}

/// The position and the value of the operand that relocations give. `Err` if they are not meant for this instruction.
pub(super) fn patched<W: Word>(placed: &Placed, patches: &[Patch<W>]) -> Result<Option<(usize, W)>, Stop> {
    let at = |index: usize| patches.iter().find(|patch| patch.offset == 4 * index as u64);
    let is_lower_half = placed.row.group.is_some() && placed.word.1 == 0;
    let Some(lower) = at(placed.index).filter(|_| !is_lower_half) else { return Ok(None) };
    let upper = placed.extender.and_then(|_| at(placed.index - 1));
    let types = Some((upper.map(|it| it.ty), lower.ty));
    let is_meant = |&position: &usize| {
        (0..OPERATORS.len() as u8)
            .any(|operator| of_operand(placed.row, position, operator, placed.extender.is_some()) == types)
    };
    let position = (0..placed.row.fields.len()).find(is_meant).ok_or(Stop::Illegal)?;
    let value = |patch: &Patch<W>| patch.base.add(&patch.base.number(patch.addend));
    // A linker may only set bits.
    let is_blank =
        placed.word.0 >> placed.word.1 & placed.row.fields[position].mask == 0 && placed.extender.unwrap_or(0) == 0;
    let agrees = upper.is_none_or(|upper| value(upper) == value(lower));
    if is_blank && agrees { Ok(Some((position, value(lower)))) } else { Err(Stop::Illegal) }
}

pub(super) fn apply(ty: RelocationType, bytes: &mut [u8], value: u64) -> Option<()> {
    let (bytes, value) = (bytes.first_chunk_mut()?, value as u32);
    let (word, is_extended) = (u32::from_le_bytes(*bytes), name(ty).ends_with("_X"));
    let bits = if EXTENDERS.contains(&ty) {
        scatter(value >> LOW_BITS, EXTENDER_BITS)
    } else {
        let (shift, group) = match word & PARSE_BITS {
            DUPLEX => (16, Some(DUPLEXES.get(gather(word, DUPLEX_CLASS_BITS) as usize)?[0])),
            _ => (0, None),
        };
        let (row, _) =
            TABLE.find(if shift == 0 { word } else { word >> shift & HALF_BITS }, group, is_extended.then_some(0))?;
        let (field, value) = (row.fields[row.extendable()?], Arg::Imm(value.cast_signed().into()));
        let bits = field.encode(value, is_extended);
        (is_extended || field.decode(bits, None) == Some(value)).then_some(bits << shift)?
    };
    *bytes = (word | bits).to_le_bytes();
    Some(())
}
