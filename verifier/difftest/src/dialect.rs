//! Which IR a compiler can read. It is found by trying, so it holds for any compiler and any flags.

use lockstep_ir::{BinaryOp, CastOp, Flags, Opcode, Type};
use std::fmt;

/// The syntax of one release of LLVM, named after what that release added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    Base = 14,
    OpaquePointers,
    MemoryEffects,
    FloatClasses,
    Disjoint,
    Ranges,
    SameSign,
    #[default]
    Captures,
}

impl Dialect {
    /// Each dialect, the newest first, with a module that needs it.
    pub const PROBES: [(Dialect, &str); 8] = [
        (
            Self::Captures,
            "define i1 @probe(ptr captures(none) %x) {\n  %r = icmp samesign eq ptr %x, null\n  ret i1 %r\n}\n",
        ),
        (Self::SameSign, "define i1 @probe(i8 %x) {\n  %r = icmp samesign ult i8 %x, 1\n  ret i1 %r\n}\n"),
        (Self::Ranges, "define i8 @probe(i8 range(i8 0, 4) %x) {\n  ret i8 %x\n}\n"),
        (Self::Disjoint, "define i8 @probe(i8 %x) {\n  %r = or disjoint i8 %x, 1\n  ret i8 %r\n}\n"),
        (Self::FloatClasses, "define float @probe(float nofpclass(nan) %x) {\n  ret float %x\n}\n"),
        (Self::MemoryEffects, "define i8 @probe(i8 %x) memory(none) {\n  ret i8 %x\n}\n"),
        (Self::OpaquePointers, "define ptr @probe(ptr %x) {\n  ret ptr %x\n}\n"),
        (Self::Base, "define i8 @probe(i8 %x) {\n  ret i8 %x\n}\n"),
    ];

    /// The flags that an instruction with a result of type `ty` may have, other than those that allow inexact results.
    pub(crate) fn flags(self, opcode: &Opcode, ty: &Type) -> Flags {
        use BinaryOp::*;
        let since = |dialect, flags| if self >= dialect { flags } else { Flags::empty() };
        let fast_math = Flags::NNAN | Flags::NINF | Flags::NSZ;
        match opcode {
            Opcode::Binary(Add | Sub | Mul | Shl) => Flags::NUW | Flags::NSW,
            Opcode::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Opcode::Binary(Or) => since(Self::Disjoint, Flags::DISJOINT),
            Opcode::Cast(CastOp::ZExt) => since(Self::Disjoint, Flags::NNEG),
            Opcode::Cast(CastOp::UiToFp) => since(Self::Ranges, Flags::NNEG),
            Opcode::Cast(CastOp::Trunc) => since(Self::Ranges, Flags::NUW | Flags::NSW),
            Opcode::ICmp(_) => since(Self::SameSign, Flags::SAMESIGN),
            Opcode::GetElementPtr(_) => Flags::INBOUNDS | since(Self::Ranges, Flags::NUW | Flags::NUSW),
            Opcode::FloatBinary(_) | Opcode::FNeg | Opcode::FCmp(_) => fast_math,
            Opcode::Select | Opcode::Phi | Opcode::Call(_) if ty.scalar().is_floating_point() => fast_math,
            _ => Flags::empty(),
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Base => f.write_str("LLVM 14, without pointers (opt needs --opt-arg=-opaque-pointers for them)"),
            _ => write!(f, "LLVM {}", *self as u8),
        }
    }
}
