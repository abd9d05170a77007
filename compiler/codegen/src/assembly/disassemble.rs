//! A listing of the code in an ELF file, or of plain bytes.

use super::{PRIVATE_PREFIX, Unit};
use crate::{Isa, relocatable::Machine};
use object::{File, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionKind, SymbolKind};
use std::collections::BTreeMap;

/// Lines by address.
type Notes = BTreeMap<u64, String>;

/// `None` if the bytes do not start like an ELF file.
pub fn elf_architecture(bytes: &[u8]) -> Option<object::Result<Machine>> {
    bytes.starts_with(&object::elf::ELFMAG).then(|| File::parse(bytes).map(|file| Machine::of(&file)))
}

pub fn disassemble(bytes: &[u8], isa: &dyn Isa) -> object::Result<String> {
    if elf_architecture(bytes).is_none() {
        return Ok(list(bytes, 0, &Notes::new(), &Notes::new(), isa));
    }
    let (file, mut text) = (File::parse(bytes)?, String::new());
    for section in file.sections().filter(|section| section.kind() == SectionKind::Text && section.size() > 0) {
        let (mut labels, mut relocations) = (Notes::new(), Notes::new());
        for symbol in file.symbols().filter(|symbol| symbol.section_index() == Some(section.index())) {
            let name = String::from_utf8_lossy(symbol.name_bytes()?);
            if symbol.kind() != SymbolKind::Section && !name.starts_with('$') && !name.starts_with(PRIVATE_PREFIX) {
                *labels.entry(symbol.address() & !isa.platform().code_tag).or_default() += &format!("{name}:\n");
            }
        }
        for (offset, relocation) in section.relocations() {
            let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(index)) =
                (relocation.flags(), relocation.target())
            else {
                continue;
            };
            let name = String::from_utf8_lossy(file.symbol_by_index(index)?.name_bytes()?);
            let addend = if relocation.addend() == 0 { String::new() } else { format!("{:+}", relocation.addend()) };
            *relocations.entry(section.address().wrapping_add(offset)).or_default() +=
                &format!("  # {} {name}{addend}", isa.relocation_name(r_type));
        }
        text += &format!(".section {}\n", String::from_utf8_lossy(section.name_bytes()?));
        text += &list(section.data()?, section.address(), &labels, &relocations, isa);
    }
    Ok(text)
}

fn list(code: &[u8], mut address: u64, labels: &Notes, relocations: &Notes, isa: &dyn Isa) -> String {
    let (mut text, unit, mut bytes) = (String::new(), Unit::default(), code);
    while !bytes.is_empty() {
        let (inst, len) = isa.decode_in(code, code.len() - bytes.len());
        let (encoding, rest) = bytes.split_at(len.min(bytes.len()));
        let encoding: String = encoding.iter().map(|byte| format!("{byte:02x} ")).collect();
        let inst = inst.map_or("<unknown>".into(), |inst| isa.print(&inst, &unit));
        let labels = labels.get(&address).map_or("", String::as_str);
        let within = relocations.range(address..address.saturating_add(len as u64));
        let note: String = within.map(|(_, note)| note.as_str()).collect();
        text += &format!("{labels}{address:8x}:  {encoding:<13}{inst}{note}\n");
        (bytes, address) = (rest, address.wrapping_add(len as u64));
    }
    text
}
