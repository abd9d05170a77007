//! Decides whether one rule applies to one instruction, and builds its result.
//!
//! This is trusted code: a rule must fire only in a situation that its proof covers.

use crate::{
    Cost, CostCondition, Guard, Kind, NodeId, Operation, Rule, TypeRef, Typed,
    matcher_view::{Head, has_known_layout, number, splat},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Constant, ConstantKind, Flags, Module, Operand, Type, Value, VectorType};
use smallvec::{SmallVec, smallvec};

/// Each commutative node doubles the ways to match, so a huge pattern is given up at some point.
const MAX_STEPS: u32 = 10_000;
/// These let an instruction give another value. All other flags only add poison.
const LOOSENING: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF);

/// The function in which rules are matched, and what is known about its values.
///
/// A fact about bits means "poison, or true of every read". For a vector, each fact holds in every lane.
pub trait Site {
    fn module(&self) -> &Module;
    fn type_of<'a>(&'a self, operand: &'a Operand) -> &'a Type;
    /// What computes the value, with which flags and from what, if a rule can name it.
    fn operation(&self, value: Value) -> Option<(Head, Flags, &[Operand])>;
    /// Debug information is not a use.
    fn has_one_use(&self, value: Value) -> bool;
    fn in_same_block(&self, a: Value, b: Value) -> bool;
    /// Whether float operations are known to mean what they do by default.
    fn has_default_floats(&self) -> bool;
    fn has_feature(&self, feature: &str) -> bool;
    fn known_zeros(&self, integer: &Operand) -> Bits;
    fn known_ones(&self, integer: &Operand) -> Bits;
    /// How many leading bits equal the sign, itself included.
    fn sign_bits(&self, integer: &Operand) -> u32;
    fn is_not_poison(&self, operand: &Operand) -> bool;
    /// It is poison, or the same at every read.
    fn is_not_undef(&self, operand: &Operand) -> bool;
    fn poison_implies(&self, cause: &Operand, effect: &Operand) -> bool;

    fn is_linkable(&self, _symbol: &Operand, _offset: &Bits) -> bool {
        false
    }

    /// For two nodes of one block.
    fn is_movable(&self, _load: Value, _to: Value) -> bool {
        false
    }

    fn is_stack_slot(&self, _value: Value) -> bool {
        false
    }

    fn is_accessed_at_one_offset(&self, _base: Value) -> bool {
        false
    }
}

/// A rule that applies.
pub struct Match<'r> {
    pub rule: &'r Rule,
    typing: Typing,
    lanes: Option<u32>,
    /// By node, what it matched or what has been built for it.
    operands: Vec<Option<Operand>>,
    constants: Constants,
}

type Typing = SmallVec<[Type; 2]>;
/// By node.
type Constants = Vec<Option<Bits>>;

/// What is still to be matched, as a list on the call stack.
struct Goal<'g, 'a> {
    node: NodeId,
    operand: &'a Operand,
    is_immediate: bool,
    next: Option<&'g Goal<'g, 'a>>,
}

struct Search<'a, 'r, S> {
    rule: &'r Rule,
    site: &'a S,
    root: Value,
    /// Of the root, and so of every value. `None` for scalars.
    lanes: Option<u32>,
    bound: SmallVec<[Option<&'a Operand>; 12]>,
    steps: u32,
}

pub(crate) fn match_rule<'r>(rule: &'r Rule, site: &impl Site, root: Value) -> Option<Match<'r>> {
    let operand = Operand::Local(root);
    let lanes = site.type_of(&operand).vector_shape().map(|(len, _)| len);
    let mut search = Search { rule, site, root, lanes, bound: smallvec![None; rule.pattern.0 + 1], steps: 0 };
    search.solve(Some(&Goal { node: rule.pattern, operand: &operand, is_immediate: false, next: None }))
}

