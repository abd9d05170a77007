//! The functions of the runtime library that a compiler calls in the place of an operation, by their meaning.

use super::{Lifter, emitter::Datum, state::Location};
use crate::Fallible;
use lockstep_bits::{Bits, Op, Word};
use lockstep_codegen::{Home, Passed, Placement, Routine, Run};
use lockstep_targets::runtime::Helper;

/// A copy of so many units may reach the words of the frame that are kept like registers.
const MAX_UNROLLED: u64 = 256;

impl<'g> Lifter<'_, 'g> {
    /// Gives whether it may return, or `None` if the name is no helper's.
    pub(super) fn call_helper(&mut self, name: &str) -> Fallible<Option<bool>> {
        let result = match (name, Helper::named(name)) {
            _ if self.platform.thread_function == Some(name) => return self.give_thread_pointer().map(|()| Some(true)),
            _ if let Some(routine) = (self.platform.routine)(name) => {
                return self.call_routine(routine).map(|()| Some(true));
            }
            ("__stack_chk_fail", _) => {
                if self.canary.is_none() {
                    return Err("a stack protector with another guard than `__stack_chk_guard`".into());
                }
                self.require(self.number(0).truth(false), "the stack protector fails", true);
                return Ok(Some(false));
            }
            ("memcpy" | "memmove" | "memset", _) => {
                let operands = self.operands(&[self.word_bits; 3])?;
                self.move_bytes(name, &operands, 1)?
            }
            (_, Some(helper)) if self.returns_in_memory(helper) => return self.calculate_in_memory(helper),
            (_, Some(helper)) => self.calculate_in_registers(helper)?,
            (_, None) => return Ok(None),
        };
        self.clobber(0)?;
        // A narrow result is a signed `int`, or is held like one.
        let specified = result.resize_signed(self.job.program.extended_bits(result.width(), true));
        self.set_results(self.split(specified));
        Ok(Some(true))
    }

    fn give_thread_pointer(&mut self) -> Fallible<()> {
        let others = self.job.program.backend().registers().arguments[1..].iter().map(|&it| Location::Register(it));
        let kept: Vec<_> = others.filter_map(|location| Some((location, *self.state.get(&location)?))).collect();
        self.clobber(0)?;
        self.state.extend(kept);
        self.set_results(vec![self.thread_pointer()]);
        Ok(())
    }

    fn call_routine(&mut self, routine: Routine) -> Fallible<()> {
        let (words, mut results) = (self.operands(&[self.word_bits; 3])?, Vec::new());
        match routine {
            Routine::Like(names) => {
                for helper in names.iter().map(|name| Helper::named(name).expect("a helper")) {
                    let result = self.calculate_in_registers(helper)?;
                    results.extend(self.split(result));
                }
            }
            Routine::Move { name, align } => drop(self.move_bytes(name, &words, align)?),
            Routine::LoadWord | Routine::StoreWord => {
                // The routine may use its own part of the stack first.
                self.require_frame(true)?;
                self.clobber(0)?;
                let places: Vec<_> = (0..self.word_len()).map(|at| words[0].add(&self.number(at))).collect();
                if matches!(routine, Routine::LoadWord) {
                    results.push(Datum::join(&Vec::from_iter(places.into_iter().map(|at| self.load_from(at, 1)))));
                } else {
                    places
                        .into_iter()
                        .zip(0..)
                        .for_each(|(at, index)| self.store_to(at, words[1].extract(8 * index, 8)));
                }
            }
            Routine::Fill { takes_byte, align } => {
                let byte = if takes_byte { words[2] } else { self.number(0) };
                self.move_bytes("memset", &[words[0], byte, words[1]], align)?;
            }
        }
        self.clobber(0)?;
        self.set_results(results);
        Ok(())
    }

    fn operands(&mut self, widths: &[u32]) -> Fallible<Vec<Datum<'g>>> {
        let passed =
            widths.iter().map(|width| Passed { words: width.div_ceil(self.word_bits) as usize, ..Passed::default() });
        let placements = self.job.program.backend().assign(&passed.collect::<Vec<_>>()).placements;
        let operand = |(placement, &width): (Placement, &u32)| {
            let Placement::Words(homes) = placement else { return Err("a helper whose operands are in memory".into()) };
            let words: Vec<_> = homes.iter().map(|&home| self.argument_word(home)).collect::<Fallible<_>>()?;
            Ok(Datum::join(&words).resize(width))
        };
        placements.into_iter().zip(widths).map(operand).collect()
    }

    fn move_bytes(&mut self, name: &str, operands: &[Datum<'g>], align: u64) -> Fallible<Datum<'g>> {
        self.require_frame(true)?;
        let &[to, from, len] = operands else { unreachable!("three operands") };
        for pointer in if name == "memset" { &operands[..1] } else { &operands[..2] } {
            let is_aligned = pointer.and(&self.number(-(align as i64))).equals(pointer).or(&len.equals_zero());
            self.require(is_aligned, "a helper is given a pointer that is not aligned as it asks", false);
        }
        self.change_bytes(name, to, if name == "memset" { from.resize(8) } else { from }, len);
        Ok(to)
    }

    fn change_bytes(&mut self, name: &str, to: Datum<'g>, from: Datum<'g>, len: Datum<'g>) {
        let (second, suffix) = if name == "memset" { (from.operand(), "p0") } else { (self.pointer(from), "p0.p0") };
        let operands = vec![self.pointer(to), second, len.operand(), to.truth(false).operand()];
        self.intrinsic(&format!("llvm.{name}.{suffix}.i{}", self.word_bits), operands);
    }

    /// A string instruction, where it does what `memset` or `memmove` does.
    pub(super) fn store_run(&mut self, to: Datum<'g>, run: Run<Datum<'g>>, count: Datum<'g>) {
        if let (&Run::Copy { from, unit }, Some(count @ ..=MAX_UNROLLED)) = (&run, count.known().and_then(Bits::to_u64))
            && (self.is_cell(to) || self.is_cell(from))
        {
            for offset in (0..count as i64).map(|index| to.number(index * i64::from(unit))) {
                let value = self.load_from(from.add(&offset), unit.into());
                self.store_to(to.add(&offset), value);
            }
            return;
        }
        let len = count.mul(&count.number(run.unit().into()));
        let is_short = count.ule(&count.number(-1).udiv(&count.number(run.unit().into())));
        self.require(is_short, "a string instruction goes all around memory", true);
        let has_objects = to.truth(self.lowest_released(self.red_zone()).is_none());
        self.require(has_objects, "a string instruction runs while the frame's objects are given up", false);
        match run {
            Run::Fill(value) => {
                let is_even = Datum::join(&vec![value.resize(8); run.unit().into()]).equals(&value);
                self.require(is_even, "a string instruction stores bytes that differ", false);
                self.change_bytes("memset", to, value.resize(8), len);
            }
            Run::Copy { from, .. } => {
                let is_forward = to.equals(&from).or(&len.ule(&to.sub(&from)));
                self.require(is_forward, "a string instruction reads what it has written", false);
                self.change_bytes("memmove", to, from, len);
            }
        }
    }

    /// Such a helper takes the address of its result, and then that of a copy of each wide operand.
    fn returns_in_memory(&self, helper: Helper) -> bool {
        helper.width > self.word_bits && self.platform.wide_in_memory
    }

    fn calculate_in_memory(&mut self, helper: Helper) -> Fallible<Option<bool>> {
        if helper.operand_widths().len() == 1 {
            return Err("a helper whose operands are in memory".into());
        }
        let (mut buffers, mut operands) = (vec![(self.buffer_in(Home::Register(0))?, helper.width)], Vec::new());
        for (home, width) in (1..).map(Home::Register).zip(self.given_widths(helper)) {
            operands.push(if width > self.word_bits {
                buffers.push((self.buffer_in(home)?, width));
                self.load_wide(buffers[buffers.len() - 1].0, 0, width)
            } else {
                self.argument_word(home)?.resize(width)
            });
        }
        self.require_apart(&buffers);
        let result = self.calculate(helper, operands);
        self.clobber(0)?;
        buffers[1..].iter().for_each(|&(copy, width)| self.store_wide(copy, 0, self.emitter.junk(width)));
        self.store_wide(buffers[0].0, 0, result);
        Ok(Some(true))
    }

    fn calculate_in_registers(&mut self, helper: Helper) -> Fallible<Datum<'g>> {
        let operands = self.operands(&self.given_widths(helper))?;
        Ok(self.calculate(helper, operands))
    }

    fn given_widths(&self, helper: Helper) -> Vec<u32> {
        helper.operand_widths().iter().map(|&width| self.job.program.extended_bits(width, false)).collect()
    }

    fn calculate(&mut self, helper: Helper, given: Vec<Datum<'g>>) -> Datum<'g> {
        let mut operands = Vec::new();
        for (given, width) in given.into_iter().zip(helper.operand_widths()) {
            let (operand, is_amount) = (given.resize(width), helper.is_shift() && !operands.is_empty());
            // LLVM leaves the upper bits of a shift's amount as they are.
            let is_extended = given.truth(is_amount).or(&operand.resize_signed(given.width()).equals(&given));
            self.require(is_extended, "an operand of a helper is not sign-extended", false);
            operands.push(operand);
        }
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let is_defined = match helper.op {
            Op::UDiv | Op::URem | Op::LeadingZeros | Op::TrailingZeros => b.equals_zero().not(),
            Op::SDiv | Op::SRem => {
                let overflows = a.equals(&a.constant(Bits::signed_min(a.width()))).and(&b.equals(&b.number(-1)));
                b.equals_zero().or(&overflows).not()
            }
            _ => a.truth(true),
        };
        self.require(
            is_defined,
            "a helper is called on operands for which it is undefined",
            helper.operand_widths().len() > 1,
        );
        let result = helper.apply(&operands);
        // A shift that is too long does not trap, but gives anything.
        let is_too_long = a.truth(helper.is_shift()).and(&b.number(a.width().into()).ule(&b));
        is_too_long.ite(&self.emitter.junk(result.width()), &result)
    }
}
