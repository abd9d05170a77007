//! What the shared compiler needs of x86-64: the instructions of its rules, and the System V ABI for integers.

use super::{
    Features, Operation, X86, expand, inline_assembly,
    registers::{ABSENT, FS, GS, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP},
    relocation::{Reference, SLACK},
    selected::{Field, Form, ROWS, Row},
};
use lockstep_codegen::{
    Assignment, Backend, Chore, Constraints, Home, InlineSyntax, Inst, Passed, Placement, Registers, Segments, VaField,
    VaList, rule_file, rule_sets::RuleFile,
};
use lockstep_rules::MachineOp;

const WORD_LEN: u64 = 8;

static REGISTERS: Registers = Registers {
    arguments: &[RDI, RSI, RDX, RCX, 8, 9],
    fast_arguments: &[],
    result_address: None,
    // The third is LLVM's own addition, which C never needs.
    results: &[RAX, RDX, RCX],
    temporaries: &[RAX, RCX, RDX, RSI, RDI, 8, 9, 10, 11],
    saved: &[RBX, RBP, 12, 13, 14, 15],
    cheap: &[RAX, RCX, RDX, RSI, RDI],
    pushed_together: 1,
    stack: RSP,
    frame: RBP,
    link: None,
    thread: FS,
    fixed: &[FS, GS],
    zero: Some(ABSENT),
    tail_callee: 11,
};

impl Backend for X86 {
    fn data_layout(&self) -> &'static str {
        "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
    }

    fn features(&self) -> Vec<&'static str> {
        let always = ["increment", "abs", "multiply", "rotate", "bswap", "offsets", "halves"];
        always.into_iter().chain(self.features.contains(Features::BMI).then_some("andnot")).collect()
    }

    fn instructions(&self) -> Vec<MachineOp> {
        (0..ROWS.len() as u16).map(Row::op).collect()
    }

    fn has_instruction(&self, op: MachineOp) -> bool {
        Operation::named(&expand::Draft::new(Row::at(op.row).code).instruction)
            .is_none_or(|it| self.features.contains(it.needs()))
    }

    fn constraints(&self, op: MachineOp) -> Constraints {
        Row::at(op.row).constraints()
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "x86/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "x86/merge.rules")
    }

    fn addressing(&self) -> Option<RuleFile> {
        Some(rule_file!("/src/", "x86/address.rules"))
    }

    fn inline_syntax(&self) -> Option<&'static InlineSyntax> {
        Some(&inline_assembly::SYNTAX)
    }

    fn segments(&self) -> Option<Segments> {
        let address_spaces = &[(256, Some(GS)), (257, Some(FS)), (258, None)];
        Some(Segments { address_spaces, offset_in: Row::named("in_segment"), thread_pointer: Row::named("self_at") })
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn stack_alignment(&self) -> u64 {
        16
    }

    fn assign(&self, arguments: &[Passed]) -> Assignment {
        let (mut all, count) = (Assignment::default(), REGISTERS.arguments.len());
        let reserve = |all: &mut Assignment, len: u64, align: u64| {
            let start = all.stack_len.next_multiple_of(align.max(WORD_LEN));
            all.stack_len = start.saturating_add(len.max(1).next_multiple_of(WORD_LEN)).min(u32::MAX.into());
            start
        };
        for argument in arguments {
            let placement = match argument.copy {
                Some((_, align)) if align > self.stack_alignment() => {
                    all.obstacle = Some("a `byval` argument that is aligned more strictly than the stack");
                    Placement::Copy(0)
                }
                Some((len, align)) => Placement::Copy(reserve(&mut all, len, align)),
                // It is never split, and later arguments may have the register that it leaves.
                None if argument.width == 128 && all.registers + 2 > count => {
                    let start = reserve(&mut all, 2 * WORD_LEN, 2 * WORD_LEN);
                    Placement::Words([start, start + WORD_LEN].map(Home::Stack).into())
                }
                None => {
                    let next = |_| {
                        if all.registers == count {
                            return Home::Stack(reserve(&mut all, WORD_LEN, WORD_LEN));
                        }
                        all.registers += 1;
                        Home::Register(all.registers - 1)
                    };
                    Placement::Words((0..argument.words).map(next).collect())
                }
            };
            all.placements.push(placement);
        }
        all
    }

    fn va_list(&self, named: &Assignment) -> Option<VaList> {
        let offset = |registers: usize| VaField::Number(registers as i32 * WORD_LEN as i32);
        let fields = [offset(named.registers), offset(REGISTERS.arguments.len()), VaField::Stack, VaField::Saved(0)];
        Some(VaList { len: 24, vector_len: 128, fields: [0, 4, 8, 16].into_iter().zip(fields).collect() })
    }

    fn operator(&self, _: MachineOp, is_thread_local: bool) -> u8 {
        (if is_thread_local { Reference::ThreadOffset } else { Reference::Absolute }) as u8
    }

    fn reaches_everywhere(&self) -> bool {
        false
    }

    fn link_slack(&self) -> u64 {
        SLACK as u64
    }

    fn jump_table_entry_len(&self) -> u8 {
        4
    }

    fn jump_reach(&self) -> usize {
        usize::MAX
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        let row = Row::at(row);
        row.fields.contains(&Field::Parts) && position == 1
            || [(Form::Store, 1), (Form::Load, 2)].contains(&(row.form, position))
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        expand::expand(chore, code);
    }
}
