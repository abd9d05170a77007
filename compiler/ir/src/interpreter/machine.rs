//! The machine that runs a whole program.

use super::{
    Bench, Concrete, Effects,
    heap::{Cell, Heap, OBJECT_WIDTH, Region},
    show_value, step_through,
};
use crate::{
    Constant, ConstantKind, GlobalId, Module, Opcode, Type, Value,
    semantics::{
        Access, Byte, CallSite, Domain, Extent, Fault, Lane, Lanes, Machine, Place, Plan, Semantics, Unsupported,
    },
};
use cranelift_entity::EntitySet;
use lockstep_bits::{Bits, Word};
use rustc_hash::FxHashMap;
use std::{io::Write, rc::Rc};

/// Past this many operations on undef, a value is fixed at one of its members, which the language allows.
const MAX_UNDEF_WORK: usize = 256;

#[derive(Clone, Copy)]
pub struct Limits {
    pub steps: u64,
    pub call_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: u64::MAX, call_depth: 100_000 }
    }
}

/// Why a program did not return.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stop {
    #[error("undefined behaviour: {0}")]
    Undefined(Fault),
    #[error("unsupported: {0}")]
    Unsupported(Unsupported),
    #[error("the program exited with status {0}")]
    Exit(i32),
    #[error("the program aborted")]
    Abort,
    #[error("reached the limit on {0}")]
    Limit(&'static str),
    #[error("cannot write the program's output: {0}")]
    Output(std::io::ErrorKind),
}

/// A running function and the instruction that it is at.
#[derive(Clone, Debug)]
pub struct Frame {
    pub function: GlobalId,
    pub at: Option<Value>,
    locals: Vec<Concrete>,
}

/// Free choices are zero: `freeze poison` is 0, and a NaN keeps its payload.
pub struct Interpreter<'a> {
    pub(super) module: &'a Module,
    pub(super) heap: Heap,
    pub(super) output: &'a mut dyn Write,
    pub(super) bench: Option<Bench<'a>>,
    /// Set while a constructor runs before linking.
    pub(super) early: Option<Effects>,
    /// The global that each object is, if it is one.
    pub(super) owners: FxHashMap<u64, GlobalId>,
    limits: Limits,
    globals: FxHashMap<GlobalId, Lane<Concrete>>,
    plans: FxHashMap<GlobalId, Rc<Plan<'a>>>,
    pub(super) frames: Vec<Frame>,
    stop: Option<Stop>,
}

impl<'a> Interpreter<'a> {
    pub fn new(module: &'a Module, output: &'a mut dyn Write, limits: Limits) -> Self {
        let (globals, owners, plans) = Default::default();
        Self {
            module,
            heap: Heap::default(),
            output,
            bench: None,
            early: None,
            owners,
            limits,
            globals,
            plans,
            frames: Vec::new(),
            stop: None,
        }
    }

    /// Calls a function with constants of its parameters' types. Memory stays as it is for later calls.
    pub fn run(&mut self, function: GlobalId, arguments: &[Constant]) -> Result<Lanes<Concrete>, Stop> {
        let mut semantics = Semantics { module: self.module, machine: self };
        let arguments = arguments.iter().map(|argument| semantics.constant(argument)).collect::<Result<_, _>>();
        let result = arguments.map_err(Stop::Unsupported).and_then(|arguments| self.run_on(function, arguments));
        self.stop.take().map_or(result, Err)
    }

    /// As [`Interpreter::run`], with values that may point to objects.
    pub fn run_on(&mut self, function: GlobalId, arguments: Vec<Lanes<Concrete>>) -> Result<Lanes<Concrete>, Stop> {
        self.frames.clear();
        self.call_back(function, arguments)
    }

    /// As [`Interpreter::run_on`], from within the calls that are under way.
    pub fn call_back(&mut self, function: GlobalId, arguments: Vec<Lanes<Concrete>>) -> Result<Lanes<Concrete>, Stop> {
        let result = self.enter(function, arguments);
        self.stop.take().map_or(result.map_err(Stop::Unsupported), Err)
    }

    /// As [`Interpreter::run`], after the module's constructors.
    pub fn run_program(&mut self, function: GlobalId, arguments: &[Constant]) -> Result<Lanes<Concrete>, Stop> {
        for id in self.module.constructors().iter().filter_map(|constructor| constructor.function) {
            self.run(id, &[])?;
        }
        self.run(function, arguments)
    }

