//! Proving a rule of the back end, against the IR's semantics and the target's table.
//!
//! A node of the DAG is never undef, so each has one value. It may be poison; its register then holds anything.

use super::{ring, widened::Widened};
use crate::{Checker, Counterexample, Difference, Verdict, checker::fenced};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{Effect, rule_sets::Stage};
use lockstep_ir::{
    BinaryOp::*,
    Module, Opcode,
    semantics::{Domain, Fault, Lane, Machine},
};
use lockstep_rules::{Gives, Guard, Kind, MachineOp, NodeId, NodeOp, Operation, Rule, Takes, Typed};
use lockstep_smt::{Answer, Bias, Budget, Declaration, Graph, Level, Query, Solver, Strategy};
use lockstep_targets::Target;
use std::collections::{BTreeMap, BTreeSet};

/// Where a rule runs.
#[derive(Clone, Copy)]
struct Setting<'a> {
    typed: Typed<'a>,
    stage: Stage,
    target: Option<Target>,
}

impl Checker {
    /// `target` has the instructions that the rule names. The time limit is for each of the rule's typings.
    pub fn prove_back_end_rule(&mut self, rule: &Rule, stage: Stage, target: Option<Target>) -> Verdict {
        let (module, mut can_apply) = (Module::default(), false);
        let all = well_formed(rule).and_then(|()| {
            rule.typings().iter().try_for_each(|typing| {
                let setting = Setting { typed: Typed { rule, typing, module: &module }, stage, target };
                fenced(|| self.prove_setting(setting, &mut can_apply))
            })
        });
        match all {
            Err(verdict) => verdict,
            Ok(()) if can_apply => Verdict::Proved,
            Ok(()) => Verdict::Error("its guards can never hold".into()),
        }
    }

    fn prove_setting(&mut self, setting: Setting<'_>, can_apply: &mut bool) -> Result<(), Verdict> {
        let (rule, climbs) = (setting.typed.rule, self.options.strategy == Strategy::Ladder);
        let graph = Graph::new(Budget::new(self.options.time_limit), climbs);
        let (mut solver, mut variables) = (Solver::new(&mut self.z3, self.options.strategy), Vec::new());
        let mut fresh = |name: &str, width| {
            let bias = if name.ends_with("poison") { Bias::MostlyZero } else { Bias::None };
            let variable = graph.variable(Declaration { bias, ..Declaration::new(name, width, Level::Input) });
            variables.push((name.to_string(), variable));
            variable
        };
        let divides = |root| {
            rule.reads(root).iter().any(|&id| {
                matches!(rule[id].kind, Kind::Apply(Operation::Instruction(Opcode::Binary(UDiv | SDiv | URem | SRem))))
            })
        };
        let shifts =
            rule.nodes.iter().any(|node| node.kind == Kind::Apply(Operation::Instruction(Opcode::Binary(LShr))));
        // Only a division that changes its width needs widening.
        let keeps_width = setting.stage == Stage::Legalise
            && rule.ids().all(|id| setting.typed.width_of(id) == setting.typed.width_of(rule.pattern));
        let [given, applies, wrong] = match divides(rule.pattern) && !shifts && !keeps_width {
            true => conditions(setting, Widened(graph.truth(true)), &mut |name, width| Widened(fresh(name, width)))
                .map(|word| word.0),
            false => conditions(setting, graph.truth(true), &mut fresh),
        };
        let mut solve = |assumption, goal| match solver.solve(&Query { assumption, goal })? {
            Answer::Unsat => Ok(None),
            Answer::Sat(model) => Ok(Some(model)),
            Answer::Unknown(reason) => Err(Verdict::Unknown(reason)),
        };
        *can_apply = *can_apply || solve(graph.truth(true), applies)?.is_some();
        if climbs && ring::is_identity(setting.typed) {
            return Ok(());
        }
        let Some(model) = solve(given, wrong)? else { return Ok(()) };

        let mut inputs = Vec::new();
        let [given, _, wrong] = conditions(setting, Bits::from_bool(true), &mut |name, width| {
            // On numbers, some variables are not asked for.
            let position = variables.iter().position(|(known, it)| known == name && it.width() == width);
            let value = position.and_then(|at| model.get(variables.remove(at).1.as_variable()?, &[]).cloned());
            let value = value.unwrap_or_else(|| Bits::zero(width));
            if !(name.ends_with("poison") && value.is_zero()) {
                inputs.push((format!("i{width} {name}"), format!("0x{value:x}")));
            }
            value
        });
        if given.and(&wrong).is_zero() {
            return Err(Verdict::Unknown("a difference was found, but it did not replay".into()));
        }
        let summary = "the result differs from the pattern, or cannot be encoded or linked".into();
        Err(Verdict::Refuted(
            Counterexample { inputs, ..Counterexample::summarised(Difference::Value, summary) }.into(),
        ))
    }
}

