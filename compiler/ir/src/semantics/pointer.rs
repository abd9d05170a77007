//! Pointer arithmetic and the bounds of objects.

use super::{Extent, Lane, Machine, Semantics, Unsupported};
use crate::{Flags, Type};
use lockstep_bits::{Bits, Word};

impl<W: Word> Extent<W> {
    pub fn select(condition: &W, then: &Self, otherwise: &Self) -> Self {
        Self {
            exists: condition.ite(&then.exists, &otherwise.exists),
            start: condition.ite(&then.start, &otherwise.start),
            end: condition.ite(&then.end, &otherwise.end),
        }
    }

    /// Whether an object can have these addresses.
    pub fn is_possible(&self, null_is_valid: bool) -> W {
        let avoids_null = self.start.truth(null_is_valid).or(&self.start.equals_zero().not());
        self.start.ule(&self.end).and(&self.end.sub(&self.start).sign().not()).and(&avoids_null)
    }

    /// Whether the `len` bytes at `address` lie inside. With no bytes, the end counts as inside.
    pub fn contains(&self, address: &W, len: u64) -> W {
        if self.exists.is_false() || Bits::new(64, len).significant_bits() >= address.width() {
            return address.truth(false);
        }
        let len = address.constant(Bits::new(address.width(), len));
        let size = self.end.sub(&self.start);
        // With a known size the start cancels out of the offset. Without one, comparisons are easier to solve.
        let inside = if size.known().is_some() {
            len.ule(&size).and(&address.sub(&self.start).ule(&size.sub(&len)))
        } else {
            let fits = address.add_overflows(&len, false).not();
            self.start.ule(address).and(&address.add(&len).ule(&self.end)).and(&fits)
        };
        self.exists.and(&inside)
    }
}

/// Replaces the low bits of a pointer, which are its address.
pub(super) fn with_address<W: Word>(pointer: &W, address: W) -> W {
    match pointer.width() - address.width() {
        0 => address,
        rest => pointer.extract(address.width(), rest).concat(&address),
    }
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn address(&self, pointer: &Lane<M::Word>, space: u32) -> M::Word {
        pointer.bits.resize(self.module.layout.index_width(space))
    }

    pub(super) fn alloc_size(&self, ty: &Type) -> Result<u64, Unsupported> {
        self.module.layout.alloc_size(ty).ok_or_else(|| no_size(ty))
    }

    /// The distance in bytes from the start of an aggregate or vector to one of its members.
    pub(super) fn member_offset(&self, ty: &Type, index: u64) -> Result<u64, Unsupported> {
        match ty {
            Type::Struct(structure) => {
                self.module.layout.field_offset(structure, index as usize).ok_or_else(|| no_size(ty))
            }
            _ => Ok(self.stride(ty)? * index),
        }
    }

    fn stride(&self, sequence: &Type) -> Result<u64, Unsupported> {
        match sequence {
            Type::Array(array) => self.alloc_size(&array.element),
            _ => {
                let element = super::leaf_types(sequence.scalar())?[0];
                match self.module.layout.lane_width(element) {
                    width if width % 8 == 0 => Ok(u64::from(width / 8)),
                    _ => Err(Unsupported(format!("{sequence} in memory, whose elements are not whole bytes"))),
                }
            }
        }
    }

    /// `getelementptr` on one lane: `operands` are the base and the indices.
    pub(super) fn element_pointer(
        &mut self,
        source: &Type,
        flags: Flags,
        space: u32,
        operands: &[Lane<M::Word>],
    ) -> Result<Lane<M::Word>, Unsupported> {
        let (base, indices) = (&operands[0], &operands[1..]);
        let in_bounds = flags.contains(Flags::INBOUNDS);
        let wrap_checks = [(in_bounds || flags.contains(Flags::NUSW), true), (flags.contains(Flags::NUW), false)];
        let extent = in_bounds.then(|| self.machine.extent(base.provenance(), space));
        // Null is in bounds of itself.
        let is_null = |address: &M::Word| base.provenance().equals_zero().and(&address.equals_zero());
        let outside =
            |address: &M::Word| extent.as_ref().map(|extent| extent.contains(address, 0).or(&is_null(address)).not());

        let mut address = self.address(base, space);
        let width = address.width();
        let mut poison: Vec<_> = operands.iter().map(|lane| lane.poison.clone()).collect();
        let mut escapes: Vec<_> = outside(&address).into_iter().collect();
        let mut total = self.word(width, 0);
        let mut ty: Option<&Type> = None;
        for index in indices.iter().map(|lane| &lane.bits) {
            let (count, scale) = match ty {
                Some(outer @ Type::Struct(_)) => {
                    let field =
                        index.known().and_then(Bits::to_u64).ok_or_else(|| Unsupported::new("undef field index"))?;
                    ty = outer.member(field);
                    (self.word(width, 1), self.member_offset(outer, field)?)
                }
                _ => {
                    let scale = ty.map_or_else(|| self.alloc_size(source), |outer| self.stride(outer))?;
                    ty = ty.map_or(Some(source), |outer| outer.member(0));
                    (index.clone(), scale)
                }
            };
            let (narrow, scale) = (count.resize_signed(width), self.word(width, scale));
            let offset = narrow.mul(&scale);
            for (_, signed) in wrap_checks.into_iter().filter(|(wanted, _)| *wanted) {
                if count.width() > width {
                    let restored =
                        if signed { narrow.resize_signed(count.width()) } else { narrow.resize(count.width()) };
                    poison.push(restored.differs(&count));
                }
                poison.push(if signed { narrow.smul_overflows(&scale) } else { narrow.umul_overflows(&scale) });
                poison.push(total.add_overflows(&offset, signed));
                // An object is smaller than half the address space, so a step inside it wraps only by going backwards.
                match (in_bounds, signed) {
                    (true, true) => {}
                    (true, false) => poison.push(offset.sign()),
                    (false, true) => poison.push(address.add_overflows(&offset, false).xor(&offset.sign())),
                    (false, false) => poison.push(address.add_overflows(&offset, false)),
                }
            }
            total = total.add(&offset);
            address = address.add(&offset);
            escapes.extend(outside(&address));
        }
        let moves = self.any(indices.iter().map(|index| index.bits.equals_zero().not()));
        poison.push(moves.and(&self.any(escapes)));
        Ok(Lane { bits: with_address(&base.bits, address), poison: self.any(poison), object: base.object.clone() })
    }
}

fn no_size(ty: &Type) -> Unsupported {
    Unsupported(format!("type {ty}, which has no fixed size"))
}
