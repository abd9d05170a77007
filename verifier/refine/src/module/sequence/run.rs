//! One module under one script, on the interpreter.

use super::{
    runnable::{AT_ZERO, CALLBACK, DOUBT, ENTERED, EQUALITY, ORDER, TYPED},
    script::{self, Action, Argument, BUFFERS, Script, function_of},
    seen::{Looker, Seen},
};
use crate::{
    analysis::{Role, role},
    is_library_function,
    module::{definitions::entries, exit_handlers::is_registration, symbols::is_exported},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    ConstantKind, GlobalId, Module, Name, Type, display_name,
    interpreter::{Bench, Concrete, Interpreter, Limits, Stop},
    semantics::{CallSite, Lane, Lanes, Machine, Semantics, Unsupported},
};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const BUFFER_BYTES: usize = 64;
const MAX_EVENTS: usize = 200;
/// A callee keeps these by reading its arguments and no more.
const KEPT_BY_LOOKING: [&str; 6] = ["nofree", "nosync", "norecurse", "nocallback", "readonly", "captures"];

/// A moment at which the outside can look.
pub(super) struct Event {
    /// The action that is under way, as it is shown.
    pub during: String,
    pub depth: usize,
    /// Such as "returns" or "calls @f".
    pub what: String,
    /// The result or the arguments.
    pub values: Vec<Seen>,
    /// The watched variables, and then the buffers.
    pub memory: Vec<Seen>,
}

/// An action that has not ended.
struct UnderWay {
    shown: String,
    calls_out: usize,
    /// As in [`Action::Call`].
    inside: Option<(usize, Box<Action>)>,
}

#[derive(Default)]
pub(super) struct Record {
    pub events: Vec<Event>,
    /// Why it ended early, and in which action. `None` is the constructors.
    pub stop: Option<(Stop, Option<usize>)>,
    pub output: Vec<u8>,
    pub steps: u64,
    /// What each call out has returned.
    pub answers: Vec<String>,
    /// The calls out that called back, by how many events there had been.
    called_back: Vec<usize>,
    /// By object and address, the type and the field that each byte was accessed as. Field 0 is any.
    types: FxHashMap<[u64; 2], [u64; 2]>,
    handed: Vec<GlobalId>,
    handlers: Vec<(GlobalId, Vec<Lanes<Concrete>>)>,
    /// The last stands for the memory at address 0.
    buffers: Vec<Lane<Concrete>>,
    active: Vec<UnderWay>,
}

pub(super) struct Run<'r> {
    pub module: &'r Module,
    pub script: &'r Script,
    pub watched: &'r [Name],
    pub constructors: &'r [GlobalId],
    /// For the target, the run of the source.
    pub source: Option<(&'r Module, &'r Record)>,
    /// Bytes that move all objects to other addresses.
    pub padding: usize,
    pub steps: u64,
}

struct Outside<'r> {
    run: &'r Run<'r>,
    record: RefCell<Record>,
}

impl Run<'_> {
    pub fn record(&self) -> Record {
        let (outside, mut output) = (Outside { run: self, record: RefCell::default() }, Vec::new());
        let callee = |interpreter: &mut Interpreter<'_>, name: &str, site: &CallSite<'_, Concrete>| {
            outside.called(interpreter, name, site)
        };
        let bench = Bench { callee: &callee, leaves_choices_open: self.source.is_none() };
        let mut interpreter =
            Interpreter::new(self.module, &mut output, Limits { steps: self.steps, call_depth: 200 }).on_bench(bench);
        let stop = outside.start(&mut interpreter).err().map(|stop| (stop, None)).or_else(|| {
            let mut actions = self.script.actions.iter().enumerate();
            actions.find_map(|(index, action)| Some((outside.act(&mut interpreter, action).err()?, Some(index))))
        });
        let steps = self.steps - interpreter.steps_left();
        drop(interpreter);
        Record { stop, output, steps, ..outside.record.into_inner() }
    }
}

