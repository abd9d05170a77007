//! Constants.

use super::instruction::{write_head, write_operation_end};
use super::name::write_bytes;
use super::types::write_struct;
use super::{Printer, display_name, prefixed, separated};
use crate::{Constant, ConstantExpr, ConstantKind, FLOAT_PREFIXES, GlobalId, Opcode, Type};
use lockstep_bits::{Bits, FloatFormat};
use std::fmt::{self, Display, Formatter};

impl Printer<'_> {
    pub(super) fn global_name(&self, id: GlobalId) -> impl Display {
        fmt::from_fn(move |f| match self.global_numbers.get(&id) {
            Some(number) => write!(f, "@{number}"),
            None => write!(f, "@{}", display_name(&self.module.globals[id].name)),
        })
    }

    pub(super) fn typed_constant(&self, constant: &Constant) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", constant.ty, self.constant(constant)))
    }

    pub(super) fn constant(&self, constant: &Constant) -> impl Display {
        fmt::from_fn(move |f| self.write_constant(f, constant))
    }

    fn write_constant(&self, f: &mut Formatter<'_>, Constant { ty, kind }: &Constant) -> fmt::Result {
        match kind {
            ConstantKind::Bits(bits) => match ty {
                Type::Int(1) => bits.is_one().fmt(f),
                Type::Int(_) => bits.fmt(f),
                _ => write_float(f, ty, bits),
            },
            ConstantKind::Zero => f.write_str(if let Type::Ptr(_) = ty { "null" } else { "zeroinitializer" }),
            ConstantKind::Undef => f.write_str("undef"),
            ConstantKind::Poison => f.write_str("poison"),
            ConstantKind::Global(id) => self.global_name(*id).fmt(f),
            ConstantKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.typed_constant(member));
                match ty {
                    Type::Struct(structure) => write_struct(f, structure, members),
                    Type::Vector(_) => write!(f, "<{}>", separated(members, ", ")),
                    _ => write!(f, "[{}]", separated(members, ", ")),
                }
            }
            ConstantKind::Splat(lane) => write!(f, "splat ({})", self.typed_constant(lane)),
            ConstantKind::Bytes(bytes) => write_bytes(f, bytes),
            ConstantKind::Expr(expr) => self.write_expression(f, expr, ty),
            ConstantKind::Other(text) => self.write_with_block_addresses(f, text),
        }
    }

    /// The text may be a `blockaddress`, or have some inside. A quoted name in one may hold a parenthesis.
    fn write_with_block_addresses(&self, f: &mut Formatter<'_>, mut text: &str) -> fmt::Result {
        while let Some(start) = text.find("blockaddress(") {
            let (before, rest) = text.split_at(start);
            let mut quoted = false;
            let end = rest.find(|character| {
                quoted ^= character == '"';
                character == ')' && !quoted
            });
            let old = end.map_or(rest, |end| &rest[..=end]);
            write!(f, "{before}{}", self.block_addresses.get(old).map_or(old, String::as_str))?;
            text = &rest[old.len()..];
        }
        f.write_str(text)
    }

    fn write_expression(&self, f: &mut Formatter<'_>, expr: &ConstantExpr, ty: &Type) -> fmt::Result {
        write_head(f, &expr.opcode, expr.flags)?;
        // The older `inrange` on an index has no bounds, and LLVM 22 no way to say it.
        write!(f, "{} (", prefixed(" ", expr.in_range.as_ref().filter(|text| text.ends_with(')'))))?;
        if let Opcode::GetElementPtr(source) = &expr.opcode {
            write!(f, "{source}, ")?;
        }
        separated(expr.operands.iter().map(|operand| self.typed_constant(operand)), ", ").fmt(f)?;
        write_operation_end(f, &expr.opcode, ty)?;
        f.write_str(")")
    }
}

fn write_float(f: &mut Formatter<'_>, ty: &Type, bits: &Bits) -> fmt::Result {
    if let Some((prefix, _)) = FLOAT_PREFIXES.iter().find(|(_, format)| format == ty) {
        let digits = if bits.width() == 128 { bits.low_u128().rotate_left(64) } else { bits.low_u128() };
        return write!(f, "0x{prefix}{digits:0width$X}", width = bits.width() as usize / 4);
    }
    let double = if *ty == Type::Float(FloatFormat::Single) { widen(bits.low_u64() as u32) } else { bits.low_u64() };
    let decimal = format!("{:.6e}", f64::from_bits(double));
    match decimal.split_once('e').filter(|_| decimal.parse().map(f64::to_bits) == Ok(double)) {
        Some((digits, exponent)) => write!(f, "{digits}e{:+03}", exponent.parse::<i32>().map_err(|_| fmt::Error)?),
        None => write!(f, "0x{double:016X}"),
    }
}

/// A `float` is written as the equal `double`. The hardware's conversion would quiet a signalling NaN.
fn widen(single: u32) -> u64 {
    let value = f32::from_bits(single);
    if value.is_nan() {
        u64::from(single >> 31) << 63 | f64::INFINITY.to_bits() | u64::from(single & 0x7f_ffff) << 29
    } else {
        f64::from(value).to_bits()
    }
}
