//! Running constructors before the program is linked, and reading off the data that they leave.

use super::{
    Concrete, Interpreter, Limits, Stop,
    heap::Cell,
    watch::{is_of_pointer, is_one_pointer, object_of},
};
use crate::{
    GlobalId, Module, Type,
    semantics::{Byte, Machine, Semantics, leaf_types},
};
use lockstep_bits::{Bits, Word};
use std::ops::Range;

const MAX_CALL_DEPTH: usize = 256;
const MAX_LIVE_BYTES: u64 = 1 << 22;

pub struct Startup<'a>(Interpreter<'a>);

/// What a constructor did.
#[derive(Default)]
pub struct Effects {
    /// The bytes of variables that it wrote.
    pub stores: Vec<(GlobalId, Range<u64>)>,
    /// The variables that it promised never to change again.
    pub invariant: Vec<GlobalId>,
}

/// A value in memory, as an object file can hold it.
pub enum Datum {
    Undef,
    Lanes(Vec<Bits>),
    Address { symbol: GlobalId, offset: i64 },
}

impl<'a> Startup<'a> {
    /// All constructors together may take this many steps.
    pub fn new(module: &'a Module, steps: u64) -> Self {
        let limits = Limits { steps, call_depth: MAX_CALL_DEPTH };
        let mut interpreter = Interpreter::new(module, Box::leak(Box::new(std::io::sink())), limits);
        interpreter.heap.max_live_bytes = MAX_LIVE_BYTES;
        interpreter.early = Some(Effects::default());
        Self(interpreter)
    }

    /// After an error, memory is in no state worth reading.
    pub fn run(&mut self, constructor: GlobalId) -> Result<Effects, Stop> {
        self.0.run(constructor, &[])?;
        Ok(self.0.early.replace(Effects::default()).expect("a watched interpreter"))
    }

    /// The scalar or vector that lies in a variable now. What is free to choose in it is zero.
    pub fn datum(&mut self, variable: GlobalId, offset: u64, ty: &Type) -> Option<Datum> {
        let (module, lanes) = (self.0.module, leaf_types(ty).ok()?);
        let is_big_endian = module.layout.is_big_endian();
        let bytes = self.bytes(variable, offset..offset.checked_add(module.layout.store_size(ty)?)?)?;
        let word = Byte::join(bytes.get(..1).and(Some(&bytes))?, is_big_endian);
        let address = match bytes.iter().any(is_of_pointer) {
            true if is_one_pointer(&bytes, is_big_endian) => Some(word.known().and(object_of(&bytes[0].object))?),
            false if !word.depends_on_address() => None,
            false => Some(word.address_of()?),
            true => return None,
        };
        if let Some(object) = address {
            let (symbol, start) = (*self.0.owners.get(&object)?, self.0.heap.get(object)?.start);
            let pointer = Type::Ptr(module.globals[symbol].address_space);
            let offset = word.value.sub(&word.value.number(start as i64)).resize_signed(64).low_u64() as i64;
            let fits = *ty == pointer || *ty == Type::Int(module.layout.lane_width(&pointer));
            return fits.then_some(Datum::Address { symbol, offset });
        }
        if bytes.iter().all(|byte| byte.words()[0].is_undef()) {
            return Some(Datum::Undef);
        }
        // Only an integer of the same width can be read back from the bytes of one that is not whole bytes.
        let odd_bits = u64::from(module.layout.lane_width(lanes[0]) % 8);
        let is_as_stored = bytes.iter().all(|byte| byte.object.value.low_u64() == odd_bits);
        if !(word.value.is_zero() || is_as_stored && (odd_bits == 0 || lanes.len() == 1)) {
            return None;
        }
        let lanes = Semantics { module, machine: &mut self.0 }.decode(ty, &bytes).ok()?;
        Some(Datum::Lanes(lanes.into_iter().map(|lane| lane.bits.value).collect()))
    }

    /// Whether these bytes may be zero, as padding is.
    pub fn may_be_padding(&mut self, variable: GlobalId, range: Range<u64>) -> bool {
        let may_be_zero = |byte: &Byte<Concrete>| {
            !is_of_pointer(byte) && !byte.bits().depends_on_address() && byte.bits().value.is_zero()
        };
        self.bytes(variable, range).is_some_and(|bytes| bytes.iter().all(may_be_zero))
    }

    /// `None` if any is poison, which may only be for want of a declared object's size.
    fn bytes(&mut self, variable: GlobalId, range: Range<u64>) -> Option<Vec<Byte<Concrete>>> {
        let pointer = self.0.global(variable).ok().filter(|_| !self.0.halted())?;
        let cells = self.0.heap.cells(pointer.provenance(), &pointer.bits);
        let bytes: Vec<_> = cells.get(range.start as usize..range.end as usize)?.iter().map(Cell::byte).collect();
        bytes.iter().all(|byte| byte.poison.is_false() && byte.object.known().is_some()).then_some(bytes)
    }
}
