//! Values as the outside sees them, in a form that does not depend on where a module's objects lie.

use super::super::symbols::is_exported;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    GlobalId, Module, display_name,
    interpreter::{Concrete, Interpreter},
    semantics::{Byte, Lane},
};
use std::fmt;

/// How many pointers are followed, and how much of an object is read.
const MAX_DEPTH: usize = 3;
const MAX_BYTES: usize = 1024;
const MAX_POINTERS: usize = 32;

#[derive(Clone)]
pub(super) enum Seen {
    Poison,
    /// With whether it is the same in every run.
    Bits(Bits, bool),
    /// It has a name if both modules have its object.
    Pointer {
        name: Option<String>,
        bytes: Vec<Seen>,
    },
    /// A later byte of a pointer, or one that is not followed.
    Unknown,
}

pub(super) struct Looker<'l, 'i> {
    pub interpreter: &'l mut Interpreter<'i>,
    pub module: &'l Module,
    /// The functions that the outside has been given, in turn.
    pub handed: &'l mut Vec<GlobalId>,
    pub pointers: usize,
}

impl Looker<'_, '_> {
    pub fn lane(&mut self, lane: &Lane<Concrete>) -> Seen {
        self.at_depth(lane, 0)
    }

    fn at_depth(&mut self, lane: &Lane<Concrete>, depth: usize) -> Seen {
        let is_known = lane.defined_words().chain([&lane.poison]).all(|word| word.known().is_some());
        let Some(pointee) = lane.object.as_ref().and_then(|object| self.interpreter.pointee(object)) else {
            return if lane.poison.is_true() { Seen::Poison } else { Seen::Bits(lane.bits.value.clone(), is_known) };
        };
        let offset = lane.bits.value.low_u64().wrapping_sub(pointee.start);
        self.pointers += 1;
        if lane.poison.is_true() {
            return Seen::Poison;
        } else if !is_known || offset > pointee.size || !pointee.is_alive || self.pointers > MAX_POINTERS {
            return Seen::Unknown;
        }
        let global = pointee.global.map(|id| &self.module.globals[id]);
        self.handed.extend(pointee.global.filter(|_| global.is_some_and(|it| it.function().is_some())));
        let name = global.filter(|it| is_exported(it) && !it.unnamed_addr).map(|global| match offset {
            0 => format!("@{}", display_name(&global.name)),
            _ => format!("@{}+{offset}", display_name(&global.name)),
        });
        let bytes = if depth < MAX_DEPTH { self.bytes(lane, depth + 1) } else { Vec::new() };
        Seen::Pointer { name, bytes }
    }

    fn bytes(&mut self, pointer: &Lane<Concrete>, depth: usize) -> Vec<Seen> {
        let (bytes, layout) =
            (self.interpreter.first_bytes(pointer, MAX_BYTES).unwrap_or_default(), &self.module.layout);
        let (len, mut seen) = (layout.pointer_width(0) as usize / 8, Vec::new());
        while let Some(byte) = bytes.get(seen.len()) {
            let whole =
                bytes.get(seen.len()..seen.len() + len).filter(|_| self.interpreter.pointee(&byte.object).is_some());
            match whole.filter(|whole| Byte::are_one_word(whole, layout.is_big_endian())) {
                Some(whole) => {
                    seen.push(
                        self.at_depth(
                            &Lane { bits: Byte::join(whole, layout.is_big_endian()), ..byte.to_lane() },
                            depth,
                        ),
                    );
                    seen.extend(vec![Seen::Unknown; len - 1]);
                }
                None if self.interpreter.pointee(&byte.object).is_some() => seen.push(Seen::Unknown),
                None => seen.push(self.at_depth(&Lane { object: None, ..byte.to_lane() }, depth)),
            }
        }
        seen
    }
}

/// Where the target's value surely fails to refine the source's: the offset into each pointer on the way, and both values.
pub(super) fn difference<'s>(old: &'s Seen, new: &'s Seen) -> Option<(Vec<usize>, [&'s Seen; 2])> {
    let differs = match (old, new) {
        (Seen::Bits(_, true) | Seen::Pointer { .. }, Seen::Poison) => true,
        (Seen::Bits(old, true), Seen::Bits(new, _)) => old != new,
        (Seen::Bits(null, true), Seen::Pointer { .. }) | (Seen::Pointer { .. }, Seen::Bits(null, _)) => {
            null.is_zero() && null.width() > 8
        }
        (Seen::Pointer { name: Some(old), .. }, Seen::Pointer { name: Some(new), .. }) if old != new => true,
        (Seen::Pointer { bytes: old, .. }, Seen::Pointer { bytes: new, .. }) => {
            return (0..old.len().min(new.len())).find_map(|at| {
                let (path, values) =
                    difference(&old[at], &new[at]).or_else(|| null_and_address(&old[at..], &new[at..]))?;
                Some(([&[at], &path[..]].concat(), values))
            });
        }
        _ => false,
    };
    differs.then(|| (Vec::new(), [old, new]))
}

/// In memory, null is a run of zeros.
fn null_and_address<'s>(old: &'s [Seen], new: &'s [Seen]) -> Option<(Vec<usize>, [&'s Seen; 2])> {
    let is_null_for = |zeros: &[Seen], pointer: &[Seen]| {
        let len = 1 + pointer[1..].iter().take(7).take_while(|it| matches!(it, Seen::Unknown)).count();
        matches!(pointer[0], Seen::Pointer { .. })
            && zeros
                .get(..len)
                .is_some_and(|run| run.iter().all(|it| matches!(it, Seen::Bits(zero, true) if zero.is_zero())))
    };
    (is_null_for(old, new) || is_null_for(new, old)).then(|| (Vec::new(), [&old[0], &new[0]]))
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Seen::Poison => f.write_str("poison"),
            Seen::Bits(bits, _) if bits.width() == 1 => write!(f, "{}", bits.is_one()),
            Seen::Bits(bits, _) if bits.significant_bits() > 16 && bits.neg().significant_bits() > 16 => {
                write!(f, "{bits} (0x{bits:x})")
            }
            Seen::Bits(bits, _) => write!(f, "{bits}"),
            Seen::Pointer { name: Some(name), .. } => f.write_str(name),
            Seen::Pointer { .. } | Seen::Unknown => f.write_str("a pointer"),
        }
    }
}
