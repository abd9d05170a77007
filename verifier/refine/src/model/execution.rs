//! One side's machine. It records what the side does, each thing with the condition under which it happens.

use super::{
    Backend, Event, Inputs, Part, Unknown, World,
    accesses::ClaimedAccess,
    calls::Question,
    escapes::Escapes,
    memory::{Change, Footprint, LOCATION_WIDTH, Memory, Snapshot},
    names::{Occasion, Site, Undef},
    tied::Ties,
};
use crate::{
    Side,
    analysis::{OBJECT_WIDTH, Object, ObjectKind},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    GlobalId, Opcode, Type, Value,
    semantics::{
        Access, Bulk, Byte, CallSite, Domain, Extent, Fault, Lane, Lanes, Machine, Place, Plan, Purpose, Semantics,
        Unsupported, called_global,
    },
};
use std::collections::BTreeSet;

/// Calls on one path are numbered in a word of this width.
pub(super) const CALL_WIDTH: u32 = 16;

type Arguments<W> = Vec<Lanes<W>>;
type Watcher<'w, W> = Box<dyn FnMut(W, &Opcode, &mut [Lane<W>]) + 'w>;
type PathWatcher<'w, W> = Box<dyn FnMut(&mut Vec<W>) + 'w>;
type Trace<W> = Vec<(Value, Option<Lanes<W>>)>;

/// What differs from path to path.
#[derive(Clone)]
pub(crate) struct State<W> {
    /// The branches that lead here.
    pub path: W,
    /// Every callee so far has returned.
    pub running: W,
    pub memory: Snapshot,
    /// The number of calls so far, and its least and greatest value.
    pub calls: W,
    pub call_range: (u32, u32),
    pub escapes: Escapes<W>,
    /// The calls that write nothing and have come back on every path here, and so would again.
    pub(super) answered: Vec<Question<W>>,
}

impl<W: Word> State<W> {
    pub(super) fn count_event(&mut self) {
        self.calls = self.calls.add(&self.calls.number(1));
        self.call_range = (self.call_range.0 + 1, self.call_range.1 + 1);
    }
}

/// How the function returns, over all paths.
pub(crate) struct Outcome<W> {
    pub state: State<W>,
    pub result: Lanes<W>,
}

pub(crate) struct Execution<'w, 'a, B: Backend> {
    pub world: &'w World<'a, B>,
    pub side: Side,
    pub state: State<B::Word>,
    /// The run of a block that is under way.
    pub visit: u32,
    pub faults: Vec<(B::Word, Fault, Option<Value>)>,
    /// The same as a guard and a condition.
    pub excluded: Vec<[B::Word; 2]>,
    /// How many faults there were when the running instruction began.
    pub(super) faults_before: usize,
    pub events: Vec<Event<B::Word>>,
    /// Why a difference between the sides might not be real.
    pub inexact: Option<String>,
    /// The paths on which there would be such a reason.
    pub inexact_paths: Vec<(B::Word, String)>,
    /// Each instruction as it starts, with its result. Only a replay keeps it.
    pub trace: Option<Trace<B::Word>>,
    pub has_read_uninitialised: bool,
    pub(super) memory: Memory<B::Word>,
    /// Objects that a parameter promises to be dereferenceable, which LLVM takes to last throughout the function.
    pub(super) lasting: Vec<B::Word>,
    pub(super) accesses: Vec<ClaimedAccess<'a, B::Word>>,
    /// How each callee that writes nothing was called: its name, a space, and its types and attributes.
    pub asked: BTreeSet<String>,
    /// The objects that the function itself frees.
    pub(super) freed: Vec<B::Word>,
    /// When the last call unwinds into this function, and when it was made.
    pub(super) caught: Option<[B::Word; 2]>,
    site: Site,
    /// The address space of its first load or store.
    pub accessed_space: Option<u32>,
    halted: bool,
    pub(super) ties: Ties,
    /// Sees each value with the condition under which it is computed, and may replace it.
    pub watcher: Option<Watcher<'w, B::Word>>,
    /// The same for the conditions of each path that comes to a block. Only machine code is checked with one.
    pub path_watcher: Option<PathWatcher<'w, B::Word>>,
}

