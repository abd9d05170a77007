//! Instructions: an opcode, flags, operands and blocks, in one shape for all.

use crate::{Attachment, Attributes, Block, Constant, FunctionType, Name, Type, Value};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type of the result; `Void` if there is none.
    pub ty: Type,
    pub operands: Vec<Operand>,
    /// A terminator's successors, or a phi's predecessors.
    pub blocks: Box<[Block]>,
    /// As the user wrote it, so a numbered value has its digits here.
    pub name: Option<Name>,
    pub metadata: Box<[Attachment]>,
    /// Where it starts in the text, in bytes.
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Local(Value),
    Constant(Constant),
    /// A `metadata` argument of a call.
    Metadata(Arc<Template>),
    /// The callee of a call to inline assembly, as written.
    InlineAsm(Arc<str>),
}

/// Each variant says what its operands and blocks are.
#[derive(Clone, Debug, PartialEq)]
pub enum Opcode {
    /// A parameter of the function. It is in no block.
    Param,
    Binary(BinaryOp),
    FloatBinary(FloatBinaryOp),
    FNeg,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Cast(CastOp),
    /// Condition, then, else.
    Select,
    Freeze,
    /// Operand `i` comes from block `i`.
    Phi,
    /// Vector, index.
    ExtractElement,
    /// Vector, element, index.
    InsertElement,
    /// Two vectors and the constant mask.
    ShuffleVector,
    /// Aggregate.
    ExtractValue(Box<[u32]>),
    /// Aggregate, member.
    InsertValue(Box<[u32]>),
    /// Base, then the indices into this type.
    GetElementPtr(Type),
    /// The number of elements, if the text gave one.
    Alloca {
        element: Type,
        align: Option<u64>,
    },
    /// Address.
    Load(Access),
    /// Value, address.
    Store(Access),
    /// Callee, the arguments, then the operands of the bundles.
    Call(Arc<Call>),
    /// As `Call`; the blocks are the normal and the unwind destination.
    Invoke(Arc<Call>),
    /// The result, unless the function returns `void`.
    Ret,
    /// No operand and one block, or the condition and the blocks for true and false.
    Br,
    /// The value and the default block, then a constant and a block for each case.
    Switch,
    Unreachable,
    /// An operation on bits that is defined for all operands, for code that is lifted from a machine. No text can spell it.
    Primitive(lockstep_bits::Op),
    /// An instruction or debug record that is read and printed, but has no model.
    Other(Arc<OtherOp>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatBinaryOp {
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

/// As a number, the outcomes for which it holds: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    PtrToAddr,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Implies `NUSW`, whether or not that is set.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const NNAN = 1 << 8;
        const NINF = 1 << 9;
        const NSZ = 1 << 10;
        const ARCP = 1 << 11;
        const CONTRACT = 1 << 12;
        const AFN = 1 << 13;
        const REASSOC = 1 << 14;
        const VOLATILE = 1 << 15;
        const INALLOCA = 1 << 16;
        const SWIFTERROR = 1 << 17;
        const TAIL = 1 << 18;
        const MUSTTAIL = 1 << 19;
        const NOTAIL = 1 << 20;
    }
}

impl Flags {
    /// Every fast-math flag.
    pub const FAST: Flags = Flags::NNAN
        .union(Flags::NINF)
        .union(Flags::NSZ)
        .union(Flags::ARCP)
        .union(Flags::CONTRACT)
        .union(Flags::AFN)
        .union(Flags::REASSOC);
    /// The flags that stand before `call`.
    pub const TAIL_KINDS: Flags = Flags::TAIL.union(Flags::MUSTTAIL).union(Flags::NOTAIL);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    /// `None` stands for the type's ABI alignment.
    pub align: Option<u64>,
    /// The scope and ordering of an atomic access, as written.
    pub atomic: Option<Arc<String>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub signature: Arc<FunctionType>,
    /// `None` for the C convention.
    pub convention: Option<Name>,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    /// One for each argument, variadic ones included.
    pub argument_attributes: Vec<Attributes>,
    pub bundles: Vec<Bundle>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub tag: Name,
    pub operand_count: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OtherOp {
    /// Such as `atomicrmw` or `#dbg_value`.
    pub mnemonic: Name,
    pub terminator: bool,
    /// The text after the mnemonic. Its holes stand for the instruction's operands and blocks.
    pub pieces: Vec<Piece>,
}

/// Text with holes for the values that it mentions, so that they can be renamed.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub pieces: Vec<Piece>,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(Box<str>),
    /// An operand by index, without its type.
    Operand(usize),
    Block(usize),
}

impl Instruction {
    /// An instruction without flags, blocks, a name or metadata.
    pub fn new(opcode: Opcode, ty: Type, operands: Vec<Operand>) -> Self {
        let (blocks, metadata) = Default::default();
        Self { opcode, flags: Flags::empty(), ty, operands, blocks, name: None, metadata, offset: 0 }
    }

    /// The operands that are parameters or results.
    pub fn locals(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().filter_map(|operand| if let Operand::Local(value) = operand { Some(*value) } else { None })
    }
}

impl Opcode {
    pub fn is_terminator(&self) -> bool {
        match self {
            Opcode::Ret | Opcode::Br | Opcode::Switch | Opcode::Unreachable | Opcode::Invoke(_) => true,
            Opcode::Other(other) => other.terminator,
            _ => false,
        }
    }

    pub fn is_debug_record(&self) -> bool {
        matches!(self, Opcode::Other(other) if other.mnemonic.starts_with('#'))
    }
}

impl Call {
    /// The arguments among the operands of this call.
    pub fn arguments<'a, T>(&self, operands: &'a [T]) -> &'a [T] {
        &operands[1..=self.argument_attributes.len()]
    }
}
