//! From a file to rules: lines, their `for` clauses, and the forms that families and optional flags stand for.

use crate::{
    Dialect, Operation, Rule, TypeVariable,
    lexer::{Class, Token, tokens},
    operation::named_flags,
    parser::{Form, parse},
};
use lockstep_bits::FloatFormat;
use lockstep_ir::{Flags, Type};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::LazyLock};

const MAX_LINE_TOKENS: usize = 1000;
const MAX_FORMS: usize = 1000;
/// Over all the forms of a line. Reading may have to try each, to find one that is well typed.
const MAX_LINE_TYPINGS: usize = 1_000_000;
const MAX_RULE_WIDTH: u32 = 256;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct RuleError {
    /// In bytes of the file.
    pub span: Range<usize>,
    pub message: String,
}

impl RuleError {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

/// For each member, what each of the family's names stands for.
type Family<'a> = Vec<Vec<(&'a str, &'a str)>>;

/// The operations that a file may name, and its dialect if it has one.
pub(crate) struct Language {
    pub operations: FxHashMap<String, Operation>,
    dialect: Option<Dialect>,
}

/// The text of a rule, with the types that are declared above it.
pub(crate) struct Line<'a> {
    pub text: &'a str,
    span: Range<usize>,
    types: Vec<TypeVariable>,
}

pub fn read(text: &str) -> Result<Vec<Rule>, RuleError> {
    static PLAIN: LazyLock<Language> = LazyLock::new(|| Language::new(None));
    PLAIN.read(text)
}

/// Reads a back end's rules. A line that is declared for none of the dialect's widths is left out.
pub fn read_in(text: &str, dialect: &Dialect) -> Result<Vec<Rule>, RuleError> {
    Language::new(Some(dialect.clone())).read(text)
}

impl Language {
    pub fn new(dialect: Option<Dialect>) -> Self {
        Self {
            operations: dialect.as_ref().map_or_else(|| Operation::all().into_iter().collect(), Dialect::operations),
            dialect,
        }
    }

    fn read(&self, text: &str) -> Result<Vec<Rule>, RuleError> {
        let mut rules = Vec::new();
        for_each_line(text, |line| read_line(&line, self, &mut rules))?;
        Ok(rules)
    }
}

pub(crate) fn for_each_line<'a>(
    text: &'a str,
    mut visit: impl FnMut(Line<'a>) -> Result<(), RuleError>,
) -> Result<(), RuleError> {
    let (mut defaults, mut next) = (Vec::new(), 0);
    for whole in text.split_inclusive(['\n', '\r']) {
        let code = whole.split('#').next().unwrap_or_default().trim_end();
        let line = code.trim_start_matches([' ', '\t', '\u{feff}']);
        let span = next + code.len() - line.len()..next + code.len();
        next += whole.len();
        if let Some(clauses) = line.strip_prefix("for ") {
            defaults.clear();
            if !declare(&tokens(clauses, span.start + 4)?, &span, &mut defaults)?.is_empty() {
                return Err(RuleError::new(span, "a line of its own declares only types; put a family after its rule"));
            }
        } else if !line.is_empty() {
            visit(Line { text: line, span, types: defaults.clone() })?;
        }
    }
    Ok(())
}

pub(crate) fn read_line(line: &Line<'_>, language: &Language, rules: &mut Vec<Rule>) -> Result<(), RuleError> {
    let (operations, dialect) = (&language.operations, language.dialect.as_ref());
    let (line, span, mut types) = (line.text, line.span.clone(), line.types.clone());
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-!".contains(c));
    let Some((name, rest)) = line.split_once(':').filter(|(name, _)| is_name(name.trim_end())) else {
        return Err(RuleError::new(span, "a rule is one line that starts with its name, as in `sub.zero: x - 0 => x`"));
    };
    let all = tokens(rest, span.start + name.len() + 1)?;
    if all.len() > MAX_LINE_TOKENS {
        return Err(RuleError::new(span, format!("a rule has at most {MAX_LINE_TOKENS} tokens")));
    }
    let (body, families) = match all.iter().position(|token| token.text == "for") {
        Some(position) => (&all[..position], declare(&all[position + 1..], &span, &mut types)?),
        None => (&all[..], Vec::new()),
    };
    if dialect.is_some_and(|dialect| !dialect.restrict(&mut types)) {
        return Ok(());
    }
    let is_optional =
        |name: &str| body.iter().any(|token| token.text.split('.').any(|part| part.strip_suffix('?') == Some(name)));
    let optional: Vec<_> =
        named_flags().filter(|(name, _)| rest.contains('?') && is_optional(name)).map(|(_, flag)| flag).collect();
    let members = families.iter().try_fold(1usize, |count, family| count.checked_mul(family.len()));
    let Some(members) = members.filter(|count| count.saturating_mul(1 << optional.len()) <= MAX_FORMS) else {
        return Err(RuleError::new(span, format!("a rule has at most {MAX_FORMS} forms")));
    };
    let mut typings = 0;
    for mut member in 0..members {
        let mut meanings = Vec::new();
        for family in families.iter().rev() {
            meanings.extend(&family[member % family.len()]);
            member /= family.len();
        }
        // The form with the most flags comes first, so that it is tried first.
        for chosen in (0..1u32 << optional.len()).rev() {
            let kept = optional
                .iter()
                .enumerate()
                .filter(|(bit, _)| chosen >> bit & 1 == 1)
                .map(|(_, flag)| *flag)
                .collect::<Flags>();
            let form = Form {
                name: name.trim_end(),
                span: span.clone(),
                operations,
                dialect,
                types: &types,
                meanings: &meanings,
                kept,
            };
            let Some(rule) = parse(body, &form)? else { continue };
            typings += rule.combination_count();
            if typings > MAX_LINE_TYPINGS {
                let message =
                    format!("the forms of a rule have at most {MAX_LINE_TYPINGS} combinations of types in all");
                return Err(RuleError::new(span, message));
            }
            rules.extend(Some(rule).filter(|rule| dialect.is_none_or(|dialect| dialect.allows(rule))));
        }
    }
    Ok(())
}

