//! What a module does with the address of each of its private variables.

use super::offsets::{Offsets, Span};
use crate::module::{
    edits::{Site, body},
    mentions,
};
use lockstep_ir::{
    CastOp, Constant, ConstantKind, Flags, GlobalId, Instruction, IntPredicate, Module, Opcode, Operand, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Load,
    Store,
    Fill,
    CopyFrom,
    CopyTo,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub site: Site,
    /// Which operand the address is.
    pub operand: usize,
    pub kind: Kind,
    /// Whether it can be of no other object.
    pub is_sole: bool,
    /// Known only for a sole access that stays inside the variable.
    pub span: Option<Span>,
    pub is_atomic: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    /// In the order of the text.
    pub accesses: Vec<Access>,
    /// Whether its address goes anywhere but into accesses and comparisons.
    pub escapes: bool,
    pub is_compared: bool,
    /// Whether more is asked of it than whether it is null.
    pub shows_address: bool,
}

impl Access {
    pub fn is_write(&self) -> bool {
        matches!(self.kind, Kind::Store | Kind::Fill | Kind::CopyTo)
    }

    /// Of a load or a store.
    pub fn ty<'m>(&self, module: &'m Module) -> Option<&'m Type> {
        match self.kind {
            Kind::Load => Some(&self.site.of(module).ty),
            Kind::Store => Some(body(module, self.site.function).type_of(&self.site.of(module).operands[0])),
            _ => None,
        }
    }

    pub fn offset(&self) -> Option<u64> {
        self.span.filter(|span| span.first == span.last).map(|span| span.first)
    }
}

impl Usage {
    pub fn reads(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| !access.is_write())
    }

    pub fn writes(&self) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(|access| access.is_write())
    }

    /// The one type as which all of the variable is loaded and stored.
    pub fn scalar_type<'m>(&self, module: &'m Module) -> Option<&'m Type> {
        let ty = self.accesses.first()?.ty(module).filter(|ty| ty.member_count().is_none())?;
        let is_whole = |it: &Access| it.offset() == Some(0) && !it.is_atomic && it.ty(module) == Some(ty);
        self.accesses.iter().all(is_whole).then_some(ty)
    }
}

pub(super) type Usages = BTreeMap<GlobalId, Usage>;

pub(super) fn usages(module: &Module) -> Usages {
    let is_private = |id: &GlobalId| {
        let global = &module.globals[*id];
        global.linkage.is_local() && global.variable().is_some_and(|it| module.layout.alloc_size(&it.ty).is_some())
    };
    let mut usages: Usages = module.order.iter().copied().filter(is_private).map(|id| (id, Usage::default())).collect();
    let mut escaping = Vec::new();
    for &id in &module.order {
        mentions::in_definition(module, &module.globals[id], &mut escaping);
    }
    for function in module.definitions() {
        let (origins, mut offsets) = (Origins::of(module, function), Offsets::new(module, function));
        for (value, instruction) in mentions::code(&module.globals[function]) {
            mentions::beside_operands(module, instruction, &mut escaping);
            let carried = carried(module, instruction);
            for (operand, pointer) in instruction.operands.iter().enumerate() {
                let (roots, is_mixed) = origins.roots(pointer, &mut escaping);
                let (site, is_sole) = (Site { function, value }, roots.len() == 1 && !is_mixed);
                for root in roots.into_iter().filter(|_| !carried.contains(&operand)) {
                    let Some(usage) = usages.get_mut(&root) else { continue };
                    let Some((kind, is_atomic)) = access(module, instruction, operand) else {
                        let is_comparison = matches!(instruction.opcode, Opcode::ICmp(_));
                        usage.is_compared |= is_comparison;
                        usage.shows_address |= !(is_null_test(instruction) && offsets.offset(pointer) == Some(0));
                        usage.escapes |= !is_comparison;
                        continue;
                    };
                    let span = is_sole.then(|| offsets.span(root, instruction, operand)).flatten();
                    usage.accesses.push(Access { site, operand, kind, is_sole, span, is_atomic });
                }
            }
        }
    }
    for id in escaping {
        usages.entry(id).and_modify(|usage| usage.escapes = true);
    }
    usages
}

