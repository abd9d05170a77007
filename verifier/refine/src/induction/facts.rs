//! What may be true of the source's phis and memory each time their header is reached. Passes rely on such facts to add flags.

use super::{pairing::LoopPair, probe::Probes};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    Opcode, Operand, Type, Value,
    semantics::{Lane, Plan},
};

pub(crate) struct Fact {
    pub probe: Value,
    pub property: Property,
    pub is_refuted: bool,
}

/// Except for the first two, each also holds of poison.
#[derive(Clone, PartialEq)]
pub(crate) enum Property {
    NotPoison,
    /// It is as it was on entry.
    Unchanged,
    NotNegative,
    /// It is never this number, at which a step would wrap.
    Avoids(Bits),
    /// This many low bits are as they were on entry.
    KeepsLowBits(u32),
    KeepsObject,
    /// It is ordered against its value on entry, or against one from before the loop.
    Ordered {
        bound: Option<Operand>,
        is_below: bool,
        is_strict: bool,
        is_signed: bool,
    },
}

pub(super) fn guess(plan: &Plan<'_>, pair: &LoopPair) -> Vec<Fact> {
    let body = plan.body;
    let is_invariant = |operand: &Operand| pair.probes.is_invariant(operand);
    let is_fixed_load =
        |&probe: &Value| Probes::address(plan, probe).is_some() && pair.probes.is_computable(plan, probe, false, 0);
    let loads = pair.probes.others(plan, &pair.blocks).into_iter().filter(is_fixed_load);
    let loads = loads.filter(|_| pair.writes_shared_memory || !pair.written_objects.is_empty());
    let mut facts: Vec<_> =
        loads.map(|probe| Fact { probe, property: Property::Unchanged, is_refuted: false }).collect();
    for phi in &pair.phis[0] {
        let mut properties = vec![Property::NotPoison, Property::Unchanged];
        let ordered = |bound: Option<&Operand>, is_strict: bool| {
            let bound = bound.cloned();
            [(true, true), (true, false), (false, true), (false, false)]
                .map(|(is_below, is_signed)| Property::Ordered { bound: bound.clone(), is_below, is_strict, is_signed })
        };
        match body.values[phi.value].ty {
            Type::Ptr(_) => properties.push(Property::KeepsObject),
            Type::Int(width) => {
                properties.extend((1..width.min(4)).map(Property::KeepsLowBits).chain([Property::NotNegative]));
                let extremes = [Bits::ones, Bits::zero, Bits::signed_max, Bits::signed_min];
                properties.extend(extremes.map(|extreme| Property::Avoids(extreme(width))));
                properties.extend(ordered(None, false));
                let follows_it = |operand: &Operand| {
                    let &Operand::Local(value) = operand else { return false };
                    let step = &body.values[value];
                    value == phi.value || (matches!(step.opcode, Opcode::Binary(_)) && step.locals().eq([phi.value]))
                };
                let instructions = pair
                    .blocks
                    .iter()
                    .flat_map(|&block| &body.blocks[block].instructions)
                    .map(|&value| &body.values[value]);
                for comparison in instructions.filter(|instruction| matches!(instruction.opcode, Opcode::ICmp(_))) {
                    let [a, b] = [&comparison.operands[0], &comparison.operands[1]];
                    let bounds = [(a, b), (b, a)]
                        .into_iter()
                        .filter(|(counter, bound)| follows_it(counter) && is_invariant(bound));
                    for property in bounds
                        .flat_map(|(_, bound)| [true, false].map(|is_strict| ordered(Some(bound), is_strict)))
                        .flatten()
                    {
                        properties.extend((!properties.contains(&property)).then_some(property));
                    }
                }
            }
            Type::Float(_) => {}
            _ => continue,
        }
        facts.extend(properties.into_iter().map(|property| Fact { probe: phi.value, property, is_refuted: false }));
    }
    facts
}

impl Property {
    pub fn bound(&self) -> Option<&Operand> {
        if let Property::Ordered { bound, .. } = self { bound.as_ref() } else { None }
    }

    /// `other` is the bound, or else the value on entry.
    pub fn holds<W: Word>(&self, lane: &Lane<W>, other: &Lane<W>) -> W {
        let if_defined = match *self {
            Property::NotPoison => return lane.poison.not(),
            Property::Unchanged => {
                let same_words = lane.defined_words().zip(other.defined_words()).map(|(now, then)| now.equals(then));
                return lane.poison.equals(&other.poison).and_all(same_words);
            }
            Property::NotNegative => return lane.poison.or(&lane.bits.sign().not()),
            Property::Avoids(ref number) => {
                return lane.poison.or(&lane.bits.differs(&lane.bits.constant(number.clone())));
            }
            Property::KeepsLowBits(count) => lane.bits.resize(count).equals(&other.bits.resize(count)),
            Property::KeepsObject => lane.provenance().equals(other.provenance()),
            Property::Ordered { is_below, is_strict, is_signed, .. } => {
                let (low, high) = if is_below { (&lane.bits, &other.bits) } else { (&other.bits, &lane.bits) };
                let less = |a: &W, b: &W| if is_signed { a.slt(b) } else { a.ult(b) };
                if is_strict { less(low, high) } else { less(high, low).not() }
            }
        };
        if_defined.or(&lane.poison).or(&other.poison)
    }
}
