//! Lifting instructions up to the end of a block.

use super::{
    Lifter,
    emitter::{Base, Datum, Located},
    state::Location,
};
use crate::{Fallible, symbols::Origin};
use lockstep_bits::{Op, Word};
use lockstep_codegen::{Control, Inst, Processor, Run, Stop, relocatable::Place};
use lockstep_ir::{ConstantKind, Instruction, Opcode, Type, Value};
use lockstep_refine::Breach;

/// A block may start inside an instruction, after its guards. Its leader then has their outcomes from this bit up.
const OUTCOMES: u32 = 48;

impl<'g> Processor for Lifter<'_, 'g> {
    type Word = Datum<'g>;

    fn register(&mut self, number: u8) -> Datum<'g> {
        self.read(Location::Register(number))
    }

    fn set_register(&mut self, number: u8, value: Datum<'g>) {
        if number == self.job.program.backend().registers().stack {
            self.move_stack(value);
        }
        // A trace shows the result, and not the flags.
        self.written = Some(value).filter(|it| it.width() > 1).or(self.written);
        self.state.insert(Location::Register(number), value);
    }

    fn load(&mut self, address: &Datum<'g>, len: u8) -> Datum<'g> {
        self.load_from(*address, len.into())
    }

    fn load_if(&mut self, condition: &Datum<'g>, address: &Datum<'g>, len: u8) -> Datum<'g> {
        if self.volatile_place(*address, len.into()).is_some() {
            self.require(*condition, "a volatile load depends on a condition", true);
        }
        self.load(address, len)
    }

    fn store(&mut self, address: &Datum<'g>, value: &Datum<'g>) {
        self.store_to(*address, *value);
    }

    fn repeat(&mut self, to: &Datum<'g>, run: Run<Datum<'g>>, count: &Datum<'g>) {
        self.store_run(*to, run, *count);
    }

    fn arbitrary(&mut self, width: u32) -> Datum<'g> {
        self.emitter.junk(width)
    }

    fn fault_if(&mut self, condition: &Datum<'g>, what: &str) {
        self.require(condition.not(), what, true);
    }
}

