//! Constants.

use crate::{Flags, GlobalId, Opcode, Type};
use lockstep_bits::Bits;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConstantKind {
    /// An integer, or the bit pattern of a float.
    Bits(Bits),
    /// `null` or `zeroinitializer`.
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    /// The members of a struct, array or vector.
    Aggregate(Arc<[Constant]>),
    /// `splat (T c)`.
    Splat(Arc<Constant>),
    /// `c"..."`.
    Bytes(Arc<[u8]>),
    Expr(Arc<ConstantExpr>),
    /// A constant without a model, such as `blockaddress(...)` or `none`, as written.
    Other(Arc<str>),
}

/// An instruction on constants.
#[derive(Clone, Debug, PartialEq)]
pub struct ConstantExpr {
    pub opcode: Opcode,
    pub flags: Flags,
    pub operands: Vec<Constant>,
    /// The `inrange` of a `getelementptr`, as written.
    pub in_range: Option<Box<str>>,
}
