//! The part of a module that no function shows: its variables and aliases, and which functions it defines.

use super::{
    contents::{self, Datum},
    edits::namesake,
    mentions,
    symbols::{COMPILER_USED, USED, is_definition},
};
use crate::{
    Counterexample, Difference, Verdict,
    analysis::{Comparison, alignment},
};
use lockstep_ir::{CONSTRUCTORS, Constant, ConstantKind, Global, Linkage, Module, Name, display_name};

const DESTRUCTORS: &str = "llvm.global_dtors";

/// A verdict on each global that the target changed, added or dropped in a way that checking the functions does not cover.
pub(super) fn differences(modules @ [source, target]: [&Module; 2]) -> Vec<(Name, Verdict)> {
    let is_list = |global: &&Global| [CONSTRUCTORS, DESTRUCTORS, USED, COMPILER_USED].contains(&&*global.name);
    let definitions = |module| definitions(module).filter(|it| !is_list(it));
    let changed = definitions(source).filter_map(|old| Some((old.name.clone(), compare(modules, old)?)));
    // A new function, or a pointer to something, would be a new way in.
    let is_plain_data = |new: &Global| {
        let initializer = new.variable().and_then(|variable| variable.initializer.as_ref());
        initializer.is_some_and(|initializer| target.globals_in(initializer).is_empty())
    };
    let is_added = |new: &&Global| {
        namesake(new, source).map_or(!new.linkage.is_discardable() && !is_plain_data(new), |old| !is_definition(old))
    };
    let added = definitions(target).filter(is_added).map(|new| (new.name.clone(), "only the target defines it"));
    let lists = lists(modules).map(|(name, reason)| (name.into(), reason));
    let mut findings: Vec<_> = changed.map(|(name, reason)| (name, Verdict::Unknown(reason.into()))).collect();
    findings.extend(added.chain(lists).map(|(name, reason)| (name, Verdict::Unknown(reason.into()))));
    findings
}

fn definitions(module: &Module) -> impl Iterator<Item = &Global> {
    module.order.iter().map(|&id| &module.globals[id]).filter(|global| is_definition(global))
}

pub(super) fn entries<'m>(module: &'m Module, list: &str) -> &'m [Constant] {
    match module.global(list).and_then(|id| module.globals[id].variable()?.initializer.as_ref()).map(|it| &it.kind) {
        Some(ConstantKind::Aggregate(entries)) => entries,
        _ => &[],
    }
}

/// The order of these lists means nothing.
fn lists([source, target]: [&Module; 2]) -> impl Iterator<Item = (&'static str, &'static str)> {
    let sorted = |module: &Module, lists: &[&str]| {
        let all = lists.iter().flat_map(|list| entries(module, list));
        let mut texts: Vec<_> = all.map(|entry| module.display_constant(entry).to_string()).collect();
        texts.sort();
        texts
    };
    let is_changed = |list: &&str| sorted(source, &[list]) != sorted(target, &[list]);
    let has_lost = |lists: &&[&str]| {
        let kept = sorted(target, lists);
        sorted(source, &lists[..1]).iter().any(|entry| kept.binary_search(entry).is_err())
    };
    let changed = [CONSTRUCTORS, DESTRUCTORS].into_iter().filter(is_changed).map(|list| (list, "its entries changed"));
    let lost =
        [&[USED][..], &[COMPILER_USED, USED]].into_iter().filter(has_lost).map(|lists| (lists[0], "it lost an entry"));
    Vec::from_iter(changed.chain(lost)).into_iter()
}

fn compare([source, target]: [&Module; 2], old: &Global) -> Option<&'static str> {
    let Some(new) = namesake(old, target).filter(|new| is_definition(new)) else {
        let may_go = old.linkage == Linkage::AvailableExternally
            || (old.linkage.is_discardable() && namesake(old, target).is_none());
        return (!may_go).then_some("the target no longer defines it");
    };
    if old.linkage != new.linkage && !(old.linkage.is_local() && new.linkage.is_local()) {
        return Some("its linkage changed");
    } else if !old.linkage.is_local() && new.unnamed_addr && !old.unnamed_addr {
        return Some("its address is no longer significant, though other modules see it");
    } else if old.function().is_some() && new.function().is_some() {
        return None;
    }
    // Better alignment and an address that no longer matters are checked where the global is used.
    let align = alignment(source, old).max(alignment(target, new));
    let (unnamed_addr, linkage) = (new.unnamed_addr, new.linkage);
    let is_same = Comparison::new(source, target).globals(&Global { align, unnamed_addr, linkage, ..old.clone() }, new);
    (!is_same).then_some("its definition changed")
}

/// The bytes of a variable's two initialisers, if they are as many.
fn initial_bytes(modules: [&Module; 2], name: &str) -> Option<[Vec<Datum>; 2]> {
    let [old, new] = modules.map(|module| {
        let variable = module.globals[module.global(name)?].variable()?;
        contents::bytes(module, variable.initializer.as_ref()?, 0..module.layout.alloc_size(&variable.ty)?)
    });
    Some([old?, new?]).filter(|[old, new]| old.len() == new.len())
}

/// Gives each variable of the source the target's initialiser, where that refines its own.
pub(super) fn adopt_initializers([source, target]: &mut [Module; 2]) {
    for id in source.order.clone() {
        let adopted = || {
            let (old, modules) = (&source.globals[id], [&*source, &*target]);
            let new = namesake(old, target)?.variable()?;
            let is_same =
                old.variable()?.ty == new.ty && Comparison::new(source, target).initializers(old.variable()?, new);
            let [before, after] = (!is_same).then(|| initial_bytes(modules, &old.name))??;
            contents::first_difference(modules, [&before, &after]).is_none().then_some(())?;
            translated(new.initializer.as_ref()?, [target, source])
        };
        if let Some(initializer) = adopted() {
            contents::set_initializer(source, id, initializer);
        }
    }
}

/// A constant of one module, as one of the other.
pub(super) fn translated(constant: &Constant, [from, to]: [&Module; 2]) -> Option<Constant> {
    mentions::substituted(constant, &|id| to.global(&from.globals[id].name).map(ConstantKind::Global))
}

/// A difference that another module can read before anything has run.
pub(super) fn refute(modules @ [source, _]: [&Module; 2], name: &str) -> Option<Verdict> {
    let old = &source.globals[source.global(name)?];
    let is_readable = super::symbols::is_exported(old)
        && old.linkage == Linkage::External
        && !old.variable()?.externally_initialized
        && modules.iter().all(|module| module.constructors().is_empty());
    let [before, after] = initial_bytes(modules, name).filter(|_| is_readable)?;
    let summary = before.iter().zip(&after).enumerate().find_map(|(offset, pair)| match pair {
        (Datum::Known(old), Datum::Known(new)) if old != new => Some(format!(
            "byte {offset} of @{} starts as {old:02x} in the source and {new:02x} in the target",
            display_name(name)
        )),
        _ => None,
    })?;
    Some(Verdict::Refuted(Counterexample::summarised(Difference::Memory, summary).into()))
}
