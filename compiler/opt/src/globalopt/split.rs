//! `glob.sra`: an aggregate whose members are accessed apart becomes a variable for each.

use super::{
    address::Offset,
    data::{Members, member},
    program::{Program, Site},
    usage::{Usage, Use},
};
use crate::Origin;
use lockstep_ir::{GlobalId, Opcode, Type};
use lockstep_rules::has_known_layout;
use std::collections::BTreeMap;

pub const SRA: &str = "glob.sra";

/// A longer array with this many accesses is left whole.
const MAX_ELEMENTS: u64 = 16;

/// An access, as it will be.
struct Moved<'u> {
    access: &'u Use,
    index: u64,
    offset: Offset,
    align: u64,
}

pub fn split(program: &mut Program<'_>, usage: &Usage) -> bool {
    let (module, ty) = (&*program.module, &usage.initializer.ty);
    let is_long = matches!(ty, Type::Array(array) if array.len > MAX_ELEMENTS);
    if usage.is_compared || !has_known_layout(module) || (is_long && usage.accesses.len() as u64 >= MAX_ELEMENTS) {
        return false;
    }
    let whole_align = module.globals[usage.id].align.unwrap_or_else(|| module.layout.preferred_align(ty));
    let (mut members, mut pieces) = (Members::default(), BTreeMap::new());
    let plan = |access| {
        let (size, offset) = (module.layout.store_size(program.accessed_type(access)?)?, access.offset.as_ref()?);
        let within = members.around(module, ty, &program.reach(access.site.function, offset, size)?)?;
        let start = Offset { bytes: within.bytes.start as i64, terms: Vec::new() };
        let piece_align = start.alignment(whole_align);
        pieces.insert(within.index, (member(&usage.initializer, within.index)?, within.bytes.start, piece_align));
        let offset = Offset { bytes: offset.bytes - start.bytes, ..offset.clone() };
        let (stated, known) = (program.alignment(access), offset.alignment(piece_align));
        let align = stated.min(known);
        (align == stated || !program.is_atomic(access.site)).then_some(Moved {
            access,
            index: within.index,
            offset,
            align,
        })
    };
    let Some(moves) = usage.accesses.iter().map(plan).collect::<Option<Vec<_>>>() else { return false };
    if !program.take_step(SRA) {
        return false;
    }
    let origin = program.origin(usage.id);
    let add_piece = |(index, (initializer, start, align)): (u64, (_, u64, _))| {
        let origin = Origin { offset: origin.offset + start, ..origin.clone() };
        let id = program.add_part(usage.id, &index.to_string(), initializer, origin);
        program.module.globals[id].align = Some(align);
        (index, id)
    };
    let pieces: BTreeMap<u64, GlobalId> = pieces.into_iter().map(add_piece).collect();
    for Moved { access, index, offset, align } in moves {
        let address = program.address(program.module.address_of(pieces[&index]), &offset, access.site);
        program.set_operand(access.site, access.position, address);
        program.set_alignment(access.site, align);
    }
    true
}

impl Program<'_> {
    /// What a load or a store promises.
    pub fn alignment(&self, access: &Use) -> u64 {
        let (Opcode::Load(stated) | Opcode::Store(stated)) = &self.instruction(access.site).opcode else { return 1 };
        stated.align.or_else(|| Some(self.module.layout.abi_align(self.accessed_type(access)?))).unwrap_or(1)
    }

    pub fn set_alignment(&mut self, site: Site, align: u64) {
        if let Opcode::Load(access) | Opcode::Store(access) = &mut self.instruction_mut(site).opcode {
            access.align = Some(align);
        }
    }
}