/// Reads `W in 1..64 128; op/ID in add/0 mul/1`. Types go into `types`.
fn declare<'a>(
    clauses: &[Token<'a>],
    line: &Range<usize>,
    types: &mut Vec<TypeVariable>,
) -> Result<Vec<Family<'a>>, RuleError> {
    let mut families = Vec::new();
    for clause in clauses.split(|token| token.text == ";") {
        let span = clause
            .first()
            .zip(clause.last())
            .map_or(line.end..line.end, |(first, last)| first.span.start..last.span.end);
        let position = clause
            .iter()
            .position(|token| token.text == "in")
            .filter(|&position| position > 0 && position + 1 < clause.len());
        let position = position.ok_or_else(|| {
            RuleError::new(span.clone(), "expected a declaration such as `W in 1..64 128` or `op in add sub`")
        })?;
        let names: Vec<_> =
            clause[..position].iter().filter(|token| token.text != "/").map(|token| token.text).collect();
        let items: Vec<_> = clause[position + 1..].iter().filter(|token| !matches!(token.text, "," | "/")).collect();
        if let [name] = names[..]
            && name.starts_with(|c: char| c.is_ascii_uppercase())
        {
            if items.is_empty() {
                return Err(RuleError::new(span, format!("`{name}` needs at least one type")));
            }
            types.retain(|variable| *variable.name != *name);
            types.push(TypeVariable { name: name.into(), choices: choices(&items)?.into() });
            continue;
        }
        let mut words = Vec::new();
        for (index, item) in items.iter().enumerate().filter(|(_, item)| item.text != "-") {
            let negative = index > 0 && items[index - 1].text == "-";
            words.push(match item.text {
                "1" if negative => "-1",
                _ if negative || item.class == Class::Sign => {
                    return Err(RuleError::new(
                        item.span.clone(),
                        "expected an operation, a name, a number from 0 up, or -1",
                    ));
                }
                text => text,
            });
        }
        if names.is_empty() || words.is_empty() || words.len() % names.len() != 0 {
            return Err(RuleError::new(span, format!("each member of this family needs {} parts", names.len().max(1))));
        }
        families.push(
            words
                .chunks(names.len())
                .map(|member| names.iter().copied().zip(member.iter().copied()).collect())
                .collect(),
        );
    }
    Ok(families)
}

fn choices(mut items: &[&Token<'_>]) -> Result<Vec<Type>, RuleError> {
    let width = |token: &Token<'_>| {
        let width = token.text.parse().ok().filter(|width| (1..=MAX_RULE_WIDTH).contains(width));
        width.ok_or_else(|| {
            RuleError::new(token.span.clone(), format!("expected a width from 1 to {MAX_RULE_WIDTH}, or a float type"))
        })
    };
    let mut types = Vec::new();
    while let [first, rest @ ..] = items {
        items = rest;
        match (named_type(first.text), rest) {
            (Some(float @ Type::Float(_)), _) => types.push(float),
            (_, [dots, last, rest @ ..]) if dots.text == ".." => {
                if width(first)? > width(last)? {
                    return Err(RuleError::new(first.span.start..last.span.end, "this range is empty"));
                }
                types.extend((width(first)?..=width(last)?).map(Type::Int));
                items = rest;
            }
            _ => types.push(Type::Int(width(first)?)),
        }
    }
    Ok(types)
}

pub(crate) fn named_type(name: &str) -> Option<Type> {
    Some(match name {
        "half" => Type::Float(FloatFormat::Half),
        "bfloat" => Type::Float(FloatFormat::BFloat),
        "float" => Type::Float(FloatFormat::Single),
        "double" => Type::Float(FloatFormat::Double),
        "ptr" => Type::Ptr(0),
        _ => Type::Int(name.strip_prefix('i')?.parse().ok().filter(|width| (1..=MAX_RULE_WIDTH).contains(width))?),
    })
}
