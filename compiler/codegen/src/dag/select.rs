//! Covering the legal DAG with instructions, from the roots down. Of the rules that match a node, the first wins.

use super::{Dag, Kind, Operands, as_node, as_number};
use crate::{Fallible, NO_RULE};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{BinaryOp::*, Operand, Value};
use lockstep_rules::{Head, NodeOp, RuleIndex, Takes};

struct Selector<'a> {
    rules: &'a RuleIndex,
    done: SecondaryMap<Value, Option<Value>>,
}

impl Dag {
    pub(crate) fn select(&mut self, rules: &RuleIndex) -> Fallible<()> {
        let mut selector = Selector { rules, done: SecondaryMap::new() };
        self.convert_roots(|dag, root| selector.select(dag, root).map(Operand::from))
    }
}

impl Selector<'_> {
    /// A number is built at the place of the node that needs it.
    fn in_register(&mut self, dag: &mut Dag, operand: &Operand, user: Value) -> Fallible<Value> {
        dag.place = dag[user].place;
        let value = as_node(operand).unwrap_or_else(|| dag.word(Kind::node(NodeOp::Constant), [operand.clone()]));
        self.select(dag, value)
    }

    fn select(&mut self, dag: &mut Dag, value: Value) -> Fallible<Value> {
        if let Some(done) = self.done[value] {
            return Ok(done);
        }
        let kind = dag[value].kind;
        let selected = crate::with_stack(|| match kind {
            Kind::Op(head) if !matches!(head, Head::Node(NodeOp::Machine(_))) => {
                let lowered = dag.apply(self.rules, value, &mut Dag::compute);
                let lowered = lowered.map_or_else(|| without_rule(dag, head, value), Ok)?;
                self.in_register(dag, &lowered, value)
            }
            Kind::Op(Head::Node(NodeOp::Machine(op)))
                if op.is_open
                    && let Some(better) = dag.apply(self.rules, value, &mut Dag::compute) =>
            {
                self.in_register(dag, &better, value)
            }
            _ => self.select_operands(dag, value),
        })?;
        (self.done[value], self.done[selected]) = (Some(selected), Some(selected));
        Ok(selected)
    }

    fn select_operands(&mut self, dag: &mut Dag, value: Value) -> Fallible<Value> {
        let (node, has_zero) = (dag[value].clone(), dag.profile.has_zero_register);
        let convert = |(position, operand): (usize, &Operand)| {
            let is_free = has_zero && as_number(operand).is_some_and(|bits| bits.is_zero());
            let stays = match node.kind {
                Kind::Op(Head::Node(NodeOp::Machine(op))) => match op.takes()[position] {
                    Takes::RegisterOrZero => is_free,
                    takes => matches!(takes, Takes::Immediate | Takes::Segment),
                },
                Kind::Pseudo { immediate, .. } => immediate == Some(position as u8),
                Kind::Choose => is_free && position == 2,
                _ => false,
            };
            if stays { Ok(operand.clone()) } else { self.in_register(dag, operand, value).map(Operand::from) }
        };
        let operands = node.operands.iter().enumerate().map(convert).collect::<Fallible<Operands>>()?;
        Ok(dag.update_acyclic(value, operands))
    }
}

/// Any target can branch, and call the runtime library.
fn without_rule(dag: &mut Dag, head: Head, value: Value) -> Fallible<Operand> {
    let (mut operands, width) = (dag[value].operands.clone(), dag[value].width());
    dag.place = dag[value].place;
    match head {
        Head::Select if width == dag.profile.word_bits => {
            operands[0] = dag.word(Kind::node(NodeOp::Branch), [operands[0].clone()]).into();
            Ok(dag.word(Kind::Choose, operands).into())
        }
        Head::Binary(op @ (Mul | UDiv | SDiv | URem | SRem)) if width == dag.profile.word_bits => {
            let [result, _] = dag.call_runtime(op, width, operands);
            Ok(result)
        }
        _ => Err(format!("`{}` from i{} to i{width}, {NO_RULE},", head.operation().name(), dag.width(&operands[0]))),
    }
}
