//! Decides whether a module is well formed: typed, in SSA form, and with sensible attributes and metadata.
//!
//! What passes can be interpreted without further checks on the number or the types of operands. Nothing is
//! promised about the signatures of intrinsics, or the inside of what has no model.

mod attribute;
mod constant;
mod control_flow;
mod dominators;
mod global;
mod instruction;
mod metadata;
mod operation;

pub use dominators::Dominators;

use crate::{Module, StructType, Type};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The largest alignment, in bytes, as in LLVM.
pub const MAX_ALIGN: u64 = 1 << 32;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    /// Where the instruction, parameter or global at fault starts in the text, in bytes.
    pub offset: u32,
    pub message: String,
}

/// Checks the globals in the order of the text, and stops at the first fault.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut verifier = Verifier { module, extents: FxHashMap::default() };
    for &id in &module.order {
        let global = &module.globals[id];
        verifier.global(global).map_err(at(global.offset))?;
        if let Some(function) = global.function()
            && let Some(body) = &function.body
        {
            control_flow::check_blocks(body, global.offset)?;
            for (_, instruction) in body.instructions() {
                verifier.instruction(function, body, instruction).map_err(at(instruction.offset))?;
            }
            control_flow::check_edges(body)?;
        }
    }
    global::check_alias_cycles(module)
}

/// A fault that is not yet located.
type Checked<T = ()> = Result<T, String>;

fn at(offset: u32) -> impl Fn(String) -> VerifyError {
    move |message| VerifyError { offset, message }
}

/// Returns the formatted message as a fault unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)*));
        }
    };
}
use require;

fn check_align(align: Option<u64>) -> Checked {
    let align = align.unwrap_or(1);
    require!(align.is_power_of_two(), "the alignment {align} is not a power of two");
    require!(align <= MAX_ALIGN, "the alignment {align} is above the limit of 2^32");
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    extents: FxHashMap<*const StructType, Extent>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Fixed,
    Scalable,
    Unsized,
}

impl Verifier<'_> {
    fn extent(&mut self, ty: &Type) -> Extent {
        match ty {
            Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token => Extent::Unsized,
            Type::Vector(vector) if vector.scalable => Extent::Scalable,
            Type::Array(array) => self.extent(&array.element),
            Type::Struct(structure) if structure.opaque => Extent::Unsized,
            Type::Struct(structure) => self.extents.get(&Arc::as_ptr(structure)).copied().unwrap_or_else(|| {
                let extent = structure.fields.iter().map(|field| self.extent(field)).max().unwrap_or(Extent::Fixed);
                self.extents.insert(Arc::as_ptr(structure), extent);
                extent
            }),
            _ => Extent::Fixed,
        }
    }

    fn check_sized(&mut self, ty: &Type, user: &str) -> Checked {
        require!(self.extent(ty) != Extent::Unsized, "{user} needs a type with a size, which `{ty}` is not");
        Ok(())
    }
}

/// The kinds of scalar that an operation or an attribute can ask for.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Integer,
    Float,
    Pointer,
}

impl Class {
    /// The class of a scalar, or of the elements of a vector.
    fn of(ty: &Type) -> Option<Class> {
        match ty.scalar() {
            Type::Int(_) => Some(Class::Integer),
            Type::Ptr(_) => Some(Class::Pointer),
            scalar => scalar.is_floating_point().then_some(Class::Float),
        }
    }

    fn plural(self) -> &'static str {
        match self {
            Class::Integer => "integers",
            Class::Float => "floats",
            Class::Pointer => "pointers",
        }
    }
}

/// Whether fast-math flags and `nofpclass` apply: floats, arrays of them, and literal structs of one such type.
fn holds_floats(ty: &Type) -> bool {
    match ty {
        Type::Array(array) => !matches!(array.element, Type::Struct(_)) && holds_floats(&array.element),
        Type::Struct(structure) if structure.name.is_none() => structure.fields.first().is_some_and(|first| {
            Class::of(first) == Some(Class::Float) && structure.fields.iter().all(|field| field == first)
        }),
        _ => Class::of(ty) == Some(Class::Float),
    }
}
