//! Reading a relocatable ELF object, as plain data.

use crate::{Fallible, Isa};
use object::{
    Architecture, File, FileFlags, Object as _, ObjectKind, ObjectSection, ObjectSymbol, RelocationFlags,
    RelocationTarget, SectionFlags, SymbolIndex, SymbolKind, SymbolSection, elf,
};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Object {
    pub architecture: Machine,
    pub flags: elf::FileFlags,
    /// Both by their numbers in the file.
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Default)]
pub struct Section {
    /// Empty if the section takes no space in the file.
    pub bytes: Vec<u8>,
    pub len: u64,
    pub file_offset: u64,
    pub align: u64,
    pub is_code: bool,
    pub is_writable: bool,
    pub is_thread_local: bool,
    /// The linker may move its entries apart.
    pub is_mergeable: bool,
    /// The linker may move each of its entries on its own.
    pub is_merged: bool,
    pub relocations: BTreeMap<u64, Vec<Relocation>>,
    /// The addends are still in the bytes. See [`Object::with_addends`].
    pub holds_addends: bool,
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub ty: elf::RelocationType,
    pub symbol: usize,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub section: usize,
    pub offset: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Definition {
    #[default]
    Elsewhere,
    At(Place),
    Common {
        align: u64,
    },
    Other,
}

#[derive(Clone, Default)]
pub struct Symbol {
    pub name: String,
    pub definition: Definition,
    pub size: u64,
    pub is_section: bool,
    pub is_weak: bool,
    /// Its value is its place plus this. It is one for a Thumb function.
    pub tag: u64,
}

/// The processor that an ELF file is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Named(Architecture),
    /// One of 32 bits that has no [`Architecture`].
    Numbered(elf::Machine),
}

impl Machine {
    pub(crate) fn of(file: &File<'_>) -> Self {
        match (file.architecture(), file) {
            (Architecture::Unknown, File::Elf32(file)) => {
                Self::Numbered(file.elf_header().e_machine.get(file.endian()))
            }
            (architecture, _) => Self::Named(architecture),
        }
    }
}

impl std::fmt::Debug for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Named(architecture) => architecture.fmt(f),
            Self::Numbered(number) => write!(f, "machine {}", number.0),
        }
    }
}

impl Symbol {
    pub fn place(&self) -> Option<Place> {
        if let Definition::At(place) = self.definition { Some(place) } else { None }
    }
}

impl Object {
    /// An error says what is wrong with the file.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let file = File::parse(bytes).map_err(damaged)?;
        if file.kind() != ObjectKind::Relocatable {
            return Err("it is already linked; only an object file can be checked".into());
        }
        let mut symbols = vec![Symbol::default()];
        let mut sections = vec![Section::default()];
        for symbol in file.symbols() {
            let is_arm_code = file.architecture() == Architecture::Arm && symbol.kind() == SymbolKind::Text;
            let tag = symbol.address() & u64::from(is_arm_code);
            let definition = match symbol.section() {
                SymbolSection::Undefined => Definition::Elsewhere,
                SymbolSection::Common => Definition::Common { align: common_alignment(&file, symbol.index()) },
                SymbolSection::Section(index) => {
                    let len = file.section_by_index(index).map_err(damaged)?.size();
                    let place = Place { section: index.0, offset: symbol.address() - tag };
                    if place.offset <= len { Definition::At(place) } else { Definition::Other }
                }
                _ => Definition::Other,
            };
            symbols.push(Symbol {
                name: String::from_utf8_lossy(symbol.name_bytes().map_err(damaged)?).into(),
                definition,
                size: symbol.size(),
                is_section: symbol.kind() == SymbolKind::Section,
                is_weak: symbol.is_weak(),
                tag,
            });
        }
        for section in file.sections() {
            sections.push(read_section(&section, symbols.len())?);
        }
        let FileFlags::Elf { e_flags: flags, .. } = file.flags() else { return Err("it is not an ELF file".into()) };
        Ok(Self { architecture: Machine::of(&file), flags, sections, symbols })
    }

    /// With each addend in its relocation.
    pub fn with_addends(mut self, isa: &dyn Isa) -> Result<Self, String> {
        for section in self.sections.iter_mut().filter(|section| section.holds_addends) {
            section.holds_addends = false;
            for (&offset, relocations) in &mut section.relocations {
                for relocation in relocations {
                    let bytes = section.bytes.get_mut(offset as usize..);
                    let addend = bytes.and_then(|bytes| isa.take_addend(relocation.ty, bytes));
                    relocation.addend =
                        addend.ok_or_else(|| format!("its relocation at {offset:#x} lacks an addend"))?;
                }
            }
        }
        Ok(self)
    }

    /// The greatest power of two that the address of a place is sure to be a multiple of.
    pub fn alignment(&self, place: Place) -> u64 {
        1 << (self.sections[place.section].align | place.offset).trailing_zeros()
    }
}

fn common_alignment(file: &File<'_>, index: SymbolIndex) -> u64 {
    let value = match file {
        File::Elf32(file) => file.symbol_by_index(index).map(|it| it.elf_symbol().st_value.get(file.endian()).into()),
        File::Elf64(file) => file.symbol_by_index(index).map(|it| it.elf_symbol().st_value.get(file.endian())),
        _ => Ok(1),
    };
    value.unwrap_or(1)
}

fn damaged(error: object::Error) -> String {
    format!("it is not a valid ELF file: {error}")
}

fn read_section(section: &object::Section<'_, '_>, symbol_count: usize) -> Fallible<Section> {
    let has = |flag: elf::SectionFlags| matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.0 & flag.0 != 0);
    if !has(elf::SHF_ALLOC) {
        return Ok(Section { align: 1, ..Section::default() });
    }
    let mut relocations = BTreeMap::<_, Vec<_>>::new();
    let holds_addends = section.relocations().any(|(_, relocation)| relocation.has_implicit_addend());
    for (offset, relocation) in section.relocations() {
        let symbol = if let RelocationTarget::Symbol(index) = relocation.target() { index.0 } else { 0 };
        match relocation.flags() {
            RelocationFlags::Elf { r_type }
                if symbol < symbol_count && relocation.has_implicit_addend() == holds_addends =>
            {
                relocations.entry(offset).or_default().push(Relocation {
                    ty: r_type,
                    symbol,
                    addend: relocation.addend(),
                });
            }
            _ => return Err(format!("its relocation at {offset:#x} lacks a symbol or an addend")),
        }
    }
    Ok(Section {
        bytes: section.data().map_err(damaged)?.into(),
        len: section.size(),
        file_offset: section.file_range().map_or(0, |(start, _)| start),
        align: section.align().max(1),
        is_code: has(elf::SHF_EXECINSTR),
        is_writable: has(elf::SHF_WRITE),
        is_thread_local: has(elf::SHF_TLS),
        is_mergeable: has(elf::SHF_MERGE),
        is_merged: has(elf::SHF_MERGE),
        relocations,
        holds_addends,
    })
}
