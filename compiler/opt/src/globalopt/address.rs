//! Offsets from the start of an object: a constant, plus indices that are known only when the program runs.

use super::program::{Program, Site};
use lockstep_bits::Bits;
use lockstep_ir::{
    BinaryOp, CastOp, Constant, ConstantExpr, ConstantKind, Flags, GlobalId, Instruction, Module, Opcode, Operand,
    Type, Value,
};
use lockstep_rules::{has_known_layout, number};
use std::{ops::Range, sync::Arc};

const MAX_TERMS: usize = 4;

#[derive(Clone, Default)]
pub struct Offset {
    pub bytes: i64,
    pub terms: Vec<Term>,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub index: Value,
    pub scale: u64,
    /// The product and the sum do not wrap around.
    pub is_exact: bool,
}

impl Offset {
    pub fn constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.bytes)
    }

    /// After a `getelementptr` with these indices, or a cast that keeps the address.
    pub fn after(&self, module: &Module, opcode: &Opcode, flags: Flags, indices: &[Operand]) -> Option<Self> {
        let mut ty = match opcode {
            Opcode::GetElementPtr(ty) if has_known_layout(module) => ty,
            Opcode::Cast(CastOp::Bitcast) | Opcode::Call(_) => return Some(self.clone()),
            _ => return None,
        };
        let mut moved = self.clone();
        for (depth, index) in indices.iter().enumerate() {
            let known = number(module, index).and_then(|bits| i64::try_from(bits.to_signed()).ok());
            let (count, scale) = match ty {
                Type::Struct(structure) if depth > 0 => {
                    ty = structure.fields.get(known? as usize)?;
                    (Some(1), module.layout.field_offset(structure, known? as usize)?)
                }
                Type::Vector(_) if depth > 0 => return None,
                _ => {
                    ty = if depth > 0 { ty.member(0)? } else { ty };
                    (known, module.layout.alloc_size(ty)?)
                }
            };
            match (count, index) {
                (Some(count), _) => {
                    moved.bytes = moved.bytes.checked_add(count.checked_mul(scale.try_into().ok()?)?)?
                }
                (None, &Operand::Local(index)) if moved.terms.len() < MAX_TERMS && scale > 0 => {
                    moved.terms.push(Term { index, scale, is_exact: flags.contains(Flags::INBOUNDS) })
                }
                _ => return None,
            }
        }
        Some(moved)
    }

    /// The largest power of two that divides it and `align`, whatever the indices are.
    pub fn alignment(&self, align: u64) -> u64 {
        1 << self.terms.iter().fold(align | self.bytes as u64, |bits, term| bits | term.scale).trailing_zeros()
    }
}

/// The global that a constant pointer points into, and where if that is known.
pub fn locate(module: &Module, pointer: &Constant) -> Option<(GlobalId, Option<Offset>)> {
    match (&pointer.kind, &pointer.ty) {
        (ConstantKind::Global(id), _) => Some((*id, Some(Offset::default()))),
        (ConstantKind::Expr(expr), Type::Ptr(_)) => {
            let (base, indices) = expr.operands.split_first()?;
            let keeps_object =
                matches!(base.ty, Type::Ptr(_)) && indices.iter().all(|it| module.globals_in(it).is_empty());
            let (id, offset) = locate(module, keeps_object.then_some(base)?)?;
            let indices: Vec<_> = indices.iter().cloned().map(Operand::from).collect();
            Some((id, offset.and_then(|offset| offset.after(module, &expr.opcode, expr.flags, &indices))))
        }
        _ => None,
    }
}

pub fn integer(ty: &Type, value: i64) -> Constant {
    ConstantKind::Bits(Bits::from_i64(ty.number_width().expect("an integer type"), value)).of(ty)
}

pub fn constant_expression(opcode: Opcode, ty: &Type, operands: Vec<Constant>) -> Constant {
    ConstantKind::Expr(Arc::new(ConstantExpr { opcode, flags: Flags::empty(), operands, in_range: None })).of(ty)
}

pub fn symbol(module: &Module, id: GlobalId) -> Constant {
    ConstantKind::Global(id).of(&Type::Ptr(module.globals[id].address_space))
}

pub fn displaced(pointer: Constant, bytes: i64) -> Constant {
    let ty = pointer.ty.clone();
    match bytes {
        0 => pointer,
        _ => {
            constant_expression(Opcode::GetElementPtr(Type::Int(8)), &ty, vec![pointer, integer(&Type::Int(64), bytes)])
        }
    }
}

impl Program<'_> {
    /// Computes `base + offset` before an instruction.
    pub fn address(&mut self, base: Operand, offset: &Offset, before: Site) -> Operand {
        let ty = self.code(before.function).body.type_of(&base).clone();
        let mut step = |base, element, index| {
            let instruction = Instruction::new(Opcode::GetElementPtr(element), ty.clone(), vec![base, index]);
            Operand::Local(self.insert(instruction, before))
        };
        let start = match base {
            Operand::Constant(base) => displaced(base, offset.bytes).into(),
            _ if offset.bytes == 0 => base,
            _ => step(base, Type::Int(8), integer(&Type::Int(64), offset.bytes).into()),
        };
        offset
            .terms
            .iter()
            .fold(start, |base, term| step(base, Type::array(Type::Int(8), term.scale), term.index.into()))
    }

    /// The bytes that an access of this size may touch, if each index is bounded.
    pub fn reach(&self, function: GlobalId, offset: &Offset, size: u64) -> Option<Range<u64>> {
        let start = u64::try_from(offset.bytes).ok()?;
        let extend =
            |end: u64, term: &Term| end.checked_add(self.greatest(function, term.index)?.checked_mul(term.scale)?);
        Some(start..offset.terms.iter().try_fold(start.checked_add(size)?, extend)?)
    }

    /// A bound on an index that is never negative.
    pub fn greatest(&self, function: GlobalId, index: Value) -> Option<u64> {
        let body = &self.code(function).body;
        let masked = |instruction: &Instruction| {
            let limit = number(self.module, instruction.operands.get(1)?).filter(|limit| !limit.is_negative())?;
            match instruction.opcode {
                Opcode::Binary(BinaryOp::And) => limit.to_u64(),
                Opcode::Binary(BinaryOp::URem) => limit.to_u64()?.checked_sub(1),
                _ => None,
            }
        };
        match (&body.values[index].opcode, &body.values[index].operands[..]) {
            (&Opcode::Cast(cast @ (CastOp::ZExt | CastOp::SExt)), &[Operand::Local(narrow)]) => {
                let width = body.values[narrow].ty.number_width().filter(|_| cast == CastOp::ZExt);
                masked(&body.values[narrow]).or_else(|| Bits::ones(width?).to_u64())
            }
            _ => masked(&body.values[index]),
        }
    }
}
