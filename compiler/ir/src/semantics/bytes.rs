//! How values lie in memory.

use super::{Lane, Lanes, Machine, Semantics, Unsupported, lanes::lane_count};
use crate::Type;
use lockstep_bits::Word;

/// The first number that is free for an object. Zero is no provenance. The numbers between mark the bytes of an
/// integer whose width is that many bits more than whole bytes, since only a load of such a type may read them.
pub const FIRST_OBJECT: u64 = 8;

/// A byte of memory. It names the word that it is part of, so that a whole word loads back as itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Byte<W> {
    word: W,
    index: u32,
    pub poison: W,
    /// The provenance of the pointer that it is part of.
    pub object: W,
    /// Part of a null pointer or a zero, which stand for each other whatever their provenance.
    pub of_zero: W,
}

impl<W: Word> Byte<W> {
    pub fn new(bits: W, poison: W, object: W) -> Self {
        let of_zero = bits.truth(false);
        Self { word: bits, index: 0, poison, object, of_zero }
    }

    pub fn bits(&self) -> W {
        self.word.extract(self.index * 8, 8)
    }

    pub fn select(condition: &W, then: &Self, otherwise: &Self) -> Self {
        if let Some(known) = condition.known() {
            return if known.is_one() { then } else { otherwise }.clone();
        }
        let (word, index) = if then.index == otherwise.index && then.word.width() == otherwise.word.width() {
            (condition.ite(&then.word, &otherwise.word), then.index)
        } else {
            (condition.ite(&then.bits(), &otherwise.bits()), 0)
        };
        Self {
            word,
            index,
            poison: condition.ite(&then.poison, &otherwise.poison),
            object: condition.ite(&then.object, &otherwise.object),
            of_zero: condition.ite(&then.of_zero, &otherwise.of_zero),
        }
    }

    /// Makes bytes in address order parts of one word, without changing their meaning.
    pub fn group(bytes: &mut [Self], big_endian: bool) {
        let (word, len) = (Self::join(bytes, big_endian), bytes.len());
        for (position, byte) in bytes.iter_mut().enumerate() {
            (byte.word, byte.index) = (word.clone(), significance(position, len, big_endian));
        }
    }

    /// Whether bytes in address order are all of one word, each in its place.
    pub fn are_one_word(bytes: &[Self], big_endian: bool) -> bool {
        let (word, len) = (&bytes[0].word, bytes.len());
        let in_place = |(position, byte): (usize, &Self)| {
            byte.word == *word && byte.index == significance(position, len, big_endian)
        };
        word.width() as usize == len * 8 && bytes.iter().enumerate().all(in_place)
    }

    /// The word that bytes in address order spell.
    pub fn join(bytes: &[Self], big_endian: bool) -> W {
        if Self::are_one_word(bytes, big_endian) {
            return bytes[0].word.clone();
        }
        let len = bytes.len();
        let part = |rank| bytes[significance(rank, len, big_endian) as usize].bits();
        W::join(&(0..len).map(part).collect::<Vec<_>>())
    }

    /// The byte as a lane, for the operations of a [`super::Domain`].
    pub fn to_lane(&self) -> Lane<W> {
        Lane { bits: self.bits(), poison: self.poison.clone(), object: Some(self.object.clone()) }
    }

    pub fn words(&self) -> [&W; 4] {
        [&self.word, &self.poison, &self.object, &self.of_zero]
    }

    /// Lets an operation on lanes change each word of some bytes.
    pub fn as_lanes(bytes: &mut [Self], change: impl FnOnce(&mut [Lane<W>])) {
        let words =
            bytes.iter_mut().flat_map(|byte| [&mut byte.word, &mut byte.poison, &mut byte.object, &mut byte.of_zero]);
        let words: Vec<_> = words.collect();
        let mut lanes: Vec<_> = words.iter().map(|word| Lane::plain((**word).clone())).collect();
        change(&mut lanes);
        words.into_iter().zip(lanes).for_each(|(word, lane)| *word = lane.bits);
    }
}

/// What fills the last byte of an integer that is not whole bytes.
#[derive(Clone, Copy)]
pub(super) enum Padding {
    Any,
    Zero,
}

fn significance(position: usize, len: usize, big_endian: bool) -> u32 {
    (if big_endian { len - 1 - position } else { position }) as u32
}

