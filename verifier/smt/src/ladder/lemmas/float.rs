//! The lemmas about floats.

use super::{at_operands, same_operands};
use crate::Term;
use lockstep_bits::{Bits, FloatFormat, FloatOp, Op, Rounding, Word, soft};

fn as_float(term: Term<'_>) -> Option<(FloatOp, &[Term<'_>])> {
    let (Op::Float(op), args) = term.as_op()? else { return None };
    Some((op, args))
}

fn negated(float: Term<'_>) -> Term<'_> {
    float.flip_sign(&float.truth(true))
}

/// That a float operation is what a circuit of integer ones computes. Only a `large` circuit adds, and none multiplies.
pub(in crate::ladder) fn definition(term: Term<'_>, large: bool) -> Option<Term<'_>> {
    match as_float(term)? {
        (FloatOp::Add(_), _) if !large => None,
        (FloatOp::Mul(_) | FloatOp::Div(_), _) => None,
        (op, args) => Some(term.equals(&soft::apply(op, args, &Rounding::NearestEven.word(&term))?)),
    }
}

pub(super) fn facts_about<'g>(term: Term<'g>, op: FloatOp, args: &[Term<'g>]) -> Vec<Term<'g>> {
    let (a, b, mut facts) = (args[0], args[args.len() - 1], nan_facts(term, op, args));
    let format = if let FloatOp::Convert { to, .. } = op { to } else { op.format() };
    let mut if_number = |fact: Term<'g>| facts.push(term.is_nan(format).or(&fact));
    match op {
        FloatOp::Add(_) => if_number(a.equals(&negated(b)).implies(&term.equals_zero())),
        FloatOp::Mul(_) => if_number(term.sign().equals(&a.sign().xor(&b.sign()))),
        FloatOp::Div(_) => {
            if_number(term.sign().equals(&a.sign().xor(&b.sign())));
            let is_unit = term.magnitude().equals(&a.constant(format.one()).magnitude());
            if_number(a.magnitude().equals(&b.magnitude()).implies(&is_unit));
        }
        FloatOp::Convert { from, to } => {
            if_number(term.sign().equals(&a.sign()));
            let zeros = [a, term].map(|x| x.magnitude().equals_zero());
            for [before, after] in [zeros, [a.is_infinite(from), term.is_infinite(to)]] {
                if_number(if to.holds(from) { before.equals(&after) } else { before.implies(&after) });
            }
        }
        _ => {}
    }
    facts
}

/// What holds between two float operations.
pub(super) fn relation<'g>(first: Term<'g>, second: Term<'g>) -> Option<Term<'g>> {
    let ((op, xs), (other, ys)) = (as_float(first)?, as_float(second)?);
    Some(match (op, other) {
        // A sum is symmetric, but for the sign of a zero.
        (FloatOp::Add(format), _) if op == other && first < second => {
            let is_signed = first.is_nan(format).or(&first.magnitude().equals_zero()).not();
            let mirrored = first
                .magnitude()
                .equals(&second.magnitude())
                .and(&is_signed.implies(&first.sign().xor(&second.sign())));
            same_operands(first, &[negated(ys[0]), negated(ys[1])]).implies(&mirrored)
        }
        // The normaliser makes a product of a quotient by a power of two.
        (FloatOp::Div(format), FloatOp::Mul(same)) if format == same => {
            let factor = ys[0].known().filter(|factor| factor.resize(format.fraction_width()).is_zero())?;
            let divisor = first.constant(Bits::float(op, &[&format.one(), factor]));
            at_operands(first, &[xs[0], divisor])
        }
        // Widening keeps the order.
        (FloatOp::Convert { from, to }, _) if op == other && to.holds(from) && first != second => {
            let [below, wide_below] = [[xs[0], ys[0]], [first, second]].map(|[a, b]| a.magnitude().ult(&b.magnitude()));
            xs[0].is_nan(from).or(&ys[0].is_nan(from)).or(&below.equals(&wide_below))
        }
        // Narrowing undoes it.
        (FloatOp::Convert { from, to }, _) if to.holds(from) && other == (FloatOp::Convert { from: to, to: from }) => {
            ys[0].equals(&first).implies(&xs[0].is_nan(from).or(&second.equals(&xs[0])))
        }
        _ => return None,
    })
}

/// Whether a result that is rounded to `wide` and then to `narrow` is as if rounded once, for operands of `narrow`.
fn rounds_as_once(narrow: FloatFormat, wide: FloatFormat) -> bool {
    wide.fraction_width() >= 2 * narrow.fraction_width() + 3 && wide.exponent_width() >= narrow.exponent_width() + 2
}

/// Arithmetic on widened operands, narrowed again, is the narrow arithmetic.
pub(super) fn double_roundings<'g>(terms: &[Term<'g>]) -> Vec<Term<'g>> {
    let mut lemmas = Vec::new();
    for &narrowing in terms {
        let Some((FloatOp::Convert { from, to }, &[result])) = as_float(narrowing) else { continue };
        let widened = |x: Term<'g>| Term::float(FloatOp::Convert { from: to, to: from }, &[&x]);
        for make in
            [FloatOp::Add, FloatOp::Mul, FloatOp::Div, FloatOp::Sqrt].into_iter().filter(|_| rounds_as_once(to, from))
        {
            let of = |format| terms.iter().filter(move |term| term.args_of(Op::Float(make(format))).is_some());
            for (wide, narrow) in of(from).flat_map(|wide| of(to).map(move |narrow| (wide, narrow))) {
                let operands: Vec<_> = narrow.args.iter().copied().map(widened).collect();
                let applies = same_operands(*wide, &operands).and(&result.magnitude().equals(&wide.magnitude()));
                let same_sign = narrow.sign().equals(&wide.sign());
                lemmas.push(applies.implies(&narrowing.magnitude().equals(&narrow.magnitude()).and(&same_sign)));
            }
        }
    }
    lemmas
}