/// What an instruction does through this operand, if it only accesses memory there, and whether that is atomic.
pub(super) fn access(module: &Module, instruction: &Instruction, operand: usize) -> Option<(Kind, bool)> {
    let intrinsic = module.called_intrinsic(instruction).map(|name| name.trim_end_matches(".inline"));
    let is_plain_call = matches!(&instruction.opcode, Opcode::Call(call) if call.bundles.is_empty())
        && matches!(&instruction.operands[..], [_, _, _, _, volatile] if is_zero(volatile));
    match (&instruction.opcode, intrinsic.filter(|_| is_plain_call), operand) {
        _ if instruction.flags.contains(Flags::VOLATILE) => None,
        (Opcode::Load(access), _, 0) => Some((Kind::Load, access.atomic.is_some())),
        (Opcode::Store(access), _, 1) => Some((Kind::Store, access.atomic.is_some())),
        (_, Some("memset"), 1) => Some((Kind::Fill, false)),
        (_, Some("memcpy" | "memmove"), 1) => Some((Kind::CopyTo, false)),
        (_, Some("memcpy" | "memmove"), 2) => Some((Kind::CopyFrom, false)),
        _ => None,
    }
}

/// An address can be negative, so a signed comparison is none.
pub(super) fn is_null_test(instruction: &Instruction) -> bool {
    use IntPredicate::*;
    matches!(instruction.opcode, Opcode::ICmp(Eq | Ne | Ult | Ule | Ugt | Uge))
        && instruction.operands.iter().any(is_zero)
}

pub(super) fn is_zero(operand: &Operand) -> bool {
    let Operand::Constant(constant) = operand else { return false };
    matches!(&constant.kind, ConstantKind::Bits(bits) if bits.is_zero()) || constant.kind == ConstantKind::Zero
}

pub(in crate::module) fn null_is_valid(module: &Module, function: GlobalId) -> bool {
    module.globals[function].function().is_some_and(|it| it.attributes.has("null_pointer_is_valid"))
}

/// The operands whose object the result points into.
pub(super) fn carried(module: &Module, instruction: &Instruction) -> std::ops::Range<usize> {
    match instruction.opcode {
        _ if !matches!(instruction.ty, Type::Ptr(_)) => 0..0,
        Opcode::GetElementPtr(_) | Opcode::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => 0..1,
        Opcode::Select => 1..3,
        Opcode::Phi => 0..instruction.operands.len(),
        Opcode::Call(_) if module.called_intrinsic(instruction) == Some("threadlocal.address") => 1..2,
        _ => 0..0,
    }
}

/// The globals that each pointer of a body may be computed from. `None` stands for anything else but null.
struct Origins<'m> {
    module: &'m Module,
    of_values: FxHashMap<Value, FxHashSet<Option<GlobalId>>>,
    null_is_valid: bool,
}

impl<'m> Origins<'m> {
    fn of(module: &'m Module, function: GlobalId) -> Self {
        let mut origins =
            Self { module, of_values: FxHashMap::default(), null_is_valid: null_is_valid(module, function) };
        let carriers: Vec<_> =
            body(module, function).instructions().filter(|(_, it)| !carried(module, it).is_empty()).collect();
        origins.of_values.extend(carriers.iter().map(|&(value, _)| (value, FxHashSet::default())));
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (value, instruction) in &carriers {
                for operand in &instruction.operands[carried(module, instruction)] {
                    let (roots, is_mixed) = origins.roots(operand, &mut Vec::new());
                    let known = origins.of_values.get_mut(value).expect("a carrier");
                    roots
                        .into_iter()
                        .map(Some)
                        .chain(is_mixed.then_some(None))
                        .for_each(|it| has_grown |= known.insert(it));
                }
            }
        }
        origins
    }

    /// Also whether it may come from anything else. A global that a constant names in another way is `escaping`.
    fn roots(&self, operand: &Operand, escaping: &mut Vec<GlobalId>) -> (Vec<GlobalId>, bool) {
        match operand {
            Operand::Local(value) if let Some(roots) = self.of_values.get(value) => {
                (roots.iter().flatten().copied().collect(), roots.contains(&None))
            }
            Operand::Constant(constant) => self.root_of(constant, escaping),
            _ => (Vec::new(), true),
        }
    }

    fn root_of(&self, constant: &Constant, escaping: &mut Vec<GlobalId>) -> (Vec<GlobalId>, bool) {
        match (&constant.kind, &constant.ty) {
            (ConstantKind::Global(id), _) => (vec![*id], false),
            (ConstantKind::Zero, Type::Ptr(0)) => (Vec::new(), self.null_is_valid),
            (ConstantKind::Expr(expr), Type::Ptr(_))
                if matches!(
                    expr.opcode,
                    Opcode::GetElementPtr(_) | Opcode::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)
                ) =>
            {
                escaping.extend(expr.operands[1..].iter().flat_map(|index| self.module.globals_in(index)));
                self.root_of(&expr.operands[0], escaping)
            }
            _ => {
                escaping.extend(self.module.globals_in(constant));
                (Vec::new(), true)
            }
        }
    }
}
