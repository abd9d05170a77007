//! A rule at one typing, as conditions on words: terms for the proof, and numbers for the replay.
//!
//! A variable is poison, or any non-empty set of values. The worst set has just the members that an adversary reads:
//! one for each read by the result, or by a matched `freeze` that others may use. The pattern then picks among those.

use crate::Side;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Opcode, Type,
    semantics::{Domain, Extent, FIRST_OBJECT, Fault, Lane, Machine, Purpose},
};
use lockstep_rules::{Guard, Kind, NodeId, Operation, Rule, Typed};
use lockstep_smt::{Bias, Declaration, Level};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantifiers {
    /// The result is read this many times. A solution is a counterexample.
    Observing(usize),
    /// The pattern makes its once-only choices before the result is read. No solution is a proof.
    Alternating,
}

pub(super) struct Variable<W> {
    pub poison: W,
    /// Each with whether it is known before the pattern's once-only choices.
    pub members: Vec<(Lane<W>, bool)>,
    reads: usize,
}

pub(super) struct Instance<W> {
    /// The guards hold on operands that are not poison.
    pub applies: W,
    /// The guards hold, and the pattern has no undefined behaviour.
    pub given: W,
    pub wrong: W,
    pub constants: BTreeMap<NodeId, W>,
    pub variables: BTreeMap<NodeId, Variable<W>>,
    /// The new instructions' undefined behaviour.
    pub faults: Vec<(W, Fault)>,
    /// What the pattern and the result give, at each observation.
    pub observed: Vec<[Lane<W>; 2]>,
    /// Each instruction as it was read, by the pattern and by the result.
    pub steps: [Vec<(NodeId, Lane<W>)>; 2],
}

fn is_freeze(rule: &Rule, id: NodeId) -> bool {
    rule[id].kind == Kind::Apply(Operation::Instruction(Opcode::Freeze))
}

/// The matched instructions that nothing else can see, so that their choices are the pattern's to make.
fn owned(rule: &Rule) -> Vec<NodeId> {
    let (reused, reads) = (rule.reads(rule.result), rule.reads(rule.pattern));
    let is_sole = |id: &NodeId| {
        rule.guards.contains(&Guard::SoleUse(*id))
            && !reused.contains(id)
            && reads.iter().filter(|read| *read == id).count() == 1
    };
    let (mut owned, mut stack) = (Vec::new(), vec![rule.pattern]);
    while let Some(id) = stack.pop() {
        owned.push(id);
        stack.extend(rule[id].operands.iter().copied().filter(is_sole));
    }
    owned
}

/// The sign of a zero and the bits of a NaN may follow the operands from read to read. But they cannot follow an
/// `undef` in the result, which varies even when the operands do not.
fn floats_choose_once(rule: &Rule) -> bool {
    rule.reads(rule.result).iter().any(|&id| rule[id].kind == Kind::Undef)
}

pub(super) fn source_chooses_once(rule: &Rule) -> bool {
    let is_float = |id: NodeId| matches!(&rule[id].kind, Kind::Apply(operation) if operation.has_float_choices());
    owned(rule).into_iter().any(|id| is_freeze(rule, id) || (is_float(id) && floats_choose_once(rule)))
}

/// Who makes a read, and whether it is made once for all later ones.
#[derive(Clone, Copy)]
struct Reader {
    side: Side,
    once: bool,
}

struct Builder<'a, W> {
    typed: Typed<'a>,
    quantifiers: Quantifiers,
    fresh: &'a mut dyn FnMut(Declaration) -> W,
    instance: Instance<W>,
    owned: Vec<NodeId>,
    /// For a matched instruction whose value outlives the rewrite: whether flags that the pattern omits make it poison.
    spoiled: BTreeMap<NodeId, W>,
    frozen: BTreeMap<NodeId, Lane<W>>,
    choices: BTreeMap<(NodeId, u32), W>,
    extents: Vec<(W, Extent<W>)>,
    /// The node being computed, and the choices that it has made in this read.
    current: (NodeId, u32),
}

