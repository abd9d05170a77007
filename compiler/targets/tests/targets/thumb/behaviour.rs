//! Each row's meaning against QEMU: one program tries them all, and both machines must leave the same memory.

use super::operands::{instance, text};
use crate::support::{Bench, qemu, word};
use lockstep_codegen::{
    Arg, Inst, Isa, Stop,
    assembly::{Image, Item, read},
};
use lockstep_targets::{
    Emulator,
    thumb::{CONDITIONS, Indexing, Op, REGISTER_NAMES, Role, Row, Thumb, members},
};
use object::{Object, ObjectSegment};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

const CASES_PER_ROW: usize = 24;
/// A case has a word for each register and flag, and then the memory that it may access.
const MEMORY: i64 = 80;
const RECORD: usize = 208;
/// Points to the case's record, and is no operand.
const CURSOR: u8 = 11;
/// Each way to jump through a register or memory, to a label that skips a store.
const JUMPS: [&str; 12] = [
    "adr r0, 1f+1; bx r0",
    "adr lr, 1f+1; blx lr",
    "adr r8, 1f; mov pc, r8",
    "adr r0, 1f+1; mov pc, r0",
    "movs r0, #2; add pc, r0",
    "adr r0, 1f+1; str r0, [r11, #84]; ldr pc, [r11, #84]",
    "adr r0, 1f+1; add r1, r11, #96; mov sp, r1; push {r0}; pop {pc}",
    "adr r2, 1f+1; add r1, r11, #96; stm r1, {r0, r2}; ldm r1!, {r3, pc}",
    "movs r0, #1; tbb [pc, r0]; .byte 0, 3",
    "movs r0, #1; tbh [pc, r0, lsl #1]; .short 0, 4",
    "movs r0, #0; strh r0, [r11, #84]; movs r0, #2; strb r0, [r11, #84]; movs r0, #84; tbb [r11, r0]",
    "cmp r0, r0; itete eq; moveq r0, #1; movne r0, #2; addeq r0, #4; bne 1f; str r0, [r11]",
];

fn set(name: &str, value: u64) -> String {
    format!("movw {name}, #:lower16:{0}; movt {name}, #:upper16:{0}\n", value as u32)
}

/// Those that it names, but for `pc`.
fn registers(inst: &Inst) -> Vec<u8> {
    let row = Row::at(inst.row);
    let listed = row.operand(Role::I, &inst.args).filter(|_| row.shape.ends_with('L')).map(|list| list | 1 << 13);
    let named = inst.args.iter().filter_map(|arg| if let Arg::Reg(number) = *arg { Some(number) } else { None });
    let all = named.chain(members(listed.unwrap_or(0))).chain((row.op == Op::Call).then_some(14));
    members(all.fold(0, |set, number| set | 1 << number) & 0x7fff).collect()
}

/// The stack pointer stays a multiple of 4, since the M profile differs from others in what it does otherwise.
fn is_usable(inst: &Inst) -> bool {
    let (row, operand) = (Row::at(inst.row), |role| Row::at(inst.row).operand(role, &inst.args));
    let updates_stack = operand(Role::N) == Some(13) && row.indexing != Indexing::Offset && !row.shape.ends_with('L');
    let is_misaligned = operand(Role::I).is_some_and(|it| it % 4 != 0) && !row.has(Role::M);
    let is_access = matches!(row.op, Op::Load { .. } | Op::Store { .. });
    let writes_stack = operand(Role::D) == Some(13) && !matches!(row.op, Op::Store { .. });
    !registers(inst).contains(&CURSOR)
        && (!row.jumps(&inst.args) || matches!(row.op, Op::Branch(_) | Op::BranchOnZero { .. } | Op::Call))
        && !(is_misaligned && (updates_stack || writes_stack))
        && !(writes_stack
            && (is_access || row.has(Role::M) || row.fields.iter().filter(|it| it.role == Role::D).count() > 1))
        && !(is_access && operand(Role::N) == operand(Role::M))
}

