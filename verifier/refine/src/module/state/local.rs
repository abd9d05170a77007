//! Variables whose value does not last from one run of a function to the next.

use super::{Draft, Private, alignment, size, usage::Kind, variable};
use crate::module::{
    calls::Calls,
    contents,
    edits::{Site, body},
    mentions,
};
use cranelift_entity::EntitySet;
use lockstep_ir::{Access, GlobalId, Instruction, Module, Opcode, Type};
use rustc_hash::FxHashMap;

impl Draft<'_> {
    pub(super) fn localise(&mut self, private @ Private { id, usage }: Private<'_>, calls: &Calls) -> Option<()> {
        let (module, function) = (&*self.module, usage.accesses.first()?.site.function);
        let is_here =
            usage.accesses.iter().all(|it| it.site.function == function && it.span.is_some() && !it.is_atomic);
        let declared = variable(module, id).clone();
        if !is_here || usage.is_compared || declared.externally_initialized || module.globals[id].address_space != 0 {
            return None;
        }
        let starts_anew = is_written_first(module, private, function) && !may_be_entered_again(module, function, calls);
        // A store would leave padding undefined.
        let spelt_out = || {
            contents::initializer(
                module,
                &contents::bytes(module, declared.initializer.as_ref()?, 0..size(module, id))?,
            )
        };
        let initial = if starts_anew { None } else { Some(calls.starts_once(module, function).then(spelt_out)??) };

        let body = body(module, function);
        let entry = Site { function, value: body.blocks[body.entry()].instructions[0] };
        let alloca = Opcode::Alloca { element: declared.ty, align: Some(alignment(module, id)) };
        let name = Some(module.globals[id].name.clone());
        let slot = self.edits.insert_before(
            self.module,
            entry,
            Instruction { name, ..Instruction::new(alloca, Type::Ptr(0), Vec::new()) },
        );
        if let Some(initial) = initial {
            let (store, operands) =
                (Opcode::Store(Access { align: Some(1), atomic: None }), vec![initial.into(), slot.into()]);
            self.edits.insert_before(self.module, entry, Instruction::new(store, Type::Void, operands));
        }
        usage.accesses.iter().for_each(|access| self.move_access(access, &slot.into(), 0));
        Some(())
    }
}

/// Whether a store of all of it comes before each read.
fn is_written_first(module: &Module, Private { id, usage }: Private<'_>, function: GlobalId) -> bool {
    let covers = |it: &super::usage::Access| {
        it.kind == Kind::Store && it.offset() == Some(0) && it.span.is_some_and(|span| span.len == size(module, id))
    };
    let decisive = usage.accesses.iter().filter(|it| covers(it) || !it.is_write());
    let (decisive, body): (FxHashMap<_, _>, _) =
        (decisive.map(|it| (it.site.value, it.is_write())).collect(), body(module, function));
    let (mut pending, mut seen) = (vec![body.entry()], EntitySet::new());
    while let Some(block) = pending.pop() {
        match body.blocks[block].instructions.iter().find_map(|value| decisive.get(value)) {
            Some(false) => return false,
            None if seen.insert(block) => pending.extend(body.successors(block)),
            _ => {}
        }
    }
    true
}

fn may_be_entered_again(module: &Module, function: GlobalId, calls: &Calls) -> bool {
    let global = &module.globals[function];
    !global.function().is_some_and(|it| it.attributes.has("norecurse")) && {
        let leading = calls.leading_to(module, function);
        mentions::code(global).any(|(value, _)| leading.includes(module, Site { function, value }))
    }
}
