//! Calls to unknown functions.
//!
//! The sides must make the same calls in the same order, so the n-th call of each gets the same answer from the
//! world. A callee that touches no memory and always returns is instead a function of its arguments.

use super::{
    Backend, Execution, Header, State, Unknown,
    execution::CALL_WIDTH,
    memory::{Change, Lifetime, Writes},
};
use crate::{
    Side,
    analysis::{Reach, Role, is_library_function, role},
};
use lockstep_bits::Word;
use lockstep_ir::{
    Effect, Flags, Type, Value,
    semantics::{CallSite, Fault, Lane, Lanes, Machine, Unsupported, leaf_types},
};
use std::collections::BTreeSet;

pub(crate) struct Event<W> {
    pub instruction: Value,
    /// Just before the call.
    pub state: State<W>,
    pub callee: Lane<W>,
    pub arguments: Vec<(Type, Lanes<W>)>,
    /// The types, and how values are passed.
    pub convention: String,
    /// Attributes that the callee must keep, and that the model does not check.
    pub promises: BTreeSet<String>,
    /// If it is no call, but the arrival at a loop; and the stack objects that must then be alike too.
    pub header: Option<Header>,
    pub written_objects: Vec<u64>,
}

impl<B: Backend> Execution<'_, '_, B> {
    pub(super) fn call_unknown(&mut self, site: CallSite<'_, B::Word>) -> Result<Lanes<B::Word>, Unsupported> {
        let instruction = self.current().expect("a call is running");
        let (convention, mut promises) = classify(&site)?;
        let objects = &self.world.pair.objects;
        if objects.any_reach(Reach::Callees) {
            self.inexact("what a callee can do to a stack object is over-approximated");
            if self.plan().body.values[instruction].flags.intersects(Flags::TAIL | Flags::MUSTTAIL) {
                promises.insert("tail".into());
            }
        }
        let callee = site.direct.map(|(id, function)| (&self.plan().module.globals[id], function));
        match callee {
            Some((global, function)) if function.body.is_some() && !global.linkage.is_interposable() => {
                self.inexact(&format!("the body of @{} is not taken into account", global.name));
            }
            Some((global, _)) if is_library_function(&global.name) => {
                self.inexact(&format!("the library function @{} is not modelled", global.name));
            }
            Some((global, _)) if global.name.starts_with("llvm.") && self.side == Side::Source => {
                self.inexact("memory need not be up to date at a trap");
            }
            None => self.inexact("the callee of an indirect or mistyped call is not modelled"),
            _ => {}
        }
        if let Some(promise) = promises.first() {
            self.inexact(&format!("the call's attribute {promise} is not modelled"));
        }

        let touches_nothing = site.attributes().any(|attributes| attributes.memory().anywhere().is_empty());
        let always_returns = site.has("speculatable") || (site.has("willreturn") && site.has("nounwind"));
        match callee {
            Some((global, _)) if touches_nothing && always_returns && !site.has("convergent") => {
                self.call_pure(&site, &format!("{} {convention} {promises:?}", global.name))
            }
            _ => {
                let arguments =
                    site.argument_types.iter().map(|&ty| ty.clone()).zip(site.arguments.iter().cloned()).collect();
                let (state, callee) = (self.state.clone(), site.callee.clone());
                self.events.push(Event {
                    instruction,
                    state,
                    callee,
                    arguments,
                    convention,
                    promises,
                    header: None,
                    written_objects: Vec::new(),
                });
                self.call_with_effects(&site)
            }
        }
    }

    fn call_pure(&mut self, site: &CallSite<'_, B::Word>, callee: &str) -> Result<Lanes<B::Word>, Unsupported> {
        let world = self.world;
        let words = |lane: &Lane<B::Word>| {
            let defined = lane.defined_words().map(|word| lane.poison.ite(&word.number(0), word));
            defined.chain([lane.poison.clone()]).collect::<Vec<_>>()
        };
        let operands: Vec<_> = site.arguments.iter().flatten().flat_map(words).collect();
        let name = |lane| Unknown::Pure { callee: callee.into(), lane };
        if !site.has("speculatable") {
            self.undefined_if(world.unknown(name(None), 1, &operands), Fault::InCallee);
        }
        world.unknown_value(&site.call.signature.result, |lane, part| name(Some((lane, part))), &operands)
    }

    fn call_with_effects(&mut self, site: &CallSite<'_, B::Word>) -> Result<Lanes<B::Word>, Unsupported> {
        let (world, number) = (self.world, self.state.calls.clone());
        if self.state.call_range.1 + 1 >= 1 << CALL_WIDTH {
            return Err(Unsupported(format!("more than {} calls on one path", self.state.call_range.1)));
        }
        let [stops, unwinds] =
            [Unknown::Stops, Unknown::Unwinds].map(|unknown| world.unknown(unknown, 1, std::slice::from_ref(&number)));
        let caller = &self.plan().function.attributes;
        let promised = |name: &str| world.truth(site.has(name) || caller.has(name));
        self.undefined_if(stops.and(&unwinds).and(&promised("nounwind")), Fault::NoUnwind);
        self.undefined_if(stops.and(&unwinds.not()).and(&promised("willreturn")), Fault::WillReturn);

        let may_write = |location: fn(lockstep_ir::MemoryEffects) -> Effect| {
            site.attributes().all(|attributes| location(attributes.memory()).contains(Effect::WRITE))
        };
        let writes = if may_write(|effects| effects.other) || may_write(|effects| effects.errno) {
            Writes::Any
        } else {
            let pointers = site.arguments.iter().flatten().filter(|_| may_write(|effects| effects.argument));
            Writes::Only(pointers.filter_map(|lane| lane.object.clone()).collect())
        };
        let memory = &mut self.state.memory;
        memory.contents = self.memory.contents.after(memory.contents, Change::Call { number: number.clone(), writes });
        if may_write(lockstep_ir::MemoryEffects::anywhere) && !(site.has("nofree") && site.has("nosync")) {
            let frees = Lifetime::Call { number: number.clone(), spared: self.lasting.clone() };
            memory.lifetimes = self.memory.lifetimes.after(memory.lifetimes, frees);
        }
        self.state.running = self.state.running.and(&stops.not());
        self.state.count_event();
        world.unknown_value(&site.call.signature.result, |lane, part| Unknown::Result { lane, part }, &[number])
    }
}

/// The call's convention and its promises.
fn classify<W>(site: &CallSite<'_, W>) -> Result<(String, BTreeSet<String>), Unsupported> {
    let (mut passing, mut promises) = (BTreeSet::new(), BTreeSet::new());
    let function = site.attributes().flat_map(|attributes| attributes.iter()).map(|attribute| (None, attribute));
    for (position, attribute) in
        function.chain(site.value_attributes().map(|(position, attribute)| (Some(position), attribute)))
    {
        let described = || match position {
            None => attribute.to_string(),
            Some(0) => format!("{attribute} on the result"),
            Some(argument) => format!("{attribute} on argument {argument}"),
        };
        match role(attribute) {
            Role::Settled => {}
            Role::Convention => drop(passing.insert(described())),
            Role::Promise => drop(promises.insert(described())),
            Role::Unsupported => return Err(Unsupported(format!("attribute {}", attribute.name))),
        }
    }
    let signature = &site.call.signature;
    let types = [&signature.result]
        .into_iter()
        .chain(site.argument_types.iter().copied())
        .map(leaf_types)
        .collect::<Result<Vec<_>, _>>()?;
    Ok((format!("{:?}", (types, signature.params.len(), signature.variadic, &site.call.convention, passing)), promises))
}
