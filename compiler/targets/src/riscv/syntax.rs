//! Reading instructions, pseudo-instructions and the directives that only RISC-V has.

use super::{
    Extensions, Op, RA, REGISTER_NAMES, RiscV, Row, T1, ZERO,
    encoding::FAR_JUMP,
    field::Kind,
    forms::{OTHER_ALIASES, PRINTED_ALIASES},
    print::ACCESSES,
    relocation::{self, hi, lo},
};
use crate::InstructionSet;
use lockstep_bits::Bits;
use lockstep_codegen::{
    Arg, Encoded, Inst, Syntax,
    assembly::{Expr, Item, Reader, SymbolKind},
};

#[derive(Clone, Copy)]
struct Options {
    target: RiscV,
    is_pic: bool,
}

pub(super) struct Parser {
    options: Options,
    pushed: Vec<Options>,
    ever_enabled: Extensions,
}

fn register(text: &str) -> Option<Arg> {
    let numbered =
        || text.strip_prefix('x')?.parse().ok().filter(|number| *number < 32 && text == format!("x{number}"));
    let number = REGISTER_NAMES.iter().position(|name| *name == text).or_else(numbered).or((text == "fp").then_some(8));
    number.map(|number| Arg::Reg(number as u8))
}

/// The offset and base of `offset(base)`.
fn address(text: &str) -> Option<(&str, Arg)> {
    let (offset, base) = text.strip_suffix(')')?.rsplit_once('(')?;
    let offset = offset.trim();
    let is_operator = offset.strip_prefix('%').is_some_and(|name| relocation::operator(name).is_some());
    Some((if offset.is_empty() { "0" } else { offset }, register(base.trim()).filter(|_| !is_operator)?))
}

fn with_operator(arg: Arg, name: &str) -> Result<Arg, String> {
    let operator = relocation::operator(name).ok_or_else(|| format!("there is no operator `%{name}`"))?;
    match (arg, name) {
        (Arg::Symbol { symbol, addend, operator: 0 }, _) => Ok(Arg::Symbol { symbol, addend, operator }),
        (Arg::Imm(value), "hi") => Ok(Arg::Imm(hi(&Bits::from_i64(64, value)).low_u64() as i64)),
        (Arg::Imm(value), "lo") => Ok(Arg::Imm(low_part(value))),
        _ => Err("expected a symbol".into()),
    }
}

fn low_part(value: i64) -> i64 {
    lo(&Bits::from_i64(64, value)).low_u64() as i64
}

/// A number or a symbol, even one with the name of a register.
fn value(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    if let Some((name, inner)) = text.strip_prefix('%').and_then(|rest| rest.strip_suffix(')')?.split_once('(')) {
        let arg = with_operator(plain_value(inner, reader)?, name.trim())?;
        if let Arg::Symbol { symbol, .. } = arg
            && (name.starts_with("tprel") || name.starts_with("tls"))
        {
            reader.unit.symbols[symbol].kind = SymbolKind::ThreadLocal;
        }
        return Ok(arg);
    }
    plain_value(text.strip_suffix("@plt").unwrap_or(text), reader)
}

fn plain_value(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    match reader.expression(text)? {
        Expr { minus: Some(_), .. } => Err("an instruction cannot take a difference of symbols".into()),
        Expr { plus: Some(symbol), addend, .. } => Ok(Arg::Symbol { symbol, addend, operator: 0 }),
        Expr { addend, .. } => Ok(Arg::Imm(addend)),
    }
}

