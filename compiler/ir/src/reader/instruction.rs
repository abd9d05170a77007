//! The modelled instructions.

use super::constant::upgrade_mask;
use super::lexer::Token;
use super::operation::Head;
use super::{Parsed, Parser};
use crate::{Access, Block, FLAGS, Flags, Instruction, Mnemonic, Opcode, Operand, Type, look_up};
use std::sync::Arc;

fn terminator(opcode: Opcode, operands: Vec<Operand>, blocks: impl Into<Box<[Block]>>) -> Instruction {
    Instruction { blocks: blocks.into(), ..Instruction::new(opcode, Type::Void, operands) }
}

impl Parser<'_> {
    /// An instruction without its name and its metadata.
    pub(super) fn instruction(&mut self) -> Parsed<Instruction> {
        let mut flags = Flags::empty();
        let head = match self.eat_keyword(Head::from_keyword) {
            Some(head) => head,
            None => {
                let tail =
                    self.eat_keyword(|word| look_up(FLAGS, word).filter(|&flag| Flags::TAIL_KINDS.contains(flag)));
                let Some(tail) = tail else { return self.unmodelled() };
                flags = tail;
                self.expect_word(Mnemonic::Call.keyword())?;
                Head::Own(Mnemonic::Call)
            }
        };
        let atomic = matches!(head, Head::Own(Mnemonic::Load | Mnemonic::Store)) && self.eat_word("atomic");
        if head != Head::Own(Mnemonic::Unreachable) {
            flags |= self.flags();
        }
        let instruction = match head {
            Head::Own(Mnemonic::Phi) => self.phi()?,
            Head::Own(Mnemonic::Alloca) => self.alloca()?,
            Head::Own(Mnemonic::Load) => {
                let ty = self.type_and_comma()?;
                let address = self.typed_operand()?;
                Instruction::new(Opcode::Load(self.access(atomic)?), ty, vec![address])
            }
            Head::Own(Mnemonic::Store) => {
                let value = self.typed_operand()?;
                self.expect(Token::Comma)?;
                let address = self.typed_operand()?;
                Instruction::new(Opcode::Store(self.access(atomic)?), Type::Void, vec![value, address])
            }
            Head::Own(Mnemonic::Call) => self.call(Opcode::Call, None)?,
            Head::Own(Mnemonic::Invoke) => {
                let call = self.call(Opcode::Invoke, None)?;
                self.expect_word("to")?;
                let normal = self.label()?;
                self.expect_word("unwind")?;
                Instruction { blocks: [normal, self.label()?].into(), ..call }
            }
            Head::Own(Mnemonic::Ret) => {
                let operands = match self.ty()? {
                    Type::Void => Vec::new(),
                    ty => vec![self.operand(ty)?],
                };
                terminator(Opcode::Ret, operands, [])
            }
            Head::Own(Mnemonic::Br) => self.branch()?,
            Head::Own(Mnemonic::Switch) => self.switch()?,
            Head::Own(Mnemonic::Unreachable) => terminator(Opcode::Unreachable, Vec::new(), []),
            _ => self.computation(head)?,
        };
        Ok(Instruction { flags, ..instruction })
    }

    fn computation(&mut self, head: Head) -> Parsed<Instruction> {
        let predicate = self.predicate(head)?;
        let (opcode, ty, mut operands) = self.operation(head, predicate, |parser, implied| {
            let ty = implied.cloned().map_or_else(|| parser.value_type(), Ok)?;
            Ok((ty.clone(), parser.operand(ty)?))
        })?;
        if let (Opcode::ShuffleVector, Some(Operand::Constant(mask))) = (&opcode, operands.last_mut()) {
            upgrade_mask(mask);
        }
        Ok(Instruction::new(opcode, ty, operands))
    }

    fn phi(&mut self) -> Parsed<Instruction> {
        let ty = self.value_type()?;
        let (mut operands, mut blocks) = (Vec::with_capacity(2), Vec::with_capacity(2));
        while if operands.is_empty() { self.token == Token::OpenBracket } else { self.eat_operand_comma() } {
            self.expect(Token::OpenBracket)?;
            operands.push(self.operand(ty.clone())?);
            self.expect(Token::Comma)?;
            blocks.push(self.use_block()?);
            self.expect(Token::CloseBracket)?;
        }
        Ok(Instruction { blocks: blocks.into(), ..Instruction::new(Opcode::Phi, ty, operands) })
    }

    fn alloca(&mut self) -> Parsed<Instruction> {
        let element = self.ty()?;
        let counted = !matches!(self.peek(), (Token::Word, "align" | "addrspace")) && self.eat_operand_comma();
        let operands = if counted { vec![self.typed_operand()?] } else { Vec::new() };
        let align = self.align_clause()?;
        let space = if self.eat_clause("addrspace") { self.parenthesised(Self::space_number)? } else { 0 };
        Ok(Instruction::new(Opcode::Alloca { element, align }, Type::Ptr(space), operands))
    }

    fn access(&mut self, atomic: bool) -> Parsed<Access> {
        let start = self.start();
        let atomic =
            atomic.then(|| self.ordering().map(|()| Arc::new(self.written_since(start).into()))).transpose()?;
        Ok(Access { align: self.align_clause()?, atomic })
    }

    /// An optional scope, and an ordering.
    pub(super) fn ordering(&mut self) -> Parsed<()> {
        if self.eat_word("syncscope") {
            self.parenthesised(Self::raw_string)?;
        }
        let orderings = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
        self.one_of("an atomic ordering", &orderings).map(drop)
    }

    fn branch(&mut self) -> Parsed<Instruction> {
        if self.word() == "label" {
            return Ok(terminator(Opcode::Br, Vec::new(), [self.label()?]));
        }
        let condition = self.typed_operand()?;
        Ok(terminator(Opcode::Br, vec![condition], [self.comma_and_label()?, self.comma_and_label()?]))
    }

    fn switch(&mut self) -> Parsed<Instruction> {
        let (mut operands, mut blocks) = (vec![self.typed_operand()?], vec![self.comma_and_label()?]);
        self.expect(Token::OpenBracket)?;
        while !self.eat(Token::CloseBracket) {
            operands.push(Operand::Constant(self.typed_constant()?));
            blocks.push(self.comma_and_label()?);
        }
        Ok(terminator(Opcode::Switch, operands, blocks))
    }

    fn comma_and_label(&mut self) -> Parsed<Block> {
        self.expect(Token::Comma)?;
        self.label()
    }

    fn label(&mut self) -> Parsed<Block> {
        self.expect_word("label")?;
        self.use_block()
    }
}
