//! `not`, `and`, `or` and `xor`: flattened, sorted, and without repeats.

use super::{chain, complemented, node, polynomial::Polynomial};
use crate::Term;
use lockstep_bits::{Bits, Op, Word};
use smallvec::SmallVec;

/// Longer operands are not opened, or a chain of `n` operations would take `n * n` room.
const MAX_FLATTENED: usize = 12;

type Operands<'g> = SmallVec<[Term<'g>; 8]>;

pub(super) fn not(term: Term<'_>) -> Option<Term<'_>> {
    match term.as_op()? {
        (Op::Not, [inner]) => Some(*inner),
        (Op::Add, _) => Some(Polynomial::of(term).complemented().to_term(term)),
        (Op::Xor, [constant, ..]) if constant.known().is_some() => Some(xor(&[term, term.number(-1)])),
        _ => None,
    }
}

/// The operands that are not constant, sorted, and the constant ones combined with `neutral`.
fn gather<'g>(op: Op, args: &[Term<'g>], mut neutral: Bits) -> (Operands<'g>, Bits) {
    let mut operands = Operands::new();
    for arg in args {
        let inner = arg.args_of(op).filter(|inner| inner.len() <= MAX_FLATTENED);
        for operand in inner.unwrap_or(std::slice::from_ref(arg)) {
            match operand.known() {
                Some(bits) => neutral = op.eval(&[&neutral, bits]),
                None => operands.push(*operand),
            }
        }
    }
    operands.sort_unstable();
    (operands, neutral)
}

pub(super) fn and_or<'g>(op: Op, args: &[Term<'g>]) -> Term<'g> {
    let (graph, width) = (args[0].graph(), args[0].width());
    let (dual, neutral) = if op == Op::And { (Op::Or, Bits::ones(width)) } else { (Op::And, Bits::zero(width)) };
    let (mut operands, constant) = gather(op, args, neutral.clone());
    operands.dedup();
    let present = |term: &Term<'g>| operands.binary_search(term).is_ok();
    let contradicts =
        |inner: Term<'g>| present(&inner) || inner.args_of(op).is_some_and(|parts| parts.iter().all(present));
    if constant == neutral.not() || operands.iter().filter_map(|&operand| complemented(operand)).any(contradicts) {
        return graph.constant(neutral.not());
    }
    let absorbed = |operand: &Term<'g>| operand.args_of(dual).is_some_and(|parts| parts.iter().any(present));
    let mut kept: Operands = operands.iter().copied().filter(|operand| !absorbed(operand)).collect();
    if kept.is_empty() {
        return graph.constant(constant);
    }
    if constant != neutral {
        if let (Op::And, Some(low_bits)) = (op, constant.add(&constant.number(1)).log2()) {
            return chain(op, &kept).resize(low_bits).resize(width);
        }
        if let (Op::And, Some(bit)) = (op, constant.log2()) {
            return chain(op, &kept).extract(bit, 1).ite(&graph.constant(constant), &kept[0].number(0));
        }
        kept.insert(0, graph.constant(constant));
    }
    chain(op, &kept)
}

pub(super) fn xor<'g>(args: &[Term<'g>]) -> Term<'g> {
    let (graph, width) = (args[0].graph(), args[0].width());
    let flips = args.iter().filter(|&&arg| complemented(arg).is_some()).count();
    let plain: Operands = args.iter().map(|&arg| complemented(arg).unwrap_or(arg)).collect();
    let (operands, constant) =
        gather(Op::Xor, &plain, if flips % 2 == 1 { Bits::ones(width) } else { Bits::zero(width) });
    let mut kept: Operands =
        operands.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
    match kept[..] {
        [] => graph.constant(constant),
        [only] if constant.is_ones() => only.not(),
        _ if constant.is_ones() => node(Op::Not, &[chain(Op::Xor, &kept)]),
        _ => {
            if !constant.is_zero() {
                kept.insert(0, graph.constant(constant));
            }
            chain(Op::Xor, &kept)
        }
    }
}
