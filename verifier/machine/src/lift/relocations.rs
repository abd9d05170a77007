//! The addresses of symbols, and the values that relocations give to operands.

use super::{
    Lifter,
    emitter::{Base, Datum},
};
use crate::{Fallible, link_range::Stray, offsets::constant_offset, program::MAX_RELOCATION_LEN, symbols::Origin};
use lockstep_bits::Word;
use lockstep_codegen::{
    Fixup, Patch, Referent,
    relocatable::{Place, Relocation},
};
use lockstep_ir::{CastOp, Constant, ConstantKind, GlobalId, Instruction, Opcode, Operand, Type};
use lockstep_refine::{Anchor, Anchored};
use std::collections::BTreeSet;

impl<'g> Lifter<'_, 'g> {
    pub(super) fn base(&mut self, base: Base) -> Datum<'g> {
        if let Some(&known) = self.bases.get(&base) {
            return known;
        }
        let global = match base {
            Base::Symbol(Origin::Global(id)) => Some(id),
            Base::Symbol(Origin::Pool(place)) => self.pool_global(place),
            _ => None,
        };
        let datum = match global {
            Some(id) => self.emitter.opaque(self.emitter.push_to(self.emitter.entry, self.address_of(id))),
            None => self.emitter.junk_in(self.emitter.entry, self.word_bits),
        };
        let datum = self.emitter.declare_base(base, datum, self.alignment(base));
        self.bases.insert(base, datum);
        datum
    }

    pub(super) fn address_of(&self, id: GlobalId) -> Instruction {
        Instruction::new(Opcode::Cast(CastOp::PtrToInt), Type::Int(self.word_bits), vec![self.module.address_of(id)])
    }

    fn alignment(&self, base: Base) -> u64 {
        let program = self.job.program;
        match base {
            Base::Area(_) | Base::Slot(..) => self.word_len() as u64,
            Base::Symbol(Origin::Code(section)) if program.code_tag() > 0 => {
                program.object.alignment(Place { section, offset: 0 })
            }
            Base::Return | Base::Symbol(Origin::Foreign(_)) if program.code_tag() > 0 => 1,
            Base::Return | Base::Symbol(Origin::Code(_) | Origin::Foreign(_)) => {
                program.target.with_all_features().backend().code_alignment()
            }
            Base::Symbol(Origin::Pool(place)) => program.object.alignment(place),
            Base::Symbol(Origin::Global(id)) => {
                let global = &self.module.globals[id];
                let sized = global.variable().filter(|it| self.module.layout.alloc_size(&it.ty).is_some());
                global.align.or(sized.map(|it| self.module.layout.abi_align(&it.ty))).unwrap_or(1)
            }
        }
    }

    pub(super) fn code_address(&mut self, offset: u64) -> Datum<'g> {
        self.base(Base::Symbol(Origin::Code(self.job.section))).add(&self.number(offset as i64))
    }

    /// A symbol's address, or its distance from the thread pointer.
    pub(super) fn symbol_value(&mut self, origin: Origin, is_thread_offset: bool) -> Fallible<Datum<'g>> {
        let is_thread_local =
            matches!(origin, Origin::Global(id) if self.module.globals[id].details.thread_local.is_some());
        if is_thread_local && self.platform.thread_copies.is_some() {
            return Err("a thread-local variable".into());
        } else if is_thread_local != is_thread_offset {
            return Err("a relocation that disagrees with its symbol on being thread-local".into());
        }
        let address = self.base(Base::Symbol(origin));
        Ok(if is_thread_offset { address.sub(&self.thread_pointer()) } else { address })
    }

    /// What the relocations of the `len` bytes at a place give to their instruction.
    pub(super) fn patches(&mut self, place: Place, len: u64) -> Fallible<Vec<Patch<Datum<'g>>>> {
        let (program, mut found) = (self.job.program, Vec::new());
        let near = place.offset.saturating_sub(MAX_RELOCATION_LEN)..place.offset + len;
        let code = &program.object.sections[place.section].bytes;
        let is_second_half =
            |start: u64| start + 2 == place.offset && program.backend().decode(&code[start as usize..]).1 == 4;
        for (&offset, _) in program.object.sections[place.section].relocations.range(near) {
            let at = Place { offset, ..place };
            for relocation in program.relocations_at(at) {
                let fixup = program.target.fixup(relocation.ty);
                let is_continued = match fixup {
                    Some(Fixup::Operand { also_at: Some(distance), .. }) if offset + distance == place.offset => true,
                    Some(Fixup::Operand { .. } | Fixup::Paired(_)) if offset >= place.offset => false,
                    Some(Fixup::Operand { also_at, .. }) if is_second_half(offset + also_at.unwrap_or(0)) => {
                        return Err("a jump into the middle of an instruction that has a relocation".into());
                    }
                    Some(Fixup::Operand { also_at, .. }) if offset + also_at.unwrap_or(0) < place.offset => continue,
                    Some(Fixup::Paired(_)) if offset < place.offset => continue,
                    Some(Fixup::Literal { .. }) if offset + self.word_len() as u64 <= place.offset => continue,
                    Some(Fixup::Datum { len } | Fixup::Term { len, .. } | Fixup::Field { len, .. })
                        if offset + u64::from(len) <= place.offset =>
                    {
                        continue;
                    }
                    Some(Fixup::Datum { .. } | Fixup::Field { .. }) if offset > place.offset => false,
                    _ => return Err(program.backend().relocation_name(relocation.ty)),
                };
                // The addend of a relative field makes up for the distance to where its instruction counts from.
                let origin = match fixup {
                    Some(Fixup::Field { is_relative: true, .. }) if self.platform.counts_from_next => {
                        place.offset + len
                    }
                    Some(Fixup::Field { is_relative: true, .. }) => place.offset,
                    _ => offset,
                };
                let addend = relocation.addend.wrapping_add_unsigned(origin.wrapping_sub(offset));
                let patch = self.value(Place { offset: origin, ..at }, Relocation { addend, ..relocation })?;
                let inner = offset.saturating_sub(place.offset);
                found.push(Patch { ty: relocation.ty, offset: inner, is_continued, ..patch });
            }
        }
        Ok(found)
    }

    pub(super) fn value(&mut self, at: Place, relocation: Relocation) -> Fallible<Patch<Datum<'g>>> {
        let program = self.job.program;
        let (origin, addend) = program.resolve(&relocation)?;
        let (referent, is_relative) = match (program.target.fixup(relocation.ty), origin) {
            (
                Some(
                    Fixup::Operand { referent, is_relative, .. }
                    | Fixup::Field { referent, is_relative, .. }
                    | Fixup::Literal { referent, is_relative },
                ),
                _,
            ) => (referent, is_relative),
            (Some(Fixup::Datum { .. }), _) => (Referent::Symbol, false),
            (Some(Fixup::Paired(types)), _) => {
                let label = program.object.symbols[relocation.symbol]
                    .place()
                    .filter(|it| it.section == at.section && relocation.addend == 0);
                let partner = label
                    .and_then(|label| Some((label, program.relocations_at(label).find(|it| types.contains(&it.ty))?)));
                let (label, partner) = partner.ok_or("a relocation without its partner")?;
                return self.value(label, partner);
            }
            _ => return Err(program.backend().relocation_name(relocation.ty)),
        };
        // A literal's addend moves the address of the entry, and so makes up for where the code counts from.
        let is_literal = matches!(program.target.fixup(relocation.ty), Some(Fixup::Literal { .. }));
        let is_plain_slot = addend == if is_literal { relocation.addend } else { 0 };
        let (start, align) = match referent {
            Referent::Symbol | Referent::ThreadOffset => {
                self.note_addend(at, relocation, origin, addend)?;
                (self.symbol_value(origin, referent == Referent::ThreadOffset)?, self.alignment(Base::Symbol(origin)))
            }
            Referent::OffsetFrom(register) => {
                self.note_addend(at, relocation, origin, addend)?;
                let align = self.alignment(Base::Symbol(origin)).min(self.word_len() as u64);
                (self.symbol_value(origin, false)?.sub(&self.on_entry(register)), align)
            }
            Referent::Slot | Referent::ThreadSlot if is_plain_slot => (self.base(Base::Slot(referent, origin)), 1),
            _ => return Err("an addend on an entry of the global offset table".into()),
        };
        let (base, align) = if is_relative { (start.sub(&self.code_address(at.offset)), 1) } else { (start, align) };
        Ok(Patch { ty: relocation.ty, offset: 0, is_continued: false, base, align, addend })
    }

    /// An assembler names a local variable by its section, so an offset that leaves the variable seems to be in another.
    /// That is the same address once those that the source names keep their distances.
    fn anchor_neighbours(&mut self, holder: GlobalId) {
        let (program, body) = (self.job.program, self.job.source.body.as_ref().expect("a definition"));
        let place_of = |id: GlobalId| {
            let global =
                program.module.globals.get(id).filter(|it| it.variable().is_some() && !it.linkage.is_interposable());
            global.and(program.symbols.of(&program.object, id)?.place())
        };
        let Some(home) = place_of(holder).filter(|it| !program.object.sections[it.section].is_mergeable) else {
            return;
        };
        let named = body.instructions().flat_map(|(_, it)| &it.operands).filter_map(|operand| {
            match constant_offset(self.module, body, operand)?.root {
                Operand::Constant(Constant { kind: ConstantKind::Global(id), .. }) => Some((place_of(id)?, id)),
                _ => None,
            }
        });
        let neighbours: BTreeSet<_> = named.filter(|(place, _)| place.section == home.section).collect();
        let Some(&(start, base)) = neighbours.first() else { return };
        neighbours.iter().for_each(|&(_, id)| _ = self.base(Base::Symbol(Origin::Global(id))));
        for (place, id) in neighbours.into_iter().chain([(home, holder)]).filter(|&(_, id)| id != base) {
            let (object, offset) = (Anchored::Global(id), place.offset.wrapping_sub(start.offset) as i64);
            if self.notes.anchors.iter().all(|it| it.object != object && it.base != object) {
                self.notes.anchors.push(Anchor { object, base: Anchored::Global(base), offset });
            }
        }
    }

    /// Notes the globals that share the relocation's symbol, and whether its addend leaves them all.
    fn note_addend(&mut self, at: Place, relocation: Relocation, origin: Origin, addend: i64) -> Fallible<()> {
        let (program, symbol) = (self.job.program, &self.job.program.object.symbols[relocation.symbol]);
        let is_inside = |len: u64| match program.target.fixup(relocation.ty) {
            Some(Fixup::Field { slack: [before, after], .. }) => {
                (-before..=after.saturating_add_unsigned(len)).contains(&addend)
            }
            Some(Fixup::Datum { .. }) => true,
            _ => program.backend().reaches_everywhere() || u64::try_from(addend).is_ok_and(|it| it <= len),
        };
        let id = match origin {
            Origin::Global(id) => id,
            Origin::Code(section) if is_inside(program.object.sections[section].len) => return Ok(()),
            Origin::Pool(place) if is_inside(program.symbols.pool_len(&program.object, place)) => return Ok(()),
            Origin::Foreign(_) if is_inside(0) => return Ok(()),
            _ => return Err("an address outside its symbol".into()),
        };
        let variable = self.module.globals[id].variable();
        let mut size = variable.and_then(|it| self.module.layout.alloc_size(&it.ty)).unwrap_or(0);
        let start = program.symbols.of(&program.object, id).and_then(|it| it.place());
        if let Some(start) = start.filter(|_| variable.is_some() && start == symbol.place() && symbol.size > size) {
            let members = program.symbols.within(start, symbol.size);
            let is_bound =
                |&(member, _): &(GlobalId, u64)| member != id && !self.module.globals[member].linkage.is_interposable();
            let anchor = |(member, offset): (GlobalId, u64)| Anchor {
                object: Anchored::Global(member),
                base: Anchored::Global(id),
                offset: offset as i64,
            };
            if !self.module.globals[id].linkage.is_interposable() {
                self.notes.anchors.extend(members.filter(is_bound).map(anchor));
                size = symbol.size;
            }
        }
        // A label of the compiler's stands for its whole section.
        let label = symbol.place().filter(|_| symbol.size == 0 && !symbol.is_section && variable.is_some());
        let is_in_section = label.is_some_and(|Place { section, offset }| {
            offset.checked_add_signed(relocation.addend).is_some_and(|it| it < program.object.sections[section].len)
        });
        if !is_inside(size) && !is_in_section {
            let at = Place { offset: self.emitter.offset.get().unwrap_or(at.offset), section: self.job.section };
            self.strays.push(Stray { global: id, addend, instruction: program.disassemble(at, self.job.code.start).0 });
        }
        if symbol.is_section
            && matches!(program.target.fixup(relocation.ty), Some(Fixup::Field { .. } | Fixup::Datum { .. }))
        {
            self.anchor_neighbours(id);
        }
        Ok(())
    }
}
