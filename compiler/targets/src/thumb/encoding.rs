//! From instructions to bytes and back.

use super::{
    Thumb,
    execute::advanced,
    meaning::Op,
    relocation,
    row::{Misfit, Row},
    table::NUMBER_MASK,
};
use lockstep_codegen::{Arg, Encoded, Inst, assembly::Relocation};
use object::elf;

/// The `row` of a word of data that is a symbol's distance from the thread pointer.
pub(super) const THREAD_WORD: u16 = NUMBER_MASK;
/// In the `row` of a short instruction: it is written as its bits. Assemblers do not agree on a branch by a number.
pub(super) const AS_BITS: u16 = 1 << 14;
/// An `it` is at most so many bytes before the last instruction of its block.
const MAX_BLOCK_LEN: usize = 14;

/// The instruction as it stands in an IT block. That changes how it is written, but not its bytes.
pub(super) fn in_block(inst: Inst, condition: u8) -> Inst {
    Inst { row: inst.row | u16::from(condition + 1) << NUMBER_MASK.count_ones(), ..inst }
}

pub(super) fn condition_of(inst: &Inst) -> Option<u8> {
    ((inst.row >> NUMBER_MASK.count_ones()) as u8 & 15).checked_sub(1)
}

fn halfword(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn starts_long(halfword: u32) -> bool {
    halfword >> 11 >= 0b11101
}

impl Row {
    pub(super) fn encode(&self, args: &[Arg]) -> Result<Encoded, Misfit> {
        let word = self.word(args)?;
        Ok(Encoded::of(&if self.size == 4 { word.rotate_left(16) } else { word }.to_le_bytes()[..self.size]))
    }

    /// With this in the place of the symbol, which comes last.
    fn aimed(&self, inst: &Inst, value: i64) -> Option<Encoded> {
        self.encode(&[&inst.args[..inst.args.len() - 1], &[Arg::Imm(value)]].concat()).ok()
    }
}

impl Thumb {
    pub(super) fn has(self, row: &Row) -> bool {
        self.has_thumb_2 || row.is_in_thumb_1()
    }

    pub(super) fn encode_one(self, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
        let Some(&Arg::Symbol { symbol, addend, operator }) = inst.args.last() else {
            let row = Row::at(inst.row);
            return row.encode(&inst.args).map_err(|misfit| misfit.explain(&row.name));
        };
        if inst.row == THREAD_WORD {
            let relocations = vec![Relocation { offset: 0, ty: elf::R_ARM_TLS_LE32, symbol, addend: 0 }];
            return Ok(Encoded { relocations, ..Encoded::of(&(addend as u32).to_le_bytes()) });
        }
        let stated = Row::at(inst.row);
        let is_usable = |row: &&Row| {
            self.has(row)
                && row.shape == stated.shape
                && row.size >= min_len
                && (inst.may_shrink || row.size == stated.size)
        };
        let mut rows = Row::named(&stated.name).map(|(_, row)| row).filter(is_usable);
        if let Some(distance) = distance.filter(|_| operator == 0) {
            // At first nothing has a length, and so the distance means nothing.
            let found = rows.find_map(|row| row.aimed(inst, if min_len == 0 { 0 } else { distance.wrapping_sub(4) }));
            return found
                .ok_or_else(|| format!("the label is out of reach of `{}`, or not aligned as it needs", stated.name));
        }
        let (row, ty) = rows
            .filter_map(|row| Some((row, relocation::of_operand(row, operator)?)))
            .last()
            .ok_or_else(|| format!("`{}` needs a local label of its own section", stated.name))?;
        let held = if operator == 0 {
            Some(addend.wrapping_sub(4))
        } else {
            i16::try_from(addend).ok().map(|it| (it as u16).into())
        };
        let encoded = held.and_then(|held| row.aimed(inst, held)).ok_or("the instruction cannot hold this addend")?;
        Ok(Encoded { relocations: vec![Relocation { offset: 0, ty, symbol, addend: 0 }], ..encoded })
    }

    pub(super) fn decode_one(self, bytes: &[u8]) -> (Option<Inst>, usize) {
        let first = halfword(bytes, 0);
        let (word, size) = match first {
            Some(first) if starts_long(first) => (halfword(bytes, 2).map(|second| first << 16 | second), 4),
            _ => (first, 2),
        };
        let decode = |word: u32| {
            let mut rows =
                Row::all().filter(|(_, row)| word & row.mask == row.bits && row.size == size && self.has(row));
            rows.find_map(|(number, row)| Some(Inst { row: number, args: row.operands(word)?, may_shrink: false }))
        };
        (word.and_then(decode), size)
    }

    /// With the condition that an `it` before it gives.
    pub(super) fn decode_in_block(self, code: &[u8], offset: usize) -> (Option<Inst>, usize) {
        let (mut start, mut state) = (offset - offset.min(MAX_BLOCK_LEN) / 2 * 2, 0);
        // Any other halfword is the last of its instruction.
        while start >= 2 && offset - start < 256 && halfword(code, start - 2).is_some_and(starts_long) {
            start -= 2;
        }
        while let Some(first) = halfword(code, start).filter(|_| start < offset) {
            let opener = (first >> 8 == 0xbf).then(|| self.decode_one(&code[start..]).0).flatten();
            state = if opener.is_some_and(|it| Row::at(it.row).op == Op::If) { first as u8 } else { advanced(state) };
            start += if starts_long(first) { 4 } else { 2 };
        }
        let (inst, len) = self.decode_one(&code[offset..]);
        let is_conditional = |inst: &Inst| state != 0 && start == offset && Row::at(inst.row).may_be_in_block();
        (inst.map(|inst| if is_conditional(&inst) { in_block(inst, state >> 4) } else { inst }), len)
    }
}
