//! Instructions to bytes and back, with the long forms of calls and branches.

use super::{Op, RiscV, Row, ZERO, field::Kind, relocation};
use lockstep_codegen::{Arg, Encoded, Inst, assembly::Relocation};
use object::elf;

/// Not a row, but `auipc` and `jalr` with one relocation. Its operands are the link, a scratch register and a symbol.
pub(super) const FAR_JUMP: u16 = u16::MAX;

impl RiscV {
    /// The bits of an instruction without symbols, or the position of an operand that does not fit.
    pub fn word(self, inst: &Inst) -> Result<u32, usize> {
        let row = Row::at(inst.row);
        row.format.fields.iter().zip(&inst.args).enumerate().try_fold(row.bits, |word, (position, (field, &arg))| {
            field.encode(arg, self.xlen).map(|bits| word | bits).ok_or(position)
        })
    }

    /// Adds an instruction as it is. A symbol becomes a relocation.
    pub(super) fn append(self, inst: &Inst, encoded: &mut Encoded) -> Result<(), String> {
        let (row, mut plain) = (Row::at(inst.row), inst.clone());
        for (&field, arg) in row.format.fields.iter().zip(&mut plain.args) {
            if let Arg::Symbol { symbol, addend, operator } = *arg
                && let Some(ty) = relocation::of_operand(inst.row, field, operator)
            {
                encoded.relocations.push(Relocation { offset: encoded.bytes.len() as u64, ty, symbol, addend });
                *arg = Arg::Imm(0);
            }
        }
        let misfit =
            |position: usize| format!("`{}` needs {} here", row.name, row.format.fields[position].describe(self.xlen));
        encoded.bytes.extend_from_slice(&self.word(&plain).map_err(misfit)?.to_le_bytes()[..row.size()]);
        Ok(())
    }

    fn shortest(self, inst: &Inst, min_len: usize) -> Result<Encoded, String> {
        let short = (inst.may_shrink && min_len <= 2 && self.has(super::Extensions::C)).then(|| self.compress(inst));
        let mut encoded = Encoded::default();
        self.append(short.flatten().as_ref().unwrap_or(inst), &mut encoded).map(|()| encoded)
    }
}

/// A branch or a jump with another last operand.
pub(super) fn aimed(inst: &Inst, target: Arg) -> Inst {
    let mut aimed = inst.clone();
    aimed.args.pop();
    aimed.args.push(target);
    aimed
}

pub(super) fn encode(target: RiscV, inst: &Inst, distance: Option<i64>, min_len: usize) -> Result<Encoded, String> {
    if let (FAR_JUMP, &[link, scratch, Arg::Symbol { symbol, addend, .. }]) = (inst.row, &inst.args[..]) {
        let mut encoded = Encoded::default();
        target.append(&Inst::new(Op::Auipc, &[scratch, Arg::Imm(0)]), &mut encoded)?;
        target.append(&Inst::new(Op::Jalr, &[link, scratch, Arg::Imm(0)]), &mut encoded)?;
        encoded.relocations.push(Relocation { offset: 0, ty: elf::R_RISCV_CALL_PLT, symbol, addend });
        return Ok(encoded);
    }
    let is_relative = Row::at(inst.row).format.fields.last().is_some_and(|field| field.kind() == Some(Kind::Relative));
    let Some(&label @ Arg::Symbol { .. }) = inst.args.last().filter(|_| is_relative) else {
        return target.shortest(inst, min_len);
    };
    let goal = |skipped: usize| distance.map_or(label, |distance| Arg::Imm(distance.wrapping_sub(skipped as i64)));
    let direct = target.shortest(&aimed(inst, goal(0)), min_len);
    let Some(opposite) = Op::at(inst.row).and_then(Op::opposite) else {
        return direct.map_err(|message| format!("the label is out of reach: {message}"));
    };
    if distance.is_some() && min_len <= 4 && direct.is_ok() {
        return direct;
    }
    let skip = |len: i64| Inst { row: opposite.into(), ..aimed(inst, Arg::Imm(len)) };
    let mut encoded = target.shortest(&skip(6), 0)?;
    if encoded.bytes.len() == 4 {
        encoded = target.shortest(&skip(8), 4)?;
    }
    let jump = Inst::new(Op::Jal, &[ZERO, goal(encoded.bytes.len())]);
    target.append(&jump, &mut encoded).map_err(|message| format!("the label is out of reach: {message}"))?;
    Ok(encoded)
}

pub(super) fn decode(target: RiscV, bytes: &[u8]) -> (Option<Inst>, usize) {
    let len = if bytes[0] & 3 == 3 { 4 } else { 2 };
    let Some(bytes) = bytes.get(..len) else { return (None, len) };
    let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    // Where one row is a case of another, as `zext.h` is of `pack`, it comes first.
    let inst =
        Row::all().filter(|(_, row)| word & row.mask == row.bits && row.is_in(target)).find_map(|(number, row)| {
            let args = row.format.fields.iter().map(|field| field.decode(word, target.xlen)).collect::<Option<_>>()?;
            Some(Inst { row: number, args, may_shrink: false })
        });
    (inst, len)
}
