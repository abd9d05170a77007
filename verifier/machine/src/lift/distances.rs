//! Jump tables of plain numbers, from which the code computes where to go. Such a table has no relocation, so it is
//! known for one only at the jump.

use super::{
    Lifter,
    emitter::{Base, Datum, Located},
    pools::pool_bytes,
};
use crate::symbols::Origin;
use lockstep_bits::Word;
use lockstep_codegen::relocatable::Place;
use lockstep_ir::Opcode;
use lockstep_smt::{cone, substitute};

const MAX_ENTRIES: usize = 4096;

/// Where a number was read. The offset is available wherever the number is.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'g> {
    pool: Place,
    offset: Datum<'g>,
}

impl<'g> Lifter<'_, 'g> {
    pub(super) fn note_lookup(&mut self, address: Datum<'g>, loaded: Datum<'g>) {
        if let Some(Located { base: base @ Base::Symbol(Origin::Pool(pool)), .. }) = self.emitter.locate(address.term) {
            let offset = address.sub(&self.base(base));
            self.lookups.insert(loaded.term, Lookup { pool, offset });
        }
    }

    /// Ends the block, if the target follows from a number that was looked up. Gives the successors.
    pub(super) fn jump_by_distance(&mut self, target: Datum<'g>) -> Option<Vec<u64>> {
        let terms = cone(&[target.term], |_| true);
        let (loaded, Lookup { pool, offset }) =
            terms.iter().find_map(|&term| Some((term, *self.lookups.get(&term)?)))?;
        let len = loaded.width() as usize / 8;
        let label = |entry: &[u8]| {
            let (mut address, number) = ([target.term], self.joined(entry).term);
            substitute(&mut address, |_| true, |term, _| (term == loaded).then_some(number));
            self.label_at(address[0])
        };
        let entries = pool_bytes(self.job.program, pool)?.chunks_exact(len).take(MAX_ENTRIES);
        let labels: Vec<_> = entries.map_while(label).collect();
        let &default = labels.iter().max_by_key(|&label| labels.iter().filter(|&other| other == label).count())?;

        let is_aligned = offset.and(&self.number(len as i64 - 1)).equals_zero();
        let is_inside = offset.ult(&self.number((labels.len() * len) as i64)).and(&is_aligned);
        self.require(is_inside, "a load is not seen to stay in its jump table", false);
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