fn value(
    module: &Module,
    interpreter: &mut Interpreter<'_>,
    constant: &lockstep_ir::Constant,
) -> Result<Lanes<Concrete>, Unsupported> {
    Semantics { module, machine: interpreter }.constant(constant)
}

impl Outside<'_> {
    fn start(&self, interpreter: &mut Interpreter<'_>) -> Result<(), Stop> {
        interpreter.new_object(&vec![0; self.run.padding], 0).map_err(Stop::Unsupported)?;
        for index in 0..=BUFFERS {
            let bytes: Vec<_> =
                (0..BUFFER_BYTES).map(|at| if at % 4 == 0 { (1 + at / 4 + 16 * index) as u8 } else { 0 }).collect();
            self.record.borrow_mut().buffers.push(interpreter.new_object(&bytes, 0).map_err(Stop::Unsupported)?);
        }
        self.call_all(interpreter, "start-up", self.run.constructors.iter().map(|&id| (id, Vec::new())).collect())
    }

    fn call_all(
        &self,
        interpreter: &mut Interpreter<'_>,
        shown: &str,
        calls: Vec<(GlobalId, Vec<Lanes<Concrete>>)>,
    ) -> Result<(), Stop> {
        self.begin(shown.into(), None);
        calls.into_iter().try_for_each(|(id, arguments)| interpreter.call_back(id, arguments).map(drop))?;
        self.finish(interpreter, "ends", &[])
    }

    fn begin(&self, shown: String, inside: Option<(usize, Box<Action>)>) {
        self.record.borrow_mut().active.push(UnderWay { shown, calls_out: 0, inside });
    }

    fn finish(&self, interpreter: &mut Interpreter<'_>, what: &str, result: &[Lane<Concrete>]) -> Result<(), Stop> {
        let seen = self.look(interpreter, what.into(), result);
        self.record.borrow_mut().active.pop();
        seen.ok_or(Stop::Limit("events"))
    }

    fn act(&self, interpreter: &mut Interpreter<'_>, action: &Action) -> Result<(), Stop> {
        let module = self.run.module;
        match action {
            Action::Store { variable, value } => {
                let pointer =
                    interpreter.global(module.global(variable).expect("both have it")).map_err(Stop::Unsupported)?;
                interpreter.store(&pointer, value);
                self.begin(action.to_string(), None);
                self.finish(interpreter, "ends", &[])
            }
            Action::Exit => {
                let destructor = |entry: &lockstep_ir::Constant| match &entry.kind {
                    ConstantKind::Aggregate(fields) if let ConstantKind::Global(id) = fields.get(1)?.kind => {
                        Some((id, Vec::new()))
                    }
                    _ => None,
                };
                let mut calls: Vec<_> = self.record.borrow_mut().handlers.drain(..).rev().collect();
                let destructors = entries(module, "llvm.global_dtors");
                // How several of them are ordered is left to the platform.
                if destructors.len() + usize::from(!calls.is_empty()) > 1 {
                    return Err(Stop::Limit("destructors"));
                }
                calls.extend(destructors.iter().filter_map(destructor));
                self.call_all(interpreter, "exit", calls)
            }
            Action::Call { entry, arguments, inside } => {
                let Some(id) = self.entry(entry)? else { return Ok(()) };
                let argument = |argument: &Argument| match argument {
                    Argument::Constant(constant) => value(module, interpreter, constant),
                    Argument::Buffer(index) => Ok([self.record.borrow().buffers[*index].clone()].into()),
                    Argument::Callback => {
                        Ok([interpreter.global(module.global(CALLBACK).expect("it was added"))?].into())
                    }
                };
                let arguments = arguments.iter().map(argument).collect::<Result<_, _>>().map_err(Stop::Unsupported)?;
                self.begin(action.to_string(), inside.clone());
                let result = interpreter.call_back(id, arguments)?;
                self.finish(interpreter, "returns", &result)
            }
        }
    }

    /// An internal function can be called once the outside has been given it, in the target at the same moment.
    fn entry(&self, name: &str) -> Result<Option<GlobalId>, Stop> {
        let record = self.record.borrow();
        let (source, handed) =
            self.run.source.map_or((self.run.module, &record.handed), |(module, it)| (module, &it.handed));
        let id = source.global(name).expect("an entry");
        if is_exported(&source.globals[id]) {
            return Ok(function_of(self.run.module, name));
        }
        let Some(position) = handed.iter().position(|&it| it == id) else { return Ok(None) };
        let own = *record.handed.get(position).ok_or(Stop::Limit("renamed functions"))?;
        // Which function of the target stands for it is sure only if the names agree.
        let (old, new) = (&source.globals[id], &self.run.module.globals[own]);
        let is_alike =
            old.name == new.name && old.function().map(|it| &it.signature) == new.function().map(|it| &it.signature);
        if is_alike { Ok(Some(own)) } else { Err(Stop::Limit("renamed functions")) }
    }

    fn look(&self, interpreter: &mut Interpreter<'_>, what: String, values: &[Lane<Concrete>]) -> Option<()> {
        let (module, record) = (self.run.module, &mut *self.record.borrow_mut());
        let variables = self.run.watched.iter().map(|name| interpreter.global(module.global(name)?).ok());
        let places: Vec<_> = variables.chain(record.buffers.iter().cloned().map(Some)).collect();
        let mut see =
            |lane: &Lane<Concrete>| Looker { interpreter, module, handed: &mut record.handed, pointers: 0 }.lane(lane);
        let values = values.iter().map(&mut see).collect();
        let memory = places.iter().map(|place| place.as_ref().map_or(Seen::Unknown, &mut see)).collect();
        let (during, depth) = (record.active.last()?.shown.clone(), record.active.len());
        record.events.push(Event { during, depth, what, values, memory });
        (record.events.len() <= MAX_EVENTS).then_some(())
    }

    /// `None` ends the run without a result.
    fn called(
        &self,
        interpreter: &mut Interpreter<'_>,
        name: &str,
        site: &CallSite<'_, Concrete>,
    ) -> Option<Lanes<Concrete>> {
        let (module, result) = (self.run.module, &site.call.signature.result);
        match name {
            DOUBT => None,
            AT_ZERO => {
                let (given, memory) = (&site.arguments[0][0], &self.record.borrow().buffers[BUFFERS]);
                let moved = Lane { bits: memory.bits.add(&given.bits), poison: given.poison.clone(), ..memory.clone() };
                Some([if given.provenance().is_false() { moved } else { given.clone() }].into())
            }
            TYPED => {
                let [address, len, ty, field] = [0, 1, 2, 3].map(|index| site.arguments[index][0].bits.value.low_u64());
                let (object, types) =
                    (site.arguments[0][0].provenance().value.low_u64(), &mut self.record.borrow_mut().types);
                let agrees = |offset| {
                    let [known_type, known_field] =
                        types.entry([object, address.wrapping_add(offset)]).or_insert([ty, field]);
                    *known_field = if *known_field == 0 { field } else { *known_field };
                    *known_type == ty && [0, *known_field].contains(&field)
                };
                (0..len).all(agrees).then(Lanes::new)
            }
            ENTERED => {
                let (last, outer) = interpreter.backtrace().split_last()?;
                outer.iter().all(|frame| frame.function != last.function).then(Lanes::new)
            }
            EQUALITY | ORDER => {
                compare_alike(interpreter, module, [&site.arguments[0][0], &site.arguments[1][0]], name == EQUALITY)
                    .then(Lanes::new)
            }
            _ if is_registration(name) => {
                let handler = interpreter.pointee(site.arguments.first()?.first()?.object.as_ref()?)?.global?;
                let arguments = site.arguments.iter().skip(1).take(1).cloned().collect();
                self.record.borrow_mut().handlers.push((handler, arguments));
                value(module, interpreter, &ConstantKind::Zero.of(result)).ok()
            }
            _ if is_library_function(name) || name.starts_with("llvm.") => interpreter.call_library(name, site).ok(),
            _ => self.call_out(interpreter, name, site),
        }
    }

    fn call_out(
        &self,
        interpreter: &mut Interpreter<'_>,
        name: &str,
        site: &CallSite<'_, Concrete>,
    ) -> Option<Lanes<Concrete>> {
        let attributes = site.attributes().flat_map(|it| it.iter()).chain(site.value_attributes().map(|(_, it)| it));
        let promises: Vec<_> = attributes.filter(|&it| matches!(role(it), Role::Promise | Role::Unsupported)).collect();
        let is_copied = site.value_attributes().any(|(_, it)| matches!(&*it.name, "byval" | "sret" | "byref"));
        if is_copied || !site.bundled.is_empty() || !promises.iter().all(|it| KEPT_BY_LOOKING.contains(&&*it.name)) {
            return None;
        }
        self.look(interpreter, format!("calls @{}", display_name(name)), &site.arguments.concat())?;
        let (count, source) = (self.record.borrow().events.len(), self.run.source.map(|(_, record)| record));
        // The callee does for the target what it did for the source, whatever the target says of it.
        let stays_away =
            source.is_some_and(|it| it.events.len() == count && it.stop.as_ref().is_some_and(|it| it.0 == Stop::Abort));
        if site.has("noreturn") || stays_away {
            interpreter.halt(Stop::Abort);
            return interpreter.placeholder(&site.call.signature.result).ok();
        }
        let inside = {
            let record = &mut *self.record.borrow_mut();
            let UnderWay { calls_out, inside, .. } = record.active.last_mut()?;
            *calls_out += 1;
            let may_call_back = source.map_or(promises.is_empty(), |it| it.called_back.contains(&count));
            inside
                .take_if(|(number, _)| *number + 1 == *calls_out && may_call_back)
                .inspect(|_| record.called_back.push(count))
        };
        if let Some(Err(stop)) = inside.map(|(_, action)| self.act(interpreter, &action)) {
            interpreter.halt(stop);
        }
        let (record, result) = (&mut *self.record.borrow_mut(), &site.call.signature.result);
        let answer: &Bits = &self.run.script.answers[record.answers.len() % self.run.script.answers.len()];
        let (lanes, shown) = match result {
            Type::Void => return Some(Lanes::new()),
            Type::Ptr(0) if !answer.is_zero() => ([record.buffers[0].clone()].into(), "buffer #1".into()),
            _ => {
                let constant = script::constant(result, &mut |width| answer.resize_signed(width))?;
                (
                    value(self.run.module, interpreter, &constant).ok()?,
                    self.run.module.display_constant(&constant).to_string(),
                )
            }
        };
        record.answers.push(format!("@{} returns {shown}", display_name(name)));
        Some(lanes)
    }
}

