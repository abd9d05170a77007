//! Concrete values as a person reads them.

use super::Concrete;
use crate::{Type, semantics::Lane};
use lockstep_bits::{Bits, Word};

/// With `whole_undef`, a lane that depends on undef is known to be wholly so. `show_pointer` is given a pointer's provenance and bits.
pub fn show_value(
    ty: &Type,
    lanes: &[Lane<Concrete>],
    whole_undef: bool,
    show_pointer: &dyn Fn(u64, &Bits) -> String,
) -> String {
    show(ty, &mut lanes.iter(), whole_undef, show_pointer)
}

fn show(
    ty: &Type,
    lanes: &mut std::slice::Iter<'_, Lane<Concrete>>,
    whole_undef: bool,
    show_pointer: &dyn Fn(u64, &Bits) -> String,
) -> String {
    if let Some(count) = ty.member_count() {
        let members = (0..count)
            .filter_map(|index| ty.member(index))
            .map(|member| show(member, lanes, whole_undef, show_pointer));
        let members = members.collect::<Vec<_>>().join(", ");
        return match ty {
            Type::Vector(_) => format!("<{members}>"),
            Type::Array(_) => format!("[{members}]"),
            _ => format!("{{ {members} }}"),
        };
    }
    let Some(lane) = lanes.next() else { return "void".into() };
    let bits = &lane.bits.value;
    let text = match ty {
        _ if lane.poison.value.is_one() => return "poison".into(),
        _ if whole_undef && lane.bits.known().is_none() => return "undef".into(),
        Type::Int(1) => bits.is_one().to_string(),
        Type::Ptr(_) => show_pointer(lane.provenance().value.low_u64(), bits),
        Type::Float(format) if bits.is_nan(*format).is_one() => format!("NaN (0x{bits:x})"),
        Type::Float(format) => format.to_decimal(bits),
        Type::X86Fp80 => format!("0xK{:0>20}", format!("{bits:x}").to_uppercase()),
        _ if bits.significant_bits() > 16 && bits.neg().significant_bits() > 16 => format!("{bits} (0x{bits:x})"),
        _ => bits.to_string(),
    };
    if lane.bits.known().is_some() { text } else { format!("{text} (from undef)") }
}
