//! Function bodies: blocks, and the names of values and blocks.

use super::lexer::{Token, identifier};
use super::{Parsed, Parser, fail};
use crate::printer::is_number;
use crate::{Block, BlockData, Body, Instruction, Name, Opcode, Operand, Type, Value, display_name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{borrow::Cow, collections::hash_map::Entry, ops::Range};

/// The function being read.
#[derive(Default)]
pub(super) struct Locals<'a> {
    body: Body,
    by_name: FxHashMap<Cow<'a, str>, Local>,
    numbering: Numbering,
}

struct Local {
    meaning: Meaning,
    /// The first use, until it is defined.
    awaited_at: Option<Range<usize>>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Value(Value),
    Block(Block),
}

/// What a name was used as before its definition, and where.
type EarlierUse = (Meaning, Range<usize>);

/// Numbered names must rise, and what has no name takes the next number.
#[derive(Default)]
pub(super) struct Numbering {
    next: u64,
}

impl Numbering {
    pub fn assign<'a>(&mut self, written: Option<Cow<'a, str>>, span: &Range<usize>) -> Parsed<Cow<'a, str>> {
        let name = written.filter(|name| !name.is_empty()).unwrap_or_else(|| self.next.to_string().into());
        if is_number(&name) {
            match name.parse::<u32>().map(u64::from) {
                Ok(number) if number >= self.next => self.next = number + 1,
                Ok(_) => {
                    return fail(span.clone(), format!("numbers must rise: this one must be {} or more", self.next));
                }
                Err(_) => return fail(span.clone(), "this number is out of range"),
            }
        }
        Ok(name)
    }
}

/// A parameter as the head of a function gives it.
pub(super) struct Param<'a> {
    pub ty: Type,
    pub name: Option<Cow<'a, str>>,
    pub span: Range<usize>,
}

fn misused<T>(name: &str, span: Range<usize>, is: &str, used_as: &str) -> Parsed<T> {
    fail(span, format!("`%{}` is {is}, but is used as {used_as}", display_name(name)))
}

impl Locals<'_> {
    fn describe(&self, meaning: Meaning) -> String {
        match meaning {
            Meaning::Value(value) => value_of(&self.body.values[value].ty),
            Meaning::Block(_) => "a block".into(),
        }
    }
}

