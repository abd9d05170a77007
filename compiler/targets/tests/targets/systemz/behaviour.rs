//! Each row's meaning against QEMU: one program tries them all, and both machines must leave the same memory.

use super::{instance, line};
use crate::support::{Bench, assemble, qemu, word};
use lockstep_codegen::{Arg, Inst, Stop};
use lockstep_targets::{
    Emulator,
    systemz::{Action, Kind, Op, ROWS, Row, SystemZ, operands},
};
use object::{Object, ObjectSegment};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::{fmt::Write, os::unix::process::ExitStatusExt};

const CASES_PER_ROW: usize = 24;
/// A case's record has 32 bytes that it may access, its registers, its code, a mark and a floating-point register.
const WORDS: usize = 21;
/// Points to the record, and is no operand.
const CURSOR: Arg = Arg::Reg(13);

fn number(arg: Arg) -> i64 {
    match arg {
        Arg::Reg(number) => number.into(),
        Arg::Imm(number) => number,
        Arg::Symbol { .. } => unreachable!(),
    }
}

/// Whether a case can aim each address of the instruction.
fn is_usable(row: &Row, inst: &Inst) -> bool {
    let has = |field: &super::Field, arg: &Arg| {
        field.is_register() && (*arg == CURSOR || (field.kind, *arg) == (Kind::Pair, Arg::Reg(12)))
    };
    let pairs = || row.format.iter().zip(&inst.args);
    let addressing: Vec<_> = pairs().filter(|(field, _)| matches!(field.kind, Kind::Base | Kind::Index)).collect();
    let is_apart = !matches!(addressing[..], [(_, a), (_, b)] if a == b);
    let needs_base = row.views.iter().all(|view| !view.is_address) || row.format.len() > 2 && is_branch(row);
    let has_base = addressing.iter().all(|(field, arg)| field.kind == Kind::Index || **arg != Arg::Reg(0));
    let is_simple = match (row.action, &inst.args[..]) {
        (Action::LoadMany | Action::StoreMany, &[first, last, ..]) => {
            (number(last) - number(first)).rem_euclid(16) < 3.min((13 - number(first)).rem_euclid(16))
        }
        // The divisor and its address are chosen apart from the pair.
        (Action::Divide | Action::DivideLogical, [pair, rest @ ..]) => {
            rest.iter().all(|arg| !matches!(arg, Arg::Reg(_)) || number(*arg) & !1 != number(*pair))
        }
        _ => true,
    };
    !pairs().any(|(field, arg)| has(field, arg)) && is_apart && (has_base || !needs_base) && is_simple
}

fn is_branch(row: &Row) -> bool {
    matches!(row.action, Action::Branch | Action::CompareBranch | Action::Count | Action::Call)
}

