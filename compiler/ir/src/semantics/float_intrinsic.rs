//! The intrinsics whose first operand is a float.

use super::{
    Lane, Lanes, Machine, Semantics,
    float::{self, NanRule},
    instruction::across,
};
use crate::{Flags, FloatBinaryOp, Type};
use lockstep_bits::{
    Bits, FloatFormat, FloatOp, Rounding, Word,
    soft::{self, Number},
};
use smallvec::smallvec;

/// What these compute is up to the target's library, but it is the same in every call.
const TRANSCENDENTAL: [&str; 15] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10",
];

type PerLane<'a, S, W> = dyn Fn(&mut S, &[Lane<W>]) -> Option<Lane<W>> + 'a;

/// Whether it is the maximum, and what it makes of a NaN.
fn extremum(name: &str) -> Option<(bool, NanRule)> {
    let rule = match name {
        "minnum" | "maxnum" | "fmin" | "fmax" => NanRule::IgnoreQuiet,
        "minimum" | "maximum" | "fminimum" | "fmaximum" => NanRule::Propagate,
        "minimumnum" | "maximumnum" => NanRule::Ignore,
        _ => return None,
    };
    Some((name.contains("max"), rule))
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn float_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        arguments: &[Lanes<M::Word>],
    ) -> Option<Lanes<M::Word>> {
        let (first, &Type::Float(format)) = (types[0], types[0].scalar()) else { return None };
        if let Some(operation) = name.trim_start_matches("experimental.").strip_prefix("vector.reduce.") {
            let fits = types.iter().all(|other| other.scalar() == ty);
            return Some(smallvec![self.float_reduction(operation, flags, format, arguments).filter(|_| fits)?]);
        }
        let mut each =
            |compute: &PerLane<'_, Self, M::Word>| across(arguments, |lanes| compute(self, lanes).ok_or(())).ok();
        match (name, types, ty.scalar()) {
            (_, _, Type::Float(_)) if types.iter().all(|&other| other == ty) => {
                each(&|this, lanes| this.uniform_float_intrinsic(name, flags, format, lanes))
            }
            ("is.fpclass", [_, Type::Int(32)], Type::Int(1)) => each(&|_, x| {
                Some(Lane::new(float::in_class(&x[0].bits, format, x[1].bits.known()?.low_u64()), x[0].poison.clone()))
            }),
            ("fptosi.sat" | "fptoui.sat", [_], &Type::Int(width)) => each(&|_, x| {
                Some(Lane::new(saturated(&x[0].bits, format, name == "fptosi.sat", width), x[0].poison.clone()))
            }),
            ("lround" | "llround", [_], &Type::Int(width)) => {
                each(&|this, x| Some(this.rounded_integer(&x[0], flags, format, Rounding::NearestAway, width)))
            }
            ("lrint" | "llrint", [_], &Type::Int(width)) => {
                each(&|this, x| Some(this.rounded_integer(&x[0], flags, format, Rounding::NearestEven, width)))
            }
            ("ldexp" | "powi", [_, power], _) if first == ty && matches!(power.scalar(), Type::Int(_)) => {
                each(&|this, x| {
                    let mut result = match name {
                        "ldexp" => this.float_math(flags, format, format, &x[..1], |_, float| {
                            soft::scale(&float[0], &x[1].bits, format, &Rounding::NearestEven.word(&float[0]))
                        }),
                        _ => this.transcendental(name, flags, format, &x[..1], Some(&x[1].bits))?,
                    };
                    result.poison_if(&x[1].poison);
                    Some(result)
                })
            }
            (_, [_], Type::Struct(pair)) if pair.fields.len() == 2 && pair.fields[0] == *first => {
                let part =
                    |index: usize, this: &mut Self, x: &[Lane<M::Word>]| match (name, pair.fields[index].scalar()) {
                        ("frexp", &Type::Int(width)) => Some(this.frexp_exponent(&x[0], format, width)),
                        ("frexp", _) if index == 0 => {
                            Some(this.float_math(flags, format, format, x, |_, x| frexp_fraction(&x[0], format)))
                        }
                        _ if pair.fields[1] != *first => None,
                        ("modf", _) if index == 0 => {
                            Some(this.float_math(flags, format, format, x, |_, x| fractional_part(&x[0], format)))
                        }
                        ("modf", _) => this.uniform_float_intrinsic("trunc", flags, format, x),
                        ("sincos", _) => this.transcendental(["sin", "cos"][index], flags, format, x, None),
                        _ => None,
                    };
                let mut lanes = each(&|this, x| part(0, this, x))?;
                lanes.extend(each(&|this, x| part(1, this, x))?);
                Some(lanes)
            }
            _ => None,
        }
    }

    /// Intrinsics whose operands and result all have one type.
    fn uniform_float_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        format: FloatFormat,
        lanes: &[Lane<M::Word>],
    ) -> Option<Lane<M::Word>> {
        let round = |rounding| FloatOp::RoundToIntegral(format, rounding);
        let op = match (name, lanes.len()) {
            ("fabs", 1) => {
                return Some(self.float_bitwise(flags, format, lanes, |x| x[0].truth(false).concat(&x[0].magnitude())));
            }
            ("copysign", 2) => {
                return Some(self.float_bitwise(flags, format, lanes, |x| x[1].sign().concat(&x[0].magnitude())));
            }
            ("arithmetic.fence", 1) => return Some(self.flagged(flags, format, &lanes[0])),
            ("canonicalize", 1) => {
                let result = self.float_math(flags, format, format, lanes, |_, x| x[0].clone());
                return Some(float::quieted(&result, format));
            }
            ("fmuladd", 3) => return Some(self.maybe_fused(flags, format, lanes)),
            ("pow", 2) if flags.contains(Flags::AFN) => return self.approximate_power(flags, format, lanes),
            ("pow" | "atan2", 2) => return self.transcendental(name, flags, format, lanes, None),
            (_, 1) if TRANSCENDENTAL.contains(&name) => return self.transcendental(name, flags, format, lanes, None),
            (_, 2) if name.starts_with('m') => {
                return extremum(name).map(|(maximum, rule)| self.float_extremum(maximum, rule, flags, format, lanes));
            }
            ("fma", 3) => FloatOp::MulAdd(format),
            ("sqrt", 1) => FloatOp::Sqrt(format),
            ("floor", 1) => round(Rounding::Down),
            ("ceil", 1) => round(Rounding::Up),
            ("trunc", 1) => round(Rounding::TowardZero),
            ("round", 1) => round(Rounding::NearestAway),
            ("roundeven" | "rint" | "nearbyint", 1) => round(Rounding::NearestEven),
            _ => return None,
        };
        Some(self.float_primitive(op, flags, lanes))
    }

    fn float_reduction(
        &mut self,
        operation: &str,
        flags: Flags,
        format: FloatFormat,
        arguments: &[Lanes<M::Word>],
    ) -> Option<Lane<M::Word>> {
        match (operation, arguments) {
            ("fadd" | "fmul", [start, lanes]) if start.len() == 1 => {
                let op = if operation == "fadd" { FloatBinaryOp::FAdd } else { FloatBinaryOp::FMul };
                let step = |all, lane: &Lane<M::Word>| self.float_binary(op, flags, format, &[all, lane.clone()]);
                Some(lanes.iter().fold(start[0].clone(), step))
            }
            (_, [lanes]) if operation.starts_with('f') => {
                extremum(operation).map(|(maximum, rule)| self.float_extremum(maximum, rule, flags, format, lanes))
            }
            _ => None,
        }
    }

    fn transcendental(
        &mut self,
        name: &str,
        flags: Flags,
        format: FloatFormat,
        floats: &[Lane<M::Word>],
        integer: Option<&M::Word>,
    ) -> Option<Lane<M::Word>> {
        let (mut inputs, poison) = self.flagged_inputs(flags, format, floats);
        inputs.extend(integer.cloned());
        let result = self.machine.uninterpreted(&format!("{name} {format:?}"), format.width(), &inputs).ok()?;
        self.machine.inexact(&format!("what @llvm.{name} computes is not modelled"));
        Some(self.float_result(flags, format, format, floats, Lane::new(result, poison)))
    }

    /// `afn` allows `powi` for a whole exponent.
    fn approximate_power(&mut self, flags: Flags, from: FloatFormat, lanes: &[Lane<M::Word>]) -> Option<Lane<M::Word>> {
        let (exact, exponent) = (self.transcendental("pow", flags, from, lanes, None)?, &lanes[1]);
        let checked = M::Word::float(FloatOp::ToInt { signed: true, from, width: 32 }, &[&exponent.bits]);
        let whole = M::Word::float(FloatOp::RoundToIntegral(from, Rounding::TowardZero), &[&exponent.bits]);
        let mut by_products = self.transcendental("powi", flags, from, &lanes[..1], Some(&checked.resize(32)))?;
        by_products.poison_if(&exponent.poison);
        let is_used = self.machine.choice(1).and(&checked.sign()).and(&whole.equals(&exponent.bits));
        Some(Lane::select(&is_used, &by_products, &exact))
    }

    /// Any value if it does not fit.
    fn rounded_integer(
        &mut self,
        float: &Lane<M::Word>,
        flags: Flags,
        from: FloatFormat,
        rounding: Rounding,
        width: u32,
    ) -> Lane<M::Word> {
        let integral = M::Word::float(FloatOp::RoundToIntegral(from, rounding), &[&float.bits]);
        let checked = M::Word::float(FloatOp::ToInt { signed: true, from, width }, &[&integral]);
        let bits = checked.sign().ite(&checked.resize(width), &self.machine.choice(width));
        Lane::new(bits, float::excluded(flags, from, float))
    }

    /// Any value for an infinity or a NaN.
    fn frexp_exponent(&mut self, float: &Lane<M::Word>, format: FloatFormat, width: u32) -> Lane<M::Word> {
        let (bits, exponent) = (&float.bits, Number::of(&float.bits, format).normalised().exponent);
        let exponent = bits.magnitude().equals_zero().ite(&exponent.number(0), &exponent.add(&exponent.number(1)));
        let is_free = bits.is_nan(format).or(&bits.is_infinite(format));
        Lane::new(is_free.ite(&self.machine.choice(width), &exponent.resize_signed(width)), float.poison.clone())
    }
}

