//! Calls to unknown functions.
//!
//! Most are events. A callee that writes nothing is a function of its arguments and of what it can read, and is no
//! event if it always returns.

use super::{Backend, Event, Execution, Unknown, escapes::Region, events::Promise};
use crate::{
    Side,
    analysis::{Effects, ObjectKind, Reach, Role, is_kept_by_model, returns_fresh_memory, role, size_factors},
    library::is_library_function,
};
use lockstep_bits::Word;
use lockstep_ir::{
    Attribute, Effect, Function, GlobalId, Opcode, Operand, Type,
    semantics::{CallSite, Fault, Lane, Lanes, Machine, Semantics, Unsupported, intrinsic_name, leaf_types},
};
use std::collections::BTreeSet;

/// Intrinsics whose whole meaning is that they are events.
const EVENT_INTRINSICS: [&str; 4] = ["trap", "ubsantrap", "debugtrap", "sideeffect"];

/// A callee that writes nothing, with all that its behaviour depends on.
#[derive(Clone, PartialEq)]
pub(crate) struct Question<W> {
    callee: String,
    operands: Vec<W>,
}

impl<B: Backend> Execution<'_, '_, B> {
    pub(super) fn call_unknown(&mut self, site: CallSite<'_, B::Word>) -> Result<Lanes<B::Word>, Unsupported> {
        let (world, plan) = (self.world, self.plan());
        let instruction = &plan.body.values[self.current().expect("a call is running")];
        let effects = Effects::of(plan, instruction);
        if matches!(plan.body.type_of(&instruction.operands[0]), Type::Ptr(space) if !world.null_is_valid(*space))
            && site.direct.is_none()
            && !matches!(instruction.operands[0], Operand::InlineAsm(_))
        {
            self.undefined_if(site.callee.bits.equals_zero(), Fault::BadCallee);
        }
        let mut event = self.describe_call(&site, &effects)?;
        let all = [std::slice::from_ref(&site.callee)].into_iter().chain(site.arguments.iter().map(|lanes| &lanes[..]));
        let operands: Vec<_> = all.chain(site.bundled.iter().map(|(_, lanes)| &lanes[..])).collect();
        let reach = self.hand_over(&effects, &operands);
        self.note_doubts(&site, &effects, &mut event);
        if self.is_tail_call()
            && world.named().any(|(_, it)| it.reach == Reach::Callees && it.kind == ObjectKind::Stack)
        {
            let sees =
                Region { objects: [&reach[0].objects[..], &reach[1].objects].concat(), ..self.state.escapes.region() };
            let on_stack = world.named().filter(|(_, object)| object.kind == ObjectKind::Stack);
            let matters = world.any(on_stack.map(|(number, _)| sees.contains(world, &world.object(number))));
            self.inexact_if(&matters, "a `tail` call might access its caller's stack");
            event.promises.insert("tail".into(), Promise { matters, is_declared: false });
        }

        // These follow from what it does to memory.
        event.promises.retain(|promise, _| match &**promise {
            "nofree" => effects.anywhere().contains(Effect::WRITE),
            "nosync" => !effects.anywhere().is_empty() || site.has("convergent"),
            _ => true,
        });
        let result = &site.call.signature.result;
        let question = self.question(&site, &effects, &event, &reach[0]);
        let Some(question) = question else {
            let answer = self.call_with_effects(&site, event, &effects, reach)?;
            return Ok(self.new_object(&site, answer));
        };
        if self.side == Side::Source {
            let poison = event.arguments.iter().flat_map(|(_, lanes)| lanes).map(|lane| lane.poison.clone());
            self.inexact_if(&world.any(poison), "what a callee makes of a better defined argument is not modelled");
        }
        self.asked.insert(question.callee.clone());
        let name = |lane| Unknown::Pure { callee: question.callee.as_str().into(), lane };
        if !effects.may_unwind && !effects.may_diverge {
            if !site.has("speculatable") {
                self.undefined_if(world.unknown(name(None), 1, &question.operands), Fault::InCallee);
            }
        } else if !self.state.answered.contains(&question) || self.may_ask_anew(&question) {
            self.call_with_effects(&site, event, &effects, reach)?;
            self.state.answered.extend(self.caught.is_none().then(|| question.clone()));
        }
        let escaped = self.state.escapes.escaped.clone();
        world.unknown_value(result, |lane, part| name(Some((lane, part))), Some(&escaped), &question.operands)
    }

