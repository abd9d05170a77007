//! Each alias of a bitfield move does what its name says, for every position and width that the assembler takes.

use super::{
    bitfield::{ALIASES, Alias, Form},
    meaning::extend,
    row::{Compute, Meaning, Rest, Row},
};
use crate::{Claim, Fresh};
use lockstep_bits::Word;
use lockstep_codegen::Arg;

/// The alias's meaning, as slices of the old value and of the source.
fn stated<W: Word>(alias: Alias, [old, source]: &[W; 2], lowest: u32, width: u32) -> W {
    let (size, (from, to)) = (old.width(), if alias.inserts { (0, lowest) } else { (lowest, 0) });
    let field = source.extract(from, width);
    let upper = match alias.rest {
        Rest::Old if to + width < size => old.extract(to + width, size - to - width).concat(&field),
        rest => extend(&field, size - to, rest == Rest::Sign),
    };
    match (to, alias.rest) {
        (0, _) => upper,
        (_, Rest::Old) => upper.concat(&old.resize(to)),
        _ => upper.concat(&old.number(0).resize(to)),
    }
}

/// Whether the instruction that the assembler makes of an alias can be encoded, and does as stated.
fn holds<W: Word>(alias: Alias, row: &Row, registers: &[W; 2], [lowest, width]: [i64; 2]) -> Option<W> {
    let (numbers, old) = (alias.lower(lowest, width, row.width().into()).ok()?, &registers[0]);
    let is_encodable = row.fields[2..].iter().zip(numbers).all(|(field, it)| field.encode(Arg::Imm(it)).is_some());
    let values = [&registers[usize::from(row.overwrites_first())..], &numbers.map(|it| old.number(it))].concat();
    let result = row.compute(Compute::Bitfield(alias.rest), &values, old, None).0?;
    Some(result.equals(&stated(alias, registers, lowest as u32, width as u32)).and(&old.truth(is_encodable)))
}

pub(super) fn claims<W: Word>(fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
    let (old, source, mut all) = (fresh("the old value", 64), fresh("the source", 64), Vec::new());
    for alias in ALIASES {
        let rows = Row::all().filter(|(_, row)| row.meaning == Meaning::Compute(Compute::Bitfield(alias.rest)));
        for (_, row) in rows {
            let size = i64::from(row.width());
            let source = if alias.form == Form::Clear { source.number(0) } else { source.clone() };
            let registers = [&old, &source].map(|it| it.resize(row.width()));
            for lowest in 0..size {
                let widths = match alias.form {
                    Form::Field | Form::Clear => 1..=size,
                    Form::Shift => size - lowest..=size - lowest,
                    Form::Extend(_) if lowest > 0 => break,
                    Form::Extend(width) => width..=width,
                };
                let cases = widths.filter_map(|width| holds(alias, row, &registers, [lowest, width]));
                let case = format!("{} of {size} bits, from bit {lowest}", alias.name);
                all.push(Claim {
                    name: alias.claim,
                    case,
                    given: old.truth(true),
                    holds: old.truth(true).and_all(cases),
                });
            }
        }
    }
    all
}
