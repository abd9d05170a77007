//! The operations that a selection DAG has besides the IR's, and their meanings.

use crate::{Gives, Helper, MachineOp, constant::help, operation::Shape};
use lockstep_bits::Word;
use lockstep_ir::{
    BinaryOp,
    semantics::{Domain, Lane},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeOp {
    /// Widens with any bits.
    AnyExtend,
    /// The upper half.
    High,
    /// From the lower half and the upper.
    Pair,
    /// Sign-extends this many of the low bits.
    Extend,
    /// Whether a constant is a signed number of this many bits.
    Fits,
    /// Whether a constant is a rotated run of ones, repeated every 2, 4, 8 or more bits.
    IsRun,
    MulHigh {
        signed: bool,
    },
    /// The whole product of two unsigned halves.
    WideMul,
    /// The sum of two values and a carry.
    AddCarry,
    /// Of an addition or a subtraction.
    Overflows(BinaryOp, bool),
    /// A symbol's address plus a constant.
    Symbol,
    /// A constant that is needed in a register.
    Constant,
    /// One if the branch on this condition is taken, and zero if not.
    Branch,
    /// One if this condition holds, and zero if not. It is needed in the flags.
    Test,
    /// A value that is needed as the address of an access.
    Address,
    /// Bytes at an address, extended.
    Load {
        len: u8,
        signed: bool,
    },
    /// The low bytes of a value, to an address.
    Store {
        len: u8,
    },
    Machine(MachineOp),
}

/// The meaning of [`NodeOp::IsRun`]. The width is a power of two.
pub fn is_repeated_run<W: Word>(value: &W) -> W {
    let rotated = |value: &W, by: u32| value.resize(by).concat(&value.extract(by, value.width() - by));
    value.truth(false).or_any((1..=value.width().ilog2()).map(|exponent| {
        let (size, element) = (1 << exponent, value.resize(1 << exponent));
        let ends = element.and(&rotated(&element, 1).not());
        let has_one_end = ends.equals_zero().not().and(&ends.and(&ends.sub(&ends.number(1))).equals_zero());
        if size == value.width() { has_one_end } else { has_one_end.and(&rotated(value, size).equals(value)) }
    }))
}

impl NodeOp {
    pub(crate) fn shared() -> impl Iterator<Item = Self> {
        use NodeOp::*;
        let by_sign = |signed| [MulHigh { signed }, Overflows(BinaryOp::Add, signed), Overflows(BinaryOp::Sub, signed)];
        let by_len = |len| [Load { len, signed: true }, Load { len, signed: false }, Store { len }];
        let plain =
            [AnyExtend, High, Pair, Extend, Fits, IsRun, WideMul, AddCarry, Symbol, Constant, Branch, Test, Address];
        plain
            .into_iter()
            .chain([true, false].into_iter().flat_map(by_sign))
            .chain([1, 2, 4, 8].into_iter().flat_map(by_len))
    }

    pub fn name(self) -> String {
        let letter = |signed| if signed { 's' } else { 'u' };
        match self {
            Self::AnyExtend => "anyext".into(),
            Self::High => "upper".into(),
            Self::AddCarry => "addc".into(),
            Self::MulHigh { signed } => format!("{}mulh", letter(signed)),
            Self::Overflows(op, signed) => format!("{}{}o", letter(signed), op.keyword()),
            Self::Load { len, signed } => format!("{}load{}", letter(signed), 8 * len),
            Self::Store { len } => format!("store{}", 8 * len),
            Self::Machine(op) => op.mnemonic.to_ascii_uppercase().replace('.', "_"),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    /// What it is, or will be once it is lowered.
    pub fn gives(self) -> Gives {
        match self {
            Self::Machine(op) => op.gives,
            Self::Branch => Gives::Branch,
            Self::Test => Gives::Condition,
            Self::Address => Gives::Address,
            Self::Store { .. } => Gives::Nothing,
            _ => Gives::Register,
        }
    }

    pub fn accesses_memory(self) -> bool {
        matches!(self, Self::Load { .. } | Self::Store { .. } | Self::Machine(MachineOp { accesses_memory: true, .. }))
    }

    pub(crate) fn shape(self) -> Shape {
        match self {
            Self::AnyExtend | Self::High | Self::Branch | Self::Test => Shape::Cast,
            Self::Pair | Self::WideMul => Shape::Halves,
            Self::Fits | Self::Overflows(..) => Shape::Test(2),
            Self::IsRun => Shape::Test(1),
            Self::AddCarry => Shape::Carry,
            Self::Constant | Self::Address | Self::Load { .. } => Shape::Uniform(1),
            Self::Extend | Self::MulHigh { .. } | Self::Symbol | Self::Store { .. } => Shape::Uniform(2),
            Self::Machine(op) => Shape::Uniform(op.takes().len()),
        }
    }

    /// `from` is the width of the first operand, and `to` that of the result.
    pub(crate) fn is_well_typed(self, from: u32, to: u32) -> bool {
        match self {
            Self::AnyExtend => from < to,
            Self::High => from == 2 * to,
            Self::Pair | Self::WideMul => 2 * from == to,
            Self::IsRun => from.is_power_of_two(),
            Self::Branch | Self::Test => from == 1,
            Self::Load { len, .. } | Self::Store { len } => 8 * u32::from(len) <= to,
            _ => true,
        }
    }

    pub(crate) fn can_fold(self) -> bool {
        use NodeOp::*;
        !matches!(self, Constant | Branch | Test | Address | Load { .. } | Store { .. } | Machine(_))
    }

    pub(crate) fn apply<D: Domain>(self, domain: &mut D, width: u32, operands: &[Lane<D::Word>]) -> Lane<D::Word> {
        let (a, b) = (&operands[0].bits, &operands[operands.len().min(2) - 1].bits);
        let mut poison = a.truth(false).or_any(operands.iter().map(|lane| lane.poison.clone()));
        let mut extended = || {
            let unused = a.number(a.width().into()).sub(b);
            poison = poison.or(&a.number(a.width().into()).ule(&unused));
            a.shl(&unused).ashr(&unused)
        };
        let bits = match self {
            Self::AnyExtend => domain.choice(width - a.width()).concat(a),
            Self::High => a.extract(width, width),
            Self::Pair => b.concat(a),
            Self::Extend => extended(),
            Self::Fits => extended().equals(a),
            Self::IsRun => is_repeated_run(a),
            Self::MulHigh { signed: true } => {
                a.resize_signed(2 * width).mul(&b.resize_signed(2 * width)).extract(width, width)
            }
            Self::MulHigh { signed: false } => a.resize(2 * width).mul(&b.resize(2 * width)).extract(width, width),
            Self::WideMul => a.resize(width).mul(&b.resize(width)),
            Self::AddCarry => a.add(b).add(&operands[2].bits.resize(width)),
            Self::Overflows(op, signed) => return help(Helper::Overflows(op, signed), operands),
            Self::Symbol => a.add(b),
            Self::Constant | Self::Branch | Self::Test | Self::Address => a.resize(width),
            Self::Load { .. } | Self::Store { .. } | Self::Machine(_) => panic!("this needs a machine"),
        };
        Lane::new(bits, poison)
    }
}