    /// In a tied run, two reads of undef are one term. The source may have them agree, and the target need not.
    fn may_ask_anew(&self, question: &Question<B::Word>) -> bool {
        let lanes: Vec<_> = question.operands.iter().cloned().map(Lane::plain).collect();
        self.side == Side::Target && !B::reads(&lanes).is_empty()
    }

    fn question(
        &mut self,
        site: &CallSite<'_, B::Word>,
        effects: &Effects,
        event: &Event<B::Word>,
        reads: &Region<B::Word>,
    ) -> Option<Question<B::Word>> {
        let always_returns = !effects.may_unwind && !effects.may_diverge;
        let is_function = match effects.anywhere() {
            effect if effect.contains(Effect::WRITE) => false,
            effect => self.world.inputs.is_precise || (effect.is_empty() && always_returns),
        };
        let (id, _) = site.direct.filter(|_| is_function && !site.has("convergent") && event.copies.is_empty())?;
        let words = |lane: &Lane<B::Word>| {
            let defined = lane.defined_words().map(|word| lane.poison.ite(&word.number(0), word));
            defined.chain([lane.poison.clone()]).collect::<Vec<_>>()
        };
        let mut operands: Vec<_> = event.arguments.iter().flat_map(|(_, lanes)| lanes).flat_map(words).collect();
        let hidden = effects.hidden.contains(Effect::READ).then(|| self.state.escapes.escaped.clone());
        operands.extend(
            self.versions(&Region { escaped: reads.escaped.clone().or(hidden), objects: reads.objects.clone() }),
        );
        operands.extend(event.promises.get("tail").map(|tail| tail.matters.clone()).filter(|it| !it.is_false()));
        let promises = Vec::from_iter(event.promises.keys().filter(|promise| *promise != "tail"));
        Some(Question {
            callee: format!("{} {} {promises:?}", self.plan().module.globals[id].name, event.convention),
            operands,
        })
    }

