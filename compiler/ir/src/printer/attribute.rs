//! Attributes.

use super::{name::quoted, separated};
use crate::{Attribute, AttributeShape, AttributeValue, EFFECTS, Effect, FLOAT_CLASSES, MemoryEffects};
use crate::{attribute_rule, spell};
use std::fmt::{self, Display, Formatter};

impl Display for Attribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match &self.value {
            AttributeValue::None => f.write_str(name),
            AttributeValue::Int(value) => match attribute_rule(name).map(|rule| rule.shape) {
                Some(AttributeShape::Alignment) => write!(f, "{name} {value}"),
                Some(AttributeShape::FloatClasses) => {
                    let classes: Vec<_> = spell(FLOAT_CLASSES, *value, |mask| mask).collect();
                    write!(f, "{name}({})", separated(&classes, " "))
                }
                _ => write!(f, "{name}({value})"),
            },
            AttributeValue::Type(ty) => write!(f, "{name}({ty})"),
            AttributeValue::Range(low, high) => write!(f, "{name}(i{} {low}, {high})", low.width()),
            AttributeValue::Memory(effects) => write!(f, "{name}({})", memory(*effects)),
            AttributeValue::Text(text) => write!(f, "{name}({text})"),
            AttributeValue::String(None) => quoted(name).fmt(f),
            AttributeValue::String(Some(value)) => write!(f, "{}={}", quoted(name), quoted(value)),
        }
    }
}

fn memory(mut effects: MemoryEffects) -> String {
    let keyword = |effect: Effect| EFFECTS[usize::from(effect.bits())].0;
    let other = effects.other;
    let exceptions = effects.locations().into_iter().filter(|(_, effect)| **effect != other);
    let mut parts: Vec<_> = exceptions.map(|(location, effect)| format!("{location}: {}", keyword(*effect))).collect();
    if parts.is_empty() || !other.is_empty() {
        parts.insert(0, keyword(other).into());
    }
    parts.join(", ")
}
