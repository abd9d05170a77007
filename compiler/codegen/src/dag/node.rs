//! The nodes of a selection DAG.

use crate::assembly::SymbolId;
use lockstep_bits::Bits;
use lockstep_ir::{BinaryOp, Constant, ConstantKind, Flags, Operand, Type, Value};
use lockstep_rules::{Head, NodeOp};
use smallvec::SmallVec;

pub type Operands = SmallVec<[Operand; 2]>;

/// Each node has one integer result, which is as wide as a register if it means nothing. It may be poison, but never
/// undef. Only the operands of an [`Op`](Kind::Op) can be narrower or wider than a register.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub ty: Type,
    pub flags: Flags,
    /// Nodes, and numbers.
    pub operands: Operands,
    pub place: Place,
    /// It is needed even without users.
    pub is_root: bool,
    /// Once for each use.
    pub users: SmallVec<[Value; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub block: usize,
    /// A part of a block without calls. Nodes are shared only within one, so that few are live across a call.
    pub region: u32,
    /// Accesses and calls run in this order.
    pub position: u32,
    /// How many stores, calls and volatile loads come before it in its block.
    pub effects: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Op(Head),
    /// The first operand of a `symbol`. A thread-local symbol stands for its offset from the thread pointer.
    Global {
        symbol: SymbolId,
        size: u64,
        /// The address is a multiple of two to this power.
        aligned_bits: u8,
        is_thread_local: bool,
    },
    /// An address in the frame.
    Slot(Slot),
    /// The base of a segment, by its register. Only an operand that takes a segment can use it.
    Segment(u8),
    /// A copy of a register that is never allocated.
    ReadRegister(u8),
    WriteRegister(u8),
    /// The address just above the outgoing arguments, which move with the stack pointer.
    StackTop,
    /// A parameter of the function or of a block.
    Input(Extension),
    /// An operand for each argument register, one for this other register if there is one, and then the callee if it is
    /// indirect.
    Call(Callee, Option<u8>),
    /// A [`Pseudo`](crate::Pseudo) with so many results. The operand at the position `immediate` stays a number.
    Pseudo {
        row: u16,
        results: u8,
        immediate: Option<u8>,
    },
    /// One of the result registers of a call or of a pseudo-instruction.
    Result(u8, Extension),
    /// A branch, the value if it is taken, and the value if it is not.
    Choose,
    /// By its position among the function's. An operand is a register or an address.
    InlineAssembly(usize),
    Trap,
    Exit(Exit),
}

/// The end of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    /// The operands are for the successor's parameters.
    Jump,
    /// To the first successor if the operand is taken, and else to the second.
    Branch,
    /// To the successor whose address is the operand.
    Indirect,
    Return,
    TailCall(Callee, Option<u8>),
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Symbol(SymbolId),
    Indirect,
    /// The runtime library's function for this operation and width.
    Runtime(BinaryOp, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Object(usize),
    /// The arguments that the caller passed on the stack.
    Incoming,
    /// The arguments for a callee.
    Outgoing,
}

/// What the bits above a value's width hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    Any,
    Zero(u32),
    Sign(u32),
}

impl Kind {
    pub fn node(op: NodeOp) -> Self {
        Self::Op(Head::Node(op))
    }

    /// Whether two nodes with the same operands have the same result and no effect.
    pub fn is_shareable(self) -> bool {
        match self {
            Self::Op(Head::Node(op)) => !op.accesses_memory(),
            Self::Op(_) | Self::Global { .. } | Self::Slot(_) | Self::Segment(_) | Self::Choose => true,
            _ => false,
        }
    }
}

impl Node {
    pub fn width(&self) -> u32 {
        self.ty.number_width().expect("a node is an integer")
    }

    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().filter_map(as_node)
    }
}

pub fn constant(bits: Bits) -> Operand {
    ConstantKind::Bits(bits.clone()).of(&Type::Int(bits.width())).into()
}

pub fn number(width: u32, value: i64) -> Operand {
    constant(Bits::from_i64(width, value))
}

pub fn as_number(operand: &Operand) -> Option<&Bits> {
    if let Operand::Constant(Constant { kind: ConstantKind::Bits(bits), .. }) = operand { Some(bits) } else { None }
}

pub fn as_node(operand: &Operand) -> Option<Value> {
    if let Operand::Local(value) = operand { Some(*value) } else { None }
}
