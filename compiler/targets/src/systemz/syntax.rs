//! Reading instructions, and the directives that only this target has.

use super::{
    Facilities, Field, Kind, ROWS, Row, SystemZ,
    encoding::encode,
    field::{Format, RIE_BITS, operands},
    forms::CLEARS_OTHERS,
    print::{extended_names, letter},
    relocation::{OPERATORS, THREAD_SLOT},
};
use crate::InstructionSet;
use lockstep_codegen::{
    Arg, Inst, Syntax,
    assembly::{Expr, Item, Reader, SymbolKind, split_operands},
};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const Z13: Facilities = Facilities::MISC.union(Facilities::CONDITION_2).union(Facilities::ZERO_BYTE);
/// From `arch9` on.
pub(super) const MACHINES: [(&str, Facilities); 7] = [
    ("z196", Facilities::empty()),
    ("zEC12", Facilities::MISC),
    ("z13", Z13),
    ("z14", Z13.union(Facilities::MISC_2)),
    ("z15", Facilities::all()),
    ("z16", Facilities::all()),
    ("z17", Facilities::all()),
];

/// A row, and the mask if the name gives it.
type Meaning = (&'static Row, Option<i64>);

static NAMES: LazyLock<FxHashMap<String, Vec<Meaning>>> = LazyLock::new(|| {
    let mut names = FxHashMap::<_, Vec<_>>::default();
    for row in ROWS {
        names.entry(row.name.into()).or_default().push((row, None));
        extended_names(row).for_each(|(name, mask)| names.entry(name).or_default().push((row, Some(mask))));
    }
    names
});

pub(super) struct Parser {
    target: SystemZ,
    pushed: Vec<SystemZ>,
    ever_enabled: Facilities,
}

/// Such as `%r2`, or its plain number.
fn register(field: Field, text: &str, reader: &mut Reader) -> Result<Arg, String> {
    let number = match text.strip_prefix('%') {
        Some(name) => name.strip_prefix(letter(field)).and_then(|number| number.parse().ok()),
        None => reader.number(text).ok().and_then(|number| u8::try_from(number).ok()),
    };
    let known = number.map(Arg::Reg).filter(|&arg| field.encode(arg).is_some());
    known.ok_or_else(|| format!("expected {}, found `{text}`", field.describe()))
}

/// A plain number counts from the instruction.
fn relative(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    let (mut operator, mut text) = (0, text.to_string());
    if let Some(start) = text.rfind('@').filter(|&start| !text[start..].contains('"')) {
        let len =
            text[start + 1..].find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len() - start - 1);
        let name: String = text.drain(start..=start + len).collect();
        let position = OPERATORS.iter().position(|known| known.eq_ignore_ascii_case(&name));
        operator = position.ok_or_else(|| format!("there is no operator `{name}`"))? as u8;
    }
    match reader.expression(&text)? {
        Expr { minus: Some(_), .. } => Err("an instruction cannot take a difference of symbols".into()),
        Expr { plus: Some(symbol), addend, .. } => {
            if operator == THREAD_SLOT {
                reader.unit.symbols[symbol].kind = SymbolKind::ThreadLocal;
            }
            Ok(Arg::Symbol { symbol, addend, operator })
        }
        _ if operator != 0 => Err("expected a symbol".into()),
        Expr { addend, .. } => Ok(Arg::Imm(addend)),
    }
}

/// `displacement(index,base)` or `displacement(length,base)`, where the registers may be left out.
fn address(fields: Format, text: &str, reader: &mut Reader) -> Result<Vec<Arg>, String> {
    let split = text.strip_suffix(')').and_then(|open| open.rsplit_once('('));
    let ends_operand = |before: &str| before.trim_end().ends_with(|last: char| last.is_alphanumeric() || last == ')');
    let (displacement, inner) = split.filter(|(before, _)| ends_operand(before)).unwrap_or((text, ""));
    let third = fields.get(2).copied();
    let (other, base) = match (&split_operands(inner)[..], third.map(|field| field.kind)) {
        ([] | ["", _], Some(Kind::Length)) => return Err(format!("expected a length in `{text}`")),
        (&[length], Some(Kind::Length)) => (length, "0"),
        ([], _) => ("0", "0"),
        (&[base], _) | (&["", base], Some(_)) => ("0", base),
        (&[other, base], Some(_)) => (other, base),
        _ => return Err(format!("this instruction takes no such address as `{text}`")),
    };
    let mut args = vec![register(fields[0], base, reader)?, Arg::Imm(reader.number(displacement)?)];
    args.extend(third.map(|field| operand(field, other, reader)).transpose()?);
    Ok(args)
}

