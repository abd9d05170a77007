//! Attributes of the two definitions that the model does not see, such as `memory(read)` or `noalias`.
//!
//! Ignoring one in the target is sound only if the target keeps it, which is shown here from the text. Ignoring one
//! in the source is always sound, but a counterexample might break it.

use super::{
    Allocator, Effects, Role, attributes_at,
    captures::Capture,
    initializes,
    pointers::{PointerUses, roots},
    returns_fresh_memory, role,
};
use crate::{Subject, Verdict};
use lockstep_ir::{
    Attribute, AttributeValue, ConstantKind, Effect, Function, MemoryEffects, Opcode, Operand, Type, Value,
    semantics::Plan,
};
use rustc_hash::FxHashSet;

/// The semantics checks these on each run.
const HAVE_A_MEANING: [&str; 2] = ["returned", "writable"];

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Function,
    Result,
    Param(usize),
}

#[derive(PartialEq)]
enum Kept {
    Always,
    /// A callee or the observable behaviour could break it. Then the source, which does the same, breaks it too.
    IfTheSourceDoes,
    NotShown,
}

fn attributes_in(function: &Function, wanted: Role) -> Vec<(Position, &Attribute)> {
    let params =
        function.param_attributes.iter().enumerate().map(|(index, attributes)| (Position::Param(index), attributes));
    let all = [(Position::Function, &function.attributes), (Position::Result, &function.result_attributes)]
        .into_iter()
        .chain(params);
    let all = all.flat_map(|(position, attributes)| attributes.iter().map(move |attribute| (position, attribute)));
    all.filter(|(_, attribute)| role(attribute) == wanted).collect()
}

#[derive(Default)]
pub(crate) struct Promises {
    /// The target keeps its promises only if it hands out exactly the source's pointers, and not better defined ones.
    pub need_same_pointers: bool,
    /// It keeps them only if each read (first) or write (second) repeats one of the source's.
    pub need_same_accesses: [bool; 2],
    /// The parameters that such a promise is about.
    pub restricted: Vec<usize>,
    /// Why the source might break its own.
    pub doubt: Option<String>,
    /// An attribute of the source that also limits what its callees do.
    pub limit_on_callees: Option<String>,
    /// For each side, the accesses that certainly break one, each with whether it writes.
    pub forbidden: [FxHashSet<(Value, bool)>; 2],
}

/// Fails unless the target's attributes add no undefined behaviour.
pub(super) fn check([source, target]: &[Plan<'_>; 2], is_local: bool) -> Result<Promises, Verdict> {
    if let Some((_, attribute)) =
        [source, target].iter().flat_map(|plan| attributes_in(plan.function, Role::Unsupported)).next()
    {
        return Err(Verdict::Unsupported(format!("attribute {}", attribute.name)));
    }
    let [before, after] = [source, target].map(|plan| attributes_in(plan.function, Role::Convention));
    let same_convention = source.function.convention == target.function.convention;
    if !(before.len() == after.len() && before.iter().all(|one| after.contains(one))) || !(same_convention || is_local)
    {
        return Err(Verdict::Unknown("the calling convention changed".into()));
    }

    let [before, after] = [source, target].map(|plan| attributes_in(plan.function, Role::Promise));
    let mut promises = Promises::default();
    if before.is_empty() && after.is_empty() {
        return Ok(promises);
    }
    let [(old_uses, old_forbidden), (new_uses, new_forbidden)] = [source, target].map(|plan| {
        let mut uses = PointerUses::new(plan);
        let forbidden = uses.accesses.extract_if(.., |&mut (_, pointer, effect)| is_forbidden(plan, pointer, effect));
        let forbidden = forbidden.map(|(value, _, effect)| (value, effect == Effect::WRITE)).collect();
        (uses, forbidden)
    });
    promises.forbidden = [old_forbidden, new_forbidden];
    let in_source = |(position, attribute): &(Position, &Attribute)| kept(source, &old_uses, *position, attribute);
    for promise @ (position, attribute) in &after {
        match kept(target, &new_uses, *position, attribute) {
            Kept::Always => {}
            Kept::IfTheSourceDoes if before.contains(promise) && in_source(promise) != Kept::Always => {
                promises.need_same_pointers = true
            }
            Kept::NotShown if before.contains(promise) => {
                promises.need_same_pointers = true;
                promises.need_same_accesses[0] |= &*attribute.name != "readonly";
                promises.need_same_accesses[1] = true;
                match position {
                    Position::Param(index) => promises.restricted.push(*index),
                    _ => promises.restricted.extend(0..source.body.params.len()),
                }
            }
            _ => {
                return Err(Verdict::Unsupported(format!(
                    "attribute {attribute}, which the target is not seen to keep"
                )));
            }
        }
    }
    for promise @ (_, attribute) in &before {
        let is_on_callees = ["memory", "nofree", "nosync", "norecurse", "nocallback"].contains(&&*attribute.name);
        let slot = match in_source(promise) {
            Kept::Always => continue,
            Kept::IfTheSourceDoes if is_on_callees => &mut promises.limit_on_callees,
            _ => &mut promises.doubt,
        };
        slot.get_or_insert_with(|| format!("the source's attribute {attribute} is not modelled"));
    }
    Ok(promises)
}

/// Whether a function does all that its attributes promise, whatever it is given.
pub(crate) fn are_kept(plan: &Plan<'_>) -> bool {
    let uses = PointerUses::new(plan);
    let is_kept = |(position, attribute)| kept(plan, &uses, position, attribute) == Kept::Always;
    attributes_in(plan.function, Role::Promise).into_iter().all(is_kept)
        && attributes_in(plan.function, Role::Unsupported).is_empty()
}

/// Whether the target's interface is the source's, but for promises that it keeps whatever it is given.
pub(super) fn adds_only_kept_promises(source: Subject<'_>, target: Subject<'_>) -> bool {
    let (old, new) = (source.function, target.function);
    let is_alike = |role| attributes_in(old, role) == attributes_in(new, role);
    let (before, mut gained) = (attributes_in(old, Role::Promise), attributes_in(new, Role::Promise));
    gained.retain(|promise| !before.contains(promise));
    let are_kept = |plan: Plan<'_>| {
        let uses = PointerUses::new(&plan);
        gained.iter().all(|&(position, attribute)| {
            !HAVE_A_MEANING.contains(&&*attribute.name) && kept(&plan, &uses, position, attribute) == Kept::Always
        })
    };
    (&old.signature, &old.convention) == (&new.signature, &new.convention)
        && [Role::Settled, Role::Convention, Role::Unsupported].into_iter().all(is_alike)
        && (gained.is_empty() || Plan::new(target.module, new).is_ok_and(are_kept))
}

