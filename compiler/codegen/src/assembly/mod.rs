//! Sections of instructions and data. The compiler and the assembler both make a [`Unit`], which is then printed or
//! encoded.

mod directive;
mod disassemble;
mod expression;
mod layout;
mod object_file;
mod print;
mod read;

pub use disassemble::{disassemble, elf_architecture};
pub use expression::{Expr, split_operands};
pub use layout::{Image, Relocation};
pub use read::{Reader, read};

use crate::Inst;
use cranelift_entity::{PrimaryMap, entity_impl};
use object::elf;
use rustc_hash::FxHashMap;

/// Symbols that start so stay out of the symbol table, unless a relocation needs them.
pub const PRIVATE_PREFIX: &str = ".L";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    pub sections: Vec<Section>,
    /// Those that directives turned on, such as `+m,+c`. The unit is to be encoded for a target that has them.
    pub features: String,
    by_name: FxHashMap<String, SymbolId>,
    section_by_name: FxHashMap<String, usize>,
    current: usize,
    /// Where the items that are pushed now come from: a byte of the source text.
    pub origin: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: String,
    pub binding: Binding,
    pub kind: SymbolKind,
    pub visibility: Visibility,
    pub definition: Definition,
    pub size: Option<Expr>,
    /// Where it is first mentioned.
    pub origin: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    /// Local if it is defined, and global if not.
    #[default]
    Unstated,
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymbolKind {
    #[default]
    Unstated,
    Function,
    Object,
    ThreadLocal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Definition {
    #[default]
    None,
    Label,
    Equal(Expr),
    Common {
        size: u64,
        align: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub ty: elf::SectionType,
    /// The letters of the `.section` directive, of `awxT`.
    pub flags: String,
    /// Each with its origin.
    pub items: Vec<(Item, usize)>,
}

#[derive(Clone, Debug)]
pub enum Item {
    Label(SymbolId),
    Inst(Inst),
    Bytes(Vec<u8>),
    Fill {
        len: u64,
        byte: u8,
    },
    Value {
        len: u8,
        value: Expr,
    },
    Align(u64),
    /// Inline assembly, which can be printed but not encoded.
    Text(String),
}

/// A mistake at a byte of the source text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub offset: usize,
    pub message: String,
}

impl Symbol {
    pub fn is_local(&self) -> bool {
        matches!(self.binding, Binding::Local | Binding::Unstated)
            && matches!(self.definition, Definition::Label | Definition::Equal(_))
    }
}

impl Section {
    /// With the type and flags that ELF gives a section of this name.
    fn named(name: &str) -> Self {
        // XCore's sections start with the register that they are reached from.
        let plain = [".dp", ".cp"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let family = plain.strip_prefix('.').and_then(|rest| rest.split('.').next());
        let (ty, flags) = match family.unwrap_or_default() {
            "text" | "init" | "fini" => (elf::SHT_PROGBITS, "ax"),
            "data" | "sdata" => (elf::SHT_PROGBITS, "aw"),
            "rodata" | "srodata" => (elf::SHT_PROGBITS, "a"),
            "bss" | "sbss" => (elf::SHT_NOBITS, "aw"),
            "tdata" => (elf::SHT_PROGBITS, "awT"),
            "tbss" => (elf::SHT_NOBITS, "awT"),
            "init_array" => (elf::SHT_INIT_ARRAY, "aw"),
            "fini_array" => (elf::SHT_FINI_ARRAY, "aw"),
            _ => (elf::SHT_PROGBITS, ""),
        };
        Self { name: name.into(), ty, flags: flags.into(), items: Vec::new() }
    }

    pub fn is_code(&self) -> bool {
        self.flags.contains('x')
    }
}

impl Unit {
    /// The symbol of this name, which is added if there is none.
    pub fn symbol(&mut self, name: &str) -> SymbolId {
        self.find(name).unwrap_or_else(|| {
            let id = self.symbols.push(Symbol { name: name.into(), origin: self.origin, ..Symbol::default() });
            self.by_name.insert(name.into(), id);
            id
        })
    }

    /// Whether it has to go through an assembler.
    pub fn has_text(&self) -> bool {
        self.sections.iter().flat_map(|section| &section.items).any(|(item, _)| matches!(item, Item::Text(_)))
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    /// A private symbol that nothing has mentioned yet.
    pub fn fresh_label(&mut self) -> SymbolId {
        let mut names = (self.symbols.len()..).map(|number| format!("{PRIVATE_PREFIX}_{number}"));
        let name = names.find(|name| self.find(name).is_none()).expect("there are finitely many symbols");
        self.symbol(&name)
    }

    /// Makes it the section that items go to.
    pub fn enter(&mut self, name: &str) -> &mut Section {
        self.current = *self.section_by_name.entry(name.into()).or_insert_with(|| {
            self.sections.push(Section::named(name));
            self.sections.len() - 1
        });
        &mut self.sections[self.current]
    }

    pub fn push(&mut self, item: Item) {
        if self.sections.is_empty() {
            self.enter(".text");
        }
        if let Item::Label(symbol) = item {
            self.symbols[symbol].definition = Definition::Label;
        }
        self.sections[self.current].items.push((item, self.origin));
    }

    /// The last item, if that is an instruction.
    pub fn last_instruction(&mut self) -> Option<&mut Inst> {
        if let (Item::Inst(inst), _) = self.sections.get_mut(self.current)?.items.last_mut()? {
            Some(inst)
        } else {
            None
        }
    }

    /// A new label at the current place.
    pub fn here(&mut self) -> SymbolId {
        let label = self.fresh_label();
        self.push(Item::Label(label));
        label
    }
}
