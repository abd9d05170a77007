//! What the shared compiler needs of XCore, and its ABI.

use super::{CP, DP, ID, LR, R11, SP, XCore, chores, selected};
use lockstep_codegen::{
    Assignment, Backend, Chore, Constraints, Inst, Isa, Passed, Placement, Registers, rule_file, rule_sets::RuleFile,
};
use lockstep_rules::MachineOp;

static REGISTERS: Registers = Registers {
    arguments: &[0, 1, 2, 3],
    fast_arguments: &[],
    result_address: None,
    results: &[0, 1, 2, 3],
    temporaries: &[0, 1, 2, 3, R11],
    saved: &[4, 5, 6, 7, 8, 9, 10],
    cheap: &[0, 1, 2, 3, R11],
    pushed_together: 0,
    stack: SP,
    frame: 10,
    link: Some(LR),
    thread: ID,
    fixed: &[CP, DP, ID],
    zero: None,
    tail_callee: R11,
};

impl Backend for XCore {
    fn data_layout(&self) -> &'static str {
        "e-m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32"
    }

    fn features(&self) -> Vec<&'static str> {
        vec!["increment", "multiply", "offsets", "andnot", "bswap", "bitreverse"]
    }

    fn instructions(&self) -> Vec<MachineOp> {
        selected::all()
    }

    fn has_instruction(&self, _: MachineOp) -> bool {
        true
    }

    fn constraints(&self, op: MachineOp) -> Constraints {
        selected::constraints(op)
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "xcore/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "xcore/merge.rules")
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn stack_alignment(&self) -> u64 {
        4
    }

    /// Word by word, with no gaps. The word that the stack pointer points to is the callee's, for its return address.
    fn assign(&self, arguments: &[Passed]) -> Assignment {
        let mut all = Assignment { stack_len: self.platform().save_area, ..Assignment::default() };
        for argument in arguments {
            let homes = (0..argument.words).map(|_| all.take_word(REGISTERS.arguments.len(), 4)).collect();
            all.placements.push(Placement::Words(homes));
        }
        all
    }

    fn operator(&self, _: MachineOp, _: bool) -> u8 {
        0
    }

    fn reaches_everywhere(&self) -> bool {
        false
    }

    fn jump_table_entry_len(&self) -> u8 {
        4
    }

    /// A jump reaches over twice the memory that the processor has.
    fn jump_reach(&self) -> usize {
        usize::MAX
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        position == 1 && chores::is_based(row)
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        chores::expand(chore, code);
    }

    fn shorten_frame_code(&self, code: &mut Vec<Inst>) {
        chores::shorten(code);
    }
}