fn case(inst: &Inst, random: &mut SmallRng) -> String {
    let (row, name) = (Row::at(inst.row), |number: i64| REGISTER_NAMES[number as usize]);
    let operand = |role| row.operand(role, &inst.args);
    let mut code = set("r0", word(random))
        + &set("r1", word(random))
        + ["adds r0, r1\n", "subs r0, r1\n"][random.random_range(0..2)];
    let base = (!row.op.calculates() && row.shape.contains(['[', 'L']) && !row.is_literal())
        .then(|| operand(Role::N).unwrap_or(13));
    let index = word(random);
    let offset = match (row.op, row.indexing) {
        (Op::Multiple { .. }, _) | (_, Indexing::After) => 0,
        _ if row.has(Role::M) => (index << operand(Role::I).unwrap_or(0)) as i64,
        _ => operand(Role::I).unwrap_or(0),
    };
    let is_free = matches!(row.op, Op::Load { .. } | Op::Store { .. });
    let start = (MEMORY + 64 + if is_free { random.random_range(0..4) } else { 0 }).wrapping_sub(offset);
    let aim =
        |to: &str| set(to, if base == Some(13) { start & !3 } else { start } as u64) + &format!("add {to}, r11\n");
    let all = registers(inst);
    if all.contains(&13) {
        code += &if base == Some(13) { aim("r0") } else { set("r0", word(random) & !3) };
        code += "mov sp, r0\n";
    }
    for number in all.iter().map(|&it| i64::from(it)).filter(|&it| it != 13) {
        let value = if Some(number) == operand(Role::M) { index } else { word(random) };
        code += &if Some(number) == base { aim(name(number)) } else { set(name(number), value) };
    }
    let mut line = text(inst);
    if row.may_be_in_block() && random.random_ratio(1, 3) {
        let opener = [random.random_range(0..14) << 4 | 8, 0xbf];
        let block = [&opener[..], &Thumb::V7M.encode(inst, None, 0).unwrap().bytes].concat();
        line = [0, 2].map(|at| text(&Thumb::V7M.decode_in(&block, at).0.unwrap())).join("\n");
    }
    code += &match row.jumps(&inst.args) {
        true => format!("{} 1f\nstr r11, [r11, #60]\n1:\n", line.rsplit_once(' ').unwrap().0),
        false => line + "\n",
    };
    code.extend(all.iter().map(|&number| format!("str {}, [r11, #{}]\n", name(number.into()), 4 * number)));
    let flags = [0, 2, 4, 6].map(|it| format!("it {0}; str{0} r11, [r11, #{1}]\n", CONDITIONS[it], 64 + 2 * it));
    code + &flags.concat()
}

#[test]
fn each_row_behaves_as_in_qemu() {
    let (target, bench, random) = (Thumb::V7M, Bench::new(), &mut SmallRng::seed_from_u64(4));
    let mut cases = JUMPS.map(|jump| format!("{jump}\nstr.w r11, [r11, #60]\n1: str lr, [r11, #56]\n")).to_vec();
    cases[0].insert_str(0, "mov lr, #0\n");
    let is_random =
        |row: &Row| !matches!(row.op, Op::If | Op::SystemCall | Op::Trap | Op::Exchange { .. } | Op::Table { .. });
    for (number, _) in Row::all().filter(|(_, row)| is_random(row)) {
        let insts: Vec<_> =
            std::iter::repeat_with(|| instance(number, random)).filter(is_usable).take(CASES_PER_ROW).collect();
        cases.extend(insts.iter().map(|inst| case(inst, random)));
    }
    let (len, body) = (cases.len() * RECORD, cases.join(&format!("addw r11, r11, #{RECORD}\n")));
    let address = |name| format!("movw {name}, :lower16:records; movt {name}, :upper16:records\n");
    let finish = format!(
        "movs r0, #1\n{}{}movs r7, #4; svc #0; movs r0, #0; movs r7, #1; svc #0",
        address("r1"),
        set("r2", len as u64)
    );
    // A literal may lie this far from its load.
    let source = format!(
        ".zero 4096\n.globl _start\n.thumb_func\n_start: {}{body}{finish}\n.zero 4096\n.data\n.p2align 2\nrecords:",
        address("r11")
    );
    let mut unit = read(&source, &target).unwrap();
    unit.push(Item::Bytes((0..len).map(|_| random.random()).collect()));
    bench.write("rows.o", Image::new(&unit, &target).unwrap().elf(&target).unwrap());
    bench.run("ld.lld-22 rows.o -o rows");
    let theirs = bench.run(&format!("{} rows", qemu(target)));

    let (program, mut emulator) = (bench.read("rows"), Emulator::new(target));
    let program = object::File::parse(&program[..]).unwrap();
    program.segments().for_each(|segment| emulator.write(segment.address(), segment.data().unwrap()));
    emulator.pc = program.entry() - 1;
    assert_eq!(std::iter::repeat_with(|| emulator.step()).find_map(Result::err), Some(Stop::SystemCall));
    let ours = emulator.read(emulator.registers[1], len);
    assert_eq!(theirs.len(), len);
    for (case, (ours, theirs)) in cases.iter().zip(ours.chunks(RECORD).zip(theirs.chunks(RECORD))) {
        assert_eq!(ours, theirs, "\n{case}");
    }
}

#[test]
fn what_faults_or_has_no_defined_effect_stops_the_emulator() {
    for (code, stop) in [
        ("movs r0, #8; bx r0", Stop::Trap),
        ("movs r0, #2; ldrd r1, r2, [r0]", Stop::Trap),
        ("movs r0, #2; stm r0!, {r1}", Stop::Trap),
        ("movs r0, #2; mov sp, r0", Stop::Trap),
        ("udf #0", Stop::Trap),
        ("cmp r0, #1; it eq; udfeq #0; svc #0", Stop::SystemCall),
        ("itt eq; .inst.n 0x4770", Stop::Illegal),
        ("it eq; .inst.n 0xd000", Stop::Illegal),
    ] {
        let mut emulator = Emulator::new(Thumb::V7M);
        emulator.write(0, &super::operands::our_bytes(Thumb::V7M, code).unwrap());
        assert_eq!((0..5).find_map(|_| emulator.step().err()), Some(stop), "{code}");
    }
}