    /// The bytes of a variable, with `None` for those that are undef, poison or part of a pointer.
    pub fn initial_bytes(&mut self, variable: GlobalId) -> Option<Vec<Option<u8>>> {
        let pointer = self.global(variable).ok()?;
        let mut bytes: Vec<_> = self.heap.cells(pointer.provenance(), &pointer.bits).iter().map(Cell::plain).collect();
        // An integer that is computed from an address is different in each run.
        if self.globals.len() > 1 {
            bytes.fill(None);
        }
        Some(bytes)
    }

    /// Where the last run stopped, the innermost function last.
    pub fn backtrace(&self) -> &[Frame] {
        &self.frames
    }

    pub fn show(&self, ty: &Type, lanes: &[Lane<Concrete>]) -> String {
        show_value(ty, lanes, false, &|id, address| {
            let named = self.globals.iter().find(|(_, pointer)| pointer.provenance().value.low_u64() == id);
            match named.map(|(&global, pointer)| (&self.module.globals[global].name, address.sub(&pointer.bits.value)))
            {
                Some((name, offset)) if offset.is_zero() => format!("@{name}"),
                Some((name, offset)) => format!("@{name}{offset:+}"),
                None if address.is_zero() => "null".into(),
                None => format!("0x{address:x}"),
            }
        })
    }

    pub fn steps_left(&self) -> u64 {
        self.limits.steps
    }

    /// Ends the run, unless it has ended.
    pub fn halt(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
    }

    fn enter(&mut self, id: GlobalId, mut arguments: Vec<Lanes<Concrete>>) -> Result<Lanes<Concrete>, Unsupported> {
        let function = self.module.globals[id].function().ok_or_else(|| Unsupported::new("call of a variable"))?;
        let plan = match self.plans.get(&id) {
            Some(plan) => plan.clone(),
            None => self.plans.entry(id).or_insert(Rc::new(Plan::new(self.module, function)?)).clone(),
        };
        if arguments.len() < function.signature.params.len() {
            return Err(Unsupported(format!("call of @{} with too few arguments", self.module.globals[id].name)));
        }
        if self.frames.len() >= self.limits.call_depth {
            self.halt(Stop::Limit("call depth"));
        }
        if self.early.is_some() {
            self.watch_entry(id);
        }
        self.frames.push(Frame { function: id, at: None, locals: Vec::new() });
        for ((argument, attributes), ty) in
            arguments.iter_mut().zip(&function.param_attributes).zip(&function.signature.params)
        {
            if let (Some(crate::AttributeValue::Type(pointee)), &Type::Ptr(space)) = (attributes.get("byval"), ty) {
                let align = attributes.int("align").unwrap_or_else(|| self.module.layout.abi_align(pointee));
                let mut semantics = Semantics { module: self.module, machine: self };
                argument[0] = semantics.copy_to_stack(plan.body.params[0], &argument[0], pointee, align, space)?;
            }
        }
        let mut visited = EntitySet::new();
        let admit = |machine: &mut Self, block| {
            if machine.early.is_some() {
                machine.watch_block(visited.insert(block));
            }
            true
        };
        let result = crate::with_stack(|| step_through(&plan, self, arguments, admit))?;
        match result {
            Some(result) => {
                self.frames.pop().iter().flat_map(|frame| &frame.locals).for_each(|local| self.heap.release(local));
                Ok(result)
            }
            None => self.placeholder(&function.signature.result),
        }
    }

    /// The result of a call that did not return.
    pub fn placeholder(&mut self, ty: &Type) -> Result<Lanes<Concrete>, Unsupported> {
        Semantics { module: self.module, machine: self }
            .constant(&Constant { ty: ty.clone(), kind: ConstantKind::Poison })
    }

    fn leaves_choices_open(&self) -> bool {
        self.early.is_some() || self.bench.as_ref().is_some_and(|bench| bench.leaves_choices_open)
    }

    fn register(&mut self, id: GlobalId, pointer: Lane<Concrete>) -> Lane<Concrete> {
        self.owners.insert(pointer.provenance().value.low_u64(), id);
        self.globals.entry(id).or_insert(pointer).clone()
    }

    fn can_change(&self, word: &Concrete) -> bool {
        if self.leaves_choices_open() { word.known().is_none() } else { word.can_change() }
    }

    fn reread_as(lanes: &mut [Lane<Concrete>], replace: impl Fn(u32) -> Concrete) -> usize {
        Concrete::reread(lanes.iter_mut().flat_map(Lane::words_mut), |_, width| replace(width))
    }
}

