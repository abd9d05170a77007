//! What the shared compiler needs of AArch64.

use super::{
    AArch64, abi, chores, relocation,
    row::{Meaning, Mode, Row},
    selectable::{self, FIRST_CONDITION, PAGE},
};
use lockstep_codegen::{
    Assignment, Backend, Chore, Constraints, Inst, Need, Passed, Registers, VaList, rule_file, rule_sets::RuleFile,
};
use lockstep_rules::{Gives, MachineOp};

impl Backend for AArch64 {
    fn data_layout(&self) -> &'static str {
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
    }

    fn features(&self) -> Vec<&'static str> {
        vec!["increment", "abs", "multiply", "halves", "quotients", "andnot", "rotate", "bswap", "bitreverse"]
    }

    fn instructions(&self) -> Vec<MachineOp> {
        selectable::instructions()
    }

    fn has_instruction(&self, _: MachineOp) -> bool {
        true
    }

    fn constraints(&self, op: MachineOp) -> Constraints {
        let result = if op.row < FIRST_CONDITION && Row::at(op.row).is_tied() { Need::Tied } else { Need::Any };
        Constraints { result, keeps_flags: op.gives != Gives::Flags, ..Constraints::FREE }
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "aarch64/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "aarch64/merge.rules")
    }

    fn registers(&self) -> &'static Registers {
        &abi::REGISTERS
    }

    fn stack_alignment(&self) -> u64 {
        16
    }

    fn assign(&self, arguments: &[Passed]) -> Assignment {
        abi::assign(arguments)
    }

    fn va_list(&self, named: &Assignment) -> Option<VaList> {
        Some(abi::va_list(named))
    }

    fn operator(&self, op: MachineOp, is_thread_local: bool) -> u8 {
        let names = if is_thread_local { ["tprel_lo12_nc", "tprel_hi12"] } else { ["lo12", ""] };
        relocation::operator(names[usize::from(op.row == PAGE)]).expect("a listed operator")
    }

    fn weak_operator(&self, op: MachineOp) -> Option<u8> {
        relocation::operator(if op.row == PAGE { "got" } else { "got_lo12" })
    }

    fn reaches_everywhere(&self) -> bool {
        false
    }

    fn jump_table_entry_len(&self) -> u8 {
        8
    }

    /// That of `tbz`, since no assembler lengthens a branch.
    fn jump_reach(&self) -> usize {
        1 << 13
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        let is_offset_access = || {
            let row = Row::at(row);
            matches!(row.meaning, Meaning::Access(access) if access.mode == Mode::Offset) && row.modifier.is_none()
        };
        position == 1 && row < FIRST_CONDITION && (row == selectable::named("addi") || is_offset_access())
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        chores::Writer(code).chore(chore);
    }
}