/// The integer that a vector lies in memory as, if its elements are not whole bytes.
pub(super) fn packed_as(ty: &Type) -> Option<Type> {
    let (&Type::Int(width), Some((len, false))) = (ty.scalar(), ty.vector_shape()) else { return None };
    (!width.is_multiple_of(8)).then(|| Type::Int(width.saturating_mul(len)))
}

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn store_size(&self, ty: &Type) -> Result<u64, Unsupported> {
        self.module.layout.store_size(ty).ok_or_else(|| Unsupported(format!("type {ty} in memory")))
    }

    /// The offset and type of each lane, or of each vector whose lanes are packed.
    fn lane_offsets<'t>(&self, ty: &'t Type, base: u64, out: &mut Vec<(usize, &'t Type)>) -> Result<(), Unsupported> {
        match (lane_count(ty)?, ty.member_count()) {
            (0, _) => {}
            (_, None) => out.push((base as usize, ty)),
            _ if let Some(integer) = packed_as(ty) => lane_count(&integer).map(|_| out.push((base as usize, ty)))?,
            (_, Some(count)) => {
                for index in 0..count {
                    let member = ty.member(index).expect("a counted member");
                    self.lane_offsets(member, base + self.member_offset(ty, index)?, out)?;
                }
            }
        }
        Ok(())
    }

    fn undef_byte(&mut self) -> Byte<M::Word> {
        Byte::new(self.machine.undef(8), self.truth(false), self.word(M::OBJECT_WIDTH, 0))
    }

    /// Padding between members is undef.
    pub(super) fn encode(
        &mut self,
        ty: &Type,
        lanes: &[Lane<M::Word>],
        padding: Padding,
    ) -> Result<Vec<Byte<M::Word>>, Unsupported> {
        let mut offsets = Vec::new();
        self.lane_offsets(ty, 0, &mut offsets)?;
        let mut bytes = Vec::new();
        let mut rest = lanes;
        for (offset, leaf) in offsets {
            let parts = rest.split_off(..lane_count(leaf)?).expect("the lanes of the type");
            let lane = &match packed_as(leaf) {
                Some(integer) => {
                    let is_mixed = self.any(parts.iter().map(|part| part.poison.xor(&parts[0].poison)));
                    self.machine
                        .inexact_if(&is_mixed, "how far poison spreads in a packed vector in memory is not settled");
                    self.bitcast(&integer, parts)?.remove(0)
                }
                None => parts[0].clone(),
            };
            bytes.resize_with(offset, || self.undef_byte());
            let odd_bits = lane.bits.width() % 8;
            let word = match padding {
                Padding::Any if odd_bits != 0 => self.machine.choice(8 - odd_bits).concat(&lane.bits),
                _ => lane.bits.resize(lane.bits.width().next_multiple_of(8)),
            };
            let marked = lane.object.is_some() || odd_bits != 0;
            let of_zero = if marked { lane.bits.equals_zero() } else { self.truth(false) };
            let object = lane.object.clone().unwrap_or_else(|| self.word(M::OBJECT_WIDTH, odd_bits.into()));
            let len = word.width() as usize / 8;
            bytes.extend((0..len).map(|position| Byte {
                word: word.clone(),
                index: significance(position, len, self.module.layout.is_big_endian()),
                poison: lane.poison.clone(),
                object: object.clone(),
                of_zero: of_zero.clone(),
            }));
        }
        let size = self.store_size(ty)? as usize;
        bytes.resize_with(size, || self.undef_byte());
        Ok(bytes)
    }

    /// Where a big-endian store puts the bits of an odd-sized integer shows only to a load of whole bytes.
    fn doubt_odd_bytes(&mut self, leaves: &[(usize, &Type)], bytes: &[Byte<M::Word>]) {
        for &(offset, leaf) in leaves {
            let width = self.module.layout.lane_width(packed_as(leaf).as_ref().unwrap_or(leaf));
            let is_odd = |byte: &Byte<M::Word>| {
                byte.object.equals_zero().not().and(&byte.object.ult(&self.word(M::OBJECT_WIDTH, FIRST_OBJECT)))
            };
            if width.is_multiple_of(8) {
                let sees_layout = self.any(bytes[offset..offset + width as usize / 8].iter().map(is_odd));
                let reason = "where a big-endian store puts the bits of an odd-sized integer is not specified";
                self.machine.inexact_if(&sees_layout, reason);
            }
        }
    }

    /// An integer takes a pointer's address. A pointer has provenance only if all its bytes agree on it.
    pub(crate) fn decode(&mut self, ty: &Type, bytes: &[Byte<M::Word>]) -> Result<Lanes<M::Word>, Unsupported> {
        let mut offsets = Vec::new();
        self.lane_offsets(ty, 0, &mut offsets)?;
        if self.module.layout.is_big_endian() {
            self.doubt_odd_bytes(&offsets, bytes);
        }
        let lane = |offset: usize, scalar: &Type| {
            let width = self.module.layout.lane_width(scalar);
            let bytes = &bytes[offset..offset + width.div_ceil(8) as usize];
            let bits = Byte::join(bytes, self.module.layout.is_big_endian()).resize(width);
            let mut lane = Lane::new(bits, self.any(bytes.iter().map(|byte| byte.poison.clone())));
            let any_other_than = |object: &M::Word| self.any(bytes.iter().map(|byte| byte.object.differs(object)));
            if let Type::Ptr(_) = scalar {
                let first = &bytes[0].object;
                lane.object = Some(any_other_than(first).ite(&first.number(0), first));
            } else if !width.is_multiple_of(8) {
                let other_type = any_other_than(&self.word(M::OBJECT_WIDTH, (width % 8).into()));
                lane.poison_if(&other_type.and(&lane.bits.equals_zero().not()));
            }
            lane
        };
        let mut lanes = Lanes::new();
        for (offset, leaf) in offsets {
            match packed_as(leaf) {
                Some(integer) => lanes.extend(self.bitcast(leaf, &[lane(offset, &integer)])?),
                None => lanes.push(lane(offset, leaf)),
            }
        }
        Ok(lanes)
    }
}
