//! Proves a rule that splits a product into products of halves, by multiplying both sides out.
//!
//! Each node gets a polynomial that is congruent to it modulo two to its width. The upper half of a value is an unknown,
//! and the lower half is what that leaves.

use lockstep_bits::{Bits, Word};
use lockstep_ir::{BinaryOp, CastOp, Opcode};
use lockstep_rules::{Kind, NodeId, NodeOp, Operation, Typed};
use std::collections::BTreeMap;

const MAX_TERMS: usize = 256;

/// A node, or its upper half.
type Unknown = (NodeId, bool);
type Terms = Vec<(Vec<Unknown>, Bits)>;

struct Polynomial {
    terms: Terms,
    /// It equals the node's unsigned value, and is not only congruent to it.
    is_exact: bool,
}

/// Every operation that it accepts passes poison on and adds none, so only the values need comparing.
pub(super) fn is_identity(typed: Typed<'_>) -> bool {
    let ring = Ring { typed, width: typed.width_of(typed.rule.pattern) };
    let collected = |root| {
        let mut sums = BTreeMap::<_, Bits>::new();
        for (mut unknowns, factor) in ring.of(root)?.terms {
            unknowns.sort_unstable();
            sums.entry(unknowns).and_modify(|sum| *sum = sum.add(&factor)).or_insert(factor);
        }
        sums.retain(|_, factor| !factor.is_zero());
        Some(sums)
    };
    collected(typed.rule.pattern).is_some_and(|pattern| Some(pattern) == collected(typed.rule.result))
}

struct Ring<'a> {
    typed: Typed<'a>,
    width: u32,
}

fn product(a: &Terms, b: &Terms) -> Option<Terms> {
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| ([&a.0[..], &b.0[..]].concat(), a.1.mul(&b.1))));
    (a.len() * b.len() <= MAX_TERMS).then(|| pairs.collect())
}

impl Ring<'_> {
    fn of(&self, id: NodeId) -> Option<Polynomial> {
        let (node, width) = (&self.typed.rule[id], self.typed.width_of(id));
        let unknown = |unknown, factor| vec![(vec![unknown], factor)];
        let power = |exponent| Bits::power_of_two(self.width, exponent);
        let operation = match &node.kind {
            Kind::Variable => return Some(Polynomial { terms: unknown((id, false), power(0)), is_exact: true }),
            Kind::Apply(operation) if node.flags.is_empty() => operation,
            _ => return None,
        };
        let (first, last) = (node.operands[0], node.operands[node.operands.len() - 1]);
        let (a, is_half) = (self.of(first)?, self.typed.width_of(first) == 2 * width);
        let (terms, is_exact) = match operation {
            Operation::Instruction(Opcode::Binary(BinaryOp::Add)) => ([a.terms, self.of(last)?.terms].concat(), false),
            Operation::Instruction(Opcode::Binary(BinaryOp::Mul)) => (product(&a.terms, &self.of(last)?.terms)?, false),
            Operation::Instruction(Opcode::Binary(BinaryOp::Shl)) => {
                let Kind::Literal(literal) = &self.typed.rule[last].kind else { return None };
                let amount = self.typed.literal(last, literal).to_u64().filter(|&amount| amount < width.into())?;
                (product(&a.terms, &vec![(Vec::new(), power(amount as u32))])?, false)
            }
            _ if !a.is_exact => return None,
            Operation::Instruction(Opcode::Cast(CastOp::ZExt)) => (a.terms, true),
            Operation::Instruction(Opcode::Cast(CastOp::Trunc)) if is_half => {
                ([a.terms, unknown((first, true), power(width).neg())].concat(), true)
            }
            Operation::Node(NodeOp::High) => (unknown((first, true), power(0)), true),
            Operation::Node(NodeOp::WideMul) => {
                (product(&a.terms, &self.of(last).filter(|b| b.is_exact)?.terms)?, true)
            }
            Operation::Node(NodeOp::Pair) => {
                let b = self.of(last)?;
                ([a.terms, product(&b.terms, &vec![(Vec::new(), power(width / 2))])?].concat(), b.is_exact)
            }
            _ => return None,
        };
        Some(Polynomial { terms, is_exact })
    }
}
