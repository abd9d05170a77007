//! What the shared compiler and validator need of Thumb: the procedure call standard, and the runtime library of the EABI.

use super::{
    FLAGS, IP, LR, SP, THREAD, Thumb, chores,
    meaning::Op,
    operators::{self, Sequence, table_row},
    relocation::THREAD_OFFSET,
    row::{Flags, Row},
};
use lockstep_codegen::{
    Assignment, Backend, Chore, Constraints, Home, Inst, Need, Passed, Placement, Platform, Registers, Routine,
    rule_file, rule_sets::RuleFile,
};
use lockstep_rules::MachineOp;

static REGISTERS: Registers = Registers {
    arguments: &[0, 1, 2, 3],
    fast_arguments: &[],
    result_address: None,
    results: &[0, 1, 2, 3],
    temporaries: &[0, 1, 2, 3, IP],
    saved: &[4, 5, 6, 7, 8, 9, 10, 11],
    cheap: &[0, 1, 2, 3],
    pushed_together: Registers::ALL_TOGETHER,
    stack: SP,
    frame: 7,
    link: Some(LR),
    thread: THREAD,
    fixed: &[THREAD],
    zero: None,
    tail_callee: IP,
};

pub(super) static PLATFORM: Platform = Platform {
    register_bits: |number| (FLAGS..FLAGS + 4).contains(&number).then_some(1),
    allows_misaligned: true,
    code_tag: 1,
    shift_mask: Some(0xff),
    mode: Some(super::BLOCK),
    thread_function: Some("__aeabi_read_tp"),
    routine,
    ..Platform::PLAIN
};

pub(super) static STRICT_PLATFORM: Platform = Platform { allows_misaligned: false, ..PLATFORM };

fn routine(name: &str) -> Option<Routine> {
    let name = name.strip_prefix("__aeabi_")?;
    let (stem, align) =
        [("4", 4), ("8", 8), ("", 1)].into_iter().find_map(|(end, align)| Some((name.strip_suffix(end)?, align)))?;
    Some(match (stem, name) {
        ("memcpy", _) => Routine::Move { name: "memcpy", align },
        ("memmove", _) => Routine::Move { name: "memmove", align },
        ("memset" | "memclr", _) => Routine::Fill { takes_byte: stem == "memset", align },
        (_, "idiv") => Routine::Like(&["__divsi3"]),
        (_, "uidiv") => Routine::Like(&["__udivsi3"]),
        (_, "idivmod") => Routine::Like(&["__divsi3", "__modsi3"]),
        (_, "uidivmod") => Routine::Like(&["__udivsi3", "__umodsi3"]),
        (_, "ldivmod") => Routine::Like(&["__divdi3", "__moddi3"]),
        (_, "uldivmod") => Routine::Like(&["__udivdi3", "__umoddi3"]),
        (_, "lmul") => Routine::Like(&["__muldi3"]),
        (_, "llsl") => Routine::Like(&["__ashldi3"]),
        (_, "llsr") => Routine::Like(&["__lshrdi3"]),
        (_, "lasr") => Routine::Like(&["__ashrdi3"]),
        _ => return None,
    })
}

impl Backend for Thumb {
    fn data_layout(&self) -> &'static str {
        "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
    }

    fn features(&self) -> Vec<&'static str> {
        vec!["increment", "multiply", "quotients", "andnot", "rotate", "bswap", "bitreverse"]
    }

    fn instructions(&self) -> Vec<MachineOp> {
        operators::all()
    }

    fn has_instruction(&self, _: MachineOp) -> bool {
        true
    }

    /// Most short forms set the flags.
    fn constraints(&self, op: MachineOp) -> Constraints {
        let sets_flags = |(_, row): (u16, &Row)| row.flags != Flags::Kept;
        match (Sequence::at(op.row), table_row(op.row)) {
            (Some(Sequence::Select | Sequence::SelectImmediate), _) => {
                Constraints { result: Need::Tied, ..Constraints::FREE }
            }
            (Some(Sequence::SignedHigh | Sequence::UnsignedHigh), _) => {
                Constraints { clobbers: &[IP], ..Constraints::FREE }
            }
            (_, Some(row)) if row.reads_result() => Constraints { result: Need::Tied, ..Constraints::FREE },
            (_, Some(row)) => Constraints { keeps_flags: !Row::named(&row.name).any(sets_flags), ..Constraints::FREE },
            _ => Constraints::FREE,
        }
    }

    fn lowering(&self) -> RuleFile {
        rule_file!("/src/", "thumb/lower.rules")
    }

    fn merging(&self) -> RuleFile {
        rule_file!("/src/", "thumb/merge.rules")
    }

    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn stack_alignment(&self) -> u64 {
        8
    }

    /// What is aligned to 8 bytes starts in an even register or at such an offset, and may go on from the last register.
    fn assign(&self, arguments: &[Passed]) -> Assignment {
        let obstacle = (!self.has_thumb_2).then_some("ARMv6-M, except in `asm` and `disasm`,");
        let (mut all, count) = (Assignment { obstacle, ..Assignment::default() }, REGISTERS.arguments.len());
        for argument in arguments {
            let words = argument.copy.map_or(argument.words, |(size, _)| size.div_ceil(4).max(1) as usize);
            if argument.copy.map_or(words > 1, |(_, align)| align >= 8) {
                all.registers = all.registers.next_multiple_of(2);
                all.stack_len = all.stack_len.next_multiple_of(8);
            }
            let (positions, start) = (all.registers..count.min(all.registers + words), all.stack_len);
            all.registers = positions.end;
            all.stack_len += 4 * (words - positions.len()) as u64;
            all.placements.push(match argument.copy {
                Some(_) if positions.is_empty() => Placement::Copy(start),
                Some(_) => Placement::Split(positions, start),
                None => Placement::Words(
                    positions.map(Home::Register).chain((start..all.stack_len).step_by(4).map(Home::Stack)).collect(),
                ),
            });
        }
        all
    }

    fn operator(&self, _: MachineOp, is_thread_local: bool) -> u8 {
        if is_thread_local { THREAD_OFFSET } else { 0 }
    }

    fn reaches_everywhere(&self) -> bool {
        true
    }

    fn jump_table_entry_len(&self) -> u8 {
        4
    }

    /// That of a conditional branch, for steps that are twice as long as is usual.
    fn jump_reach(&self) -> usize {
        (1 << 20) / 8
    }

    fn is_base(&self, row: u16, position: usize) -> bool {
        let takes_offset = |row: &Row| match row.op {
            Op::Load { .. } | Op::Store { .. } => row.shape == "R, [R, #]",
            _ => row.name.starts_with("add") && row.shape == "R, R, #",
        };
        position == 1 && table_row(row).is_some_and(takes_offset)
    }

    fn expand(&self, chore: Chore, code: &mut Vec<Inst>) {
        chores::Writer(code).chore(chore);
    }

    fn join(&self, first: &Inst, second: &Inst) -> Option<Inst> {
        chores::popping_return(first, second)
    }
}
