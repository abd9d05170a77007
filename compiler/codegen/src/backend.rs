//! What the compiler needs of a target, besides its instruction set.

use crate::{Arg, Inst, Isa, assembly::Unit, rule_sets::RuleFile};
use lockstep_ir::Type;
use lockstep_rules::MachineOp;
use smallvec::SmallVec;
use std::ops::Range;

pub trait Backend: Isa {
    fn data_layout(&self) -> &'static str;
    /// What `has(...)` finds in a rule's costs.
    fn features(&self) -> Vec<&'static str>;
    /// What rules may name, whether or not this processor has it.
    fn instructions(&self) -> Vec<MachineOp>;
    /// A rule is used only if this holds for each of its instructions.
    fn has_instruction(&self, op: MachineOp) -> bool;
    /// What the allocator and the scheduler must know of an instruction.
    fn constraints(&self, _: MachineOp) -> Constraints {
        Constraints::FREE
    }
    /// Rules from legal nodes to instructions.
    fn lowering(&self) -> RuleFile;
    /// Rules from instructions to better ones.
    fn merging(&self) -> RuleFile;
    /// Rules that run with those of lowering, and gather the parts of an address step by step.
    fn addressing(&self) -> Option<RuleFile> {
        None
    }
    /// `None` if inline assembly is not compiled.
    fn inline_syntax(&self) -> Option<&'static InlineSyntax> {
        None
    }
    fn segments(&self) -> Option<Segments> {
        None
    }

    fn registers(&self) -> &'static Registers;
    /// If there are any, flags are values that are allocated to these registers, copied and spilled. No callee saves one.
    fn predicates(&self) -> &'static [u8] {
        &[]
    }
    fn stack_alignment(&self) -> u64;
    fn assign(&self, arguments: &[Passed]) -> Assignment;
    /// For a function with these named arguments. `None` if a `va_list` is one pointer, which walks from the argument
    /// registers, saved just below the arguments on the stack, into those.
    fn va_list(&self, _named: &Assignment) -> Option<VaList> {
        None
    }

    /// For a result whose scalars have these widths.
    fn returns_in_memory(&self, widths: &[u32], words: usize) -> bool {
        let has_wide = widths.iter().any(|&width| width > self.word_bits());
        words > self.registers().results.len() || (has_wide && self.platform().wide_in_memory)
    }

    /// Where the bytes of a scalar start in the copy of a [`Placement::Reference`], which is of whole words.
    fn offset_in_copy(&self, width: u32) -> u64 {
        let padding = width.next_multiple_of(self.word_bits()) / 8 - width.div_ceil(8);
        if self.is_big_endian() { padding.into() } else { 0 }
    }

    /// The `operator` of an [`Arg::Symbol`] for a relocation operator of the rules.
    fn operator(&self, op: MachineOp, is_thread_local: bool) -> u8;
    /// The operator for a weak symbol itself, if the usual one does not give null where that is undefined.
    fn weak_operator(&self, _: MachineOp) -> Option<u8> {
        None
    }
    /// Whether a relocation can hold any address, even one outside every object.
    fn reaches_everywhere(&self) -> bool;
    /// A relocation can also hold an address that is less than this far from the start of its object.
    fn link_slack(&self) -> u64 {
        0
    }
    /// The size of an entry of a jump table, which is an address that is sign-extended.
    fn jump_table_entry_len(&self) -> u8;
    /// How many instructions a plain jump is sure to reach over.
    fn jump_reach(&self) -> usize;
    /// Whether this operand, counting the result and all parts, is a base that the next one is added to.
    fn is_base(&self, row: u16, position: usize) -> bool;
    /// Only a selected instruction, a call or the frame's set-up may change the flags.
    fn expand(&self, chore: Chore, code: &mut Vec<Inst>);
    /// One instruction that does what these two do, one after the other.
    fn join(&self, _: &Inst, _: &Inst) -> Option<Inst> {
        None
    }
    /// Improves a whole prologue, or an epilogue with its return.
    fn shorten_frame_code(&self, _: &mut Vec<Inst>) {}
    /// For an intrinsic of the target's own, by what follows `llvm.`.
    fn pseudo(&self, _intrinsic: &str) -> Option<Pseudo> {
        None
    }
    /// What the name of a function of the runtime library starts with.
    fn runtime_prefix(&self) -> &'static str {
        "__"
    }
}

/// By their numbers in [`Arg::Reg`]. A target keeps a register out of these lists if its chores need one.
pub struct Registers {
    pub arguments: &'static [u8],
    /// LLVM's `fastcc` goes on with these.
    pub fast_arguments: &'static [u8],
    /// Takes the address of a result in memory, if that is not an argument like others.
    pub result_address: Option<u8>,
    pub results: &'static [u8],
    /// Not saved by a callee. Each argument register is among these or `saved`.
    pub temporaries: &'static [u8],
    pub saved: &'static [u8],
    /// The temporaries that give the shortest encodings.
    pub cheap: &'static [u8],
    /// How many of `saved` one [`Chore::Push`] takes. With none they are stored in the frame, and with
    /// [`Registers::ALL_TOGETHER`] one push takes a word for each.
    pub pushed_together: usize,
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

impl Registers {
    pub const ALL_TOGETHER: usize = usize::MAX;

