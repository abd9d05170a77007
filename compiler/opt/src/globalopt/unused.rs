//! `glob.unused`: deletes the definitions that nothing needs.

use super::program::Program;
use crate::steps::Steps;
use cranelift_entity::EntitySet;
use lockstep_ir::{GlobalId, Mention, Mentions, Module, Name};
use rustc_hash::FxHashMap;

pub const UNUSED: &str = "glob.unused";

/// The globals that metadata names.
pub fn noted(module: &Module) -> Vec<GlobalId> {
    let mut noted = Vec::new();
    let found = |mention| noted.extend(if let Mention::Note(id) = mention { Some(id) } else { None });
    let mut mentions = Mentions { module, found };
    let named = module.named_metadata.iter().flat_map(|(_, nodes)| nodes);
    module.metadata.values().chain(named).for_each(|node| mentions.metadata(node));
    module.order.iter().for_each(|&id| mentions.global(&module.globals[id]));
    noted
}

/// One step for all, since they may refer to each other. The members of a comdat stay or go together.
pub fn delete_unreachable(module: &mut Module, steps: &mut Steps) {
    let mut comdats = FxHashMap::<&Name, Vec<GlobalId>>::default();
    for &id in &module.order {
        module.globals[id].details.comdat.iter().for_each(|comdat| comdats.entry(comdat).or_default().push(id));
    }
    let (mut pending, mut needed) = (noted(module), EntitySet::new());
    pending.extend(module.order.iter().filter(|&&id| !module.globals[id].linkage.is_discardable()));
    while let Some(id) = pending.pop() {
        if needed.insert(id) {
            let global = &module.globals[id];
            pending
                .extend(global.details.comdat.as_ref().and_then(|comdat| comdats.remove(comdat)).unwrap_or_default());
            let found = |mention| pending.extend(if let Mention::Use(id) = mention { Some(id) } else { None });
            Mentions { module, found }.global(global);
        }
    }
    let unreachable: Vec<_> = module.order.iter().copied().filter(|&id| !needed.contains(id)).collect();
    if !unreachable.is_empty() && steps.take(UNUSED) {
        unreachable.into_iter().for_each(|id| module.remove(id));
        module.tidy_order();
    }
}

/// For what a step has left without uses.
pub fn delete_if_unused(program: &mut Program<'_>, id: GlobalId) -> bool {
    let global = &program.module.globals[id];
    let may_go = global.linkage.is_discardable() && global.details.comdat.is_none() && program.is_unused(id);
    let goes = may_go && program.take_step(UNUSED);
    if goes {
        program.delete(id);
    }
    goes
}