impl<W: Word> Instance<W> {
    /// `truth` is true in the domain of words, and `fresh` gives each unknown. They are asked for in a fixed order.
    pub fn new(typed: Typed<'_>, quantifiers: Quantifiers, truth: W, fresh: &mut dyn FnMut(Declaration) -> W) -> Self {
        let rule = typed.rule;
        let (constants, variables, faults, observed, steps) = Default::default();
        let instance = Self {
            applies: truth.clone(),
            given: truth.clone(),
            wrong: truth.not(),
            constants,
            variables,
            faults,
            observed,
            steps,
        };
        let (spoiled, frozen, choices, extents) = Default::default();
        let mut builder = Builder {
            typed,
            quantifiers,
            fresh,
            instance,
            owned: owned(rule),
            spoiled,
            frozen,
            choices,
            extents,
            current: (rule.pattern, 0),
        };
        builder.declare();

        let shared_freezes: Vec<_> = rule
            .reads(rule.pattern)
            .into_iter()
            .filter(|id| is_freeze(rule, *id) && !builder.owned.contains(id))
            .collect();
        for id in shared_freezes {
            builder.read(id, Reader { side: Side::Source, once: false });
        }
        builder.instance.steps = Default::default();
        let observations = if let Quantifiers::Observing(count) = quantifiers { count } else { 1 };
        let results: Vec<_> =
            (0..observations).map(|_| builder.read(rule.result, Reader { side: Side::Target, once: false })).collect();
        builder.assume_guards();
        let variables = builder.instance.variables.values();
        builder.instance.applies = builder.instance.applies.and_all(variables.map(|variable| variable.poison.not()));
        for theirs in results {
            let ours = builder.read(rule.pattern, Reader { side: Side::Source, once: false });
            builder.instance.wrong = builder.instance.wrong.or(&ours.is_not_refined_by(&theirs, false));
            builder.instance.observed.push([ours, theirs]);
        }
        let mut instance = builder.instance;
        instance.wrong = instance.wrong.or_any(instance.faults.iter().map(|(happens, _)| happens.clone()));
        instance
    }
}