impl<'w, 'a, B: Backend> Execution<'w, 'a, B> {
    /// The machine at the function's entry, and the arguments.
    pub fn start(world: &'w World<'a, B>, side: Side) -> Result<(Self, Arguments<B::Word>), Unsupported> {
        let arguments = world.arguments(side)?;
        let attributes = &world.pair.plan(Side::Source).function.param_attributes;
        let lasting = arguments.iter().zip(attributes).filter(|(_, attributes)| {
            ["dereferenceable", "dereferenceable_or_null", "sret"].iter().any(|it| attributes.has(it))
        });
        let mut execution = Self {
            world,
            side,
            state: State {
                path: world.truth(true),
                running: world.truth(true),
                memory: Snapshot::default(),
                calls: world.word(CALL_WIDTH, 0),
                call_range: (0, 0),
                escapes: Escapes::new(world, false),
                answered: Vec::new(),
            },
            visit: 0,
            faults: Vec::new(),
            excluded: Vec::new(),
            faults_before: 0,
            events: Vec::new(),
            inexact: None,
            inexact_paths: Vec::new(),
            trace: None,
            has_read_uninitialised: false,
            memory: Memory::new(world.inputs.is_long),
            lasting: lasting.flat_map(|(lanes, _)| lanes.iter().filter_map(|lane| lane.object.clone())).collect(),
            site: Site::new(side, Occasion::Initializers),
            accesses: Vec::new(),
            asked: BTreeSet::new(),
            freed: Vec::new(),
            caught: None,
            accessed_space: None,
            halted: false,
            ties: Ties::default(),
            watcher: None,
            path_watcher: None,
        };
        // Machine code sees what the stack held before, and in a tied run the source chooses to as well.
        execution.memory.is_stack_stale = world.pair.lifted.is_some() && (side == Side::Target || world.inputs.is_tied);
        let module = execution.plan().module;
        for (number, object) in world.pair.objects.iter() {
            let variable = object.initialized_by[side as usize].and_then(|id| module.globals[id].variable());
            if let Some(initializer) = variable.and_then(|variable| variable.initializer.as_ref()) {
                let bytes = Semantics { module, machine: &mut execution }.initializer(initializer)?;
                execution.memory.constants.push((execution.whole(number, object), bytes));
            }
        }
        Ok((execution, arguments))
    }

    pub fn plan(&self) -> &'a Plan<'a> {
        self.world.pair.plan(self.side)
    }

    /// Whether an object may have ended, so that another can take its place.
    pub fn may_free(&self) -> bool {
        !self.events.is_empty() || !self.freed.is_empty()
    }

    pub fn guard(&self) -> B::Word {
        self.state.path.and(&self.state.running)
    }

    /// Goes on from another state, as a driver does between paths.
    pub fn resume(&mut self, state: State<B::Word>) {
        (self.state, self.halted) = (state, false);
    }

    /// `then` where `condition` holds, else `otherwise`. The path is left to the caller.
    pub fn merge(&mut self, condition: &B::Word, then: &State<B::Word>, otherwise: &State<B::Word>) -> State<B::Word> {
        // A write that stands for two instructions has no one claim.
        let Inputs { is_tied, is_precise, .. } = self.world.inputs;
        let attributes = &self.plan().function.param_attributes;
        let joins_writes = is_tied && !is_precise && !attributes.iter().any(|it| it.has("dead_on_return"));
        State {
            path: otherwise.path.clone(),
            running: condition.ite(&then.running, &otherwise.running),
            memory: self.memory.merge(condition, then.memory, otherwise.memory, joins_writes),
            calls: condition.ite(&then.calls, &otherwise.calls),
            call_range: (then.call_range.0.min(otherwise.call_range.0), then.call_range.1.max(otherwise.call_range.1)),
            escapes: Escapes::merge(condition, &then.escapes, &otherwise.escapes),
            answered: then.answered.iter().filter(|it| otherwise.answered.contains(it)).cloned().collect(),
        }
    }

    /// Lets the watcher see the words of the state that the paths' merging has made.
    pub fn watch_state(&mut self) {
        if let Some(watcher) = &mut self.watcher {
            for word in [&mut self.state.calls, &mut self.state.running] {
                let mut lane = [Lane::plain(word.clone())];
                watcher(self.state.path.clone(), &Opcode::Br, &mut lane);
                if lane[0].poison.is_false() {
                    *word = lane[0].bits.clone();
                }
            }
        }
    }