/// A read that the function may not make is harmless unless it is seen, except through a `readnone` parameter.
fn is_forbidden(plan: &Plan<'_>, pointer: &Operand, effect: Effect) -> bool {
    let (memory, writes) = (plan.function.attributes.memory(), effect == Effect::WRITE);
    let forbids = |root| match origin(plan, root) {
        Origin::Param(index) => {
            let has = |name| plan.function.param_attributes[index].has(name);
            has("readnone") || (writes && (has("readonly") || !memory.argument.contains(effect)))
        }
        Origin::Global => writes && !(memory.other | memory.errno).contains(effect),
        Origin::Private | Origin::Unknown => false,
    };
    let roots = roots(plan.body, pointer);
    !roots.is_empty() && roots.into_iter().all(forbids)
}

fn kept(plan: &Plan<'_>, uses: &PointerUses<'_>, position: Position, attribute: &Attribute) -> Kept {
    let effect_through = |accesses: &[(Value, &Operand, Effect)], may_be: &dyn Fn(Origin) -> bool| {
        let reaches = |pointer| roots(plan.body, pointer).into_iter().any(|root| may_be(origin(plan, root)));
        accesses.iter().filter(|access| reaches(access.1)).fold(Effect::empty(), |all, access| all | access.2)
    };
    let param = if let Position::Param(index) = position { Some(plan.body.params[index]) } else { None };
    let is_captured = |value: Value| uses.captured.contains(&value);
    let is_loose = |value: Value| is_captured(value) && uses.escaping.contains(&value);
    let is_pointer = |value: Value| !matches!(plan.body.values[value].ty.scalar(), Type::Int(_) | Type::Float(_));
    let any_param_is_loose = plan.body.params.iter().any(|&param| is_pointer(param) && is_loose(param));
    let own = if let Position::Param(index) = position { Some(Origin::Param(index)) } else { None };
    let through_param = |accesses, param| {
        effect_through(accesses, &|origin| Some(origin) == own || (origin == Origin::Unknown && is_loose(param)))
    };
    let by_callees =
        |param| through_param(&uses.passed, param) | if is_loose(param) { uses.shared } else { Effect::empty() };

    let (own_instructions_keep_it, others_could_break_it) = match (&*attribute.name, &attribute.value, param) {
        (_, AttributeValue::Memory(allowed), None) => {
            let allows = |accesses| {
                let may_be_argument =
                    |it| matches!(it, Origin::Param(_)) || (it == Origin::Unknown && any_param_is_loose);
                allowed.argument.contains(effect_through(accesses, &may_be_argument))
                    && allowed
                        .other
                        .contains(effect_through(accesses, &|it| matches!(it, Origin::Global | Origin::Unknown)))
            };
            let allows_callee = |&event: &Value| {
                let everything = MemoryEffects::uniform(Effect::all());
                let stated = attributes_at(plan, &plan.body.values[event], 0).map(|attributes| attributes.memory());
                let effects =
                    MemoryEffects { argument: Effect::empty(), ..stated.fold(everything, MemoryEffects::within) };
                effects.within(*allowed) == effects && (!any_param_is_loose || allowed.argument.contains(effects.other))
            };
            (allows(&uses.accesses), !allows(&uses.passed) || !uses.events.iter().all(allows_callee))
        }
        (name @ ("nofree" | "nosync" | "norecurse" | "nocallback"), ..) => {
            let keeps_it = |&event: &Value| {
                let instruction = &plan.body.values[event];
                let has = |name| attributes_at(plan, instruction, 0).any(|attributes| attributes.has(name));
                match name {
                    "nofree" => !Effects::of(plan, instruction).may_free,
                    "nosync" => {
                        has(name) || (Effects::of(plan, instruction).anywhere().is_empty() && !has("convergent"))
                    }
                    _ => {
                        has(name)
                            || has("nocallback")
                            || !matches!(instruction.opcode, Opcode::Call(_) | Opcode::Invoke(_))
                    }
                }
            };
            (true, !uses.events.iter().all(keeps_it))
        }
        ("captures", AttributeValue::Text(components), Some(param)) => {
            let (allowed, own) = (Capture::stated(components), Operand::Local(param));
            let breaks_it = |&(operand, capture): &(&Operand, Capture)| {
                !allowed.allows(if *operand == own { capture } else { capture.of_base() })
                    && roots(plan.body, operand).contains(&&own)
            };
            (true, uses.captures.iter().any(breaks_it))
        }
        (name @ ("readnone" | "readonly" | "writeonly"), _, Some(param)) => {
            let allowed = match name {
                "readonly" => Effect::READ,
                "writeonly" => Effect::WRITE,
                _ => Effect::empty(),
            };
            (allowed.contains(through_param(&uses.accesses, param)), !allowed.contains(by_callees(param)))
        }
        ("noalias", _, Some(param)) => {
            let is_other = |origin| Some(origin) != own && origin != Origin::Private;
            let others =
                effect_through(&uses.accesses, &is_other) | effect_through(&uses.passed, &is_other) | uses.shared;
            let own = through_param(&uses.accesses, param) | by_callees(param);
            (own.is_empty() || others.is_empty() || !(own | others).contains(Effect::WRITE), false)
        }
        ("noalias", ..) => {
            let is_fresh = |root: &Operand| match root {
                Operand::Local(value) => {
                    let call = &plan.body.values[*value];
                    returns_fresh_memory(plan, call) && !is_handed_on(plan, *value)
                }
                Operand::Constant(constant) => constant.kind == ConstantKind::Zero,
                _ => false,
            };
            let mut returns = plan.body.instructions().filter(|(_, instruction)| instruction.opcode == Opcode::Ret);
            (true, !returns.all(|(_, ret)| ret.operands.iter().flat_map(|it| roots(plan.body, it)).all(is_fresh)))
        }
        ("initializes", AttributeValue::Text(ranges), Some(param)) => {
            (true, !initializes::is_kept(plan, param, ranges))
        }
        (name, ..) if HAVE_A_MEANING.contains(&name) => (true, false),
        _ => (true, true),
    };
    match (own_instructions_keep_it, others_could_break_it) {
        (false, _) => Kept::NotShown,
        (true, true) => Kept::IfTheSourceDoes,
        (true, false) => Kept::Always,
    }
}

