//! Each row's meaning against QEMU: one program tries them all, and both machines must leave the same memory.

use super::{TARGET, instance};
use crate::support::{Bench, assemble, qemu, word};
use lockstep_codegen::{Arg, Inst, Isa, Stop, assembly::Unit};
use lockstep_targets::{
    Emulator,
    aarch64::{Amount, Bank, Change, Field, Kind, Meaning, Mode, Row, SP},
};
use object::{Object, ObjectSegment};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

/// A case's words: `x0` to `x3`, `sp`, NZCV, `q0` to `q3`, and the memory that it may access.
const RECORD_WORDS: usize = 24;
const ACCESSED: i64 = 136;
/// `x28` points to the record.
const ROUTINES: &str = "
enter: ldp x0, x1, [x28]; ldp x2, x3, [x28, #16]; ldp x4, x5, [x28, #32]; mov sp, x4; msr nzcv, x5
       ldp q0, q1, [x28, #48]; ldp q2, q3, [x28, #80]; ret
leave: stp x0, x1, [x28]; stp x2, x3, [x28, #16]; mov x4, sp; mrs x5, nzcv; stp x4, x5, [x28, #32]
       stp q0, q1, [x28, #48]; stp q2, q3, [x28, #80]; add x28, x28, #192; ret
";

/// With four registers of each kind, and with labels that skip one instruction.
fn usable(row: &Row, random: &mut SmallRng) -> Inst {
    loop {
        let mut inst = instance(row, random);
        for (field, arg) in row.fields.iter().zip(&mut inst.args) {
            match (field, arg) {
                (_, Arg::Reg(number @ (..SP | 64..))) => *number &= !28,
                (Field::Imm { kind: Kind::Relative(_), .. }, arg) if !row.name.starts_with("adr") => *arg = Arg::Imm(8),
                _ => {}
            }
        }
        let is_indexed_by_base = row.based_access().is_some() && inst.args[1] == inst.args[2] && row.modifier.is_some();
        let is_aimless = matches!(row.meaning, Meaning::Jump | Meaning::Call | Meaning::Return)
            && matches!(inst.args[0], Arg::Reg(SP..));
        if TARGET.decode(&TARGET.encode(&inst, None, 0).unwrap().bytes).0.is_some()
            && !is_indexed_by_base
            && !is_aimless
        {
            return inst;
        }
    }
}

fn case(row: &Row, random: &mut SmallRng) -> (String, [u64; RECORD_WORDS]) {
    let (inst, mut record) = (usable(row, random), std::array::from_fn(|_| word(random)));
    record[5] = random.random_range(0..16) << 28;
    let (text, general) = (TARGET.print(&inst, &Unit::default()), Bank::General { bits: 64, has_sp: true });
    let text = match (row.meaning, row.based_access(), &inst.args[..]) {
        (_, Some(access), [.., Arg::Reg(base), last]) => {
            let offset = match (*last, row.modifier) {
                (Arg::Imm(offset), _) => {
                    if access.mode == Mode::After {
                        0
                    } else {
                        offset
                    }
                }
                (Arg::Reg(index), Some(modifier)) => {
                    let index = if index < SP { record[usize::from(index)] } else { 0 };
                    let index = match modifier.change {
                        Change::Extend { bits: 32, signed: true } => (index as i32).into(),
                        Change::Extend { bits: 32, .. } => (index as u32).into(),
                        _ => index as i64,
                    };
                    if let Amount::Exactly(amount) = modifier.amount { index << amount } else { index }
                }
                _ => unreachable!(),
            };
            let start = (ACCESSED + random.random_range(0..8)).wrapping_sub(offset) as u64;
            record[usize::from(*base).min(4)] = if *base == SP { start & !15 } else { start };
            format!("add {0}, {0}, x28\n{text}", general.name(*base))
        }
        (Meaning::Jump | Meaning::Call | Meaning::Return, _, &[Arg::Reg(number)]) => {
            format!("adr x{number}, #12\n{text}\nmvn x3, x3\nmov x2, x30")
        }
        (Meaning::Jump | Meaning::Call | Meaning::Branch(_), ..) => format!("{text}\nmvn x3, x3\nmov x2, x30"),
        _ => text,
    };
    (format!("bl enter\n{text}\nbl leave\n"), record)
}

#[test]
fn each_row_behaves_as_in_qemu() {
    let (bench, random, mut cases) = (Bench::new(), &mut SmallRng::seed_from_u64(4), Vec::new());
    for (_, row) in Row::all() {
        let count = match row.meaning {
            Meaning::SystemCall | Meaning::Trap => 0,
            Meaning::Access(_) => 8,
            _ if row.fields.iter().any(|field| field.kind() == Some(Kind::Condition)) => 200,
            _ => 40,
        };
        cases.extend((0..count).map(|_| case(row, random)));
    }
    let (len, body) = (8 * RECORD_WORDS * cases.len(), String::from_iter(cases.iter().map(|case| &*case.0)));
    let data: String =
        cases.iter().map(|case| format!(".quad {}\n", case.1.map(|it| it.to_string()).join(","))).collect();
    let start =
        ".globl _start\n_start: msr tpidr_el0, xzr; adrp x27, records; add x27, x27, :lo12:records; mov x28, x27";
    let finish = "mov x0, #1; mov x1, x27; sub x2, x28, x27; mov x8, #64; svc #0; mov x0, #0; mov x8, #93; svc #0";
    let text = format!("{start}\n{body}{finish}\n{ROUTINES}\n.data\n.p2align 4\nrecords:\n{data}");
    bench.write("rows.o", assemble(TARGET, &text).unwrap());
    bench.run("ld.lld-22 rows.o -o rows");
    let theirs = bench.run(&format!("{} rows", qemu(TARGET)));

    let (program, mut emulator) = (bench.read("rows"), Emulator::new(TARGET));
    let program = object::File::parse(&program[..]).unwrap();
    program.segments().for_each(|segment| emulator.write(segment.address(), segment.data().unwrap()));
    emulator.pc = program.entry();
    assert_eq!(std::iter::repeat_with(|| emulator.step()).find_map(Result::err), Some(Stop::SystemCall));
    let (ours, record_len) = (emulator.read(emulator.registers[1], len), 8 * RECORD_WORDS);
    assert_eq!(theirs.len(), len);
    for ((case, input), (ours, theirs)) in cases.iter().zip(ours.chunks(record_len).zip(theirs.chunks(record_len))) {
        assert_eq!(ours, theirs, "{case}{input:x?}");
    }
}