    pub(super) fn current(&self) -> Option<Value> {
        if let Occasion::Instruction { value, .. } = self.site.occasion { Some(value) } else { None }
    }

    pub(super) fn next_site(&mut self) -> Site {
        self.site.ordinal += 1;
        self.site
    }

    /// Where a change of `writer` is compared, and when that is inside it. Of a range, the target picks one byte.
    pub(super) fn position_in(&self, writer: Side, footprint: &Footprint<B::Word>) -> (Place<B::Word>, B::Word) {
        let Some(len) = &footprint.range else { return (footprint.place.clone(), self.world.truth(true)) };
        let site =
            Site::new(Side::Target, Occasion::Position { writer, visit: footprint.visit, value: footprint.value });
        let backend = &self.world.backend;
        let offset = backend.symbol(backend.names().choice(site, len.width(), !self.world.inputs.is_tied, None), &[]);
        (Place { address: footprint.place.address.add(&offset), align: 1, ..footprint.place.clone() }, offset.ult(len))
    }

    /// The bytes at a place in a change of `writer`, as they are on this side at some moment.
    pub(super) fn observe(
        &self,
        at: Snapshot,
        writer: Side,
        footprint: &Footprint<B::Word>,
        place: &Place<B::Word>,
    ) -> Vec<Byte<B::Word>> {
        let occasion = Occasion::Observation { writer, visit: footprint.visit, value: footprint.value };
        let uninitialised = self.uninitialised(footprint.len, Site::new(self.side, occasion));
        self.memory.read(self.world, at, place, &uninitialised, &|_| false)
    }

    /// Takes the `len` choices after `site`.
    fn uninitialised(&self, len: u64, site: Site) -> Vec<Byte<B::Word>> {
        let world = self.world;
        let undef = |offset: u32| {
            let (names, ordinal) = (world.backend.names(), site.ordinal + 1 + offset);
            let symbol = match world.inputs.is_tied {
                true => names.shared_undef(Undef::Uninitialised, 8, offset),
                false => names.choice(Site { ordinal, ..site }, 8, true, None),
            };
            Byte::new(world.backend.symbol(symbol, &[]), world.truth(false), world.object(0))
        };
        let mut uninitialised: Vec<_> = (0..len as u32).map(undef).collect();
        Byte::group(&mut uninitialised, world.layout().is_big_endian());
        uninitialised
    }

    pub(super) fn whole(&self, number: u64, object: &Object) -> Place<B::Word> {
        let address = self.world.named_extent(number, object).start;
        Place { object: self.world.object(number), address, space: object.space, align: object.align }
    }

    pub(super) fn write_range(&mut self, place: &Place<B::Word>, len: &B::Word, contents: Bulk<B::Word>) {
        if let Bulk::Copy { source, .. } = &contents {
            let guard = self.guard();
            self.state.escapes.copy(self.world, &guard, &place.object, &source.object);
        }
        let before = self.state.memory.contents;
        let change = Change::Many(self.footprint(place.clone(), 1, Some(len.clone())), contents, before);
        self.state.memory.contents = self.memory.record(before, change);
    }

    pub(super) fn footprint(&self, place: Place<B::Word>, len: u64, range: Option<B::Word>) -> Footprint<B::Word> {
        Footprint {
            place,
            len: if range.is_some() { 1 } else { len },
            range,
            guard: self.guard(),
            visit: self.visit,
            value: self.current().expect("an instruction is running"),
        }
    }

    fn pointer_to(&self, named: Option<(u64, &Object)>) -> Result<Lane<B::Word>, Unsupported> {
        let (number, object) = named.ok_or_else(|| Unsupported::new("an object that the function does not name"))?;
        Ok(Lane::pointer(self.world.start_of(number, object), self.world.object(number)))
    }

    fn note_access(&mut self, place: &Place<B::Word>) {
        if *self.accessed_space.get_or_insert(place.space) != place.space {
            self.inexact("how address spaces overlap depends on the target");
        }
    }

