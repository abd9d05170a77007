//! Conversions.

use super::{Lane, Lanes, Machine, Semantics, Unsupported, leaf_types};
use crate::{CastOp, Flags, Type};
use lockstep_bits::{FloatOp, Word};

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        from: &Type,
        to: &Type,
        operand: &Lanes<M::Word>,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        if op == CastOp::Bitcast {
            return self.bitcast(to, operand);
        }
        operand.iter().map(|lane| self.cast_lane(op, flags, from.scalar(), to.scalar(), lane)).collect()
    }

    fn cast_lane(
        &mut self,
        op: CastOp,
        flags: Flags,
        from: &Type,
        to: &Type,
        lane: &Lane<M::Word>,
    ) -> Result<Lane<M::Word>, Unsupported> {
        let layout = &self.module.layout;
        let (input, width) = (&lane.bits, layout.lane_width(to));
        let mut poison = lane.poison.clone();
        let bits = match (op, from, to) {
            (CastOp::Trunc | CastOp::ZExt, ..) => input.resize(width),
            (CastOp::SExt, ..) => input.resize_signed(width),
            (CastOp::PtrToInt, Type::Ptr(space), _) if !layout.is_integral(*space) => {
                return Err(Unsupported::new("ptrtoint of a non-integral pointer"));
            }
            (CastOp::PtrToInt | CastOp::PtrToAddr, ..) => input.resize(width),
            (CastOp::IntToPtr, _, &Type::Ptr(space)) if layout.is_integral(space) => {
                let pointer = Lane::new(input.resize(width), poison);
                return Ok(Lane {
                    object: Some(self.machine.object_at(&self.address(&pointer, space), space)?),
                    ..pointer
                });
            }
            (CastOp::AddrSpaceCast, Type::Ptr(from), Type::Ptr(to)) => {
                return self.machine.cast_address_space(lane, *from, *to);
            }
            (CastOp::FpTrunc | CastOp::FpExt, &Type::Float(from), &Type::Float(to)) => {
                return Ok(self.float_primitive(FloatOp::Convert { from, to }, flags, std::slice::from_ref(lane)));
            }
            (CastOp::UiToFp | CastOp::SiToFp, _, &Type::Float(to)) => {
                M::Word::float(FloatOp::FromInt { signed: op == CastOp::SiToFp, to }, &[input])
            }
            (CastOp::FpToUi | CastOp::FpToSi, &Type::Float(from), _) => {
                let checked = M::Word::float(FloatOp::ToInt { signed: op == CastOp::FpToSi, from, width }, &[input]);
                poison = poison.or(&checked.sign().not());
                checked.resize(width)
            }
            _ => return Err(Unsupported::new(crate::Opcode::Cast(op).mnemonic())),
        };
        if flags.contains(Flags::NUW) {
            poison = poison.or(&bits.resize(input.width()).differs(input));
        }
        if flags.contains(Flags::NSW) {
            poison = poison.or(&bits.resize_signed(input.width()).differs(input));
        }
        if flags.contains(Flags::NNEG) {
            poison = poison.or(&input.sign());
        }
        Ok(Lane::new(bits, poison))
    }

    /// A new lane is poison if any old lane that it overlaps is.
    pub(super) fn bitcast(&self, to: &Type, operand: &[Lane<M::Word>]) -> Result<Lanes<M::Word>, Unsupported> {
        let count = leaf_types(to)?.len() as u32;
        if count as usize == operand.len() {
            return Ok(operand.into());
        }
        let big_endian = self.module.layout.is_big_endian();
        let mut old: Vec<_> = operand.iter().collect();
        if big_endian {
            old.reverse();
        }
        let (old_width, new_width) = (old[0].bits.width(), self.module.layout.lane_width(to.scalar()));
        let mut new = Lanes::new();
        for low in (0..count).map(|index| index * new_width) {
            let overlapped = &old[(low / old_width) as usize..(low + new_width).div_ceil(old_width) as usize];
            let joined = M::Word::join(&overlapped.iter().map(|lane| lane.bits.clone()).collect::<Vec<_>>());
            let poison = self.any(overlapped.iter().map(|lane| lane.poison.clone()));
            new.push(Lane::new(joined.extract(low % old_width, new_width), poison));
        }
        if big_endian {
            new.reverse();
        }
        Ok(new)
    }
}
