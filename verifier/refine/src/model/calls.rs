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
    Effect, Flags, Opcode, Operand, Type, Value,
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
    /// When it unwinds to a landing pad of this function.
    pub caught: W,
    /// If it is no call, but the arrival at a loop; and the stack objects that must then be alike too.
    pub header: Option<Header>,
    pub written_objects: Vec<u64>,
}

impl<B: Backend> Execution<'_, '_, B> {
    pub(super) fn call_unknown(&mut self, site: CallSite<'_, B::Word>) -> Result<Lanes<B::Word>, Unsupported> {
        let instruction = self.current().expect("a call is running");
        let (mut convention, mut promises) = classify(&site)?;
        promises.extend(self.claim(true).into_iter().flat_map(|claim| claim.made.iter().cloned()));
        if let Some(Operand::InlineAsm(text)) = self.plan().body.values[instruction].operands.first() {
            convention += text;
        }
        let copies_memory = site.value_attributes().any(|(_, attribute)| &*attribute.name == "byval");
        if copies_memory {
            self.inexact("the copy that `byval` makes is not modelled");
        }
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
            Some((global, _))
                if global.name.starts_with("llvm.") && (self.side == Side::Source || !global.name.contains("trap")) =>
            {
                self.inexact(&format!("the effect of @{} is not modelled", global.name));
            }
            None => self.inexact("inline assembly, and the callee of an indirect or mistyped call, are not modelled"),
            _ => {}
        }
        if let Some(promise) = promises.first() {
            self.inexact(&format!("the call's attribute {promise} is not modelled"));
        }

        let touches_nothing = site.attributes().any(|attributes| attributes.memory().anywhere().is_empty());
        let always_returns = site.has("speculatable") || (site.has("willreturn") && site.has("nounwind"));
        match callee {
            Some((global, _)) if touches_nothing && always_returns && !site.has("convergent") && !copies_memory => {
                self.call_pure(&site, &format!("{} {convention} {promises:?}", global.name))
            }
            _ => {
                let arguments =
                    site.argument_types.iter().map(|&ty| ty.clone()).zip(site.arguments.iter().cloned()).collect();
                let event = Event { callee: site.callee.clone(), promises, ..self.event(convention, arguments) };
                self.call_with_effects(&site, event)
            }
        }
    }

    /// An event of the running instruction, without a callee.
    pub(super) fn event(&self, convention: String, arguments: Vec<(Type, Lanes<B::Word>)>) -> Event<B::Word> {
        let (instruction, never) = (self.current().expect("an instruction is running"), self.world.truth(false));
        let (promises, header, written_objects) = Default::default();
        let (state, callee) = (self.state.clone(), Lane::plain(never.clone()));
        Event { instruction, state, callee, arguments, convention, promises, caught: never, header, written_objects }
    }

    /// It may read, write or free whatever a callee can, since another thread may act at that point.
    pub(super) fn opaque_event(
        &mut self,
        description: String,
        operands: Vec<(Type, Lanes<B::Word>)>,
        result: &Type,
    ) -> Result<Lanes<B::Word>, Unsupported> {
        let mut event = self.event(
            format!("{description} {:?} {:?}", Vec::from_iter(operands.iter().map(|(ty, _)| ty)), leaf_types(result)?),
            operands,
        );
        event.promises.extend(
            [true, false].into_iter().filter_map(|is_write| self.claim(is_write)).flat_map(|claim| claim.made.clone()),
        );
        self.inexact(&format!(
            "`{}` is only compared, and its effect is not modelled",
            self.plan().body.values[event.instruction].opcode.mnemonic()
        ));
        // A volatile access may trap.
        let may_stop = self.world.truth(self.plan().body.values[event.instruction].flags.contains(Flags::VOLATILE));
        let stops = may_stop.and(&self.world.unknown(Unknown::Stops, 1, std::slice::from_ref(&self.state.calls)));
        let result = self.happen(event, Writes::Any, true, result);
        self.state.running = self.state.running.and(&stops.not());
        result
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

    fn call_with_effects(
        &mut self,
        site: &CallSite<'_, B::Word>,
        mut event: Event<B::Word>,
    ) -> Result<Lanes<B::Word>, Unsupported> {
        let (world, number) = (self.world, self.state.calls.clone());
        let [stops, unwinds] =
            [Unknown::Stops, Unknown::Unwinds].map(|unknown| world.unknown(unknown, 1, std::slice::from_ref(&number)));
        let caller = &self.plan().function.attributes;
        let catches = matches!(self.plan().body.values[event.instruction].opcode, Opcode::Invoke(_));
        // A landing pad may let an exception pass, which is then the source's fault too.
        let was_promised = world.pair.plan(Side::Source).function.attributes.has("nounwind");
        let never_unwinds = site.has("nounwind") || (caller.has("nounwind") && !(catches && was_promised));
        self.undefined_if(stops.and(&unwinds).and(&world.truth(never_unwinds)), Fault::NoUnwind);
        self.undefined_if(
            stops.and(&unwinds.not()).and(&world.truth(site.has("willreturn") || caller.has("willreturn"))),
            Fault::WillReturn,
        );
        if catches && !self.halted() {
            event.caught = stops.and(&unwinds);
            self.inexact_if(&event.caught, "which exceptions a landing pad catches is not modelled");
            self.caught = Some([event.caught.clone(), self.state.running.clone()]);
        }

        let may_write = |location: fn(lockstep_ir::MemoryEffects) -> Effect| {
            site.attributes().all(|attributes| location(attributes.memory()).contains(Effect::WRITE))
        };
        let writes = if may_write(|effects| effects.other) || may_write(|effects| effects.errno) {
            Writes::Any
        } else {
            let pointers = site.arguments.iter().flatten().filter(|_| may_write(|effects| effects.argument));
            Writes::Only(pointers.filter_map(|lane| lane.object.clone()).collect())
        };
        let may_free = may_write(lockstep_ir::MemoryEffects::anywhere) && !(site.has("nofree") && site.has("nosync"));
        let result = self.happen(event, writes, may_free, &site.call.signature.result);
        self.state.running = self.state.running.and(&stops.not());
        result
    }

    fn happen(
        &mut self,
        event: Event<B::Word>,
        writes: Writes<B::Word>,
        may_free: bool,
        result: &Type,
    ) -> Result<Lanes<B::Word>, Unsupported> {
        if self.state.call_range.1 + 1 >= 1 << CALL_WIDTH {
            return Err(Unsupported(format!("more than {} calls on one path", self.state.call_range.1)));
        }
        self.events.push(event);
        let (memory, number) = (&mut self.state.memory, self.state.calls.clone());
        memory.contents = self.memory.contents.after(memory.contents, Change::Call { number: number.clone(), writes });
        if may_free {
            let frees = Lifetime::Call { number: number.clone(), spared: self.lasting.clone() };
            memory.lifetimes = self.memory.lifetimes.after(memory.lifetimes, frees);
        }
        self.state.count_event();
        self.world.unknown_value(result, |lane, part| Unknown::Result { lane, part }, &[number])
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
