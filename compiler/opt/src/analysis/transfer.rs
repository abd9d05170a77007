//! The transfer functions of known bits and sign bits. The same code runs on bits here, and is proved on terms.

use lockstep_bits::{Bits, Word};
use lockstep_ir::{BinaryOp::*, CastOp::*};
use lockstep_rules::Head;

/// Three masks of bits. They describe every read of a value that is not poison.
#[derive(Clone, Debug, PartialEq)]
pub struct Known<W> {
    pub zeros: W,
    pub ones: W,
    /// The bits that equal the sign.
    pub signs: W,
}

/// What is known of an operation's result, from what is known of its operands.
pub struct Transfer {
    pub head: Head,
    /// It is proved and used at these widths only; a cast, between any two of them.
    pub widths: &'static [u32],
}

const WIDTHS: &[u32] = &[1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128];
/// For functions whose proof at 128 bits would take seconds.
const WORD_WIDTHS: &[u32] = WIDTHS.split_last().unwrap().1;

pub const TRANSFERS: &[Transfer] = &[
    Transfer { head: Head::Binary(And), widths: WIDTHS },
    Transfer { head: Head::Binary(Or), widths: WIDTHS },
    Transfer { head: Head::Binary(Xor), widths: WIDTHS },
    Transfer { head: Head::Binary(Add), widths: WORD_WIDTHS },
    Transfer { head: Head::Binary(Sub), widths: WORD_WIDTHS },
    Transfer { head: Head::Binary(Mul), widths: WORD_WIDTHS },
    Transfer { head: Head::Binary(UDiv), widths: WIDTHS },
    Transfer { head: Head::Binary(URem), widths: WIDTHS },
    Transfer { head: Head::Binary(Shl), widths: WORD_WIDTHS },
    Transfer { head: Head::Binary(LShr), widths: WORD_WIDTHS },
    Transfer { head: Head::Binary(AShr), widths: WORD_WIDTHS },
    Transfer { head: Head::Cast(Trunc), widths: WIDTHS },
    Transfer { head: Head::Cast(ZExt), widths: WIDTHS },
    Transfer { head: Head::Cast(SExt), widths: WIDTHS },
    Transfer { head: Head::Select, widths: WIDTHS },
    Transfer { head: Head::Intrinsic("smin"), widths: WIDTHS },
    Transfer { head: Head::Intrinsic("smax"), widths: WIDTHS },
    Transfer { head: Head::Intrinsic("umin"), widths: WIDTHS },
    Transfer { head: Head::Intrinsic("umax"), widths: WIDTHS },
    Transfer { head: Head::Intrinsic("ctpop"), widths: WIDTHS },
    Transfer { head: Head::Intrinsic("ctlz"), widths: WIDTHS },
    Transfer { head: Head::Intrinsic("cttz"), widths: WIDTHS },
];

impl Transfer {
    /// For reports, such as `known-bits.add`.
    pub fn name(&self) -> String {
        let operation = match self.head {
            Head::Binary(op) => op.keyword(),
            Head::Cast(op) => op.keyword(),
            Head::Intrinsic(name) => name,
            _ => "select",
        };
        format!("known-bits.{operation}")
    }

    /// `width` is that of the result.
    pub fn apply<W: Word>(&self, operands: &[Known<W>], width: u32) -> Known<W> {
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        let nothing = Known::nothing(&a.zeros.resize(width));
        let only_zeros = |zeros| Known { zeros, ..nothing.clone() };
        let bitwise = |zeros, ones| Known { zeros, ones, signs: a.signs.and(&b.signs) };
        let known = match self.head {
            Head::Binary(And) => bitwise(a.zeros.or(&b.zeros), a.ones.and(&b.ones)),
            Head::Binary(Or) => bitwise(a.zeros.and(&b.zeros), a.ones.or(&b.ones)),
            Head::Binary(Xor) => {
                bitwise(a.zeros.and(&b.zeros).or(&a.ones.and(&b.ones)), a.zeros.and(&b.ones).or(&a.ones.and(&b.zeros)))
            }
            Head::Binary(Add) => sum(a, b),
            Head::Binary(Sub) => sum(&a.inverted(), b).inverted(),
            Head::Binary(Mul) => only_zeros(trailing(&a.zeros).or(&trailing(&b.zeros))),
            Head::Binary(UDiv) => only_zeros(leading(&a.zeros)),
            Head::Binary(URem) => only_zeros(leading(&a.zeros).or(&leading(&b.zeros))),
            Head::Binary(Shl) => {
                let vacated = a.zeros.not().shl(&b.ones).not();
                b.if_exact(
                    Known { zeros: vacated, ones: a.ones.shl(&b.ones), ..nothing.clone() },
                    only_zeros(trailing(&a.zeros)),
                )
            }
            Head::Binary(LShr) => {
                let vacated = a.zeros.not().lshr(&b.ones).not();
                b.if_exact(
                    Known { zeros: vacated, ones: a.ones.lshr(&b.ones), ..nothing.clone() },
                    only_zeros(leading(&a.zeros)),
                )
            }
            Head::Binary(AShr) => {
                let a = a.with_sign();
                b.if_exact(a.map(|mask| mask.ashr(&b.ones)), a.map(leading))
            }
            Head::Cast(Trunc) => {
                let kept = a.map(|mask| mask.resize(width));
                Known { signs: kept.signs.sign().ite(&kept.signs, &nothing.signs), ..kept }
            }
            Head::Cast(ZExt) => {
                Known { zeros: a.zeros.not().resize(width).not(), ones: a.ones.resize(width), ..nothing }
            }
            Head::Cast(SExt) => a.with_sign().map(|mask| mask.resize_signed(width)),
            Head::Select => operands[1].either(b),
            Head::Intrinsic("umin") => {
                let either = a.either(b);
                Known { zeros: either.zeros.or(&leading(&a.zeros)).or(&leading(&b.zeros)), ..either }
            }
            Head::Intrinsic("smin" | "smax" | "umax") => a.either(b),
            Head::Intrinsic("ctpop" | "ctlz" | "cttz") => {
                let count_width = a.zeros.number((width.ilog2() + 1).into());
                only_zeros(a.zeros.number(-1).shl(&count_width))
            }
            _ => nothing,
        };
        known.with_sign()
    }
}

