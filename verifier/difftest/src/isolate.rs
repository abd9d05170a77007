//! Cutting functions out of a module, with what they need.

use lockstep_ir::{
    Attachment, Function, Global, GlobalId, GlobalKind, Mention, Mentions, Module, Name, Type, display_name,
};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// The module as its text reads, if that is well formed.
pub fn reread(module: &Module) -> Option<Module> {
    lockstep_ir::read(&module.to_string()).ok()
}

/// The named globals and all that they refer to. `None` if that is not well formed.
pub fn isolate(module: &Module, names: &[Name]) -> Option<Module> {
    let mut needs = Needs::of(module, names.iter().filter_map(|name| module.global(name)));
    let mut mentions = Mentions { module, found: |mention| needs.pending.push(mention) };
    module.named_metadata.iter().flat_map(|(_, nodes)| nodes).for_each(|node| mentions.metadata(node));
    needs.close();
    // Constants hold ids, so what is left out keeps its slot until the text is read again.
    let keep = |(id, global): (GlobalId, &Global)| match needs.globals.contains(&id) {
        true => without_implied_attributes(global),
        false => Global::new(global.name.clone(), GlobalKind::Function(Function::new(Type::Void, []))),
    };
    let is_used =
        |comdat: &Name| needs.globals.iter().any(|&id| module.globals[id].details.comdat.as_ref() == Some(comdat));
    let mut cut = Module {
        globals: module.globals.iter().map(keep).collect(),
        order: module.order.iter().copied().filter(|id| needs.globals.contains(id)).collect(),
        metadata: needs.nodes.iter().filter_map(|id| Some((*id, module.metadata.get(id)?.clone()))).collect(),
        comdats: module.comdats.iter().filter(|(name, _)| is_used(name)).cloned().collect(),
        layout: module.layout.clone(),
        triple: module.triple.clone(),
        named_metadata: module.named_metadata.clone(),
        named_types: module.named_types.clone(),
        assembly: module.assembly.clone(),
        ..Module::default()
    };
    loop {
        let (text, count) = (cut.to_string(), cut.named_types.len());
        cut.named_types.retain(|(name, _)| text.matches(&format!("%{}", display_name(name))).nth(1).is_some());
        if cut.named_types.len() == count {
            return lockstep_ir::read(&text).ok();
        }
    }
}

/// The globals that a function refers to, directly or not, itself included.
pub fn reachable(module: &Module, function: GlobalId) -> BTreeSet<GlobalId> {
    let mut needs = Needs::of(module, [function]);
    needs.close();
    needs.globals
}

/// Whether nothing that must stay in the module leads to this global.
pub fn is_dead(module: &Module, id: GlobalId) -> bool {
    let must_stay = |id: &GlobalId| !module.globals[*id].linkage.is_discardable();
    let mut needs = Needs::of(module, module.order.iter().copied().filter(must_stay));
    needs.close();
    !needs.globals.contains(&id)
}

/// LLVM gives an intrinsic its attributes itself, and releases spell them differently.
fn without_implied_attributes(global: &Global) -> Global {
    let mut global = global.clone();
    if let (true, Some(function)) = (global.name.starts_with("llvm."), global.function_mut()) {
        (function.attributes, function.result_attributes) = Default::default();
        function.param_attributes.fill(Default::default());
    }
    global
}

/// Debug information ties a body to one function, so it rules out copies of the body.
pub fn without_debug_info(module: &Module) -> Module {
    let strip = |attachments: &mut Box<[Attachment]>| {
        let is_kept = |a: &&Attachment| !matches!(&*a.kind, "dbg" | "DIAssignID" | "llvm.loop" | "heapallocsite");
        *attachments = attachments.iter().filter(is_kept).cloned().collect();
    };
    let mut plain = Module { named_metadata: Vec::new(), ..module.clone() };
    for global in plain.globals.values_mut() {
        strip(&mut global.metadata);
        let Some(body) = global.function_mut().and_then(|function| function.body.as_mut()) else { continue };
        body.values.values_mut().for_each(|instruction| strip(&mut instruction.metadata));
        for block in body.blocks.values_mut() {
            block.instructions.retain(|&value| {
                let instruction = &body.values[value];
                !instruction.opcode.is_debug_record()
                    && !module.called_intrinsic(instruction).is_some_and(|name| name.starts_with("dbg."))
            });
        }
    }
    plain
}

struct Needs<'a> {
    module: &'a Module,
    globals: BTreeSet<GlobalId>,
    nodes: FxHashSet<u32>,
    pending: Vec<Mention>,
}

impl<'a> Needs<'a> {
    fn of(module: &'a Module, roots: impl IntoIterator<Item = GlobalId>) -> Self {
        let (globals, nodes) = Default::default();
        Self { module, globals, nodes, pending: roots.into_iter().map(Mention::Use).collect() }
    }

    fn close(&mut self) {
        while let Some(mention) = self.pending.pop() {
            let mut mentions = Mentions { module: self.module, found: |mention| self.pending.push(mention) };
            match mention {
                Mention::Use(id) | Mention::Note(id) if self.globals.insert(id) => {
                    mentions.global(&self.module.globals[id])
                }
                Mention::Node(id) if self.nodes.insert(id) => {
                    self.module.metadata.get(&id).into_iter().for_each(|node| mentions.metadata(node))
                }
                _ => {}
            }
        }
    }
}
