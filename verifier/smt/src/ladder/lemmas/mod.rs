//! True statements about the operations that the bit-level solvers leave unknown. This is trusted code.

use super::abstraction::is_hard;
use crate::{Term, cone};
use lockstep_bits::{Bits, FloatOp, Op, Rounding, Word, soft};

#[cfg(test)]
mod tests;

/// Equal operands give equal results, for each two applications of the same operation.
pub(super) fn congruences<'a, 'g>(terms: &'a [Term<'g>]) -> impl Iterator<Item = Term<'g>> + 'a {
    let pairs = terms.iter().enumerate().flat_map(|(index, &a)| terms[..index].iter().map(move |&b| (a, b)));
    let alike =
        pairs.filter(|(a, b)| a.head == b.head && a.args.iter().map(Word::width).eq(b.args.iter().map(Word::width)));
    let lemma = |(a, b): (Term<'g>, Term<'g>)| {
        let same = |others: &[Term<'g>]| {
            a.graph().all(&a.args.iter().zip(others).map(|(x, y)| x.equals(y)).collect::<Vec<_>>())
        };
        let mut operands_equal = same(&b.args);
        if a.as_op().is_some_and(|(op, _)| op.commutes()) {
            let mut swapped = b.args.to_vec();
            swapped.swap(0, 1);
            operands_equal = operands_equal.or(&same(&swapped));
        }
        operands_equal.implies(&a.equals(&b))
    };
    alike.map(lemma).filter(|lemma| !lemma.is_true())
}

/// What holds between two different operations.
pub(super) fn relations<'a, 'g>(terms: &'a [Term<'g>]) -> impl Iterator<Item = Term<'g>> + 'a {
    let pairs = terms.iter().flat_map(|&a| terms.iter().map(move |&b| (a, b)));
    pairs.flat_map(|(a, b)| [same_without_signs(a, b), nonzero_product(a, b), divided_product(a, b)]).flatten()
}

/// A product that does not overflow is zero only if a factor is.
fn nonzero_product<'g>(overflows: Term<'g>, product: Term<'g>) -> Option<Term<'g>> {
    let ((Op::UMulOverflows | Op::SMulOverflows, [a, b]), (Op::Mul, [x, y])) = (overflows.as_op()?, product.as_op()?)
    else {
        return None;
    };
    let lemma = || {
        let vanishes = same_pair([a, b], [x, y]).and(&overflows.not()).and(&product.equals_zero());
        vanishes.implies(&a.equals_zero().or(&b.equals_zero()))
    };
    (a.width() == x.width()).then(lemma)
}

/// A product that does not overflow, divided by one factor, is the other.
fn divided_product<'g>(overflows: Term<'g>, division: Term<'g>) -> Option<Term<'g>> {
    let (((Op::UMulOverflows, [a, b]), (op @ (Op::UDiv | Op::URem), [x, y]))
    | ((Op::SMulOverflows, [a, b]), (op @ (Op::SDiv | Op::SRem), [x, y]))) = (overflows.as_op()?, division.as_op()?)
    else {
        return None;
    };
    let by = |factor: &Term<'g>, other: &Term<'g>| {
        let result = if matches!(op, Op::UDiv | Op::SDiv) { *other } else { other.number(0) };
        y.equals(factor).implies(&division.equals(&result))
    };
    let applies = || overflows.not().and(&x.equals(&a.mul(b))).and(&y.equals_zero().not());
    (a.width() == x.width()).then(|| applies().implies(&by(a, b).and(&by(b, a))))
}

fn same_pair<'g>([a, b]: [&Term<'g>; 2], [x, y]: [&Term<'g>; 2]) -> Term<'g> {
    a.equals(x).and(&b.equals(y)).or(&a.equals(y).and(&b.equals(x)))
}

/// That a float operation is what a circuit of integer ones computes. Only a `large` circuit adds, and none multiplies.
pub(super) fn definition(term: Term<'_>, large: bool) -> Option<Term<'_>> {
    let (Op::Float(op), args) = term.as_op()? else { return None };
    match op {
        FloatOp::Add(_) if !large => None,
        FloatOp::Mul(_) | FloatOp::Div(_) => None,
        _ => Some(term.equals(&soft::apply(op, args, &Rounding::NearestEven.word(&term))?)),
    }
}

/// What a float quotient is at one divisor, if the normaliser makes it a product there.
pub(super) fn quotient_by<'g>(term: Term<'g>, divisor: &Bits) -> Option<Term<'g>> {
    let (Op::Float(FloatOp::Div(format)), &[a, b]) = term.as_op()? else { return None };
    let divisor = divisor.resize(format.fraction_width()).is_zero().then(|| b.constant(divisor.clone()))?;
    Some(b.equals(&divisor).implies(&term.equals(&term.rebuild(&[a, divisor]))))
}

