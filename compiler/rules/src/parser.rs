//! One form of a rule, from its tokens.

use crate::{
    Cost, CostCondition, Dialect, FEATURES, Guard, Kind, Literal, Node, NodeId, Operation, Rule, RuleError, TypeRef,
    TypeVariable,
    expand::named_type,
    lexer::{Class, Token},
    operation::named_flags,
    typing,
};
use lockstep_ir::{BinaryOp, Flags, Opcode, Type};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// From the loosest to the tightest.
pub(crate) const INFIX: [&[(&str, BinaryOp)]; 5] = [
    &[("|", BinaryOp::Or)],
    &[("^", BinaryOp::Xor)],
    &[("&", BinaryOp::And)],
    &[("+", BinaryOp::Add), ("-", BinaryOp::Sub)],
    &[("*", BinaryOp::Mul)],
];
const MAX_DEPTH: usize = 32;
/// With each name written out. The prover's work grows with it.
const MAX_READS: usize = 200;

type Parsed<T> = Result<T, RuleError>;

pub(crate) struct Form<'a> {
    pub name: &'a str,
    pub span: Range<usize>,
    pub operations: &'a FxHashMap<String, Operation>,
    pub dialect: Option<&'a Dialect>,
    pub types: &'a [TypeVariable],
    /// What the names of the rule's families stand for in this form.
    pub meanings: &'a [(&'a str, &'a str)],
    /// The optional flags that this form has.
    pub kept: Flags,
}

struct Parser<'a> {
    form: &'a Form<'a>,
    rest: &'a [Token<'a>],
    last_end: usize,
    nodes: Vec<Node>,
    sizes: Vec<usize>,
    annotations: Vec<(NodeId, TypeRef)>,
    in_pattern: bool,
    /// The optional flags that some operation of this form can have.
    applicable: Flags,
    depth: usize,
}

