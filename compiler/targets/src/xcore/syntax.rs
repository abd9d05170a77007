//! Instructions as text, in LLVM's syntax, and the directives that it prints for XCore.

use super::{Op, REGISTER_NAMES, Row, encoding, format::Field};
use lockstep_codegen::{
    Arg, Inst, Syntax,
    assembly::{Expr, Item, Reader, Unit},
};

/// An entry of a table of one halfword each reaches over so many, and over as many long jumps.
const MAX_SHORT_TABLE_LEN: usize = 32;

pub(super) struct Parser;

pub(super) fn print(inst: &Inst, unit: &Unit) -> String {
    let row = Op::at(inst.row).row();
    let show = |character: char| match character.to_digit(10).map(|position| inst.args[position as usize]) {
        None => character.to_string(),
        Some(Arg::Reg(number)) => REGISTER_NAMES[usize::from(number)].into(),
        Some(Arg::Imm(value)) => value.to_string(),
        Some(Arg::Symbol { symbol, addend, .. }) => unit.show(Expr { addend, ..Expr::symbol(symbol) }).to_string(),
    };
    format!("{} {}", row.mnemonic, row.operands.chars().map(show).collect::<String>())
}

fn register(text: &str) -> Option<Arg> {
    REGISTER_NAMES.iter().position(|name| name.eq_ignore_ascii_case(text)).map(|number| Arg::Reg(number as u8))
}

/// The text of each of the row's fields, if the operands have its shape.
fn split<'t>(row: &Row, operands: &[&'t str]) -> Option<Vec<&'t str>> {
    let implied =
        |field: &Field| if let Field::Fixed(number) = *field { REGISTER_NAMES[usize::from(number)] } else { "" };
    let mut texts: Vec<_> = row.fields.iter().map(implied).collect();
    let patterns: Vec<_> = row.operands.split(", ").collect();
    for (pattern, &text) in Some(patterns).filter(|all| all.len() == operands.len())?.into_iter().zip(operands) {
        let position = |digit: u8| usize::from(digit - b'0');
        match *pattern.as_bytes() {
            [base, b'[', ref sign @ .., index, b']'] => {
                let (before, inside) = text.strip_suffix(']')?.split_once('[')?;
                let magnitude = inside.trim().strip_prefix('-');
                texts[position(base)] = before.trim();
                texts[position(index)] =
                    if sign.is_empty() { magnitude.is_none().then_some(inside) } else { magnitude }?.trim();
            }
            _ => texts[position(pattern.as_bytes()[0])] = Some(text).filter(|text| !text.ends_with(']'))?,
        }
    }
    // Only where no register can stand may a symbol have the name of one.
    let suits = |(field, text): (&Field, &&str)| match field {
        Field::Small { .. } | Field::Position(_) => register(text).is_none(),
        Field::Number { .. } | Field::Distance => true,
        _ => register(text).is_some_and(|arg| field.write(row.format, arg).is_some()),
    };
    row.fields.iter().zip(&texts).all(suits).then_some(texts)
}

fn immediate(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    match reader.expression(text)? {
        Expr { plus: None, minus: None, addend } => Ok(Arg::Imm(addend)),
        Expr { plus: Some(symbol), minus: None, addend } => Ok(Arg::Symbol { symbol, addend, operator: 0 }),
        _ => Err(format!("expected a number or an address, found `{text}`")),
    }
}

fn read(op: Op, texts: &[&str], reader: &mut Reader) -> Result<Inst, String> {
    let arg = |(field, text): (&Field, &&str)| match register(text).filter(|_| field.is_register()) {
        Some(register) => Ok(register),
        None => immediate(text, reader),
    };
    let inst = Inst::new(op, &op.row().fields.iter().zip(texts).map(arg).collect::<Result<Vec<_>, _>>()?);
    encoding::encode(&inst, None, 0).map(|_| inst)
}

/// The jumps that `bru` chooses among. A short one cannot grow, so it leads to another that can.
fn jump_table(labels: &[&str], is_long: bool, reader: &mut Reader) -> Result<(), String> {
    let mut jumps = labels.iter().map(|label| read(Op::Bu, &[label], reader)).collect::<Result<Vec<_>, _>>()?;
    let unit = &mut reader.unit;
    if is_long {
        jumps.iter_mut().for_each(|jump| jump.may_shrink = false);
        jumps.into_iter().for_each(|jump| unit.push(Item::Inst(jump)));
        return Ok(());
    } else if jumps.len() > MAX_SHORT_TABLE_LEN {
        return Err(format!("`.jmptable` has at most {MAX_SHORT_TABLE_LEN} labels; `.jmptable32` has any number"));
    }
    let stops: Vec<_> = jumps.iter().map(|_| unit.fresh_label()).collect();
    stops.iter().for_each(|&stop| unit.push(Item::Inst(Inst::new(Op::Bu, &[Arg::label(stop)]))));
    for (stop, jump) in stops.into_iter().zip(jumps) {
        unit.push(Item::Label(stop));
        unit.push(Item::Inst(jump));
    }
    Ok(())
}

impl Syntax for Parser {
    fn comment(&self) -> &'static str {
        "#"
    }

    fn features(&self) -> String {
        String::new()
    }

    fn instruction(&mut self, mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        let (mnemonic, operands) =
            if (mnemonic, operands) == ("nop", &[]) { ("mov", &["r0"; 2][..]) } else { (mnemonic, operands) };
        let named = Op::ALL.iter().filter(|op| op.row().mnemonic == mnemonic);
        named.clone().next().ok_or_else(|| format!("there is no instruction `{mnemonic}` with a model"))?;
        let mut outcome = Err(format!("`{mnemonic}` cannot take these operands"));
        for (op, texts) in named.filter_map(|&op| Some((op, split(op.row(), operands)?))) {
            outcome = outcome.or_else(|_| read(op, &texts, reader));
        }
        outcome.map(|inst| reader.unit.push(Item::Inst(inst)))
    }

    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>> {
        Some(match (name, operands) {
            // These let a linker drop what nothing uses.
            (".cc_top" | ".cc_bottom", _) => Ok(()),
            (".jmptable" | ".jmptable32", _) => jump_table(operands, name == ".jmptable32", reader),
            (".asciiz", _) => reader.directive(".asciz", operands),
            (".word", _) => reader.values(4, operands),
            (".align", [bytes]) => reader.align(bytes),
            // The flags `c` and `d` ask for a place near `cp` and near `dp`.
            (".section", [section, flags, rest @ ..]) => {
                reader.directive(name, &[&[section, &*flags.replace(['c', 'd'], "")], rest].concat())
            }
            _ => return None,
        })
    }
}
