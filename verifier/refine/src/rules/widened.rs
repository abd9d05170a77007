//! Words that divide at one width. A quotient of integers does not depend on how many bits hold them, which no search
//! over bits can show for wide ones; here a narrow division and that of its extended operands become the same term.

use lockstep_bits::{Bits, Op, Word};

const DIVISION_WIDTH: u32 = 128;

#[derive(Clone, PartialEq)]
pub(super) struct Widened<W>(pub W);

impl<W: Word> Word for Widened<W> {
    fn width(&self) -> u32 {
        self.0.width()
    }

    fn constant(&self, bits: Bits) -> Self {
        Self(self.0.constant(bits))
    }

    fn apply(op: Op, operands: &[&Self]) -> Self {
        let (operands, width): (Vec<_>, _) = (operands.iter().map(|operand| &operand.0).collect(), operands[0].width());
        let extend = match op {
            Op::UDiv | Op::URem if width < DIVISION_WIDTH => W::resize,
            Op::SDiv | Op::SRem if width < DIVISION_WIDTH => W::resize_signed,
            _ => return Self(W::apply(op, &operands)),
        };
        Self(W::apply(op, &[&extend(operands[0], DIVISION_WIDTH), &extend(operands[1], DIVISION_WIDTH)]).resize(width))
    }

    fn known(&self) -> Option<&Bits> {
        self.0.known()
    }
}

#[test]
fn widening_changes_no_quotient_or_remainder() {
    for (op, width) in
        [Op::UDiv, Op::URem, Op::SDiv, Op::SRem].into_iter().flat_map(|op| (1..=5).map(move |width| (op, width)))
    {
        for both in 0..1 << (2 * width) {
            let [a, b] = [both, both >> width].map(|value| Bits::new(width, value));
            assert_eq!(Widened::apply(op, &[&Widened(a.clone()), &Widened(b.clone())]).0, op.eval(&[&a, &b]));
        }
    }
}
