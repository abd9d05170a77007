//! Between instructions and bytes.

use super::{
    Op, Row,
    format::{BACKWARDS, Field, LONG, NUMBER, PREFIX, PREFIX_BITS, Slots},
    relocation,
};
use lockstep_codegen::{Arg, Encoded, Inst, assembly::Relocation};

/// The length of an instruction that was decoded. Only one with a prefix may not shrink.
pub(super) fn len(inst: &Inst) -> usize {
    if Op::at(inst.row).row().format.is_long() || !inst.may_shrink { 4 } else { 2 }
}

pub(super) fn decode(bytes: &[u8]) -> (Option<Inst>, usize) {
    let halfword = |index: usize| bytes.as_chunks().0.get(index).map(|&pair| u32::from(u16::from_le_bytes(pair)));
    let Some(first) = halfword(0) else { return (None, 1) };
    let (prefix, word, len) = match halfword(1) {
        Some(second) if first & LONG == LONG => (None, second << 16 | first, 4),
        Some(second) if first >> PREFIX_BITS == PREFIX >> PREFIX_BITS => (Some(first - PREFIX), second, 4),
        _ => (None, first, 2),
    };
    let read = |&op: &Op| {
        let row = Some(op.row()).filter(|row| word & row.mask == row.bits)?;
        if row.format.is_long() != (len == 4 && prefix.is_none()) {
            return None;
        }
        let mut slots = row.format.unpack(word)?;
        if let Some(prefix) = prefix {
            slots[NUMBER] |= prefix << row.format.number_bits()?;
        }
        let args = row.fields.iter().map(|field| field.read(row.format, &slots, word)).collect::<Option<_>>()?;
        Some(Inst { row: op.into(), args, may_shrink: prefix.is_none() })
    };
    (Op::ALL.iter().find_map(read), len)
}

pub(super) fn encode(inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
    let (row, is_long) = (Op::at(inst.row).row(), min_len > 2 || !inst.may_shrink);
    let Some((symbol, addend)) = inst.symbol() else { return with_numbers(row, &inst.args, is_long) };
    let with_last = |number: i64, is_long| {
        with_numbers(row, &[&inst.args[..inst.args.len() - 1], &[Arg::Imm(number)]].concat(), is_long)
    };
    let field = row.fields[row.fields.len() - 1];
    let whole = |bytes: i64| match bytes % field.unit() {
        0 => Ok(bytes / field.unit()),
        _ => Err(format!("`{}` needs an address that is a multiple of {}", row.mnemonic, field.unit())),
    };
    if let Some(distance) = distance.filter(|_| field == Field::Distance) {
        let halfwords = whole(distance)?;
        let short = with_last(halfwords - 1, is_long).ok().filter(|encoded| encoded.bytes.len() == 2);
        return short.map_or_else(|| with_last(halfwords - 2, true), Ok);
    }
    let ty = relocation::of_row(row).ok_or_else(|| format!("`{}` needs a number here", row.mnemonic))?;
    whole(addend)?;
    Ok(Encoded { relocations: vec![Relocation { offset: 0, ty, symbol, addend }], ..with_last(0, true)? })
}

/// With `is_long`, it gets a prefix if it can take one.
fn with_numbers(row: &Row, args: &[Arg], is_long: bool) -> Result<Encoded, String> {
    let (mut slots, mut word) = (Slots::default(), row.bits);
    for (&field, &arg) in row.fields.iter().zip(args) {
        let wrong = || format!("`{}` needs {} here", row.mnemonic, field.range(row.format));
        let number = field.write(row.format, arg).ok_or_else(wrong)?;
        field.slot().into_iter().for_each(|slot| slots[slot] = number);
        if let (Field::Distance, Arg::Imm(..0)) = (field, arg) {
            word |= BACKWARDS;
        }
    }
    word |= row.format.pack(slots);
    Ok(match row.format.number_bits().map(|bits| slots[NUMBER] >> bits).filter(|&upper| upper > 0 || is_long) {
        Some(upper) => Encoded::of(&(word << 16 | PREFIX | upper).to_le_bytes()),
        None => Encoded::of(&word.to_le_bytes()[..if row.format.is_long() { 4 } else { 2 }]),
    })
}
