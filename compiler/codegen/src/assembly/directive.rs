//! The directives that all targets share.

use super::{
    Binding, Definition, Item, Reader, SymbolId, SymbolKind, Visibility,
    expression::{take_name, take_string},
    layout::MAX_SECTION_LEN,
};
use object::elf;

pub(super) const SECTION_TYPES: [(&str, elf::SectionType); 5] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
];

impl Reader {
    pub fn directive(&mut self, name: &str, operands: &[&str]) -> Result<(), String> {
        match (name, operands) {
            (".text" | ".data" | ".bss" | ".rodata", []) => drop(self.unit.enter(name)),
            (".section", [section, rest @ ..]) => self.section(section, rest)?,
            (".globl" | ".global" | ".weak" | ".local" | ".hidden" | ".protected", [_, ..]) => {
                for operand in operands {
                    let symbol = self.symbol(operand)?;
                    let symbol = &mut self.unit.symbols[symbol];
                    match name {
                        ".weak" => symbol.binding = Binding::Weak,
                        ".local" => symbol.binding = Binding::Local,
                        ".hidden" => symbol.visibility = Visibility::Hidden,
                        ".protected" => symbol.visibility = Visibility::Protected,
                        _ => symbol.binding = Binding::Global,
                    }
                }
            }
            (".type", [symbol, kind]) => {
                let symbol = self.symbol(symbol)?;
                self.unit.symbols[symbol].kind = match kind.trim_start_matches(['@', '%']) {
                    "function" => SymbolKind::Function,
                    "object" => SymbolKind::Object,
                    "tls_object" => SymbolKind::ThreadLocal,
                    "notype" => SymbolKind::Unstated,
                    _ => return Err(format!("there is no type of symbol `{kind}`")),
                };
            }
            (".size", [symbol, size]) => {
                let symbol = self.symbol(symbol)?;
                self.unit.symbols[symbol].size = Some(self.expression(size)?);
            }
            (".set" | ".equ", [symbol, value]) => self.symbol(symbol).and_then(|symbol| self.equate(symbol, value))?,
            (".comm", [symbol, size]) => self.common(symbol, size, "1")?,
            (".comm", [symbol, size, align]) => self.common(symbol, size, align)?,
            (".p2align", [exponent] | [exponent, "0" | "0x0"]) => self.align(&format!("1 << ({exponent})"))?,
            (".balign", [bytes] | [bytes, "0" | "0x0"]) => self.align(bytes)?,
            (".zero" | ".space" | ".skip", [len]) => self.fill(len, "0")?,
            (".zero" | ".space" | ".skip", [len, byte]) => self.fill(len, byte)?,
            (".byte", _) => self.values(1, operands)?,
            (".2byte" | ".short", _) => self.values(2, operands)?,
            (".4byte" | ".long" | ".int", _) => self.values(4, operands)?,
            (".8byte" | ".quad", _) => self.values(8, operands)?,
            (".ascii" | ".asciz" | ".string", _) => {
                for operand in operands {
                    let mut bytes = whole(operand, |text| take_string(text, b'"'))?;
                    bytes.extend((name != ".ascii").then_some(0));
                    self.unit.push(Item::Bytes(bytes));
                }
            }
            (".file" | ".ident" | ".loc" | ".addrsig" | ".addrsig_sym" | ".extern", _) => {}
            _ if name.starts_with(".cfi_") => {}
            _ => return Err(format!("there is no directive `{name}` with these operands")),
        }
        Ok(())
    }

    pub fn values(&mut self, len: u8, operands: &[&str]) -> Result<(), String> {
        operands
            .iter()
            .try_for_each(|text| self.expression(text).map(|value| self.unit.push(Item::Value { len, value })))
    }

    pub fn align(&mut self, bytes: &str) -> Result<(), String> {
        self.alignment(bytes).map(|bytes| self.unit.push(Item::Align(bytes)))
    }

    fn alignment(&mut self, bytes: &str) -> Result<u64, String> {
        let bytes =
            Some(self.number(bytes)? as u64).filter(|bytes| bytes.is_power_of_two() && *bytes <= MAX_SECTION_LEN);
        bytes.ok_or_else(|| format!("an alignment is a power of two up to {MAX_SECTION_LEN}"))
    }

    fn length(&mut self, text: &str) -> Result<u64, String> {
        self.number(text)?.try_into().map_err(|_| "a length cannot be negative".into())
    }

    fn fill(&mut self, len: &str, byte: &str) -> Result<(), String> {
        let item = Item::Fill { len: self.length(len)?, byte: self.number(byte)? as u8 };
        self.unit.push(item);
        Ok(())
    }

    fn symbol(&mut self, text: &str) -> Result<SymbolId, String> {
        whole(text, take_name).map(|name| self.unit.symbol(&name))
    }

    fn common(&mut self, symbol: &str, size: &str, align: &str) -> Result<(), String> {
        let (symbol, size, align) = (self.symbol(symbol)?, self.length(size)?, self.alignment(align)?);
        self.define(symbol, Definition::Common { size, align })?;
        if self.unit.symbols[symbol].binding == Binding::Local {
            let current = self.unit.current;
            self.unit.enter(".bss");
            for item in [Item::Align(align), Item::Label(symbol), Item::Fill { len: size, byte: 0 }] {
                self.unit.push(item);
            }
            self.unit.symbols[symbol].size = Some(super::Expr::number(size as i64));
            self.unit.current = current;
        }
        Ok(())
    }

    /// Merging and groups are dropped. The first only saves space, and a group's symbols are weak.
    fn section(&mut self, name: &str, rest: &[&str]) -> Result<(), String> {
        let name = if name.starts_with('"') { whole(name, take_name)? } else { name.into() };
        let section = self.unit.enter(&name);
        if let Some(flags) = rest.first() {
            let flags = whole(flags, take_name)?;
            if let Some(unknown) = flags.chars().find(|&flag| !"awxTMSGRe".contains(flag)) {
                return Err(format!("there is no section flag `{unknown}`"));
            }
            section.flags = "awxT".chars().filter(|&flag| flags.contains(flag)).collect();
        }
        if let Some(ty) = rest.get(1) {
            let known = SECTION_TYPES.iter().find(|(known, _)| *known == ty.trim_start_matches(['@', '%']));
            section.ty = known.ok_or_else(|| format!("there is no type of section `{ty}`"))?.1;
        }
        Ok(())
    }
}

fn whole<T>(mut text: &str, take: impl FnOnce(&mut &str) -> Result<T, String>) -> Result<T, String> {
    let taken = take(&mut text)?;
    if text.is_empty() { Ok(taken) } else { Err(format!("unexpected `{}`", text.trim())) }
}
