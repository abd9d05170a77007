//! Making and freeing local objects. Neither is an event, so an allocation may come or go.
//!
//! The world says whether an allocation fails. One that only the source has succeeds, since a compiler may remove it.

use super::{
    Backend, Execution, Unknown,
    memory::{Change, Lifetime},
};
use crate::{
    Side,
    analysis::{Allocator, Maker, Object, ObjectKind},
};
use lockstep_bits::Word;
use lockstep_ir::{
    Opcode, Operand,
    semantics::{Bulk, Byte, CallSite, Fault, Lane, Lanes, Machine, Place, Semantics, Unsupported},
};

impl<B: Backend> Execution<'_, '_, B> {
    /// `None` for a call that has to be an event, as an allocation in a loop does.
    pub(super) fn call_allocator(
        &mut self,
        site: &CallSite<'_, B::Word>,
        allocator: &Allocator<'_>,
    ) -> Result<Option<Lanes<B::Word>>, Unsupported> {
        let (world, value) = (self.world, self.current().expect("a call is running"));
        let old = allocator.old.map(|at| self.well_defined(&site.arguments[at - 1][0]));
        if allocator.factors.is_empty() {
            let others = site.arguments.iter().zip(1..).filter(|(_, at)| allocator.old != Some(*at));
            let others: Vec<_> = others.flat_map(|(lanes, _)| lanes).map(|lane| self.well_defined(lane).bits).collect();
            self.free(&old.expect("it frees something"), allocator.family, &others, &world.truth(true));
            return Ok(Some(Lanes::new()));
        }
        let Some((number, object)) = world.pair.objects.local(self.side, value) else { return Ok(None) };
        let (size, is_too_large) = self.requested_size(site, &allocator.factors);
        let start = world.start_of(number, object);
        let is_aligned = allocator.align.map_or(world.truth(true), |at| {
            let align = self.well_defined(&site.arguments[at - 1][0]).bits.resize(start.width());
            start.and(&align.sub(&align.number(1))).equals_zero()
        });
        let never_fails = site.result_attributes().any(|it| it.has("nonnull")) && allocator.family.starts_with("_Zn");
        let fails = match never_fails || object.is_only_in_source() {
            true => is_too_large,
            false => is_too_large.or(&world.unknown(Unknown::Fails(number), 1, &[])),
        };
        if never_fails {
            self.inexact_if(&fails, "an exception from `new` is not modelled");
        }
        if !object.on_both_sides && world.named().any(|(_, it)| it.on_both_sides && it.maker == object.maker) {
            self.inexact("which allocations correspond is a guess");
        }
        if let Some(align) =
            site.result_attributes().filter_map(|it| it.int("align")).max().filter(|_| self.side == Side::Target)
        {
            let is_misaligned = start.and(&start.number(align as i64 - 1)).equals_zero().not();
            self.inexact_if(&is_misaligned, "how well an allocator aligns depends on the target");
        }
        self.take_room(number, object, &size, &fails.not(), &is_aligned)?;
        let pointer = Lane::pointer(fails.ite(&start.number(0), &start), world.object(number));
        let place =
            Place { object: world.object(number), address: pointer.bits.resize(size.width()), space: 0, align: 1 };
        self.clear(number, object);
        self.set_lifetime(&place.object, fails.not());
        if allocator.is_zeroed {
            let zero = Byte::new(world.word(8, 0), world.truth(false), world.object(0));
            self.write_range(&place, &size, Bulk::Fill(zero));
        }
        if let Some(old) = old {
            let (extent, address) = (world.extent(old.provenance(), 0), old.bits.resize(size.width()));
            let old_size = address.equals_zero().or(&fails).ite(&size.number(0), &extent.end.sub(&extent.start));
            let source = Place { object: old.provenance().clone(), address, space: 0, align: 1 };
            let copy = Bulk::Copy { source, is_expired: world.truth(false) };
            self.write_range(&place, &old_size.ult(&size).ite(&old_size, &size), copy);
            self.free(&old, allocator.family, &[], &fails.not().or(&size.equals_zero()));
        }
        Ok(Some([pointer].into()))
    }

    fn well_defined(&mut self, lane: &Lane<B::Word>) -> Lane<B::Word> {
        let mut lanes = [lane.clone()];
        Semantics { module: self.plan().module, machine: self }.require_well_defined(&mut lanes, Fault::NoUndef);
        let [lane] = lanes;
        lane
    }

