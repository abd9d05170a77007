//! One life of a module on the interpreter: its constructors, some calls of its exported functions, its exit handlers.

use super::{
    execution::{Observation, stand_in},
    inputs::Argument,
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    GlobalId, Module, Name, Type,
    interpreter::{Bench, Concrete, Interpreter, Limits, Stop},
    semantics::{Byte, CallSite, Lane, Lanes, Machine},
};
use std::cell::{Cell, RefCell};

const LIMITS: Limits = Limits { steps: 20_000, call_depth: 64 };

pub(super) struct Call {
    pub function: Name,
    pub arguments: Vec<Argument>,
}

pub(super) struct Life {
    pub calls: Vec<Call>,
    /// What each callee without attributes calls, unless it is called from there.
    pub callback: Option<Call>,
}

/// The rest of the program.
struct Outside<'a> {
    module: &'a Module,
    life: &'a Life,
    exported: &'a [&'a str],
    seen: RefCell<Vec<Observation>>,
    /// Each with its argument.
    exit_handlers: RefCell<Vec<(Lane<Concrete>, Lanes<Concrete>)>>,
    is_calling_back: Cell<bool>,
    /// Why a callback did not return.
    stop: Cell<Option<Stop>>,
}

/// `shift` moves all objects. An error gives the call at which the life ended, if it was one.
pub(super) fn live(
    module: &Module,
    life: &Life,
    exported: &[&str],
    is_source: bool,
    shift: usize,
) -> Result<Vec<Observation>, (Option<usize>, Stop)> {
    let (seen, exit_handlers, is_calling_back, stop) = Default::default();
    let outside = Outside { module, life, exported, seen, exit_handlers, is_calling_back, stop };
    let (mut sink, mut position) = (std::io::sink(), None);
    let bench =
        Bench { callee: &|machine, name, site| outside.answer(machine, name, site), leaves_choices_open: is_source };
    let mut interpreter = Interpreter::new(module, &mut sink, LIMITS).on_bench(bench);
    let ended = interpreter.new_object(&vec![0; shift], 0).map_err(Stop::Unsupported);
    let ended = ended.and_then(|_| outside.run(&mut interpreter, &mut position));
    ended.map_err(|stop| (position, outside.stop.take().unwrap_or(stop)))?;
    // Objects lie elsewhere in the other version.
    let mut seen = outside.seen.take();
    let is_address = |lane: &&mut Lane<Concrete>| is_source && lane.object.as_ref().is_some_and(|it| !it.is_false());
    seen.iter_mut()
        .flat_map(|it| &mut it.lanes)
        .filter(is_address)
        .for_each(|it| it.poison = Bits::from_bool(true).into());
    Ok(seen)
}

impl Outside<'_> {
    fn run(&self, interpreter: &mut Interpreter<'_>, position: &mut Option<usize>) -> Result<(), Stop> {
        for constructor in self.module.constructors() {
            interpreter.run(constructor.function.ok_or(Stop::Limit("constructors"))?, &[])?;
        }
        self.look(interpreter)?;
        for (number, call) in self.life.calls.iter().enumerate() {
            *position = Some(number);
            self.call(interpreter, call)?;
        }
        *position = None;
        let next_handler = || self.exit_handlers.borrow_mut().pop();
        while let Some((handler, argument)) = next_handler() {
            let handler = interpreter.pointee(handler.provenance()).and_then(|pointee| pointee.global);
            interpreter.run_on(handler.ok_or(Stop::Limit("exit handlers"))?, vec![argument])?;
        }
        self.look(interpreter)
    }

    fn named(&self, name: &str) -> Result<GlobalId, Stop> {
        self.module.global(name).ok_or(Stop::Limit("names"))
    }

    fn see(&self, what: String, ty: Type, lanes: Lanes<Concrete>) {
        self.seen.borrow_mut().push(Observation { what, ty, lanes });
    }

    fn see_bytes(&self, interpreter: &mut Interpreter<'_>, name: &str, pointer: &Lane<Concrete>) -> Result<(), Stop> {
        let lanes: Lanes<_> =
            interpreter.contents(pointer).map_err(Stop::Unsupported)?.iter().map(Byte::to_lane).collect();
        self.see(format!("leaves in {name}"), Type::vector(Type::Int(8), lanes.len() as u32), lanes);
        Ok(())
    }

    fn look(&self, interpreter: &mut Interpreter<'_>) -> Result<(), Stop> {
        self.exported.iter().try_for_each(|name| {
            let pointer = interpreter.global(self.named(name)?).map_err(Stop::Unsupported)?;
            self.see_bytes(interpreter, &format!("@{name}"), &pointer)
        })
    }

    fn call(&self, interpreter: &mut Interpreter<'_>, call: &Call) -> Result<(), Stop> {
        let id = self.named(&call.function)?;
        let signature = &self.module.globals[id].function().expect("an entry point").signature;
        let values = Argument::values(&call.arguments, &signature.params, self.module, interpreter)?;
        let result = interpreter.call_back(id, values.clone())?;
        self.see("returns".into(), signature.result.clone(), result);
        for (value, _) in values.iter().zip(&call.arguments).filter(|(_, it)| matches!(it, Argument::Object(_))) {
            self.see_bytes(interpreter, "the object of an argument", &value[0])?;
        }
        self.look(interpreter)
    }

    fn answer(
        &self,
        interpreter: &mut Interpreter<'_>,
        name: &str,
        site: &CallSite<'_, Concrete>,
    ) -> Option<Lanes<Concrete>> {
        if let ("__cxa_atexit", [handler, argument, _], [Type::Ptr(_), ..]) =
            (name, &site.arguments[..], site.argument_types)
        {
            self.exit_handlers.borrow_mut().push((handler[0].clone(), argument.clone()));
            return Some([Lane::plain(Bits::zero(site.call.signature.result.number_width()?).into())].into());
        }
        let result = stand_in(self.module, name, site, &mut self.seen.borrow_mut())?;
        let promises_nothing = site.attributes().all(|it| it.0.is_empty());
        if let Some(callback) =
            self.life.callback.as_ref().filter(|_| promises_nothing && !self.is_calling_back.replace(true))
        {
            self.call(interpreter, callback).map_err(|stop| self.stop.set(Some(stop))).ok()?;
            self.is_calling_back.set(false);
        }
        Some(result)
    }
}