fn value_of(ty: &Type) -> String {
    format!("a value of type `{ty}`")
}

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self, params: Vec<Param<'a>>) -> Parsed<Body> {
        for Param { ty, name, span } in params {
            let value = self.define_value(name, span, Instruction::new(Opcode::Param, ty, Vec::new()))?;
            self.locals.body.params.push(value);
        }
        self.expect(Token::OpenBrace)?;
        self.block()?;
        while self.token != Token::CloseBrace && self.word() != "uselistorder" {
            self.block()?;
        }
        while self.word() == "uselistorder" {
            self.use_list_order()?;
        }
        self.expect(Token::CloseBrace)?;
        let Locals { mut body, mut by_name, .. } = std::mem::take(&mut self.locals);
        let count = by_name.len();
        let awaited = by_name.drain().filter_map(|(name, local)| Some((local.awaited_at?, name)));
        if let Some((span, name)) = awaited.min_by_key(|(span, _)| span.start) {
            return fail(span, format!("`%{}` is not defined", display_name(&name)));
        }
        // The next function reuses the table, but must not pay for clearing a huge one.
        by_name.shrink_to(count.max(1024));
        self.locals.by_name = by_name;
        body.values.shrink_to_fit();
        body.blocks.shrink_to_fit();
        Ok(body)
    }

    fn block(&mut self) -> Parsed<()> {
        let span = self.span();
        let label =
            (self.token == Token::Label).then(|| self.advance()).map(|text| identifier(&text[..text.len() - 1]));
        let (name, block) = self.define_block(label, span)?;
        let mut instructions = SmallVec::<[Value; 32]>::new();
        while instructions.last().is_none_or(|&last| !self.locals.body.values[last].opcode.is_terminator()) {
            if matches!(self.token, Token::Label | Token::CloseBrace) {
                return fail(self.span(), "the block before this does not end in a terminator such as `ret` or `br`");
            }
            instructions.push(self.statement()?);
        }
        self.locals.body.blocks[block] = BlockData { name: Some(name), instructions: instructions.to_vec() };
        self.locals.body.order.push(block);
        Ok(())
    }

    fn statement(&mut self) -> Parsed<Value> {
        let span = self.span();
        let name = (self.token == Token::Local).then(|| self.name(Token::Local)).transpose()?;
        if name.is_some() {
            self.expect(Token::Equals)?;
        }
        let mut instruction = self.instruction()?;
        let mut metadata = SmallVec::<[_; 4]>::new();
        while self.eat(Token::Comma) {
            metadata.push(self.attachment()?);
        }
        instruction.operands.shrink_to_fit();
        instruction.metadata = metadata.into_iter().collect();
        match (&instruction.ty, &name) {
            (Type::Void, None) => {
                Ok(self.locals.body.values.push(Instruction { offset: span.start as u32, ..instruction }))
            }
            (Type::Void, Some(_)) => fail(span, "an instruction without a result cannot have a name"),
            _ => self.define_value(name, span, instruction),
        }
    }

    /// Defines a name as `fresh`, unless an earlier use gave it a meaning.
    fn define(
        &mut self,
        written: Option<Cow<'a, str>>,
        span: Range<usize>,
        fresh: Meaning,
    ) -> Parsed<(Name, Option<EarlierUse>)> {
        let key = self.locals.numbering.assign(written, &span)?;
        let name = self.intern(&key);
        match self.locals.by_name.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(Local { meaning: fresh, awaited_at: None });
                Ok((name, None))
            }
            Entry::Occupied(mut entry) => match entry.get_mut().awaited_at.take() {
                Some(first_use) => Ok((name, Some((entry.get().meaning, first_use)))),
                None => fail(span, format!("`%{}` is defined twice", display_name(&name))),
            },
        }
    }

    fn define_value(&mut self, name: Option<Cow<'a, str>>, span: Range<usize>, new: Instruction) -> Parsed<Value> {
        let offset = span.start as u32;
        let (name, earlier) = self.define(name, span, Meaning::Value(self.locals.body.values.next_key()))?;
        let values = &mut self.locals.body.values;
        match earlier {
            None => Ok(values.push(Instruction { name: Some(name), offset, ..new })),
            Some((Meaning::Value(value), _)) if values[value].ty == new.ty => {
                values[value] = Instruction { name: Some(name), offset, ..new };
                Ok(value)
            }
            Some((used_as, span)) => misused(&name, span, &value_of(&new.ty), &self.locals.describe(used_as)),
        }
    }

    fn define_block(&mut self, label: Option<Cow<'a, str>>, span: Range<usize>) -> Parsed<(Name, Block)> {
        match self.define(label, span, Meaning::Block(self.locals.body.blocks.next_key()))? {
            (name, None) => Ok((name, self.locals.body.blocks.push(BlockData::default()))),
            (name, Some((Meaning::Block(block), _))) => Ok((name, block)),
            (name, Some((used_as, span))) => misused(&name, span, "a block", &self.locals.describe(used_as)),
        }
    }

    /// Passes a local name. `placeholder` gives it a meaning if it has none yet.
    fn use_local(&mut self, placeholder: impl FnOnce(&mut Body) -> Meaning) -> Parsed<Meaning> {
        let (span, name) = (self.span(), self.name(Token::Local)?);
        let Locals { body, by_name, .. } = &mut self.locals;
        Ok(by_name.entry(name).or_insert_with(|| Local { meaning: placeholder(body), awaited_at: Some(span) }).meaning)
    }

    fn misused_at<T>(&self, span: Range<usize>, meaning: Meaning, used_as: &str) -> Parsed<T> {
        misused(&identifier(&self.source[span.start + 1..span.end]), span, &self.locals.describe(meaning), used_as)
    }

    pub(super) fn use_block(&mut self) -> Parsed<Block> {
        let span = self.span();
        match self.use_local(|body| Meaning::Block(body.blocks.push(BlockData::default())))? {
            Meaning::Block(block) => Ok(block),
            meaning => self.misused_at(span, meaning, "a block"),
        }
    }

    pub(super) fn typed_operand(&mut self) -> Parsed<Operand> {
        let ty = self.value_type()?;
        self.operand(ty)
    }

    pub(super) fn operand(&mut self, ty: Type) -> Parsed<Operand> {
        if matches!(ty, Type::Metadata) {
            return self.metadata_operand();
        }
        if self.token != Token::Local {
            return self.constant(ty).map(Operand::Constant);
        }
        let span = self.span();
        let placeholder = || Instruction::new(Opcode::Param, ty.clone(), Vec::new());
        match self.use_local(|body| Meaning::Value(body.values.push(placeholder())))? {
            Meaning::Value(value) if self.locals.body.values[value].ty == ty => Ok(Operand::Local(value)),
            meaning => self.misused_at(span, meaning, &value_of(&ty)),
        }
    }
}