impl<W: Word> Builder<'_, W> {
    fn unknown(&mut self, name: &str, width: u32, level: Level) -> W {
        let bias = if name == "poison" { Bias::MostlyZero } else { Bias::None };
        (self.fresh)(Declaration { bias, ..Declaration::new(name, width, level) })
    }

    fn level(&self, reader: Reader) -> Level {
        match (reader.side, reader.once) {
            (Side::Target, false) if self.quantifiers == Quantifiers::Alternating => Level::Probe,
            (Side::Target, _) => Level::Input,
            (Side::Source, true) => Level::Reply,
            (Side::Source, false) => Level::ProbeReply,
        }
    }

    fn require(&mut self, condition: &W) {
        self.instance.applies = self.instance.applies.and(condition);
        self.instance.given = self.instance.given.and(condition);
    }

    fn declare(&mut self) {
        let (typed, rule) = (self.typed, self.typed.rule);
        let outlives = rule
            .reads(rule.result)
            .into_iter()
            .chain(rule.reads(rule.pattern).into_iter().filter(|id| is_freeze(rule, *id) && !self.owned.contains(id)));
        let outliving: Vec<_> = outlives.filter(|&id| rule.is_matched(id)).flat_map(|id| rule.reads(id)).collect();
        for id in rule.ids() {
            let name = rule[id].name.as_deref().unwrap_or_default();
            match &rule[id].kind {
                Kind::Constant => {
                    let value = self.unknown(name, typed.width_of(id), Level::Input);
                    self.instance.constants.insert(id, value);
                }
                Kind::Literal(literal) => {
                    drop(self.instance.constants.insert(id, self.constant(typed.literal(id, literal))))
                }
                Kind::Apply(_) if rule[id].is_constant => {
                    let operands: Vec<_> = rule[id]
                        .operands
                        .iter()
                        .map(|&operand| typed.plain(operand, self.instance.constants[&operand].clone()))
                        .collect();
                    self.current = (id, 0);
                    let lane = typed.apply(self, id, &operands);
                    self.require(&lane.poison.not());
                    self.instance.constants.insert(id, lane.bits);
                }
                Kind::Variable => {
                    let poison = if rule.guards.contains(&Guard::NotPoison(id)) {
                        self.instance.given.truth(false)
                    } else {
                        self.unknown("poison", 1, Level::Input)
                    };
                    let first = self.member(id, &poison, Level::Input);
                    self.instance.variables.insert(id, Variable { poison, members: vec![(first, true)], reads: 0 });
                }
                Kind::Apply(operation) if outliving.contains(&id) && operation.may_carry_more_poison() => {
                    let spoiled = self.unknown("poison", 1, Level::Input);
                    self.spoiled.insert(id, spoiled);
                }
                _ => {}
            }
        }
    }

    /// A pointer gets an object of its own, with any extent, or none.
    fn member(&mut self, id: NodeId, poison: &W, level: Level) -> Lane<W> {
        let (name, width) = (self.typed.rule[id].name.as_deref().unwrap_or_default(), self.typed.width_of(id));
        let mut lane = Lane::new(self.unknown(name, width, level), poison.clone());
        if let Type::Ptr(_) = self.typed.type_of(id) {
            let (start, end) = (self.unknown("start", width, level), self.unknown("end", width, level));
            let extent = Extent { exists: poison.truth(true), start, end };
            let object = self.constant(Bits::new(Self::OBJECT_WIDTH, FIRST_OBJECT + self.extents.len() as u64));
            lane.object = Some(self.unknown("stray", 1, level).ite(&object.number(0), &object));
            self.extents.push((object, Extent { exists: extent.is_possible(false), ..extent }));
        }
        lane
    }

    fn read_variable(&mut self, id: NodeId, reader: Reader) -> Lane<W> {
        let level = self.level(reader);
        if reader.side == Side::Source {
            let members = self.instance.variables[&id].members.iter().filter(|(_, early)| *early || !reader.once);
            let members: Vec<_> = members.map(|(lane, _)| lane.clone()).collect();
            let pick =
                |chosen: Lane<W>, member: Lane<W>| Lane::select(&self.unknown("pick", 1, level), &member, &chosen);
            return members.into_iter().reduce(pick).expect("a set is not empty");
        }
        let variable = self.instance.variables.get_mut(&id).expect("a declared variable");
        variable.reads += usize::from(level == Level::Input);
        if self.typed.rule.guards.contains(&Guard::NotUndef(id)) || (variable.reads == 1 && level == Level::Input) {
            return variable.members[0].0.clone();
        }
        let poison = variable.poison.clone();
        let member = self.member(id, &poison, level);
        self.instance
            .variables
            .get_mut(&id)
            .expect("a declared variable")
            .members
            .push((member.clone(), level == Level::Input));
        member
    }

    fn read(&mut self, id: NodeId, reader: Reader) -> Lane<W> {
        let (typed, node) = (self.typed, &self.typed.rule[id]);
        if let Some(value) = self.instance.constants.get(&id) {
            return typed.plain(id, value.clone());
        } else if let Some(frozen) = self.frozen.get(&id) {
            self.instance.steps[reader.side as usize].push((id, frozen.clone()));
            return frozen.clone();
        }
        match node.kind {
            Kind::Variable => return self.read_variable(id, reader),
            Kind::Undef => return typed.plain(id, self.unknown("undef", typed.width_of(id), self.level(reader))),
            Kind::Poison => {
                return Lane {
                    poison: self.instance.given.truth(true),
                    ..typed.plain(id, self.constant(Bits::zero(typed.width_of(id))))
                };
            }
            _ => {}
        }
        let freezes = is_freeze(typed.rule, id);
        let inner = if freezes {
            Reader { side: if self.owned.contains(&id) { Side::Source } else { Side::Target }, once: true }
        } else {
            reader
        };
        let operands: Vec<_> = node.operands.iter().map(|&operand| self.read(operand, inner)).collect();
        self.current = (id, 0);
        let mut lane = typed.apply(self, id, &operands);
        self.spoiled.get(&id).into_iter().for_each(|spoiled| lane.poison_if(spoiled));
        if freezes {
            self.frozen.insert(id, lane.clone());
        }
        self.instance.steps[reader.side as usize].push((id, lane.clone()));
        lane
    }

    /// A choice of the result, or of an instruction that others may use, is not the pattern's to make.
    fn choose(&mut self, width: u32, family: u32) -> W {
        self.current.1 += 1;
        let (rule, id) = (self.typed.rule, self.current.0);
        let level = match self.owned.contains(&id) {
            // The combiner folds constants with every choice zero.
            _ if rule[id].is_constant => return self.constant(Bits::zero(width)),
            true if is_freeze(rule, id) || floats_choose_once(rule) => Level::Reply,
            true => Level::ProbeReply,
            false => Level::Input,
        };
        if level == Level::ProbeReply || !self.choices.contains_key(&self.current) {
            let choice = (self.fresh)(Declaration { family: Some(family), ..Declaration::new("choice", width, level) });
            self.choices.insert(self.current, choice);
        }
        self.choices[&self.current].clone()
    }

    fn assume_guards(&mut self) {
        for guard in &self.typed.rule.guards {
            let Instance { variables, constants, given, .. } = &self.instance;
            let of_each = |x: &NodeId, holds: &dyn Fn(&W) -> W| {
                variables[x]
                    .poison
                    .or(&given.truth(true).and_all(variables[x].members.iter().map(|(member, _)| holds(&member.bits))))
            };
            let holds = match guard {
                Guard::Holds(condition) => constants[condition].clone(),
                Guard::Zeros(x, mask) => of_each(x, &|bits| bits.and(&constants[mask]).equals_zero()),
                Guard::Ones(x, mask) => of_each(x, &|bits| bits.not().and(&constants[mask]).equals_zero()),
                Guard::Disjoint(x, y) => of_each(x, &|a| of_each(y, &|b| a.and(b).equals_zero())),
                Guard::SignBits(x, count) => of_each(x, &|bits| constants[count].ule(&sign_bits(bits))),
                Guard::PoisonImplies(x, y) => variables[x].poison.implies(&variables[y].poison),
                Guard::NotPoison(_) | Guard::NotUndef(_) | Guard::SoleUse(_) => continue,
                Guard::Linkable(..) | Guard::Movable(_) => continue,
            };
            self.require(&holds);
        }
    }
}