fn node_op(rule: &Rule, id: NodeId) -> Option<NodeOp> {
    if let Kind::Apply(Operation::Node(op)) = rule[id].kind { Some(op) } else { None }
}

fn is_choice(rule: &Rule, id: NodeId) -> bool {
    node_op(rule, id) == Some(NodeOp::AnyExtend) || rule[id].kind == Kind::Apply(Operation::Instruction(Opcode::Freeze))
}

/// Whether a variable of the pattern can only have matched what an instruction `takes`. Other nodes pass.
fn is_held_as(rule: &Rule, variable: NodeId, takes: Takes) -> bool {
    let plain = |takes| if matches!(takes, Takes::RegisterOrZero | Takes::Immediate) { Takes::Register } else { takes };
    let matched = rule.ids().filter(|&id| rule.is_matched(id)).find_map(|id| {
        let position = rule[id].operands.iter().position(|&operand| operand == variable)?;
        Some(if let Some(NodeOp::Machine(op)) = node_op(rule, id) { op.takes()[position] } else { Takes::Register })
    });
    rule[variable].kind != Kind::Variable || matched.map(plain) == Some(plain(takes))
}

/// What values do not show: where accesses, branches, choices and immediates may stand.
fn well_formed(rule: &Rule) -> Result<(), Verdict> {
    let gives = |id| node_op(rule, id).map_or(Gives::Register, NodeOp::gives);
    let is_access = |id| node_op(rule, id).is_some_and(NodeOp::accesses_memory);
    let accesses = |root| rule.reads(root).into_iter().filter(|&id| is_access(id)).collect::<BTreeSet<_>>();
    // One plain load may stand anywhere on each side. Any other access is the root.
    let moves_load = matches!(
        (&Vec::from_iter(accesses(rule.pattern))[..], accesses(rule.result).len()),
        (&[load], ..=1) if rule.guards.contains(&Guard::Movable(load))
    );
    for id in rule.ids() {
        let is_misplaced = |(position, &operand): (usize, &NodeId)| match node_op(rule, id) {
            Some(NodeOp::Machine(op)) => match op.takes()[position] {
                Takes::Immediate if op.gives == Gives::Relocation || rule[operand].is_constant => false,
                Takes::Segment if rule.show(operand) == "0" => false,
                // In a pattern a variable stands for whatever the instruction takes, and elsewhere for the same.
                takes if rule[operand].kind == Kind::Variable => {
                    takes == Takes::Immediate || !is_held_as(rule, operand, takes)
                }
                takes => !takes.accepts(gives(operand)),
            },
            _ => gives(operand) != Gives::Register || !is_held_as(rule, operand, Takes::Register),
        };
        let complaint = match rule[id].kind {
            Kind::Undef | Kind::Poison => "a node is never `undef` or `poison` itself",
            _ if id < rule.pattern && is_choice(rule, id) => "`freeze` and `anyext` are matched only at the root",
            _ if !moves_load && rule[id].operands.iter().any(|&operand| is_access(operand)) => {
                "an access stands only at the root, unless it is the rule's one load and is `movable`"
            }
            _ if rule[id].operands.iter().enumerate().any(is_misplaced) => {
                "an immediate must be a constant, and a register must not be; flags, conditions and addresses stand only where they are taken"
            }
            _ if gives(rule.pattern) != gives(rule.result) || !is_held_as(rule, rule.result, Takes::Register) => {
                "only a branch can replace a branch, and likewise for flags, a condition, an address and a store"
            }
            _ => continue,
        };
        return Err(Verdict::Error(format!("{complaint}: `{}`", rule.show(id))));
    }
    Ok(())
}

struct Access<W> {
    address: W,
    len: u8,
    stored: Option<Lane<W>>,
}

struct Evaluator<'a, W> {
    setting: Setting<'a>,
    fresh: &'a mut dyn FnMut(&str, u32) -> W,
    /// The guards hold, and the pattern is defined.
    given: W,
    wrong: W,
    /// Whether the node that is being computed is the pattern's or a constant, so that it is known to be defined.
    is_assumed: bool,
    lanes: BTreeMap<NodeId, Lane<W>>,
    registers: BTreeMap<NodeId, W>,
    /// Of the pattern, and of the result.
    accesses: [Option<Access<W>>; 2],
    memory: Option<W>,
}

