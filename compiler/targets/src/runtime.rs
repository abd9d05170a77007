//! The arithmetic functions of the runtime library, which has the same names on each target.

use lockstep_bits::{Op, Word};

const INT_WIDTH: u32 = 32;
const MODES: [(&str, u32); 3] = [("si", 32), ("di", 64), ("ti", 128)];
/// Each with the digit that ends its name, which counts its operands and its result.
const OPERATIONS: [(&str, char, Op); 11] = [
    ("mul", '3', Op::Mul),
    ("div", '3', Op::SDiv),
    ("udiv", '3', Op::UDiv),
    ("mod", '3', Op::SRem),
    ("umod", '3', Op::URem),
    ("ashl", '3', Op::Shl),
    ("lshr", '3', Op::LShr),
    ("ashr", '3', Op::AShr),
    ("clz", '2', Op::LeadingZeros),
    ("ctz", '2', Op::TrailingZeros),
    ("popcount", '2', Op::CountOnes),
];

/// Such as `__divdi3`.
#[derive(Clone, Copy, Debug)]
pub struct Helper {
    pub op: Op,
    pub width: u32,
}

impl Helper {
    pub fn named(name: &str) -> Option<Self> {
        OPERATIONS.iter().find_map(|&(stem, digit, op)| {
            let mode = name.strip_prefix("__")?.strip_prefix(stem)?.strip_suffix(digit)?;
            MODES.iter().find(|(known, _)| *known == mode).map(|&(_, width)| Self { op, width })
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self.op, Op::Shl | Op::LShr | Op::AShr)
    }

    pub fn divides(self) -> bool {
        matches!(self.op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem)
    }

    pub fn operand_widths(self) -> Vec<u32> {
        match self.op {
            Op::LeadingZeros | Op::TrailingZeros | Op::CountOnes => vec![self.width],
            _ => vec![self.width, if self.is_shift() { INT_WIDTH } else { self.width }],
        }
    }

    /// The result, where it is defined.
    pub fn apply<W: Word>(self, operands: &[W]) -> W {
        match operands {
            [a, b] => W::apply(self.op, &[a, &b.resize(self.width)]),
            _ => W::apply(self.op, &[&operands[0]]).resize(INT_WIDTH),
        }
    }
}