impl Domain for Interpreter<'_> {
    type Word = Concrete;

    fn constant(&self, bits: Bits) -> Concrete {
        bits.into()
    }

    fn choice(&mut self, width: u32) -> Concrete {
        if self.leaves_choices_open() { self.undef(width) } else { Bits::zero(width).into() }
    }

    fn undef(&mut self, width: u32) -> Concrete {
        Concrete::undef(0, Bits::zero(width))
    }

    fn reread(&mut self, lanes: &mut [Lane<Concrete>]) {
        if !self.leaves_choices_open()
            && Self::reread_as(lanes, |width| Concrete::undef(0, Bits::zero(width))) > MAX_UNDEF_WORK
        {
            self.settle(lanes);
        }
    }

    fn settle(&mut self, lanes: &mut [Lane<Concrete>]) {
        if !self.leaves_choices_open() {
            Self::reread_as(lanes, |width| Bits::zero(width).into());
        }
    }

    fn varies(&mut self, value: &[Lane<Concrete>], _: &[Lane<Concrete>]) -> Concrete {
        let mut words = value.iter().flat_map(|lane| lane.defined_words().chain([&lane.poison]));
        Bits::from_bool(words.any(|word| self.can_change(word))).into()
    }
}

impl Machine for Interpreter<'_> {
    const OBJECT_WIDTH: u32 = OBJECT_WIDTH;
    const MAX_ACCESS: u64 = 1 << 23;
    const MAX_INITIALIZER: u64 = 1 << 23;

    fn undefined_if(&mut self, condition: Concrete, fault: Fault) {
        if condition.value.is_one() || self.can_change(&condition) {
            self.halt(Stop::Undefined(fault));
        }
    }

    fn halted(&self) -> bool {
        self.stop.is_some()
    }

    fn may_ignore_promises(&self) -> bool {
        self.early.is_some()
    }

    fn inexact_if(&mut self, condition: &Concrete, reason: &str) {
        if self.leaves_choices_open() && !condition.is_false() {
            self.halt(Stop::Unsupported(Unsupported::new(reason)));
        }
    }

    fn global(&mut self, id: GlobalId) -> Result<Lane<Concrete>, Unsupported> {
        if let Some(pointer) = self.globals.get(&id) {
            return Ok(pointer.clone());
        }
        let (global, layout) = (&self.module.globals[id], &self.module.layout);
        let width = layout.pointer_width(global.address_space);
        if self.early.is_some() {
            self.watch_global(id);
        }
        // Before linking, a variable that is only declared has an address but no contents.
        let Some(variable) = global.variable().filter(|it| it.initializer.is_some() || self.early.is_none()) else {
            let size = global.variable().and_then(|variable| layout.alloc_size(&variable.ty)).unwrap_or(0);
            let pointer = self.heap.allocate(size, global.align.unwrap_or(1), width, Region::ReadOnly)?;
            return Ok(self.register(id, pointer));
        };
        let (Some(initializer), Some(size)) = (&variable.initializer, layout.alloc_size(&variable.ty)) else {
            return Err(Unsupported(format!("@{} is declared but not defined", global.name)));
        };
        let region = if variable.constant { Region::ReadOnly } else { Region::Static };
        let pointer =
            self.heap.allocate(size, global.align.unwrap_or_else(|| layout.abi_align(&variable.ty)), width, region)?;
        // Registered first, since the initialiser may lead back to it.
        let pointer = self.register(id, pointer);
        let cells = if initializer.kind == ConstantKind::Zero {
            vec![Cell::Plain(0); size as usize]
        } else {
            let bytes =
                crate::with_stack(|| Semantics { module: self.module, machine: self }.initializer(initializer))?;
            bytes.into_iter().map(|byte| byte.map_or(Cell::Undef, Cell::from)).collect()
        };
        self.heap.get_mut(pointer.provenance()).expect("just allocated").cells = cells;
        Ok(pointer)
    }

    /// All address spaces share one numbering.
    fn cast_address_space(&mut self, pointer: &Lane<Concrete>, _: u32, to: u32) -> Result<Lane<Concrete>, Unsupported> {
        Ok(Lane { bits: pointer.bits.resize(self.module.layout.pointer_width(to)), ..pointer.clone() })
    }

    fn object_at(&mut self, address: &Concrete, _: u32) -> Result<Concrete, Unsupported> {
        Ok(Bits::new(OBJECT_WIDTH, self.heap.containing(address.value.low_u64())).into())
    }

    fn extent(&mut self, object: &Concrete, space: u32) -> Extent<Concrete> {
        let address = |value| Bits::new(self.module.layout.index_width(space), value).into();
        let (start, size) = self.heap.get(object.value.low_u64()).map_or((0, 0), |object| (object.start, object.size));
        Extent { exists: object.truth(true), start: address(start), end: address(start + size) }
    }

    fn access(&mut self, id: &Concrete) -> Access<Concrete> {
        let (alive, region) =
            self.heap.get(id.value.low_u64()).map_or((false, Region::Released), |o| (o.alive, o.region));
        Access {
            alive: id.truth(alive),
            writable: id.truth(region != Region::ReadOnly),
            on_stack: id.truth(region == Region::Stack),
        }
    }

    fn allocate(&mut self, _: Value, size: &Concrete, align: u64, space: u32) -> Result<Lane<Concrete>, Unsupported> {
        let size = size.value.to_u64().unwrap_or(u64::MAX);
        let pointer = self.heap.allocate(size, align, self.module.layout.pointer_width(space), Region::Stack)?;
        self.frames.last_mut().expect("a running function").locals.push(pointer.provenance().clone());
        Ok(pointer)
    }

    fn set_alive(&mut self, id: &Concrete, alive: bool) -> Result<(), Unsupported> {
        let object = self.heap.get_mut(id).filter(|object| object.region == Region::Stack);
        let object = object.ok_or_else(|| Unsupported::new("lifetime marker on something other than an alloca"))?;
        object.alive = alive;
        object.cells.fill(Cell::Undef);
        Ok(())
    }

    fn read(&mut self, place: &Place<Concrete>, len: u64) -> Result<Vec<Byte<Concrete>>, Unsupported> {
        let cells = self.heap.cells(&place.object, &place.address);
        let bytes: Vec<_> = (0..len as usize).map(|index| cells.get(index).unwrap_or(&Cell::Undef).byte()).collect();
        if self.early.is_some() {
            self.watch_read(place, &bytes);
        }
        Ok(bytes)
    }

    fn write(&mut self, place: &Place<Concrete>, bytes: Vec<Byte<Concrete>>) {
        if self.early.is_some() {
            self.watch_write(place, &bytes);
        }
        if !self.halted() {
            self.heap
                .cells(&place.object, &place.address)
                .iter_mut()
                .zip(bytes)
                .for_each(|(cell, byte)| *cell = byte.into());
        }
    }

    fn call(&mut self, site: CallSite<'_, Concrete>) -> Result<Lanes<Concrete>, Unsupported> {
        let pointed_to = || {
            let id = *self.owners.get(&site.callee.provenance().value.low_u64())?;
            (self.globals[&id] == site.callee).then_some(id)
        };
        let id = site.direct.map(|(id, _)| id).or_else(pointed_to);
        match id.and_then(|id| Some((id, self.module.globals[id].function()?))) {
            _ if self.halted() => {}
            Some((_, function)) if function.body.is_none() && self.early.is_some() => return self.call_early(&site),
            Some((id, function)) if function.body.is_none() => {
                let name = &self.module.globals[id].name;
                let bench = self.bench.as_ref().filter(|_| !matches!(&**name, "malloc" | "calloc" | "free"));
                let Some(bench) = bench else { return self.call_library(name, &site) };
                return (bench.callee)(self, name, &site).ok_or_else(|| Unsupported(format!("call of @{name}")));
            }
            Some((id, function))
                if function.signature == site.call.signature && function.convention == site.call.convention =>
            {
                return self.enter(id, site.arguments);
            }
            _ => self.halt(Stop::Undefined(Fault::BadCallee)),
        }
        self.placeholder(&site.call.signature.result)
    }

    fn computed(&mut self, opcode: &Opcode, operands: &[Lanes<Concrete>], result: &mut [Lane<Concrete>]) {
        if self.early.is_some() {
            self.watch_result(opcode, operands, result);
        }
    }

    fn begin(&mut self, value: Value) {
        if let (Some(frame), None) = (self.frames.last_mut(), &self.stop) {
            frame.at = Some(value);
        }
        if self.early.is_some() {
            self.watch_instruction();
        }
        match self.limits.steps.checked_sub(1) {
            Some(left) => self.limits.steps = left,
            None => self.halt(Stop::Limit("steps")),
        }
    }
}
