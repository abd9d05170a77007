//! Taking bits apart and putting them together, which includes shifts by constants.

use super::chain;
use crate::Term;
use lockstep_bits::{Bits, Op, Word};
use smallvec::SmallVec;

/// `x` if the term is `x` with zeros above it.
pub(super) fn zero_extended(term: Term<'_>) -> Option<Term<'_>> {
    let (high, low) = term.args_of(Op::Concat)?.split_first()?;
    high.is_false().then(|| chain(Op::Concat, low))
}

pub(super) fn shift<'g>(op: Op, value: Term<'g>, amount: Term<'g>) -> Option<Term<'g>> {
    if value.is_false() {
        return Some(value);
    }
    let width = value.width();
    let amount = amount.known()?.to_u64().unwrap_or(u64::MAX).min(width.into()) as u32;
    Some(match op {
        Op::AShr => {
            let amount = amount.min(width - 1);
            value.extract(amount, width - amount).resize_signed(width)
        }
        _ if amount == width => value.number(0),
        Op::Shl => value.mul(&value.constant(Bits::power_of_two(width, amount))),
        _ => value.extract(amount, width - amount).resize(width),
    })
}

pub(super) fn concat<'g>(args: &[Term<'g>]) -> Term<'g> {
    let mut parts: SmallVec<[Term<'g>; 8]> = SmallVec::new();
    for &part in args.iter().flat_map(|arg| arg.args_of(Op::Concat).unwrap_or(std::slice::from_ref(arg))) {
        match parts.last_mut() {
            Some(high) if let Some(joined) = adjoin(*high, part) => *high = joined,
            _ => parts.push(part),
        }
    }
    chain(Op::Concat, &parts)
}

/// One term for two neighbours, if there is one.
fn adjoin<'g>(high: Term<'g>, low: Term<'g>) -> Option<Term<'g>> {
    if let (Some(a), Some(b)) = (high.known(), low.known()) {
        return Some(high.constant(a.concat(b)));
    }
    let (Op::Extract { low: start, width }, [whole]) = high.as_op()? else { return None };
    let below = start.checked_sub(low.width())?;
    (whole.extract(below, low.width()) == low).then(|| whole.extract(below, width + low.width()))
}

pub(super) fn extract(term: Term<'_>, low: u32, width: u32) -> Option<Term<'_>> {
    let each = |op, args: &[_]| {
        term.graph().op(op, &args.iter().map(|arg: &Term<'_>| arg.extract(low, width)).collect::<SmallVec<[_; 4]>>())
    };
    match term.as_op()? {
        (Op::Extract { low: inner_low, .. }, [inner]) => Some(inner.extract(inner_low + low, width)),
        (Op::Concat, parts) => {
            let mut start = term.width();
            let overlap = parts.iter().filter_map(|part| {
                start -= part.width();
                let (from, to) = (low.max(start), (low + width).min(start + part.width()));
                (from < to).then(|| part.extract(from - start, to - from))
            });
            Some(concat(&overlap.collect::<SmallVec<[_; 4]>>()))
        }
        (Op::SignExtend { .. }, [inner]) => {
            let from = low.min(inner.width() - 1);
            Some(inner.extract(from, width.min(inner.width() - from)).resize_signed(width))
        }
        (Op::Not, args) => Some(each(Op::Not, args)),
        (op @ (Op::And | Op::Or | Op::Xor), args) if args[0].known().is_some() => Some(each(op, args)),
        (op @ (Op::Add | Op::Mul), args) if low == 0 => Some(each(op, args)),
        (Op::Mul, [factor, inner])
            if let Some(shift) = factor.known().and_then(Bits::log2)
                && shift <= low =>
        {
            Some(inner.extract(low - shift, width))
        }
        (Op::Ite, [condition, then, otherwise]) if then.known().is_some() || otherwise.known().is_some() => {
            Some(condition.ite(&then.extract(low, width), &otherwise.extract(low, width)))
        }
        _ => None,
    }
}

pub(super) fn sign_extend(term: Term<'_>, width: u32) -> Option<Term<'_>> {
    match term.as_op()? {
        (Op::SignExtend { .. }, [inner]) => Some(inner.resize_signed(width)),
        (Op::Concat, [high, ..]) => {
            Some(high.constant(high.known()?.sign().resize_signed(width - term.width())).concat(&term))
        }
        _ => None,
    }
}