    /// The model gives all bytes of a `memset` one reading of undef, where LLVM may read it anew for each.
    fn note_fill(&mut self, byte: &Byte<B::Word>) {
        let is_replay_of_source = self.trace.is_some() && self.side == Side::Source;
        let callee = self.current().and_then(|it| called_global(&self.plan().body.values[it]));
        let is_fill = || callee.is_some_and(|id| self.plan().module.globals[id].name.contains("memset"));
        if is_replay_of_source && is_fill() && byte.bits().known().is_none() {
            self.inexact("each byte that a `memset` fills with undef may differ");
        }
    }

    fn rename(&mut self, lanes: &mut [Lane<B::Word>], per_read: bool) {
        let (site, backend) = (self.next_site(), &self.world.backend);
        backend.reread(lanes, |earlier| backend.names().reread(site, earlier, per_read));
    }

    fn choose(&mut self, width: u32, per_read: bool, purpose: Option<Purpose>) -> B::Word {
        if self.world.inputs.is_tied {
            return if per_read { self.tied_undef(width) } else { self.tied_choice(width, purpose) };
        }
        let (site, backend) = (self.next_site(), &self.world.backend);
        backend.symbol(backend.names().choice(site, width, per_read, purpose), &[])
    }
}

impl<B: Backend> Domain for Execution<'_, '_, B> {
    type Word = B::Word;

    fn constant(&self, bits: Bits) -> B::Word {
        self.world.backend.constant(bits)
    }

    fn choice(&mut self, width: u32) -> B::Word {
        self.choose(width, false, None)
    }

    fn choice_for(&mut self, purpose: Purpose, width: u32) -> B::Word {
        self.choose(width, false, Some(purpose))
    }

    fn undef(&mut self, width: u32) -> B::Word {
        self.choose(width, true, None)
    }

    fn reread(&mut self, lanes: &mut [Lane<B::Word>]) {
        if self.world.inputs.is_tied { self.tied_reread(lanes) } else { self.rename(lanes, true) }
    }

    fn settle(&mut self, lanes: &mut [Lane<B::Word>]) {
        if self.world.inputs.is_tied { self.tied_settle(lanes) } else { self.rename(lanes, false) }
    }

    fn settle_decision(&mut self, lanes: &mut [Lane<B::Word>]) {
        if self.world.inputs.is_tied { self.tied_decision(lanes) } else { self.settle(lanes) }
    }

    fn second_read(&mut self, lanes: &mut [Lane<B::Word>], first: &[Lane<B::Word>]) {
        if self.world.inputs.is_tied { self.tied_second_read(lanes, first) } else { self.settle(lanes) }
    }

    fn separate(&mut self, operands: &mut [Lanes<B::Word>]) {
        if self.world.inputs.is_tied {
            self.separate_reads(operands);
        }
    }
}

impl<B: Backend> Machine for Execution<'_, '_, B> {
    const OBJECT_WIDTH: u32 = OBJECT_WIDTH;
    const MAX_ACCESS: u64 = 128;
    const HAS_EVENTS: bool = true;
    const MAX_INITIALIZER: u64 = 1 << 16;

    fn undefined_if(&mut self, condition: B::Word, fault: Fault) {
        let happens = self.guard().and(&condition);
        if !self.halted && !happens.is_false() {
            self.faults.push((happens, fault, self.current()));
            self.excluded.push([self.guard(), condition.clone()]);
            self.halted = condition.is_true();
        }
    }

    fn halted(&self) -> bool {
        self.halted || self.state.running.is_false()
    }

    fn inexact_if(&mut self, condition: &B::Word, reason: &str) {
        if B::holds(condition) {
            self.inexact.get_or_insert_with(|| reason.into());
        } else if !condition.is_false() {
            self.inexact_paths.push((self.guard().and(condition), reason.into()));
        }
    }

    fn in_own_frame(&mut self, object: &B::Word) -> B::Word {
        self.world.is_on_stack(object)
    }

    fn approximate(&mut self, flags: &B::Word, exact: &B::Word) -> B::Word {
        self.world.unknown(Unknown::Approximation, exact.width(), &[flags.clone(), exact.clone()])
    }

    fn uninterpreted(&mut self, name: &str, width: u32, operands: &[B::Word]) -> Result<B::Word, Unsupported> {
        Ok(self.world.unknown(Unknown::Operation(name.into()), width, operands))
    }

