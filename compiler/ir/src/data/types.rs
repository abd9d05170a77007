//! Types. They are structural values, so types of different modules compare directly.

use crate::Name;
use lockstep_bits::FloatFormat;
use rustc_hash::FxHashSet;
use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatFormat),
    /// A pointer in an address space. Typed pointers are read as opaque ones.
    Ptr(u32),
    Vector(Arc<VectorType>),
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
    Function(Arc<FunctionType>),
    X86Fp80,
    PpcFp128,
    Label,
    Metadata,
    Token,
    /// A type without a model, such as `x86_amx` or `target("spirv.Event")`, as written.
    Other(Arc<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Type,
    pub len: u32,
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    pub len: u64,
}

#[derive(Clone, Debug)]
pub struct StructType {
    /// `None` for a literal struct.
    pub name: Option<Name>,
    pub fields: Vec<Type>,
    pub packed: bool,
    /// Declared without a body; `fields` is empty.
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
}

/// Named structs can nest so that their tree is exponentially larger than their text, so each pair is compared once.
impl PartialEq for StructType {
    fn eq(&self, other: &Self) -> bool {
        same_struct(self, other, &mut FxHashSet::default())
    }
}

impl Eq for StructType {}

type StructPairs = FxHashSet<(*const StructType, *const StructType)>;

fn same_struct(a: &StructType, b: &StructType, seen: &mut StructPairs) -> bool {
    (&a.name, a.packed, a.opaque, a.fields.len()) == (&b.name, b.packed, b.opaque, b.fields.len())
        && a.fields.iter().zip(&b.fields).all(|(a, b)| same_member(a, b, seen))
}

fn same_member(a: &Type, b: &Type, seen: &mut StructPairs) -> bool {
    match (a, b) {
        (Type::Struct(a), Type::Struct(b)) => {
            Arc::ptr_eq(a, b) || !seen.insert((Arc::as_ptr(a), Arc::as_ptr(b))) || same_struct(a, b, seen)
        }
        (Type::Array(a), Type::Array(b)) => a.len == b.len && same_member(&a.element, &b.element, seen),
        _ => a == b,
    }
}

impl Hash for StructType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.name {
            Some(name) => name.hash(state),
            None => self.fields.hash(state),
        }
    }
}

impl Type {
    pub const BOOL: Type = Type::Int(1);

    /// The element type of a vector; any other type itself.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Vector(vector) => &vector.element,
            _ => self,
        }
    }

    /// The length of a vector and whether it is scalable.
    pub fn vector_shape(&self) -> Option<(u32, bool)> {
        match self {
            Type::Vector(vector) => Some((vector.len, vector.scalable)),
            _ => None,
        }
    }

    /// The width of a scalar integer or float of any format.
    pub fn number_width(&self) -> Option<u32> {
        match self {
            Type::Int(width) => Some(*width),
            Type::Float(format) => Some(format.width()),
            Type::X86Fp80 => Some(80),
            Type::PpcFp128 => Some(128),
            _ => None,
        }
    }

    /// A scalar float of any format, modelled or not.
    pub fn is_floating_point(&self) -> bool {
        matches!(self, Type::Float(_) | Type::X86Fp80 | Type::PpcFp128)
    }

    /// The type that the indices of `extractvalue` or `insertvalue` lead to, if they are in bounds.
    pub fn nested_member(&self, indices: &[u32]) -> Option<&Type> {
        indices.iter().map(|&index| u64::from(index)).try_fold(self, |ty, index| {
            ty.member(index).filter(|_| ty.vector_shape().is_none() && Some(index) < ty.member_count())
        })
    }

    /// The type of member `index` of a struct, array or vector. Only a struct's index is checked.
    pub fn member(&self, index: u64) -> Option<&Type> {
        match self {
            Type::Vector(vector) => Some(&vector.element),
            Type::Array(array) => Some(&array.element),
            Type::Struct(structure) => structure.fields.get(usize::try_from(index).ok()?),
            _ => None,
        }
    }

    /// The type with `replace` applied to it or else to its parts, down to the few levels at which it matters.
    pub fn replaced(&self, replace: &dyn Fn(&Type) -> Option<Type>) -> Type {
        self.replaced_within(4, replace)
    }

    fn replaced_within(&self, levels: u32, replace: &dyn Fn(&Type) -> Option<Type>) -> Type {
        let part = |ty: &Type| ty.replaced_within(levels - 1, replace);
        replace(self).unwrap_or_else(|| match self {
            _ if levels == 0 => self.clone(),
            Type::Vector(vector) => Type::Vector(Arc::new(VectorType { element: part(&vector.element), ..**vector })),
            Type::Array(array) => Type::Array(Arc::new(ArrayType { element: part(&array.element), ..**array })),
            Type::Struct(structure) => {
                let fields = structure.fields.iter().map(part).collect();
                Type::Struct(Arc::new(StructType { name: structure.name.clone(), fields, ..**structure }))
            }
            _ => self.clone(),
        })
    }

    /// The number of members of a struct, array or vector.
    pub fn member_count(&self) -> Option<u64> {
        match self {
            Type::Vector(vector) => Some(vector.len.into()),
            Type::Array(array) => Some(array.len),
            Type::Struct(structure) => Some(structure.fields.len() as u64),
            _ => None,
        }
    }
}
