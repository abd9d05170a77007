//! What both sides must do in the same order: calls of unknown functions, and instructions that are only compared.
//!
//! The n-th event of each side gets the same answer from the world.

use super::{
    Backend, Execution, Header, State, Unknown,
    escapes::Region,
    execution::CALL_WIDTH,
    memory::{Change, Lifetime},
};
use crate::analysis::{Effects, ObjectKind};
use lockstep_bits::Word;
use lockstep_ir::{
    Effect, Flags, Opcode, Piece, Type, Value,
    semantics::{Byte, Lane, Lanes, Machine, Unsupported, leaf_types},
};
use std::collections::BTreeMap;

/// Something that the callee must keep to, and that the model does not check.
pub(crate) struct Promise<W> {
    /// When it could be broken.
    pub matters: W,
    /// It is said of the callee, and not only of this call.
    pub is_declared: bool,
}

pub(crate) struct Event<W> {
    pub instruction: Value,
    /// Just before the call.
    pub state: State<W>,
    pub callee: Lane<W>,
    pub is_indirect: bool,
    pub arguments: Vec<(Type, Lanes<W>)>,
    /// The bytes of the `byval` arguments.
    pub copies: Vec<Vec<Byte<W>>>,
    /// The types, and how values are passed.
    pub convention: String,
    pub promises: BTreeMap<String, Promise<W>>,
    /// The memory on which the sides must agree.
    pub sees: Region<W>,
    /// Why a compiler might rightly drop, move or change it.
    pub doubt: Option<String>,
    /// When it unwinds to a landing pad of this function.
    pub caught: W,
    /// If it is no call, but the arrival at a loop; and the private objects that must then be alike too.
    pub header: Option<Header>,
    pub written_objects: Vec<u64>,
}

impl<W: Word> Event<W> {
    pub fn promise(&mut self, what: String) {
        self.promises.insert(what, Promise { matters: self.caught.truth(true), is_declared: false });
    }
}

impl<B: Backend> Execution<'_, '_, B> {
    /// An event of the running instruction, without a callee.
    pub(super) fn event(&self, convention: String, arguments: Vec<(Type, Lanes<B::Word>)>) -> Event<B::Word> {
        let never = self.world.truth(false);
        let (promises, header, written_objects, copies, doubt) = Default::default();
        Event {
            instruction: self.current().expect("an instruction is running"),
            state: self.state.clone(),
            callee: Lane::plain(never.clone()),
            is_indirect: false,
            arguments,
            copies,
            convention,
            promises,
            sees: Region::nothing(),
            doubt,
            caught: never,
            header,
            written_objects,
        }
    }

    pub(super) fn opaque_event(
        &mut self,
        mut description: String,
        mut operands: Vec<(Type, Lanes<B::Word>)>,
        result: &Type,
    ) -> Result<Lanes<B::Word>, Unsupported> {
        let instruction = &self.plan().body.values[self.current().expect("an instruction is running")];
        let effects = Effects::of(self.plan(), instruction);
        let objects: Vec<_> = operands.iter().map(|(_, lanes)| &lanes[..]).collect();
        let reach = self.hand_over(&effects, &objects);
        if let Some((text, operation)) = self.replace_by_outcome(&mut operands, result)? {
            description = description.replacen(text, &text.replacen(operation, "", 1), 1);
        }
        let types = Vec::from_iter(operands.iter().map(|(ty, _)| ty.clone()));
        let mut event = self.event(format!("{description} {types:?} {:?}", leaf_types(result)?), operands);
        let claims = [true, false].into_iter().filter_map(|is_write| self.claim(is_write));
        claims.flat_map(|claim| claim.made.clone()).for_each(|claim| event.promise(claim));
        self.inexact(&format!("`{}` is only compared, and its effect is not modelled", instruction.opcode.mnemonic()));
        // A volatile store may trap, and LLVM takes a volatile load not to.
        let may_stop = instruction.flags.contains(Flags::VOLATILE) && !matches!(instruction.opcode, Opcode::Load(_));
        let stops = self.world.unknown(Unknown::Stops, 1, std::slice::from_ref(&self.state.calls));
        let result = self.happen(event, &effects, reach, result);
        self.state.running = self.state.running.and(&stops.and(&self.world.truth(may_stop)).not());
        result
    }

