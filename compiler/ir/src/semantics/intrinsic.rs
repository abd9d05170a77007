//! Intrinsics: which name and types mean which operation. A call with other types is unsupported.

use super::{
    CallSite, Lane, Lanes, Machine, Semantics, Unsupported, instruction::across, integer, pointer::with_address,
};
use crate::{BinaryOp, ConstantKind, Flags, Instruction, Operand, Type};
use lockstep_bits::{Op, Word};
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

fn unsupported(name: &str) -> Unsupported {
    Unsupported(format!("intrinsic llvm.{name}"))
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        site: &CallSite<'_, M::Word>,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        match &site.call.signature.result {
            Type::Void => self.effect(name, site)?.then(Lanes::new).ok_or_else(|| unsupported(name)),
            ty => self.value_intrinsic(name, flags, ty, site.argument_types, &site.arguments),
        }
    }

    pub(super) fn value_intrinsic(
        &mut self,
        name: &str,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        arguments: &[Lanes<M::Word>],
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let expected = super::lanes::lane_count(ty)?;
        let result = match (ty.scalar(), types.first().map(|first| first.scalar())) {
            _ if name == "ssa.copy" && types == [ty] => Some(self.flagged_value(flags, ty, arguments[0].clone())?),
            _ if arguments.iter().any(Lanes::is_empty) => None,
            _ if let Some(lanes) = self.vector_intrinsic(name, ty, types, arguments) => {
                Some(self.flagged_value(flags, ty, lanes)?)
            }
            _ if let Some(name) = name.strip_prefix("x86.") => self.x86_intrinsic(name, ty, types, arguments),
            (_, Some(Type::Float(_) | Type::X86Fp80)) => {
                let sets_only_sign = matches!(name, "fabs" | "copysign" | "arithmetic.fence");
                Some(self.as_ieee(sets_only_sign, ty, types, arguments, |this, ty, types, arguments| {
                    this.float_intrinsic(name, flags, ty, types, arguments).ok_or_else(|| unsupported(name))
                })?)
            }
            (Type::Int(_), _) if name.contains(".fix") && types == [ty, ty, &Type::Int(32)] => {
                across(arguments, |lanes| self.fixed_point(name, lanes).ok_or(())).ok()
            }
            (_, Some(Type::Int(_))) => integer_intrinsic(name, ty, types, arguments),
            (&Type::Ptr(space), Some(_)) if types[0] == ty => self.pointer_intrinsic(name, space, types, arguments),
            _ => None,
        };
        result.filter(|lanes| lanes.len() == expected).ok_or_else(|| unsupported(name))
    }

    /// True of a number that is written out. Of anything else, it depends on what the optimiser finds.
    pub(super) fn is_constant(&mut self, call: &Instruction) -> Result<Lanes<M::Word>, Unsupported> {
        let answer = match (&call.ty, &call.operands[..]) {
            (Type::Int(1), [_, Operand::Constant(c)])
                if matches!(c.kind, ConstantKind::Bits(_) | ConstantKind::Zero) =>
            {
                self.truth(true)
            }
            (Type::Int(1), [_, _]) => self.machine.choice(1),
            _ => return Err(unsupported("is.constant")),
        };
        Ok(smallvec![Lane::plain(answer)])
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
