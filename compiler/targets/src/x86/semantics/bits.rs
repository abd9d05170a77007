//! Testing, counting and moving single bits, with BMI1 and BMI2.

use super::{
    super::{
        registers::{CARRY, FLAGS, OVERFLOW, SIGN, ZERO, locate},
        table::Lowest,
    },
    Step,
};
use iced_x86::OpKind;
use lockstep_bits::{Op, Word};
use lockstep_codegen::{Conditions, Processor};

pub(super) fn swapped<W: Word>(value: &W) -> W {
    W::join(&(0..value.width() / 8).rev().map(|byte| value.extract(8 * byte, 8)).collect::<Vec<_>>())
}

/// All ones if the count is the width or more.
fn low_mask<W: Word>(count: &W) -> W {
    count.number(-1).shl(count).not()
}

impl<P: Processor> Step<'_, P> {
    /// An index in a register can reach outside an operand in memory, in either direction.
    pub(super) fn test_bit(&mut self, change: Option<Op>) {
        let (width, index) = (self.width(0), self.read(1));
        let address = self.is_memory(0).then(|| {
            let reach = if self.instruction.op1_kind() == OpKind::Register { index.clone() } else { index.number(0) };
            let words = reach.resize_signed(64).ashr(&self.number(64, width.ilog2().into()));
            let offset = self.offset().add(&words.mul(&words.number((width / 8).into())));
            self.in_segment(offset.resize(self.address_width()).resize(64))
        });
        let value =
            if let Some(address) = &address { self.processor.load(address, width as u8 / 8) } else { self.read(0) };
        let (index, zero) = (index.resize(width.ilog2()).resize(width), self.processor.register(ZERO));
        self.define_flags(&[(CARRY, value.lshr(&index).extract(0, 1)), (ZERO, zero)]);
        let Some(op) = change else { return };
        let bit = value.number(1).shl(&index);
        let changed = Word::apply(op, &[&value, &if op == Op::And { bit.not() } else { bit }]);
        match address {
            Some(address) => self.processor.store(&address, &changed),
            None => self.write(0, &changed),
        }
    }

    /// A source of zero leaves the destination, though some processors clear the upper half at 32 bits.
    pub(super) fn scan(&mut self, is_forward: bool) {
        let (value, old, width) = (self.read(1), self.read(0), self.width(0));
        let zeros = P::Word::apply(if is_forward { Op::TrailingZeros } else { Op::LeadingZeros }, &[&value]);
        let index = if is_forward { zeros } else { zeros.xor(&zeros.number(i64::from(width) - 1)) };
        let (is_zero, (number, _)) = (value.equals_zero(), locate(self.instruction.op0_register()));
        let result = is_zero.ite(&old, &index);
        self.define_flags(&[(ZERO, is_zero.clone())]);
        if width != 32 {
            return self.write(0, &result);
        }
        let (upper, is_kept) = (self.processor.register(number).extract(32, 32), self.processor.arbitrary(1));
        self.processor.set_register(number, is_zero.and(&is_kept).ite(&upper, &upper.number(0)).concat(&result));
    }

    pub(super) fn count(&mut self, op: Op) {
        let value = self.read(1);
        let count = P::Word::apply(op, &[&value]);
        if op == Op::CountOnes {
            self.define_flags(&FLAGS.map(|flag| (flag, value.equals_zero().and(&value.truth(flag == ZERO)))));
        } else {
            self.define_flags(&[(CARRY, value.equals_zero()), (ZERO, count.equals_zero())]);
        }
        self.write(0, &count);
    }

    fn conclude(&mut self, result: &P::Word, carry: P::Word) {
        let Conditions { negative, zero, overflow, .. } = Conditions::of_result(result);
        self.define_flags(&[(SIGN, negative), (ZERO, zero), (OVERFLOW, overflow), (CARRY, carry)]);
        self.write(0, result);
    }

    pub(super) fn and_not(&mut self) {
        let result = self.read(1).not().and(&self.read(2));
        self.conclude(&result, result.truth(false));
    }

    pub(super) fn lowest_bit(&mut self, what: Lowest) {
        let value = self.read(1);
        let (less, is_zero) = (value.add(&value.number(-1)), value.equals_zero());
        match what {
            Lowest::Isolate => self.conclude(&value.neg().and(&value), is_zero.not()),
            Lowest::Clear => self.conclude(&less.and(&value), is_zero),
            Lowest::Mask => self.conclude(&less.xor(&value), is_zero),
        }
    }

    pub(super) fn extract_field(&mut self) {
        let (value, control) = (self.read(1), self.read(2));
        let [start, len] = [0, 8].map(|low| control.extract(low, 8).resize(value.width()));
        let (field, clear) = (value.lshr(&start).and(&low_mask(&len)), value.truth(false));
        self.define_flags(&[(ZERO, field.equals_zero()), (CARRY, clear.clone()), (OVERFLOW, clear)]);
        self.write(0, &field);
    }

    pub(super) fn clear_from(&mut self) {
        let (value, width) = (self.read(1), self.width(0));
        let index = self.read(2).resize(8).resize(width);
        self.conclude(&value.and(&low_mask(&index)), index.number(width.into()).ule(&index));
    }

    /// `pdep` and `pext` move bits between the places of a mask's ones and the low end.
    pub(super) fn permute(&mut self, is_deposit: bool) {
        let (value, mask, width) = (self.read(1), self.read(2), self.width(0));
        let (mut result, mut rank) = (value.number(0), value.number(0));
        for position in 0..width {
            let (is_set, place) = (mask.extract(position, 1).resize(width), value.number(position.into()));
            let (from, to) = if is_deposit { (&rank, &place) } else { (&place, &rank) };
            result = result.or(&value.lshr(from).and(&is_set).shl(to));
            rank = rank.add(&is_set);
        }
        self.write(0, &result);
    }
}
