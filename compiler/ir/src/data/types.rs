//! Types. They are structural values, so types of different modules compare directly.

use crate::Name;
use lockstep_bits::FloatFormat;
use std::sync::Arc;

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

impl Type {
    pub const BOOL: Type = Type::Int(1);

    /// The element type of a vector; any other type itself.
    pub fn scalar(&self) -> &Type {
        match self {
            Type::Vector(vector) => &vector.element,
            _ => self,
        }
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