fn frexp_fraction<W: Word>(float: &W, format: FloatFormat) -> W {
    let (fraction, one) = (format.fraction_width(), float.constant(format.one()));
    let field = one.extract(fraction, format.exponent_width());
    let digits = Number::of(float, format).normalised().significand.resize(fraction);
    let stays = float.magnitude().equals_zero().or(&float.is_nan(format)).or(&float.is_infinite(format));
    stays.ite(float, &float.sign().concat(&field.sub(&field.number(1))).concat(&digits))
}

fn fractional_part<W: Word>(float: &W, format: FloatFormat) -> W {
    let integral = W::float(FloatOp::RoundToIntegral(format, Rounding::TowardZero), &[float]);
    let rest = W::float(FloatOp::Add(format), &[float, &float::negate(&integral)]).magnitude();
    float.sign().concat(&float.is_infinite(format).ite(&rest.number(0), &rest))
}

fn saturated<W: Word>(float: &W, from: FloatFormat, signed: bool, width: u32) -> W {
    let checked = W::float(FloatOp::ToInt { signed, from, width }, &[float]);
    let (low, high) = if signed {
        (Bits::signed_min(width), Bits::signed_max(width))
    } else {
        (Bits::zero(width), Bits::ones(width))
    };
    let limit = float.sign().ite(&float.constant(low), &float.constant(high));
    checked.sign().or(&float.is_nan(from)).ite(&checked.resize(width), &limit)
}
