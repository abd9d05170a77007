//! Planting the left side of a rule, or a near miss of it. Only the rule's text is used, never the prover.

use super::{Builder, Features, constants::uniform, memory::POINTER};
use crate::Dialect;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{BinaryOp, ConstantKind, Instruction, Module, Opcode, Operand, Type};
use lockstep_rules::{Cost, CostCondition, Guard, Kind, NodeId, Operation, Rule, Typed};

/// How often types, or constants, are drawn in search of ones that the rule admits.
const ATTEMPTS: usize = 24;

impl Builder<'_, '_> {
    /// The root of the pattern, or `None` if the rule cannot be written in the dialect.
    pub fn plant(&mut self) -> Option<Operand> {
        let generator = self.generator;
        let is_users = !generator.user_rules.is_empty() && self.dice.one_in(2);
        let rules = if is_users { &generator.user_rules } else { &generator.builtin_rules };
        let rule = rules.get(self.dice.below(rules.len()))?;
        let has_pointers = rule.pointer_variable().is_some();
        let needs_undef = rule.ids().any(|id| rule.is_matched(id) && rule[id].kind == Kind::Undef);
        if (has_pointers && !self.speaks(Dialect::OpaquePointers))
            || (needs_undef && generator.left_out.contains(Features::UNDEF))
        {
            return None;
        }
        let typing = (0..ATTEMPTS).map(|_| self.typing(rule)).find(|typing| rule.admits(typing))?;
        let is_wide = |ty: &Type| ty.number_width().is_some_and(|width| width > 32);
        if generator.stays_provable && !has_pointers && typing.iter().any(is_wide) {
            return None;
        }
        let empty = Module::default();
        let typed = Typed { rule, typing: &typing, module: &empty };
        let constants = self.constants_for(typed);
        let shape = if self.has(Features::VECTORS) && !has_pointers {
            Type::vector(Type::BOOL, self.lanes[0])
        } else {
            Type::BOOL
        };
        let near_miss = self.dice.one_in(3).then(|| NodeId(self.dice.below(rule.pattern.0 + 1)));
        let mut planter =
            Planter { typed, constants, shape, near_miss, made: vec![None; rule.nodes.len()], mask: None };
        let root = planter.node(self, rule.pattern)?;
        if let Some(&Type::Int(width @ 2..)) = typing.first() {
            self.widths[0] = width;
        }
        self.batch.planted.push(rule.name.clone());
        Some(root)
    }

    fn typing(&mut self, rule: &Rule) -> Vec<Type> {
        let choose = |(index, variable): (usize, &lockstep_rules::TypeVariable)| {
            let usual = [Type::Int(self.dice.pick(&self.widths)), Type::Float(self.formats[0])];
            match usual.into_iter().find(|ty| variable.choices.contains(ty)) {
                _ if rule.pointer_variable() == Some(index) => Type::Int(self.batch.module.layout.index_width(0)),
                Some(ty) if !self.dice.one_in(4) => ty,
                _ => self.dice.pick(&variable.choices[..variable.choices.len().min(16)]),
            }
        };
        rule.types.iter().enumerate().map(choose).collect()
    }

    /// A number for each named constant. They satisfy the rule's conditions, if that is not too rare.
    fn constants_for(&mut self, typed: Typed<'_>) -> Vec<Option<Bits>> {
        let (rule, known) = (typed.rule, self.numbers.len());
        let mut constants = Vec::new();
        for _ in 0..ATTEMPTS {
            self.numbers.truncate(known);
            constants =
                rule.ids().map(|id| (rule[id].kind == Kind::Constant).then(|| self.bits(typed.type_of(id)))).collect();
            let value = |id| constant(typed, &constants, id);
            let holds = |id, wanted| value(id).is_some_and(|bits| bits.is_one() == wanted);
            let is_met =
                |cost: &Cost| if let CostCondition::Holds(id) = cost.condition { holds(id, cost.wanted) } else { true };
            if rule.guards.iter().all(|guard| if let Guard::Holds(id) = *guard { holds(id, true) } else { true })
                && rule.costs.iter().all(|choices| choices.iter().any(is_met))
                && rule.ids().all(|id| !rule[id].is_constant || value(id).is_some())
            {
                break;
            }
        }
        constants
    }
}

fn constant(typed: Typed<'_>, constants: &[Option<Bits>], id: NodeId) -> Option<Bits> {
    typed.constant(id, &|named| constants[named.0].clone().expect("a named constant"))
}

