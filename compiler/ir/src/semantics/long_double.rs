//! `x86_fp80` and `ppc_fp128`, whose values are their bits like any other, but which are not IEEE formats.
//!
//! An `x86_fp80` computes as [`FloatFormat::Extended`], which lacks only its explicit leading bit. What a `ppc_fp128`
//! computes is an unknown function.

use super::{Lane, Lanes, Machine, Semantics, Unsupported, instruction::across, leaf_types};
use crate::{CastOp, Flags, Opcode, Type};
use lockstep_bits::{FloatFormat, Word};

const EXTENDED: FloatFormat = FloatFormat::Extended;

/// The value as the x87 reads it, and whether that is its usual encoding. Of the others, those with a zero exponent
/// are numbers and the rest are invalid.
fn without_leading_bit<W: Word>(bits: &W) -> (W, W) {
    let (field, leading, fraction) = (bits.extract(64, 15), bits.extract(63, 1), bits.resize(63));
    let is_usual = leading.xor(&field.equals_zero());
    let invalid = bits.constant(EXTENDED.nan()).magnitude();
    let unusual = leading.ite(&field.number(1).concat(&fraction), &invalid);
    (bits.sign().concat(&is_usual.ite(&field.concat(&fraction), &unusual)), is_usual)
}

fn with_leading_bit<W: Word>(bits: &W) -> W {
    bits.extract(63, 16).concat(&bits.extract(63, 15).equals_zero().not()).concat(&bits.resize(63))
}

/// A float of any type in an IEEE format, for telling its class. `None` if the type is no float.
pub(super) fn classified<W: Word>(ty: &Type, bits: &W) -> Result<Option<(FloatFormat, W)>, Unsupported> {
    match ty {
        Type::Float(format) => Ok(Some((*format, bits.clone()))),
        Type::X86Fp80 => Ok(Some((EXTENDED, without_leading_bit(bits).0))),
        Type::PpcFp128 => Err(Unsupported::new("promise about the class of a ppc_fp128")),
        _ => Ok(None),
    }
}

pub(super) fn involves(scalar: &Type, ty: &Type, types: &[&Type]) -> bool {
    types.iter().chain([&ty]).any(|ty| ty.scalar() == scalar)
}

/// Whether the opcode treats its operands or result as floats, and not just as bits.
pub(super) fn is_float_operation(opcode: &Opcode) -> bool {
    use CastOp::*;
    matches!(
        opcode,
        Opcode::FloatBinary(_)
            | Opcode::FNeg
            | Opcode::FCmp(_)
            | Opcode::Cast(FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp)
    )
}

impl<M: Machine> Semantics<'_, M> {
    /// Runs an operation with each `x86_fp80` as an IEEE float. One that `sets_only_sign` keeps the other bits of its
    /// first operand.
    pub(super) fn as_ieee(
        &mut self,
        sets_only_sign: bool,
        ty: &Type,
        types: &[&Type],
        operands: &[Lanes<M::Word>],
        run: impl FnOnce(&mut Self, &Type, &[&Type], &[Lanes<M::Word>]) -> Result<Lanes<M::Word>, Unsupported>,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        if !involves(&Type::X86Fp80, ty, types) {
            return run(self, ty, types, operands);
        }
        let ieee = |ty: &Type| ty.replaced(&|part| (*part == Type::X86Fp80).then_some(Type::Float(EXTENDED)));
        let mut inputs = operands.to_vec();
        for (lanes, _) in inputs.iter_mut().zip(types).filter(|(_, ty)| *ty.scalar() == Type::X86Fp80) {
            for lane in lanes {
                let (bits, is_usual) = without_leading_bit(&lane.bits);
                let matters = is_usual.or(&lane.poison).not().and(&self.truth(!sets_only_sign));
                self.machine.inexact_if(&matters, "what an x86_fp80 in an unusual encoding computes is not settled");
                lane.bits = bits;
            }
        }
        let ieee_types: Vec<_> = types.iter().map(|ty| ieee(ty)).collect();
        let mut result = run(self, &ieee(ty), &ieee_types.iter().collect::<Vec<_>>(), &inputs)?;
        for (index, (lane, scalar)) in result.iter_mut().zip(leaf_types(ty)?).enumerate() {
            if *scalar == Type::X86Fp80 {
                lane.bits = match operands[0].get(index).filter(|_| sets_only_sign) {
                    Some(operand) => lane.bits.sign().concat(&operand.bits.magnitude()),
                    None => with_leading_bit(&lane.bits),
                };
            }
        }
        Ok(result)
    }

    /// A float operation with a `long double` among its operands or as its result.
    pub(super) fn long_double(
        &mut self,
        opcode: &Opcode,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        operands: &[Lanes<M::Word>],
    ) -> Result<Lanes<M::Word>, Unsupported> {
        if !involves(&Type::PpcFp128, ty, types) {
            return self.as_ieee(*opcode == Opcode::FNeg, ty, types, operands, |this, ty, types, operands| {
                this.compute(opcode, flags, ty, types, operands)
            });
        }
        let name = format!("{opcode:?} {flags:?} {} {}", types[0].scalar(), ty.scalar());
        let width = self.module.layout.lane_width(ty.scalar());
        let may_be_poison = !flags.is_empty() || matches!(opcode, Opcode::Cast(CastOp::FpToUi | CastOp::FpToSi));
        across(operands, |lanes| {
            let inputs: Vec<_> = lanes.iter().map(|lane| lane.bits.clone()).collect();
            let result = self.machine.uninterpreted(&name, width + 1, &inputs);
            let result = result.map_err(|_| Unsupported::new("arithmetic on ppc_fp128"))?;
            self.machine.inexact("arithmetic on ppc_fp128 is not modelled");
            let poison = result.sign().and(&self.truth(may_be_poison));
            Ok(Lane::new(result.resize(width), poison.or_any(lanes.iter().map(|lane| lane.poison.clone()))))
        })
    }
}

/// Whether [`Semantics::long_double`] has to run it.
pub(super) fn is_long_double_operation(opcode: &Opcode, ty: &Type, types: &[&Type]) -> bool {
    is_float_operation(opcode) && [Type::X86Fp80, Type::PpcFp128].iter().any(|scalar| involves(scalar, ty, types))
}