impl<'a, 'r, S: Site> Search<'a, 'r, S> {
    /// Leaves the bindings as they were, so that the caller can try another way.
    fn solve(&mut self, goal: Option<&Goal<'_, 'a>>) -> Option<Match<'r>> {
        let Some(&Goal { node, operand, is_immediate, next }) = goal else { return self.accept() };
        let (module, site) = (self.site.module(), self.site);
        self.steps += 1;
        let shape = self.lanes.filter(|_| !is_immediate).map(|len| (len, false));
        if self.steps > MAX_STEPS || site.type_of(operand).vector_shape() != shape {
            return None;
        }
        if let Some(earlier) = self.bound[node.0] {
            let is_same_number = || {
                site.type_of(earlier).scalar() == site.type_of(operand).scalar()
                    && number(module, earlier).is_some_and(|bits| Some(bits) == number(module, operand))
            };
            return if earlier == operand || is_same_number() { self.solve(next) } else { None };
        }
        self.bound[node.0] = Some(operand);
        let found = match (&self.rule[node].kind, operand) {
            _ if self.rule[node].is_constant => number(module, operand).and_then(|_| self.solve(next)),
            (Kind::Variable, Operand::Local(_) | Operand::Constant(_))
            | (Kind::Undef, Operand::Constant(Constant { kind: ConstantKind::Undef, .. }))
            | (Kind::Poison, Operand::Constant(Constant { kind: ConstantKind::Poison, .. })) => self.solve(next),
            (Kind::Apply(operation), &Operand::Local(value)) => self.solve_instruction(node, operation, value, next),
            _ => None,
        };
        self.bound[node.0] = None;
        found
    }

    fn solve_instruction(
        &mut self,
        node: NodeId,
        operation: &Operation,
        value: Value,
        next: Option<&Goal<'_, 'a>>,
    ) -> Option<Match<'r>> {
        let (head, flags, operands) = self.site.operation(value)?;
        let implied = if flags.contains(Flags::INBOUNDS) { Flags::NUSW } else { Flags::empty() };
        if !(flags | implied).contains(self.rule[node].flags) {
            return None;
        }
        let (wanted, nodes) = (Head::of_operation(operation)?, &self.rule[node].operands[..]);
        let mut operands: SmallVec<[_; 3]> = operands.iter().collect();
        if head == wanted
            && let Some(found) = self.solve_operands(nodes, &operands, operation.has_immediate(), next)
        {
            return Some(found);
        }
        operands.reverse();
        if head.mirrored() == Some(wanted) { self.solve_operands(nodes, &operands, false, next) } else { None }
    }

    fn solve_operands(
        &mut self,
        nodes: &[NodeId],
        operands: &[&'a Operand],
        ends_in_immediate: bool,
        next: Option<&Goal<'_, 'a>>,
    ) -> Option<Match<'r>> {
        let Some((&node, earlier)) = nodes.split_last() else { return self.solve(next) };
        let goal = Goal { node, operand: operands[earlier.len()], is_immediate: ends_in_immediate, next };
        self.solve_operands(earlier, operands, false, Some(&goal))
    }

    /// The structure fits; everything else is checked here.
    fn accept(&self) -> Option<Match<'r>> {
        let (rule, module) = (self.rule, self.site.module());
        let typing = self.typing()?;
        let typed = Typed { rule, typing: &typing, module };
        let mut constants: Constants = vec![None; rule.nodes.len()];
        for (id, operand) in self.bindings().filter(|(id, _)| rule[*id].is_constant) {
            constants[id.0] =
                Some(self.evaluate(typed, id).filter(|bits| Some(bits) == number(module, operand).as_ref())?);
        }
        let is_allowed = rule.guards.iter().all(|guard| self.holds(typed, guard) == Some(true))
            && rule.costs.iter().all(|choices| choices.iter().any(|cost| self.pays(typed, cost)));
        if !is_allowed {
            return None;
        }
        let reads = rule.reads(rule.result);
        for &id in reads.iter().filter(|&&id| rule[id].is_constant) {
            constants[id.0] = Some(self.evaluate(typed, id)?);
        }
        if !self.bindings().all(|(id, operand)| self.is_covered(id, operand, &reads)) {
            return None;
        }
        let mut operands: Vec<_> = self.bound.iter().map(|operand| operand.cloned()).collect();
        operands.resize(rule.nodes.len(), None);
        Some(Match { rule, typing, lanes: self.lanes, operands, constants })
    }

    fn bindings(&self) -> impl Iterator<Item = (NodeId, &'a Operand)> {
        self.bound.iter().enumerate().filter_map(|(index, operand)| Some((NodeId(index), (*operand)?)))
    }

    fn operand(&self, id: NodeId) -> &'a Operand {
        self.bound[id.0].expect("a name of the pattern is bound")
    }

    /// The types of the match, if the rule is proved for them.
    fn typing(&self) -> Option<Typing> {
        let (rule, module) = (self.rule, self.site.module());
        let mut found: SmallVec<[Option<Type>; 2]> = smallvec![None; rule.types.len()];
        if let Some(variable) = rule.pointer_variable() {
            let width = module.layout.pointer_width(0);
            if width != module.layout.index_width(0) || !has_known_layout(module) {
                return None;
            }
            found[variable] = Some(Type::Int(width));
        }
        for (id, operand) in self.bindings() {
            let actual = self.site.type_of(operand).scalar();
            let expected = match &rule[id].ty {
                TypeRef::Fixed(ty) => ty,
                TypeRef::Variable(variable) => found[*variable].get_or_insert_with(|| actual.clone()),
            };
            if expected != actual {
                return None;
            }
        }
        let typing: Typing = found.into_iter().collect::<Option<_>>()?;
        let has_floats = || rule.nodes.iter().any(|node| matches!(node.ty.under(&typing), Type::Float(_)));
        (rule.admits(&typing) && (self.site.has_default_floats() || !has_floats())).then_some(typing)
    }

    fn evaluate(&self, typed: Typed<'_>, id: NodeId) -> Option<Bits> {
        typed.constant(id, &|leaf| number(typed.module, self.operand(leaf)).expect("a constant matched a number"))
    }

    fn holds(&self, typed: Typed<'_>, guard: &Guard) -> Option<bool> {
        let site = self.site;
        let covers = |known: Bits, mask: Bits| known.and(&mask) == mask;
        Some(match *guard {
            Guard::Holds(condition) => self.evaluate(typed, condition)?.is_one(),
            Guard::Zeros(x, mask) => covers(site.known_zeros(self.operand(x)), self.evaluate(typed, mask)?),
            Guard::Ones(x, mask) => covers(site.known_ones(self.operand(x)), self.evaluate(typed, mask)?),
            Guard::Disjoint(x, y) => site.known_zeros(self.operand(x)).or(&site.known_zeros(self.operand(y))).is_ones(),
            Guard::SignBits(x, count) => {
                self.evaluate(typed, count)?.to_u64()? <= site.sign_bits(self.operand(x)).into()
            }
            Guard::NotPoison(x) => site.is_not_poison(self.operand(x)),
            Guard::NotUndef(x) => site.is_not_undef(self.operand(x)),
            Guard::PoisonImplies(x, y) => site.poison_implies(self.operand(x), self.operand(y)),
            Guard::Linkable(symbol, offset) => site.is_linkable(self.operand(symbol), &self.evaluate(typed, offset)?),
            Guard::Movable(load) => {
                self.is_private(load)
                    && matches!(self.operand(load), &Operand::Local(value) if site.is_movable(value, self.root))
            }
            Guard::SoleUse(instruction) => self.is_private(instruction),
        })
    }

    fn pays(&self, typed: Typed<'_>, cost: &Cost) -> bool {
        let bound = |id: &NodeId| self.bound.get(id.0).copied().flatten();
        let holds = match &cost.condition {
            CostCondition::Holds(condition) => self.evaluate(typed, *condition).map(|bits| bits.is_one()),
            CostCondition::OneUse(id) => {
                Some(!matches!(bound(id), Some(&Operand::Local(value)) if !self.site.has_one_use(value)))
            }
            CostCondition::IsConstant(id) => Some(matches!(bound(id), Some(Operand::Constant(_)))),
            CostCondition::IsLoaded(id) => {
                let is_load =
                    |(head, ..): (Head, Flags, &[Operand])| matches!(head, Head::Node(op) if op.accesses_memory());
                Some(matches!(bound(id), Some(&Operand::Local(it)) if self.site.operation(it).is_some_and(is_load)))
            }
            CostCondition::SameOffset(id) => {
                Some(matches!(bound(id), Some(&Operand::Local(value)) if self.site.is_accessed_at_one_offset(value)))
            }
            CostCondition::IsSlot(id) => {
                Some(matches!(bound(id), Some(&Operand::Local(value)) if self.site.is_stack_slot(value)))
            }
            CostCondition::Scalar => Some(self.lanes.is_none()),
            CostCondition::Has(feature) => Some(self.site.has_feature(feature)),
        };
        holds == Some(cost.wanted)
    }

    /// Whether only the root sees the choices of a matched instruction. It must share the root's block: were the root
    /// alone in a loop, one choice would have to serve every iteration.
    fn is_private(&self, id: NodeId) -> bool {
        let Some(&Operand::Local(value)) = self.bound.get(id.0).copied().flatten() else { return false };
        let mut parents = self.bindings().filter(|(parent, _)| self.rule[*parent].operands.contains(&id));
        id == self.rule.pattern
            || (self.site.has_one_use(value)
                && self.site.in_same_block(value, self.root)
                && parents.all(|(parent, _)| self.is_private(parent)))
    }

    /// Whether the proof covers what a node matched, given the reads of the result.
    fn is_covered(&self, id: NodeId, operand: &Operand, reads: &[NodeId]) -> bool {
        let (node, read_count) = (&self.rule[id], reads.iter().filter(|&&read| read == id).count());
        match (&node.kind, operand) {
            // The proof is of one lane, but the lanes of one read can depend on each other.
            (Kind::Variable, _) => self.lanes.is_none() || read_count <= 1 || self.site.is_not_undef(operand),
            // The proof assumes the exact value, which nothing else may contradict.
            (Kind::Apply(_), &Operand::Local(value)) => {
                self.site.operation(value).is_some_and(|(_, flags, _)| !(flags - node.flags).intersects(LOOSENING))
                    || (read_count == 0 && self.is_private(id))
            }
            _ => true,
        }
    }
}

