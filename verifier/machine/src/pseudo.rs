//! The intrinsics of a target's own, as the plain IR that their pseudo-instructions mean.

use crate::{
    Program,
    lift::emitter::{Datum, Emitter},
};
use lockstep_bits::Word;
use lockstep_codegen::{Effect, Pseudo};
use lockstep_ir::{
    Access, Body, CastOp, Constant, ConstantKind, Instruction, Opcode, Operand, Type, Value, semantics::leaf_types,
};
use lockstep_smt::{Budget, Graph};

const POINTER: Type = Type::Ptr(0);

/// `None` unless it calls such an intrinsic, with its types.
pub(crate) fn of(program: &Program<'_>, body: &Body, call: &Instruction) -> Option<Pseudo> {
    let pseudo = program.backend().pseudo(program.module.called_intrinsic(call)?)?;
    let types = Vec::from_iter(call.operands[1..].iter().map(|argument| body.type_of(argument)));
    let width = |ty: &&Type| {
        if let Type::Int(width) = **ty { Some(width) } else { (**ty == POINTER).then(|| program.word_bits()) }
    };
    let returned = pseudo.loaded.filter(|_| pseudo.copy.is_none()).map(Type::Int);
    let is_typed = types.iter().map(width).eq(pseudo.arguments.iter().copied().map(Some))
        && [0].into_iter().chain(pseudo.copy.map(|(position, _)| position)).all(|position| *types[position] == POINTER)
        && leaf_types(&call.ty).is_ok_and(|leaves| leaves.into_iter().eq(returned.iter().chain([&POINTER])))
        && call.ty.member_count().unwrap_or(0) == 2 * u64::from(returned.is_some());
    is_typed.then_some(pseudo)
}

/// Replaces a call by its result, and gives the instructions that must come before that.
pub(crate) fn spell_out(program: &Program<'_>, pseudo: &Pseudo, body: &mut Body, call: Value) -> Vec<Value> {
    let (graph, word_bits) = (Graph::new(Budget::UNLIMITED, true), program.word_bits());
    let (emitter, block) = (Emitter::new(&graph), body.blocks.push(Default::default()));
    let Instruction { operands, ty, name, .. } = body.values[call].clone();
    emitter.body.replace(std::mem::take(body));
    emitter.block.set(block);
    let push = |opcode, ty, operands| Operand::from(emitter.push(Instruction::new(opcode, ty, operands)));
    let arguments =
        Vec::from_iter(operands[1..].iter().zip(&pseudo.arguments).map(|(it, &width)| read_once(&emitter, it, width)));
    let (effect, moved) = program.target.pseudo_meaning(pseudo.row, &arguments, &emitter.junk(word_bits));
    // Each address has the provenance of the pointer.
    let pointer = |address: Datum<'_>| {
        push(Opcode::GetElementPtr(Type::Int(8)), POINTER, vec![operands[1].clone(), address.operand()])
    };
    let aligned = |bits: u32| Access { align: Some((bits / 8).into()), atomic: None };
    let store =
        |value: Datum<'_>, to| drop(push(Opcode::Store(aligned(value.width())), Type::Void, vec![value.operand(), to]));
    let mut loaded = None;
    match effect {
        Effect::Load { address, len, signed } => {
            let (bits, width) = (8 * u32::from(len), pseudo.loaded.expect("it loads"));
            let value = emitter.compute(Opcode::Load(aligned(bits)), bits, vec![pointer(address.sub(&arguments[0]))]);
            loaded = Some(if signed { value.resize_signed(width) } else { value.resize(width) });
        }
        Effect::Store { address, value } => store(value, pointer(address.sub(&arguments[0]))),
        _ => drop(push(
            Opcode::Store(aligned(8)),
            Type::Void,
            vec![moved.resize(8).operand(), ConstantKind::Poison.of(&POINTER).into()],
        )),
    }
    if let Some((position, width)) = pseudo.copy {
        store(loaded.take().expect("it loads").resize(width), operands[1 + position].clone());
    }
    let moved = pointer(moved.sub(&arguments[0]));
    if let Some(value) = loaded {
        let first =
            push(Opcode::InsertValue([0].into()), ty.clone(), vec![ConstantKind::Zero.of(&ty).into(), value.operand()]);
        push(Opcode::InsertValue([1].into()), ty, vec![first, moved]);
    }
    *body = emitter.body.take();
    let mut code = std::mem::take(&mut body.blocks[block].instructions);
    let last = code.pop().expect("the result");
    body.values[call] = Instruction { name, ..body.values[last].clone() };
    code
}

/// An argument as a register holds it: one value for all its uses, unless it is poison.
fn read_once<'g>(emitter: &'g Emitter<'g>, argument: &Operand, width: u32) -> Datum<'g> {
    if let Operand::Constant(Constant { kind: ConstantKind::Bits(bits), .. }) = argument
        && *emitter.body.borrow().type_of(argument) != POINTER
    {
        return emitter.constant(bits.clone());
    }
    let is_pointer = *emitter.body.borrow().type_of(argument) == POINTER;
    let cast = || emitter.compute(Opcode::Cast(CastOp::PtrToInt), width, vec![argument.clone()]).operand();
    let bits = if is_pointer { cast() } else { argument.clone() };
    let zero = emitter.constant(lockstep_bits::Bits::zero(width)).operand();
    let poison = emitter.compute(Opcode::Primitive(lockstep_bits::Op::And), width, vec![bits.clone(), zero]);
    emitter.compute(Opcode::Freeze, width, vec![bits]).or(&poison)
}
