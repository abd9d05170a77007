//! Function attributes such as `"no-nans-fp-math"`, read as the fast-math flag of that name on all arithmetic.
//!
//! The Language Reference gives them no meaning, so that can prove but not refute.

use crate::{Subject, Verdict};
use lockstep_ir::{Attribute, AttributeValue, Attributes, Flags, Function, Opcode};

fn flag(attribute: &Attribute) -> Option<Flags> {
    let is_set = matches!(&attribute.value, AttributeValue::String(Some(value)) if &**value == "true");
    let flag = match &*attribute.name {
        "no-nans-fp-math" => Flags::NNAN,
        "no-infs-fp-math" => Flags::NINF,
        "no-signed-zeros-fp-math" => Flags::NSZ,
        "approx-func-fp-math" | "unsafe-fp-math" => Flags::AFN,
        _ => return None,
    };
    is_set.then_some(flag)
}

/// `None` if it has no such attribute, or no floats.
fn with_flags(Subject { module, function, .. }: Subject<'_>) -> Option<Function> {
    let flags = function.attributes.iter().filter_map(flag).reduce(|all, next| all | next)?;
    let body = function.body.as_ref()?;
    let mut types =
        body.instructions().flat_map(|(_, it)| it.operands.iter().map(|it| body.type_of(it)).chain([&it.ty]));
    types.find(|ty| ty.scalar().is_floating_point())?;
    let attributes = Attributes(function.attributes.iter().filter(|it| flag(it).is_none()).cloned().collect());
    let mut copy = Function { attributes, ..function.clone() };
    for instruction in copy.body.as_mut()?.values.values_mut() {
        let is_arithmetic = matches!(instruction.opcode, Opcode::FloatBinary(_) | Opcode::FCmp(_))
            || instruction.ty.scalar().is_floating_point() && module.called_intrinsic(instruction).is_some();
        instruction.flags |= if is_arithmetic { flags } else { Flags::empty() };
    }
    Some(copy)
}

pub(crate) fn check_with_flags(sides: [Subject<'_>; 2], check: &mut dyn FnMut([Subject<'_>; 2]) -> Verdict) -> Verdict {
    let copies = sides.map(with_flags);
    match check([sides[0].or_copy(&copies[0]), sides[1].or_copy(&copies[1])]) {
        Verdict::Refuted(_) if copies.iter().any(Option::is_some) => Verdict::Unknown(
            "the sides may differ, but what their \"*-fp-math\" attributes allow is not settled".into(),
        ),
        verdict => verdict,
    }
}
