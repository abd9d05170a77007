//! Constants, and the promises that name them.

use super::{Builder, Features};
use crate::Dialect;
use lockstep_bits::{Bits, Word};
use lockstep_ir::{AttributeValue, Attributes, Constant, ConstantKind, Operand, Type};

/// The bits of `llvm.is.fpclass` for NaNs, infinities, zeros, subnormals, negative and positive numbers.
const FLOAT_CLASSES: [u64; 6] = [0x3, 0x204, 0x60, 0x90, 0x3c, 0x3c0];

/// The same number in each lane, written out so that every dialect reads it.
pub(crate) fn uniform(ty: &Type, bits: Bits) -> Constant {
    let scalar = match ty.scalar() {
        pointer @ Type::Ptr(_) => ConstantKind::Zero.of(pointer),
        number => ConstantKind::Bits(bits).of(number),
    };
    match ty.vector_shape() {
        Some((len, _)) => ConstantKind::Aggregate(vec![scalar; len as usize].into()).of(ty),
        None => scalar,
    }
}

pub(super) fn number(ty: &Type, value: i64) -> Operand {
    uniform(ty, Bits::from_i64(ty.scalar().number_width().expect("a number"), value)).into()
}

impl Builder<'_, '_> {
    pub fn constant(&mut self, ty: &Type) -> Constant {
        self.constant_from(ty, |builder| builder.bits(ty.scalar()))
    }

    /// Mostly the same in all lanes, and at times poison or undef in some.
    pub fn constant_from(&mut self, ty: &Type, mut bits: impl FnMut(&mut Self) -> Bits) -> Constant {
        if let Some(kind) = self.ill_defined(10) {
            return kind.of(ty);
        }
        let Some((len, false)) = ty.vector_shape() else { return uniform(ty, bits(self)) };
        let (mut current, varies) = (bits(self), self.dice.one_in(3));
        let lane = |_| {
            if varies {
                current = bits(self);
            }
            self.ill_defined(4).map_or_else(|| uniform(ty.scalar(), current.clone()), |kind| kind.of(ty.scalar()))
        };
        ConstantKind::Aggregate((0..len).map(lane).collect()).of(ty)
    }

    fn ill_defined(&mut self, odds: usize) -> Option<ConstantKind> {
        [(Features::POISON, ConstantKind::Poison), (Features::UNDEF, ConstantKind::Undef)]
            .into_iter()
            .find(|(feature, _)| self.has(*feature) && self.dice.one_in(odds))
            .map(|(_, kind)| kind)
    }

    pub fn bits(&mut self, scalar: &Type) -> Bits {
        let width = match *scalar {
            Type::Float(format) => return self.dice.float(format),
            Type::Int(width) => width,
            _ => return Bits::zero(self.batch.module.layout.lane_width(scalar)),
        };
        let known = self.dice.pick_any(self.numbers.iter()).filter(|_| self.dice.one_in(2));
        let bits = match known {
            Some(known) => self.dice.related(known, width),
            None => self.dice.integer(width),
        };
        self.numbers.extend((width > 1).then(|| bits.clone()));
        bits
    }

    /// The ends of a range that is neither empty nor full.
    pub fn range(&mut self, scalar: &Type) -> (Bits, Bits) {
        let (low, high) = (self.bits(scalar), self.bits(scalar));
        let high = if low == high { high.add(&high.number(1)) } else { high };
        (low, high)
    }

    pub fn float_class(&mut self) -> u64 {
        match self.dice.below(3) {
            0 => self.dice.pick(&FLOAT_CLASSES),
            1 => self.dice.pick(&FLOAT_CLASSES) | self.dice.pick(&FLOAT_CLASSES),
            _ => self.dice.within(1..=0x3fe).into(),
        }
    }

    /// Attributes for a parameter or a result.
    pub fn promise(&mut self, ty: &Type) -> Attributes {
        let none = Attributes::default();
        match ty.scalar() {
            _ if self.dice.one_in(2) => none.with("noundef", AttributeValue::None),
            Type::Int(_) if self.speaks(Dialect::Ranges) => {
                let (low, high) = self.range(ty.scalar());
                none.with("range", AttributeValue::Range(low, high))
            }
            Type::Float(_) if self.speaks(Dialect::FloatClasses) => {
                none.with("nofpclass", AttributeValue::Int(self.float_class()))
            }
            _ => none,
        }
    }
}
