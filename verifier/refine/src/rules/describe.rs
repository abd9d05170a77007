//! A replayed instance of a wrong rule, in words.

use super::instance::Instance;
use crate::{Counterexample, Difference, Step};
use lockstep_bits::Bits;
use lockstep_ir::{interpreter::show_value, semantics::Lane};
use lockstep_rules::{Kind, NodeId, Typed};

pub(super) fn describe(typed: Typed<'_>, instance: &Instance<Bits>) -> Counterexample {
    let rule = typed.rule;
    let show = |id: NodeId, lane: &Lane<Bits>| {
        let lane = Lane {
            bits: lane.bits.clone().into(),
            poison: lane.poison.clone().into(),
            object: lane.object.clone().map(Into::into),
        };
        show_value(typed.type_of(id), &[lane], false, &|object, address| match object {
            0 => format!("0x{address:x}"),
            _ => format!("0x{address:x} (in object #{object})"),
        })
    };
    let mut inputs = Vec::new();
    for id in rule.ids().filter(|&id| matches!(rule[id].kind, Kind::Constant | Kind::Variable)) {
        let mut values: Vec<_> = match instance.variables.get(&id) {
            Some(variable) => variable.members.iter().map(|(member, _)| show(id, member)).collect(),
            None => vec![show(id, &Lane::plain(instance.constants[&id].clone()))],
        };
        values.sort();
        values.dedup();
        let value = if let [only] = &values[..] {
            only.clone()
        } else {
            format!("partly undef: each read is one of {}", values.join(", "))
        };
        inputs.push((format!("{} {}", typed.type_of(id), rule.show(id)), value));
    }

    let types: Vec<_> =
        rule.types.iter().zip(typed.typing).map(|(variable, ty)| format!("{} = {ty}", variable.name)).collect();
    let at = if types.is_empty() { String::new() } else { format!("at {}, ", types.join(" and ")) };
    let differs = |[ours, theirs]: &&[Lane<Bits>; 2]| ours.is_not_refined_by(theirs, false).is_one();
    let (difference, summary) =
        match (instance.faults.iter().find(|(happens, _)| happens.is_one()), instance.observed.iter().find(differs)) {
            (None, Some([ours, theirs])) => (
                if theirs.poison.is_one() { Difference::Poison } else { Difference::Value },
                format!(
                    "{at}the pattern gives {}, the result gives {}",
                    show(rule.pattern, ours),
                    show(rule.result, theirs)
                ),
            ),
            (fault, _) => (
                Difference::UndefinedBehaviour,
                format!("{at}only in the result, {}", fault.expect("the instance is wrong").1),
            ),
        };
    let steps = |side: usize, root: NodeId| {
        let step =
            |(id, lane): &(NodeId, Lane<Bits>)| Step { instruction: rule.show(*id), result: Some(show(*id, lane)) };
        let leaves = instance.observed.iter().filter(|_| instance.steps[side].is_empty());
        let leaf: Vec<_> = leaves.map(|observed| (root, observed[side].clone())).collect();
        instance.steps[side].iter().chain(&leaf).map(step).collect()
    };
    let (source, target) = (steps(0, rule.pattern), steps(1, rule.result));
    Counterexample { inputs, source, target, ..Counterexample::summarised(difference, summary) }
}
