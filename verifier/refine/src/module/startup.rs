//! Constructors that the target no longer runs.
//!
//! The interpreter guesses what they leave in memory, the checker proves the guess, and it becomes the source's data.

use super::{
    contents::{self, Datum},
    definitions::{entries, translated},
    edits::namesake,
    mentions,
    sequence::runnable,
};
use crate::{Checker, Subject, Verdict, expansion::expand};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Access, BlockData, Body, CONSTRUCTORS, CastOp, Constant, ConstantKind, Constructor, Dominators, Function, Global,
    GlobalId, GlobalKind, Instruction, Linkage, Module, Opcode, Operand, Type, Value, display_name,
    interpreter::{Bench, Concrete, Interpreter, Limits},
    semantics::{Byte, CallSite, FIRST_OBJECT, Machine},
};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const LIMITS: Limits = Limits { steps: 100_000, call_depth: 64 };
/// Bytes are given to a variable in stores of at most this many.
const CHUNK: usize = 16;

/// A variable that the constructors touch.
struct Touched {
    id: GlobalId,
    before: Vec<Datum>,
    after: Vec<Datum>,
}

/// Why that failed, if it did.
pub(super) fn evaluate([source, target]: &mut [Module; 2], checker: &mut Checker) -> Result<(), Verdict> {
    let unknown = |reason: &str| Verdict::Unknown(reason.into());
    let text = |module: &Module, it: &Constructor| {
        module.display_constant(&entries(module, CONSTRUCTORS)[it.position]).to_string()
    };
    let mut kept: Vec<_> = target.constructors().iter().map(|it| text(target, it)).collect();
    let is_kept =
        |it: &Constructor| kept.iter().position(|other| *other == text(source, it)).map(|at| kept.remove(at)).is_some();
    let (left, gone): (Vec<_>, Vec<_>) = source.constructors().into_iter().partition(is_kept);
    let Some(last) = gone.last() else { return Ok(()) };
    if left.first().is_some_and(|first| first.priority < last.priority) {
        return Err(unknown("a constructor is gone, though one that runs before it is still there"));
    }
    let callable = |it: &Constructor| {
        let is_plain =
            |function: &Function| function.signature.params.is_empty() && function.signature.result == Type::Void;
        it.function.filter(|&id| !it.is_conditional && source.globals[id].function().is_some_and(is_plain))
    };
    let gone: Vec<_> = gone
        .iter()
        .map(callable)
        .collect::<Option<_>>()
        .ok_or(unknown("whether a constructor that is gone would run depends on linking"))?;
    let touched = guess([source, target], &gone);
    let changed = || touched.iter().filter(|it| it.before != it.after);
    for Touched { id, after, .. } in changed() {
        let (global, name) = (&source.globals[*id], display_name(&source.globals[*id].name));
        let is_of_thread =
            |datum: &Datum| matches!(datum, Datum::Part(whole, 0) if contents::depends_on_thread(source, whole));
        if global.details.thread_local.is_some() || after.iter().any(is_of_thread) {
            return Err(Verdict::Unknown(format!(
                "what a constructor leaves in @{name} holds for its own thread only"
            )));
        } else if !global.linkage.is_local() && (global.linkage != Linkage::External || global.details.comdat.is_some())
        {
            return Err(Verdict::Unknown(format!(
                "a constructor writes @{name}, whose definition linking may replace"
            )));
        }
    }
    let invariant = prove(source, &gone, &touched, checker)?;
    for Touched { id, after, .. } in changed() {
        let initializer =
            contents::initializer(source, after).ok_or(unknown("a constructor leaves part of an address"))?;
        contents::set_initializer(source, *id, initializer);
    }
    for id in invariant.into_iter().filter(|&id| touched.iter().any(|it| it.id == id)) {
        let is_constant =
            namesake(&source.globals[id], target).is_none_or(|new| new.variable().is_some_and(|it| it.constant));
        source.globals[id].variable_mut().into_iter().for_each(|it| it.constant |= is_constant);
    }
    let list: Vec<_> = left.iter().map(|it| entries(source, CONSTRUCTORS)[it.position].clone()).collect();
    let (id, element) = (source.global(CONSTRUCTORS).expect("a list"), entries(source, CONSTRUCTORS)[0].ty.clone());
    let ty = Type::Array(lockstep_ir::ArrayType { element, len: list.len() as u64 }.into());
    contents::set_initializer(source, id, ConstantKind::Aggregate(list.into()).of(&ty));
    Ok(())
}

/// What a variable holds when the program starts, if this module decides that.
fn initial_bytes(module: &Module, id: GlobalId) -> Option<Vec<Datum>> {
    let variable =
        module.globals[id].variable().filter(|it| !it.externally_initialized && !module.is_replaceable(id))?;
    contents::bytes(module, variable.initializer.as_ref()?, 0..module.layout.alloc_size(&variable.ty)?)
}

