//! Equality and order.

use super::{complemented, node, polynomial::Polynomial, rank, slice::zero_extended};
use crate::Term;
use lockstep_bits::{Bits, Op, Word};

pub(super) fn equal<'g>(a: Term<'g>, b: Term<'g>) -> Term<'g> {
    if a.width() == 1 {
        return a.xor(&b).not();
    }
    let difference = Polynomial::of(a).minus(Polynomial::of(b));
    let expanded = difference.without_remainders();
    if let Some(constant) = [&difference].into_iter().chain(&expanded).find(|difference| difference.parts.is_empty()) {
        return a.truth(constant.constant.is_zero());
    }
    let (left, right) = balance(difference, a);
    let [first, second] = if rank(left) < rank(right) { [left, right] } else { [right, left] };
    let simpler = match first.value() {
        Some(constant) => equal_to_constant(second, constant),
        None => equal_in_parts(first, second),
    };
    simpler.unwrap_or_else(|| node(Op::Eq, &[first, second]))
}

/// Two sides without negative coefficients, which are equal when `difference` is zero.
fn balance<'g>(difference: Polynomial<'g>, like: Term<'g>) -> (Term<'g>, Term<'g>) {
    let difference = if difference.parts[0].1.is_negative() { difference.negated() } else { difference };
    let mut left = Polynomial { constant: difference.constant.number(0), parts: difference.parts.clone() };
    let first = left.parts[0].0;
    left.parts.retain(|(monomial, coefficient)| *monomial == first || !coefficient.is_negative());
    (left.to_term(like), left.minus(difference).to_term(like))
}

fn equal_to_constant<'g>(term: Term<'g>, constant: &Bits) -> Option<Term<'g>> {
    let wanted = term.constant(constant.clone());
    match term.as_op()? {
        _ if term.ceiling.is_some_and(|ceiling| constant.low_u64() > ceiling.into()) => Some(term.truth(false)),
        (Op::Ite, [condition, then, otherwise]) if then.constant_leaves > 0 || otherwise.constant_leaves > 0 => {
            Some(condition.ite(&then.equals(&wanted), &otherwise.equals(&wanted)))
        }
        (Op::Concat, parts) if parts.iter().any(|part| part.known().is_some()) => Some(equal_by_slices(parts, wanted)),
        (Op::SignExtend { width }, [inner]) => {
            let narrow = wanted.resize(inner.width());
            Some(narrow.resize_signed(width).equals(&wanted).and(&inner.equals(&narrow)))
        }
        (Op::Xor, [a, b]) if a.known().is_some() || constant.is_zero() => Some(b.equals(&a.xor(&wanted))),
        _ => None,
    }
}

fn equal_in_parts<'g>(a: Term<'g>, b: Term<'g>) -> Option<Term<'g>> {
    match (a.as_op(), b.as_op()) {
        (Some((Op::Concat, xs)), Some((Op::Concat, ys)))
            if xs.iter().map(Word::width).eq(ys.iter().map(Word::width)) =>
        {
            Some(equal_by_slices(xs, b))
        }
        (Some((Op::SignExtend { .. }, [x])), Some((Op::SignExtend { .. }, [y]))) if x.width() == y.width() => {
            Some(x.equals(y))
        }
        (Some((Op::Ite, [c, x1, x2])), Some((Op::Ite, [d, y1, y2]))) if c == d => {
            Some(c.ite(&x1.equals(y1), &x2.equals(y2)))
        }
        (_, Some((Op::Ite, [c, y1, y2]))) if a == *y1 || a == *y2 => Some(c.ite(&a.equals(y1), &a.equals(y2))),
        _ => None,
    }
}

fn equal_by_slices<'g>(parts: &[Term<'g>], whole: Term<'g>) -> Term<'g> {
    let mut low = whole.width();
    let equal = |part: &Term<'g>| {
        low -= part.width();
        part.equals(&whole.extract(low, part.width()))
    };
    whole.graph().all(&parts.iter().map(equal).collect::<Vec<_>>())
}

pub(super) fn unsigned_less<'g>(a: Term<'g>, b: Term<'g>) -> Option<Term<'g>> {
    let fits = |constant: &Bits, narrow: Term<'g>| constant.significant_bits() <= narrow.width();
    Some(match (a.known(), b.known(), zero_extended(a), zero_extended(b)) {
        _ if a == b => a.truth(false),
        _ if a.width() == 1 => a.not().and(&b),
        (Some(low), ..) if low.is_ones() => a.truth(false),
        (Some(low), ..) => b.ult(&a.constant(low.add(&low.number(1)))).not(),
        (_, Some(high), ..) if high.is_zero() => a.truth(false),
        (_, Some(high), ..) if high.is_one() => a.equals_zero(),
        (_, Some(high), ..) if high.is_ones() => a.differs(&b),
        (_, Some(high), Some(narrow), _) if fits(high, narrow) => narrow.ult(&b.resize(narrow.width())),
        (_, Some(_), Some(_), _) => a.truth(true),
        (_, Some(_), ..) => b.not().ult(&complemented(a)?),
        (_, _, Some(x), Some(y)) if x.width() == y.width() => x.ult(&y),
        _ => complemented(b)?.ult(&complemented(a)?),
    })
}

pub(super) fn signed_less<'g>(a: Term<'g>, b: Term<'g>) -> Option<Term<'g>> {
    Some(match (a.known(), b.known()) {
        _ if a == b => a.truth(false),
        _ if a.width() == 1 => a.and(&b.not()),
        (Some(low), _) if *low == Bits::signed_max(low.width()) => a.truth(false),
        (Some(low), _) => b.slt(&a.constant(low.add(&low.number(1)))).not(),
        (_, Some(high)) if *high == Bits::signed_min(high.width()) => a.truth(false),
        (_, Some(high)) if high.is_zero() => a.sign(),
        _ => complemented(b)?.slt(&complemented(a)?),
    })
}
