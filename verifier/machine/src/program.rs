//! A module and the object that is said to implement it.

use crate::{
    Fallible,
    symbols::{Origin, Symbols},
};
use lockstep_codegen::{
    Backend, Fixup, Hints,
    assembly::Unit,
    relocatable::{Definition, Object, Place, Relocation, Symbol},
};
use lockstep_ir::{GlobalId, GlobalKind, Linkage, Module, Name};
use lockstep_refine::Verdict;
use lockstep_targets::Target;
use std::{collections::BTreeMap, ops::Range, sync::OnceLock};

/// The most bytes that one relocation covers.
pub(crate) const MAX_RELOCATION_LEN: u64 = 8;
/// The most that it changes of one instruction.
const MAX_OPERAND_LEN: u64 = 4;

pub struct Program<'a> {
    pub(crate) module: &'a Module,
    pub(crate) target: Target,
    pub(crate) object: Object,
    pub(crate) symbols: Symbols,
    /// The module without bodies, and with the alignments that the object gives its variables.
    pub(crate) outline: Module,
    /// By function. Only Lockstep's own compiler gives any.
    pub(crate) hints: BTreeMap<Name, Hints>,
    findings: OnceLock<Vec<(GlobalId, Verdict)>>,
}

impl<'a> Program<'a> {
    /// The module must have the target's data layout. An error says what is wrong with the object.
    pub fn new(module: &'a Module, object: &[u8], target: Target) -> Result<Self, String> {
        let object = Object::read(object)?;
        if object.architecture != target.backend().machine() {
            return Err(format!("it is for {:?}, and not for the target that was named", object.architecture));
        }
        if !target.has_abi_of(object.flags) {
            return Err("it is marked with an ABI that has no model".into());
        }
        let object = object.with_addends(target.backend())?;
        let symbols = Symbols::new(module, &object, target.backend().platform().literal_prefix);
        let mut outline = module.clone();
        let code_alignment = target.with_all_features().backend().code_alignment();
        for (id, global) in outline.globals.iter_mut() {
            let place = symbols.of(&object, id).and_then(|symbol| symbol.place());
            match &mut global.kind {
                GlobalKind::Function(function) => {
                    function.body = None;
                    let is_tagged = target.backend().platform().code_tag > 0;
                    global.align = if is_tagged { Some(1) } else { global.align.max(Some(code_alignment)) };
                }
                GlobalKind::Variable(_) if !global.linkage.is_interposable() => {
                    global.align = place.map(|place| object.alignment(place).min(1 << 16)).or(global.align);
                }
                _ => {}
            }
            let least = Some(target.backend().platform().variable_alignment).filter(|&align| align > 1);
            if global.variable().is_some() && (place.is_none() || global.linkage.is_interposable()) {
                global.align = global.align.max(least);
            }
        }
        Ok(Self { module, target, object, symbols, outline, hints: BTreeMap::new(), findings: OnceLock::new() })
    }

    /// A wrong hint can only cost a proof.
    pub fn with_hints(self, hints: BTreeMap<Name, Hints>) -> Self {
        Self { hints, ..self }
    }

    /// The definitions that need code: all but the local ones that the object has dropped.
    pub fn functions(&self) -> impl Iterator<Item = GlobalId> {
        self.module.definitions().filter(|&id| match self.module.globals[id].linkage {
            Linkage::AvailableExternally => false,
            Linkage::Private | Linkage::Internal | Linkage::Linkonce | Linkage::LinkonceOdr => self.code(id).is_some(),
            _ => true,
        })
    }

    /// The variables that the object does not define as the module does.
    pub fn variable_findings(&self) -> &[(GlobalId, Verdict)] {
        let finding = |&id: &GlobalId| Some((id, lockstep_refine::fenced(|| self.check_variable(id)).err()?));
        self.findings.get_or_init(|| self.module.order.iter().filter_map(finding).collect())
    }

    /// A function's instructions, one a line.
    pub fn listing(&self, id: GlobalId) -> String {
        let Some((section, range)) = self.code(id) else { return String::new() };
        let (mut text, mut offset) = (format!("{}:\n", self.module.globals[id].name), range.start);
        while offset < range.end {
            let (line, len) = self.disassemble(Place { section, offset }, range.start);
            text += &format!("  {line}\n");
            offset += len;
        }
        text
    }

    /// With its distance from `start`, and its length.
    pub(crate) fn disassemble(&self, place: Place, start: u64) -> (String, u64) {
        let section = &self.object.sections[place.section];
        let (inst, len) = self.backend().decode_in(&section.bytes, place.offset as usize);
        let text = inst.map_or("<unknown>".into(), |inst| self.backend().print(&inst, &Unit::default()));
        let is_its = |(offset, relocation): &(u64, Relocation)| match self.target.fixup(relocation.ty) {
            Some(Fixup::Operand { also_at: Some(distance), .. }) if offset + distance == place.offset => true,
            _ => *offset >= place.offset,
        };
        let named = self.relocations_over(place, len as u64).filter(is_its).map(|(_, relocation)| relocation).map(
            |Relocation { ty, symbol, addend }| {
                let addend = if addend == 0 { String::new() } else { format!("{addend:+}") };
                format!(" [{} {}{addend}]", self.backend().relocation_name(ty), self.object.symbols[symbol].name)
            },
        );
        (format!("{:x}: {text}{}", place.offset.wrapping_sub(start), named.collect::<String>()), len as u64)
    }

