//! The bytes of constants, as they are before linking gives each global an address.

use crate::analysis::Comparison;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    ArrayType, Body, Constant, ConstantExpr, ConstantKind, Flags, GlobalId, Module, Opcode, Operand, StructType, Type,
    semantics::constant_step,
};
use std::{ops::Range, rc::Rc, sync::Arc};

/// More bytes than this are not spelt out.
pub(super) const MAX_BYTES: u64 = 1 << 22;

#[derive(Clone, PartialEq)]
pub(super) enum Datum {
    Known(u8),
    Undef,
    Poison,
    /// This byte of an address, of an expression, or of a number that is not whole bytes.
    Part(Rc<Constant>, u64),
}

/// These bytes of the constant in memory. Padding is zero, as it is emitted.
pub(super) fn bytes(module: &Module, constant: &Constant, range: Range<u64>) -> Option<Vec<Datum>> {
    let mut data = vec![Datum::Known(0); Some(range.end - range.start).filter(|&len| len <= MAX_BYTES)? as usize];
    lay_out(module, constant, 0, &range, &mut data).map(|()| data)
}

pub(super) fn all_bytes(module: &Module, constant: &Constant) -> Option<Vec<Datum>> {
    bytes(module, constant, 0..module.layout.store_size(&constant.ty)?)
}

fn lay_out(module: &Module, constant: &Constant, start: u64, range: &Range<u64>, data: &mut [Datum]) -> Option<()> {
    let (layout, ty) = (&module.layout, &constant.ty);
    let size = layout.store_size(ty)?;
    let inside = start.max(range.start)..(start + size).min(range.end);
    let mut fill = |datum: &dyn Fn(u64) -> Datum| {
        inside.clone().for_each(|at| data[(at - range.start) as usize] = datum(at - start));
    };
    let has_whole_bytes = ty.scalar().number_width().is_none_or(|width| width.is_multiple_of(8));
    match &constant.kind {
        _ if inside.is_empty() => {}
        ConstantKind::Zero => {}
        ConstantKind::Bits(bits) if bits.is_zero() => {}
        ConstantKind::Undef => fill(&|_| Datum::Undef),
        ConstantKind::Poison => fill(&|_| Datum::Poison),
        ConstantKind::Bytes(text) => fill(&|at| Datum::Known(text[at as usize])),
        ConstantKind::Bits(bits) if u64::from(bits.width()) == 8 * size => fill(&|at| {
            let rank = if layout.is_big_endian() { size - 1 - at } else { at };
            Datum::Known(bits.extract(8 * rank as u32, 8).low_u64() as u8)
        }),
        ConstantKind::Aggregate(members) if has_whole_bytes => {
            for (index, member) in members.iter().enumerate() {
                let offset = match ty {
                    Type::Struct(structure) => layout.field_offset(structure, index)?,
                    Type::Array(_) => index as u64 * layout.alloc_size(&member.ty)?,
                    _ => index as u64 * layout.store_size(&member.ty)?,
                };
                lay_out(module, member, start + offset, range, data)?;
            }
        }
        _ => {
            let spelt = as_address(module, constant).map(|(id, offset)| address(module, id, offset));
            let whole = Rc::new(spelt.unwrap_or_else(|| constant.clone()));
            fill(&|at| Datum::Part(whole.clone(), at));
        }
    }
    Some(())
}

/// The global that a constant points into, and how far. Only if it is not poison.
pub(super) fn as_address(module: &Module, constant: &Constant) -> Option<(GlobalId, i64)> {
    match &constant.kind {
        ConstantKind::Global(id) => Some((*id, 0)),
        ConstantKind::Expr(expr) if expr.in_range.is_none() && matches!(constant.ty, Type::Ptr(_)) => {
            let operands: Vec<Operand> = expr.operands.iter().cloned().map(Operand::from).collect();
            let step = constant_step(module, &Body::default(), &expr.opcode, &operands)?;
            let (id, before) = as_address(module, &expr.operands[0])?;
            let size = module.globals[id].variable().and_then(|it| module.layout.alloc_size(&it.ty)).unwrap_or(0);
            let is_forward = |index: &Constant| !matches!(&index.kind, ConstantKind::Bits(bits) if bits.is_negative());
            let is_plain = |index: &Constant| matches!(index.kind, ConstantKind::Bits(_) | ConstantKind::Zero);
            let (after, indices) = (before.checked_add(step)?, &expr.operands[1..]);
            let stays_inside = before >= 0 && indices.iter().all(is_forward) && after as u64 <= size;
            (indices.iter().all(is_plain) && (expr.flags.is_empty() || stays_inside)).then_some((id, after))
        }
        _ => None,
    }
}

