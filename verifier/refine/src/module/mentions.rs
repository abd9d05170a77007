//! Which globals a piece of a module names.

use lockstep_ir::{
    Constant, ConstantKind, Global, GlobalId, GlobalKind, Instruction, Mention, Mentions, Module, Operand, Value,
};
use rustc_hash::FxHashSet;
use std::sync::Arc;

fn uses<'a>(module: &'a Module, found: &'a mut Vec<GlobalId>) -> Mentions<'a, impl FnMut(Mention)> {
    Mentions { module, found: |mention| found.extend(if let Mention::Use(id) = mention { Some(id) } else { None }) }
}

/// What the `!callees` of a call names.
pub(super) fn beside_operands(module: &Module, instruction: &Instruction, found: &mut Vec<GlobalId>) {
    found.extend(module.listed_callees(instruction).into_iter().flatten().flat_map(|callee| module.globals_in(callee)));
}

/// In all but a function's body.
pub(super) fn in_definition(module: &Module, global: &Global, found: &mut Vec<GlobalId>) {
    uses(module, found).head(global);
}

pub(super) fn code(global: &Global) -> impl Iterator<Item = (Value, &Instruction)> {
    let body = global.function().and_then(|function| function.body.as_ref());
    body.into_iter().flat_map(|body| body.instructions()).filter(|(_, it)| !it.opcode.is_debug_record())
}

pub(super) fn in_global(module: &Module, global: &Global, found: &mut Vec<GlobalId>) {
    uses(module, found).global(global);
    code(global).for_each(|(_, instruction)| beside_operands(module, instruction, found));
}

/// The roots and all that they lead to.
pub(super) fn reachable(module: &Module, roots: impl IntoIterator<Item = GlobalId>) -> FxHashSet<GlobalId> {
    let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            in_global(module, &module.globals[id], &mut pending);
        }
    }
    seen
}

/// The constant with something else for each global. `None` if there is nothing for one of them.
pub(super) fn substituted(constant: &Constant, new: &impl Fn(GlobalId) -> Option<ConstantKind>) -> Option<Constant> {
    let all = |constants: &[Constant]| constants.iter().map(|it| substituted(it, new)).collect::<Option<Vec<_>>>();
    let kind = match &constant.kind {
        ConstantKind::Global(id) => new(*id)?,
        ConstantKind::Aggregate(members) => ConstantKind::Aggregate(all(members)?.into()),
        ConstantKind::Splat(lane) => ConstantKind::Splat(substituted(lane, new)?.into()),
        ConstantKind::Expr(expr) => ConstantKind::Expr(Arc::new(lockstep_ir::ConstantExpr {
            operands: all(&expr.operands)?,
            ..(**expr).clone()
        })),
        other => other.clone(),
    };
    Some(kind.of(&constant.ty))
}

/// Each constant of a global that can name another.
pub(super) fn constants_mut(global: &mut Global) -> Vec<&mut Constant> {
    let mut all: Vec<_> = global.details.constants.iter_mut().map(|(_, constant)| constant).collect();
    match &mut global.kind {
        GlobalKind::Variable(variable) => all.extend(&mut variable.initializer),
        GlobalKind::Alias { aliasee: constant, .. } | GlobalKind::IFunc { resolver: constant, .. } => {
            all.push(constant)
        }
        GlobalKind::Function(function) => {
            let code = function.body.iter_mut().flat_map(|body| body.values.values_mut());
            all.extend(code.flat_map(|instruction| &mut instruction.operands).filter_map(|operand| match operand {
                Operand::Constant(constant) => Some(constant),
                _ => None,
            }));
        }
    }
    all
}
