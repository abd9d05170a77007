//! Attributes of the two definitions that the model does not see, such as `memory(read)` or `noalias`.
//!
//! Ignoring one in the target is sound only if the target keeps it, which is shown here from the text. Ignoring one
//! in the source is always sound, but a counterexample might break it.

use super::{
    Role,
    pointers::{PointerUses, roots},
    role,
};
use crate::Verdict;
use lockstep_ir::{Attribute, AttributeValue, ConstantKind, Effect, Function, Opcode, Operand, Value, semantics::Plan};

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
}

/// Fails unless the target's attributes add no undefined behaviour.
pub(super) fn check([source, target]: &[Plan<'_>; 2]) -> Result<Promises, Verdict> {
    if let Some((_, attribute)) =
        [source, target].iter().flat_map(|plan| attributes_in(plan.function, Role::Unsupported)).next()
    {
        return Err(Verdict::Unsupported(format!("attribute {}", attribute.name)));
    }
    let [before, after] = [source, target].map(|plan| attributes_in(plan.function, Role::Convention));
    let is_local = |plan: &Plan<'_>| {
        plan.module
            .globals
            .values()
            .any(|g| g.linkage.is_local() && g.function().is_some_and(|f| std::ptr::eq(f, plan.function)))
    };
    let same_convention = source.function.convention == target.function.convention;
    if !(before.len() == after.len() && before.iter().all(|one| after.contains(one)))
        || !(same_convention || is_local(target))
    {
        return Err(Verdict::Unknown("the calling convention changed".into()));
    }

    let [before, after] = [source, target].map(|plan| attributes_in(plan.function, Role::Promise));
    let mut promises = Promises::default();
    if source.function.param_attributes.iter().any(|attributes| attributes.has("byval")) {
        promises.doubt = Some("the copy that `byval` makes is not modelled".into());
    }
    if before.is_empty() && after.is_empty() {
        return Ok(promises);
    }
    let [old_uses, new_uses] = [source, target].map(PointerUses::new);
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
    let doubtful = before.iter().find(|promise| in_source(promise) != Kept::Always);
    promises.doubt =
        doubtful.map(|(_, attribute)| format!("the source's attribute {attribute} is not modelled")).or(promises.doubt);
    Ok(promises)
}

fn kept(plan: &Plan<'_>, uses: &PointerUses<'_>, position: Position, attribute: &Attribute) -> Kept {
    let effect_through = |may_be: &dyn Fn(Origin) -> bool| {
        let reaching = uses
            .accesses
            .iter()
            .filter(|(pointer, _)| roots(plan.body, pointer).into_iter().any(|root| may_be(origin(plan, root))));
        reaching.fold(Effect::empty(), |all, (_, effect)| all | *effect)
    };
    let param = if let Position::Param(index) = position { Some(plan.body.params[index]) } else { None };
    let escapes = |value: Value| uses.escaping.contains(&value);
    let any_param_escapes = plan.body.params.iter().any(|&param| escapes(param));
    let own = if let Position::Param(index) = position { Some(Origin::Param(index)) } else { None };
    let through_param =
        |param| effect_through(&|origin| Some(origin) == own || (origin == Origin::Unknown && escapes(param)));

    let (own_instructions_keep_it, others_could_break_it) = match (&*attribute.name, &attribute.value, param) {
        (_, AttributeValue::Memory(allowed), None) => {
            let arguments = effect_through(&|origin| {
                matches!(origin, Origin::Param(_)) || (origin == Origin::Unknown && any_param_escapes)
            });
            let others = effect_through(&|origin| matches!(origin, Origin::Global | Origin::Unknown));
            (allowed.argument.contains(arguments) && allowed.other.contains(others), uses.has_calls)
        }
        ("nofree" | "nosync" | "norecurse" | "nocallback", ..) => (true, uses.has_calls),
        ("captures", _, Some(param)) => (true, escapes(param)),
        (name @ ("readnone" | "readonly" | "writeonly"), _, Some(param)) => {
            let allowed = match name {
                "readonly" => Effect::READ,
                "writeonly" => Effect::WRITE,
                _ => Effect::empty(),
            };
            (allowed.contains(through_param(param)), uses.has_calls && escapes(param))
        }
        ("noalias", _, Some(param)) => {
            let others = effect_through(&|origin| Some(origin) != own && origin != Origin::Private);
            let own = through_param(param);
            let conflict =
                !own.is_empty() && (uses.has_calls || (!others.is_empty() && (own | others).contains(Effect::WRITE)));
            (!(conflict || uses.has_calls && escapes(param)), false)
        }
        ("returned", _, Some(param)) => {
            let mut returns = plan.body.instructions().filter(|(_, instruction)| instruction.opcode == Opcode::Ret);
            (true, !returns.all(|(_, instruction)| instruction.operands == [Operand::Local(param)]))
        }
        _ => (true, true),
    };
    match (own_instructions_keep_it, others_could_break_it) {
        (false, _) => Kept::NotShown,
        (true, true) => Kept::IfTheSourceDoes,
        (true, false) => Kept::Always,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A stack object or a constant, which no attribute restricts.
    Private,
    /// By position.
    Param(usize),
    Global,
    Unknown,
}

pub(super) fn origin(plan: &Plan<'_>, root: &Operand) -> Origin {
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
        Opcode::Param => Origin::Param(plan.body.params.iter().position(|param| param == value).expect("a parameter")),
        _ => Origin::Unknown,
    }
}