    pub(crate) fn backend(&self) -> &dyn Backend {
        self.target.backend()
    }

    pub(crate) fn word_bits(&self) -> u32 {
        self.backend().word_bits()
    }

    pub(crate) fn code_tag(&self) -> u64 {
        self.backend().platform().code_tag
    }

    /// The section and the bytes of a function. One without a size goes on to the next.
    pub(crate) fn code(&self, id: GlobalId) -> Option<(usize, Range<u64>)> {
        let symbol = self.symbols.of(&self.object, id).filter(|symbol| symbol.tag == self.code_tag())?;
        let start = symbol.place()?;
        let section = Some(&self.object.sections[start.section]).filter(|section| section.is_code)?;
        let next = self.symbols.within(Place { offset: start.offset + 1, ..start }, u64::MAX).next();
        let len = if symbol.size > 0 { symbol.size } else { next.map_or(u64::MAX, |(_, distance)| distance + 1) };
        Some((start.section, start.offset..start.offset.saturating_add(len).min(section.bytes.len() as u64)))
    }

    /// Whether a place is in a function that the compiler made of code that several share.
    pub(crate) fn is_outlined(&self, place: Place) -> bool {
        let holds = |symbol: &Symbol| {
            symbol.place().is_some_and(|start| {
                start.section == place.section
                    && place.offset.wrapping_sub(start.offset) < symbol.size
                    && !symbol.is_weak
            })
        };
        self.symbols.holder(&self.object, place).is_none()
            && place.offset < self.object.sections[place.section].bytes.len() as u64
            && self.object.symbols.iter().any(holds)
    }

    pub(crate) fn is_defined(&self, id: GlobalId) -> bool {
        self.symbols.of(&self.object, id).is_some_and(|symbol| symbol.definition != Definition::Elsewhere)
    }

    /// Those that have a meaning.
    pub(crate) fn relocations_at(&self, place: Place) -> impl Iterator<Item = Relocation> {
        let all = self.object.sections[place.section].relocations.get(&place.offset).into_iter().flatten();
        all.copied().filter(|relocation| self.target.fixup(relocation.ty) != Some(Fixup::Hint))
    }

    /// Those that may change any of the `len` bytes at a place, each with its offset in the section.
    pub(crate) fn relocations_over(&self, start: Place, len: u64) -> impl Iterator<Item = (u64, Relocation)> {
        let near = start.offset.saturating_sub(MAX_RELOCATION_LEN)..start.offset.saturating_add(len);
        let offsets = self.object.sections[start.section].relocations.range(near).map(|(&offset, _)| offset);
        let all =
            offsets.flat_map(move |offset| self.relocations_at(Place { offset, ..start }).map(move |it| (offset, it)));
        all.filter(move |(offset, relocation)| {
            let covered = match self.target.fixup(relocation.ty) {
                Some(Fixup::Datum { len } | Fixup::Term { len, .. } | Fixup::Field { len, .. }) => len.into(),
                Some(Fixup::Literal { .. }) => (self.word_bits() / 8).into(),
                Some(Fixup::Operand { also_at, .. }) => also_at.unwrap_or(0) + MAX_OPERAND_LEN,
                _ => MAX_RELOCATION_LEN,
            };
            len > 0 && start.offset < offset.saturating_add(covered)
        })
    }

    pub(crate) fn resolve(&self, relocation: &Relocation) -> Fallible<(Origin, i64)> {
        let (origin, addend) = self.symbols.resolve(self.module, &self.object, relocation.symbol, relocation.addend)?;
        let symbol = &self.object.symbols[relocation.symbol];
        let is_function = matches!(origin, Origin::Global(id) if self.module.globals[id].function().is_some());
        // Linkers differ on whether they add the tag or only set it.
        if (is_function && relocation.addend as u64 & self.code_tag() != 0)
            || (is_function && symbol.place().is_some() && symbol.tag != self.code_tag())
            || relocation.addend as u64 & symbol.tag != 0
        {
            return Err(format!("an address in `{}` that is not seen to be of Thumb code", symbol.name));
        }
        Ok((origin, addend))
    }

    /// Names an address by the function that starts there, or by the variable that it is in if several share a symbol.
    pub(crate) fn as_global(&self, address: (Origin, i64)) -> (Origin, i64) {
        let is_bound = |id: GlobalId| !self.module.globals[id].linkage.is_interposable();
        let found = match address {
            (Origin::Code(section), offset) => self
                .symbols
                .at(Place { section, offset: (offset as u64).wrapping_sub(self.code_tag()) })
                .map(|id| (id, 0)),
            (Origin::Global(id), offset @ 0..) if is_bound(id) && self.module.globals[id].variable().is_some() => {
                let start = self.symbols.of(&self.object, id).and_then(|symbol| symbol.place());
                start.and_then(|start| {
                    self.symbols
                        .holder(&self.object, Place { offset: start.offset.checked_add(offset as u64)?, ..start })
                })
            }
            _ => None,
        };
        found.filter(|&(id, _)| is_bound(id)).map_or(address, |(id, offset)| (Origin::Global(id), offset as i64))
    }
}
