//! `llvm.*mul.fix` and `llvm.*div.fix`, on one lane.

use super::{Fault, Lane, Machine, Semantics, integer};
use lockstep_bits::{Bits, Word};

impl<M: Machine> Semantics<'_, M> {
    /// An inexact result may be rounded either way.
    pub(super) fn fixed_point(&mut self, name: &str, lanes: &[Lane<M::Word>]) -> Option<Lane<M::Word>> {
        let [a, b, scale] = lanes else { return None };
        let (width, saturates) = (a.bits.width(), name.ends_with(".sat"));
        let (signed, divides) = match name.strip_suffix(".sat").unwrap_or(name) {
            "smul.fix" => (true, false),
            "umul.fix" => (false, false),
            "sdiv.fix" => (true, true),
            "udiv.fix" => (false, true),
            _ => return None,
        };
        let scale = scale.bits.known()?.to_u64().filter(|&scale| scale <= width.into())? as u32;
        let wide = 2 * width + 2;
        let [x, y] = [a, b].map(|lane| if signed { lane.bits.resize_signed(wide) } else { lane.bits.resize(wide) });
        let unit = x.constant(Bits::power_of_two(wide, scale));
        let (floor, is_inexact) = if divides {
            self.machine.undefined_if(b.poison.or(&b.bits.equals_zero()), Fault::DivisionByZero);
            let dividend = x.mul(&unit);
            let is_inexact = dividend.srem(&y).equals_zero().not();
            let was_rounded_up = is_inexact.and(&x.sign().xor(&y.sign()));
            (dividend.sdiv(&y).sub(&was_rounded_up.resize(wide)), is_inexact)
        } else {
            let product = x.mul(&y);
            (product.ashr(&x.number(scale.into())), product.urem(&unit).equals_zero().not())
        };
        let rounded = floor.add(&is_inexact.and(&self.machine.choice(1)).resize(wide));
        let result = Lane::new(integer::clamp(&rounded, width, signed), a.poison.or(&b.poison));
        if !saturates {
            let back = if signed { result.bits.resize_signed(wide) } else { result.bits.resize(wide) };
            let overflows = back.differs(&rounded).and(&result.poison.not());
            self.machine.inexact_if(&overflows, "LLVM does not keep to fixed-point overflow being undefined behaviour");
            self.machine.undefined_if(overflows, Fault::FixedPointOverflow);
        }
        Some(result)
    }
}
