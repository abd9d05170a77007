//! Assembly text, statement by statement. The target reads the instructions.

use super::{
    Definition, Error, Item, SymbolId, Unit,
    expression::{split_operands, take_name, unquoted},
};
use crate::{Isa, Syntax};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Reader {
    pub unit: Unit,
    /// Where the text lies in memory, so that a part of it tells its own offset.
    addresses: std::ops::Range<usize>,
    /// For each number, its last label and the one that is to come.
    numbered: FxHashMap<u64, [Option<SymbolId>; 2]>,
}

pub fn read(text: &str, isa: &dyn Isa) -> Result<Unit, Error> {
    let (mut reader, mut syntax) = (Reader::default(), isa.syntax());
    reader.unit.enter(".text");
    let code = without_comments(text, syntax.comment());
    reader.addresses = code.as_ptr().addr()..code.as_ptr().addr() + code.len();
    let ends = unquoted(&code).filter(|(_, character)| matches!(character, '\n' | ';')).map(|(position, _)| position);
    let mut start = 0;
    for end in ends.chain([code.len()]) {
        let outcome = reader.statement(&code[start..end], end, &mut *syntax);
        outcome.map_err(|message| Error { offset: reader.unit.origin, message })?;
        start = end + 1;
    }
    syntax.finish(&mut reader).map_err(|message| Error { offset: reader.unit.origin, message })?;
    Ok(Unit { features: syntax.features(), ..reader.unit })
}

/// Blanks take their place, so that positions stay the same.
fn without_comments(text: &str, marker: &str) -> String {
    let (mut code, mut rest) = (String::with_capacity(text.len()), text);
    let markers = [(marker, "\n"), ("//", "\n"), ("/*", "*/")];
    while let Some((start, closer)) = unquoted(rest).find_map(|(position, _)| {
        markers.iter().find(|(opener, _)| rest[position..].starts_with(opener)).map(|(_, closer)| (position, closer))
    }) {
        let end = rest[start..].find(closer).map_or(rest.len(), |len| start + len + closer.trim().len());
        code += &rest[..start];
        code.extend(std::iter::repeat_n(' ', end - start));
        rest = &rest[end..];
    }
    code + rest
}

impl Reader {
    /// Has the error with this message point at an operand, if that is a part of the text.
    pub fn blame(&mut self, operand: &str, message: &str) -> String {
        if self.addresses.contains(&operand.as_ptr().addr()) {
            self.unit.origin = operand.as_ptr().addr() - self.addresses.start;
        }
        message.into()
    }

    /// `end` is where `text` ends in the file.
    fn statement(&mut self, mut text: &str, end: usize, syntax: &mut dyn Syntax) -> Result<(), String> {
        loop {
            text = text.trim_start();
            if text.is_empty() {
                return Ok(());
            }
            self.unit.origin = end - text.len();
            if let Some(outcome) = syntax.statement(text, self) {
                return outcome;
            }
            let name = take_name(&mut text)?;
            if let Some(rest) = text.trim_start().strip_prefix(':') {
                self.label(&name)?;
                text = rest;
            } else if let Some(value) = text.trim_start().strip_prefix('=') {
                let symbol = self.unit.symbol(&name);
                return self.equate(symbol, value);
            } else if !name.starts_with('.') {
                return syntax.instruction(&name.to_ascii_lowercase(), &split_operands(text), self);
            } else {
                let operands = split_operands(text);
                return syntax.directive(&name, &operands, self).unwrap_or_else(|| self.directive(&name, &operands));
            }
        }
    }

    fn label(&mut self, name: &str) -> Result<(), String> {
        let symbol = match name.parse() {
            Ok(number) => {
                let label = self.numbered_label(number, true)?;
                self.numbered.insert(number, [Some(label), None]);
                label
            }
            Err(_) => self.unit.symbol(name),
        };
        self.define(symbol, Definition::Label)?;
        self.unit.push(Item::Label(symbol));
        Ok(())
    }

    pub(super) fn define(&mut self, symbol: SymbolId, definition: Definition) -> Result<(), String> {
        let symbol = &mut self.unit.symbols[symbol];
        match (std::mem::replace(&mut symbol.definition, definition), definition) {
            (Definition::None, _) => Ok(()),
            // Each earlier use took the number itself.
            (Definition::Equal(old), Definition::Equal(_)) if old.as_number().is_some() => Ok(()),
            _ => Err(format!("`{}` is already defined", symbol.name)),
        }
    }

    pub(super) fn equate(&mut self, symbol: SymbolId, value: &str) -> Result<(), String> {
        let value = self.expression(value)?;
        self.define(symbol, Definition::Equal(value))
    }

    pub(super) fn numbered_label(&mut self, number: u64, is_ahead: bool) -> Result<SymbolId, String> {
        let [last, next] = self.numbered.entry(number).or_default();
        if is_ahead {
            return Ok(*next.get_or_insert_with(|| self.unit.fresh_label()));
        }
        last.ok_or_else(|| format!("there is no label `{number}` before this"))
    }
}
