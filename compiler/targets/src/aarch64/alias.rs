//! Other spellings of instructions: what the assembler makes of each, and which the printer prefers.

use super::{
    bitfield::{ALIASES, Alias, Form, Mistake},
    field::{CONDITIONS, Field, Kind},
    register::{Bank, SP, W, ZERO},
    row::{Compute, Meaning, Row},
    syntax::{condition, number},
};
use lockstep_codegen::{Arg, Inst, assembly::Reader};
use std::borrow::Cow;

/// A mnemonic and its operands. Those that are borrowed from the source can be pointed at.
pub(super) type Spelling<'a> = (&'a str, Vec<Cow<'a, str>>);

/// Each alias, its instruction, and where that has the zero register.
const WITH_ZERO: [(&str, &str, usize); 14] = [
    ("cmp", "subs", 0),
    ("cmn", "adds", 0),
    ("tst", "ands", 0),
    ("neg", "sub", 1),
    ("negs", "subs", 1),
    ("ngc", "sbc", 1),
    ("ngcs", "sbcs", 1),
    ("mvn", "orn", 1),
    ("mul", "madd", 3),
    ("mneg", "msub", 3),
    ("smull", "smaddl", 3),
    ("smnegl", "smsubl", 3),
    ("umull", "umaddl", 3),
    ("umnegl", "umsubl", 3),
];
/// A select of one register twice on the opposite condition, and of zero twice.
const SELECTS: [(&str, &str, &str); 3] = [("csinc", "cinc", "cset"), ("csinv", "cinv", "csetm"), ("csneg", "cneg", "")];
/// The second takes the negative of the first's number, or its complement.
const NEGATED: [(&str, &str); 4] = [("add", "sub"), ("sub", "add"), ("adds", "subs"), ("subs", "adds")];
const INVERTED: [(&str, &str); 4] = [("bic", "and"), ("bics", "ands"), ("orn", "orr"), ("eon", "eor")];
const UNSCALED: [(&str, &str); 9] = [
    ("ldr", "ldur"),
    ("ldrb", "ldurb"),
    ("ldrh", "ldurh"),
    ("ldrsb", "ldursb"),
    ("ldrsh", "ldursh"),
    ("ldrsw", "ldursw"),
    ("str", "stur"),
    ("strb", "sturb"),
    ("strh", "sturh"),
];
const LANDING_PADS: [&str; 4] = ["", "c", "j", "jc"];

fn twin(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == name).map(|(_, twin)| *twin)
}

fn text<'a>(value: i64) -> Cow<'a, str> {
    format!("#{value}").into()
}

/// The one instruction that loads a number into a register of this width: its name, its number and any shift.
fn load_of(value: i64, bits: u32) -> Option<(&'static str, i64, Option<i64>)> {
    let all = u64::MAX >> (64 - bits);
    let value = (bits == 64 || matches!(value >> 32, 0 | -1)).then_some(value as u64 & all)?;
    let wide = |name, value: u64| {
        let low = (0..i64::from(bits)).step_by(16).find(|low| value & !(0xffff << low) == 0)?;
        Some((name, (value >> low) as i64, Some(low)))
    };
    let is_bitmask = || Field::imm(0, 13, Kind::Bitmask(bits)).encode(Arg::Imm(value as i64)).is_some();
    wide("movz", value)
        .or_else(|| wide("movn", !value & all))
        .or_else(|| is_bitmask().then_some(("orr", value as i64, None)))
}

/// What a statement may stand for, in the order in which the table is asked.
pub(super) fn spellings<'a>(
    name: &'a str,
    operands: &[&'a str],
    reader: &mut Reader,
) -> Result<Vec<Spelling<'a>>, String> {
    let mut all = resolve(name, operands, reader)?;
    let (name, operands) = all[0].clone();
    all.extend(twin(&UNSCALED, name).map(|unscaled| (unscaled, operands.clone())));
    let (negated, inverted) = (twin(&NEGATED, name), twin(&INVERTED, name));
    if let [to, from, last, shift @ ..] = &operands[..]
        && (negated.is_some() || inverted.is_some())
        && let Ok(value) = number(last, reader)
    {
        let with =
            |name, value, shift: &[Cow<'a, str>]| (name, [&[to.clone(), from.clone(), text(value)], shift].concat());
        all.extend(inverted.map(|name| with(name, !value, shift)));
        let (name, size) = negated.filter(|_| value < 0).map_or((name, value), |twin| (twin, value.wrapping_neg()));
        all.push(with(name, size, shift));
        all.extend((shift.is_empty() && size % 4096 == 0).then(|| with(name, size >> 12, &["lsl #12".into()])));
    }
    Ok(all)
}

