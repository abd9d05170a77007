//! The types and flags of the operations that instructions and constant expressions share.

use super::{Checked, Class, Extent, Verifier, holds_floats, require};
use crate::{BinaryOp, CastOp, Constant, ConstantKind, Flags, Opcode, Type};

/// An operand, as far as checking needs it.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub ty: &'a Type,
    pub constant: Option<&'a Constant>,
}

pub(super) fn check_flags(opcode: &Opcode, flags: Flags, result: &Type) -> Checked {
    use {BinaryOp::*, CastOp::*};
    if flags.is_empty() {
        return Ok(());
    }
    let fast_math = if holds_floats(result) { Flags::FAST } else { Flags::empty() };
    let allowed = match opcode {
        Opcode::Binary(Add | Sub | Mul | Shl) | Opcode::Cast(Trunc) => Flags::NUW | Flags::NSW,
        Opcode::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Opcode::Binary(Or) => Flags::DISJOINT,
        Opcode::Cast(ZExt | UiToFp) => Flags::NNEG,
        Opcode::ICmp(_) => Flags::SAMESIGN,
        Opcode::FloatBinary(_) | Opcode::FNeg | Opcode::FCmp(_) | Opcode::Cast(FpTrunc | FpExt) => Flags::FAST,
        Opcode::Select | Opcode::Phi => fast_math,
        Opcode::Call(_) => fast_math | Flags::TAIL_KINDS,
        Opcode::GetElementPtr(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        Opcode::Load(_) | Opcode::Store(_) => Flags::VOLATILE,
        Opcode::Alloca { .. } => Flags::INALLOCA | Flags::SWIFTERROR,
        _ => Flags::empty(),
    };
    let Some(flag) = (flags - allowed).keywords().next() else { return Ok(()) };
    Err(match opcode {
        Opcode::Select | Opcode::Phi | Opcode::Call(_) => {
            format!("`{}` of type `{result}` does not take the flag `{flag}`", opcode.mnemonic())
        }
        _ => format!("`{}` does not take the flag `{flag}`", opcode.mnemonic()),
    })
}

pub(super) fn check_type(what: &str, found: &Type, expected: &Type) -> Checked {
    require!(found == expected, "{what} has type `{found}`, but `{expected}` is expected");
    Ok(())
}

pub(super) fn wrong_count<T>(opcode: &Opcode) -> Checked<T> {
    Err(format!("`{}` has the wrong number of operands or blocks", opcode.mnemonic()))
}

fn check_class(opcode: &Opcode, ty: &Type, class: Class) -> Checked {
    require!(Class::of(ty) == Some(class), "`{}` takes {}, not `{ty}`", opcode.mnemonic(), class.plural());
    Ok(())
}

fn vector_shape(opcode: &Opcode, ty: &Type) -> Checked<(u32, bool)> {
    ty.vector_shape().ok_or_else(|| format!("`{}` takes a vector, not `{ty}`", opcode.mnemonic()))
}

fn check_lane_index(index: &Type) -> Checked {
    require!(matches!(index, Type::Int(_)), "the index must be an integer, not `{index}`");
    Ok(())
}

fn member<'a>(aggregate: &'a Type, indices: &[u32]) -> Checked<&'a Type> {
    let member = aggregate.nested_member(indices).filter(|_| !indices.is_empty());
    member.ok_or_else(|| format!("these indices lead to no member of `{aggregate}`"))
}

