//! Calls and tail calls: what the callee is given, and what is left of the registers after it.

use super::{
    Lifter,
    emitter::{Base, Datum, Located},
    state::Location,
};
use crate::{
    Fallible,
    callees::{Callee, Part},
    function::redeclare,
    placement::Use,
    symbols::Origin,
};
use lockstep_bits::Word;
use lockstep_codegen::Home;
use lockstep_ir::{GlobalId, Instruction, Opcode};
use lockstep_targets::runtime::Helper;

impl<'g> Lifter<'_, 'g> {
    pub(super) fn tail_call(&mut self, target: Datum<'g>) -> Fallible<Vec<u64>> {
        let is_direct = matches!(self.emitter.locate(target.term), Some(Located { index: None, .. }));
        if !is_direct && !self.job.callees.contains_key(&None) {
            return Err("a jump whose targets are not known".into());
        } else if !is_direct && !self.choices.is_empty() {
            self.notes.doubt = Some("a jump is taken for a call, but may go through a table".into());
        }
        let link = self.take_return_address();
        self.require_restored(link);
        self.show(None);
        Ok(if self.call(target, true)? {
            self.return_result()
        } else {
            self.dead_end("a callee returns where the source's cannot", false)
        })
    }

    /// Gives whether the callee may return.
    pub(super) fn call(&mut self, target: Datum<'g>, is_tail: bool) -> Fallible<bool> {
        let (program, backend) = (self.job.program, self.job.program.backend());
        self.frame.has_calls |= !is_tail;
        for &(number, on_entry) in self.preserved.clone().iter().filter(|it| backend.registers().fixed.contains(&it.0))
        {
            let holds = self.read(Location::Register(number)).equals(&on_entry);
            self.require(holds, &format!("{} is changed", backend.register_names()[usize::from(number)]), true);
        }
        let named = match self.emitter.locate(target.term) {
            Some(Located { base: Base::Symbol(origin), offset, index: None }) => {
                Some(program.as_global((origin, offset)))
            }
            _ => None,
        };
        // The function that gives the thread pointer needs no stack, and LLVM does not align it for that.
        let needs_no_stack = matches!(named, Some((Origin::Foreign(symbol), 0))
            if self.platform.thread_function == Some(&program.object.symbols[symbol].name));
        let is_aligned = self.stack_offset()? % backend.stack_alignment() as i64 == 0 || needs_no_stack;
        self.require(target.truth(is_aligned), "the stack pointer is misaligned at a call", true);
        let key = match named {
            Some((Origin::Global(id), 0)) if self.job.callees.contains_key(&Some(id)) || id == self.job.id => Some(id),
            Some((Origin::Global(id), 0)) => match self.call_helper(&program.module.globals[id].name)? {
                Some(returns) => return Ok(returns),
                None => Some(id),
            },
            Some((Origin::Foreign(symbol), 0)) => {
                let name = &program.object.symbols[symbol].name;
                return self
                    .call_helper(name)?
                    .ok_or_else(|| format!("a call of `{name}`, which the module does not declare,"));
            }
            Some(_) => return Err("a call of something other than a function".into()),
            None => None,
        };
        let stranger = Callee::without_calls();
        let callee = self.job.callees.get(&key).unwrap_or(&stranger);
        if !(is_tail && callee.is_always_tail) {
            self.require_frame(self.regions.iter().any(|it| it.object.is_some()))?;
        }
        self.call_declared(key, callee, target, is_tail)?;
        Ok(!callee.never_returns)
    }

    /// A callee may overwrite each object that lies below the stack pointer.
    pub(super) fn require_frame(&self, matters: bool) -> Fallible<()> {
        let is_exposed = matters && self.lowest_released(0).is_some();
        if is_exposed { Err("a call while the frame's objects are given up".into()) } else { Ok(()) }
    }

    fn call_declared(
        &mut self,
        key: Option<GlobalId>,
        callee: &Callee,
        target: Datum<'g>,
        is_tail: bool,
    ) -> Fallible<()> {
        let mut operands = vec![key.map_or_else(|| self.bare_pointer(target), |id| self.module.address_of(id))];
        let (mut homes, mut copies) = (Vec::new(), Vec::new());
        let stack_len =
            if callee.parts.contains(&Part::StackLen) { self.guess_stack_len(callee)? } else { callee.stack_len };
        for &part in &callee.parts {
            let (bits, name) = match part {
                Part::Bits { home, low, width } => {
                    let (word, name) = (self.argument_word(home)?, self.name_of(home));
                    if let Some(offset) = self.frame_offset(word) {
                        *self.frame.uses.entry((offset, Use::Passed(key, home))).or_default() += i64::from(low == 0);
                    }
                    let is_whole = width == self.word_bits;
                    (
                        word.extract(low, width),
                        if is_whole { name } else { format!("{name}[{}:{low}]", low + width - 1) },
                    )
                }
                Part::StackLen => (self.number(stack_len as i64).resize(part.width()), "bytes on the stack".into()),
                Part::Copy { home, width } => {
                    let (buffer, offset) = (self.buffer_in(home)?, self.job.program.backend().offset_in_copy(width));
                    copies.push((buffer, 8 * offset as u32 + width));
                    (self.load_wide(buffer, offset, width), format!("*{}", self.name_of(home)))
                }
            };
            operands.push(bits.operand());
            homes.push(name);
        }
        if let Some((number, bound)) =
            self.platform.variadic_bound.filter(|_| callee.sites.iter().any(|it| it.1.is_variadic))
        {
            let count = self.read(Location::Register(number)).resize(8);
            let what = "a variadic callee is not told how many vector registers it gets";
            let is_always = callee.sites.iter().all(|(_, it)| it.is_variadic);
            self.require(count.ule(&count.number(bound.into())), what, is_always);
        }
        let returned_address = callee.returned_address.map(|home| self.argument_word(home)).transpose()?;
        let buffer = callee.result.address.map(|home| self.buffer_in(home)).transpose()?;
        let result_width = 8 * self.module.layout.store_size(&callee.result.ty).unwrap_or(0) as u32;
        self.require_apart(&[&copies[..], Vec::from_iter(buffer.map(|it| (it, result_width))).as_slice()].concat());
        let call =
            self.emitter.push(Instruction::new(Opcode::Call(callee.call().into()), callee.result.ty.clone(), operands));
        self.notes.homes.insert(call, homes);
        if callee.sites.is_empty() {
            key.iter().for_each(|&id| redeclare(self.module, id, callee));
        }
        if key.is_some_and(|id| Helper::named(&self.module.globals[id].name).is_some()) {
            self.notes
                .doubts
                .insert(call, "a helper that the source calls by name may also stand for an operation".into());
        }
        if callee.parts.contains(&Part::StackLen) {
            self.notes.doubts.insert(call, "how many arguments a call has on the stack is only guessed".into());
        }
        // Which callee the source has at this place is not known, and so neither is how its arguments are passed.
        if callee.sites.is_empty() && (key.is_none() || self.job.callees.contains_key(&None)) {
            self.notes.doubts.insert(call, "a call is direct on one side and may be indirect on the other".into());
        }

        // Where a tail call has no room for arguments they hold junk, so the source's call has none there.
        self.clobber(if is_tail { stack_len.min(self.job.interface.stack_len) } else { stack_len })?;
        copies
            .into_iter()
            .for_each(|(buffer, width)| self.store_wide(buffer, 0, self.emitter.junk(width.next_multiple_of(8))));
        let values: Vec<_> =
            callee.result.scalars.iter().map(|scalar| (self.scalar_of(call, scalar), scalar)).collect();
        match buffer {
            Some(buffer) => {
                self.store_wide(buffer, 0, self.emitter.junk(result_width));
                values.into_iter().for_each(|(value, scalar)| self.store_wide(buffer, scalar.offset, value));
            }
            None => {
                self.set_results(values.into_iter().flat_map(|(value, scalar)| self.words(value, scalar)).collect())
            }
        }
        self.set_results(Vec::from_iter(returned_address));
        Ok(())
    }

    /// The most that a call of the source has, and that the code has stored since its last call.
    fn guess_stack_len(&self, callee: &Callee) -> Fallible<u64> {
        let (start, lens) = (self.stack_offset()?, callee.sites.iter().map(|(_, it)| it.stack_len));
        let is_stored = |&len: &u64| {
            (start..start + len as i64)
                .step_by(self.word_len() as usize)
                .all(|at| self.stored.contains(&at) && !self.frame.saves.contains(&at))
        };
        Ok(lens.clone().filter(is_stored).max().or(lens.min()).unwrap_or(0))
    }

    /// A word that may be no argument of this call, and so may lie anywhere.
    pub(super) fn argument_word(&mut self, home: Home) -> Fallible<Datum<'g>> {
        Ok(match home {
            Home::Register(position) => self.read(Location::Register(self.job.program.argument_register(position))),
            Home::Stack(offset) => {
                let offset = self.stack_offset()? + offset as i64;
                let is_in_region =
                    self.regions.iter().any(|it| it.bytes.start < offset + self.word_len() && offset < it.bytes.end);
                if is_in_region { self.emitter.junk(self.word_bits) } else { self.read(Location::Cell(0, offset)) }
            }
        })
    }

    pub(super) fn buffer_in(&mut self, home: Home) -> Fallible<Datum<'g>> {
        let address = self.argument_word(home)?;
        let is_own =
            matches!(self.emitter.locate(address.term), Some(Located { base: Base::Area(_), index: None, .. }));
        is_own.then_some(address).ok_or_else(|| "a wide value that is passed outside the frame".into())
    }

    /// The callee may write each of these buffers, of so many bits, while it reads another.
    pub(super) fn require_apart(&mut self, buffers: &[(Datum<'g>, u32)]) {
        for (index, &(start, width)) in buffers.iter().enumerate() {
            let starts_in_it = |(other, (inner, _)): (usize, &(Datum<'g>, u32))| {
                other != index
                    && inner.term.sub(&start.term).ult(&start.term.number(width.div_ceil(8).into())).is_true()
            };
            let is_apart = !buffers.iter().enumerate().any(starts_in_it);
            self.require(start.truth(is_apart), "two values that are passed in memory overlap", true);
        }
    }

    /// The callee may change the registers that it need not save, its arguments on the stack, and all below them.
    pub(super) fn clobber(&mut self, stack_len: u64) -> Fallible<()> {
        let (start, stack_len) = (self.stack_offset()?, stack_len.max(self.platform.save_area));
        let arguments = start..start + stack_len as i64;
        let is_apart = |region: &crate::placement::Region| {
            region.bytes.end <= arguments.start || arguments.end <= region.bytes.start
        };
        if stack_len > 0 && !(self.regions.iter().all(is_apart) && arguments.end <= self.areas[0].end) {
            return Err("arguments on the stack that are not seen to have room".into());
        }
        if self.platform.red_zone > 0 && self.lowest_released(0).is_some() {
            self.state.insert(Location::Released, self.number(0).truth(true));
        }
        self.state.retain(|location, _| match *location {
            Location::Register(number) => self.preserved.iter().any(|(kept, _)| *kept == number),
            Location::Cell(area, offset) => area != 0 || offset >= arguments.end,
            Location::Released => true,
        });
        self.stored.clear();
        self.reset_mode();
        Ok(())
    }

    pub(super) fn set_results(&mut self, words: Vec<Datum<'g>>) {
        let registers = self.job.program.backend().registers().results.iter();
        self.state.extend(registers.map(|&number| Location::Register(number)).zip(words));
    }
}
