//! Relocatable ELF objects.

use super::{Binding, Definition, Error, Expr, Image, PRIVATE_PREFIX, SymbolId, SymbolKind, Visibility};
use crate::{Isa, relocatable::Machine};
use cranelift_entity::{EntitySet, SecondaryMap};
use object::{
    BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolScope, elf,
    write::{self, Object, SectionId, SymbolSection},
};

fn mapping_symbol(name: &str, section: SectionId, value: u64) -> write::Symbol {
    write::Symbol {
        name: name.into(),
        value,
        size: 0,
        kind: object::SymbolKind::Label,
        scope: SymbolScope::Compilation,
        weak: false,
        section: SymbolSection::Section(section),
        flags: SymbolFlags::None,
    }
}

impl Image<'_> {
    pub fn elf(&self, isa: &dyn Isa) -> Result<Vec<u8>, Error> {
        let (architecture, e_flags) = isa.elf_header();
        let endianness = if isa.is_big_endian() { Endianness::Big } else { Endianness::Little };
        let mut file = Object::new(BinaryFormat::Elf, architecture, endianness);
        file.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags };

        let (mut sections, mut needed) = (Vec::new(), EntitySet::new());
        for (section, contents) in self.unit.sections.iter().zip(&self.sections) {
            let kind = if section.ty == elf::SHT_NOBITS { SectionKind::UninitializedData } else { SectionKind::Data };
            let id = file.add_section(Vec::new(), section.name.clone().into(), kind);
            let letters =
                [('a', elf::SHF_ALLOC), ('w', elf::SHF_WRITE), ('x', elf::SHF_EXECINSTR), ('T', elf::SHF_TLS)];
            let flags = letters.iter().filter(|(letter, _)| section.flags.contains(*letter)).map(|(_, flag)| flag.0);
            file.section_mut(id).flags =
                SectionFlags::Elf { sh_type: section.ty, sh_flags: elf::SectionFlags(flags.sum()) };
            if section.ty == elf::SHT_NOBITS {
                file.append_section_bss(id, contents.len, contents.align);
            } else {
                file.set_section_data(id, &contents.bytes[..], contents.align);
            }
            for (&(value, is_data), names) in contents.runs.iter().zip(isa.mapping_symbols().iter().cycle()) {
                file.add_symbol(mapping_symbol(names[usize::from(is_data)], id, value));
            }
            needed.extend(contents.relocations.iter().map(|relocation| relocation.symbol));
            sections.push(id);
        }
        let mut symbols = SecondaryMap::new();
        for (id, symbol) in &self.unit.symbols {
            let is_listed = match symbol.definition {
                Definition::None => matches!(symbol.binding, Binding::Global | Binding::Weak),
                _ => !(symbol.is_local() && symbol.name.starts_with(PRIVATE_PREFIX)),
            };
            if is_listed || needed.contains(id) {
                let entry = self.symbol(id, &sections, isa.platform().code_tag);
                let entry = entry.map_err(|message| Error { offset: symbol.origin, message })?;
                symbols[id] = Some(file.add_symbol(entry));
            }
        }
        let fail = |error: write::Error| Error { offset: 0, message: error.to_string() };
        for (&section, contents) in sections.iter().zip(&self.sections) {
            for &super::Relocation { offset, ty, symbol, addend } in &contents.relocations {
                let (symbol, flags) = (symbols[symbol].expect("it is needed"), RelocationFlags::Elf { r_type: ty });
                file.add_relocation(section, write::Relocation { offset, symbol, addend, flags }).map_err(fail)?;
            }
        }
        let mut bytes = file.write().map_err(fail)?;
        if let Machine::Numbered(number) = isa.machine() {
            let (header, _) = object::from_bytes_mut::<elf::FileHeader32<Endianness>>(&mut bytes).expect("a header");
            header.e_machine.set(endianness, number);
        }
        Ok(bytes)
    }

    fn symbol(&self, id: SymbolId, sections: &[SectionId], code_tag: u64) -> Result<write::Symbol, String> {
        let symbol = &self.unit.symbols[id];
        if symbol.name.contains('\0') {
            return Err("the name of a symbol cannot hold a zero byte".into());
        }
        let size = symbol.size.map_or(Some(0), |size| self.evaluate(size));
        let size = size.ok_or_else(|| format!("the size of `{}` is not a number", symbol.name))? as u64;
        let (section, value, size) = match (symbol.definition, self.place(id), self.evaluate(Expr::symbol(id))) {
            (Definition::None, ..) => (SymbolSection::Undefined, 0, 0),
            (Definition::Common { size, align }, ..) => (SymbolSection::Common, align, size),
            (_, Some((section, offset)), _) => (SymbolSection::Section(sections[section]), offset, size),
            (.., Some(number)) => (SymbolSection::Absolute, number as u64, size),
            _ => return Err(format!("`{}` is set to a symbol that is not defined here", symbol.name)),
        };
        let binding = match symbol.binding {
            Binding::Weak => elf::STB_WEAK,
            _ if symbol.is_local() => elf::STB_LOCAL,
            _ => elf::STB_GLOBAL,
        };
        let named = self.expand(Expr::symbol(id))?.plus.map(|named| self.unit.symbols[named].kind);
        // An alias of a function is one too.
        let kind = if named == Some(SymbolKind::Function) { SymbolKind::Function } else { symbol.kind };
        let is_function = kind == SymbolKind::Function && matches!(section, SymbolSection::Section(_));
        let value = value | if is_function { code_tag } else { 0 };
        let ty = match kind {
            _ if self.place(id).is_some_and(|(section, _)| self.unit.sections[section].flags.contains('T')) => {
                elf::STT_TLS
            }
            SymbolKind::ThreadLocal => elf::STT_TLS,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Unstated => elf::STT_NOTYPE,
        };
        let visibility = match symbol.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let (st_info, st_other) = (elf::SymbolInfo::new(binding, ty), elf::SymbolOther(visibility.0));
        Ok(write::Symbol {
            name: symbol.name.clone().into(),
            value,
            size,
            kind: object::SymbolKind::Data,
            scope: if symbol.is_local() { SymbolScope::Compilation } else { SymbolScope::Dynamic },
            weak: symbol.binding == Binding::Weak,
            section,
            flags: SymbolFlags::Elf { st_info, st_other },
        })
    }
}
