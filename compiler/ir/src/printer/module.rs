//! A whole module.

use super::name::quoted;
use super::types::write_struct;
use super::{Locals, Printer, block_address, display_name, is_number, separated};
use crate::{Attribute, AttributeValue, Attributes, Module, Opcode, Type};
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Formatter};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::as_written(self);
        printer.renumber_globals();
        printer.renumber_block_addresses();
        let groups = printer.group_attributes();
        write_preamble(f, self)?;
        let mut after_variable = false;
        // LLVM declares those itself, once for each signature that they are called with.
        for &id in self.order.iter().filter(|&&id| !self.globals[id].details.implicit) {
            let is_variable = self.globals[id].function().is_none();
            if !(is_variable && after_variable) {
                writeln!(f)?;
            }
            after_variable = is_variable;
            printer.write_global(f, id)?;
        }
        if !groups.is_empty() || !self.metadata.is_empty() {
            writeln!(f)?;
        }
        for (number, group) in groups.iter().enumerate() {
            writeln!(f, "attributes #{number} = {{ {group} }}")?;
        }
        printer.write_metadata_definitions(f)
    }
}

fn write_preamble(f: &mut Formatter<'_>, module: &Module) -> fmt::Result {
    let settings = [
        ("source_filename =", module.source_filename.as_deref()),
        ("target datalayout =", module.layout.text()),
        ("target triple =", module.triple.as_deref()),
    ];
    let assembly = module.assembly.iter().map(|line| ("module asm", Some(&**line)));
    for (keyword, text) in settings.into_iter().chain(assembly) {
        text.map_or(Ok(()), |text| writeln!(f, "{keyword} {}", quoted(text)))?;
    }
    for (name, ty) in &module.named_types {
        write!(f, "%{} = type ", display_name(name))?;
        match ty {
            Type::Struct(structure) if structure.opaque => f.write_str("opaque")?,
            Type::Struct(structure) => write_struct(f, structure, &structure.fields)?,
            _ => ty.fmt(f)?,
        }
        writeln!(f)?;
    }
    module.comdats.iter().try_for_each(|(name, kind)| writeln!(f, "${} = comdat {kind}", display_name(name)))
}

/// A group spells one attribute in its own way.
fn in_group(attribute: &Attribute) -> impl Display {
    fmt::from_fn(move |f| match attribute.value {
        AttributeValue::Int(value) if attribute.name.starts_with("align") => write!(f, "{}={value}", attribute.name),
        _ => attribute.fmt(f),
    })
}

impl Printer<'_> {
    /// Numbers must rise. They are kept where they do, since globals are paired by name.
    fn renumber_globals(&mut self) {
        let mut next = 0;
        for &id in &self.module.order {
            let name = &self.module.globals[id].name;
            if name.is_empty() || is_number(name) {
                match name.parse::<u32>().map(u64::from) {
                    Ok(number) if number >= next => next = number,
                    _ => drop(self.global_numbers.insert(id, next)),
                }
                next += 1;
            }
        }
    }

    /// A `blockaddress` is kept as text, which names the block as it was written.
    fn renumber_block_addresses(&mut self) {
        for id in self.module.definitions().filter(|&id| self.module.globals[id].details.block_address_taken) {
            let global = &self.module.globals[id];
            let Some(body) = global.function().and_then(|function| function.body.as_ref()) else { continue };
            let locals = Locals::renumbered(body, false);
            for &block in &body.order {
                let old = block_address(Printer::as_written(self.module).global_name(id), body.display_block(block));
                let new = block_address(self.global_name(id), locals.block(block));
                self.block_addresses.entry(old).or_insert(new);
            }
        }
    }

    /// Numbers the lists of function attributes, and returns the text of each group.
    fn group_attributes(&mut self) -> Vec<String> {
        let (mut texts, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut note = |attributes: &Attributes| {
            if !attributes.0.is_empty() {
                self.groups.entry(&raw const *attributes.0).or_insert_with(|| {
                    let text = separated(attributes.iter().map(in_group), " ").to_string();
                    *numbers.entry(text).or_insert_with_key(|text| {
                        texts.push(text.clone());
                        texts.len() - 1
                    })
                });
            }
        };
        for global in self.module.order.iter().map(|&id| &self.module.globals[id]) {
            note(&global.details.attributes);
            let Some(function) = global.function() else { continue };
            note(&function.attributes);
            for (_, instruction) in function.body.iter().flat_map(|body| body.instructions()) {
                if let Opcode::Call(call) | Opcode::Invoke(call) = &instruction.opcode {
                    note(&call.attributes);
                }
            }
        }
        texts
    }
}
