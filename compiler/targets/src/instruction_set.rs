//! What a target gives besides its [`Backend`]: its names and features, and all that is generic over the kind of words.

use crate::{Claim, Fresh};
use lockstep_bits::Word;
use lockstep_codegen::{Backend, Control, Effect, Fixup, Inst, Patch, Processor, Stop};
use lockstep_rules::MachineOp;
use object::elf;

pub trait InstructionSet: Backend + Copy + 'static {
    /// One for each architecture, without features.
    const BASES: &'static [Self];

    /// What a triple may start with, the usual name first.
    fn names(&self) -> &'static [&'static str];

    /// The base as one of its names stands for it.
    fn named(self, _name: &str) -> Self {
        self
    }

    /// For what follows the name in a triple.
    fn on_system(self, _system: &str) -> Self {
        self
    }

    /// `features` is a list such as `+m,+c,-zba`.
    fn with(self, features: &str) -> Result<Self, String>;

    /// For a module's `target-abi` flag.
    fn with_abi(self, abi: &str) -> Result<Self, String> {
        Err(format!("the ABI `{abi}` is not supported by this back end"))
    }

    /// So that each row of the table is decoded.
    fn with_all_features(self) -> Self;

    /// As [`InstructionSet::with`] reads it.
    fn feature_list(&self) -> String;

    /// Of a base: enough sets of features that, between them, each rule can apply.
    fn samples(self) -> Vec<Self>;

    /// What an instruction of a rule does, and whether it can be encoded and linked with these operands.
    fn meaning<W: Word>(&self, op: MachineOp, operands: &[W]) -> (Effect<W>, W);

    /// The access that a [`Pseudo`](lockstep_codegen::Pseudo) makes for these arguments of its intrinsic, and the new pointer.
    /// `unknown` is a word of the processor's state that no argument gives.
    fn pseudo_meaning<W: Word>(&self, _row: u16, _arguments: &[W], _unknown: &W) -> (Effect<W>, W) {
        unreachable!("this target has no pseudo-instructions")
    }

    /// As [`Claims`](crate::Claims). `prove` and the gate prove them.
    fn claims<W: Word>(&self, _: Fresh<'_, W>) -> Vec<Claim<W>> {
        Vec::new()
    }

    /// Runs the instruction at `pc`, on numbers or on terms. A `patch` takes the place of its immediate.
    fn execute<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patch: Option<&Patch<P::Word>>,
    ) -> Result<Control<P::Word>, Stop>;

    /// As [`InstructionSet::execute`], for a target whose instructions can have more than one relocation.
    fn execute_with_all<P: Processor>(
        &self,
        processor: &mut P,
        pc: &P::Word,
        inst: &Inst,
        patches: &[Patch<P::Word>],
    ) -> Result<Control<P::Word>, Stop> {
        if patches.len() > 1 || patches.iter().any(|patch| patch.offset > 0) {
            return Err(Stop::Illegal);
        }
        self.execute(processor, pc, inst, patches.first())
    }

    /// Whether an object with these flags passes integers as the target's ABI does.
    fn has_abi_of(&self, _: elf::FileFlags) -> bool {
        true
    }

    /// `None` for a relocation without a model.
    fn fixup(&self, ty: elf::RelocationType) -> Option<Fixup>;

    /// Whether the code model lets a relocation hold this address.
    fn is_linkable<W: Word>(&self, address: &W) -> W;

    /// Does the linker's work on the `bytes` from a relocation's place on. For an operand, the `value` is the one that
    /// its [`Fixup`] names. Also gets the types without a model, with the symbol's address.
    fn relocate(&self, ty: elf::RelocationType, bytes: &mut [u8], place: u64, value: u64) -> Option<()>;

    /// Whether LLVM can assemble and link its code, and QEMU can run it. The next two are asked for only if so.
    fn has_outside_tools(&self) -> bool {
        true
    }

    /// Assembly for a Linux program that calls `lockstep.driver` on a buffer, and that exits at `lockstep.missing`.
    fn start_up_code(&self) -> &'static str;

    /// What follows `qemu-` in the name of its emulator.
    fn qemu_architecture(&self) -> &'static str {
        self.names()[0]
    }

    /// For QEMU's `-cpu`.
    fn qemu_processor(&self) -> String;
}
