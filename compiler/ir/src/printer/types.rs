//! Types.

use super::{address_space, display_name, separated, when};
use crate::{FunctionType, SIMPLE_TYPES, StructType, Type};
use std::fmt::{self, Display, Formatter};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(width) => write!(f, "i{width}"),
            Type::Ptr(space) => write!(f, "ptr{}", address_space(*space, 0)),
            Type::Vector(vector) => {
                write!(f, "<{}{} x {}>", when(vector.scalable, "vscale x "), vector.len, vector.element)
            }
            Type::Array(array) => write!(f, "[{} x {}]", array.len, array.element),
            Type::Struct(structure) => match &structure.name {
                Some(name) => write!(f, "%{}", display_name(name)),
                None => write_struct(f, structure, &structure.fields),
            },
            Type::Function(function) => function.fmt(f),
            Type::Other(text) => f.write_str(text),
            _ => SIMPLE_TYPES.iter().filter(|(_, ty)| ty == self).try_for_each(|(keyword, _)| f.write_str(keyword)),
        }
    }
}

impl Display for FunctionType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.result)?;
        write_params(f, &self.params, self.variadic)
    }
}

/// The fields of a struct type or the members of a struct constant, in their brackets.
pub fn write_struct(
    f: &mut Formatter<'_>,
    structure: &StructType,
    members: impl IntoIterator<Item: Display> + Clone,
) -> fmt::Result {
    let (open, close) = if structure.packed { ("<{", "}>") } else { ("{", "}") };
    let space = when(!structure.fields.is_empty(), " ");
    write!(f, "{open}{space}{}{space}{close}", separated(members, ", "))
}

/// Parameters or arguments, in their parentheses.
pub fn write_params(
    f: &mut Formatter<'_>,
    params: impl IntoIterator<Item: Display> + Clone,
    variadic: bool,
) -> fmt::Result {
    let rest = match variadic {
        true if params.clone().into_iter().next().is_some() => ", ...",
        true => "...",
        false => "",
    };
    write!(f, "({}{rest})", separated(params, ", "))
}