    /// The register of a [`Home::Register`].
    pub fn argument(&self, position: usize) -> u8 {
        let mut all = self.arguments.iter().chain(self.fast_arguments).chain(&self.result_address);
        *all.nth(position).expect("an assigned register")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Constraints {
    /// An instruction that gives flags writes a register too, which nothing reads, if this is not [`Need::Any`].
    pub result: Need,
    /// By their positions in a rule. Those after the last may be anywhere.
    pub operands: &'static [Need],
    /// Written besides the result.
    pub clobbers: &'static [u8],
    pub keeps_flags: bool,
}

impl Constraints {
    pub const FREE: Self = Self { result: Need::Any, operands: &[], clobbers: &[], keeps_flags: true };
}

/// Which register an operand or a result needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Any,
    Fixed(u8),
    /// A result takes the place of the first operand that is a register.
    Tied,
    /// A result is in none of the operands' registers. An operand is neither in the result's nor in a clobbered one.
    Apart,
}

/// An access that also moves its pointer, which is the intrinsic's first argument and last result. It is a
/// [`Chore::Selected`] of the words that it loads, the new pointer, and the words of its arguments. Both pointers are in one
/// register.
pub struct Pseudo {
    pub row: u16,
    /// The width of each.
    pub arguments: Vec<u32>,
    /// The position of an argument that must be a constant, its range, and what it is a multiple of.
    pub immediate: Option<(usize, Range<i64>, i64)>,
    /// The width of what it loads.
    pub loaded: Option<u32>,
    /// So many bits of that are stored where the argument at this position points, and are neither a result nor an operand.
    pub copy: Option<(usize, u32)>,
}

pub struct InlineSyntax {
    pub immediate_prefix: &'static str,
    /// The number of a register that a constraint names, if the text may change it.
    pub clobbered: fn(&str) -> Option<u8>,
    /// Takes an operand's arguments, as [`Chore::Selected`] has them, and gives its text.
    pub operand: fn(InlineOperand, &mut dyn Iterator<Item = Arg>, &Unit) -> String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InlineOperand {
    /// So many of its bits.
    Register(u32),
    Memory,
}

/// Registers whose contents an access can add to its address, and which cannot be read.
#[derive(Clone, Copy)]
pub struct Segments {
    /// Each with its register, unless it starts at zero.
    pub address_spaces: &'static [(u32, Option<u8>)],
    /// From an offset and a segment to an address.
    pub offset_in: MachineOp,
    /// From the segment of [`Registers::thread`] to its base.
    pub thread_pointer: MachineOp,
}

/// A `va_list` that is a structure. The function saves each argument register in an area, by its position, and after
/// them the vector registers that may hold arguments.
#[derive(Clone, Debug)]
pub struct VaList {
    pub len: u64,
    /// What [`Chore::SaveVectors`] writes.
    pub vector_len: u64,
    /// Each with its offset.
    pub fields: Vec<(u64, VaField)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VaField {
    /// The address of the first variadic argument on the stack.
    Stack,
    /// The address of this offset in the area.
    Saved(u64),
    Number(i32),
}

/// A scalar argument.
#[derive(Clone, Copy, Debug, Default)]
pub struct Passed {
    pub words: usize,
    /// In bits, where the IR says.
    pub width: u32,
    pub is_variadic: bool,
    /// It has `sret`, or stands for a result that does not fit the registers.
    pub is_result_address: bool,
    /// It is the first of an array, of so many scalars of this one width.
    pub array: Option<(usize, u32)>,
    /// The size and alignment of what a `byval` pointer points to.
    pub copy: Option<(u64, u64)>,
}

impl Passed {
    pub const RESULT_ADDRESS: Self =
        Self { words: 1, width: 0, is_variadic: false, is_result_address: true, array: None, copy: None };

    /// [`Passed::array`] for a value of this type, whose scalars have these widths.
    pub fn array_of(ty: &Type, widths: &[u32]) -> Option<(usize, u32)> {
        let &first = widths.first().filter(|&first| widths.iter().all(|width| width == first))?;
        matches!(ty, Type::Array(_)).then_some((widths.len(), first))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// By its position for [`Registers::argument`].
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
    /// What a `byval` pointer points to lies so many bytes above the stack pointer at the call. With `Words` instead, the
    /// caller passes the address of a copy.
    Copy(u64),
    /// Its first words are in the registers at these positions, and the rest lies at this offset.
    Split(Range<usize>, u64),
}

#[derive(Clone, Debug, Default)]
pub struct Assignment {
    pub placements: Vec<Placement>,
    /// How many argument registers are used or skipped.
    pub registers: usize,
    pub stack_len: u64,
    /// What cannot be passed, if the placements are not to be used.
    pub obstacle: Option<&'static str>,
}

impl Assignment {
    /// The next of so many argument registers, or else the next word of the stack.
    pub fn take_word(&mut self, register_count: usize, word_len: u64) -> Home {
        if self.registers < register_count {
            self.registers += 1;
            return Home::Register(self.registers - 1);
        }
        self.stack_len += word_len;
        Home::Stack(self.stack_len - word_len)
    }
}

/// What a target turns into instructions. An offset is any number of 32 bits.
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
    /// An instruction of a rule: its result, and then its operands. A condition or an address stands as the number of its
    /// row and then its own operands, and flags do not stand at all. The offset after a [base](Backend::is_base) may have
    /// grown too large.
    Selected(Inst),
    /// A selected branch, or the one that is taken just when that is not.
    Branch {
        inst: Inst,
        is_opposite: bool,
        label: Arg,
    },
    /// Lowers the stack pointer by [`Registers::pushed_together`] words, and stores up to so many registers from there up.
    /// With a [save area](crate::Platform::save_area), it stores them there and leaves the stack pointer.
    Push(SmallVec<[Arg; 2]>),
    Pop(SmallVec<[Arg; 2]>),
    /// For a [`VaList`].
    SaveVectors {
        base: Arg,
        offset: i64,
    },
    /// To a symbol or a register.
    Call(Arg),
    TailCall(Arg),
    Jump(Arg),
    /// To a label at any distance.
    FarJump(Arg),
    Return,
    Trap,
}
