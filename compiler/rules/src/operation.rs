//! The operations that a rule can name: their spelling, their types and their flags.

use crate::NodeOp;
use lockstep_ir::{BinaryOp, CastOp, Flags, FloatBinaryOp, FloatPredicate, IntPredicate, Opcode, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Instruction(Opcode),
    /// Without `llvm.` and its types.
    Intrinsic(&'static str),
    /// A function of constants that IR does not have.
    Helper(Helper),
    /// Only a back end's rules can name it.
    Node(NodeOp),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helper {
    IsPowerOfTwo,
    /// The position of the lowest one.
    Log2,
    PowerOfTwo,
    Overflows(BinaryOp, bool),
}

/// How the operands' types relate to the result's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// This many operands, all of the result's type.
    Uniform(usize),
    /// This many operands of one type, and an `i1` result.
    Test(usize),
    /// An operand of the result's type, and a constant `i1`.
    Flagged,
    Select,
    Cast,
    Offset,
    /// Two operands of one type, which is half as wide as the result's.
    Halves,
    /// Two operands of the result's type, and an `i1`.
    Carry,
}

const INTRINSICS: &[(&str, Shape)] = &[
    ("abs", Shape::Flagged),
    ("ctlz", Shape::Flagged),
    ("cttz", Shape::Flagged),
    ("ctpop", Shape::Uniform(1)),
    ("bswap", Shape::Uniform(1)),
    ("bitreverse", Shape::Uniform(1)),
    ("smin", Shape::Uniform(2)),
    ("smax", Shape::Uniform(2)),
    ("umin", Shape::Uniform(2)),
    ("umax", Shape::Uniform(2)),
    ("sadd.sat", Shape::Uniform(2)),
    ("uadd.sat", Shape::Uniform(2)),
    ("ssub.sat", Shape::Uniform(2)),
    ("usub.sat", Shape::Uniform(2)),
    ("fshl", Shape::Uniform(3)),
    ("fshr", Shape::Uniform(3)),
    ("fabs", Shape::Uniform(1)),
    ("copysign", Shape::Uniform(2)),
];

const HELPERS: &[(&str, Helper)] = &[
    ("ispow2", Helper::IsPowerOfTwo),
    ("log2", Helper::Log2),
    ("pow2", Helper::PowerOfTwo),
    ("sadd.overflows", Helper::Overflows(BinaryOp::Add, true)),
    ("uadd.overflows", Helper::Overflows(BinaryOp::Add, false)),
    ("ssub.overflows", Helper::Overflows(BinaryOp::Sub, true)),
    ("usub.overflows", Helper::Overflows(BinaryOp::Sub, false)),
    ("smul.overflows", Helper::Overflows(BinaryOp::Mul, true)),
    ("umul.overflows", Helper::Overflows(BinaryOp::Mul, false)),
];

const FLAGS: &[Flags] = &[
    Flags::NUW,
    Flags::NSW,
    Flags::EXACT,
    Flags::DISJOINT,
    Flags::NNEG,
    Flags::SAMESIGN,
    Flags::INBOUNDS,
    Flags::NUSW,
    Flags::NNAN,
    Flags::NINF,
    Flags::NSZ,
];

/// The flags that a rule may name, spelled as in IR.
pub(crate) fn named_flags() -> impl Iterator<Item = (&'static str, Flags)> {
    FLAGS.iter().map(|&flag| (flag.keywords().next().expect("every flag has a keyword"), flag))
}

impl Operation {
    /// Each operation with its name.
    pub fn all() -> Vec<(String, Operation)> {
        let casts =
            CastOp::ALL.iter().filter(|op| !matches!(op, CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::AddrSpaceCast));
        let opcodes = [Opcode::FNeg, Opcode::Freeze, Opcode::Select, Opcode::GetElementPtr(Type::Int(8))].into_iter();
        let opcodes = opcodes.chain(BinaryOp::ALL.iter().copied().map(Opcode::Binary));
        let opcodes = opcodes.chain(FloatBinaryOp::ALL.iter().copied().map(Opcode::FloatBinary));
        let opcodes = opcodes.chain(IntPredicate::ALL.iter().copied().map(Opcode::ICmp));
        let opcodes = opcodes.chain(FloatPredicate::ALL.iter().copied().map(Opcode::FCmp));
        let all = opcodes.chain(casts.copied().map(Opcode::Cast)).map(Operation::Instruction);
        let all = all.chain(INTRINSICS.iter().map(|(name, _)| Operation::Intrinsic(name)));
        all.chain(HELPERS.iter().map(|(_, helper)| Operation::Helper(*helper)))
            .map(|operation| (operation.name(), operation))
            .collect()
    }

    pub fn name(&self) -> String {
        match self {
            Operation::Instruction(Opcode::ICmp(predicate)) => predicate.keyword().into(),
            Operation::Instruction(Opcode::FCmp(predicate)) => format!("f{}", predicate.keyword()),
            Operation::Instruction(Opcode::Select) => "sel".into(),
            Operation::Instruction(Opcode::GetElementPtr(_)) => "gep".into(),
            Operation::Instruction(opcode) => opcode.mnemonic().into(),
            Operation::Intrinsic(name) => (*name).into(),
            Operation::Node(op) => op.name(),
            Operation::Helper(helper) => {
                HELPERS.iter().find(|(_, known)| known == helper).expect("a listed helper").0.into()
            }
        }
    }

    /// Whether its result follows from its operands alone, so that on constants it is a constant.
    pub fn can_fold(&self) -> bool {
        !matches!(self, Operation::Node(op) if !op.can_fold())
    }

    /// Whether its last operand is a scalar constant, even for vectors.
    pub fn has_immediate(&self) -> bool {
        self.shape() == Shape::Flagged
    }

    pub(crate) fn shape(&self) -> Shape {
        match self {
            Operation::Instruction(Opcode::ICmp(_) | Opcode::FCmp(_)) | Operation::Helper(Helper::Overflows(..)) => {
                Shape::Test(2)
            }
            Operation::Helper(Helper::IsPowerOfTwo) => Shape::Test(1),
            Operation::Instruction(Opcode::Select) => Shape::Select,
            Operation::Instruction(Opcode::Cast(_)) => Shape::Cast,
            Operation::Instruction(Opcode::GetElementPtr(_)) => Shape::Offset,
            Operation::Instruction(Opcode::FNeg | Opcode::Freeze) | Operation::Helper(_) => Shape::Uniform(1),
            Operation::Instruction(_) => Shape::Uniform(2),
            Operation::Node(op) => op.shape(),
            Operation::Intrinsic(name) => {
                INTRINSICS.iter().find(|(known, _)| known == name).expect("a listed intrinsic").1
            }
        }
    }

    /// Whether it may choose the bits of a NaN or, with `nsz`, the sign of a zero.
    pub fn has_float_choices(&self) -> bool {
        let converts = matches!(self, Operation::Instruction(Opcode::Cast(CastOp::FpTrunc | CastOp::FpExt)));
        converts || (self.takes_floats() && self.shape() != Shape::Test(2))
    }

    /// Whether a matched instruction can be poison more often than the pattern says, by a flag or an attribute.
    pub fn may_carry_more_poison(&self) -> bool {
        !self.allowed_flags().is_empty()
            || self.has_float_choices()
            || matches!(self, Operation::Intrinsic(_) | Operation::Instruction(Opcode::Select))
    }

    pub(crate) fn takes_floats(&self) -> bool {
        matches!(
            self,
            Operation::Instruction(Opcode::FloatBinary(_) | Opcode::FNeg | Opcode::FCmp(_))
                | Operation::Intrinsic("fabs" | "copysign")
        )
    }

    /// The flags that a rule may write on it.
    pub fn allowed_flags(&self) -> Flags {
        use BinaryOp::*;
        match self {
            _ if self.takes_floats() => Flags::NNAN | Flags::NINF | Flags::NSZ,
            Operation::Instruction(Opcode::Binary(Add | Sub | Mul | Shl) | Opcode::Cast(CastOp::Trunc)) => {
                Flags::NUW | Flags::NSW
            }
            Operation::Instruction(Opcode::Binary(UDiv | SDiv | LShr | AShr)) => Flags::EXACT,
            Operation::Instruction(Opcode::Binary(Or)) => Flags::DISJOINT,
            Operation::Instruction(Opcode::Cast(CastOp::ZExt | CastOp::UiToFp)) => Flags::NNEG,
            Operation::Instruction(Opcode::ICmp(_)) => Flags::SAMESIGN,
            Operation::Instruction(Opcode::GetElementPtr(_)) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            _ => Flags::empty(),
        }
    }
}

impl Shape {
    pub(crate) fn arity(self) -> usize {
        match self {
            Shape::Uniform(count) | Shape::Test(count) => count,
            Shape::Cast => 1,
            Shape::Flagged | Shape::Offset | Shape::Halves => 2,
            Shape::Select | Shape::Carry => 3,
        }
    }
}