    /// Makes the operand of an integer `atomicrmw` the value that it writes, and gives its first words and its operation.
    fn replace_by_outcome(
        &self,
        operands: &mut [(Type, Lanes<B::Word>)],
        result: &Type,
    ) -> Result<Option<(&str, &str)>, Unsupported> {
        let instruction = &self.plan().body.values[self.current().expect("an instruction is running")];
        let (Opcode::Other(other), [_, (Type::Int(_), operand)]) = (&instruction.opcode, operands) else {
            return Ok(None);
        };
        let (Some(Piece::Text(text)), "atomicrmw") = (other.pieces.first(), &*other.mnemonic) else { return Ok(None) };
        let name = text.split_whitespace().find(|&word| word != "volatile").unwrap_or_default();
        let (old, given) = (self.answer(result, &self.state.calls)?.remove(0), &operand[0].bits);
        let new = match name {
            "xchg" => given.clone(),
            "add" => old.bits.add(given),
            "sub" => old.bits.sub(given),
            "and" => old.bits.and(given),
            "or" => old.bits.or(given),
            "xor" => old.bits.xor(given),
            "max" | "umax" => old.bits.less(given, name == "max").ite(given, &old.bits),
            "min" | "umin" => old.bits.less(given, name == "min").ite(&old.bits, given),
            _ => return Ok(None),
        };
        operand[0] = Lane::new(new, operand[0].poison.or(&old.poison.and(&old.poison.truth(name != "xchg"))));
        Ok(Some((text, name)))
    }

    /// Lets the operands escape as `effects` says. Gives what the event can read, and what it can write.
    pub(super) fn hand_over(&mut self, effects: &Effects, operands: &[&[Lane<B::Word>]]) -> [Region<B::Word>; 2] {
        let world = self.world;
        let pointers = |wanted: &dyn Fn(crate::analysis::OperandUse) -> bool| {
            let chosen = operands.iter().zip(&effects.operands).filter(|(_, usage)| wanted(**usage));
            chosen.flat_map(|(lanes, _)| lanes.iter().filter_map(|lane| lane.object.clone())).collect::<Vec<_>>()
        };
        for object in pointers(&|usage| usage.is_captured) {
            self.state.escapes.release(world, &world.truth(true), &object);
        }
        self.state.escapes.look_into(world, &pointers(&|usage| !usage.effect.is_empty()));
        let mut escaped = self.state.escapes.escaped.clone();
        if self.is_tail_call() {
            let is_on_stack = |number| world.numbered(number).is_some_and(|object| object.kind == ObjectKind::Stack);
            let left = |(&number, escaped): (&u64, &B::Word)| escaped.and(&world.truth(!is_on_stack(number)));
            escaped = world.tracked.iter().zip(&*escaped).map(left).collect();
        }
        [Effect::READ, Effect::WRITE].map(|effect| Region {
            escaped: effects.shared.contains(effect).then(|| escaped.clone()),
            objects: pointers(&|usage| usage.effect.contains(effect) && usage.by_value.is_none()),
        })
    }

    pub(super) fn is_tail_call(&self) -> bool {
        self.current().is_some_and(|it| self.plan().body.values[it].flags.intersects(Flags::TAIL | Flags::MUSTTAIL))
    }

    pub(super) fn happen(
        &mut self,
        mut event: Event<B::Word>,
        effects: &Effects,
        [reads, writes]: [Region<B::Word>; 2],
        result: &Type,
    ) -> Result<Lanes<B::Word>, Unsupported> {
        if self.state.call_range.1 + 1 >= 1 << CALL_WIDTH {
            return Err(Unsupported(format!("more than {} calls on one path", self.state.call_range.1)));
        }
        // What it may write it may also leave as it is, and the caller sees everything if it unwinds.
        let escaped = self.state.escapes.escaped.clone();
        let leaves = effects.may_unwind && !self.plan().function.attributes.has("nounwind");
        event.sees = Region {
            escaped: reads.escaped.or(writes.escaped.clone()).or(leaves.then(|| escaped.clone())),
            objects: [reads.objects, writes.objects.clone()].concat(),
        };
        event.state = State { path: event.state.path.clone(), ..self.state.clone() };
        let (memory, number) = (&mut self.state.memory, self.state.calls.clone());
        if effects.may_free && !self.world.inputs.is_long {
            let all = effects.hidden.contains(Effect::WRITE).then(|| escaped.clone());
            let reach = Region { escaped: writes.escaped.clone().or(all), objects: writes.objects.clone() };
            let frees = Lifetime::Call { number: number.clone(), reach, spared: self.lasting.clone() };
            memory.lifetimes = self.memory.lifetimes.after(memory.lifetimes, frees);
        }
        let change = Change::Call {
            number: number.clone(),
            writes,
            escaped: event.sees.escaped.clone().unwrap_or(escaped),
            is_barrier: event.sees.escaped.is_some(),
            is_silent: !effects.anywhere().contains(Effect::WRITE),
        };
        memory.contents = self.memory.record(memory.contents, change);
        self.events.push(event);
        self.state.count_event();
        self.answer(result, &number)
    }

    fn answer(&self, ty: &Type, number: &B::Word) -> Result<Lanes<B::Word>, Unsupported> {
        let escaped = Some(&*self.state.escapes.escaped);
        self.world.unknown_value(ty, |lane, part| Unknown::Result { lane, part }, escaped, std::slice::from_ref(number))
    }
}
