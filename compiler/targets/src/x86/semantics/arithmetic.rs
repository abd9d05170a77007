//! Sums, logic, products and quotients.

use super::{
    super::registers::{CARRY, OVERFLOW, RAX, RDX, sized},
    Step,
};
use iced_x86::Register;
use lockstep_bits::{Bits, Op, Word};
use lockstep_codegen::{Conditions, Processor};

/// The registers that hold the lower and the upper half of a product or a dividend.
fn accumulator(width: u32) -> [Register; 2] {
    if width == 8 { [Register::AL, Register::AH] } else { [sized(RAX, width), sized(RDX, width)] }
}

fn widened<W: Word>(value: &W, is_signed: bool) -> W {
    if is_signed { value.resize_signed(2 * value.width()) } else { value.resize(2 * value.width()) }
}

fn upper_product<W: Word>(a: &W, b: &W, is_signed: bool) -> W {
    widened(a, is_signed).mul(&widened(b, is_signed)).extract(a.width(), a.width())
}

impl<P: Processor> Step<'_, P> {
    fn carry_in(&mut self, is_used: bool) -> P::Word {
        if is_used { self.processor.register(CARRY) } else { self.next.truth(false) }
    }

    pub(super) fn add(&mut self, with_carry: bool) {
        let (a, b) = (self.read(0), self.read(1));
        let (sum, flags) = Conditions::of_sum(&a, &b, &self.carry_in(with_carry));
        self.set_flags(&sum, flags, Some([&a, &b]));
        self.write(0, &sum);
    }

    pub(super) fn subtract(&mut self, with_borrow: bool, is_kept: bool) {
        let (a, b) = (self.read(0), self.read(1));
        let (difference, flags) = Conditions::of_difference(&a, &b, &self.carry_in(with_borrow));
        self.set_flags(&difference, flags, Some([&a, &b]));
        if is_kept {
            self.write(0, &difference);
        }
    }

    /// `inc` and `dec` leave the carry.
    pub(super) fn step(&mut self, distance: i64) {
        let (value, carry) = (self.read(0), self.carry_in(true));
        let (sum, flags) = Conditions::of_sum(&value, &value.number(distance), &value.truth(false));
        self.set_flags(&sum, Conditions { carry, ..flags }, Some([&value, &value.number(1)]));
        self.write(0, &sum);
    }

    pub(super) fn negate(&mut self) {
        let value = self.read(0);
        let (negated, flags) = Conditions::of_difference(&value.number(0), &value, &value.truth(false));
        self.set_flags(&negated, flags, Some([&value.number(0), &value]));
        self.write(0, &negated);
    }

    pub(super) fn logic(&mut self, op: Op, is_kept: bool) {
        let result = Word::apply(op, &[&self.read(0), &self.read(1)]);
        self.set_flags(&result, Conditions::of_result(&result), None);
        if is_kept {
            self.write(0, &result);
        }
    }

    /// With one operand, it gives the whole product with the accumulator.
    pub(super) fn multiply(&mut self, is_signed: bool) {
        let (count, [low, high]) = (self.instruction.op_count(), accumulator(self.width(0)));
        let (a, b) = (if count == 1 { self.get(low) } else { self.read(count - 2) }, self.read(count - 1));
        let overflows = if is_signed { a.smul_overflows(&b) } else { a.umul_overflows(&b) };
        self.define_flags(&[(CARRY, overflows.clone()), (OVERFLOW, overflows)]);
        if count == 1 {
            self.set(high, &upper_product(&a, &b, is_signed));
            self.set(low, &a.mul(&b));
        } else {
            self.write(0, &a.mul(&b));
        }
    }

    /// If both results go to one register, it gets the upper half.
    pub(super) fn multiply_quietly(&mut self) {
        let (a, b) = (self.get(sized(RDX, self.width(0))), self.read(2));
        self.write(1, &a.mul(&b));
        self.write(0, &upper_product(&a, &b, false));
    }

    pub(super) fn divide(&mut self, is_signed: bool) {
        let (width, registers) = (self.width(0), accumulator(self.width(0)));
        let (mut divisor, [low, high]) = (self.read(0), registers.map(|register| self.get(register)));
        let mut dividend = high.concat(&low);
        // Compilers only extend the dividend, and a quotient of the narrow width is then the source's own.
        if high == widened(&low, is_signed).extract(width, width) {
            dividend = low;
        } else {
            divisor = widened(&divisor, is_signed);
        }
        let ops = if is_signed { [Op::SDiv, Op::SRem] } else { [Op::UDiv, Op::URem] };
        let [quotient, remainder] = ops.map(|op| P::Word::apply(op, &[&dividend, &divisor]));
        let is_lowest = dividend.equals(&dividend.constant(Bits::signed_min(dividend.width())));
        let mut overflows = is_lowest.and(&divisor.equals(&divisor.number(-1))).and(&high.truth(is_signed));
        if dividend.width() > width {
            overflows = overflows.or(&widened(&quotient.resize(width), is_signed).differs(&quotient));
        }
        self.processor.fault_if(&divisor.equals_zero(), "a division by zero traps");
        self.processor.fault_if(&overflows, "a division overflows, and traps");
        self.define_flags(&[]);
        self.set(registers[1], &remainder.resize(width));
        self.set(registers[0], &quotient.resize(width));
    }
}
