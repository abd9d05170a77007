//! The prover can fail: on mutants of the built-in rules, it agrees with trying every input at a small width.
//!
//! The oracle knows nothing of the prover's encoding. A value is a set, and every set is tried. It cannot enumerate
//! floats or pointers, so those rules have no mutants here.

use lockstep_bits::Bits;
use lockstep_ir::{
    Module, Opcode, Type,
    semantics::{Folder, Lane},
};
use lockstep_refine::{Checker, Options, Verdict};
use lockstep_rules::{Guard, Kind, Literal, NodeId, Operation, Rule, Typed};
use std::collections::{BTreeMap, HashSet};

const MAX_WIDTH: u32 = 4;
const MAX_INPUTS: u64 = 20_000;

/// A bit for each value that a read may give, and these two.
type Set = u32;
const POISON: Set = 1 << 16;
const UNDEFINED: Set = 1 << 17;

fn members(set: Set) -> impl Iterator<Item = u32> {
    (0..=16).filter(move |member| set >> member & 1 == 1)
}

struct Oracle<'a> {
    typed: Typed<'a>,
    /// What each node is fixed to: a constant, a variable, or a freeze that has chosen.
    given: Vec<Option<Set>>,
    /// Reused instructions that flags beyond the pattern's have made poison.
    spoiled: Vec<NodeId>,
    results: BTreeMap<(NodeId, [u32; 3]), Set>,
}

impl Oracle<'_> {
    fn everything(&self, id: NodeId) -> Set {
        (1 << (1 << self.typed.width_of(id))) - 1
    }

    fn set(&mut self, id: NodeId) -> Set {
        let node = &self.typed.rule[id];
        match (self.given[id.0], &node.kind) {
            (Some(set), _) => return set,
            (_, Kind::Undef) => return self.everything(id),
            (_, Kind::Poison) => return POISON,
            _ => {}
        }
        let sets: [Set; 3] =
            std::array::from_fn(|index| node.operands.get(index).map_or(1, |&operand| self.set(operand)));
        let mut all = sets.iter().fold(0, |all, set| all | set & UNDEFINED);
        for a in members(sets[0]) {
            for b in members(sets[1]) {
                members(sets[2]).for_each(|c| all |= self.apply(id, [a, b, c]));
            }
        }
        if self.spoiled.contains(&id) { all & UNDEFINED | POISON } else { all }
    }

    fn apply(&mut self, id: NodeId, reads: [u32; 3]) -> Set {
        let typed = self.typed;
        *self.results.entry((id, reads)).or_insert_with(|| {
            let lane = |(&operand, read): (&NodeId, u32)| {
                Lane::new(Bits::new(typed.width_of(operand), read.into()), Bits::from_bool(read == 16))
            };
            let mut folder = Folder::default();
            let result =
                typed.apply(&mut folder, id, &typed.rule[id].operands.iter().zip(reads).map(lane).collect::<Vec<_>>());
            let value = if result.poison.is_one() { POISON } else { 1 << result.bits.low_u64() };
            if folder.is_undefined { UNDEFINED | value } else { value }
        })
    }

    fn guards_hold(&mut self) -> bool {
        let (typed, given) = (self.typed, &self.given);
        let set = |id: &NodeId| given[id.0].expect("a variable or a constant");
        let number = |id: &NodeId| set(id).trailing_zeros();
        let each = |id: &NodeId, holds: &dyn Fn(u32) -> bool| set(id) == POISON || members(set(id)).all(holds);
        typed.rule.guards.iter().all(|guard| match guard {
            Guard::Holds(condition) => number(condition) == 1,
            Guard::Zeros(x, mask) => each(x, &|value| value & number(mask) == 0),
            Guard::Ones(x, mask) => each(x, &|value| !value & number(mask) == 0),
            Guard::Disjoint(x, y) => each(x, &|a| each(y, &|b| a & b == 0)),
            Guard::SignBits(x, count) => each(x, &|value| {
                let top = value << (32 - typed.width_of(*x));
                top.leading_zeros().max(top.leading_ones()).min(typed.width_of(*x)) >= number(count)
            }),
            Guard::NotPoison(x) => set(x) != POISON,
            Guard::NotUndef(x) => set(x).is_power_of_two(),
            Guard::Linkable(..) | Guard::Movable(_) => unreachable!("only a back end's rules have symbols and loads"),
            Guard::PoisonImplies(x, y) => set(x) != POISON || set(y) == POISON,
            Guard::SoleUse(_) => true,
        })
    }

    /// For all the choices of the freezes that are not the pattern's own, there are choices of those that are.
    fn refines(&mut self, freezes: &[(bool, NodeId)]) -> bool {
        let rule = self.typed.rule;
        let Some((&(is_own, id), rest)) = freezes.split_first() else {
            let (ours, theirs) = (self.set(rule.pattern), self.set(rule.result));
            return ours & UNDEFINED != 0 || (theirs & UNDEFINED == 0 && (ours & POISON != 0 || theirs & !ours == 0));
        };
        let operand = self.set(rule[id].operands[0]);
        let options = if operand & POISON != 0 { self.everything(id) } else { operand & !UNDEFINED };
        let mut outcomes = members(options).map(|member| {
            self.given[id.0] = Some(1 << member | operand & UNDEFINED);
            self.refines(rest)
        });
        if is_own { outcomes.any(|holds| holds) } else { outcomes.all(|holds| holds) }
    }
}

/// How many values a leaf can take.
fn options(typed: Typed<'_>, id: NodeId) -> u64 {
    match typed.rule[id].kind {
        Kind::Constant => 1 << typed.width_of(id),
        Kind::Variable => 1 << (1 << typed.width_of(id)),
        _ => 1,
    }
}