/// Whether comparing two pointers gives the same wherever the objects lie.
fn compare_alike(
    interpreter: &Interpreter<'_>,
    module: &Module,
    pointers: [&Lane<Concrete>; 2],
    is_equality: bool,
) -> bool {
    let [first, second] = pointers.map(|pointer| {
        let pointee = interpreter.pointee(pointer.provenance())?;
        Some((pointer.bits.value.low_u64().wrapping_sub(pointee.start), pointee))
    });
    let is_within =
        |found: &Option<(u64, lockstep_ir::interpreter::Pointee)>| found.is_some_and(|(offset, it)| offset <= it.size);
    let stands_apart = |found: &Option<(u64, lockstep_ir::interpreter::Pointee)>| {
        found.is_some_and(|(offset, it)| {
            it.is_alive && offset < it.size.max(1) && it.global.is_none_or(|id| !module.globals[id].unnamed_addr)
        })
    };
    match pointers.map(|pointer| pointer.bits.value.is_zero()) {
        _ if first.is_none() && second.is_none() => true,
        [true, _] | [_, true] => is_within(&first) || is_within(&second),
        _ if pointers[0].provenance() == pointers[1].provenance() => {
            is_equality || (is_within(&first) && is_within(&second))
        }
        _ => is_equality && stands_apart(&first) && stands_apart(&second),
    }
}
