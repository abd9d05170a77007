//! What the values and blocks of a function are called.

use super::{display_name, is_number};
use crate::{Block, Body, Name, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use std::fmt::{self, Display, Formatter};

impl Body {
    /// The name of a value with its sigil, as the text has it. One that a pass left nameless is `%value7`.
    pub fn display_value(&self, value: Value) -> impl Display {
        written_name(&self.values[value].name, value)
    }

    /// As [`Body::display_value`].
    pub fn display_block(&self, block: Block) -> impl Display {
        written_name(&self.blocks[block].name, block)
    }
}

fn written_name(name: &Option<Name>, fallback: impl Display) -> impl Display {
    fmt::from_fn(move |f| match name {
        Some(name) => write!(f, "%{}", display_name(name)),
        None => write!(f, "%{fallback}"),
    })
}

#[derive(Clone, Copy, Default)]
pub(super) enum Label<'a> {
    /// It is no longer in the function.
    #[default]
    Removed,
    Named(&'a str),
    Numbered(u32),
}

impl Display for Label<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Label::Removed => f.write_str("removed"),
            Label::Named(name) => display_name(name).fmt(f),
            Label::Numbered(number) => number.fmt(f),
        }
    }
}

pub(super) struct Locals<'a> {
    pub body: &'a Body,
    /// Whether the body's function is variadic.
    pub variadic: bool,
    renumbered: bool,
    values: SecondaryMap<Value, Label<'a>>,
    pub blocks: SecondaryMap<Block, Label<'a>>,
}

impl<'a> Locals<'a> {
    pub fn as_written(body: &'a Body) -> Self {
        Self { body, variadic: false, renumbered: false, values: SecondaryMap::new(), blocks: SecondaryMap::new() }
    }

    /// Numbers whatever has no name, a number for a name, or a name that is already taken.
    pub fn renumbered(body: &'a Body, variadic: bool) -> Self {
        let (mut taken, mut count) = (FxHashSet::default(), 0);
        let mut label = |name: &'a Option<Name>| match name.as_deref() {
            Some(name) if !name.is_empty() && !is_number(name) && taken.insert(name) => Label::Named(name),
            _ => {
                count += 1;
                Label::Numbered(count - 1)
            }
        };
        let mut locals = Self { variadic, renumbered: true, ..Self::as_written(body) };
        for &param in &body.params {
            locals.values[param] = label(&body.values[param].name);
        }
        for &block in &body.order {
            locals.blocks[block] = label(&body.blocks[block].name);
            for &value in body.blocks[block].instructions.iter().filter(|&&value| body.values[value].ty != Type::Void) {
                locals.values[value] = label(&body.values[value].name);
            }
        }
        locals
    }

    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.values[value] {
            _ if !self.renumbered => self.body.display_value(value).fmt(f),
            // Only debug information may still mention it.
            Label::Removed => f.write_str("poison"),
            label => write!(f, "%{label}"),
        })
    }

    pub fn block(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| match self.renumbered {
            true => write!(f, "%{}", self.blocks[block]),
            false => self.body.display_block(block).fmt(f),
        })
    }
}