impl Verifier<'_> {
    pub(super) fn operation(&mut self, opcode: &Opcode, inputs: &[Input], result: &Type) -> Checked {
        let same_types = |a: &Input, b: &Input| check_type("the last operand", b.ty, a.ty);
        // The result must be of this element type and in this shape.
        let (element, shape) = match (opcode, inputs) {
            (Opcode::Binary(_) | Opcode::FloatBinary(_), [a, b]) | (Opcode::FNeg, [a @ b]) => {
                check_class(opcode, a.ty, if let Opcode::Binary(_) = opcode { Class::Integer } else { Class::Float })?;
                same_types(a, b).map(|()| split(a.ty))?
            }
            (Opcode::ICmp(_) | Opcode::FCmp(_), [a, b]) => {
                match opcode {
                    Opcode::FCmp(_) => check_class(opcode, a.ty, Class::Float)?,
                    _ if Class::of(a.ty) == Some(Class::Pointer) => {}
                    _ => check_class(opcode, a.ty, Class::Integer)?,
                }
                same_types(a, b).map(|()| (&Type::BOOL, a.ty.vector_shape()))?
            }
            (Opcode::Cast(op), [from]) => {
                require!(
                    self.can_cast(*op, from.ty, result),
                    "`{}` cannot turn `{}` into `{result}`",
                    op.keyword(),
                    from.ty
                );
                split(result)
            }
            (Opcode::Select, [condition, a, b]) => {
                let (lane, shape) = split(condition.ty);
                let fits = *lane == Type::BOOL && (shape.is_none() || shape == a.ty.vector_shape());
                require!(fits, "`{}` cannot be the condition of a `select` of `{}`", condition.ty, a.ty);
                require!(*a.ty != Type::Token, "`select` cannot choose between tokens");
                same_types(a, b).map(|()| split(a.ty))?
            }
            (Opcode::Freeze, [value]) => split(value.ty),
            (Opcode::ExtractElement, [vector, index]) => {
                vector_shape(opcode, vector.ty)?;
                check_lane_index(index.ty).map(|()| (vector.ty.scalar(), None))?
            }
            (Opcode::InsertElement, [vector, element, index]) => {
                vector_shape(opcode, vector.ty)?;
                check_type("the element", element.ty, vector.ty.scalar())?;
                check_lane_index(index.ty).map(|()| split(vector.ty))?
            }
            (Opcode::ShuffleVector, [a, b, mask]) => {
                check_type("the second vector", b.ty, a.ty)?;
                check_mask(mask, vector_shape(opcode, a.ty)?).map(|()| (a.ty.scalar(), mask.ty.vector_shape()))?
            }
            (Opcode::ExtractValue(indices), [aggregate]) => split(member(aggregate.ty, indices)?),
            (Opcode::InsertValue(indices), [aggregate, value]) => {
                check_type("the member", value.ty, member(aggregate.ty, indices)?).map(|()| split(aggregate.ty))?
            }
            (Opcode::GetElementPtr(source), [base, indices @ ..]) => {
                check_class(opcode, base.ty, Class::Pointer)?;
                self.check_indices(source, indices)?;
                let mut shapes = inputs.iter().filter_map(|input| input.ty.vector_shape());
                let shape = shapes.next();
                require!(shapes.all(|other| Some(other) == shape), "the vectors of a `getelementptr` differ in length");
                (base.ty.scalar(), shape)
            }
            _ => return wrong_count(opcode),
        };
        require!(split(result) == (element, shape), "`{}` of these operands cannot give `{result}`", opcode.mnemonic());
        Ok(())
    }

    fn can_cast(&self, op: CastOp, from: &Type, to: &Type) -> bool {
        use Class::*;
        let (from_width, to_width) = (from.scalar().number_width(), to.scalar().number_width());
        let (from_class, to_class, widths_fit) = match op {
            CastOp::Bitcast => return can_bitcast(from, to),
            CastOp::Trunc => (Integer, Integer, from_width > to_width),
            CastOp::ZExt | CastOp::SExt => (Integer, Integer, from_width < to_width),
            CastOp::FpTrunc => (Float, Float, from_width > to_width),
            CastOp::FpExt => (Float, Float, from_width < to_width),
            CastOp::FpToUi | CastOp::FpToSi => (Float, Integer, true),
            CastOp::UiToFp | CastOp::SiToFp => (Integer, Float, true),
            CastOp::PtrToInt => (Pointer, Integer, true),
            CastOp::PtrToAddr => {
                let is_address = |space| to_width == Some(self.module.layout.index_width(space));
                (Pointer, Integer, matches!(*from.scalar(), Type::Ptr(space) if is_address(space)))
            }
            CastOp::IntToPtr => (Integer, Pointer, true),
            CastOp::AddrSpaceCast => (Pointer, Pointer, from != to),
        };
        widths_fit
            && (Class::of(from), Class::of(to)) == (Some(from_class), Some(to_class))
            && from.vector_shape() == to.vector_shape()
    }

    fn check_indices(&mut self, source: &Type, indices: &[Input]) -> Checked {
        self.check_sized(source, "`getelementptr`")?;
        let scalable_struct = matches!(source, Type::Struct(_)) && self.extent(source) == Extent::Scalable;
        require!(!scalable_struct, "`getelementptr` cannot index a struct that holds scalable vectors");
        let mut ty = source;
        for (position, index) in indices.iter().enumerate() {
            require!(Class::of(index.ty) == Some(Class::Integer), "an index must be an integer, not `{}`", index.ty);
            ty = match ty {
                _ if position == 0 => ty,
                Type::Struct(_) => {
                    let fits =
                        *index.ty.scalar() == Type::Int(32) && !matches!(index.ty.vector_shape(), Some((_, true)));
                    let field = index.constant.filter(|_| fits).and_then(uniform_value);
                    let field =
                        field.ok_or_else(|| format!("an index into the struct `{ty}` must be a constant `i32`"))?;
                    ty.member(field).ok_or_else(|| format!("the struct `{ty}` has no field {field}"))?
                }
                _ => ty.member(0).ok_or_else(|| format!("there are too many indices: `{ty}` has no members"))?,
            };
        }
        Ok(())
    }
}

