//! All that is done with a pointer and those that are computed from it, and the summary of that for a variable.

use super::{
    address::{Offset, locate},
    program::{Program, Site},
};
use crate::analysis::effects::MemoryOp;
use lockstep_ir::{Constant, ConstantKind, Flags, GlobalId, Opcode, Operand, Type};
use rustc_hash::FxHashSet;

/// An operand that holds the pointer, of an instruction that does not merely pass it on.
#[derive(Clone)]
pub struct Use {
    pub site: Site,
    pub position: usize,
    pub kind: Kind,
    pub offset: Option<Offset>,
    /// It came through a phi or a select, so it may point into another object.
    pub is_merged: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Fill,
    CopyTo,
    CopyFrom,
    Compare,
    Callee,
    /// The pointer is the value that is stored.
    Stored,
    /// Anything else, a volatile access included.
    Other,
}

#[derive(Default)]
pub struct Trace {
    pub uses: Vec<Use>,
    /// The instructions that pass the pointer on, each after the one that it has it from.
    pub pointers: Vec<Site>,
}

#[derive(Clone, PartialEq)]
pub enum Written {
    /// With nothing but the initialiser or a value that was loaded from it, if at all.
    Init,
    /// Also with this constant.
    Constant(Constant),
    /// Also with this result or parameter.
    Result(Site),
    Many,
}

/// Of a variable that only this module can name, and whose address goes nowhere.
pub struct Usage {
    pub id: GlobalId,
    pub initializer: Constant,
    /// Loads, stores, fills and copies.
    pub accesses: Vec<Use>,
    pub pointers: Vec<Site>,
    pub written: Written,
    pub is_compared: bool,
    pub is_atomic: bool,
    pub is_in_expression: bool,
}

impl Use {
    pub fn writes(&self) -> bool {
        matches!(self.kind, Kind::Store | Kind::Fill | Kind::CopyTo)
    }

    pub fn accesses(&self) -> bool {
        self.writes() || matches!(self.kind, Kind::Load | Kind::CopyFrom)
    }

    pub fn constant_offset(&self) -> Option<i64> {
        self.offset.as_ref()?.constant()
    }
}

impl Program<'_> {
    /// The type of a load or a store.
    pub fn accessed_type(&self, access: &Use) -> Option<&Type> {
        let instruction = self.instruction(access.site);
        match access.kind {
            Kind::Load => Some(&instruction.ty),
            Kind::Store => Some(self.code(access.site.function).body.type_of(&instruction.operands[0])),
            _ => None,
        }
    }

    pub fn is_atomic(&self, site: Site) -> bool {
        matches!(&self.instruction(site).opcode, Opcode::Load(access) | Opcode::Store(access) if access.atomic.is_some())
    }

    /// Follows a result.
    pub fn trace(&self, pointer: Site) -> Trace {
        self.trace_from(self.users(pointer).map(|(site, position)| (site, position, Some(Offset::default()))))
    }

    fn trace_from(&self, roots: impl Iterator<Item = (Site, usize, Option<Offset>)>) -> Trace {
        let (mut trace, mut seen) = (Trace::default(), FxHashSet::default());
        let mut pending: Vec<_> = roots.map(|(site, position, offset)| (site, position, offset, false)).collect();
        pending.reverse();
        while let Some((site, position, offset, is_merged)) = pending.pop() {
            let instruction = self.instruction(site);
            if !self.passes_pointer(site, position) {
                trace.uses.push(Use { site, position, kind: self.kind_of_use(site, position), offset, is_merged });
            } else if seen.insert(site) {
                let indices = &instruction.operands[1..];
                let offset =
                    offset.and_then(|it| it.after(self.module, &instruction.opcode, instruction.flags, indices));
                let is_merged = is_merged || matches!(instruction.opcode, Opcode::Phi | Opcode::Select);
                pending.extend(self.users(site).map(|(user, position)| (user, position, offset.clone(), is_merged)));
                trace.pointers.push(site);
            }
        }
        trace
    }

    fn kind_of_use(&self, site: Site, position: usize) -> Kind {
        let instruction = self.instruction(site);
        match (&instruction.opcode, position) {
            _ if instruction.flags.contains(Flags::VOLATILE) => Kind::Other,
            (Opcode::Load(_), _) => Kind::Load,
            (Opcode::Store(_), 0) => Kind::Stored,
            (Opcode::Store(_), _) => Kind::Store,
            (Opcode::ICmp(_), _) => Kind::Compare,
            (Opcode::Call(_) | Opcode::Invoke(_), 0) => Kind::Callee,
            _ => match (MemoryOp::in_body(self.module, &self.code(site.function).body, instruction), position) {
                (Some(MemoryOp::Fill { .. }), 1) => Kind::Fill,
                (Some(MemoryOp::Copy { .. }), 1) => Kind::CopyTo,
                (Some(MemoryOp::Copy { .. }), 2) => Kind::CopyFrom,
                _ => Kind::Other,
            },
        }
    }
}

