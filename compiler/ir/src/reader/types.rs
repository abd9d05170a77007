//! Types. Equal ones share their memory, which also makes them quick to compare.

use super::lexer::Token;
use super::{MAX_INT_WIDTH, Parsed, Parser, fail};
use crate::{ArrayType, FunctionType, Name, SIMPLE_TYPES, StructType, Type, VectorType, look_up};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{fmt::Write, hash::Hash, ops::Range, sync::Arc};

#[derive(Default)]
pub(super) struct TypeTable {
    pub named: FxHashMap<Name, Type>,
    /// While the definitions are read, where each name was first used.
    pub first_uses: Option<FxHashMap<Name, Range<usize>>>,
    vectors: FxHashSet<Arc<VectorType>>,
    arrays: FxHashSet<Arc<ArrayType>>,
    structs: FxHashSet<Arc<StructType>>,
    functions: FxHashSet<Arc<FunctionType>>,
}

fn share<T: Eq + Hash>(known: &mut FxHashSet<Arc<T>>, value: T) -> Arc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        let value = Arc::new(value);
        known.insert(value.clone());
        value
    })
}

impl TypeTable {
    /// A vector of `element` with this length and scalability, or `element` itself.
    pub fn shaped(&mut self, element: Type, shape: Option<(u32, bool)>) -> Type {
        let Some((len, scalable)) = shape else { return element };
        Type::Vector(share(&mut self.vectors, VectorType { element, len, scalable }))
    }

    pub fn array(&mut self, element: Type, len: u64) -> Type {
        Type::Array(share(&mut self.arrays, ArrayType { element, len }))
    }

    pub fn literal_struct(&mut self, fields: Vec<Type>, packed: bool) -> Type {
        Type::Struct(share(&mut self.structs, StructType { name: None, fields, packed, opaque: false }))
    }

