//! Reading instructions in the unified syntax, and the directives that only ARM has.

use super::{
    REGISTER_NAMES, Statement, Thumb,
    encoding::{THREAD_WORD, in_block},
    execute::advanced,
    meaning::{CONDITIONS, Op, Shift},
    relocation::{self, LOWER, THREAD_OFFSET, UPPER},
    row::{Flags, Row},
};
use crate::InstructionSet;
use lockstep_codegen::{
    Arg, Inst, Syntax,
    assembly::{Expr, Item, Reader, SymbolKind, split_operands},
};

const OTHER_REGISTER_NAMES: [(&str, u8); 7] =
    [("sb", 9), ("sl", 10), ("fp", 11), ("ip", 12), ("r13", 13), ("r14", 14), ("r15", 15)];
/// Each with the name that it stands for, and an immediate that it leaves out.
const OTHER_NAMES: [(&str, &str, Option<i64>); 9] = [
    ("neg", "rsb", Some(0)),
    ("trap", "udf", Some(254)),
    ("cpy", "mov", None),
    ("ldmia", "ldm", None),
    ("ldmfd", "ldm", None),
    ("ldmea", "ldmdb", None),
    ("stmia", "stm", None),
    ("stmea", "stm", None),
    ("stmfd", "stmdb", None),
];
/// They only make unwind tables and attributes.
const DROPPED: [&str; 13] = [
    ".fnstart",
    ".fnend",
    ".cantunwind",
    ".save",
    ".vsave",
    ".pad",
    ".setfp",
    ".movsp",
    ".eabi_attribute",
    ".fpu",
    ".thumb",
    ".ltorg",
    ".pool",
];

pub(super) struct Parser {
    target: Thumb,
    ever_had_thumb_2: bool,
    /// As the processor has it.
    block: u8,
    /// After `.thumb_func`: a section, and where in it the function's label is to be found.
    function: Option<(usize, usize)>,
}

fn register(text: &str) -> Option<u8> {
    let names = REGISTER_NAMES.into_iter().zip(0..16).chain(OTHER_REGISTER_NAMES);
    names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())).map(|(_, number)| number)
}

fn condition(text: &str) -> Option<u8> {
    let names = CONDITIONS.into_iter().zip(0..).chain([("cs", 2), ("cc", 3)]);
    names.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, number)| number)
}

fn list(text: &str) -> Result<i64, String> {
    text.split(',').try_fold(0, |list, part| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let range = register(first).zip(register(last)).filter(|(first, last)| first <= last);
        let (first, last) = range.ok_or_else(|| format!("expected a register or a range, found `{}`", part.trim()))?;
        Ok(list | ((2 << last) - (1 << first)))
    })
}

fn value(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    let text = text.trim().trim_start_matches('#');
    if text.starts_with('=') {
        return Err("`ldr` of `=value` is not supported; use `movw` and `movt`, or a label".into());
    }
    let mut operators = [(":lower16:", LOWER), (":upper16:", UPPER), ("", 0)].into_iter();
    let (text, operator) =
        operators.find_map(|(name, it)| Some((text.strip_prefix(name)?, it))).expect("the last is empty");
    match reader.expression(text)? {
        Expr { plus: Some(symbol), minus: None, addend } => Ok(Arg::Symbol { symbol, addend, operator }),
        Expr { plus: None, minus: None, addend } if (-1 << 31..1 << 32).contains(&addend) => {
            Ok(Arg::Imm(match operator {
                LOWER => addend & 0xffff,
                UPPER => addend >> 16 & 0xffff,
                _ => (addend as i32).into(),
            }))
        }
        _ => Err(format!("expected a symbol or a number of 32 bits, found `{text}`")),
    }
}

impl Statement {
    fn read_operands(&mut self, operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        for (position, &text) in operands.iter().enumerate() {
            self.shape += if position > 0 { ", " } else { "" };
            let (text, mark) = text.strip_suffix('!').map_or((text, ""), |rest| (rest.trim_end(), "!"));
            let inside = |open, close| text.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close));
            if let Some(inner) = inside('[', ']').filter(|inner| !inner.contains('[')) {
                self.shape += "[";
                self.read_operands(&split_operands(inner), reader)?;
                self.shape += "]";
            } else if let Some(inner) = inside('{', '}') {
                self.push("L", Arg::Imm(list(inner)?));
            } else {
                self.read_plain(text, position > 0, reader)?;
            }
            self.shape += mark;
        }
        Ok(())
    }

    fn read_plain(&mut self, mut text: &str, may_shift: bool, reader: &mut Reader) -> Result<(), String> {
        let (word, rest) = text.split_at(text.find([' ', '\t', '#']).unwrap_or(text.len()));
        let is_named =
            |shift: &Shift| shift.name().eq_ignore_ascii_case(word) && rest.is_empty() == (*shift == Shift::Rrx);
        if let Some(shift) = Shift::ALL.into_iter().find(is_named).filter(|_| may_shift) {
            self.shape += shift.name();
            if shift == Shift::Rrx {
                return Ok(());
            }
            self.shape += " ";
            text = rest;
        }
        // A callee may have the name of a register.
        let takes_label = Row::named(self.name).all(|(_, row)| matches!(row.op, Op::Branch(_) | Op::Call));
        match register(text).filter(|_| !takes_label) {
            Some(number) => self.push("R", Arg::Reg(number)),
            None => self.push("#", value(text, reader)?),
        }
        Ok(())
    }

    fn push(&mut self, placeholder: &str, arg: Arg) {
        self.shape += placeholder;
        self.args.push(arg);
    }
}