impl Usage {
    pub fn of(program: &Program<'_>, id: GlobalId) -> Option<Self> {
        let global = &program.module.globals[id];
        let variable = global.variable().filter(|it| global.linkage.is_local() && !it.externally_initialized)?;
        let uses = program.uses(id)?;
        let root = |&(site, position, constant)| Some((site, position, locate(program.module, constant)?.1));
        let roots = uses.iter().map(root).collect::<Option<Vec<_>>>()?;
        let Trace { uses: all, pointers } = program.trace_from(roots.into_iter());
        let (accesses, others): (Vec<_>, Vec<_>) = all.into_iter().partition(Use::accesses);
        others.iter().all(|other| other.kind == Kind::Compare).then_some(())?;
        let mut usage = Self {
            id,
            initializer: variable.initializer.clone()?,
            written: Written::Init,
            is_compared: !others.is_empty(),
            is_atomic: accesses.iter().any(|access| program.is_atomic(access.site)),
            is_in_expression: uses.iter().any(|(.., constant)| !matches!(constant.kind, ConstantKind::Global(_))),
            accesses,
            pointers,
        };
        usage.written = usage.summarise_writes(program);
        Some(usage)
    }

    fn summarise_writes(&self, program: &Program<'_>) -> Written {
        let whole_loads: FxHashSet<_> =
            self.of_kind(Kind::Load).filter(|load| self.is_whole(program, load)).map(|load| load.site).collect();
        let written = |write: &Use| match &program.instruction(write.site).operands[0] {
            _ if !self.is_whole(program, write) => Written::Many,
            Operand::Constant(value) if *value == self.initializer => Written::Init,
            Operand::Constant(value) => Written::Constant(value.clone()),
            &Operand::Local(value) if whole_loads.contains(&write.site.with(value)) => Written::Init,
            &Operand::Local(value) => Written::Result(write.site.with(value)),
            _ => Written::Many,
        };
        let mut others = self.writes().map(written).filter(|it| *it != Written::Init);
        let first = others.next().unwrap_or(Written::Init);
        if others.all(|other| other == first) { first } else { Written::Many }
    }

    pub fn is_read(&self) -> bool {
        !self.accesses.iter().all(Use::writes)
    }

    pub fn writes(&self) -> impl Iterator<Item = &Use> {
        self.accesses.iter().filter(|access| access.writes())
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Use> {
        self.accesses.iter().filter(move |access| access.kind == kind)
    }

    /// A load or a store at offset 0, of the variable's own type.
    pub fn is_whole(&self, program: &Program<'_>, access: &Use) -> bool {
        access.constant_offset() == Some(0) && program.accessed_type(access) == Some(&self.initializer.ty)
    }

    /// Nothing is done with it but whole loads and stores that are not atomic.
    pub fn is_plain_scalar(&self, program: &Program<'_>) -> bool {
        !self.is_compared && !self.is_atomic && self.accesses.iter().all(|access| self.is_whole(program, access))
    }
}