    pub fn function(&mut self, result: Type, params: Vec<Type>, variadic: bool) -> Arc<FunctionType> {
        share(&mut self.functions, FunctionType { result, params, variadic })
    }
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.start();
        let mut ty = self.type_without_suffix()?;
        loop {
            if self.token == Token::OpenParen {
                self.check_result_type(&ty, start)?;
                let (params, variadic) = self.nested(|parser| parser.params(Self::value_type))?;
                ty = Type::Function(self.types.function(ty, params, variadic));
            } else if self.token == Token::Star || self.word() == "addrspace" {
                let space = self.address_space()?.unwrap_or(0);
                self.expect(Token::Star)?;
                if matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Token) {
                    return fail(self.since(start), format!("there are no pointers to `{ty}`; write `ptr`"));
                }
                ty = Type::Ptr(space);
            } else {
                return Ok(ty);
            }
        }
    }

    pub(super) fn check_result_type(&self, ty: &Type, start: usize) -> Parsed<()> {
        match ty {
            Type::Function(_) | Type::Label | Type::Metadata => {
                fail(self.since(start), format!("a function cannot return `{ty}`"))
            }
            _ => Ok(()),
        }
    }

    /// A parenthesised list of parameters, and whether it ends in `...`.
    pub(super) fn params<T>(&mut self, mut param: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<(Vec<T>, bool)> {
        let (mut params, mut variadic) = (Vec::new(), false);
        self.expect(Token::OpenParen)?;
        self.list(Token::CloseParen, |parser| {
            variadic = parser.eat(Token::Ellipsis);
            if !variadic {
                params.push(param(parser)?);
            } else if parser.token != Token::CloseParen {
                return parser.expected("`)`");
            }
            Ok(())
        })?;
        Ok((params, variadic))
    }

    fn type_that(&mut self, role: &str, fits: impl FnOnce(&Type) -> bool) -> Parsed<Type> {
        let start = self.start();
        let ty = self.ty()?;
        if fits(&ty) { Ok(ty) } else { fail(self.since(start), format!("`{ty}` cannot be the type of {role}")) }
    }

    pub(super) fn value_type(&mut self) -> Parsed<Type> {
        self.type_that("a value", |ty| !matches!(ty, Type::Void | Type::Function(_)))
    }

    fn member_type(&mut self) -> Parsed<Type> {
        let fits =
            |ty: &Type| !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token);
        self.type_that("a member", fits)
    }

    fn type_without_suffix(&mut self) -> Parsed<Type> {
        let span = self.span();
        match self.token {
            Token::IntType => match self.advance()[1..].parse() {
                Ok(width @ 1..=MAX_INT_WIDTH) => Ok(Type::Int(width)),
                _ => fail(span, format!("an integer type has from 1 to {MAX_INT_WIDTH} bits")),
            },
            Token::Local => {
                let (written, name) = (self.text(), self.name(Token::Local)?);
                if let Some(first_uses) = &mut self.types.first_uses {
                    first_uses.entry(Name::from(&*name)).or_insert(span.clone());
                }
                let ty = self.types.named.get(&*name).cloned();
                ty.map_or_else(|| fail(span, format!("expected a type, but no type is named `{written}`")), Ok)
            }
            Token::OpenBrace | Token::OpenAngle | Token::OpenBracket => self.nested(Self::composite_type),
            _ => self.keyword_type(),
        }
    }

    fn keyword_type(&mut self) -> Parsed<Type> {
        match () {
            _ if self.eat_word("ptr") => Ok(Type::Ptr(self.address_space()?.unwrap_or(0))),
            _ if self.eat_word("x86_amx") => Ok(Type::Other(Arc::new("x86_amx".into()))),
            // LLVM 20 replaced it with this vector.
            _ if self.eat_word("x86_mmx") => Ok(self.types.shaped(Type::Int(64), Some((1, false)))),
            _ if self.eat_word("target") => self.nested(Self::target_type),
            _ => self.keyword("a type", |word| look_up(SIMPLE_TYPES, word)),
        }
    }

    fn composite_type(&mut self) -> Parsed<Type> {
        if let Some((fields, packed)) = self.struct_body(Self::member_type)? {
            return Ok(self.types.literal_struct(fields, packed));
        }
        if self.eat(Token::OpenBracket) {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(Token::CloseBracket)?;
            return Ok(self.types.array(element, len));
        }
        self.advance();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let (span, len) = (self.span(), self.number()?);
        if len == 0 {
            return fail(span, "a vector must have at least one element");
        }
        self.expect_word("x")?;
        let fits = |ty: &Type| ty.number_width().is_some() || matches!(ty, Type::Ptr(_) | Type::Other(_));
        let element = self.type_that("a vector element", fits)?;
        self.expect(Token::CloseAngle)?;
        Ok(self.types.shaped(element, Some((len, scalable))))
    }

    /// An optional `{ ... }` or `<{ ... }>`, and whether it is the packed one.
    pub(super) fn struct_body<T>(&mut self, member: fn(&mut Self) -> Parsed<T>) -> Parsed<Option<(Vec<T>, bool)>> {
        let packed = self.token == Token::OpenAngle && self.peek().0 == Token::OpenBrace && self.eat(Token::OpenAngle);
        if !self.eat(Token::OpenBrace) {
            return Ok(None);
        }
        let members = self.list(Token::CloseBrace, member)?;
        if packed {
            self.expect(Token::CloseAngle)?;
        }
        Ok(Some((members, packed)))
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.expect(Token::OpenParen)?;
        let mut text = format!("target({}", self.expect(Token::String)?);
        while self.eat(Token::Comma) {
            let _ = match self.token {
                Token::Int => write!(text, ", {}", self.number::<u32>()?),
                _ => write!(text, ", {}", self.ty()?),
            };
        }
        text += self.expect(Token::CloseParen)?;
        Ok(Type::Other(Arc::new(text)))
    }
}
