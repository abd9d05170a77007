//! Jump tables of plain numbers, from which the code computes where to go. Such a table has no relocation, so it is
//! known for one only at the jump.

use super::{
    Lifter,
    emitter::{Base, Datum},
    pools::pool_bytes,
};
use crate::symbols::Origin;
use lockstep_bits::Word;
use lockstep_codegen::relocatable::Place;
use lockstep_ir::{Opcode, Value};
use lockstep_smt::{cone, substitute};

const MAX_ENTRIES: usize = 4096;

/// Where a number was read. The offset is available wherever the number is.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'g> {
    pool: Place,
    offset: Datum<'g>,
    loaded: Datum<'g>,
}

impl<'g> Lifter<'_, 'g> {
    /// A load from a pool at an offset that is not known. One from what an earlier round found to be a jump table needs no
    /// memory, since the jump goes by the offset.
    pub(super) fn look_up(&mut self, pool: Place, address: Datum<'g>, len: u64) -> Datum<'g> {
        let offset = address.sub(&self.base(Base::Symbol(Origin::Pool(pool))));
        let loaded = if let Some(&count) = self.shape.tables.get(&(pool, len)) {
            self.require_entry(offset, len, count);
            self.emitter.junk(8 * len as u32)
        } else {
            self.load_from_memory(address, len)
        };
        self.lookups.insert(loaded.term, Lookup { pool, offset, loaded });
        loaded
    }

    fn require_entry(&mut self, offset: Datum<'g>, len: u64, count: usize) {
        let is_aligned = offset.and(&self.number(len as i64 - 1)).equals_zero();
        let is_inside = offset.ult(&self.number(count as i64 * len as i64)).and(&is_aligned);
        self.require(is_inside, "a load is not seen to stay in its jump table", false);
    }

    /// The entries of jump tables that were read, which stand for any number.
    pub(super) fn table_entries(&self) -> impl Iterator<Item = Value> {
        let is_entry = |it: &&Lookup<'g>| self.shape.tables.contains_key(&(it.pool, u64::from(it.loaded.width() / 8)));
        self.lookups.values().filter(is_entry).filter_map(|it| it.loaded.value)
    }

    /// Ends the block, if the target follows from a number that was looked up. Gives the successors.
    pub(super) fn jump_by_distance(&mut self, target: Datum<'g>) -> Option<Vec<u64>> {
        let terms = cone(&[target.term], |_| true);
        let (loaded, Lookup { pool, offset, .. }) =
            terms.iter().find_map(|&term| Some((term, *self.lookups.get(&term)?)))?;
        let len = loaded.width() as usize / 8;
        let label = |entry: &[u8]| {
            let (mut address, number) = ([target.term], self.joined(entry).term);
            substitute(&mut address, |_| true, |term, _| (term == loaded).then_some(number));
            // A table among the instructions may be padded with an entry that leads to itself.
            self.label_at(address[0]).filter(|&label| Place { section: self.job.section, offset: label } != pool)
        };
        let entries = pool_bytes(self.job.program, pool)?.chunks_exact(len).take(MAX_ENTRIES);
        let labels: Vec<_> = entries.map_while(label).collect();
        let &default = labels.iter().max_by_key(|&label| labels.iter().filter(|&other| other == label).count())?;

        // The next round then holds the load to these entries.
        let count = self.shape.tables.entry((pool, len as u64)).or_insert(labels.len());
        *count = labels.len().min(*count);
        let cases = (0..).step_by(len).zip(labels).filter(|&(_, label)| label != default);
        let (cases, labels): (Vec<_>, Vec<_>) = cases.map(|(at, label)| (self.number(at).operand(), label)).unzip();
        self.show(None);
        Some(self.end_block(
            Opcode::Switch,
            [vec![offset.operand()], cases].concat(),
            &[vec![default], labels].concat(),
        ))
    }
}
