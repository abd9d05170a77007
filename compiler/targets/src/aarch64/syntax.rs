//! Reading instructions, and the directives that only AArch64 has.

use super::{
    alias::{self, Spelling},
    encoding,
    field::{CONDITIONS, Field, Kind},
    register::{Bank, SP},
    relocation,
    row::{Amount, Change, Mode, Modifier, Row},
};
use lockstep_codegen::{
    Arg, Inst, Syntax,
    assembly::{Expr, Item, Reader, SymbolKind, split_operands},
};

pub(super) struct Parser;

/// Why a row does not suit. Of all rows' complaints, that of the one that came furthest is shown.
struct Complaint<'a> {
    progress: usize,
    operand: &'a str,
    message: String,
}

/// The operands without brackets, and where those opened, if anywhere.
struct Operands<'a> {
    all: Vec<&'a str>,
    address: Option<(usize, Mode)>,
}

pub(super) fn condition(text: &str) -> Option<i64> {
    let known =
        CONDITIONS.into_iter().zip(0..).chain([("cs", 2), ("cc", 3)]).find(|it| it.0.eq_ignore_ascii_case(text));
    known.map(|(_, code)| code)
}

fn bare(text: &str) -> &str {
    text.strip_prefix('#').unwrap_or(text).trim_start()
}

pub(super) fn number(text: &str, reader: &mut Reader) -> Result<i64, String> {
    if Bank::parse(text).is_some() {
        Err(format!("expected a number, found `{text}`"))
    } else {
        reader.number(bare(text))
    }
}

/// A number, or a symbol with an operator such as `:lo12:`.
fn value(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    let (name, rest) = bare(text).strip_prefix(':').and_then(|rest| rest.split_once(':')).unwrap_or(("", bare(text)));
    let operator =
        relocation::operator(&name.to_ascii_lowercase()).ok_or_else(|| format!("there is no operator `:{name}:`"))?;
    match reader.expression(rest)? {
        Expr { minus: Some(_), .. } => Err("an instruction cannot take a difference of symbols".into()),
        Expr { plus: Some(symbol), addend, .. } => {
            if relocation::is_thread_local(operator) {
                reader.unit.symbols[symbol].kind = SymbolKind::ThreadLocal;
            }
            Ok(Arg::Symbol { symbol, addend, operator })
        }
        Expr { addend, .. } if operator == 0 => Ok(Arg::Imm(addend)),
        _ => Err("expected a symbol".into()),
    }
}

/// Such as `lsl #3`, with the text of the amount.
fn modifier(text: &str) -> Option<(Change, Option<&str>)> {
    let (word, amount) = text.split_at(text.find([' ', '\t', '#']).unwrap_or(text.len()));
    let mut changes = Change::SHIFTS.into_iter().chain((0..8).map(Change::extension));
    Some((changes.find(|it| it.name().eq_ignore_ascii_case(word))?, Some(amount.trim()).filter(|it| !it.is_empty())))
}

