//! A unit as text that our assembler, LLVM's and GNU's all read.

use super::{
    Binding, Definition, Expr, Item, SymbolId, SymbolKind, Unit, Visibility, directive::SECTION_TYPES,
    expression::is_name_character,
};
use crate::Isa;
use std::fmt::{self, Display};

fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("\"")?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..=b'~' => write!(f, "{}", char::from(byte))?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_str("\"")
    })
}

/// Other assemblers do not read numeric escapes in a name, so only quotes and backslashes are escaped.
fn name(name: &str) -> impl Display {
    let is_bare = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_name_character);
    fmt::from_fn(move |f| match is_bare {
        true => f.write_str(name),
        false => write!(f, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")),
    })
}

impl Unit {
    pub fn show(&self, value: Expr) -> impl Display {
        fmt::from_fn(move |f| {
            value.plus.iter().try_for_each(|&symbol| write!(f, "{}", self.name(symbol)))?;
            value.minus.iter().try_for_each(|&symbol| write!(f, "-{}", self.name(symbol)))?;
            match value.as_number() {
                Some(number) => write!(f, "{number}"),
                None if value.addend == 0 => Ok(()),
                None => write!(f, "{:+}", value.addend),
            }
        })
    }

    fn name(&self, symbol: SymbolId) -> impl Display {
        name(&self.symbols[symbol].name)
    }

    pub fn text(&self, isa: &dyn Isa) -> String {
        fmt::from_fn(|f| self.write(isa, f)).to_string()
    }

    fn write(&self, isa: &dyn Isa, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&isa.preamble())?;
        for section in &self.sections {
            let ty = SECTION_TYPES.iter().find(|(_, ty)| *ty == section.ty).map_or("progbits", |(name, _)| name);
            writeln!(f, "\n\t.section {},\"{}\",%{ty}", name(&section.name), section.flags)?;
            for (item, _) in &section.items {
                match item {
                    Item::Label(symbol) => {
                        self.describe(*symbol, f).and_then(|()| writeln!(f, "{}:", self.name(*symbol)))
                    }
                    Item::Inst(inst) => writeln!(f, "\t{}", isa.print(inst, self)),
                    Item::Bytes(bytes) => {
                        bytes.chunks(32).try_for_each(|line| writeln!(f, "\t.ascii {}", quoted(line)))
                    }
                    Item::Fill { len, byte: 0 } => writeln!(f, "\t.zero {len}"),
                    Item::Fill { len, byte } => writeln!(f, "\t.space {len}, {byte}"),
                    Item::Value { len: 1, value } => writeln!(f, "\t.byte {}", self.show(*value)),
                    Item::Value { len, value } => writeln!(f, "\t.{len}byte {}", self.show(*value)),
                    Item::Text(text) => writeln!(f, "\t{text}"),
                    Item::Align(bytes) => writeln!(f, "\t.p2align {}", bytes.ilog2()),
                }?;
            }
        }
        for (id, symbol) in &self.symbols {
            if symbol.definition != Definition::Label {
                self.describe(id, f)?;
            }
            match symbol.definition {
                Definition::Equal(value) => writeln!(f, "\t.set {}, {}", self.name(id), self.show(value))?,
                Definition::Common { size, align } => writeln!(f, "\t.comm {}, {size}, {align}", self.name(id))?,
                Definition::None | Definition::Label => {}
            }
            symbol.size.iter().try_for_each(|&size| writeln!(f, "\t.size {}, {}", self.name(id), self.show(size)))?;
        }
        Ok(())
    }

    fn describe(&self, id: SymbolId, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = &self.symbols[id];
        let directives = [
            (symbol.binding == Binding::Global, ".globl", ""),
            (symbol.binding == Binding::Weak, ".weak", ""),
            (symbol.visibility == Visibility::Hidden, ".hidden", ""),
            (symbol.visibility == Visibility::Protected, ".protected", ""),
            (symbol.kind == SymbolKind::Function, ".type", ", %function"),
            (symbol.kind == SymbolKind::Object, ".type", ", %object"),
            (symbol.kind == SymbolKind::ThreadLocal, ".type", ", %tls_object"),
        ];
        let mut stated = directives.iter().filter(|(applies, ..)| *applies);
        stated.try_for_each(|(_, directive, rest)| writeln!(f, "\t{directive} {}{rest}", self.name(id)))
    }
}
