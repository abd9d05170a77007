//! An instruction as it is written, and the choice of its row. The assembler and the compiler both choose so.

use super::{
    PC, SP, Thumb,
    field::members,
    meaning::Shift,
    row::{Args, Misfit, Row},
};
use lockstep_codegen::{Arg, Inst};

/// Pairs that do the same if the immediate of one is negated, or inverted.
const NEGATED: [[&str; 2]; 3] = [["add", "sub"], ["addw", "subw"], ["cmp", "cmn"]];
const INVERTED: [[&str; 2]; 4] = [["mov", "mvn"], ["and", "bic"], ["orr", "orn"], ["adc", "sbc"]];

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Without an `s` and a condition.
    pub name: &'static str,
    pub has_suffix: bool,
    pub is_in_block: bool,
    /// The size that `.n` or `.w` asks for.
    pub size: Option<usize>,
    /// As that of a [`Row`].
    pub shape: String,
    pub args: Args,
}

impl Misfit {
    pub(super) fn explain(self, name: &str) -> String {
        match self {
            Misfit::Operand(field) => format!("`{name}` expects {}", field.expectation()),
            Misfit::Whole(reason) => format!("`{name}` cannot have these operands: {reason}"),
        }
    }
}

impl Statement {
    pub fn new(name: &'static str, shape: &str, args: &[Arg]) -> Self {
        Self { name, has_suffix: false, is_in_block: false, size: None, shape: shape.into(), args: args.into() }
    }

    pub fn of(inst: &Inst, is_in_block: bool) -> Self {
        let row = Row::at(inst.row);
        Self { has_suffix: row.has_suffix(is_in_block), is_in_block, ..Self::new(&row.name, &row.shape, &inst.args) }
    }

    pub(super) fn with(&self, name: &'static str, shape: &str, args: &[Arg]) -> Self {
        Self { name, shape: shape.into(), args: args.into(), ..*self }
    }

    /// The rows that are written so, whatever operands they allow.
    pub(super) fn rows(&self, target: Thumb) -> impl Iterator<Item = (u16, &'static Row)> {
        Row::named(self.name).filter(move |(_, row)| {
            row.shape == self.shape
                && row.has_suffix(self.is_in_block) == self.has_suffix
                && self.size.is_none_or(|size| size == row.size)
                && (row.may_be_in_block() || !self.is_in_block)
                && target.has(row)
        })
    }

    /// The first row of this size that takes it as it is.
    pub(super) fn fitted(&self, target: Thumb, size: usize) -> Option<Inst> {
        let known = |arg: &Arg| if let Arg::Symbol { .. } = arg { Arg::Imm(0) } else { *arg };
        let args: Args = self.args.iter().map(known).collect();
        let (row, _) = self.rows(target).find(|(_, row)| row.size == size && row.word(&args).is_ok())?;
        Some(Inst { row, args: self.args.clone(), may_shrink: self.size.is_none() })
    }

    /// With the result's register as the first source, which may be left out.
    fn lengthened(&self) -> Option<Self> {
        let is_short =
            ["R, R", "R, #"].contains(&&*self.shape) || self.shape.starts_with("R, R, ") && self.args.len() < 4;
        let args = is_short.then(|| [&self.args[..1], &self.args].concat())?;
        Some(self.with(self.name, &format!("R, {}", self.shape), &args))
    }

    /// As the table spells it.
    fn respelt(self) -> Self {
        let shift = Shift::ALL.into_iter().map(Shift::name).find(|name| self.shape.contains(name));
        match (self.name, &*self.shape, &self.args[..]) {
            (_, _, [rest @ .., Arg::Imm(0)]) if self.shape.contains(", lsl #") || self.shape.contains(", ror #") => {
                self.with(self.name, &self.shape.replace(", lsl #", "").replace(", ror #", ""), rest).respelt()
            }
            ("lsl", "R, R, #", [rest @ .., Arg::Imm(0)]) => self.with("mov", "R, R", rest),
            ("mov", shape, args) if let Some(shift) = shift => {
                self.with(shift, &shape.replace(", rrx", "").replace(&format!("{shift} "), ""), args)
            }
            ("mov", "R, #", &[_, Arg::Imm(256..=0xffff)]) if !self.has_suffix && self.size.is_none() => {
                Self { name: "movw", ..self }
            }
            ("mul", "R, R", &[to, by]) => self.with("mul", "R, R, R", &[to, by, to]),
            ("add", "R, R, #", &[to, Arg::Reg(PC), offset]) => self.with("adr", "R, #", &[to, offset]),
            ("ldm", "R!, L", &[Arg::Reg(SP), list]) => self.with("pop", "L", &[list]),
            ("stmdb", "R!, L", &[Arg::Reg(SP), list]) => self.with("push", "L", &[list]),
            (_, shape, args) if shape.ends_with("[R]") || shape.ends_with("[R]!") => {
                self.with(self.name, &shape.replace("[R]", "[R, #]"), &[args, &[Arg::Imm(0)]].concat())
            }
            (name, "R, #", &[to, label @ Arg::Symbol { .. }]) if name.starts_with("ldr") => {
                self.with(name, "R, [R, #]", &[to, Arg::Reg(PC), label])
            }
            _ => self,
        }
    }

