//! Filling and copying memory: byte by byte if the length is known and small, else as one range.

use super::{Bulk, Byte, Extent, Fault, Lane, Machine, Place, Semantics, Unsupported, memory::Target};
use crate::{Type, Value};
use lockstep_bits::{Bits, Word};

impl<W: Word> Extent<W> {
    /// As [`Extent::contains`], for a length of any width that need not be known.
    pub fn contains_range(&self, address: &W, len: &W) -> W {
        if self.exists.is_false() {
            return address.truth(false);
        }
        let (width, size) = (address.width().max(len.width()), self.end.sub(&self.start));
        let fits = len.resize(width).ule(&self.end.sub(address).resize(width));
        self.exists.and(&address.sub(&self.start).ule(&size)).and(&fits)
    }
}

impl<M: Machine> Semantics<'_, M> {
    /// The length if it is followed byte by byte, else its word.
    fn bulk_length(&mut self, length: &Lane<M::Word>) -> Result<u64, M::Word> {
        let mut length = [length.clone()];
        self.require_well_defined(&mut length, Fault::IllDefinedAddress);
        let [Lane { bits, .. }] = length;
        bits.known().and_then(Bits::to_u64).filter(|&len| len <= M::MAX_ACCESS).ok_or(bits)
    }

    fn check_many(&mut self, target: &Target<'_, M::Word>, len: &M::Word, writes: bool) -> (Place<M::Word>, M::Word) {
        self.check_range(target, &len.equals_zero().not(), writes, |extent, address| {
            extent.contains_range(address, len)
        })
    }

    pub(super) fn fill(
        &mut self,
        target: &Target<'_, M::Word>,
        value: &Lane<M::Word>,
        length: &Lane<M::Word>,
    ) -> Result<(), Unsupported> {
        let byte = Byte::new(value.bits.clone(), value.poison.clone(), self.word(M::OBJECT_WIDTH, 0));
        match self.bulk_length(length) {
            Ok(len) => self.write_checked(target, vec![byte; len as usize]),
            Err(len) => {
                let (place, _) = self.check_many(target, &len, true);
                self.machine.write_many(&place, &len.resize(place.address.width()), Bulk::Fill(byte))?;
            }
        }
        Ok(())
    }

    pub(super) fn copy(
        &mut self,
        to: &Target<'_, M::Word>,
        from: &Target<'_, M::Word>,
        length: &Lane<M::Word>,
        may_overlap: bool,
    ) -> Result<(), Unsupported> {
        let length = self.bulk_length(length);
        if to.space != from.space && (!may_overlap || length.is_err()) {
            return Err(Unsupported::new("memcpy between address spaces"));
        }
        let forbid_overlap = |machine: &mut M, a: &Place<M::Word>, b: &Place<M::Word>, len: &M::Word| {
            if !may_overlap {
                let distance = a.address.sub(&b.address);
                let near = distance.ult(len).or(&distance.neg().ult(len)).and(&distance.equals_zero().not());
                machine.undefined_if(a.object.equals(&b.object).and(&near), Fault::Overlap);
            }
        };
        match length {
            Ok(0) => {}
            Ok(len) => {
                let (source, bytes) = self.take_bytes(from, len)?;
                let (destination, _) = self.check_access(to, len, true);
                let len = self.word(source.address.width(), len);
                forbid_overlap(self.machine, &destination, &source, &len);
                self.machine.write(&destination, bytes);
            }
            Err(len) => {
                let (source, is_expired) = self.check_many(from, &len, false);
                let (destination, _) = self.check_many(to, &len, true);
                let len = len.resize(source.address.width());
                forbid_overlap(self.machine, &destination, &source, &len);
                self.machine.write_many(&destination, &len, Bulk::Copy { source, is_expired })?;
            }
        }
        Ok(())
    }

    /// A copy is a read of its own: its undef bits are independent of the original's.
    fn take_bytes(
        &mut self,
        from: &Target<'_, M::Word>,
        len: u64,
    ) -> Result<super::memory::Read<M::Word>, Unsupported> {
        let (place, mut bytes) = self.read_checked(from, len)?;
        Byte::as_lanes(&mut bytes, |lanes| self.machine.reread(lanes));
        Ok((place, bytes))
    }

    /// The bytes that a `byval` argument passes.
    pub fn passed_by_value(
        &mut self,
        pointer: &Lane<M::Word>,
        space: u32,
        len: u64,
    ) -> Result<Vec<Byte<M::Word>>, Unsupported> {
        Ok(if len == 0 { Vec::new() } else { self.take_bytes(&Target { pointer, space, align: 1 }, len)?.1 })
    }

    /// The callee's own copy of a `byval` argument.
    pub fn copy_to_stack(
        &mut self,
        site: Value,
        pointer: &Lane<M::Word>,
        pointee: &Type,
        align: u64,
        space: u32,
    ) -> Result<Lane<M::Word>, Unsupported> {
        let size = self.word(64, self.alloc_size(pointee)?);
        let copy = self.machine.allocate(site, &size, align, space)?;
        let (to, from) = (Target { pointer: &copy, space, align }, Target { pointer, space, align: 1 });
        self.copy(&to, &from, &Lane::plain(size), true)?;
        Ok(copy)
    }
}