/// Whether the rule applies; whether it does so with a pattern that is not poison; and whether its result is wrong.
fn conditions<W: Word>(setting: Setting<'_>, truth: W, fresh: &mut dyn FnMut(&str, u32) -> W) -> [W; 3] {
    let (rule, (lanes, registers, accesses, memory)) = (setting.typed.rule, Default::default());
    let mut evaluator = Evaluator {
        setting,
        fresh,
        wrong: truth.not(),
        given: truth,
        is_assumed: true,
        lanes,
        registers,
        accesses,
        memory,
    };
    // A choice at the root is the rule's to make, so the result need only agree with its operand.
    let old =
        evaluator.value(if is_choice(rule, rule.pattern) { rule[rule.pattern].operands[0] } else { rule.pattern });
    rule.guards.iter().for_each(|guard| evaluator.assume(guard));
    let new = match setting.stage {
        Stage::Combine | Stage::Legalise => evaluator.value(rule.result),
        Stage::Lower | Stage::Merge => Lane::plain(evaluator.register(rule.result)),
    };
    let kept = Lane::new(new.bits.resize(old.bits.width()), new.poison.clone());
    let is_freeze = rule[rule.pattern].kind == Kind::Apply(Operation::Instruction(Opcode::Freeze));
    let differs = old.is_not_refined_by(&kept, false).or(&new.poison.and(&new.poison.truth(is_freeze)));
    let other_access = match &evaluator.accesses {
        [None, None] => differs.truth(false),
        [Some(old), Some(new)] if old.len == new.len && old.stored.is_some() == new.stored.is_some() => {
            let other_data = old.stored.iter().zip(&new.stored).map(|(old, new)| old.is_not_refined_by(new, false));
            old.address.differs(&new.address).or_any(other_data)
        }
        _ => differs.truth(true),
    };
    [evaluator.given.clone(), evaluator.given.and(&old.poison.not()), evaluator.wrong.or_any([differs, other_access])]
}