    /// The product of these operands at the width of an address, and whether no object can be that large.
    pub(super) fn requested_size(&self, site: &CallSite<'_, B::Word>, factors: &[usize]) -> (B::Word, B::Word) {
        let width = self.world.layout().index_width(0);
        let (mut size, mut is_too_large) = (self.world.word(width, 1), self.world.truth(false));
        for Lane { bits, poison, .. } in factors.iter().map(|at| &site.arguments[at - 1][0]) {
            let factor = bits.resize(width);
            let is_cut = factor.resize(bits.width()).differs(bits).or(poison);
            (size, is_too_large) = (size.mul(&factor), is_too_large.or(&is_cut).or(&size.umul_overflows(&factor)));
        }
        (size.clone(), is_too_large.or(&size.sign()))
    }

    /// Has the world's extent of a local object be `size`, if it `succeeds`.
    pub(super) fn take_room(
        &mut self,
        number: u64,
        object: &Object,
        size: &B::Word,
        succeeds: &B::Word,
        is_aligned: &B::Word,
    ) -> Result<(), Unsupported> {
        let extent = self.world.named_extent(number, object);
        let width = size.width().max(extent.end.width());
        let fits = extent.end.sub(&extent.start).resize(width).equals(&size.resize(width)).and(is_aligned);
        let misfit = succeeds.and(&fits.not());
        let chooses =
            |(_, it): (_, &lockstep_ir::Instruction)| it.opcode == Opcode::Freeze || it.ty.scalar().is_floating_point();
        let body = self.plan().body;
        let operands = &body.values[self.current().expect("an instruction is running")].operands;
        let is_given = operands.iter().all(|it| !matches!(it, Operand::Local(value) if !body.params.contains(value)));
        if self.side == Side::Target && !object.on_both_sides {
            self.state.running = self.state.running.and(&misfit.not());
            return Ok(());
        } else if self.side == Side::Target {
            self.inexact_if(&misfit, "an allocation changed its size");
        } else if B::is_open(&misfit) && !is_given && body.instructions().any(chooses) {
            // One extent cannot suit every choice.
            return Err(Unsupported::new("allocation whose size may depend on `freeze`"));
        }
        self.undefined_if(misfit, Fault::Assumption);
        Ok(())
    }

    fn free(&mut self, pointer: &Lane<B::Word>, family: &str, others: &[B::Word], happens: &B::Word) {
        let (world, object) = (self.world, pointer.provenance());
        let (extent, is_null) = (world.extent(object, 0), pointer.bits.equals_zero());
        let operands = [std::slice::from_ref(object), others].concat();
        let rejects = world.unknown(Unknown::Rejects(family.into()), 1, &operands);
        let is_ours = |it: &Object| it.kind == ObjectKind::Heap && it.maker == Maker::Callee(family.into());
        let is_foreign = world.is_named(object, |it| it.kind != ObjectKind::Fresh && !is_ours(it));
        let is_plain = world.is_named(object, is_ours).and(&world.truth(others.is_empty()));
        self.inexact_if(
            &rejects.and(&world.truth(!others.is_empty())),
            "the other arguments of a deallocation are only compared",
        );
        let access = self.access(object);
        let is_start = extent.exists.and(&extent.start.equals(&pointer.bits.resize(extent.start.width())));
        let is_valid =
            is_start.and(&access.alive).and(&access.writable).and(&is_foreign.not()).and(&is_plain.or(&rejects.not()));
        self.undefined_if(is_null.or(&is_valid).not(), Fault::BadFree);
        let is_freed = happens.and(&is_null.not());
        if !is_freed.is_false() {
            self.set_lifetime(object, access.alive.and(&is_freed.not()));
            self.freed.push(object.clone());
        }
    }

    pub(super) fn set_lifetime(&mut self, object: &B::Word, alive: B::Word) {
        let set = Lifetime::Set { object: object.clone(), alive };
        self.state.memory.lifetimes = self.memory.lifetimes.after(self.state.memory.lifetimes, set);
    }

    /// Makes a local object uninitialised.
    pub(super) fn clear(&mut self, number: u64, object: &Object) {
        let (extent, is_small) =
            (self.world.named_extent(number, object), !object.may_be_larger && object.size <= Self::MAX_ACCESS);
        let range = (!is_small).then(|| extent.end.sub(&extent.start));
        let clear = Change::Clear(self.footprint(self.whole(number, object), object.size, range));
        self.state.memory.contents = self.memory.record(self.state.memory.contents, clear);
    }
}
