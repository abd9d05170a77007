//! Attributes. A list is sorted by name, so equal sets are equal lists, and those spelled alike share their memory.

use super::lexer::Token;
use super::{Parsed, Parser, fail};
use crate::{Attribute, AttributeShape, AttributeValue, Attributes, Effect, MemoryEffects, Subject, Type};
use crate::{EFFECTS, FLOAT_CLASSES, attribute_rule, look_up};
use lockstep_bits::Word;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct AttributeTable<'a> {
    groups: FxHashMap<u32, Vec<Attribute>>,
    by_text: FxHashMap<(Position, &'a str), Attributes>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Position {
    /// A parameter, an argument or a result.
    Value,
    Function,
    Group,
}

/// What the function attributes that LLVM 16 replaced with `memory` allow.
fn old_memory_attribute(word: &str) -> Option<MemoryEffects> {
    let (none, all) = (MemoryEffects::uniform(Effect::empty()), Effect::all());
    Some(match word {
        "readnone" => none,
        "readonly" => MemoryEffects::uniform(Effect::READ),
        "writeonly" => MemoryEffects::uniform(Effect::WRITE),
        "argmemonly" => MemoryEffects { argument: all, ..none },
        "inaccessiblememonly" => MemoryEffects { inaccessible: all, ..none },
        "inaccessiblemem_or_argmemonly" => MemoryEffects { argument: all, inaccessible: all, ..none },
        _ => return None,
    })
}

fn intersect(mut a: MemoryEffects, mut b: MemoryEffects) -> MemoryEffects {
    a.other &= b.other;
    for ((_, a), (_, b)) in a.locations().into_iter().zip(b.locations()) {
        *a &= *b;
    }
    a
}

#[derive(Default)]
struct Written {
    attributes: SmallVec<[Attribute; 6]>,
    groups: SmallVec<[u32; 2]>,
}