impl<'a> Operands<'a> {
    fn new(written: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let (count, mut operands) = (written.len(), Self { all: Vec::new(), address: None });
        for (position, text) in written.enumerate() {
            let (plain, is_before) = text.strip_suffix('!').map_or((text, false), |rest| (rest.trim_end(), true));
            let inner = plain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).map(split_operands);
            let mode = match (inner.as_deref(), is_before, count - position) {
                (Some([_]), false, 2) => Mode::After,
                (Some([_, _]), true, 1) => Mode::Before,
                (Some([_, ..]), false, 1) => Mode::Offset,
                _ => {
                    operands.all.push(text);
                    continue;
                }
            };
            operands.address.get_or_insert((position, mode));
            operands.all.extend(inner.into_iter().flatten());
            if mode == Mode::Offset && operands.all.len() == position + 1 {
                operands.all.push("0");
            }
        }
        operands
    }

    fn fit(&self, (number, row): (u16, &Row), reader: &mut Reader) -> Result<Inst, Complaint<'a>> {
        let (count, name) = (row.operands().len(), row.name);
        let has_room = self.all.len() == count || (row.modifier.is_some() && self.all.len() == count + 1);
        if !has_room || self.address != row.based_access().map(|access| (access.count, access.mode)) {
            return Err(Complaint {
                progress: 0,
                operand: "",
                message: "these operands do not suit the instruction".into(),
            });
        }
        // An operand of the right kind counts for more than one of the wrong kind, whatever its value.
        let complain = |position: usize, is_right_kind: bool, message: String| Complaint {
            progress: 2 * position + 1 + usize::from(is_right_kind),
            operand: self.all[position.min(self.all.len() - 1)],
            message,
        };
        let needs = |position: usize| format!("`{name}` needs {} here", row.fields[position].describe());
        let mut inst = Inst::new(number, &[]);
        for (position, (&field, text)) in row.operands().iter().zip(&self.all).enumerate() {
            let register = Bank::parse(text);
            let wrong = || complain(position, false, needs(position));
            let arg = match field {
                Field::Reg { bank, .. } => {
                    register.filter(|it| bank.has(*it)).map(|it| Arg::Reg(it.1)).ok_or_else(wrong)?
                }
                Field::Imm { kind: Kind::Condition, .. } => Arg::Imm(condition(text).ok_or_else(wrong)?),
                Field::Imm { kind: Kind::Number(_) | Kind::Bitmask(_) | Kind::Bytes, .. } if register.is_some() => {
                    return Err(wrong());
                }
                Field::Imm { kind, .. } => match value(text, reader)
                    .map_err(|message| complain(position, true, message))?
                {
                    Arg::Imm(value) if kind == Kind::Bitmask(32) && value >> 32 == -1 => Arg::Imm(value & 0xffff_ffff),
                    arg => arg,
                },
            };
            if field.encode(arg).is_none() && !(matches!(arg, Arg::Symbol { .. }) && position + 1 == count) {
                return Err(complain(position, true, needs(position)));
            }
            inst.args.push(arg);
        }
        if let Some(wanted) = row.modifier {
            let amount = self
                .amount(wanted, &inst, reader)
                .map_err(|(is_right_kind, why)| complain(count, is_right_kind, why))?;
            if wanted.amount == Amount::Field {
                row.fields[count].encode(Arg::Imm(amount)).ok_or_else(|| complain(count, true, needs(count)))?;
                inst.args.push(Arg::Imm(amount));
            }
        }
        let symbol = inst
            .args
            .iter()
            .find_map(|arg| if let Arg::Symbol { operator, .. } = *arg { Some(operator) } else { None });
        if symbol.is_some_and(|operator| relocation::of_operand(&inst, operator).is_none()) {
            return Err(complain(count - 1, true, needs(count - 1)));
        } else if let Some(position) = encoding::clash(&inst) {
            let message = "the result is unpredictable if this register is also another operand".into();
            return Err(Complaint { progress: usize::MAX, ..complain(position, true, message) });
        }
        Ok(inst)
    }

    /// An error says whether the modifier was of the right kind.
    fn amount(&self, wanted: Modifier, inst: &Inst, reader: &mut Reader) -> Result<i64, (bool, String)> {
        let (row, unsuited) =
            (Row::at(inst.row), || (false, "this shift or extension does not suit the other operands".into()));
        let (change, text) = self
            .all
            .get(inst.args.len())
            .map_or(Some((Change::Lsl, None)), |text| modifier(text))
            .ok_or_else(unsuited)?;
        // Only the extending form takes the stack pointer, and it is then written as a shift.
        let is_whole =
            wanted.change == Change::Extend { bits: row.width(), signed: false } && row.based_access().is_none();
        if change != wanted.change && !(change == Change::Lsl && is_whole && inst.args.contains(&Arg::Reg(SP))) {
            return Err(unsuited());
        }
        let amount = text.map(|text| number(text, reader)).transpose().map_err(|message| (true, message))?;
        let implied = match inst.args.last() {
            Some(&Arg::Symbol { operator, .. }) => relocation::implied_shift(operator),
            _ => 0,
        };
        let is_high = matches!(inst.args.last(), Some(&Arg::Symbol { operator, .. }) if relocation::operator_name(operator) == "tprel_hi12");
        match (wanted.amount, amount) {
            (Amount::Field, _) => Ok(amount.unwrap_or(implied)),
            (Amount::Zero, None | Some(0)) => Ok(0),
            (Amount::Exactly(12), None) if is_high => Ok(12),
            (Amount::Exactly(exact), Some(amount)) if amount == i64::from(exact) => Ok(amount),
            (Amount::Exactly(exact @ 1..), _) => Err((true, format!("the shift must be 0 or {exact}"))),
            _ => Err((false, "the shift must be 0".into())),
        }
    }
}

fn assemble(name: &str, spellings: &[Spelling<'_>], reader: &mut Reader) -> Result<Inst, String> {
    let mut best: Option<Complaint<'_>> = None;
    for (index, (name, written)) in spellings.iter().enumerate() {
        let operands = Operands::new(written.iter().map(|text| &**text));
        for row in Row::all().filter(|(_, row)| row.name == *name) {
            match operands.fit(row, reader) {
                Ok(inst) => return Ok(inst),
                Err(it) if index == 0 && best.as_ref().is_none_or(|best| best.progress < it.progress) => {
                    best = Some(it)
                }
                Err(_) => {}
            }
        }
    }
    Err(best.map_or_else(
        || format!("there is no instruction `{name}` with these operands"),
        |it| reader.blame(it.operand, &it.message),
    ))
}

impl Syntax for Parser {
    fn comment(&self) -> &'static str {
        "//"
    }

    fn features(&self) -> String {
        String::new()
    }

    fn instruction(&mut self, mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        let spellings = alias::spellings(mnemonic, operands, reader)?;
        assemble(mnemonic, &spellings, reader).map(|inst| reader.unit.push(Item::Inst(inst)))
    }

    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>> {
        Some(match (name, operands) {
            (".hword", _) => reader.values(2, operands),
            (".word" | ".inst", _) => reader.values(4, operands),
            (".xword" | ".dword", _) => reader.values(8, operands),
            (".align", [exponent]) => reader.align(&format!("1 << ({exponent})")),
            // The whole table is always there.
            (".arch" | ".arch_extension" | ".cpu", [_]) => Ok(()),
            _ => return None,
        })
    }
}
