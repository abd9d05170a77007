//! From an opcode to its meaning, for everything but control flow.

use super::{
    Fault, Lane, Lanes, Machine, PROMISES, Plan, Semantics, Unsupported,
    attributes::{Constraints, reject_unmodelled_metadata},
    float, integer,
    lanes::lane_count,
    leaf_types, vector,
};
use crate::{CastOp, Flags, Instruction, Opcode, Type, Value};
use lockstep_bits::{FloatFormat, Word};
use smallvec::smallvec;

/// Applies `compute` to the first lanes of the operands, then to the second ones, and so on. A scalar goes with every lane.
pub(super) fn across<W: Clone, E>(
    operands: &[Lanes<W>],
    mut compute: impl FnMut(&[Lane<W>]) -> Result<Lane<W>, E>,
) -> Result<Lanes<W>, E> {
    let count = operands.iter().map(Lanes::len).max().unwrap_or(0);
    let column = |index: usize| -> smallvec::SmallVec<[Lane<W>; 3]> {
        operands.iter().map(|lanes| lanes[index.min(lanes.len() - 1)].clone()).collect()
    };
    (0..count).map(|index| compute(&column(index))).collect()
}

fn space_of(pointer: &Type) -> u32 {
    let Type::Ptr(space) = pointer.scalar() else { panic!("{pointer} is not a pointer") };
    *space
}

fn format_of(float: &Type) -> FloatFormat {
    let Type::Float(format) = float.scalar() else { panic!("{float} is not a modelled float") };
    *format
}

