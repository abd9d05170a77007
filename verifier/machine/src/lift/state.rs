//! What the registers and the frame hold, and the phis where paths join.

use super::emitter::{Datum, Emitter};
use lockstep_bits::Word;
use lockstep_ir::{Block, Instruction, Opcode, Type, Value};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Location {
    Register(u8),
    /// An aligned word of an area, by its offset.
    Cell(usize, i64),
    /// Whether the stack pointer has gone up past an object.
    Released,
}

/// A location that is missing holds anything.
pub(super) type State<'g> = BTreeMap<Location, Datum<'g>>;

pub(super) struct Arrival<'g> {
    pub from: Block,
    pub state: State<'g>,
}

/// The start of a block that has been lifted.
pub(super) struct Join<'g> {
    pub state: State<'g>,
    phis: BTreeMap<Location, Value>,
}

impl<'g> Join<'g> {
    /// Adds phis to the current block. Paths that come later may differ only in the `carried` locations.
    pub fn new(emitter: &'g Emitter<'g>, arrivals: &[Arrival<'g>], carried: &BTreeMap<Location, u32>) -> Self {
        let held = arrivals.iter().flat_map(|arrival| &arrival.state).map(|(&at, datum)| (at, datum.width()));
        let locations: BTreeMap<_, _> = held.chain(carried.clone()).collect();
        let mut join = Self { state: State::new(), phis: BTreeMap::new() };
        for (location, width) in locations {
            let first = arrivals[0].state.get(&location).filter(|_| !carried.contains_key(&location));
            let all = |test: fn(&Datum<'g>, &Datum<'g>) -> bool| {
                first
                    .filter(|first| arrivals.iter().all(|it| it.state.get(&location).is_some_and(|it| test(it, first))))
            };
            if let Some(&same) = all(Datum::is) {
                join.state.insert(location, same);
                continue;
            }
            let phi = emitter.push(Instruction::new(Opcode::Phi, Type::Int(width), Vec::new()));
            arrivals.iter().for_each(|arrival| add_incoming(emitter, phi, location, arrival));
            join.state.insert(location, all(Datum::eq).map_or_else(|| emitter.opaque(phi), |equal| equal.held_by(phi)));
            join.phis.insert(location, phi);
        }
        join
    }

    /// Takes a path that comes back. Gives the locations, with their widths, that should have been carried.
    pub fn rejoin(
        &self,
        emitter: &'g Emitter<'g>,
        arrival: &Arrival<'g>,
        carried: &BTreeMap<Location, u32>,
    ) -> Vec<(Location, u32)> {
        self.phis.iter().for_each(|(&location, &phi)| add_incoming(emitter, phi, location, arrival));
        let locations: BTreeSet<_> = self.state.keys().chain(arrival.state.keys()).collect();
        let changed = |&location: &Location| match (self.state.get(&location), arrival.state.get(&location)) {
            _ if carried.contains_key(&location) => None,
            (Some(old), Some(new)) if old.is(new) => None,
            (old, new) => Some((location, old.or(new)?.width())),
        };
        locations.into_iter().filter_map(changed).collect()
    }
}

fn add_incoming<'g>(emitter: &'g Emitter<'g>, phi: Value, location: Location, arrival: &Arrival<'g>) {
    let Type::Int(width) = emitter.body.borrow().values[phi].ty else { unreachable!("registers hold integers") };
    let incoming = arrival.state.get(&location).copied().unwrap_or_else(|| emitter.junk_in(arrival.from, width));
    let phi = &mut emitter.body.borrow_mut().values[phi];
    phi.operands.push(incoming.operand());
    phi.blocks = phi.blocks.iter().copied().chain([arrival.from]).collect();
}
