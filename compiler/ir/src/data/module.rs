//! Modules and their globals.

use crate::{Attachment, Attributes, Constant, DataLayout, Function, Metadata, Name, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub layout: DataLayout,
    pub triple: Option<Name>,
    /// It may have slots of globals that were removed; `order` has none.
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The globals in the order of the text.
    pub order: Vec<GlobalId>,
    pub by_name: FxHashMap<Name, GlobalId>,
    pub metadata: BTreeMap<u32, Metadata>,
    /// `!name = !{...}`, in the order of the text.
    pub named_metadata: Vec<(Name, Vec<Metadata>)>,
    /// `%name = type ...`, in the order of the text.
    pub named_types: Vec<(Name, Type)>,
    /// Each comdat and its selection kind, such as `any`.
    pub comdats: Vec<(Name, Name)>,
    pub source_filename: Option<Name>,
    /// The lines of `module asm`.
    pub assembly: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: Name,
    pub linkage: Linkage,
    pub address_space: u32,
    /// `unnamed_addr`: the address is not significant anywhere.
    pub unnamed_addr: bool,
    pub align: Option<u64>,
    pub kind: GlobalKind,
    pub metadata: Box<[Attachment]>,
    /// Where it starts in the text, in bytes.
    pub offset: u32,
    pub details: GlobalDetails,
}

/// What matters mostly to the linker and the code generator.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GlobalDetails {
    pub dso_local: bool,
    /// `hidden` or `protected`.
    pub visibility: Option<Name>,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<Name>,
    /// The whole clause, such as `thread_local(initialexec)`.
    pub thread_local: Option<Name>,
    pub local_unnamed_addr: bool,
    pub section: Option<Name>,
    pub partition: Option<Name>,
    pub code_model: Option<Name>,
    pub comdat: Option<Name>,
    pub gc: Option<Name>,
    /// Keywords such as `no_sanitize_address`.
    pub sanitizers: Vec<Name>,
    /// A variable's attributes.
    pub attributes: Attributes,
    /// A function's `prefix`, `prologue` and `personality`, each with its keyword.
    pub constants: Vec<(&'static str, Constant)>,
    /// A `blockaddress` names one of the function's blocks.
    pub block_address_taken: bool,
    /// An intrinsic that the text calls without declaring it. Its signature is that of the first call.
    pub implicit: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Function),
    Alias { ty: Type, aliasee: Constant },
    IFunc { ty: Type, resolver: Constant },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub ty: Type,
    pub constant: bool,
    pub thread_local: bool,
    pub externally_initialized: bool,
    /// `None` for a declaration.
    pub initializer: Option<Constant>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// No other module can name it.
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }

    /// Linking may put a different definition in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::Linkonce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak)
    }
}

impl Global {
    /// An external global in address space 0.
    pub fn new(name: Name, kind: GlobalKind) -> Self {
        Self {
            name,
            linkage: Linkage::External,
            address_space: 0,
            unnamed_addr: false,
            align: None,
            kind,
            metadata: Box::default(),
            offset: 0,
            details: GlobalDetails::default(),
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

impl Module {
    pub fn global(&self, name: &str) -> Option<GlobalId> {
        self.by_name.get(name).copied()
    }

    /// The functions that have a body, in the order of the text.
    pub fn definitions(&self) -> impl Iterator<Item = GlobalId> {
        self.order.iter().copied().filter(|&id| self.globals[id].function().is_some_and(|f| f.body.is_some()))
    }

    /// The node that a reference stands for; any other node itself.
    pub fn resolve<'a>(&'a self, node: &'a Metadata) -> &'a Metadata {
        match node {
            Metadata::Reference(id) => self.metadata.get(id).unwrap_or(&Metadata::Null),
            _ => node,
        }
    }
}
