//! What the compiler needs of a target, besides its instruction set.

use crate::{Arg, Inst, Isa, rule_sets::RuleFile};
use lockstep_rules::MachineOp;
use smallvec::SmallVec;

pub trait Backend: Isa {
    fn data_layout(&self) -> &'static str;
    /// What `has(...)` finds in a rule's costs.
    fn features(&self) -> Vec<&'static str>;
    /// What rules may name, whether or not this processor has it.
    fn instructions(&self) -> Vec<MachineOp>;
    /// A rule is used only if this holds for each of its instructions.
    fn has_instruction(&self, op: MachineOp) -> bool;
    /// Rules from legal nodes to instructions.
    fn lowering(&self) -> RuleFile;
    /// Rules from instructions to better ones.
    fn merging(&self) -> RuleFile;

    fn registers(&self) -> &'static Registers;
    fn stack_alignment(&self) -> u64;
    fn assign(&self, arguments: &[Passed]) -> Assignment;

    /// The `operator` of an [`Arg::Symbol`] for a relocation operator of the rules.
    fn operator(&self, op: MachineOp, is_thread_local: bool) -> u8;
    /// Whether a relocation can hold any address, even one outside every object.
    fn reaches_everywhere(&self) -> bool;
    /// The size of an entry of a jump table, which is an address that is sign-extended.
    fn jump_table_entry_len(&self) -> u8;
    /// How many instructions a plain jump is sure to reach over.
    fn jump_reach(&self) -> usize;
    /// Whether this operand, counting the result, is a base that the next one is added to.
    fn is_base(&self, row: u16, position: usize) -> bool;
    /// The branch that is taken just when this one is not.
    fn opposite(&self, branch: u16) -> u16;
    fn expand(&self, chore: Chore, code: &mut Vec<Inst>);
}

/// By their numbers in [`Arg::Reg`]. A target keeps a register out of these lists if its chores need one.
pub struct Registers {
    pub arguments: &'static [u8],
    /// LLVM's `fastcc` goes on with these.
    pub fast_arguments: &'static [u8],
    pub results: &'static [u8],
    /// Not saved by a callee. The argument registers are among them.
    pub temporaries: &'static [u8],
    pub saved: &'static [u8],
    /// The temporaries that give the shortest encodings.
    pub cheap: &'static [u8],
    pub stack: u8,
    /// One of `saved`. It is set aside only if the stack pointer moves during the function.
    pub frame: u8,
    /// Where a callee finds its return address. `None` if a call pushes it.
    pub link: Option<u8>,
    pub thread: u8,
    /// They belong to the platform, so no function may change them. `thread` is one.
    pub fixed: &'static [u8],
    pub zero: Option<u8>,
    /// A temporary that is no argument, for the callee of a tail call.
    pub tail_callee: u8,
}

/// A scalar argument.
#[derive(Clone, Copy, Debug)]
pub struct Passed {
    pub words: usize,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// By its position in [`Registers::arguments`].
    Register(usize),
    /// Bytes above the stack pointer at the call.
    Stack(u64),
}

#[derive(Clone, Debug)]
pub enum Placement {
    /// The least significant word first.
    Words(SmallVec<[Home; 2]>),
    /// The address of a copy.
    Reference(Home),
}

#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub placements: Vec<Placement>,
    /// How many argument registers are used or skipped.
    pub registers: usize,
    pub stack_len: u64,
}

/// Code that no rule selects. An offset is any number of 32 bits.
#[derive(Clone, Debug)]
pub enum Chore {
    Copy {
        to: Arg,
        from: Arg,
    },
    Reload {
        to: Arg,
        base: Arg,
        offset: i64,
    },
    Spill {
        from: Arg,
        base: Arg,
        offset: i64,
    },
    AddOffset {
        to: Arg,
        base: Arg,
        offset: i64,
    },
    /// An instruction with a [base](Backend::is_base), whose offset may be too large for it.
    Rebased(Inst),
    /// To a symbol or a register.
    Call(Arg),
    TailCall(Arg),
    Jump(Arg),
    /// To a label at any distance.
    FarJump(Arg),
    Return,
    Trap,
}
