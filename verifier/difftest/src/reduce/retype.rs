//! Changing a type throughout a function.

use lockstep_bits::{Bits, FloatOp, Op, Word};
use lockstep_ir::{
    Attributes, Constant, ConstantKind, Function, Instruction, Module, Opcode, Operand, StructType, Type,
};

/// `change` maps scalars and vectors. `None` if an instruction or a constant cannot follow.
pub(super) fn retype(module: &mut Module, function: &mut Function, change: &dyn Fn(&Type) -> Type) -> Option<()> {
    let body = function.body.as_mut().expect("a definition");
    let old = body.clone();
    for instruction in body.values.values_mut() {
        instruction.ty = new_type(&instruction.ty, change);
    }
    for (&param, attributes) in body.params.iter().zip(&mut function.param_attributes) {
        if body.values[param].ty.scalar() != old.values[param].ty.scalar() {
            *attributes = Attributes::default();
        }
    }
    for (value, before) in old.instructions() {
        let mut after = body.values[value].clone();
        for operand in &mut after.operands {
            if let Operand::Constant(constant) = operand {
                *constant = new_constant(constant, &new_type(&constant.ty, change))?;
            }
        }
        let keeps_types = before.ty == after.ty
            && before.operands.iter().zip(&after.operands).all(|(a, b)| old.type_of(a) == body.type_of(b));
        if let (Opcode::Call(_), false) = (&after.opcode, keeps_types) {
            let callee = &module.globals[lockstep_ir::semantics::called_global(before)?].name;
            let types: Vec<_> =
                before.operands[1..].iter().map(|operand| old.type_of(operand)).chain([&before.ty]).collect();
            let respell = |part: &str| {
                let mut spelled = types.iter().filter(|ty| ty.suffix() == part);
                spelled.next().map_or_else(|| part.into(), |ty| new_type(ty, change).suffix())
            };
            let name = callee.split('.').map(respell).collect::<Vec<_>>().join(".");
            // The length of a `memcpy` reads best as it is.
            if name == **callee || before.ty == Type::Void {
                return None;
            }
            let call = module.call(body, &name, after.ty, after.operands.split_off(1));
            after = Instruction { flags: after.flags, name: after.name, ..call };
        }
        body.values[value] = after;
    }
    Some(())
}

fn new_type(ty: &Type, change: &dyn Fn(&Type) -> Type) -> Type {
    match ty {
        Type::Struct(pair) if pair.name.is_none() => {
            Type::Struct(StructType { fields: pair.fields.iter().map(change).collect(), ..(**pair).clone() }.into())
        }
        _ => change(ty),
    }
}

/// The extremes of the signed order stay extremes, and the top bit's position stays that.
fn new_constant(constant: &Constant, ty: &Type) -> Option<Constant> {
    let kind = match (&constant.kind, ty) {
        _ if constant.ty == *ty => constant.kind.clone(),
        (ConstantKind::Bits(bits), &Type::Int(width)) => {
            let landmarks =
                |width| [Bits::signed_min(width), Bits::signed_max(width), Bits::new(width, (width - 1).into())];
            let landmark = landmarks(bits.width()).into_iter().zip(landmarks(width)).find(|(old, _)| old == bits);
            ConstantKind::Bits(landmark.map_or_else(|| bits.resize(width), |(_, new)| new))
        }
        (ConstantKind::Bits(bits), &Type::Float(to)) => {
            let Type::Float(from) = constant.ty else { return None };
            ConstantKind::Bits(Op::Float(FloatOp::Convert { from, to }).eval(&[bits]))
        }
        (ConstantKind::Splat(lane), Type::Vector(_)) => ConstantKind::Splat(new_constant(lane, ty.scalar())?.into()),
        (ConstantKind::Aggregate(lanes), Type::Vector(_)) => {
            ConstantKind::Aggregate(lanes.iter().map(|lane| new_constant(lane, ty.scalar())).collect::<Option<_>>()?)
        }
        (ConstantKind::Splat(lane), _) => return new_constant(lane, ty),
        (ConstantKind::Aggregate(lanes), Type::Int(_) | Type::Float(_)) => return new_constant(lanes.first()?, ty),
        (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => constant.kind.clone(),
        _ => return None,
    };
    Some(kind.of(ty))
}
