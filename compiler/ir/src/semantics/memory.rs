//! The rules for a memory access.

use super::{Byte, Fault, Lane, Lanes, Machine, Place, Semantics, Unsupported, bytes::Padding};
use crate::{Access, Flags, Type};
use lockstep_bits::{Bits, Word};

/// A pointer, with what its type and its use say of it.
pub(super) struct Target<'a, W> {
    pub pointer: &'a Lane<W>,
    pub space: u32,
    pub align: u64,
}

type Read<W> = (Place<W>, Vec<Byte<W>>);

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
    fn check_access(&mut self, target: &Target<'_, M::Word>, len: u64, writes: bool) -> (Place<M::Word>, M::Word) {
        let mut pointer = [target.pointer.clone()];
        self.require_well_defined(&mut pointer, Fault::IllDefinedAddress);
        let (object, address) = (pointer[0].provenance().clone(), self.address(&pointer[0], target.space));
        let inside = self.machine.extent(&object, target.space).contains(&address, len);
        self.machine.undefined_if(inside.not(), Fault::OutOfBounds);
        let access = self.machine.access(&object);
        let reachable = if writes { access.alive.clone() } else { access.alive.or(&access.on_stack) };
        self.machine.undefined_if(reachable.not(), Fault::Dead);
        self.machine.undefined_if(misaligned(&address, target.align), Fault::Misaligned);
        if writes {
            self.machine.undefined_if(access.writable.not(), Fault::ReadOnly);
        }
        (Place { object, address, space: target.space, align: target.align }, access.on_stack.and(&access.alive.not()))
    }

    /// The checked place and its bytes. A stack object reads as poison outside its lifetime.
    fn read_checked(&mut self, target: &Target<'_, M::Word>, len: u64) -> Result<Read<M::Word>, Unsupported> {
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
        self.machine.reread(&mut lanes);
        Ok(lanes)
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

    fn write_checked(&mut self, target: &Target<'_, M::Word>, bytes: Vec<Byte<M::Word>>) {
        if !bytes.is_empty() {
            let (place, _) = self.check_access(target, bytes.len() as u64, true);
            self.machine.write(&place, bytes);
        }
    }

    /// The length of a bulk operation, which must be known.
    pub(super) fn bulk_length(&mut self, length: &Lane<M::Word>) -> Result<u64, Unsupported> {
        let mut length = [length.clone()];
        self.require_well_defined(&mut length, Fault::IllDefinedAddress);
        let known = length[0].bits.known().and_then(Bits::to_u64);
        match known.ok_or_else(|| Unsupported::new("memset, memcpy or memmove of variable length"))? {
            len if len > M::MAX_ACCESS => Err(Unsupported(format!("access of more than {} bytes", M::MAX_ACCESS))),
            len => Ok(len),
        }
    }

    pub(super) fn fill(&mut self, target: &Target<'_, M::Word>, value: &Lane<M::Word>, len: u64) {
        let byte = Byte::new(value.bits.clone(), value.poison.clone(), self.word(M::OBJECT_WIDTH, 0));
        self.write_checked(target, vec![byte; len as usize]);
    }

    pub(super) fn copy(
        &mut self,
        to: &Target<'_, M::Word>,
        from: &Target<'_, M::Word>,
        len: u64,
        may_overlap: bool,
    ) -> Result<(), Unsupported> {
        if len == 0 {
            return Ok(());
        }
        if to.space != from.space && !may_overlap {
            return Err(Unsupported::new("memcpy between address spaces"));
        }
        let (source, mut bytes) = self.read_checked(from, len)?;
        let (destination, _) = self.check_access(to, len, true);
        if !may_overlap {
            let (distance, len) = (destination.address.sub(&source.address), self.word(source.address.width(), len));
            let near = distance.ult(&len).or(&distance.neg().ult(&len)).and(&distance.equals_zero().not());
            self.machine.undefined_if(source.object.equals(&destination.object).and(&near), Fault::Overlap);
        }
        // The copy is a read of its own: its undef bits are independent of the original's.
        Byte::as_lanes(&mut bytes, |lanes| self.machine.reread(lanes));
        self.machine.write(&destination, bytes);
        Ok(())
    }

    /// The callee's own copy of a `byval` argument.
    pub fn copy_to_stack(
        &mut self,
        site: crate::Value,
        pointer: &Lane<M::Word>,
        pointee: &Type,
        align: u64,
        space: u32,
    ) -> Result<Lane<M::Word>, Unsupported> {
        let size = self.alloc_size(pointee)?;
        let copy = self.machine.allocate(site, size, align, space)?;
        self.copy(&Target { pointer: &copy, space, align }, &Target { pointer, space, align: 1 }, size, true)?;
        Ok(copy)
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
