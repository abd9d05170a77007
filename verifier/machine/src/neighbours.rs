//! Variables that the code reaches from the address of another, as GCC does with section anchors.
//!
//! A linker moves a section as a whole, so the distances in it are known. They are only brought in once a proof without
//! them has failed.

use crate::{Program, offsets::constant_offset};
use lockstep_codegen::relocatable::Place;
use lockstep_ir::{Body, Constant, ConstantKind, GlobalId, Operand};
use lockstep_refine::{Anchor, Anchored};
use std::collections::BTreeMap;

impl Program<'_> {
    /// Ties the variables that the source or the code names to the first of them in their section.
    pub(crate) fn neighbours(&self, source: &Body, named: &[GlobalId]) -> Vec<Anchor> {
        let operands = source.instructions().flat_map(|(_, instruction)| &instruction.operands);
        let mentioned = operands.filter_map(|operand| match constant_offset(self.module, source, operand)?.root {
            Operand::Constant(Constant { kind: ConstantKind::Global(id), .. }) => Some(id),
            _ => None,
        });
        let placed: BTreeMap<_, _> = mentioned.chain(named.iter().copied()).filter_map(|id| self.extent(id)).collect();
        let (mut anchors, mut group) = (Vec::new(), None::<(Place, GlobalId, u64)>);
        for (place, (id, size)) in placed {
            match &mut group {
                Some((start, first, end)) if start.section == place.section => {
                    // No input would have two objects overlap, and so anything could be proved.
                    if place.offset >= *end {
                        let (object, base) = (Anchored::Global(id), Anchored::Global(*first));
                        anchors.push(Anchor { object, base, offset: (place.offset - start.offset) as i64 });
                        *end = place.offset.saturating_add(size);
                    }
                }
                _ => group = Some((place, id, place.offset.saturating_add(size))),
            }
        }
        anchors
    }

    /// Where a variable is and its size, if it is as the module says and linking keeps it there.
    fn extent(&self, id: GlobalId) -> Option<(Place, (GlobalId, u64))> {
        let global = self.module.globals.get(id).filter(|global| !global.linkage.is_interposable())?;
        let size = self.module.layout.alloc_size(&global.variable()?.ty).filter(|&size| size > 0)?;
        let place = self.symbols.of(&self.object, id)?.place()?;
        let is_sound = self.variable_findings().iter().all(|(other, _)| *other != id);
        (is_sound && !self.object.sections[place.section].is_merged).then_some((place, (id, size)))
    }
}