/// The code and the record of a case.
fn case(row: &Row, mut inst: Inst, index: usize, random: &mut SmallRng) -> (String, [u64; WORDS]) {
    let common = random.random_ratio(1, 4).then(|| word(random));
    let mut record =
        [0; WORDS].map(|_| common.unwrap_or_else(|| word(random).rotate_left(32 * random.random_range(0..2))));
    let place = |register: Arg| 4 + (number(register) as usize + 2) % 16;
    if matches!(row.action, Action::Divide | Action::DivideLogical) {
        // Each half of the divisor is even, and is more than the upper half of an unsigned dividend.
        for at in [0, place(inst.args[1])] {
            record[at] = record[at] & !0x1_0000_0001 | 0x2_0000_0002;
        }
        if random.random() {
            record[place(inst.args[0])] = 0;
            for at in [place(inst.args[0]) + 1, place(inst.args[1])] {
                record[at] =
                    if row.action == Action::Divide { record[at] as i32 as u64 } else { record[at] << 32 >> 32 };
            }
        }
        let divisor = if row.format.len() == 2 { record[place(inst.args[1])] } else { record[0] & record[0] >> 32 };
        record[place(inst.args[0])] &= divisor & !0x2_0000_0002;
    }
    // QEMU 7 takes the first operand for zero if only the code is asked for. The next test covers that.
    if let (Action::Selected(_), Some(Arg::Imm(start))) = (row.action, inst.args.get_mut(2)) {
        *start &= 127;
    }
    let mut text = format!("lghi %r0, {}\ntmll %r0, 3\nlmg %r14, %r12, 32(%r13)\n", random.random_range(0..4));
    let (mut position, mut target, mut after) = (0, None, String::new());
    for (fields, view) in operands(row.format).zip(row.views) {
        let own = &mut inst.args[position..][..fields.len()];
        position += fields.len();
        let (first, mut excess) = (number(own[0]), own.get(1).copied().map_or(0, number));
        match fields[0].kind {
            Kind::Float => {
                let _ = writeln!(text, "ld %f{first}, 160(%r13)");
                after = format!("std %f{first}, 160(%r13)\n") + &after;
            }
            Kind::Access => text += ".long 0xb24e0001, 0xb24e0012 # sar %a0, %r1 and sar %a1, %r2\n",
            Kind::Relative if is_branch(row) => target = Some("1f".into()),
            Kind::Relative => target = Some(format!("records+{}", 8 * WORDS * index)),
            Kind::Base if first != 0 && (!view.is_address || is_branch(row)) => {
                match own {
                    [_, _, Arg::Imm(length)] => *length = *length % 12 + 1,
                    [_, _, Arg::Reg(index @ 1..)] => {
                        excess += 5;
                        let _ = writeln!(text, "lghi %r{index}, 5");
                    }
                    _ => {}
                }
                if !matches!(row.action, Action::Divide | Action::DivideLogical) && !is_branch(row) {
                    excess -= random.random_range(0..8);
                }
                let _ = match row.op {
                    _ if !is_branch(row) => {
                        writeln!(text, "lgfi %r{first}, {}\nla %r{first}, 0(%r{first},%r13)", -excess)
                    }
                    Op::Bic => writeln!(
                        text,
                        "larl %r{first}, 1f\nstg %r{first}, 0(%r13)\nlgfi %r{first}, {}\nla %r{first}, 0(%r{first},%r13)",
                        -excess
                    ),
                    _ => writeln!(text, "larl %r{first}, 1f\nlay %r{first}, {}(%r{first})", -excess),
                };
            }
            _ => {}
        }
    }
    let shown = line(&inst);
    text += &target.map_or(shown.clone(), |target| format!("{} {target}\n", shown.rsplit_once(' ').unwrap().0));
    let finish = format!("stmg %r14, %r12, 32(%r13)\nipm %r0\nst %r0, 152(%r13)\nla %r13, {}(%r13)\n", 8 * WORDS);
    (format!("{text}mvi 156(%r13), 0x55\n1:\n{after}{finish}"), record)
}

fn linked(bench: &Bench, text: &str) -> Emulator<SystemZ> {
    bench.write("rows.o", assemble(SystemZ::Z15, &format!(".globl _start\n_start:\n{text}")).unwrap());
    bench.run("ld.lld-22 rows.o -o rows");
    let (program, mut emulator) = (bench.read("rows"), Emulator::new(SystemZ::Z15));
    let program = object::File::parse(&program[..]).unwrap();
    program.segments().for_each(|segment| emulator.write(segment.address(), segment.data().unwrap()));
    emulator.pc = program.entry();
    emulator
}

