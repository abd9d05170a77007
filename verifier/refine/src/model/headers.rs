//! The header of a loop that is encoded only once, as an event that both sides must reach together.

use super::{
    Backend, Event, Execution,
    escapes::{Escapes, Region},
    memory::{Change, Lifetime},
};
use crate::induction::LoopPair;
use lockstep_bits::Word;
use lockstep_ir::{
    Type,
    semantics::{Bulk, Byte, Lanes, Machine, Unsupported},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Header {
    /// Of the pair of loops.
    pub index: usize,
    pub is_back_edge: bool,
}

impl<B: Backend> Execution<'_, '_, B> {
    /// `arguments` are the values that must be alike on both sides.
    pub fn reach_header(&mut self, header: Header, pair: &LoopPair, arguments: Vec<(Type, Lanes<B::Word>)>) {
        let event = self.event(format!("{header:?}"), arguments);
        let sees = if pair.writes_shared_memory { Region::everything(self.world) } else { Region::nothing() };
        self.events.push(Event { header: Some(header), sees, written_objects: pair.written_objects.clone(), ..event });
    }

    /// Makes unknown, alike on both sides, whatever an iteration of either loop may change.
    pub fn forget_at_header(&mut self, index: usize, pair: &LoopPair) {
        let change = Change::Iterations {
            index,
            shared: pair.writes_shared_memory,
            objects: pair.written_objects.iter().map(|&number| self.world.object(number)).collect(),
            own: (pair.unshared_objects.iter().map(|&number| self.world.object(number)).collect(), self.side as u64),
            plain: pair.plain_objects.iter().map(|&number| self.world.object(number)).collect(),
            has_undef: pair.memory_has_undef,
        };
        let (memory, number) = (&mut self.state.memory, self.state.calls.clone());
        memory.contents = self.memory.record(memory.contents, change);
        if pair.has_calls {
            let frees = Lifetime::Call {
                number: number.clone(),
                reach: Region::everything(self.world),
                spared: self.lasting.clone(),
            };
            memory.lifetimes = self.memory.lifetimes.after(memory.lifetimes, frees);
        }
        self.state.escapes = Escapes::new(self.world, true);
        self.state.count_event();
    }

    /// The bytes of a small named object.
    pub fn contents(&mut self, number: u64) -> Result<Vec<Byte<B::Word>>, Unsupported> {
        let object = self.world.numbered(number).expect("a named object");
        self.read(&self.whole(number, object), object.size)
    }

    /// Whether a word that was written so far, other than to a private stack object, passes the test.
    pub fn has_shared_write(&self, test: impl Fn(&B::Word) -> bool) -> bool {
        self.memory.contents.recent(self.state.memory.contents, |_| false).into_iter().any(|change| match change {
            Change::Write(footprint, bytes) => {
                !self.world.is_on_stack(&footprint.place.object).is_true()
                    && bytes.iter().any(|byte| byte.words().into_iter().any(&test))
            }
            Change::Many(_, Bulk::Fill(byte), _) => byte.words().into_iter().any(&test),
            Change::Many(_, Bulk::Copy { source, .. }, _) => !self.world.is_callers(&source.object).is_true(),
            Change::Iterations { has_undef, .. } => *has_undef,
            _ => false,
        })
    }
}
