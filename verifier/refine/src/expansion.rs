//! Putting the bodies of callees in the place of calls, so that a proof can use them.
//!
//! This shares no code with the compiler's inliner, whose output it has to judge.

use crate::{
    Subject,
    analysis::{PointerUses, Role, are_kept, role},
    library,
};
use cranelift_entity::EntitySet;
use lockstep_bits::Bits;
use lockstep_ir::{
    Attachment, AttributeValue, Attributes, Block, BlockData, Body, Call, CastOp, ConstantKind, Flags, Function,
    Global, Instruction, Metadata, Module, Name, Opcode, Operand, Type, Value,
    semantics::{PROMISES, Plan, called_global, is_modelled_value_attribute},
};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;

/// No call is expanded in a function that has grown by this many instructions.
const MAX_GROWTH: usize = 4000;
const MAX_DEPTH: usize = 6;

pub(crate) struct Expanded {
    pub function: Function,
    pub library_blocks: EntitySet<Block>,
    /// A callee whose copy lacks some of the undefined behaviour that the call has.
    pub loosened: Option<Name>,
}

/// How often a function calls each callee.
pub(crate) fn call_counts<'a>(subject: Subject<'a>) -> FxHashMap<&'a str, usize> {
    let mut counts = FxHashMap::default();
    for id in subject.function.body.iter().flat_map(Body::instructions).filter_map(|(_, call)| called_global(call)) {
        *counts.entry(&*subject.module.globals[id].name).or_default() += 1;
    }
    counts
}

/// `None` if no call that `is_wanted` has a body to put in its place.
pub(crate) fn expand(subject: Subject<'_>, is_wanted: impl Fn(&Global) -> bool) -> Option<Expanded> {
    let (module, plan) = (subject.module, Plan::new(subject.module, subject.function).ok()?);
    let bodies = LazyCell::new(|| library::bodies(module));
    let body_for = |instruction: &Instruction, active: &[Name]| {
        let (Opcode::Call(call) | Opcode::Invoke(call), (id, declared)) =
            (&instruction.opcode, plan.callee(instruction)?)
        else {
            return None;
        };
        let global = Some(&module.globals[id]).filter(|global| is_wanted(global) && !active.contains(&global.name))?;
        let (home, callee): (&Module, _) = match library::called(&plan, instruction) {
            Some(name) if library::is_library_function(name) => {
                (&bodies, bodies.globals[bodies.global(name)?].function()?)
            }
            _ if global.linkage.is_interposable() => return None,
            _ if !global.linkage.is_local() && library::is_library_function(&global.name) => return None,
            _ => (module, declared),
        };
        let fits = callee.signature == call.signature && declared.convention == call.convention;
        (fits && active.len() <= MAX_DEPTH && can_be_copied(home, call, callee, &instruction.opcode))
            .then_some((global, home, callee))
    };
    let outermost = vec![module.globals[subject.id].name.clone()];
    plan.body.instructions().find_map(|(_, instruction)| body_for(instruction, &outermost))?;

    let (mut body, mut library_blocks, mut loosened) = (plan.body.clone(), EntitySet::new(), None);
    let mut pending: Vec<_> = body.order.iter().map(|&block| (block, outermost.clone())).collect();
    while let Some((block, active)) = pending.pop().filter(|_| body.values.len() < plan.body.values.len() + MAX_GROWTH)
    {
        let mut code = body.blocks[block].instructions.iter().enumerate();
        let Some((position, (global, home, callee))) =
            code.find_map(|(position, &value)| Some((position, body_for(&body.values[value], &active)?)))
        else {
            continue;
        };
        let is_library = !std::ptr::eq(home, module);
        if !is_library && !loses_nothing(subject, &body.values[body.blocks[block].instructions[position]], callee) {
            loosened.get_or_insert(global.name.clone());
        }
        let declared = global.function().expect("a callee");
        let (copies, rest) = splice(&mut body, (block, position), &global.name, [declared, callee], home);
        library_blocks.extend(copies.iter().copied().filter(|_| is_library));
        let inner = [&active[..], std::slice::from_ref(&global.name)].concat();
        pending.extend(copies.into_iter().map(|copy| (copy, inner.clone())).chain([(rest, active)]));
    }
    Some(Expanded { function: Function { body: Some(body), ..subject.function.clone() }, library_blocks, loosened })
}

fn can_be_copied(home: &Module, call: &Call, callee: &Function, site: &Opcode) -> bool {
    let is_by_value =
        |attributes: &Attributes| ["byval", "inalloca", "preallocated"].iter().any(|name| attributes.has(name));
    let names_its_frame = |instruction: &Instruction| {
        instruction.flags.contains(Flags::MUSTTAIL)
            || (matches!(site, Opcode::Invoke(_)) && instruction.opcode.mnemonic() == "landingpad")
            || home
                .called_intrinsic(instruction)
                .is_some_and(|name| name.ends_with("address") && !name.starts_with("thread"))
    };
    call.bundles.is_empty()
        && !call.signature.variadic
        && !call.argument_attributes.iter().chain(&callee.param_attributes).any(is_by_value)
        && !callee.attributes.has("null_pointer_is_valid")
        && callee.body.as_ref().is_some_and(|body| !body.instructions().any(|(_, it)| names_its_frame(it)))
        && Plan::new(home, callee).is_ok_and(|plan| plan.denormals.is_none())
        && !callee.attributes.has("strictfp")
}

