//! Constants and constant expressions.

use super::lexer::{Token, unescape};
use super::operation::Head;
use super::{Parsed, Parser, fail, literal};
use crate::printer::block_address;
use crate::{CastOp, Constant, ConstantExpr, ConstantKind, Mnemonic, Opcode, Type, display_name};
use lockstep_bits::Bits;
use std::sync::Arc;

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<Constant> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let kind = match (self.token, &ty) {
            (Token::Int, Type::Int(width)) => ConstantKind::Bits(literal::integer(self.advance(), *width)),
            (Token::Float, _) if ty.is_floating_point() => {
                let (span, text) = (self.span(), self.advance());
                match literal::float(text, &ty) {
                    Some(bits) => ConstantKind::Bits(bits),
                    None => return fail(span, format!("`{text}` is not a value of type `{ty}`")),
                }
            }
            (Token::Global, Type::Ptr(space)) => ConstantKind::Global(self.use_global(Some(*space))?),
            (Token::OpenBrace | Token::OpenBracket | Token::OpenAngle, _) => {
                ConstantKind::Aggregate(self.nested(|parser| parser.members(&ty))?.into())
            }
            (Token::Word, _) => self.nested(|parser| parser.keyword_constant(&ty))?,
            _ => return self.expected_constant(&ty),
        };
        Ok(Constant { ty, kind })
    }

    fn expected_constant<T>(&self, ty: &Type) -> Parsed<T> {
        self.expected(&format!("a {} of type `{ty}`", if self.token == Token::Local { "constant" } else { "value" }))
    }

    fn members(&mut self, ty: &Type) -> Parsed<Vec<Constant>> {
        let start = self.start();
        let members = match ty {
            Type::Array(_) if self.eat(Token::OpenBracket) => self.list(Token::CloseBracket, Self::typed_constant)?,
            Type::Vector(_) if self.eat(Token::OpenAngle) => self.list(Token::CloseAngle, Self::typed_constant)?,
            Type::Struct(structure) if let Some((members, packed)) = self.struct_body(Self::typed_constant)? => {
                if packed != structure.packed {
                    return fail(self.since(start), format!("only one of this constant and its type `{ty}` is packed"));
                }
                members
            }
            _ => return self.expected_constant(ty),
        };
        Ok(members)
    }

    fn keyword_constant(&mut self, ty: &Type) -> Parsed<ConstantKind> {
        let start = self.start();
        let simple = |word| match (word, ty) {
            (_, Type::Label | Type::Metadata) => None,
            ("true" | "false", Type::Int(1)) => Some(ConstantKind::Bits(Bits::from_bool(word == "true"))),
            ("zeroinitializer", _) if let Some(width) = ty.number_width() => {
                Some(ConstantKind::Bits(Bits::zero(width)))
            }
            ("null", Type::Ptr(_)) | ("zeroinitializer", _) => Some(ConstantKind::Zero),
            ("undef", _) => Some(ConstantKind::Undef),
            ("poison", _) => Some(ConstantKind::Poison),
            ("none", Type::Token) => Some(ConstantKind::Other(word.into())),
            _ => None,
        };
        if let Some(kind) = self.eat_keyword(simple) {
            return Ok(kind);
        }
        match ty {
            Type::Array(_) if self.eat_word("c") => {
                return Ok(ConstantKind::Bytes(unescape(self.raw_string()?).into()));
            }
            Type::Vector(_) if self.eat_word("splat") => {
                return Ok(ConstantKind::Splat(Arc::new(self.parenthesised(Self::typed_constant)?)));
            }
            Type::Ptr(_) if self.eat_word("blockaddress") => return self.parenthesised(Self::block_address),
            Type::Ptr(_) if self.eat_word("dso_local_equivalent") || self.eat_word("no_cfi") => {
                self.use_global(None)?;
            }
            Type::Ptr(_) if self.eat_word("ptrauth") => {
                self.expect(Token::OpenParen)?;
                let operands = self.list(Token::CloseParen, Self::typed_constant)?;
                // In the printer's spelling, so that it can find a `blockaddress` here and renumber it.
                let typed = |operand: &Constant| format!("{} {}", operand.ty, self.module.display_constant(operand));
                let operands: Vec<_> = operands.iter().map(typed).collect();
                return Ok(ConstantKind::Other(format!("ptrauth ({})", operands.join(", ")).into()));
            }
            _ => {
                let Some(found) = self.expression()? else { return self.expected_constant(ty) };
                if found.ty != *ty {
                    return fail(self.since(start), format!("this has type `{}`, but `{ty}` is expected", found.ty));
                }
                return Ok(found.kind);
            }
        }
        Ok(ConstantKind::Other(self.written_since(start).into()))
    }

    fn block_address(&mut self) -> Parsed<ConstantKind> {
        let function = self.use_global(None)?;
        self.expect(Token::Comma)?;
        let (span, block) = (self.span(), self.name(Token::Local)?);
        let name = &self.module.globals[function].name;
        let text = block_address(format_args!("@{}", display_name(name)), format_args!("%{}", display_name(&block)));
        self.globals.block_addresses.push((function, block.into(), span));
        Ok(ConstantKind::Other(text.into()))
    }

    /// A constant expression, if one starts here.
    pub(super) fn expression(&mut self) -> Parsed<Option<Constant>> {
        let Some(head) = self.eat_keyword(|word| Head::from_keyword(word).filter(|head| head.is_pure())) else {
            return Ok(None);
        };
        let flags = self.flags();
        let mut in_range = None;
        let range_start = self.start();
        if head == Head::Own(Mnemonic::GetElementPtr) && self.eat_word("inrange") {
            self.skip_balanced()?;
            in_range = Some(self.written_since(range_start).into());
        }
        let predicate = self.predicate(head)?;
        let operand = |parser: &mut Self, _: Option<&Type>| {
            // Until LLVM 19 the keyword marked one of the indices.
            if parser.eat_word("inrange") {
                in_range = Some("inrange".into());
            }
            parser.typed_constant().map(|constant| (constant.ty.clone(), constant))
        };
        let (opcode, result, mut operands) = self.parenthesised(|parser| parser.operation(head, predicate, operand))?;
        match (&opcode, operands.as_mut_slice()) {
            // Casts between typed pointers vanish with the types.
            (Opcode::Cast(CastOp::Bitcast), [operand]) if operand.ty == result => return Ok(operands.pop()),
            (Opcode::ShuffleVector, [.., mask]) => upgrade_mask(mask),
            _ => {}
        }
        let kind = ConstantKind::Expr(Arc::new(ConstantExpr { opcode, flags, operands, in_range }));
        Ok(Some(Constant { ty: result, kind }))
    }
}

/// Since LLVM 17, `undef` in a shuffle mask is read as `poison`.
pub(super) fn upgrade_mask(mask: &mut Constant) {
    match &mut mask.kind {
        ConstantKind::Undef => mask.kind = ConstantKind::Poison,
        ConstantKind::Splat(lane) => upgrade_mask(Arc::make_mut(lane)),
        ConstantKind::Aggregate(lanes) => Arc::make_mut(lanes).iter_mut().for_each(upgrade_mask),
        _ => {}
    }
}
