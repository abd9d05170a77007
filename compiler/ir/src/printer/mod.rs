//! Prints IR as LLVM 22 reads it.

mod attribute;
mod constant;
mod global;
mod instruction;
mod locals;
mod metadata;
mod module;
mod name;
mod types;

pub use name::display_name;
pub(crate) use name::{is_name_character, is_number, name_of_bytes};

use crate::{Attribute, Body, Constant, GlobalId, Module, Value};
use locals::Locals;
use rustc_hash::FxHashMap;
use std::fmt::{self, Display};

impl Module {
    /// A constant without its type.
    pub fn display_constant(&self, constant: &Constant) -> impl Display {
        fmt::from_fn(move |f| Printer::as_written(self).constant(constant).fmt(f))
    }

    /// A function or another global by itself, with its attributes written out.
    pub fn display_global(&self, id: GlobalId) -> impl Display {
        fmt::from_fn(move |f| Printer::as_written(self).write_global(f, id))
    }

    /// An instruction on one line, with the names and numbers of the text and without its metadata.
    pub fn display_instruction(&self, body: &Body, value: Value) -> impl Display {
        fmt::from_fn(move |f| Printer::as_written(self).write_instruction(f, &Locals::as_written(body), value))
    }
}

/// The tables are filled only to print a whole module.
struct Printer<'a> {
    module: &'a Module,
    /// The numbered globals that cannot keep their number.
    global_numbers: FxHashMap<GlobalId, u64>,
    /// The number of the group for each list of function attributes, by its address.
    groups: FxHashMap<*const [Attribute], usize>,
    /// Each `blockaddress` that changes, since its block is renumbered.
    block_addresses: FxHashMap<String, String>,
}

impl<'a> Printer<'a> {
    fn as_written(module: &'a Module) -> Self {
        let (global_numbers, groups, block_addresses) = Default::default();
        Self { module, global_numbers, groups, block_addresses }
    }
}

pub(crate) fn block_address(function: impl Display, block: impl Display) -> String {
    format!("blockaddress({function}, {block})")
}

/// The items with `separator` between them.
fn separated<T: Display>(items: impl IntoIterator<Item = T> + Clone, separator: &str) -> impl Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            f.write_str(when(index > 0, separator))?;
            item.fmt(f)?;
        }
        Ok(())
    })
}

/// Each item with `prefix` before it.
fn prefixed<T: Display>(prefix: &str, items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| items.clone().into_iter().try_for_each(|item| write!(f, "{prefix}{item}")))
}

pub(crate) fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// ` addrspace(N)`, unless the space is the one that goes without saying.
fn address_space(space: u32, implied: u32) -> impl Display {
    fmt::from_fn(move |f| if space == implied { Ok(()) } else { write!(f, " addrspace({space})") })
}