#[test]
fn each_row_behaves_as_in_qemu() {
    let (bench, random, mut cases) = (Bench::new(), &mut SmallRng::seed_from_u64(4), Vec::new());
    for row in ROWS.iter().filter(|row| row.op != Op::Svc && row.action != Action::CompareTrap) {
        let usable = std::iter::repeat_with(|| instance(row, random)).filter(|inst| is_usable(row, inst));
        for inst in usable.take(CASES_PER_ROW).collect::<Vec<_>>() {
            cases.push(case(row, inst, cases.len(), random));
        }
    }
    let (len, code) = (8 * WORDS * cases.len(), cases.iter().map(|(code, _)| &**code).collect::<String>());
    let records: String = cases.iter().flat_map(|(_, record)| record).map(|word| format!(".quad {word}\n")).collect();
    let finish = format!("lghi %r2, 1\nlarl %r3, records\nlgfi %r4, {len}\nsvc 4\nlghi %r2, 0\nsvc 1\n");
    let mut emulator =
        linked(&bench, &format!("larl %r13, records\n{code}{finish}.data\n.align 8\nrecords:\n{records}"));
    let theirs = bench.run(&format!("{} rows", qemu(SystemZ::Z15)));
    let stop = loop {
        match emulator.step() {
            // Only the start-up code of a thread sets its pointer, so that is not in the table.
            Err(Stop::Illegal) if emulator.read(emulator.pc, 2) == [0xb2, 0x4e] => {
                emulator.registers[16] = emulator.registers[1] << 32 | emulator.registers[2] & 0xffff_ffff;
                emulator.pc += 8;
            }
            Err(stop) => break stop,
            Ok(()) => {}
        }
    };
    assert_eq!((stop, theirs.len()), (Stop::SystemCall, len));
    let ours = emulator.read(emulator.registers[3], len);
    let results = cases.iter().zip(ours.chunks(8 * WORDS).zip(theirs.chunks(8 * WORDS)));
    let differences = results.filter_map(|((code, record), (ours, theirs))| {
        let at = (0..WORDS).find(|at| ours[8 * at..][..8] != theirs[8 * at..][..8])?;
        Some(format!(
            "{code}{record:x?}\nword {at}: {:02x?}, not {:02x?}\n",
            &ours[8 * at..][..8],
            &theirs[8 * at..][..8]
        ))
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn selected_bits_may_be_only_tested() {
    for (first, code) in [(6, 0), (2, 1)] {
        let text = format!("lghi %r2, {first}; lghi %r3, 3; rxsbg %r2, %r3, 128+61, 62, 1; ipm %r4; svc 1");
        let mut emulator = linked(&Bench::new(), &text);
        while emulator.step().is_ok() {}
        assert_eq!([emulator.registers[2], emulator.registers[4] >> 28], [first, code]);
    }
}

#[test]
fn a_division_traps_just_where_it_does_in_qemu() {
    for (setting, traps) in [
        ("lghi %r1, 1; lghi %r4, 0; dsgr %r0, %r4", true),
        ("llihh %r1, 0x8000; lghi %r4, -1; dsgr %r0, %r4", true),
        ("llihh %r1, 0x8000; lghi %r4, -2; dsgfr %r0, %r4", false),
        ("lghi %r0, 0; lghi %r4, 0; dlr %r0, %r4", true),
        ("lghi %r0, 7; lghi %r4, 7; dlgr %r0, %r4", true),
        ("lghi %r0, 7; lghi %r4, 8; dlgr %r0, %r4", false),
    ] {
        assert_eq!(both_trap(setting), traps, "{setting}");
    }
}

/// Between them, the two numbers tell each width and each sign from the others.
#[test]
fn a_comparison_traps_just_where_it_does_in_qemu() {
    let mut traps = 0;
    for row in ROWS.iter().filter(|row| row.action == Action::CompareTrap) {
        let other = if row.format[1].is_register() { "%r3" } else { "5" };
        for number in ["llihl %r2, 1; iilf %r2, 0xffffffff", "llihh %r2, 0x8000"] {
            traps += usize::from(both_trap(&format!("{number}; lghi %r3, 5; {}l %r2, {other}", row.name)));
        }
    }
    assert_eq!(traps, 8);
    assert!(both_trap("cgr %r2, %r2; je .+2") && !both_trap("cgr %r2, %r2; jne .+2"));
}

/// The emulator and QEMU must agree.
fn both_trap(code: &str) -> bool {
    let bench = Bench::new();
    let mut emulator = linked(&bench, &format!("{code}; lghi %r2, 0; svc 1"));
    let stop = std::iter::repeat_with(|| emulator.step()).find_map(Result::err);
    let traps = bench.output(&format!("{} rows", qemu(SystemZ::Z15))).status.signal().is_some();
    assert_eq!(stop, Some(if traps { Stop::Trap } else { Stop::SystemCall }), "{code}");
    traps
}
