//! The data layout: the size and alignment of each type.

use crate::{Name, StructType, Type};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Two layouts are equal when they give every program the same meaning. How their strings are spelled, name
/// mangling, native integer widths and the natural stack alignment do not count.
#[derive(Clone, Debug, Default)]
pub struct DataLayout {
    pub(super) rules: Rules,
    pub(super) text: Option<Name>,
    /// For `addrspace("name")`.
    pub(super) space_names: Vec<(String, u32)>,
}

/// Kept free of entries that change nothing, so that equal meanings are equal values.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rules {
    pub big_endian: bool,
    /// For address space 0, and any that is not in `other_pointers`.
    pub pointer: Pointer,
    pub other_pointers: BTreeMap<u32, Pointer>,
    /// Each entry covers the widths up to its own; the last is for `u32::MAX`.
    pub integers: BTreeMap<u32, Alignment>,
    pub floats: BTreeMap<u32, Alignment>,
    pub vectors: BTreeMap<u32, Alignment>,
    pub aggregate: Alignment,
    /// The alignment of function pointers, and whether the function's own adds to it.
    pub function: Option<(u64, bool)>,
    pub program_space: u32,
    pub global_space: u32,
    pub alloca_space: u32,
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Alignment {
    pub abi: u64,
    pub preferred: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pointer {
    pub width: u32,
    pub index_width: u32,
    pub align: Alignment,
    pub unstable: bool,
    pub external_state: bool,
}

impl Alignment {
    pub(super) fn natural(bits: u64) -> Self {
        let bytes = bits.div_ceil(8).next_power_of_two();
        Self { abi: bytes, preferred: bytes }
    }
}

impl Default for Rules {
    fn default() -> Self {
        let narrow = [8, 16, 32].map(|width| (width, Alignment::natural(width.into())));
        let align = Alignment::natural(64);
        Self {
            big_endian: false,
            pointer: Pointer { width: 64, index_width: 64, align, unstable: false, external_state: false },
            other_pointers: BTreeMap::new(),
            integers: narrow.into_iter().chain([(u32::MAX, Alignment { abi: 4, preferred: 8 })]).collect(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            aggregate: Alignment { abi: 1, preferred: 8 },
            function: None,
            program_space: 0,
            global_space: 0,
            alloca_space: 0,
        }
    }
}

impl Rules {
    pub(super) fn pointer(&self, space: u32) -> Pointer {
        *self.other_pointers.get(&space).unwrap_or(&self.pointer)
    }
}

impl PartialEq for DataLayout {
    fn eq(&self, other: &Self) -> bool {
        self.rules == other.rules
    }
}

impl DataLayout {
    /// False for a module without a `target datalayout` line. It has LLVM's defaults here, whereas `opt` and `llc`
    /// take the layout of its target triple.
    pub fn is_specified(&self) -> bool {
        self.text.is_some()
    }

    /// The string as written.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    pub fn is_big_endian(&self) -> bool {
        self.rules.big_endian
    }

    /// In bits.
    pub fn pointer_width(&self, space: u32) -> u32 {
        self.rules.pointer(space).width
    }

    /// In bits.
    pub fn index_width(&self, space: u32) -> u32 {
        self.rules.pointer(space).index_width
    }

    /// False for a space that is non-integral, unstable or has external state.
    pub fn is_integral(&self, space: u32) -> bool {
        let pointer = self.rules.pointer(space);
        !pointer.unstable && !pointer.external_state
    }

    /// The address space of functions that do not name one.
    pub fn program_space(&self) -> u32 {
        self.rules.program_space
    }

    /// The address space that `addrspace("name")` stands for.
    pub fn named_space(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.rules.alloca_space),
            "G" => Some(self.rules.global_space),
            "P" => Some(self.rules.program_space),
            _ => self.space_names.iter().find(|(known, _)| known == name).map(|&(_, space)| space),
        }
    }

    /// The bytes that a store writes; `None` for a type without a fixed size, or one that overflows.
    pub fn store_size(&self, ty: &Type) -> Option<u64> {
        self.measurer().measure(ty).store_size
    }

    /// The distance between array elements; `None` as for `store_size`.
    pub fn alloc_size(&self, ty: &Type) -> Option<u64> {
        self.measurer().measure(ty).alloc_size()
    }

    /// In bytes.
    pub fn abi_align(&self, ty: &Type) -> u64 {
        self.measurer().measure(ty).align.abi
    }

    /// In bytes.
    pub fn preferred_align(&self, ty: &Type) -> u64 {
        self.measurer().measure(ty).align.preferred
    }

    /// In bytes; `None` if there is no such field, or one before it has no fixed size.
    pub fn field_offset(&self, structure: &StructType, index: usize) -> Option<u64> {
        let mut measurer = self.measurer();
        let field = measurer.measure(structure.fields.get(index)?);
        let (end, _) = measurer.lay_out(&structure.fields[..index], structure.packed);
        end?.checked_next_multiple_of(field.field_align(structure.packed))
    }

    /// The offsets of all fields, in one sweep.
    pub fn field_offsets(&self, structure: &StructType) -> Option<Vec<u64>> {
        let (mut measurer, mut end) = (self.measurer(), 0_u64);
        let place = |field| {
            let field = measurer.measure(field);
            let offset = end.checked_next_multiple_of(field.field_align(structure.packed))?;
            end = offset.checked_add(field.alloc_size()?)?;
            Some(offset)
        };
        structure.fields.iter().map(place).collect()
    }

    fn measurer(&self) -> Measurer<'_> {
        Measurer { rules: &self.rules, structs: FxHashMap::default() }
    }
}

