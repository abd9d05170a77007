//! Spelling the globals of two modules alike, where linking cannot tell the difference.

use super::{
    edits::{fresh_name, namesake, rename},
    mentions,
};
use lockstep_ir::{Constant, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module};
use rustc_hash::FxHashMap;

pub(super) const USED: &str = "llvm.used";
pub(super) const COMPILER_USED: &str = "llvm.compiler.used";

pub(super) fn is_definition(global: &Global) -> bool {
    match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer.is_some(),
        GlobalKind::Function(function) => function.body.is_some(),
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => true,
    }
}

/// Such as `@0`, which no other module can name.
pub(super) fn is_nameless(global: &Global) -> bool {
    global.name.bytes().all(|byte| byte.is_ascii_digit()) && is_definition(global)
}

pub(super) fn is_exported(global: &Global) -> bool {
    !global.linkage.is_local() && !is_nameless(global)
}

pub(super) fn respell([source, target]: &mut [Module; 2]) {
    for module in [&mut *source, &mut *target] {
        for global in module.globals.values_mut().filter(|it| is_nameless(it) && it.linkage == Linkage::External) {
            global.linkage = Linkage::Internal;
        }
        resolve_aliases(module);
    }
    take_names_of_aliases(source, target);
}

/// What an alias stands for in every program.
pub(super) fn resolved(module: &Module, alias: GlobalId) -> Option<Constant> {
    let mut constant = ConstantKind::Global(alias).of(&lockstep_ir::Type::Ptr(module.globals[alias].address_space));
    for _ in 0..module.order.len() {
        let &[named] = &module.globals_in(&constant)[..] else { return None };
        match &module.globals[named].kind {
            _ if module.is_replaceable(named) => return None,
            GlobalKind::Alias { aliasee, .. } => {
                constant = mentions::substituted(&constant, &|_| Some(aliasee.kind.clone()))?
            }
            _ => return Some(constant),
        }
    }
    None
}

fn resolve_aliases(module: &mut Module) {
    let aliases = module.order.iter().filter(|&&id| matches!(module.globals[id].kind, GlobalKind::Alias { .. }));
    let meanings: FxHashMap<_, _> = aliases.filter_map(|&id| Some((id, resolved(module, id)?.kind))).collect();
    let meaning = |id| Some(meanings.get(&id).cloned().unwrap_or(ConstantKind::Global(id)));
    let users =
        module.globals.values_mut().filter(|it| !meanings.is_empty() && ![USED, COMPILER_USED].contains(&&*it.name));
    for constant in users.flat_map(mentions::constants_mut) {
        *constant = mentions::substituted(constant, &meaning).expect("each global has a meaning");
    }
}

/// The target may have given an internal global the name and linkage of its alias.
fn take_names_of_aliases(source: &mut Module, target: &Module) {
    for id in source.order.clone() {
        let alias = source.globals[id].clone();
        let Some(ConstantKind::Global(base)) = resolved(source, id).map(|it| it.kind) else { continue };
        let is_taken = namesake(&alias, target).is_some_and(|it| !matches!(it.kind, GlobalKind::Alias { .. }));
        if base != id
            && is_taken
            && source.globals[base].linkage.is_local()
            && namesake(&source.globals[base], target).is_none()
        {
            rename(source, id, fresh_name([source, target], alias.name.to_string()));
            rename(source, base, alias.name);
            (source.globals[id].linkage, source.globals[base].linkage) = (Linkage::Internal, alias.linkage);
            source.globals[base].unnamed_addr = alias.unnamed_addr;
        }
    }
}

/// All that the outside can lead to. A definition that may be left out counts if the other module has it too.
pub(super) fn live(module: &Module, other: &Module) -> rustc_hash::FxHashSet<GlobalId> {
    let is_root = |global: &Global| match global.linkage {
        _ if !is_definition(global) => true,
        linkage if linkage.is_discardable() => {
            !linkage.is_local() && namesake(global, other).is_some_and(is_definition)
        }
        _ => true,
    };
    mentions::reachable(module, module.order.iter().copied().filter(|&id| is_root(&module.globals[id])))
}

/// Debug records may still name a dead global, so it only leaves the order and frees its name.
pub(super) fn drop_dead([source, target]: [&mut Module; 2]) {
    let drop_from = |module: &mut Module, other: &Module| {
        let live = live(module, other);
        for id in module.order.extract_if(.., |id| !live.contains(id)).collect::<Vec<_>>() {
            rename(module, id, fresh_name([module, other], format!("{} (dead)", module.globals[id].name)));
        }
    };
    drop_from(source, target);
    drop_from(target, source);
}