pub(super) fn address(module: &Module, id: GlobalId, offset: i64) -> Constant {
    let space = module.globals[id].address_space;
    let (ty, width) = (Type::Ptr(space), module.layout.index_width(space));
    let start = ConstantKind::Global(id).of(&ty);
    if offset == 0 {
        return start;
    }
    let operands = vec![start, ConstantKind::Bits(Bits::from_i64(width, offset)).of(&Type::Int(width))];
    let opcode = Opcode::GetElementPtr(Type::Int(8));
    ConstantKind::Expr(Arc::new(ConstantExpr { opcode, flags: Flags::empty(), operands, in_range: None })).of(&ty)
}

/// A value of this type that a load of these bytes can give, if it has a simple spelling.
pub(super) fn value(module: &Module, data: &[Datum], ty: &Type) -> Option<Constant> {
    let known = |datum: &Datum| if let Datum::Known(byte) = datum { Some(Bits::new(8, (*byte).into())) } else { None };
    let kind = match (data.first()?, ty) {
        _ if data.iter().all(|datum| *datum == Datum::Undef) => ConstantKind::Undef,
        (Datum::Part(..), _) => return whole_part(module, data).filter(|it| it.ty == *ty).cloned(),
        (_, Type::Int(_) | Type::Float(_)) => {
            let (mut bytes, width) = (data.iter().map(known).collect::<Option<Vec<_>>>()?, ty.number_width()?);
            if module.layout.is_big_endian() {
                bytes.reverse();
            }
            let bits = Some(Bits::join(&bytes)).filter(|bits| bits.width() == width || bits.is_zero())?;
            ConstantKind::Bits(bits.resize(width))
        }
        _ if data.iter().all(|datum| *datum == Datum::Known(0)) => ConstantKind::Zero,
        _ => return None,
    };
    Some(kind.of(ty))
}

fn whole_part<'d>(module: &Module, data: &'d [Datum]) -> Option<&'d Constant> {
    let Datum::Part(whole, _) = data.first()? else { return None };
    let len = module.layout.store_size(&whole.ty)?;
    (0..len).map(|at| Datum::Part(whole.clone(), at)).eq(data.iter().cloned()).then_some(whole)
}

/// An initialiser with just these bytes. `None` if they hold only some of an address.
pub(super) fn initializer(module: &Module, data: &[Datum]) -> Option<Constant> {
    let is_one_run = |a: &Datum, b: &Datum| match (a, b) {
        (Datum::Part(a, first), Datum::Part(b, second)) => a == b && first + 1 == *second,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    };
    let member = |run: &[Datum]| {
        let known = |datum: &Datum| if let Datum::Known(byte) = datum { Some(*byte) } else { None };
        let kind = match run[0] {
            Datum::Known(_) if run.iter().all(|datum| *datum == Datum::Known(0)) => ConstantKind::Zero,
            Datum::Known(_) => ConstantKind::Bytes(run.iter().filter_map(known).collect()),
            Datum::Undef => ConstantKind::Undef,
            Datum::Poison => ConstantKind::Poison,
            Datum::Part(..) => {
                return whole_part(module, run)
                    .filter(|it| module.layout.alloc_size(&it.ty) == Some(run.len() as u64))
                    .cloned();
            }
        };
        Some(kind.of(&byte_array(run.len() as u64)))
    };
    let members: Vec<_> = data.chunk_by(is_one_run).map(member).collect::<Option<_>>()?;
    let fields = members.iter().map(|member| member.ty.clone()).collect();
    let ty = Type::Struct(Arc::new(StructType { name: None, fields, packed: true, opaque: false }));
    Some(ConstantKind::Aggregate(members.into()).of(&ty))
}

/// The variable keeps its alignment, though its type changes.
pub(super) fn set_initializer(module: &mut Module, id: GlobalId, initializer: Constant) {
    let global = &mut module.globals[id];
    let variable = global.variable_mut().expect("a variable");
    let natural = module.layout.abi_align(&variable.ty);
    (variable.ty, variable.initializer) = (initializer.ty.clone(), Some(initializer));
    global.align.get_or_insert(natural);
}

pub(super) fn byte_array(len: u64) -> Type {
    Type::Array(Arc::new(ArrayType { element: Type::Int(8), len }))
}

/// Where the target's bytes first fail to refine the source's. Globals are the same if their names are.
pub(super) fn first_difference([source, target]: [&Module; 2], [old, new]: [&[Datum]; 2]) -> Option<usize> {
    old.iter().zip(new).position(|pair| match pair {
        (Datum::Poison, _) => false,
        (Datum::Undef, new) => *new == Datum::Poison,
        (Datum::Part(old, at), Datum::Part(new, other)) => {
            at != other || !Comparison::new(source, target).constants(old, new)
        }
        (old, new) => old != new,
    })
}

/// Whether it names a variable whose address differs from thread to thread.
pub(super) fn depends_on_thread(module: &Module, constant: &Constant) -> bool {
    module.globals_in(constant).iter().any(|&id| module.globals[id].details.thread_local.is_some())
}
