//! The four condition flags that most processors have.
//!
//! They are spelt so that a test of them after a subtraction reduces to the comparison that it stands for.

use lockstep_bits::{Bits, Word};

/// Each is one bit. After a subtraction `carry` is the borrow, so a processor that keeps its opposite must negate it.
#[derive(Clone, Debug, PartialEq)]
pub struct Conditions<W> {
    pub negative: W,
    pub zero: W,
    pub carry: W,
    pub overflow: W,
}

impl<W: Word> Conditions<W> {
    /// Without a carry or an overflow.
    pub fn of_result(result: &W) -> Self {
        let (negative, zero) = (result.slt(&result.number(0)), result.equals_zero());
        Self { negative, zero, carry: result.truth(false), overflow: result.truth(false) }
    }

    /// `a - b - borrow`, and its flags. The borrow is one bit.
    pub fn of_difference(a: &W, b: &W, borrow: &W) -> (W, Self) {
        let result = a.sub(b).sub(&borrow.resize(a.width()));
        let Self { negative, zero, .. } = Self::of_result(&result);
        let (is_equal, tips) = (a.equals(b), a.equals(b).and(borrow));
        let (carry, overflow) = (a.ult(b).or(&tips), a.slt(b).or(&tips).xor(&negative));
        (result, Self { negative, zero: if borrow.is_false() { is_equal } else { zero }, carry, overflow })
    }

    /// `a + b + carry`, and its flags. The carry is one bit.
    pub fn of_sum(a: &W, b: &W, carry: &W) -> (W, Self) {
        let is_negatable = |bits: &Bits| !bits.is_zero() && *bits != Bits::signed_min(bits.width());
        let (partial, carried) = (a.add(b), carry.resize(a.width()));
        let result = partial.add(&carried);
        // Compilers compare with a negative number by adding its magnitude.
        if carry.is_false() && b.known().is_some_and(is_negatable) {
            let (_, flags) = Self::of_difference(a, &b.neg(), carry);
            return (result, Self { carry: flags.carry.not(), ..flags });
        }
        let carry = a.add_overflows(b, false).or(&carry.and(&partial.equals(&a.number(-1))));
        let overflow = a.sign().xor(&result.sign()).and(&b.sign().xor(&result.sign()));
        (result.clone(), Self { carry, overflow, ..Self::of_result(&result) })
    }

    /// Signed.
    pub fn less(&self) -> W {
        self.overflow.xor(&self.negative)
    }

    pub fn less_or_equal(&self) -> W {
        self.less().or(&self.zero)
    }

    /// Unsigned.
    pub fn below_or_equal(&self) -> W {
        self.carry.or(&self.zero)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_those_of_exact_arithmetic() {
        for (a, b, extra) in (0..512).map(|case: i64| (case & 15, case >> 4 & 15, case >> 8)) {
            let (signed, word) = (|value: i64| (value ^ 8) - 8, |value| Bits::from_i64(4, value));
            let operations = [(1, Conditions::of_sum as fn(&Bits, &Bits, &Bits) -> _), (-1, Conditions::of_difference)];
            for (sign, operation) in operations {
                let (exact, exact_signed) = (a + sign * (b + extra), signed(a) + sign * (signed(b) + extra));
                let truths = [exact & 8 != 0, exact & 15 == 0, exact & 15 != exact, signed(exact & 15) != exact_signed];
                let [negative, zero, carry, overflow] = truths.map(Bits::from_bool);
                let found = operation(&word(a), &word(b), &Bits::from_bool(extra == 1));
                assert_eq!(found, (word(exact), Conditions { negative, zero, carry, overflow }), "{a} {sign} {b}");
            }
        }
    }
}