/// Whether the copy is undefined wherever the call is.
fn loses_nothing(caller: Subject<'_>, instruction: &Instruction, callee: &Function) -> bool {
    let (Opcode::Call(call) | Opcode::Invoke(call), Ok(plan)) = (&instruction.opcode, Plan::new(caller.module, callee))
    else {
        return false;
    };
    let (uses, has) = (PointerUses::new(&plan), |name| callee.attributes.has(name) || call.attributes.has(name));
    let is_inherited = |name| !has(name) || caller.function.attributes.has(name);
    let stated = call.argument_attributes.iter().chain([&call.attributes, &call.result_attributes]);
    let is_lost = |(value, it): (Value, &Instruction)| {
        (matches!(it.opcode, Opcode::Alloca { .. }) && uses.escaping.contains(&value))
            || it.metadata.iter().any(is_scoped)
    };
    let is_applied_on_call =
        |list: &Attributes| ["returned", "writable", "sret", "byref"].iter().any(|it| list.has(it));
    are_kept(&plan)
        && !callee.param_attributes.iter().any(is_applied_on_call)
        && stated.flat_map(Attributes::iter).all(|attribute| role(attribute) != Role::Promise)
        && !instruction.metadata.iter().any(is_scoped)
        && !plan.body.instructions().any(is_lost)
        && (!has("noreturn") || plan.body.instructions().all(|(_, it)| it.opcode != Opcode::Ret))
        && (uses.events.is_empty() || (is_inherited("nounwind") && is_inherited("willreturn")))
        && (plan.loops.is_empty() || (is_inherited("mustprogress") && is_inherited("willreturn")))
}

/// A scope holds for one run of the callee, so two copies cannot share it.
fn is_scoped(attached: &Attachment) -> bool {
    matches!(&*attached.kind, "alias.scope" | "noalias")
}

/// Gives the copies of the callee's blocks, and the block of what came after the call.
fn splice(
    body: &mut Body,
    (block, position): (Block, usize),
    name: &str,
    [declared, callee]: [&Function; 2],
    home: &Module,
) -> (Vec<Block>, Block) {
    let original = callee.body.as_ref().expect("a definition");
    let mut after = body.blocks[block].instructions.split_off(position);
    let (site, instruction) = (after[0], body.values[after[0]].clone());
    let (Opcode::Call(call) | Opcode::Invoke(call)) = &instruction.opcode else {
        unreachable!("only calls are expanded")
    };
    let rest = body.blocks.push(BlockData::default());
    move_edges(body, body.values[after[after.len() - 1]].blocks.to_vec(), block, &[rest]);

    let (first_value, first_block) = (body.values.len() as u32, body.blocks.len() as u32);
    let new_value = |old: Value| Value::from_u32(first_value + old.as_u32());
    let new_block = |old: Block| Block::from_u32(first_block + old.as_u32());
    let qualified = |old: &Option<Name>| old.as_ref().map(|old| format!("{name}.{old}").into());
    for mut copy in original.values.values().cloned() {
        for operand in &mut copy.operands {
            if let Operand::Local(value) = operand {
                *value = new_value(*value);
            }
        }
        copy.blocks.iter_mut().for_each(|block| *block = new_block(*block));
        copy.metadata = copy.metadata.iter().filter(|attached| !is_scoped(attached)).cloned().collect();
        // The caller's stack objects are now the function's own.
        (copy.name, copy.flags) = (qualified(&copy.name), copy.flags - Flags::TAIL);
        body.values.push(copy);
    }
    for (index, &param) in original.params.iter().enumerate() {
        let attributes =
            [&call.argument_attributes[index], &declared.param_attributes[index], &callee.param_attributes[index]];
        let param = new_value(param);
        body.values[param] = constrained(&body.values[param], instruction.operands[1 + index].clone(), &attributes);
        body.blocks[block].instructions.push(param);
    }
    let jump = |to: Block| Instruction { blocks: [to].into(), ..Instruction::new(Opcode::Br, Type::Void, Vec::new()) };
    let enter = body.values.push(jump(new_block(original.entry())));
    body.blocks[block].instructions.push(enter);

    let (mut results, mut exits, mut stack_objects) = (Vec::new(), Vec::new(), Vec::new());
    for (old, data) in &original.blocks {
        let mut instructions = Vec::new();
        for &value in &data.instructions {
            let kept = &original.values[value];
            let is_note = |name: &str| name.starts_with("dbg.") || name.ends_with("scope.decl");
            match kept.opcode {
                _ if kept.opcode.is_debug_record() || home.called_intrinsic(kept).is_some_and(is_note) => continue,
                Opcode::Alloca { .. } if old == original.entry() && kept.locals().next().is_none() => {
                    stack_objects.push(new_value(value));
                    continue;
                }
                Opcode::Ret => {
                    results.extend(std::mem::replace(&mut body.values[new_value(value)], jump(rest)).operands);
                    exits.push(new_block(old));
                }
                _ => {}
            }
            instructions.push(new_value(value));
        }
        body.blocks.push(BlockData { name: qualified(&data.name), instructions });
    }
    after.extend(instruction.blocks.first().map(|&normal| body.values.push(jump(normal))));
    if instruction.ty == Type::Void {
        after.remove(0);
    } else {
        let phi =
            Instruction { blocks: exits.into(), ..Instruction::new(Opcode::Phi, instruction.ty.clone(), results) };
        let phi = body.values.push(Instruction {
            name: qualified(&Some("result".into())),
            flags: instruction.flags & Flags::FAST,
            ..phi
        });
        body.values[site] =
            constrained(&instruction, phi.into(), &[&call.result_attributes, &declared.result_attributes]);
        after.insert(0, phi);
    }
    body.blocks[rest].instructions = after;
    let entry = body.entry();
    body.blocks[entry].instructions.splice(0..0, stack_objects);
    let mut copies: Vec<_> = original.order.iter().map(|&old| new_block(old)).collect();
    if let Some(&pad) = instruction.blocks.get(1) {
        copies = unwind_to(body, home, copies, pad, rest);
    }
    let at = 1 + body.order.iter().position(|&other| other == block).expect("a block of the function");
    body.order.splice(at..at, copies.iter().copied().chain([rest]));
    (copies, rest)
}

