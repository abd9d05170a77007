//! A variable that is null, or else the only lasting pointer to the one block that an allocation gives.

use super::{
    control::may_call_back,
    program::{Program, Site},
    usage::{Kind, Trace, Usage, Use, Written},
};
use crate::{Form, Origin};
use lockstep_ir::{ConstantKind, IntPredicate, Opcode, Operand, Type};
use lockstep_rules::{Head, has_known_layout, number};
use rustc_hash::FxHashSet;

/// What `malloc` promises on any target.
pub const MALLOC_ALIGN: u64 = 16;

pub struct Allocation {
    pub call: Site,
    pub size: Option<u64>,
    /// All that is done with the result.
    pub result: Trace,
    /// Each load of the variable, and all that is done with its result.
    pub loads: Vec<(Site, Trace)>,
}

impl Allocation {
    pub fn of(program: &Program<'_>, usage: &Usage) -> Option<Self> {
        let Written::Result(call) = usage.written else { return None };
        let [_, size] = &program.instruction(call).operands[..] else { return None };
        let fits = program.library_callee(call) == Some("malloc")
            && matches!(program.code(call.function).body.type_of(size), Type::Int(8..=64))
            && has_known_layout(program.module)
            && program.origin(usage.id).form == Form::Bytes
            && program.module.globals[usage.id].details.thread_local.is_none()
            && usage.starts_null()
            && usage.is_plain_scalar(program)
            && (program.runs_once(call) || is_guarded(program, usage, call).is_some());
        fits.then_some(())?;

        let stores: FxHashSet<_> = usage.writes().map(|store| store.site).collect();
        let result = program.trace(call);
        let is_kept = |it: &Use| stores.contains(&it.site) && program.operand_site(it.site, 0) == Some(call);
        result.uses.iter().all(|it| it.accesses() || it.kind == Kind::Compare || is_kept(it)).then_some(())?;

        let loads: Vec<_> = usage.of_kind(Kind::Load).map(|load| (load.site, program.trace(load.site))).collect();
        let is_undefined_or_tested_if_null = |(load, trace): &(Site, Trace)| {
            let leaves_space = |&site: &Site| program.instruction(site).ty != Type::Ptr(0);
            !program.null_is_valid(load.function)
                && !trace.pointers.iter().any(leaves_space)
                && trace
                    .uses
                    .iter()
                    .all(|it| it.accesses() || it.kind == Kind::Callee || null_test(program, it).is_some())
        };
        let size = number(program.module, size).and_then(|size| size.to_u64());
        loads.iter().all(is_undefined_or_tested_if_null).then_some(Self { call, size, result, loads })
    }
}

/// The origin of something that was in the block.
pub fn on_heap(pointer: &Origin, offset: u64, form: Form) -> Origin {
    Origin { offset, pointer_offset: pointer.offset, form, ..pointer.clone() }
}

/// The predicate of an unsigned or equality comparison with null, as if null came second.
pub fn null_test(program: &Program<'_>, compared: &Use) -> Option<IntPredicate> {
    use IntPredicate::*;
    let instruction = program.instruction(compared.site);
    let Opcode::ICmp(predicate @ (Eq | Ne | Ugt | Uge | Ult | Ule)) = instruction.opcode else { return None };
    (instruction.operands[1 - compared.position] == null()).then_some(())?;
    match Head::ICmp(predicate).mirrored() {
        Some(Head::ICmp(mirrored)) if compared.position == 1 => Some(mirrored),
        _ => Some(predicate),
    }
}

pub fn null() -> Operand {
    ConstantKind::Zero.of(&Type::Ptr(0)).into()
}

/// `if (!g) g = malloc(...)`, where nothing else writes `g` or can run in between.
fn is_guarded(program: &Program<'_>, usage: &Usage, call: Site) -> Option<()> {
    let code = program.code(call.function);
    let (block, [store]) = (code.home(call.value)?, &usage.writes().collect::<Vec<_>>()[..]) else { return None };
    let &[guard] = code.dominators.predecessors(block) else { return None };
    let branch = call.with(code.terminator(guard));
    let (Opcode::Br, &[taken, _]) = (&program.instruction(branch).opcode, &*program.instruction(branch).blocks) else {
        return None;
    };
    let test = program.operand_site(branch, 0)?;
    let wanted = Opcode::ICmp(if taken == block { IntPredicate::Eq } else { IntPredicate::Ne });
    let operands = &program.instruction(test).operands;
    let is_tested = |load: &&Use| {
        load.site.function == call.function
            && code.home(load.site.value) == Some(guard)
            && operands.contains(&load.site.value.into())
            && operands.contains(&null())
    };
    let load = usage.of_kind(Kind::Load).find(is_tested)?.site;
    let is_in_place = store.site.function == call.function && code.home(store.site.value) == Some(block);
    (is_in_place && program.instruction(test).opcode == wanted).then_some(())?;
    let after_load =
        code.instructions(guard).filter(|&value| program.position(call.with(value)) >= program.position(load));
    let before_store =
        code.instructions(block).filter(|&value| program.position(call.with(value)) <= program.position(store.site));
    let interrupts = |value| may_call_back(program.module, program.function(call.function), &code.body.values[value]);
    (!after_load.chain(before_store).any(interrupts)).then_some(())
}
