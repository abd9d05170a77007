//! Register allocation, by `regalloc2`.

use super::{Action, Code, physical, predicates};
use crate::{Backend, Fallible};
use regalloc2::{
    Block, Function, Inst, InstRange, MachineEnv, Operand, Output, PRegSet, RegClass, RegallocOptions, VReg,
};

/// The allocator knows two ranks of registers, and there are three: cheap ones, other temporaries, and those that must be
/// saved. So it first gets the cheap ones with one other rank, and all registers only if it then spills.
pub(super) fn allocate(code: &Code, backend: &dyn Backend, has_frame_pointer: bool) -> Fallible<Output> {
    let registers = backend.registers();
    let set = |numbers: &[u8]| {
        numbers
            .iter()
            .filter(|&&number| !(has_frame_pointer && number == registers.frame))
            .copied()
            .map(physical)
            .collect::<PRegSet>()
    };
    let attempt = |preferred: PRegSet, others: PRegSet| {
        let environment = MachineEnv {
            preferred_regs_by_class: [preferred, predicates(backend), PRegSet::empty()],
            non_preferred_regs_by_class: [others & preferred.invert(), PRegSet::empty(), PRegSet::empty()],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let options = RegallocOptions { validate_ssa: cfg!(debug_assertions), ..RegallocOptions::default() };
        regalloc2::run(code, &environment, &options).map_err(|error| format!("this use of registers ({error})"))
    };
    let (cheap, temporaries, saved) = (set(registers.cheap), set(registers.temporaries), set(registers.saved));
    let first = attempt(cheap, if code.has_calls() { temporaries | saved } else { temporaries })?;
    if first.num_spillslots == 0 || code.has_calls() { Ok(first) } else { attempt(temporaries, saved) }
}

impl Code {
    pub(super) fn has_calls(&self) -> bool {
        self.steps.iter().any(|step| step.action == Action::Call)
    }
}

impl Function for Code {
    fn num_insts(&self) -> usize {
        self.steps.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        self.blocks[block.index()].steps
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, step: Inst) -> bool {
        matches!(self.steps[step.index()].action, Action::Return | Action::TailCall | Action::Unreachable)
    }

    fn is_branch(&self, step: Inst) -> bool {
        matches!(self.steps[step.index()].action, Action::Jump | Action::Branch(_) | Action::Indirect)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, step: Inst) -> &[Operand] {
        &self.steps[step.index()].operands
    }

    fn inst_clobbers(&self, step: Inst) -> PRegSet {
        self.steps[step.index()].clobbers
    }

    fn num_vregs(&self) -> usize {
        self.register_count
    }

    fn debug_value_labels(&self) -> &[(VReg, Inst, Inst, u32)] {
        &self.queries
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}
