//! Running instructions on any kind of words: what an emulator or a validator gives a target, and gets back.

use crate::Inst;
use lockstep_bits::Word;
use object::elf;

/// Registers and memory, whose contents are numbers or terms.
pub trait Processor {
    type Word: Word;

    /// Never asked for a register that is always zero.
    fn register(&mut self, number: u8) -> Self::Word;
    fn set_register(&mut self, number: u8, value: Self::Word);
    /// Of at most 16 bytes.
    fn load(&mut self, address: &Self::Word, len: u8) -> Self::Word;
    fn store(&mut self, address: &Self::Word, value: &Self::Word);
    /// Stores `count` units one after the other, from `to` up.
    fn repeat(&mut self, to: &Self::Word, run: Run<Self::Word>, count: &Self::Word) {
        let _ = (to, run);
        self.fault_if(&count.equals_zero().not(), "this processor has no string instructions");
    }

    /// A load that may fault whatever the condition, but is sure to reach memory only if that holds.
    fn load_if(&mut self, _condition: &Self::Word, address: &Self::Word, len: u8) -> Self::Word {
        self.load(address, len)
    }

    /// Bits that the manual leaves undefined.
    fn arbitrary(&mut self, width: u32) -> Self::Word;
    /// The instruction raises an exception if the condition holds. `what` names it, as in "a division overflows".
    fn fault_if(&mut self, condition: &Self::Word, what: &str);
}

/// What a string instruction stores.
pub enum Run<W> {
    Fill(W),
    /// Each `unit` of bytes is read just before it is written.
    Copy {
        from: W,
        unit: u8,
    },
}

impl<W: Word> Run<W> {
    pub fn unit(&self) -> u8 {
        match self {
            Run::Fill(value) => (value.width() / 8) as u8,
            Run::Copy { unit, .. } => *unit,
        }
    }
}

/// Where an instruction goes on.
pub enum Control<W> {
    Next,
    Branch {
        condition: W,
        target: W,
    },
    /// The first of `insts` runs in its place if the condition holds, and else the second. Each may choose again.
    Either {
        condition: W,
        insts: Box<[Inst; 2]>,
    },
    Jump(W),
    /// The address of the next instruction is where the ABI has a callee find it.
    Call(W),
    /// A jump in the form that the ABI suggests for a return.
    Return(W),
    /// If the condition holds, `inst` runs in its place, with its relocations, and is not guarded again.
    Guarded {
        condition: W,
        inst: Inst,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    SystemCall,
    Trap,
    /// The bytes are no instruction of this target, or are not meant for their relocation or their place.
    Illegal,
}

/// What a type of relocation asks of the linker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fixup {
    /// It changes no meaning.
    Hint,
    /// An operand gets a part of a value. The instruction that is `also_at` so many bytes later gets another.
    Operand { referent: Referent, is_relative: bool, also_at: Option<u64> },
    /// These bytes, in data or within an instruction, get a whole value. The code model lets an address lie so far
    /// before and after its object.
    Field { referent: Referent, is_relative: bool, len: u8, slack: [i64; 2] },
    /// An operand gets a part of the value of the relocation at the symbol, which has one of these types.
    Paired(&'static [elf::RelocationType]),
    /// These bytes become the symbol's address.
    Datum { len: u8 },
    /// A word that code loads becomes a value other than the symbol's address.
    Literal { referent: Referent, is_relative: bool },
    /// The symbol's address is added to these bytes, or taken from them.
    Term { len: u8, is_subtracted: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Symbol,
    /// Its distance from the thread pointer.
    ThreadOffset,
    /// Its distance from the aligned word that this register, which is [fixed](crate::Registers::fixed), points to.
    OffsetFrom(u8),
    /// The word of the global offset table that holds its address, or that distance.
    Slot,
    ThreadSlot,
}

/// The value of an instruction's relocation: `base + addend`, taken to be within the relocation's reach.
pub struct Patch<W> {
    pub ty: elf::RelocationType,
    /// Where it is in the instruction.
    pub offset: u64,
    /// The relocation is that of an earlier instruction.
    pub is_continued: bool,
    pub base: W,
    /// `base` is a multiple of this power of two.
    pub align: u64,
    pub addend: i64,
}

impl<W: Word> Control<W> {
    /// A guarded instruction is taken to be skipped.
    pub fn destination(self, next: W) -> W {
        match self {
            Control::Next | Control::Guarded { .. } | Control::Either { .. } => next,
            Control::Branch { condition, target } => condition.ite(&target, &next),
            Control::Jump(target) | Control::Call(target) | Control::Return(target) => target,
        }
    }
}