fn operand(field: Field, text: &str, reader: &mut Reader) -> Result<Arg, String> {
    match field.kind {
        Kind::Relative => relative(text, reader),
        _ if field.is_register() => register(field, text, reader),
        _ => reader.number(text).map(Arg::Imm),
    }
}

impl Parser {
    pub fn new(target: SystemZ) -> Self {
        Self { target, pushed: Vec::new(), ever_enabled: target.facilities }
    }

    fn machine(&mut self, name: &str) -> Result<(), String> {
        match name {
            "push" => self.pushed.push(self.target),
            "pop" => self.target = self.pushed.pop().ok_or("`.machine pop` has no `.machine push`")?,
            _ => {
                let mut machines = MACHINES.iter().zip(9..);
                let found = machines.find(|((known, _), level)| *known == name || format!("arch{level}") == name);
                self.target.facilities = found.ok_or_else(|| format!("there is no machine `{name}` from z196 on"))?.0.1;
            }
        }
        Ok(())
    }
}

impl Syntax for Parser {
    fn comment(&self) -> &'static str {
        "#"
    }

    fn features(&self) -> String {
        SystemZ { facilities: self.ever_enabled }.feature_list()
    }

    fn instruction(&mut self, mnemonic: &str, texts: &[&str], reader: &mut Reader) -> Result<(), String> {
        let (mnemonic, texts) = match (mnemonic, texts) {
            ("risbgz" | "risbgnz", &[to, from, start, end, ref amount @ ..]) => {
                let (plain, end) = (mnemonic.trim_end_matches('z'), format!("({end}) | {CLEARS_OTHERS}"));
                return self.instruction(plain, &[&[to, from, start, &end], amount].concat(), reader);
            }
            ("nop" | "nopr", []) => (if mnemonic == "nop" { "bc" } else { "bcr" }, &["0", "0"][..]),
            ("nop" | "nopr", &[target]) => (if mnemonic == "nop" { "bc" } else { "bcr" }, &["0", target][..]),
            other => other,
        };
        let meanings = NAMES.get(mnemonic).ok_or_else(|| format!("there is no instruction `{mnemonic}`"))?;
        // A rotation of zero may be left out.
        let texts = &[texts, &["0"][..usize::from(meanings[0].0.format == RIE_BITS && texts.len() == 4)]].concat();
        let takes_them = |(row, mask): &&Meaning| operands(row.format).count() == texts.len() + mask.iter().len();
        let &(row, mask) = meanings
            .iter()
            .find(takes_them)
            .ok_or_else(|| format!("`{mnemonic}` does not take {} operands", texts.len()))?;
        if let Some(missing) = (row.facilities - self.target.facilities).names().next() {
            return Err(format!("`{mnemonic}` needs the feature +{missing}"));
        }
        let (mut inst, mut texts) = (Inst::new(row.op, &[]), texts.iter());
        for fields in operands(row.format) {
            if let Some(mask) = mask.filter(|_| fields[0].is_mask()) {
                inst.args.push(Arg::Imm(mask));
                continue;
            }
            let text = texts.next().expect("they were counted");
            match fields {
                &[field] => inst.args.push(operand(field, text, reader)?),
                _ => inst.args.extend(address(fields, text, reader)?),
            }
        }
        encode(&inst, None)?;
        self.ever_enabled |= self.target.facilities;
        reader.unit.push(Item::Inst(inst));
        Ok(())
    }

    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>> {
        Some(match (name, operands) {
            (".word" | ".hword", _) => reader.values(2, operands),
            (".align", [bytes]) => reader.align(bytes),
            (".machine", [machine]) => self.machine(machine.trim_matches('"')),
            (".machinemode", ["zarch"]) | (".gnu_attribute", [_, _]) => Ok(()),
            _ => return None,
        })
    }
}
