//! Read-only data that the compiler made: constant pools and jump tables.

use super::{
    Lifter,
    emitter::{Base, Datum},
};
use crate::{Program, symbols::Origin};
use lockstep_bits::{Bits, Op, Word};
use lockstep_codegen::{
    Fixup, Referent,
    relocatable::{Place, Relocation},
};
use lockstep_ir::{ArrayType, ConstantKind, GlobalId, GlobalKind, Opcode, Type, Variable};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Address,
    /// The distance from the start of the table.
    Distance,
}

/// The bytes up to the next label, unless linking may change any.
pub(super) fn pool_bytes<'p>(program: &'p Program<'_>, start: Place) -> Option<&'p [u8]> {
    let len = program.symbols.pool_len(&program.object, start);
    let bytes = program.object.sections[start.section].bytes.get(start.offset as usize..)?.get(..len as usize)?;
    program.relocations_over(start, len).next().is_none().then_some(bytes)
}

impl<'g> Lifter<'_, 'g> {
    /// A constant of the module that stands for a pool.
    pub(super) fn pool_global(&mut self, place: Place) -> Option<GlobalId> {
        let bytes = pool_bytes(self.job.program, place)?;
        let ty = Type::Array(ArrayType { element: Type::Int(8), len: bytes.len() as u64 }.into());
        let initializer = Some(ConstantKind::Bytes(bytes.into()).of(&ty));
        let variable = Variable { ty, constant: true, thread_local: false, externally_initialized: false, initializer };
        // No global of a module that was read has a zero byte in its name.
        let id = self
            .module
            .declare(&format!("pool\0{}+{}", place.section, place.offset), || GlobalKind::Variable(variable));
        self.module.globals[id].align = Some(self.job.program.object.alignment(place).min(1 << 16));
        self.module.globals[id].unnamed_addr = true;
        Some(id)
    }

    /// `None` if it is left to a load of the pool's constant.
    pub(super) fn load_from_pool(&mut self, start: Place, address: Datum<'g>, len: u64) -> Option<Datum<'g>> {
        let (program, offset) = (self.job.program, address.sub(&self.base(Base::Symbol(Origin::Pool(start)))));
        let Some(bytes) = pool_bytes(program, start) else {
            let entry = self.load_from_table(start, offset, len);
            self.obstacle = self
                .obstacle
                .take()
                .or(entry.is_none().then(|| "a table of addresses that is not the module's".into()));
            return entry;
        };
        let offset = offset
            .known()?
            .to_u64()
            .filter(|offset| offset.is_multiple_of(len) && program.object.alignment(start) >= len)?;
        Some(self.joined(bytes.get(offset as usize..)?.get(..len as usize)?))
    }

    /// An address in a table that lies among the instructions, as one in a pool of the same bytes.
    /// The table is guessed to start at the next label. The load must then be seen to stay in it.
    pub(super) fn in_table(&mut self, section: usize, address: Datum<'g>) -> Option<Datum<'g>> {
        let program = self.job.program;
        let is_constant = section == self.job.section && !program.object.sections[section].is_writable;
        let here = Place { section, offset: self.emitter.offset.get().filter(|_| is_constant)? };
        let start = Place { section, offset: here.offset + program.symbols.pool_len(&program.object, here) };
        pool_bytes(program, start).filter(|bytes| !bytes.is_empty())?;
        let table = self.base(Base::Symbol(Origin::Code(start.section))).add(&self.number(start.offset as i64));
        Some(self.base(Base::Symbol(Origin::Pool(start))).add(&address.sub(&table)))
    }

    /// A constant or an address that lies among the instructions.
    pub(super) fn load_literal(&mut self, place: Place, len: u64) -> Option<Datum<'g>> {
        let (program, is_word) = (self.job.program, len == self.word_len() as u64);
        let section = Some(&program.object.sections[place.section]).filter(|section| !section.is_writable)?;
        let bytes = section.bytes.get(usize::try_from(place.offset).ok()?..)?.get(..len as usize)?;
        let is_whole = |ty| match program.target.fixup(ty) {
            Some(Fixup::Datum { len: covered }) => u64::from(covered) == len,
            other => matches!(other, Some(Fixup::Literal { .. })),
        };
        match Vec::from_iter(program.relocations_over(place, len))[..] {
            [] if self.platform.allows_misaligned || program.object.alignment(place) >= len => Some(self.joined(bytes)),
            [(at, relocation)] if at == place.offset && is_word && is_whole(relocation.ty) => {
                let value = self.value(place, relocation).map(|patch| patch.base.add(&self.number(patch.addend)));
                Some(value.unwrap_or_else(|obstacle| self.give_up(obstacle, self.word_bits)))
            }
            _ => None,
        }
    }

    pub(super) fn joined(&self, bytes: &[u8]) -> Datum<'g> {
        let mut parts: Vec<_> = bytes.iter().map(|&it| Bits::new(8, it.into())).collect();
        if self.job.program.backend().is_big_endian() {
            parts.reverse();
        }
        self.emitter.constant(Bits::join(&parts))
    }

    fn load_from_table(&mut self, table: Place, offset: Datum<'g>, len: u64) -> Option<Datum<'g>> {
        let program = self.job.program;
        let count = program.symbols.pool_len(&program.object, table) / len;
        let (kind, _) = self.entry(table, 0, len).filter(|_| program.object.alignment(table) >= len)?;
        let entries = (0..count).map_while(|index| self.entry(table, index * len, len).filter(|it| it.0 == kind));
        let mut positions = BTreeMap::<u64, Vec<i64>>::new();
        entries
            .zip((0..).step_by(len as usize))
            .for_each(|((_, label), at)| positions.entry(label).or_default().push(at));
        let end = self.number(positions.values().map(Vec::len).sum::<usize>() as i64 * len as i64);
        let is_aligned = offset.and(&self.number(len as i64 - 1)).equals_zero();
        self.require(offset.ult(&end).and(&is_aligned), "a load is not seen to stay in its jump table", false);

        // The commonest label needs no test.
        let mut labels: Vec<_> = positions.keys().copied().collect();
        labels.sort_by_key(|label| std::cmp::Reverse(positions[label].len()));
        let chosen = labels[1..].iter().fold(self.number(*labels.first()? as i64), |rest, label| {
            let is_it = offset.truth(false).or_any(positions[label].iter().map(|&at| offset.equals(&self.number(at))));
            is_it.ite(&self.number(*label as i64), &rest)
        });
        let copy = Opcode::Primitive(Op::Extract { low: 0, width: self.word_bits });
        let choice = self.emitter.compute(copy, self.word_bits, vec![chosen.operand()]);
        self.emitter.declare_aligned(choice, program.backend().code_alignment());
        self.choices.insert(choice.term, (choice, labels));
        let mut entry = self.code_address(0).add(&choice);
        if kind == Entry::Distance {
            entry = entry.sub(&self.base(Base::Symbol(Origin::Pool(table))));
        }
        Some(self.emitter.narrowed(entry, 8 * len as u32))
    }

    /// The label of this function that the `len` bytes at an offset of a table name.
    fn entry(&mut self, table: Place, offset: u64, len: u64) -> Option<(Entry, u64)> {
        let (program, place) = (self.job.program, Place { offset: table.offset + offset, ..table });
        let section = &program.object.sections[table.section];
        let is_blank = section.bytes.get(place.offset as usize..)?.get(..len as usize)?.iter().all(|&byte| byte == 0);
        let is_alone = program.relocations_over(place, len).all(|(at, _)| at == place.offset);
        // A field that counts from its own place makes up for that in its addend.
        let part = |it: Relocation| {
            let fixup = program.target.fixup(it.ty)?;
            let bias = if matches!(fixup, Fixup::Field { is_relative: true, .. }) { offset } else { 0 };
            Some((fixup, program.resolve(&Relocation { addend: it.addend.wrapping_sub_unsigned(bias), ..it }).ok()?))
        };
        let parts = program.relocations_at(place).map(part);
        let term = |is_subtracted| Fixup::Term { len: len as u8, is_subtracted };
        let (kind, (origin, addend)) = match parts.collect::<Option<Vec<_>>>().filter(|_| is_blank && is_alone)?[..] {
            [(fixup, label)] if fixup == (Fixup::Datum { len: len as u8 }) => (Entry::Address, label),
            [(Fixup::Field { referent: Referent::Symbol, is_relative, len: own, .. }, label)]
                if u64::from(own) == len =>
            {
                (if is_relative { Entry::Distance } else { Entry::Address }, label)
            }
            [(plus, label), minus] if plus == term(false) && minus == (term(true), (Origin::Pool(table), 0)) => {
                (Entry::Distance, label)
            }
            _ => return None,
        };
        let address =
            self.base(Base::Symbol(origin)).add(&self.number(addend.wrapping_add_unsigned(self.platform.code_tag)));
        Some((kind, self.label(address)?))
    }
}
