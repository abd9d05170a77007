//! The SSE instructions that move, fill and compare bytes.

use super::{super::table::Vector, Step, operands::inserted};
use lockstep_bits::{Op, Word};
use lockstep_codegen::Processor;

const WIDTH: u32 = 128;

fn lanes<W: Word>(value: &W, width: u32) -> Vec<W> {
    (0..value.width() / width).map(|lane| value.extract(lane * width, width)).collect()
}

/// The lane that the `position`-th field of the control byte names.
fn picked<W: Word>(lanes: &[W], control: &W, position: u32) -> W {
    let field = control.extract(position * lanes.len().ilog2(), lanes.len().ilog2());
    (1..)
        .zip(&lanes[1..])
        .fold(lanes[0].clone(), |rest, (index, lane)| field.equals(&field.number(index)).ite(lane, &rest))
}

impl<P: Processor> Step<'_, P> {
    pub(super) fn vector(&mut self, operation: Vector) {
        let has_memory = self.is_memory(0) || self.is_memory(1);
        if has_memory && self.width(0).min(self.width(1)) == WIDTH && operation != (Vector::Move { is_aligned: false })
        {
            let address = self.address();
            let is_misaligned = address.and(&address.number(-16)).differs(&address);
            self.processor.fault_if(&is_misaligned, "an access that must be aligned to 16 bytes is not");
        }
        let source = self.read(1);
        let result = match operation {
            Vector::Move { .. } => source,
            Vector::MoveScalar(width) if !has_memory => inserted(&self.read(0), 0, &source.resize(width)),
            Vector::MoveLow(width) | Vector::MoveScalar(width) => source.resize(width).resize(self.width(0)),
            Vector::MoveHalf { to, from } => {
                let half = source.extract(if self.is_memory(1) { 0 } else { 64 * from }, 64);
                if self.is_memory(0) { half } else { inserted(&self.read(0), 64 * to, &half) }
            }
            Vector::Lanewise(op, width) => {
                let pairs = lanes(&self.read(0), width).into_iter().zip(lanes(&source, width));
                let apply = |(a, b)| P::Word::apply(op, &[&a, &b]).resize_signed(width);
                Word::join(&pairs.map(apply).collect::<Vec<_>>())
            }
            Vector::AndNot => Word::apply(Op::And, &[&self.read(0).not(), &source]),
            Vector::Interleave { width, is_high } => {
                let half = |value: P::Word| lanes(&value.extract(if is_high { 64 } else { 0 }, 64), width);
                let pairs = half(self.read(0)).into_iter().zip(half(source));
                Word::join(&pairs.flat_map(<[_; 2]>::from).collect::<Vec<_>>())
            }
            Vector::Shuffle { width, low } => {
                let (choices, control) = (lanes(&source.extract(low, 4 * width), width), self.read(2));
                inserted(&source, low, &Word::join(&[0, 1, 2, 3].map(|lane| picked(&choices, &control, lane))))
            }
            Vector::ShuffleBoth(width) => {
                let (sides, control) = ([self.read(0), source].map(|side| lanes(&side, width)), self.read(2));
                let pick = |lane: u32| picked(&sides[(lane * width / 64) as usize], &control, lane);
                Word::join(&(0..WIDTH / width).map(pick).collect::<Vec<_>>())
            }
            Vector::ByteSigns => {
                P::Word::join(&lanes(&source, 8).iter().map(Word::sign).collect::<Vec<_>>()).resize(self.width(0))
            }
        };
        self.write(0, &result);
    }
}
