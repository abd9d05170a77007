//! Rewriting a function so that the interpreter can run it. It then behaves in one of the ways that it may: no other
//! thread runs, no callee unwinds, and no allocation fails.

use crate::isolate::{isolate, reachable};
use lockstep_ir::{
    Access, BinaryOp, Body, ConstantKind, Flags, Global, Instruction, IntPredicate, Module, Name, Opcode, Operand,
    Piece, Type,
};
use lockstep_refine::Subject;
use std::sync::LazyLock;

const RUNTIME: &str = include_str!("runtime.ll");
/// How the names of the runtime's globals start.
const RUNTIME_PREFIX: &str = "bench.";
const PLAIN: Access = Access { align: Some(1), atomic: None };

static LIBRARY: LazyLock<Module> =
    LazyLock::new(|| lockstep_ir::read(&runtime(false)).expect("the runtime is well formed"));

fn runtime(is_source: bool) -> String {
    RUNTIME.replace(" STRICT", if is_source { ", !noundef !{}" } else { "" })
}

fn is_in_the_runtime(global: &Global) -> bool {
    let own = || LIBRARY.globals[LIBRARY.global(&format!("{RUNTIME_PREFIX}{}", global.name))?].function();
    global
        .function()
        .filter(|it| it.body.is_none())
        .is_some_and(|it| own().is_some_and(|own| own.signature == it.signature))
}

fn needs_lowering(instruction: &Instruction) -> bool {
    match &instruction.opcode {
        Opcode::Load(access) | Opcode::Store(access) => {
            access.atomic.is_some() || instruction.flags.contains(Flags::VOLATILE)
        }
        opcode => matches!(opcode.mnemonic(), "invoke" | "fence" | "atomicrmw" | "cmpxchg"),
    }
}

/// The function with what it needs, and `others`. `None` if it is best run as it is.
pub(super) fn runnable(Subject { module, id, .. }: Subject<'_>, is_source: bool, others: &[Name]) -> Option<Module> {
    let needs_work = |global: &Global| {
        let mut instructions = global.function().into_iter().flat_map(|it| &it.body).flat_map(Body::instructions);
        is_in_the_runtime(global) || instructions.any(|(_, instruction)| needs_lowering(instruction))
    };
    reachable(module, id).iter().find(|&&id| needs_work(&module.globals[id]))?;
    let mut module = isolate(module, &[others, std::slice::from_ref(&module.globals[id].name)].concat())?;
    module.globals.values_mut().filter_map(|global| global.function_mut()?.body.as_mut()).for_each(lower);
    let (library, own): (Vec<_>, _) = module.order.iter().partition(|&&id| is_in_the_runtime(&module.globals[id]));
    if library.is_empty() {
        return Some(module);
    }
    module.order = own;
    for id in library {
        module.globals[id].name = format!("{RUNTIME_PREFIX}{}", module.globals[id].name).into();
    }
    lockstep_ir::read(&(module.to_string() + &runtime(is_source))).ok()
}

fn lower(body: &mut Body) {
    for block in body.order.clone() {
        for value in std::mem::take(&mut body.blocks[block].instructions) {
            let original = body.values[value].clone();
            let mut list = std::mem::take(&mut body.blocks[block].instructions);
            let mut emit = |opcode, ty: &Type, operands| {
                list.push(body.values.push(Instruction::new(opcode, ty.clone(), operands)));
                Operand::from(list[list.len() - 1])
            };
            let plain = |opcode| Instruction { opcode, flags: Flags::empty(), ..original.clone() };
            let lowered = match &original.opcode {
                Opcode::Load(access) => Some(plain(Opcode::Load(Access { atomic: None, ..*access }))),
                Opcode::Store(access) => Some(plain(Opcode::Store(Access { atomic: None, ..*access }))),
                Opcode::Invoke(call) => Some(Instruction { blocks: [].into(), ..plain(Opcode::Call(call.clone())) }),
                Opcode::Other(other) if &*other.mnemonic == "fence" => {
                    body.blocks[block].instructions = list;
                    continue;
                }
                Opcode::Other(other) => atomic_update(&original, &other.pieces, &mut emit),
                _ => None,
            };
            body.values[value] = lowered.unwrap_or_else(|| original.clone());
            list.push(value);
            if let Opcode::Invoke(_) = original.opcode {
                // The edge to the landing pad stays for its phis, and is never taken.
                let always = ConstantKind::Bits(lockstep_bits::Bits::from_bool(true)).of(&Type::BOOL).into();
                let branch =
                    Instruction { blocks: original.blocks, ..Instruction::new(Opcode::Br, Type::Void, vec![always]) };
                list.push(body.values.push(branch));
                let pad = body.values[list[list.len() - 1]].blocks[1];
                let landing =
                    body.blocks[pad].instructions.iter().find(|&&it| body.values[it].opcode.mnemonic() == "landingpad");
                if let Some(&landing) = landing {
                    let ty = body.values[landing].ty.clone();
                    body.values[landing] =
                        Instruction::new(Opcode::Freeze, ty.clone(), vec![ConstantKind::Poison.of(&ty).into()]);
                }
            }
            body.blocks[block].instructions = list;
        }
    }
}

/// Emits an `atomicrmw` or a strong `cmpxchg` as plain accesses, and gives the instruction for its result.
fn atomic_update(
    original: &Instruction,
    pieces: &[Piece],
    emit: &mut impl FnMut(Opcode, &Type, Vec<Operand>) -> Operand,
) -> Option<Instruction> {
    let (Some(Piece::Text(start)), Some(Piece::Text(end))) = (pieces.first(), pieces.last()) else { return None };
    let word = start.split_whitespace().find(|word| *word != "volatile")?;
    let access = Access { align: Some(end.rsplit_once("align ")?.1.trim().parse().ok()?), ..PLAIN };
    match (original.opcode.mnemonic(), &original.operands[..]) {
        ("atomicrmw", [address, given]) if word == "xchg" || BinaryOp::from_keyword(word).is_some() => {
            let (ty, old) = (&original.ty, emit(Opcode::Load(access), &original.ty, vec![address.clone()]));
            let update = |op| emit(Opcode::Binary(op), ty, vec![old.clone(), given.clone()]);
            let new = BinaryOp::from_keyword(word).map_or_else(|| given.clone(), update);
            emit(Opcode::Store(PLAIN), &Type::Void, vec![new, address.clone()]);
            Some(Instruction::new(Opcode::Cast(lockstep_ir::CastOp::Bitcast), ty.clone(), vec![old]))
        }
        ("cmpxchg", [address, expected, given]) if word != "weak" => {
            let ty = original.ty.member(0)?;
            let old = emit(Opcode::Load(access), ty, vec![address.clone()]);
            let is_equal = emit(Opcode::ICmp(IntPredicate::Eq), &Type::BOOL, vec![old.clone(), expected.clone()]);
            let new = emit(Opcode::Select, ty, vec![is_equal.clone(), given.clone(), old.clone()]);
            emit(Opcode::Store(PLAIN), &Type::Void, vec![new, address.clone()]);
            let half = emit(
                Opcode::InsertValue([0].into()),
                &original.ty,
                vec![ConstantKind::Poison.of(&original.ty).into(), old],
            );
            Some(Instruction::new(Opcode::InsertValue([1].into()), original.ty.clone(), vec![half, is_equal]))
        }
        _ => None,
    }
}
