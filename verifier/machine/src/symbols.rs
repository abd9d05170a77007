//! Which symbol of the object is which global of the module, and what a relocation points at.

use crate::Fallible;
use lockstep_codegen::relocatable::{Definition, Object, Place, Symbol};
use lockstep_ir::{Global, GlobalId, Linkage, Module};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// How compilers spell the symbol of a private global: LLVM, and Lockstep.
const PRIVATE_PREFIXES: [&str; 2] = [".L", ".L."];

/// What an address is counted from. The linker may move each of these on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Global(GlobalId),
    /// The start of a section of code.
    Code(usize),
    /// Read-only data that the compiler made, such as a constant pool or a jump table.
    Pool(Place),
    /// A symbol that neither the module nor the object defines.
    Foreign(usize),
}

pub(crate) struct Symbols {
    globals: FxHashMap<usize, GlobalId>,
    symbols: FxHashMap<GlobalId, usize>,
    /// The globals that the object defines. Of two at one place, one that is no alias.
    placed: BTreeMap<Place, GlobalId>,
    labels: BTreeSet<Place>,
    literal_prefix: Option<&'static str>,
}

impl Symbols {
    pub fn new(module: &Module, object: &Object, literal_prefix: Option<&'static str>) -> Self {
        let named = object.symbols.iter().enumerate().filter(|(_, symbol)| !symbol.is_section);
        let by_name: FxHashMap<_, _> = named.map(|(index, symbol)| (&*symbol.name, index)).collect();
        let matches = |(scheme, prefix): (usize, &str)| {
            let mut unnamed = 0;
            let find = |&id: &GlobalId| {
                let global = &module.globals[id];
                // LLVM counts the globals without a name from 1.
                unnamed += usize::from(is_unnamed(global));
                Some((id, *by_name.get(&*symbol_name(global, prefix, (scheme == 0).then_some(unnamed)))?))
            };
            module.order.iter().filter_map(find).collect::<Vec<_>>()
        };
        let pairs = PRIVATE_PREFIXES.into_iter().enumerate().map(matches).max_by_key(Vec::len).unwrap_or_default();
        let mut placed = BTreeMap::new();
        for &(id, symbol) in &pairs {
            let global = &module.globals[id];
            if let Some(place) = object.symbols[symbol].place()
                && (global.function().is_some() || global.variable().is_some())
            {
                placed.insert(place, id);
            }
        }
        Self {
            globals: pairs.iter().map(|&(id, symbol)| (symbol, id)).collect(),
            symbols: pairs.into_iter().collect(),
            placed,
            literal_prefix,
            labels: object.symbols.iter().filter_map(Symbol::place).collect(),
        }
    }

    pub fn of<'o>(&self, object: &'o Object, id: GlobalId) -> Option<&'o Symbol> {
        Some(&object.symbols[*self.symbols.get(&id)?])
    }

    pub fn at(&self, place: Place) -> Option<GlobalId> {
        self.placed.get(&place).copied()
    }

    /// The global that a place is in, and how far in.
    pub fn holder(&self, object: &Object, place: Place) -> Option<(GlobalId, u64)> {
        let (start, &id) =
            self.placed.range(..=place).next_back().filter(|(start, _)| start.section == place.section)?;
        let distance = place.offset - start.offset;
        (distance < self.of(object, id)?.size.max(1)).then_some((id, distance))
    }

    /// The globals that start in the `len` bytes at a place, each with its distance from there.
    pub fn within(&self, start: Place, len: u64) -> impl Iterator<Item = (GlobalId, u64)> {
        let end = Place { offset: start.offset.saturating_add(len), ..start };
        self.placed.range(start..end).map(move |(place, &id)| (id, place.offset - start.offset))
    }

    /// How many bytes there are from a place to the next label.
    pub fn pool_len(&self, object: &Object, start: Place) -> u64 {
        let next = self.labels.range(Place { offset: start.offset + 1, ..start }..).next();
        let end = next.filter(|next| next.section == start.section).map(|next| next.offset);
        end.unwrap_or(object.sections[start.section].len) - start.offset
    }

    /// A symbol plus an addend, as a distance from an origin.
    pub fn resolve(&self, module: &Module, object: &Object, index: usize, addend: i64) -> Fallible<(Origin, i64)> {
        let symbol = &object.symbols[index];
        if let Some(&id) = self.globals.get(&index) {
            return match symbol.definition {
                Definition::Elsewhere if module.globals[id].linkage.is_local() => {
                    Err(format!("the local symbol `{}`, which the object does not define", symbol.name))
                }
                _ => Ok((Origin::Global(id), addend)),
            };
        }
        let unknown = || format!("the symbol `{}`, which is not in the module", symbol.name);
        let (label, section) = match symbol.definition {
            Definition::Elsewhere => return Ok((Origin::Foreign(index), addend)),
            Definition::At(place) if !symbol.is_weak => (place, &object.sections[place.section]),
            _ => return Err(unknown()),
        };
        if section.is_code {
            return Ok((Origin::Code(label.section), addend.wrapping_add_unsigned(label.offset + symbol.tag)));
        }
        let moved = label.offset.checked_add_signed(addend).filter(|&offset| symbol.is_section && offset < section.len);
        let (place, addend) = moved.map_or((label, addend), |offset| (Place { offset, ..label }, 0));
        let is_literal = self.literal_prefix.is_some_and(|prefix| symbol.name.starts_with(prefix));
        match self.holder(object, place) {
            // A label is bound here, where linking may bind the global's own name to another definition.
            Some((id, _)) if module.globals[id].linkage.is_interposable() => Err(unknown()),
            Some((id, distance)) => Ok((Origin::Global(id), addend.wrapping_add_unsigned(distance))),
            None if (section.is_writable && !is_literal) || place.offset > section.len => Err(unknown()),
            None => Ok((Origin::Pool(place), addend)),
        }
    }
}

fn is_unnamed(global: &Global) -> bool {
    global.name.bytes().all(|byte| byte.is_ascii_digit())
}

/// `number` takes the place of the digits of a global without a name.
fn symbol_name(global: &Global, private_prefix: &str, number: Option<usize>) -> String {
    let name = global.name.replace("\\5C", "\\");
    let prefix = if global.linkage == Linkage::Private { private_prefix } else { "" };
    match number {
        Some(number) if is_unnamed(global) => format!("{prefix}__unnamed_{number}"),
        None if is_unnamed(global) && prefix.is_empty() => format!("__unnamed_{name}"),
        _ => format!("{prefix}{}", name.trim_start_matches('\u{1}')),
    }
}
