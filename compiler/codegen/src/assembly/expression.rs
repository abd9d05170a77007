//! Operands, expressions and strings in the syntax of the GNU assembler.

use super::{Definition, Reader, SymbolId};

const MAX_DEPTH: u32 = 64;
/// From the loosest to the tightest. This is the assembler's order, and not C's.
const OPERATORS: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "%", "<<", ">>"]];

/// `plus - minus + addend`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Expr {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub addend: i64,
}

impl Expr {
    pub fn number(addend: i64) -> Self {
        Self { addend, ..Self::default() }
    }

    pub fn symbol(symbol: SymbolId) -> Self {
        Self { plus: Some(symbol), ..Self::default() }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.addend)
    }

    pub fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, addend: self.addend.wrapping_neg() }
    }

    /// `None` if two symbols would be added, or two subtracted.
    pub fn checked_add(self, other: Self) -> Option<Self> {
        let one = |a: Option<SymbolId>, b: Option<SymbolId>| (a.is_none() || b.is_none()).then(|| a.or(b));
        let (plus, minus) = (one(self.plus, other.plus)?, one(self.minus, other.minus)?);
        let addend = self.addend.wrapping_add(other.addend);
        Some(if plus == minus { Self::number(addend) } else { Self { plus, minus, addend } })
    }
}

/// The characters that are not inside quotes, with their positions.
pub(super) fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    text.char_indices().filter(move |&(_, character)| {
        let was_outside = quote.is_none();
        match character {
            '\n' => quote = None,
            _ if is_escaped => {}
            '"' | '\'' if was_outside => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        is_escaped = !is_escaped && quote.is_some() && character == '\\';
        character == '\n' || (was_outside && quote.is_none())
    })
}

/// Splits at the commas that are outside quotes and brackets.
pub fn split_operands(text: &str) -> Vec<&str> {
    let (mut operands, mut start, mut depth) = (Vec::new(), 0, 0i64);
    for (position, character) in unquoted(text) {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            ',' if depth == 0 => operands.push(text[std::mem::replace(&mut start, position + 1)..position].trim()),
            _ => {}
        }
    }
    operands.extend(Some(text[start..].trim()).filter(|last| start > 0 || !last.is_empty()));
    operands
}

pub(super) fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.$".contains(character)
}

/// Takes a word, or a name in quotes, off the front.
pub(super) fn take_name(text: &mut &str) -> Result<String, String> {
    if text.starts_with('"') {
        return Ok(String::from_utf8_lossy(&take_string(text, b'"')?).into());
    }
    let (name, rest) = text.split_at(text.find(|character| !is_name_character(character)).unwrap_or(text.len()));
    if name.is_empty() {
        return Err(format!("expected a name or a number, found `{rest}`"));
    }
    *text = rest;
    Ok(name.into())
}

/// Takes the text between two of `quote` off the front.
pub(super) fn take_string(text: &mut &str, quote: u8) -> Result<Vec<u8>, String> {
    let mut rest = text.strip_prefix(char::from(quote)).ok_or_else(|| format!("expected a string, found `{text}`"))?;
    let mut bytes = Vec::new();
    let digits = |rest: &mut &str, radix: u32, most: usize| {
        let len = rest.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let value = u8::from_str_radix(&rest[..len], radix).map_err(|_| "this escape is not a byte".to_string());
        *rest = &rest[len..];
        value
    };
    loop {
        let end = rest.find([char::from(quote), '\\']).ok_or("the string does not end")?;
        bytes.extend(rest[..end].bytes());
        let is_last = rest.as_bytes()[end] == quote;
        rest = &rest[end + 1..];
        if is_last {
            *text = rest;
            return Ok(bytes);
        } else if rest.starts_with(|digit: char| digit.is_digit(8)) {
            bytes.push(digits(&mut rest, 8, 3)?);
            continue;
        }
        let letter = rest.chars().next().ok_or("the string does not end")?;
        rest = &rest[letter.len_utf8()..];
        bytes.push(match letter {
            'x' => digits(&mut rest, 16, 2)?,
            'b' => 8,
            'f' => 12,
            'n' => b'\n',
            'r' => b'\r',
            't' => b'\t',
            '\\' | '"' | '\'' => letter as u8,
            _ => return Err(format!("there is no escape `\\{letter}`")),
        });
    }
}

