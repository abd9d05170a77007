//! From the bytes of a function to an IR function that does the same.
//!
//! Registers and spill slots become values. What the ABI asks of the code becomes an `assume`, whose failure is a fault.
//! The control flow and the phis are found together: a round assumes what earlier rounds have found, and the first
//! that finds nothing new is the result.

mod boundary;
mod calls;
mod distances;
pub(crate) mod emitter;
mod finish;
mod helpers;
mod memory;
mod pools;
mod relocations;
mod state;
mod step;

use crate::{
    Fallible, Program,
    abi::Interface,
    callees::Callees,
    link_range::Stray,
    placement::{FrameUse, Region},
    volatile::VolatilePlaces,
};
use emitter::{Base, Datum, Emitter};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{Inst, Platform};
use lockstep_ir::{Block, Body, Function, GlobalId, Instruction, Module, Opcode, Operand, Type, Value};
use lockstep_refine::{Anchor, Breach};
use lockstep_smt::{Budget, Graph, Term};
use petgraph::{
    graphmap::DiGraphMap,
    visit::{DfsPostOrder, Walker},
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use state::{Arrival, Join, Location, State};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    rc::Rc,
};

const MAX_ROUNDS: usize = 200;

pub(crate) struct Job<'j> {
    pub program: &'j Program<'j>,
    pub id: GlobalId,
    pub section: usize,
    pub code: Range<u64>,
    /// The result has its signature.
    pub source: &'j Function,
    pub interface: &'j Interface,
    pub callees: &'j Callees,
    pub volatile: &'j VolatilePlaces,
    pub budget: Budget,
}

pub(crate) struct Lifting {
    pub body: Body,
    pub notes: Notes,
    pub frame: FrameUse,
    pub strays: Vec<Stray>,
    /// How many steps at the start of a trace show the arguments.
    pub inputs: usize,
    /// Those whose addresses it needs.
    pub globals: Vec<GlobalId>,
}

/// As in [`lockstep_refine::Lifted`].
#[derive(Default)]
pub(crate) struct Notes {
    pub anchors: Vec<Anchor>,
    pub doubt: Option<String>,
    pub doubts: FxHashMap<Value, String>,
    pub instructions: FxHashMap<Value, Rc<str>>,
    pub steps: FxHashSet<Value>,
    pub breaches: FxHashMap<Value, Breach>,
    pub homes: FxHashMap<Value, Vec<String>>,
}

/// What a round assumes and finds, by offsets in the section.
#[derive(Clone, Default, PartialEq)]
struct Shape {
    leaders: BTreeSet<u64>,
    edges: BTreeSet<(u64, u64)>,
    /// The pools that are jump tables, each with the length of an entry, and how many entries are labels.
    tables: BTreeMap<(lockstep_codegen::relocatable::Place, u64), usize>,
    /// What changes on the way back to a block, with its width.
    carried: BTreeMap<u64, BTreeMap<Location, u32>>,
}

