//! An instruction as text.

use super::{
    alias,
    field::{CONDITIONS, Field, Kind},
    relocation,
    row::{Amount, Change, Mode, Row},
};
use lockstep_codegen::{
    Arg, Inst,
    assembly::{Expr, Unit},
};

fn operand(field: Field, arg: Arg, unit: &Unit) -> String {
    match (field, arg) {
        (_, Arg::Symbol { symbol, addend, operator }) => {
            let value = unit.show(Expr { addend, ..Expr::symbol(symbol) });
            if operator == 0 { value.to_string() } else { format!(":{}:{value}", relocation::operator_name(operator)) }
        }
        (_, Arg::Reg(number)) => field.bank().map(|bank| bank.name(number)).unwrap_or_default(),
        (Field::Imm { kind: Kind::Condition, .. }, Arg::Imm(code)) => CONDITIONS[code as usize & 15].into(),
        (Field::Imm { kind: Kind::Bitmask(_) | Kind::Bytes, .. }, Arg::Imm(value)) => format!("#{value:#x}"),
        (_, Arg::Imm(value)) => format!("#{value}"),
    }
}

pub(super) fn print(inst: &Inst, unit: &Unit) -> String {
    let row = Row::at(inst.row);
    let mut operands: Vec<_> =
        row.operands().iter().zip(&inst.args).map(|(&field, &arg)| operand(field, arg, unit)).collect();
    if let Some(modifier) = row.modifier {
        let amount = match (modifier.amount, &inst.args[..]) {
            // The operator of a symbol implies its shift.
            _ if inst.symbol().is_some() => None,
            (Amount::Exactly(amount), _) => Some(amount.into()),
            (Amount::Field, &[.., Arg::Imm(amount @ 1..)]) => Some(amount),
            _ => None,
        };
        operands.extend(match (amount, modifier.change) {
            (None, Change::Lsl) => None,
            (None, change @ Change::Extend { .. }) => Some(change.name().into()),
            (_, change) => Some(format!("{} #{}", change.name(), amount.unwrap_or(0))),
        });
    }
    if let Some(access) = row.based_access() {
        if access.mode == Mode::Offset && inst.args.last() == Some(&Arg::Imm(0)) {
            operands.pop();
        }
        let last = if access.mode == Mode::After { access.count } else { operands.len() - 1 };
        operands[access.count].insert(0, '[');
        operands[last] += if access.mode == Mode::Before { "]!" } else { "]" };
    }
    let (name, operands) = alias::preferred(inst, operands);
    format!("{name} {}", operands.join(", ")).trim_end().into()
}