pub(super) fn sign_bits<W: Word>(bits: &W) -> W {
    W::apply(lockstep_bits::Op::LeadingZeros, &[&bits.xor(&bits.sign().resize_signed(bits.width()))])
}

impl<W: Word> Domain for Builder<'_, W> {
    type Word = W;

    fn constant(&self, bits: Bits) -> W {
        self.instance.given.constant(bits)
    }

    fn choice(&mut self, width: u32) -> W {
        self.choose(width, width)
    }

    fn choice_for(&mut self, purpose: Purpose, width: u32) -> W {
        self.choose(width, !purpose.number())
    }

    fn undef(&mut self, _: u32) -> W {
        unreachable!("an operation on values has no undef of its own")
    }

    // Each read computes its node again, so there is nothing to rename.
    fn reread(&mut self, _: &mut [Lane<W>]) {}

    fn settle(&mut self, _: &mut [Lane<W>]) {}
}

impl<W: Word> Machine for Builder<'_, W> {
    fn undefined_if(&mut self, condition: W, fault: Fault) {
        let (rule, id) = (self.typed.rule, self.current.0);
        if rule[id].is_constant {
            self.require(&condition.not());
        } else if rule.is_matched(id) {
            self.instance.given = self.instance.given.and(&condition.not());
        } else {
            self.instance.faults.push((condition, fault));
        }
    }

    fn extent(&mut self, object: &W, space: u32) -> Extent<W> {
        let zero = self.constant(Bits::zero(self.typed.module.layout.index_width(space)));
        let none = Extent { exists: object.truth(false), start: zero.clone(), end: zero };
        self.extents.iter().fold(none, |rest, (known, extent)| Extent::select(&known.equals(object), extent, &rest))
    }
}
