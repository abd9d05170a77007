//! Giving each node a type, and telling which choices of the type variables are well typed.

use crate::{Guard, Kind, Literal, Node, NodeId, Operation, Rule, RuleError, TypeRef, TypeVariable, operation::Shape};
use lockstep_ir::{CastOp, Opcode, Type};

/// The type of whatever nothing else decides, and the width of pointers.
pub(crate) const DEFAULT_TYPE: &str = "W";
const MAX_TYPINGS: usize = 100_000;

/// Of an integer or a float.
pub(crate) fn width(ty: &Type) -> u32 {
    match ty {
        Type::Int(width) => *width,
        Type::Float(format) => format.width(),
        _ => 0,
    }
}

/// Nodes of one type form a class, named by one of them.
struct Classes<'a> {
    rule: &'a Rule,
    declared: &'a [TypeVariable],
    class: Vec<usize>,
    types: Vec<Option<TypeRef>>,
}

impl Classes<'_> {
    fn fix(&mut self, node: NodeId, ty: TypeRef) -> Result<(), RuleError> {
        let known = self.types[self.class[node.0]].get_or_insert_with(|| ty.clone());
        if *known == ty {
            return Ok(());
        }
        let show = |ty: &TypeRef| match ty {
            TypeRef::Fixed(ty) => ty.to_string(),
            TypeRef::Variable(index) => self.declared[*index].name.to_string(),
        };
        Err(RuleError::new(
            self.rule[node].span.clone(),
            format!("this has type {}, but must have type {}", show(known), show(&ty)),
        ))
    }

    fn join(&mut self, a: NodeId, b: NodeId) -> Result<(), RuleError> {
        let (old, new) = (self.class[a.0], self.class[b.0]);
        if let Some(ty) = self.types[old].clone() {
            self.fix(b, ty)?;
        }
        self.class.iter_mut().filter(|class| **class == old).for_each(|class| *class = new);
        Ok(())
    }
}

pub(crate) fn infer(
    mut rule: Rule,
    annotations: &[(NodeId, TypeRef)],
    declared: &[TypeVariable],
) -> Result<Rule, RuleError> {
    let default = declared.iter().position(|variable| &*variable.name == DEFAULT_TYPE).map(TypeRef::Variable);
    let default = || {
        default
            .clone()
            .ok_or_else(|| RuleError::new(rule.span.clone(), "declare the rule's types, as in `for W in 1..64 128`"))
    };
    let mut classes =
        Classes { rule: &rule, declared, class: (0..rule.nodes.len()).collect(), types: vec![None; rule.nodes.len()] };
    for (node, ty) in annotations {
        classes.fix(*node, ty.clone())?;
    }
    let boolean = || TypeRef::Fixed(Type::BOOL);
    for id in rule.ids() {
        let (Kind::Apply(operation), operands) = (&rule[id].kind, &rule[id].operands[..]) else { continue };
        let (anchor, alike) = match operation.shape() {
            Shape::Uniform(_) => (id, operands),
            Shape::Test(_) => classes.fix(id, boolean()).map(|()| (operands[0], operands))?,
            Shape::Flagged => classes.fix(operands[1], boolean()).map(|()| (id, &operands[..1]))?,
            Shape::Select => classes.fix(operands[0], boolean()).map(|()| (id, &operands[1..]))?,
            Shape::Offset => classes.fix(operands[1], default()?).map(|()| (id, &operands[..1]))?,
            Shape::Cast => (id, &[][..]),
            Shape::Halves => (operands[0], operands),
            Shape::Carry => classes.fix(operands[2], boolean()).map(|()| (id, &operands[..2]))?,
        };
        if operation.shape() == Shape::Offset || *operation == Operation::Instruction(Opcode::Cast(CastOp::PtrToInt)) {
            classes.fix(operands[0], TypeRef::Fixed(Type::Ptr(0)))?;
        }
        alike.iter().try_for_each(|&operand| classes.join(anchor, operand))?;
    }
    for guard in &rule.guards {
        if let Guard::Zeros(a, b) | Guard::Ones(a, b) | Guard::Disjoint(a, b) | Guard::SignBits(a, b) = guard {
            classes.join(*a, *b)?;
        }
    }
    classes.join(rule.pattern, rule.result)?;
    let types = rule
        .ids()
        .map(|id| classes.types[classes.class[id.0]].clone().map_or_else(default, Ok))
        .collect::<Result<Vec<_>, _>>()?;

    // Only the type variables that a match decides are kept.
    let matched = &types[..=rule.pattern.0];
    let mut used: Vec<_> =
        matched.iter().filter_map(|ty| if let TypeRef::Variable(index) = ty { Some(*index) } else { None }).collect();
    if matched.contains(&TypeRef::Fixed(Type::Ptr(0)))
        && let TypeRef::Variable(index) = default()?
    {
        used.push(index);
    }
    used.sort_unstable();
    used.dedup();
    for (node, ty) in rule.nodes.iter_mut().zip(types) {
        let renumber = |index: usize| {
            let message = || {
                format!("the pattern does not decide the type {} here; annotate it, as in `x:i8`", declared[index].name)
            };
            used.binary_search(&index).map_err(|_| RuleError::new(node.span.clone(), message()))
        };
        node.ty = if let TypeRef::Variable(index) = ty { TypeRef::Variable(renumber(index)?) } else { ty };
        if let Kind::Literal(Literal::Width(index)) = &mut node.kind {
            *index = renumber(*index)?;
        }
    }
    rule.types = used.into_iter().map(|index| declared[index].clone()).collect();
    check(&rule).map(|()| rule)
}

