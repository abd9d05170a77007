//! The definitions `%name = type ...`, which may refer to each other in any order.
//!
//! They are read with an opaque struct standing in for each name. That drops every reference behind a typed
//! pointer, so a cycle that is left when the stand-ins are replaced is a struct that contains itself.

use super::cursor::too_deep;
use super::lexer::Token;
use super::{MAX_NESTING, Parsed, Parser, fail};
use crate::{Name, StructType, Type, display_name};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

/// A type and how many levels it nests.
type Resolved = (Type, usize);

enum Definition {
    Written(StructType),
    Resolving,
    Resolved(Resolved),
}

fn opaque(name: &Name) -> StructType {
    StructType { name: Some(name.clone()), fields: Vec::new(), packed: false, opaque: true }
}

/// The types directly inside one that is not a named struct.
fn parts(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Array(array) => vec![&array.element],
        Type::Struct(structure) => structure.fields.iter().collect(),
        Type::Function(function) => function.params.iter().chain([&function.result]).collect(),
        _ => Vec::new(),
    }
}

/// Whether writing it out takes at most `budget` types; the budget is used up.
fn fits(ty: &Type, budget: &mut usize) -> bool {
    *budget -= if let Type::Other(text) = ty { text.len().div_ceil(16).min(*budget) } else { 1.min(*budget) };
    *budget > 0 && parts(ty).into_iter().all(|part| fits(part, budget))
}

impl Parser<'_> {
    /// Reads the definitions at `starts`, and returns the text that each takes up.
    pub(super) fn named_types(&mut self, starts: &[usize]) -> Parsed<Vec<Range<usize>>> {
        let mut names = Vec::new();
        for &start in starts {
            self.seek(start);
            let (span, name) = (self.span(), Name::from(self.name(Token::Local)?));
            if self.types.named.insert(name.clone(), Type::Struct(Arc::new(opaque(&name)))).is_some() {
                return fail(span, format!("the type `%{}` is defined twice", display_name(&name)));
            }
            names.push((name, span));
        }
        let (mut definitions, mut extents) = (FxHashMap::default(), Vec::new());
        self.types.first_uses = Some(FxHashMap::default());
        for (name, span) in &names {
            self.seek(span.end);
            self.expect(Token::Equals)?;
            self.expect_word("type")?;
            let ty = if self.eat_word("opaque") { Type::Struct(Arc::new(opaque(name))) } else { self.ty()? };
            match ty {
                Type::Struct(body) if body.name.as_ref().is_none_or(|written| written == name) => {
                    let body = StructType { name: Some(name.clone()), ..Arc::unwrap_or_clone(body) };
                    definitions.insert(name.clone(), Definition::Written(body));
                }
                _ if let Some(span) = self.types.first_uses.as_mut().and_then(|uses| uses.remove(name)) => {
                    return fail(
                        span,
                        format!("`%{}` is no struct, so it must be defined before use", display_name(name)),
                    );
                }
                // Any other name is a mere abbreviation, and those could double in size with each line.
                _ if fits(&ty, &mut { MAX_NESTING }) => drop(self.types.named.insert(name.clone(), ty)),
                _ => return fail(span.clone(), format!("this abbreviation stands for {MAX_NESTING} types or more")),
            }
            extents.push(self.since(span.start));
        }
        self.types.first_uses = None;
        for (name, span) in names {
            let written = self.types.named[&name].clone();
            let (ty, _) = self.resolve(&written, &mut definitions, &span, 0)?;
            self.module.named_types.push((name, ty));
        }
        self.types.named.extend(self.module.named_types.iter().cloned());
        Ok(extents)
    }

    fn resolve(
        &mut self,
        ty: &Type,
        definitions: &mut FxHashMap<Name, Definition>,
        span: &Range<usize>,
        depth: usize,
    ) -> Parsed<Resolved> {
        let mut height = 0;
        let mut inner = |parser: &mut Self, definitions: &mut _, types: Vec<&Type>| {
            let resolve_one = |ty| {
                let (ty, below) = parser.resolve(ty, definitions, span, depth + 1)?;
                height = height.max(below + 1);
                Ok(ty)
            };
            types.into_iter().map(resolve_one).collect::<Parsed<Vec<_>>>()
        };
        let resolved = match ty {
            _ if depth > MAX_NESTING => return too_deep(span.clone()),
            Type::Struct(structure) if let Some(name) = &structure.name => {
                let resolved = match definitions.insert(name.clone(), Definition::Resolving) {
                    Some(Definition::Resolved(resolved)) => resolved,
                    Some(Definition::Written(body)) => {
                        let fields = inner(self, definitions, body.fields.iter().collect())?;
                        (Type::Struct(Arc::new(StructType { fields, ..body })), height)
                    }
                    Some(Definition::Resolving) | None => {
                        return fail(span.clone(), format!("the type `{ty}` contains itself"));
                    }
                };
                definitions.insert(name.clone(), Definition::Resolved(resolved.clone()));
                height = resolved.1;
                resolved.0
            }
            _ => {
                let mut parts = inner(self, definitions, parts(ty))?;
                match ty {
                    Type::Struct(structure) => self.types.literal_struct(parts, structure.packed),
                    Type::Array(array) => self.types.array(parts.remove(0), array.len),
                    Type::Function(function) => Type::Function(self.types.function(
                        parts.remove(function.params.len()),
                        parts,
                        function.variadic,
                    )),
                    _ => ty.clone(),
                }
            }
        };
        if height > MAX_NESTING { too_deep(span.clone()) } else { Ok((resolved, height)) }
    }
}