    fn rounding_mode(&mut self) -> B::Word {
        let calls = std::slice::from_ref(&self.state.calls);
        self.world.unknown(Unknown::RoundingMode, lockstep_bits::soft::MODE_WIDTH, calls)
    }

    fn global(&mut self, id: GlobalId) -> Result<Lane<B::Word>, Unsupported> {
        self.pointer_to(self.world.pair.objects.global(self.side, id))
    }

    /// Any function of the pointer that keeps its object, if it has one.
    fn cast_address_space(
        &mut self,
        pointer: &Lane<B::Word>,
        from: u32,
        to: u32,
    ) -> Result<Lane<B::Word>, Unsupported> {
        self.inexact("what addrspacecast does depends on the target");
        let (world, object) = (self.world, pointer.provenance());
        let operands = [pointer.bits.clone(), object.clone()];
        let found = world.unknown_object(Unknown::Cast { from, to, part: Part::Object }, None, &operands);
        Ok(Lane {
            bits: world.unknown(
                Unknown::Cast { from, to, part: Part::Bits },
                world.layout().pointer_width(to),
                &operands,
            ),
            poison: pointer.poison.or(&world.unknown(Unknown::Cast { from, to, part: Part::Poison }, 1, &[])),
            object: Some(object.equals_zero().ite(&found, object)),
        })
    }

    fn extent(&mut self, object: &B::Word, space: u32) -> Extent<B::Word> {
        if self.world.null_is_valid(space) && self.side == Side::Target {
            self.inexact_if(
                &object.equals_zero(),
                "what a pointer derived from a valid null may access is not modelled",
            );
        }
        self.world.extent(object, space)
    }

    fn access(&mut self, object: &B::Word) -> Access<B::Word> {
        let world = self.world;
        let is_read_only = world.is_named(object, |_| true).ite(
            &world.is_named(object, |named| named.kind == ObjectKind::ReadOnly),
            &world.unknown(Unknown::ReadOnly, 1, std::slice::from_ref(object)),
        );
        let writable = is_read_only.not();
        Access {
            alive: self.memory.is_alive(world, self.state.memory, object),
            writable,
            on_stack: world.is_on_stack(object),
        }
    }

    fn allocate(&mut self, site: Value, size: &B::Word, _: u64, _: u32) -> Result<Lane<B::Word>, Unsupported> {
        let local = self.world.pair.objects.local(self.side, site);
        if let Some((number, object)) = local.filter(|(_, object)| object.may_be_larger) {
            let always = self.world.truth(true);
            self.take_room(number, object, size, &always, &always)?;
        }
        self.pointer_to(local)
    }

    fn set_alive(&mut self, object: &B::Word, alive: bool) -> Result<(), Unsupported> {
        let number = object.known().map_or(0, Bits::low_u64);
        let named = self.world.pair.objects.numbered(number).filter(|named| named.kind == ObjectKind::Stack);
        let named = named.ok_or_else(|| Unsupported::new("lifetime marker on something other than an alloca"))?;
        self.clear(number, named);
        self.set_lifetime(object, self.world.truth(alive));
        Ok(())
    }

    fn read(&mut self, place: &Place<B::Word>, len: u64) -> Result<Vec<Byte<B::Word>>, Unsupported> {
        if place.address.width() > LOCATION_WIDTH {
            return Err(Unsupported(format!("addresses of more than {LOCATION_WIDTH} bits")));
        }
        self.note_access(place);
        self.note_claim(place, &self.world.word(place.address.width(), len), false);
        self.note_lifted_access(place, &self.world.word(place.address.width(), len), false);
        let place = &self.as_aligned_by_source(place);
        let uninitialised = self.uninitialised(len, self.site);
        let bytes = self.memory.read(self.world, self.state.memory, place, &uninitialised, &self.cannot_alias());
        self.site.ordinal += len as u32;
        self.has_read_uninitialised |= self.trace.is_some()
            && bytes
                .iter()
                .zip(&uninitialised)
                .any(|(byte, undef)| byte == undef || (!self.world.inputs.undef && byte.bits().known().is_none()));
        Ok(bytes)
    }

