//! Each statement's meaning against QEMU: one program tries them all, and both machines must leave the same memory.

use super::operands::{HEXAGON, instance};
use crate::support::{Bench, assemble, qemu, word};
use itertools::Itertools;
use lockstep_codegen::{Arg, Isa, Stop, assembly::Unit};
use lockstep_targets::{
    Emulator,
    hexagon::{
        Packet, TABLE,
        register::{C0, CS0, Class, FP, GP, LR, M0, NAMES, P0, SP},
    },
};
use object::{Object, ObjectSegment};
use rand::{RngExt, SeedableRng, rngs::SmallRng, seq::IndexedRandom};
use std::collections::BTreeMap;

/// Where `gp` points. The doubleword that each case accesses comes next, and then a word for each thing that is observed.
const DATA: u32 = 0x80_0000;
const CELL: u32 = DATA + 0x100;
const RECORDS: u32 = CELL + 8;
/// `gp = r0`, which is not in the table.
const SET_GP: u32 = 0x6220_c00b;

#[derive(Default)]
struct Program {
    text: String,
    /// The case that writes each word of the records.
    cases: Vec<String>,
}

impl Program {
    fn observe(&mut self, case: &str, register: &str) {
        self.text += &format!("memw(##{}) = {register}\n", RECORDS as usize + 4 * self.cases.len());
        self.cases.push(case.into());
    }

    /// `None` if the operands of an address cannot be made to point to the cell.
    fn add(&mut self, mut packet: Packet, random: &mut SmallRng) -> Option<()> {
        let (mut values, mut unit) = (BTreeMap::new(), Unit::default());
        let texts: String = packet.statements.iter().map(|it| &*it.shape().text).collect();
        let common = word(random);
        for statement in &packet.statements {
            for (&class, operand) in statement.shape().classes.iter().zip(&statement.operands) {
                let &Arg::Reg(low) = operand else { continue };
                let small = random.random_range(-66..66i64) as u64;
                let value = *[word(random), word(random), common, common ^ 1 << random.random_range(0..64), small]
                    .choose(random)
                    .unwrap();
                values.extend((low..=low + u8::from(class == Class::Pair)).zip([value as u32, (value >> 32) as u32]));
            }
        }
        let mut pinned = Vec::new();
        for statement in &mut packet.statements {
            pinned.extend(aim(&statement.shape().text, &mut statement.operands, &values, random));
            if let Some(position) = statement.shape().classes.iter().position(|&class| class == Class::Label) {
                statement.operands[position] = Arg::label(unit.symbol(&format!(".L{}", self.cases.len())));
            }
        }
        let label = format!(".L{}", self.cases.len());
        let mut settings: BTreeMap<_, _> = values.iter().map(|(&number, value)| (number, value.to_string())).collect();
        let mut seen = Vec::new();
        for (number, value) in pinned {
            (!seen.contains(&number)).then(|| seen.push(number))?;
            settings.insert(number, value.map_or(label.clone(), |value| value.to_string()));
        }
        let upper = if texts.contains("dealloc") { label.clone() } else { (word(random) as u32).to_string() };
        let mut case = format!("{{ r0 = ##{}; r1 = ##{upper} }}\nmemd(##{CELL}) = r1:0\n", word(random) as u32);
        for (&number, value) in settings.iter().rev() {
            let name = NAMES[usize::from(number)];
            case +=
                &if number < P0 { format!("{name} = ##{value}\n") } else { format!("r0 = ##{value}\n{name} = r0\n") };
        }
        HEXAGON.encode(&packet.inst(), Some(4), 0).ok()?;
        // QEMU 7 adds `gp` to an extended address too, which the manual and LLVM do not. So it is zero between cases.
        if texts.contains("gp") {
            let spare = (0..).find(|number| !settings.contains_key(number)).unwrap();
            let set_gp = |value| format!("r{spare} = ##{value}\n.word {}\n", SET_GP | u32::from(spare) << 16);
            case += &format!("{}{}\n{}", set_gp(DATA), packet.print(&unit), set_gp(0));
        } else {
            case += &packet.print(&unit);
        }
        self.text += &format!("{case}\n");
        if packet.statements.iter().any(|it| it.shape().branches()) {
            self.observe(&case, "r0");
        }
        self.text += &format!("{label}:\n");
        let implied =
            [SP, FP, LR].into_iter().filter(|&it| texts.contains("alloc") || (it == LR && texts.contains("call")));
        for number in settings
            .keys()
            .copied()
            .filter(|&it| it < P0)
            .chain(implied)
            .chain(settings.keys().copied().filter(|&it| it >= P0))
        {
            if number >= P0 {
                self.text += &format!("r0 = {}\n", NAMES[usize::from(number)]);
            }
            self.observe(&case, if number < P0 { NAMES[usize::from(number)] } else { "r0" });
        }
        self.text += &format!("r1:0 = memd(##{CELL})\n");
        ["r0", "r1"].into_iter().for_each(|half| self.observe(&case, half));
        Some(())
    }