/// A signed division of numbers that are not negative is the unsigned one.
fn same_without_signs<'g>(signed: Term<'g>, unsigned: Term<'g>) -> Option<Term<'g>> {
    let (((Op::SDiv, [a, b]), (Op::UDiv, [x, y])) | ((Op::SRem, [a, b]), (Op::URem, [x, y]))) =
        (signed.as_op()?, unsigned.as_op()?)
    else {
        return None;
    };
    let applies = || a.equals(x).and(&b.equals(y)).and(&a.sign().or(&b.sign()).not());
    (a.width() == x.width()).then(|| applies().implies(&signed.equals(&unsigned)))
}

/// True statements about an operation that need no circuit for it.
pub(super) fn facts_about<'g>(term: Term<'g>) -> Vec<Term<'g>> {
    let Some((op, args)) = term.as_op() else { return Vec::new() };
    let (a, b) = (args[0], args[args.len() - 1]);
    let mut facts = Vec::new();
    let specials = match op {
        Op::Float(op @ (FloatOp::Add(_) | FloatOp::Mul(_) | FloatOp::Div(_))) => {
            let (zero, one) = (Bits::zero(a.width()), op.format().one());
            vec![zero.flip_sign(&Bits::from_bool(true)), zero, one]
        }
        Op::Float(_) => Vec::new(),
        _ => [0, 1, -1].map(|value| Bits::from_i64(a.width(), value)).into(),
    };
    for (position, special) in
        (0..args.len()).flat_map(|position| specials.iter().map(move |special| (position, special)))
    {
        let mut operands = args.to_vec();
        operands[position] = a.constant(special.clone());
        let value = term.rebuild(&operands);
        if cone(&[value], |inner| inner > term || inner == value)
            .into_iter()
            .all(|inner| !is_hard(inner) || args.contains(&inner))
        {
            facts.push(args[position].equals(&operands[position]).implies(&term.equals(&value)));
        }
    }
    let absolute =
        |x: Term<'_>| -> Bits { x.known().map_or_else(|| Bits::zero(x.width()), |x| x.sign().ite(&x.neg(), x)) };
    match op {
        Op::UDiv => {
            let once = b.ule(&a).and(&a.sub(&b).ult(&b));
            facts.extend([
                b.equals_zero().or(&term.ule(&a)),
                a.ult(&b).equals(&term.equals_zero()),
                once.implies(&term.equals(&a.number(1))),
            ]);
        }
        Op::URem => {
            facts.extend([b.equals_zero().or(&term.ult(&b)), term.ule(&a), a.ult(&b).implies(&term.equals(&a))])
        }
        Op::SRem => {
            let size = |x: Term<'g>| x.sign().ite(&x.neg(), &x);
            facts.extend([
                term.equals_zero().or(&term.sign().equals(&a.sign())),
                b.equals_zero().or(&size(term).ult(&size(b))),
                size(a).ult(&size(b)).implies(&term.equals(&a)),
            ]);
        }
        Op::Float(op) => {
            facts.extend(nan_facts(term, op, args));
            if let FloatOp::Add(format) = op {
                let cancels = a.equals(&b.flip_sign(&a.truth(true))).and(&term.is_nan(format).not());
                facts.push(cancels.implies(&term.equals_zero()));
            } else if let FloatOp::Div(format) = op {
                let is_unit = a.magnitude().equals(&b.magnitude()).and(&term.is_nan(format).not());
                facts
                    .push(is_unit.implies(&term.equals(&a.constant(format.one()).flip_sign(&a.sign().xor(&b.sign())))));
            }
        }
        _ => {}
    }
    // A constant divisor bounds the result.
    let bound = absolute(b);
    match (op, b.known()) {
        (Op::UDiv, Some(_)) => facts.push(term.ule(&a.number(-1).udiv(&b)).or(&b.equals_zero())),
        (Op::SRem, Some(_)) if !bound.is_zero() && !bound.is_negative() => {
            facts.extend([term.slt(&a.constant(bound.clone())), a.constant(bound.neg()).slt(&term)]);
        }
        (Op::SDiv, Some(_)) if bound.significant_bits() > 1 => {
            let largest = Bits::signed_min(a.width()).udiv(&bound);
            facts.extend([term.sle(&a.constant(largest.clone())), a.constant(largest.neg()).sle(&term)]);
        }
        _ => {}
    }
    facts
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
