//! Run-time values: the scalars of a value in a flat list, each with its own poison.

use super::Unsupported;
use crate::{DataLayout, Type};
use lockstep_bits::Word;
use smallvec::SmallVec;

/// The most scalars in one vector or aggregate.
pub const MAX_LANES: u64 = 4096;
/// The widest integer, in bits.
pub const MAX_WIDTH: u32 = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Lane<W> {
    /// An integer, the pattern of a float, or the address of a pointer.
    pub bits: W,
    pub poison: W,
    /// A pointer's provenance: the object that it may access, or zero.
    pub object: Option<W>,
}

pub type Lanes<W> = SmallVec<[Lane<W>; 1]>;

impl<W: Word> Lane<W> {
    pub fn new(bits: W, poison: W) -> Self {
        Self { bits, poison, object: None }
    }

    pub fn plain(bits: W) -> Self {
        let poison = bits.truth(false);
        Self::new(bits, poison)
    }

    pub fn pointer(address: W, object: W) -> Self {
        Self { object: Some(object), ..Self::plain(address) }
    }

    pub fn poison_if(&mut self, condition: &W) {
        self.poison = self.poison.or(condition);
    }

    pub fn select(condition: &W, then: &Self, otherwise: &Self) -> Self {
        Self {
            bits: condition.ite(&then.bits, &otherwise.bits),
            poison: condition.ite(&then.poison, &otherwise.poison),
            object: then.object.as_ref().zip(otherwise.object.as_ref()).map(|(a, b)| condition.ite(a, b)),
        }
    }

    pub fn select_all(condition: &W, then: &[Self], otherwise: &[Self]) -> Lanes<W> {
        then.iter().zip(otherwise).map(|(a, b)| Self::select(condition, a, b)).collect()
    }

    /// The words that say which value it is, if it is not poison.
    pub fn defined_words(&self) -> impl Iterator<Item = &W> {
        [&self.bits].into_iter().chain(&self.object)
    }

    pub fn words_mut(&mut self) -> impl Iterator<Item = &mut W> {
        [&mut self.bits, &mut self.poison].into_iter().chain(&mut self.object)
    }

    /// A pointer may gain provenance that it had none of. LLVM also lets any pointer equal to null become null.
    pub fn is_not_refined_by(&self, new: &Self, null_is_valid: bool) -> W {
        let other_object = self.object.iter().zip(&new.object).map(|(old, new)| {
            let has_none = old.equals_zero().and(&old.truth(!null_is_valid));
            old.differs(new).and(&has_none.or(&self.bits.equals_zero()).not())
        });
        self.poison.not().and(&new.poison.or(&self.bits.differs(&new.bits)).or_any(other_object))
    }

    /// The provenance of a pointer.
    ///
    /// # Panics
    /// If the lane is not a pointer.
    pub fn provenance(&self) -> &W {
        self.object.as_ref().expect("a pointer has provenance")
    }
}

/// The number of lanes in a value of this type.
pub(super) fn lane_count(ty: &Type) -> Result<usize, Unsupported> {
    let count = match ty {
        Type::Void => 0,
        Type::Int(width) if *width > MAX_WIDTH => {
            return Err(Unsupported(format!("integer wider than {MAX_WIDTH} bits")));
        }
        Type::Int(_) | Type::Float(_) | Type::X86Fp80 | Type::PpcFp128 | Type::Ptr(_) => 1,
        Type::Vector(vector) if vector.scalable => return Err(Unsupported::new("scalable vector")),
        Type::Vector(vector) => u64::from(vector.len) * lane_count(&vector.element)? as u64,
        // An empty member counts against the limit too, since walking it takes time.
        Type::Array(array) if array.len > MAX_LANES => u64::MAX,
        Type::Array(array) => array.len * lane_count(&array.element)? as u64,
        Type::Struct(structure) if !structure.opaque => {
            structure.fields.iter().map(lane_count).sum::<Result<usize, _>>()? as u64
        }
        _ => return Err(Unsupported(format!("type {ty}"))),
    };
    if count > MAX_LANES {
        return Err(Unsupported(format!("value of more than {MAX_LANES} scalars")));
    }
    Ok(count as usize)
}

/// The type of each lane.
pub fn leaf_types(ty: &Type) -> Result<SmallVec<[&Type; 1]>, Unsupported> {
    let mut leaves = SmallVec::new();
    match (lane_count(ty)?, ty.member_count()) {
        (0, _) => {}
        (_, None) => leaves.push(ty),
        (_, Some(count)) => {
            for member in (0..count).filter_map(|index| ty.member(index)) {
                leaves.extend(leaf_types(member)?);
            }
        }
    }
    Ok(leaves)
}

impl DataLayout {
    /// The width of a lane of this type.
    ///
    /// # Panics
    /// If the type is not one that [`leaf_types`] gives.
    pub fn lane_width(&self, scalar: &Type) -> u32 {
        match scalar {
            Type::Ptr(space) => self.pointer_width(*space),
            _ => scalar.number_width().unwrap_or_else(|| panic!("{scalar} is not the type of a lane")),
        }
    }
}
