//! Standing in for all that is outside a module, so that two versions of it can be compared.

use super::{
    Concrete, Interpreter,
    heap::{Cell, Region},
};
use crate::{
    GlobalId,
    semantics::{Byte, CallSite, Lane, Lanes, Machine, Place, Unsupported},
};
use lockstep_bits::{Bits, Word};

/// Above what a pass raises an object's alignment to, so that both versions see the same addresses.
const ALIGN: u64 = 256;

/// Gives the result of a call to the named declaration, or `None` if it cannot.
pub type Callee<'a> = dyn Fn(&mut Interpreter<'_>, &str, &CallSite<'_, Concrete>) -> Option<Lanes<Concrete>> + 'a;

pub struct Bench<'a> {
    pub callee: &'a Callee<'a>,
    /// Make no free choice. A word that depends on one is then not [`known`](lockstep_bits::Word::known), and the run
    /// stops where its course would. So what is known holds of every execution on these inputs.
    pub leaves_choices_open: bool,
}

/// The object that a pointer is into.
#[derive(Clone, Copy)]
pub struct Pointee {
    pub global: Option<GlobalId>,
    pub start: u64,
    pub size: u64,
    pub is_alive: bool,
}

impl<'a> Interpreter<'a> {
    pub fn on_bench(mut self, bench: Bench<'a>) -> Self {
        self.heap.min_align = ALIGN;
        self.bench = Some(bench);
        self
    }

    /// A pointer to a new object with these bytes.
    pub fn new_object(&mut self, bytes: &[u8], space: u32) -> Result<Lane<Concrete>, Unsupported> {
        let width = self.module.layout.pointer_width(space);
        let pointer = self.heap.allocate(bytes.len() as u64, 1, width, Region::Static)?;
        self.overwrite(&pointer, bytes);
        Ok(pointer)
    }

    pub fn pointee(&self, provenance: &Concrete) -> Option<Pointee> {
        let id = provenance.value.low_u64();
        let object = self.heap.get(id)?;
        Some(Pointee {
            global: self.owners.get(&id).copied(),
            start: object.start,
            size: object.size,
            is_alive: object.alive,
        })
    }

    /// The globals that have been given an address so far.
    pub fn placed_globals(&self) -> impl Iterator<Item = GlobalId> {
        self.owners.values().copied()
    }

    /// The bytes from `pointer` to the end of its object.
    pub fn contents(&mut self, pointer: &Lane<Concrete>) -> Result<Vec<Byte<Concrete>>, Unsupported> {
        self.first_bytes(pointer, usize::MAX)
    }

    pub fn first_bytes(&mut self, pointer: &Lane<Concrete>, most: usize) -> Result<Vec<Byte<Concrete>>, Unsupported> {
        let place = Place { object: pointer.provenance().clone(), address: pointer.bits.clone(), space: 0, align: 1 };
        let len = self.heap.cells(&place.object, &place.address).len();
        self.read(&place, len.min(most) as u64)
    }

    /// Writes a number of whole bytes, as far as the object goes.
    pub fn store(&mut self, pointer: &Lane<Concrete>, number: &Bits) {
        let mut bytes: Vec<_> = (0..number.width() / 8).map(|at| number.extract(8 * at, 8).low_u64() as u8).collect();
        if self.module.layout.is_big_endian() {
            bytes.reverse();
        }
        self.overwrite(pointer, &bytes);
    }

    fn overwrite(&mut self, pointer: &Lane<Concrete>, bytes: &[u8]) {
        let cells = self.heap.cells(pointer.provenance(), &pointer.bits);
        cells.iter_mut().zip(bytes).for_each(|(cell, &byte)| *cell = Cell::Plain(byte));
    }
}
