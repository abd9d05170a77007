//! Computes instructions on constants, through the IR's own semantics.

use crate::editor::Editor;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    CastOp, Constant, ConstantKind, Flags, Instruction, Module, Opcode, Operand, Type,
    semantics::{Folder, Lane, Lanes, Semantics},
};
use lockstep_rules::{Head, has_known_layout, number, splat};
use std::sync::Arc;

/// Whether `test` holds for every part of a constant that has no parts itself.
pub fn all_parts(constant: &Constant, test: &impl Fn(&ConstantKind) -> bool) -> bool {
    match &constant.kind {
        ConstantKind::Aggregate(members) => members.iter().all(|member| all_parts(member, test)),
        ConstantKind::Splat(element) => all_parts(element, test),
        kind => test(kind),
    }
}

/// Whether it means the same in any module and needs no memory.
pub fn is_self_contained(constant: &Constant) -> bool {
    all_parts(constant, &|kind| {
        !matches!(kind, ConstantKind::Global(_) | ConstantKind::Expr(_) | ConstantKind::Other(_))
    })
}

/// The operands that an instruction computes with: for a call, the arguments.
pub fn inputs(instruction: &Instruction) -> &[Operand] {
    match &instruction.opcode {
        Opcode::Call(call) => call.arguments(&instruction.operands),
        _ => &instruction.operands,
    }
}

/// The same operation with its two inputs in the other order.
pub fn commuted(module: &Module, instruction: &Instruction) -> Option<Instruction> {
    let (head, [_, _]) = Head::of(module, instruction)? else { return None };
    let mirrored = head.mirrored()?;
    let mut commuted = instruction.clone();
    let first = commuted.operands.len() - 2;
    commuted.operands[first..].reverse();
    match (&mut commuted.opcode, mirrored) {
        (Opcode::ICmp(predicate), Head::ICmp(mirrored)) => *predicate = mirrored,
        (Opcode::FCmp(predicate), Head::FCmp(mirrored)) => *predicate = mirrored,
        (Opcode::Call(call), _) => Arc::make_mut(call).argument_attributes.reverse(),
        _ => {}
    }
    Some(commuted)
}

/// What a `getelementptr` of one pointer with constant indices adds to its base.
pub fn byte_offset(module: &Module, instruction: &Instruction) -> Option<Bits> {
    let Instruction { opcode: opcode @ Opcode::GetElementPtr(_), ty: ty @ Type::Ptr(space), operands, .. } =
        instruction
    else {
        return None;
    };
    let null = ConstantKind::Zero.of(ty);
    let indices = operands[1..].iter().map(|index| match index {
        Operand::Constant(index @ Constant { kind: ConstantKind::Bits(_) | ConstantKind::Zero, .. }) => Some(index),
        _ => None,
    });
    let inputs = [has_known_layout(module).then_some(&null)].into_iter().chain(indices).collect::<Option<Vec<_>>>()?;
    let unflagged = Instruction::new(opcode.clone(), ty.clone(), Vec::new());
    Some(
        evaluate(module, &mut Folder::default(), &unflagged, &inputs)?[0]
            .bits
            .resize(module.layout.index_width(*space)),
    )
}

/// The result for these inputs, whatever the instruction's own are. `None` if it is not an operation on values alone.
pub fn evaluate(
    module: &Module,
    folder: &mut Folder,
    instruction: &Instruction,
    inputs: &[&Constant],
) -> Option<Lanes<Bits>> {
    let Instruction { opcode, flags, ty, .. } = instruction;
    let mut semantics = Semantics { module, machine: folder };
    let lanes = inputs.iter().map(|input| semantics.constant(input).ok()).collect::<Option<Vec<_>>>()?;
    let types: Vec<_> = inputs.iter().map(|input| &input.ty).collect();
    lockstep_ir::semantics::leaf_types(ty).ok().filter(|lanes| !lanes.is_empty())?;
    match opcode {
        Opcode::Call(call) if call.bundles.is_empty() && !flags.contains(Flags::MUSTTAIL) => {
            semantics.pure_intrinsic(module.called_intrinsic(instruction)?, *flags, ty, &types, lanes).ok()
        }
        _ => semantics.compute(opcode, *flags, ty, &types, &lanes).ok(),
    }
}

/// As [`evaluate`], but `None` also if the result is undefined or depends on undef.
pub fn fold_with(module: &Module, instruction: &Instruction, inputs: &[&Constant]) -> Option<Constant> {
    let mut folder = Folder::default();
    let lanes = evaluate(module, &mut folder, instruction, inputs)?;
    if folder.is_undefined || folder.has_read_undef {
        return None;
    }
    assemble(module, &instruction.ty, &mut lanes.into_iter())
}

/// The value of an instruction whose operands are all constants.
pub fn fold(editor: &Editor<'_>, instruction: &Instruction) -> Option<Constant> {
    let constants = inputs(instruction).iter().map(|operand| match operand {
        Operand::Constant(constant) if is_self_contained(constant) => Some(constant),
        _ => None,
    });
    let constants: smallvec::SmallVec<[_; 3]> = constants.collect::<Option<_>>()?;
    let involves = |test: fn(&Type) -> bool| {
        constants.iter().map(|constant| &constant.ty).chain([&instruction.ty]).any(|ty| test(ty.scalar()))
    };
    // Whether an address is in bounds is a question about memory, of which the folder knows nothing.
    let is_out_of_reach = involves(|ty| matches!(ty, Type::Ptr(1..)))
        || matches!(instruction.opcode, Opcode::GetElementPtr(_) | Opcode::Cast(CastOp::IntToPtr))
        || (involves(Type::is_floating_point) && !editor.has_default_floats)
        || (instruction.opcode == Opcode::Cast(CastOp::Bitcast) && !has_known_layout(editor.module));
    if is_out_of_reach { None } else { fold_with(editor.module, instruction, &constants) }
}

pub fn assemble(module: &Module, ty: &Type, lanes: &mut impl Iterator<Item = Lane<Bits>>) -> Option<Constant> {
    let of_kind = |kind| Constant { ty: ty.clone(), kind };
    let Some(count) = ty.member_count() else {
        let lane = lanes.next()?;
        return match ty {
            _ if lane.poison.is_one() => Some(of_kind(ConstantKind::Poison)),
            Type::Ptr(_) if !lane.bits.is_zero() => None,
            _ => Some(splat(ty, lane.bits)),
        };
    };
    let members = (0..count).map(|index| assemble(module, ty.member(index)?, lanes)).collect::<Option<_>>()?;
    let whole = of_kind(ConstantKind::Aggregate(members));
    Some(match number(module, &Operand::Constant(whole.clone())) {
        Some(bits) => splat(ty, bits),
        None if all_parts(&whole, &|kind| *kind == ConstantKind::Poison) => of_kind(ConstantKind::Poison),
        None => whole,
    })
}