impl Known<Bits> {
    /// How many leading bits equal the sign, itself included.
    pub fn sign_bits(&self) -> u32 {
        (self.signs.width() - self.signs.not().significant_bits()).max(1)
    }
}

impl<W: Word> Known<W> {
    /// Of a value as wide as `like`.
    pub fn nothing(like: &W) -> Self {
        Self { zeros: like.number(0), ones: like.number(0), signs: like.number(0) }
    }

    pub fn exactly(value: &W) -> Self {
        Self { zeros: value.not(), ones: value.clone(), signs: value.sign().ite(value, &value.not()) }
    }

    /// For each mask, the bits that it claims wrongly of a value.
    pub fn errors(&self, value: &W) -> [W; 3] {
        let Self { zeros, ones, signs } = self.zip(&Self::exactly(value), |claimed, actual| claimed.and(&actual.not()));
        [zeros, ones, signs]
    }

    /// Of a value that is one of the two.
    pub fn either(&self, other: &Self) -> Self {
        self.zip(other, W::and)
    }

    fn zip(&self, other: &Self, join: impl Fn(&W, &W) -> W) -> Self {
        Self {
            zeros: join(&self.zeros, &other.zeros),
            ones: join(&self.ones, &other.ones),
            signs: join(&self.signs, &other.signs),
        }
    }

    fn map(&self, change: impl Fn(&W) -> W) -> Self {
        self.zip(self, |mask, _| change(mask))
    }

    fn inverted(&self) -> Self {
        Self { zeros: self.ones.clone(), ones: self.zeros.clone(), signs: self.signs.clone() }
    }

    /// `then` if every bit is known, so that `ones` is the value.
    fn if_exact(&self, then: Self, otherwise: Self) -> Self {
        let is_exact = self.zeros.or(&self.ones).not().equals_zero();
        then.zip(&otherwise, |a, b| is_exact.ite(a, b))
    }

    /// Adds to `signs` the sign itself, and the bits that are known to be what the sign is known to be.
    fn with_sign(&self) -> Self {
        let top = self.signs.constant(Bits::signed_min(self.signs.width()));
        let like_sign = |mask: &W| mask.sign().ite(mask, &top);
        Self { signs: self.signs.or(&like_sign(&self.zeros)).or(&like_sign(&self.ones)), ..self.clone() }
    }
}

/// A carry is known where it is the same in the largest and in the smallest sum.
fn sum<W: Word>(a: &Known<W>, b: &Known<W>) -> Known<W> {
    let (largest, smallest) = (a.zeros.not().add(&b.zeros.not()), a.ones.add(&b.ones));
    let no_carry = largest.xor(&a.zeros).xor(&b.zeros).not();
    let carry = smallest.xor(&a.ones).xor(&b.ones);
    let certain = a.zeros.or(&a.ones).and(&b.zeros.or(&b.ones)).and(&no_carry.or(&carry));
    let signs = leading(&a.signs.and(&b.signs)).shl(&carry.number(1));
    Known { zeros: largest.not().and(&certain), ones: smallest.and(&certain), signs }
}

/// The run of ones at the top of a mask.
fn leading<W: Word>(mask: &W) -> W {
    let distances = (0..).map(|power| 1 << power).take_while(|&distance| distance < mask.width().into());
    distances.fold(mask.not(), |gaps, distance| gaps.or(&gaps.lshr(&gaps.number(distance)))).not()
}

/// The run of ones at the bottom of a mask.
fn trailing<W: Word>(mask: &W) -> W {
    mask.and(&mask.add(&mask.number(1)).not())
}