/// The target's initialiser, where it has one.
fn guess([source, target]: [&Module; 2], constructors: &[GlobalId]) -> Vec<Touched> {
    let evaluated = run(source, constructors);
    let mut variables = match &evaluated {
        Some(changes) => Vec::from_iter(changes.keys().copied()),
        None => Vec::from_iter(mentions::reachable(source, constructors.iter().copied())),
    };
    variables.sort();
    let touched = |id: GlobalId| {
        let before =
            initial_bytes(source, id).filter(|_| !source.globals[id].variable().is_some_and(|it| it.constant))?;
        let in_target = || {
            let new =
                translated(namesake(&source.globals[id], target)?.variable()?.initializer.as_ref()?, [target, source])?;
            (source.layout.alloc_size(&new.ty) == Some(before.len() as u64))
                .then(|| contents::bytes(source, &new, 0..before.len() as u64))?
        };
        let after = in_target().or_else(|| evaluated.as_ref()?[&id].clone()).unwrap_or_else(|| before.clone());
        Some(Touched { id, before, after })
    };
    variables.into_iter().filter_map(touched).collect()
}

/// The globals that the constructors name on their way, each with its bytes if they change.
fn run(source: &Module, constructors: &[GlobalId]) -> Option<FxHashMap<GlobalId, Option<Vec<Datum>>>> {
    let module = runnable::with_declared_variables(source);
    let callee = |interpreter: &mut Interpreter<'_>, name: &str, site: &CallSite<'_, Concrete>| match name
        .starts_with("llvm.invariant.start")
    {
        true => interpreter.placeholder(&site.call.signature.result).ok(),
        false => interpreter.call_library(name, site).ok(),
    };
    let (mut sink, mut unused) = (std::io::sink(), std::io::sink());
    let mut interpreter =
        Interpreter::new(&module, &mut sink, LIMITS).on_bench(Bench { callee: &callee, leaves_choices_open: false });
    constructors.iter().try_for_each(|&id| interpreter.run(id, &[]).map(drop)).ok()?;
    let (placed, mut untouched) =
        (Vec::from_iter(interpreter.placed_globals()), Interpreter::new(&module, &mut unused, LIMITS));
    let change = |id| {
        let [before, after] = [&mut untouched, &mut interpreter].map(|interpreter| {
            let bytes = interpreter.global(id).and_then(|pointer| interpreter.contents(&pointer)).ok()?;
            Some(read_off(interpreter, source, &bytes))
        });
        (id, after.filter(|after| before.as_ref() != Some(after)))
    };
    Some(placed.into_iter().map(change).collect())
}

fn read_off(interpreter: &Interpreter<'_>, module: &Module, bytes: &[Byte<Concrete>]) -> Vec<Datum> {
    let mut data = Vec::new();
    while let Some(byte) = bytes.get(data.len()) {
        let pointee = interpreter.pointee(&byte.object);
        let whole = match (pointee.and_then(|it| Some((it.global?, it.start))), byte.object.value.low_u64()) {
            (Some((id, start)), _) => {
                let len = module.layout.pointer_width(module.globals[id].address_space) as usize / 8;
                let word =
                    bytes.get(data.len()..data.len() + len).map(|it| Byte::join(it, module.layout.is_big_endian()));
                word.map(|address| contents::address(module, id, address.value.low_u64().wrapping_sub(start) as i64))
            }
            (None, width @ 1..FIRST_OBJECT) => {
                Some(ConstantKind::Bits(byte.bits().value.resize(width as u32)).of(&Type::Int(width as u32)))
            }
            _ => None,
        };
        match whole.and_then(|whole| contents::all_bytes(module, &whole)) {
            Some(parts) => data.extend(parts),
            None if byte.bits().known().is_none() => data.push(Datum::Undef),
            None => data.push(Datum::Known(byte.bits().value.low_u64() as u8)),
        }
    }
    data
}

/// Shows that writing the guess refines running the constructors. Gives the variables that they promise not to change.
fn prove(
    source: &Module,
    constructors: &[GlobalId],
    touched: &[Touched],
    checker: &mut Checker,
) -> Result<Vec<GlobalId>, Verdict> {
    let (mut module, mut body) = (source.clone(), Body::default());
    let entry = body.blocks.push(BlockData::default());
    body.order.push(entry);
    let start: Vec<_> = touched
        .iter()
        .flat_map(|it| writes(&mut module, it.id, &it.before, |at| it.before[at] != Datum::Undef))
        .collect();
    let guessed: Vec<_> = touched
        .iter()
        .flat_map(|it| writes(&mut module, it.id, &it.after, |at| it.before[at] != it.after[at]))
        .collect();
    let calls = constructors.iter().map(|&id| {
        let mut call = module.call(&body, &source.globals[id].name, Type::Void, Vec::new());
        if let Opcode::Call(details) = &mut call.opcode {
            std::sync::Arc::make_mut(details).convention =
                source.globals[id].function().and_then(|it| it.convention.clone());
        }
        call
    });
    let [running, writing] = [calls.collect(), guessed].map(|rest: Vec<_>| {
        let mut body = body.clone();
        let code = start.iter().cloned().chain(rest).chain([Instruction::new(Opcode::Ret, Type::Void, Vec::new())]);
        body.blocks[entry].instructions = code.map(|instruction| body.values.push(instruction)).collect();
        Function { body: Some(body), ..Function::new(Type::Void, []) }
    });
    let name = super::edits::fresh_name([&module; 2], "start".into());
    let id = module.add(Global::new(name, GlobalKind::Function(running.clone())));
    let subject = |function| Subject { module: &module, id, function };
    let mut running = expand(subject(&running), |_| true).map_or(running.clone(), |it| it.function);
    let invariant = take_invariants(&module, running.body.as_mut().expect("a definition"));
    match checker.check(subject(&running), subject(&writing)) {
        Verdict::Proved => Ok(invariant),
        open @ (Verdict::Refuted(_) | Verdict::Unknown(_) | Verdict::Bounded(_)) => Err(Verdict::Unknown(format!(
            "the constructors that are gone are not seen to leave the target's data: {}",
            open.reason()
        ))),
        other => Err(other),
    }
}

