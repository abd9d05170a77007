//! Attributes of functions, parameters, results and calls. Groups such as `#0` are resolved when reading.

use crate::{Name, Type};
use lockstep_bits::Bits;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub Arc<[Attribute]>);

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub value: AttributeValue,
}

/// Older spellings are read as LLVM 22's: `nocapture` is `captures(none)`, and a function's `readonly` is
/// `memory(read)`.
#[derive(Clone, Debug, PartialEq)]
pub enum AttributeValue {
    /// `noundef`
    None,
    /// `align 8`, `dereferenceable(8)`; for `nofpclass`, the mask of `llvm.is.fpclass`.
    Int(u64),
    /// `byval(T)`
    Type(Type),
    /// `range(iN low, high)`
    Range(Bits, Bits),
    Memory(MemoryEffects),
    /// What stands between the parentheses of any other, with one space after each comma and colon.
    Text(Name),
    /// `"name"` or `"name"="value"`
    String(Option<Name>),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Effect: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// `memory(...)`: what may happen to each kind of location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub argument: Effect,
    pub inaccessible: Effect,
    pub errno: Effect,
    pub target: [Effect; 2],
    pub other: Effect,
}

impl MemoryEffects {
    pub const fn uniform(effect: Effect) -> Self {
        Self { argument: effect, inaccessible: effect, errno: effect, target: [effect; 2], other: effect }
    }

    /// What both allow.
    pub fn within(self, other: Self) -> Self {
        Self {
            argument: self.argument & other.argument,
            inaccessible: self.inaccessible & other.inaccessible,
            errno: self.errno & other.errno,
            target: [0, 1].map(|index| self.target[index] & other.target[index]),
            other: self.other & other.other,
        }
    }

    /// What may happen to any location.
    pub fn anywhere(self) -> Effect {
        self.argument | self.inaccessible | self.errno | self.target[0] | self.target[1] | self.other
    }
}

impl Attributes {
    /// In the one order that makes equal sets equal lists. Of two with one name the later counts.
    pub(crate) fn sorted(attributes: impl DoubleEndedIterator<Item = Attribute>) -> Self {
        let mut all: Vec<_> = attributes.rev().collect();
        let key =
            |attribute: &Attribute| (matches!(attribute.value, AttributeValue::String(_)), attribute.name.clone());
        all.sort_by_key(key);
        all.dedup_by_key(|attribute| key(attribute));
        Self(all.into())
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.0.iter()
    }

    /// The value of a keyword attribute. A string attribute of that name does not count.
    pub fn get(&self, name: &str) -> Option<&AttributeValue> {
        self.iter().find(|a| &*a.name == name && !matches!(a.value, AttributeValue::String(_))).map(|a| &a.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn int(&self, name: &str) -> Option<u64> {
        match self.get(name) {
            Some(AttributeValue::Int(value)) => Some(*value),
            _ => None,
        }
    }

    /// What stands between an attribute's parentheses, or the value of a string attribute.
    pub fn text(&self, name: &str) -> Option<&str> {
        match &self.iter().find(|attribute| &*attribute.name == name)?.value {
            AttributeValue::Text(text) | AttributeValue::String(Some(text)) => Some(text),
            _ => None,
        }
    }

    pub fn memory(&self) -> MemoryEffects {
        match self.get("memory") {
            Some(AttributeValue::Memory(effects)) => *effects,
            _ => MemoryEffects::uniform(Effect::all()),
        }
    }
}