impl Syntax for Parser {
    fn comment(&self) -> &'static str {
        "#"
    }

    fn features(&self) -> String {
        format!("+{}", self.ever_enabled.names().join(",+"))
    }

    fn instruction(&mut self, mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<(), String> {
        self.ever_enabled |= self.options.target.extensions;
        let needs_register = |text: &str| register(text).ok_or_else(|| format!("expected a register, found `{text}`"));
        let (target, word_load) = (self.options.target, if self.options.target.xlen == 64 { "ld" } else { "lw" });
        match (mnemonic, operands) {
            ("call", &[callee]) => far_jump(RA, RA, callee, reader),
            ("call", &[link, callee]) => far_jump(needs_register(link)?, needs_register(link)?, callee, reader),
            ("tail", &[callee]) => far_jump(ZERO, T1, callee, reader),
            ("jump", &[label, scratch]) => far_jump(ZERO, needs_register(scratch)?, label, reader),
            ("li", &[to, number]) => self.load_number(needs_register(to)?, reader.number(number)?, reader),
            ("la" | "lla" | "lga" | "la.tls.ie" | "la.tls.gd", &[to, symbol]) => {
                let (second, operator) = match mnemonic {
                    "la.tls.ie" => (word_load, "tls_ie_pcrel_hi"),
                    "la.tls.gd" => ("addi", "tls_gd_pcrel_hi"),
                    _ if mnemonic == "lga" || (mnemonic == "la" && self.options.is_pic) => (word_load, "got_pcrel_hi"),
                    _ => ("addi", "pcrel_hi"),
                };
                let symbol = value(&format!("%{operator}({symbol})"), reader)?;
                self.relative_pair(second, needs_register(to)?, needs_register(to)?, symbol, reader)
            }
            ("lb" | "lbu" | "lh" | "lhu" | "lw" | "lwu" | "ld", &[data @ scratch, symbol])
            | ("sb" | "sh" | "sw" | "sd", &[data, symbol, scratch])
                if address(symbol).is_none() =>
            {
                let symbol = with_operator(value(symbol, reader)?, "pcrel_hi")
                    .map_err(|_| "expected `offset(base)` or a symbol")?;
                self.relative_pair(mnemonic, needs_register(data)?, needs_register(scratch)?, symbol, reader)
            }
            // The marker only allows a linker to relax.
            ("add", &[to, a, b, marker]) if marker.starts_with("%tprel_add(") => {
                let add = Inst::new(Op::Add, &[needs_register(to)?, needs_register(a)?, needs_register(b)?]);
                reader.unit.push(Item::Inst(Inst { may_shrink: false, ..add }));
                Ok(())
            }
            ("sext.b" | "sext.h" | "zext.h" | "zext.w", &[to, from])
                if self.find(mnemonic, &[ZERO; 2]).is_err() && (mnemonic != "zext.w" || target.xlen == 64) =>
            {
                let kept = [("b", 8), ("h", 16)]
                    .iter()
                    .find(|(size, _)| mnemonic.ends_with(size))
                    .map_or(32, |(_, bits)| *bits);
                let (to, amount) = (needs_register(to)?, Arg::Imm(i64::from(target.xlen) - kept));
                self.emit("slli", &[to, needs_register(from)?, amount], reader)?;
                self.emit(if mnemonic.starts_with('s') { "srai" } else { "srli" }, &[to, to, amount], reader)
            }
            _ => self.emit(mnemonic, &arguments(mnemonic, operands, reader)?, reader),
        }
    }

    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>> {
        Some(match (name, operands) {
            (".half", _) => reader.values(2, operands),
            (".word", _) => reader.values(4, operands),
            (".dword", _) => reader.values(8, operands),
            (".align", [exponent]) => reader.align(&format!("1 << ({exponent})")),
            (".attribute", ["arch" | "5", architecture]) => self.architecture(architecture.trim_matches('"')),
            (".attribute", [_, _]) => Ok(()),
            (".option", _) => self.option(operands),
            _ => return None,
        })
    }
}

fn far_jump(link: Arg, scratch: Arg, target: &str, reader: &mut Reader) -> Result<(), String> {
    let target = with_operator(value(target, reader)?, "")?;
    reader.unit.push(Item::Inst(Inst::new(FAR_JUMP, &[link, scratch, target])));
    Ok(())
}

fn arguments(mnemonic: &str, operands: &[&str], reader: &mut Reader) -> Result<Vec<Arg>, String> {
    let takes_address = mnemonic == "jr" || Row::all().any(|(_, row)| row.name == mnemonic && row.format.has_address);
    let mut args = Vec::new();
    for (position, text) in operands.iter().enumerate() {
        if let Some((offset, base)) = address(text).filter(|_| takes_address && position + 1 == operands.len()) {
            args.extend([base, value(offset, reader)?]);
        } else if mnemonic == "fence" && !text.is_empty() && text.chars().all(|letter| ACCESSES.contains(letter)) {
            args.push(Arg::Imm(ACCESSES.chars().fold(0, |set, letter| set << 1 | i64::from(text.contains(letter)))));
        } else {
            args.push(register(text).map_or_else(|| value(text, reader), Ok)?);
        }
    }
    Ok(args)
}

/// `add` with a number is `addi`, and so on.
fn immediate_twin(mnemonic: &str) -> Option<String> {
    match mnemonic {
        "add" | "and" | "or" | "xor" | "sll" | "srl" | "sra" | "slt" | "ror" | "bclr" | "bext" | "binv" | "bset" => {
            Some(format!("{mnemonic}i"))
        }
        "addw" | "sllw" | "srlw" | "sraw" | "rorw" | "sltu" => Some(format!("{}i{}", &mnemonic[..3], &mnemonic[3..])),
        _ => None,
    }
}

impl Parser {
    pub fn new(target: RiscV) -> Self {
        Self { options: Options { target, is_pic: false }, pushed: Vec::new(), ever_enabled: target.extensions }
    }

    fn emit(&self, mnemonic: &str, args: &[Arg], reader: &mut Reader) -> Result<(), String> {
        let twin = immediate_twin(mnemonic).filter(|_| matches!(args, [_, _, Arg::Imm(_) | Arg::Symbol { .. }]));
        let inst = self.find(twin.as_deref().unwrap_or(mnemonic), args)?;
        reader.unit.push(Item::Inst(Inst { may_shrink: self.options.target.has(Extensions::C), ..inst }));
        Ok(())
    }

