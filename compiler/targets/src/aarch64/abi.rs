//! AAPCS64, as LLVM applies it to the types of the IR.

use super::register::{FLAGS, LINK, SP, THREAD, ZERO};
use lockstep_codegen::{Assignment, Home, Passed, Placement, Platform, Registers, VaField, VaList};

/// Never allocated, so that a chore can build a large offset in it. `x18` is left to the platform.
pub(super) const SCRATCH: u8 = 17;
const ARGUMENTS: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];
const TEMPORARIES: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
const WORD_LEN: u64 = 8;
/// Of `q0` to `q7`.
pub(super) const VECTOR_ARGUMENTS_LEN: u64 = 128;

pub(super) static REGISTERS: Registers = Registers {
    arguments: ARGUMENTS,
    fast_arguments: &[],
    result_address: Some(8),
    results: ARGUMENTS,
    temporaries: TEMPORARIES,
    saved: &[19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29],
    cheap: TEMPORARIES,
    pushed_together: 2,
    stack: SP,
    frame: 29,
    link: Some(LINK),
    thread: THREAD,
    fixed: &[THREAD],
    zero: Some(ZERO),
    tail_callee: 16,
};

pub(super) const PLATFORM: Platform = Platform {
    register_bits: |number| (FLAGS..FLAGS + 4).contains(&number).then_some(1),
    // `d8` to `d15`.
    also_saved: &[72, 73, 74, 75, 76, 77, 78, 79],
    allows_misaligned: true,
    extended_bits: |width, _| (width <= 32).then_some(32),
    // Both halves of `q0` to `q7`.
    saved_vectors: &[64, 96, 65, 97, 66, 98, 67, 99, 68, 100, 69, 101, 70, 102, 71, 103],
    saves_vectors_apart: true,
    extends_booleans: true,
    extends_on_stack: false,
    ..Platform::PLAIN
};
pub(super) const STRICT_PLATFORM: Platform = Platform { allows_misaligned: false, ..PLATFORM };

pub(super) fn assign(arguments: &[Passed]) -> Assignment {
    let (mut all, count) = (Assignment::default(), ARGUMENTS.len());
    for argument in arguments {
        if let Some((size, align)) = argument.copy {
            let start = all.stack_len.next_multiple_of(align.max(WORD_LEN));
            all.obstacle =
                all.obstacle.or((align > 16).then_some("a `byval` argument that is aligned beyond the stack"));
            all.stack_len = start + size.max(1).next_multiple_of(WORD_LEN);
            all.placements.push(Placement::Copy(start));
            continue;
        } else if argument.is_result_address {
            all.placements.push(Placement::Words([Home::Register(count)].into_iter().collect()));
            continue;
        }
        // An array is all in registers or all on the stack, where narrow members are packed.
        if let Some((len, width)) = argument.array {
            let fits = all.registers + len <= count;
            if width > 64 || (!fits && width < 64 && len > 1) {
                all.obstacle = Some("an array of such integers as an argument");
            }
            all.registers = if fits { all.registers } else { count };
        }
        if argument.words > 1 {
            all.registers = all.registers.next_multiple_of(2);
            if all.registers == count {
                all.stack_len = all.stack_len.next_multiple_of(2 * WORD_LEN);
            }
        }
        let homes = (0..argument.words).map(|_| all.take_word(count, WORD_LEN)).collect();
        all.placements.push(Placement::Words(homes));
    }
    all
}

/// `__stack`, `__gr_top`, `__vr_top`, `__gr_offs` and `__vr_offs`.
pub(super) fn va_list(named: &Assignment) -> VaList {
    let general_len = WORD_LEN * ARGUMENTS.len() as u64;
    let fields = vec![
        (0, VaField::Stack),
        (8, VaField::Saved(general_len)),
        (16, VaField::Saved(general_len + VECTOR_ARGUMENTS_LEN)),
        (24, VaField::Number((WORD_LEN * named.registers as u64) as i32 - general_len as i32)),
        (28, VaField::Number(-(VECTOR_ARGUMENTS_LEN as i32))),
    ];
    VaList { len: 32, vector_len: VECTOR_ARGUMENTS_LEN, fields }
}
