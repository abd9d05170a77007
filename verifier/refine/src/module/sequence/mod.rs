//! Looking for a sequence of calls that tells two modules apart, by running both.
//!
//! The source's free choices are left open, so what it is seen to do holds for all of them. Allocations succeed.

mod run;
pub(super) mod runnable;
mod script;
mod seen;

use super::{contents::set_initializer, definitions::translated};
use crate::{Counterexample, Difference, Step};
use lockstep_bits::Bits;
use lockstep_ir::{Constructor, GlobalId, Linkage, Module, Name, display_name, interpreter::Stop};
use lockstep_smt::Budget;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use run::{Event, Record, Run};
use script::{Script, Surface};
use seen::Seen;

const SCRIPTS: usize = 300;
const STEPS_PER_RUN: u64 = 400_000;
const STEPS_IN_ALL: u64 = 2_000_000;
/// Constructors of one priority run in any order. With more orders than this, nothing is refuted.
const MAX_ORDERS: usize = 120;
const PADDING: usize = 0x1234;

struct Search {
    modules: [Module; 2],
    surface: Surface,
    steps: u64,
}

/// The first thing that the outside sees differently.
#[derive(PartialEq)]
struct Shown {
    difference: Difference,
    /// Among the source's events.
    position: usize,
    behaviours: [String; 2],
}

pub(super) fn refute(
    modules @ [source, target]: [&Module; 2],
    suspects: &[Name],
    numbers: Vec<Bits>,
    budget: Budget,
) -> Option<Counterexample> {
    let orders = orders(&source.constructors())?;
    let mut runnable_target = runnable::target(target);
    // What only the source knows of a variable that is defined elsewhere is true for both.
    for old in
        source.order.iter().map(|&id| &source.globals[id]).filter(|it| it.linkage == Linkage::AvailableExternally)
    {
        let declared = target.global(&old.name).filter(|&id| target.globals[id].variable().is_some());
        if let (Some(initializer), Some(id)) = (old.variable().and_then(|it| it.initializer.as_ref()), declared) {
            set_initializer(&mut runnable_target, id, translated(initializer, [source, target])?);
        }
    }
    let surface = Surface::of(modules, suspects, numbers);
    let mut search = Search { modules: [runnable::source(source), runnable_target], surface, steps: 0 };
    let (mut random, mut tried) = (Xoshiro256PlusPlus::seed_from_u64(0), Vec::new());
    while tried.len() < SCRIPTS && search.steps < STEPS_IN_ALL {
        budget.check();
        let mut script = search.surface.script(&mut random);
        let is_new = !tried.contains(&script.actions) || tried.len() % 8 == 0;
        tried.push(script.actions.clone());
        if is_new && search.compare(&mut script, &orders[0], 0).is_some() && search.holds_anyway(&script, &orders) {
            let mut is_shown =
                |it: &mut Script| search.compare(it, &orders[0], 0).is_some() && search.holds_anyway(it, &orders);
            while let Some(simpler) =
                Vec::from_iter(script.simpler()).into_iter().find_map(|mut it| is_shown(&mut it).then_some(it))
            {
                budget.check();
                script = simpler;
            }
            let (shown, records) = search.compare(&mut script, &orders[0], 0)?;
            return Some(describe(shown, &records));
        }
    }
    None
}

/// Each order in which the constructors may run, that of the list first.
fn orders(constructors: &[Constructor]) -> Option<Vec<Vec<GlobalId>>> {
    let mut orders = vec![Vec::new()];
    for group in constructors.chunk_by(|a, b| a.priority == b.priority) {
        for (placed, constructor) in group.iter().enumerate() {
            let function = constructor.function.filter(|_| orders.len() * (placed + 1) <= MAX_ORDERS)?;
            let with_it = |order: &Vec<_>, back: usize| {
                [&order[..order.len() - back], &[function], &order[order.len() - back..]].concat()
            };
            orders = orders.iter().flat_map(|order| (0..=placed).map(move |back| with_it(order, back))).collect();
        }
    }
    Some(orders)
}

impl Search {
    /// Shortens the script to what the source is defined on.
    fn compare(
        &mut self,
        script: &mut Script,
        constructors: &[GlobalId],
        padding: usize,
    ) -> Option<(Shown, [Record; 2])> {
        let [source, target] = &self.modules;
        let before = loop {
            let run = Run {
                module: source,
                script,
                watched: &self.surface.watched,
                constructors,
                source: None,
                padding,
                steps: STEPS_PER_RUN,
            };
            let record = run.record();
            self.steps += record.steps + 100;
            match record.stop {
                None | Some((Stop::Exit(_) | Stop::Abort, _)) => break record,
                Some((_, action)) => script.actions.truncate(action?),
            }
        };
        let constructors: Vec<_> = target.constructors().iter().map(|it| it.function).collect::<Option<_>>()?;
        let (watched, steps) = (&self.surface.watched, STEPS_PER_RUN);
        let after = Run {
            module: target,
            script,
            watched,
            constructors: &constructors,
            source: Some((source, &before)),
            padding,
            steps,
        }
        .record();
        self.steps += after.steps;
        Some((first_difference(&before, &after, watched)?, [before, after]))
    }

