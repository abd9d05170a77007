//! Cutting functions out of a module, with what they need.

use lockstep_ir::{
    Attachment, Constant, ConstantKind, Function, Global, GlobalId, GlobalKind, Linkage, Metadata, Module, Name,
    Opcode, Operand, Piece, Type, display_name,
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
    module.named_metadata.iter().flat_map(|(_, nodes)| nodes).for_each(|node| needs.metadata(node));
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
    use Linkage::*;
    let must_stay = |id: &GlobalId| {
        !matches!(module.globals[*id].linkage, Private | Internal | Linkonce | LinkonceOdr | AvailableExternally)
    };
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
    new_globals: Vec<GlobalId>,
    new_nodes: Vec<u32>,
}

impl<'a> Needs<'a> {
    fn of(module: &'a Module, roots: impl IntoIterator<Item = GlobalId>) -> Self {
        let (globals, nodes, new_nodes) = Default::default();
        Self { module, globals, nodes, new_globals: roots.into_iter().collect(), new_nodes }
    }

    fn close(&mut self) {
        loop {
            if let Some(id) = self.new_globals.pop() {
                if self.globals.insert(id) {
                    self.global(&self.module.globals[id]);
                }
            } else if let Some(id) = self.new_nodes.pop() {
                if let (true, Some(node)) = (self.nodes.insert(id), self.module.metadata.get(&id)) {
                    self.metadata(node);
                }
            } else {
                return;
            }
        }
    }

    fn global(&mut self, global: &Global) {
        global.metadata.iter().for_each(|attachment| self.metadata(&attachment.node));
        global.details.constants.iter().for_each(|(_, constant)| self.constant(constant));
        match &global.kind {
            GlobalKind::Variable(variable) => variable.initializer.iter().for_each(|constant| self.constant(constant)),
            GlobalKind::Alias { aliasee: constant, .. } | GlobalKind::IFunc { resolver: constant, .. } => {
                self.constant(constant)
            }
            GlobalKind::Function(function) => {
                for (_, instruction) in function.body.iter().flat_map(|body| body.instructions()) {
                    instruction.metadata.iter().for_each(|attachment| self.metadata(&attachment.node));
                    let pieces = if let Opcode::Other(other) = &instruction.opcode { &other.pieces[..] } else { &[] };
                    self.template(pieces, &instruction.operands);
                }
            }
        }
    }

    fn template(&mut self, pieces: &[Piece], operands: &[Operand]) {
        for piece in pieces {
            if let Piece::Text(text) = piece {
                self.text(text);
            }
        }
        for operand in operands {
            match operand {
                Operand::Constant(constant) => self.constant(constant),
                Operand::Metadata(template) => self.template(&template.pieces, &template.operands),
                Operand::Local(_) | Operand::InlineAsm(_) => {}
            }
        }
    }

    fn constant(&mut self, constant: &Constant) {
        match &constant.kind {
            ConstantKind::Global(id) => self.new_globals.push(*id),
            ConstantKind::Aggregate(members) => members.iter().for_each(|member| self.constant(member)),
            ConstantKind::Splat(lane) => self.constant(lane),
            ConstantKind::Expr(expression) => expression.operands.iter().for_each(|operand| self.constant(operand)),
            ConstantKind::Other(text) => self.text(text),
            _ => {}
        }
    }

    fn metadata(&mut self, node: &Metadata) {
        match node {
            Metadata::Reference(id) => self.new_nodes.push(*id),
            Metadata::Constant(constant) => self.constant(constant),
            Metadata::Tuple { items, .. } => items.iter().for_each(|item| self.metadata(item)),
            Metadata::Specialised(text) => self.text(text),
            Metadata::Null | Metadata::String(_) => {}
        }
    }

    /// What has no model is kept as text, and names nodes and globals there.
    fn text(&mut self, text: &str) {
        for (start, sigil) in text.match_indices(['!', '@']) {
            let rest = &text[start + 1..];
            let name = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c)).next(),
            };
            match (sigil, name.unwrap_or_default()) {
                ("!", number) => self.new_nodes.extend(number.parse::<u32>()),
                (_, name) => self.new_globals.extend(self.module.global(name)),
            }
        }
    }
}