/// `None` if the form repeats another, since its operations cannot have one of its optional flags.
pub(crate) fn parse(tokens: &[Token<'_>], form: &Form<'_>) -> Parsed<Option<Rule>> {
    let (nodes, sizes) = (Vec::with_capacity(tokens.len() / 2 + 2), Vec::with_capacity(tokens.len()));
    let (annotations, applicable) = Default::default();
    let mut parser = Parser {
        form,
        rest: tokens,
        last_end: form.span.start,
        nodes,
        sizes,
        annotations,
        in_pattern: true,
        applicable,
        depth: 0,
    };
    let pattern = parser.expression()?;
    let root = &mut parser.nodes[pattern.0];
    if !matches!(root.kind, Kind::Apply(Operation::Instruction(_) | Operation::Intrinsic(_) | Operation::Node(_))) {
        return Err(RuleError::new(root.span.clone(), "a pattern must be an instruction"));
    }
    (root.is_constant, root.name, parser.in_pattern) = (false, None, false);
    let (mut guards, mut costs) = (Vec::new(), Vec::new());
    while parser.eat("&&") {
        guards.push(parser.guard()?);
    }
    parser.expect("=>")?;
    let result = parser.expression()?;
    while parser.eat(if costs.is_empty() { "cost" } else { "&&" }) {
        let mut alternatives = vec![parser.cost()?];
        while parser.eat("||") {
            alternatives.push(parser.cost()?);
        }
        costs.push(alternatives);
    }
    if !parser.rest.is_empty() {
        return Err(parser.unexpected("`cost`, `for` or the end of the line"));
    }
    if !parser.applicable.contains(form.kept) {
        return Ok(None);
    }
    let rule = Rule {
        name: form.name.into(),
        span: form.span.clone(),
        nodes: parser.nodes,
        pattern,
        result,
        guards,
        costs,
        types: Vec::new(),
    };
    typing::infer(rule, &parser.annotations, form.types).map(Some)
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    fn start(&self) -> usize {
        self.rest.first().map_or(self.last_end, |token| token.span.start)
    }

    fn take(&mut self, class: Class, what: &str) -> Parsed<&'a Token<'a>> {
        let token = self.rest.first().filter(|token| token.class == class).ok_or_else(|| self.unexpected(what))?;
        (self.rest, self.last_end) = (&self.rest[1..], token.span.end);
        Ok(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek(0) == text && self.take(self.rest[0].class, text).is_ok()
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> RuleError {
        match self.rest.first() {
            Some(token) => RuleError::new(token.span.clone(), format!("expected {wanted}, found `{}`", token.text)),
            None => RuleError::new(self.last_end..self.last_end, format!("expected {wanted}")),
        }
    }

    fn meaning(&self, word: &'a str) -> &'a str {
        self.form.meanings.iter().find(|(name, _)| *name == word).map_or(word, |(_, meaning)| meaning)
    }

    fn fixed_width(&self, name: &str) -> Option<u32> {
        self.form.dialect?.types.iter().find(|(known, _)| *known == name).map(|(_, width)| *width)
    }

    fn push(&mut self, kind: Kind, operands: Vec<NodeId>, flags: Flags, start: usize) -> Parsed<NodeId> {
        let span = start..self.last_end;
        let is_constant = !matches!(kind, Kind::Variable | Kind::Undef | Kind::Poison)
            && !matches!(&kind, Kind::Apply(operation) if !operation.can_fold())
            && operands.iter().all(|id| self.nodes[id.0].is_constant);
        // A back end's values are never undef, so its prover computes a shared part only once.
        let limit = MAX_READS * if self.form.dialect.is_some() { 10 } else { 1 };
        let size = 1 + operands.iter().map(|id| self.sizes[id.0]).sum::<usize>();
        match &kind {
            _ if size > limit => {
                return Err(RuleError::new(span, format!("an expression has at most {limit} parts")));
            }
            Kind::Apply(helper @ Operation::Helper(_)) if !is_constant => {
                return Err(RuleError::new(span, format!("`{}` takes only constants", helper.name())));
            }
            Kind::Apply(operation) if operation.has_immediate() && !self.nodes[operands[1].0].is_constant => {
                return Err(RuleError::new(
                    span,
                    format!("the second operand of `{}` must be a constant", operation.name()),
                ));
            }
            _ => {}
        }
        self.sizes.push(size);
        self.nodes.push(Node { kind, operands, flags, ty: TypeRef::Fixed(Type::Void), name: None, is_constant, span });
        Ok(NodeId(self.nodes.len() - 1))
    }

    fn number(&mut self, text: &str, start: usize) -> Parsed<NodeId> {
        self.push(Kind::Literal(Literal::Number(text.into())), Vec::new(), Flags::empty(), start)
    }

    fn binary(&mut self, op: BinaryOp, operands: [NodeId; 2], start: usize) -> Parsed<NodeId> {
        self.push(Kind::Apply(Operation::Instruction(Opcode::Binary(op))), operands.into(), Flags::empty(), start)
    }

    fn expression(&mut self) -> Parsed<NodeId> {
        self.infix(0)
    }

    fn infix(&mut self, level: usize) -> Parsed<NodeId> {
        let Some(operators) = INFIX.get(level) else { return self.operand() };
        let (start, mut left) = (self.start(), self.infix(level + 1)?);
        while let Some(&(_, op)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            let right = self.infix(level + 1)?;
            left = self.binary(op, [left, right], start)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<NodeId> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.unexpected(&format!("at most {MAX_DEPTH} levels of nesting")));
        }
        let node = self.bare_operand()?;
        self.depth -= 1;
        if self.eat(":") {
            let word = self.take(Class::Word, "a type")?;
            let variable =
                self.form.types.iter().position(|variable| *variable.name == *word.text).map(TypeRef::Variable);
            let ty = variable.or_else(|| named_type(self.meaning(word.text)).map(TypeRef::Fixed));
            let ty = ty.or_else(|| self.fixed_width(word.text).map(|width| TypeRef::Fixed(Type::Int(width))));
            let undeclared = || {
                RuleError::new(
                    word.span.clone(),
                    format!("`{0}` is not a type; declare it, as in `for {0} in 8 16`", word.text),
                )
            };
            self.annotations.push((node, ty.ok_or_else(undeclared)?));
        }
        Ok(node)
    }

    fn bare_operand(&mut self) -> Parsed<NodeId> {
        let start = self.start();
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("~") {
            let operands = [self.operand()?, self.number("-1", start)?];
            return self.binary(BinaryOp::Xor, operands, start);
        } else if self.eat("-") {
            let digits = self.take(Class::Number, "a number (negation is `0 - x`)")?;
            return self.number(&format!("-{}", digits.text), start);
        } else if self.peek(0).starts_with(|c: char| c.is_ascii_digit()) {
            let digits = self.take(Class::Number, "a number")?;
            return self.number(digits.text, start);
        }
        let word = self.take(Class::Word, "an operand")?;
        if self.eat("(") {
            self.call(word)
        } else if self.eat("@") {
            let node = self.bare_operand()?;
            if self.named(word.text).is_some() || self.nodes[node.0].name.is_some() {
                return Err(RuleError::new(word.span.clone(), "a name stands for one thing, and a thing has one name"));
            }
            self.nodes[node.0].name = Some(word.text.into());
            Ok(node)
        } else {
            self.leaf(word)
        }
    }

    fn named(&self, name: &str) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.name.as_deref() == Some(name)).map(NodeId)
    }

    fn leaf(&mut self, word: &Token<'a>) -> Parsed<NodeId> {
        let (name, start) = (self.meaning(word.text), word.span.start);
        let kind = match name {
            "undef" => Kind::Undef,
            "poison" => Kind::Poison,
            "SMIN" => Kind::Literal(Literal::SignedMin),
            "SMAX" => Kind::Literal(Literal::SignedMax),
            "true" | "false" => return self.number(if name == "true" { "1" } else { "0" }, start),
            _ if name.starts_with(|c: char| c.is_ascii_digit() || c == '-') => return self.number(name, start),
            _ if let Some(index) = self.form.types.iter().position(|variable| *variable.name == *name) => {
                Kind::Literal(Literal::Width(index))
            }
            _ if let Some(width) = self.fixed_width(name) => return self.number(&width.to_string(), start),
            _ if let Some(known) = self.named(name) => return Ok(known),
            _ if !self.in_pattern => {
                return Err(RuleError::new(word.span.clone(), format!("the pattern does not bind `{name}`")));
            }
            _ if name.starts_with(|c: char| c.is_ascii_uppercase()) => Kind::Constant,
            _ => Kind::Variable,
        };
        let binds = matches!(kind, Kind::Constant | Kind::Variable);
        let node = self.push(kind, Vec::new(), Flags::empty(), start)?;
        self.nodes[node.0].name = binds.then(|| name.into());
        Ok(node)
    }

    fn call(&mut self, word: &Token<'a>) -> Parsed<NodeId> {
        let error = |message: String| RuleError::new(word.span.clone(), message);
        let whole = self.form.operations.contains_key(word.text);
        let (name, written) = word.text.split_once('.').filter(|_| !whole).unwrap_or((word.text, ""));
        let name = self.meaning(name);
        let operation =
            self.form.operations.get(name).ok_or_else(|| error(format!("there is no operation `{name}`")))?;
        let mut flags = Flags::empty();
        for part in written.split_terminator('.') {
            let (spelled, optional) = part.strip_suffix('?').map_or((part, false), |spelled| (spelled, true));
            let spelled = self.meaning(spelled);
            let (_, flag) = named_flags()
                .find(|(known, _)| *known == spelled)
                .ok_or_else(|| error(format!("there is no flag `{spelled}`")))?;
            match (operation.allowed_flags().contains(flag), optional) {
                (true, false) => flags |= flag,
                (true, true) => (flags, self.applicable) = (flags | flag & self.form.kept, self.applicable | flag),
                (false, true) => {}
                (false, false) => return Err(error(format!("`{name}` cannot have the flag `{spelled}`"))),
            }
        }
        let operands = self.arguments(word, operation.shape().arity())?;
        let node = self.push(Kind::Apply(operation.clone()), operands, flags, word.span.start)?;
        if let Some(width) = crate::dialect::result_type(name).and_then(|ty| self.fixed_width(ty)) {
            self.annotations.push((node, TypeRef::Fixed(Type::Int(width))));
        }
        Ok(node)
    }

    fn arguments(&mut self, word: &Token<'a>, count: usize) -> Parsed<Vec<NodeId>> {
        let mut operands = vec![self.expression()?];
        while self.eat(",") {
            operands.push(self.expression()?);
        }
        self.expect(")")?;
        if operands.len() == count {
            return Ok(operands);
        }
        Err(RuleError::new(
            word.span.start..self.last_end,
            format!("`{}` takes {count} operands, not {}", word.text, operands.len()),
        ))
    }

    /// The operands of a fact, each described as a variable (`v`), a constant (`c`), a matched instruction (`i`) or either of the first and last (`m`).
    fn fact(&mut self, sorts: &str) -> Parsed<Vec<NodeId>> {
        let word = self.take(Class::Word, "a fact")?;
        self.expect("(")?;
        let operands = self.arguments(word, sorts.len())?;
        for (id, sort) in operands.iter().zip(sorts.chars()) {
            let node = &self.nodes[id.0];
            let (fits, wanted) = match sort {
                'v' => (node.kind == Kind::Variable, "a variable"),
                'c' => (node.is_constant, "a constant"),
                'i' => (
                    matches!(node.kind, Kind::Apply(_)) && node.name.is_some() && !node.is_constant,
                    "an instruction named in the pattern, as in `t@(x + y)`",
                ),
                _ => (node.name.is_some(), "a name from the pattern"),
            };
            if !fits {
                return Err(RuleError::new(word.span.start..self.last_end, format!("`{}` needs {wanted}", word.text)));
            }
        }
        Ok(operands)
    }

    fn condition(&mut self, alternatives: &str) -> Parsed<NodeId> {
        let (start, node) = (self.start(), self.expression()?);
        if !self.nodes[node.0].is_constant {
            return Err(RuleError::new(
                start..self.last_end,
                format!("expected a condition on constants, or one of {alternatives}"),
            ));
        }
        self.annotations.push((node, TypeRef::Fixed(Type::BOOL)));
        Ok(node)
    }

    fn guard(&mut self) -> Parsed<Guard> {
        Ok(match self.peek(0) {
            "zeros" => self.fact("vc").map(|x| Guard::Zeros(x[0], x[1]))?,
            "ones" => self.fact("vc").map(|x| Guard::Ones(x[0], x[1]))?,
            "disjoint" => self.fact("vv").map(|x| Guard::Disjoint(x[0], x[1]))?,
            "signbits" => self.fact("vc").map(|x| Guard::SignBits(x[0], x[1]))?,
            "notpoison" => Guard::NotPoison(self.fact("v")?[0]),
            "notundef" => Guard::NotUndef(self.fact("v")?[0]),
            "poisonimplies" => self.fact("vv").map(|x| Guard::PoisonImplies(x[0], x[1]))?,
            "linkable" if self.form.dialect.is_some() => self.fact("vc").map(|x| Guard::Linkable(x[0], x[1]))?,
            "movable" if self.form.dialect.is_some() => Guard::Movable(self.fact("i")?[0]),
            "soleuse" => Guard::SoleUse(self.fact("i")?[0]),
            "oneuse" | "has" | "const" | "scalar" => {
                return Err(self.unexpected("a guard (a condition on profit goes after `cost`)"));
            }
            _ => Guard::Holds(
                self.condition("zeros, ones, disjoint, signbits, notpoison, notundef, poisonimplies and soleuse")?,
            ),
        })
    }

    fn cost(&mut self) -> Parsed<Cost> {
        let wanted = !self.eat("!");
        let condition = match self.peek(0) {
            "oneuse" => CostCondition::OneUse(self.fact("m")?[0]),
            "sameoffset" if self.form.dialect.is_some() => CostCondition::SameOffset(self.fact("i")?[0]),
            "loaded" if self.form.dialect.is_some() => CostCondition::IsLoaded(self.fact("v")?[0]),
            "slot" if self.form.dialect.is_some() => CostCondition::IsSlot(self.fact("v")?[0]),
            "const" => CostCondition::IsConstant(self.fact("v")?[0]),
            _ if self.eat("scalar") => CostCondition::Scalar,
            _ if self.eat("has") => {
                self.expect("(")?;
                let feature = self.meaning(self.peek(0));
                let features = [FEATURES, self.form.dialect.map_or(&[], |_| Dialect::FEATURES)].concat();
                if !features.contains(&feature) {
                    return Err(self.unexpected(&format!("one of {}", features.join(", "))));
                }
                self.take(Class::Word, "a feature")?;
                self.expect(")")?;
                CostCondition::Has(feature.into())
            }
            _ => CostCondition::Holds(self.condition("oneuse, const, scalar and has")?),
        };
        Ok(Cost { wanted, condition })
    }
}
