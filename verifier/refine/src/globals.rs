//! The part of a module that no function shows: its variables and aliases, and which functions it defines.

use crate::{Counterexample, Difference, Verdict, analysis::Comparison};
use lockstep_ir::{
    Global, GlobalKind, Linkage, Module,
    interpreter::{Interpreter, Limits},
};

/// A verdict on each global that the target changed or dropped in a way that checking the functions does not cover.
///
/// A difference is refuted only where another module could read it. Changes to private state are `unknown`.
pub fn check_globals<'m>(source: &'m Module, target: &'m Module) -> Vec<(&'m str, Verdict)> {
    let mut findings = Vec::new();
    for old in source.order.iter().map(|&id| &source.globals[id]).filter(|global| is_definition(global)) {
        let new = target.global(&old.name).map(|id| &target.globals[id]).filter(|global| is_definition(global));
        findings.extend(compare(source, target, old, new).map(|verdict| (&*old.name, verdict)));
    }
    let added =
        target.order.iter().map(|&id| &target.globals[id]).filter(|global| source.global(&global.name).is_none());
    for new in added.filter(|global| matches!(&*global.name, "llvm.global_ctors" | "llvm.global_dtors")) {
        findings.push((&*new.name, Verdict::Unknown("only the target has it".into())));
    }
    findings
}

fn is_definition(global: &Global) -> bool {
    match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer.is_some(),
        GlobalKind::Function(function) => function.body.is_some(),
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => true,
    }
}

fn compare(source: &Module, target: &Module, old: &Global, new: Option<&Global>) -> Option<Verdict> {
    let discardable = old.linkage.is_local()
        || matches!(old.linkage, Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::AvailableExternally);
    let Some(new) = new else {
        return (!discardable).then(|| Verdict::Unknown("the target no longer defines it".into()));
    };
    if old.linkage != new.linkage && !(old.linkage.is_local() && new.linkage.is_local()) {
        return Some(Verdict::Unknown("its linkage changed".into()));
    }
    if old.function().is_some() && new.function().is_some() {
        return None;
    }
    // Better alignment and an address that no longer matters are checked where the global is used.
    let relaxed = Global {
        align: if new.align > old.align { new.align } else { old.align },
        unnamed_addr: new.unnamed_addr,
        ..old.clone()
    };
    if Comparison::new(source, target).globals(&relaxed, new) {
        return None;
    }
    let has_constructors = source.global("llvm.global_ctors").is_some();
    let readable = old.linkage == Linkage::External
        && !has_constructors
        && old.variable().is_some_and(|v| !v.externally_initialized);
    let contents = [source, target].map(|module| {
        Interpreter::new(module, &mut std::io::sink(), Limits::default()).initial_bytes(module.global(&old.name)?)
    });
    let differing = match &contents {
        [Some(before), Some(after)] if readable => {
            before.iter().zip(after).position(|(a, b)| a.is_some() && b.is_some() && a != b)
        }
        _ => None,
    };
    let Some((offset, [Some(before), Some(after)])) =
        differing.map(|offset| (offset, contents.map(|bytes| bytes?[offset])))
    else {
        return Some(Verdict::Unknown("its definition changed, which takes reasoning about the whole module".into()));
    };
    let summary =
        format!("byte {offset} of @{} starts as {before:02x} in the source and {after:02x} in the target", old.name);
    Some(Verdict::Refuted(Counterexample::summarised(Difference::Memory, summary).into()))
}
