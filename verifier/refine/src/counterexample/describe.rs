//! A replay in words, with the user's own names.

use super::{Counterexample, Step};
use crate::{
    Difference, Side,
    model::{Event, Execution, Observed, Outcome, Part, Replay, Unknown, World},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Type, Value,
    interpreter::{Concrete, show_value},
    semantics::{Byte, Lane, Unsupported, called_global},
};
use std::{cell::RefCell, collections::BTreeMap};

/// Of a longer run only the start and the end are shown, and of more lines on memory only the first.
const MAX_STEPS: usize = 200;

pub(super) struct Scene<'s, 'a, 'n, 'g> {
    pub world: &'s World<'a, Replay<'n, 'g>>,
    pub sides: [&'s Execution<'s, 'a, Replay<'n, 'g>>; 2],
    pub outcomes: [Option<&'s Outcome<Concrete>>; 2],
    /// The objects without a name, in the order in which they were first mentioned.
    pub mentioned: RefCell<Vec<u64>>,
}

impl Scene<'_, '_, '_, '_> {
    pub fn describe(&self, observed: &Observed<Concrete>) -> Result<Counterexample, Unsupported> {
        let plan = self.sides[0].plan();
        let input = |(&param, lanes): (&Value, lockstep_ir::semantics::Lanes<Concrete>)| {
            let param = &plan.body.values[param];
            let name = lockstep_ir::display_name(param.name.as_deref().unwrap_or_default()).to_string();
            (
                format!("{} %{name}", param.ty),
                show_value(&param.ty, &lanes, true, &|number, address| self.pointer(number, address)),
            )
        };
        let inputs = plan.body.params.iter().zip(self.world.arguments(Side::Source)?).map(input).collect();
        let (difference, summary, behaviours) = self.summary(observed);
        let [source, target] = Side::BOTH.map(|side| self.steps(side));
        let subject = self.world.pair.subjects[0];
        let is_internal = subject.module.globals[subject.id].linkage.is_local();
        let note = is_internal.then_some("The function is internal, so its callers may never give it this input.");
        Ok(Counterexample {
            difference,
            summary,
            behaviours,
            inputs,
            numbers: self.world.arguments(Side::Source)?.concat().into_iter().map(|lane| lane.bits.value).collect(),
            environment: self.environment(),
            source,
            target,
            notes: Vec::from_iter(note.map(String::from)),
        })
    }

    pub fn events(&self, calls: [usize; 2]) -> [&Event<Concrete>; 2] {
        [0, 1].map(|side| &self.sides[side].events[calls[side]])
    }

    fn summary(&self, observed: &Observed<Concrete>) -> (Difference, String, [String; 2]) {
        let callee = |side: Side, call: usize| {
            let execution = self.sides[side as usize];
            let (plan, event) = (execution.plan(), &execution.events[call]);
            let named = called_global(&plan.body.values[event.instruction])
                .map(|id| format!("@{}", plan.module.globals[id].name));
            named.unwrap_or_else(|| self.value(&Type::Ptr(0), std::slice::from_ref(&event.callee)))
        };
        let moment = |calls: &Option<[usize; 2]>| {
            calls.map_or("on return".into(), |calls| format!("at the call of {}", callee(Side::Source, calls[0])))
        };
        match observed {
            Observed::Fault(index) => {
                let (_, fault, at) = &self.sides[1].faults[*index];
                let breach = self.world.pair.lifted.zip(*at).and_then(|(lifted, at)| lifted.breaches.get(&at));
                let fault = breach.map_or(fault.to_string(), |breach| breach.what.clone());
                let place =
                    at.map_or(String::new(), |value| format!(" at `{}`", self.instruction(Side::Target, value)));
                (
                    Difference::UndefinedBehaviour,
                    format!("only in the target, {fault}{place}"),
                    ["is defined".into(), format!("has undefined behaviour: {fault}{place}")],
                )
            }
            Observed::Result { lane } => {
                let results = self.outcomes.map(|outcome| &outcome.expect("both return").result);
                let [old, new] =
                    results.map(|result| self.value(&self.sides[0].plan().function.signature.result, result));
                let difference =
                    if results[1][*lane].poison.value.is_one() { Difference::Poison } else { Difference::Value };
                (
                    difference,
                    format!("the source returns {old}, the target returns {new}"),
                    [old, new].map(|value| format!("returns {value}")),
                )
            }
            Observed::Memory { calls, place, bytes } => {
                let moment = moment(calls);
                let place = self.pointer(place.object.value.low_u64(), &place.address.value);
                let [old, new] = bytes.each_ref().map(|bytes| self.bytes(bytes));
                (
                    Difference::Memory,
                    format!("{moment}, {place} holds {old} in the source and {new} in the target"),
                    [old, new].map(|bytes| format!("{moment}, {place} holds {bytes}")),
                )
            }
            Observed::Lifetime { calls, object, alive_in } => {
                let (moment, object) = (moment(calls), self.object(object.value.low_u64()));
                let [old, new] = Side::BOTH.map(|side| if side == *alive_in { "alive" } else { "dead" });
                (
                    Difference::Memory,
                    format!("{moment}, {object} is {old} in the source and {new} in the target"),
                    [old, new].map(|state| format!("{moment}, {object} is {state}")),
                )
            }
            Observed::Promise { calls, promise } => {
                let callee = callee(Side::Target, calls[1]);
                (
                    Difference::UndefinedBehaviour,
                    format!("only the target promises {promise} of {callee}, which may break that"),
                    ["is defined".into(), format!("has undefined behaviour if {callee} breaks {promise}")],
                )
            }
            Observed::Copy { calls, bytes } => {
                let (callee, [old, new]) = (callee(Side::Source, calls[0]), bytes.each_ref().map(|it| self.bytes(it)));
                (
                    Difference::Call,
                    format!("{callee} is passed {old} by value in the source and {new} in the target"),
                    [old, new].map(|bytes| format!("passes {bytes} by value to {callee}")),
                )
            }
            Observed::Private { .. } => unreachable!("a replay does not cut loops"),
            Observed::Callee { calls } => {
                let [old, new] =
                    Side::BOTH.map(|side| self.instruction(side, self.events(*calls)[side as usize].instruction));
                (
                    Difference::Call,
                    format!("the source does `{old}` where the target does `{new}`"),
                    [old, new].map(|call| format!("does `{call}`")),
                )
            }
            Observed::Argument { calls, argument, .. } => {
                let [old, new] = self
                    .events(*calls)
                    .map(|event| self.value(&event.arguments[*argument].0, &event.arguments[*argument].1));
                let callee = callee(Side::Source, calls[0]);
                let homes = self.world.pair.lifted.and_then(|it| it.homes.get(&self.events(*calls)[1].instruction));
                let which = homes.map_or((argument + 1).to_string(), |homes| homes[*argument].clone());
                (
                    Difference::Call,
                    format!("argument {which} of {callee} is {old} in the source and {new} in the target"),
                    [old, new].map(|value| format!("passes {value} to {callee}")),
                )
            }
            Observed::Unmatched { side, call } => {
                let who = if *side == Side::Source { "source" } else { "target" };
                let callee = callee(*side, *call);
                let behaviours = Side::BOTH
                    .map(|this| format!("{} {callee}", if this == *side { "calls" } else { "does not call" }));
                (Difference::Call, format!("only the {who} calls {callee}"), behaviours)
            }
        }
    }

    fn instruction(&self, side: Side, value: Value) -> String {
        let plan = self.sides[side as usize].plan();
        let (module, body) = match self.world.pair.lifted {
            Some(lifted) if side == Side::Target => return lifted.instructions.get(&value).map_or("", |it| it).into(),
            Some(lifted) if lifted.is_shown(side, value) => {
                (lifted.original.module, lifted.original.function.body.as_ref().unwrap_or(plan.body))
            }
            _ => (plan.module, plan.body),
        };
        match &body.values[value] {
            param if param.opcode == lockstep_ir::Opcode::Param => {
                format!("{} %{}", param.ty, param.name.as_deref().unwrap_or_default())
            }
            _ => module.display_instruction(body, value).to_string().split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    fn steps(&self, side: Side) -> Vec<Step> {
        let (execution, outcome) = (self.sides[side as usize], self.outcomes[side as usize]);
        let plan = execution.plan();
        let fault = execution.faults.iter().find(|(happens, ..)| happens.value.is_one());
        let step = |(value, lanes): &(Value, Option<lockstep_ir::semantics::Lanes<Concrete>>)| Step {
            instruction: self.instruction(side, *value),
            result: lanes
                .as_ref()
                .filter(|lanes| !lanes.is_empty())
                .map(|lanes| self.value(&plan.body.values[*value].ty, lanes)),
        };
        let mut trace = execution.trace.clone().unwrap_or_default();
        if let (Some(lifted), Some(last)) = (self.world.pair.lifted, trace.last().map(|step| step.0)) {
            trace.retain(|(value, _)| *value == last || lifted.is_shown(side, *value));
            // A call is shown before it runs.
            if let [.., (call, _), _] = trace[..]
                && !lifted.is_shown(side, last)
                && self.instruction(side, call) == self.instruction(side, last)
            {
                trace.remove(trace.len() - 2);
            }
        }
        let mut steps: Vec<_> = trace.iter().take(MAX_STEPS).map(step).collect();
        if trace.len() > MAX_STEPS {
            let gap = Step { instruction: format!("... {} more instructions", trace.len() - MAX_STEPS), result: None };
            steps.splice(
                MAX_STEPS / 2..,
                [gap].into_iter().chain(trace[trace.len() - MAX_STEPS / 2..].iter().map(step)),
            );
        }
        let ending = match (fault, outcome) {
            (Some((_, _, Some(at))), _)
                if side == Side::Target
                    && let Some(breach) = self.world.pair.lifted.and_then(|it| it.breaches.get(at)) =>
            {
                Some(breach.what.clone())
            }
            (Some((_, fault, _)), _) => Some(format!("undefined behaviour: {fault}")),
            (_, Some(outcome)) => {
                (!outcome.result.is_empty()).then(|| self.value(&plan.function.signature.result, &outcome.result))
            }
            _ => Some("does not return".into()),
        };
        match steps.last_mut() {
            Some(last) => last.result = ending,
            None => steps.push(Step { instruction: "on entry".into(), result: ending }),
        }
        steps
    }

    fn value(&self, ty: &Type, lanes: &[Lane<Concrete>]) -> String {
        show_value(ty, lanes, false, &|number, address| self.pointer(number, address))
    }

    fn object(&self, number: u64) -> String {
        if let Some(named) = self.world.pair.objects.numbered(number) {
            return named.name.clone();
        }
        let mut mentioned = self.mentioned.borrow_mut();
        if !mentioned.contains(&number) {
            mentioned.push(number);
        }
        format!("object #{}", 1 + mentioned.iter().take_while(|known| **known != number).count())
    }

    fn pointer(&self, number: u64, address: &Bits) -> String {
        match self.world.pair.objects.numbered(number) {
            Some(named) if named.can_be_freed() && address.is_zero() => "null".into(),
            Some(named) => match address.sub(&self.world.start_of(number, named).value.resize(address.width())) {
                offset if offset.is_zero() => named.name.clone(),
                offset => format!("{}{offset:+}", named.name),
            },
            None if number == 0 && address.is_zero() => "null".into(),
            None if number == 0 => format!("0x{address:x} (in no object)"),
            None => format!("0x{address:x} (in {})", self.object(number)),
        }
    }

    fn bytes(&self, bytes: &[Byte<Concrete>]) -> String {
        let byte = |byte: &Byte<Concrete>| {
            if byte.poison.value.is_one() { "poison".into() } else { format!("{:02x}", byte.bits().value) }
        };
        let text = bytes.iter().map(byte).collect::<Vec<String>>().join(" ");
        match bytes[0].object.value.low_u64() {
            number if number >= lockstep_ir::semantics::FIRST_OBJECT => {
                format!("[{text}] (pointing into {})", self.object(number))
            }
            _ => format!("[{text}]"),
        }
    }

    /// What the replay asked of the world, apart from the arguments.
    fn environment(&self) -> Vec<String> {
        let (unknowns, used) = (self.world.backend.names.unknowns().clone(), self.world.backend.used.borrow().clone());
        let mut lines = Vec::new();
        for (number, named) in
            self.world.pair.objects.iter().filter(|(_, named)| named.kind == crate::analysis::ObjectKind::Variable)
        {
            lines.push(format!("{} lies at 0x{:x}", named.name, self.world.start_of(number, named).value));
        }
        let located = self.world.located.borrow().clone();
        for (object, space) in located.iter().filter(|(object, _)| !object.value.is_zero()) {
            let (number, extent) = (object.value.low_u64(), self.world.extent(object, *space));
            match self.world.pair.objects.numbered(number) {
                Some(_) => {}
                None if extent.exists.value.is_zero() => lines.push(format!("{} has no bytes", self.object(number))),
                None => lines.push(format!(
                    "{} spans 0x{:x}..0x{:x}",
                    self.object(number),
                    extent.start.value,
                    extent.end.value
                )),
            }
        }
        // By number of the call before, object and address.
        let mut contents: BTreeMap<(Option<u64>, u64, u64), String> = BTreeMap::new();
        for (symbol, point, value) in used.entries() {
            let at: Vec<_> = point.iter().map(Bits::low_u64).collect();
            match (unknowns.get(&symbol), &at[..]) {
                (Some(Unknown::RoundingMode), &[calls]) => {
                    let modes = ["to nearest", "to nearest, ties away", "upward", "downward"];
                    let moment = if calls == 0 { "on entry".into() } else { format!("after call {calls}") };
                    lines.push(format!(
                        "{moment}, floats round {}",
                        modes.get(value.low_u64() as usize).unwrap_or(&"toward zero")
                    ))
                }
                (Some(Unknown::Dead), &[object]) if value.is_one() => {
                    lines.push(format!("{} has been freed", self.object(object)))
                }
                (Some(Unknown::ReadOnly), &[object]) if value.is_one() => {
                    lines.push(format!("{} is read-only", self.object(object)))
                }
                (Some(Unknown::Fails(object)), _) if value.is_one() => {
                    lines.push(format!("the allocation of {} fails", self.object(*object)))
                }
                (Some(Unknown::Freed), &[call, object]) if value.is_one() => {
                    lines.push(format!("call {} frees {}", call + 1, self.object(object)))
                }
                (Some(Unknown::Initial(part) | Unknown::AfterCall(part)), &[ref call @ .., object, address]) => {
                    let cell = (call.first().copied(), object, address);
                    match part {
                        Part::Bits => drop(contents.entry(cell).or_insert(format!("{value:02x}"))),
                        Part::Poison if value.is_one() => drop(contents.insert(cell, "poison".into())),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        contents.retain(|&(_, object, _), _| self.world.is_shared(&self.world.object(object)).is_true());
        let cells: Vec<_> = contents.into_iter().collect();
        for run in cells.chunk_by(|(a, _), (b, _)| (a.0, a.1, a.2.wrapping_add(1)) == *b) {
            let (call, object, address) = run[0].0;
            let moment = call.map_or("on entry".into(), |call| format!("after call {}", call + 1));
            let text: Vec<_> = run.iter().map(|(_, byte)| byte.as_str()).collect();
            lines.push(format!(
                "{moment}, {} holds [{}]",
                self.pointer(object, &Bits::new(64, address)),
                text.join(" ")
            ));
        }
        if lines.len() > MAX_STEPS {
            let rest = lines.len() - MAX_STEPS;
            lines.splice(MAX_STEPS.., [format!("... and {rest} more")]);
        }
        lines
    }
}
