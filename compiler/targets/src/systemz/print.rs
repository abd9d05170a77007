//! One instruction as text.

use super::{
    Field, Kind, Op, Row,
    condition::{ALWAYS, suffixes},
    field::operands,
    relocation::OPERATORS,
};
use lockstep_codegen::{
    Arg, Inst,
    assembly::{Expr, Unit},
};

/// Each name that stands for the row with one mask, and that mask.
pub(super) fn extended_names(row: &Row) -> impl Iterator<Item = (String, i64)> {
    let (start, end) = match row.op {
        Op::Brc => ("j", ""),
        Op::Brcl => ("jg", ""),
        Op::Bc => ("b", ""),
        Op::Bcr => ("b", "r"),
        Op::Bic => ("bi", ""),
        _ => (row.name, ""),
    };
    let always = (start != row.name).then_some(("", ALWAYS));
    let masks = row.format.iter().filter(|field| field.is_mask()).flat_map(|field| suffixes(field.kind));
    masks.chain(always).map(move |(suffix, mask)| (format!("{start}{suffix}{end}"), mask))
}

/// The letter of the registers that a field names.
pub(super) fn letter(field: Field) -> char {
    match field.kind {
        Kind::Float => 'f',
        Kind::Access => 'a',
        _ => 'r',
    }
}

pub(super) fn print(inst: &Inst, unit: &Unit) -> String {
    let show = |field: Field, arg: Arg| match arg {
        Arg::Reg(number) => format!("%{}{number}", letter(field)),
        Arg::Imm(distance) if field.kind == Kind::Relative => format!(".{distance:+}"),
        Arg::Imm(value) => value.to_string(),
        Arg::Symbol { symbol, addend, operator } => {
            let offset = if addend == 0 { String::new() } else { format!("{addend:+}") };
            format!("{}{}{offset}", unit.show(Expr::symbol(symbol)), OPERATORS[usize::from(operator)])
        }
    };
    let (row, mut args, mut texts) = (Row::at(inst.row), &inst.args[..], Vec::new());
    let mut name = row.name.to_string();
    for fields in operands(row.format) {
        let own = args.split_off(..fields.len()).expect("an operand for each field");
        let part = |position: usize| show(fields[position], own[position]);
        texts.push(match own {
            &[Arg::Imm(mask)]
                if fields[0].is_mask()
                    && let Some((extended, _)) = extended_names(row).find(|(_, known)| *known == mask) =>
            {
                name = extended;
                continue;
            }
            [_] => part(0),
            [Arg::Reg(0), _] | [Arg::Reg(0), _, Arg::Reg(0)] => part(1),
            [_, _] | [_, _, Arg::Reg(0)] => format!("{}({})", part(1), part(0)),
            [Arg::Reg(0), _, Arg::Imm(_)] => format!("{}({})", part(1), part(2)),
            [Arg::Reg(0), ..] => format!("{}({},0)", part(1), part(2)),
            _ => format!("{}({},{})", part(1), part(2), part(0)),
        });
    }
    format!("{name} {}", texts.join(", "))
}
