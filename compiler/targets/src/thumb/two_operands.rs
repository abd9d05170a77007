//! The conversion of `op Rd, Rn, last` to `op Rd, last`, and the claims that it keeps the result and the flags.

use super::{PC, REGISTER_NAMES, SP, Statement, Thumb, field::Role, row::Row};
use crate::{Claim, Fresh};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Inst};

const CONVERTED: [&str; 12] = ["add", "sub", "and", "eor", "orr", "bic", "adc", "sbc", "lsl", "lsr", "asr", "ror"];
const COMMUTATIVE: [&str; 6] = ["add", "and", "eor", "orr", "adc", "mul"];
/// One for each way in which an immediate is treated. A claim is for all that its row can hold.
const IMMEDIATES: [i64; 3] = [4, 8, 512];

impl Statement {
    /// `thumb.gate-1` and `thumb.gate-2`. Thumb-2 shortens the others when it chooses a row.
    fn is_eligible(&self, target: Thumb) -> bool {
        let has = |number| self.args.contains(&Arg::Reg(number));
        match self.args[..] {
            _ if self.size.is_some() => false,
            _ if !target.has_thumb_2 => CONVERTED.contains(&self.name),
            [Arg::Reg(SP), Arg::Reg(SP), Arg::Imm(value)] => {
                self.name == "add" && (0..=508).contains(&value) && value % 4 == 0
            }
            _ => self.name == "add" && (has(PC) || has(SP)),
        }
    }

    /// `thumb.veto-reg` and `thumb.veto-imm`.
    fn is_vetoed(&self) -> bool {
        match (self.name, self.args.last()) {
            ("add" | "sub", Some(Arg::Imm(value))) => (0..8).contains(value),
            ("add", _) => self.has_suffix,
            (name, _) => name == "sub",
        }
    }

    /// `thumb.same` and `thumb.swap`. The short `mul` is written with its result last.
    pub fn shortened(&self) -> Option<Self> {
        let (&[to, first, last], Some(shape)) = (&self.args[..], self.shape.strip_prefix("R, ")) else { return None };
        let can_swap = last == to && COMMUTATIVE.contains(&self.name) && !(self.name == "add" && first == Arg::Reg(SP));
        let other = if first == to { last } else { can_swap.then_some(first)? };
        match self.name {
            _ if !["R, R", "R, #"].contains(&shape) => None,
            "mul" => (shape == "R, R").then(|| self.with("mul", "R, R, R", &[to, other, to])),
            name => CONVERTED.contains(&name).then(|| self.with(name, shape, &[to, other])),
        }
    }

    /// The form with two operands that the assembler takes it for, before it looks for a row.
    pub fn converted(&self, target: Thumb) -> Option<Self> {
        self.shortened().filter(|_| self.is_eligible(target) && !self.is_vetoed())
    }
}

/// Each statement with three operands whose result is also a source.
fn statements(target: Thumb) -> impl Iterator<Item = Statement> {
    let registers = || (0..16).map(Arg::Reg);
    let of_registers =
        registers().flat_map(move |to| registers().flat_map(move |other| [[to, to, other], [to, other, to]]));
    let of_numbers = registers().flat_map(|to| IMMEDIATES.map(|value| [to, to, Arg::Imm(value)]));
    let all: Vec<_> =
        of_registers.map(|args| ("R, R, R", args)).chain(of_numbers.map(|args| ("R, R, #", args))).collect();
    let settings = [(false, false), (true, false), (false, true), (true, true)];
    let settings = settings.into_iter().filter(move |&(_, is_in_block)| target.has_thumb_2 || !is_in_block);
    let heads = settings.flat_map(|setting| CONVERTED.into_iter().chain(["mul"]).map(move |name| (name, setting)));
    heads.flat_map(move |(name, (has_suffix, is_in_block))| {
        let statement = move |(shape, args): (_, [Arg; 3])| Statement {
            has_suffix,
            is_in_block,
            ..Statement::new(name, shape, &args)
        };
        all.clone().into_iter().map(statement)
    })
}

struct State<W> {
    registers: Vec<W>,
    flags: [W; 4],
    immediate: W,
}

impl<W: Word> State<W> {
    /// The result and the flags after a row runs on these operands, whether or not it can encode them.
    fn after(&self, row: &Row, args: &[Arg], sets_flags: bool) -> Vec<W> {
        let outcome = row.calculate(sets_flags, &mut |role| match row.position(role).map(|position| args[position]) {
            Some(Arg::Reg(number)) => self.registers[usize::from(number)].clone(),
            Some(_) => self.immediate.clone(),
            None => self.flags[2].clone(),
        });
        let flags = outcome.flags.into_iter().zip(&self.flags).map(|(new, old)| new.unwrap_or_else(|| old.clone()));
        flags.chain([outcome.value]).collect()
    }

    /// What a statement means is what the long row of its name does.
    fn claim(&self, statement: &Statement, short: &Inst) -> Claim<W> {
        let (row, truth) = (Row::at(short.row), self.immediate.truth(true));
        let mut rows = Row::named(statement.name).map(|(_, row)| row);
        let long = rows.find(|row| row.size == 4 && row.shape == statement.shape).expect("each has a long form");
        let before = self.after(long, &statement.args, statement.has_suffix);
        let after = self.after(row, &short.args, row.sets_flags(statement.is_in_block));
        let same_place = truth.truth(short.args[0] == statement.args[0]);
        Claim {
            name: if statement.args[0] == statement.args[1] { "thumb.same" } else { "thumb.swap" },
            case: statement.to_string(),
            given: row.position(Role::I).map_or(truth, |position| row.fields[position].holds(&self.immediate)),
            holds: same_place.and_all(before.iter().zip(&after).map(|(old, new)| old.equals(new))),
        }
    }
}

/// For each statement that `convert` or the choice of a row shortens, the short row gives the same result, N, Z, C and V.
/// And on Thumb-2, `convert` leaves alone what has only a long row.
pub fn conversion_claims<W: Word>(
    convert: &dyn Fn(&Statement, Thumb) -> Option<Statement>,
    fresh: Fresh<'_, W>,
) -> Vec<Claim<W>> {
    let registers = REGISTER_NAMES[..16].iter().map(|name| fresh(name, 32)).collect();
    let state =
        State { registers, flags: ["N", "Z", "C", "V"].map(|name| fresh(name, 1)), immediate: fresh("immediate", 32) };
    let mut claims = Vec::new();
    for target in [Thumb::V6M, Thumb::V7M] {
        for statement in statements(target) {
            let mut forms: Vec<_> =
                [convert(&statement, target), statement.shortened()].into_iter().flatten().collect();
            forms.dedup();
            claims.extend(forms.iter().filter_map(|form| Some(state.claim(&statement, &form.fitted(target, 2)?))));
        }
    }
    let stack = (0..4096).map(|value| Statement::new("add", "R, R, #", &[Arg::Reg(SP), Arg::Reg(SP), Arg::Imm(value)]));
    for statement in statements(Thumb::V7M).filter(|it| it.name == "add" && !it.has_suffix).chain(stack) {
        if let Some(form) = convert(&statement, Thumb::V7M).filter(|_| statement.fitted(Thumb::V7M, 4).is_some()) {
            let [given, holds] = [true, form.fitted(Thumb::V7M, 2).is_some()].map(|it| state.immediate.truth(it));
            claims.push(Claim { name: "thumb.gate-2", case: statement.to_string(), given, holds });
        }
    }
    claims
}