    fn describe_call(
        &mut self,
        site: &CallSite<'_, B::Word>,
        effects: &Effects,
    ) -> Result<Event<B::Word>, Unsupported> {
        let (world, plan) = (self.world, self.plan());
        let typed = site.argument_types.iter().map(|&ty| ty.clone()).zip(site.arguments.iter().cloned());
        let mut event = self.event(String::new(), typed.chain(site.bundled.iter().cloned()).collect());
        (event.callee, event.is_indirect) = (site.callee.clone(), site.direct.is_none());
        for (argument, usage) in event.arguments.iter_mut().zip(&effects.operands[1..]) {
            if let (Type::Ptr(space), Some(len)) = (&argument.0, usage.by_value) {
                let bytes =
                    Semantics { module: plan.module, machine: self }.passed_by_value(&argument.1[0], *space, len)?;
                bytes.iter().for_each(|byte| self.expose(&byte.object));
                event.copies.push(bytes);
                *argument = (Type::Void, Lanes::new());
            }
        }

        let mut passing = BTreeSet::new();
        let function = site.attributes().flat_map(|attributes| attributes.iter()).map(|attribute| (None, attribute));
        for (position, attribute) in
            function.chain(site.value_attributes().map(|(at, attribute)| (Some(at), attribute)))
        {
            let described = || match position {
                None => attribute.to_string(),
                Some(0) => format!("{attribute} on the result"),
                Some(argument) => format!("{attribute} on argument {argument}"),
            };
            match role(attribute) {
                Role::Settled => {}
                Role::Convention => drop(passing.insert(described())),
                Role::Unsupported => return Err(Unsupported(format!("attribute {}", attribute.name))),
                Role::Promise => {
                    let is_on_access = ["readnone", "readonly", "writeonly"].contains(&&*attribute.name);
                    let pointer =
                        position.and_then(|at| site.arguments.get(at.checked_sub(1)?)).filter(|_| is_on_access);
                    // Nothing can be accessed through a pointer without provenance.
                    let matters = match pointer.map(|lanes| &lanes[..]) {
                        Some([Lane { object: Some(object), .. }]) if !plan.null_is_valid() => {
                            object.equals_zero().not()
                        }
                        _ => world.truth(true),
                    };
                    event
                        .promises
                        .insert(described(), Promise { matters, is_declared: is_declared(site, position, attribute) });
                    let is_fresh = position == Some(0) && plan.loops.is_empty();
                    let is_kept = is_kept_by_model(attribute) && !(position.is_some() && &*attribute.name == "nofree");
                    if !is_kept && !is_fresh {
                        self.inexact(&format!("the call's attribute {} is not modelled", described()));
                    }
                }
            }
        }
        for claim in self.claim(true).into_iter().flat_map(|claim| &claim.made) {
            self.inexact("the call's claims about aliasing are not modelled");
            event.promise(claim.clone());
        }
        let signature = &site.call.signature;
        let types = [&signature.result].into_iter().chain(site.argument_types.iter().copied());
        let types =
            types.chain(site.bundled.iter().map(|(ty, _)| ty)).map(leaf_types).collect::<Result<Vec<_>, _>>()?;
        // Nobody else calls an internal function, so it may change its convention along with its calls.
        let is_private = site.direct.is_some_and(|(id, callee)| {
            plan.module.globals[id].linkage.is_local() && callee.convention == site.call.convention
        });
        let convention = (!is_private).then_some(&site.call.convention);
        let form = (signature.params.len(), signature.variadic, convention, &site.call.bundles);
        event.convention = format!("{:?}", (types, form, passing));
        if let Some(Operand::InlineAsm(text)) = plan.body.values[event.instruction].operands.first() {
            event.convention += text;
        }
        Ok(event)
    }

    /// Says why a compiler may know more of this call than the model does.
    fn note_doubts(&mut self, site: &CallSite<'_, B::Word>, effects: &Effects, event: &mut Event<B::Word>) {
        let (world, plan) = (self.world, self.plan());
        let callee = site.direct.map(|(id, _)| &plan.module.globals[id]);
        let intrinsic = callee.and_then(|global| intrinsic_name(&global.name));
        let is_plain_event = intrinsic.is_some_and(|name| EVENT_INTRINSICS.contains(&name));
        match callee {
            Some(global)
                if global.function().is_some_and(|it| it.body.is_some()) && !global.linkage.is_interposable() =>
            {
                self.inexact(&format!("the body of @{} is not taken into account", global.name));
            }
            Some(global) if is_library_function(&global.name) && !global.name.contains("errno_location") => {
                self.inexact(&format!("the library function @{} is not modelled", global.name));
            }
            Some(global) if intrinsic.is_some() && !is_plain_event => {
                self.inexact(&format!("the effect of @{} is not modelled", global.name));
            }
            Some(_) => {}
            None if matches!(plan.body.values[event.instruction].operands[0], Operand::Local(_)) => {
                let is_plain = |side: Side, id: GlobalId| {
                    let global = &world.pair.plan(side).module.globals[id];
                    let fits = |it: &Function| {
                        let lists = it.param_attributes.iter().chain([&it.attributes, &it.result_attributes]);
                        it.body.is_none()
                            && it.signature == site.call.signature
                            && lists.flat_map(|it| it.iter()).count() == 0
                    };
                    global.function().is_some_and(fits) && !is_library_function(&global.name)
                };
                let is_at = |(number, named)| {
                    world.start_of(number, named).resize(site.callee.bits.width()).equals(&site.callee.bits)
                };
                let named =
                    Side::BOTH.into_iter().flat_map(|side| world.pair.objects.globals(side).map(move |id| (side, id)));
                // A lifted function names intrinsics of its own, which are no callees.
                let is_lifters = |side: Side, id| {
                    world.pair.lifted.is_some()
                        && intrinsic_name(&world.pair.plan(side).module.globals[id].name).is_some()
                };
                let special = named.filter(|&(side, id)| !is_plain(side, id) && !is_lifters(side, id));
                let is_known =
                    world.any(special.filter_map(|(side, id)| world.pair.objects.global(side, id)).map(is_at));
                self.inexact_if(&is_known, "what is known of the callee of an indirect call is not used");
            }
            None => self.inexact("inline assembly, and the callee of a mistyped call, are not modelled"),
        }
        if site
            .value_attributes()
            .any(|(at, attribute)| &*attribute.name == "byval" && effects.operands[at].by_value.is_none())
        {
            self.inexact("the copy that `byval` makes of a large object is not modelled");
        }
        if !site.call.bundles.is_empty() {
            self.inexact("operand bundles are only compared");
        }
        let is_limited = effects.shared != Effect::all() || effects.hidden != Effect::all();
        let comes_back = !effects.may_diverge || site.has("mustprogress") || plan.function.attributes.has("willreturn");
        let is_repeated = self.events.iter().any(|earlier| earlier.callee == event.callee);
        let mut uses = effects.operands.iter().map(|operand| operand.effect).chain([effects.shared]);
        event.doubt = match &world.pair.promises.limit_on_callees {
            _ if site.has("allockind") => Some("an allocation can be added or dropped".into()),
            _ if uses.any(|effect| effect == Effect::WRITE) => {
                Some("the callee cannot read all that it may write".into())
            }
            _ if is_limited && (comes_back || is_repeated) && !is_plain_event => {
                Some("a call with such limited effects can be moved or dropped".into())
            }
            limit => limit.clone(),
        };
    }