/// Makes the calls in `blocks` unwind to a landing pad, which takes them in the place of `former`. Gives the blocks.
fn unwind_to(body: &mut Body, home: &Module, blocks: Vec<Block>, pad: Block, former: Block) -> Vec<Block> {
    let may_unwind = |instruction: &Instruction| {
        let declared = called_global(instruction).and_then(|id| home.globals[id].function());
        let is_safe =
            declared.is_some_and(|it| it.attributes.has("nounwind")) || home.called_intrinsic(instruction).is_some();
        matches!(&instruction.opcode, Opcode::Call(call) if !is_safe && !call.attributes.has("nounwind"))
    };
    let (mut all, mut unwinding) = (Vec::new(), Vec::new());
    for mut block in blocks {
        all.push(block);
        while let Some(position) = body.blocks[block].instructions.iter().position(|&it| may_unwind(&body.values[it])) {
            let instructions = body.blocks[block].instructions.split_off(position + 1);
            let rest = body.blocks.push(BlockData { name: None, instructions });
            move_edges(body, body.successors(rest).to_vec(), block, &[rest]);
            let call = &mut body.values[body.blocks[block].instructions[position]];
            if let Opcode::Call(details) = &call.opcode {
                (call.opcode, call.blocks) = (Opcode::Invoke(details.clone()), [rest, pad].into());
            }
            unwinding.push(std::mem::replace(&mut block, rest));
            all.push(rest);
        }
    }
    move_edges(body, vec![pad], former, &unwinding);
    all
}

/// Has the phis of `successors` take from each of `new` what they took from `old`.
fn move_edges(body: &mut Body, successors: Vec<Block>, old: Block, new: &[Block]) {
    for &value in successors.iter().flat_map(|&successor| &body.blocks[successor].instructions) {
        let phi = &mut body.values[value];
        if phi.opcode == Opcode::Phi {
            let entries = phi.operands.iter().zip(&phi.blocks).flat_map(|(operand, from)| {
                (if *from == old { new } else { std::slice::from_ref(from) })
                    .iter()
                    .map(|&from| (operand.clone(), from))
            });
            let (operands, blocks): (Vec<_>, Vec<_>) = entries.unzip();
            (phi.operands, phi.blocks) = (operands, blocks.into());
        }
    }
}

/// A copy of `value`, with the name and metadata of `like`, to which these attributes apply.
fn constrained(like: &Instruction, value: Operand, attributes: &[&Attributes]) -> Instruction {
    let attach = |kind: &str, numbers: &[Bits]| {
        let item = |bits: &Bits| Metadata::Constant(ConstantKind::Bits(bits.clone()).of(&Type::Int(bits.width())));
        Attachment {
            kind: kind.into(),
            node: Metadata::Tuple { distinct: false, items: numbers.iter().map(item).collect() },
        }
    };
    let modelled = attributes.iter().flat_map(|list| list.iter()).filter(|it| is_modelled_value_attribute(&it.name));
    let promises = modelled.map(|attribute| match &attribute.value {
        AttributeValue::Range(low, high) => attach("range", &[low.clone(), high.clone()]),
        AttributeValue::Int(number) => attach(&attribute.name, &[Bits::new(64, *number)]),
        _ => attach(&attribute.name, &[]),
    });
    let own = like.metadata.iter().filter(|attached| is_modelled_value_attribute(&attached.kind)).cloned();
    Instruction {
        name: like.name.clone(),
        metadata: [attach(PROMISES, &[])].into_iter().chain(promises).chain(own).collect(),
        ..Instruction::new(Opcode::Cast(CastOp::Bitcast), like.ty.clone(), vec![value])
    }
}