/// Whether a pointer goes anywhere but into addresses, comparisons and the function's result.
fn is_handed_on(plan: &Plan<'_>, root: Value) -> bool {
    plan.body.instructions().any(|(_, instruction)| {
        let is_ours = |operand: &Operand| roots(plan.body, operand).contains(&&Operand::Local(root));
        match instruction.opcode {
            Opcode::Load(_) | Opcode::ICmp(_) | Opcode::Ret => false,
            Opcode::Store(_) => is_ours(&instruction.operands[0]),
            _ if instruction.opcode.is_debug_record() || !super::pointers::carriers(instruction).is_empty() => false,
            _ => {
                let uses = Effects::of(plan, instruction).operands;
                instruction.operands.iter().zip(uses).any(|(operand, usage)| usage.is_captured && is_ours(operand))
            }
        }
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// A stack object or a constant, which no attribute restricts.
    Private,
    /// By position.
    Param(usize),
    Global,
    Unknown,
}

pub(crate) fn origin(plan: &Plan<'_>, root: &Operand) -> Origin {
    let Operand::Local(value) = root else {
        let Operand::Constant(constant) = root else { return Origin::Unknown };
        let mut base = constant;
        while let ConstantKind::Expr(expr) = &base.kind
            && matches!(expr.opcode, Opcode::GetElementPtr(_))
        {
            base = &expr.operands[0];
        }
        return match base.kind {
            ConstantKind::Global(id)
                if plan.module.globals[id].variable().is_some_and(|variable| variable.constant) =>
            {
                Origin::Private
            }
            _ => Origin::Global,
        };
    };
    match plan.body.values[*value].opcode {
        Opcode::Alloca { .. } => Origin::Private,
        Opcode::Call(_) if Allocator::of(plan, &plan.body.values[*value]).is_some() => Origin::Private,
        Opcode::Param => Origin::Param(plan.body.params.iter().position(|param| param == value).expect("a parameter")),
        _ => Origin::Unknown,
    }
}
