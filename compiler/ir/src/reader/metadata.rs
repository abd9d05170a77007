//! Metadata: definitions, attachments and operands.

use super::lexer::{Token, decode};
use super::unmodelled::Recorder;
use super::{Parsed, Parser, fail};
use crate::{Attachment, Metadata, Name, Operand};
use std::sync::Arc;

impl Parser<'_> {
    /// `!7 = ...`
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let (span, id) = (self.span(), self.id()?);
        self.expect(Token::Equals)?;
        if self.token == Token::MetadataId {
            return self.expected("a metadata node");
        }
        let node = self.metadata_node()?;
        match self.module.metadata.insert(id, node) {
            Some(_) => fail(span, format!("`!{id}` is defined twice")),
            None => Ok(()),
        }
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self) -> Parsed<()> {
        let name = self.metadata_name()?;
        self.expect(Token::Equals)?;
        if !self.eat(Token::Bang) {
            return self.expected("`!{`");
        }
        self.expect(Token::OpenBrace)?;
        let nodes = self.list(Token::CloseBrace, Self::metadata_node)?;
        self.module.named_metadata.push((name, nodes));
        Ok(())
    }

    fn metadata_name(&mut self) -> Parsed<Name> {
        self.expect(Token::MetadataName).map(|text| self.intern(&decode(&text[1..])))
    }

    pub(super) fn attachment(&mut self) -> Parsed<Attachment> {
        Ok(Attachment { kind: self.metadata_name()?, node: self.metadata_node()? })
    }

    fn metadata_reference(&mut self) -> Parsed<u32> {
        let (span, id) = (self.span(), self.id()?);
        if self.metadata_ids.contains(&id) { Ok(id) } else { fail(span, format!("`!{id}` is not defined")) }
    }

    fn metadata_node(&mut self) -> Parsed<Metadata> {
        let start = self.start();
        let distinct = self.eat_word("distinct");
        match self.token {
            Token::MetadataId if !distinct => self.metadata_reference().map(Metadata::Reference),
            Token::MetadataName => {
                self.advance();
                self.balanced(Self::specialised_token)?;
                Ok(Metadata::Specialised(self.written_since(start).into()))
            }
            Token::Bang => {
                self.advance();
                self.expect(Token::OpenBrace)?;
                let items = self.nested(|parser| parser.list(Token::CloseBrace, Self::metadata_item))?;
                Ok(Metadata::Tuple { distinct, items: items.into() })
            }
            _ => self.expected("a metadata node"),
        }
    }

    /// Passes a token of a specialised node, checking only that what it names exists.
    fn specialised_token(&mut self) -> Parsed<()> {
        match self.token {
            Token::MetadataId => drop(self.metadata_reference()?),
            Token::Global => drop(self.use_global(None)?),
            _ => drop(self.advance()),
        }
        Ok(())
    }

    fn at_metadata_node(&self) -> bool {
        matches!(self.token, Token::MetadataId | Token::MetadataName | Token::Bang) || self.word() == "distinct"
    }

    fn metadata_item(&mut self) -> Parsed<Metadata> {
        if self.token == Token::Bang && self.peek().0 == Token::String {
            self.advance();
            self.string().map(Metadata::String)
        } else if self.at_metadata_node() {
            self.metadata_node()
        } else if self.eat_word("null") {
            Ok(Metadata::Null)
        } else {
            self.typed_constant().map(Metadata::Constant)
        }
    }

    /// What follows `metadata` in a call.
    pub(super) fn metadata_operand(&mut self) -> Parsed<Operand> {
        let (start, mut recorder) = (self.start(), Recorder::default());
        self.record_metadata(&mut recorder)?;
        Ok(Operand::Metadata(Arc::new(recorder.finish(self.source, self.since(start)))))
    }

    /// Metadata inside a function, where it may mention values.
    pub(super) fn record_metadata(&mut self, recorder: &mut Recorder) -> Parsed<()> {
        if self.text() == "!DIArgList" {
            self.advance();
            self.expect(Token::OpenParen)?;
            self.list(Token::CloseParen, |parser| parser.record_typed(recorder)).map(drop)
        } else if self.at_metadata_node() {
            self.metadata_item().map(drop)
        } else {
            self.record_typed(recorder).map(drop)
        }
    }
}
