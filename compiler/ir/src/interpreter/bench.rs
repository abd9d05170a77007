//! Running one function by itself, so that two versions of it can be compared.

use super::{
    Concrete, Interpreter,
    heap::{Cell, Region},
};
use crate::semantics::{Byte, CallSite, Lane, Lanes, Machine, Place, Unsupported};

/// Above what a pass raises an object's alignment to, so that both versions see the same addresses.
const ALIGN: u64 = 256;

/// Gives the result of a call to the named declaration, or `None` if it cannot.
pub type Callee<'a> = dyn FnMut(&str, &CallSite<'_, Concrete>) -> Option<Lanes<Concrete>> + 'a;

pub struct Bench<'a> {
    pub callee: &'a mut Callee<'a>,
    /// Make no free choice. A word that depends on one is then not [`known`](lockstep_bits::Word::known), and the run
    /// stops where its course would. So what is known holds of every execution on these inputs.
    pub leaves_choices_open: bool,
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
        let cells = self.heap.cells(pointer.provenance(), &pointer.bits);
        cells.iter_mut().zip(bytes).for_each(|(cell, &byte)| *cell = Cell::Plain(byte));
        Ok(pointer)
    }

    /// The bytes from `pointer` to the end of its object.
    pub fn contents(&mut self, pointer: &Lane<Concrete>) -> Result<Vec<Byte<Concrete>>, Unsupported> {
        let place = Place { object: pointer.provenance().clone(), address: pointer.bits.clone(), space: 0, align: 1 };
        let len = self.heap.cells(&place.object, &place.address).len();
        self.read(&place, len as u64)
    }
}
