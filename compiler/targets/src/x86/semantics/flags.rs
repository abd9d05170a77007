//! Setting and testing the six status flags.

use super::{
    super::registers::{ADJUST, CARRY, FLAGS, OVERFLOW, PARITY, SIGN, ZERO},
    Step,
};
use iced_x86::ConditionCode;
use lockstep_bits::{Op, Word};
use lockstep_codegen::{Conditions, Processor};

/// Whether the lowest byte has an even number of ones.
pub(super) fn parity<W: Word>(result: &W) -> W {
    W::apply(Op::CountOnes, &[&result.resize(8)]).extract(0, 1).not()
}

impl<P: Processor> Step<'_, P> {
    /// The flags that are not listed become undefined.
    pub(super) fn define_flags(&mut self, defined: &[(u8, P::Word)]) {
        for flag in FLAGS {
            let value = defined.iter().find(|(number, _)| *number == flag).map(|(_, value)| value.clone());
            let value = value.unwrap_or_else(|| self.processor.arbitrary(1));
            self.processor.set_register(flag, value);
        }
    }

    /// `operands` are those of a sum or a difference, whose carry out of the fourth bit is a flag too.
    pub(super) fn set_flags(&mut self, result: &P::Word, flags: Conditions<P::Word>, operands: Option<[&P::Word; 2]>) {
        let Conditions { negative, zero, carry, overflow } = flags;
        let adjust = operands.map(|[a, b]| (ADJUST, a.xor(b).xor(result).extract(4, 1)));
        let plain = [(SIGN, negative), (ZERO, zero), (CARRY, carry), (OVERFLOW, overflow), (PARITY, parity(result))];
        self.define_flags(&plain.into_iter().chain(adjust).collect::<Vec<_>>());
    }

    /// That of a conditional jump, move or set.
    pub(super) fn condition(&mut self) -> P::Word {
        use ConditionCode as C;
        let (code, clear) = (self.instruction.condition_code(), self.next.truth(false));
        let mut flag = |number: u8| self.processor.register(number);
        let none = Conditions { negative: clear.clone(), zero: clear.clone(), carry: clear.clone(), overflow: clear };
        let holds = match code {
            C::o | C::no => flag(OVERFLOW),
            C::b | C::ae => flag(CARRY),
            C::e | C::ne => flag(ZERO),
            C::s | C::ns => flag(SIGN),
            C::p | C::np => flag(PARITY),
            C::be | C::a => Conditions { carry: flag(CARRY), zero: flag(ZERO), ..none }.below_or_equal(),
            C::l | C::ge => Conditions { negative: flag(SIGN), overflow: flag(OVERFLOW), ..none }.less(),
            C::le | C::g => {
                Conditions { negative: flag(SIGN), overflow: flag(OVERFLOW), zero: flag(ZERO), ..none }.less_or_equal()
            }
            C::None => unreachable!("the row has a condition"),
        };
        if matches!(code, C::no | C::ae | C::ne | C::a | C::ns | C::np | C::ge | C::g) { holds.not() } else { holds }
    }
}