fn eat(text: &mut &str, token: &str) -> bool {
    text.trim_start().strip_prefix(token).map(|rest| *text = rest).is_some()
}

impl Reader {
    pub fn expression(&mut self, mut text: &str) -> Result<Expr, String> {
        let value = self.infix(&mut text, 0, 0)?;
        if text.trim().is_empty() { Ok(value) } else { Err(format!("unexpected `{}`", text.trim())) }
    }

    pub fn number(&mut self, text: &str) -> Result<i64, String> {
        self.expression(text)?.as_number().ok_or_else(|| format!("expected a number, found `{text}`"))
    }

    fn infix(&mut self, text: &mut &str, level: usize, depth: u32) -> Result<Expr, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.primary(text, depth) };
        let mut left = self.infix(text, level + 1, depth)?;
        while let Some(&operator) = operators.iter().find(|operator| eat(text, operator)) {
            let right = self.infix(text, level + 1, depth)?;
            let numbers = left.as_number().zip(right.as_number());
            let result = match operator {
                "+" => left.checked_add(right),
                "-" => left.checked_add(right.negated()),
                _ => numbers.and_then(|(a, b)| compute(operator, a, b)).map(Expr::number),
            };
            left = result.ok_or_else(|| format!("`{operator}` cannot take these operands"))?;
        }
        Ok(left)
    }

    fn primary(&mut self, text: &mut &str, depth: u32) -> Result<Expr, String> {
        *text = text.trim_start();
        if depth > MAX_DEPTH {
            Err(format!("an expression has at most {MAX_DEPTH} levels"))
        } else if eat(text, "(") {
            let inner = self.infix(text, 0, depth + 1)?;
            if eat(text, ")") { Ok(inner) } else { Err("expected `)`".into()) }
        } else if eat(text, "+") {
            self.primary(text, depth + 1)
        } else if eat(text, "-") {
            Ok(self.primary(text, depth + 1)?.negated())
        } else if eat(text, "~") {
            Ok(Expr::number(!self.primary(text, depth + 1)?.as_number().ok_or("`~` needs a number")?))
        } else if text.starts_with('\'') {
            let [byte] = take_string(text, b'\'')?[..] else { return Err("expected one character".into()) };
            Ok(Expr::number(byte.into()))
        } else if text.starts_with(|first: char| first.is_ascii_digit()) {
            self.numeral(&take_name(text)?)
        } else {
            let name = take_name(text)?;
            let symbol = if name == "." { self.unit.here() } else { self.unit.symbol(&name) };
            Ok(match self.unit.symbols[symbol].definition {
                Definition::Equal(value) if value.as_number().is_some() => value,
                _ => Expr::symbol(symbol),
            })
        }
    }

    /// A number, or a reference such as `1f` to a numbered label.
    fn numeral(&mut self, word: &str) -> Result<Expr, String> {
        if let Some(Ok(number)) = word.strip_suffix(['f', 'b']).map(str::parse) {
            return self.numbered_label(number, word.ends_with('f')).map(Expr::symbol);
        }
        let (digits, radix) = match word.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (digits, 16),
            Some(("0b" | "0B", digits)) => (digits, 2),
            _ => (word, if word.starts_with('0') { 8 } else { 10 }),
        };
        let value = u64::from_str_radix(digits, radix).map_err(|_| format!("`{word}` is not a number of 64 bits"))?;
        Ok(Expr::number(value as i64))
    }
}

fn compute(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "|" => Some(a | b),
        "&" => Some(a & b),
        "^" => Some(a ^ b),
        "*" => Some(a.wrapping_mul(b)),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "<<" => a.checked_shl(b.try_into().ok()?),
        _ => (a as u64).checked_shr(b.try_into().ok()?).map(|shifted| shifted as i64),
    }
}