#[derive(Clone, Copy)]
struct Measure {
    store_size: Option<u64>,
    align: Alignment,
}

impl Measure {
    fn alloc_size(self) -> Option<u64> {
        self.store_size?.checked_next_multiple_of(self.align.abi)
    }

    fn field_align(self, packed: bool) -> u64 {
        if packed { 1 } else { self.align.abi }
    }
}

/// Measures each struct once, however often it is nested.
struct Measurer<'a> {
    rules: &'a Rules,
    structs: FxHashMap<*const StructType, Measure>,
}

impl Measurer<'_> {
    fn scalar_width(&self, ty: &Type) -> Option<u32> {
        match ty {
            Type::Ptr(space) => Some(self.rules.pointer(*space).width),
            _ => ty.number_width(),
        }
    }

    fn measure(&mut self, ty: &Type) -> Measure {
        let lanes = ty.vector_shape().map_or(1, |(len, _)| u64::from(len));
        let bits = self.scalar_width(ty.scalar()).map(|width| u64::from(width) * lanes);
        let natural = Alignment::natural(bits.unwrap_or(8));
        let listed = |table: &BTreeMap<u32, Alignment>| table.get(&u32::try_from(bits?).ok()?).copied();
        let align = match ty {
            Type::Int(width) => self.rules.integers.range(width..).next().map_or(natural, |(_, align)| *align),
            Type::Ptr(space) => self.rules.pointer(*space).align,
            Type::Vector(_) => listed(&self.rules.vectors).unwrap_or(natural),
            Type::Array(array) => {
                let element = self.measure(&array.element);
                let store_size = element.alloc_size().and_then(|size| size.checked_mul(array.len));
                return Measure { store_size, align: element.align };
            }
            Type::Struct(structure) => return self.measure_struct(structure),
            _ => listed(&self.rules.floats).unwrap_or(natural),
        };
        let fixed = !matches!(ty.vector_shape(), Some((_, true)));
        Measure { store_size: bits.filter(|_| fixed).map(|bits| bits.div_ceil(8)), align }
    }

    fn measure_struct(&mut self, structure: &StructType) -> Measure {
        if let Some(&known) = self.structs.get(&&raw const *structure) {
            return known;
        }
        let (end, align) = self.lay_out(&structure.fields, structure.packed);
        let Alignment { abi, preferred } = self.rules.aggregate;
        let measure = Measure {
            store_size: end.filter(|_| !structure.opaque).and_then(|end| end.checked_next_multiple_of(align)),
            align: Alignment {
                abi: if structure.packed { 1 } else { abi.max(align) },
                preferred: preferred.max(align),
            },
        };
        self.structs.insert(structure, measure);
        measure
    }

    /// Where the last field ends, and the strictest alignment among the fields.
    fn lay_out(&mut self, fields: &[Type], packed: bool) -> (Option<u64>, u64) {
        fields.iter().fold((Some(0), 1), |(end, strictest), field| {
            let field = self.measure(field);
            let align = field.field_align(packed);
            let end = end.and_then(|end| end.checked_next_multiple_of(align)?.checked_add(field.alloc_size()?));
            (end, strictest.max(align))
        })
    }
}