    fn compare(self) {
        let (bench, len) = (Bench::new(), 4 * self.cases.len());
        let finish =
            format!("r0 = #1\nr1 = ##{RECORDS}\nr2 = ##{len}\nr6 = #64\ntrap0(#1)\nr0 = #0\nr6 = #93\ntrap0(#1)\n");
        bench.write(
            "rows.o",
            assemble(HEXAGON, &format!(".globl _start\n_start:\n{}{finish}.data\n.zero {}\n", self.text, len + 0x200))
                .unwrap(),
        );
        bench.run(&format!("ld.lld-22 rows.o -Tdata={DATA:#x} -o rows"));
        let theirs = bench.run(&format!("{} rows", qemu(HEXAGON)));

        let (program, mut emulator) = (bench.read("rows"), Emulator::new(HEXAGON));
        let program = object::File::parse(&program[..]).unwrap();
        program.segments().for_each(|segment| emulator.write(segment.address(), segment.data().unwrap()));
        emulator.pc = program.entry();
        while std::iter::repeat_with(|| emulator.step()).find_map(Result::err) != Some(Stop::SystemCall) {
            let word = u32::from_le_bytes(emulator.read(emulator.pc, 4).try_into().unwrap());
            assert_eq!(word & !(31 << 16), SET_GP, "at {:#x}", emulator.pc);
            (emulator.registers[usize::from(GP)], emulator.pc) =
                (emulator.registers[word as usize >> 16 & 31], emulator.pc + 4);
        }
        let ours = emulator.read(RECORDS.into(), len);
        assert_eq!(theirs.len(), len);
        let words = self.cases.iter().zip(ours.chunks(4).zip(theirs.chunks(4)));
        let wrong: Vec<_> = words
            .filter(|(_, (a, b))| a != b)
            .map(|(case, (a, b))| format!("{case}\n{a:02x?}, and in QEMU {b:02x?}"))
            .collect();
        assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong[..wrong.len().min(12)].join("\n"));
    }
}

/// Changes numbers, and gives the registers that must have a value, so that an access is of the cell. `None` stands for the
/// case's label.
fn aim(text: &str, operands: &mut [Arg], values: &BTreeMap<u8, u32>, random: &mut SmallRng) -> Vec<(u8, Option<u32>)> {
    let Some((before, address)) = text.split_once("mem") else {
        return match operands.last() {
            _ if text.contains("dealloc") => vec![(FP, Some(CELL)), (SP, Some(1)), (LR, Some(2))],
            _ if text.contains("alloc") => {
                vec![(SP, Some(CELL + 8)), (FP, Some(random.random())), (LR, Some(random.random()))]
            }
            Some(&Arg::Reg(target)) if text.contains("jumpr") || text.contains("callr") => vec![(target, None)],
            _ => Vec::new(),
        };
    };
    let (address, operands) =
        (address.split_once('(').unwrap().1, &mut operands[before.chars().filter_map(Class::marked).count()..]);
    let value = |arg: Arg| match arg {
        Arg::Reg(number) => values[&number],
        Arg::Imm(value) => value as u32,
        Arg::Symbol { .. } => unreachable!(),
    };
    let (number, pin) = (
        |value: u32| Arg::Imm(value.cast_signed().into()),
        |arg: Arg, value: u32| {
            let Arg::Reg(register) = arg else { unreachable!() };
            (register, Some(value))
        },
    );
    match *operands {
        [_, ..] if address.starts_with("gp") => operands[0] = number(CELL - DATA),
        [_, ..] if address.starts_with('#') => operands[0] = number(CELL),
        [_, _, ..] if address.starts_with("R=") => operands[1] = number(CELL),
        [index, shift, ..] if address.starts_with("R<<") => {
            operands[2] = number(CELL.wrapping_sub(value(index) << value(shift)));
            return vec![pin(index, value(index))];
        }
        [base, index, shift, ..] if address.starts_with("R+R") => {
            return vec![pin(base, CELL.wrapping_sub(value(index) << value(shift))), pin(index, value(index))];
        }
        [base, offset, ..] if address.starts_with("R+#") => return vec![pin(base, CELL.wrapping_sub(value(offset)))],
        [base, ..] if address.contains("brev") => {
            return vec![pin(base, DATA | u32::from((CELL as u16).reverse_bits()))];
        }
        [base, ..] if address.contains("circ") => {
            let modifier =
                operands.iter().find_map(|arg| if let Arg::Reg(it @ C0..) = *arg { Some(it) } else { None }).unwrap();
            let (len, k) = (
                *[0, 3, 4, 8, 24, 0x104, 0x110].choose(random).unwrap(),
                *[0, 0, 0, 1, 6, 7, 15].choose(random).unwrap(),
            );
            let (fields, start) = (
                random.random::<u32>() & *[0xf0fe_0000, 0x0006_0000].choose(random).unwrap(),
                CELL - random.random_range(0..=len),
            );
            return vec![pin(base, CELL), (modifier, Some(fields | k << 24 | len)), (CS0 + modifier - M0, Some(start))];
        }
        _ => return vec![pin(operands[0], CELL)],
    }
    Vec::new()
}