    /// The row or alias that takes these operands.
    fn find(&self, mnemonic: &str, args: &[Arg]) -> Result<Inst, String> {
        let target = self.options.target;
        let rows = Row::all().filter(|(_, row)| row.name == mnemonic);
        let rows = rows.map(|(number, row)| (row.format.fields.len() == args.len()).then(|| Inst::new(number, args)));
        let aliases = PRINTED_ALIASES.iter().chain(OTHER_ALIASES).filter(|(name, _)| *name == mnemonic);
        let candidates: Vec<_> = rows.chain(aliases.map(|(_, expansion)| expansion.apply(args))).collect();
        let mut complaint = match candidates.is_empty() {
            true => format!("there is no instruction `{mnemonic}`"),
            false => format!("`{mnemonic}` does not take {} operands", args.len()),
        };
        let mut candidates: Vec<_> = candidates.into_iter().flatten().collect();
        // The last complaint is kept, so it should be about the row of this width.
        candidates.sort_by_key(|inst| Row::at(inst.row).xlen == target.xlen);
        for inst in candidates {
            let row = Row::at(inst.row);
            complaint = match target.append(&inst, &mut Encoded::default()) {
                Ok(()) if row.is_in(target) => return Ok(inst),
                Ok(()) if target.has(row.extensions) => format!("`{mnemonic}` is only in RV{}", row.xlen),
                Ok(()) => format!("`{mnemonic}` needs the feature +{}", row.extensions.names().join(" or +")),
                Err(_)
                    if row.format.fields.last().is_some_and(|field| field.kind() == Some(Kind::Relative))
                        && inst.symbol().is_some() =>
                {
                    format!("`{mnemonic}` takes registers and a plain label")
                }
                Err(message) => message,
            };
        }
        Err(complaint)
    }

    fn relative_pair(
        &self,
        second: &str,
        data: Arg,
        scratch: Arg,
        symbol: Arg,
        reader: &mut Reader,
    ) -> Result<(), String> {
        let anchor = with_operator(Arg::label(reader.unit.here()), "pcrel_lo")?;
        self.emit("auipc", &[scratch, symbol], reader)?;
        self.emit(second, &[data, scratch, anchor], reader)
    }

    /// `li`. The compiler builds its constants with proved rules instead.
    fn load_number(&self, to: Arg, mut number: i64, reader: &mut Reader) -> Result<(), String> {
        let is_narrow = self.options.target.xlen == 32;
        if is_narrow {
            let fitting = i32::try_from(number).or(u32::try_from(number).map(u32::cast_signed));
            number = fitting.map_err(|_| format!("{number} does not fit in 32 bits"))?.into();
        }
        let low = low_part(number);
        if number == low {
            return self.emit("addi", &[to, ZERO, Arg::Imm(low)], reader);
        } else if i32::try_from(number).is_ok() {
            self.emit("lui", &[to, with_operator(Arg::Imm(number), "hi")?], reader)?;
        } else {
            let rest = number.wrapping_sub(low);
            self.load_number(to, rest >> rest.trailing_zeros(), reader)?;
            self.emit("slli", &[to, to, Arg::Imm(rest.trailing_zeros().into())], reader)?;
        }
        let wraps = !is_narrow && i32::try_from(number).is_ok() && i32::try_from(number - low).is_err();
        let add = Row::at(if wraps { Op::Addiw } else { Op::Addi }.into()).name;
        if low == 0 { Ok(()) } else { self.emit(add, &[to, to, Arg::Imm(low)], reader) }
    }

    fn option(&mut self, operands: &[&str]) -> Result<(), String> {
        let options = &mut self.options;
        match operands {
            ["push"] => self.pushed.push(*options),
            ["pop"] => *options = self.pushed.pop().ok_or("`.option pop` has no `.option push`")?,
            [word @ ("rvc" | "norvc")] => options.target.extensions.set(Extensions::C, *word == "rvc"),
            [word @ ("pic" | "nopic")] => options.is_pic = *word == "pic",
            ["relax" | "norelax"] => {}
            ["arch", architecture] if architecture.starts_with("rv") => self.architecture(architecture)?,
            ["arch", features @ ..] => options.target = options.target.with(&features.join(","))?,
            _ => return Err(format!("there is no option `{}`", operands.join(", "))),
        }
        Ok(())
    }

    /// Reads `rv64i2p1_m2p0_zba1p0` or `rv32imc`. An extension that is not in the table matters only if it is used.
    fn architecture(&mut self, text: &str) -> Result<(), String> {
        let xlen = self.options.target.xlen;
        let parts = text
            .strip_prefix(&format!("rv{xlen}"))
            .ok_or_else(|| format!("`{text}` is not an architecture of RV{xlen}"))?;
        let mut extensions = Extensions::I;
        for part in parts.split('_') {
            let (letters, long) = part.split_at(part.find(['z', 's', 'x']).unwrap_or(part.len()));
            let long = long.split(|character: char| character.is_ascii_digit()).take(1);
            extensions.extend(letters.matches(char::is_alphabetic).chain(long).filter_map(Extensions::named));
        }
        self.options.target.extensions = extensions;
        Ok(())
    }
}
