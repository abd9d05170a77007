//! One instruction as text.

use super::{
    PC, REGISTER_NAMES, Statement, Thumb,
    encoding::{AS_BITS, THREAD_WORD, condition_of},
    execute::advanced,
    field::members,
    meaning::{CONDITIONS, Op},
    relocation::{LOWER, UPPER},
    row::Row,
};
use lockstep_codegen::{
    Arg, Inst,
    assembly::{Expr, Unit},
};

fn register(number: u8) -> &'static str {
    REGISTER_NAMES[usize::from(number)]
}

impl Statement {
    fn text(&self, condition: &str, unit: &Unit) -> String {
        let (suffix, size) = (if self.has_suffix { "s" } else { "" }, if self.size == Some(4) { ".w" } else { "" });
        let (mut text, mut shape, mut args) =
            (format!("{}{suffix}{condition}{size} ", self.name), &*self.shape, self.args.clone());
        match args[..] {
            [to, _, label @ Arg::Symbol { .. }] => (shape, args) = ("R, #", [to, label][..].into()),
            [_, base, Arg::Imm(0)] if shape == "R, [R, #]" && base != Arg::Reg(PC) => shape = "R, [R]",
            _ => {}
        }
        let mut args = args.into_iter();
        for character in shape.chars() {
            text += &match (character, "R#L".contains(character).then(|| args.next()).flatten()) {
                (_, Some(Arg::Reg(number))) => register(number).into(),
                ('L', Some(Arg::Imm(list))) => {
                    format!("{{{}}}", Vec::from_iter(members(list).map(register)).join(", "))
                }
                (_, Some(Arg::Imm(value))) => format!("#{value}"),
                (_, Some(Arg::Symbol { symbol, addend, operator })) => {
                    let value = unit.show(Expr { addend, ..Expr::symbol(symbol) });
                    match operator {
                        LOWER => format!("#:lower16:({value})"),
                        UPPER => format!("#:upper16:({value})"),
                        _ => value.to_string(),
                    }
                }
                (_, None) => character.into(),
            };
        }
        text.trim_end().into()
    }
}

/// It must name no symbol. `eq` stands for the condition of an IT block.
impl std::fmt::Display for Statement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text(if self.is_in_block { "eq" } else { "" }, &Unit::default()))
    }
}

pub(super) fn print(inst: &Inst, unit: &Unit) -> String {
    if let (THREAD_WORD, Some((symbol, addend))) = (inst.row, inst.symbol()) {
        return format!(".long {}(TPOFF){addend:+}", unit.show(Expr::symbol(symbol)));
    }
    if inst.row & AS_BITS != 0
        && let Ok(bits) = Row::at(inst.row).word(&inst.args)
    {
        return format!(".inst.n {bits:#x}");
    }
    let (row, condition) = (Row::at(inst.row), condition_of(inst));
    if let (Op::If, &[Arg::Imm(state)]) = (row.op, &inst.args[..]) {
        let states = std::iter::successors(Some(state as u8), |&it| Some(advanced(it)).filter(|&next| next != 0));
        let letters: String = states.map(|it| if it >> 4 == state as u8 >> 4 { 't' } else { 'e' }).collect();
        return format!("i{letters} {}", CONDITIONS[state as usize >> 4]);
    }
    let mut statement = Statement::of(inst, condition.is_some());
    let needs_size = || match inst.symbol() {
        Some(_) => !inst.may_shrink && Row::named(&row.name).any(|(_, other)| other.size == 2),
        None => {
            row.op == Op::Trap || statement.chosen(Thumb::V7M).is_some_and(|it| !std::ptr::eq(Row::at(it.row), row))
        }
    };
    statement.size = (row.size == 4 && needs_size()).then_some(4);
    statement.text(condition.map_or("", |number| CONDITIONS[usize::from(number)]), unit)
}
