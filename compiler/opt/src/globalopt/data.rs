//! Initialisers as trees: finding the member at an offset, and replacing members.

use super::address::{constant_expression, displaced, symbol};
use crate::fold::assemble;
use lockstep_bits::Bits;
use lockstep_ir::{
    CastOp, Constant, ConstantKind, Module, Opcode, StructType, Type,
    interpreter::Datum,
    semantics::{Lane, leaf_types},
};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

/// Finds members by offset. It lays each struct out once.
#[derive(Default)]
pub struct Members {
    /// Each keeps its struct alive, so that no other gets that address.
    offsets: FxHashMap<*const StructType, (Arc<StructType>, Option<Vec<u64>>)>,
}

pub struct Member<'t> {
    pub index: u64,
    pub ty: &'t Type,
    /// The bytes that a store of it writes.
    pub bytes: Range<u64>,
}

impl Members {
    /// The last member of a struct or an array that starts at or before the offset. It may end before it, too.
    pub fn at<'t>(&mut self, module: &Module, ty: &'t Type, offset: u64) -> Option<Member<'t>> {
        let (index, start) = match ty {
            Type::Array(array) => {
                let stride = module.layout.alloc_size(&array.element)?;
                let index = offset.checked_div(stride).filter(|&index| index < array.len)?;
                (index, index * stride)
            }
            Type::Struct(structure) => {
                let lay_out = || (structure.clone(), module.layout.field_offsets(structure));
                let offsets = self.offsets.entry(Arc::as_ptr(structure)).or_insert_with(lay_out).1.as_ref()?;
                let index = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                (index as u64, offsets[index])
            }
            _ => return None,
        };
        let ty = ty.member(index)?;
        Some(Member { index, ty, bytes: start..start.checked_add(module.layout.store_size(ty)?)? })
    }

    /// The member that has all of these bytes.
    pub fn around<'t>(&mut self, module: &Module, ty: &'t Type, bytes: &Range<u64>) -> Option<Member<'t>> {
        self.at(module, ty, bytes.start).filter(|member| bytes.start < bytes.end && bytes.end <= member.bytes.end)
    }
}

/// `zeroinitializer`, `undef` or `poison` of a type, spelled as the reader does.
pub fn uniform(kind: &ConstantKind, ty: &Type) -> Option<Constant> {
    match (kind, ty.number_width()) {
        (ConstantKind::Zero, Some(width)) => Some(ConstantKind::Bits(Bits::zero(width)).of(ty)),
        (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => Some(kind.clone().of(ty)),
        _ => None,
    }
}

pub fn member(aggregate: &Constant, index: u64) -> Option<Constant> {
    let ty = aggregate.ty.member(index)?;
    match &aggregate.kind {
        ConstantKind::Aggregate(members) => members.get(index as usize).cloned(),
        ConstantKind::Bytes(bytes) => Some(ConstantKind::Bits(Bits::new(8, bytes[index as usize].into())).of(ty)),
        kind => uniform(kind, ty),
    }
}

/// Whether an object file can hold it: plain constants, and symbols plus constants.
pub fn is_data(module: &Module, constant: &Constant) -> bool {
    match &constant.kind {
        ConstantKind::Global(id) => module.has_fixed_address(*id),
        ConstantKind::Aggregate(members) => members.iter().all(|member| is_data(module, member)),
        ConstantKind::Splat(element) => is_data(module, element),
        ConstantKind::Expr(expr) => {
            let [first, rest @ ..] = &expr.operands[..] else { return false };
            let keeps_address = match expr.opcode {
                Opcode::GetElementPtr(_) | Opcode::Binary(lockstep_ir::BinaryOp::Add) => true,
                Opcode::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast) => {
                    module.layout.store_size(&first.ty) == module.layout.store_size(&constant.ty)
                }
                _ => false,
            };
            keeps_address && is_data(module, first) && rest.iter().all(|it| matches!(it.kind, ConstantKind::Bits(_)))
        }
        ConstantKind::Other(_) => false,
        _ => true,
    }
}

pub fn from_datum(module: &Module, ty: &Type, datum: Datum) -> Option<Constant> {
    match (datum, ty) {
        (Datum::Undef, _) => Some(ConstantKind::Undef.of(ty)),
        (Datum::Lanes(lanes), _) => assemble(module, ty, &mut lanes.into_iter().map(Lane::plain)),
        (Datum::Address { symbol: id, offset }, Type::Ptr(_)) => Some(displaced(symbol(module, id), offset)),
        (Datum::Address { symbol: id, offset }, _) => {
            Some(constant_expression(Opcode::Cast(CastOp::PtrToInt), ty, vec![displaced(symbol(module, id), offset)]))
        }
    }
}

/// Whether the semantics knows the type's values.
pub fn is_modelled(ty: &Type) -> bool {
    leaf_types(ty).is_ok()
}

/// The constant with other scalars in it. Each has the indices that lead to it, from `depth` on; they are sorted.
pub fn patched(constant: &Constant, patches: &[(Vec<u64>, Constant)], depth: usize) -> Constant {
    if let [(path, scalar)] = patches
        && path.len() == depth
    {
        return scalar.clone();
    }
    let count = constant.ty.member_count().expect("an aggregate");
    let mut members: Vec<_> = (0..count).map(|index| member(constant, index).expect("a plain aggregate")).collect();
    for group in patches.chunk_by(|(a, _), (b, _)| a[depth] == b[depth]) {
        let member = &mut members[group[0].0[depth] as usize];
        *member = patched(member, group, depth + 1);
    }
    ConstantKind::Aggregate(members.into()).of(&constant.ty)
}