fn check(rule: &Rule) -> Result<(), RuleError> {
    if rule.combination_count() > MAX_TYPINGS {
        return Err(RuleError::new(
            rule.span.clone(),
            format!("a rule has at most {MAX_TYPINGS} combinations of types"),
        ));
    }
    // A constant is bound where it is the operand of an instruction. Inside a constant expression it is only checked.
    let instructions = || rule.nodes[..=rule.pattern.0].iter().filter(|node| !node.is_constant);
    let unbound = rule
        .ids()
        .find(|id| rule[*id].kind == Kind::Constant && !instructions().any(|node| node.operands.contains(id)));
    if let Some(id) = unbound {
        return Err(RuleError::new(
            rule[id].span.clone(),
            "this constant must also stand alone in the pattern; say the rest in a guard",
        ));
    }
    let mut first = None;
    for typing in rule.combinations() {
        let Some(id) = rule.ill_typed(&typing) else { return Ok(()) };
        first.get_or_insert((id, typing));
    }
    let (id, typing) = first.expect("at least one combination");
    let operands: Vec<_> =
        rule[id].operands.iter().map(|&operand| rule[operand].ty.under(&typing).to_string()).collect();
    let from = if operands.is_empty() { String::new() } else { format!(" from {}", operands.join(", ")) };
    Err(RuleError::new(
        rule[id].span.clone(),
        format!("the rule is ill-typed at every declared type: this cannot give {}{from}", rule[id].ty.under(&typing)),
    ))
}

impl Rule {
    pub(crate) fn ill_typed(&self, typing: &[Type]) -> Option<NodeId> {
        let integer = |id: NodeId| matches!(self[id].ty.under(typing), Type::Int(_));
        let about_bits = self.guards.iter().filter_map(|guard| match guard {
            Guard::Zeros(x, _) | Guard::Ones(x, _) | Guard::Disjoint(x, _) | Guard::SignBits(x, _) => Some(*x),
            _ => None,
        });
        let odd_pointers =
            self.pointer_variable().is_some_and(|index| !matches!(typing[index], Type::Int(8 | 16 | 32 | 64)));
        let misfit = self.ids().find(|&id| !self.is_well_typed(&self[id], typing));
        misfit.or_else(|| about_bits.into_iter().find(|&id| !integer(id))).or(odd_pointers.then_some(self.pattern))
    }

    fn is_well_typed(&self, node: &Node, typing: &[Type]) -> bool {
        use {CastOp::*, Type::*};
        let to = node.ty.under(typing);
        let operation = match &node.kind {
            Kind::Variable | Kind::Undef | Kind::Poison => return true,
            Kind::Constant => return !matches!(to, Ptr(_)),
            Kind::Literal(Literal::Number(text)) => {
                return matches!(to, Float(_)) == text.contains('.') && (!matches!(to, Ptr(_)) || &**text == "0");
            }
            Kind::Literal(_) => return matches!(to, Int(_)),
            Kind::Apply(operation) => operation,
        };
        let from = self[node.operands[0]].ty.under(typing);
        match (operation, from, to) {
            (Operation::Instruction(Opcode::Select | Opcode::Freeze | Opcode::GetElementPtr(_)), ..) => true,
            (Operation::Instruction(Opcode::Cast(op)), ..) => match (op, from, to) {
                (Trunc, Int(_), Int(_)) | (FpTrunc, Float(_), Float(_)) => width(from) > width(to),
                (ZExt | SExt, Int(_), Int(_)) | (FpExt, Float(_), Float(_)) => width(from) < width(to),
                (FpToUi | FpToSi, Float(_), Int(_)) | (UiToFp | SiToFp, Int(_), Float(_)) | (PtrToInt, _, Int(_)) => {
                    true
                }
                (Bitcast, ..) => from == to || (width(from) == width(to) && width(to) > 0),
                _ => false,
            },
            (Operation::Node(op), &Int(from), &Int(to)) => op.is_well_typed(from, to),
            (Operation::Instruction(Opcode::ICmp(_)), Ptr(_), _) => true,
            (Operation::Intrinsic("bswap"), Int(width), _) => width % 16 == 0,
            (_, Int(_), _) => !operation.takes_floats(),
            (_, Float(_), _) => operation.takes_floats(),
            _ => false,
        }
    }
}
