//! The operations that are written alike as instructions and as constant expressions.

use super::lexer::Token;
use super::{Parsed, Parser, fail};
use crate::{
    BinaryOp, CastOp, FLAGS, Flags, FloatBinaryOp, FloatPredicate, IntPredicate, Mnemonic, Opcode, Type, look_up,
};

/// The first keyword of a modelled instruction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Head {
    Binary(BinaryOp),
    FloatBinary(FloatBinaryOp),
    Cast(CastOp),
    Own(Mnemonic),
}

impl Head {
    pub fn from_keyword(word: &str) -> Option<Self> {
        (Mnemonic::from_keyword(word).map(Head::Own))
            .or_else(|| BinaryOp::from_keyword(word).map(Head::Binary))
            .or_else(|| CastOp::from_keyword(word).map(Head::Cast))
            .or_else(|| FloatBinaryOp::from_keyword(word).map(Head::FloatBinary))
    }

    /// Whether some version of LLVM has it as a constant expression.
    pub fn is_pure(self) -> bool {
        use Mnemonic::*;
        !matches!(
            self,
            Head::Own(Freeze | Phi | Alloca | Load | Store | Call | Invoke | Ret | Br | Switch | Unreachable)
        )
    }
}

impl Parser<'_> {
    /// Any flags; the verifier knows which of them an opcode takes.
    pub(super) fn flags(&mut self) -> Flags {
        std::iter::from_fn(|| self.eat_keyword(|word| look_up(FLAGS, word))).collect()
    }

    /// The opcode of a comparison.
    pub(super) fn predicate(&mut self, head: Head) -> Parsed<Option<Opcode>> {
        Ok(match head {
            Head::Own(Mnemonic::ICmp) => {
                Some(Opcode::ICmp(self.keyword("an integer predicate such as `eq`", IntPredicate::from_keyword)?))
            }
            Head::Own(Mnemonic::FCmp) => {
                Some(Opcode::FCmp(self.keyword("a float predicate such as `oeq`", FloatPredicate::from_keyword)?))
            }
            _ => None,
        })
    }

    /// What follows the flags and the predicate; returns the opcode, the result type and the operands.
    /// `operand` reads a type and a value. It is given the type where an instruction leaves that out.
    pub(super) fn operation<T>(
        &mut self,
        head: Head,
        comparison: Option<Opcode>,
        mut operand: impl FnMut(&mut Self, Option<&Type>) -> Parsed<(Type, T)>,
    ) -> Parsed<(Opcode, Type, Vec<T>)> {
        use Mnemonic::*;
        let start = self.start();
        let source = (head == Head::Own(GetElementPtr)).then(|| self.type_and_comma()).transpose()?;
        let (ty, first) = operand(self, None)?;
        let mut operands = Vec::with_capacity(match head {
            Head::Cast(_) | Head::Own(FNeg | Freeze | ExtractValue) => 1,
            Head::Own(Select | InsertElement | ShuffleVector) => 3,
            _ => 2,
        });
        operands.push(first);
        let mut next = |parser: &mut Self, implied: Option<&Type>| {
            parser.expect(Token::Comma)?;
            let (ty, value) = operand(parser, implied)?;
            operands.push(value);
            Parsed::Ok(ty)
        };
        let (opcode, result) = match (head, comparison, source) {
            (_, Some(opcode), _) => {
                next(self, Some(&ty))?;
                (opcode, self.types.shaped(Type::BOOL, ty.vector_shape()))
            }
            (_, _, Some(source)) => {
                let mut shape = ty.vector_shape();
                while self.token == Token::Comma && self.peek().0 != Token::MetadataName {
                    shape = shape.or(next(self, None)?.vector_shape());
                }
                (Opcode::GetElementPtr(source), self.types.shaped(ty.scalar().clone(), shape))
            }
            (Head::Binary(op), ..) => next(self, Some(&ty)).map(|_| (Opcode::Binary(op), ty))?,
            (Head::FloatBinary(op), ..) => next(self, Some(&ty)).map(|_| (Opcode::FloatBinary(op), ty))?,
            (Head::Cast(op), ..) => {
                self.expect_word("to")?;
                (Opcode::Cast(op), self.value_type()?)
            }
            (Head::Own(Select), ..) => {
                let result = next(self, None)?;
                next(self, None).map(|_| (Opcode::Select, result))?
            }
            (Head::Own(ExtractElement), ..) => {
                next(self, None).map(|_| (Opcode::ExtractElement, ty.scalar().clone()))?
            }
            (Head::Own(InsertElement), ..) => {
                next(self, None)?;
                next(self, None).map(|_| (Opcode::InsertElement, ty))?
            }
            (Head::Own(ShuffleVector), ..) => {
                next(self, None)?;
                let shape = next(self, None)?.vector_shape();
                (Opcode::ShuffleVector, self.types.shaped(ty.scalar().clone(), shape))
            }
            (Head::Own(ExtractValue), ..) => {
                let indices = self.member_indices()?;
                let Some(member) = ty.nested_member(&indices) else {
                    return fail(self.since(start), format!("these indices lead to no member of `{ty}`"));
                };
                (Opcode::ExtractValue(indices), member.clone())
            }
            (Head::Own(InsertValue), ..) => {
                next(self, None)?;
                (Opcode::InsertValue(self.member_indices()?), ty)
            }
            (Head::Own(FNeg), ..) => (Opcode::FNeg, ty),
            (Head::Own(_), ..) => (Opcode::Freeze, ty),
        };
        Ok((opcode, result, operands))
    }

    pub(super) fn type_and_comma(&mut self) -> Parsed<Type> {
        let ty = self.ty()?;
        self.expect(Token::Comma)?;
        Ok(ty)
    }

    fn member_indices(&mut self) -> Parsed<Box<[u32]>> {
        self.expect(Token::Comma)?;
        let mut indices = vec![self.number()?];
        while self.eat_operand_comma() {
            indices.push(self.number()?);
        }
        Ok(indices.into())
    }
}