/// A statement without operands, the condition, and the immediate that the name leaves out.
fn split_mnemonic(mnemonic: &str) -> Option<(Statement, Option<u8>, Option<i64>)> {
    let mut sizes = [(".w", Some(4)), (".n", Some(2)), ("", None)].into_iter();
    let (stem, size) = sizes.find_map(|(suffix, size)| Some((mnemonic.strip_suffix(suffix)?, size)))?;
    (1..=stem.len().min(5)).find_map(|len| {
        let (name, rest) = stem.split_at_checked(len)?;
        let (name, last) = OTHER_NAMES.iter().find(|it| it.0 == name).map_or((name, None), |it| (it.1, it.2));
        let (_, row) = Row::named(name).next().filter(|(_, row)| row.op != Op::If)?;
        let can_set = Row::named(name).any(|(_, row)| matches!(row.flags, Flags::Set | Flags::OutsideBlock));
        let (rest, has_suffix) = rest.strip_prefix('s').filter(|_| can_set).map_or((rest, false), |rest| (rest, true));
        let condition = if ["", "al"].contains(&rest) { None } else { Some(condition(rest)?) };
        Some((Statement { has_suffix, size, ..Statement::new(&row.name, "", &[]) }, condition, last))
    })
}

impl Parser {
    pub fn new(target: Thumb) -> Self {
        Self { target, ever_had_thumb_2: target.has_thumb_2, block: 0, function: None }
    }

    /// `letters` follow the `it`.
    fn open_block(&mut self, letters: &str, operands: &[&str]) -> Result<Inst, String> {
        let first = if let [text] = operands { condition(text) } else { None }
            .ok_or("`it` expects a condition other than `al`")?;
        let mask = letters.chars().fold(0, |mask, letter| mask << 1 | first & 1 ^ u8::from(letter == 'e'));
        let state = first << 4 | (mask << 1 | 1) << (3 - letters.len());
        let statement =
            Statement { is_in_block: self.block != 0, ..Statement::new("it", "#", &[Arg::Imm(state.into())]) };
        self.block = state;
        statement.chosen(self.target).ok_or_else(|| statement.explain(self.target))
    }

