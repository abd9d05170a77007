//! Floating-point instructions and intrinsics, on one lane: fast-math flags and the freedom of NaN results.

use super::{Lane, Machine, Purpose, Semantics};
use crate::{Flags, FloatBinaryOp, FloatPredicate};
use lockstep_bits::{Bits, FloatFormat, FloatOp, Word};

const REWRITE_FLAGS: [Flags; 4] = [Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];

/// How the minimum and maximum intrinsics treat a NaN beside a number.
#[derive(Clone, Copy)]
pub(super) enum NanRule {
    /// `minimum`
    Propagate,
    /// `minimumnum`
    Ignore,
    /// `minnum`: a signalling NaN may propagate.
    IgnoreQuiet,
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn float_binary(
        &mut self,
        op: FloatBinaryOp,
        flags: Flags,
        format: FloatFormat,
        operands: &[Lane<M::Word>],
    ) -> Lane<M::Word> {
        let (a, mut b) = (operands[0].bits.clone(), operands[1].bits.clone());
        let poison = self.any(operands.iter().map(|lane| excluded(flags, format, lane)));
        // Of the operands' zeros, only a divisor's sign shows in a result that is not zero itself.
        let primitive = match op {
            FloatBinaryOp::FAdd => FloatOp::Add(format),
            FloatBinaryOp::FSub => {
                b = negate(&b);
                FloatOp::Add(format)
            }
            FloatBinaryOp::FMul => FloatOp::Mul(format),
            FloatBinaryOp::FDiv => {
                b = self.flagged_at(2, flags, format, &operands[1]).bits;
                FloatOp::Div(format)
            }
            FloatBinaryOp::FRem => FloatOp::Rem(format),
        };
        let mut result = M::Word::float(primitive, &[&a, &b]);
        if flags.contains(Flags::NSZ) && primitive == FloatOp::Add(format) {
            // With this one choice, `x + 0.0` keeps the sign of every read of an undef `x`.
            let takes_either =
                self.machine.choice_for(Purpose::SignOfZero(1), 1).and(&result.magnitude().equals_zero());
            result = takes_either.ite(&a.sign().or(&b.sign()).concat(&result.magnitude()), &result);
        }
        self.float_result(flags, format, format, operands, Lane::new(result, poison))
    }

    pub(super) fn float_primitive(&mut self, op: FloatOp, flags: Flags, operands: &[Lane<M::Word>]) -> Lane<M::Word> {
        let to = if let FloatOp::Convert { to, .. } = op { to } else { op.format() };
        self.float_math(flags, op.format(), to, operands, |_, x| M::Word::float(op, &x.iter().collect::<Vec<_>>()))
    }

    /// `llvm.fmuladd`, which may or may not round the product.
    pub(super) fn maybe_fused(
        &mut self,
        flags: Flags,
        format: FloatFormat,
        operands: &[Lane<M::Word>],
    ) -> Lane<M::Word> {
        let product = self.float_binary(FloatBinaryOp::FMul, flags, format, &operands[..2]);
        let separate = self.float_binary(FloatBinaryOp::FAdd, flags, format, &[product, operands[2].clone()]);
        let fused = self.float_primitive(FloatOp::MulAdd(format), flags, operands);
        Lane::select(&self.machine.choice_for(Purpose::Fusion, 1), &fused, &separate)
    }

    pub(super) fn float_extremum(
        &mut self,
        maximum: bool,
        rule: NanRule,
        flags: Flags,
        format: FloatFormat,
        operands: &[Lane<M::Word>],
    ) -> Lane<M::Word> {
        let (inputs, poison) = self.flagged_inputs(flags, format, operands);
        let better = |a: M::Word, b: &M::Word| {
            let ordered = if maximum { precedes(&a, b).ite(b, &a) } else { precedes(&a, b).ite(&a, b) };
            a.is_nan(format).ite(b, &b.is_nan(format).ite(&a, &ordered))
        };
        let nans = || inputs.iter().map(|input| input.is_nan(format));
        let propagate = match rule {
            NanRule::Propagate => self.any(nans()),
            NanRule::Ignore => self.truth(true).and_all(nans()),
            NanRule::IgnoreQuiet => {
                let signalling = self.any(inputs.iter().map(|input| in_class(input, format, 1)));
                self.machine.inexact_if(&signalling, "what minnum and maxnum make of a signalling NaN is not settled");
                self.truth(true).and_all(nans()).or(&self.machine.choice(1).and(&signalling))
            }
        };
        let mut result = inputs[1..].iter().fold(inputs[0].clone(), better);
        if flags.contains(Flags::NNAN) {
            return self.flagged(flags, format, &Lane::new(result, poison));
        }
        self.note_choice(&propagate);
        let by_size = operands.len() == 2 && matches!(rule, NanRule::Propagate);
        result = propagate.ite(&self.any_nan(format, format, operands, by_size), &result);
        self.flagged(flags, format, &Lane::new(result, poison))
    }

