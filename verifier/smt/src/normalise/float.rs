//! Float operations: constant operands that leave nothing to round, signs, and which NaN an operand is.

use crate::Term;
use lockstep_bits::{Bits, FloatFormat, FloatOp, Op, Word};

/// How far into the sign of an operand its own value is looked for.
const SIGN_DEPTH: u32 = 3;

pub(super) fn simplify<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    with_plain_nans(op, args).or_else(|| with_constant(op, args)).or_else(|| without_signs(op, args))
}

/// An operation treats all NaNs alike, so an operand need not swap one for another.
fn with_plain_nans<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    if matches!(op, FloatOp::FromInt { .. }) {
        return None;
    }
    let plain = |operand: &Term<'g>| {
        let whole = match operand.magnitude().as_op() {
            Some((Op::Extract { low: 0, .. }, &[whole])) if whole.width() == operand.width() => whole,
            _ => return None,
        };
        let before = before_nan_swap(whole, op.format())?;
        Some(replaced(operand.sign(), whole, before, SIGN_DEPTH).concat(&before.magnitude()))
    };
    let plain: Vec<_> = args.iter().map(|arg| plain(arg).unwrap_or(*arg)).collect();
    (plain != args).then(|| args[0].graph().op(Op::Float(op), &plain))
}

/// The arms of `ite(is_nan(x), a, b)`, if `x` is one of them: whether it is `a`, and `a` and `b`.
fn by_nan_test(term: Term<'_>, format: FloatFormat) -> Option<(bool, Term<'_>, Term<'_>)> {
    let &[condition, then, otherwise] = term.args_of(Op::Ite)? else { return None };
    [(condition, then, otherwise), (condition.not(), otherwise, then)].into_iter().find_map(|(test, a, b)| {
        [true, false].into_iter().find(|&is_a| test == if is_a { a } else { b }.is_nan(format)).map(|is_a| (is_a, a, b))
    })
}

/// `x`, if the term is `x` or, where `x` is a NaN, some other NaN.
fn before_nan_swap(term: Term<'_>, format: FloatFormat) -> Option<Term<'_>> {
    let (false, other, x) = by_nan_test(term, format)? else { return None };
    let fallback = match by_nan_test(other, format) {
        Some((true, _, fallback)) => fallback,
        _ => other,
    };
    fallback.is_nan(format).is_true().then_some(x)
}

/// With `new` for `old`, down to `depth`.
fn replaced<'g>(term: Term<'g>, old: Term<'g>, new: Term<'g>, depth: u32) -> Term<'g> {
    match term {
        _ if term == old => new,
        _ if term < old || depth == 0 => term,
        _ => term.rebuild(&term.args.iter().map(|&arg| replaced(arg, old, new, depth - 1)).collect::<Vec<_>>()),
    }
}

/// Rounding to nearest is symmetric, so a product, quotient or conversion needs only the magnitudes.
fn without_signs<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    let positive = |x: &Term<'g>| x.magnitude().resize(x.width());
    let format = match (op, args) {
        (FloatOp::Mul(format) | FloatOp::Div(format) | FloatOp::Convert { to: format, .. }, _) => format,
        (FloatOp::MulAdd(_), [a, b, c]) => {
            let [first, second] = if positive(a) < positive(b) { [a, b] } else { [b, a] };
            let (x, y) = (positive(first), a.sign().xor(&b.sign()).concat(&second.magnitude()));
            return ([x, y] != [*a, *b] && [x, y] != [*b, *a]).then(|| Term::float(op, &[&x, &y, c]));
        }
        _ => return None,
    };
    if args.iter().all(|arg| arg.sign().is_false()) {
        return None;
    }
    let unsigned = args[0].graph().op(Op::Float(op), &args.iter().map(positive).collect::<Vec<_>>());
    let sign = args[1..].iter().fold(args[0].sign(), |sign, arg| sign.xor(&arg.sign()));
    Some(sign.and(&unsigned.is_nan(format).not()).concat(&unsigned.magnitude()))
}

fn with_constant<'g>(op: FloatOp, args: &[Term<'g>]) -> Option<Term<'g>> {
    let (FloatOp::Add(format) | FloatOp::Mul(format) | FloatOp::Div(format)) = op else { return None };
    let commutes = !matches!(op, FloatOp::Div(_));
    let (x, constant) =
        if commutes && args[0].known().is_some() { (args[1], args[0].value()?) } else { (args[0], args[1].value()?) };
    let nan = x.constant(format.nan());
    let exact = match op {
        _ if constant.is_nan(format).is_one() => return Some(nan),
        FloatOp::Add(_) if *constant == Bits::signed_min(format.width()) => x,
        FloatOp::Add(_) if constant.is_zero() => x.magnitude().equals_zero().ite(&x.number(0), &x),
        FloatOp::Mul(_) | FloatOp::Div(_) if constant.magnitude() == format.one().magnitude() => {
            x.flip_sign(&x.truth(constant.is_negative()))
        }
        FloatOp::Mul(_) if constant.magnitude().is_zero() => {
            x.is_infinite(format).ite(&nan, &x.constant(constant.clone()).flip_sign(&x.sign()))
        }
        FloatOp::Div(_) => {
            return Some(Term::float(FloatOp::Mul(format), &[&x, &x.constant(exact_inverse(constant, format)?)]));
        }
        _ => return None,
    };
    Some(x.is_nan(format).ite(&nan, &exact))
}

/// `1 / power`, if both are normal powers of two.
fn exact_inverse(power: &Bits, format: FloatFormat) -> Option<Bits> {
    let inverse = Bits::float(FloatOp::Div(format), &[&format.one(), power]);
    let is_normal_power = |x: &Bits| {
        x.resize(format.fraction_width()).is_zero() && !x.magnitude().is_zero() && x.is_infinite(format).is_zero()
    };
    (is_normal_power(power) && is_normal_power(&inverse)).then_some(inverse)
}