    /// Another instruction that does the same, for when no row takes this one.
    fn substitute(&self) -> Option<Self> {
        let only = |list: i64| members(list).next().filter(|_| list.count_ones() == 1).map(Arg::Reg);
        let name = match (self.name, &self.args[..]) {
            ("push", &[Arg::Imm(list)]) => {
                return Some(self.with("str", "R, [R, #]!", &[only(list)?, Arg::Reg(SP), Arg::Imm(-4)]));
            }
            ("pop", &[Arg::Imm(list)]) => {
                return Some(self.with("ldr", "R, [R], #", &[only(list)?, Arg::Reg(SP), Arg::Imm(4)]));
            }
            ("add", _) => "addw",
            ("sub", _) => "subw",
            ("mov", _) => "movw",
            _ => return None,
        };
        Some(Self { name, ..self.clone() })
    }

    /// The instruction that takes the negative or the inverse of its immediate.
    fn opposite(&self) -> Option<Self> {
        let (&Arg::Imm(value), rest) = self.args.split_last().filter(|_| self.shape.ends_with(", #"))? else {
            return None;
        };
        let other = |pairs: &[[&'static str; 2]]| {
            pairs.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|name| *name == self.name)?]))
        };
        let negated = other(&NEGATED).map(|name| (name, (value as i32).wrapping_neg().into()));
        let (name, value) = negated.or_else(|| Some((other(&INVERTED)?, !value)))?;
        Some(self.with(name, &self.shape, &[rest, &[Arg::Imm(value)]].concat()))
    }

    /// The shortest row, with an operand left out or repeated if that helps.
    fn matched(&self, target: Thumb) -> Option<Inst> {
        let short = || self.fitted(target, 2).or_else(|| self.shortened()?.fitted(target, 2));
        let long = self.lengthened();
        let fitted = |size| long.as_ref()?.fitted(target, size);
        short().or_else(|| fitted(2)).or_else(|| self.fitted(target, 4)).or_else(|| fitted(4))
    }

    pub fn chosen(&self, target: Thumb) -> Option<Inst> {
        let written = self.clone().respelt();
        let statement = written.converted(target).unwrap_or(written);
        let direct = |it: &Self| it.matched(target).or_else(|| it.substitute()?.matched(target));
        direct(&statement).or_else(|| direct(&statement.opposite()?))
    }

    /// Why it has no row.
    pub(super) fn explain(&self, target: Thumb) -> String {
        let (statement, name) =
            (self.clone().respelt(), format!("{}{}", self.name, if self.has_suffix { "s" } else { "" }));
        if self.chosen(Thumb::V7M).is_some() {
            return format!("`{name}` with these operands needs Thumb-2");
        } else if self.size == Some(2) && (Self { size: None, ..self.clone() }).chosen(target).is_some() {
            return format!("`{name}` with these operands has no form of 16 bits");
        }
        let misfit = |it: Self| {
            let misfits = it.rows(Thumb::V7M).filter_map(|(_, row)| Some((row, row.word(&it.args).err()?)));
            misfits.min_by_key(|(row, _)| (row.size == 2, row.is_literal())).map(|(_, misfit)| misfit.explain(&name))
        };
        let found = [Some(statement.clone()), statement.lengthened()].into_iter().rev().flatten().find_map(misfit);
        let place = if self.is_in_block { " in an IT block" } else { "" };
        found.unwrap_or_else(|| format!("`{name}` does not take these operands{place}"))
    }
}
