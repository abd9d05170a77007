//! Intrinsics: which name and types mean which operation. A call with other types is unsupported.

use super::{
    CallSite, Fault, Lane, Lanes, Machine, Semantics, Unsupported,
    float::{self, NanRule},
    instruction::across,
    integer,
    memory::Target,
    pointer::with_address,
};
use crate::{BinaryOp, Flags, Type};
use lockstep_bits::{FloatFormat, FloatOp, Op, Rounding, Word};
use smallvec::smallvec;

/// `llvm.sadd.sat.v2i8` is `sadd.sat`. `None` if the name is not that of an intrinsic.
pub fn intrinsic_name(full: &str) -> Option<&str> {
    let mut name = full.strip_prefix("llvm.")?;
    while let Some((rest, suffix)) = name.rsplit_once('.') {
        let digits = ["nxv", "bf", "ppcf", "i", "f", "v", "p"].iter().find_map(|prefix| suffix.strip_prefix(prefix));
        if !digits.is_some_and(|digits| digits.starts_with(|c: char| c.is_ascii_digit())) {
            break;
        }
        name = rest;
    }
    Some(name)
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        site: &CallSite<'_, M::Word>,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let (types, ty, arguments) = (site.argument_types, &site.call.signature.result, &site.arguments[..]);
        let uniform = types.iter().all(|argument| *argument == ty);
        let result = match (ty.scalar(), types.first().map(|first| first.scalar())) {
            (Type::Void, _) => self.effect(name, site)?.then(Lanes::new),
            (&Type::Float(format), _) if uniform => {
                across(arguments, |lanes| self.float_intrinsic(name, flags, format, lanes).ok_or(())).ok()
            }
            (Type::Int(1), Some(&Type::Float(format))) if name == "is.fpclass" && types[1..] == [&Type::Int(32)] => {
                arguments[1][0].bits.known().map(|mask| {
                    let test = |lane: &Lane<M::Word>| {
                        Lane::new(float::in_class(&lane.bits, format, mask.low_u64()), lane.poison.clone())
                    };
                    arguments[0].iter().map(test).collect()
                })
            }
            (_, Some(Type::Int(_))) => integer_intrinsic(name, ty, types, arguments),
            (&Type::Ptr(space), Some(_)) if types[0] == ty => self.pointer_intrinsic(name, space, types, arguments),
            _ => None,
        };
        let expected = super::lanes::lane_count(ty)?;
        result.filter(|lanes| lanes.len() == expected).ok_or_else(|| Unsupported(format!("intrinsic llvm.{name}")))
    }

    fn float_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        format: FloatFormat,
        lanes: &[Lane<M::Word>],
    ) -> Option<Lane<M::Word>> {
        let round = |rounding| FloatOp::RoundToIntegral(format, rounding);
        let maximum = name.starts_with("max");
        let op = match (name, lanes.len()) {
            ("fabs", 1) => {
                return Some(self.float_bitwise(flags, format, lanes, |x| x[0].truth(false).concat(&x[0].magnitude())));
            }
            ("copysign", 2) => {
                return Some(self.float_bitwise(flags, format, lanes, |x| x[1].sign().concat(&x[0].magnitude())));
            }
            ("fmuladd", 3) => return Some(self.maybe_fused(flags, format, lanes)),
            ("minnum" | "maxnum", 2) => {
                return Some(self.float_extremum(maximum, NanRule::IgnoreQuiet, flags, format, lanes));
            }
            ("minimum" | "maximum", 2) => {
                return Some(self.float_extremum(maximum, NanRule::Propagate, flags, format, lanes));
            }
            ("minimumnum" | "maximumnum", 2) => {
                return Some(self.float_extremum(maximum, NanRule::Ignore, flags, format, lanes));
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

    fn pointer_intrinsic(
        &mut self,
        name: &str,
        space: u32,
        types: &[&Type],
        arguments: &[Lanes<M::Word>],
    ) -> Option<Lanes<M::Word>> {
        match (name, types) {
            ("threadlocal.address", [_]) => Some(arguments[0].clone()),
            ("ptrmask", [_, mask]) if *mask.scalar() == Type::Int(self.module.layout.index_width(space)) => {
                let mask_lane = |(pointer, mask): (&Lane<M::Word>, &Lane<M::Word>)| Lane {
                    bits: with_address(&pointer.bits, self.address(pointer, space).and(&mask.bits)),
                    poison: pointer.poison.or(&mask.poison),
                    object: pointer.object.clone(),
                };
                Some(arguments[0].iter().zip(&arguments[1]).map(mask_lane).collect())
            }
            _ => None,
        }
    }

    /// Runs an intrinsic without a result; false if there is none of this name and type.
    fn effect(&mut self, name: &str, site: &CallSite<'_, M::Word>) -> Result<bool, Unsupported> {
        let argument = |index: usize| &site.arguments[index][0];
        let target = |index: usize, space: u32| {
            let align = site.argument_attributes(index).filter_map(|attributes| attributes.int("align")).max();
            Target { pointer: argument(index), space, align: align.unwrap_or(1) }
        };
        match (name.strip_suffix(".inline").unwrap_or(name), site.argument_types) {
            ("donothing", []) => {}
            ("assume", [Type::Int(1)]) => {
                let mut condition = [argument(0).clone()];
                self.require_well_defined(&mut condition, Fault::Assumption);
                self.machine.undefined_if(condition[0].bits.not(), Fault::Assumption);
            }
            // Before LLVM 22 a size came first.
            ("lifetime.start" | "lifetime.end", [Type::Ptr(_)] | [Type::Int(64), Type::Ptr(_)]) => {
                let pointer = argument(site.arguments.len() - 1);
                if !pointer.poison.is_true() {
                    self.machine.set_alive(pointer.provenance(), name == "lifetime.start")?;
                }
            }
            ("memset" | "memcpy" | "memmove", [_, _, _, Type::Int(1)]) if !argument(3).bits.is_false() => {
                return Err(Unsupported::new("volatile access"));
            }
            ("memset", [Type::Ptr(space), Type::Int(8), Type::Int(_), Type::Int(1)]) => {
                let len = self.bulk_length(argument(2))?;
                self.fill(&target(0, *space), argument(1), len);
            }
            ("memcpy" | "memmove", [Type::Ptr(to), Type::Ptr(from), Type::Int(_), Type::Int(1)]) => {
                let len = self.bulk_length(argument(2))?;
                self.copy(&target(0, *to), &target(1, *from), len, name == "memmove")?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

type PerLane<'a, W> = dyn Fn(&[Lane<W>]) -> Option<Lane<W>> + 'a;

fn integer_intrinsic<W: Word>(name: &str, ty: &Type, types: &[&Type], arguments: &[Lanes<W>]) -> Option<Lanes<W>> {
    let same_operands = types.iter().all(|other| *other == types[0]);
    let strict = |lanes: &[Lane<W>], mut result: Lane<W>| {
        lanes.iter().for_each(|lane| result.poison_if(&lane.poison));
        result
    };
    let each_lane = |compute: &PerLane<'_, W>| {
        across(arguments, |lanes| compute(lanes).map(|result| strict(lanes, result)).ok_or(())).ok()
    };
    if let Some(operation) = name.trim_start_matches("experimental.").strip_prefix("vector.reduce.") {
        let ([Type::Vector(_)], [lanes]) = (types, arguments) else { return None };
        let bits = lanes[1..]
            .iter()
            .try_fold(lanes[0].bits.clone(), |all, lane| integer::associative(operation, &all, &lane.bits))?;
        return (ty == types[0].scalar()).then(|| smallvec![strict(lanes, Lane::plain(bits))]);
    }
    if let Some(operation) = name.strip_suffix(".with.overflow") {
        let (op, signed) = integer::signed_operation(operation).filter(|(op, _)| *op != BinaryOp::Shl)?;
        let Type::Struct(pair) = ty else { return None };
        let [value, flag] = &pair.fields[..] else { return None };
        if types != [value, value] || *flag.scalar() != Type::BOOL {
            return None;
        }
        let mut lanes = each_lane(&|x| Some(Lane::plain(integer::wrapping(op, &x[0].bits, &x[1].bits))))?;
        lanes.extend(each_lane(&|x| Some(Lane::plain(integer::overflows(op, signed, &x[0].bits, &x[1].bits))))?);
        return Some(lanes);
    }
    match (name, types, ty.scalar()) {
        ("scmp" | "ucmp", [_, _], &Type::Int(width @ 2..)) if same_operands => {
            each_lane(&|x| Some(Lane::plain(integer::three_way(name == "scmp", &x[0].bits, &x[1].bits, width))))
        }
        _ if types[0] != ty => None,
        ("abs" | "ctlz" | "cttz", [_, Type::Int(1)], _) => {
            each_lane(&|x| Some(integer::with_poison_flag(name, &x[0].bits, &x[1].bits)))
        }
        ("expect", [_, _], _) | ("expect.with.probability", [_, _, _], _) => Some(arguments[0].clone()),
        _ if same_operands => {
            each_lane(&|x| uniform_integer_intrinsic(name, &x.iter().map(|lane| &lane.bits).collect::<Vec<_>>()))
        }
        _ => None,
    }
}

/// Intrinsics whose operands and result all have one type.
fn uniform_integer_intrinsic<W: Word>(name: &str, operands: &[&W]) -> Option<Lane<W>> {
    Some(Lane::plain(match (name, operands) {
        ("ctpop", [a]) => W::apply(Op::CountOnes, &[a]),
        ("bswap", [a]) if a.width() % 16 == 0 => integer::reverse(*a, 8),
        ("bitreverse", [a]) => integer::reverse(*a, 1),
        ("smin" | "smax" | "umin" | "umax", [a, b]) => integer::associative(name, *a, *b)?,
        ("clmul", [a, b]) => integer::carryless_multiply(*a, *b),
        ("fshl" | "fshr", [high, low, amount]) => integer::funnel_shift(name == "fshl", *high, *low, *amount),
        (_, [a, b]) => {
            let (op, signed) =
                integer::signed_operation(name.strip_suffix(".sat")?).filter(|(op, _)| *op != BinaryOp::Mul)?;
            return Some(integer::saturating(op, signed, *a, *b));
        }
        _ => return None,
    }))
}