/// One round.
struct Lifter<'l, 'g> {
    job: &'l Job<'l>,
    module: &'l mut Module,
    regions: &'l [Region],
    emitter: &'g Emitter<'g>,
    word_bits: u32,
    platform: &'static Platform,
    shape: Shape,
    blocks: BTreeMap<u64, Block>,
    state: State<'g>,
    /// The registers on entry that the caller may rely on.
    preserved: Vec<(u8, Datum<'g>)>,
    /// Those that may hold variadic arguments.
    unnamed: Vec<(u8, Datum<'g>)>,
    bases: FxHashMap<Base, Datum<'g>>,
    /// The offsets that may be accessed in each area.
    areas: Vec<Range<i64>>,
    /// The address of the result, if the ABI has that returned.
    result_address: Option<Datum<'g>>,
    /// The value that guards the stack, if the code reads it.
    canary: Option<Datum<'g>>,
    /// Each entry that was read from a jump table, with the offsets that it may be.
    choices: FxHashMap<Term<'g>, (Datum<'g>, Vec<u64>)>,
    /// What runs at an offset if its guard holds.
    guarded: FxHashMap<u64, Inst>,
    /// Where each branch that leaves the function goes, by the leader of the block in which it is taken.
    departures: FxHashMap<u64, Datum<'g>>,
    /// Each number that was read from a pool at an offset that is not known.
    lookups: FxHashMap<Term<'g>, distances::Lookup<'g>>,
    /// The words of the frame that have been stored since the last call, on any path.
    stored: BTreeSet<i64>,
    /// The register that the current instruction has written.
    written: Option<Datum<'g>>,
    /// The first thing without a model. A later round may not meet it.
    obstacle: Option<String>,
    notes: Notes,
    frame: FrameUse,
    strays: Vec<Stray>,
    inputs: usize,
}

/// `module` gains the globals that the result names. `regions` are the parts of the frame that are memory.
pub(crate) fn lift(job: &Job<'_>, module: &mut Module, regions: &[Region]) -> Fallible<Lifting> {
    let mut shape = Shape { leaders: [job.code.start].into(), ..Shape::default() };
    for _ in 0..MAX_ROUNDS {
        let graph = Graph::new(job.budget, true);
        let emitter = Emitter::new(&graph);
        let (blocks, state, preserved, bases, areas, choices, notes, frame, strays, inputs) = Default::default();
        let mut lifter = Lifter {
            job,
            module,
            regions,
            emitter: &emitter,
            word_bits: job.program.word_bits(),
            platform: job.program.backend().platform(),
            shape: Shape { edges: BTreeSet::new(), ..shape.clone() },
            blocks,
            state,
            preserved,
            bases,
            areas,
            result_address: None,
            canary: None,
            unnamed: Vec::new(),
            lookups: FxHashMap::default(),
            choices,
            guarded: FxHashMap::default(),
            departures: FxHashMap::default(),
            stored: BTreeSet::new(),
            written: None,
            obstacle: None,
            notes,
            frame,
            strays,
            inputs,
        };
        lifter.run(&shape);
        if lifter.shape == shape {
            return lifter.finish();
        }
        shape = lifter.shape;
    }
    Err("control flow that does not settle".into())
}

impl<'g> Lifter<'_, 'g> {
    fn run(&mut self, assumed: &Shape) {
        let start = self.job.code.start;
        let mut graph: DiGraphMap<u64, (), FxBuildHasher> = assumed.edges.iter().copied().collect();
        graph.add_node(start);
        let order: FxHashMap<_, _> = DfsPostOrder::new(&graph, start).iter(&graph).zip(1..).collect();
        // In reverse postorder, and then what is new by its address.
        let key = |offset: u64| (std::cmp::Reverse(order.get(&offset).copied().unwrap_or(0_usize)), offset);

        self.enter();
        self.end_block(Opcode::Br, Vec::new(), &[start]);
        let first = Arrival { from: self.emitter.entry, state: self.state.clone() };
        let (mut waiting, mut joins) = (BTreeMap::from([(key(start), vec![first])]), FxHashMap::default());
        let (nothing, mut missing) = (BTreeMap::new(), Vec::new());
        let carried = |leader: u64| assumed.carried.get(&leader).unwrap_or(&nothing);
        while let Some(((_, leader), arrivals)) = waiting.pop_first() {
            let from = self.blocks[&leader];
            self.emitter.block.set(from);
            let join = Join::new(self.emitter, &arrivals, carried(leader));
            self.state = join.state.clone();
            joins.insert(leader, join);
            let successors = self.run_block(leader).unwrap_or_else(|obstacle| {
                self.obstacle.get_or_insert(obstacle);
                Vec::new()
            });
            for next in BTreeSet::from_iter(successors) {
                self.shape.edges.insert((leader, next));
                let arrival = Arrival { from, state: self.state.clone() };
                match joins.get(&next) {
                    Some(join) => missing.push((next, join.rejoin(self.emitter, &arrival, carried(next)))),
                    None => waiting.entry(key(next)).or_default().push(arrival),
                }
            }
        }
        // Until the order is right, a path may only seem to come back.
        if self.shape == *assumed {
            for (leader, locations) in missing.into_iter().filter(|(_, locations)| !locations.is_empty()) {
                self.shape.carried.entry(leader).or_default().extend(locations);
            }
        }
    }

    /// Gives the successors.
    fn end_block(&mut self, opcode: Opcode, operands: Vec<Operand>, successors: &[u64]) -> Vec<u64> {
        self.shape.leaders.extend(successors);
        let block = |&next: &u64| *self.blocks.entry(next).or_insert_with(|| self.emitter.new_block());
        let blocks = successors.iter().map(block).collect();
        self.emitter.push(Instruction { blocks, ..Instruction::new(opcode, Type::Void, operands) });
        successors.into()
    }

    /// Ends a path that must not get here.
    fn dead_end(&mut self, what: &str, is_fault: bool) -> Vec<u64> {
        let value = self.emitter.push(Instruction::new(Opcode::Unreachable, Type::Void, Vec::new()));
        self.notes.breaches.insert(value, Breach { what: what.into(), is_fault });
        Vec::new()
    }

    fn require(&mut self, holds: Datum<'g>, otherwise: &str, is_fault: bool) {
        if !holds.is_true() {
            let value = self.intrinsic("llvm.assume", vec![holds.operand()]);
            self.notes.breaches.insert(value, Breach { what: otherwise.into(), is_fault });
        }
    }

    fn intrinsic(&mut self, name: &str, operands: Vec<Operand>) -> Value {
        let call = self.module.call(&self.emitter.body.borrow(), name, Type::Void, operands);
        self.emitter.push(call)
    }

    /// For where an error cannot be returned. Gives a value to go on with.
    fn give_up(&mut self, obstacle: String, width: u32) -> Datum<'g> {
        self.obstacle.get_or_insert(obstacle);
        self.emitter.junk(width)
    }

    fn number(&self, value: i64) -> Datum<'g> {
        self.emitter.constant(Bits::from_i64(self.word_bits, value))
    }

    fn word_len(&self) -> i64 {
        i64::from(self.word_bits / 8)
    }

    fn read(&mut self, location: Location) -> Datum<'g> {
        let width =
            if let Location::Register(number) = location { (self.platform.register_bits)(number) } else { None };
        *self.state.entry(location).or_insert_with(|| self.emitter.junk(width.unwrap_or(self.word_bits)))
    }
}