impl<'g> Lifter<'_, 'g> {
    /// Gives the successors.
    pub(super) fn run_block(&mut self, leader: u64) -> Fallible<Vec<u64>> {
        let (job, program, start) = (self.job, self.job.program, leader % (1 << OUTCOMES));
        if let Some(&target) = self.departures.get(&leader) {
            self.emitter.offset.set(Some(start));
            return Ok(self.follow(Control::Jump(target), leader, start)?.unwrap_or_default());
        }
        let (mut offset, mut passed) = (start, self.guarded.get(&leader).cloned());
        loop {
            if !job.code.contains(&offset) && !program.is_outlined(Place { section: job.section, offset }) {
                return Ok(self.dead_end("the code runs past its end", false));
            } else if offset != start && self.shape.leaders.contains(&offset) {
                return Ok(self.end_block(Opcode::Br, Vec::new(), &[offset]));
            }
            job.budget.check();
            self.emitter.offset.set(Some(offset));
            let place = Place { section: job.section, offset };
            let located = |what: &str| format!("{what} at `{}`", program.disassemble(place, job.code.start).0);
            let (inst, len) = program.backend().decode(&program.object.sections[job.section].bytes[offset as usize..]);
            let inst = passed.take().or(inst).ok_or_else(|| located("an instruction without a model"))?;
            let (pc, next) = (self.code_address(offset), offset + len as u64);
            let patches = self.patches(place, len as u64).map_err(|what| located(&what))?;
            self.written = None;
            let control = match program.target.execute(self, &pc, &inst, &patches) {
                Ok(control) => control,
                Err(Stop::Trap) => {
                    let trap = self.intrinsic("llvm.trap", Vec::new());
                    self.notes.breaches.insert(trap, Breach { what: "a trap".into(), is_fault: true });
                    return Ok(self.dead_end("the code goes on after a trap", false));
                }
                Err(Stop::SystemCall) => return Err(located("a system call")),
                Err(Stop::Illegal) => {
                    return Err(located("an instruction that does not suit its relocation or its place"));
                }
            };
            match self
                .follow(control, if offset == start { leader } else { offset }, next)
                .map_err(|what| located(&what))?
            {
                Some(successors) => return Ok(successors),
                None => offset = next,
            }
        }
    }

    /// The leader of the block in which `inst` runs after one more guard.
    fn after_guard(&mut self, leader: u64, holds: bool, inst: &Inst) -> Fallible<u64> {
        let inner = after_outcome(leader, holds);
        match self.guarded.insert(inner, inst.clone()) {
            Some(other) if other != *inst => Err("an instruction that is guarded in two ways".into()),
            _ => Ok(inner),
        }
    }

    /// Gives the successors, if the block ends. `here` is the leader that the instruction would have.
    fn follow(&mut self, control: Control<Datum<'g>>, here: u64, next: u64) -> Fallible<Option<Vec<u64>>> {
        Ok(Some(match control {
            Control::Next => {
                self.show(self.written);
                return Ok(None);
            }
            Control::Call(target) => {
                self.show(None);
                let pushed = self.stack_offset()?;
                self.take_return_address();
                // The return address is no part of this function's frame.
                if self.frame.lowest == pushed {
                    self.frame.lowest = self.stack_offset()?;
                }
                match self.call(target, false)? {
                    true => return Ok(None),
                    false => self.dead_end("a callee returns where the source's cannot", false),
                }
            }
            Control::Branch { condition, target } => {
                let taken = self.inner_label(target).unwrap_or_else(|| {
                    self.departures.insert(after_outcome(here, true), target);
                    after_outcome(here, true)
                });
                self.show(Some(condition));
                self.end_block(Opcode::Br, vec![condition.operand()], &[taken, next])
            }
            Control::Guarded { condition, inst } => {
                let passed = self.after_guard(here, true, &inst)?;
                self.show(Some(condition));
                self.end_block(Opcode::Br, vec![condition.operand()], &[passed, next])
            }
            Control::Either { condition, insts } => {
                let both = [self.after_guard(here, true, &insts[0])?, self.after_guard(here, false, &insts[1])?];
                self.show(Some(condition));
                self.end_block(Opcode::Br, vec![condition.operand()], &both)
            }
            Control::Jump(target) | Control::Return(target) if let Some(successors) = self.jump_within(target) => {
                successors
            }
            Control::Jump(target) if let Some(successors) = self.jump_into_run(target, next) => successors,
            Control::Return(target) => self.leave(target)?,
            Control::Jump(target) if target == self.bases[&Base::Return] => self.leave(target)?,
            Control::Jump(target) => self.tail_call(target)?,
        }))
    }

    /// What starts where this function ends may be a callee, or the label of a block that is never reached.
    fn inner_label(&self, target: Datum<'g>) -> Option<u64> {
        let tag = self.platform.code_tag as i64;
        let is_callee =
            |offset: u64| match self.job.program.as_global((Origin::Code(self.job.section), offset as i64 + tag)) {
                (Origin::Global(id), _) => offset == self.job.code.end && self.job.callees.contains_key(&Some(id)),
                _ => false,
            };
        self.label(target).filter(|&label| !is_callee(label))
    }

    fn jump_within(&mut self, target: Datum<'g>) -> Option<Vec<u64>> {
        let (Located { base, offset, index }, tag) = (self.emitter.locate(target.term)?, self.platform.code_tag as i64);
        if let Some(label) = self.inner_label(target) {
            self.show(None);
            return Some(self.end_block(Opcode::Br, Vec::new(), &[label]));
        }
        if let Some(successors) = self.jump_by_distance(target) {
            return Some(successors);
        }
        let is_table_entry = base == Base::Symbol(Origin::Code(self.job.section)) && offset == tag;
        let (choice, labels) = self.choices.get(&index.filter(|_| is_table_entry)?)?.clone();
        let cases = labels[1..].iter().map(|&label| self.number(label as i64).operand());
        let operands = [choice.operand()].into_iter().chain(cases).collect();
        self.show(None);
        Some(self.end_block(Opcode::Switch, operands, &labels))
    }

    /// A jump by a variable distance to one of the like instructions that follow it, which serve as a table.
    fn jump_into_run(&mut self, target: Datum<'g>, first: u64) -> Option<Vec<u64>> {
        let (job, located) = (self.job, self.emitter.locate(target.term)?);
        located.index.filter(|_| located.base == Base::Symbol(Origin::Code(job.section)) && first < job.code.end)?;
        let shape = |offset: u64| {
            let bytes = &job.program.object.sections[job.section].bytes[offset as usize..];
            let (inst, len) = job.program.backend().decode(bytes);
            Some((inst?.row, len))
        };
        let entry @ (_, len) = shape(first)?;
        let labels: Vec<_> = (first..job.code.end).step_by(len).take_while(|&at| shape(at) == Some(entry)).collect();
        let distance = target.sub(&self.code_address(first));
        let is_entry = distance.urem(&self.number(len as i64)).equals_zero();
        let is_inside = distance.ult(&self.number((labels.len() * len) as i64));
        self.require(is_inside.and(&is_entry), "a jump is not seen to stay in its table", false);
        let cases = labels[1..].iter().map(|&label| self.number((label - first) as i64).operand());
        let operands = [distance.operand()].into_iter().chain(cases).collect();
        self.show(None);
        Some(self.end_block(Opcode::Switch, operands, &labels))
    }

    /// The offset that a pointer to code has in the section, if it is in this function, just past it, or outlined.
    pub(super) fn label(&self, address: Datum<'g>) -> Option<u64> {
        self.label_at(address.term)
    }

    pub(super) fn label_at(&self, address: lockstep_smt::Term<'g>) -> Option<u64> {
        let Located { base, offset, index: None } = self.emitter.locate(address)? else { return None };
        let (code, offset) = (&self.job.code, u64::try_from(offset).ok()?.checked_sub(self.platform.code_tag)?);
        let is_aligned = offset.is_multiple_of(self.job.program.backend().code_alignment());
        (base == Base::Symbol(Origin::Code(self.job.section))
            && ((code.start..=code.end).contains(&offset)
                || self.job.program.is_outlined(Place { section: self.job.section, offset }))
            && is_aligned)
            .then_some(offset)
    }

    /// Adds a step to the trace of a counterexample.
    pub(super) fn show(&mut self, shown: Option<Datum<'g>>) -> Value {
        let value = self.emitter.push(shown.map_or_else(blank_step, |datum| {
            let (copy, ty) = (Op::Extract { low: 0, width: datum.width() }, Type::Int(datum.width()));
            Instruction::new(Opcode::Primitive(copy), ty, vec![datum.operand()])
        }));
        self.notes.steps.insert(value);
        value
    }
}

/// The leader of the block that follows a test within an instruction.
fn after_outcome(leader: u64, holds: bool) -> u64 {
    leader + (((leader >> OUTCOMES) + 1 + u64::from(holds)) << OUTCOMES)
}

/// A step that shows no value.
pub(super) fn blank_step() -> Instruction {
    let nothing = Type::Array(lockstep_ir::ArrayType { element: Type::BOOL, len: 0 }.into());
    Instruction::new(Opcode::Freeze, nothing.clone(), vec![ConstantKind::Zero.of(&nothing).into()])
}