/// Instructions that give a variable those of these bytes that are wanted.
fn writes(module: &mut Module, id: GlobalId, data: &[Datum], is_wanted: impl Fn(usize) -> bool) -> Vec<Instruction> {
    let (mut code, mut at) = (Vec::new(), 0);
    while at < data.len() {
        let run = |goes_on: &dyn Fn(usize) -> bool| (at..data.len()).take_while(|&it| goes_on(it)).count();
        let len = match &data[at] {
            Datum::Part(whole, _) => run(&|it| matches!(&data[it], Datum::Part(other, index) if Rc::ptr_eq(whole, other) && *index == (it - at) as u64)).max(1),
            first => match run(&|it| data[it] == *first && is_wanted(it)) {
                long if long > CHUNK => long,
                _ => run(&|it| it < at + CHUNK && is_wanted(it) && std::mem::discriminant(&data[it]) == std::mem::discriminant(first)).max(1),
            },
        };
        let (bytes, place) = (&data[at..at + len], Operand::from(contents::address(module, id, at as i64)));
        let number = |width, value| Operand::from(ConstantKind::Bits(Bits::new(width, value)).of(&Type::Int(width)));
        let is_fill = len > CHUNK && !matches!(bytes[0], Datum::Part(..));
        let value: Option<Constant> = contents::initializer(module, if is_fill { &bytes[..1] } else { bytes });
        match value.filter(|_| (at..at + len).any(&is_wanted)) {
            Some(_) if is_fill => {
                let byte = contents::value(module, &bytes[..1], &Type::Int(8))
                    .unwrap_or(ConstantKind::Poison.of(&Type::Int(8)));
                let name = format!("llvm.memset.p{}.i64", module.globals[id].address_space);
                code.push(module.call(
                    &Body::default(),
                    &name,
                    Type::Void,
                    vec![place, byte.into(), number(64, len as u64), number(1, 0)],
                ));
            }
            Some(value) => {
                let store = Opcode::Store(Access { align: Some(1), atomic: None });
                code.push(Instruction::new(store, Type::Void, vec![value.into(), place]));
            }
            None => {}
        }
        at += len;
    }
    code
}

/// Removes each `llvm.invariant.start` that never ends. Gives the variables that one is sure to cover.
fn take_invariants(module: &Module, body: &mut Body) -> Vec<GlobalId> {
    let (uses, dominators, mut covered) = (body.use_counts(), Dominators::new(body), Vec::new());
    let returns = |block: &_| {
        body.blocks[*block].instructions.last().is_some_and(|&last| body.values[last].opcode == Opcode::Ret)
    };
    let exits: Vec<_> = body.order.iter().copied().filter(returns).collect();
    for (block, data) in body.blocks.iter_mut() {
        let is_marker = |value: &mut Value| {
            module.called_intrinsic(&body.values[*value]) == Some("invariant.start") && uses[*value] == 0
        };
        for marker in data.instructions.extract_if(.., is_marker) {
            let [_, Operand::Constant(len), pointer] = &body.values[marker].operands[..] else { continue };
            let mut pointer = pointer;
            while let &Operand::Local(value) = pointer
                && body.values[value].opcode == Opcode::Cast(CastOp::Bitcast)
                && dominators.is_reachable(block)
            {
                pointer = &body.values[value].operands[0];
            }
            if let (ConstantKind::Bits(len), Operand::Constant(Constant { kind: ConstantKind::Global(id), .. })) =
                (&len.kind, pointer)
                && let Some(size) = module.globals[*id].variable().and_then(|it| module.layout.alloc_size(&it.ty))
                && !len.is_negative()
                && len.low_u64() >= size
                && module.globals[*id].details.thread_local.is_none()
                && exits.iter().all(|&exit| dominators.dominates(block, exit))
            {
                covered.push(*id);
            }
        }
    }
    covered
}
