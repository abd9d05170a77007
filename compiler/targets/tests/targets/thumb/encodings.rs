//! Each row's encoding and syntax against `llvm-mc`.

use super::operands::{disagreements, instance, our_bytes, text};
use crate::support::{Bench, assemble, llvm_flags, section, word};
use lockstep_bits::Bits;
use lockstep_codegen::{Arg, Inst, Isa};
use lockstep_targets::thumb::{Indexing, Kind, Op, Row, Statement, Thumb};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

#[test]
fn each_row_is_encoded_as_llvm_does_inside_an_it_block_and_outside() {
    let (random, mut lines) = (&mut SmallRng::seed_from_u64(1), Vec::new());
    for (number, row) in Row::all().filter(|(_, row)| row.op != Op::If).flat_map(|row| [row; 12]) {
        let inst = instance(number, random);
        let bytes = Thumb::V7M.encode(&inst, None, 0).unwrap().bytes;
        let block = [&[0x08, 0xbf], &bytes[..]].concat();
        let conditional = format!("it eq; {}", text(&Thumb::V7M.decode_in(&block, 2).0.unwrap()));
        // LLVM cannot write a conditional `udf`, nor a long `mul` in the place of a short one.
        let is_conditional = row.may_be_in_block() && row.op != Op::Trap && !conditional.contains("muleq.w");
        for (line, bytes) in
            [(text(&inst), &bytes[..]), (conditional, &block)].into_iter().take(1 + usize::from(is_conditional))
        {
            assert_eq!(our_bytes(Thumb::V7M, &line).as_deref(), Some(bytes), "{line}");
            lines.push(line);
        }
    }
    assert_eq!(disagreements(Thumb::V7M, &lines), [""; 0]);
}

#[test]
fn thumb_1_has_the_rows_that_llvm_gives_it() {
    let random = &mut SmallRng::seed_from_u64(2);
    let lines: Vec<_> =
        Row::all().flat_map(|(number, _)| [number; 3]).map(|number| text(&instance(number, random))).collect();
    assert_eq!(disagreements(Thumb::V6M, &lines), [""; 0]);
}

#[test]
fn each_it_block_is_encoded_and_listed_with_its_conditions() {
    let mut source = String::new();
    for state in (0..0xe0).filter(|state| state & 15 != 0) {
        let code = [state, 0xbf, 1, 0x20, 1, 0x20, 1, 0x20, 1, 0x20];
        let lines: String =
            (0..5).map(|index| text(&Thumb::V7M.decode_in(&code, 2 * index).0.unwrap()) + "\n").collect();
        assert_eq!(our_bytes(Thumb::V7M, &lines).unwrap(), code, "{lines}");
        source += &lines;
    }
    assert!(section(&Bench::new().llvm_mc(Thumb::V7M, &source), ".text") == our_bytes(Thumb::V7M, &source).unwrap());
}

/// Its disassembler warns of `strd r0, r1, [sp, #-8]!`, which its assembler and the manual accept.
fn is_doubted_by_llvm(inst: &Inst) -> bool {
    let row = Row::at(inst.row);
    matches!(row.op, Op::Pair { .. }) && row.indexing == Indexing::Before && inst.args[2] == Arg::Reg(13)
}

/// What we decode, LLVM decodes without a warning, and both texts stand for the same bytes.
#[test]
fn all_short_words_and_random_long_ones_decode_as_in_llvm() {
    let (target, bench, random) = (Thumb::V7M, Bench::new(), &mut SmallRng::seed_from_u64(3));
    let near_rows = Row::all().filter(|(_, row)| row.size == 4).flat_map(|(_, row)| [row; 40]);
    let long = near_rows.map(|row| (row.bits | random.random::<u32>() & !row.mask) ^ 1 << random.random_range(0..27));
    let (mut known, mut ours) = (Vec::new(), String::new());
    for bytes in (0..0xe800).chain(long.map(|word| word.rotate_left(16))).map(u32::to_le_bytes) {
        if let (Some(inst), len) = target.decode(&bytes)
            && Row::at(inst.row).op != Op::If
            && !is_doubted_by_llvm(&inst)
        {
            assert_eq!(target.encode(&inst, None, 0).unwrap().bytes[..], bytes[..len]);
            known.extend(&bytes[..len]);
            ours += &(text(&inst) + "\n");
        }
    }
    assert!(known.len() > 130_000 && section(&assemble(target, &ours).unwrap(), ".text") == known);
    bench.write("words", known.iter().map(|byte: &u8| format!("{byte:#x}\n")).collect::<String>());
    let output = bench.output(&format!("llvm-mc-22 {} --disassemble words", llvm_flags(target)));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let theirs = String::from_utf8(output.stdout).unwrap().replace("__brkdiv0", "udf #249");
    assert_eq!(theirs.lines().count(), ours.lines().count());
    let respelt = section(&assemble(target, &theirs).unwrap(), ".text");
    let first = respelt
        .iter()
        .zip(&known)
        .position(|(a, b)| a != b)
        .map(|at| target.decode(&known[at & !1..]).0.map(|it| text(&it)));
    assert_eq!(first, None);
}

/// The proofs of rules use the one, and the compiler then relies on the other.
#[test]
fn an_immediate_is_said_to_fit_just_when_it_can_be_encoded() {
    let random = &mut SmallRng::seed_from_u64(4);
    for (number, row) in Row::all().filter(|(_, row)| row.shape.matches('#').count() == 1 && row.op != Op::If) {
        let position = row.fields.iter().position(|field| !field.is_register()).unwrap();
        for _ in 0..40 {
            let (mut inst, field) = (instance(number, random), row.fields[position]);
            let Arg::Imm(near) = inst.args[position] else { panic!("a number") };
            let value = [near + 1, near - 1, near * 2, -near, word(random) as i64][random.random_range(0..5)] as i32;
            inst.args[position] = Arg::Imm(value.into());
            let fits = field.holds(&Bits::from_i64(32, value.into())).is_one();
            let is_limited = inst.args[0] == Arg::Reg(13) && field.kind != Kind::Modified;
            assert!(fits == Thumb::V7M.encode(&inst, None, 0).is_ok() || is_limited, "{}", Statement::of(&inst, false));
        }
    }
}