    fn read(&mut self, mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<Inst, String> {
        let (mut statement, condition, last) =
            split_mnemonic(mnemonic).ok_or_else(|| format!("there is no instruction `{mnemonic}`"))?;
        let expected = (self.block != 0).then_some(self.block >> 4);
        (statement.is_in_block, self.block) = (expected.is_some(), advanced(self.block));
        match (expected, condition) {
            (None, Some(number)) if statement.name == "b" => statement.name = Row::branch_name(number),
            (None, Some(_)) => return Err(format!("`{mnemonic}` has a condition, and so must be in an IT block")),
            (Some(number), _) if condition != expected => {
                return Err(format!(
                    "the IT block gives this instruction the condition `{}`",
                    CONDITIONS[usize::from(number)]
                ));
            }
            _ => {}
        }
        statement.read_operands(operands, reader)?;
        last.into_iter().for_each(|last| statement.push(if operands.is_empty() { "#" } else { ", #" }, Arg::Imm(last)));
        let inst = statement.chosen(self.target).ok_or_else(|| statement.explain(self.target))?;
        let row = Row::at(inst.row);
        let takes_label = row.is_literal() || matches!(row.op, Op::BranchOnZero { .. });
        let is_misplaced = |arg: &Arg| matches!(*arg, Arg::Symbol { operator, .. } if relocation::of_operand(row, operator).is_none() && !(takes_label && operator == 0));
        if inst.args.iter().any(is_misplaced) {
            return Err(format!("`{}` cannot take this symbol", statement.name));
        } else if self.block != 0 && row.jumps(&inst.args) {
            return Err("only the last instruction of an IT block may jump".into());
        }
        Ok(expected.into_iter().fold(inst, in_block))
    }

    /// Marks the label that has come since a `.thumb_func`.
    fn mark_function(&mut self, reader: &mut Reader) {
        let items = self.function.map_or(&[][..], |(section, start)| &reader.unit.sections[section].items[start..]);
        if let Some(label) =
            items.iter().find_map(|(item, _)| if let Item::Label(label) = item { Some(*label) } else { None })
        {
            reader.unit.symbols[label].kind = SymbolKind::Function;
            self.function = None;
        }
    }

    fn expect_function(&mut self, reader: &mut Reader) {
        let here = reader.unit.here();
        let is_last = |items: &[(Item, usize)]| matches!(items.last(), Some((Item::Label(label), _)) if *label == here);
        let mut sections = reader.unit.sections.iter().enumerate();
        self.function = sections.find(|(_, it)| is_last(&it.items)).map(|(index, it)| (index, it.items.len()));
    }

    fn choose_processor(&mut self, name: &str) -> Result<(), String> {
        self.target = match name {
            "armv6-m" | "armv6s-m" | "cortex-m0" | "cortex-m0plus" | "cortex-m1" => Thumb::V6M,
            "armv7-m" | "armv7e-m" | "cortex-m3" | "cortex-m4" | "cortex-m7" => Thumb::V7M,
            _ => return Err(format!("`{name}` is neither ARMv6-M nor ARMv7-M")),
        };
        self.ever_had_thumb_2 |= self.target.has_thumb_2;
        Ok(())
    }

    fn words(operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        operands.iter().try_for_each(|text| {
            match text.contains("(TPOFF)").then(|| value(&text.replace("(TPOFF)", ""), reader)) {
                None => reader.values(4, &[text]),
                Some(Ok(Arg::Symbol { symbol, addend, .. })) => {
                    reader.unit.push(Item::Inst(Inst::new(
                        THREAD_WORD,
                        &[Arg::Symbol { symbol, addend, operator: THREAD_OFFSET }],
                    )));
                    Ok(())
                }
                Some(other) => other.and(Err("`(TPOFF)` needs a symbol".into())),
            }
        })
    }

    /// Instructions by their bits.
    fn raw(&mut self, size: Option<usize>, operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        for text in operands {
            let word = u32::try_from(reader.number(text)?).ok().filter(|&word| size != Some(2) || word <= 0xffff);
            let word = word.ok_or_else(|| format!("`{text}` does not fit its instruction"))?;
            let size = size.unwrap_or(if word > 0xffff { 4 } else { 2 });
            reader.unit.push(Item::Bytes(word.rotate_left(8 * (size as u32 - 2)).to_le_bytes()[..size].into()));
            self.block = advanced(self.block);
        }
        Ok(())
    }
}

impl Syntax for Parser {
    fn comment(&self) -> &'static str {
        "@"
    }

    fn features(&self) -> String {
        Thumb { has_thumb_2: self.ever_had_thumb_2, ..self.target }.feature_list()
    }

    fn finish(&mut self, reader: &mut Reader) -> Result<(), String> {
        self.mark_function(reader);
        Ok(())
    }

    fn instruction(&mut self, mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        self.mark_function(reader);
        let inst =
            match mnemonic.strip_prefix("it").filter(|rest| rest.len() < 4 && rest.chars().all(|it| "te".contains(it)))
            {
                Some(letters) => self.open_block(letters, operands)?,
                None => self.read(mnemonic, operands, reader)?,
            };
        reader.unit.push(Item::Inst(inst));
        Ok(())
    }

    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>> {
        self.mark_function(reader);
        Some(match (name, operands) {
            (".syntax", ["unified"]) | (".code", ["16"]) => Ok(()),
            (".syntax", _) => Err("only the unified syntax is supported".into()),
            (".arm" | ".code", _) => Err("ARM mode is not supported; these processors have only Thumb".into()),
            (".thumb_func", []) => {
                self.expect_function(reader);
                Ok(())
            }
            (".arch" | ".cpu", [name]) => self.choose_processor(name),
            (".align", [exponent]) => reader.align(&format!("1 << ({exponent})")),
            (".word" | ".long", _) => Self::words(operands, reader),
            (".hword", _) => reader.values(2, operands),
            (".inst", _) => self.raw(None, operands, reader),
            (".inst.n", _) => self.raw(Some(2), operands, reader),
            (".inst.w", _) => self.raw(Some(4), operands, reader),
            _ => return DROPPED.contains(&name).then_some(Ok(())),
        })
    }
}
