//! Bringing every operation to the width of a register.
//!
//! Afterwards a narrow or odd value is `trunc` of the next width, whose upper bits may hold anything; a wide one is a
//! `pair` of halves; and an `i1` may also be a comparison of registers. Roots take only registers, so these forms die.

use super::{Dag, Kind, Operands, as_node};
use crate::rule_sets::Rules;
use cranelift_entity::SecondaryMap;
use lockstep_ir::{BinaryOp::*, CastOp, Flags, Operand, Value};
use lockstep_rules::{Head, NodeOp};
use std::convert::Infallible;

struct Legaliser<'a> {
    rules: &'a Rules,
    done: SecondaryMap<Value, Option<Operand>>,
}

impl Dag {
    pub(crate) fn legalise(&mut self, rules: &Rules) {
        let mut legaliser = Legaliser { rules, done: SecondaryMap::new() };
        // Flags would only stop nodes from being shared, and facts do not read them.
        self.nodes.values_mut().for_each(|node| node.flags = Flags::empty());
        let Ok(()) = self.convert_roots::<Infallible>(|dag, root| Ok(legaliser.legalise(dag, &root.into())));
    }

    /// The width that a value of this width is kept in.
    pub(crate) fn promoted(&self, width: u32) -> u32 {
        width.next_power_of_two().max(self.profile.word_bits)
    }
}

impl Legaliser<'_> {
    fn legalise(&mut self, dag: &mut Dag, operand: &Operand) -> Operand {
        let Some(value) = as_node(operand) else { return operand.clone() };
        if let Some(done) = &self.done[value] {
            return done.clone();
        }
        let node = dag[value].clone();
        let operands: Operands =
            crate::with_stack(|| node.operands.iter().map(|input| self.legalise(dag, input)).collect());
        dag.place = node.place;
        let legal = match node.kind {
            Kind::Op(head) if node.kind.is_shareable() => self.make(dag, head, node.width(), &operands),
            _ => dag.update_acyclic(value, operands).into(),
        };
        self.done[value].insert(legal).clone()
    }

    /// An operation on operands that are legal.
    fn make(&mut self, dag: &mut Dag, head: Head, width: u32, operands: &[Operand]) -> Operand {
        let made = dag.compute(head, width, Flags::empty(), operands);
        let Some(value) = as_node(&made) else { return made };
        if let Some(done) = &self.done[value] {
            return done.clone();
        }
        let (rules, word_bits) = (self.rules, dag.profile.word_bits);
        let widths = [width, dag.width(&operands[0])].map(|width| (width, dag.promoted(width)));
        let wide =
            widths.into_iter().filter(|&(width, _)| width > word_bits).filter_map(|(width, _)| rules.expanding(width));
        let narrow = widths.into_iter().filter(|(width, to)| width != to).filter_map(|(_, to)| rules.promoting(to));
        let rewritten = [&rules.tidy].into_iter().chain(wide).chain([&rules.rewrite]).chain(narrow).find_map(|rules| {
            dag.profile.features.retain(|feature| *feature != "double");
            dag.profile.features.extend((width == 2 * word_bits).then_some("double"));
            dag.apply(rules, value, &mut |dag, head, width, _, operands| {
                crate::with_stack(|| self.make(dag, head, width, operands))
            })
        });
        let legal = match (rewritten, head) {
            (Some(legal), _) => legal,
            (None, Head::Binary(op @ (Mul | UDiv | SDiv | URem | SRem))) if width == 2 * word_bits => {
                let halves = [Head::Cast(CastOp::Trunc), Head::Node(NodeOp::High)];
                let words = operands.iter().flat_map(|operand| halves.map(|half| (half, operand.clone())));
                let words = words.map(|(half, operand)| self.make(dag, half, word_bits, &[operand])).collect();
                let results = dag.call_runtime(op, width, words);
                self.make(dag, Head::Node(NodeOp::Pair), width, &results)
            }
            // What is still illegal is reported when no rule selects it.
            (None, _) => made,
        };
        self.done[value].insert(legal).clone()
    }
}
