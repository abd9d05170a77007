//! Moving through the tokens, and the small phrases that every part of the grammar uses.

use super::lexer::{Token, decode, identifier, on_one_line};
use super::{MAX_NESTING, Parsed, Parser, fail};
use crate::Name;
use std::{borrow::Cow, ops::Range, str::FromStr};

impl<'a> Parser<'a> {
    /// Makes the first token at or after `position` the current one.
    pub(super) fn seek(&mut self, position: usize) {
        self.lexer = logos::Lexer::new(self.source);
        self.lexer.bump(position);
        self.advance();
    }

    /// Passes the current token and returns its text.
    pub(super) fn advance(&mut self) -> &'a str {
        let text = self.text();
        self.previous_end = self.span().end;
        self.token = Token::next(&mut self.lexer);
        text
    }

    pub(super) fn text(&self) -> &'a str {
        self.lexer.slice()
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.lexer.span()
    }

    pub(super) fn start(&self) -> usize {
        self.span().start
    }

    /// From `start` to the end of the last token passed.
    pub(super) fn since(&self, start: usize) -> Range<usize> {
        start..self.previous_end.max(start)
    }

    pub(super) fn written_since(&self, start: usize) -> Cow<'a, str> {
        on_one_line(&self.source[self.since(start)])
    }

    /// The token after the current one, and its text.
    pub(super) fn peek(&self) -> (Token, &'a str) {
        let mut lexer = self.lexer.clone();
        (Token::next(&mut lexer), lexer.slice())
    }

    /// The current keyword; empty at any other token.
    pub(super) fn word(&self) -> &'a str {
        if self.token == Token::Word { self.text() } else { "" }
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Parsed<T> {
        let text = self.text();
        match self.token {
            Token::End => fail(self.since(self.previous_end), format!("expected {what}, but the text ends")),
            Token::Invalid if text.contains('"') => fail(self.span(), "this string has no closing quote"),
            Token::Invalid if text.starts_with("/*") => fail(self.span(), "this comment has no end"),
            _ => {
                let shown: String = text.chars().take(40).collect();
                let shown = shown.replace(char::is_control, "\u{fffd}");
                fail(self.span(), format!("expected {what}, found `{shown}`"))
            }
        }
    }

    pub(super) fn eat(&mut self, token: Token) -> bool {
        let found = self.token == token;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word() == word && self.eat(Token::Word)
    }

    /// Passes the current keyword if `meaning` knows it.
    pub(super) fn eat_keyword<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let found = (self.token == Token::Word).then(|| meaning(self.text())).flatten()?;
        self.advance();
        Some(found)
    }

    pub(super) fn eat_one_of(&mut self, words: &[&str]) -> Option<Name> {
        self.eat_keyword(|word| words.contains(&word).then_some(word)).map(|word| self.intern(word))
    }

    pub(super) fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        self.eat_keyword(meaning).map_or_else(|| self.expected(what), Ok)
    }

    pub(super) fn one_of(&mut self, what: &str, words: &[&str]) -> Parsed<&'a str> {
        self.keyword(what, |word| words.contains(&word).then_some(word))
    }

    pub(super) fn expect(&mut self, token: Token) -> Parsed<&'a str> {
        if self.token == token { Ok(self.advance()) } else { self.expected(token.description()) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// Passes a comma, unless it leads to the metadata at the end of an instruction.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.token == Token::Comma && self.peek().0 != Token::MetadataName && self.eat(Token::Comma)
    }

    /// Passes a comma and `word`, or neither.
    pub(super) fn eat_clause(&mut self, word: &str) -> bool {
        self.token == Token::Comma
            && self.peek() == (Token::Word, word)
            && self.eat(Token::Comma)
            && self.eat_word(word)
    }

    pub(super) fn number<T: FromStr + TryFrom<u64>>(&mut self) -> Parsed<T> {
        let span = self.span();
        let digits = self.expect(Token::Int)?;
        let value = match digits.strip_prefix("u0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().and_then(|value| value.try_into().ok()),
            None => digits.parse().ok(),
        };
        value.map_or_else(|| fail(span, "this number is out of range"), Ok)
    }

    /// Passes a token such as `!7` or `#7`.
    pub(super) fn id(&mut self) -> Parsed<u32> {
        let span = self.span();
        self.advance()[1..].trim_start().parse().or_else(|_| fail(span, "this number is out of range"))
    }

    /// What stands between the quotes.
    pub(super) fn raw_string(&mut self) -> Parsed<&'a str> {
        self.expect(Token::String).map(|text| &text[1..text.len() - 1])
    }

    pub(super) fn string(&mut self) -> Parsed<Name> {
        self.raw_string().map(|text| self.intern(&decode(text)))
    }

    /// Passes a token that is a sigil and a name.
    pub(super) fn name(&mut self, token: Token) -> Parsed<Cow<'a, str>> {
        self.expect(token).map(|text| identifier(&text[1..]))
    }

    /// Items with commas between them, up to and including `close`.
    pub(super) fn list<T>(&mut self, close: Token, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(Token::Comma) {
                return self.expected(&format!("`,` or {}", close.description()));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Token::OpenParen)?;
        let value = inside(self)?;
        self.expect(Token::CloseParen)?;
        Ok(value)
    }

    /// Passes `(`, everything up to its partner, and that. `step` must pass the current token, which is neither.
    pub(super) fn balanced(&mut self, mut step: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(Token::OpenParen)?;
        let mut open = 1usize;
        while open > 0 {
            match self.token {
                Token::OpenParen => open += 1,
                Token::CloseParen => open -= 1,
                Token::End | Token::Invalid | Token::Equals => return self.expected("`)`"),
                _ => {
                    step(self)?;
                    continue;
                }
            }
            self.advance();
        }
        Ok(())
    }

    pub(super) fn skip_balanced(&mut self) -> Parsed<()> {
        self.balanced(|parser| {
            parser.advance();
            Ok(())
        })
    }

    /// Every recursion of the grammar passes through here.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return too_deep(self.span());
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }

    /// An optional `addrspace(...)`.
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        self.eat_word("addrspace").then(|| self.parenthesised(Self::space_number)).transpose()
    }

    pub(super) fn space_number(&mut self) -> Parsed<u32> {
        let span = self.span();
        if self.token == Token::String {
            let name = self.raw_string()?;
            let space = self.module.layout.named_space(name);
            return space.map_or_else(|| fail(span, "the data layout names no such address space"), Ok);
        }
        let space = self.number()?;
        if space < 1 << 24 { Ok(space) } else { fail(span, "an address space must be below 2^24") }
    }

    /// An optional `, align N`.
    pub(super) fn align_clause(&mut self) -> Parsed<Option<u64>> {
        self.eat_clause("align").then(|| self.number()).transpose()
    }
}

pub(super) fn too_deep<T>(span: Range<usize>) -> Parsed<T> {
    fail(span, format!("this nests more than {MAX_NESTING} levels deep"))
}
