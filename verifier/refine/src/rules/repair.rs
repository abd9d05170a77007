//! The least change that makes a wrong rule right.

use crate::{Checker, Verdict};
use lockstep_ir::{Flags, Opcode, Type};
use lockstep_rules::{Guard, Kind, Node, NodeId, Operation, Rule, flag_suffix};

/// Single edits and pairs of edits that are tried.
const MAX_ATTEMPTS: usize = 200;

#[derive(Clone)]
enum Edit {
    Drop(NodeId, Flags),
    Freeze(NodeId),
    Guard(Guard),
    Demand(NodeId, Flags),
}

/// The edits in words, and the rule after them. It is proved at every typing.
pub(super) fn smallest(
    checker: &mut Checker,
    rule: &Rule,
    failed_at: &[Type],
    typings: &[Vec<Type>],
) -> Option<String> {
    let edits = edits(rule);
    let pairs = edits
        .iter()
        .enumerate()
        .flat_map(|(index, second)| edits[..index].iter().map(move |first| vec![first, second]));
    let mut attempts: Vec<_> = edits.iter().map(|edit| vec![edit]).chain(pairs).collect();
    // Requiring a flag can leave a rule that almost never applies, so it is the last resort.
    attempts.sort_by_key(|chosen| chosen.iter().any(|edit| matches!(edit, Edit::Demand(..))));
    attempts.into_iter().take(MAX_ATTEMPTS).find_map(|chosen| {
        let mut repaired = rule.clone();
        let words: Vec<_> = chosen.into_iter().map(|edit| edit.apply(&mut repaired)).collect();
        let holds = matches!(checker.prove_rule_at(&repaired, failed_at), Verdict::Proved)
            && matches!(checker.prove_typings(&repaired, typings).0, Verdict::Proved);
        holds.then(|| format!("{}, as in `{repaired}`", words.join(" and ")))
    })
}

/// Those that keep the rule firing as often come first.
fn edits(rule: &Rule) -> Vec<Edit> {
    let instructions = |matched: bool| {
        let is_wanted = move |id: &NodeId| rule.is_matched(*id) == matched && !rule[*id].is_constant;
        rule.ids()
            .filter(is_wanted)
            .filter_map(|id| if let Kind::Apply(operation) = &rule[id].kind { Some((id, operation)) } else { None })
    };
    let variables = || rule.ids().filter(|&id| rule[id].kind == Kind::Variable);
    let chooses =
        |operation: &Operation| operation.has_float_choices() || *operation == Operation::Instruction(Opcode::Freeze);
    let mut edits: Vec<_> =
        instructions(false).flat_map(|(id, _)| rule[id].flags.iter().map(move |flag| Edit::Drop(id, flag))).collect();
    let operands: Vec<_> = instructions(false).flat_map(|(id, _)| &rule[id].operands).chain([&rule.result]).collect();
    edits.extend(variables().filter(|id| operands.contains(&id)).map(Edit::Freeze));
    edits.extend(variables().flat_map(|id| [Guard::NotUndef(id), Guard::NotPoison(id)]).map(Edit::Guard));
    edits.extend(
        instructions(true)
            .filter(|(id, operation)| *id != rule.pattern && chooses(operation))
            .map(|(id, _)| Edit::Guard(Guard::SoleUse(id))),
    );
    edits.extend(instructions(true).flat_map(|(id, operation)| {
        (operation.allowed_flags() - rule[id].flags).iter().map(move |flag| Edit::Demand(id, flag))
    }));
    edits
}

impl Edit {
    fn apply(&self, rule: &mut Rule) -> String {
        let flag_name = |flag: Flags| flag_suffix(flag).replace('.', "");
        match *self {
            Edit::Drop(id, flag) => {
                rule.nodes[id.0].flags.remove(flag);
                format!("drop {} from the result", flag_name(flag))
            }
            Edit::Demand(id, flag) => {
                rule.nodes[id.0].flags.insert(flag);
                format!("require {} in the pattern", flag_name(flag))
            }
            Edit::Guard(ref guard) => {
                if let Guard::SoleUse(id) = *guard {
                    rule.nodes[id.0].name.get_or_insert_with(|| format!("inner{}", id.0).into());
                }
                rule.guards.push(guard.clone());
                format!("add the guard {}", rule.show_guard(guard))
            }
            Edit::Freeze(variable) => {
                let (name, frozen) = (rule.show(variable), NodeId(rule.nodes.len()));
                let new_nodes = rule.nodes[rule.pattern.0 + 1..].iter_mut();
                let uses: Vec<_> = new_nodes
                    .flat_map(|node| &mut node.operands)
                    .chain([&mut rule.result])
                    .filter(|operand| **operand == variable)
                    .collect();
                let shared_name = (uses.len() > 1).then(|| format!("{name}_frozen").into());
                uses.into_iter().for_each(|operand| *operand = frozen);
                let kind = Kind::Apply(Operation::Instruction(Opcode::Freeze));
                rule.nodes.push(Node { kind, operands: vec![variable], name: shared_name, ..rule[variable].clone() });
                format!("freeze {name}")
            }
        }
    }
}
