//! The objects that one function makes: on its stack, as copies of its parameters, and by calling allocators.

use super::{Allocator, Maker, Object, ObjectKind, Reach, pointers::PointerUses, returns_fresh_memory};
use crate::{Side, Verdict};
use lockstep_ir::{AttributeValue, Constant, ConstantKind, Opcode, Operand, Type, Value, semantics::Plan};
use std::cell::LazyCell;

/// What `malloc` and `new` align an object to on any target, if it is at least as large.
const HEAP_ALIGN: u64 = 8;

pub(super) fn local_objects(plan: &Plan<'_>, side: Side) -> Result<Vec<(Value, Object)>, Verdict> {
    let (body, layout) = (plan.body, &plan.module.layout);
    let uses = LazyCell::new(|| PointerUses::new(plan));
    let has_lifetimes = LazyCell::new(|| {
        body.instructions()
            .any(|(_, it)| plan.module.called_intrinsic(it).is_some_and(|name| name.starts_with("lifetime.")))
    });
    let object = |value: Value, kind, size: Option<u64>, align, maker| {
        let Type::Ptr(space) = body.values[value].ty else { unreachable!("an object is made as a pointer") };
        let size = size.filter(|size| size.leading_zeros() + layout.index_width(space) > u64::BITS);
        let is_seen = kind == ObjectKind::Fresh || uses.escaping.contains(&value);
        let object = Object {
            name: format!("%{}", body.values[value].name.as_deref().unwrap_or("local")),
            kind,
            reach: if is_seen { Reach::Callees } else { Reach::Nobody },
            space,
            size: size.unwrap_or(0),
            may_be_larger: size.is_none(),
            align,
            stands_apart: kind == ObjectKind::Stack && !*has_lifetimes,
            on_both_sides: false,
            initialized_by: [None; 2],
            maker,
            side,
            anchor: None,
            privacy: None,
        };
        (value, object)
    };
    let product = |first: Option<u64>, factors: &mut dyn Iterator<Item = &Operand>| {
        let mut all = first;
        for factor in factors {
            let Operand::Constant(Constant { kind: ConstantKind::Bits(factor), .. }) = factor else { return None };
            all = all?.checked_mul(factor.to_u64()?);
        }
        all
    };

    let mut objects = Vec::new();
    for (index, (&param, attributes)) in body.params.iter().zip(&plan.function.param_attributes).enumerate() {
        if let (Some(AttributeValue::Type(pointee)), Type::Ptr(_)) = (attributes.get("byval"), &body.values[param].ty) {
            let align = attributes.int("align").unwrap_or(1);
            objects.push(object(param, ObjectKind::Stack, layout.alloc_size(pointee), align, Maker::Param(index)));
        }
    }
    for &block in &plan.loops.order {
        for &value in &body.blocks[block].instructions {
            let instruction = &body.values[value];
            match (&instruction.opcode, plan.loops.innermost(block)) {
                (Opcode::Alloca { .. }, Some(_)) => return Err(Verdict::Unsupported("alloca in a loop".into())),
                (Opcode::Alloca { element, align }, None) => {
                    let size = product(layout.alloc_size(element), &mut instruction.operands.iter());
                    let align = align.unwrap_or_else(|| layout.preferred_align(element));
                    objects.push(object(value, ObjectKind::Stack, size, align, Maker::Other));
                }
                (Opcode::Call(_), None) if instruction.ty == Type::Ptr(0) => {
                    if let Some(allocator) = Allocator::of(plan, instruction).filter(|it| !it.factors.is_empty()) {
                        let size = product(Some(1), &mut allocator.factors.iter().map(|&at| &instruction.operands[at]));
                        let is_standard = ["malloc", "_Znwm"].contains(&allocator.family) && allocator.align.is_none();
                        let align =
                            size.filter(|_| is_standard).map_or(1, |size| 1 << size.clamp(1, HEAP_ALIGN).ilog2());
                        objects.push(object(
                            value,
                            ObjectKind::Heap,
                            size,
                            align,
                            Maker::Callee(allocator.family.into()),
                        ));
                    } else if let Some((id, _)) =
                        plan.callee(instruction).filter(|_| returns_fresh_memory(plan, instruction))
                    {
                        let maker = Maker::Callee(plan.module.globals[id].name.to_string());
                        objects.push(object(value, ObjectKind::Fresh, None, 1, maker));
                    }
                }
                _ => {}
            }
        }
    }
    Ok(objects)
}