fn split(ty: &Type) -> (&Type, Option<(u32, bool)>) {
    (ty.scalar(), ty.vector_shape())
}

pub(super) fn can_bitcast(from: &Type, to: &Type) -> bool {
    let lanes = |ty: &Type| ty.vector_shape().unwrap_or((1, false));
    let size = |ty: &Type| match ty.scalar() {
        Type::Other(name) => Some((if **name == "x86_amx" { 8192 } else { 0 }, false)),
        Type::Token => Some((0, false)),
        scalar => scalar.number_width().map(|width| (u64::from(width) * u64::from(lanes(ty).0), lanes(ty).1)),
    };
    match from.scalar() {
        Type::Ptr(_) => from.scalar() == to.scalar() && lanes(from) == lanes(to),
        _ => size(from).is_some() && size(from) == size(to),
    }
}

/// The value of an integer, or the one that all lanes of a vector have.
pub(super) fn uniform_value(constant: &Constant) -> Option<u64> {
    match &constant.kind {
        ConstantKind::Bits(bits) => bits.to_u64(),
        ConstantKind::Zero => Some(0),
        ConstantKind::Splat(lane) => uniform_value(lane),
        ConstantKind::Aggregate(lanes) => lanes.iter().map(uniform_value).reduce(|a, b| a.filter(|_| a == b))?,
        _ => None,
    }
}

fn check_mask(mask: &Input, (len, scalable): (u32, bool)) -> Checked {
    let fits = *mask.ty.scalar() == Type::Int(32) && mask.ty.vector_shape().is_some_and(|shape| shape.1 == scalable);
    require!(fits, "the mask must be a {}vector of `i32`, not `{}`", if scalable { "scalable " } else { "" }, mask.ty);
    let mask = mask.constant.ok_or("the mask must be a constant")?;
    let lanes = match &mask.kind {
        ConstantKind::Aggregate(lanes) => lanes,
        ConstantKind::Splat(lane) => std::slice::from_ref(&**lane),
        _ => std::slice::from_ref(mask),
    };
    let last = if scalable { 0 } else { 2 * u64::from(len) - 1 };
    for lane in lanes.iter().filter(|lane| !matches!(lane.kind, ConstantKind::Undef | ConstantKind::Poison)) {
        let index = uniform_value(lane).ok_or("each lane of the mask must be a number or `poison`")?;
        require!(index <= last, "the mask picks lane {index}, but the last is {last}");
    }
    Ok(())
}
