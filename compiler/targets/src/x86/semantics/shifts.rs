//! Shifts and rotations. A count of zero changes no flag, and overflow is defined only for a count of one.

use super::{
    super::registers::{ADJUST, CARRY, OVERFLOW, PARITY, SIGN, ZERO},
    Step,
    flags::parity,
};
use lockstep_bits::{Op, Word};
use lockstep_codegen::{Conditions, Processor};

/// `value` shifted by less than its width, with bits of `filler` coming in.
fn funnel<W: Word>(value: &W, filler: &W, count: &W, is_left: bool) -> W {
    let rest = count.number(value.width().into()).sub(count);
    if is_left { value.shl(count).or(&filler.lshr(&rest)) } else { filler.shl(&rest).or(&value.lshr(count)) }
}

/// The last bit that leaves.
fn shifted_out<W: Word>(op: Op, value: &W, count: &W) -> W {
    let almost = W::apply(op, &[value, &count.sub(&count.number(1))]);
    if op == Op::Shl { almost.sign() } else { almost.extract(0, 1) }
}

impl<P: Processor> Step<'_, P> {
    /// Only five bits count, or six for 64-bit operands.
    fn shift_count(&mut self, position: u32) -> P::Word {
        let width = self.width(0);
        self.read(position).resize(if width == 64 { 6 } else { 5 }).resize(width)
    }

    fn only_if(&mut self, is_defined: &P::Word, value: &P::Word) -> P::Word {
        is_defined.ite(value, &self.processor.arbitrary(value.width()))
    }

    fn change_flags(&mut self, count: &P::Word, changes: impl IntoIterator<Item = (u8, P::Word)>) {
        for (flag, value) in changes {
            let kept = count.equals_zero().ite(&self.processor.register(flag), &value);
            self.processor.set_register(flag, kept);
        }
    }

    fn changes_of_shift(&mut self, value: &P::Word, count: &P::Word, result: &P::Word) -> [(u8, P::Word); 5] {
        let Conditions { negative, zero, .. } = Conditions::of_result(result);
        let overflow = self.only_if(&count.equals(&count.number(1)), &value.sign().xor(&result.sign()));
        let adjust = self.processor.arbitrary(1);
        [(SIGN, negative), (ZERO, zero), (PARITY, parity(result)), (OVERFLOW, overflow), (ADJUST, adjust)]
    }

    pub(super) fn shift(&mut self, op: Op) {
        let (value, count) = (self.read(0), self.shift_count(1));
        let result = Word::apply(op, &[&value, &count]);
        let is_short = count.ult(&count.number(value.width().into())).or(&count.truth(op == Op::AShr));
        let carry = self.only_if(&is_short, &shifted_out(op, &value, &count));
        let changes = self.changes_of_shift(&value, &count, &result);
        self.change_flags(&count, changes.into_iter().chain([(CARRY, carry)]));
        self.write(0, &result);
    }

    pub(super) fn shift_quietly(&mut self, op: Op) {
        let result = Word::apply(op, &[&self.read(1), &self.shift_count(2)]);
        self.write(0, &result);
    }

    pub(super) fn rotate(&mut self, is_left: bool) {
        let (value, count) = (self.read(0), self.shift_count(1));
        let result = funnel(&value, &value, &count.resize(value.width().ilog2()).resize(value.width()), is_left);
        let carry = if is_left { result.extract(0, 1) } else { result.sign() };
        let overflow = self.only_if(&count.equals(&count.number(1)), &value.sign().xor(&result.sign()));
        self.change_flags(&count, [(CARRY, carry), (OVERFLOW, overflow)]);
        self.write(0, &result);
    }

    pub(super) fn rotate_quietly(&mut self) {
        let (value, count) = (self.read(1), self.shift_count(2));
        self.write(0, &funnel(&value, &value, &count, false));
    }

    /// At 16 bits the count may exceed the width, and then nothing is defined.
    pub(super) fn funnel(&mut self, is_left: bool) {
        let (value, filler, count) = (self.read(0), self.read(1), self.shift_count(2));
        let is_short = count.truth(value.width() > 16).or(&count.ule(&count.number(16)));
        let result = funnel(&value, &filler, &count, is_left);
        let carry = shifted_out(if is_left { Op::Shl } else { Op::LShr }, &value, &count);
        let changes = self.changes_of_shift(&value, &count, &result).into_iter().chain([(CARRY, carry)]);
        let changes: Vec<_> = changes.map(|(flag, value)| (flag, self.only_if(&is_short, &value))).collect();
        self.change_flags(&count, changes);
        let result = self.only_if(&is_short, &result);
        self.write(0, &result);
    }
}