fn resolve<'a>(name: &'a str, operands: &[&'a str], reader: &mut Reader) -> Result<Vec<Spelling<'a>>, String> {
    let mut all: Vec<Cow<'a, str>> = operands.iter().map(|&operand| operand.into()).collect();
    let register = |position: usize| Bank::parse(operands.get(position)?);
    let bits = register(0).map_or(64, |(bank, _)| if bank == W { 32 } else { 64 });
    let zero = || Cow::from(if bits == 32 { "wzr" } else { "xzr" });
    let is_by_register = register(2).is_some();
    let name = match (name, operands) {
        _ if let Some(&(_, name, position)) = WITH_ZERO.iter().find(|it| it.0 == name && it.2 <= all.len()) => {
            all.insert(position, zero());
            name
        }
        (_, &[to, ref from @ .., test])
            if let Some(&(select, ..)) =
                SELECTS.iter().find(|it| [(it.2, 0), (it.1, 1)].contains(&(name, from.len()))) =>
        {
            let opposite = condition(test).filter(|&code| code < 14).map(|code| CONDITIONS[code as usize ^ 1]);
            let opposite =
                opposite.ok_or_else(|| reader.blame(test, "expected a condition other than `al` and `nv`"))?;
            let from = from.first().map_or_else(zero, |&from| from.into());
            all = vec![to.into(), from.clone(), from, opposite.into()];
            select
        }
        _ if let Some(alias) =
            ALIASES.iter().find(|it| it.name == name && !(it.form == Form::Shift && is_by_register)) =>
        {
            return bitfield(*alias, operands, bits, reader).map(|spelling| vec![spelling]);
        }
        ("ror", [_, from, _]) if !is_by_register => {
            all.insert(1, (*from).into());
            "extr"
        }
        ("lslv" | "lsrv" | "asrv" | "rorv", _) => &name[..3],
        ("mov", [_, from]) => match (register(0), register(1)) {
            (Some((Bank::Lane { .. }, _)), _) => "ins",
            (_, Some((Bank::Lane { .. }, _))) => "umov",
            (_, Some((Bank::Vector { .. }, _))) => return Ok(vec![("orr", [&all[..], &all[1..]].concat())]),
            (Some((_, SP)), Some(_)) | (_, Some((_, SP))) => return Ok(vec![("add", [all, vec![text(0)]].concat())]),
            (_, Some(_)) => return Ok(vec![("orr", vec![all[0].clone(), zero(), all[1].clone()])]),
            (_, None) => {
                let value = number(from, reader).map_err(|message| reader.blame(from, &message))?;
                let load =
                    load_of(value, bits).ok_or_else(|| reader.blame(from, "no one instruction loads this number"))?;
                let shifted =
                    load.2.map(|low| (load.0, vec![all[0].clone(), text(load.1), format!("lsl #{low}").into()]));
                return Ok(shifted.into_iter().chain([("orr", vec![all[0].clone(), zero(), text(value)])]).collect());
            }
        },
        // A bit of the lower half is encoded as one of the W register.
        ("tbz" | "tbnz", [_, bit, _]) if bits == 64 && number(bit, reader).is_ok_and(|bit| (0..32).contains(&bit)) => {
            all[0] =
                register(0).filter(|it| super::register::X.has(*it)).map_or(all[0].clone(), |it| W.name(it.1).into());
            name
        }
        ("ret", []) => return Ok(vec![(name, vec!["x30".into()])]),
        ("bti", [] | [_]) => {
            let kind = LANDING_PADS.iter().position(|kind| kind == operands.first().unwrap_or(&""));
            return Ok(vec![("hint", vec![text(32 + 2 * kind.ok_or("`bti` takes `c`, `j` or `jc`")? as i64)])]);
        }
        (_, [_])
            if let Some(test) =
                name.strip_prefix("b.").or(name.strip_prefix('b')).filter(|it| condition(it).is_some()) =>
        {
            all.insert(0, test.to_string().into());
            "b."
        }
        _ => name,
    };
    Ok(vec![(name, all)])
}

fn bitfield<'a>(alias: Alias, operands: &[&'a str], bits: u32, reader: &mut Reader) -> Result<Spelling<'a>, String> {
    let (mut size, bank) = (i64::from(bits), Bank::General { bits, has_sp: false });
    let mut read = |text: &str| number(text, reader).map_err(|message| reader.blame(text, &message));
    let (mut to, from, lowest, width): (Cow<'a, str>, Cow<'a, str>, _, _) = match (alias.form, operands) {
        (Form::Field, &[to, from, lowest, width]) => (to.into(), from.into(), read(lowest)?, read(width)?),
        (Form::Clear, &[to, lowest, width]) => (to.into(), bank.name(ZERO).into(), read(lowest)?, read(width)?),
        (Form::Shift, &[to, from, amount]) => (to.into(), from.into(), read(amount)?, size.wrapping_sub(read(amount)?)),
        (Form::Extend(32), &[to, _]) if bits == 32 => return Err(reader.blame(to, "expected an X register")),
        (Form::Extend(width), &[to, from]) => {
            let narrow =
                Bank::parse(from).filter(|it| W.has(*it)).ok_or_else(|| reader.blame(from, "expected a W register"))?;
            (to.into(), bank.name(narrow.1).into(), 0, width)
        }
        _ => return Err(format!("`{}` does not take {} operands", alias.name, operands.len())),
    };
    let mut from = from;
    // Other assemblers give the narrow form of these too, which means the same.
    if let ("uxtb" | "uxth", Some((_, number)), Some((_, source))) =
        (alias.name, Bank::parse(&to).filter(|it| bank.has(*it)), Bank::parse(&from))
    {
        (to, from, size) = (W.name(number).into(), W.name(source).into(), 32);
    }
    let last = operands.len() - 1;
    let [rotation, top] = alias.lower(lowest, width, size).map_err(|mistake| match mistake {
        Mistake::Lowest(message) => reader.blame(operands[last - usize::from(alias.form != Form::Shift)], &message),
        Mistake::Width(message) => reader.blame(operands[last], &message),
    })?;
    Ok((alias.rest.mnemonic(), vec![to, from, text(rotation), text(top)]))
}

