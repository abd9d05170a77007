//! The rules for a memory access.

use super::{Byte, Extent, Fault, Lane, Lanes, Machine, Place, Semantics, Unsupported, bytes::Padding};
use crate::{Access, Flags, Type};
use lockstep_bits::Word;

/// A pointer, with what its type and its use say of it.
pub(super) struct Target<'a, W> {
    pub pointer: &'a Lane<W>,
    pub space: u32,
    pub align: u64,
}

pub(super) type Read<W> = (Place<W>, Vec<Byte<W>>);

pub(super) fn misaligned<W: Word>(address: &W, align: u64) -> W {
    match align.trailing_zeros().min(address.width()) {
        0 => address.truth(false),
        low_bits => address.extract(0, low_bits).equals_zero().not(),
    }
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn target<'p>(
        &self,
        access: &Access,
        flags: Flags,
        ty: &Type,
        pointer: &'p Lane<M::Word>,
        space: u32,
    ) -> Result<Target<'p, M::Word>, Unsupported> {
        if flags.contains(Flags::VOLATILE) {
            return Err(Unsupported::new("volatile access"));
        }
        if access.atomic.is_some() {
            return Err(Unsupported::new("atomic access"));
        }
        Ok(Target { pointer, space, align: access.align.unwrap_or_else(|| self.module.layout.abi_align(ty)) })
    }

    /// Checks an access of at least one byte. Also gives whether it is to a stack object outside its lifetime.
    pub(super) fn check_access(
        &mut self,
        target: &Target<'_, M::Word>,
        len: u64,
        writes: bool,
    ) -> (Place<M::Word>, M::Word) {
        self.check_range(target, &self.truth(true), writes, |extent, address| extent.contains(address, len))
    }

    /// As [`Self::check_access`], for one that `happens` only sometimes.
    pub(super) fn check_range(
        &mut self,
        target: &Target<'_, M::Word>,
        happens: &M::Word,
        writes: bool,
        is_inside: impl FnOnce(Extent<M::Word>, &M::Word) -> M::Word,
    ) -> (Place<M::Word>, M::Word) {
        let mut pointer = [target.pointer.clone()];
        self.require_well_defined_if(happens, &mut pointer, Fault::IllDefinedAddress);
        let (object, address) = (pointer[0].provenance().clone(), self.address(&pointer[0], target.space));
        let inside = is_inside(self.machine.extent(&object, target.space), &address);
        self.machine.undefined_if(happens.and(&inside.not()), Fault::OutOfBounds);
        let access = self.machine.access(&object);
        let reachable = if writes { access.alive.clone() } else { access.alive.or(&access.on_stack) };
        self.machine.undefined_if(happens.and(&reachable.not()), Fault::Dead);
        self.machine.undefined_if(happens.and(&misaligned(&address, target.align)), Fault::Misaligned);
        if writes {
            self.machine.undefined_if(happens.and(&access.writable.not()), Fault::ReadOnly);
        }
        (Place { object, address, space: target.space, align: target.align }, access.on_stack.and(&access.alive.not()))
    }

    /// The checked place and its bytes. A stack object reads as poison outside its lifetime.
    pub(super) fn read_checked(
        &mut self,
        target: &Target<'_, M::Word>,
        len: u64,
    ) -> Result<Read<M::Word>, Unsupported> {
        let (place, expired) = self.check_access(target, len, false);
        let mut bytes = self.machine.read(&place, len)?;
        for byte in &mut bytes {
            byte.poison = byte.poison.or(&expired);
        }
        Ok((place, bytes))
    }

    pub(super) fn load(&mut self, ty: &Type, target: &Target<'_, M::Word>) -> Result<Lanes<M::Word>, Unsupported> {
        let bytes = match self.store_size(ty)? {
            0 => Vec::new(),
            len => self.read_checked(target, len)?.1,
        };
        let mut lanes = self.decode(ty, &bytes)?;
        if M::HAS_EVENTS && lanes.iter().any(|lane| lane.object.is_none()) {
            bytes.iter().for_each(|byte| self.machine.expose(&byte.object));
        }
        self.machine.reread(&mut lanes);
        Ok(lanes)
    }

    /// What a load would give if it were allowed. It has no effect.
    pub fn peek(&mut self, ty: &Type, pointer: &Lane<M::Word>, space: u32) -> Result<Lanes<M::Word>, Unsupported> {
        let place =
            Place { object: pointer.provenance().clone(), address: self.address(pointer, space), space, align: 1 };
        let bytes = self.machine.read(&place, self.store_size(ty)?)?;
        self.decode(ty, &bytes)
    }

    pub(super) fn store(
        &mut self,
        ty: &Type,
        value: &[Lane<M::Word>],
        target: &Target<'_, M::Word>,
    ) -> Result<(), Unsupported> {
        let bytes = self.encode(ty, value, Padding::Any)?;
        self.write_checked(target, bytes);
        Ok(())
    }

    pub(super) fn write_checked(&mut self, target: &Target<'_, M::Word>, bytes: Vec<Byte<M::Word>>) {
        if !bytes.is_empty() {
            let (place, _) = self.check_access(target, bytes.len() as u64, true);
            self.machine.write(&place, bytes);
        }
    }

    pub(super) fn dereferenceable(
        &mut self,
        pointer: &Lane<M::Word>,
        space: u32,
        len: u64,
        leaves_frame: bool,
    ) -> M::Word {
        let (address, object) = (self.address(pointer, space), pointer.provenance());
        let inside = self.machine.extent(object, space).contains(&address, len);
        let access = self.machine.access(object);
        let goes = self.truth(leaves_frame).and(&self.machine.in_own_frame(object));
        inside.and(&access.alive.or(&access.on_stack)).and(&goes.not())
    }
}
