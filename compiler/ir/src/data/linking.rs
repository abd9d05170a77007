//! What the linker and the start-up code make of a module's globals.

use crate::{Constant, ConstantKind, Function, GlobalId, Instruction, Linkage, Metadata, Module, Opcode};

pub const CONSTRUCTORS: &str = "llvm.global_ctors";

/// An entry of `llvm.global_ctors`.
#[derive(Clone, Copy)]
pub struct Constructor {
    /// Its place in the list.
    pub position: usize,
    pub priority: u64,
    /// `None` where the entry names no global outright.
    pub function: Option<GlobalId>,
    /// It runs only if the linker keeps some other global.
    pub is_conditional: bool,
}

impl Linkage {
    /// A definition may be left out if nothing in its module refers to it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::AvailableExternally)
    }
}

impl Module {
    /// By priority. Within one, the order is that of the list, which the language leaves open.
    pub fn constructors(&self) -> Vec<Constructor> {
        let list = self.global(CONSTRUCTORS).and_then(|id| self.globals[id].variable()?.initializer.as_ref());
        let Some(ConstantKind::Aggregate(entries)) = list.map(|list| &list.kind) else { return Vec::new() };
        let constructor = |(position, entry): (usize, &Constant)| {
            let ConstantKind::Aggregate(fields) = &entry.kind else { return None };
            let priority = if let ConstantKind::Bits(bits) = &fields.first()?.kind { bits.low_u64() } else { 0 };
            let function = match fields.get(1)?.kind {
                ConstantKind::Zero => return None,
                ConstantKind::Global(id) => Some(id),
                _ => None,
            };
            let is_conditional = fields.get(2).is_some_and(|data| data.kind != ConstantKind::Zero);
            Some(Constructor { position, priority, function, is_conditional })
        };
        let mut constructors: Vec<_> = entries.iter().enumerate().filter_map(constructor).collect();
        constructors.sort_by_key(|constructor| constructor.priority);
        constructors
    }

    /// Whether linking or loading may put a definition that means something else in this one's place.
    pub fn is_replaceable(&self, id: GlobalId) -> bool {
        let global = &self.globals[id];
        let is_bound_here = global.linkage.is_local() || global.details.dso_local;
        global.linkage.is_interposable() || (!is_bound_here && self.has_flag("SemanticInterposition"))
    }

    /// Whether its address is the same in all threads, and can be part of an initialiser.
    pub fn has_fixed_address(&self, id: GlobalId) -> bool {
        let details = &self.globals[id].details;
        details.thread_local.is_none() && details.dll_storage.as_deref() != Some("dllimport")
    }

    fn has_flag(&self, name: &str) -> bool {
        let lists = self.named_metadata.iter().filter(|(list, _)| &**list == "llvm.module.flags");
        lists.flat_map(|(_, flags)| flags).any(|flag| {
            matches!(self.resolve(flag), Metadata::Tuple { items, .. }
                if matches!(&items[..], [_, Metadata::String(key), _] if &**key == name))
        })
    }

    /// The name of the declared function that `caller` calls, if that may be taken for the C library's.
    pub fn library_callee(&self, caller: &Function, instruction: &Instruction) -> Option<&str> {
        let Opcode::Call(call) = &instruction.opcode else { return None };
        let global = &self.globals[crate::semantics::called_global(instruction)?];
        let callee = global.function().filter(|it| it.body.is_none() && it.signature == call.signature)?;
        let is_ruled_out = |attribute: &crate::Attribute| {
            matches!(attribute.name.strip_prefix("no-builtin"), Some(rest)
                if rest == "s" || rest.strip_prefix('-') == Some(&global.name))
        };
        let is_builtin = !call.attributes.has("nobuiltin")
            && !callee.attributes.has("nobuiltin")
            && !caller.attributes.iter().any(is_ruled_out);
        (is_builtin && call.bundles.is_empty()).then_some(&global.name)
    }
}