    /// Whether the difference shows at other addresses too, and some difference in each order of the constructors.
    fn holds_anyway(&mut self, script: &Script, orders: &[Vec<GlobalId>]) -> bool {
        let mut shown = |order: &[GlobalId], padding| {
            let mut copy = script.clone();
            self.compare(&mut copy, order, padding).filter(|_| copy == *script).map(|(shown, _)| shown)
        };
        shown(&orders[0], 0) == shown(&orders[0], PADDING) && orders[1..].iter().all(|order| shown(order, 0).is_some())
    }
}

fn ending(record: &Record) -> Option<String> {
    match record.stop.as_ref().map(|(stop, _)| stop) {
        None => Some("goes on".into()),
        Some(Stop::Exit(status)) => Some(format!("exits with status {status}")),
        Some(Stop::Abort) => Some("does not return".into()),
        Some(stop @ Stop::Undefined(_)) => Some(format!("has {stop}")),
        Some(_) => None,
    }
}

fn first_difference(before: &Record, after: &Record, watched: &[Name]) -> Option<Shown> {
    let common = before.events.len().min(after.events.len());
    let in_event = |position: usize| {
        let (difference, behaviours) = compare_events(&before.events[position], &after.events[position], watched)?;
        Some(Shown { difference, position, behaviours })
    };
    (0..common).find_map(in_event).or_else(|| {
        let [old, new] = [before, after].map(|record| record.events.get(common).map(doing).or_else(|| ending(record)));
        let is_undefined = after.events.len() == common && matches!(after.stop, Some((Stop::Undefined(_), _)));
        let difference = if is_undefined { Difference::UndefinedBehaviour } else { Difference::Call };
        let printed = [before, after].map(|record| format!("prints {:?}", String::from_utf8_lossy(&record.output)));
        let behaviours = [[old?, new?], printed].into_iter().find(|[old, new]| old != new)?;
        Some(Shown { difference, position: common, behaviours })
    })
}

fn doing(event: &Event) -> String {
    let values = event.values.iter().map(Seen::to_string).collect::<Vec<_>>().join(", ");
    if event.what.starts_with("calls") {
        format!("{}({values})", event.what)
    } else {
        format!("{} {values}", event.what).trim_end().into()
    }
}

fn compare_events(old: &Event, new: &Event, watched: &[Name]) -> Option<(Difference, [String; 2])> {
    if (&old.what, old.depth) != (&new.what, new.depth) {
        return Some((Difference::Call, [old, new].map(doing)));
    }
    let is_call = old.what.starts_with("calls");
    let name_of_value = |index: usize| if is_call { format!("argument {}", index + 1) } else { "the result".into() };
    let name_of_place = |index: usize| match watched.get(index) {
        Some(name) => format!("@{}", display_name(name)),
        None if index == watched.len() + script::BUFFERS => "address 0".into(),
        None => format!("buffer #{}", index - watched.len() + 1),
    };
    let values = old.values.iter().zip(&new.values).enumerate().map(|(index, pair)| (name_of_value(index), pair));
    let mut all =
        values.chain(old.memory.iter().zip(&new.memory).enumerate().map(|(index, pair)| (name_of_place(index), pair)));
    let (name, (path, found)) = all.find_map(|(name, (old, new))| Some((name, seen::difference(old, new)?)))?;
    let place = path.iter().fold(name, |outer, offset| format!("byte {offset} from {outer}"));
    Some(match (&path[..], found[1]) {
        ([], _) if is_call => (Difference::Call, [old, new].map(doing)),
        ([], Seen::Poison) => (Difference::Poison, [old, new].map(doing)),
        ([], _) => (Difference::Value, [old, new].map(doing)),
        _ => (Difference::Memory, found.map(|value| format!("{} with {value} in {place}", old.what))),
    })
}

fn describe(Shown { difference, position, behaviours }: Shown, records: &[Record; 2]) -> Counterexample {
    let events = &records[0].events;
    let is_action = |event: &&Event| event.depth == 1 && !event.what.starts_with("calls") && event.during != "start-up";
    let earlier: Vec<_> = events[..position].iter().filter(is_action).map(|event| &*event.during).collect();
    let after = if earlier.is_empty() { String::new() } else { format!("after {}, ", earlier.join(", ")) };
    let moment = events.get(position).map_or("in the end".into(), |event| match event.depth {
        1 => format!("in {}", event.during),
        _ => format!("called back in {}", event.during),
    });
    let summary = format!("{after}{moment} the source {} and the target {}", behaviours[0], behaviours[1]);
    let [source, target] = [0, 1].map(|side| {
        let step = |(at, event): (usize, &Event)| Step {
            instruction: format!("{}{}", "  ".repeat(event.depth - 1), event.during),
            result: Some(if at == position { behaviours[side].clone() } else { doing(event) }),
        };
        let shown = events.iter().enumerate().take(position + 1);
        shown.filter(|&(at, it)| at == position || (&*it.during, &*it.what) != ("start-up", "ends")).map(step).collect()
    });
    Counterexample {
        behaviours,
        source,
        target,
        environment: records[0].answers.clone(),
        ..Counterexample::summarised(difference, summary)
    }
}
