//! Whether the attributes of parameters, arguments and results fit their types.

use super::operation::can_bitcast;
use super::{Checked, Class, Verifier, check_align, holds_floats, require};
use crate::{Attribute, AttributeValue, Attributes, Subject, Type, attribute_rule};

impl Verifier<'_> {
    pub(super) fn signature_attributes<'a>(
        &mut self,
        (result, result_attributes): (&Type, &Attributes),
        params: impl Iterator<Item = (&'a Type, &'a Attributes)>,
    ) -> Checked {
        result_attributes.iter().try_for_each(|attribute| self.attribute(attribute, result, true))?;
        let mut returned = false;
        for (ty, attributes) in params {
            attributes.iter().try_for_each(|attribute| self.attribute(attribute, ty, false))?;
            if attributes.has("returned") {
                require!(!returned, "only one parameter can be `returned`");
                let vectors = [ty, result].iter().all(|ty| ty.vector_shape().is_some());
                let fits = ty == result || vectors && can_bitcast(ty, result);
                require!(fits, "a `returned` parameter has type `{ty}`, but the result has type `{result}`");
                returned = true;
            }
        }
        Ok(())
    }

    fn attribute(&mut self, attribute: &Attribute, ty: &Type, on_result: bool) -> Checked {
        let Attribute { name, value } = attribute;
        let Some(rule) = attribute_rule(name).filter(|_| !matches!(value, AttributeValue::String(_))) else {
            return Ok(());
        };
        let placed = rule.subject != Subject::Function && (rule.on_result || !on_result);
        require!(placed, "`{name}` does not apply to a {}", if on_result { "result" } else { "parameter" });
        let fits = match rule.subject {
            Subject::Function | Subject::Anything | Subject::Value => *ty != Type::Void || &**name != "noundef",
            Subject::Pointer => matches!(ty, Type::Ptr(_)),
            Subject::Pointers => Class::of(ty) == Some(Class::Pointer),
            Subject::Integer => matches!(ty, Type::Int(_)),
            Subject::Integers => Class::of(ty) == Some(Class::Integer),
            Subject::Floats => holds_floats(ty),
        };
        require!(fits, "`{name}` does not apply to the type `{ty}`");
        match (&**name, value) {
            ("align" | "alignstack", AttributeValue::Int(align)) => check_align(Some(*align))?,
            ("nofpclass", AttributeValue::Int(mask)) => {
                require!((1..1 << 10).contains(mask), "{mask} is no mask of float classes");
            }
            (_, AttributeValue::Int(bytes)) => {
                require!(*bytes > 0, "`{name}` needs a number above zero");
            }
            (_, AttributeValue::Range(low, high)) => {
                require!(*ty.scalar() == Type::Int(low.width()), "`{attribute}` does not apply to the type `{ty}`");
                require!(low != high || low.is_zero(), "the bounds of `{attribute}` must differ, unless both are 0");
            }
            ("byval" | "byref" | "inalloca" | "preallocated", AttributeValue::Type(pointee)) => {
                self.check_sized(pointee, "this attribute")
                    .map_err(|_| format!("the type of `{attribute}` has no size"))?;
            }
            _ => {}
        }
        Ok(())
    }
}