    fn call_with_effects(
        &mut self,
        site: &CallSite<'_, B::Word>,
        mut event: Event<B::Word>,
        effects: &Effects,
        mut reach: [Region<B::Word>; 2],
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
        if let Some(fresh) = self.fresh_object() {
            reach[1].objects.push(fresh);
        }
        let result = self.happen(event, effects, reach, &site.call.signature.result);
        self.state.running = self.state.running.and(&stops.not());
        result
    }

    fn fresh_object(&self) -> Option<B::Word> {
        let (number, _) = self.world.pair.objects.local(self.side, self.current()?)?;
        self.world.numbered(number).map(|_| self.world.object(number))
    }

    /// Applies `noalias` and `allocsize` to the result of an event.
    fn new_object(&mut self, site: &CallSite<'_, B::Word>, mut result: Lanes<B::Word>) -> Lanes<B::Word> {
        let (plan, Type::Ptr(space)) = (self.plan(), &site.call.signature.result) else { return result };
        let instruction = &plan.body.values[self.current().expect("a call is running")];
        if let Some(fresh) = self.fresh_object().filter(|_| returns_fresh_memory(plan, instruction)) {
            self.set_lifetime(&fresh, self.world.truth(true));
            result[0].object = Some(fresh);
        }
        if let Some(factors) = size_factors(plan, instruction) {
            let (size, is_too_large) = self.requested_size(site, &factors);
            let address = result[0].bits.resize(plan.module.layout.index_width(*space));
            let is_alive = self.access(result[0].provenance()).alive;
            let has_room =
                self.world.extent(result[0].provenance(), *space).contains_range(&address, &size).and(&is_alive);
            let holds = has_room.or(&address.equals_zero()).or(&is_too_large).and(&result[0].poison.not());
            self.undefined_if(holds.not(), Fault::NotDereferenceable);
        }
        result
    }
}

fn is_declared<W>(site: &CallSite<'_, W>, position: Option<usize>, attribute: &Attribute) -> bool {
    let declared = site.direct.and_then(|(_, function)| match position {
        None => Some(&function.attributes),
        Some(0) => Some(&function.result_attributes),
        Some(argument) => function.param_attributes.get(argument - 1),
    });
    declared.is_some_and(|declared| declared.iter().any(|other| other == attribute))
}
