//! One instruction as text.

use super::{
    RA, REGISTER_NAMES, Row, T1, ZERO, encoding::FAR_JUMP, field::Kind, forms::PRINTED_ALIASES, relocation::OPERATORS,
};
use lockstep_codegen::{
    Arg, Inst,
    assembly::{Expr, Unit},
};

pub(super) const ACCESSES: &str = "iorw";

pub(super) fn print(inst: &Inst, unit: &Unit) -> String {
    let show = |arg: &Arg| match *arg {
        Arg::Reg(number) => REGISTER_NAMES[usize::from(number)].to_string(),
        Arg::Imm(value) => value.to_string(),
        Arg::Symbol { symbol, addend, operator: 0 } => unit.show(Expr { addend, ..Expr::symbol(symbol) }).to_string(),
        Arg::Symbol { symbol, addend, operator } => {
            format!("%{}({})", OPERATORS[usize::from(operator)], unit.show(Expr { addend, ..Expr::symbol(symbol) }))
        }
    };
    let line = |name: &str, operands: &[String]| format!("{name} {}", operands.join(", ")).trim_end().to_string();
    let plain = |name: &str, args: &[Arg]| line(name, &args.iter().map(show).collect::<Vec<_>>());
    if let (FAR_JUMP, &[link, scratch, target]) = (inst.row, &inst.args[..]) {
        return match (link, scratch) {
            (RA, _) => plain("call", &[target]),
            (ZERO, T1) => plain("tail", &[target]),
            (ZERO, _) => plain("jump", &[target, scratch]),
            _ => plain("call", &[link, target]),
        };
    }
    let alias = PRINTED_ALIASES.iter().find_map(|(name, expansion)| Some((*name, expansion.operands_for(inst)?)));
    if let Some((name, operands)) = alias.filter(|(name, _)| *name != "li" || inst.symbol().is_none()) {
        return plain(name, &operands);
    }
    let row = Row::at(inst.row);
    match &inst.args[..] {
        [register, base, offset] if row.format.has_address => {
            line(row.name, &[show(register), format!("{}({})", show(offset), show(base))])
        }
        &[Arg::Imm(before), Arg::Imm(after)] if row.format.fields[0].kind() == Some(Kind::Accesses) => {
            line(row.name, &[before, after].map(accesses))
        }
        args => plain(row.name, args),
    }
}

fn accesses(set: i64) -> String {
    let letters = ACCESSES.chars().zip([8, 4, 2, 1]).filter(|(_, bit)| set & bit != 0).map(|(letter, _)| letter);
    if set == 0 { "0".into() } else { letters.collect() }
}
