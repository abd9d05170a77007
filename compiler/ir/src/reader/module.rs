//! The top level of a module.

use super::lexer::Token;
use super::{Parsed, Parser, fail};
use crate::{Module, Name, display_name};
use rustc_hash::FxHashSet;
use std::ops::Range;

impl Parser<'_> {
    pub(super) fn module(mut self) -> Parsed<Module> {
        let start = if self.source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let mut done = self.read_ahead(start)?.into_iter().peekable();
        let mut comdats = FxHashSet::default();
        self.seek(start);
        while self.token != Token::End {
            if let Some(extent) = done.next_if(|extent| extent.start == self.start()) {
                self.seek(extent.end);
                continue;
            }
            match self.token {
                Token::Global => self.variable_or_alias()?,
                Token::MetadataId => self.metadata_definition()?,
                Token::MetadataName => self.named_metadata()?,
                Token::Comdat => self.comdat(&mut comdats)?,
                Token::SummaryId => self.summary_entry()?,
                _ => self.keyword_entity()?,
            }
        }
        self.declare_intrinsics()?;
        if let Some((name, span)) = self.globals.comdat_uses.iter().find(|(name, _)| !comdats.contains(name)) {
            return fail(span.clone(), format!("the comdat `${}` is not defined", display_name(name)));
        }
        self.check_block_addresses()?;
        Ok(self.module)
    }

    /// Reads the data layout, the named types and the attribute groups, and notes the numbers of metadata.
    /// Returns the stretches of text that need no second reading, in order.
    fn read_ahead(&mut self, start: usize) -> Parsed<Vec<Range<usize>>> {
        let (mut types, mut groups, mut done) = (Vec::new(), Vec::new(), Vec::new());
        self.seek(start);
        while self.token != Token::End {
            let (token, start, text) = (self.token, self.start(), self.advance());
            match (token, self.token) {
                (Token::Local, Token::Equals) if self.eat(Token::Equals) && self.word() == "type" => types.push(start),
                (Token::MetadataId, Token::Equals) => self.metadata_ids.extend(text[1..].trim_start().parse::<u32>()),
                (Token::Word, Token::AttributeGroup) if text == "attributes" => groups.push(start),
                (Token::Word, Token::Word) if text == "target" && self.eat_word("datalayout") => {
                    self.expect(Token::Equals)?;
                    let span = self.span();
                    self.module.layout = self.string()?.parse().or_else(|message: String| fail(span, message))?;
                    done.push(self.since(start));
                }
                // An open string or comment swallows later definitions, which would then seem to be missing.
                (_, Token::Invalid) if self.text().contains(['"', '*']) => {
                    return self.expected("a definition");
                }
                _ => {}
            }
        }
        done.extend(self.named_types(&types)?);
        for start in groups {
            self.seek(start);
            self.attribute_group()?;
            done.push(self.since(start));
        }
        done.sort_by_key(|extent| extent.start);
        Ok(done)
    }

    fn keyword_entity(&mut self) -> Parsed<()> {
        match self.word() {
            "define" | "declare" => self.function()?,
            "uselistorder" | "uselistorder_bb" => self.use_list_order()?,
            _ if self.eat_word("source_filename") => self.module.source_filename = Some(self.assigned_string()?),
            _ if self.eat_word("target") => {
                self.one_of("`triple` or `datalayout`", &["triple"])?;
                self.module.triple = Some(self.assigned_string()?);
            }
            _ if self.eat_word("module") => {
                self.expect_word("asm")?;
                let line = self.string()?;
                self.module.assembly.push(line);
            }
            _ => return self.expected("a function, a global or another top-level definition"),
        }
        Ok(())
    }

    fn assigned_string(&mut self) -> Parsed<Name> {
        self.expect(Token::Equals)?;
        self.string()
    }

    fn comdat(&mut self, defined: &mut FxHashSet<Name>) -> Parsed<()> {
        let (span, name) = (self.span(), Name::from(self.name(Token::Comdat)?));
        self.expect(Token::Equals)?;
        self.expect_word("comdat")?;
        let Some(kind) = self.eat_one_of(&["any", "exactmatch", "largest", "nodeduplicate", "samesize"]) else {
            return self.expected("a selection kind such as `any`");
        };
        if !defined.insert(name.clone()) {
            return fail(span, format!("the comdat `${}` is defined twice", display_name(&name)));
        }
        self.module.comdats.push((name, kind));
        Ok(())
    }

    /// `^0 = kind: ...`. A summary describes the module and adds nothing to it, so it is dropped.
    fn summary_entry(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(Token::Equals)?;
        if !self.eat(Token::Label) {
            self.expect(Token::Word)?;
            self.expect(Token::Colon)?;
        }
        if self.eat(Token::Int) { Ok(()) } else { self.skip_balanced() }
    }

    /// The order of uses has no meaning, so it is dropped.
    pub(super) fn use_list_order(&mut self) -> Parsed<()> {
        if self.advance() == "uselistorder_bb" {
            self.use_global(None)?;
            self.expect(Token::Comma)?;
            self.expect(Token::Local)?;
        } else {
            let ty = self.value_type()?;
            if !self.eat(Token::Local) {
                self.constant(ty)?;
            }
        }
        self.expect(Token::Comma)?;
        self.expect(Token::OpenBrace)?;
        self.list(Token::CloseBrace, Self::number::<u32>).map(drop)
    }

    fn check_block_addresses(&mut self) -> Parsed<()> {
        let (mut functions, mut blocks) = (FxHashSet::default(), FxHashSet::default());
        for (id, block, span) in &self.globals.block_addresses {
            let global = &self.module.globals[*id];
            if functions.insert(id) {
                let all = global.function().and_then(|function| function.body.as_ref()).into_iter();
                blocks.extend(all.flat_map(|body| body.blocks.values()).map(|block| (id, block.name.as_ref())));
            }
            if !blocks.contains(&(id, Some(block))) {
                let message = format!("`@{}` has no block `%{}`", display_name(&global.name), display_name(block));
                return fail(span.clone(), message);
            }
        }
        functions.into_iter().for_each(|&id| self.module.globals[id].details.block_address_taken = true);
        Ok(())
    }
}
