//! Random encodings of each code that the table has a meaning for.

use crate::support::{Bench, section, word};
use iced_x86::{Code, Decoder, DecoderOptions, Instruction};
use lockstep_codegen::{Isa, assembly::Unit};
use lockstep_targets::x86::{Features, Operation, X86};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use std::collections::BTreeMap;

pub const FULL: X86 = X86 { features: Features::all() };
const TRIES: usize = 1_500_000;

pub fn decoded(bytes: &[u8], address: u64) -> Instruction {
    Decoder::with_ip(64, bytes, address, DecoderOptions::NONE).decode()
}

fn any_encoding(random: &mut SmallRng, bytes: &mut Vec<u8>) {
    bytes.clear();
    bytes.extend([0x64, 0x65, 0x67].get(random.random_range(0..12)));
    if random.random_ratio(1, 8) {
        let map = random.random_range(2..4);
        bytes.extend([0xc4, random.random::<u8>() & 0xe0 | map, random.random::<u8>() & !4]);
        bytes.push(random.random_range(0xf0..0xf8));
    } else {
        bytes.extend(*[&[][..], &[], &[0x66], &[0x66], &[0xf2], &[0xf3], &[0x66, 0xf3]].choose(random).unwrap());
        bytes.extend(random.random_bool(0.6).then(|| random.random_range(0x40..0x50u8)));
        match random.random_range(0..64) {
            0 => bytes.extend([0x0f, 0x38, random.random_range(0xf0..0xf2)]),
            1..32 => bytes.extend([0x0f, random.random()]),
            _ => bytes.push(random.random()),
        }
    }
    bytes.push(random.random::<u8>() | if random.random() { 0xc0 } else { 0 });
    bytes.extend([word(random), word(random)].iter().flat_map(|it| it.to_le_bytes()));
}

/// At most `count` of each.
pub fn instances(count: usize) -> BTreeMap<Code, Vec<Vec<u8>>> {
    let (random, mut all, mut bytes) = (&mut SmallRng::seed_from_u64(8), BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for _ in 0..TRIES {
        any_encoding(random, &mut bytes);
        let instruction = decoded(&bytes, 0);
        if Operation::of(&instruction).is_some()
            && all.get(&instruction.code()).is_none_or(|found| found.len() < count)
            && let (Some(_), len) = FULL.decode(&bytes)
        {
            all.entry(instruction.code()).or_default().push(bytes[..len].into());
        }
    }
    all
}

#[test]
fn what_is_printed_means_the_same_to_llvm_mc() {
    let print = |bytes: &[u8]| FULL.decode(bytes).0.map(|inst| FULL.print(&inst, &Unit::default()));
    // LLVM has no spelling for these forms, or gives another one that does the same.
    let is_odd = |bytes: &&Vec<u8>| {
        let instruction = decoded(bytes, 0);
        matches!(Operation::of(&instruction), Some(Operation::Nothing | Operation::Exchange))
            || matches!(instruction.code(), Code::Movsxd_r16_rm16 | Code::Movsxd_r32_rm32)
            || matches!(instruction.code(), Code::Movzx_r16_rm16 | Code::Movsx_r16_rm16 | Code::Pmovmskb_r64_xmm)
            || print(bytes).is_some_and(|text| text.starts_with("addr32"))
    };
    let all = instances(4);
    let cases: Vec<_> = all.values().flatten().filter(|bytes| !is_odd(bytes)).collect();
    let text: String = cases.iter().map(|bytes| print(bytes).unwrap() + "\n.balign 16\n").collect();
    let code = section(&Bench::new().llvm_mc(FULL, &text), ".text");
    let texts = cases.iter().zip(code.chunks(16)).map(|(ours, theirs)| (print(ours), print(theirs)));
    assert_eq!(Vec::from_iter(texts.filter(|(ours, theirs)| ours != theirs)), []);
    assert_eq!(code.len(), 16 * cases.len());
}

#[test]
fn an_unlisted_code_or_prefix_has_no_meaning() {
    let unlisted: [&[u8]; 13] = [
        &[0xf3, 0x41, 0x90],             // pause to Intel, and an exchange to AMD
        &[0xf0, 0x01, 0x07],             // lock add
        &[0x87, 0x07],                   // xchg with memory, which locks
        &[0xf2, 0x01, 0xc0],             // repne add
        &[0xf2, 0xa4],                   // repne movsb
        &[0x67, 0xa4],                   // movsb with 32-bit addresses
        &[0xfd],                         // std
        &[0x66, 0x50],                   // push %ax
        &[0x66, 0xc3],                   // ret, of a width that the two makers disagree on
        &[0xc2, 8, 0],                   // ret $8
        &[0x8e, 0xe0],                   // mov to %fs
        &[0x0f, 0x6f, 0xc1],             // movq of MMX
        &[0x67, 0x8b, 0x05, 0, 0, 0, 0], // relative to %eip
    ];
    unlisted.iter().for_each(|bytes| assert_eq!(FULL.decode(bytes), (None, bytes.len()), "{bytes:02x?}"));
    let tzcnt = [0xf3, 0x0f, 0xbc, 0xc7];
    assert!(FULL.decode(&tzcnt).0.is_some() && X86 { features: Features::empty() }.decode(&tzcnt).0.is_none());
}