struct Planter<'r> {
    typed: Typed<'r>,
    constants: Vec<Option<Bits>>,
    /// A scalar or a vector, whose shape every value takes.
    shape: Type,
    /// The node that is not quite as the rule says.
    near_miss: Option<NodeId>,
    made: Vec<Option<Operand>>,
    /// The bits that the first of two disjoint variables may have.
    mask: Option<Bits>,
}

impl Planter<'_> {
    fn node(&mut self, builder: &mut Builder<'_, '_>, id: NodeId) -> Option<Operand> {
        if let Some(made) = &self.made[id.0] {
            return Some(made.clone());
        }
        let (node, misses) = (&self.typed.rule[id], self.near_miss == Some(id));
        let ty = self.shape.with_scalar(self.typed.type_of(id).clone());
        let made = match &node.kind {
            _ if node.is_constant => {
                let bits = constant(self.typed, &self.constants, id)?;
                let bits = if misses { builder.dice.related(&bits, bits.width()) } else { bits };
                builder.numbers.push(bits.clone());
                builder.constant_from(&ty, |_| bits.clone()).into()
            }
            Kind::Undef => ConstantKind::Undef.of(&ty).into(),
            Kind::Poison => ConstantKind::Poison.of(&ty).into(),
            Kind::Apply(operation) => {
                let mut operands: Vec<_> =
                    node.operands.iter().map(|&id| self.node(builder, id)).collect::<Option<_>>()?;
                if operation.has_immediate() {
                    operands[1] = uniform(&Type::BOOL, constant(self.typed, &self.constants, node.operands[1])?).into();
                }
                let mut instruction = match operation {
                    Operation::Instruction(opcode) => Instruction::new(opcode.clone(), ty, operands),
                    Operation::Intrinsic(name) => builder.intrinsic(name, &[&ty], &ty, operands),
                    Operation::Helper(_) | Operation::Node(_) => unreachable!("a rule on IR builds only IR"),
                };
                let (opcode, ty) = (&instruction.opcode, &instruction.ty);
                instruction.flags =
                    (node.flags | builder.random_flags(opcode, ty)) & builder.generator.dialect.flags(opcode, ty);
                let instruction = if misses { builder.varied(instruction) } else { instruction };
                let made = builder.emit(instruction);
                if id != self.typed.rule.pattern && builder.has(Features::CALLS) && builder.dice.one_in(3) {
                    builder.observe(made.clone());
                }
                made
            }
            _ if ty == POINTER => builder.parameter(&ty),
            _ if misses => builder.value_or_constant(&ty),
            _ => self.variable(builder, id, &ty),
        };
        Some(self.made[id.0].insert(made).clone())
    }

    /// A value of which the analyses can tell what the guards ask.
    fn variable(&mut self, builder: &mut Builder<'_, '_>, id: NodeId, ty: &Type) -> Operand {
        let guards = &self.typed.rule.guards;
        let is_defined = |guard: &Guard| matches!(*guard, Guard::NotPoison(x) | Guard::NotUndef(x) | Guard::PoisonImplies(x, _) if x == id);
        let mut value = match builder.dice.below(8) {
            _ if guards.iter().any(is_defined) => builder.well_defined_parameter(ty),
            7 => builder.value_or_constant(ty),
            5 | 6 => builder.expression(ty),
            4 => builder.well_defined_parameter(ty),
            _ => builder.parameter(ty),
        };
        for guard in guards {
            let number = |id| constant(self.typed, &self.constants, id);
            let step = match *guard {
                Guard::Zeros(x, mask) if x == id => number(mask).map(|mask| (BinaryOp::And, mask.not())),
                Guard::Ones(x, mask) if x == id => number(mask).map(|mask| (BinaryOp::Or, mask)),
                Guard::SignBits(x, count) if x == id => number(count).map(|n| (BinaryOp::AShr, n.sub(&n.number(1)))),
                Guard::Disjoint(x, y) if x == id || y == id => {
                    let mask = self.mask.get_or_insert_with(|| builder.bits(ty.scalar()));
                    Some((BinaryOp::And, if x == id { mask.clone() } else { mask.not() }))
                }
                _ => None,
            };
            if let (Some((op, bits)), &Type::Int(width)) = (step, ty.scalar()) {
                let operands = vec![value, uniform(ty, bits.resize(width)).into()];
                value = builder.emit(Instruction::new(Opcode::Binary(op), ty.clone(), operands));
            }
        }
        value
    }
}
