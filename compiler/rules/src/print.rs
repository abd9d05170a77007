//! A rule as text, without its costs and types.

use crate::{Guard, Kind, Literal, NodeId, Operation, Rule, operation::named_flags, parser::INFIX};
use lockstep_ir::{BinaryOp, Flags, Opcode};
use std::fmt;

/// Such as `.nuw.nsw`.
pub fn flag_suffix(flags: Flags) -> String {
    named_flags().filter(|(_, flag)| flags.contains(*flag)).map(|(name, _)| format!(".{name}")).collect()
}

impl Rule {
    /// An expression, with the parts that have a name shown by it.
    pub fn show(&self, id: NodeId) -> String {
        self.write(id, false, &mut self.ids().collect())
    }

    /// A named node is spelled out the first time, when it joins `defined`.
    fn write(&self, id: NodeId, nested: bool, defined: &mut Vec<NodeId>) -> String {
        let node = &self[id];
        let operation = match (&node.kind, &node.name) {
            (Kind::Variable | Kind::Constant, Some(name)) => return name.to_string(),
            (_, Some(name)) if defined.contains(&id) => return name.to_string(),
            (Kind::Apply(operation), _) => operation,
            (Kind::Literal(Literal::Number(text)), _) => return text.to_string(),
            (Kind::Literal(Literal::Width(variable)), _) => return self.types[*variable].name.to_string(),
            (Kind::Literal(Literal::SignedMin), _) => return "SMIN".into(),
            (Kind::Literal(Literal::SignedMax), _) => return "SMAX".into(),
            (kind, _) => return format!("{kind:?}").to_lowercase(),
        };
        let plain = |op: BinaryOp| *operation == Operation::Instruction(Opcode::Binary(op)) && node.flags.is_empty();
        let sign = INFIX.iter().copied().flatten().find(|(_, op)| plain(*op)).map(|(sign, _)| sign);
        let operands: Vec<_> =
            node.operands.iter().map(|&operand| self.write(operand, sign.is_some(), defined)).collect();
        let text = match sign {
            Some(_) if plain(BinaryOp::Xor) && operands[1] == "-1" => format!("~{}", operands[0]),
            Some(sign) if nested || node.name.is_some() => format!("({} {sign} {})", operands[0], operands[1]),
            Some(sign) => format!("{} {sign} {}", operands[0], operands[1]),
            None => format!("{}{}({})", operation.name(), flag_suffix(node.flags), operands.join(", ")),
        };
        defined.push(id);
        node.name.as_ref().map_or(text.clone(), |name| format!("{name}@{text}"))
    }

    pub fn show_guard(&self, guard: &Guard) -> String {
        let (name, operands) = match *guard {
            Guard::Holds(condition) => return self.show(condition),
            Guard::Zeros(a, b) => ("zeros", vec![a, b]),
            Guard::Ones(a, b) => ("ones", vec![a, b]),
            Guard::Disjoint(a, b) => ("disjoint", vec![a, b]),
            Guard::SignBits(a, b) => ("signbits", vec![a, b]),
            Guard::PoisonImplies(a, b) => ("poisonimplies", vec![a, b]),
            Guard::Linkable(a, b) => ("linkable", vec![a, b]),
            Guard::NotPoison(a) => ("notpoison", vec![a]),
            Guard::NotUndef(a) => ("notundef", vec![a]),
            Guard::Movable(a) => ("movable", vec![a]),
            Guard::SoleUse(a) => ("soleuse", vec![a]),
        };
        format!("{name}({})", operands.iter().map(|&id| self.show(id)).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut defined = Vec::new();
        f.write_str(&self.write(self.pattern, false, &mut defined))?;
        self.guards.iter().try_for_each(|guard| write!(f, " && {}", self.show_guard(guard)))?;
        write!(f, " => {}", self.write(self.result, false, &mut defined))
    }
}
