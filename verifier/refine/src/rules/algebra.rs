//! Proofs for every width at once: identities of `+ - * & | ^` over the unbounded integers.
//!
//! Such an identity holds modulo each power of two. A bitwise expression is a sum of conjunctions, as in
//! `x | y = x + y - (x & y)`, and each conjunction is an unknown of its own.

use lockstep_ir::{BinaryOp, Opcode};
use lockstep_rules::{Kind, Literal, NodeId, Operation, Rule};
use std::collections::BTreeMap;

/// The coefficient of each product of unknowns. Arithmetic that overflows gives up.
type Polynomial = BTreeMap<Vec<usize>, i128>;

const MAX_TERMS: usize = 256;

#[derive(PartialEq)]
enum Unknown {
    Name(NodeId),
    /// An operand of a bitwise operation.
    Operand(Polynomial),
    Conjunction(Vec<usize>),
}

/// Whether pattern and result are equal at any width, and the result is no more poison and no more undef.
pub(super) fn is_identity(rule: &Rule) -> bool {
    let reads = rule.reads(rule.result);
    // Each of these operations passes poison on, and with one read of a variable the pattern can make the same one.
    let is_harmless = |id: &NodeId| {
        (rule.is_matched(*id) || rule[*id].flags.is_empty())
            && (rule[*id].kind != Kind::Variable || reads.iter().filter(|read| *read == id).count() == 1)
    };
    let mut algebra = Algebra { rule, unknowns: Vec::new() };
    reads.iter().all(is_harmless)
        && algebra.value(rule.pattern).is_some_and(|pattern| algebra.value(rule.result) == Some(pattern))
}

struct Algebra<'a> {
    rule: &'a Rule,
    unknowns: Vec<Unknown>,
}

impl Algebra<'_> {
    fn unknown(&mut self, unknown: Unknown) -> Polynomial {
        let index = self.unknowns.iter().position(|known| *known == unknown).unwrap_or_else(|| {
            self.unknowns.push(unknown);
            self.unknowns.len() - 1
        });
        [(vec![index], 1)].into()
    }

    fn operation(&self, id: NodeId) -> Option<(BinaryOp, NodeId, NodeId)> {
        let Kind::Apply(Operation::Instruction(Opcode::Binary(op))) = self.rule[id].kind else { return None };
        Some((op, self.rule[id].operands[0], self.rule[id].operands[1]))
    }

    fn value(&mut self, id: NodeId) -> Option<Polynomial> {
        match (&self.rule[id].kind, self.operation(id)) {
            (Kind::Variable | Kind::Constant, _) => Some(self.unknown(Unknown::Name(id))),
            (Kind::Literal(Literal::Number(text)), _) => sum(&[(text.parse().ok()?, &[(Vec::new(), 1)].into())]),
            (_, Some((BinaryOp::Add, a, b))) => sum(&[(1, &self.value(a)?), (1, &self.value(b)?)]),
            (_, Some((BinaryOp::Sub, a, b))) => sum(&[(1, &self.value(a)?), (-1, &self.value(b)?)]),
            (_, Some((BinaryOp::Mul, a, b))) => product(&self.value(a)?, &self.value(b)?, false),
            (_, Some((BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..))) => {
                let mut total = Polynomial::new();
                for (operands, coefficient) in self.bit(id)? {
                    let word = match operands[..] {
                        // A one in every position.
                        [] => [(Vec::new(), -1)].into(),
                        [only] if let Unknown::Operand(value) = &self.unknowns[only] => value.clone(),
                        _ => self.unknown(Unknown::Conjunction(operands)),
                    };
                    total = sum(&[(1, &total), (coefficient, &word)])?;
                }
                Some(total)
            }
            _ => None,
        }
    }

    /// Any one bit of the node, in terms of that bit of the operands.
    fn bit(&mut self, id: NodeId) -> Option<Polynomial> {
        if let Some((op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), a, b)) = self.operation(id) {
            let (a, b) = (self.bit(a)?, self.bit(b)?);
            let both = product(&a, &b, true)?;
            return if op == BinaryOp::And {
                Some(both)
            } else {
                sum(&[(1, &a), (1, &b), (if op == BinaryOp::Or { -1 } else { -2 }, &both)])
            };
        }
        Some(match self.value(id)? {
            zero if zero.is_empty() => zero,
            ones if ones == [(Vec::new(), -1)].into() => [(Vec::new(), 1)].into(),
            value => self.unknown(Unknown::Operand(value)),
        })
    }
}

fn collect(terms: impl Iterator<Item = Option<(Vec<usize>, i128)>>) -> Option<Polynomial> {
    let mut total = Polynomial::new();
    for term in terms {
        let (factors, coefficient) = term?;
        let slot = total.entry(factors).or_default();
        *slot = slot.checked_add(coefficient)?;
    }
    total.retain(|_, coefficient| *coefficient != 0);
    (total.len() <= MAX_TERMS).then_some(total)
}

fn sum(parts: &[(i128, &Polynomial)]) -> Option<Polynomial> {
    collect(parts.iter().flat_map(|(scale, part)| {
        part.iter().map(|(factors, coefficient)| Some((factors.clone(), coefficient.checked_mul(*scale)?)))
    }))
}

/// Of bits, a square is the bit itself.
fn product(a: &Polynomial, b: &Polynomial, of_bits: bool) -> Option<Polynomial> {
    collect(a.iter().flat_map(|left| b.iter().map(move |right| (left, right))).map(|(left, right)| {
        let mut factors = [&left.0[..], &right.0[..]].concat();
        factors.sort_unstable();
        if of_bits {
            factors.dedup();
        }
        Some((factors, left.1.checked_mul(*right.1)?))
    }))
}