impl<'a> Parser<'a> {
    /// `attributes #0 = { ... }`
    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        self.advance();
        let id = self.id()?;
        self.expect(Token::Equals)?;
        self.expect(Token::OpenBrace)?;
        let written = self.written_attributes(Position::Group)?;
        if !self.eat(Token::CloseBrace) {
            return self.expected("an attribute or `}`");
        }
        self.attributes.groups.entry(id).or_default().extend(written.attributes);
        Ok(())
    }

    pub(super) fn attributes(&mut self, position: Position) -> Parsed<Attributes> {
        if !matches!(self.token, Token::Word | Token::String | Token::AttributeGroup) {
            return Ok(Attributes::default());
        }
        let start = self.start();
        let Written { attributes, mut groups } = self.written_attributes(position)?;
        let key = (position, &self.source[self.since(start)]);
        let table = &mut self.attributes;
        let list = table.by_text.entry(key).or_insert_with(|| {
            let mut seen = FxHashSet::default();
            groups.retain(|id| seen.insert(*id));
            let grouped = groups.iter().filter_map(|id| table.groups.get(id)).flatten().cloned();
            Attributes::sorted(attributes.into_iter().chain(grouped))
        });
        Ok(list.clone())
    }

    fn written_attributes(&mut self, position: Position) -> Parsed<Written> {
        let mut written = Written::default();
        let mut old_memory = None;
        loop {
            if self.token == Token::AttributeGroup && position == Position::Function {
                written.groups.push(self.id()?);
            } else if position != Position::Value
                && let Some(effects) = self.eat_keyword(old_memory_attribute)
            {
                old_memory = Some(intersect(effects, old_memory.unwrap_or(effects)));
            } else if position != Position::Value && self.word() == "denormal_fpenv" {
                written.attributes.extend(self.denormal_modes()?);
            } else if let Some(attribute) = self.attribute(position)? {
                written.attributes.push(attribute);
            } else {
                break;
            }
        }
        if let Some(effects) = old_memory {
            written.attributes.push(Attribute { name: self.intern("memory"), value: AttributeValue::Memory(effects) });
        }
        Ok(written)
    }

    fn attribute(&mut self, position: Position) -> Parsed<Option<Attribute>> {
        if self.token == Token::String {
            let name = self.string()?;
            let value = self.eat(Token::Equals).then(|| self.string()).transpose()?;
            return Ok(Some(Attribute {
                name,
                value: AttributeValue::String(value.filter(|value| !value.is_empty())),
            }));
        }
        let (span, written) = (self.span(), self.word());
        let name = if written == "nocapture" { "captures" } else { written };
        let Some(rule) = self.eat_keyword(|_| attribute_rule(name)) else { return Ok(None) };
        if position != Position::Value
            && name != "align"
            && !matches!(rule.subject, Subject::Function | Subject::Anything)
        {
            return fail(span, format!("`{written}` does not apply to a function"));
        }
        let value = match rule.shape {
            AttributeShape::Bare => AttributeValue::None,
            AttributeShape::OptionalText if self.token != Token::OpenParen => AttributeValue::None,
            AttributeShape::Text | AttributeShape::OptionalText => self.attribute_text(Self::skip_balanced)?,
            AttributeShape::Captures if written == "nocapture" => AttributeValue::Text(self.intern("none")),
            AttributeShape::Captures => self.attribute_text(Self::captures)?,
            AttributeShape::ByteRanges => self.attribute_text(Self::byte_ranges)?,
            AttributeShape::Alignment | AttributeShape::Int
                if position == Position::Group && self.eat(Token::Equals) =>
            {
                AttributeValue::Int(self.number()?)
            }
            AttributeShape::Alignment if self.token != Token::OpenParen => AttributeValue::Int(self.number()?),
            AttributeShape::Alignment | AttributeShape::Int => AttributeValue::Int(self.parenthesised(Self::number)?),
            AttributeShape::FloatClasses => AttributeValue::Int(self.parenthesised(Self::float_classes)?),
            AttributeShape::Type => AttributeValue::Type(self.parenthesised(Self::ty)?),
            AttributeShape::Range => self.parenthesised(Self::range)?,
            AttributeShape::Memory => AttributeValue::Memory(self.memory_effects()?),
        };
        Ok(Some(Attribute { name: self.intern(name), value }))
    }

    /// LLVM 23's `denormal_fpenv(result|operand, float: result|operand)`, as the string attributes that it replaced.
    fn denormal_modes(&mut self) -> Parsed<Vec<Attribute>> {
        let mode = |parser: &mut Self| {
            parser.keyword("a way to treat subnormal numbers, such as `ieee`", |word| match word {
                "ieee" => Some("ieee"),
                "dynamic" => Some("dynamic"),
                "preservesign" => Some("preserve-sign"),
                "positivezero" => Some("positive-zero"),
                _ => None,
            })
        };
        let mut attributes = Vec::new();
        self.advance();
        self.one_or_more(|parser| {
            let name = if parser.eat_field("float")? { "denormal-fp-math-f32" } else { "denormal-fp-math" };
            let result = mode(parser)?;
            let operand = if parser.eat(Token::Bar) { mode(parser)? } else { result };
            let value = AttributeValue::String(Some(parser.intern(&format!("{result},{operand}"))));
            attributes.push(Attribute { name: parser.intern(name), value });
            Ok(())
        })?;
        Ok(attributes)
    }

    /// What stands in the parentheses that `pass` passes.
    fn attribute_text(&mut self, pass: fn(&mut Self) -> Parsed<()>) -> Parsed<AttributeValue> {
        let start = self.start();
        pass(self)?;
        let mut text = String::new();
        let mut lexer = logos::Lexer::new(&self.source[start + 1..self.previous_end - 1]);
        while let token = Token::next(&mut lexer)
            && token != Token::End
        {
            let is_punctuation = matches!(token, Token::Comma | Token::Colon | Token::OpenParen | Token::CloseParen);
            if !is_punctuation && text.ends_with(|last| !matches!(last, ' ' | '(')) {
                text.push(' ');
            }
            text += lexer.slice();
            if matches!(token, Token::Comma | Token::Colon | Token::Label) {
                text.push(' ');
            }
        }
        Ok(AttributeValue::Text(self.intern(&text)))
    }

    fn one_or_more(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(Token::OpenParen)?;
        if self.token == Token::CloseParen {
            return self.expected("at least one item");
        }
        self.list(Token::CloseParen, item).map(drop)
    }

    /// Passes `name:`, with or without a space before the colon.
    fn eat_field(&mut self, name: &str) -> Parsed<bool> {
        let found = self.text().trim_end_matches(':') == name;
        if found && self.advance() == name {
            self.expect(Token::Colon)?;
        }
        Ok(found)
    }

    fn captures(&mut self) -> Parsed<()> {
        self.one_or_more(|parser| {
            parser.eat_field("ret")?;
            let parts = ["none", "address", "address_is_null", "provenance", "read_provenance"];
            parser.one_of("a part of a pointer, such as `address`", &parts).map(drop)
        })
    }

    fn byte_ranges(&mut self) -> Parsed<()> {
        let mut previous_end = None;
        self.one_or_more(|parser| {
            let start = parser.start();
            parser.expect(Token::OpenParen)?;
            match parser.list(Token::CloseParen, Self::number::<i64>)?[..] {
                [low, high] if low < high && previous_end.replace(high) < Some(low) => Ok(()),
                _ => fail(parser.since(start), "ranges must be pairs of rising offsets, with a gap between them"),
            }
        })
    }

    fn float_classes(&mut self) -> Parsed<u64> {
        if self.token == Token::Int {
            return self.number();
        }
        let mut mask = 0;
        while mask == 0 || self.token != Token::CloseParen {
            mask |= self.keyword("a class of floats", |word| look_up(FLOAT_CLASSES, word))?;
        }
        Ok(mask)
    }

    fn range(&mut self) -> Parsed<AttributeValue> {
        let start = self.start();
        let Type::Int(width) = self.ty()? else { return fail(self.since(start), "a range must have an integer type") };
        let low = self.range_bound(width)?;
        self.expect(Token::Comma)?;
        Ok(AttributeValue::Range(low, self.range_bound(width)?))
    }

    fn range_bound(&mut self, width: u32) -> Parsed<lockstep_bits::Bits> {
        let span = self.span();
        let digits = self.expect(Token::Int)?;
        let exact = super::literal::integer(digits, width.max(4 * digits.len().min(1 << 24) as u32) + 1);
        let needed = if exact.is_negative() { exact.not().significant_bits() + 1 } else { exact.significant_bits() };
        if needed > width {
            fail(span, format!("this bound does not fit in `i{width}`"))
        } else {
            Ok(exact.resize(width))
        }
    }

    fn memory_effects(&mut self) -> Parsed<MemoryEffects> {
        let mut effects = MemoryEffects::uniform(Effect::empty());
        let mut first = true;
        let effect =
            |parser: &mut Self| parser.keyword("`none`, `read`, `write` or `readwrite`", |word| look_up(EFFECTS, word));
        self.one_or_more(|parser| {
            let may_be_default = std::mem::take(&mut first) && parser.token != Token::Label;
            for (location, slot) in effects.locations() {
                if parser.eat_field(location)? {
                    return effect(parser).map(|effect| *slot = effect);
                }
            }
            if parser.eat_field("target_mem")? {
                return effect(parser).map(|effect| effects.target = [effect; 2]);
            } else if !may_be_default {
                return parser.expected("a kind of memory, such as `argmem:`");
            }
            effect(parser).map(|effect| effects = MemoryEffects::uniform(effect))
        })?;
        Ok(effects)
    }
}