impl Match<'_> {
    /// The value that replaces the root. `emit` makes an instruction, and is called for operands before their users.
    pub fn build(mut self, emit: &mut impl FnMut(&Operation, Flags, Type, Vec<Operand>) -> Operand) -> Operand {
        self.build_node(self.rule.result, self.lanes, emit)
    }

    fn build_node(
        &mut self,
        id: NodeId,
        lanes: Option<u32>,
        emit: &mut impl FnMut(&Operation, Flags, Type, Vec<Operand>) -> Operand,
    ) -> Operand {
        let node = &self.rule[id];
        let element = node.ty.under(&self.typing).clone();
        let ty = match lanes {
            Some(len) => Type::Vector(VectorType { element, len, scalable: false }.into()),
            None => element,
        };
        if let Some(bits) = &self.constants[id.0] {
            return Operand::Constant(splat(&ty, bits.clone()));
        } else if let Some(operand) = &self.operands[id.0] {
            return operand.clone();
        }
        let built = match &node.kind {
            Kind::Apply(operation) => {
                let lanes_of = |position| lanes.filter(|_| !(operation.has_immediate() && position == 1));
                let operands = node.operands.iter().enumerate();
                let operands = operands.map(|(position, &id)| self.build_node(id, lanes_of(position), emit)).collect();
                emit(operation, node.flags, ty, operands)
            }
            Kind::Undef => Operand::Constant(Constant { ty, kind: ConstantKind::Undef }),
            Kind::Poison => Operand::Constant(Constant { ty, kind: ConstantKind::Poison }),
            _ => unreachable!("variables are bound, and constants are computed"),
        };
        self.operands[id.0].insert(built).clone()
    }
}