    fn write(&mut self, place: &Place<B::Word>, mut bytes: Vec<Byte<B::Word>>) {
        bytes.first().into_iter().for_each(|byte| self.note_fill(byte));
        if self.world.inputs.is_tied {
            self.separate_stored(place, &mut bytes);
        }
        self.note_access(place);
        self.note_claim(place, &self.world.word(place.address.width(), bytes.len() as u64), true);
        self.note_lifted_access(place, &self.world.word(place.address.width(), bytes.len() as u64), true);
        let place = &self.as_aligned_by_source(place);
        if !self.world.tracked.is_empty() {
            let guard = self.guard();
            bytes.iter().for_each(|byte| self.state.escapes.store(self.world, &guard, &place.object, &byte.object));
        }
        let write = Change::Write(self.footprint(place.clone(), bytes.len() as u64, None), bytes);
        self.state.memory.contents = self.memory.record(self.state.memory.contents, write);
    }

    fn write_many(
        &mut self,
        place: &Place<B::Word>,
        len: &B::Word,
        mut contents: Bulk<B::Word>,
    ) -> Result<(), Unsupported> {
        match &mut contents {
            Bulk::Copy { source, .. } => {
                self.note_claim(source, len, false);
                self.note_lifted_access(source, len, false);
            }
            Bulk::Fill(byte) if self.world.inputs.is_tied => self.separate_stored(place, std::slice::from_mut(byte)),
            Bulk::Fill(byte) => self.note_fill(byte),
        }
        self.note_access(place);
        self.note_claim(place, len, true);
        self.note_lifted_access(place, len, true);
        self.write_range(place, len, contents);
        Ok(())
    }

    fn expose(&mut self, object: &B::Word) {
        self.state.escapes.release(self.world, &self.world.truth(true), object);
    }

    fn call(&mut self, site: CallSite<'_, B::Word>) -> Result<Lanes<B::Word>, Unsupported> {
        self.call_known(&site)?.map_or_else(|| self.call_unknown(site), Ok)
    }

    fn opaque(
        &mut self,
        description: String,
        operands: Vec<(Type, Lanes<B::Word>)>,
        result: &Type,
    ) -> Result<Lanes<B::Word>, Unsupported> {
        self.opaque_event(description, operands, result)
    }

    fn catch(&mut self) -> B::Word {
        let Some([unwinds, was_running]) = self.caught.take() else { return self.world.truth(false) };
        // What holds of the result, such as `noreturn`, does not stop a call that unwinds.
        self.state.running = if self.halted { self.world.truth(false) } else { self.state.running.clone() }
            .or(&was_running.and(&unwinds));
        self.halted = false;
        unwinds
    }

    /// Some object that has escaped, decided by the address alone.
    fn object_at(&mut self, address: &B::Word, space: u32) -> Result<B::Word, Unsupported> {
        if self.is_machine_code() {
            return Ok(self.borrowed_object(address));
        }
        self.inexact("what a pointer made from an integer may access is over-approximated");
        let escaped = Some(&*self.state.escapes.escaped);
        let found = self.world.unknown_object(Unknown::ObjectAt(space), escaped, std::slice::from_ref(address));
        Ok(if self.world.null_is_valid(space) {
            found
        } else {
            address.equals_zero().ite(&self.world.object(0), &found)
        })
    }

    fn begin(&mut self, value: Value) {
        (self.ties.has_operands, self.faults_before) = (false, self.faults.len());
        self.site = Site::new(self.side, Occasion::Instruction { visit: self.visit, value });
        if let Some(doubt) = self.world.pair.lifted.and_then(|it| it.doubts[self.side as usize].get(&value)) {
            self.inexact(doubt);
        }
        let is_step = !matches!(self.plan().body.values[value].opcode, Opcode::Phi | Opcode::Param);
        self.trace.iter_mut().filter(|_| is_step).for_each(|trace| trace.push((value, None)));
    }

    fn defined(&mut self, value: Value, lanes: &mut [Lane<B::Word>]) {
        let is_only_shown =
            self.is_machine_code() && self.world.pair.lifted.is_some_and(|it| it.steps.contains(&value));
        if let Some(mut watcher) = self.watcher.take_if(|_| !is_only_shown) {
            watcher(self.guard(), &self.plan().body.values[value].opcode, lanes);
            self.watcher = Some(watcher);
        }
        if let Some(trace) = &mut self.trace {
            trace.pop_if(|(last, result)| *last == value && result.is_none());
            trace.push((value, Some((&*lanes).into())));
        }
    }
}
