//! Each code's meaning against the host's processor, or against QEMU on other hosts.
//!
//! A record holds the general registers, the SSE registers, the flags, how the instruction ended, and some memory.

use super::instances::{FULL, decoded, instances};
use crate::support::{Bench, qemu, word};
use iced_x86::{Code, Decoder, FlowControl, Instruction, OpKind, Register};
use lockstep_codegen::Stop;
use lockstep_targets::{
    Emulator,
    x86::{
        Operation,
        registers::{FLAGS, FS, GS, RBP, RCX, RDI, RDX, RSI, RSP, XMM},
    },
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::collections::BTreeMap;

const CASES_PER_CODE: usize = 64;
/// Where the parts of a record start, in words, and where it ends.
const FLAGS_AT: usize = 48;
const OUTCOME_AT: usize = 49;
const MEMORY_AT: usize = 50;
const WORDS: usize = 74;
/// The bit of each of [`FLAGS`] in `rflags`.
const FLAG_BITS: [u32; 6] = [0, 2, 4, 6, 7, 11];
const RECORD: u64 = 0x20_0000;
const MIDDLE: u64 = RECORD + 8 * (MEMORY_AT + WORDS) as u64 / 2;
const CASES: u64 = 0x1000_0000;
const SEGMENT_BASES: [u64; 2] = [0x1000, 0x2340];
const MARKER_LEN: u64 = 8;
const FAULTED: u64 = 2;

type Record = [u64; WORDS];

fn number(register: Register) -> usize {
    register.full_register().number()
}

fn address(instruction: &Instruction, position: u32, record: &Record) -> u64 {
    let value = |register: Register, _, _| match register {
        Register::FS => Some(SEGMENT_BASES[0]),
        Register::GS => Some(SEGMENT_BASES[1]),
        _ => Some(if register.is_gpr() { record[number(register)] } else { 0 }),
    };
    instruction.virtual_address(position, 0, value).unwrap()
}

/// Makes the instruction at `pc` access the record's memory, and jump past the marker. `None` if it cannot.
fn prepare(bytes: &mut [u8], pc: u64, random: &mut SmallRng) -> Option<Record> {
    let mut decoder = Decoder::with_ip(64, bytes, pc, 0);
    let instruction = decoder.decode();
    let (fields, operation) = (decoder.get_constant_offsets(&instruction), Operation::of(&instruction)?);
    let mut record: Record = std::array::from_fn(|_| word(random));
    record[FLAGS_AT] = FLAG_BITS.iter().map(|bit| u64::from(random.random::<bool>()) << bit).sum();
    record[OUTCOME_AT] = 0;
    let (base, index) = (instruction.memory_base(), instruction.memory_index());
    let mut pinned = Vec::new();
    let mut pin = |number: u8, value: u64| {
        record[usize::from(number)] = value;
        pinned.push(usize::from(number));
    };
    let target = instruction.next_ip() + MARKER_LEN;
    match operation {
        Operation::SystemCall => return None,
        Operation::Leave => pin(RBP, MIDDLE),
        Operation::Push | Operation::Pop | Operation::Call | Operation::Return => pin(RSP, MIDDLE + 32),
        Operation::CopyString | Operation::FillString => {
            pin(RCX, random.random_range(0..6));
            [RSI, RDI].into_iter().for_each(|register| pin(register, MIDDLE + random.random_range(0..24)));
        }
        Operation::Divide { .. } if random.random() => pin(RDX, u64::from(random.random::<bool>()).wrapping_neg()),
        Operation::TestBit(_)
            if instruction.op0_kind() == OpKind::Memory && instruction.op1_kind() == OpKind::Register =>
        {
            pin(number(instruction.op1_register()) as u8, random.random_range(-300..300i64) as u64);
        }
        _ => {}
    }
    let mut put =
        |offset: usize, len: usize, value: u64| bytes[offset..][..len].copy_from_slice(&value.to_le_bytes()[..len]);
    let jumps = matches!(operation, Operation::Jump | Operation::Call);
    match instruction.op0_kind() {
        OpKind::NearBranch64 => put(fields.immediate_offset(), fields.immediate_size(), MARKER_LEN),
        OpKind::Register if jumps && pinned.contains(&number(instruction.op0_register())) => return None,
        OpKind::Register if jumps => record[number(instruction.op0_register())] = target,
        _ if instruction.flow_control() == FlowControl::Return => record[(MIDDLE + 32 - RECORD) as usize / 8] = target,
        _ => {}
    }
    let memory = instruction.op_kinds().position(|kind| kind == OpKind::Memory);
    if let Some(position) = memory.filter(|_| operation != Operation::LoadAddress) {
        let wanted = MIDDLE + if jumps || random.random_ratio(3, 4) { 0 } else { random.random_range(0..16) };
        if base.is_gpr() && base != index && !pinned.contains(&number(base)) {
            let missing = wanted.wrapping_sub(address(&instruction, position as u32, &record));
            record[number(base)] = record[number(base)].wrapping_add(missing);
        } else if !base.is_gpr() && fields.displacement_size() >= 4 {
            if index.is_gpr() {
                record[number(index)] = random.random_range(-9..9i64) as u64;
            }
            let missing = wanted.wrapping_sub(address(&instruction, position as u32, &record));
            let start = if base == Register::RIP { instruction.next_ip() } else { 0 };
            let displacement = instruction.memory_displacement64().wrapping_sub(start).wrapping_add(missing);
            put(fields.displacement_offset(), fields.displacement_size(), displacement);
        } else {
            return None;
        }
        (!index.is_gpr() || base.is_gpr() || !pinned.contains(&number(index))).then_some(())?;
        if jumps {
            record[(MIDDLE - RECORD) as usize / 8] = target;
        }
    }
    Some(record)
}

fn emulate(bytes: &[u8], pc: u64, mut record: Record, undefined: u64) -> Record {
    let mut emulator = Emulator::new(FULL);
    let registers = || (0..16).chain(usize::from(XMM)..).take(FLAGS_AT).enumerate();
    registers().for_each(|(at, number)| emulator.registers[number] = record[at]);
    let flags = || FLAGS.map(usize::from).into_iter().zip(FLAG_BITS);
    flags().for_each(|(number, bit)| emulator.registers[number] = record[FLAGS_AT] >> bit & 1);
    [emulator.registers[usize::from(FS)], emulator.registers[usize::from(GS)]] = SEGMENT_BASES;
    emulator.write(RECORD, &Vec::from_iter(record.iter().flat_map(|word| word.to_le_bytes())));
    emulator.write(pc, bytes);
    (emulator.pc, emulator.undefined) = (pc, undefined);
    let outcome = emulator.step();
    record = parse(&emulator.read(RECORD, 8 * WORDS));
    registers().for_each(|(at, number)| record[at] = emulator.registers[number]);
    record[FLAGS_AT] = flags().map(|(number, bit)| emulator.registers[number] << bit).sum();
    record[OUTCOME_AT] = match (outcome, emulator.pc.wrapping_sub(pc + bytes.len() as u64)) {
        (Err(Stop::Trap), _) => FAULTED,
        (Ok(()), 0) => 1,
        (Ok(()), MARKER_LEN) => 0,
        other => panic!("{bytes:02x?} ends with {other:?}"),
    };
    record
}

fn parse(bytes: &[u8]) -> Record {
    std::array::from_fn(|at| u64::from_le_bytes(bytes[8 * at..][..8].try_into().unwrap()))
}

#[test]
fn each_code_behaves_as_on_the_processor() {
    let (bench, random, mut cases) = (Bench::new(), &mut SmallRng::seed_from_u64(4), Vec::new());
    let all = instances(CASES_PER_CODE);
    for (code, encodings) in &all {
        let before = cases.len();
        for mut bytes in encodings.iter().cycle().take(CASES_PER_CODE).cloned() {
            let pc = CASES + 64 * cases.len() as u64 + 32;
            cases.extend(prepare(&mut bytes, pc, random).map(|record| (bytes, pc, record)));
        }
        assert!(cases.len() > before || *code == Code::Syscall, "{code:?} is not tried");
    }
    assert!(all.len() > 600, "{}", all.len());

    let mut text = format!(".set RECORD_LEN, {}\n", 8 * WORDS);
    text += &format!(
        ".set FS_BASE, {}\n.set GS_BASE, {}\n{}",
        SEGMENT_BASES[0],
        SEGMENT_BASES[1],
        include_str!("harness.s")
    );
    text.extend(cases.iter().map(|(bytes, ..)| format!("case {}\n", format!("{bytes:?}").trim_matches(['[', ']']))));
    bench.write("records", Vec::from_iter(cases.iter().flat_map(|it| it.2).flat_map(u64::to_le_bytes)));
    bench.write("cases.o", bench.llvm_mc(FULL, &(text + "mov $60, %eax\nxor %edi, %edi\nsyscall\n")));
    let places = format!("--image-base=0x10000 -Ttext=0x20000 -Tdata={RECORD:#x} --section-start=.cases={CASES:#x}");
    bench.run(&format!("ld.lld-22 cases.o {places} -o cases"));
    let runner = if cfg!(target_arch = "x86_64") { "env".into() } else { qemu(FULL) };
    let output = bench.run(&format!("{runner} ./cases"));
    assert_eq!(output.len(), 8 * WORDS * cases.len());

    let (mut faults, mut wrong) = (0, BTreeMap::new());
    for ((bytes, pc, before), theirs) in cases.iter().zip(output.chunks(8 * WORDS)) {
        let ([zeros, ones], mut theirs) =
            ([0, u64::MAX].map(|undefined| emulate(bytes, *pc, *before, undefined)), parse(theirs));
        theirs[FLAGS_AT] &= FLAG_BITS.iter().map(|bit| 1 << bit).sum::<u64>();
        faults += usize::from(theirs[OUTCOME_AT] == FAULTED);
        for at in (0..WORDS).filter(|&at| at == OUTCOME_AT || theirs[OUTCOME_AT] != FAULTED) {
            let (defined, code) = (!(zeros[at] ^ ones[at]), decoded(bytes, *pc).code());
            let (ours, theirs) = (zeros[at] & defined, theirs[at] & defined);
            if ours != theirs {
                wrong.insert(
                    code,
                    format!("{bytes:02x?}: word {at} is {ours:#x}, not {theirs:#x}, from {:x?}", &before[..16]),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(faults > 100 && faults < cases.len() / 20, "{faults} of {} cases fault", cases.len());
}