/// The usual spelling of an instruction whose plain operands are these.
pub(super) fn preferred(inst: &Inst, mut operands: Vec<String>) -> (Cow<'static, str>, Vec<String>) {
    let (row, zero) = (Row::at(inst.row), Arg::Reg(ZERO));
    let (bits, shown) = (row.width(), |value: i64| format!("#{value}"));
    let is_plain = operands.len() == 3;
    let name = match (row.name, &inst.args[..]) {
        (_, &[_, from, Arg::Imm(rotation), Arg::Imm(top)])
            if let Meaning::Compute(Compute::Bitfield(rest)) = row.meaning =>
        {
            let (alias, lowest, width) = Alias::of(rest, [rotation, top], bits.into());
            operands.truncate(2);
            match (alias.form, from) {
                (Form::Extend(_), Arg::Reg(number)) => operands[1] = W.name(number),
                (Form::Shift, _) => operands.push(shown(lowest)),
                _ => operands.extend([lowest, width].map(shown)),
            }
            alias.name
        }
        ("movz" | "movn", &[_, Arg::Imm(part), Arg::Imm(low)]) => {
            let value = (if row.name == "movn" { !(part << low) } else { part << low }) << (64 - bits) >> (64 - bits);
            if load_of(value, bits) != Some((row.name, part, Some(low))) {
                return (row.name.into(), operands);
            }
            operands.splice(1.., [shown(value)]);
            "mov"
        }
        ("orr", &[_, from, Arg::Reg(_), _]) if from == zero && is_plain => {
            operands.remove(1);
            "mov"
        }
        ("add", [to, from, Arg::Imm(0)]) if is_plain && [to, from].contains(&&Arg::Reg(SP)) => {
            operands.pop();
            "mov"
        }
        ("extr", [_, high, low, _]) if high == low => {
            operands.remove(1);
            "ror"
        }
        (_, &[_, a, b, Arg::Imm(test @ ..14)])
            if a == b
                && let Some(it) = SELECTS.iter().find(|it| it.0 == row.name) =>
        {
            let is_set = a == zero && !it.2.is_empty();
            operands.splice(2 - usize::from(is_set).., [CONDITIONS[test as usize ^ 1].into()]);
            if is_set { it.2 } else { it.1 }
        }
        (_, args) if let Some(it) = WITH_ZERO.iter().find(|it| it.1 == row.name && args[it.2] == zero) => {
            operands.remove(it.2);
            it.0
        }
        ("b.", _) => return (format!("b.{}", operands.remove(0)).into(), operands),
        ("ret", [Arg::Reg(30)]) => return ("ret".into(), Vec::new()),
        (name, _) => name,
    };
    (name.into(), operands)
}
