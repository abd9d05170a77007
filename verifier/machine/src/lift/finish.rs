//! Dropping what nothing needs, and seeing whether what is left has a model.

use super::{Lifter, Lifting, emitter::Base, step::blank_step};
use crate::{Fallible, placement::Use, symbols::Origin};
use cranelift_entity::EntitySet;
use lockstep_codegen::relocatable::Place;
use lockstep_ir::{Body, Opcode, Value};
use lockstep_refine::Anchored;
use rustc_hash::FxHashMap;
use std::rc::Rc;

impl Lifter<'_, '_> {
    pub(super) fn finish(mut self) -> Fallible<Lifting> {
        if let Some(obstacle) = self.obstacle {
            return Err(obstacle);
        }
        let (job, program, mut body) = (self.job, self.job.program, self.emitter.body.take());
        let addresses = self.emitter.addresses.take();
        for &(value, base, offset) in &addresses {
            if let Base::Symbol(origin @ Origin::Code(_)) = base
                && let (Origin::Global(id), _) = program.as_global((origin, offset))
            {
                body.values[value] = self.address_of(id);
            }
        }
        let live = self.live_values(&body);
        if self.table_entries().any(|entry| live.contains(entry)) {
            self.notes.doubt = Some("the code computes with an entry of a jump table".into());
        }
        let anchored = self.notes.anchors.iter().map(|anchor| anchor.object);
        let mut globals: Vec<_> =
            anchored.filter_map(|it| if let Anchored::Global(id) = it { Some(id) } else { None }).collect();
        for (value, base, offset) in addresses.into_iter().filter(|(value, ..)| live.contains(*value)) {
            let is_named = body.values[value].opcode != Opcode::Freeze;
            match base {
                Base::Area(area) => {
                    self.notes.doubt = Some("the code computes with an address in its frame".into());
                    self.frame.uses.extend((area == 0 && offset != 0).then_some(((offset, Use::Taken), 1)));
                }
                Base::Symbol(Origin::Global(id)) => globals.push(id),
                Base::Symbol(Origin::Pool(_)) if is_named => {
                    self.notes.doubt = Some("the code has the address of data that the module does not".into());
                }
                Base::Symbol(Origin::Code(_)) if is_named => {}
                Base::Symbol(Origin::Foreign(symbol)) => {
                    return Err(format!(
                        "the symbol `{}`, which is not in the module",
                        program.object.symbols[symbol].name
                    ));
                }
                // The base of a jump table cancels out of what is read from it.
                Base::Return | Base::Symbol(Origin::Pool(_)) => {}
                Base::Symbol(_) | Base::Slot(..) => {
                    self.notes.doubt = Some("the code computes with the address of a label or a table".into());
                }
            }
        }

        let (offsets, mut texts) = (self.emitter.offsets.borrow(), FxHashMap::<u64, Rc<str>>::default());
        for data in body.blocks.values_mut() {
            data.instructions.retain(|&value| live.contains(value) || self.notes.steps.contains(&value));
            for &value in &data.instructions {
                if body.values[value].locals().any(|operand| !live.contains(operand)) {
                    body.values[value] = blank_step();
                }
                if let Some(offset) = offsets[value] {
                    let text = || program.disassemble(Place { section: job.section, offset }, job.code.start).0.into();
                    self.notes.instructions.insert(value, texts.entry(offset).or_insert_with(text).clone());
                }
            }
        }
        let Self { notes, frame, strays, inputs, .. } = self;
        Ok(Lifting { body, notes, frame, strays, inputs, globals })
    }

    /// A load is needed even if its value is not, since it may fault.
    fn live_values(&self, body: &Body) -> EntitySet<Value> {
        let acts = |opcode: &Opcode| {
            opcode.is_terminator()
                || matches!(opcode, Opcode::Load(_) | Opcode::Store(_) | Opcode::Call(_) | Opcode::Alloca { .. })
        };
        let mut pending: Vec<_> =
            body.instructions().filter(|(_, it)| acts(&it.opcode)).map(|(value, _)| value).collect();
        pending.extend(&body.params);
        // The code may read these through a neighbour's address, and sees a constant only if it names it.
        for anchored in self.notes.anchors.iter().flat_map(|it| [it.object, it.base]) {
            let Anchored::Global(id) = anchored else { continue };
            pending.extend(self.bases.get(&Base::Symbol(Origin::Global(id))).and_then(|address| address.value));
        }
        let mut live = EntitySet::new();
        while let Some(value) = pending.pop() {
            if live.insert(value) {
                pending.extend(body.values[value].locals());
            }
        }
        live
    }
}