fn input_count(typed: Typed<'_>) -> u64 {
    typed.rule.ids().map(|id| options(typed, id)).fold(1, u64::saturating_mul)
}

fn is_right(typed: Typed<'_>) -> bool {
    let rule = typed.rule;
    let reused = rule.reads(rule.result);
    let mut own = vec![rule.pattern];
    for id in rule.reads(rule.pattern) {
        let children = rule[id].operands.iter().filter(|child| {
            own.contains(&id) && rule.guards.contains(&Guard::SoleUse(**child)) && !reused.contains(child)
        });
        own.extend(children.copied().collect::<Vec<_>>());
    }
    let is_freeze =
        |id: &NodeId| rule[*id].kind == Kind::Apply(Operation::Instruction(Opcode::Freeze)) && !rule[*id].is_constant;
    let mut freezes: Vec<_> = rule.ids().filter(is_freeze).map(|id| (own.contains(&id), id)).collect();
    freezes.sort();
    let lasting =
        freezes.iter().filter(|(is_own, _)| !is_own).flat_map(|&(_, id)| rule.reads(id)).chain(reused.iter().copied());
    let can_spoil = |id: &NodeId| {
        rule.is_matched(*id)
            && !rule[*id].is_constant
            && matches!(&rule[*id].kind, Kind::Apply(op) if op.may_carry_more_poison())
    };
    let spoilable: Vec<_> = lasting.filter(can_spoil).collect::<HashSet<_>>().into_iter().collect();

    let mut oracle =
        Oracle { typed, given: vec![None; rule.nodes.len()], spoiled: Vec::new(), results: BTreeMap::new() };
    (0..input_count(typed)).all(|mut input| {
        let mut digits = vec![0; rule.nodes.len()];
        for id in rule.ids() {
            (digits[id.0], input) = (input % options(typed, id), input / options(typed, id));
            oracle.given[id.0] = match rule[id].kind {
                Kind::Variable => Some(if digits[id.0] == 0 { POISON } else { digits[id.0] as Set }),
                _ if !rule[id].is_constant => None,
                _ => match typed.constant(id, &|constant| Bits::new(typed.width_of(constant), digits[constant.0])) {
                    Some(value) => Some(1 << value.low_u64()),
                    None => return true,
                },
            };
        }
        !oracle.guards_hold()
            || (0..1 << spoilable.len()).all(|subset| {
                oracle.spoiled =
                    spoilable.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1).map(|(_, id)| *id).collect();
                oracle.refines(&freezes)
            })
    })
}

fn mutants(rule: &Rule) -> Vec<Rule> {
    let mut mutants = Vec::new();
    let mut mutate = |change: &dyn Fn(&mut Rule)| {
        mutants.push(rule.clone());
        change(mutants.last_mut().unwrap());
    };
    (0..rule.guards.len())
        .for_each(|index| mutate(&|mutant| mutant.guards.retain(|guard| *guard != rule.guards[index])));
    for id in rule.reads(rule.result).into_iter().filter(|&id| !rule.is_matched(id)) {
        match (&rule[id].kind, &rule[id].operands[..]) {
            (Kind::Literal(Literal::Number(text)), _) if let Ok(number) = text.parse::<i64>() => {
                mutate(&|mutant| {
                    mutant.nodes[id.0].kind = Kind::Literal(Literal::Number((number + 1).to_string().into()))
                });
            }
            (Kind::Apply(operation), operands) => {
                (operation.allowed_flags() - rule[id].flags)
                    .iter()
                    .for_each(|flag| mutate(&|mutant| mutant.nodes[id.0].flags |= flag));
                if let [.., a, b] = operands
                    && rule[*a].ty == rule[*b].ty
                    && !operation.has_immediate()
                {
                    mutate(&|mutant| mutant.nodes[id.0].operands.swap(operands.len() - 2, operands.len() - 1));
                }
            }
            _ => {}
        }
    }
    mutants
}

#[test]
fn the_prover_agrees_with_enumeration_on_every_mutant() {
    let (module, mut checker) = (Module::default(), Checker::new(Options::reproducible()));
    let (mut counts, mut disagreements, mut lines) = ([0; 2], Vec::new(), HashSet::new());
    // The last form of a line is the one without its optional flags, which leaves the most to add.
    for mut rule in
        lockstep_rules::builtin().into_iter().rev().filter(|rule| lines.insert((rule.name.clone(), rule.span.clone())))
    {
        // The comparison needs no declared width, only a small one.
        for variable in rule.types.iter_mut().filter(|variable| matches!(variable.choices[0], Type::Int(_))) {
            variable.choices = (1..=MAX_WIDTH).map(Type::Int).collect();
        }
        let is_small = |typing: &Vec<Type>| {
            let typed = Typed { rule: &rule, typing, module: &module };
            rule.ids().all(|id| matches!(typed.type_of(id), Type::Int(..=MAX_WIDTH)))
                && input_count(typed) <= MAX_INPUTS
        };
        let Some(typing) = rule.typings().into_iter().rfind(is_small) else { continue };
        for mutant in mutants(&rule) {
            let (verdict, right) = (
                checker.prove_rule_at(&mutant, &typing),
                is_right(Typed { rule: &mutant, typing: &typing, module: &module }),
            );
            counts[usize::from(right)] += 1;
            if !matches!((&verdict, right), (Verdict::Proved, true) | (Verdict::Refuted(_), false)) {
                disagreements.push(format!(
                    "{}: {mutant} at {typing:?}: {} {}",
                    rule.name,
                    verdict.name(),
                    verdict.reason()
                ));
            }
        }
    }
    println!("{} wrong mutants and {} right ones", counts[0], counts[1]);
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!(counts[0] > 300 && counts[1] > 100, "too few mutants: {counts:?}");
}
