//! What the parts of a module refer to, in modelled constructs and in those that are kept as text.

use crate::{
    Constant, ConstantKind, Global, GlobalId, GlobalKind, Instruction, Metadata, Module, Opcode, Operand, Piece,
};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq)]
pub enum Mention {
    /// The program gets the global's address.
    Use(GlobalId),
    /// Metadata names the global.
    Note(GlobalId),
    /// A numbered metadata node, which is not looked into.
    Node(u32),
}

/// Calls `found` for each mention in what it is shown.
pub struct Mentions<'a, F> {
    pub module: &'a Module,
    pub found: F,
}

impl Module {
    /// The globals whose addresses a constant is made of, each as often as it occurs.
    pub fn globals_in(&self, constant: &Constant) -> SmallVec<[GlobalId; 2]> {
        let mut globals = SmallVec::new();
        let found = |mention| globals.extend(if let Mention::Use(id) = mention { Some(id) } else { None });
        Mentions { module: self, found }.constant(constant);
        globals
    }
}

type Kind = fn(GlobalId) -> Mention;

impl<F: FnMut(Mention)> Mentions<'_, F> {
    pub fn global(&mut self, global: &Global) {
        self.head(global);
        let body = global.function().and_then(|function| function.body.as_ref());
        body.iter().flat_map(|body| body.instructions()).for_each(|(_, instruction)| self.instruction(instruction));
    }

    /// All of a global but its body.
    pub fn head(&mut self, global: &Global) {
        global.metadata.iter().for_each(|attachment| self.metadata(&attachment.node));
        global.details.constants.iter().for_each(|(_, constant)| self.constant(constant));
        match &global.kind {
            GlobalKind::Variable(variable) => variable.initializer.iter().for_each(|constant| self.constant(constant)),
            GlobalKind::Alias { aliasee: constant, .. } | GlobalKind::IFunc { resolver: constant, .. } => {
                self.constant(constant)
            }
            GlobalKind::Function(_) => {}
        }
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        instruction.metadata.iter().for_each(|attachment| self.metadata(&attachment.node));
        let pieces = if let Opcode::Other(other) = &instruction.opcode { &other.pieces[..] } else { &[] };
        let kind = if instruction.opcode.is_debug_record() { Mention::Note } else { Mention::Use };
        self.template(pieces, &instruction.operands, kind);
    }

    pub fn constant(&mut self, constant: &Constant) {
        self.constant_as(constant, Mention::Use);
    }

    pub fn metadata(&mut self, node: &Metadata) {
        match node {
            Metadata::Reference(id) => (self.found)(Mention::Node(*id)),
            Metadata::Constant(constant) => self.constant_as(constant, Mention::Note),
            Metadata::Tuple { items, .. } => items.iter().for_each(|item| self.metadata(item)),
            Metadata::Specialised(text) => self.text(text, Mention::Note),
            Metadata::Null | Metadata::String(_) => {}
        }
    }

    fn template(&mut self, pieces: &[Piece], operands: &[Operand], kind: Kind) {
        for piece in pieces {
            if let Piece::Text(text) = piece {
                self.text(text, Mention::Note);
            }
        }
        for operand in operands {
            match operand {
                Operand::Constant(constant) => self.constant_as(constant, kind),
                Operand::Metadata(template) => self.template(&template.pieces, &template.operands, Mention::Note),
                Operand::Local(_) | Operand::InlineAsm(_) => {}
            }
        }
    }

    fn constant_as(&mut self, constant: &Constant, kind: Kind) {
        match &constant.kind {
            ConstantKind::Global(id) => (self.found)(kind(*id)),
            ConstantKind::Aggregate(members) => members.iter().for_each(|member| self.constant_as(member, kind)),
            ConstantKind::Splat(lane) => self.constant_as(lane, kind),
            ConstantKind::Expr(expr) => expr.operands.iter().for_each(|operand| self.constant_as(operand, kind)),
            ConstantKind::Other(text) => self.text(text, kind),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, kind: Kind) {
        for (start, sigil) in text.match_indices(['!', '@']) {
            let rest = &text[start + 1..];
            let name = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c)).next(),
            };
            let mention = match (sigil, name.unwrap_or_default()) {
                ("!", number) => number.parse().ok().map(Mention::Node),
                (_, name) => self.module.global(name).map(kind),
            };
            mention.into_iter().for_each(&mut self.found);
        }
    }
}