    /// An operation that only moves bits, such as `fneg`, so that a NaN keeps its payload.
    pub(super) fn float_bitwise(
        &mut self,
        flags: Flags,
        format: FloatFormat,
        operands: &[Lane<M::Word>],
        compute: impl FnOnce(&[M::Word]) -> M::Word,
    ) -> Lane<M::Word> {
        let (inputs, poison) = self.flagged_inputs(flags, format, operands);
        self.flagged(flags, format, &Lane::new(compute(&inputs), poison))
    }

    pub(super) fn float_math(
        &mut self,
        flags: Flags,
        from: FloatFormat,
        to: FloatFormat,
        operands: &[Lane<M::Word>],
        compute: impl FnOnce(&mut M, &[M::Word]) -> M::Word,
    ) -> Lane<M::Word> {
        let (inputs, poison) = self.flagged_inputs(flags, from, operands);
        let exact = Lane::new(compute(self.machine, &inputs), poison);
        self.float_result(flags, from, to, operands, exact)
    }

    /// What the flags and the freedom of NaNs make of an exact result.
    pub(super) fn float_result(
        &mut self,
        flags: Flags,
        from: FloatFormat,
        to: FloatFormat,
        operands: &[Lane<M::Word>],
        exact: Lane<M::Word>,
    ) -> Lane<M::Word> {
        let Lane { bits: mut result, poison, .. } = exact;
        if REWRITE_FLAGS.iter().any(|&flag| flags.contains(flag)) {
            self.machine.inexact("fast-math flags allow rewrites that change the result");
            let allowed = REWRITE_FLAGS.iter().fold(0, |mask, &flag| mask << 1 | u64::from(flags.contains(flag)));
            let used = self.machine.choice(4).and(&self.word(4, allowed));
            result = used.equals_zero().ite(&result, &self.machine.approximate(&used, &result));
        }
        if !flags.contains(Flags::NNAN) {
            self.note_choice(&result.is_nan(to));
            result = result.is_nan(to).ite(&self.any_nan(from, to, operands, operands.len() == 2), &result);
        }
        self.flagged(flags, to, &Lane::new(result, poison))
    }

    pub(super) fn flagged_inputs(
        &mut self,
        flags: Flags,
        format: FloatFormat,
        operands: &[Lane<M::Word>],
    ) -> (Vec<M::Word>, M::Word) {
        let lanes: Vec<_> = operands
            .iter()
            .zip(1..)
            .map(|(lane, position): (_, usize)| {
                self.flagged_at(position.min(u8::MAX.into()) as u8, flags, format, lane)
            })
            .collect();
        let poison = self.any(lanes.iter().map(|lane| lane.poison.clone()));
        (lanes.into_iter().map(|lane| lane.bits).collect(), poison)
    }

    pub(super) fn flagged(&mut self, flags: Flags, format: FloatFormat, result: &Lane<M::Word>) -> Lane<M::Word> {
        self.flagged_at(0, flags, format, result)
    }

    /// Applies `nnan`, `ninf` and `nsz` to the result (position 0) or an operand.
    fn flagged_at(&mut self, position: u8, flags: Flags, format: FloatFormat, lane: &Lane<M::Word>) -> Lane<M::Word> {
        let mut result = Lane::new(lane.bits.clone(), excluded(flags, format, lane));
        if flags.contains(Flags::NSZ) {
            let is_zero = lane.bits.magnitude().equals_zero();
            self.note_choice(&is_zero);
            let flips = self.machine.choice_for(Purpose::SignOfZero(position), 1).and(&is_zero);
            result.bits = flips.ite(&negate(&lane.bits), &lane.bits);
        }
        result
    }

    /// The model makes a choice once, even for an operand that differs from read to read. Any of those reads
    /// may be the one where it matters.
    fn note_choice(&mut self, matters: &M::Word) {
        if matters.known().is_none() {
            self.machine.inexact("the sign or payload of a float computed from undef may vary more freely");
        }
    }