/// When the result of a float operation is NaN, and which NaN it then is.
fn nan_facts<'g>(term: Term<'g>, op: FloatOp, args: &[Term<'g>]) -> Vec<Term<'g>> {
    let format = op.format();
    let result_format = if let FloatOp::Convert { to, .. } = op { to } else { format };
    let (a, b) = (args[0], args[args.len() - 1]);
    let infinite = |x: Term<'g>| x.is_infinite(format);
    let zero = |x: Term<'g>| x.magnitude().equals_zero();
    let invalid = match op {
        FloatOp::ToInt { .. } => return vec![a.is_nan(format).or(&infinite(a)).implies(&term.equals_zero())],
        FloatOp::FromInt { .. } => return vec![term.is_nan(format).not()],
        FloatOp::Add(_) => Some(infinite(a).and(&infinite(b)).and(&a.sign().xor(&b.sign()))),
        FloatOp::Mul(_) => Some(infinite(a).and(&zero(b)).or(&zero(a).and(&infinite(b)))),
        FloatOp::Div(_) => Some(infinite(a).and(&infinite(b)).or(&zero(a).and(&zero(b)))),
        FloatOp::Rem(_) => Some(infinite(a).or(&zero(b))),
        FloatOp::Sqrt(_) => Some(a.sign().and(&zero(a).not())),
        FloatOp::RoundToIntegral(..) | FloatOp::Convert { .. } => Some(a.truth(false)),
        FloatOp::MulAdd(_) => None,
    };
    let (is_nan, nan_operand) =
        (term.is_nan(result_format), a.truth(false).or_any(args.iter().map(|x| x.is_nan(format))));
    vec![
        is_nan.implies(&term.equals(&a.constant(result_format.nan()))),
        invalid.map_or(nan_operand.implies(&is_nan), |invalid| nan_operand.or(&invalid).equals(&is_nan)),
    ]
}