impl<W: Word> Evaluator<'_, W> {
    fn value(&mut self, id: NodeId) -> Lane<W> {
        if let Some(lane) = self.lanes.get(&id) {
            return lane.clone();
        }
        let Setting { typed, stage, .. } = self.setting;
        let (node, width) = (&typed.rule[id], typed.width_of(id));
        let name = node.name.as_deref().unwrap_or_default();
        let lane = match &node.kind {
            Kind::Variable if stage != Stage::Merge => {
                Lane::new((self.fresh)(name, width), (self.fresh)(&format!("{name} is poison"), 1))
            }
            Kind::Literal(literal) => Lane::plain(self.constant(typed.literal(id, literal))),
            Kind::Apply(Operation::Node(NodeOp::Machine(op))) => self.instruction(id, *op),
            Kind::Apply(_) => {
                let operands: Vec<_> = node.operands.iter().map(|&operand| self.value(operand)).collect();
                self.is_assumed = node.is_constant || typed.rule.is_matched(id);
                match (node_op(typed.rule, id), &operands[..]) {
                    (Some(NodeOp::Load { len, signed }), [address]) => self.access(address, len, signed, None),
                    (Some(NodeOp::Store { len }), [value, address]) => {
                        let stored = Lane::new(value.bits.resize(8 * u32::from(len)), value.poison.clone());
                        self.access(address, len, false, Some(stored))
                    }
                    _ => typed.apply(self, id, &operands),
                }
            }
            _ => Lane::plain((self.fresh)(name, width)),
        };
        if node.is_constant {
            self.given = self.given.and(&lane.poison.not());
        }
        let lane = if node.is_constant { Lane::plain(lane.bits) } else { lane };
        self.lanes.entry(id).or_insert(lane).clone()
    }

    fn register(&mut self, id: NodeId) -> W {
        let lane = self.value(id);
        let rule = self.setting.typed.rule;
        if lane.poison.is_false() {
            return lane.bits;
        }
        let name = format!("the register of {}, when that is poison", rule.show(id));
        lane.poison.ite(self.registers.entry(id).or_insert_with(|| (self.fresh)(&name, lane.bits.width())), &lane.bits)
    }

    fn instruction(&mut self, id: NodeId, op: MachineOp) -> Lane<W> {
        let rule = self.setting.typed.rule;
        let (is_open, mut poison) = (op.is_open && self.setting.stage == Stage::Lower, self.given.truth(false));
        let mut operands = Vec::new();
        for (&operand, takes) in rule[id].operands.iter().zip(op.takes()) {
            let lane = self.value(operand);
            if rule.is_matched(id) && matches!(takes, Takes::Segment | Takes::Immediate) {
                self.given = self.given.and(&lane.poison.not());
            }
            poison = poison.or(&lane.poison);
            operands.push(match is_open {
                false => self.register(operand),
                true if rule.is_matched(id) || lane.poison.is_false() => lane.bits,
                // Later steps may compute it anew, and so not with the bits that its own register has.
                true => lane
                    .poison
                    .ite(&(self.fresh)("a part of an address, when that is poison", lane.bits.width()), &lane.bits),
            });
        }
        let (effect, is_valid) = self.setting.target.expect("an instruction has a target").meaning(op, &operands);
        self.is_assumed = rule.is_matched(id);
        self.require(&is_valid);
        match effect {
            Effect::Write(value) if is_open && rule.is_matched(id) => Lane::new(value, poison),
            Effect::Write(value) => Lane::plain(value),
            Effect::Branch { condition, .. } => Lane::plain(condition.resize(operands[0].width())),
            Effect::Load { address, len, signed } => self.access(&Lane::plain(address), len, signed, None),
            Effect::LoadIf { condition, address, len, old } => {
                let loaded = self.access(&Lane::plain(address), len, false, None).bits;
                let kept = old.and(&old.number(-1).shl(&old.number(8 * i64::from(len))));
                Lane::plain(condition.ite(&kept.or(&loaded), &old))
            }
            Effect::Store { address, value } => {
                self.access(&Lane::plain(address), (value.width() / 8) as u8, false, Some(Lane::plain(value)))
            }
            _ => unreachable!("rules cannot name such an instruction"),
        }
    }

    /// Both sides must make the same access, so they may read the same bytes.
    fn access(&mut self, address: &Lane<W>, len: u8, signed: bool, stored: Option<Lane<W>>) -> Lane<W> {
        self.require(&address.poison.not());
        let width = address.bits.width();
        let bytes = match stored {
            Some(_) => address.bits.number(0),
            None => self.memory.get_or_insert_with(|| (self.fresh)("memory", width)).resize(8 * u32::from(len)),
        };
        self.accesses[usize::from(!self.is_assumed)] = Some(Access { address: address.bits.clone(), len, stored });
        Lane::plain(if signed { bytes.resize_signed(width) } else { bytes.resize(width) })
    }

    fn require(&mut self, condition: &W) {
        if self.is_assumed {
            self.given = self.given.and(condition);
        } else {
            self.wrong = self.wrong.or(&condition.not());
        }
    }

    fn assume(&mut self, guard: &Guard) {
        let target = self.setting.target;
        let mut fact = |a: NodeId, b: NodeId, holds: &dyn Fn(&W, &W) -> W| {
            let (a, b) = (self.value(a), self.value(b));
            holds(&a.bits, &b.bits).or_any([a.poison, b.poison])
        };
        let holds = match *guard {
            Guard::Holds(condition) => self.value(condition).bits,
            Guard::Zeros(x, y) | Guard::Disjoint(x, y) => fact(x, y, &|x, y| x.and(y).equals_zero()),
            Guard::Ones(x, mask) => fact(x, mask, &|x, mask| x.not().and(mask).equals_zero()),
            Guard::SignBits(x, count) => fact(x, count, &|x, count| count.ule(&super::instance::sign_bits(x))),
            Guard::NotPoison(x) => self.value(x).poison.not(),
            Guard::PoisonImplies(x, y) => self.value(x).poison.implies(&self.value(y).poison),
            Guard::Linkable(symbol, offset) if let Some(target) = target => {
                let (symbol, offset) = (self.value(symbol), self.value(offset));
                target.is_linkable(&symbol.bits.add(&offset.bits)).and(&symbol.poison.not())
            }
            Guard::Linkable(..) | Guard::Movable(_) | Guard::NotUndef(_) | Guard::SoleUse(_) => return,
        };
        self.given = self.given.and(&holds);
    }
}

impl<W: Word> Domain for Evaluator<'_, W> {
    type Word = W;

    fn constant(&self, bits: Bits) -> W {
        self.given.constant(bits)
    }

    fn choice(&mut self, width: u32) -> W {
        (self.fresh)("a free choice", width)
    }

    fn undef(&mut self, _: u32) -> W {
        unreachable!("an operation on values has no undef of its own")
    }

    fn reread(&mut self, _: &mut [Lane<W>]) {}

    fn settle(&mut self, _: &mut [Lane<W>]) {}
}

impl<W: Word> Machine for Evaluator<'_, W> {
    fn undefined_if(&mut self, condition: W, _: Fault) {
        self.require(&condition.not());
    }
}
