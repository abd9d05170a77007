//! The interpreter's objects and their bytes.

use super::Concrete;
use crate::semantics::{Byte, FIRST_OBJECT, Lane, Unsupported};
use lockstep_bits::{Bits, Word};

pub(super) const OBJECT_WIDTH: u32 = 32;
/// The most bytes in live objects.
const MAX_LIVE_BYTES: u64 = 1 << 27;
const FIRST_ADDRESS: u64 = 0x100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Region {
    Static,
    ReadOnly,
    Stack,
    Heap,
    /// Freed, or on the stack of a function that has returned.
    Released,
}

/// Most bytes are plain, and then take far less room than a [`Byte`].
#[derive(Clone)]
pub(super) enum Cell {
    Undef,
    Plain(u8),
    Other(Box<Byte<Concrete>>),
}

impl From<Byte<Concrete>> for Cell {
    fn from(byte: Byte<Concrete>) -> Self {
        match byte.bits().known() {
            Some(bits) if byte.poison.is_false() && byte.object.is_false() => Cell::Plain(bits.low_u64() as u8),
            _ => Cell::Other(Box::new(byte)),
        }
    }
}

impl Cell {
    pub fn byte(&self) -> Byte<Concrete> {
        let plain = |bits: Concrete| Byte::new(bits, Bits::zero(1).into(), Bits::zero(OBJECT_WIDTH).into());
        match self {
            Cell::Undef => plain(Concrete::undef(0, Bits::zero(8))),
            Cell::Plain(value) => plain(Bits::new(8, (*value).into()).into()),
            Cell::Other(other) => (**other).clone(),
        }
    }

    pub fn plain(&self) -> Option<u8> {
        if let Cell::Plain(byte) = self { Some(*byte) } else { None }
    }
}

pub(super) struct Object {
    pub start: u64,
    pub size: u64,
    pub region: Region,
    pub alive: bool,
    pub cells: Vec<Cell>,
}

pub(super) struct Heap {
    objects: Vec<Object>,
    live_bytes: u64,
    pub max_live_bytes: u64,
    pub min_align: u64,
}

impl Default for Heap {
    fn default() -> Self {
        Self { objects: Vec::new(), live_bytes: 0, max_live_bytes: MAX_LIVE_BYTES, min_align: 0 }
    }
}

impl Heap {
    /// A pointer of `width` bits to a new, uninitialised object. No address is used twice.
    pub fn allocate(
        &mut self,
        size: u64,
        align: u64,
        width: u32,
        region: Region,
    ) -> Result<Lane<Concrete>, Unsupported> {
        self.live_bytes = self.live_bytes.saturating_add(size);
        if self.live_bytes > self.max_live_bytes {
            return Err(Unsupported(format!("more than {} bytes of live objects", self.max_live_bytes)));
        }
        let start = self
            .objects
            .last()
            .map_or(FIRST_ADDRESS, |last| last.start + last.size + 1)
            .next_multiple_of(align.max(self.min_align));
        if Bits::new(64, start + size).significant_bits() > width {
            return Err(Unsupported(format!("more objects than {width}-bit addresses can hold")));
        }
        let id = FIRST_OBJECT + self.objects.len() as u64;
        self.objects.push(Object { start, size, region, alive: true, cells: vec![Cell::Undef; size as usize] });
        Ok(Lane::pointer(Bits::new(width, start).into(), Bits::new(OBJECT_WIDTH, id).into()))
    }

    pub fn release(&mut self, id: &Concrete) {
        let Some(object) = self.get_mut(id) else { return };
        (object.region, object.alive) = (Region::Released, false);
        let freed = std::mem::take(&mut object.cells).len();
        self.live_bytes -= freed as u64;
    }

    /// The object that an address lies in or just after, or zero.
    pub fn containing(&self, address: u64) -> u64 {
        let index = self.objects.partition_point(|object| object.start + object.size < address);
        self.objects.get(index).filter(|object| object.start <= address).map_or(0, |_| FIRST_OBJECT + index as u64)
    }

    pub fn get(&self, id: u64) -> Option<&Object> {
        self.objects.get(id.checked_sub(FIRST_OBJECT)? as usize)
    }

    pub fn get_mut(&mut self, id: &Concrete) -> Option<&mut Object> {
        self.objects.get_mut(id.value.low_u64().checked_sub(FIRST_OBJECT)? as usize)
    }

    /// The cells from `address` to the end of the object; none if it points outside.
    pub fn cells(&mut self, id: &Concrete, address: &Concrete) -> &mut [Cell] {
        let cells = self.get_mut(id).and_then(|object| {
            let offset = address.value.low_u64().checked_sub(object.start)?;
            object.cells.get_mut(offset as usize..)
        });
        cells.unwrap_or_default()
    }
}
