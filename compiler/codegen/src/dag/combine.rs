//! Applying rules in place until none applies.

use super::{Dag, Kind};
use cranelift_entity::EntityRef;
use lockstep_ir::{Flags, Operand, Value};
use lockstep_rules::{Head, RuleIndex};

/// Rules that undo each other stop here. The DAG is right after each step, so stopping only costs quality.
const STEPS_PER_NODE: usize = 16;

impl Dag {
    /// Operands come first, so that a rule sees them in their simplest form.
    pub fn combine(&mut self, rules: &RuleIndex) {
        self.rewrite(rules, self.values().rev().collect());
    }

    /// Users come first, so that the largest pattern is taken in one step.
    pub(crate) fn merge(&mut self, rules: &RuleIndex) {
        self.rewrite(rules, self.values().collect());
    }

    /// `pending` is taken from its end.
    fn rewrite(&mut self, rules: &RuleIndex, mut pending: Vec<Value>) {
        self.remove_dead();
        self.known.get_mut().clear();
        let mut steps = STEPS_PER_NODE * pending.len();
        while let Some(value) = pending.pop().filter(|_| steps > 0) {
            let (Kind::Op(head), true) = (self[value].kind, self.is_live(value)) else { continue };
            let first_new = self.nodes.len();
            let folded = self.fold(head, self[value].width(), &self[value].operands);
            let Some(new) = folded.or_else(|| self.apply(rules, value, &mut Self::compute)) else { continue };
            pending.extend(self.replace(value, new));
            for built in (first_new..self.nodes.len()).map(Value::new) {
                self.remove_if_dead(built);
                pending.push(built);
            }
            // A fact may have held only because a value was poison, which its replacement need not be.
            self.known.take();
            steps -= 1;
        }
    }

    /// The result of the first rule that applies to a node. `make` builds its operations, at the node's place.
    pub(super) fn apply(
        &mut self,
        rules: &RuleIndex,
        value: Value,
        make: &mut impl FnMut(&mut Self, Head, u32, Flags, &[Operand]) -> Operand,
    ) -> Option<Operand> {
        let (found, place) = (rules.find(self, value)?, self[value].place);
        *self.firings.entry(found.rule.name.clone()).or_default() += 1;
        Some(super::defined(found.build(&mut |operation, flags, ty, operands| {
            let (head, width) = Head::of_operation(operation).zip(ty.number_width()).expect("an operation on integers");
            self.place = place;
            make(self, head, width, flags, &operands.into_iter().map(super::defined).collect::<Vec<_>>())
        })))
    }
}