impl<M: Machine> Semantics<'_, M> {
    /// Runs an instruction that is neither a phi nor a terminator on operands that have been read.
    pub(super) fn execute(
        &mut self,
        plan: &Plan<'_>,
        value: Value,
        types: &[&Type],
        operands: Vec<Lanes<M::Word>>,
        is_opaque: bool,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let instruction = &plan.body.values[value];
        let Instruction { opcode, flags, ty, metadata, .. } = instruction;
        lane_count(ty)?;
        reject_unmodelled_metadata(metadata)?;
        match opcode {
            Opcode::Call(call) | Opcode::Invoke(call) => self.call(plan, instruction, call, types, operands, is_opaque),
            _ if is_opaque || matches!(opcode, Opcode::Load(_)) => {
                let mut lanes = match opcode {
                    Opcode::Load(access) if !is_opaque => {
                        self.load(ty, &self.target(access, *flags, ty, &operands[0][0], space_of(types[0]))?)?
                    }
                    _ => {
                        let operands = types.iter().copied().cloned().zip(operands).collect();
                        self.machine.opaque(super::opaque::description(instruction), operands, ty)?
                    }
                };
                let mut constraints = Constraints::default();
                constraints.add_metadata(self.module, metadata);
                self.constrain(&constraints, ty, &mut lanes)?;
                Ok(lanes)
            }
            Opcode::Store(access) => {
                let target = self.target(access, *flags, types[0], &operands[1][0], space_of(types[1]))?;
                self.store(types[0], &operands[0], &target).map(|()| Lanes::new())
            }
            Opcode::Alloca { .. } if !flags.is_empty() => Err(Unsupported::new("inalloca or swifterror")),
            Opcode::Alloca { element, align } => {
                let mut count = operands.into_iter().next().unwrap_or_else(|| smallvec![Lane::plain(self.word(64, 1))]);
                self.require_well_defined(&mut count, Fault::IllDefinedAddress);
                let width = count[0].bits.width().max(64);
                let (count, element_size) = (count[0].bits.resize(width), self.word(width, self.alloc_size(element)?));
                let size = count.umul_overflows(&element_size).ite(&count.number(-1), &count.mul(&element_size));
                let align = align.unwrap_or_else(|| self.module.layout.preferred_align(element));
                Ok(smallvec![self.machine.allocate(value, &size, align, space_of(ty))?])
            }
            Opcode::Cast(CastOp::Bitcast) if metadata.first().is_some_and(|first| &*first.kind == PROMISES) => {
                let (mut constraints, mut lanes) = (Constraints::default(), operands[0].clone());
                constraints.add_metadata(self.module, metadata);
                self.constrain(&constraints, ty, &mut lanes)?;
                Ok(lanes)
            }
            _ => {
                if *opcode == Opcode::Cast(CastOp::PtrToInt) {
                    operands[0].iter().for_each(|lane| self.machine.expose(lane.provenance()));
                }
                self.compute(opcode, *flags, ty, types, &operands)
            }
        }
    }

    /// The operations that do not touch memory.
    pub fn compute(
        &mut self,
        opcode: &Opcode,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        operands: &[Lanes<M::Word>],
    ) -> Result<Lanes<M::Word>, Unsupported> {
        let mut result = self.operate(opcode, flags, ty, types, operands)?;
        self.machine.computed(opcode, operands, &mut result);
        Ok(result)
    }

    fn operate(
        &mut self,
        opcode: &Opcode,
        flags: Flags,
        ty: &Type,
        types: &[&Type],
        operands: &[Lanes<M::Word>],
    ) -> Result<Lanes<M::Word>, Unsupported> {
        match opcode {
            _ if super::long_double::is_long_double_operation(opcode, ty, types) => {
                self.long_double(opcode, flags, ty, types, operands)
            }
            Opcode::Binary(op) => across(operands, |x| Ok(self.binary(*op, flags, &x[0], &x[1]))),
            Opcode::ICmp(predicate) => across(operands, |x| {
                let compared = |lane: &Lane<M::Word>| match types[0].scalar() {
                    Type::Ptr(space) => Lane::new(self.address(lane, *space), lane.poison.clone()),
                    _ => lane.clone(),
                };
                Ok(integer::compare(*predicate, flags, &compared(&x[0]), &compared(&x[1])))
            }),
            Opcode::FloatBinary(op) => across(operands, |x| Ok(self.float_binary(*op, flags, format_of(ty), x))),
            Opcode::FNeg => {
                across(operands, |x| Ok(self.float_bitwise(flags, format_of(ty), x, |x| float::negate(&x[0]))))
            }
            Opcode::FCmp(predicate) => {
                across(operands, |x| Ok(float::compare(*predicate, flags, format_of(types[0]), &x[0], &x[1])))
            }
            Opcode::Cast(op) => self.cast(*op, flags, types[0], ty, &operands[0]),
            Opcode::Select if operands[1].is_empty() => Ok(Lanes::new()),
            Opcode::Select => {
                // Each arm has its own sign of zero, since a condition that is undef may take either.
                let mut flagged = |arm: usize| self.flagged_value(flags, ty, operands[arm].clone());
                across(&[operands[0].clone(), flagged(1)?, flagged(2)?], |x| {
                    let mut lane = Lane::select(&x[0].bits, &x[1], &x[2]);
                    lane.poison_if(&x[0].poison);
                    Ok(lane)
                })
            }
            Opcode::Primitive(op) => across(operands, |x| {
                let bits = Word::apply(*op, &x.iter().map(|lane| &lane.bits).collect::<smallvec::SmallVec<[_; 3]>>());
                Ok(Lane::new(bits, self.any(x.iter().map(|lane| lane.poison.clone()))))
            }),
            Opcode::Freeze => Ok(self.freeze(operands[0].clone())),
            Opcode::ExtractElement => Ok(smallvec![vector::extract_element(&operands[0], &operands[1][0])]),
            Opcode::InsertElement => Ok(vector::insert_element(&operands[0], &operands[1][0], &operands[2][0])),
            Opcode::ShuffleVector => Ok(self.shuffle(&operands[0], &operands[1], &operands[2])),
            Opcode::ExtractValue(path) => Ok(operands[0][vector::member_lanes(types[0], path)?].into()),
            Opcode::InsertValue(path) => {
                let mut lanes = operands[0].clone();
                lanes[vector::member_lanes(ty, path)?].clone_from_slice(&operands[1]);
                Ok(lanes)
            }
            Opcode::GetElementPtr(source) => across(operands, |x| {
                let mut lanes = x.to_vec();
                // A scalar is splat first, and the copies of an undef lane are independent.
                for (lane, operand) in lanes.chunks_mut(1).zip(types) {
                    if matches!(ty, Type::Vector(_)) && !matches!(operand, Type::Vector(_)) {
                        self.machine.reread(lane);
                    }
                }
                self.element_pointer(source, flags, space_of(ty), &lanes)
            }),
            _ => Err(Unsupported(format!("instruction {}", opcode.mnemonic()))),
        }
    }

    fn freeze(&mut self, mut lanes: Lanes<M::Word>) -> Lanes<M::Word> {
        self.machine.settle(&mut lanes);
        for lane in &mut lanes {
            let bits = self.machine.choice(lane.bits.width());
            let object = lane.object.as_ref().map(|object| object.number(0));
            *lane = Lane::select(&lane.poison, &Lane { object, ..Lane::plain(bits) }, lane);
            lane.poison = self.truth(false);
        }
        lanes
    }

    /// The fast-math flags of a `select`, `phi` or call, which apply to its result.
    pub(super) fn flagged_value(
        &mut self,
        flags: Flags,
        ty: &Type,
        mut lanes: Lanes<M::Word>,
    ) -> Result<Lanes<M::Word>, Unsupported> {
        if flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            for (lane, scalar) in lanes.iter_mut().zip(leaf_types(ty)?) {
                if let Some((format, bits)) = super::long_double::classified(scalar, &lane.bits)? {
                    let flagged = self.flagged(flags, format, &Lane::new(bits, lane.poison.clone()));
                    let kept = flagged.bits.sign().concat(&lane.bits.magnitude());
                    *lane = if *scalar == Type::X86Fp80 { Lane::new(kept, flagged.poison) } else { flagged };
                }
            }
        }
        Ok(lanes)
    }
}