    /// Any NaN that an operation on `operands` may give. With every choice zero, a NaN operand passes unchanged.
    /// Picking one of two `by_size`, and not by position, gives `a + b` and `b + a` the same term.
    fn any_nan(&mut self, from: FloatFormat, to: FloatFormat, operands: &[Lane<M::Word>], by_size: bool) -> M::Word {
        let preferred = self.machine.constant(to.nan());
        let mut nan = preferred.clone();
        if by_size {
            let (a, b) = (&operands[0].bits, &operands[1].bits);
            let smaller = self.machine.choice_for(Purpose::WhichNan, 1);
            let if_picked = |x: &M::Word, other: &M::Word| {
                let yields = other.is_nan(from).and(&smaller.ite(&other.ult(x), &x.ult(other)));
                x.is_nan(from).and(&yields.not()).ite(x, &x.number(0))
            };
            let passes = self.machine.choice_for(Purpose::PreferredNan, 1).not();
            nan = a.is_nan(from).or(&b.is_nan(from)).and(&passes).ite(&if_picked(a, b).or(&if_picked(b, a)), &nan);
        } else {
            for Lane { bits: operand, .. } in operands.iter().rev() {
                let taken = operand.is_nan(from).and(&self.machine.choice_for(Purpose::PreferredNan, 1).not());
                nan = taken.ite(&convert_nan(operand, from, to), &nan);
            }
        }
        // A payload that was cut off whole would read as infinity.
        let quiet = self.machine.choice_for(Purpose::QuietNan, 1);
        let quiet = if to.fraction_width() < from.fraction_width() { quiet.or(&nan.is_infinite(to)) } else { quiet };
        let nan = quiet.ite(&nan.or(&preferred), &nan).flip_sign(&self.machine.choice_for(Purpose::SignOfNan, 1));
        // The test always holds. It lets the normaliser see that later arithmetic does not depend on the choices.
        nan.is_nan(to).ite(&nan, &preferred)
    }
}

/// The payload keeps its high bits.
fn convert_nan<W: Word>(nan: &W, from: FloatFormat, to: FloatFormat) -> W {
    if from == to {
        return nan.clone();
    }
    let (old, new) = (from.fraction_width(), to.fraction_width());
    let fraction = match new.checked_sub(old) {
        Some(extra) => nan.extract(0, old).concat(&nan.constant(Bits::zero(extra))),
        None => nan.extract(old - new, new),
    };
    nan.sign().concat(&nan.constant(Bits::ones(to.exponent_width()))).concat(&fraction)
}

pub(super) fn negate<W: Word>(float: &W) -> W {
    float.flip_sign(&float.truth(true))
}

pub(super) fn quieted<W: Word>(lane: &Lane<W>, format: FloatFormat) -> Lane<W> {
    let quiet = lane.bits.or(&lane.bits.constant(format.nan()));
    Lane::new(lane.bits.is_nan(format).ite(&quiet, &lane.bits), lane.poison.clone())
}

/// Poison, or ruled out by `nnan` or `ninf`.
pub(super) fn excluded<W: Word>(flags: Flags, format: FloatFormat, lane: &Lane<W>) -> W {
    let nan = flags.contains(Flags::NNAN).then(|| lane.bits.is_nan(format));
    let infinite = flags.contains(Flags::NINF).then(|| lane.bits.is_infinite(format));
    lane.poison.or_any(nan.into_iter().chain(infinite))
}

/// Less than, for numbers, with -0 below +0.
fn precedes<W: Word>(a: &W, b: &W) -> W {
    let same_sign = a.sign().ite(&b.magnitude().ult(&a.magnitude()), &a.magnitude().ult(&b.magnitude()));
    a.sign().xor(&b.sign()).ite(&a.sign(), &same_sign)
}

pub(super) fn compare<W: Word>(
    predicate: FloatPredicate,
    flags: Flags,
    format: FloatFormat,
    left: &Lane<W>,
    right: &Lane<W>,
) -> Lane<W> {
    let (a, b) = (&left.bits, &right.bits);
    let outcome = |bit: u8| a.truth(predicate as u8 & bit != 0);
    let equal = a.equals(b).or(&a.magnitude().equals_zero().and(&b.magnitude().equals_zero()));
    let ordered = equal.ite(&outcome(1), &precedes(a, b).ite(&outcome(4), &outcome(2)));
    let holds = a.is_nan(format).or(&b.is_nan(format)).ite(&outcome(8), &ordered);
    Lane::new(holds, excluded(flags, format, left).or(&excluded(flags, format, right)))
}

/// `llvm.is.fpclass`.
pub(super) fn in_class<W: Word>(float: &W, format: FloatFormat, mask: u64) -> W {
    let selected = |bit: u32| float.truth(mask >> bit & 1 == 1);
    // Bits 2 to 9 run from -infinity to +infinity.
    let signed = |rank: u32| float.sign().ite(&selected(5 - rank), &selected(6 + rank));
    let fraction = format.fraction_width();
    let tiny = float.magnitude().equals_zero().ite(&signed(0), &signed(1));
    let finite = float.extract(fraction, format.exponent_width()).equals_zero().ite(&tiny, &signed(2));
    let nan = float.extract(fraction - 1, 1).ite(&selected(1), &selected(0));
    float.is_nan(format).ite(&nan, &float.is_infinite(format).ite(&signed(3), &finite))
}
