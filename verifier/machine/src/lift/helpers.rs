//! The functions of the runtime library that a compiler calls in the place of an operation, by their meaning.

use super::{Lifter, emitter::Datum};
use crate::Fallible;
use lockstep_bits::{Bits, Op, Word};
use lockstep_codegen::{Passed, Placement};
use lockstep_targets::runtime::Helper;

impl<'g> Lifter<'_, 'g> {
    /// Gives whether it may return, or `None` if the name is no helper's.
    pub(super) fn call_helper(&mut self, name: &str) -> Fallible<Option<bool>> {
        let result = match (name, Helper::named(name)) {
            ("__stack_chk_fail", _) => {
                if self.canary.is_none() {
                    return Err("a stack protector with another guard than `__stack_chk_guard`".into());
                }
                self.require(self.number(0).truth(false), "the stack protector fails", true);
                return Ok(Some(false));
            }
            ("memcpy" | "memmove" | "memset", _) => self.move_bytes(name)?,
            (_, Some(helper)) => self.calculate(helper)?,
            (_, None) => return Ok(None),
        };
        self.clobber(0)?;
        // A narrow result is a signed `int`, or is held like one.
        let specified = result.resize_signed(self.job.program.extended_bits(result.width(), true));
        self.set_results(self.split(specified));
        Ok(Some(true))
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

    fn move_bytes(&mut self, name: &str) -> Fallible<Datum<'g>> {
        self.require_frame(true)?;
        let [to, from, len] = self.operands(&[self.word_bits; 3])?[..] else { unreachable!("three operands") };
        let (second, suffix) =
            if name == "memset" { (from.resize(8).operand(), "p0") } else { (self.pointer(from), "p0.p0") };
        let operands = vec![self.pointer(to), second, len.operand(), to.truth(false).operand()];
        self.intrinsic(&format!("llvm.{name}.{suffix}.i{}", self.word_bits), operands);
        Ok(to)
    }

    fn calculate(&mut self, helper: Helper) -> Fallible<Datum<'g>> {
        let widths = helper.operand_widths();
        let whole: Vec<_> = widths.iter().map(|&width| self.job.program.extended_bits(width, false)).collect();
        let mut operands = Vec::new();
        for (given, width) in self.operands(&whole)?.into_iter().zip(widths) {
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
        Ok(is_too_long.ite(&self.emitter.junk(result.width()), &result))
    }
}
