//! Instructions and constants as rules see them.

use crate::{NodeOp, Operation, operation::Shape};
use lockstep_bits::Bits;
use lockstep_ir::{
    BinaryOp, CastOp, Constant, ConstantKind, Flags, FloatBinaryOp, FloatPredicate, Instruction, IntPredicate, Module,
    Opcode, Operand, Type, semantics::called_global,
};
use std::sync::{Arc, LazyLock};

/// An operation that a pattern can match, in a form that is cheap to compare and hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Binary(BinaryOp),
    FloatBinary(FloatBinaryOp),
    FNeg,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Cast(CastOp),
    Select,
    Freeze,
    /// A `getelementptr` of `i8` with one index.
    Offset,
    Intrinsic(&'static str),
    Node(NodeOp),
}

static INTRINSICS: LazyLock<Vec<(&'static str, Shape)>> = LazyLock::new(|| {
    let describe = |(_, operation)| match operation {
        Operation::Intrinsic(name) => Some((name, operation.shape())),
        _ => None,
    };
    Operation::all().into_iter().filter_map(describe).collect()
});

impl Head {
    /// The operation of an instruction and its operands, which for a call are the arguments.
    pub fn of<'a>(module: &Module, instruction: &'a Instruction) -> Option<(Head, &'a [Operand])> {
        let Opcode::Call(call) = &instruction.opcode else {
            let head = Self::of_opcode(&instruction.opcode)?;
            return (head != Head::Offset || instruction.operands.len() == 2).then_some((head, &instruction.operands));
        };
        let name = module.called_intrinsic(instruction)?;
        let &(name, shape) = INTRINSICS.iter().find(|(known, _)| *known == name)?;
        let (signature, callee) = (&call.signature, module.globals[called_global(instruction)?].function()?);
        let expected = |index| if shape == Shape::Flagged && index == 1 { &Type::BOOL } else { &signature.result };
        let is_exact = callee.signature == *signature
            && !signature.variadic
            && signature.params.len() == shape.arity()
            && signature.params.iter().enumerate().all(|(index, ty)| ty == expected(index))
            && signature.result.scalar().is_floating_point() == Operation::Intrinsic(name).takes_floats();
        // Any other attribute only adds poison or undefined behaviour, which a rewrite may drop.
        let is_ordinary = call.bundles.is_empty()
            && call.convention.is_none()
            && !call.attributes.has("strictfp")
            && !instruction.flags.contains(Flags::MUSTTAIL);
        (is_exact && is_ordinary).then(|| (Head::Intrinsic(name), call.arguments(&instruction.operands)))
    }

    pub fn of_operation(operation: &Operation) -> Option<Head> {
        match operation {
            Operation::Instruction(opcode) => Self::of_opcode(opcode),
            Operation::Intrinsic(name) => Some(Head::Intrinsic(name)),
            Operation::Node(op) => Some(Head::Node(*op)),
            Operation::Helper(_) => None,
        }
    }

    pub fn operation(self) -> Operation {
        Operation::Instruction(match self {
            Head::Binary(op) => Opcode::Binary(op),
            Head::FloatBinary(op) => Opcode::FloatBinary(op),
            Head::FNeg => Opcode::FNeg,
            Head::ICmp(predicate) => Opcode::ICmp(predicate),
            Head::FCmp(predicate) => Opcode::FCmp(predicate),
            Head::Cast(op) => Opcode::Cast(op),
            Head::Select => Opcode::Select,
            Head::Freeze => Opcode::Freeze,
            Head::Offset => Opcode::GetElementPtr(Type::Int(8)),
            Head::Intrinsic(name) => return Operation::Intrinsic(name),
            Head::Node(op) => return Operation::Node(op),
        })
    }

    pub fn of_opcode(opcode: &Opcode) -> Option<Head> {
        Some(match *opcode {
            Opcode::Binary(op) => Head::Binary(op),
            Opcode::FloatBinary(op) => Head::FloatBinary(op),
            Opcode::FNeg => Head::FNeg,
            Opcode::ICmp(predicate) => Head::ICmp(predicate),
            Opcode::FCmp(predicate) => Head::FCmp(predicate),
            Opcode::Cast(op) => Head::Cast(op),
            Opcode::Select => Head::Select,
            Opcode::Freeze => Head::Freeze,
            Opcode::GetElementPtr(Type::Int(8)) => Head::Offset,
            _ => return None,
        })
    }

    /// The operation that means the same with its two operands exchanged.
    pub fn mirrored(self) -> Option<Head> {
        use {BinaryOp::*, FloatBinaryOp::*, FloatPredicate as F, IntPredicate as I};
        fn other<T: Copy + PartialEq>(pairs: [[T; 2]; 4], one: T) -> T {
            pairs.iter().find(|pair| pair.contains(&one)).map_or(one, |pair| pair[usize::from(pair[0] == one)])
        }
        match self {
            Head::Binary(Add | Mul | And | Or | Xor)
            | Head::FloatBinary(FAdd | FMul)
            | Head::Intrinsic("smin" | "smax" | "umin" | "umax" | "sadd.sat" | "uadd.sat") => Some(self),
            Head::ICmp(predicate) => Some(Head::ICmp(other(
                [[I::Ugt, I::Ult], [I::Uge, I::Ule], [I::Sgt, I::Slt], [I::Sge, I::Sle]],
                predicate,
            ))),
            Head::FCmp(predicate) => Some(Head::FCmp(other(
                [[F::Ogt, F::Olt], [F::Oge, F::Ole], [F::Ugt, F::Ult], [F::Uge, F::Ule]],
                predicate,
            ))),
            _ => None,
        }
    }
}

/// The bits of a number, or of a splat of one without undef or poison lanes. Null is the number zero.
pub fn number(module: &Module, operand: &Operand) -> Option<Bits> {
    fn of_constant(module: &Module, constant: &Constant) -> Option<Bits> {
        match (&constant.kind, &constant.ty, constant.ty.scalar()) {
            (ConstantKind::Bits(bits), _, Type::Int(_) | Type::Float(_)) => Some(bits.clone()),
            (ConstantKind::Zero, _, scalar @ (Type::Int(_) | Type::Float(_) | Type::Ptr(0))) => {
                Some(Bits::zero(module.layout.lane_width(scalar)))
            }
            (ConstantKind::Splat(element), ..) => of_constant(module, element),
            (ConstantKind::Aggregate(lanes), Type::Vector(_), _) => {
                let first = of_constant(module, lanes.first()?)?;
                lanes[1..].iter().all(|lane| of_constant(module, lane).as_ref() == Some(&first)).then_some(first)
            }
            _ => None,
        }
    }
    let Operand::Constant(constant) = operand else { return None };
    of_constant(module, constant)
}

/// The inverse of [`number`].
pub fn splat(ty: &Type, bits: Bits) -> Constant {
    let kind = match ty {
        Type::Vector(_) | Type::Ptr(_) if bits.is_zero() => ConstantKind::Zero,
        Type::Vector(vector) => ConstantKind::Splat(Arc::new(splat(&vector.element, bits))),
        _ => ConstantKind::Bits(bits),
    };
    Constant { ty: ty.clone(), kind }
}

/// Whether the module's layout is the one that LLVM will use. With only a triple, LLVM takes that target's.
pub fn has_known_layout(module: &Module) -> bool {
    module.layout.is_specified() || module.triple.is_none()
}