#[test]
fn each_row_behaves_as_in_qemu() {
    let (mut program, random) = (Program::default(), &mut SmallRng::seed_from_u64(6));
    for row in &TABLE.rows {
        let shape = &TABLE.shapes[usize::from(row.shapes[0])];
        let is_plain = !(shape.loads()
            || shape.stores()
            || shape.branches()
            || shape.text.starts_with("if")
            || row.shapes.len() > 1);
        if !shape.text.contains("trap") {
            let added = (0..20_000).filter_map(|_| program.add(instance(row, random).1, random));
            let count = if is_plain { 10 } else { 3 };
            assert_eq!(added.take(count).count(), count, "{}", shape.text);
        }
    }
    program.compare();
}

/// With few registers, statements read what others write, and write one predicate or branch together.
#[test]
fn packets_behave_as_in_qemu() {
    let (mut program, random) = (Program::default(), &mut SmallRng::seed_from_u64(7));
    let is_usable =
        |text: &str| !["mem", "alloc", "trap", "jumpr", "callr", "C"].iter().any(|word| text.contains(word));
    let rows: Vec<_> = TABLE
        .rows
        .iter()
        .filter(|row| row.group.is_none() && is_usable(&TABLE.shapes[usize::from(row.shapes[0])].text))
        .collect();
    let mut count = 0;
    while count < 500 {
        let mut packet = Packet::of(
            (0..random.random_range(2..4)).flat_map(|_| instance(rows.choose(random).unwrap(), random).1.statements),
        );
        for operand in packet.statements.iter_mut().flat_map(|it| &mut it.operands) {
            if let Arg::Reg(number) = operand {
                *number = if *number < P0 { *number % 6 } else { P0 + *number % 2 };
            }
        }
        // Under two guards, one register may be written twice.
        let guarded = packet.statements.iter().filter(|it| it.shape().text.starts_with("if") && !it.shape().branches());
        if !guarded.map(|it| (it.operands[0], it.shape().text.contains("P.new"))).all_equal() {
            continue;
        }
        count += usize::from(program.add(packet, random).is_some());
    }
    program.compare();
}

#[test]
fn loops_and_accesses_that_meet_behave_as_in_qemu() {
    let mut program = Program::default();
    for case in [
        "loop0(1f,#5)\n1: { r0 = add(r0,#3) }:endloop0",
        "r2 = #0\nloop0(1f,r2)\n1: { r0 = add(r0,#3) }:endloop0",
        "loop1(1f,#3)\n1: loop0(2f,#4)\n2: { r0 = add(r0,#1) }:endloop0\n{ r0 = asl(r0,#1) }:endloop1",
        "loop1(1f,#3)\n1: { loop0(2f,#4); r0 = asl(r0,#1) }\n2: { r0 = add(r0,#1) }:endloop01",
        "loop0(1f,#1)\n1: { r0 = add(r0,#3) }:endloop0\n{ r0 = add(r0,#1) }:endloop0",
        "{ memw(r1) = r1; r0 = memw(r1) }",
        "{ memw(r1) = r1; r0 = memw(r1) }:mem_noshuf",
        "{ memw(r1) = r1; memb(r1) = r0 }\nr0 = memw(r1)",
        "{ memb(r1) = r0; memw(r1) = r1 }\nr0 = memw(r1)",
        "{ r2 = memw(r1); memw(r1+#4) = r2.new }\nr0 = memw(r1+#4)",
    ] {
        program.text += &format!("r0 = #7\nr1 = ##{CELL}\nmemw(r1) = #9\n{case}\n");
        program.observe(case, "r0");
    }
    program.compare();
}
