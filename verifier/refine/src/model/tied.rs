//! Running both sides on the same choices, which leaves no quantifier to solve for.
//!
//! That gives the source only some of its behaviours and the target all of its own, so it can prove and not refute.
//! A read of undef is named by how it is combined with others and not by where it is made, so code that is alike on
//! both sides gets the same terms. Reads need differ only within one value, since each is compared by itself.

use super::{
    Backend, Execution, Unknown,
    names::{Occasion, Reread, Undef},
};
use lockstep_bits::Word;
use lockstep_ir::{
    Opcode,
    semantics::{Byte, Lane, Lanes, Place, Purpose},
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Ties {
    /// How many once-only choices of each width and purpose have been made.
    choices: FxHashMap<(u32, Option<u32>), u32>,
    freezes: u32,
    /// Whether the running instruction has read its operands.
    pub has_operands: bool,
}

impl<B: Backend> Execution<'_, '_, B> {
    fn opcode(&self) -> Option<&Opcode> {
        self.current().map(|value| &self.plan().body.values[value].opcode)
    }

    fn repeats_lanes(&self) -> bool {
        let name =
            self.current().and_then(|value| self.plan().module.called_intrinsic(&self.plan().body.values[value]));
        matches!(self.opcode(), Some(Opcode::ShuffleVector | Opcode::GetElementPtr(_)))
            || name.is_some_and(|name| name.contains("pshuf.b"))
    }

    fn copy_reads(&self, lanes: &mut [Lane<B::Word>], copy: Reread) {
        let backend = &self.world.backend;
        backend.reread(lanes, |earlier| backend.names().copy_of(earlier, copy));
    }

    /// The same on both sides only between the same two events, so it cannot suit itself to one iteration of a loop.
    pub(super) fn tied_choice(&mut self, width: u32, purpose: Option<Purpose>) -> B::Word {
        let purpose = purpose.map(Purpose::number);
        let ordinal = *self.ties.choices.entry((width, purpose)).and_modify(|count| *count += 1).or_default();
        self.world.unknown(Unknown::Choice { purpose, ordinal }, width, std::slice::from_ref(&self.state.calls))
    }

    pub(super) fn tied_undef(&mut self, width: u32) -> B::Word {
        let site = self.next_site();
        let kind = match site.occasion {
            Occasion::Initializers => Undef::Initializer,
            _ if self.ties.has_operands => Undef::Padding,
            _ => Undef::Operand,
        };
        self.world.backend.symbol(self.world.backend.names().shared_undef(kind, width, site.ordinal), &[])
    }

    /// Makes the operands of one instruction independent.
    pub(super) fn separate_reads(&mut self, operands: &mut [Lanes<B::Word>]) {
        self.ties.has_operands = true;
        // An address is the same in every read, or the behaviour is undefined.
        if matches!(self.opcode(), Some(Opcode::Store(_))) {
            return;
        }
        self.separate_values(operands);
    }

    pub fn separate_values(&self, values: &mut [Lanes<B::Word>]) {
        let (names, mut taken) = (self.world.backend.names(), FxHashSet::default());
        for lanes in values {
            let mut reads = B::reads(lanes);
            if reads.iter().any(|read| taken.contains(read)) {
                let is_free = |&copy: &Reread| reads.iter().all(|&read| !taken.contains(&names.copy_of(read, copy)));
                let copy = (0..).map(Reread::Operand).find(is_free).expect("endless copies");
                self.copy_reads(lanes, copy);
                reads.iter_mut().for_each(|read| *read = names.copy_of(*read, copy));
            }
            taken.extend(reads);
        }
    }

    /// Only an instruction that puts one lane in several places needs more than [`Self::separate_reads`].
    pub(super) fn tied_reread(&mut self, lanes: &mut [Lane<B::Word>]) {
        if self.ties.has_operands && self.repeats_lanes() {
            let site = self.next_site();
            self.copy_reads(lanes, Reread::Lane(site));
        }
    }

    /// Any other value is settled only where all its reads must agree.
    pub(super) fn tied_settle(&mut self, lanes: &mut [Lane<B::Word>]) {
        // Machine code is likely to keep the bits that it has computed, so the source's `freeze` chooses those.
        if matches!(self.opcode(), Some(Opcode::Freeze)) && self.world.pair.lifted.is_some() && !self.is_machine_code()
        {
            lanes.iter_mut().for_each(|lane| lane.poison = self.world.truth(false));
        }
        if matches!(self.opcode(), Some(Opcode::Freeze)) && !B::reads(lanes).is_empty() {
            self.ties.freezes += 1;
            self.copy_reads(
                lanes,
                Reread::Frozen { ordinal: self.ties.freezes, events: B::identity(&self.state.calls) },
            );
        }
    }

    /// All its reads agree, so it takes one that is no read any more. What it selects or loads is then no set.
    pub(super) fn tied_decision(&self, lanes: &mut [Lane<B::Word>]) {
        let names = self.world.backend.names();
        // Any read that is poison still counts.
        let poison: Vec<_> =
            lanes.iter_mut().map(|lane| std::mem::replace(&mut lane.poison, self.world.truth(false))).collect();
        self.world.backend.reread(lanes, |read| names.root_of(read));
        lanes.iter_mut().zip(poison).for_each(|(lane, poison)| lane.poison = poison);
    }

    /// One of the two is the plain read, and the other is that of a decision.
    pub(super) fn tied_second_read(&self, lanes: &mut [Lane<B::Word>], first: &[Lane<B::Word>]) {
        if lanes.iter().zip(first).all(|(a, b)| a.defined_words().eq(b.defined_words())) {
            self.tied_decision(lanes);
        }
    }

    /// Another read of a value of the source, in which each plain undef and uninitialised byte is that of `wanted`.
    pub(super) fn steered(&self, lane: &Lane<B::Word>, wanted: &B::Word) -> Lane<B::Word> {
        let (backend, mut steered) = (&self.world.backend, lane.clone());
        let (width, is_big_endian) = (wanted.width(), self.world.layout().is_big_endian());
        let padded = wanted.resize(width.next_multiple_of(8));
        backend.replace_reads(&mut steered, |read| match backend.names().origin_of(read)? {
            (Undef::Operand, bits, _) if bits == width => Some(wanted.clone()),
            (Undef::Uninitialised, _, byte) if 8 * byte < width => {
                Some(padded.extract(if is_big_endian { padded.width() - 8 - 8 * byte } else { 8 * byte }, 8))
            }
            _ => None,
        });
        steered
    }

    /// One load may combine the bytes of two stores, unless the second has just the place of the first.
    pub(super) fn separate_stored(&self, place: &Place<B::Word>, bytes: &mut [Byte<B::Word>]) {
        let whole = place.object.known().and_then(|number| self.world.numbered(number.low_u64()));
        if whole.is_some_and(|object| !object.may_be_larger && object.size == bytes.len() as u64) {
            return;
        }
        let copy = Reread::Stored { address: B::identity(&place.address), len: bytes.len() };
        Byte::as_lanes(bytes, |lanes| self.copy_reads(lanes, copy));
    }
}
